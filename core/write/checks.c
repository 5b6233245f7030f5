/* Chooses a trial's assertions from what was observed. */
#include "write/trial.h"

#include "cases/generate/scope.h"

#include <ctype.h>

enum { MAX_CHECKS = 8, MAX_MATCH = 60, LEAST_MATCH = 6 };

static const char *field(const cJSON *fact, int index)
{
    const char *text = cJSON_GetStringValue(cJSON_GetArrayItem(fact, index));
    return text ? text : "";
}

/* A telling piece of a message that needs no escapes as a pattern, and has no long numbers in it,
 * which may be addresses or counters. NULL if there is none. */
static char *pattern_for(const char *message)
{
    struct tn_span best = {0};
    for (const char *at = message; *at && *at != '\n' && best.len < 20;) {
        size_t len = 0;
        while (at[len] &&
               (isalpha((unsigned char)at[len]) || strchr(" _,'`:=-<>!/", at[len]) ||
                (isdigit((unsigned char)at[len]) && !isdigit((unsigned char)at[len + 1]) &&
                 len > 0 && !strchr("_0", at[len - 1]) && at[len + 1] != 'x')))
            len++;
        struct tn_span run = {at, TN_MIN(len, MAX_MATCH)};
        while (len > MAX_MATCH && run.len > LEAST_MATCH && run.data[run.len] != ' ')
            run.len--;
        while (run.len && !isalnum((unsigned char)run.data[run.len - 1]))
            run.len--;
        while (run.len && !isalpha((unsigned char)run.data[0]))
            run = (struct tn_span){run.data + 1, run.len - 1};
        best = run.len > best.len && !memchr(run.data, '/', run.len) ? run : best;
        at += len ? len : 1;
    }
    return best.len >= LEAST_MATCH ? tn_strndup(best.data, best.len) : NULL;
}

static bool read_error(struct tn_search *search, struct tn_trial *trial, const struct tn_entry *run)
{
    const char *type = tn_json_str(run->error, "type", "");
    const char *spelling = tn_scope_import(search, tn_json_str(run->error, "module", ""), type);
    tn_set_string(&trial->raises, spelling);
    tn_set_string(&trial->error, type);
    trial->raised_at = (int)tn_json_int(run->error, "raised_at", 0);
    free(trial->match);
    trial->match = pattern_for(tn_json_str(run->error, "message", ""));
    if (run->tier % TN_TIER_PRIVATE == TN_TIER_RAISES)
        trial->specified_by = "raise";
    return spelling != NULL;
}

/* How much a fact tells; 0 for one that a test should not state. */
static int worth(const struct tn_trial *trial, const cJSON *fact, bool is_volatile,
                 const char *text)
{
    const char *left = field(fact, 0);
    const char *relation = field(fact, 1);
    const struct tn_statement *last = tn_case_last(trial->test);
    const char *result = last->binds.len ? last->binds.items[0] : "";
    const char *dot = strrchr(left, '.');
    bool about_kind = tn_has_any_word(relation, "type isinstance callable");
    bool uninitialised = tn_has_any_word(text, "empty empty_like new_empty") &&
                         tn_has_any_word(relation, "near close");
    bool by_definition = last->value->kind == TN_NODE_NAME && tn_equal(relation, "is") &&
                         tn_equal(field(fact, 2), last->value->text);
    if (tn_equal(relation, "warns") || uninitialised || by_definition ||
        (is_volatile && !about_kind && !tn_equal(field(fact, 2), "None")))
        return 0;
    if (tn_strvec_has(&trial->vital, left))
        return 5;
    if (tn_equal(left, result))
        return tn_equal(field(fact, 2), "None") ? 1 : 4;
    if (about_kind)
        return 1;
    return dot && tn_is_identifier(dot + 1) && !tn_find_word(text, dot + 1) &&
                   !tn_callable_parameter(trial->subject, dot + 1) &&
                   !tn_has_any_word(dot, "dtype shape")
               ? 2
               : 3;
}

static void pick(struct tn_trial *trial, const cJSON *facts, const struct tn_entry *run,
                 size_t most)
{
    bool is_volatile = tn_json_bool(run->record, "volatile", false);
    struct tn_buf text = {0};
    size_t counts[6] = {0};
    tn_case_put(&text, trial->test, false);
    TN_JSON_EACH (fact, facts)
        counts[worth(trial, fact, is_volatile, text.data)]++;
    size_t room = most;
    for (int level = 5; level > 0; level--) {
        counts[level] = level == 1 && room < most ? 0 : TN_MIN(counts[level], room);
        room -= counts[level];
    }
    TN_JSON_EACH (fact, facts) {
        int level = worth(trial, fact, is_volatile, text.data);
        if (level && counts[level]) {
            counts[level]--;
            tn_trial_check(trial, field(fact, 0), field(fact, 1), field(fact, 2), NULL);
        }
    }
    tn_buf_release(&text);
}

/* What an earlier call of the target returned is checked too, if it is a plain value. */
static void check_earlier_results(struct tn_trial *trial, const struct tn_entry *run)
{
    const struct tn_case *test = trial->test;
    if (tn_json_bool(run->record, "volatile", false))
        return;
    TN_JSON_EACH (fact, tn_json_get(run->record, "steady")) {
        const struct tn_statement *statement =
            tn_case_binding(test, test->statements.len - 1, field(fact, 0));
        if (statement && statement->value->callee && statement->type && statement->type->plain &&
            !tn_equal(field(fact, 2), "None") && trial->checks.len < MAX_CHECKS)
            tn_trial_check(trial, field(fact, 0), field(fact, 1), field(fact, 2), NULL);
    }
}

static void read_values(struct tn_trial *trial, const struct tn_entry *run)
{
    const cJSON *facts = tn_json_get(run->record, "facts");
    if (tn_equal(field(tn_json_first(facts), 1), "warns")) {
        trial->warns = tn_strdup(field(facts->child, 2));
        trial->warning = pattern_for(field(facts->child, 0));
    }
    check_earlier_results(trial, run);
    size_t earlier = trial->checks.len;
    pick(trial, facts, run, MAX_CHECKS);
    /* It returned nothing and changed nothing: then that is what there is to say. */
    if (trial->checks.len == earlier)
        pick(trial, tn_json_get(run->record, "steady"), run, 3);
}

static bool is_broken_example(const struct tn_trial *trial, const struct tn_entry *run)
{
    const char *output = tn_case_last(trial->test)->output;
    if (trial->requirements.len)
        return true;
    return output && !strstr(output, "Error") && !strstr(output, "Traceback") &&
           run->test->statements.len == trial->test->statements.len &&
           tn_json_bool(run->error, "through", false) &&
           !tn_has_any_word(tn_json_str(run->error, "type", ""),
                            "NameError ImportError ModuleNotFoundError FileNotFoundError OSError "
                            "NotFoundError AssertionError EOFError");
}

bool tn_trial_read(struct tn_search *search, struct tn_trial *trial, const struct tn_entry *run)
{
    TN_EACH (int, hit, &run->hits)
        TN_PUSH(&trial->hits, *hit);
    trial->uses_files = tn_json_bool(run->record, "files", false);
    trial->litters = tn_json_bool(run->record, "litters", false);
    TN_JSON_EACH (row, tn_json_get(run->record, "restored"))
        trial->changes_state |= UINT64_C(1) << (row->valueint & 63);
    bool documented = trial->is_example && tn_case_last(trial->test)->output;
    bool expected =
        documented && run->error &&
        tn_find_word(tn_case_last(trial->test)->output, tn_json_str(run->error, "type", ""));
    if (run->error && trial->is_example && !expected &&
        (run->tier == TN_TIER_UNFIT || !trial->requirements.len)) {
        if (!is_broken_example(trial, run))
            return false;
        const char *message = tn_json_str(run->error, "message", "");
        const char *type = tn_json_str(run->error, "type", "");
        trial->suspicion =
            tn_suspicion_new_take(trial->requirements.len ? "requirement" : "docstring-example",
                                  "defect", "", type, "a result",
                                  tn_format("the example raises %s: %.*s", type,
                                            (int)TN_MIN(strcspn(message, "\n"), 80), message));
        trial->specified_by = trial->requirements.len ? "requirement" : "docstring";
        tn_trial_check(trial,
                       tn_case_last(trial->test)->binds.len
                           ? tn_case_last(trial->test)->binds.items[0]
                           : "True",
                       "is not", "None", trial->specified_by);
        return true;
    }
    if ((run->tier == TN_TIER_UNFIT && !expected) || !run->hits.len ||
        run->test->statements.len != trial->test->statements.len)
        return false;
    for (size_t i = 0; i < run->test->statements.len; i++)
        trial->test->statements.items[i].type = run->test->statements.items[i].type;
    if (run->error)
        return read_error(search, trial, run);
    read_values(trial, run);
    return true;
}
