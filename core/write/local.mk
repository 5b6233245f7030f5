libcore_a_SOURCES += core/write/annotate.c
libcore_a_SOURCES += core/write/check.c core/write/check.h
libcore_a_SOURCES += core/write/choose.c
libcore_a_SOURCES += core/write/confirm.c
libcore_a_SOURCES += core/write/contradiction.c
libcore_a_SOURCES += core/write/ending.c
libcore_a_SOURCES += core/write/exact.c
libcore_a_SOURCES += core/write/example.c
libcore_a_SOURCES += core/write/header.c
libcore_a_SOURCES += core/write/kill.c
libcore_a_SOURCES += core/write/naming.c \
	core/write/naming.h \
	core/write/prune.c \
	core/write/topic.c \
	core/write/typical.c
libcore_a_SOURCES += core/write/oracles.c
libcore_a_SOURCES += core/write/outcome.c
libcore_a_SOURCES += core/write/record.c
libcore_a_SOURCES += core/write/repeat.c core/write/repeat.h
libcore_a_SOURCES += core/write/require.c
libcore_a_SOURCES += core/write/search.c
libcore_a_SOURCES += core/write/predicates.c
libcore_a_SOURCES += core/write/steady.c
libcore_a_SOURCES += core/write/trial.c core/write/trial.h
libcore_a_SOURCES += core/write/wrap.c
libcore_a_SOURCES += core/write/write.c core/write/writer.h
libcore_a_SOURCES += core/write/start.c core/write/round.h
libcore_a_SOURCES += core/write/wrap.h
libcore_a_SOURCES += core/write/lint.c
