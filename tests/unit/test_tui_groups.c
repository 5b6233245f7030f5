#include "rig.h"

#define API(library, status, ran)                                          \
    "{'library': '" library "', 'api': '" library ".f', 'call': '" library \
    ".f(x)', 'status': '" status "', 'ran': " #ran "}"
#define GROUP(name, status, apis)                                          \
    "{'key': '" name "/special/1', 'name': '" name "', 'status': '" status \
    "', 'confidence': 'high', 'confidence_score': 0.93,"                   \
    " 'grounds': ['name: 2 of 2 have it'], 'apis': [" apis "]}"

static const char groups[] = "{'groups': [" GROUP(
    "erf", "PASS",
    API("numpy", "PASS", true) "," API("torch", "PASS", true) "," API(
        "torch", "ERROR",
        false)) "," GROUP("norm.pdf", "DIFF",
                          API("numpy", "PASS", true) "," API("jax", "DIFF", true) "," API(
                              "tensorflow", "ERROR",
                              false)) "," GROUP("zeta", "SKIP", API("torch", "SKIP", false)) "]}";

static void groups_are_listed_by_library_and_fuzzed(void **state)
{
    (void)state;
    struct rig *rig = rig_new();
    rig_answer(rig, "diff.groups", groups);
    rig_open(rig, "groups", NULL, "{'libs': 'numpy,jax'}");
    rig_event(rig, "{'type': 'group_fuzzed', 'key_text': 'erf/special/1', 'iterations': 9, "
                   "'final_state': 'PASS', 'counts': {'PASS': 9},"
                   "'findings': [{'id': 'ab12', 'library': 'torch', 'api': 'torch.f', 'dtype': "
                   "'float32', 'mode': 'grad', 'verdict': 'defect', 'bug': true}]}");
    assert_screen(rig, "groups");
    rig_keys(rig, "d");
    assert_lacks(rig_screen(rig), "zeta");
    rig_keys(rig, "j z");
    assert_contains(rig_sent(rig, "diff.fuzz"), "^norm[.]pdf$");
    assert_contains(rig_sent(rig, "diff.fuzz"), "numpy,jax");
    rig_free(rig);
}

static void groups_appear_as_they_are_matched(void **state)
{
    (void)state;
    struct rig *rig = rig_new();
    rig_open(rig, "groups", NULL, "{}");
    assert_contains(rig_screen(rig), "No groups yet. Press m");
    rig_keys(rig, "z");
    assert_string_equal(rig_sent(rig, "diff.fuzz"), "");
    rig_event(rig, "{'type': 'group_matched', 'group': " GROUP("erf", "PASS",
                                                               API("jax", "PASS", true)) "}");
    rig_event(rig, "{'type': 'group_matched', 'group': " GROUP("erf", "DIFF",
                                                               API("jax", "DIFF", true)) "}");
    assert_contains(rig_screen(rig), "0 PASS  1 DIFF");
    assert_contains(rig_screen(rig), "DIFF  jax.f(x)");
    rig_free(rig);
}

static void a_groups_state_agrees_with_its_libraries_and_its_bugs(void **state)
{
    (void)state;
    struct rig *rig = rig_new();
    rig_answer(rig, "diff.groups", groups);
    rig_open(rig, "groups", NULL, "{}");
    rig_event(rig, "{'type': 'group_fuzzed', 'key_text': 'erf/special/1', 'final_state': 'DIFF',"
                   "'library_states': {'numpy': 'DIFF', 'torch': 'DIFF'}, 'findings': []}");
    assert_contains(rig_screen(rig), "DIFF       0.93 DIFF  DIFF");
    assert_contains(rig_screen(rig), "none was shown to be wrong");
    rig_event(rig, "{'type': 'group_fuzzed', 'key_text': 'zeta/special/1', 'final_state': 'SKIP',"
                   "'findings': [{'library': 'torch', 'verdict': 'defect', 'bug': true}]}");
    rig_keys(rig, "G");
    assert_contains(rig_screen(rig), "DIFF     1 0.93 ·     DIFF");
    assert_contains(rig_screen(rig), "No second library ran");
    rig_keys(rig, "b");
    assert_contains(rig_sent(rig, "findings.list"), "zeta/special/1");
    rig_free(rig);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(groups_are_listed_by_library_and_fuzzed),
        scratch_test(groups_appear_as_they_are_matched),
        scratch_test(a_groups_state_agrees_with_its_libraries_and_its_bugs),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
