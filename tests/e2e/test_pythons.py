"""A whole run on the oldest and the newest Python that tenon supports."""

import subprocess
from pathlib import Path

import pytest
from contained import run_contained
from program import SOURCE

SHAPES = '''
    import dataclasses
    from typing import Literal, Optional


    def area(box: {box}, unit: Literal["cm", "m"] = "m", scale: Optional[int] = None) -> float:
        """The area of a box.

        >>> area(Box(2, 3))
        6.0
        """
        if box.width < 0:
            raise ValueError("a width cannot be negative")
        size = float(box.width * box.height * (1 if scale is None else scale))
        return size * 10000 if unit == "cm" else size


    @dataclasses.dataclass
    class Box:
        width: int
        height: int
'''


# Since 3.14 an annotation may name what is defined later, with no quotes.
@pytest.mark.parametrize("name, box", [("oldest", '"Box"'), ("newest", "Box")])
def test_a_run_gives_a_suite_that_passes_there(tenon, write, project, name, box):
    python = SOURCE / "build" / "pythons" / name / "bin" / "python"
    assert python.exists(), "run: python tests/check.py pythons"
    minor = subprocess.check_output([python, "-c", "import sys; print(sys.version_info[1])"])
    assert int(minor) == 9 if name == "oldest" else int(minor) >= 14
    write("shapes.py", SHAPES.format(box=box))

    flags = ("--python", python, "--max-calls", 400, "--seed", 1, "--json")
    result = tenon("run", "shapes.py", *flags, "--set", "run.mutation_seconds=2").json

    assert result["status"] == "passed" and result["suspected_bugs"] == 0
    assert result["branches"]["covered"] == result["branches"]["total"] > 0
    assert result["mutants"]["killed"] > 0
    assert "Box(2, 3)" in Path(result["test_file"]).read_text()
    argv = [python, "-m", "pytest", "-q", "-p", "no:cacheprovider"]
    assert f"{result['passed']} passed" in run_contained(argv, python=python, cwd=project).stdout
