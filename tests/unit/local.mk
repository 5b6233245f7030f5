libtestsupport_a_SOURCES += tests/unit/support.c tests/unit/support.h
check_PROGRAMS += tests/unit/test_oracle_arrays
check_PROGRAMS += tests/unit/test_base
check_PROGRAMS += tests/unit/test_config
check_PROGRAMS += tests/unit/test_store_db
check_PROGRAMS += tests/unit/test_findings
check_PROGRAMS += tests/unit/test_engine
libtestsupport_a_SOURCES += tests/unit/rig.c tests/unit/rig.h
EXTRA_DIST += tests/unit/screens
check_PROGRAMS += tests/unit/test_tui_screens
libtestsupport_a_SOURCES += tests/unit/canned_server.c tests/unit/canned_server.h
check_PROGRAMS += tests/unit/test_llm_client tests/unit/test_llm_stream tests/unit/test_llm_text
check_PROGRAMS += tests/unit/test_suite_project
check_PROGRAMS += tests/unit/test_suite_text
check_PROGRAMS += tests/unit/test_flow
check_PROGRAMS += tests/unit/test_typed_inputs tests/unit/test_report_text
check_PROGRAMS += tests/unit/test_tui_widgets
check_PROGRAMS += tests/unit/test_tui_settings
check_PROGRAMS += tests/unit/test_differential_match
check_PROGRAMS += tests/unit/test_differential_fuzz
check_PROGRAMS += tests/unit/test_tui_groups
check_PROGRAMS += tests/unit/test_oracle_verdicts
check_PROGRAMS += tests/unit/test_values
check_PROGRAMS += tests/unit/test_exec
# This one needs Python with pytest, so `make check` only builds it, and tests/check.py runs it.
check-local: tests/unit/test_search
EXTRA_PROGRAMS = tests/unit/test_search
CLEANFILES += tests/unit/test_search
