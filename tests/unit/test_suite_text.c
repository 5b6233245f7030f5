/* Blocks, text diffs, statements and coverage: the parts of suite/ that need no files. */
#include "base/rng.h"
#include "suite/run/results.h"
#include "suite/text/expectations.h"
#include "suite/text/fingerprint.h"
#include "suite/text/pieces.h"
#include "suite/text/stamp.h"
#include "suite/text/statements.h"
#include "suite/text/textdiff.h"
#include "support.h"

#define START(id) "# ==== BLOCK:" id " START ====\n"
#define END(id) "# ==== BLOCK:" id " END ====\n"
#define BLOCK(id, body) START(id) body END(id)

enum { ROUNDS = 2000 };

static struct tn_blocks parse(const char *text)
{
    struct tn_blocks blocks = {0};
    struct tn_err err;
    assert_ok(tn_blocks_parse(text, &blocks, &err), &err);
    return blocks;
}

static void new_blocks_go_in_order(void **state)
{
    (void)state;
    struct tn_blocks blocks = {0};
    tn_blocks_set(&blocks, "CASE_100", "c");
    tn_blocks_set(&blocks, "FOOTER", "");
    tn_blocks_set(&blocks, "case_9", "\n\n" START("CASE_05") "b\n\n");
    tn_blocks_set(&blocks, "HEADER", "a\n");
    assert_text_take(tn_blocks_text(&blocks),
                     BLOCK("HEADER", "a\n") "\n\n" BLOCK("CASE_09", "b\n") "\n\n" BLOCK(
                         "CASE_100", "c\n") "\n\n" BLOCK("FOOTER", ""));
    assert_int_equal(tn_blocks_next_case(&blocks), 101);
    assert_int_equal(tn_blocks_body_line(&blocks, "CASE_09"), 7);
    assert_string_equal(tn_blocks_at_line(&blocks, 8)->id, "CASE_09");
    assert_null(tn_blocks_at_line(&blocks, 9));
    assert_true(tn_blocks_remove(&blocks, "CASE_09"));
    assert_false(tn_blocks_remove(&blocks, "CASE_09"));
    tn_blocks_release(&blocks);
}

static void markers_may_be_typed_loosely(void **state)
{
    (void)state;
    struct tn_blocks blocks =
        parse("\xEF\xBB\xBF#=== block : case_1B start\r\nx\r\n  # == Block:CASE_01b End ==  ");
    tn_blocks_set(&blocks, "CASE_01b", "y\nz");
    tn_blocks_set(&blocks, "HEADER", "h");
    assert_text_take(tn_blocks_text(&blocks),
                     "\xEF\xBB\xBF# ==== BLOCK:HEADER START ====\r\nh\r\n"
                     "# ==== BLOCK:HEADER END ====\r\n\r\n\r\n"
                     "#=== block : case_1B start\r\ny\r\nz\r\n  # == Block:CASE_01b End ==  ");
    tn_blocks_release(&blocks);
}

static void broken_markers_are_refused_by_line(void **state)
{
    (void)state;
    static const char *const CASES[][2] = {
        {"\n" START("CASE_01"), "line 2: block CASE_01 never ends"},
        {END("HEADER"), "line 1: block HEADER ends without"},
        {START("HEADER") START("CASE_01"), "line 2: block HEADER, from line 1"},
        {START("CASE_01") END("CASE_02"), "line 2: block CASE_01"},
        {BLOCK("CASE_01", "") BLOCK("case_1", ""), "line 3: there is already"},
    };
    for (size_t i = 0; i < TN_COUNT(CASES); i++) {
        struct tn_blocks blocks = {0};
        struct tn_err err;
        assert_fails(tn_blocks_parse(CASES[i][0], &blocks, &err), &err, TN_EINPUT, CASES[i][1]);
    }
}

static void too_many_blocks_are_refused(void **state)
{
    (void)state;
    struct tn_buf text = {0};
    for (int i = 1; i <= TN_SUITE_MAX_BLOCKS + 1; i++)
        tn_buf_printf(&text, BLOCK("CASE_%d", ""), i, i);
    struct tn_blocks blocks = {0};
    struct tn_err err;
    assert_fails(tn_blocks_parse(text.data, &blocks, &err), &err, TN_ELIMIT, "10000 blocks");
    tn_buf_release(&text);
}

static void put_random_lines(struct tn_buf *out, struct tn_rng *rng, size_t most)
{
    static const char *const LINES[] = {"a = 1\n",   "a = 2\n", "\n",         "b(é)\r\n",
                                        "# BLOCK\n", "    c\n", "a = 1 + b\n"};
    tn_buf_puts(out, "");
    for (size_t count = tn_rng_below(rng, most + 1); count > 0; count--)
        tn_buf_puts(out, LINES[tn_rng_below(rng, TN_COUNT(LINES))]);
}

static void assert_others_unchanged(const struct tn_blocks *before, const struct tn_blocks *after,
                                    const char *edited)
{
    TN_EACH (const struct tn_block, block, before) {
        if (tn_equal(block->id, edited))
            continue;
        const struct tn_block *same = tn_blocks_find(after, block->id);
        assert_non_null(same);
        assert_string_equal(same->start, block->start);
        assert_string_equal(same->body, block->body);
        assert_string_equal(same->end, block->end);
    }
}

static void printing_round_trips_and_an_edit_leaves_other_blocks_alone(void **state)
{
    (void)state;
    struct tn_rng rng = {1};
    for (int round = 0; round < ROUNDS; round++) {
        struct tn_buf text = {0};
        for (int number = 1; number < 8; number += 1 + (int)tn_rng_below(&rng, 4)) {
            put_random_lines(&text, &rng, 2);
            tn_buf_printf(&text, START("CASE_%d"), number);
            put_random_lines(&text, &rng, 4);
            tn_buf_printf(&text, END("case_%02d"), number);
        }
        put_random_lines(&text, &rng, 2);
        struct tn_blocks before = parse(text.data);
        assert_text_take(tn_blocks_text(&before), text.data);

        struct tn_blocks edited;
        tn_blocks_copy(&edited, &before);
        char id[TN_BLOCK_ID_SIZE];
        tn_block_case_id(1 + (int)tn_rng_below(&rng, 9), id);
        bool removing = tn_rng_chance(&rng, 0.3);
        if (removing)
            tn_blocks_remove(&edited, id);
        else
            tn_blocks_set(&edited, id, "new\n" END("CASE_01") START("CASE_03"));
        char *printed = tn_blocks_text(&edited);
        struct tn_blocks after = parse(printed);
        assert_others_unchanged(&before, &after, id);
        assert_int_equal(tn_blocks_find(&after, id) == NULL, removing);
        free(printed);
        tn_blocks_release(&after);
        tn_blocks_release(&edited);
        tn_blocks_release(&before);
        tn_buf_release(&text);
    }
}

/* The length of a longest common subsequence of the two sides' lines, by the plain table. */
static size_t most_lines_in_common(const struct tn_textdiff *diff)
{
    size_t best[64] = {0};
    size_t last = 0;
    TN_EACH (const struct tn_diff_line, old, &diff->lines) {
        size_t diagonal = 0;
        TN_EACH (const struct tn_diff_line, new, &diff->lines) {
            if (!old->old_number || !new->new_number)
                continue;
            last = (size_t) new->new_number;
            bool same = old->text.len ==
                        new->text.len &&memcmp(old->text.data, new->text.data, old->text.len) == 0;
            size_t above = best[last];
            best[last] = same ? diagonal + 1 : TN_MAX(above, best[last - 1]);
            diagonal = above;
        }
    }
    return best[last];
}

static void assert_diff_applies(const struct tn_textdiff *diff, const char *old, const char *new)
{
    struct tn_buf applied = {0};
    assert_true(tn_textdiff_apply(diff, old, &applied));
    assert_string_equal(tn_buf_str(&applied), new);
    tn_buf_release(&applied);
}

static void a_diff_is_shortest_and_gives_the_new_text(void **state)
{
    (void)state;
    struct tn_rng rng = {2};
    for (int round = 0; round < ROUNDS; round++) {
        struct tn_buf old = {0};
        struct tn_buf new = {0};
        put_random_lines(&old, &rng, 30);
        put_random_lines(&new, &rng, 30);
        tn_buf_puts(round % 3 ? &old : &new, round % 2 ? "no line end" : "");
        struct tn_textdiff diff;
        tn_textdiff_init(&diff, old.data, new.data);
        assert_diff_applies(&diff, old.data, new.data);
        assert_int_equal(diff.lines.len - diff.added - diff.removed, most_lines_in_common(&diff));
        tn_textdiff_release(&diff);
        tn_buf_release(&old);
        tn_buf_release(&new);
    }
}

static void large_unrelated_texts_still_diff(void **state)
{
    (void)state;
    struct tn_rng rng = {3};
    struct tn_buf sides[2] = {0};
    for (int i = 0; i < 40000; i++)
        tn_buf_printf(&sides[i % 2], "%zu\n", tn_rng_below(&rng, 500));
    struct tn_textdiff diff;
    tn_textdiff_init(&diff, sides[0].data, sides[1].data);
    assert_diff_applies(&diff, sides[0].data, sides[1].data);
    tn_textdiff_release(&diff);
    tn_buf_release(&sides[0]);
    tn_buf_release(&sides[1]);
}

static void a_diff_shows_hunks_and_changed_words(void **state)
{
    (void)state;
    struct tn_textdiff diff;
    tn_textdiff_init(&diff, "a\nf(x, 1)\nb\nc\nd\ne\n", "a\nf(x, 22)\nb\nc\nd\ne\nz");
    struct tn_buf out = {0};
    tn_textdiff_put_unified(&out, &diff, 1);
    assert_text_take(tn_buf_detach(&out),
                     "@@ -1,3 +1,3 @@\n a\n-f(x, 1)\n+f(x, 22)\n b\n"
                     "@@ -6,1 +6,2 @@\n e\n+z\n\\ No newline at end of file\n");
    assert_int_equal(diff.lines.items[2].marks.len, 1);
    assert_int_equal(diff.lines.items[2].marks.items[0].start, 5);
    assert_int_equal(diff.lines.items[2].marks.items[0].len, 2);
    assert_false(tn_textdiff_apply(&diff, "another text\n", &out));
    tn_buf_release(&out);
    tn_textdiff_release(&diff);
}

static uint32_t fingerprint(const char *text)
{
    return tn_fingerprint(text, strlen(text));
}

static void a_fingerprint_tells_an_edit_from_a_reformatting(void **state)
{
    (void)state;
    const char *original = "def t():\n    if x:\n        f('a b', \"it's\", [1e+20,2])\n    g()\n";
    assert_int_equal(fingerprint(original),
                     fingerprint("\r\ndef t():\r\n  if x:\r\n    f(\r\n\"a b\",\r\n'it\\'s',\r\n"
                                 "[1e20, 2,],\r\n)\r\n\r\n  g()"));
    static const char *const EDITS[][2] = {
        {"a b", "ab"}, {"    g()", "        g()"}, {",2]", "2]"}, {"g()", "g()  # why"}};
    for (size_t i = 0; i < TN_COUNT(EDITS); i++) {
        char *edited = tn_replace(original, EDITS[i][0], EDITS[i][1]);
        assert_int_not_equal(fingerprint(edited), fingerprint(original));
        free(edited);
    }
    /* Delivered files hold these values. */
    assert_int_equal(fingerprint("x = (1,)  # y\n"), 0xf5d613b2);
    assert_int_equal(tn_format1_fingerprint("x = 1\n"), 0xcd78376f);
}

static void a_fingerprint_follows_the_syntax_tree(void **state)
{
    (void)state;
    static const char *const SAME[][2] = {{"assert a == (3,)", "assert (\n    a == (3,)\n)"},
                                          {"x = (a * b) + c", "x = a * b + c"},
                                          {"f((1, 2,), k=(3),)", "f((1, 2), k=3)"},
                                          {"from m import (a,)", "from m import a"},
                                          {"x = 'a' 'b'", "x = (\"ab\")"},
                                          {"return (a, b)", "return a, b"},
                                          {"x = 0XFF, 1E+5", "x = 0xff, 1e5"},
                                          {"if (a or b):", "if a or b:"}};
    static const char *const OTHER[][2] = {{"a == (3,)", "a == 3"},
                                           {"a == (3,)", "a == (3)"},
                                           {"a[1,]", "a[1]"},
                                           {"f()", "f"},
                                           {"f((1, 2))", "f(1, 2)"},
                                           {"(a + b) * c", "a + b * c"},
                                           {"a - (b - c)", "a - b - c"},
                                           {"(-2) ** 2", "-2 ** 2"},
                                           {"-(a * b)", "-a * b"},
                                           {"(a < b) == c", "a < b == c"},
                                           {"(not a) == b", "not a == b"},
                                           {"assert (a, b)", "assert a, b"},
                                           {"[(), ()]", "[()]"},
                                           {"f(g(a), b)", "f(g(a, b))"},
                                           {"((a + b)) * c", "a + b * c"},
                                           {"(a + b).c", "a + b.c"},
                                           {"x = \"it's\"", "x = 'its'"},
                                           {"x = '''a b'''", "x = '''ab'''"},
                                           {"b'a'", "'a'"},
                                           {"r'\\n'", "'\\n'"},
                                           {"a is (not b)", "a is not b"},
                                           {"x in y", "xiny"}};
    for (size_t i = 0; i < TN_COUNT(SAME); i++)
        if (fingerprint(SAME[i][0]) != fingerprint(SAME[i][1]))
            fail_msg("%s is taken for an edit", SAME[i][1]);
    for (size_t i = 0; i < TN_COUNT(OTHER); i++)
        if (fingerprint(OTHER[i][0]) == fingerprint(OTHER[i][1]))
            fail_msg("%s is taken for %s", OTHER[i][1], OTHER[i][0]);
    assert_int_equal(tn_fingerprint_of_code("x = 1  # y\n"), fingerprint("x = 1\n"));
}

static void statements_keep_their_decorators_and_strings(void **state)
{
    (void)state;
    struct tn_statements statements = {0};
    tn_statements_split(
        "x = (\n1)\n# why\n@mark\ndef a():\n    '''\ndef no(): pass\n'''\n\nclass B: pass\n", NULL,
        &statements);
    assert_int_equal(statements.len, 3);
    assert_true(tn_starts_with(statements.items[1].start, "# why"));
    assert_text_take(tn_format("%.*s%.*s", TN_SPAN(tn_statement_name(&statements.items[1], "def")),
                               TN_SPAN(tn_statement_name(&statements.items[2], "class"))),
                     "aB");
    free(statements.items);
}

static void results_and_coverage_survive_storage(void **state)
{
    (void)state;
    struct tn_codemap map = {0};
    cJSON *json = parse_json(
        "{\"lines\":[1,2,3,4,200],\"branches\":[[3,4],[3,-2]],\"functions\":[{\"name\":\"A.f\","
        "\"first_line\":2,\"body_line\":3,\"last_line\":4}],\"records\":[{\"name\":\"test_f\","
        "\"outcome\":\"passed\",\"coverage\":{\"lines\":[3,99],\"branches\":[[3,-2]]}}],"
        "\"coverage\":{\"lines\":[1,2]}}");
    tn_codemap_read(&map, json);
    struct tn_results first = {0};
    struct tn_results results = {0};
    tn_results_read(&first, &map, json);
    cJSON *stored = tn_results_json(&first, &map);
    tn_results_read(&results, &map, stored);

    assert_true(tn_results_green(&results));
    assert_float_equal(tn_totals_percent(tn_coverage_totals(&results.coverage, &map)), 57.14, 0.01);
    struct tn_totals of_class = tn_coverage_totals_of(&results.coverage, &map, "A");
    assert_true(of_class.lines.covered == 1 && of_class.lines.total == 2);
    assert_int_equal(tn_coverage_gain(&results.coverage, &results.records.items[0].coverage).lines,
                     2);
    struct tn_buf xml = {0};
    tn_coverage_put_cobertura(&xml, &results.coverage, &map, "/p", "a&b/m.py");
    assert_contains(xml.data, "filename=\"a&amp;b/m.py\"");
    assert_contains(xml.data, "\"3\" hits=\"1\" branch=\"true\" condition-coverage=\"50% (1/2)\"");
    tn_strvec_push(&results.records.items[0].effects, "open a socket");
    assert_false(tn_results_green(&results));

    tn_buf_release(&xml);
    tn_results_release(&first);
    tn_results_release(&results);
    tn_codemap_release(&map);
    cJSON_Delete(stored);
    cJSON_Delete(json);
}

#define ROW(values, id) "        pytest.param(" values ", id=\"" id "\"),\n"
#define TABLE(rows)                                                       \
    "@pytest.mark.parametrize(\n    (\"x\", \"expected\"),\n    [\n" rows \
    "    ],\n)\ndef test_f(x, expected):\n    assert f(x) == expected\n"

static void a_row_is_read_taken_out_and_put_back(void **state)
{
    (void)state;
    const char *both = TABLE(ROW("[1, 2], 0", "a") ROW("\"), \", (3,)", "b"));
    struct tn_strvec rows = {0};
    tn_pieces_rows(both, "test_f", &rows);
    assert_text_take(tn_strvec_join(&rows, " "), "test_f[a] test_f[b]");
    assert_text_take(tn_pieces_row_as_test(both, "test_f[b]"),
                     "def test_f():\n    assert f(\"), \") == (3,)\n");
    assert_int_equal(tn_pieces_row_line(both, "test_f[b]"), 5);

    char *one = tn_pieces_remove_row(both, "test_f[b]");
    assert_string_equal(one, TABLE(ROW("[1, 2], 0", "a")));
    assert_text_take(tn_pieces_add_row(one, "test_f[b]", both), both);
    char *other = tn_replace(one, "f(x) ==", "f(x) !=");
    assert_null(tn_pieces_add_row(other, "test_f[b]", both));

    char *noted = tn_pieces_comment_row(both, "test_f[a]", "# confirmed");
    assert_true(tn_pieces_row_has_comment(noted, "test_f[a]", "# confirmed"));
    assert_false(tn_pieces_row_has_comment(noted, "test_f[b]", "# confirmed"));
    assert_text_take(tn_pieces_comment_row(noted, "test_f[a]", ""), both);
    free(noted);
    free(other);
    free(one);
    tn_strvec_release(&rows);
}

static void expected_values_are_found_in_each_form_of_assertion(void **state)
{
    (void)state;
    struct tn_expectations found = {0};
    tn_expectations_read("def test_f():\n"
                         "    assert f(a == 1) == pytest.approx(0.5, rel=1e-12)\n"
                         "    assert g(\"==\") is None\n"
                         "    assert h() > 0\n"
                         "    expected = [1, 2]\n"
                         "    np.testing.assert_allclose(k(1, 2), expected, rtol=1e-6)\n",
                         &found);
    struct tn_buf text = {0};
    TN_EACH (struct tn_expectation, each, &found)
        tn_buf_printf(&text, "%.*s: %.*s; ", TN_SPAN(each->checked), TN_SPAN(each->value));
    assert_text_take(tn_buf_detach(&text), "f(a == 1): 0.5; g(\"==\"): None; k(1, 2): [1, 2]; ");
    TN_VEC_RELEASE(&found);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(new_blocks_go_in_order),
        cmocka_unit_test(markers_may_be_typed_loosely),
        cmocka_unit_test(broken_markers_are_refused_by_line),
        cmocka_unit_test(too_many_blocks_are_refused),
        cmocka_unit_test(printing_round_trips_and_an_edit_leaves_other_blocks_alone),
        cmocka_unit_test(a_diff_is_shortest_and_gives_the_new_text),
        cmocka_unit_test(large_unrelated_texts_still_diff),
        cmocka_unit_test(a_diff_shows_hunks_and_changed_words),
        cmocka_unit_test(a_fingerprint_tells_an_edit_from_a_reformatting),
        cmocka_unit_test(a_fingerprint_follows_the_syntax_tree),
        cmocka_unit_test(statements_keep_their_decorators_and_strings),
        cmocka_unit_test(results_and_coverage_survive_storage),
        cmocka_unit_test(a_row_is_read_taken_out_and_put_back),
        cmocka_unit_test(expected_values_are_found_in_each_form_of_assertion),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
