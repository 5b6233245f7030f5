libcore_a_SOURCES += core/oracle/array.c core/oracle/array.h
libcore_a_SOURCES += core/oracle/array_text.c
libcore_a_SOURCES += core/oracle/bridge.h
libcore_a_SOURCES += core/oracle/compare.c core/oracle/compare.h
libcore_a_SOURCES += core/oracle/dtype.c
libcore_a_SOURCES += core/oracle/operation.c core/oracle/operation.h
libcore_a_SOURCES += core/oracle/operation_read.c core/oracle/operation_read.h
