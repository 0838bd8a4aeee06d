import gc

import pytest

from clinseq.pipeline.garbage import collector_paused


def test_the_collector_resumes_after_an_error():
    with pytest.raises(ValueError), collector_paused():
        assert not gc.isenabled()
        raise ValueError
    assert gc.isenabled()


def test_an_inner_pause_does_not_end_an_outer_one():
    with collector_paused():
        with collector_paused():
            pass
        assert not gc.isenabled()
