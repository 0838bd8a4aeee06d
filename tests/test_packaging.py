import subprocess
import sys
from configparser import ConfigParser
from pathlib import Path

ROOT = Path(__file__).parents[1]
SETUP = ConfigParser()
SETUP.read(ROOT / "setup.cfg")
ROOTS = dict(line.split(" = ") for line in SETUP["options"]["package_dir"].strip().splitlines())
FILES = {path for root in ROOTS.values() for path in (ROOT / root).rglob("*.*") if "__pycache__" not in path.parts}
PACKAGES = {
    ".".join([name, *path.parent.relative_to(ROOT / root).parts]): path.parent
    for name, root in ROOTS.items()
    for path in (ROOT / root).rglob("*.py")
}

# An audit hook sees every use of a socket from Python, even one whose failure a library would swallow.
OFFLINE = """
import os, sys

def refuse(event, _):
    if event in ("socket.connect", "socket.sendto", "socket.sendmsg") or event.startswith("socket.get"):
        if event != "socket.gethostname":
            print(event, file=sys.stderr, flush=True)
            os._exit(9)

sys.addaudithook(refuse)
from clinseq.cli.main import main
main()
"""
HELP = """
import sys
from clinseq.cli.main import COMMANDS, main

for words in ([], *([name] for name in COMMANDS)):
    main([*words, "--help"], standalone_mode=False)
print(*sys.modules, file=sys.stderr)
"""


def python(code, *words):
    result = subprocess.run([sys.executable, "-c", code, *words], capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stderr
    return result


def test_every_package_is_listed():
    assert sorted(SETUP["options"]["packages"].split()) == sorted(PACKAGES)


def test_every_data_file_is_shipped():
    shipped = {
        path
        for package, patterns in SETUP["options.package_data"].items()
        for pattern in patterns.split(",")
        for path in PACKAGES[package].glob(pattern.strip())
    }
    data = {path for path in FILES if path.suffix != ".py"}
    assert ROOT / "configs/models/tagger.npz" in data
    assert data - shipped == set()


def test_the_models_stay_under_30_megabytes():
    assert sum(path.stat().st_size for path in (ROOT / "configs/models").iterdir()) < 30_000_000


def test_a_run_needs_no_network(tmp_path):
    python(OFFLINE, "run", ROOT / "examples/patients/heart_attack", "-o", tmp_path)
    assert (tmp_path / "heart_attack/timeline.jsonl").stat().st_size > 0


def test_help_imports_nothing_heavy():
    imported = set(python(HELP).stderr.split())
    assert "clinseq.cli.train" in imported
    assert not imported & {"numpy", "scipy", "pandas", "pyarrow", "nltk", "sklearn", "pynini", "distributed"}
