# One non-recursive build. Each folder lists its own files in a local.mk.

AM_CPPFLAGS = -D_GNU_SOURCE -I$(srcdir)/core -I$(srcdir)/tui $(CORE_CFLAGS) $(CURSES_CFLAGS) \
	$(CMOCKA_CFLAGS)
AM_CFLAGS = $(TENON_CFLAGS)
ARFLAGS = cr

bin_PROGRAMS = tenon
tenon_SOURCES = tui/main.c
tenon_LDADD = libtui.a libcore.a $(CURSES_LIBS) $(CORE_LIBS)

noinst_LIBRARIES = libcore.a libtui.a
libcore_a_SOURCES =
libtui_a_SOURCES =

CLEANFILES =
EXTRA_DIST = .pre-commit-hooks.yaml CHANGELOG.md LICENSE README.md quickstart fixtures build-aux/embed.sh $(embedded_folders)
# Not the folder itself: `docs` is also a target, which would build everything.
EXTRA_DIST += $(wildcard $(srcdir)/docs/*)

# Every file below these folders is compiled into the binary (base/embed.h).
embedded_folders = core/data core/store/schema core/worker prompts themes
embedded_files := $(shell cd $(srcdir) && find $(embedded_folders) -type f \
	! -name '*.pyc' ! -path '*/.*' 2>/dev/null)
nodist_libcore_a_SOURCES = embedded_files.c
CLEANFILES += embedded_files.c

# The folders are prerequisites too, so that a removed file is noticed.
embedded_files.c: build-aux/embed.sh $(addprefix $(srcdir)/,$(embedded_files) $(sort $(dir $(embedded_files))))
	$(AM_V_GEN)$(SHELL) $(srcdir)/build-aux/embed.sh "$(abs_srcdir)" $(embedded_files) >$@.tmp \
		&& mv $@.tmp $@

include core/base/local.mk
include core/config/local.mk
include core/store/local.mk
include core/exec/local.mk
include core/llm/local.mk
include core/target/local.mk
include core/suite/local.mk
include core/oracle/local.mk
include core/findings/local.mk
include core/cases/local.mk
include core/write/local.mk
include core/check/local.mk
include core/flow/local.mk
include core/compare/local.mk
include core/differential/local.mk
include core/engine/local.mk
include tui/local.mk
include tests/local.mk
include build-aux/install.mk
