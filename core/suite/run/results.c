#include "suite/run/results.h"

#include "base/text.h"

#include <stdio.h>

static const char *const OUTCOME_NAMES[] = {
    [TN_TEST_PASSED] = "passed",   [TN_TEST_FAILED] = "failed",   [TN_TEST_ERROR] = "error",
    [TN_TEST_SKIPPED] = "skipped", [TN_TEST_XFAILED] = "xfailed", [TN_TEST_XPASSED] = "xpassed",
    [TN_TEST_CRASHED] = "crashed", [TN_TEST_HUNG] = "hung",
};

const char *tn_test_outcome_name(enum tn_test_outcome outcome)
{
    return OUTCOME_NAMES[outcome];
}

static enum tn_test_outcome outcome_named(const char *name)
{
    for (size_t i = 0; i < TN_COUNT(OUTCOME_NAMES); i++)
        if (tn_equal(OUTCOME_NAMES[i], name))
            return (enum tn_test_outcome)i;
    return TN_TEST_ERROR;
}

bool tn_test_outcome_is_good(enum tn_test_outcome outcome)
{
    return outcome == TN_TEST_PASSED || outcome == TN_TEST_SKIPPED || outcome == TN_TEST_XFAILED;
}

bool tn_record_is_good(const struct tn_test_record *record)
{
    return tn_test_outcome_is_good(record->outcome) && record->effects.len == 0;
}

bool tn_results_green(const struct tn_results *results)
{
    TN_EACH (const struct tn_test_record, record, &results->records)
        if (!tn_record_is_good(record))
            return false;
    return results->passed + results->xfailed > 0 && !results->collection_failed;
}

const struct tn_test_record *tn_results_find(const struct tn_results *results, const char *name)
{
    TN_EACH (const struct tn_test_record, record, &results->records)
        if (tn_equal(record->name, name))
            return record;
    return NULL;
}

void tn_results_add_take(struct tn_results *results, struct tn_test_record *record)
{
    switch (record->outcome) {
    case TN_TEST_PASSED:
        results->passed++;
        break;
    case TN_TEST_ERROR:
        results->errors++;
        break;
    case TN_TEST_SKIPPED:
        results->skipped++;
        break;
    case TN_TEST_XFAILED:
        results->xfailed++;
        break;
    default:
        results->failed++;
    }
    if (tn_is_empty(record->name) && record->outcome != TN_TEST_SKIPPED)
        results->collection_failed = true;
    tn_coverage_merge(&results->coverage, &record->coverage);
    TN_PUSH(&results->records, *record);
    *record = (struct tn_test_record){0};
}

void tn_record_release(struct tn_test_record *record)
{
    free(record->name);
    free(record->error_type);
    free(record->message);
    free(record->traceback);
    free(record->output);
    cJSON_Delete(record->change);
    tn_strvec_release(&record->effects);
    tn_coverage_release(&record->coverage);
    *record = (struct tn_test_record){0};
}

void tn_results_release(struct tn_results *results)
{
    TN_EACH (struct tn_test_record, record, &results->records)
        tn_record_release(record);
    free(results->records.items);
    tn_coverage_release(&results->coverage);
    tn_buf_release(&results->log);
    *results = (struct tn_results){0};
}

cJSON *tn_record_json(const struct tn_test_record *record, const struct tn_codemap *map)
{
    cJSON *json = cJSON_CreateObject();
    tn_json_set_str(json, "name", record->name);
    tn_json_set_str(json, "block", record->block);
    tn_json_set_int(json, "line", record->line);
    tn_json_set_int(json, "failed_line", record->failed_line);
    tn_json_set_int(json, "target_line", record->target_line);
    tn_json_set_str(json, "outcome", tn_test_outcome_name(record->outcome));
    tn_json_set_double(json, "seconds", record->seconds);
    tn_json_set_str(json, "error_type", record->error_type);
    tn_json_set_str(json, "message", record->message);
    tn_json_set_str(json, "traceback", record->traceback);
    tn_json_set_str(json, "output", record->output);
    tn_json_set_strings(json, "effects", &record->effects);
    if (record->change)
        tn_json_set_copy(json, "change", record->change);
    if (map)
        tn_json_set_take(json, "coverage", tn_coverage_json(&record->coverage, map));
    return json;
}

void tn_record_read(struct tn_test_record *record, const struct tn_codemap *map, const cJSON *json)
{
    *record = (struct tn_test_record){
        .name = tn_strdup(tn_json_str(json, "name", "")),
        .line = (int)tn_json_int(json, "line", 0),
        .failed_line = (int)tn_json_int(json, "failed_line", 0),
        .target_line = (int)tn_json_int(json, "target_line", 0),
        .outcome = outcome_named(tn_json_str(json, "outcome", NULL)),
        .seconds = tn_json_double(json, "seconds", 0),
        .error_type = tn_strdup(tn_json_str(json, "error_type", "")),
        .message = tn_strdup(tn_json_str(json, "message", "")),
        .traceback = tn_strdup(tn_json_str(json, "traceback", "")),
        .output = tn_strdup(tn_json_str(json, "output", "")),
        .change = cJSON_Duplicate(tn_json_get(json, "change"), true),
    };
    snprintf(record->block, sizeof record->block, "%s", tn_json_str(json, "block", ""));
    tn_json_strings(tn_json_get(json, "effects"), &record->effects);
    if (map)
        tn_coverage_read(&record->coverage, map, tn_json_get(json, "coverage"));
}

cJSON *tn_results_json(const struct tn_results *results, const struct tn_codemap *map)
{
    cJSON *json = cJSON_CreateObject();
    tn_json_set_int(json, "passed", (int64_t)results->passed);
    tn_json_set_int(json, "failed", (int64_t)results->failed);
    tn_json_set_int(json, "errors", (int64_t)results->errors);
    tn_json_set_int(json, "skipped", (int64_t)results->skipped);
    tn_json_set_int(json, "xfailed", (int64_t)results->xfailed);
    tn_json_set_bool(json, "collection_failed", results->collection_failed);
    tn_json_set_double(json, "seconds", results->seconds);
    if (map)
        tn_json_set_take(json, "coverage", tn_coverage_json(&results->coverage, map));
    cJSON *records = tn_json_set_array(json, "records");
    TN_EACH (const struct tn_test_record, record, &results->records)
        cJSON_AddItemToArray(records, tn_record_json(record, map));
    return json;
}

void tn_results_read(struct tn_results *results, const struct tn_codemap *map, const cJSON *json)
{
    TN_JSON_EACH (item, tn_json_get(json, "records")) {
        struct tn_test_record record;
        tn_record_read(&record, map, item);
        tn_results_add_take(results, &record);
    }
    results->collection_failed |= tn_json_bool(json, "collection_failed", false);
    results->seconds = tn_json_double(json, "seconds", 0);
    if (map)
        tn_coverage_read(&results->coverage, map, tn_json_get(json, "coverage"));
}
