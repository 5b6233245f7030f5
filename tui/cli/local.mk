libtui_a_SOURCES += tui/cli/call.h
libtui_a_SOURCES += tui/cli/command.h
libtui_a_SOURCES += tui/cli/print.h
