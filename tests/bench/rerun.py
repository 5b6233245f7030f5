"""A small torch suite run again on the warm worker, against a cold pytest under coverage.py."""

import argparse
import statistics
import tempfile
import time
from pathlib import Path

from contained import environment_python, run_contained
from suite_driver import Subject

TARGET = "torch.nn.utils.spectral_norm"
SUITE = """\
import pytest
import torch
from torch import nn
from torch.nn.utils import remove_spectral_norm, spectral_norm


@pytest.mark.parametrize("layer", [nn.Linear, nn.Embedding])
def test_adds_a_vector(layer):
    assert spectral_norm(layer(3, 3)).weight_u.shape == (3,)


@pytest.mark.parametrize("layer", [nn.Conv1d, nn.ConvTranspose1d])
def test_convolutions(layer):
    assert spectral_norm(layer(2, 3, 1))(torch.ones(1, 2, 4)).shape == (1, 3, 4)


def test_removal():
    assert not hasattr(remove_spectral_norm(spectral_norm(nn.Linear(2, 3))), "weight_u")


def test_state_round_trip():
    first, second = (spectral_norm(nn.Linear(2, 3)) for _ in range(2))
    second.load_state_dict(first.state_dict())
    assert torch.equal(second.weight_u, first.weight_u)


def test_needs_an_iteration():
    with pytest.raises(ValueError, match="positive"):
        spectral_norm(nn.Linear(2, 3), n_power_iterations=0)
"""


def timed(action):
    started = time.perf_counter()
    action()
    return time.perf_counter() - started


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=7)
    rounds = parser.parse_args().rounds
    python = environment_python("torch")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "test_small.py").write_text(SUITE)
        subject = Subject(folder, folder, TARGET, "torch")

        def warm():
            results = subject.step("run", text=SUITE)["results"]
            assert results["passed"] == 7 and results["coverage"]["branches"], results

        def cold():
            measure = [
                "--branch",
                "--data-file=/tmp/data",
                f"--include={subject.loaded['source_file']}",
            ]
            argv = [
                python,
                "-m",
                "coverage",
                "run",
                *measure,
                "-m",
                "pytest",
                "-p",
                "no:cacheprovider",
            ]
            done = run_contained(argv, python=python, cwd=folder)
            assert "7 passed" in done.stdout, done.stdout + done.stderr

        times = [(timed(warm), timed(cold)) for _ in range(rounds)]
        subject.close()
    warm_seconds, cold_seconds = map(statistics.median, zip(*times))
    print(f"warm {warm_seconds:.3f} s, cold {cold_seconds:.2f} s (medians of {rounds})")
    print(f"warm is {cold_seconds / warm_seconds:.1f} times faster")


if __name__ == "__main__":
    main()
