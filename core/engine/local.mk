libcore_a_SOURCES += core/engine/client.h
libcore_a_SOURCES += core/engine/request.h
