/* Reading laws, finding their promises, and the screen of a check. */
#include "base/text.h"
#include "check/checker.h"
#include "check/promise.h"
#include "rig.h"

static tn_rc read_own(struct tn_laws *laws, const char *text, struct tn_err *err)
{
    struct tn_yaml *file = NULL;
    TN_TRY(tn_laws_load(laws, NULL, err));
    TN_TRY(tn_yaml_parse("laws.yaml", text, strlen(text), &file, err));
    tn_rc rc = tn_laws_read(laws, file, true, err);
    tn_yaml_free(file);
    return rc;
}

static void a_bad_law_is_refused_with_its_line(void **state)
{
    static const char *const rows[][2] = {
        {"laws:\n- {name: a}", "laws.yaml:2: a needs one of expect, reference and check"},
        {"laws:\n- {name: A b, expect: x}", "laws.yaml:2: a law needs a name"},
        {"laws:\n- {name: a, expect: x, for: '('}", "laws.yaml:2: for is no regular expression"},
        {"laws:\n- {name: a, expect: x, on: calls}", "laws.yaml:2: on is function"},
        {"laws:\n- {name: a, expects: x}", "laws.yaml:2"},
        {"off:\n- {law: layout}", "laws.yaml:2: say why"},
        {"off:\n- {law: layuot, reason: x}", "there is no law \"layuot\""},
        {"laws: {name: a}", "laws.yaml:1"},
    };
    (void)state;
    for (size_t i = 0; i < TN_COUNT(rows); i++) {
        struct tn_laws laws = {0};
        struct tn_err err;
        assert_int_equal(read_own(&laws, rows[i][0], &err), TN_EINPUT);
        assert_contains(err.text, rows[i][1]);
        tn_laws_release(&laws);
    }
}

static void a_law_is_off_for_whole_names_alone(void **state)
{
    struct tn_laws laws = {0};
    struct tn_err err;
    (void)state;
    assert_int_equal(read_own(&laws, "off:\n- {law: layout, for: [flat, Pool], reason: why}", &err),
                     TN_OK);
    assert_string_equal(tn_laws_exemption(&laws, "layout", "a.b.flat"), "why");
    assert_string_equal(tn_laws_exemption(&laws, "layout", "a.Pool.forward"), "why");
    assert_null(tn_laws_exemption(&laws, "layout", "a.b.deflat"));
    assert_null(tn_laws_exemption(&laws, "finite", "a.b.flat"));
    assert_int_equal(tn_laws_choose(&laws, "no-such", &err), TN_EINPUT);
    tn_laws_release(&laws);
}

static void counterparts_are_found_by_name(void **state)
{
    static const char *const pairs[][2] = {
        {"rgb_to_hsv", "hsv_to_rgb"}, {"mat2quat", "quat2mat"}, {"b64encode", "b64decode"},
        {"pack_bits", "unpack_bits"}, {"catalog", "cataexp"},
    };
    struct tn_laws laws = {0};
    struct tn_err err;
    (void)state;
    assert_int_equal(tn_laws_load(&laws, NULL, &err), TN_OK);
    for (size_t i = 0; i < TN_COUNT(pairs); i++) {
        struct tn_callable one = {(char *)pairs[i][0]}, other = {(char *)pairs[i][1]};
        struct tn_callable *both[] = {&one, &other};
        struct tn_facts facts = {.callables = {both, 2}};
        bool found = false;
        TN_EACH (struct tn_law *, law, &laws.all)
            found |= tn_law_partner(*law, &facts, &one) == &other;
        assert_int_equal(found, i + 1 < TN_COUNT(pairs));
    }
    tn_laws_release(&laws);
}

static void a_promise_may_span_lines_and_is_no_example(void **state)
{
    static const char source[] = "x = 1\ndef f(a):\n    \"\"\"Sorts.\n\n    The list is\n"
                                 "    left unchanged.\n    \"\"\"\n";
    struct tn_callable f = {"f", .line = 2, .last_line = 7,
                            .doc = "Sorts.\n\nThe list is\nleft unchanged."};
    struct tn_laws laws = {0};
    struct tn_err err;
    (void)state;
    assert_int_equal(tn_laws_load(&laws, NULL, &err), TN_OK);
    const regex_t *promise = tn_laws_find(&laws, "arguments-unchanged")->promise;
    char *quote = tn_docstring_match(&f, promise);
    assert_int_equal(tn_promise_line(source, &f, quote), 5);
    free(quote);
    f.doc = "Sorts.\n\n>>> f(a)  # a is left unchanged\n";
    assert_null(tn_docstring_match(&f, promise));
    tn_laws_release(&laws);
}

#define FINDING                                                                             \
    "{'id':'efbf83da1f','kind':'law','api':'stats.median','law':'arguments-unchanged',"     \
    "'verdict':'defect','claim':'it changes its argument values','input':'median([3, 2])'," \
    "'got':'values == [2, 3]','expected':'values == [3, 2]','promised_by':'stats.py:2',"    \
    "'promise':'The list is left unchanged.','file':'stats.py','line':1"

static void the_table_leads_to_a_finding_and_its_replay(void **state)
{
    struct rig *rig = rig_new();
    (void)state;
    rig_answer(rig, "findings.get", "{'finding':" FINDING "},'script':'print(1)'}");
    rig_open(rig, "check", "check", "{'sources':['stats.py']}");
    rig_event(rig, "{'type':'check.finding','finding':" FINDING "}}");
    rig_event(rig, "{'type':'check.module','target':'stats.py','done':true,'callables':["
                   "{'name':'load','cases':0,'unchecked':'no valid call was found','laws':[]},"
                   "{'name':'median','cases':212,'line':1,'laws':["
                   "{'law':'repeatable','family':'callables','state':'held','held':40},"
                   "{'law':'layout','family':'arrays','state':'off','reason':'switched off: no'},"
                   "{'law':'arguments-unchanged','family':'callables','state':'defect',"
                   "'finding':'efbf83da1f'}]}]}");
    rig_end_job(rig, "{'exit_code':1}");
    assert_screen(rig, "check");
    rig_keys(rig, "Enter i");
    assert_contains(rig_screen(rig), "print(1)");

    rig_answer(rig, "findings.replay", "{'replays':[{'status':'fixed','output':''}]}");
    rig_answer(rig, "findings.get", "{'finding':" FINDING ",'replay':'fixed'}}");
    rig_keys(rig, "r");
    assert_contains(rig_screen(rig), "The bug is gone");
    rig_keys(rig, "Esc");
    assert_contains(rig_screen(rig), "0 bugs");
    rig_keys(rig, "Esc k");
    assert_contains(rig_screen(rig), "no valid call was found");
    rig_free(rig);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_bad_law_is_refused_with_its_line),
        cmocka_unit_test(a_law_is_off_for_whole_names_alone),
        cmocka_unit_test(counterparts_are_found_by_name),
        cmocka_unit_test(a_promise_may_span_lines_and_is_no_example),
        scratch_test(the_table_leads_to_a_finding_and_its_replay),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
