# Benchmarks: `make bench-NAME BENCH_FLAGS=…`. docs/benchmarks.md has their methods and figures.
BENCH_INTERPRETER = python3
bench = TENON="$(abs_builddir)/tenon" PYTHONPATH="$(abs_srcdir)/tests/support" \
	$(BENCH_INTERPRETER) -B $(abs_srcdir)/tests/bench

bench-rerun: all
	$(bench)/rerun.py $(BENCH_FLAGS)

bench-plain: all
	$(bench)/plain.py $(BENCH_FLAGS)
