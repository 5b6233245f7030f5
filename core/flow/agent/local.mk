libcore_a_SOURCES += core/flow/agent/agent.c core/flow/agent/agent.h
libcore_a_SOURCES += core/flow/agent/analyze.c
libcore_a_SOURCES += core/flow/agent/context.c core/flow/agent/context.h
libcore_a_SOURCES += core/flow/agent/proposal.c core/flow/agent/proposal.h
libcore_a_SOURCES += core/flow/agent/talk.c core/flow/agent/talk.h
libcore_a_SOURCES += core/flow/agent/tools.c core/flow/agent/tools.h
libcore_a_SOURCES += core/flow/agent/tools_files.c
libcore_a_SOURCES += core/flow/agent/write.c
