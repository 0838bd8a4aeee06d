"""Real processes, killed and starved. Each must end with the bytes of a clean run."""

import json
import os
import resource
import shutil
import signal
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
import pytest
from click.testing import CliRunner
from distributed import LocalCluster

from clinseq.cli.main import main
from clinseq.pipeline.batch.cores import on_cores
from clinseq.pipeline.batch.locks import locked
from clinseq.pipeline.batch.plan import Plan
from clinseq.pipeline.batch.stages import Task
from clinseq.pipeline.settings import load_settings
from clinseq.pipeline.store import Recipe

EXAMPLES = Path(__file__).parents[3] / "examples"
BIN = Path(sys.executable).parent
PATIENTS = 4


def files(out):
    return {str(path.relative_to(out)): path.read_bytes() for path in out.rglob("*") if path.is_file()}


def run_here(source, out, *options):
    return CliRunner().invoke(main, ["run", str(source), "-o", str(out), *options], catch_exceptions=False)


@pytest.fixture(scope="module")
def cohort(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cohort")
    for number in range(PATIENTS):
        (folder / f"patient {number}").mkdir()
        for note in sorted(EXAMPLES.glob("patients/*/*.txt"))[number : number + 1]:
            shutil.copy(note, folder / f"patient {number}")
    return folder


@pytest.fixture(scope="module")
def clean(cohort, tmp_path_factory):
    out = tmp_path_factory.mktemp("clean")
    assert run_here(cohort, out).exit_code == 0
    return files(out)


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.002)


@contextmanager
def under_way(cohort, out, *options):
    """A run that has begun its first patient. The last one cannot end before the block does."""
    out.mkdir()
    with locked(out, f"patient {PATIENTS - 1}"):
        command = [BIN / "clinseq", "run", cohort, "-o", out, *options]
        process = subprocess.Popen(command, stderr=subprocess.PIPE, text=True, start_new_session=True)
        wait_until(lambda: any(out.glob("*/manifest.json")) or process.poll() is not None)
        yield process


def workers_of(process):
    return [child for child in psutil.Process(process.pid).children() if "spawn_main" in " ".join(child.cmdline())]


def has_ended(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() == psutil.STATUS_ZOMBIE
    return True


def test_kill_9_leaves_no_worker_behind(cohort, clean, tmp_path):
    out = tmp_path / "out"
    with under_way(cohort, out, "--jobs", "2") as process:
        workers = workers_of(process)
        process.kill()
        process.communicate()
        wait_until(lambda: all(map(has_ended, workers)))
    assert len(workers) == 2
    assert files(out) != clean
    assert run_here(cohort, out).exit_code == 0
    assert files(out) == clean


def test_ctrl_c(cohort, clean, tmp_path):
    out = tmp_path / "out"
    with under_way(cohort, out) as process:
        os.killpg(process.pid, signal.SIGINT)
        _, errors = process.communicate()
    assert process.returncode == 130
    assert errors.endswith("Interrupted. The same command goes on from here.\n")
    assert run_here(cohort, out).exit_code == 0
    assert files(out) == clean


def test_a_stop_before_any_one_write(cohort, tmp_path, monkeypatch):
    source, real, written = cohort / "patient 0", Path.replace, []
    monkeypatch.setattr(Path, "replace", lambda path, target: written.append(target) or real(path, target))
    run_here(source, tmp_path / "clean")
    monkeypatch.undo()
    assert len(written) > 10
    for allowed in range(len(written)):
        out, left = tmp_path / str(allowed), [None] * allowed

        def stopping(path, target, left=left):
            if not left:
                raise KeyboardInterrupt
            left.pop()
            return real(path, target)

        with monkeypatch.context() as patch:
            patch.setattr(Path, "replace", stopping)
            assert run_here(source, out).exit_code == 130
        assert run_here(source, out).exit_code == 0
        assert files(out) == files(tmp_path / "clean")


def test_a_full_disk(cohort, clean, tmp_path):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (8000, 8000))

    command = [BIN / "clinseq", "run", cohort, "-o", tmp_path]
    environment = os.environ | {"PYTHONDONTWRITEBYTECODE": "1"}
    result = subprocess.run(command, preexec_fn=limit, env=environment, capture_output=True, text=True)
    assert result.returncode == 1
    assert "cannot be written (File too large)" in result.stderr
    assert "Traceback" not in result.stderr
    assert run_here(cohort, tmp_path).exit_code == 0
    assert files(tmp_path) == clean


def test_a_local_worker_is_killed(cohort, clean, tmp_path):
    out = tmp_path / "out"
    with under_way(cohort, out, "--jobs", "2") as process:
        workers_of(process)[0].kill()
    _, errors = process.communicate()
    assert process.returncode == 0, errors
    assert files(out) == clean


class Deadly(str):
    """Ends the worker that receives it, as a patient too large for the memory would."""

    def __reduce__(self):
        return os._exit, (1,)


def test_a_patient_who_always_kills_the_worker_fails_alone(tmp_path):
    plan = Plan(out=tmp_path, settings=load_settings(), recipe=Recipe())
    tasks = [Task(name, name) for name in ("a", Deadly("b"), "c", "d", "e")]
    died = [(outcome.patient, "died" in outcome.failures[0].message) for outcome in on_cores(plan, iter(tasks), 2)]
    assert sorted(died) == [("a", False), ("b", True), ("c", False), ("d", False), ("e", False)]


def test_a_dask_worker_is_killed(cohort, clean, tmp_path):
    out = tmp_path / "out"
    cluster = LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
        worker_dashboard_address="127.0.0.1:0",
        local_directory=tmp_path,
    )
    with cluster:
        with under_way(cohort, out, "--scheduler", cluster.scheduler_address) as process:
            busy = max(list(cluster.scheduler.workers.values()), key=lambda worker: len(worker.processing))
            assert busy.processing
            os.kill(cluster.workers[busy.name].pid, signal.SIGKILL)
        _, errors = process.communicate()
    assert process.returncode == 0, errors
    assert files(out) == clean


def test_many_processes_share_one_out(cohort, clean, tmp_path):
    source, out = tmp_path / "in", tmp_path / "out"
    shutil.copytree(cohort / "patient 0", source / "patient 0")
    for name in "abcd":
        (source / name).mkdir()
        (source / name / "a.txt").write_bytes(b"\xff")
    environment = os.environ | {"PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}"}
    assert subprocess.run([EXAMPLES / "batch.sh", source, out, "5"], env=environment).returncode == 1
    failures = map(json.loads, (out / "failures.jsonl").read_text().splitlines())
    assert [failure["patient"] for failure in failures if failure["note"]] == list("abcd")
    assert (
        files(out / "patient 0").items()
        == {
            name.removeprefix("patient 0/"): content for name, content in clean.items() if name.startswith("patient 0/")
        }.items()
    )


def test_a_rerun_loads_nothing_heavy(cohort, tmp_path):
    run_here(cohort / "patient 0", tmp_path)
    command = [sys.executable, "-X", "importtime", BIN / "clinseq", "run", cohort / "patient 0", "-o", tmp_path]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    assert "(1 unchanged)" in result.stdout
    assert "click" in imported
    assert not imported & {"nltk", "numpy", "pandas", "pynini", "tqdm", "distributed", "pyarrow", "openpyxl"}
