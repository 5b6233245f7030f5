"""No output option replaces a file that tenon did not write, and nothing is removed unasked."""

import os
import pty

QUICK = ("--max-calls", "30", "--seed", "1", "--set", "run.mutation_seconds=0")
CALC = "def double(n: int) -> int:\n    return n * 2\n"
FOREIGN = {
    "calc.py": CALC,
    "pkg/__init__.py": "",
    "list.csv": "target,status\ncalc.py,new\n",
    "notes.md": "# Report on `calc`\n\nMy own notes.\n",
    "data.json": '{"key": 1, "session": "mine"}\n',
    "page.html": '<!DOCTYPE html>\n<html lang="en">\n<title>tenon</title>\n',
    "pytest.xml": '<?xml version="1.0"?><testsuites><testsuite name="pytest"/></testsuites>',
}


def test_reports_replace_only_reports(tenon, write, project):
    for name, text in FOREIGN.items():
        write(name, text)
    (project / "link.xml").symlink_to("calc.py")
    for option in ("--junit", "--cobertura"):
        for name in ("calc.py", "pkg/__init__.py", "pytest.xml", "link.xml", "pkg"):
            assert name in tenon("run", "calc.py", *QUICK, option, name, expect=2).stderr
    for name in ("list.csv", "data.json", "page.html"):
        tenon("batch", "list.csv", *QUICK, "--report", name, expect=2)
    assert not (project / "tests").exists(), "it is refused before the work"

    write("xml/test_calc.junit.xml", "mine")
    tenon("batch", "calc.py", *QUICK, "--junit", "xml", expect=2)
    assert (project / "xml/test_calc.junit.xml").read_text() == "mine"
    tenon("batch", "calc.py", *QUICK)
    for name in (*FOREIGN, "tests/test_calc.py"):
        tenon("report", "--out", name, expect=2)
    assert {name: (project / name).read_text() for name in FOREIGN} == FOREIGN

    write("own", "")
    for kind in ("md", "html", "json", "junit", "cobertura", "md"):
        tenon("report", "--format", kind, "--out", "own")
        assert (project / "own").read_text()[:30] == tenon("report", "--format", kind).stdout[:30]
    for name in ("own.csv", "own.json", "own.html") * 2:
        tenon("batch", "--resume", "--report", name)
    tenon("batch", "own.csv", "--report", "own.csv", expect=2)


def test_sessions_are_cleared_only_when_that_is_asked_for(tenon, write):
    def answered(text):
        ours, theirs = pty.openpty()
        with tenon.start("sessions", "clear", stdin=theirs, stderr=theirs) as process:
            os.write(ours, text)
            output = process.communicate(timeout=60)[0]
        os.close(ours)
        os.close(theirs)
        return output

    write("calc.py", CALC)
    tenon("run", "calc.py", *QUICK)
    assert "--all" in tenon("sessions", "clear", stdin="y\n", expect=2).stderr
    assert answered(b"\n") == ""
    assert answered(b"y\n") == "removed 1 session\n"
