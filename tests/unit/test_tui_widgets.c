#include "support.h"

#include "base/rng.h"
#include "widgets/chart.h"
#include "widgets/diff.h"
#include "widgets/input.h"
#include "widgets/key.h"
#include "widgets/logfile.h"
#include "widgets/match.h"
#include "widgets/syntax.h"
#include "widgets/table.h"

#include <float.h>
#include <locale.h>
#include <math.h>
#include <stdio.h>

static struct tn_canvas canvas;

static struct tn_rect blank(int width, int height)
{
    tn_canvas_reset(&canvas, width, height);
    return (struct tn_rect){0, 0, width, height};
}

static char *dump(void)
{
    struct tn_buf text = {0};
    tn_canvas_dump(&canvas, &text);
    return tn_buf_detach(&text);
}

static void assert_drawn(const char *part)
{
    char *text = dump();
    assert_contains(text, part);
    free(text);
}

static char *take_text(struct tn_styled *styled)
{
    char *text = tn_strdup(tn_buf_str(&styled->text));
    tn_styled_release(styled);
    return text;
}

static tn_style style_at(const struct tn_styled *styled, const char *part)
{
    assert_contains(styled->text.data, part);
    return styled->styles[strstr(styled->text.data, part) - styled->text.data];
}

static void text_is_made_safe_and_measured_in_cells(void **state)
{
    (void)state;
    struct tn_styled text = {0};
    tn_styled_puts(&text, TN_ROLE_TEXT, "日\tx\033[2J\xff\r");
    assert_text_take(take_text(&text), "日  x^[[2J\xef\xbf\xbd^M");
    tn_draw_text(&canvas, blank(5, 1), TN_ROLE_TEXT, "日本語");
    assert_text_take(dump(), "日本…\n");
    tn_draw_char(&canvas, 1, 0, 'x', TN_ROLE_TEXT);
    assert_text_take(dump(), " x本…\n");
    tn_draw_text(&canvas, blank(2, 1), TN_ROLE_TEXT, "e\xcc\x81z");
    assert_text_take(dump(), "e\xcc\x81z\n");
}

static void a_bar_is_full_only_when_all_is_done(void **state)
{
    (void)state;
    struct tn_styled text = {0};
    tn_styled_bar(&text, 999, 1000, 9, TN_ROLE_GOOD);
    tn_styled_bar(&text, 7, 7, 9, TN_ROLE_GOOD);
    tn_styled_bar(&text, 29, 100, 4, TN_ROLE_GOOD);
    tn_styled_bar(&text, 0, 0, 4, TN_ROLE_GOOD);
    assert_text_take(take_text(&text), "███░  99%████ 100% 29%   -");
}

static void a_plot_takes_the_extremes_of_a_double(void **state)
{
    (void)state;
    const double x[] = {-DBL_MAX, NAN, DBL_MAX, 0};
    const double y[] = {1e-300, 1, 1e300, -1};
    struct tn_series series = {NULL, x, y, 4, 'o'};
    tn_draw_plot(&canvas, blank(24, 6), &(struct tn_plot){&series, 1, .log_y = true});
    assert_drawn(" 1e+300│               o\n");
    assert_drawn(" 1e-300│o\n");
}

static void python_is_coloured_by_token(void **state)
{
    (void)state;
    struct tn_styled text = {0};
    const char *source =
        "@mark.x(1e-5)\ndef f(a):\n    '''if\n#'''\n    return a @ b2 # \"c\n'open";
    tn_styled_python(&text, source);
    assert_int_equal(style_at(&text, "mark"), TN_ROLE_DEFINITION);
    assert_int_equal(style_at(&text, "-5"), TN_ROLE_NUMBER);
    assert_int_equal(style_at(&text, "f(a"), TN_ROLE_DEFINITION);
    assert_int_equal(style_at(&text, "#'"), TN_ROLE_STRING);
    assert_int_equal(style_at(&text, "return"), TN_ROLE_KEYWORD);
    assert_int_equal(style_at(&text, "@ b"), TN_ROLE_TEXT);
    assert_int_equal(style_at(&text, "2 #"), TN_ROLE_TEXT);
    assert_int_equal(style_at(&text, "\"c"), TN_ROLE_COMMENT);
    assert_text_take(take_text(&text), source);
}

static size_t count_lines(const char *text)
{
    size_t count = 0;
    for (struct tn_span line; tn_next_line(&text, &line);)
        count++;
    return count;
}

/* Changing a requirement in place depends on it. */
static void markdown_keeps_one_line_for_each(void **state)
{
    static const char *const pieces[] = {"\n", "\n", "```", "|", "- ",  "#",  " ",  "`",  "**",
                                         "R1", "\\", "---", ">", "1. ", "py", "\t", "日", "\r\n"};
    (void)state;
    struct tn_rng rng = {1};
    for (int round = 0; round < 3000; round++) {
        struct tn_buf source = {0};
        struct tn_styled text = {0};
        for (int i = 0; i < 20; i++)
            tn_buf_puts(&source, pieces[tn_rng_below(&rng, TN_COUNT(pieces))]);
        tn_styled_markdown(&text, source.data);
        assert_int_equal(count_lines(text.text.data), count_lines(source.data));
        tn_styled_release(&text);
        tn_buf_release(&source);
    }
}

static void a_diff_marks_words_and_folds_what_is_unchanged(void **state)
{
    (void)state;
    struct tn_styled text = {0};
    tn_styled_diff(&text, "a\nb\nc\nd\n\tx = old + 1\n", "a\nb\nc\nd\n\tx = new + 1\n",
                   (struct tn_diff_look){.context = 1});
    assert_int_equal(TN_STYLE_LAYER(style_at(&text, "new")), TN_ROLE_ADDED_WORD);
    assert_int_equal(TN_STYLE_LAYER(style_at(&text, " new")), TN_ROLE_ADDED);
    assert_text_take(take_text(&text),
                     "  … 3 unchanged lines\n  d\n-     x = old + 1\n+     x = new + 1\n");
    tn_styled_diff(&text, "one\n", "日本語日本語\ntwo\n", (struct tn_diff_look){.split_width = 24});
    assert_text_take(take_text(&text), "- one      │ + 日本語日 \n"
                                       "           │   本語     \n"
                                       "           │ + two      \n");
}

static void fuzzy_matching_prefers_words_and_runs(void **state)
{
    (void)state;
    int good;
    int poor;
    assert_true(tn_match_fuzzy("torch.nn.utils.spectral_norm", "spec norm", &good, NULL));
    assert_true(tn_match_fuzzy("scripts/peculiar/nothing_or_more", "spec norm", &poor, NULL));
    assert_true(good > poor);
    assert_true(tn_match_fuzzy("Circle", "ci", &good, NULL));
    assert_false(tn_match_fuzzy("circle", "Ci", &good, NULL));
    assert_false(tn_match_fuzzy("circle", "lc", &good, NULL));
}

static void the_input_line_edits_whole_characters(void **state)
{
    static const uint32_t keys[] = {
        TN_PRESS_LEFT, TN_PRESS_BACKSPACE, TN_PRESS_HOME, TN_PRESS_DELETE, U'é', TN_PRESS_END};
    (void)state;
    struct tn_input input = {0};
    tn_input_insert(&input, "one\n日本語");
    for (size_t i = 0; i < TN_COUNT(keys); i++)
        tn_input_press(&input, keys[i]);
    assert_string_equal(input.text.data, "éne 日語");
    tn_input_draw(&input, &canvas, blank(5, 1));
    assert_text_take(dump(), "日語\n");
    assert_int_equal(canvas.cursor_x, 4);
    tn_input_press(&input, TN_CTRL('W'));
    assert_string_equal(input.text.data, "éne ");
    tn_input_release(&input);
}

static void numbered_cell(void *asked, size_t row, size_t column, struct tn_styled *out)
{
    ++*(int *)asked;
    tn_styled_printf(out, TN_ROLE_TEXT, column ? "%s" : "%.0srow%zu", row % 2 ? "Odd" : "even",
                     row);
}

static void a_table_sorts_filters_and_asks_only_for_what_it_shows(void **state)
{
    static const struct tn_table_column columns[] = {
        {"name", 9, .grow = 1}, {"kind", 5, .optional = 1}, {NULL}};
    (void)state;
    int asked = 0;
    struct tn_table table = {columns, &asked, numbered_cell};
    tn_table_set_rows(&table, 20000);
    tn_table_move(&table, 11);
    tn_table_draw(&table, &canvas, blank(30, 6), "T", true);
    assert_int_equal(asked, 6);
    tn_table_filter(&table, "odd !row10");
    tn_table_sort(&table, 1, true);
    assert_int_equal(tn_table_selected(&table), 11);
    assert_int_equal(table.order.items[0], 19999);
    assert_false(tn_table_select(&table, 101));
    tn_table_draw(&table, &canvas, blank(16, 6), "T", true);
    assert_drawn("│›row11        ");
    tn_table_filter(&table, "ODD");
    assert_int_equal(tn_table_selected(&table), TN_NO_ROW);
    tn_table_release(&table);
}

static void draw_pager(struct tn_pager *pager)
{
    while (tn_pager_work(pager))
        continue;
    tn_pager_draw(pager, &canvas, blank(30, 5), NULL, true);
}

static void a_pager_scrolls_through_wrapped_rows(void **state)
{
    (void)state;
    struct tn_pager pager = {.wrap = true};
    tn_pager_append(&pager, TN_ROLE_TEXT, "first\n  ");
    for (int i = 0; i < 12; i++)
        tn_pager_append(&pager, TN_ROLE_TEXT, i == 6 ? "seventh " : "further ");
    tn_pager_append(&pager, TN_ROLE_TEXT, "\nlast");
    draw_pager(&pager);
    tn_pager_move(&pager, 100);
    draw_pager(&pager);
    assert_drawn("┐\n│   seventh further further  ");
    assert_drawn("│ last ");
    tn_pager_move(&pager, -3);
    draw_pager(&pager);
    assert_drawn("┐\n│ first");
    tn_pager_release(&pager);
}

static void finding_goes_round_a_long_text(void **state)
{
    (void)state;
    struct tn_pager pager = {0};
    for (int i = 0; i < 9000; i++)
        tn_pager_append(&pager, TN_ROLE_TEXT, i % 4000 == 500 ? "a Needle\n" : "hay\n");
    draw_pager(&pager);
    tn_pager_go(&pager, 600);
    draw_pager(&pager);
    tn_pager_find(&pager, "needle");
    draw_pager(&pager);
    assert_int_equal(pager.find.current, 4500);
    assert_drawn("2 of 3");
    static const struct {
        int direction;
        size_t line;
    } steps[] = {{1, 8500}, {1, 500}, {-1, 8500}, {-1, 4500}};
    for (size_t i = 0; i < TN_COUNT(steps); i++) {
        tn_pager_find_next(&pager, steps[i].direction);
        draw_pager(&pager);
        assert_int_equal(pager.find.current, steps[i].line);
        assert_drawn("a Needle");
    }
    tn_pager_find(&pager, "NEEDLE");
    draw_pager(&pager);
    assert_drawn("no match");
    tn_pager_release(&pager);
}

static void catch_up(struct tn_logfile *log)
{
    tn_logfile_watch(log, "log");
    while (tn_logfile_work(log))
        continue;
}

static void a_log_loses_no_byte_however_it_grows(void **state)
{
    (void)state;
    struct tn_logfile log = {0};
    struct tn_pager pager = {.source = tn_logfile_source(&log)};
    struct tn_buf written = {0};
    struct tn_rng rng = {2};
    catch_up(&log);
    FILE *file = fopen("log", "w");
    for (int i = 0; i < 3000; i++) {
        size_t before = written.len;
        tn_buf_repeat(&written, i % 2 ? "日" : "x", tn_rng_below(&rng, i % 7 ? 40 : 5000));
        tn_buf_printf(&written, "%d", i);
        fprintf(file, i % 3 ? "%s\n" : "%s", written.data + before);
        if (i < 2000 && tn_rng_chance(&rng, 0.1) && fflush(file) == 0)
            catch_up(&log);
    }
    fclose(file);
    catch_up(&log);
    struct tn_styled text = {0};
    for (size_t i = 0; i < tn_pager_count(&pager); i++)
        tn_pager_line(&pager, i, &text);
    assert_true(tn_equal(text.text.data, written.data));
    tn_styled_release(&text);

    write_file("log", "anew\n");
    catch_up(&log);
    tn_pager_line(&pager, tn_pager_count(&pager) - 1, &text);
    assert_text_take(take_text(&text), "anew");
    tn_logfile_release(&log);
    tn_buf_release(&written);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(text_is_made_safe_and_measured_in_cells),
        cmocka_unit_test(a_bar_is_full_only_when_all_is_done),
        cmocka_unit_test(a_plot_takes_the_extremes_of_a_double),
        cmocka_unit_test(python_is_coloured_by_token),
        cmocka_unit_test(markdown_keeps_one_line_for_each),
        cmocka_unit_test(a_diff_marks_words_and_folds_what_is_unchanged),
        cmocka_unit_test(fuzzy_matching_prefers_words_and_runs),
        cmocka_unit_test(the_input_line_edits_whole_characters),
        cmocka_unit_test(a_table_sorts_filters_and_asks_only_for_what_it_shows),
        cmocka_unit_test(a_pager_scrolls_through_wrapped_rows),
        cmocka_unit_test(finding_goes_round_a_long_text),
        scratch_test(a_log_loses_no_byte_however_it_grows),
    };
    setlocale(LC_CTYPE, "C.UTF-8");
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    tn_canvas_release(&canvas);
    return failed;
}
