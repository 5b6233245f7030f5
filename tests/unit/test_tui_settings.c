/* Keys and themes, as users write them. */
#include "rig.h"

#include "base/path.h"
#include "theme.h"
#include "widgets/key.h"

static void write_setting(const char *name, const char *text)
{
    char *folder = tn_path_user_config();
    char *path = tn_path_join(folder, name);
    write_file(path, text);
    free(path);
    free(folder);
}

static void the_default_keys_do_not_clash(void **state)
{
    (void)state;
    struct tn_keymap keymap;
    tn_keymap_init(&keymap);
    for (enum tn_action action = 0; action < TN_ACTION_COUNT; action++) {
        const struct tn_scope_info *scope = tn_scopes;
        while (scope->name && !tn_equal(scope->name, tn_actions[action].scope))
            scope++;
        assert_non_null(scope->name);
        for (size_t i = 0; i < keymap.of[action].count; i++)
            assert_string_equal(
                tn_actions[tn_keymap_find(&keymap, scope->name, keymap.of[action].keys[i])].name,
                tn_actions[action].name);
    }
}

static void rebound_keys_work_and_are_shown(void **state)
{
    (void)state;
    struct rig *rig = rig_new();
    struct tn_err err;
    write_setting("keys.yaml", "Home:\r\n  new_run: [ctrl+n, F2]\r\n  doctor: none\r\n"
                               "  findings: n, é\r\nglobal:\r\n  close:\r\n");
    assert_ok(tn_keymap_load(&rig->app.keymap, &err), &err);
    assert_int_equal(tn_keymap_find(&rig->app.keymap, "home", U'é'), TN_ACT_OPEN_FINDINGS);
    rig_open(rig, "home", NULL, NULL);
    assert_contains(rig_screen(rig), "Ctrl-N new run  n findings");
    rig_keys(rig, "c q F2");
    assert_string_equal(rig_sent(rig, "doctor"), "");
    assert_false(rig->app.wishes.quit);
    assert_string_equal(rig_sent(rig, "project.targets"), "{}");
    rig_free(rig);
}

static void a_bad_keymap_names_its_line(void **state)
{
    static const char *const cases[][2] = {
        {"session:\n  approve: r\n",
         "keys.yaml:2: the key r is bound to both 'approve' and 'reject'"},
        {"session:\n\n  aprove: A\n", "did you mean 'approve'"},
        {"session:\n  promote: A\n", "under 'plan:'"},
        {"sesion:\n  approve: A\n", "'session'"},
        {"session:\n  approve: Hyper-A\n", "keys.yaml:2: 'Hyper-A' is not a key"},
        {"session: a\n", "keys.yaml:1"},
        {"session:\n  approve: {a: b}\n", "keys.yaml:2"},
        {"table:\n  sort: 1 2 3 4 5 6 7 8 9\n", "8 keys"},
    };
    (void)state;
    for (size_t i = 0; i < TN_COUNT(cases); i++) {
        struct tn_keymap keymap;
        struct tn_err err;
        write_setting("keys.yaml", cases[i][0]);
        assert_fails(tn_keymap_load(&keymap, &err), &err, TN_EINPUT, cases[i][1]);
    }
}

static bool look_alike(const struct tn_theme *theme, tn_style a, tn_style b)
{
    struct tn_look left = tn_theme_look(theme, a);
    struct tn_look right = tn_theme_look(theme, b);
    return left.foreground == right.foreground && left.background == right.background &&
           left.attributes == right.attributes;
}

static void every_built_in_theme_is_readable(void **state)
{
    (void)state;
    struct tn_strvec names = {0};
    tn_theme_names(&names);
    assert_int_equal(names.len, 5);
    for (size_t i = 0; i < names.len; i++) {
        struct tn_theme theme;
        struct tn_err err;
        assert_ok(tn_theme_load(&theme, names.items[i], &err), &err);
        for (int role = 0; role < TN_ROLE_COUNT; role++)
            for (int layer = TN_ROLE_SELECTION; layer < TN_ROLE_COUNT; layer++) {
                struct tn_look look = tn_theme_look(&theme, TN_STYLE(role, layer));
                assert_true(look.foreground < 0 || look.foreground != look.background);
                assert_true(look.foreground < 0 || !tn_equal(names.items[i], "mono"));
            }
        assert_false(look_alike(&theme, TN_ROLE_TEXT, TN_STYLE(TN_ROLE_TEXT, TN_ROLE_SELECTION)));
        assert_false(look_alike(&theme, TN_ROLE_ADDED, TN_ROLE_ADDED_WORD));
    }
    tn_strvec_release(&names);
}

static void a_users_theme_extends_another(void **state)
{
    (void)state;
    struct tn_theme theme;
    struct tn_err err;
    write_setting("themes/dark.yaml",
                  "extends: dark\nroles:\n  Good: '#FF8700 on Bright-Blue bold'\n");
    assert_ok(tn_theme_load(&theme, "dark", &err), &err);
    struct tn_look good = tn_theme_look(&theme, TN_ROLE_GOOD);
    assert_int_equal(good.foreground, 208);
    assert_int_equal(good.background, 12);
    assert_int_equal(good.attributes, TN_BOLD);
    assert_int_equal(tn_theme_look(&theme, TN_ROLE_BAD).background, 234);
    assert_int_equal(tn_colour_reduce(160, 8), 1);
}

static void a_bad_theme_names_its_line(void **state)
{
    static const char *const cases[][2] = {
        {"roles:\n  good: grene\n", "mine.yaml:2: 'grene' is not a colour"},
        {"roles:\n  good: 256\n", "'256'"},
        {"roles:\n  good: red on\n", "'on'"},
        {"roles:\n  good: #00ff00\n", "in quotes"},
        {"roles:\n  god: red\n", "'good'"},
        {"extends: mine\n", "extends itself"},
        {"extends: solar\n", "one of: colour-blind, dark"},
    };
    (void)state;
    for (size_t i = 0; i < TN_COUNT(cases); i++) {
        struct tn_theme theme;
        struct tn_err err;
        write_setting("themes/mine.yaml", cases[i][0]);
        assert_fails(tn_theme_load(&theme, "mine", &err), &err, TN_EINPUT, cases[i][1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_default_keys_do_not_clash),
        scratch_test(rebound_keys_work_and_are_shown),
        scratch_test(a_bad_keymap_names_its_line),
        scratch_test(every_built_in_theme_is_readable),
        scratch_test(a_users_theme_extends_another),
        scratch_test(a_bad_theme_names_its_line),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
