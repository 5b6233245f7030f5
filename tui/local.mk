libtui_a_SOURCES += tui/action.c tui/action.h
libtui_a_SOURCES += tui/app.c tui/app.h
libtui_a_SOURCES += tui/app_draw.c
libtui_a_SOURCES += tui/app_input.c
libtui_a_SOURCES += tui/app_pane.c
libtui_a_SOURCES += tui/editor.c tui/editor.h
libtui_a_SOURCES += tui/keymap.c tui/keymap.h
libtui_a_SOURCES += tui/overlay.c tui/overlay.h
libtui_a_SOURCES += tui/screen.c tui/screen.h
libtui_a_SOURCES += tui/signals.c tui/signals.h
libtui_a_SOURCES += tui/terminal.c tui/terminal.h
libtui_a_SOURCES += tui/theme.c tui/theme.h
libtui_a_SOURCES += tui/workbench.c tui/workbench.h
libtui_a_SOURCES += tui/actions.def

include tui/cli/local.mk
include tui/views/local.mk
include tui/widgets/local.mk
