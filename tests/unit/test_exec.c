#include "support.h"

#include "base/fs.h"
#include "base/path.h"
#include "exec/cgroup.h"
#include "exec/interpreter.h"
#include "exec/proctree.h"
#include "exec/python/environment.h"
#include "exec/sandbox/template.h"
#include "exec/sandbox/view.h"
#include "exec/slurm/slurm_queue.h"

#include <signal.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

static char *output_of(const char *script)
{
    struct tn_err err;
    struct tn_buf printed = {0};
    struct tn_program program = {(char *[]){"sh", "-c", (char *)script, NULL},
                                 .stdout_to = &printed};
    assert_ok(tn_program_check(&program, NULL, &err), &err);
    return tn_buf_detach(&printed);
}

static void template_values_stay_text_wherever_they_stand(void **state)
{
    (void)state;
    static const char *const templates[] = {
        "printf '<%s>' {target}",
        "printf '<%s>' \"{target}\"",
        "printf '<%s>' '{target}'",
        "printf %s \\<{TARGET}\\>",
        "printf '<%s>' \"$(printf %s {target})\"",
        "printf '<%s>' \"`printf %s {target}`\"",
        "(: \"it's\" \\' '\"'; printf '<%s>' {target})",
    };
    static const char *const values[] = {
        "a b",   "*",  "$(touch ran)", "`touch ran`", "'; touch ran; '", "\"; touch ran; \"",
        "a\\nb", "-n", "x\ntouch ran", "{target}",    "é $HOME",
    };
    for (size_t t = 0; t < TN_COUNT(templates); t++)
        for (size_t v = 0; v < TN_COUNT(values); v++) {
            struct tn_err err;
            char *script;
            assert_ok(tn_template_command(templates[t], &(struct tn_template_values){values[v]},
                                          &script, &err),
                      &err);
            char *expected = tn_format("<%s>", values[v]);
            assert_text_take(output_of(script), expected);
            free(expected);
            free(script);
        }
    assert_false(tn_fs_exists("ran"));
}

static void templates_name_what_is_wrong_and_leave_other_braces(void **state)
{
    (void)state;
    struct tn_err err;
    char *out;
    struct tn_template_values values = {.target_slug = "calc"};
    assert_ok(tn_template_path("${A}{}{a,b}/t_{target_slug}.py", &values, &out, &err), &err);
    assert_text_take(out, "${A}{}{a,b}/t_calc.py");
    assert_fails(tn_template_path("{target_slg}", &values, &out, &err), &err, TN_EINPUT,
                 "did you mean {target_slug}?");
    assert_fails(tn_template_command("{target}", &values, &out, &err), &err, TN_EINPUT, "no value");
}

static void a_program_reports_how_it_ended(void **state)
{
    (void)state;
    struct tn_err err;
    struct tn_exit_status status;
    struct tn_program killed = {(char *[]){"sh", "-c", "echo last words; kill -HUP $$", NULL}};
    assert_ok(tn_program_run(&killed, NULL, &status, &err), &err);
    assert_int_equal(status.signal, SIGHUP);
    assert_string_equal(status.output.data, "last words\n");
    tn_exit_status_release(&status);

    struct tn_program failing = {(char *[]){"sh", "-c", "seq 100000; echo why >&2; exit 4", NULL}};
    assert_fails(tn_program_check(&failing, NULL, &err), &err, TN_EENV, "100000\nwhy");
    struct tn_program absent = {(char *[]){"./absent", NULL}};
    assert_fails(tn_program_check(&absent, NULL, &err), &err, TN_EENV, "No such file");
    struct tn_program slow = {(char *[]){"sleep", "60", NULL}, .timeout = 0.05};
    assert_fails(tn_program_check(&slow, NULL, &err), &err, TN_ETIMEOUT, "ran past");
}

static void a_program_gets_no_key_and_leaves_no_daemon(void **state)
{
    (void)state;
    setenv("SOME_API_KEY", "s3cret", 1);
    assert_text_take(output_of("printf %s \"$SOME_API_KEY\""), "");
    unsetenv("SOME_API_KEY");

    char *pid = output_of("setsid sleep 60 & echo $!");
    struct tn_proc daemon;
    assert_false(tn_proc_read((pid_t)strtol(pid, NULL, 10), &daemon));
    free(pid);
}

static void add(struct tn_fs_view *view, const char *name, enum tn_access access)
{
    char *path = tn_path_absolute(name);
    tn_fs_view_add(view, path, access);
    free(path);
}

static void a_view_keeps_only_the_rules_that_matter(void **state)
{
    write_file("p/secret/wanted/file", "");
    write_file("p/src/file", "");
    write_file("other/file", "");
    assert_int_equal(symlink("p", "link"), 0);
    struct tn_fs_view view = {0};
    add(&view, "p/secret/wanted", TN_ACCESS_READ);
    add(&view, "p/secret", TN_ACCESS_READ);
    add(&view, "link/secret", TN_ACCESS_HIDE);
    add(&view, "p/src", TN_ACCESS_READ);
    add(&view, "link", TN_ACCESS_READ);
    add(&view, "other", TN_ACCESS_HIDE);
    add(&view, "missing", TN_ACCESS_WRITE);
    tn_fs_view_settle(&view);

    char *top = tn_path_real(*state);
    struct tn_buf rules = {0};
    TN_EACH (const struct tn_view_rule, rule, &view.rules)
        tn_buf_printf(&rules, "%c%s ", rule->access == TN_ACCESS_HIDE ? '-' : '+',
                      tn_path_relative(rule->path, top));
    assert_text_take(tn_buf_detach(&rules), "+p -p/secret +p/secret/wanted ");
    assert_string_equal(view.links.items[view.links.len - 1].target, "p");
    free(top);
    tn_fs_view_release(&view);
}

static void make_environment(const char *prefix, const char *modules)
{
    char *python = tn_format("%s/bin/python", prefix);
    write_file(python, "");
    chmod(python, 0755);
    free(python);
    struct tn_strvec names = {0};
    tn_strvec_split(&names, modules, " ");
    TN_EACH (char *const, name, &names) {
        char *path = tn_format("%s/lib/python3.9/site-packages/%s", prefix, *name);
        write_file(path, "");
        free(path);
    }
    tn_strvec_release(&names);
}

/* Gives the interpreter's path below the scratch folder, or the error's hint. */
static char *chosen(const char *top, const char *module, bool as_library)
{
    struct tn_err err;
    struct tn_config *config;
    assert_ok(tn_config_load(NULL, NULL, &config, &err), &err);
    struct tn_strvec modules = {0};
    tn_strvec_push(&modules, module);
    char *python = NULL;
    tn_rc rc = as_library ? tn_env_for_library(config, module, NULL, &python, &err)
                          : tn_env_choose(config, &modules, &python, &err);
    char *answer = tn_strdup(rc == TN_OK ? tn_path_relative(python, top) : err.hint);
    free(python);
    tn_strvec_release(&modules);
    tn_config_free(config);
    return answer;
}

static void interpreters_are_chosen_by_what_they_hold(void **state)
{
    char *path = tn_strdup(getenv("PATH"));
    setenv("PATH", "/nonexistent", 1);
    setenv("TENON_ENV_DIR", "envs", 1);
    unsetenv("VIRTUAL_ENV");
    unsetenv("CONDA_PREFIX");
    unsetenv("PYTHONPATH");
    assert_text_take(chosen(*state, "keras", false),
                     "run `tenon env create tensorflow`, or name your own with --python");

    make_environment("envs/aaa", "pytest/a coverage/a torch/a numpy/a rare.cpython-39.so");
    make_environment("envs/python", "pytest/a coverage/a numpy/a");
    make_environment("envs/torch", "pytest/a coverage/a torch/a numpy/a torch-2.1.dist-info/a");
    make_environment("envs/untested", "lonely.py");
    assert_text_take(chosen(*state, "json", false), "envs/python/bin/python");
    assert_text_take(chosen(*state, "torch", false), "envs/torch/bin/python");
    assert_text_take(chosen(*state, "rare", false), "envs/aaa/bin/python");
    assert_text_take(chosen(*state, "lonely", false), "envs/untested/bin/python");
    assert_text_take(chosen(*state, "lonely", true), "envs/untested/bin/python");
    assert_text_take(tn_interpreter_package_version("envs/torch/bin/python", "torch"), "2.1");

    make_environment(".venv", "numpy/a");
    assert_text_take(chosen(*state, "torch", false), ".venv/bin/python");
    assert_text_take(chosen(*state, "numpy", true), ".venv/bin/python");
    assert_text_take(chosen(*state, "torch", true), "envs/torch/bin/python");
    setenv("PATH", path, 1);
    free(path);
}

static void an_environment_cannot_open_the_home_folder(void **state)
{
    char *home = tn_path_join(*state, "home");
    char *entries = tn_format("/\n%s\n%s/code\nimport os\n", home, home);
    setenv("HOME", home, 1);
    write_file("home/code/a.py", "");
    make_environment("env", "");
    write_file("env/lib/python3.9/site-packages/a.pth", entries);
    char *python = tn_path_absolute("env/bin/python");
    struct tn_strvec paths = {0};
    tn_interpreter_read_paths(python, &paths);
    assert_false(tn_strvec_has(&paths, home));
    assert_false(tn_strvec_has(&paths, "/"));
    assert_true(tn_ends_with(paths.items[paths.len - 1], "/home/code"));
    tn_strvec_release(&paths);
    free(python);
    free(entries);
    free(home);
}

static void slurm_indices_are_offsets_in_ranges(void **state)
{
    (void)state;
    struct tn_buf text = {0};
    tn_slurm_put_indices(&text, (size_t[]){1500, 1501, 1502, 1504, 1506, 1507}, 6);
    assert_text_take(tn_buf_detach(&text), "0-2,4,6-7");

    struct tn_slurm_queue queue = {0};
    tn_slurm_queue_parse("CLUSTER: a\n7 4 RUNNING 1500\n7 6 PENDING 1500\n9 N/A RUNNING 0\n", NULL,
                         &queue);
    assert_int_equal(queue.tasks.len, 2);
    assert_true(tn_set_has(&queue.tasks, 1506));
    assert_int_equal(queue.pending, 1);
    assert_int_equal(queue.jobs.len, 1);
    tn_slurm_queue_release(&queue);
}

static void the_tightest_control_group_above_us_decides(void **state)
{
    (void)state;
    enum { MB = 1 << 20 };
    assert_int_equal(tn_cgroup_cores(".", 16), 16);
    write_file("v2/proc/self/cgroup", "0::/a/b\n");
    write_file("v2/sys/fs/cgroup/a/b/cpu.max", "max 100000\n");
    write_file("v2/sys/fs/cgroup/a/b/memory.max", "max\n");
    write_file("v2/sys/fs/cgroup/a/cpu.max", "250000 100000\n");
    write_file("v2/sys/fs/cgroup/a/memory.high", "104857600\n");
    write_file("v2/sys/fs/cgroup/a/memory.stat", "anon 10485760\nfile 52428800\nshmem 1048576\n");
    assert_int_equal(tn_cgroup_cores("v2", 16), 3);
    assert_int_equal(tn_cgroup_cores("v2", 2), 2);
    assert_int_equal(tn_cgroup_free_memory("v2", UINT32_MAX), 89 * MB);

    /* A container sees its own group at the top, under the host's name for it. */
    write_file("v1/proc/self/cgroup", "5:cpuset:/\n4:memory:/pod/x\n3:cpu,cpuacct:/pod/x\n0::/\n");
    write_file("v1/sys/fs/cgroup/cpu/cpu.cfs_quota_us", "50000\n");
    write_file("v1/sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000\n");
    write_file("v1/sys/fs/cgroup/cpu/pod/cpu.cfs_quota_us", "-1\n");
    write_file("v1/sys/fs/cgroup/memory/memory.limit_in_bytes", "209715200\n");
    write_file("v1/sys/fs/cgroup/memory/memory.stat", "rss 1\ntotal_rss 20971520\n");
    assert_int_equal(tn_cgroup_cores("v1", 16), 1);
    assert_int_equal(tn_cgroup_free_memory("v1", UINT32_MAX), 180 * MB);
}

static void a_group_is_made_only_where_that_is_delegated(void **state)
{
    (void)state;
    write_file("proc/self/cgroup", "0::/apps/shell\n");
    write_file("sys/fs/cgroup/apps/cgroup.subtree_control", "cpu pids\n");
    assert_null(tn_cgroup_make("."));
    write_file("sys/fs/cgroup/apps/cgroup.subtree_control", "cpu memory pids\n");
    if (geteuid() == 0) {
        assert_null(tn_cgroup_make("."));
        assert_int_equal(setxattr("sys/fs/cgroup/apps", "user.delegate", "1", 1, 0), 0);
    }
    mkdir("sys/fs/cgroup/apps/tenon-99999999", 0755);
    char *group = tn_cgroup_make(".");
    assert_contains(group, "cgroup/apps/tenon-");
    assert_false(tn_fs_exists("sys/fs/cgroup/apps/tenon-99999999"));

    assert_int_equal(chdir(group), 0);
    assert_false(tn_cgroup_limit(".", 3, 1000));
    write_file("memory.max", "max");
    write_file("cpu.max", "max 100000");
    write_file("cgroup.procs", "");
    write_file("memory.events", "max 9\noom 3\noom_kill 2\noom_group_kill 0\n");
    assert_true(tn_cgroup_limit(".", 3, 1000) && tn_cgroup_join("."));
    assert_text_take(read_file("memory.max"), "1000");
    assert_text_take(read_file("cpu.max"), "300000 100000");
    assert_text_take(read_file("cgroup.procs"), "0");
    assert_int_equal(tn_cgroup_kills("."), 2);
    free(group);
}

static void killing_below_the_first_process_is_refused(void **state)
{
    (void)state;
    /* No process is younger than this, so none would be killed even without the refusal. */
    const struct tn_proc newest = {.started = UINT64_MAX};
    for (pid_t top = -1; top <= 1; top++)
        assert_false(tn_proc_kill_below(top, &newest, NULL));
    assert_true(tn_proc_kill_below(getpid(), &newest, NULL));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(template_values_stay_text_wherever_they_stand),
        cmocka_unit_test(templates_name_what_is_wrong_and_leave_other_braces),
        scratch_test(a_program_reports_how_it_ended),
        cmocka_unit_test(a_program_gets_no_key_and_leaves_no_daemon),
        scratch_test(a_view_keeps_only_the_rules_that_matter),
        scratch_test(interpreters_are_chosen_by_what_they_hold),
        scratch_test(an_environment_cannot_open_the_home_folder),
        scratch_test(the_tightest_control_group_above_us_decides),
        scratch_test(a_group_is_made_only_where_that_is_delegated),
        cmocka_unit_test(killing_below_the_first_process_is_refused),
        cmocka_unit_test(slurm_indices_are_offsets_in_ranges),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
