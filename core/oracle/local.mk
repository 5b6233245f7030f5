libcore_a_SOURCES += core/oracle/array.h core/oracle/compare.h core/oracle/operation.h
