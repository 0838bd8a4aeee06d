"""Training every model, or some, in the order in which each needs the others.

A later stage learns from what the earlier ones make of patients that they have not seen, so that it knows their
mistakes. For that the patients are dealt into folds, and the earlier models are also fitted without each fold.
"""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import cast

from tqdm import tqdm

from clinseq.pipeline.corpora.labels import GoldPatient
from clinseq.pipeline.events.context import Found
from clinseq.pipeline.events.crf import CrfTagger, CrfWeights
from clinseq.pipeline.events.finding import tagged_mentions
from clinseq.pipeline.events.given import GivenSpan
from clinseq.pipeline.extract import describe
from clinseq.pipeline.maxent import Maxent
from clinseq.pipeline.models import Models
from clinseq.pipeline.settings import Settings
from clinseq.pipeline.training import events, mentions
from clinseq.pipeline.training.fitting import Choices, Schedule, fit
from clinseq.pipeline.training.lessons import Lesson, prepare
from clinseq.pipeline.training.likeness import LikenessSchedule, families_of, fit_likeness
from clinseq.pipeline.training.tagging import fit_crf, weights_of
from clinseq.pipeline.training.workers import in_parallel
from clinseq.pipeline.vocabulary.terms import Vocabulary

_FOLDS = 3
# With fewer dated patients a fold's models would be too poor to stand for the final ones.
_MIN_PATIENTS_FOR_FOLDS = 9
_FOLD_ITERATIONS = 45
_LATER_STAGES = ("coreference", "gathering", "event_dates", "order")


@dataclass
class Training:
    """`fallback` gives the models that are needed but not trained here."""

    wanted: Collection[str]
    vocabulary: Vocabulary
    settings: Settings
    fallback: Callable[[], Models]
    seed: int = 0
    jobs: int = 1
    trained: dict[str, CrfWeights | Maxent] = field(default_factory=dict)

    def run(self, patients: Sequence[GoldPatient]) -> dict[str, CrfWeights | Maxent]:
        """The wanted models, but for those that the labels cannot teach."""
        lessons = [prepare(patient, self.vocabulary) for patient in patients]
        rehearsed = [lesson for lesson in lessons if lesson.gold.events or lesson.gold.links]
        enough = sum(lesson.gold.dated for lesson in lessons) >= _MIN_PATIENTS_FOR_FOLDS
        folds = [rehearsed[first::_FOLDS] for first in range(_FOLDS)] if enough else []
        tagged = self._tag(lessons, folds)
        mistakes = {
            lesson: [each for each, label in zip(found, lesson.labels(found), strict=True) if label is None]
            for lesson, found in tagged.items()
            if lesson.gold.exhaustive
        }
        later = [name for name in _LATER_STAGES if name in self.wanted]
        judges = self._judge(lessons, folds if later else [], mistakes)
        if later:
            of_fold = [judges[number % len(judges)] for number in range(len(rehearsed))]
            pairs = tqdm(list(zip(rehearsed, of_fold, strict=True)), "rehearsal", unit="patient")
            self.link([each for lesson, models in pairs for each in self._rehearse(lesson, tagged.get(lesson), models)])
        return self.trained

    def link(self, rehearsals: Sequence[events.Rehearsal]) -> None:
        """Trains the models that work on several mentions. The second two build on the first two."""
        timeline = self.settings.timeline
        self._fit_together(
            "coreference and event dates",
            coreference=(lambda: events.coreference_choices(rehearsals), events.COREFERENCE_SCHEDULE),
            event_dates=(lambda: events.event_date_choices(rehearsals), events.EVENT_DATE_SCHEDULE),
        )
        self._fit_together(
            "gathering and order",
            gathering=(
                lambda: events.gathering_choices(self._first_looks(rehearsals), timeline),
                events.GATHERING_SCHEDULE,
            ),
            order=(
                lambda: events.order_choices(rehearsals, self._model("event_dates"), timeline),
                events.ORDER_SCHEDULE,
            ),
        )

    def _first_looks(self, rehearsals: Sequence[events.Rehearsal]) -> list[tuple[events.Rehearsal, Maxent]]:
        """Each rehearsal with a coreference model that has not seen its patient, where one can be had."""
        side = {name: number % 2 for number, name in enumerate(dict.fromkeys(each.gold.id for each in rehearsals))}
        halves = [[each for each in rehearsals if side[each.gold.id] == half] for half in (0, 1)]
        retrained = "coreference" in self.trained
        models = [
            (self._fit(partial(events.coreference_choices, half), events.COREFERENCE_SCHEDULE) if retrained else None)
            or self._model("coreference")
            for half in halves
        ]
        return [(each, models[1 - side[each.gold.id]]) for each in rehearsals]

    def _model(self, name: str) -> Maxent:
        return cast(Maxent, self.trained.get(name) or getattr(self.fallback(), name))

    def _fit_together(self, title: str, **tasks: tuple[Callable[[], Choices | None], Schedule]) -> None:
        names = [name for name in tasks if name in self.wanted]
        fitted = in_parallel([partial(self._fit, *tasks[name]) for name in names], self.jobs, title)
        self.trained |= {name: model for name, model in zip(names, fitted, strict=True) if model}

    def _fit(self, examples: Callable[[], Choices | None], schedule: Schedule) -> Maxent | None:
        choices = examples()
        return fit(choices, schedule, self.seed) if choices else None

    def _tag(self, lessons: list[Lesson], folds: list[list[Lesson]]) -> dict[Lesson, list[Found]]:
        """Trains the tagger, and gives what a tagger finds in each dated patient."""
        taught = [lesson for lesson in lessons if lesson.gold.exhaustive]
        dated = [lesson for lesson in lessons if lesson.gold.dated] if set(self.wanted) != {"tagger"} else []
        if "tagger" not in self.wanted or not taught:
            return {
                each: tagged_mentions(each.reading.wordings, self.fallback().tagger, self.vocabulary) for each in dated
            }
        halves = [dated[0::2], dated[1::2]] if folds and dated else []
        # Tagging is the slowest to train, so its folds are two, and learn from dated patients alone.
        tasks = [lambda: weights_of(fit_crf(taught, self.vocabulary))]
        tasks += [
            partial(self._fold_tagger, [each for each in half if each.gold.exhaustive] or taught) for half in halves
        ]
        whole, *of_halves = in_parallel(tasks, self.jobs, "tagger")
        self.trained["tagger"] = whole
        taggers = [
            CrfTagger(weights, self.vocabulary, self.settings.mentions.eagerness) for weights in of_halves or [whole]
        ]
        return {
            lesson: tagged_mentions(lesson.reading.wordings, taggers[(number + 1) % len(taggers)], self.vocabulary)
            for number, lesson in enumerate(dated)
        }

    def _fold_tagger(self, lessons: list[Lesson]) -> CrfWeights:
        return weights_of(fit_crf(lessons, self.vocabulary, _FOLD_ITERATIONS))

    def _judge(
        self, lessons: list[Lesson], folds: list[list[Lesson]], mistakes: dict[Lesson, list[Found]]
    ) -> list[dict[str, Maxent]]:
        """Trains the models of single mentions, and gives them as fitted without each fold."""
        tasks: dict[tuple[int | None, str], Callable[[], Maxent | None]] = {}
        families = {lesson: families_of(lesson) for lesson in lessons}
        if "likeness" in self.wanted and any(len(family) > 1 for own in families.values() for family in own):
            # It learns a patient's names by heart, so without folds the rehearsals get one that saw only the lexicons.
            for number, fold in [(None, []), *enumerate(folds or [lessons])]:
                others = [own for lesson, own in families.items() if own and lesson not in fold]
                tasks[number, "likeness"] = partial(
                    fit_likeness, others, self.vocabulary, self.seed, LikenessSchedule()
                )
        for name, examples_of, heads, schedule in (
            ("mention_dates", mentions.date_examples, mentions.DATE_HEADS, mentions.DATE_SCHEDULE),
            (
                "attributes",
                lambda lesson: mentions.attribute_examples(lesson, mistakes.get(lesson, ())),
                mentions.ATTRIBUTE_HEADS,
                mentions.ATTRIBUTE_SCHEDULE,
            ),
        ):
            if name in self.wanted:
                examples = {lesson: list(examples_of(lesson)) for lesson in lessons}
                for number, fold in [(None, []), *enumerate(folds)]:
                    rest = [example for lesson in lessons if lesson not in fold for example in examples[lesson]]
                    tasks[number, name] = partial(self._fit, partial(mentions.choices, rest, heads), schedule)
        fitted = dict(zip(tasks, in_parallel(list(tasks.values()), self.jobs, "mentions"), strict=True))
        self.trained |= {name: model for (number, name), model in fitted.items() if model and number is None}
        return [
            {name: model for (number, name), model in fitted.items() if model and number == fold}
            for fold in range(len(folds) or 1)
        ]

    def _rehearse(
        self, lesson: Lesson, tagged: list[Found] | None, of_fold: dict[str, Maxent]
    ) -> list[events.Rehearsal]:
        """The patient once from its gold spans, and once from raw text."""
        attributes, mention_dates, likeness = (
            of_fold.get(name) or self._model(name) for name in ("attributes", "mention_dates", "likeness")
        )
        given = [
            GivenSpan("", found.note, found.start, found.end, excluded=None if happened else "routine")
            for found, label in zip(lesson.found, lesson.labels(lesson.found), strict=True)
            for happened in [not lesson.gold.dated or bool(label and label.event)]
        ]
        extractions = [describe(lesson.reading, lesson.found, attributes, mention_dates, self.settings.mentions, given)]
        if tagged:
            extractions.append(describe(lesson.reading, tagged, attributes, mention_dates, self.settings.mentions))
        rehearsals = (events.rehearse(lesson, extraction, self.vocabulary, likeness) for extraction in extractions)
        return [each for each in rehearsals if each]
