/* Any text is read as requirements, a clause, a plan and a block of tests, or is refused. */
#include "base/text.h"
#include "flow/session/plan.h"
#include "flow/session/requirements.h"
#include "suite/text/expectations.h"
#include "suite/text/pieces.h"
#include "target/clause.h"
#include "target/words.h"

static void read_requirements(const char *text)
{
    struct tn_requirement_list list = {0};
    struct tn_err err;
    int line = 0;
    char *tidy = tn_requirements_tidy(text);
    if (tn_requirements_parse(tidy, NULL, &list, &line, &err) != TN_OK)
        TN_ASSERT(line > 0);
    tn_requirements_skip(&list, "f");
    tn_requirements_release(&list);
    free(tidy);
}

static void read_clause(const char *text)
{
    struct tn_clause clause;
    struct tn_strvec items = {0};
    struct tn_buf printed = {0};
    if (tn_clause_parse(text, &clause, &(struct tn_err){0}) == TN_OK) {
        tn_clause_put(&printed, &clause);
        tn_clause_release(&clause);
    }
    tn_split_code(text, ',', &items);
    tn_strvec_release(&items);
    tn_buf_release(&printed);
}

static void read_plan(const char *text)
{
    struct tn_err err;
    cJSON *plan = NULL, *again = NULL;
    int line = 0;
    if (tn_plan_parse(text, &plan, &line, &err) != TN_OK)
        return;
    struct tn_change change = {0};
    tn_plan_store(plan, &change);
    TN_ASSERT(tn_plan_parse(tn_json_str(change.artifacts, TN_ARTIFACT_PLAN, ""), &again, &line,
                            &err) == TN_OK);
    tn_change_release(&change);
    cJSON_Delete(plan);
    cJSON_Delete(again);
}

static void edit_rows(const char *text, const char *test)
{
    struct tn_strvec rows = {0};
    tn_pieces_rows(text, test, &rows);
    for (size_t i = 0; i < rows.len && i < 4; i++) {
        char *plain = tn_pieces_row_as_test(text, rows.items[i]);
        char *without = tn_pieces_remove_row(text, rows.items[i]);
        if (plain)
            free(tn_pieces_update_row(text, rows.items[i], plain));
        if (without)
            free(tn_pieces_add_row(without, rows.items[i], text));
        free(tn_pieces_comment_row(text, rows.items[i], "# a"));
        free(without);
        free(plain);
    }
    tn_strvec_release(&rows);
}

static void read_expectations(const char *text)
{
    struct tn_expectations found = {0};
    tn_expectations_read(text, &found);
    TN_EACH (struct tn_expectation, each, &found)
        free(tn_code_on_one_line(each->value));
    TN_VEC_RELEASE(&found);
}

static void edit_tests(const char *text)
{
    struct tn_strvec names = {0};
    tn_pieces_tests(text, &names);
    for (size_t i = 0; i < names.len && i < 8; i++) {
        char *shorter = tn_pieces_remove(text, names.items[i]);
        TN_ASSERT(!shorter || strlen(shorter) < strlen(text));
        free(shorter);
        free(tn_pieces_remove_assertion(text, names.items[i], "assert a"));
        free(tn_pieces_without_xfail(text, names.items[i]));
        edit_rows(text, names.items[i]);
        free(tn_pieces_decorate(text, names.items[i], "@mark"));
    }
    tn_strvec_release(&names);
    free(tn_pieces_trim_imports(text, "a", NULL));
    free(tn_pieces_merge(text, text + strlen(text) / 2, true));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = tn_strndup((const char *)data, size);
    read_requirements(text);
    read_clause(text);
    read_plan(text);
    read_expectations(text);
    edit_tests(text);
    free(text);
    return 0;
}
