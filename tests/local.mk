# Each unit test is one cmocka program, built from the .c file of its name.
AM_DEFAULT_SOURCE_EXT = .c
LDADD = libtestsupport.a libtui.a libcore.a $(CURSES_LIBS) $(CORE_LIBS) $(CMOCKA_LIBS)
AM_TESTS_ENVIRONMENT = export TENON_SOURCE_DIR="$(abs_srcdir)";
TESTS = $(check_PROGRAMS)
check_PROGRAMS =
check_LIBRARIES =
libtestsupport_a_SOURCES =
EXTRA_DIST += tests/e2e tests/bench tests/faults tests/fuzz tests/model tests/support pyproject.toml

if HAVE_CMOCKA
check_LIBRARIES += libtestsupport.a
include tests/unit/local.mk
endif

include tests/bench/local.mk
include tests/fuzz/local.mk

EXTRA_DIST += tests/check.py tests/requirements.txt .clang-format .clang-tidy

# A second build, below this one, with ASan, UBSan and libFuzzer's counters.
SANITIZER_CC = clang
sanitized/Makefile:
	$(MKDIR_P) sanitized
	cd sanitized && "$(abs_srcdir)/configure" -q --enable-werror --enable-sanitizers \
		CC="$(SANITIZER_CC)" CFLAGS='-O0 -gline-tables-only -fsanitize=fuzzer-no-link'

check-sanitized: sanitized/Makefile
	$(MAKE) -C sanitized check

# The long forms of the end-to-end checks. `./quickstart test` installs what they need.
stress: tenon
	cd $(srcdir) && TENON="$(abs_builddir)/tenon" "$(abs_builddir)/tools/bin/python" -B -m pytest \
		-m stress $(STRESS_FLAGS)

print-flags:
	@printf '%s\n' $(DEFS) $(AM_CPPFLAGS) -std=c11

clean-local:
	rm -rf sanitized fuzz

.PHONY: check-sanitized stress print-flags

# The end-to-end tests reach workers and the sandbox through this.
noinst_PROGRAMS = drive_workers
drive_workers_SOURCES = tests/drivers/drive_workers.c
drive_workers_LDADD = libcore.a $(CORE_LIBS)
noinst_PROGRAMS += drive_suite
drive_suite_SOURCES = tests/drivers/drive_suite.c
drive_suite_LDADD = libcore.a $(CORE_LIBS)

# A real model server: installs llama.cpp and a small model into MODEL_CACHE on first use.
MODEL_CACHE = $(abs_builddir)/model-cache
check-model: tenon
	TENON="$(abs_builddir)/tenon" PYTHONPATH="$(abs_srcdir)/tests/support" $(BENCH_INTERPRETER) -B \
		$(abs_srcdir)/tests/model/check_model.py --cache "$(MODEL_CACHE)" $(MODEL_FLAGS)
.PHONY: check-model
noinst_PROGRAMS += drive_engine
drive_engine_SOURCES = tests/drivers/drive_engine.c
drive_engine_LDADD = libcore.a $(CORE_LIBS)
