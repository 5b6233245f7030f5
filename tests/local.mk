# Each unit test is one cmocka program, built from the .c file of its name.
AM_DEFAULT_SOURCE_EXT = .c
LDADD = libtestsupport.a libtui.a libcore.a $(CURSES_LIBS) $(CORE_LIBS) $(CMOCKA_LIBS)
AM_TESTS_ENVIRONMENT = export TENON_SOURCE_DIR="$(abs_srcdir)";
TESTS = $(check_PROGRAMS)
check_PROGRAMS =
check_LIBRARIES =
libtestsupport_a_SOURCES =
EXTRA_DIST += tests/e2e tests/bench tests/fuzz tests/support pyproject.toml

if HAVE_CMOCKA
check_LIBRARIES += libtestsupport.a
include tests/unit/local.mk
endif

include tests/bench/local.mk
