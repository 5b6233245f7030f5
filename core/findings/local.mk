libcore_a_SOURCES += core/findings/baseline.c core/findings/baseline.h
libcore_a_SOURCES += core/findings/check.c
libcore_a_SOURCES += core/findings/export.c core/findings/export.h
libcore_a_SOURCES += core/findings/pack.c
libcore_a_SOURCES += core/findings/report.c core/findings/report.h
libcore_a_SOURCES += core/findings/script_numeric.c core/findings/script_numeric.h
libcore_a_SOURCES += core/findings/source.c core/findings/source.h
