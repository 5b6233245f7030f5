/* Foreign text stays text in Markdown, and a sample that is cut short is still fair. */
#include "base/markdown.h"
#include "base/sample.h"
#include "support.h"

static char *through(void (*put)(struct tn_buf *, const char *), const char *text)
{
    struct tn_buf out = {0};
    put(&out, text);
    return tn_buf_detach(&out);
}

static void a_line_renders_as_it_reads(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"f(x_1) gives 2 < 3,\r\n  not `a[0]`", "f(x_1) gives 2 < 3, not `a[0]`"},
        {"\x1b]0;title\a \u202E", "^\\[\\]0;title^G \\<U+202E>"},
        {"![a](p.png) [b][c] <img src=p> &lt;",
         "!\\[a\\](p.png) \\[b\\]\\[c\\] \\<img src=p> \\&lt;"},
        {"see ![a](https://a.example/p) www.a.example",
         "see `![a](https://a.example/p)` `www.a.example`"},
        {"@team fixes #12", "`@team` fixes `#12`"},
        {"# title", "\\# title"},
        {"1. **a** _b_ $c$", "1\\. \\*\\*a\\*\\* \\_b\\_ \\$c\\$"},
        {"`` ` <b>", "\\`\\` \\` \\<b>"},
        {"\\`<b>`", "\\\\`<b>`"},
        {"`a`@b", "`a` `@b`"},
    };
    for (size_t i = 0; i < TN_COUNT(cases); i++)
        assert_text_take(through(tn_markdown_line, cases[i][0]), cases[i][1]);
    assert_text_take(through(tn_markdown_editable_line, "x[0] *a `<b>` <b> ![a](b)\x1b"),
                     "x[0] *a `<b>` \\<b> !\\[a](b)^[");
}

static void code_cannot_end_its_own_span_or_block(void **state)
{
    (void)state;
    struct tn_buf out = {0};
    assert_text_take(through(tn_markdown_code, "a`\n\x1b[2J"), "`` a` ^[[2J ``");
    tn_markdown_fenced(&out, "python", "```\n\x1b[2J");
    assert_text_take(tn_buf_detach(&out), "````python\n```\n^[[2J\n````\n");
}

static void every_leading_part_samples_each_group(void **state)
{
    (void)state;
    enum { COUNT = 403 };
    int groups[COUNT], seen[COUNT] = {0}, taken[5] = {0}, late = 0;
    for (int i = 0; i < COUNT; i++)
        groups[i] = i < 300 ? 0 : i < 400 ? 1 : i - 398;
    size_t *order = tn_fair_order(groups, COUNT);
    for (int i = 0; i < COUNT; i++) {
        assert_int_equal(seen[order[i]]++, 0);
        taken[groups[order[i]]]++;
        late += order[i] >= 150 && order[i] < 300;
        for (int group = 0; i == 4 && group < 5; group++)
            assert_int_equal(taken[group], 1);
        if (i == 42) {
            assert_in_range(taken[0], 29, 31);
            assert_in_range(late, 13, 17);
        }
    }
    free(order);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_line_renders_as_it_reads),
        cmocka_unit_test(code_cannot_end_its_own_span_or_block),
        cmocka_unit_test(every_leading_part_samples_each_group),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
