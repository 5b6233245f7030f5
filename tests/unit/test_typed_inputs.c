/* What users type gives the clean result, or a message that names the line. */
#include "flow/session/requirements.h"
#include "support.h"

#define PREAMBLE                                                                               \
    "# Requirements for m\n\nEach requirement is a bullet with an id. A clause binds, as in\n" \
    "`x: rank 2..4`, `example: f(1, 2)` and\n`skip: name`. Edit, add or delete any.\n"
#define MINED "\n## `f`\n\n- R50 For example: f(3) is one. (docstring, line 2)\n"

/* "R50 | R51 clause" */
static char *requirements_in(const char *typed)
{
    struct tn_requirement_list list = {0};
    struct tn_buf out = {0};
    struct tn_err err;
    int line = 0;
    char *whole = tn_format(PREAMBLE MINED "%s\n", typed);
    char *text = tn_requirements_tidy(whole);
    assert_text_take(tn_requirements_tidy(text), text);
    assert_ok(tn_requirements_parse(text, NULL, &list, &line, &err), &err);
    TN_EACH (struct tn_requirement_entry, entry, &list) {
        tn_buf_printf(&out, "%s%s", out.len ? " | " : "", entry->id);
        TN_EACH (char *, clause, &entry->clauses)
            tn_buf_printf(&out, " %s", *clause);
    }
    tn_requirements_release(&list);
    free(text);
    free(whole);
    return tn_buf_detach(&out);
}

static void a_requirement_counts_whatever_stands_before_it(void **state)
{
    (void)state;
    static const char *const starts[] = {
        "• R51 ",     "•R51 ",        "– R51 ",  "— r51: ",          "-R51 ",
        "*R51 ",      "R51 ",         "R51. ",   "  R51 ",           "**R51** ",
        "[R51] - ",   "`R51` ",       "- R-51 ", "-\u00A0R51\u00A0", "- ",
        "• ",         "\uF0B7\t",     "1) ",     "1.R51 ",           "(a) R51 ",
        "- [ ] R51 ", "> - ",         "\n",      "\n### R51 ",       "| R51 | ",
        "- - R51 ",   "\u200B- R51 ", ""};
    for (size_t i = 0; i < TN_COUNT(starts); i++) {
        char *line = tn_format("%sIt is big. `example: f(321)`", starts[i]);
        assert_text_take(requirements_in(line), "R50 | R51 example: f(321)");
        free(line);
    }
}

static void a_clause_counts_however_it_is_quoted(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"-`skip: g`", " | R51 skip: g"},
        {"```skip: g```", " | R51 skip: g"},
        {"- R51 Big. example: f(321).", " | R51 example: f(321)"},
        {"in f, expect: result > 0", " | R51 in f, expect: result > 0"},
        {"- R51 ‘n: range 1..5’", " | R51 n: range 1..5"},
        {"- R51 'raises: ValueError'", " | R51 raises: ValueError"},
        {"- `example:\u00A0f(“it’s – so”, −1, '“')`", " | R51 example: f(\"it’s – so\", -1, '“')"},
        {"- R7 Wrapped\n`skip: g`\n`skip: h`", " | R7 skip: g | R51 skip: h"},
        {"- R7 As\n  R50 says `skip: g`", " | R7 skip: g"},
        {"- Prose alone, for example: a list\n- R60 more", " | R61 | R60"},
        {"\nA note: nothing more.\n---\n- \n", ""},
        {"<!--\n- R7 `skip: g`\n-->\n- ~~R8 `skip: h`~~\n# - R9 `skip: i`", ""},
    };
    for (size_t i = 0; i < TN_COUNT(cases); i++) {
        char *expected = tn_format("R50%s", cases[i][1]);
        assert_text_take(requirements_in(cases[i][0]), expected);
        free(expected);
    }
}

static void an_open_fence_that_hides_requirements_is_named(void **state)
{
    (void)state;
    struct tn_requirement_list list = {0};
    struct tn_err err;
    int line = 0;
    assert_fails(tn_requirements_parse("- R1 a\n```\n\n- R2 b\n", NULL, &list, &line, &err), &err,
                 TN_EINPUT, "never closed");
    assert_int_equal(line, 2);
    tn_requirements_release(&list);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_requirement_counts_whatever_stands_before_it),
        cmocka_unit_test(a_clause_counts_however_it_is_quoted),
        cmocka_unit_test(an_open_fence_that_hides_requirements_is_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
