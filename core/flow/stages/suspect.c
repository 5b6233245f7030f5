/* A test of the model's that is right, where the code is wrong. */
#include "base/text.h"
#include "flow/stages/flow.h"
#include "suite/text/pieces.h"
#include "suite/text/statements.h"

/* The body with the row as a test of its own, after the others; NULL if it is none. */
static char *with_row_apart(const struct tn_draft *draft, const char *body, const char *row,
                            char **name)
{
    char *plain = tn_pieces_row_as_test(body, row), *rest = tn_pieces_remove_row(body, row);
    char *function = tn_test_function_name(row), *whole = NULL;
    const char *own = strrchr(function, ':') ? strrchr(function, ':') + 1 : function;
    char *others = rest ? tn_pieces_text(rest, function) : NULL;
    if (plain && others) {
        const char *id = strchr(row, '[') + 1;
        char *wanted = tn_format("%s_%.*s", own, (int)strlen(id) - 1, id);
        for (char *at = wanted; *at; at++)
            *at = tn_is_name_byte(*at) ? *at : '_';
        char *free_name = tn_draft_free_name(draft, wanted);
        const char *head = strstr(strstr(plain, "def "), own);
        char *renamed = tn_splice(plain, head, head + strlen(own), free_name);
        char *both = tn_format("%s\n%s%s", others, own == function ? "\n" : "", renamed);
        whole = tn_pieces_replace(rest, function, both);
        *name = tn_format("%.*s%s", (int)(own - function), function, free_name);
        free(both);
        free(renamed);
        free(free_name);
        free(wanted);
    } else if (plain) {
        whole = tn_pieces_replace(body, function, plain);
        *name = tn_strdup(function);
    }
    free(others);
    free(function);
    free(rest);
    free(plain);
    return whole;
}

static bool checks_the_same(const char *code, const char *marked,
                            const struct tn_expectations *doubted)
{
    struct tn_expectations own = {0};
    bool same = false;
    tn_expectations_read(code, &own);
    TN_EACH (const struct tn_expectation, a, &own)
        TN_EACH (const struct tn_expectation, b, doubted)
            same |= tn_expectations_conflict(code, a, marked, b);
    TN_VEC_RELEASE(&own);
    return same;
}

/* The developer's word stands, whatever a docstring says. */
static bool is_required(const struct tn_draft *draft, const char *id, const char *unit)
{
    return !tn_equal(tn_draft_author(draft, id), "model") &&
           tn_equal(tn_json_str(tn_draft_known(draft, id, unit), "specified_by", NULL),
                    "requirement");
}

/* Takes out each test of tenon's that expects another value of a call that `test` makes. */
static void withdraw_pins(const struct tn_flow *flow, struct tn_draft *draft, const char *test,
                          const char *marked)
{
    char *reason = tn_format("it contradicts %s", test);
    struct tn_expectations doubted = {0};
    tn_expectations_read(marked, &doubted);
    TN_JSON_EACH (entry, draft->entries) {
        struct tn_strvec units = {0};
        if (!tn_draft_is_protected(draft, flow->session->state, entry->string))
            tn_units_list(tn_draft_body(draft, entry->string), &units);
        TN_EACH (char *, unit, &units) {
            char *code = tn_unit_whole_code(draft, entry->string, *unit);
            if (code && !strstr(code, "mark.xfail") && checks_the_same(code, marked, &doubted) &&
                !is_required(draft, entry->string, *unit))
                tn_draft_set_aside(draft, entry->string, *unit, reason);
            free(code);
        }
        tn_strvec_release(&units);
    }
    TN_VEC_RELEASE(&doubted);
    free(reason);
}

void tn_flow_withdraw_contradictions(const struct tn_flow *flow, struct tn_draft *draft)
{
    struct tn_blocks blocks = {0};
    tn_blocks_copy(&blocks, &draft->blocks);
    TN_EACH (const struct tn_block, block, &blocks) {
        struct tn_strvec tests = {0};
        tn_pieces_tests(block->body, &tests);
        TN_EACH (char *, test, &tests) {
            char *text = tn_pieces_text(block->body, *test);
            if (text && strstr(text, "mark.xfail"))
                withdraw_pins(flow, draft, *test, text);
            free(text);
        }
        tn_strvec_release(&tests);
    }
    tn_blocks_release(&blocks);
}

void tn_flow_mark_suspected(struct tn_draft *draft, const char *id, const cJSON *failure)
{
    const char *test = tn_json_str(failure, "test", ""), *body = tn_draft_body(draft, id);
    if (!body || tn_json_get(tn_draft_known(draft, id, test), "suspected_bug"))
        return;
    char *name = NULL, *apart = with_row_apart(draft, body, test, &name);
    char *reason = tn_format("suspected bug: %s", tn_json_str(failure, "note", "see the report"));
    bool runs = !tn_json_bool(failure, "hang", false) && !tn_json_bool(failure, "crash", false);
    test = name ? name : test;
    char *marked = tn_pieces_add_xfail(apart ? apart : body, test, reason, runs);
    if (marked) {
        cJSON *known = tn_draft_test(draft, id, test);
        tn_json_set_str(known, "suspected_bug", reason);
        tn_json_set_str(known, "specified_by", "requirement");
        tn_json_set_copy(known, "evidence", tn_json_get(failure, "evidence"));
        tn_json_set_copy(known, "observed", tn_json_get(failure, "message"));
        tn_draft_propose_take(draft, id, marked, tn_draft_author(draft, id));
        tn_draft_need(draft, "import pytest\n");
    }
    free(reason);
    free(apart);
    free(name);
}

void tn_flow_tell_doubts(const struct tn_flow *flow, const struct tn_draft *draft)
{
    TN_EACH (const struct tn_block, block, &draft->blocks) {
        struct tn_strvec tests = {0};
        if (tn_equal(tn_draft_author(draft, block->id), "model"))
            tn_pieces_tests(block->body, &tests);
        TN_EACH (char *, test, &tests) {
            char *text = tn_pieces_text(block->body, *test);
            TN_EACH (struct tn_callable *const, callable, &flow->facts->callables)
                if (text && tn_mentions(text, tn_callable_leaf(*callable)) &&
                    strstr(text, "mark.xfail"))
                    tn_search_avoid(flow->search, (*callable)->name, text);
            free(text);
        }
        tn_strvec_release(&tests);
    }
}
