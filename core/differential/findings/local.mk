libcore_a_SOURCES += core/differential/findings/baseline.h
libcore_a_SOURCES += core/differential/findings/judge.h
