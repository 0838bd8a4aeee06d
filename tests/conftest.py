import pytest
from click.testing import CliRunner

from clinseq.cli.main import main
from clinseq.pipeline.models import load_models
from clinseq.pipeline.settings import load_settings


@pytest.fixture(scope="session")
def default_settings():
    return load_settings(None)


@pytest.fixture(scope="session")
def shipped_models(default_settings):
    return load_models(None, default_settings)


@pytest.fixture(scope="session")
def invoke():
    """Runs a command in this process, and checks its exit status."""

    def invoke(*words, status=0):
        result = CliRunner().invoke(main, list(map(str, words)), catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    return invoke
