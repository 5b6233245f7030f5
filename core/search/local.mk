libcore_a_SOURCES += core/search/clause.c core/search/clause.h
libcore_a_SOURCES += core/search/constraints.c
libcore_a_SOURCES += core/search/facts.c core/search/facts.h
libcore_a_SOURCES += core/search/search.h
libcore_a_SOURCES += core/search/source.h
libcore_a_SOURCES += core/search/words.c core/search/words.h
