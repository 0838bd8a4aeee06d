"""The paper's two tuners of a counted HMM. Both search its vector for the best F1 on the training sentences.

They work on log probabilities, so no step leaves a probability negative. Viterbi needs no row to sum to one, and
none is made to.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray
from tqdm import trange

from clinseq.pipeline.maxent import Floats
from clinseq.pipeline.tempeval.fitness import Batch, Encoded, batches, encode, mean_f1, tally
from clinseq.pipeline.tempeval.hmm import Hmm
from clinseq.pipeline.tempeval.tasks import Example


@dataclass(frozen=True)
class Search:
    members: int = 150
    generations: int = 120
    # A first member's probabilities are the counted ones, each scaled by up to this factor, up or down.
    scaling: float = 2.0
    mutation: float = 0.3
    crossover: float = 0.9
    # A step of hill climbing scales one probability by up to this factor.
    step: float = 4.0
    passes: int = 4
    # Fitness is measured on a random sample of the sentences, which bounds the time on a large corpus.
    max_tokens: int = 20_000


def evolve(hmm: Hmm, examples: Sequence[Example], search: Search, seed: int) -> Hmm:
    """Differential evolution, DE/rand/1/bin. The counted vector is a member, so the result is never less fit."""
    random = np.random.default_rng(seed)
    sample = batches(_sample(hmm, examples, search, random))
    size, every = len(hmm.vector), np.arange(search.members)

    def fitness(members: Floats) -> NDArray[np.float64]:
        return mean_f1(tally(hmm, members.reshape(-1, len(hmm.labels), search.members), sample))

    scales = (np.log(search.scaling) * random.uniform(-1, 1, (size, search.members))).astype(np.float32)
    scales[:, 0] = 0
    population = hmm.vector[:, None] + scales
    scores = fitness(population)
    for _ in trange(search.generations, desc="generations", leave=False, disable=None):
        # Three other members for each, all different.
        others = (every + 1 + random.random((search.members - 1, search.members)).argsort(axis=0)[:3]) % search.members
        base, plus, minus = (population.take(chosen, axis=1) for chosen in others)
        crossed = random.random(population.shape, np.float32) < search.crossover
        crossed[random.integers(size, size=search.members), every] = True
        trials = np.where(crossed, base + np.float32(search.mutation) * (plus - minus), population)
        trial_scores = fitness(trials)
        population = np.where(trial_scores >= scores, trials, population)
        scores = np.maximum(scores, trial_scores)
    return replace(hmm, vector=population[:, scores.argmax()].copy())


def climb(hmm: Hmm, examples: Sequence[Example], search: Search, seed: int) -> Hmm:
    """Each element in random order is stepped up and down while F1 improves, until a whole pass improves nothing."""
    random = np.random.default_rng(seed)
    sentences = _sample(hmm, examples, search, random)
    touched = _batches_by_row(hmm, sentences)
    # Three members: the vector as it is, one step up and one step down.
    tables = np.repeat(hmm.vector.reshape(-1, len(hmm.labels), 1), 3, axis=2)
    counts = tally(hmm, tables, touched[0])[..., :1]
    for _ in trange(search.passes, desc="passes", leave=False, disable=None):
        before = mean_f1(counts)[0]
        for element in random.permutation(len(hmm.vector)).tolist():
            row, state = divmod(element, len(hmm.labels))
            while row in touched:
                tables[row, state, 1:] += np.log(search.step) * random.random(2) * (1, -1)
                local = tally(hmm, tables, touched[row])
                candidates = counts + local - local[..., :1]
                best = int(mean_f1(candidates).argmax())
                tables[row, state], counts = tables[row, state, best], candidates[..., best : best + 1]
                if best == 0:
                    break
        if mean_f1(counts)[0] <= before:
            break
    return replace(hmm, vector=tables[..., 0].flatten())


def _sample(hmm: Hmm, examples: Sequence[Example], search: Search, random: np.random.Generator) -> list[Encoded]:
    shuffled = [examples[place] for place in random.permutation(len(examples)).tolist()]
    fitting = np.cumsum([len(example.tokens) for example in shuffled]) <= search.max_tokens
    return [encode(hmm, example) for example in shuffled[: max(1, int(fitting.sum()))]]


def _batches_by_row(hmm: Hmm, sentences: Sequence[Encoded]) -> dict[int, list[Batch]]:
    """The sentences that a row of the table bears on: all for a transition, but few for a word."""
    holding: dict[int, list[Encoded]] = {}
    for sentence in sentences:
        for row in np.unique(sentence.rows).tolist():
            holding.setdefault(row, []).append(sentence)
    by_word = {row: batches(some) for row, some in holding.items()}
    return dict.fromkeys(range(hmm.first_symbol_row), batches(sentences)) | by_word
