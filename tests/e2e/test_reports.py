"""A report shows what was not tried, and text from the code under test stays text in it."""

import json
import re

QUICK = ("--max-calls", "150", "--seed", "1")


def test_a_short_budget_tries_every_function_and_says_what_is_left(tenon, write, project):
    terms = " + ".join(f"(n - {i}) * {i}" for i in range(2, 30))
    small = "".join(f"def small{i}(n: int) -> int:\n    return n\n" for i in range(6))
    write("mod.py", f"def large(n: int) -> int:\n    return {terms}\n{small}")
    flags = (*QUICK, "--epoch", "1", "--set", "run.mutation_seconds=0.5")
    run = tenon("run", "mod.py", *flags)
    report = tenon("report", "--format", "json").json
    assert all(each["mutants"]["total"] for each in report["source"]["functions"])

    [results] = project.glob(".tenon/sessions/*/results.json")
    states = [mutant["state"] for mutant in json.loads(results.read_text())["mutants"]]
    untried = states.count("untried")
    assert tenon("resume", "--json").json["mutants"]["untried"] == untried > 100
    assert re.search(rf"mutants .* killed, {untried} untried", run.stdout)
    assert re.search(rf"Mutants killed: .*, {untried} untried", tenon("report").stdout)
    assert re.search(
        rf"Mutants killed<.*{untried} untried", tenon("report", "--format", "html").stdout
    )
    assert re.search(r"all 1 .*% \(\d+ untried\)", tenon("batch", "mod.py", *flags).stdout)


def test_text_from_the_code_under_test_stays_text(tenon, write, project):
    text = r"\x1b[2J ![a](http://a.example/p.png) `` <img src=p> ` @team"
    write(
        "mod.py",
        f'''
        def shout(n: int) -> str:
            """
            >>> shout(1)
            'quiet'
            >>> shout(2)
            'quiet'

            Args:
                n: must be positive {text}

            Raises:
                ValueError: {text}
            """
            if n == 7:
                raise ValueError("{text}")
            if n == 1:
                raise OSError("{text}")
            return "{text}"
        ''',
    )
    tenon("run", "mod.py", *QUICK, "--set", "run.mutation_seconds=1", expect=None)
    [requirements] = project.glob(".tenon/sessions/*/requirements.md")
    assert "\x1b" not in requirements.read_text()
    [stored] = project.glob(".tenon/sessions/*/final_report.md")
    for report in (tenon("report").stdout, stored.read_text()):
        assert "a.example" in report and "\x1b" not in report
        prose = re.sub(r"(?ms)^(`{3,})python$.*?^\1$", "", report)
        prose = re.sub(r"\\.|(`+)(?!`).*?(?<!`)\1(?!`)", "", prose)
        assert not re.search(r"!\[|://|<img|@team", prose), report
