/* What a run of a suite gave: one record for each test. */
#ifndef TN_SUITE_RUN_RESULTS_H
#define TN_SUITE_RUN_RESULTS_H

#include "suite/run/coverage.h"
#include "suite/text/blocks.h"

enum tn_test_outcome {
    TN_TEST_PASSED,
    TN_TEST_FAILED,
    TN_TEST_ERROR, /* in a fixture, or while the file was collected */
    TN_TEST_SKIPPED,
    TN_TEST_XFAILED,
    TN_TEST_XPASSED, /* marked as failing, yet passed */
    TN_TEST_CRASHED, /* took the interpreter down: a signal, os._exit, out of memory */
    TN_TEST_HUNG,
};

const char *tn_test_outcome_name(enum tn_test_outcome outcome); /* "passed", "failed", "error", … */
bool tn_test_outcome_is_good(enum tn_test_outcome outcome);     /* passed, skipped or xfailed */

/* Strings are never NULL. */
struct tn_test_record {
    char *name;                   /* "test_add[1-2]", "TestStack::test_pop"; "" for collection */
    char block[TN_BLOCK_ID_SIZE]; /* "" outside any */
    int line;                     /* of the test's definition, or of a collection error */
    int failed_line;              /* the last line of the test file in the traceback, or 0 */
    int target_line;              /* the same for the target's file */
    enum tn_test_outcome outcome;
    double seconds;
    char *error_type; /* "AssertionError", "SIGSEGV", "Timeout" */
    char *message;    /* with pytest's account of an assertion; or the reason of a skip or xfail */
    char *traceback;  /* short: the frames in the test and the target, and the last ones */
    char *output;     /* the end of what a failing test printed */
    /* What it tried that a delivered test must not: "write /etc/x", "open a socket". */
    struct tn_strvec effects;
    struct tn_coverage coverage; /* of this test alone */
    /* Of one that failed, as far as can be told: what it `checked`, the `old` value that it
     * expects, the `new` one that it got, and its `calls` without their checks. May be NULL. */
    cJSON *change;
};

struct tn_results {
    TN_VEC(struct tn_test_record) records; /* in the order in which they ran */
    size_t passed;
    size_t failed; /* with those that crashed, hung or passed against their mark */
    size_t errors;
    size_t skipped;
    size_t xfailed;
    bool collection_failed;
    struct tn_coverage coverage; /* of the import and every test */
    struct tn_buf log;           /* pytest's output */
    double seconds;
};

/* At least one test passed or failed as marked, and none is bad or has side effects. */
bool tn_results_green(const struct tn_results *results);
bool tn_record_is_good(const struct tn_test_record *record); /* its outcome, and no effects */
const struct tn_test_record *tn_results_find(const struct tn_results *results, const char *name);

/* Counts the record in, and takes what it owns. */
void tn_results_add_take(struct tn_results *results, struct tn_test_record *record);
void tn_results_release(struct tn_results *results);
void tn_record_release(struct tn_test_record *record);

/* For events and for storage. Fields have the names above; a record's coverage is left out when
 * map is NULL, and the log always. The caller frees the JSON. */
cJSON *tn_record_json(const struct tn_test_record *record, const struct tn_codemap *map);
void tn_record_read(struct tn_test_record *record, const struct tn_codemap *map, const cJSON *json);
cJSON *tn_results_json(const struct tn_results *results, const struct tn_codemap *map);
void tn_results_read(struct tn_results *results, const struct tn_codemap *map, const cJSON *json);

#endif
