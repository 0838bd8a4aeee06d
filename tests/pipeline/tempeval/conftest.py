from pathlib import Path

import pytest

from clinseq.pipeline.corpora.inline import read_inline

DEV = Path(__file__).parents[3] / "corpus" / "dev"


@pytest.fixture(scope="session")
def patients():
    return [read_inline(DEV / name) for name in ("afib_duodenal_ulcer_bleed", "hip_fracture_delirium_uk")]
