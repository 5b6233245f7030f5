libtestsupport_a_SOURCES += tests/unit/support.c tests/unit/support.h
