"""The CRF's features: the paper's, and those that cross-validation on E3C's training split added to them."""

from collections.abc import Iterator, Sequence

from clinseq.pipeline.events.cues import find_cues
from clinseq.pipeline.tempeval.tokens import Token
from clinseq.pipeline.vocabulary.anatomy import is_anatomy
from clinseq.pipeline.vocabulary.terms import load_vocabulary
from clinseq.pipeline.vocabulary.vectors import load_vectors

# Every token has this feature in the span task, so there its weights are the bias.
NOT_IN_SPAN = "in_span=False"
_BEYOND = Token._make([-1, *"#" * 9, False])
_AUXILIARIES = ("be", "have")
_CUE_REACH = 12


def paper_features(tokens: Sequence[Token]) -> list[list[str]]:
    """The paper's chunk feature reads as the event's own B/I/O label, which is the answer. Ours is syntactic."""
    rows = []
    for previous, token, following in _windows(tokens):
        row = [f"word={token.word}", f"lemma={token.lemma}", f"section={token.section}"]
        row.append("in_span=True" if token.in_span else NOT_IN_SPAN)
        row += f"bigram<{previous.lower} {token.lower}", f"bigram>{token.lower} {following.lower}"
        for side, near in zip("<=>", (previous, token, following), strict=True):
            row += f"lower{side}{near.lower}", f"pos{side}{near.tag}", f"type{side}{near.type}"
            row.append(f"chunk{side}{near.chunk} {near.tag}")
        rows.append(row)
    return rows


def extended_features(tokens: Sequence[Token]) -> list[list[str]]:
    groups = [paper_features, _spelling, _clusters, _phrasing, _terms]
    if any(token.in_span for token in tokens):
        groups.append(_cues)
    described = zip(*(group(tokens) for group in groups), strict=True)
    return [[name for part in parts for name in part] for parts in described]


def _windows(tokens: Sequence[Token]) -> Iterator[tuple[Token, Token, Token]]:
    padded = [_BEYOND, *tokens, _BEYOND]
    return zip(padded, tokens, padded[2:], strict=False)


def _ends_phrase(token: Token, following: Token) -> bool:
    return token.after != "_" or not following.chunk.startswith("I")


def _spelling(tokens: Sequence[Token]) -> list[list[str]]:
    return [
        [f"suffix={token.lower[-length:]}" for length in (2, 3, 4, 5) if len(token.lower) > length]
        + [f"prefix={token.lower[:length]}" for length in (4, 6)]
        for token in tokens
    ]


def _clusters(tokens: Sequence[Token]) -> list[list[str]]:
    clusters = [(), *(load_vectors().clusters(token.lower) for token in tokens), ()]
    return [
        [
            f"cluster{grain}{side}{cluster}"
            for side, near in zip("<=>", (previous[:2], own, following[:2]), strict=True)
            for grain, cluster in enumerate(near)
        ]
        for previous, own, following in zip(clusters, clusters[1:], clusters[2:], strict=False)
    ]


def _phrasing(tokens: Sequence[Token]) -> list[list[str]]:
    """The blanked punctuation, and for the head of a phrase the words and verbs that govern it."""
    next_verbs = ["#"]
    for token in reversed(tokens[1:]):
        next_verbs.append(token.lemma if token.tag[:2] == "VB" and token.lemma not in _AUXILIARIES else next_verbs[-1])
    rows = []
    verb = governing_verb = before_previous = "#"
    governors = ("#", "#")
    for (previous, token, following), next_verb in zip(_windows(tokens), reversed(next_verbs), strict=True):
        left, right = token.before.strip("_") or previous.tag, token.after.strip("_") or following.tag
        is_head = _ends_phrase(token, following)
        row = [f"gap<{token.before}", f"gap>{token.after}", f"head={is_head} {token.chunk[2:]}"]
        row += f"tags<{left} {token.tag}", f"tags>{token.tag} {right}", f"tags={left} {token.tag} {right}"
        if not token.chunk.startswith("I"):
            governors, governing_verb = (before_previous, previous.lemma), verb
        if is_head:
            row += f"governor={governors[1]}", f"governors={' '.join(governors)}"
            row += f"verb<{governing_verb}", f"verb>{next_verb}"
        verb, before_previous = token.lemma if token.tag[:2] == "VB" else verb, previous.lemma
        rows.append(row)
    return rows


def _terms(tokens: Sequence[Token]) -> list[list[str]]:
    # Terms are matched with their punctuation back in place, so that none runs over a comma.
    words: list[str] = []
    places = []
    for token in tokens:
        places.append(len(words))
        words += token.word, *token.after.replace("_", "")
    terms = ["none"] * (len(words) + 1)
    for first, last, term in load_vocabulary().match(words):
        for place in range(first, last):
            terms[place] = f"{term.type} {place == first:d}{place == last - 1:d}"
    return [
        [
            f"term={terms[place]}",
            f"term>{terms[place + 1]}",
            f"term_end={terms[place][-1]}",
            f"term_tags={terms[place]} {token.tag[:2]} {token.after.strip('_') or following.tag[:2]}",
            f"anatomy={is_anatomy(token.lower)}",
        ]
        for place, (_, token, following) in zip(places, _windows(tokens), strict=True)
    ]


def _cues(tokens: Sequence[Token]) -> list[list[str]]:
    """What a span's words see of the cues around them, and of question marks."""
    rows: list[list[str]] = [[] for _ in tokens]
    cues = [(cue.first, cue.last, kind) for cue in find_cues([token.lower for token in tokens]) for kind in cue.kinds]
    cues += [(place, place, "?") for place, token in enumerate(tokens) if "?" in token.before]
    for first, last, kind in cues:
        for place in range(max(first - 3, 0), min(last + _CUE_REACH, len(tokens))):
            if tokens[place].in_span:
                rows[place].append(f"cue={kind} {'after' if place < first else 'near' if place < last + 3 else 'far'}")
    return rows
