#include "support.h"

#include "findings/baseline.h"
#include "findings/export.h"
#include "findings/source.h"

static struct tn_err err;

static const struct tn_finding CHANGE = {
    .kind = "change",
    .api = "text.stem",
    .law = "same-result",
    .verdict = "changed",
    .claim = "it gave 'text', and now gives 'te'",
    .input = "stem('text.txt')",
    .got = "'te'",
    .expected = "'text'",
    .code = "from text import stem\nassert stem('text.txt') == 'text'\n",
};

static cJSON *add(struct tn_db *db, const char *root, struct tn_finding finding)
{
    struct tn_target *target = NULL;
    cJSON *stored = NULL;
    write_file("text.py", "def stem(name):\n    return name.rstrip('.txt')\n");
    assert_ok(
        tn_target_resolve("text.py", &(struct tn_target_options){root}, NULL, NULL, &target, &err),
        &err);
    assert_ok(tn_findings_add(db, &finding, target, &stored, &err), &err);
    tn_target_free(target);
    return stored;
}

static int64_t count(struct tn_db *db, struct tn_finding_filter filter)
{
    cJSON *rows = NULL;
    int64_t total = 0;
    assert_ok(tn_finding_source_list(&(struct tn_finding_source){db}, &filter, &rows, &total, &err),
              &err);
    cJSON_Delete(rows);
    return total;
}

static void found_again_it_keeps_its_id_number_and_mark(void **state)
{
    struct tn_db *db = NULL;
    assert_ok(tn_db_open("ws", &db, &err), &err);
    cJSON *first = add(db, *state, CHANGE);
    const char *id = tn_json_str(first, "id", "");
    assert_string_equal(id, "8c17f9928f"); /* baselines hold it */
    assert_ok(tn_store_finding_mark(db, id, "known", NULL, &err), &err);

    struct tn_finding other_input = CHANGE;
    other_input.input = "stem('t.txt')";
    cJSON *again = add(db, *state, other_input);
    assert_string_equal(tn_json_str(again, "id", ""), id);
    assert_int_equal(tn_json_int(again, "number", 0), 1);
    assert_string_equal(tn_json_str(again, "mark", ""), "known");
    char *script = read_file(tn_json_str(again, "repro", ""));
    assert_contains(script, "stem('t.txt')");
    free(script);
    cJSON_Delete(again);
    cJSON_Delete(first);
    tn_db_close(db);
}

static void a_change_is_a_bug_and_a_question_is_only_reported(void **state)
{
    struct tn_db *db = NULL;
    assert_ok(tn_db_open("ws", &db, &err), &err);
    struct tn_finding law = CHANGE;
    law.kind = "law";
    law.verdict = "question";
    cJSON *change = add(db, *state, CHANGE);
    cJSON *question = add(db, *state, law);
    assert_true(tn_baseline_is_new(&(struct tn_baseline){0}, change));
    assert_false(tn_baseline_is_new(&(struct tn_baseline){0}, question));
    assert_int_equal(count(db, (struct tn_finding_filter){.verdict = "reported"}), 2);
    assert_int_equal(count(db, (struct tn_finding_filter){.verdict = "bug"}), 1);
    assert_int_equal(count(db, (struct tn_finding_filter){.kind = "law", .text = "same-"}), 1);
    assert_int_equal(count(db, (struct tn_finding_filter){.kind = "differential"}), 0);

    struct tn_strvec problems = {0};
    tn_finding_check(change, &problems);
    assert_int_equal(problems.len, 0);
    tn_json_set_str(change, "law", "another");
    tn_finding_check(change, &problems);
    assert_int_equal(problems.len, 1);
    tn_strvec_release(&problems);
    cJSON_Delete(question);
    cJSON_Delete(change);
    tn_db_close(db);
}

static void text_stays_text_in_a_script(void **state)
{
    struct tn_db *db = NULL;
    assert_ok(tn_db_open("ws", &db, &err), &err);
    struct tn_finding odd = CHANGE;
    odd.claim = odd.got = "one\nraise SystemExit\rraise SystemExit";
    odd.code = "x = '''a\\n'''\r";
    cJSON *stored = add(db, *state, odd);
    char *script = read_file(tn_json_str(stored, "repro", ""));
    assert_lacks(script, "\nraise SystemExit");
    assert_lacks(script, "\r");
    assert_contains(script, "x = \\'\\''a\\\\n\\'\\''\\x0d'''\n");
    free(script);
    cJSON_Delete(stored);
    tn_db_close(db);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(found_again_it_keeps_its_id_number_and_mark),
        scratch_test(a_change_is_a_bug_and_a_question_is_only_reported),
        scratch_test(text_stays_text_in_a_script),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
