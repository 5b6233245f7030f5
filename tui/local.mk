libtui_a_SOURCES += tui/workbench.h

include tui/cli/local.mk
include tui/views/local.mk
include tui/widgets/local.mk
