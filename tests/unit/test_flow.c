/* The parts of the flow that need no interpreter: texts, plans, and the tree of revisions. */
#include "check/promise.h"
#include "support.h"

#include "base/fs.h"
#include "base/markdown.h"
#include "flow/report/report.h"
#include "flow/session/draft.h"
#include "flow/session/plan.h"
#include "flow/session/requirements.h"
#include "flow/session/view.h"
#include "suite/text/fingerprint.h"
#include "suite/text/pieces.h"
#include "suite/text/statements.h"

#define FIRST                                                                                     \
    "# why\n@mark(\n    1,\n)\ndef test_a(x):\n    s = '''\ndef test_fake():\n'''\n\n    assert " \
    "s\n"
#define SECOND                                                                                     \
    "class TestB:\n    def test_c(self):\n        assert 1\n\n    async def test_d(self):\n      " \
    "  assert 2\n"

static void tests_are_found_past_strings_and_brackets(void **state)
{
    (void)state;
    struct tn_strvec names = {0};
    tn_pieces_tests(FIRST "\n\n" SECOND "\ndef helper():\n    pass\n", &names);
    assert_text_take(tn_strvec_join(&names, " "), "test_a TestB::test_c TestB::test_d");
    tn_strvec_release(&names);
}

static void a_test_is_changed_and_no_other_byte(void **state)
{
    (void)state;
    const char *text = FIRST "\n\n" SECOND;
    assert_text_take(tn_pieces_remove(text, "test_a[1-x::y]"), SECOND);
    assert_text_take(tn_pieces_replace(text, "test_a", "pass\n"), "pass\n\n\n" SECOND);
    assert_null(tn_pieces_remove(text, "test_fake"));
    char *shorter = tn_pieces_remove(text, "TestB::test_d");
    assert_string_equal(shorter,
                        FIRST "\n\nclass TestB:\n    def test_c(self):\n        assert 1\n");
    assert_text_take(tn_pieces_remove(shorter, "TestB::test_c"), FIRST);
    free(shorter);
    char *marked = tn_pieces_decorate(text, "TestB::test_d", "@skip");
    assert_contains(marked, "\n\n    @skip\n    async def test_d");
    free(marked);
}

static void headers_merge_in_a_working_order(void **state)
{
    (void)state;
    const char *old = "\"\"\"Old.\"\"\"\nimport sys\nsys.path.insert(0, 'a')\nfrom m import "
                      "b\n\n\ndef same():\n    return 1\n";
    const char *more = "\"\"\"New.\"\"\"\nimport os\nimport sys\nsys.path.insert(0, 'a')\n"
                       "from m import (\n    a,  # (x)\n    b,\n)\nimport late\n\n\ndef same():\n  "
                       "  return 2\n\n\n"
                       "def other():\n    pass\n";
    char *merged = tn_pieces_merge(old, more, true);
    assert_string_equal(merged,
                        "\"\"\"Old.\"\"\"\nimport os\nimport sys\nsys.path.insert(0, 'a')\n"
                        "from m import a, b\nimport late\n\n\ndef same():\n    return 1\n\n\n"
                        "def other():\n    pass\n");
    assert_text_take(tn_pieces_merge(merged, more, true), merged);
    assert_text_take(tn_pieces_merge("'Doc.'\n\nimport b\n", "import a\n", true),
                     "'Doc.'\n\nimport a\nimport b\n");
    free(merged);
}

#define FIXTURE(name, body) "@pytest.fixture(autouse=True)\ndef " name "():\n" body

static void a_fixture_that_does_more_never_takes_away_what_the_old_one_did(void **state)
{
    (void)state;
    const char *old = FIXTURE("isolated", "    a()\n    b()\n");
    const char *more = FIXTURE("isolated", "    a()\n    c()\n    b()\n");
    assert_text_take(tn_pieces_merge(old, FIXTURE("isolated", "    b()\n"), true), old);
    assert_text_take(tn_pieces_merge(old, more, true), more);
    assert_text_take(tn_pieces_merge(old, FIXTURE("isolated", "    c()\n"), true),
                     FIXTURE("isolated", "    a()\n    b()\n\n\n")
                         FIXTURE("isolated_2", "    c()\n"));
    char *both = tn_pieces_merge(old, more, false);
    assert_true(tn_starts_with(both, old));
    assert_text_take(tn_pieces_merge(both, more, false), both);
    free(both);
}

#define ROWS(rows) "@pytest.mark.parametrize('x', [\n" rows "])\ndef test_r(x):\n    assert f(x)\n"
#define ROW_A "    pytest.param(')', id=\"a\"),\n"
#define ROW_AB "    pytest.param(\n        (1, 2), id='ab'\n    ),\n"

static void a_row_is_taken_out_by_its_id(void **state)
{
    (void)state;
    assert_text_take(tn_pieces_remove_row(ROWS(ROW_A ROW_AB), "test_r[a]"), ROWS(ROW_AB));
    assert_text_take(tn_pieces_remove_row(ROWS(ROW_A ROW_AB), "test_r[ab]"), ROWS(ROW_A));
    assert_text_take(tn_pieces_remove_row(ROWS(ROW_A), "test_r[a]"), "");
    assert_null(tn_pieces_remove_row(ROWS(ROW_A), "test_r[b]"));
}

#define GRADE(row)                                                                             \
    "@pytest.mark.parametrize('x, expected', [\n    pytest.param(1, 'a', id='one'),\n    " row \
    ",\n])\ndef test_g(x, expected):\n    result = g(x=x)\n    assert result.x == expected\n"

static void a_row_takes_the_values_of_a_plain_test_of_its_shape(void **state)
{
    (void)state;
    const char *old = GRADE("pytest.param(2, 'b', id='two')");
    const char *plain = "def test_h():\n    result = g(x=2)\n    assert result.x == ['),', 3]\n";
    assert_text_take(tn_pieces_update_row(old, "test_g[two]", plain),
                     GRADE("pytest.param(2, ['),', 3], id='two')"));
    assert_null(tn_pieces_update_row(old, "test_g[three]", plain));
    static const char *const misfits[] = {
        "def test_h():\n    result = g(x=2)\n    assert result.x is None\n",
        "def test_h():\n    result = g(x=2)\n    assert result.x == result\n",
        "def test_h():\n    result = g(x=2)\n    assert result.x == 1\n    assert result.y\n",
        "@pytest.mark.xfail\ndef test_h():\n    result = g(x=2)\n    assert result.x == 1\n",
        "def test_h():\n    result = g(",
        ""};
    for (size_t i = 0; i < TN_COUNT(misfits); i++)
        assert_null(tn_pieces_update_row(old, "test_g[two]", misfits[i]));
}

static void a_mended_test_loses_its_mark_alone(void **state)
{
    (void)state;
    const char *text = "# why\n@slow\n# defect\n@pytest.mark.xfail(\n    strict=True\n)\n"
                       "def test_a():\n    assert f()\n\n\n"
                       "@pytest.mark.xfail\ndef test_b():\n    f()\n";
    assert_text_take(tn_pieces_without_xfail(text, "test_a"),
                     "# why\n@slow\ndef test_a():\n    assert f()\n");
    assert_null(tn_pieces_without_xfail(text, "test_b"));
}

static void a_repair_takes_out_the_one_recorded_assertion_that_failed(void **state)
{
    (void)state;
    struct tn_draft draft = {.entries = cJSON_CreateObject()};
    tn_draft_propose(&draft, "CASE_01",
                     "def test_a():\n    r = f()\n    assert r[0] == 1\n"
                     "    assert r[0] == (\n        12\n    )\n    assert r > 0\n",
                     "search");
    cJSON *specified = tn_json_set_array(tn_draft_test(&draft, "CASE_01", "test_a"), "specified");
    tn_json_push_int(specified, tn_fingerprint_of_code("assert r > 0"));
    assert_false(tn_draft_weaken(&draft, "CASE_01", "test_a", "assert r > 0"));
    assert_false(tn_draft_weaken(&draft, "CASE_01", "test_a", "r = f()"));
    char *failed = tn_logical_line_at(tn_draft_body(&draft, "CASE_01"), 5);
    assert_true(tn_draft_weaken(&draft, "CASE_01", "test_a", failed));
    assert_string_equal(tn_draft_body(&draft, "CASE_01"),
                        "def test_a():\n    r = f()\n    assert r[0] == 1\n    assert r > 0\n");
    assert_null(
        tn_pieces_remove_assertion("def test_a():\n    assert f()\n", "test_a", "assert f()"));
    free(failed);
    tn_draft_release(&draft);
}

static void imports_that_nothing_uses_are_trimmed(void **state)
{
    (void)state;
    const char *header =
        "import queue\nimport sys\nimport a.b\nimport c  # for its effect\n\nimport numpy as np\n\n"
        "sys.exit\nfrom m import f, g as h, unused\n";
    assert_text_take(tn_pieces_trim_imports(header, "f(h, queues, my_np)", NULL),
                     "import sys\nimport a.b\nimport c  # for its effect\n\nsys.exit\nfrom m "
                     "import f, g as h\n");
}

static void requirements_are_read_as_people_type_them(void **state)
{
    (void)state;
    struct tn_requirement_list list = {0};
    struct tn_err err;
    int line = 0;
    char *text = tn_requirements_tidy(
        "\xEF\xBB\xBF## `f`\r\n\r\n* **r4:** Uses `len(x)`\r\n  `x: rank 2..5`\r\n"
        "\r\nA plain remark\r\n# Mine\r\n1. `skip: Timer`\r\n"
        "```\r\n- R4 quoted\r\n```\r\n- R2 `skip: g` (model)\r\n");
    assert_ok(tn_requirements_parse(text, NULL, &list, &line, &err), &err);
    assert_int_equal(list.len, 3);
    assert_string_equal(list.items[0].id, "R4");
    assert_string_equal(list.items[0].callable, "f");
    assert_text_take(tn_strvec_join(&list.items[0].clauses, "|"), "x: rank 2..5");
    assert_string_equal(list.items[1].id, "R5");
    assert_null(list.items[1].callable);
    assert_true(tn_requirements_skip(&list, "Timer.start"));
    assert_false(tn_requirements_skip(&list, "Timers"));
    assert_false(tn_requirements_skip(&list, "g"));
    tn_requirements_release(&list);
    free(text);
}

static void a_bad_requirement_is_named_with_its_line(void **state)
{
    (void)state;
    static const char *const cases[][2] = {{"- R1 a\n- r1 b\n", "call one of them R2"},
                                           {"\n- R1 `x: rank 2\n", "closing backtick"},
                                           {"\n- R1 `x: rnak 2`\n", "rank"}};
    for (size_t i = 0; i < TN_COUNT(cases); i++) {
        struct tn_requirement_list list = {0};
        struct tn_err err;
        int line = 0;
        assert_fails(tn_requirements_parse(cases[i][0], NULL, &list, &line, &err), &err, TN_EINPUT,
                     cases[i][1]);
        assert_int_equal(line, 2);
        tn_requirements_release(&list);
    }
}

static void a_plan_is_read_in_any_letter_case_or_refused_by_line(void **state)
{
    (void)state;
    static const char *const bad[][2] = {
        {"{\"cases\": [],\n\"smoke_set\": [,]}", "line 2"},
        {"{\"cases\": [],\n\"smokeset\": [], \"deferred_set\": []}", "did you mean \"smoke_set\""},
        {"{\"cases\": [],\n\"smoke_set\": [\"CASE_09\"], \"deferred_set\": []}", "CASE_09"},
        {"{\"cases\": [{\"block_id\": \"CASE_01\"},\n{\"block_id\": \"case_01\"}]}", "two cases"},
        {"{\"cases\": [{\"block_id\": \"CASE_01\"}], \"smoke_set\": "
         "[\"CASE_01\"],\n\"deferred_set\": [\"CASE_01\"]}",
         "both"}};
    struct tn_err err;
    cJSON *plan = NULL;
    int line = 0;
    for (size_t i = 0; i < TN_COUNT(bad); i++) {
        assert_fails(tn_plan_parse(bad[i][0], &plan, &line, &err), &err, TN_EINPUT, bad[i][1]);
        assert_int_equal(line, 2);
    }
    assert_ok(tn_plan_parse("\xEF\xBB\xBF{\"Cases\": [{\"Block_ID\": \"case_03\"}],\r\n"
                            "\"SMOKE_SET\": [\"Case_03\"], \"deferred_set\": []}",
                            &plan, &line, &err),
              &err);
    assert_int_equal(tn_plan_set_of(plan, "CASE_03"), TN_SET_SMOKE);
    assert_string_equal(tn_case_id(tn_plan_add(plan, 0, "f", "f", "", "search")), "CASE_04");
    cJSON_Delete(plan);
}

static void markdown_keeps_text_as_text(void **state)
{
    (void)state;
    struct tn_buf out = {0};
    tn_markdown_code(&out, "a ``b``\n  c");
    tn_markdown_line(&out, " <b> x < 1\n# no heading");
    assert_text_take(tn_buf_detach(&out), "``` a ``b`` c ```\\<b> x < 1 # no heading");
}

/* A session that waits at the blocks checkpoint, with one block proposed. */
static struct tn_session *session_under_review(struct tn_db **db)
{
    struct tn_err err;
    struct tn_session *session = NULL;
    assert_ok(tn_db_open("workspace", db, &err), &err);
    assert_ok(tn_session_create(*db, "m.py", "m", &session, &err), &err);
    tn_json_set_str(session->options, "mode", "interactive");
    tn_names_add(tn_json_set_array(session->options, "stops"), "blocks");
    struct tn_change change = {.author = "supervisor", .action = "proceed"};
    tn_change_go(&change, TN_STAGE_GENERATE, TN_CHECKPOINT_NONE);
    assert_ok(tn_session_commit(session, &change, &err), &err);

    struct tn_draft draft;
    assert_ok(tn_draft_load(session, &draft, &err), &err);
    tn_draft_propose(&draft, "CASE_01", "def test_a():\n    assert f()\n", "search");
    tn_draft_store(&draft, &change);
    tn_change_go(&change, TN_STAGE_EXECUTE, TN_CHECKPOINT_BLOCKS);
    assert_ok(tn_session_commit(session, &change, &err), &err);
    tn_draft_release(&draft);
    tn_change_release(&change);
    return session;
}

static tn_rc give(struct tn_session *session, tn_session_command *command, const char *args,
                  struct tn_err *err)
{
    cJSON *parsed = parse_json(args), *result = cJSON_CreateObject();
    tn_rc rc = command(session, parsed, result, err);
    cJSON_Delete(parsed);
    cJSON_Delete(result);
    return rc;
}

static void undo_and_forward_move_the_head_and_the_plain_files(void **state)
{
    (void)state;
    struct tn_err err;
    struct tn_db *db = NULL;
    struct tn_session *session = session_under_review(&db);
    char *path = tn_session_path(session, TN_ARTIFACT_SUITE);
    assert_fails(give(session, tn_steer_undo, "{}", &err), &err, TN_EINPUT, "nothing of yours");

    assert_ok(give(session, tn_steer_reject, "{\"block\": \"CASE_01\"}", &err), &err);
    assert_false(tn_fs_exists(path));
    assert_int_equal(tn_session_waiting_at(session), TN_CHECKPOINT_NONE);
    assert_ok(give(session, tn_steer_undo, "{}", &err), &err);
    assert_true(tn_fs_exists(path));
    assert_int_equal(tn_session_waiting_at(session), TN_CHECKPOINT_BLOCKS);

    assert_ok(give(session, tn_steer_back, "{\"stage\": \"Generate\"}", &err), &err);
    assert_int_equal(tn_state_stage(session->state), TN_STAGE_GENERATE);
    assert_fails(give(session, tn_steer_back, "{\"stage\": \"report\"}", &err), &err, TN_EINPUT,
                 "yet");
    assert_ok(give(session, tn_steer_undo, "{}", &err), &err);
    assert_int_equal(session->head, 2);
    assert_ok(give(session, tn_steer_forward, "{}", &err), &err);
    assert_int_equal(session->head, 4);
    free(path);
    tn_session_free(session);
    tn_db_close(db);
}

static void only_one_holder_may_change_a_session(void **state)
{
    (void)state;
    struct tn_err err;
    struct tn_db *db = NULL;
    struct tn_session *first = session_under_review(&db), *second = NULL;
    assert_ok(tn_session_open(db, NULL, &second, &err), &err);
    assert_fails(tn_session_lock(second, &err), &err, TN_EINPUT, "another tenon");
    assert_ok(give(first, tn_steer_approve, "{}", &err), &err);
    tn_session_free(first);
    assert_ok(tn_session_lock(second, &err), &err);
    assert_int_equal(second->head, 3);
    tn_session_free(second);
    tn_db_close(db);
}

static void reformatting_a_file_does_not_make_its_blocks_the_developers(void **state)
{
    (void)state;
    struct tn_err err;
    struct tn_db *db = NULL;
    struct tn_session *session = session_under_review(&db);
    char *path = tn_session_path(session, TN_ARTIFACT_SUITE);
    const char *const bodies[][2] = {{"assert f( )", "search"}, {"assert g()", "developer"}};
    for (size_t i = 0; i < TN_COUNT(bodies); i++) {
        char *text = tn_format("# ==== BLOCK:CASE_01 START ====\r\ndef test_a():\r\n    %s\r\n\r\n"
                               "# ==== BLOCK:CASE_01 END ====\r\n",
                               bodies[i][0]);
        struct tn_draft draft;
        write_file(path, text);
        assert_ok(tn_steer_take_edited_files(session, &err), &err);
        assert_ok(tn_draft_load(session, &draft, &err), &err);
        assert_contains(tn_draft_body(&draft, "CASE_01"), bodies[i][0]);
        assert_string_equal(tn_draft_author(&draft, "CASE_01"), bodies[i][1]);
        tn_draft_release(&draft);
        free(text);
    }
    write_file(path, "\n# ==== BLOCK:CASE_01 END ====\n");
    assert_fails(tn_steer_take_edited_files(session, &err), &err, TN_EINPUT, "suite.py:2");
    free(path);
    tn_session_free(session);
    tn_db_close(db);
}

static void an_unfinished_session_has_a_report_in_every_format(void **state)
{
    (void)state;
    static const char *const formats[][2] = {{"md", "Status: interrupted"},
                                             {"html", "badge interrupted"},
                                             {"json", "\"interrupted\""},
                                             {"junit", "tests=\"0\""},
                                             {"cobertura", "<coverage"}};
    struct tn_err err;
    struct tn_db *db = NULL;
    struct tn_session *session = session_under_review(&db);
    for (size_t i = 0; i < TN_COUNT(formats); i++) {
        char *text = NULL;
        assert_ok(tn_report_render(session, formats[i][0], &text, &err), &err);
        assert_contains(text, formats[i][1]);
        free(text);
    }
    tn_session_free(session);
    tn_db_close(db);
}

static void assert_sentences(const char *doc, const char *expected)
{
    struct tn_excerpts sentences = {0};
    struct tn_buf joined = {0};
    tn_docstring_sentences(doc, &sentences);
    TN_EACH (struct tn_excerpt, sentence, &sentences) {
        tn_buf_printf(&joined, "%s|", sentence->text);
        assert_contains(doc, sentence->detail);
        free(sentence->text);
        free(sentence->detail);
    }
    assert_text_take(tn_buf_detach(&joined), expected);
    TN_VEC_RELEASE(&sentences);
}

static void a_docstring_is_cut_into_its_promises(void **state)
{
    (void)state;
    assert_sentences("Sort the values, e.g. Names. The\ninput stays as it is\n\nArgs:\n"
                     "    x: what is to be sorted.\n\nReturns:\n    A new\n    list.\n\nRaises:\n"
                     "    KeyError: if one\n        is missing.\n    OSError: if it is closed.\n\n"
                     "It is stable too.\n>>> sort([2, 1])\n[1, 2] and more\n",
                     "Sort the values, e.g. Names.|The input stays as it is.|Returns: A new list.|"
                     "Raises KeyError: if one is missing.|Raises OSError: if it is closed.|"
                     "It is stable too.|");
    assert_sentences(
        "Compute the mean.\n\nParameters\n----------\nx : array\n    The numbers to use.\n\n"
        "Returns\n-------\nm : float\n    Their mean.\n\nRaises\n------\nValueError\n"
        "    If x is empty.\n\nSee Also\n--------\nmedian : the middle one\n",
        "Compute the mean.|Returns: Their mean.|Raises ValueError: If x is empty.|");
    assert_sentences("Find a key, like so::\n\n    find(a, b) + c\n\n.. math::\n    a = b + c\n\n"
                     ":param key: what to\n    look for here\n:returns: its place\n:rtype: int\n"
                     ":raises KeyError: if it is absent\n\nSee https://example.org for more.",
                     "Find a key, like so.|Returns: its place.|Raises KeyError: if it is absent.|");
    assert_sentences("", "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_docstring_is_cut_into_its_promises),
        cmocka_unit_test(tests_are_found_past_strings_and_brackets),
        cmocka_unit_test(a_test_is_changed_and_no_other_byte),
        cmocka_unit_test(headers_merge_in_a_working_order),
        cmocka_unit_test(a_fixture_that_does_more_never_takes_away_what_the_old_one_did),
        cmocka_unit_test(a_row_is_taken_out_by_its_id),
        cmocka_unit_test(a_mended_test_loses_its_mark_alone),
        cmocka_unit_test(a_row_takes_the_values_of_a_plain_test_of_its_shape),
        cmocka_unit_test(a_repair_takes_out_the_one_recorded_assertion_that_failed),
        cmocka_unit_test(imports_that_nothing_uses_are_trimmed),
        cmocka_unit_test(requirements_are_read_as_people_type_them),
        cmocka_unit_test(a_bad_requirement_is_named_with_its_line),
        cmocka_unit_test(a_plan_is_read_in_any_letter_case_or_refused_by_line),
        cmocka_unit_test(markdown_keeps_text_as_text),
        scratch_test(undo_and_forward_move_the_head_and_the_plain_files),
        scratch_test(only_one_holder_may_change_a_session),
        scratch_test(reformatting_a_file_does_not_make_its_blocks_the_developers),
        scratch_test(an_unfinished_session_has_a_report_in_every_format),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
