libcore_a_SOURCES += core/config/config.h
libcore_a_SOURCES += core/config/keys.h
