/* The target's source, line by line, with what the suite does and does not reach. */
#include "base/text.h"
#include "flow/session/snapshot.h"
#include "flow/session/view.h"
#include "suite/run/coverage.h"

enum { MAX_TESTS_PER_LINE = 50 };

struct source_rows {
    cJSON **items;
    size_t len;
    size_t cap;
};

static cJSON *row_at(const struct source_rows *rows, int64_t line)
{
    return line >= 1 && (size_t)line <= rows->len ? rows->items[line - 1] : NULL;
}

static void mark_states(const struct source_rows *rows, const struct tn_codemap *map,
                        const struct tn_coverage *coverage)
{
    for (size_t i = 0; i < map->lines.len; i++) {
        cJSON *row = row_at(rows, map->lines.items[i]);
        if (row)
            tn_json_set_str(row, "state", tn_coverage_has_line(coverage, i) ? "covered" : "missed");
    }
    for (size_t i = 0; i < map->branches.len; i++) {
        cJSON *row = row_at(rows, map->branches.items[i].from);
        if (!tn_coverage_has_branch(coverage, i) &&
            tn_equal(tn_json_str(row, "state", NULL), "covered"))
            tn_json_set_str(row, "state", "partial");
    }
}

static void add_tests_and_reasons(const struct source_rows *rows, const cJSON *results)
{
    TN_JSON_EACH (record, tn_json_get(results, "records")) {
        TN_JSON_EACH (line, tn_json_get(tn_json_get(record, "coverage"), "lines")) {
            cJSON *tests = tn_json_get(row_at(rows, line->valueint), "tests");
            if (tests && cJSON_GetArraySize(tests) < MAX_TESTS_PER_LINE)
                tn_json_push_str(tests, tn_json_str(record, "name", ""));
        }
    }
    TN_JSON_EACH (gap, tn_json_get(results, "uncovered")) {
        cJSON *row = row_at(rows, tn_json_int(gap, "line", 0));
        const char *reason = tn_json_str(gap, "reason", "");
        int to = (int)tn_json_int(gap, "to", 0);
        if (!row || tn_json_str(row, "reason", NULL))
            continue;
        if (to > 0)
            tn_json_set_strf(row, "reason", "never goes to line %d: %s", to, reason);
        else
            tn_json_set_strf(row, "reason", "%s%s", to ? "never leaves from here: " : "", reason);
    }
}

static void add_function(cJSON *functions, const struct tn_function *function,
                         const struct tn_codemap *map, const struct tn_coverage *coverage,
                         const cJSON *mutants)
{
    struct tn_totals totals = tn_coverage_totals_of(coverage, map, function->name);
    size_t killed = 0, tried = 0, untried = 0;
    TN_JSON_EACH (mutant, mutants) {
        int64_t line = tn_json_int(mutant, "line", 0);
        if (line < function->body_line || line > function->last_line)
            continue;
        const char *state = tn_json_str(mutant, "state", "");
        killed += tn_equal(state, "killed");
        untried += tn_equal(state, "untried");
        tried += tn_equal(state, "killed") || tn_equal(state, "survived");
    }
    cJSON *shown = tn_json_push_object(functions);
    tn_json_set_str(shown, "name", function->name);
    tn_json_set_int(shown, "line", function->first_line);
    tn_ratio_set(shown, "lines", "covered", totals.lines.covered, totals.lines.total);
    tn_ratio_set(shown, "branches", "covered", totals.branches.covered, totals.branches.total);
    tn_ratio_set(shown, "mutants", "killed", killed, tried);
    tn_json_set_int(tn_json_get(shown, "mutants"), "untried", (int64_t)untried);
}

void tn_view_annotate(const char *source, const cJSON *codemap, const cJSON *results, cJSON *out)
{
    struct tn_codemap map = {0};
    struct tn_coverage coverage = {0};
    struct source_rows rows = {0};
    struct tn_span line;
    tn_codemap_read(&map, codemap);
    tn_coverage_read(&coverage, &map, tn_json_get(results, "coverage"));
    cJSON *lines = tn_json_set_array(out, "lines");
    while (source && tn_next_line(&source, &line)) {
        cJSON *row = tn_json_push_object(lines);
        tn_json_set_strf(row, "text", "%.*s", TN_SPAN(line));
        tn_json_set_str(row, "state", "none");
        tn_json_set_array(row, "tests");
        tn_json_set_str(row, "reason", NULL);
        TN_PUSH(&rows, row);
    }
    if (results)
        mark_states(&rows, &map, &coverage);
    add_tests_and_reasons(&rows, results);
    cJSON *functions = tn_json_set_array(out, "functions");
    TN_EACH (const struct tn_function, function, &map.functions)
        add_function(functions, function, &map, &coverage, tn_json_get(results, "mutants"));
    TN_VEC_RELEASE(&rows);
    tn_coverage_release(&coverage);
    tn_codemap_release(&map);
}

tn_rc tn_view_source(struct tn_session *session, const cJSON *args, cJSON *result,
                     struct tn_err *err)
{
    (void)args;
    const char *source = NULL;
    cJSON *codemap = NULL, *results = NULL;
    TN_TRY(tn_session_text(session, TN_ARTIFACT_SOURCE, &source, err));
    TN_TRY(tn_session_json(session, TN_ARTIFACT_CODEMAP, &codemap, err));
    tn_rc rc = tn_session_json(session, TN_ARTIFACT_RESULTS, &results, err);
    tn_json_set_str(result, "path", tn_json_str(session->options, "source_file", ""));
    tn_view_annotate(source, codemap, results, result);
    cJSON_Delete(codemap);
    cJSON_Delete(results);
    return rc;
}
