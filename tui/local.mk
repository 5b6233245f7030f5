libtui_a_SOURCES += tui/action.c tui/action.h tui/actions.def
libtui_a_SOURCES += tui/screen.h
libtui_a_SOURCES += tui/workbench.h

include tui/cli/local.mk
include tui/views/local.mk
include tui/widgets/local.mk
