libcore_a_SOURCES += core/store/db.c core/store/db.h
libcore_a_SOURCES += core/store/db_open.c
libcore_a_SOURCES += core/store/db_private.h
libcore_a_SOURCES += core/store/exchanges.c core/store/exchanges.h
libcore_a_SOURCES += core/store/sessions.c core/store/sessions.h
libcore_a_SOURCES += core/store/groups.c core/store/groups.h
libcore_a_SOURCES += core/store/findings.c core/store/findings.h
libcore_a_SOURCES += core/store/batches.c core/store/batches.h
