# `make fuzz` runs each tests/fuzz/fuzz_NAME.c under libFuzzer, from the inputs in seeds/NAME/.
# Corpora and findings stay in sanitized/fuzz/NAME/. `make fuzz FUZZERS=yaml` runs one.
FUZZERS = $(patsubst fuzz_%.c,%,$(notdir $(wildcard $(srcdir)/tests/fuzz/fuzz_*.c)))
FUZZ_FLAGS = -max_total_time=600

fuzz: sanitized/Makefile
	$(MAKE) -C sanitized $(addprefix run-fuzzer-,$(FUZZERS))

fuzz/%/fuzzer: tests/fuzz/fuzz_%.c libtui.a libcore.a
	$(AM_V_CCLD)$(MKDIR_P) $(@D)/corpus && $(COMPILE) -Wno-missing-prototypes -fsanitize=fuzzer \
		-o $@ $^ $(CURSES_LIBS) $(CORE_LIBS) $(LIBS)

run-fuzzer-%: fuzz/%/fuzzer
	@cd fuzz/$* && if ./fuzzer -timeout=20 -rss_limit_mb=2048 $(FUZZ_FLAGS) corpus \
		$(wildcard $(abs_srcdir)/tests/fuzz/seeds/$*) >log 2>&1; \
	then echo "$*: $$(tail -n 1 log)"; else tail -n 60 log; exit 1; fi

.PRECIOUS: fuzz/%/fuzzer
.PHONY: fuzz
