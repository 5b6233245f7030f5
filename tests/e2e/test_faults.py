"""A write or a spawn that fails, at any place: tenon says why, and a second try ends the job."""

import itertools
import shutil

import pytest
from faults import FOR_GOOD, Faults, check_database

SOURCE = "def {name}(x: int) -> int:\n    return x + 1 if x < 3 else 0\n"
SMALL = ("--max-calls", 20, "--epoch", 1, "--set", "run.mutation_seconds=0", "--json")
CAUSES = {
    "write": ("space", "full", "disk", "database file"),
    "spawn": ("temporarily unavailable", "open files"),
}


class Run:
    command = ("run", "step.py", "--resume", *SMALL)

    @staticmethod
    def outcome(tenon):
        return {path.name: path.read_text() for path in (tenon.cwd / "tests").iterdir()}


class Batch(Run):
    command = ("batch", "step.py", "--jobs", 1, *SMALL)


class Fuzz:
    command = ("diff", "fuzz", "--libs", "numpy,scipy", "--only", "^cbrt", "--cases-per-group", 2)

    @staticmethod
    def outcome(tenon):
        return [(g["key"], g["status"]) for g in tenon("diff", "groups", "--json").jsonl]


def begin_anew(project):
    shutil.rmtree(project)
    project.mkdir()
    (project / "step.py").write_text(SOURCE.format(name="step"))


def sweep(tenon, project, faults, job, count=None):
    """Fails `count` evenly spread places, or each: by turns once, and from then on."""
    begin_anew(project)
    tenon(*job.command, env=faults.env())
    wanted, places = job.outcome(tenon), faults.places()
    assert wanted and len(places) > 5
    step = len(places) // count if count else 1
    stopped = 0
    for number, lasting in zip(places[step // 2 :: step], itertools.cycle((True, False))):
        begin_anew(project)
        env = faults.env(number, FOR_GOOD if lasting else number)
        failed = tenon(*job.command, env=env, expect=None)
        where = f"call {number} ({faults.struck()}), lasting {lasting}:\n{failed.stderr}"
        assert failed.code in (0, 3), where
        if failed.code:
            stopped += 1
            assert any(cause in failed.stderr + failed.stdout for cause in CAUSES[faults.kind]), (
                where
            )
            again = tenon(*job.command, expect=None)
            assert again.code == 0, where + again.stderr
        check_database(project)
        assert job.outcome(tenon) == wanted, where
    assert stopped


@pytest.mark.parametrize("kind", CAUSES)
def test_a_few_places_of_a_run(tenon, project, tmp_path, kind):
    sweep(tenon, project, Faults(tmp_path, kind), Run, count=3)


@pytest.mark.parametrize("folder", ["tenon-XXXXXX", "/library"], ids=["sandbox", "library"])
def test_a_full_disk_does_not_pass_for_something_missing(tenon, project, tmp_path, folder):
    faults = Faults(tmp_path, "write")
    tenon(*Fuzz.command, env=faults.env())
    number = next(n for n, call in enumerate(faults.calls(), 1) if call[2].endswith(folder))
    begin_anew(project)
    failed = tenon(*Fuzz.command, env=faults.env(number, number), expect=3)
    assert "No space left" in failed.stderr
    assert "skipping" not in failed.stderr and "--no-sandbox" not in failed.stderr


@pytest.mark.stress
@pytest.mark.parametrize("job", [Run, Batch, Fuzz])
@pytest.mark.parametrize("kind", CAUSES)
def test_every_place(tenon, project, tmp_path, kind, job):
    sweep(tenon, project, Faults(tmp_path, kind), job)
