# Benchmarks: `make bench-NAME BENCH_FLAGS=…` runs NAME.py. docs/benchmarks.md has their methods and
# figures.
BENCH_INTERPRETER = python3
bench = TENON="$(abs_builddir)/tenon" PYTHONPATH="$(abs_srcdir)/tests/support:$(abs_srcdir)/fixtures/model" \
	$(BENCH_INTERPRETER) -B $(abs_srcdir)/tests/bench

bench-%: all
	$(bench)/$*.py $(BENCH_FLAGS)

# A coverage.py here would hide the package of that name.
bench-coverage: all
	$(bench)/modules.py $(BENCH_FLAGS)

bench-compare: drive_engine

check-libraries: all
	$(bench)/libraries.py

# These two read the screen with pyte, which `./quickstart test` installs among the tools.
terminal_python = $(firstword $(wildcard $(abs_builddir)/tools/bin/python) $(BENCH_INTERPRETER))
bench-ui captures: BENCH_INTERPRETER := $(terminal_python)

captures: all
	$(bench)/../../docs/captures/capture.py

.PHONY: bench-coverage check-libraries captures
