"""Which tests take each branch. As a pytest plugin it labels coverage.py's data by test; as a
script, `branch_tests.py OUT`, it reads that data for the one file that was measured."""

import json
import sys
from pathlib import Path

import coverage


def pytest_runtest_setup(item):
    coverage.Coverage.current().switch_context(item.name)


def main(out):
    measured = coverage.Coverage()
    measured.load()
    measured.json_report(outfile="report.json")
    (report,) = json.loads(Path("report.json").read_text())["files"].values()
    data = measured.get_data()
    (path,) = data.measured_files()
    reporter = measured._get_file_reporter(path)  # it knows which lines are one statement
    tests = {f"{start}>{end}": [] for start, end in report["executed_branches"]}
    for test in data.measured_contexts():
        data.set_query_context(test)
        for start, end in reporter.translate_arcs(data.arcs(path) or []):
            tests.get(f"{start}>{end}", []).append(test)
    Path(out).write_text(json.dumps({"count": report["summary"]["num_branches"], "tests": tests}))


if __name__ == "__main__":
    main(*sys.argv[1:])
