"""clinseq turns a patient's notes into one timeline. docs/api.md describes these names.

Each is imported when it is first used, since the command line imports this package too.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from clinseq.frames import to_frame
    from clinseq.pipeline.errors import InputError
    from clinseq.pipeline.exports.patients import Timeline
    from clinseq.pipeline.records import SourceNote
    from clinseq.results import load, query
    from clinseq.running import timeline, timelines

__all__ = ["InputError", "SourceNote", "Timeline", "load", "query", "timeline", "timelines", "to_frame"]

_MODULES = {
    "InputError": "pipeline.errors",
    "SourceNote": "pipeline.records",
    "Timeline": "pipeline.exports.patients",
    "load": "results",
    "query": "results",
    "timeline": "running",
    "timelines": "running",
    "to_frame": "frames",
}


def __getattr__(name: str) -> object:
    if name not in _MODULES:
        raise AttributeError(f"module 'clinseq' has no attribute {name!r}")
    return getattr(import_module(f"clinseq.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return sorted([*globals(), *__all__])
