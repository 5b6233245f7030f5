#include "suite/run/guards.h"

#include "base/map.h"
#include "base/text.h"
#include "target/reach.h"

#include <stdio.h>

enum { READING_SECONDS = 120, MAX_HELPER_DEPTH = 3 };

/* What pytest.approx allows when given no tolerance; going from == to that is no loosening. */
static const double USUAL_TOLERANCE = 1e-6;

struct judge {
    const char *module;
    const struct tn_codemap *map;
    struct tn_blocks blocks;
    struct tn_map helpers; /* facts, by the last part of the function's name */
    const char *test;      /* in hand; "" outside a test */
    struct tn_violations *out;
};

const char *tn_guard_name(enum tn_guard guard)
{
    static const char *const NAMES[] = {
        [TN_GUARD_SYNTAX] = "syntax",
        [TN_GUARD_NO_ASSERTION] = "no_assertion",
        [TN_GUARD_CONSTANT_ASSERTION] = "constant_assertion",
        [TN_GUARD_SWALLOWED_EXCEPTION] = "swallowed_exception",
        [TN_GUARD_MOCKS_TARGET] = "mocks_target",
        [TN_GUARD_IDLE_SKIP] = "idle_skip",
        [TN_GUARD_REACHES_OUTSIDE] = "reaches_outside",
        [TN_GUARD_DROPPED_ASSERTION] = "dropped_assertion",
        [TN_GUARD_LOOSENED_TOLERANCE] = "loosened_tolerance",
    };
    return NAMES[guard];
}

TN_PRINTF(4, 5)
static void refuse(struct judge *judge, enum tn_guard guard, const cJSON *place, const char *format,
                   ...)
{
    va_list arguments;
    va_start(arguments, format);
    struct tn_violation violation = {
        .guard = guard,
        .test = tn_strdup(judge->test),
        .line = (int)tn_json_int(place, "line", 0),
        .reason = tn_vformat(format, arguments),
    };
    va_end(arguments);
    const struct tn_block *block = tn_blocks_at_line(&judge->blocks, violation.line);
    snprintf(violation.block, sizeof violation.block, "%s", block ? block->id : "");
    TN_PUSH(judge->out, violation);
}

static bool flag(const cJSON *facts, const char *key)
{
    return tn_json_bool(facts, key, false);
}

static const char *name_of(const cJSON *function)
{
    return tn_json_str(function, "name", "");
}

static const char *last_part(const char *name)
{
    const char *colon = strrchr(name, ':');
    return colon ? colon + 1 : name;
}

static bool is_test(const cJSON *function)
{
    return tn_starts_with(last_part(name_of(function)), "test");
}

static bool really_asserts(const struct judge *judge, const cJSON *function, int depth)
{
    TN_JSON_EACH (assertion, tn_json_get(function, "assertions"))
        if (!flag(assertion, "constant") && !flag(assertion, "against_itself"))
            return true;
    TN_JSON_EACH (call, tn_json_get(function, "calls")) {
        const cJSON *helper =
            cJSON_IsString(call) ? tn_map_get(&judge->helpers, call->valuestring) : NULL;
        if (helper && depth < MAX_HELPER_DEPTH && really_asserts(judge, helper, depth + 1))
            return true;
    }
    return false;
}

static void judge_assertions(struct judge *judge, const cJSON *test)
{
    bool asserts = really_asserts(judge, test, 0);
    size_t before = judge->out->len;
    TN_JSON_EACH (assertion, tn_json_get(test, "assertions"))
        if (flag(assertion, "constant") || (!asserts && flag(assertion, "against_itself")))
            refuse(judge, TN_GUARD_CONSTANT_ASSERTION, assertion,
                   "`%s` holds whatever the code does. Assert on a value that the code gives.",
                   tn_json_str(assertion, "text", ""));
    if (!asserts && judge->out->len == before)
        refuse(judge, TN_GUARD_NO_ASSERTION, test,
               "The test asserts nothing. Compare the result with the value that it should be.");
}

static bool names_type(const char *types, const char *type)
{
    struct tn_strvec names = {0};
    tn_strvec_split(&names, types, "(), ");
    bool named = tn_strvec_has(&names, type);
    tn_strvec_release(&names);
    return named;
}

static bool only_missing_import(const char *types)
{
    return tn_equal(types, "ImportError") || tn_equal(types, "ModuleNotFoundError");
}

static void judge_catch(struct judge *judge, const cJSON *catch)
{
    const char *types = tn_json_str(catch, "types", "");
    bool broad = names_type(types, "Exception") || names_type(types, "BaseException");
    if (flag(catch, "expected")) {
        if (broad && !flag(catch, "checked"))
            refuse(judge, TN_GUARD_SWALLOWED_EXCEPTION, catch,
                   "pytest.raises(%s) passes on any mistake. Name the exact exception, or add "
                   "match=.",
                   types);
        return;
    }
    bool required = flag(catch, "required") || (flag(catch, "ends_by_failing") && !broad &&
                                                !names_type(types, "AssertionError"));
    bool routine = only_missing_import(types) || tn_starts_with(types, "Stop") ||
                   tn_ends_with(types, "CancelledError");
    if (!flag(catch, "fails") && !required && !routine)
        refuse(judge, TN_GUARD_SWALLOWED_EXCEPTION, catch,
               "Catching %s lets the test pass whether or not the code raises. Use pytest.raises, "
               "or let the exception through.",
               types);
}

static bool is_defined_in_target(const struct judge *judge, const char *dotted)
{
    const char *inner = tn_after_prefix(dotted, judge->module);
    if (!inner || *inner != '.')
        return inner && *inner == '\0';
    TN_EACH (const struct tn_function, function, &judge->map->functions) {
        const char *rest = tn_after_prefix(function->name, inner + 1);
        if (rest && (*rest == '\0' || *rest == '.'))
            return true;
    }
    return false;
}

static void judge_skip(struct judge *judge, const cJSON *skip)
{
    const char *kind = tn_json_str(skip, "kind", "");
    const char *after = tn_json_str(skip, "after", NULL);
    if (tn_equal(kind, "importorskip")) {
        if (is_defined_in_target(judge, tn_json_str(skip, "argument", "")))
            refuse(judge, TN_GUARD_IDLE_SKIP, skip,
                   "The tests must fail, not skip, if the code under test cannot be imported.");
    } else if (after ? !only_missing_import(after) : !flag(skip, "conditional")) {
        if (!tn_equal(kind, "xfail"))
            refuse(judge, TN_GUARD_IDLE_SKIP, skip,
                   "The skip has no real cause. Skip only on a condition such as a missing device "
                   "or library.");
        else if (!flag(skip, "strict"))
            refuse(judge, TN_GUARD_IDLE_SKIP, skip,
                   "This xfail passes whatever happens. Mend the test, or mark a suspected bug "
                   "with strict=True and a reason.");
    }
}

static const cJSON *find_by(const cJSON *list, const char *key, const char *value)
{
    TN_JSON_EACH (item, list)
        if (tn_equal(tn_json_str(item, key, NULL), value))
            return item;
    return NULL;
}

static const cJSON *counterpart(const cJSON *function, const cJSON *assertion)
{
    return find_by(tn_json_get(function, "assertions"), "essence",
                   tn_json_str(assertion, "essence", ""));
}

static void judge_repair(struct judge *judge, const cJSON *test, const cJSON *old)
{
    bool gained = false;
    bool gained_value = false;
    TN_JSON_EACH (assertion, tn_json_get(test, "assertions")) {
        const cJSON *was = counterpart(old, assertion);
        double allowed = tn_json_double(was, "tolerance", 0);
        double tolerance = tn_json_double(assertion, "tolerance", 0);
        gained = gained || !was;
        gained_value = gained_value || (!was && !flag(assertion, "type_only"));
        if (was && tolerance > (allowed > 0 ? allowed : USUAL_TOLERANCE))
            refuse(judge, TN_GUARD_LOOSENED_TOLERANCE, assertion,
                   "The repair only loosens a tolerance, to %g. Correct the expected value, or "
                   "report a suspected bug.",
                   tolerance);
    }
    TN_JSON_EACH (assertion, tn_json_get(old, "assertions")) {
        bool worthless = flag(assertion, "constant") || flag(assertion, "against_itself");
        if (worthless || counterpart(test, assertion) ||
            (flag(assertion, "type_only") ? gained : gained_value))
            continue;
        refuse(judge, TN_GUARD_DROPPED_ASSERTION, test,
               "The repair drops `%s` and checks no value in its place. Correct the assertion, or "
               "report a suspected bug.",
               tn_json_str(assertion, "text", ""));
        return;
    }
    int64_t rows = tn_json_int(test, "rows", 0);
    if (!gained && rows > 0 && rows < tn_json_int(old, "rows", 0))
        refuse(
            judge, TN_GUARD_DROPPED_ASSERTION, test,
            "The repair only drops rows of parameters. Correct them, or report a suspected bug.");
}

static void judge_function(struct judge *judge, const cJSON *function, const cJSON *old)
{
    judge->test = is_test(function) ? name_of(function) : "";
    if (is_test(function)) {
        judge_assertions(judge, function);
        TN_JSON_EACH (catch, tn_json_get(function, "catches"))
            judge_catch(judge, catch);
    }
    TN_JSON_EACH (patch, tn_json_get(function, "patches"))
        if (is_defined_in_target(judge, tn_json_str(patch, "name", "")))
            refuse(judge, TN_GUARD_MOCKS_TARGET, patch,
                   "%s is the code under test, and must not be replaced. Mock only the network "
                   "and files.",
                   tn_json_str(patch, "name", ""));
    TN_JSON_EACH (skip, tn_json_get(function, "skips"))
        judge_skip(judge, skip);
    if (old && *name_of(function))
        judge_repair(judge, function, old);
}

static void judge_file(struct judge *judge, const cJSON *functions, const cJSON *old_functions)
{
    struct tn_map earlier = {0};
    TN_JSON_EACH (function, old_functions)
        tn_map_put(&earlier, name_of(function), function);
    TN_JSON_EACH (function, functions)
        if (!is_test(function))
            tn_map_put(&judge->helpers, last_part(name_of(function)), function);
    TN_JSON_EACH (function, functions) {
        const cJSON *old = tn_map_get(&earlier, name_of(function));
        if (!old || !tn_equal(tn_json_str(old, "digest", ""), tn_json_str(function, "digest", "")))
            judge_function(judge, function, old);
    }
    tn_map_release(&earlier, NULL);
}

/* A repair may rename a test or split it, but not simply take it away. */
static void judge_removals(struct judge *judge, const cJSON *functions, const cJSON *old_functions,
                           const char *previous)
{
    TN_JSON_EACH (function, functions)
        if (is_test(function) && !find_by(old_functions, "name", name_of(function)))
            return;
    struct tn_blocks old_blocks = {0};
    struct tn_err ignored;
    tn_blocks_parse(previous, &old_blocks, &ignored);
    TN_JSON_EACH (old, old_functions) {
        if (!is_test(old) || find_by(functions, "name", name_of(old)) ||
            !really_asserts(judge, old, 0))
            continue;
        const struct tn_block *block = tn_blocks_at_line(&old_blocks, tn_json_int(old, "line", 0));
        cJSON *place = cJSON_CreateObject();
        tn_json_set_int(place, "line", block ? tn_blocks_body_line(&judge->blocks, block->id) : 0);
        judge->test = name_of(old);
        refuse(judge, TN_GUARD_DROPPED_ASSERTION, place,
               "The repair only removes the test. Correct it, or report a suspected bug.");
        cJSON_Delete(place);
    }
    tn_blocks_release(&old_blocks);
}

static tn_rc judge_reach(struct judge *judge, struct tn_subject *subject, const char *text,
                         struct tn_err *err)
{
    cJSON *found = NULL;
    TN_TRY(tn_reach_of_tests(tn_subject_target(subject), tn_subject_worker(subject), text, &found,
                             err));
    TN_JSON_EACH (problem, tn_json_get(found, "problems")) {
        judge->test = tn_json_str(problem, "test", "");
        refuse(judge, TN_GUARD_REACHES_OUTSIDE, problem,
               "This is not harmless on every machine: %s. %s", tn_json_str(problem, "reason", ""),
               *judge->test ? "Leave that call out." : "Do it inside a test, or leave it out.");
    }
    cJSON_Delete(found);
    return TN_OK;
}

tn_rc tn_guards_check(struct tn_subject *subject, const char *text, const char *previous,
                      struct tn_violations *out, struct tn_err *err)
{
    cJSON *request = tn_subject_request(subject, "testfacts.describe");
    tn_json_set_str(request, "text", text);
    tn_json_set_str(request, "previous", previous);
    struct tn_worker *reader = tn_worker_fork(tn_subject_worker(subject));
    cJSON *facts = NULL;
    tn_rc rc = tn_worker_ask(reader, request, READING_SECONDS, &facts, err);
    tn_worker_free(reader);
    cJSON_Delete(request);
    if (rc != TN_OK)
        return tn_err_wrap(err, "cannot read the tests");

    struct judge judge = {.module = tn_subject_target(subject)->module,
                          .map = tn_subject_map(subject),
                          .test = "",
                          .out = out};
    struct tn_err ignored;
    tn_blocks_parse(text, &judge.blocks, &ignored);
    const cJSON *syntax = tn_json_get(tn_json_get(facts, "new"), "syntax");
    const cJSON *functions = tn_json_get(tn_json_get(facts, "new"), "functions");
    const cJSON *old_functions = tn_json_get(tn_json_get(facts, "old"), "functions");
    if (syntax)
        refuse(&judge, TN_GUARD_SYNTAX, syntax, "This is not valid Python: %s.",
               tn_json_str(syntax, "message", ""));
    judge_file(&judge, functions, old_functions);
    if (functions && old_functions)
        judge_removals(&judge, functions, old_functions, previous);
    rc = judge_reach(&judge, subject, text, err);
    tn_map_release(&judge.helpers, NULL);
    tn_blocks_release(&judge.blocks);
    cJSON_Delete(facts);
    return rc;
}

void tn_violations_release(struct tn_violations *violations)
{
    TN_EACH (struct tn_violation, violation, violations) {
        free(violation->test);
        free(violation->reason);
    }
    TN_VEC_RELEASE(violations);
}
