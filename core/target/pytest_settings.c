#include "target/pytest_settings.h"

#include "base/fs.h"
#include "base/path.h"
#include "base/text.h"
#include "exec/python/environment.h"
#include "exec/python/lend.h"
#include "exec/python/worker.h"

enum { MAX_SETTINGS_BYTES = 4 << 20, READ_SECONDS = 120 };

/* Options that fail a passing run, cut it short, spread it over processes, collect other things
 * or write reports. A name stands for all that begin with it. */
static const struct dropped_option {
    const char *name;
    bool takes_value;
} DROPPED[] = {
    {"--cov-branch", false},
    {"--cov-append", false},
    {"--cov-reset", false},
    {"--cov", true},
    {"--no-cov", false},
    {"-x", false},
    {"--exitfirst", false},
    {"--maxfail", true},
    {"--max-warnings", true},
    {"-n", true},
    {"--numprocesses", true},
    {"--maxprocesses", true},
    {"--dist", true},
    {"--forked", false},
    {"--pdb", false},
    {"--lf", false},
    {"--last-failed", false},
    {"--ff", false},
    {"--sw", false},
    {"--stepwise", false},
    {"--doctest-modules", false},
    {"--doctest-glob", true},
    {"--junit", true},
    {"--html", true},
    {"--basetemp", true},
    {"--log-file", true},
    {"--reruns", true},
    {"--randomly", true},
    {"--random-order", true},
    {"--testmon", false},
    {"--flake8", false},
    {"--mypy", false},
    {"--pylint", false},
    {"--black", false},
    {"--isort", false},
    {"--ruff", false},
    {"--pyargs", false},
};

/* Options whose next word is their value, and not a path to collect. */
static bool value_follows(const char *word)
{
    static const char *const FLAGS[] = {"-v",           "-q",        "-s",        "-l",
                                        "-r",           "--strict",  "--verbose", "--quiet",
                                        "--showlocals", "--disable-"};
    for (size_t i = 0; i < TN_COUNT(FLAGS); i++)
        if (tn_starts_with(word, FLAGS[i]) && !tn_equal(word, "-r"))
            return false;
    return word[0] == '-' && !strchr(word, '=') && (word[1] == '-' || strlen(word) == 2);
}

void tn_pytest_keep_harmless_options(const struct tn_strvec *words, struct tn_strvec *out)
{
    for (size_t i = 0; i < words->len; i++) {
        const char *word = words->items[i];
        const struct dropped_option *dropped = NULL;
        for (size_t k = 0; k < TN_COUNT(DROPPED) && !dropped; k++)
            dropped = tn_starts_with(word, DROPPED[k].name) ? &DROPPED[k] : NULL;
        bool has_value = i + 1 < words->len && words->items[i + 1][0] != '-' && value_follows(word);
        if (!dropped && word[0] == '-') {
            tn_strvec_push(out, word);
            if (has_value)
                tn_strvec_push(out, words->items[i + 1]);
        }
        i += has_value && (!dropped || dropped->takes_value);
    }
}

/* The texts of the files that pytest may look in; none, if none of them speaks of it. */
static void read_candidates(const char *project_root, cJSON *files)
{
    static const char *const names[] = {"pytest.toml", ".pytest.toml",   "pytest.ini",
                                        ".pytest.ini", "pyproject.toml", "tox.ini",
                                        "setup.cfg"};
    for (size_t i = 0; i < TN_COUNT(names); i++) {
        char *path = tn_path_join(project_root, names[i]);
        char *text = NULL;
        if (tn_fs_read_text(path, MAX_SETTINGS_BYTES, &text, &(struct tn_err){0}) == TN_OK &&
            (strstr(names[i], "pytest") || strstr(text, "pytest")))
            tn_json_set_str(files, names[i], text);
        free(text);
        free(path);
    }
}

static tn_rc ask_pytest(const struct tn_config *config, const cJSON *request, struct tn_host *host,
                        cJSON **reply, struct tn_err *err)
{
    char *python = NULL;
    TN_TRY(tn_env_choose(config, NULL, &python, err));
    struct tn_sandbox_spec spec;
    struct tn_worker *worker = NULL;
    tn_rc rc = tn_sandbox_spec_init(&spec, config, python, err);
    rc = rc == TN_OK ? tn_lend(&spec, "pytest", host, err) : rc;
    rc = rc == TN_OK ? tn_worker_start(&spec, host, &worker, err) : rc;
    rc = rc == TN_OK ? tn_worker_ask(worker, request, READ_SECONDS, reply, err) : rc;
    tn_worker_free(worker);
    tn_sandbox_spec_release(&spec);
    free(python);
    return rc;
}

static tn_rc take_reply(struct tn_pytest_settings *out, const cJSON *reply,
                        const char *project_root, struct tn_err *err)
{
    if (tn_json_get(reply, "broken")) {
        tn_fail(err, TN_EINPUT, "pytest cannot read its settings: %s",
                tn_json_str(reply, "broken", ""));
        return tn_err_hint(err, "mend that file in %s", project_root);
    }
    const char *name = tn_json_str(reply, "file", NULL);
    out->file = name ? tn_path_join(project_root, name) : NULL;
    tn_json_strings(tn_json_get(reply, "python_files"), &out->python_files);
    tn_json_strings(tn_json_get(reply, "testpaths"), &out->testpaths);
    tn_json_strings(tn_json_get(reply, "pythonpath"), &out->pythonpath);
    struct tn_strvec options = {0};
    tn_json_strings(tn_json_get(reply, "addopts"), &options);
    tn_pytest_keep_harmless_options(&options, &out->addopts);
    tn_strvec_release(&options);
    return TN_OK;
}

tn_rc tn_pytest_settings_load(struct tn_pytest_settings *out, const char *project_root,
                              const struct tn_config *config, struct tn_host *host,
                              struct tn_err *err)
{
    /* A batch asks once for each of its targets. */
    static cJSON *last_request;
    static cJSON *last_reply;
    cJSON *request = cJSON_CreateObject();
    tn_json_set_str(request, "op", "pytest_settings.read");
    cJSON *files = tn_json_set_object(request, "files");
    read_candidates(project_root, files);
    tn_rc rc = TN_OK;
    if (tn_json_first(files) && !cJSON_Compare(request, last_request, true)) {
        cJSON *reply = NULL;
        rc = ask_pytest(config, request, host, &reply, err);
        if (rc == TN_OK) {
            cJSON_Delete(last_request);
            cJSON_Delete(last_reply);
            last_request = cJSON_Duplicate(request, true);
            last_reply = reply;
        }
    }
    if (rc == TN_OK && tn_json_first(files))
        rc = take_reply(out, last_reply, project_root, err);
    cJSON_Delete(request);
    return rc;
}

static void copy_list(struct tn_strvec *out, const struct tn_strvec *from)
{
    TN_EACH (char *const, item, from)
        tn_strvec_push(out, *item);
}

void tn_pytest_settings_copy(struct tn_pytest_settings *out, const struct tn_pytest_settings *from)
{
    out->file = tn_strdup(from->file);
    copy_list(&out->python_files, &from->python_files);
    copy_list(&out->testpaths, &from->testpaths);
    copy_list(&out->pythonpath, &from->pythonpath);
    copy_list(&out->addopts, &from->addopts);
}

void tn_pytest_settings_release(struct tn_pytest_settings *settings)
{
    free(settings->file);
    tn_strvec_release(&settings->python_files);
    tn_strvec_release(&settings->testpaths);
    tn_strvec_release(&settings->pythonpath);
    tn_strvec_release(&settings->addopts);
    *settings = (struct tn_pytest_settings){0};
}
