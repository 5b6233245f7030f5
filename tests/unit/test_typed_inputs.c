/* What users type gives the clean result, or a message that names the line. */
#include "cases/model/recipes.h"
#include "config/config.h"
#include "engine/batch/list.h"
#include "flow/session/requirements.h"
#include "support.h"

#include <unistd.h>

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

static void every_target_of_a_list_is_read(void **state)
{
    (void)state;
    static const char *const cases[][3] = {
        {"lists/l",
         "# heading\n\n  a.b  # why\r\n\"c d.py\",3\n- `e.f:g`\nh.i\t51%\n,,\nnear.py:f\nodd, "
         "#1.py",
         "a.b|c d.py|e.f:g|h.i|lists/near.py:f|odd, #1.py"},
        {"l", "a.py, b.py;c.py:f\td.py e.py\n“f.py” “g.py”",
         "a.py|b.py|c.py:f|d.py|e.py|f.py|g.py"},
        {"l", "• a.py\n2) lists\\near.py\n– pkg.a, pkg.b, mine\n",
         "a.py|lists/near.py|pkg.a|pkg.b|mine"},
        {"l.csv", "a.py,b.py\nc.py,tests/test_c.py,ann.lee,see d.py\n", "a.py|b.py|c.py"},
        {"l.csv", "sep=;\nOwner;File;Old\nann;\"a.py, b.py\";c.py\nbo;;d.py", "a.py|b.py"},
        {"l.csv", "My list\nTarget\na.py\n", "a.py"},
        {"l", "| n | module |\n|---|---|\n| 1 | `a.b` |\n", "a.b"},
    };
    write_file("lists/near.py", "");
    write_file("odd, #1.py", "");
    write_file("mine.py", "");
    for (size_t i = 0; i < TN_COUNT(cases); i++) {
        struct tn_strvec targets = {0};
        tn_batch_parse_list(cases[i][1], cases[i][0], NULL, &targets);
        assert_text_take(tn_strvec_join(&targets, "|"), cases[i][2]);
        tn_strvec_release(&targets);
    }
}

/* The template that a project's file gives, or the error. */
static char *template_from(const char *file, const char *value)
{
    struct tn_config *config = NULL;
    struct tn_err err;
    char *text = tn_format("project:\n  test_file_template: %s\n", value);
    write_file(file, text);
    char *result = tn_config_load(NULL, NULL, &config, &err) == TN_OK
                       ? tn_strdup(tn_config_str(config, "project.test_file_template"))
                       : tn_strdup(err.text);
    unlink(file);
    tn_config_free(config);
    free(text);
    return result;
}

static void a_template_is_a_plain_path_or_refused_by_line(void **state)
{
    (void)state;
    static const char *const read[] = {"“t/test_{target}.py”", "‘t/test_{target}.py’\u00A0",
                                       "t\\test_{target}.py", "'“t\\test_{target}.py”'"};
    static const char *const refused[] = {"\"t\\test_{target}.py\"",
                                          "“t/test_{target}.py\"",
                                          "t/“{target}”.py",
                                          "t/{{target}}.py",
                                          "t/${target}.py",
                                          "t/{target-slug}.py",
                                          "t/<target>.py",
                                          "t/{target}",
                                          "C:\\t\\a.py"};
    for (size_t i = 0; i < TN_COUNT(read); i++)
        assert_text_take(template_from("tenon.yaml", read[i]), "t/test_{target}.py");
    for (size_t i = 0; i < TN_COUNT(refused); i++) {
        char *message = template_from("tenon.yaml", refused[i]);
        assert_contains(message, "tenon.yaml:2: ");
        free(message);
    }
}

static void no_file_of_settings_goes_unread(void **state)
{
    (void)state;
    static const char *const names[] = {"tenon.yml", ".tenon.yaml", "Tenon.YAML", "tenon.yaml.txt"};
    for (size_t i = 0; i < TN_COUNT(names); i++)
        assert_text_take(template_from(names[i], "a.py"), "a.py");

    struct tn_config *config = NULL;
    struct tn_err err;
    write_file("pyproject.toml", "[tool.tenonx]\n[tool.tenon.run]\n");
    assert_fails(tn_config_load(NULL, NULL, &config, &err), &err, TN_EINPUT, "pyproject.toml:2");
    write_file("tenon.yaml", "sandbox.env: A B");
    assert_fails(tn_config_load(NULL, NULL, &config, &err), &err, TN_EINPUT, "tenon.yaml:1");
    write_file("tenon.yml", "");
    assert_fails(tn_config_load(NULL, NULL, &config, &err), &err, TN_EINPUT, "tenon.yml: ");
}

static tn_rc load_recipe(const char *text, struct tn_value_recipes *recipes, struct tn_err *err)
{
    struct tn_strvec none = {0}, paths = {0};
    write_file("r.yaml", text);
    tn_strvec_push(&paths, "r.yaml");
    tn_rc rc = tn_value_recipes_load(&none, &paths, recipes, err);
    tn_strvec_release(&paths);
    return rc;
}

static void a_recipes_names_may_be_listed_in_any_way(void **state)
{
    (void)state;
    static const char *const forms[] = {
        "mesh, big_grid",  "[mesh, big_grid]",     "mesh | .*_grid",         "mesh big_grid",
        "“mesh|big_grid”", "'me{1,2}sh; *_grid,'", "'(?:mesh|\\w+grid)\\d?'"};
    for (size_t i = 0; i < TN_COUNT(forms); i++) {
        struct tn_value_recipes recipes = {0};
        struct tn_err err;
        char *text = tn_format(
            "kinds:\n  k:\n    names: %s\n    types: geo.Mesh, Grid\n    values: ['1']", forms[i]);
        assert_ok(load_recipe(text, &recipes, &err), &err);
        const struct tn_kind *kind = tn_map_get(&recipes.kinds, "k");
        assert_true(tn_kind_suits_name(kind, "mesh") && tn_kind_suits_name(kind, "big_grid"));
        assert_false(tn_kind_suits_name(kind, "other") || tn_kind_suits_name(kind, "_"));
        assert_text_take(tn_strvec_join(&kind->types, "|"), "Mesh|Grid");
        tn_value_recipes_release(&recipes);
        free(text);
    }
}

static void a_recipe_that_nothing_could_use_is_refused_by_line(void **state)
{
    (void)state;
    static const char *const texts[] = {"\nuses: [nunpy]", "kinds:\n  k: {values: ['1']}",
                                        "kinds:\n  k: {names: k}",
                                        "kinds:\n  k: {names: /k/, values: ['1']}",
                                        "kinds:\n  k: {types: 'List[K]', values: ['1']}"};
    for (size_t i = 0; i < TN_COUNT(texts); i++) {
        struct tn_value_recipes recipes = {0};
        struct tn_err err;
        assert_fails(load_recipe(texts[i], &recipes, &err), &err, TN_EINPUT, "r.yaml:2: ");
        tn_value_recipes_release(&recipes);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_requirement_counts_whatever_stands_before_it),
        cmocka_unit_test(a_clause_counts_however_it_is_quoted),
        cmocka_unit_test(an_open_fence_that_hides_requirements_is_named),
        scratch_test(every_target_of_a_list_is_read),
        scratch_test(a_template_is_a_plain_path_or_refused_by_line),
        scratch_test(no_file_of_settings_goes_unread),
        scratch_test(a_recipes_names_may_be_listed_in_any_way),
        scratch_test(a_recipe_that_nothing_could_use_is_refused_by_line),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
