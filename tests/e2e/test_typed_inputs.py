"""What users type gives the clean result, or a message that names the line."""

import pytest

QUICK = ("--max-calls", "60", "--seed", "1", "--set", "run.mutation_seconds=0")
DOOR = """
    class Key:
        def __init__(self, code: int):
            self.code = code

    def admit(ticket):
        return "welcome" if hash(getattr(ticket, "code", 0) * 7) == 52157 else "no"
"""
RECIPE = "kinds:\n  pass:\n    names: badge, ticket\n    values:\n      - {}\n"


def test_settings_recipes_and_requirements_as_typed_shape_the_suite(tenon, write, project):
    write("door.py", DOOR)
    write("tenon.yml", "run.recipes: my\\r.yml\nproject.test_file_template: “t\\test_{target}.py”")
    write("my/r.yml", RECIPE.format("Key(7451)\n      - Key()"))
    run = tenon("run", "door.py", *QUICK)
    assert "Key(7451)" in (project / "t/test_door.py").read_text()
    assert "r.yml:6: this cannot be used here: TypeError" in run.stderr

    [requirements] = project.glob(".tenon/sessions/*/requirements.md")
    with requirements.open("a", encoding="utf-8") as file:
        file.write("• R50 `example: admit(“first”)`\nR51 example: admit('second')\n")
    tenon("resume", requirements.parent.name, "--headless")
    suite = (project / "t/test_door.py").read_text()
    assert '("first"' in suite and '("second"' in suite


@pytest.mark.parametrize(
    ("recipe", "message"),
    [
        (RECIPE.format("Kee(1)"), "r.yaml:5: the name Kee is not defined"),
        ("helpers:\n  make: 'def make(): return grid()'", "r.yaml:2: the name grid is not"),
        ("imports:\n  Mesh: import json", "r.yaml:2: this statement does not define Mesh"),
    ],
)
def test_a_recipe_that_cannot_run_is_named(tenon, write, recipe, message):
    write("door.py", DOOR)
    write("r.yaml", recipe)
    assert (
        message in tenon("run", "door.py", *QUICK, "--set", "run.recipes=r.yaml", expect=2).stderr
    )


def test_a_list_line_gives_all_its_targets_or_a_message(tenon):
    batch = tenon("batch", "-", "--json", stdin="\na.py, b.py, other\n", expect=2)
    assert [row["target"] for row in batch.json["targets"]] == ["a.py", "b.py"]
    assert "the list:2: 'other' is left out" in batch.stderr
