# Benchmarks: `make bench-NAME BENCH_FLAGS=…`. docs/benchmarks.md has their methods and figures.
BENCH_INTERPRETER = python3
bench = TENON="$(abs_builddir)/tenon" PYTHONPATH="$(abs_srcdir)/tests/support:$(abs_srcdir)/fixtures/model" \
	$(BENCH_INTERPRETER) -B $(abs_srcdir)/tests/bench

bench-rerun: all
	$(bench)/rerun.py $(BENCH_FLAGS)

bench-coverage: all
	$(bench)/modules.py $(BENCH_FLAGS)

bench-plain: all
	$(bench)/plain.py $(BENCH_FLAGS)

bench-excerpt: all
	$(bench)/excerpt.py $(BENCH_FLAGS)

bench-model: all
	$(bench)/model.py $(BENCH_FLAGS)

# These two read the screen with pyte, which `./quickstart test` installs among the tools.
terminal_python = $(firstword $(wildcard $(abs_builddir)/tools/bin/python) $(BENCH_INTERPRETER))
bench-ui captures: BENCH_INTERPRETER := $(terminal_python)

bench-ui: all
	$(bench)/ui.py $(BENCH_FLAGS)

captures: all
	$(bench)/../../docs/captures/capture.py
.PHONY: bench-match bench-fuzz check-libraries
bench-match: tenon ; $(bench)/match.py $(BENCH_FLAGS)
bench-fuzz: tenon ; $(bench)/fuzz.py $(BENCH_FLAGS)
check-libraries: tenon ; $(bench)/libraries.py
bench-defects: all
	$(bench)/defects.py $(BENCH_FLAGS)

bench-findings: all
	$(bench)/findings.py $(BENCH_FLAGS)
bench-batch: all
	$(bench)/batch.py $(BENCH_FLAGS)
