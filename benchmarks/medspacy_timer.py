"""The yardstick of speed.py, which runs this file in medspaCy's own environment.

The first line of input is a JSON list of terms. Each later one is a list of notes, and is answered with CPU seconds.
"""

import json
import sys
import time

import medspacy
from loguru import logger
from medspacy.ner import TargetRule

COMPONENTS = ["medspacy_pyrush", "medspacy_target_matcher", "medspacy_context", "medspacy_sectionizer"]


def main() -> None:
    # The sentence splitter's debugging log would count against medspaCy.
    logger.remove()
    nlp = medspacy.load(medspacy_enable=COMPONENTS)
    nlp.get_pipe("medspacy_target_matcher").add([TargetRule(term, "EVENT") for term in json.loads(input())])
    for line in sys.stdin:
        notes = json.loads(line)
        start = time.process_time()
        for _ in nlp.pipe(notes):
            pass
        print(time.process_time() - start, flush=True)


if __name__ == "__main__":
    main()
