import pytest
from msgspec.structs import replace

from clinseq.pipeline.align import build_timeline, score
from clinseq.pipeline.extract import extract
from clinseq.pipeline.records import Patient, SourceNote


@pytest.fixture(scope="session")
def stages(shipped_models, default_settings):
    """The extraction, scores and timeline of notes given as (name, date, text)."""

    def stages(notes, method="profile", **bindings):
        settings = replace(default_settings, align=replace(default_settings.align, method=method))
        patient = Patient("p", tuple(SourceNote(name, text, date) for name, date, text in notes))
        extraction = extract(patient, shipped_models, settings)
        scored = score(extraction, shipped_models, settings, **bindings)
        return extraction, scored, build_timeline(extraction, scored, shipped_models, settings, **bindings)

    return stages
