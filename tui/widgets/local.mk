libtui_a_SOURCES += tui/widgets/canvas.h
libtui_a_SOURCES += tui/widgets/chart.h
libtui_a_SOURCES += tui/widgets/pager.h
libtui_a_SOURCES += tui/widgets/role.h
libtui_a_SOURCES += tui/widgets/styled.h
libtui_a_SOURCES += tui/widgets/syntax.h
libtui_a_SOURCES += tui/widgets/table.h
