/* The examples of docstrings, which search/examples.py judges, and those of requirements. */
#include "write/trial.h"

#include "cases/generate/scope.h"
#include "target/target.h"
#include "write/print.h"

enum { MAX_QUOTED = 60 };

static const struct tn_excerpt *excerpt_of(const struct tn_trial *trial)
{
    size_t place = tn_case_last(trial->test)->example;
    return trial->docstring && place && place <= trial->docstring->len
               ? &trial->docstring->items[place - 1]
               : NULL;
}

void tn_ask_about_example(cJSON *request, const struct tn_trial *trial)
{
    const struct tn_excerpt *excerpt = excerpt_of(trial);
    const struct tn_statement *last = tn_case_last(trial->test);
    if (!excerpt)
        return;
    cJSON *example = tn_json_set_object(request, "example");
    tn_json_set_str(example, "source", excerpt->text);
    tn_json_set_str(example, "want", excerpt->detail);
    tn_json_set_str(example, "name", last->binds.len ? last->binds.items[0] : "");
    cJSON *earlier = tn_json_set_array(example, "earlier");
    for (const struct tn_excerpt *each = trial->docstring->items; each < excerpt; each++)
        tn_json_push_str(earlier, each->text);
}

bool tn_example_ends_alike(const cJSON *first, const cJSON *other)
{
    const cJSON *judged = tn_json_get(first, "example");
    return !judged || cJSON_Compare(judged, tn_json_get(other, "example"), true);
}

/* On one line, for an xfail's reason. */
static char *quoted(const char *text)
{
    struct tn_strvec words = {0};
    tn_strvec_split(&words, text, " \n");
    struct tn_buf line = {0};
    size_t count = 0;
    for (; count < words.len && (!count || line.len + strlen(words.items[count]) < MAX_QUOTED);
         count++)
        tn_buf_printf(&line, "%s%s", count ? " " : "", words.items[count]);
    tn_buf_puts(&line, count < words.len ? " ..." : "");
    tn_strvec_release(&words);
    return tn_buf_detach(&line);
}

static void suspect(const struct tn_search *search, struct tn_trial *trial, const cJSON *judged)
{
    const char *got = tn_json_str(judged, "got", "");
    const char *expected = tn_json_str(judged, "expected", "");
    const char *file = search->spec.target->source_file;
    char *place = tn_format("%s:%d", strrchr(file, '/') + 1, excerpt_of(trial)->line);
    char *shown = quoted(expected);
    char *given = quoted(got);
    trial->suspicion = tn_suspicion_new_take(
        "docstring-example",
        tn_equal(tn_json_str(judged, "verdict", ""), "question") ? "question" : "defect", place,
        got, expected,
        trial->error && !trial->raises ? tn_format("the example raises %s", given)
                                       : tn_format("the docstring shows %s, and it %s %s", shown,
                                                   trial->error ? "raises" : "gives", given));
    free(given);
    free(shown);
    free(place);
}

/* For a call that raises where it should not, and of which nothing else is promised. */
static void check_that_it_returns(struct tn_trial *trial)
{
    tn_checks_add(&trial->checks, "# It must not raise.", "statement", "")->specified_by =
        trial->specified_by;
}

static const char *word(const cJSON *check, int index)
{
    const char *text = cJSON_GetStringValue(cJSON_GetArrayItem(check, index));
    return text ? text : "";
}

bool tn_read_docstring_example(struct tn_search *search, struct tn_trial *trial,
                               const struct tn_entry *run)
{
    const cJSON *judged = tn_json_get(run->record, "example");
    const cJSON *check = tn_json_get(judged, "check");
    const cJSON *raises = tn_json_get(judged, "raises");
    bool broken = tn_equal(tn_json_str(judged, "outcome", ""), "broken");
    if (!excerpt_of(trial) || (search->spec.no_private && tn_case_is_private(trial->test)) ||
        (!broken && !(run->hits.len && (check || raises))))
        return false;
    trial->specified_by = "docstring";
    if (check) {
        struct tn_check *added =
            tn_checks_add(&trial->checks, word(check, 0), word(check, 1), word(check, 2));
        added->tolerance = tn_strdup(word(check, 3));
        added->specified_by = trial->specified_by;
        added->law = "docstring-example";
    }
    if (!broken)
        return true;
    if (raises) {
        const char *class = tn_scope_import(search, tn_json_str(raises, "module", ""),
                                            tn_json_str(raises, "type", ""));
        trial->raises = tn_strdup(class ? class : "Exception");
        trial->match = tn_strdup(tn_json_str(raises, "match", NULL));
    } else if (!check) {
        check_that_it_returns(trial);
    }
    suspect(search, trial, judged);
    return true;
}

static bool is_bound_anew(const struct tn_case *test, size_t index)
{
    for (size_t i = index + 1; i < test->statements.len; i++)
        TN_EACH (char *const, name, &test->statements.items[i].binds)
            if (tn_node_uses(test->statements.items[index].value, *name))
                return true;
    return false;
}

void tn_example_keep_actions(struct tn_trial *trial)
{
    for (size_t i = 0; i + 1 < trial->test->statements.len; i++) {
        size_t *place = &trial->test->statements.items[i].example;
        if (*place && *place <= trial->docstring->len &&
            !*trial->docstring->items[*place - 1].detail && !is_bound_anew(trial->test, i))
            *place = 0;
    }
}

void tn_trial_spare_print(struct tn_trial *trial)
{
    struct tn_statement *last = tn_case_last(trial->test);
    struct tn_node *call = last->value;
    struct tn_check *check = trial->checks.items;
    if (trial->suspicion || trial->checks.len != 1 || last->kind != TN_STATEMENT_ASSIGN ||
        call->kind != TN_NODE_CALL || call->children.len != 2 ||
        !tn_equal(call->children.items[0]->text, "print") || call->children.items[1]->keyword ||
        !tn_starts_with(check->left, TN_PRINTED) || !tn_equal(check->relation, "==") ||
        !(tn_ends_with(check->right, "\\n'") || tn_ends_with(check->right, "\\n\"")) ||
        (!trial->docstring && trial->test->statements.len > 1))
        return;
    size_t len = strlen(check->right);
    memmove(check->right + len - 3, check->right + len - 1, 2);
    tn_set_string(&check->left, last->binds.items[0]);
    tn_set_string(&call->children.items[0]->text, "str");
    char *shown = tn_node_text(call->children.items[1]);
    if (*shown == '"' && strstr(shown, "\" % "))
        tn_node_become_take(call, tn_node_copy(call->children.items[1]));
    free(shown);
}

void tn_suspect_required_example(struct tn_trial *trial, const struct tn_entry *run)
{
    char *error = tn_format("%s: %s", trial->error, tn_json_str(run->error, "message", ""));
    char *brief = quoted(error);
    trial->suspicion =
        tn_suspicion_new_take("requirement", "defect", trial->requirements.items[0], error,
                              "no error", tn_format("the example raises %s", brief));
    trial->specified_by = "requirement";
    check_that_it_returns(trial);
    free(brief);
    free(error);
}
