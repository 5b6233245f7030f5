#include "engine/doctor.h"

#include "base/fs.h"
#include "base/path.h"
#include "base/quote.h"
#include "base/text.h"
#include "exec/python/environment.h"
#include "exec/python/lend.h"
#include "exec/python/worker.h"
#include "exec/sandbox/hidden.h"
#include "exec/sandbox/landlock.h"
#include "llm/endpoint.h"
#include "llm/probe.h"

#include <unistd.h>

static const double IMPORT_SECONDS = 120;

static const char VERSIONS_SOURCE[] =
    "import importlib, platform\n"
    "result = {'python': platform.python_version()}\n"
    "for name in ('pytest', 'coverage'):\n"
    "    try:\n"
    "        result[name] = importlib.import_module(name).__version__\n"
    "    except Exception:\n"
    "        pass\n";

/* Returns the check, so that a remedy can be set. */
static cJSON *note(cJSON *checks, const char *name, const char *status, const char *format, ...)
    TN_PRINTF(4, 5);
static cJSON *note(cJSON *checks, const char *name, const char *status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *detail = tn_vformat(format, arguments);
    va_end(arguments);
    cJSON *check = tn_json_push_object(checks);
    tn_json_set_str(check, "name", name);
    tn_json_set_str(check, "status", status);
    tn_json_set_str(check, "detail", detail);
    tn_json_set_str(check, "remedy", NULL);
    free(detail);
    return check;
}

static void note_error(cJSON *checks, const char *name, const char *status,
                       const struct tn_err *why)
{
    tn_json_set_str(note(checks, name, status, "%s", why->text), "remedy",
                    *why->hint ? why->hint : NULL);
}

static void check_settings(const struct tn_config *config, cJSON *checks)
{
    struct tn_err why;
    if (tn_config_require_trust(config, &why) == TN_OK)
        note(checks, "project", "ok", "%s", tn_config_project_root(config));
    else
        note_error(checks, "project", "warning", &why);
    struct tn_strvec complaints = {0};
    tn_hidden_complaints(config, &complaints);
    TN_EACH (char *const, complaint, &complaints)
        note(checks, "hidden", "warning", "%s", *complaint);
    tn_strvec_release(&complaints);
}

/* Looking must not make a workspace where there is none. */
static void check_workspace(struct tn_request *request, cJSON *checks)
{
    const char *workspace = tn_config_workspace(request->config);
    char *nearest = tn_strdup(workspace);
    while (!tn_fs_exists(nearest)) {
        char *parent = tn_path_parent(nearest);
        free(nearest);
        nearest = parent;
    }
    struct tn_db *db;
    struct tn_err why;
    if (!tn_fs_is_dir(nearest) || access(nearest, W_OK) != 0)
        tn_json_set_str(note(checks, "workspace", "failed", "cannot write in %s", nearest),
                        "remedy", "name another folder with --workspace");
    else if (tn_db_exists(workspace) && tn_request_db(request, &db, &why) != TN_OK)
        note_error(checks, "workspace", "failed", &why);
    else
        note(checks, "workspace", "ok", "%s", workspace);
    free(nearest);
}

/* Returns whether code can be run. */
static bool check_sandbox(const struct tn_config *config, cJSON *checks)
{
    enum tn_containment level;
    struct tn_err why;
    if (tn_containment_choose(config, &level, &why) != TN_OK) {
        note_error(checks, "sandbox", "failed", &why);
        return false;
    }
    if (level == TN_CONTAIN_BUBBLEWRAP) {
        note(checks, "sandbox", "ok", "bubblewrap");
    } else if (level == TN_CONTAIN_NONE) {
        tn_json_set_str(note(checks, "sandbox", "warning", "none: code runs with all your rights"),
                        "remedy", "leave out --no-sandbox, or set sandbox.level to auto");
    } else {
        int abi = tn_landlock_abi();
        bool guards_signals = abi >= TN_LANDLOCK_SCOPE_ABI;
        cJSON *check = note(checks, "sandbox", guards_signals ? "ok" : "warning",
                            "landlock, version %d, with seccomp%s", abi,
                            guards_signals ? "" : "; it lets code signal your other processes");
        if (tn_containment_probe(TN_CONTAIN_BUBBLEWRAP, &why) != TN_OK)
            tn_json_set_strf(check, "remedy", "bubblewrap is stronger, once this is mended: %s",
                             why.text);
    }
    return true;
}

static const char *whose(const char *python, const char *module)
{
    return tn_env_has_module(python, module) ? "" : " (lent by tenon)";
}

static void check_packages(const char *python, const cJSON *versions, cJSON *checks)
{
    const char *pytest = tn_json_str(versions, "pytest", NULL);
    const char *coverage = tn_json_str(versions, "coverage", NULL);
    if (pytest && coverage) {
        note(checks, "packages", "ok", "pytest %s%s, coverage %s%s", pytest,
             whose(python, "pytest"), coverage, whose(python, "coverage"));
        return;
    }
    struct tn_buf word = {0};
    tn_quote_shell(&word, python);
    cJSON *check = note(checks, "packages", "failed", "the interpreter cannot import %s",
                        pytest     ? "coverage"
                        : coverage ? "pytest"
                                   : "pytest or coverage");
    tn_json_set_strf(check, "remedy", "run: %s -m pip install pytest coverage", word.data);
    tn_buf_release(&word);
}

static void check_interpreter(struct tn_request *request, cJSON *checks)
{
    char *python = NULL;
    struct tn_sandbox_spec spec = {0};
    struct tn_worker *worker = NULL;
    cJSON *question = cJSON_CreateObject();
    tn_json_set_str(question, "op", "snippet.run");
    tn_json_set_str(question, "source", VERSIONS_SOURCE);
    cJSON *answer = NULL;
    struct tn_err why;
    if (tn_env_choose(request->config, NULL, &python, &why) == TN_OK &&
        tn_sandbox_spec_init(&spec, request->config, python, &why) == TN_OK &&
        tn_lend(&spec, "pytest", request->host, &why) == TN_OK &&
        tn_worker_start(&spec, request->host, &worker, &why) == TN_OK &&
        tn_worker_ask(worker, question, IMPORT_SECONDS, &answer, &why) == TN_OK) {
        const cJSON *versions = tn_json_get(answer, "result");
        note(checks, "python", "ok", "%s at %s", tn_json_str(versions, "python", "?"), python);
        check_packages(python, versions, checks);
    } else {
        note_error(checks, "python", "failed", &why);
    }
    cJSON_Delete(answer);
    cJSON_Delete(question);
    tn_worker_free(worker);
    tn_sandbox_spec_release(&spec);
    free(python);
}

static void check_libraries(const struct tn_config *config, cJSON *checks)
{
    struct tn_strvec found = {0};
    struct tn_strvec wanted = {0};
    tn_env_libraries(&wanted);
    tn_config_family(config, "libraries.*", &found);
    for (size_t i = 0; i < found.len; i++)
        tn_strvec_push_unique(&wanted, found.items[i]);
    tn_strvec_release(&found);

    for (size_t i = 0; i < wanted.len; i++) {
        char *key = tn_format("libraries.%s", wanted.items[i]);
        char *python = NULL;
        struct tn_err why;
        if (tn_env_for_library(config, wanted.items[i], NULL, &python, &why) == TN_OK)
            tn_strvec_push(&found, wanted.items[i]);
        else if (tn_config_str(config, key))
            note_error(checks, "libraries", "failed", &why);
        free(python);
        free(key);
    }
    char *names = tn_strvec_join(&found, ", ");
    note(checks, "libraries", "ok", "%s", found.len ? names : "none");
    free(names);
    tn_strvec_release(&found);
    tn_strvec_release(&wanted);
}

static void check_model(struct tn_request *request, cJSON *checks)
{
    char *summary = NULL;
    struct tn_err why;
    if (!tn_endpoint_configured(request->config))
        note(checks, "model", "ok", "none is named, so the built-in generator works alone");
    else if (tn_llm_probe(request->config, request->host, &summary, &why) == TN_OK)
        note(checks, "model", "ok", "%s", summary);
    else
        note_error(checks, "model", "failed", &why);
    free(summary);
}

tn_rc tn_doctor_examine(struct tn_request *request, cJSON *checks, struct tn_err *err)
{
    check_settings(request->config, checks);
    check_workspace(request, checks);
    if (check_sandbox(request->config, checks))
        check_interpreter(request, checks);
    check_libraries(request->config, checks);
    TN_TRY(tn_host_checkin(request->host, err));
    check_model(request, checks);
    return tn_host_checkin(request->host, err);
}
