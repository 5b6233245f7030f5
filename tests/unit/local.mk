libtestsupport_a_SOURCES += tests/unit/support.c tests/unit/support.h
check_PROGRAMS += tests/unit/test_oracle_arrays
check_PROGRAMS += tests/unit/test_base
check_PROGRAMS += tests/unit/test_config
check_PROGRAMS += tests/unit/test_store_db
check_PROGRAMS += tests/unit/test_engine
