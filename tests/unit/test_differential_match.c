/* Libraries, signatures, names and adapters: all of matching that needs no Python. */
#include "support.h"

#include "differential/group.h"
#include "differential/match/adapt.h"
#include "differential/match/candidates.h"

struct known {
    struct tn_libraries libraries;
    struct tn_catalogue *catalogue;
    struct tn_rules *rules;
    struct tn_apis apis;
};

static struct tn_yaml *yaml(const char *text)
{
    struct tn_err err;
    struct tn_yaml *document;
    assert_ok(tn_yaml_parse("own.yaml", text, strlen(text), &document, &err), &err);
    return document;
}

static int load(void **state)
{
    struct tn_err err;
    struct known *known = *state = TN_NEW(struct known);
    assert_ok(tn_libraries_load(&known->libraries, NULL, &err), &err);
    assert_ok(tn_catalogue_load(NULL, &known->catalogue, &err), &err);
    assert_ok(tn_rules_load(NULL, known->catalogue, &known->rules, &err), &err);
    return 0;
}

static int unload(void **state)
{
    struct known *known = *state;
    tn_apis_release(&known->apis);
    tn_rules_free(known->rules);
    tn_catalogue_free(known->catalogue);
    tn_libraries_release(&known->libraries);
    free(known);
    return 0;
}

static struct tn_api *add_api(struct known *known, const char *space, const char *name,
                              const char *parameters)
{
    cJSON *json = cJSON_CreateObject();
    tn_json_set_strf(json, "path", "%s.%s", space, name);
    tn_json_set_str(json, "namespace", space);
    tn_json_set_str(json, "module", space);
    tn_json_set_str(json, "parameters", parameters);
    struct tn_api *api = tn_api_from_json(json, tn_libraries_owner(&known->libraries, space));
    cJSON_Delete(json);
    TN_PUSH(&known->apis.all, api);
    return api;
}

/* The ways to call it, between " | ", or else the obstacle. */
static char *ways(struct known *known, const char *operation, const struct tn_api *api)
{
    struct tn_adaptation adaptation;
    struct tn_buf text = {0};
    tn_adapt(known->rules, tn_catalogue_find(known->catalogue, operation), api, &adaptation);
    TN_EACH (struct tn_adapter, way, &adaptation.ways)
        tn_buf_printf(&text, "%s%s", text.len ? " | " : "", way->expression);
    if (adaptation.obstacle)
        tn_buf_puts(&text, adaptation.obstacle);
    tn_adaptation_release(&adaptation);
    return tn_buf_detach(&text);
}

static char *from_doc(const char *doc)
{
    struct tn_signature signature = {0};
    struct tn_buf text = {0};
    if (!tn_signature_from_doc(&signature, "f", doc, false))
        tn_buf_puts(&text, "none");
    tn_signature_put(&text, &signature);
    tn_signature_release(&signature);
    return tn_buf_detach(&text);
}

static void signatures_are_read_from_docstrings(void **state)
{
    (void)state;
    assert_text_take(from_doc("f(input, dim=(0, 1), *, out=None) -> Tensor"),
                     "input, dim=..., *, out=...");
    assert_text_take(from_doc("\nlinalg.f(A: Tensor,\n  p: Union[int, str] = 'a,b)')"), "A, p=...");
    assert_text_take(from_doc("f(a, /, b[, c[, d]])"), "a, /, b, c=..., d=...");
    assert_text_take(from_doc("f(Tensor self, int n=2, \\*args)"), "self, n=..., ...");
    assert_text_take(from_doc("f(x, unclosed=["), "x, unclosed=...");
    assert_text_take(from_doc("Like g(x), or leaf(x)."), "none");
}

static void a_ufunc_takes_its_authors_names(void **state)
{
    struct known *known = *state;
    cJSON *facts = parse_json(
        "{\"path\": \"scipy.special.eval_chebyt\", \"module\": \"scipy.special\", \"inputs\": 2,"
        "\"doc\": \"eval_chebyt(x1, x2, /, out=None)\\n\\neval_chebyt(n, x, out=None)\\n\\nA "
        "polynomial.\"}");
    struct tn_api *api =
        tn_api_from_facts(facts, tn_libraries_find(&known->libraries, "scipy"), NULL);
    TN_PUSH(&known->apis.all, api);
    assert_string_equal(api->summary, "A polynomial.");
    assert_text_take(ways(known, "chebyshev_t", api),
                     "scipy.special.eval_chebyt(n, x) | scipy.special.eval_chebyt(x, n)");
    tn_json_set_str(facts, "path", "scipy.x(); import os");
    assert_null(tn_api_from_facts(facts, api->library, NULL));
    cJSON_Delete(facts);
}

static void calls_are_derived_from_roles(void **state)
{
    struct known *known = *state;
    assert_text_take(
        ways(known, "var", add_api(known, "torch", "v", "input, dim=1, *, correction=1, out")),
        "torch.v(x, dim=axis, correction=ddof)");
    assert_text_take(ways(known, "clip", add_api(known, "jax.lax", "c", "min, x, max")),
                     "jax.lax.c(low, x, high) | jax.lax.c(x, low, high)");
    assert_text_take(ways(known, "sum", add_api(known, "torch", "s", "input, *, dtype=None")),
                     "torch.s(x) | torch.s(x, axis)");
    assert_text_take(ways(known, "sin", add_api(known, "mxnet.numpy", "s", "x")),
                     "mxnet.numpy.s(x.as_np_ndarray())");
    assert_text_take(ways(known, "sin", add_api(known, "torch", "t", "x, table")),
                     "it needs a value for table");
    assert_text_take(ways(known, "hypot", add_api(known, "torch", "h", "x")),
                     "it takes fewer than 2 arrays");
    assert_text_take(ways(known, "sin", add_api(known, "torch", "u", NULL)), "torch.u(x)");
}

static void a_users_adapters_outrank_derivation(void **state)
{
    struct known *known = *state;
    struct tn_err err;
    const char *text = "cumsum: {torch.own: '$(x, @axis)[0]', 'torch.no*': {never: it is not}}";
    assert_ok(tn_rules_add_take(known->rules, yaml(text), &err), &err);
    assert_text_take(ways(known, "cumsum", add_api(known, "torch", "own", "t, dim")),
                     "torch.own(x, dim=axis)[0]");
    assert_text_take(ways(known, "cumsum", add_api(known, "torch", "nope", "t, dim")), "it is not");
    assert_string_equal(tn_rules_listed_for(known->rules, "torch.own", 0)->name, "cumsum");
    assert_fails(tn_rules_add_take(known->rules, yaml("cumsun: $(x)"), &err), &err, TN_EINPUT,
                 "did you mean cumsum");
    assert_fails(tn_rules_add_take(known->rules, yaml("\nsin: {torch: $(x)}"), &err), &err,
                 TN_EINPUT, "own.yaml:2");
    assert_fails(tn_rules_add_take(known->rules, yaml("sin: {a.b: [[x]]}"), &err), &err, TN_EINPUT,
                 "own.yaml:1");
}

static char *gathered(struct known *known, bool by_arity)
{
    struct tn_map candidates = {0};
    struct tn_buf text = {0};
    tn_candidates_gather(known->catalogue, known->rules, &known->apis, by_arity, &candidates);
    for (size_t i = 0; i < candidates.len; i++) {
        const struct tn_candidate *candidate = candidates.entries[i].value;
        tn_buf_printf(&text, "%s:%zu%s ", candidate->name, candidate->apis.len,
                      tn_candidate_is_testable(candidate) ? "" : "?");
    }
    tn_map_release(&candidates, tn_candidate_free);
    return tn_buf_detach(&text);
}

static void names_meet_and_false_friends_do_not(void **state)
{
    struct known *known = *state;
    add_api(known, "numpy", "arcsin", "x");
    add_api(known, "torch", "asin", "x, y");
    add_api(known, "torch", "asin_", "x");
    add_api(known, "numpy", "square", "x");
    add_api(known, "scipy.signal", "square", "t");
    add_api(known, "tensorflow", "reduce_OddThing_v2", "x");
    add_api(known, "paddle", "odd_thing", "x");
    add_api(known, "torch", "manual_seed", "x");
    add_api(known, "scipy.stats", "rice.pdf", "x");
    assert_text_take(gathered(known, false), "asin:2 square:1 square:1 odd_thing:2 rice.pdf:1? ");
    assert_text_take(gathered(known, true),
                     "asin:1 asin:1 square:1 square:1 odd_thing:2 rice.pdf:1? ");
}

static void a_library_can_be_added_twice(void **state)
{
    struct tn_libraries *libraries = &((struct known *)*state)->libraries;
    struct tn_err err;
    assert_int_equal(libraries->all.len, 10);
    const char *text = "torch-old: {like: torch, python: old/bin/python, compile: }\nmine: {}";
    assert_ok(tn_libraries_add_take(libraries, yaml(text), &err), &err);
    const struct tn_library *old = tn_libraries_find(libraries, "torch-old"),
                            *torch = tn_libraries_owner(libraries, "torch.sin");
    assert_string_equal(torch->name, "torch");
    assert_string_equal(old->module, "torch");
    assert_int_equal(old->namespaces.len, torch->namespaces.len);
    assert_null(old->compile);
    assert_int_not_equal(old->digest, torch->digest);
    assert_string_equal(tn_libraries_find(libraries, "mine")->namespaces.items[0].path, "mine");
    assert_null(tn_libraries_owner(libraries, "torchvision.ops"));

    static const char *const bad[][2] = {{"a: {like: troch}", "did you mean torch"},
                                         {"a: {namespace: [a]}", "namespaces"},
                                         {"a-b: {}", "module:"},
                                         {"a: {dtypes: [real]}", "no dtype"},
                                         {"a: {namespaces: ['a; b']}", "dotted"},
                                         {"a: {tensor: }", "cannot be empty"},
                                         {"a: {namespaces: a}", "as in [a]"},
                                         {"[a]", "own.yaml:1"}};
    for (size_t i = 0; i < TN_COUNT(bad); i++)
        assert_fails(tn_libraries_add_take(libraries, yaml(bad[i][0]), &err), &err, TN_EINPUT,
                     bad[i][1]);
}

static void a_program_has_only_what_its_call_needs(void **state)
{
    struct known *known = *state;
    struct tn_adaptation adaptation;
    tn_adapt(known->rules, tn_catalogue_find(known->catalogue, "var"),
             add_api(known, "torch", "v", "input, dim=0"), &adaptation);
    struct tn_api_call call = {adaptation.ways.items, TN_MODE_GRAD2, .options = {"0"}};
    struct tn_buf program = {0};
    tn_api_call_put_program(&program, &call);
    assert_true(tn_starts_with(program.data, "import torch\n\naxis = 0\n\n\n"));
    assert_contains(program.data,
                    "return gradient(lambda x: first(gradient(lambda x: call(x), x)), x)");
    assert_true(tn_api_call_possible(&call));
    call.options[1] = "1"; /* it has no parameter for ddof */
    assert_false(tn_api_call_possible(&call));
    tn_buf_release(&program);

    struct tn_group group = {"var/reduction/1", "var", adaptation.ways.items->operation,
                             .status = TN_GROUP_DIFF};
    TN_PUSH(&group.members, (struct tn_member){*adaptation.ways.items, .ran = true});
    cJSON *json = tn_group_to_json(&group);
    struct tn_group *read = tn_group_from_json(json, &known->libraries, group.operation);
    cJSON *again = tn_group_to_json(read);
    assert_true(cJSON_Compare(json, again, true));
    assert_int_equal(read->members.items[0].adapter.fixed_options, 2);
    cJSON_Delete(json);
    cJSON_Delete(again);
    tn_group_free(read);
    TN_VEC_RELEASE(&group.members);
    tn_adaptation_release(&adaptation);
}

#define known_test(test) cmocka_unit_test_setup_teardown(test, load, unload)

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(signatures_are_read_from_docstrings),
        known_test(a_ufunc_takes_its_authors_names),
        known_test(calls_are_derived_from_roles),
        known_test(a_users_adapters_outrank_derivation),
        known_test(names_meet_and_false_friends_do_not),
        known_test(a_library_can_be_added_twice),
        known_test(a_program_has_only_what_its_call_needs),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
