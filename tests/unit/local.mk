libtestsupport_a_SOURCES += tests/unit/support.c tests/unit/support.h
check_PROGRAMS += tests/unit/test_oracle_arrays
