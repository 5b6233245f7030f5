# What is installed beside the program, the Debian package and the wheel.

nodist_man_MANS = tenon.1 tenon.yaml.5
bashcompletiondir = $(datadir)/bash-completion/completions
zshcompletiondir = $(datadir)/zsh/vendor-completions
fishcompletiondir = $(datadir)/fish/vendor_completions.d
nodist_bashcompletion_DATA = completion/tenon
nodist_zshcompletion_DATA = completion/_tenon
nodist_fishcompletion_DATA = completion/tenon.fish
CLEANFILES += $(nodist_man_MANS) completion/tenon completion/_tenon completion/tenon.fish

from_tenon = $(AM_V_GEN)$(MKDIR_P) $(@D) && ./tenon $(1) >$@.tmp && mv $@.tmp $@
tenon.1: tenon
	$(call from_tenon,manual)
tenon.yaml.5: tenon
	$(call from_tenon,manual --settings-page)
completion/tenon: tenon
	$(call from_tenon,completion bash)
completion/_tenon: tenon
	$(call from_tenon,completion zsh)
completion/tenon.fish: tenon
	$(call from_tenon,completion fish)

dist_doc_DATA = README.md LICENSE
install-data-local:
	cd $(srcdir) && find docs -type f ! -name '*.py*' | while read -r page; do \
		$(INSTALL_DATA) -D "$$page" "$(DESTDIR)$(docdir)/$$page" || exit; done
uninstall-local:
	rm -rf "$(DESTDIR)$(docdir)/docs"

dist-hook:
	find "$(distdir)" \( -name __pycache__ -o -name .tenon \) -prune -exec rm -rf {} +

docs: tenon
	./tenon manual --markdown >$(srcdir)/docs/commands.md
	./tenon manual --markdown --settings-page >$(srcdir)/docs/settings.md

EXTRA_DIST += build-aux/deb.sh build-aux/packages.txt
deb: all
	rm -rf deb-root
	$(MAKE) $(AM_MAKEFLAGS) install-strip prefix=/usr DESTDIR="$(abs_builddir)/deb-root"
	$(SHELL) $(srcdir)/build-aux/deb.sh deb-root $(PACKAGE_VERSION)
	rm -rf deb-root

EXTRA_DIST += build-aux/wheel_backend.py build-aux/wheel_launcher.py
wheel: all
	python3 -m pip wheel --quiet --no-deps --config-settings=build-dir="$(abs_builddir)" "$(abs_srcdir)"

.PHONY: docs deb wheel
