#include "flow/session/plan.h"

#include "base/markdown.h"
#include "base/text.h"
#include "suite/text/blocks.h"

#include <ctype.h>

static const char *const set_keys[] = {"smoke_set", "deferred_set"};

const char *tn_case_set_name(enum tn_case_set set)
{
    static const char *const names[] = {"smoke", "deferred", "dropped"};
    return names[set];
}

cJSON *tn_plan_new(const char *target, const char *test_file, int64_t block_limit)
{
    cJSON *plan = cJSON_CreateObject();
    tn_json_set_int(plan, "plan_version", 1);
    tn_json_set_str(plan, "target", target);
    tn_json_set_array(plan, "smoke_set");
    tn_json_set_array(plan, "deferred_set");
    tn_json_set_array(plan, "cases");
    tn_json_set_array(plan, "param_extensions");
    tn_json_set_str(tn_json_set_object(plan, "test_files"), "default", test_file);

    cJSON *rules = tn_json_set_object(plan, "block_rules");
    tn_json_set_str(rules, "header_block", "HEADER");
    tn_json_set_str(rules, "footer_block", "FOOTER");
    tn_json_set_str(rules, "case_prefix", "CASE_");
    tn_json_set_str(rules, "case_format", "CASE_01");

    cJSON *strategy = tn_json_set_object(plan, "iteration_strategy");
    cJSON *first = tn_json_set_object(strategy, "round1");
    tn_json_set_str(first, "include", "SMOKE_SET");
    tn_json_set_str(first, "assert_level", "strong");
    cJSON *later = tn_json_set_object(strategy, "roundN");
    tn_json_set_bool(later, "only_fix_failed_blocks", true);
    tn_json_set_int(later, "block_limit", block_limit);
    tn_json_set_bool(later, "promote_deferred", true);
    cJSON *last = tn_json_set_object(strategy, "final");
    tn_json_set_bool(last, "enable_strong_asserts", true);
    tn_json_set_bool(last, "coverage_optional", false);
    return plan;
}

cJSON *tn_plan_cases(const cJSON *plan)
{
    return tn_json_get(plan, "cases");
}

const char *tn_case_id(const cJSON *plan_case)
{
    return tn_json_str(plan_case, "block_id", "");
}

bool tn_case_is_models(const cJSON *plan_case)
{
    return tn_equal(tn_json_str(plan_case, "writer", NULL), "model") ||
           tn_is_empty(tn_json_str(plan_case, "callable", NULL));
}

cJSON *tn_plan_find(const cJSON *plan, const char *block_id)
{
    TN_JSON_EACH (each, tn_plan_cases(plan)) {
        if (tn_equal_fold(tn_case_id(each), block_id))
            return each;
    }
    return NULL;
}

cJSON *tn_plan_add(cJSON *plan, int number, const char *name, const char *callable,
                   const char *goal, const char *writer)
{
    TN_JSON_EACH (each, tn_plan_cases(plan))
        number = TN_MAX(number, tn_block_case_number(tn_case_id(each)) + 1);
    number = TN_MAX(number, 1);
    char id[TN_BLOCK_ID_SIZE];
    tn_block_case_id(number, id);
    cJSON *added = tn_json_push_object(tn_plan_cases(plan));
    tn_json_set_strf(added, "tc_id", "TC-%02d", number);
    tn_json_set_str(added, "block_id", id);
    tn_json_set_str(added, "name", name);
    tn_json_set_str(added, "callable", callable);
    tn_json_set_str(added, "goal", goal);
    tn_json_set_str(added, "priority", "medium");
    tn_json_set_str(added, "writer", writer);
    tn_json_set_array(added, "requirements");
    tn_plan_move(plan, id, TN_SET_DEFERRED);
    return added;
}

enum tn_case_set tn_plan_set_of(const cJSON *plan, const char *block_id)
{
    enum tn_case_set set = TN_SET_SMOKE;
    while (set < TN_SET_DROPPED && !tn_names_have(tn_json_get(plan, set_keys[set]), block_id))
        set++;
    return set;
}

void tn_plan_move(cJSON *plan, const char *block_id, enum tn_case_set set)
{
    for (enum tn_case_set each = TN_SET_SMOKE; each < TN_SET_DROPPED; each++) {
        if (each == set)
            tn_names_add(tn_json_get(plan, set_keys[each]), block_id);
        else
            tn_names_remove(tn_json_get(plan, set_keys[each]), block_id);
    }
}

size_t tn_plan_count(const cJSON *plan, enum tn_case_set set)
{
    size_t count = 0;
    TN_JSON_EACH (each, tn_plan_cases(plan))
        count += tn_plan_set_of(plan, tn_case_id(each)) == set;
    return count;
}

char *tn_plan_summary(const cJSON *plan)
{
    size_t smoke = tn_plan_count(plan, TN_SET_SMOKE);
    return tn_format("%zu smoke case%s, %zu deferred", smoke, tn_plural(smoke),
                     tn_plan_count(plan, TN_SET_DEFERRED));
}

static void put_cases(struct tn_buf *out, const cJSON *plan, enum tn_case_set set)
{
    static const char *const titles[] = {"SMOKE_SET", "DEFERRED_SET", "Dropped"};
    if (!tn_plan_count(plan, set))
        return;
    tn_buf_printf(out, "\n## %s\n\n", titles[set]);
    TN_JSON_EACH (each, tn_plan_cases(plan)) {
        if (tn_plan_set_of(plan, tn_case_id(each)) != set)
            continue;
        struct tn_strvec ids = {0};
        tn_json_strings(tn_json_get(each, "requirements"), &ids);
        char *joined = tn_strvec_join(&ids, ", ");
        tn_buf_printf(out, "- %s ", tn_case_id(each));
        tn_markdown_code(out, tn_json_str(each, "name", ""));
        char *rest =
            tn_format("(%s priority): %s%s%s", tn_json_str(each, "priority", "medium"),
                      tn_json_str(each, "goal", ""), ids.len ? "; requirements " : "", joined);
        tn_buf_putc(out, ' ');
        tn_markdown_line(out, rest);
        tn_buf_putc(out, '\n');
        free(rest);
        free(joined);
        tn_strvec_release(&ids);
    }
}

void tn_plan_store(const cJSON *plan, struct tn_change *change)
{
    struct tn_buf digest = {0};
    tn_buf_printf(&digest,
                  "# Test plan for %s\n\nThe first epoch writes the SMOKE_SET, and the next ones "
                  "the DEFERRED_SET. Each case becomes one block of the test file.\n",
                  tn_json_str(plan, "target", "the target"));
    for (enum tn_case_set set = TN_SET_SMOKE; set <= TN_SET_DROPPED; set++)
        put_cases(&digest, plan, set);
    tn_change_put_json(change, TN_ARTIFACT_PLAN, plan);
    tn_change_put_take(change, TN_ARTIFACT_PLAN_DIGEST, tn_buf_detach(&digest));
}

/* The line of the last mention of a word, which is the culprit when it was mentioned twice. */
static int line_of(const char *text, const char *word)
{
    const char *last = text;
    char *quoted = tn_format("\"%s\"", word);
    for (const char *at = strcasestr(text, quoted); at; at = strcasestr(at + 1, quoted))
        last = at;
    free(quoted);
    int line = 1;
    for (; text < last; text++)
        line += *text == '\n';
    return line;
}

static void lower_keys(cJSON *object)
{
    TN_JSON_EACH (item, object) {
        if (item->string)
            tn_lower(item->string);
    }
}

static void upper_id(char *id)
{
    /* A letter after the number keeps its case. */
    for (tn_trim(id); *id && !isdigit((unsigned char)*id); id++)
        *id = (char)toupper((unsigned char)*id);
}

/* The checks set *culprit to a word on the line to blame. */
static tn_rc check_list(const cJSON *plan, const char *key, const char **culprit,
                        struct tn_err *err)
{
    if (cJSON_IsArray(tn_json_get(plan, key)))
        return TN_OK;
    struct tn_suggestion suggestion = {.typed = key};
    TN_JSON_EACH (item, plan)
        tn_suggestion_offer(&suggestion, item->string);
    *culprit = suggestion.best ? suggestion.best : key;
    tn_fail(err, TN_EINPUT, "the plan needs a list called \"%s\"", key);
    if (suggestion.best && !tn_equal(suggestion.best, key))
        return tn_err_hint(err, "did you mean \"%s\" for \"%s\"?", key, suggestion.best);
    return tn_err_hint(err, "write \"%s\": [] for an empty one", key);
}

static tn_rc check_cases(const cJSON *plan, const char **culprit, struct tn_err *err)
{
    TN_JSON_EACH (each, tn_plan_cases(plan)) {
        lower_keys(each);
        char *id = cJSON_GetStringValue(tn_json_get(each, "block_id"));
        *culprit = id ? id : tn_json_str(each, "name", "cases");
        if (id)
            upper_id(id);
        if (!id || !tn_block_id_valid(id) || !tn_block_case_number(id)) {
            tn_fail(err, TN_EINPUT, "a case has no valid \"block_id\"");
            return tn_err_hint(err, "ids are CASE_01, CASE_02 and so on");
        }
        if (tn_plan_find(plan, id) != each)
            return tn_fail(err, TN_EINPUT, "two cases have the id %s", id);
        if (!tn_json_str(each, "name", NULL))
            tn_json_set_str(each, "name", tn_json_str(each, "callable", id));
    }
    return TN_OK;
}

static tn_rc check_set(const cJSON *plan, enum tn_case_set set, const char **culprit,
                       struct tn_err *err)
{
    TN_JSON_EACH (item, tn_json_get(plan, set_keys[set])) {
        char *id = cJSON_GetStringValue(item);
        *culprit = id ? id : set_keys[set];
        if (id)
            upper_id(id);
        if (!id || !tn_plan_find(plan, id)) {
            tn_fail(err, TN_EINPUT, "%s names %s, which is not among the cases", set_keys[set],
                    id ? id : "something");
            return tn_err_hint(err, "take it out of the list, or add such a case");
        }
        if (tn_plan_set_of(plan, id) != set)
            return tn_fail(err, TN_EINPUT, "%s is in both smoke_set and deferred_set", id);
    }
    return TN_OK;
}

static tn_rc check_plan(cJSON *plan, const char **culprit, struct tn_err *err)
{
    if (!cJSON_IsObject(plan))
        return tn_fail(err, TN_EINPUT, "the plan must be a JSON object");
    lower_keys(plan);
    TN_TRY(check_list(plan, "cases", culprit, err));
    TN_TRY(check_cases(plan, culprit, err));
    for (enum tn_case_set set = TN_SET_SMOKE; set < TN_SET_DROPPED; set++) {
        TN_TRY(check_list(plan, set_keys[set], culprit, err));
        TN_TRY(check_set(plan, set, culprit, err));
    }
    return TN_OK;
}

int tn_error_line(const struct tn_err *err)
{
    const char *said = strstr(err->text, "line ");
    return said ? (int)strtol(said + strlen("line "), NULL, 10) : 1;
}

tn_rc tn_plan_parse(const char *text, cJSON **out, int *line, struct tn_err *err)
{
    char *plain = tn_normalize_lines(tn_strdup(text));
    const char *culprit = "";
    cJSON *plan = NULL;
    tn_rc rc = tn_json_parse(plain, strlen(plain), &plan, err);
    if (rc != TN_OK) {
        *line = tn_error_line(err);
    } else if ((rc = check_plan(plan, &culprit, err)) != TN_OK) {
        *line = line_of(plain, culprit);
        cJSON_Delete(plan);
    } else {
        *out = plan;
    }
    free(plain);
    return rc;
}
