/* Any text is read as requirements, as a plan and as a block of tests, or refused with a line. */
#include "base/text.h"
#include "flow/session/plan.h"
#include "flow/session/requirements.h"
#include "suite/text/pieces.h"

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

static void edit_tests(const char *text)
{
    struct tn_strvec names = {0};
    tn_pieces_tests(text, &names);
    for (size_t i = 0; i < names.len && i < 8; i++) {
        char *shorter = tn_pieces_remove(text, names.items[i]);
        TN_ASSERT(!shorter || strlen(shorter) < strlen(text));
        free(shorter);
        free(tn_pieces_remove_assertion(text, names.items[i], "assert a"));
        char *row = tn_format("%s[a]", names.items[i]);
        free(tn_pieces_remove_row(text, row));
        free(row);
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
    read_plan(text);
    edit_tests(text);
    free(text);
    return 0;
}
