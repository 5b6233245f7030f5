/* The home and session screens, replayed against the scripted answers in screens/session.json. */
#include "rig.h"

#include "base/rng.h"

#include <stdio.h>

/* Sends the scripted snapshot, with some members replaced. */
static void announce(struct rig *rig, const char *changes)
{
    char *strict = tn_replace(changes, "'", "\"");
    cJSON *members = parse_json(strict);
    cJSON *snapshot = tn_json_get(rig->answers, "session.get");
    TN_JSON_EACH (member, members)
        tn_json_set_copy(snapshot, member->string, member);
    tn_json_set_str(snapshot, "type", "session");
    tn_app_event(&rig->app, snapshot);
    rig_settle(rig);
    cJSON_Delete(members);
    free(strict);
}

static struct rig *open_run(const char *changes)
{
    struct rig *rig = rig_new();
    rig_answer_from(rig, "session.json");
    rig_open(rig, "session", "run", "{'target': 'scale.py'}");
    announce(rig, changes);
    return rig;
}

#define AT_REQUIREMENTS                                                               \
    "{'stage': 'requirements', 'checkpoint': {'name': 'requirements', 'revision': 7," \
    " 'stage': 'requirements', 'prompt': 'Check the requirements'}}"
#define EXECUTING "{'stage': 'execute', 'turn': 'tenon', 'checkpoint': null}"

static void home_guides_a_first_run(void **state)
{
    (void)state;
    struct rig *rig = rig_new();
    rig_open(rig, "home", NULL, NULL);
    assert_screen(rig, "home-first-run");
    rig_keys(rig, "Enter");
    assert_contains(rig_screen(rig), "There is no session here.");
    rig_keys(rig, "Esc");
    assert_false(rig->app.wishes.quit);
    rig_keys(rig, "q");
    assert_true(rig->app.wishes.quit);
    rig_free(rig);
}

static void home_resumes_deletes_and_starts_runs(void **state)
{
    (void)state;
    struct rig *rig = rig_new();
    rig_answer_from(rig, "session.json");
    rig_answer(rig, "env.list",
               "{'environments': [{'name': 'torch', 'python': 'p'}, {'name': 'jax'}]}");
    rig_answer(rig, "findings.list", "{'total': 24}");
    write_file("project/.tenon/present", "");
    rig_open(rig, "home", NULL, NULL);
    assert_screen(rig, "home");
    rig_keys(rig, "r");
    assert_contains(rig_screen(rig), "That session is finished.");
    rig_keys(rig, "j d d Enter");
    assert_string_equal(rig_sent(rig, "sessions.clear"), "");
    rig_keys(rig, "d y");
    assert_contains(rig_sent(rig, "sessions.clear"), "77b1e0");
    rig_keys(rig, "r");
    assert_contains(rig_sent(rig, "resume"), "77b1e0");
    rig_end_job(rig, "{'error': {'kind': 'input', 'text': 'it is gone', 'hint': 'start again'}}");
    assert_contains(rig_screen(rig), "start again");

    rig_keys(rig, "Esc n");
    rig_type(rig, "scl");
    assert_screen(rig, "home-picker");
    rig_type(rig, "amp\r");
    assert_contains(rig_sent(rig, "run"), "scale.py:clamp");
    rig_free(rig);
}

static void every_page_is_drawn(void **state)
{
    static const char *const pages[][2] = {
        {"0", "blocks"},   {"1", "understand"},  {"2", "requirements"}, {"3", "plan"},
        {"5", "tests"},    {"Enter", "failure"}, {"6", "analysis"},     {"7", "report-pending"},
        {"c", "coverage"}, {"H", "history"},     {"?", "help"},
    };
    (void)state;
    write_file("output.log", "\033[1mcollected 2 items\033[0m\nt::a PASSED\nt::b FAILED\n");
    struct rig *rig = open_run("{}");
    rig_keys(rig, "1");
    for (size_t i = 0; i < TN_COUNT(pages); i++) {
        char *name = tn_format("session-%s", pages[i][1]);
        rig_keys(rig, pages[i][0]);
        assert_screen(rig, name);
        free(name);
    }
    rig_free(rig);
}

static void stage_boxes_keep_words_whole(void **state)
{
    (void)state;
    struct rig *rig = open_run("{}");
    rig_resize(rig, 120, 32);
    assert_contains(rig_screen(rig), " 2 Require ");
    assert_contains(rig_screen(rig), "│ requirements ");
    rig_free(rig);
}

static void a_checkpoint_is_approved_only_once_seen(void **state)
{
    (void)state;
    struct rig *rig = open_run("{}");
    assert_true(rig->app.wishes.drop_typeahead);
    tn_app_paste(&rig->app, "a");
    rig_keys(rig, "1 a");
    assert_string_equal(rig_sent(rig, "session.approve"), "");
    assert_contains(rig_screen(rig), "CASE_01");
    rig_keys(rig, "a");
    assert_contains(rig_sent(rig, "session.approve"), "\"revision\":7");
    assert_lacks(rig_sent(rig, "session.approve"), "block");
    rig_free(rig);
}

static void blocks_are_reviewed_one_by_one(void **state)
{
    (void)state;
    struct rig *rig = open_run("{}");
    assert_int_equal(rig_style_of(rig, "IndexError"), TN_STYLE(0, TN_ROLE_REMOVED_WORD));
    assert_int_equal(rig_style_of(rig, "def test"), TN_ROLE_KEYWORD);
    rig_keys(rig, "Space");
    assert_contains(rig_sent(rig, "session.approve"), "CASE_01");
    rig_keys(rig, "x");
    rig_type(rig, "too weak\r");
    assert_contains(rig_sent(rig, "session.reject"), "CASE_02");
    assert_contains(rig_sent(rig, "session.reject"), "too weak");
    rig_keys(rig, "p y u");
    assert_contains(rig_sent(rig, "session.pin"), "\"pinned\":true");
    assert_true(tn_starts_with(rig->app.wishes.clipboard, "def test_label"));
    assert_contains(rig_sent(rig, "session.undo"), "0f3a9c");
    rig_keys(rig, "g Space");
    assert_contains(rig_screen(rig), "not waiting for review");
    rig_free(rig);
}

static void requirements_change_in_place(void **state)
{
    (void)state;
    struct rig *rig = open_run(AT_REQUIREMENTS);
    rig_keys(rig, "G i Backspace");
    rig_type(rig, " or raises.\r");
    assert_contains(rig_sent(rig, "session.edit"), "within its bounds or raises.\\n");
    rig_keys(rig, "o");
    rig_type(rig, "`skip: label`\r");
    assert_contains(rig_sent(rig, "session.edit"), "bounds.\\n- R4 `skip: label`\\n");
    rig_keys(rig, "k d");
    assert_lacks(rig_sent(rig, "session.edit"), "R2");
    assert_contains(rig_sent(rig, "session.edit"), "R3");
    rig_free(rig);
}

static void a_refused_edit_is_kept_and_reopened_at_its_line(void **state)
{
    (void)state;
    struct rig *rig = open_run(AT_REQUIREMENTS);
    rig_answer(rig, "session.edit",
               "{'line': 2, 'error': {'kind': 'input', 'text': 'line 2: no clause rnk'}}");
    rig_keys(rig, "e");
    assert_contains(rig->app.wishes.edit.text, "# Requirements");
    tn_app_edited(&rig->app, "# Mine\n- R1 `x: rnk 2`\n");
    rig_settle(rig);
    assert_screen(rig, "session-refused-edit");
    assert_text_take(read_file("project/.tenon/saved/1-requirements.md"),
                     "# Mine\n- R1 `x: rnk 2`\n");
    rig_keys(rig, "y");
    assert_contains(rig->app.wishes.edit.text, "rnk");
    assert_int_equal(rig->app.wishes.edit.line, 2);
    rig_free(rig);
}

static void cases_move_and_lines_are_asked_for(void **state)
{
    (void)state;
    struct rig *rig = open_run("{}");
    rig_keys(rig, "3 p");
    assert_contains(rig_screen(rig), "in SMOKE already");
    rig_keys(rig, "G p");
    assert_contains(rig_sent(rig, "session.case"), "CASE_03");
    assert_contains(rig_sent(rig, "session.case"), "promote");
    rig_keys(rig, "c j t");
    assert_contains(rig_sent(rig, "session.cover"), "\"line\":9");
    rig_keys(rig, "5 t");
    assert_contains(rig_sent(rig, "session.rerun"), "t::b");
    rig_keys(rig, "M");
    assert_contains(rig_sent(rig, "session.options"), "full-auto");
    rig_keys(rig, "C Down Enter");
    assert_contains(rig_sent(rig, "session.options"), "[\"requirements\",\"blocks\",\"save\"]");
    rig_free(rig);
}

static void going_back_is_previewed_and_resumes_a_stopped_run(void **state)
{
    (void)state;
    struct rig *rig = open_run("{}");
    announce(rig, "{'live': false, 'status': 'interrupted', 'turn': 'nobody', 'checkpoint': null}");
    rig_end_job(rig, "{}");
    rig_answer(rig, "session.back", "{'resume': true}");
    rig_keys(rig, "b");
    rig_type(rig, "plan\r");
    assert_screen(rig, "session-back");
    assert_string_equal(rig_sent(rig, "session.back"), "");
    rig_keys(rig, "y");
    assert_contains(rig_sent(rig, "session.back"), "\"stage\":\"plan\"");
    assert_contains(rig_sent(rig, "resume"), "0f3a9c");
    rig_keys(rig, "H k k Space g");
    assert_contains(rig_sent(rig, "session.compare"), "\"from\":5,\"to\":1");
    rig_keys(rig, "b y");
    assert_contains(rig_sent(rig, "session.back"), "\"revision\":1");
    rig_free(rig);
}

static void output_is_followed_until_the_user_scrolls(void **state)
{
    (void)state;
    struct rig *rig = open_run(EXECUTING);
    struct tn_buf log = {0};
    for (int round = 0; round < 3; round++) {
        for (int i = 1; i <= 100; i++)
            tn_buf_printf(&log, "line %d\n", round * 100 + i);
        FILE *file = fopen("output.log", "w");
        fputs(log.data, file);
        fclose(file);
        rig_event(rig, "{'type': 'output', 'path': 'output.log'}");
        assert_contains(rig_screen(rig), round == 0 ? "line 100" : "line 99 ");
        if (round == 0)
            rig_keys(rig, "Tab k");
    }
    announce(rig, "{'stage': 'analyze'}");
    rig_keys(rig, "G");
    assert_contains(rig_screen(rig), "line 300");
    rig_keys(rig, "0");
    assert_contains(rig_screen(rig), "analysis_plan.json");
    tn_buf_release(&log);
    rig_free(rig);
}

static void progress_has_an_estimate_and_the_model_streams(void **state)
{
    (void)state;
    struct rig *rig = open_run("{'turn': 'model', 'checkpoint': null}");
    rig_event(rig, "{'type': 'progress', 'task': 'Writing', 'done': 0, 'total': 40}");
    rig->app.now += 10;
    rig_event(rig, "{'type': 'progress', 'task': 'Writing', 'done': 10, 'total': 40}");
    rig_event(rig, "{'type': 'model_text', 'kind': 'start', 'stage': 'generate'}");
    rig_event(rig, "{'type': 'model_text', 'kind': 'tool', 'text': 'read scale.py'}");
    rig_event(rig, "{'type': 'model_text', 'kind': 'text', 'text': 'It raises \\u001b]0;x'}");
    rig_event(rig, "{'type': 'model_text', 'kind': 'text', 'text': ' ValueError.'}");
    assert_screen(rig, "session-model");
    rig_free(rig);
}

static void leaving_a_live_run_takes_two_keys(void **state)
{
    (void)state;
    struct rig *rig = open_run(EXECUTING);
    rig_keys(rig, "q q q Enter");
    assert_false(rig->app.wishes.quit);
    rig_keys(rig, "Ctrl-C");
    assert_string_equal(rig_sent(rig, "cancel"), "{}");
    assert_false(rig->app.wishes.quit);
    rig_keys(rig, "Ctrl-C");
    assert_true(rig->app.wishes.quit);
    rig_free(rig);
}

static void the_palette_and_the_mouse_work(void **state)
{
    (void)state;
    struct rig *rig = open_run("{}");
    rig_type(rig, ":histo\r");
    assert_contains(rig_screen(rig), "too few cases");
    rig_click_on(rig, "Plan");
    rig_click_on(rig, "CASE_03");
    rig_click_on(rig, "promote");
    assert_contains(rig_sent(rig, "session.case"), "CASE_03");
    rig_free(rig);
}

static void an_ascii_screen_is_ascii(void **state)
{
    (void)state;
    struct rig *rig = open_run("{}");
    rig->canvas.ascii = true;
    rig_keys(rig, "c");
    assert_screen(rig, "session-ascii");
    for (const char *at = rig_screen(rig); *at; at++)
        assert_in_range((unsigned char)*at, '\n', '~');
    rig_free(rig);
}

static void a_stage_state_is_whole_at_every_width(void **state)
{
    (void)state;
    struct rig *rig = open_run("{}");
    for (int width = TN_WIDE_COLUMNS; width <= 160; width++) {
        rig_resize(rig, width, 48);
        assert_contains(rig_screen(rig), "◆ your turn ");
    }
    rig_free(rig);
}

/* Whatever is pressed, on whatever the engine says, at whatever size. */
static void no_sequence_of_keys_breaks_it(void **state)
{
    (void)state;
    for (int scripted = 0; scripted < 2; scripted++) {
        struct rig *rig = open_run("{}");
        if (!scripted) {
            cJSON_Delete(rig->answers);
            rig->answers = cJSON_CreateObject();
        }
        struct tn_rng rng = {1};
        for (int i = 0; i < 1500; i++) {
            const struct tn_binding *binding =
                &rig->app.keymap.of[tn_rng_below(&rng, TN_ACTION_COUNT)];
            tn_app_press(&rig->app, tn_rng_chance(&rng, 0.1) ? '\r' : binding->keys[0]);
            tn_app_edited(&rig->app, "edited\n");
            if (tn_rng_chance(&rng, 0.1))
                tn_app_click(&rig->app, (int)tn_rng_below(&rng, 90), (int)tn_rng_below(&rng, 30));
            rig_resize(rig, 30 + (int)tn_rng_below(&rng, 110), 8 + (int)tn_rng_below(&rng, 28));
        }
        rig_keys(rig, "Esc Esc Esc");
        rig_resize(rig, 80, 24);
        assert_contains(rig_screen(rig), "? help");
        rig_free(rig);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(home_guides_a_first_run),
        scratch_test(home_resumes_deletes_and_starts_runs),
        scratch_test(every_page_is_drawn),
        scratch_test(a_stage_state_is_whole_at_every_width),
        scratch_test(stage_boxes_keep_words_whole),
        scratch_test(a_checkpoint_is_approved_only_once_seen),
        scratch_test(blocks_are_reviewed_one_by_one),
        scratch_test(requirements_change_in_place),
        scratch_test(a_refused_edit_is_kept_and_reopened_at_its_line),
        scratch_test(cases_move_and_lines_are_asked_for),
        scratch_test(going_back_is_previewed_and_resumes_a_stopped_run),
        scratch_test(output_is_followed_until_the_user_scrolls),
        scratch_test(progress_has_an_estimate_and_the_model_streams),
        scratch_test(leaving_a_live_run_takes_two_keys),
        scratch_test(the_palette_and_the_mouse_work),
        scratch_test(an_ascii_screen_is_ascii),
        scratch_test(no_sequence_of_keys_breaks_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
