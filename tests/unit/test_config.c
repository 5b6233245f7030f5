#include "support.h"

#include "base/path.h"
#include "config/config.h"
#include "config/edit.h"
#include "config/files.h"
#include "config/keys.h"

#include <sys/stat.h>

static struct tn_config *load(const char *flags_json)
{
    cJSON *flags = flags_json ? parse_json(flags_json) : NULL;
    struct tn_config *config = NULL;
    struct tn_err err;
    assert_ok(tn_config_load(flags, NULL, &config, &err), &err);
    cJSON_Delete(flags);
    return config;
}

static char *value_of(const char *key, const char *flags_json)
{
    struct tn_config *config = load(flags_json);
    const char *value = tn_config_str(config, key);
    char *copy = tn_strdup(value ? value : "(unset)");
    tn_config_free(config);
    return copy;
}

static void write_user_file(const char *text, mode_t mode)
{
    char *path = tn_config_user_file();
    write_file(path, text);
    chmod(path, mode);
    free(path);
}

static void trust_project(void)
{
    struct tn_config *config = load(NULL);
    struct tn_err err;
    assert_ok(tn_config_trust(config, &err), &err);
    tn_config_free(config);
}

static void assert_refused(const char *project_file, const char *part)
{
    struct tn_config *config = NULL;
    struct tn_err err;
    write_file("tenon.yaml", project_file);
    assert_fails(tn_config_load(NULL, NULL, &config, &err), &err, TN_EINPUT, part);
}

static void each_source_overrides_the_one_below(void **state)
{
    (void)state;
    assert_text_take(value_of("api.model", NULL), "(unset)");
    write_user_file("api: {model: user}", 0600);
    assert_text_take(value_of("api.model", NULL), "user");
    write_file("tenon.yaml", "api: {model: project}");
    trust_project();
    assert_text_take(value_of("api.model", NULL), "project");
    setenv("TENON_MODEL", "environment", 1);
    assert_text_take(value_of("api.model", NULL), "environment");
    assert_text_take(value_of("api.model", "{\"api.model\": \"flag\"}"), "flag");
    unsetenv("TENON_MODEL");
}

static void spellings_that_people_type_mean_the_same(void **state)
{
    (void)state;
    static const char *const forms[] = {
        "run:\n  block_limit: 7\n",
        "run.block_limit: 7",
        "\xEF\xBB\xBF---\r\n\r\nRun:\r\n    Block-Limit: \"7\" # note\r\n",
        "{\"run\": {\"block_limit\": 7}}",
        "api:\nrun:\n  epoch:\n  block_limit: 7\n",
    };
    for (size_t i = 0; i < TN_COUNT(forms); i++) {
        write_file("tenon.yaml", forms[i]);
        assert_text_take(value_of("run.block_limit", NULL), "7");
    }
}

static void mistakes_name_the_line_and_what_was_meant(void **state)
{
    (void)state;
    assert_refused("run:\n  seed: 1\n  epochs: 2\n", "tenon.yaml:3: there is no setting");
    assert_refused("run:\n  epochs: 2\n", "did you mean 'run.epoch'?");
    assert_refused("project:\n  timeout: 2\n", "did you mean 'run.timeout'?");
    assert_refused("run: {epoch: 0}", "from 1 to 1000, not '0'");
    assert_refused("run: {generator: serch}", "did you mean 'search'?");
    assert_refused("run: fast", "must hold indented");
    assert_refused("run.epoch: 2\nrun:\n  Epoch: 3\n", "already set on line 1");
    assert_refused("api:\n  api_key: hunter2\n", "not allowed in a project's file");
}

static void a_key_in_a_file_that_others_can_read_is_refused(void **state)
{
    (void)state;
    struct tn_config *config = NULL;
    struct tn_err err;
    write_user_file("api: {api_key: hunter2}", 0644);
    assert_fails(tn_config_load(NULL, NULL, &config, &err), &err, TN_EINPUT, "chmod 600");
    assert_lacks(err.text, "hunter2");
}

static void guarded_settings_wait_for_trust_and_lose_it_on_change(void **state)
{
    (void)state;
    write_file("tenon.yaml", "commands: {compile: make}\nrun: {epoch: 2}");
    struct tn_config *config = load(NULL);
    struct tn_err err;
    assert_null(tn_config_str(config, "commands.compile"));
    assert_int_equal(tn_config_int(config, "run.epoch"), 2);
    assert_fails(tn_config_require_trust(config, &err), &err, TN_EINPUT, "tenon config trust");
    tn_config_free(config);

    trust_project();
    write_file("tenon.yaml", "run: {epoch: 3}\ncommands: {compile: make}");
    assert_text_take(value_of("commands.compile", NULL), "make");
    write_file("tenon.yaml", "commands: {compile: make evil}");
    assert_text_take(value_of("commands.compile", NULL), "(unset)");
}

static void a_project_may_name_paths_only_inside_itself(void **state)
{
    (void)state;
    const char *key = "project.test_file_template";
    write_file("tenon.yaml", "project.test_file_template: '{project_root}/t/{target_slug}.py'");
    assert_text_take(value_of(key, NULL), "{project_root}/t/{target_slug}.py");
    static const char *const outside[] = {"../x.py", "/etc/x.py", "~/x.py"};
    for (size_t i = 0; i < TN_COUNT(outside); i++) {
        char *text = tn_format("%s: %s", key, outside[i]);
        write_file("tenon.yaml", text);
        assert_text_take(value_of(key, NULL), "(unset)");
        free(text);
    }
}

static void the_project_is_found_from_the_target(void **state)
{
    write_file("marked/setup.py", "");
    write_file("marked/src/pkg/mod.py", "");
    write_file("loose/pkg/__init__.py", "");
    char *marked = tn_path_join(*state, "marked");
    assert_text_take(tn_config_find_project("marked/src/pkg/mod.py"), marked);
    assert_text_take(tn_config_find_project("marked/missing/mod.py"), marked);
    assert_text_take(tn_config_find_project("loose/pkg/__init__.py"), *state);
    free(marked);
}

static void assert_edit(const char *before, const char *key, const char *value, const char *after)
{
    struct tn_err err;
    write_file("tenon.yaml", before);
    assert_ok(tn_config_edit("tenon.yaml", true, key, value, &err), &err);
    assert_text_take(read_file("tenon.yaml"), after);
}

static void an_edit_keeps_every_other_line(void **state)
{
    (void)state;
    assert_edit("", "run.epoch", "2", "run:\n  epoch: 2\n");
    assert_edit("# mine\nRun:\n    # why\n    Epoch: 1\n    seed: 3\n", "run.epoch", "2",
                "# mine\nRun:\n    # why\n    epoch: 2\n    seed: 3\n");
    assert_edit("run:\n    seed: 3\n\napi:\n  model: m\n", "run.epoch", "2",
                "run:\n    seed: 3\n    epoch: 2\n\napi:\n  model: m\n");
    assert_edit("run.epoch: 1\n", "run.epoch", "2", "run.epoch: 2\n");
    assert_edit("sandbox:\n  read:\n  - a\n  - b\n  gpu: no\n", "sandbox.read", NULL,
                "sandbox:\n  gpu: no\n");
    assert_edit("run:\n  epoch: many\n", "run.epoch", "2", "run:\n  epoch: 2\n");
    assert_edit("", "commands.compile", "make # \"all\"",
                "commands:\n  compile: \"make # \\\"all\\\"\"\n");
    assert_text_take(value_of("commands.compile", NULL), "make # \"all\"");
}

static void an_edit_does_not_trust_what_someone_else_wrote(void **state)
{
    (void)state;
    assert_edit("sandbox.level: none\n", "run.epoch", "2",
                "sandbox.level: none\nrun:\n  epoch: 2\n");
    assert_text_take(value_of("sandbox.level", NULL), "auto");
}

static void an_edit_that_would_lose_a_setting_is_refused(void **state)
{
    (void)state;
    struct tn_err err;
    write_file("tenon.yaml", "run: {epoch: 1, seed: 3}\n");
    assert_fails(tn_config_edit("tenon.yaml", true, "run.epoch", "2", &err), &err, TN_EINPUT,
                 "with an editor");
    assert_text_take(read_file("tenon.yaml"), "run: {epoch: 1, seed: 3}\n");
}

static void no_setting_is_listed_twice(void **state)
{
    (void)state;
    for (const struct tn_key *key = tn_keys; key->name; key++)
        assert_ptr_equal(tn_key_find(key->name), key);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(each_source_overrides_the_one_below),
        scratch_test(spellings_that_people_type_mean_the_same),
        scratch_test(mistakes_name_the_line_and_what_was_meant),
        scratch_test(a_key_in_a_file_that_others_can_read_is_refused),
        scratch_test(guarded_settings_wait_for_trust_and_lose_it_on_change),
        scratch_test(a_project_may_name_paths_only_inside_itself),
        scratch_test(the_project_is_found_from_the_target),
        scratch_test(an_edit_keeps_every_other_line),
        scratch_test(an_edit_does_not_trust_what_someone_else_wrote),
        scratch_test(an_edit_that_would_lose_a_setting_is_refused),
        cmocka_unit_test(no_setting_is_listed_twice),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
