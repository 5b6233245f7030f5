libcore_a_SOURCES += core/config/config.c core/config/config.h
libcore_a_SOURCES += core/config/edit.c core/config/edit.h
libcore_a_SOURCES += core/config/files.c core/config/files.h
libcore_a_SOURCES += core/config/keys.c core/config/keys.h
libcore_a_SOURCES += core/config/keys_check.c core/config/keys_form.c
libcore_a_SOURCES += core/config/layer.c core/config/layer.h
libcore_a_SOURCES += core/config/passed.c core/config/passed.h
libcore_a_SOURCES += core/config/trust.c core/config/trust.h
