libcore_a_SOURCES += core/engine/areas.def
libcore_a_SOURCES += core/engine/channel.c core/engine/channel.h
libcore_a_SOURCES += core/engine/client.c core/engine/client.h
libcore_a_SOURCES += core/engine/commands.c
libcore_a_SOURCES += core/engine/engine.c core/engine/engine.h
libcore_a_SOURCES += core/engine/request.h
libcore_a_SOURCES += core/engine/commands_session.c
