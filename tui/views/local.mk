libtui_a_SOURCES += tui/views/screens.def
libtui_a_SOURCES += tui/views/home.c
libtui_a_SOURCES += tui/views/facts.c tui/views/facts.h
