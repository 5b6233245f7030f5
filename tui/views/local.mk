libtui_a_SOURCES += tui/views/screens.def
