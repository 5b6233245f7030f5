#include "suite/run/subject.h"

#include "base/fs.h"
#include "base/path.h"
#include "base/text.h"
#include "exec/python/environment.h"
#include "exec/python/lend.h"
#include "exec/python/recipe.h"
#include "exec/resources.h"
#include "exec/sandbox/mask.h"
#include "target/layout.h"

enum { LIBRARY_IMPORT_SECONDS = 300, MAX_LOAD_ATTEMPTS = 12, HEAVY_MODULE_COUNT = 1000 };
enum { MAX_SOURCE_BYTES = 16 << 20 };

struct tn_subject {
    struct tn_target *target;
    const struct tn_config *config;
    struct tn_host *host;
    struct tn_worker_pool *pool;
    struct tn_sandbox_spec spec;
    struct tn_worker *worker;
    struct tn_worker *cold; /* importing ahead of its use; or NULL */
    bool located;
    bool imports_in_scratch; /* importing it writes to the working folder */
    char *source;
    struct tn_strvec project_files;
    struct tn_codemap map;
    struct tn_coverage import_coverage;
    size_t module_count;
    bool uses_hashes;
};

static bool is_in_plain_sight(const char *path, const char *root)
{
    return tn_path_inside(path, root) && !strstr(path + strlen(root), "/.");
}

/* Lets the sandbox see the target wherever it lies. */
static void admit_target(struct tn_subject *subject)
{
    const struct tn_target *target = subject->target;
    struct tn_sandbox_spec *spec = &subject->spec;
    /* A folder above the project may be the user's home, so it is never opened up. */
    TN_EACH (char *const, path, &target->paths)
        if (!is_in_plain_sight(*path, target->project_root) &&
            !tn_path_inside(target->project_root, *path))
            tn_sandbox_spec_show(spec, subject->config, *path);
    char *real = target->source_file ? tn_path_real(target->source_file) : NULL;
    if (real && !is_in_plain_sight(real, target->project_root))
        tn_sandbox_spec_show(spec, subject->config, real);
    char *tests = tn_path_parent(target->test_file);
    if (tn_path_inside(tests, target->project_root) &&
        !is_in_plain_sight(tests, target->project_root))
        tn_sandbox_spec_show(spec, subject->config, tests);
    free(tests);
    free(real);
}

/* Fits the sandbox to what the source says. Returns whether that changed anything. */
static bool fit_to_source(struct tn_subject *subject)
{
    const struct tn_target *target = subject->target;
    struct tn_sandbox_spec *spec = &subject->spec;
    size_t had_masked = spec->masked.len;
    bool had_devices = spec->devices;
    struct tn_buf text = {0};
    struct tn_err unreadable; /* loading it will say so */
    if (target->source_file)
        tn_fs_read(target->source_file, MAX_SOURCE_BYTES, &text, &unreadable);
    tn_buf_printf(&text, "\n%s", target->module);
    if (tn_sandbox_code_uses_gpu(&target->imports, text.data))
        tn_sandbox_spec_open_gpu(spec, subject->config);
    tn_buf_printf(&text, "\n%s\n%s", target->test_file,
                  target->source_file ? target->source_file : "");
    tn_mask_pieces_spare(&spec->masked, text.data);
    tn_buf_release(&text);
    return spec->masked.len != had_masked || spec->devices != had_devices;
}

tn_rc tn_subject_new(struct tn_target *target, const struct tn_config *config, struct tn_host *host,
                     struct tn_worker_pool *pool, struct tn_subject **out, struct tn_err *err)
{
    char *python = NULL;
    TN_TRY(tn_env_choose(config, &target->imports, &python, err));
    struct tn_subject *subject = TN_NEW(struct tn_subject);
    *subject = (struct tn_subject){.target = target, .config = config, .host = host, .pool = pool};
    tn_rc rc = tn_sandbox_spec_init(&subject->spec, config, python, err);
    free(python);
    rc = rc == TN_OK ? tn_lend(&subject->spec, "pytest", host, err) : rc;
    if (rc != TN_OK) {
        tn_subject_free(subject);
        return rc;
    }
    admit_target(subject);
    fit_to_source(subject);
    tn_sandbox_report_settings(config, host);
    *out = subject;
    return TN_OK;
}

void tn_subject_free(struct tn_subject *subject)
{
    if (!subject)
        return;
    tn_worker_free(subject->cold);
    tn_worker_free(subject->worker);
    tn_sandbox_spec_release(&subject->spec);
    free(subject->source);
    tn_strvec_release(&subject->project_files);
    tn_codemap_release(&subject->map);
    tn_coverage_release(&subject->import_coverage);
    free(subject);
}

cJSON *tn_subject_request(const struct tn_subject *subject, const char *op)
{
    const struct tn_target *target = subject->target;
    cJSON *request = cJSON_CreateObject();
    tn_json_set_str(request, "op", op);
    tn_json_set_str(request, "module", target->module);
    tn_json_set_str(request, "source_file", target->source_file);
    tn_json_set_str(request, "test_file", target->test_file);
    tn_json_set_str(request, "root", target->project_root);
    tn_json_set_str(request, "settings_from", target->paths.len ? target->project_root : NULL);
    tn_json_set_str(request, "settings_file", target->pytest.file);
    tn_json_set_strings(request, "options", &target->pytest.addopts);
    tn_json_set_bool(request, "imports_in_scratch", subject->imports_in_scratch);
    return request;
}

/* Libraries are imported first, untraced and under a deadline of their own. The target's own
 * package is not among them, since its import is what gets measured; unless a pool can keep it. */
static tn_rc start_with_libraries(const struct tn_subject *subject,
                                  const struct tn_sandbox_spec *spec, struct tn_worker **out,
                                  struct tn_err *err)
{
    const char *module = subject->target->module;
    size_t top = strcspn(module, ".");
    bool shared = subject->pool && subject->target->paths.len == 0;
    struct tn_strvec libraries = {0};
    TN_EACH (char *const, name, &subject->target->imports)
        if ((shared || strlen(*name) != top || strncmp(*name, module, top) != 0) &&
            tn_env_has_module(subject->spec.python, *name))
            tn_strvec_push(&libraries, *name);
    tn_strvec_push_unique(&libraries, "coverage");
    tn_strvec_push_unique(&libraries, "pytest");
    tn_strvec_sort(&libraries);
    tn_rc rc = tn_worker_pool_get(subject->pool, spec, &libraries, subject->host, out, err);
    tn_strvec_release(&libraries);
    return rc;
}

static tn_rc start_worker(struct tn_subject *subject, struct tn_err *err)
{
    tn_worker_free(subject->worker);
    subject->worker = NULL;
    return start_with_libraries(subject, &subject->spec, &subject->worker, err);
}

void tn_subject_show_copy(struct tn_subject *subject, const char *copy, const char *original)
{
    struct tn_strvec *hidden = &subject->spec.hidden;
    for (size_t i = hidden->len; i-- > 0;)
        if (tn_path_inside(hidden->items[i], original)) {
            char *path = tn_path_join(copy, tn_path_relative(hidden->items[i], original));
            char *real = tn_path_real(path); /* a link leads to what is hidden already */
            if (tn_fs_exists(path) && tn_path_inside(real, copy))
                tn_strvec_push(hidden, path);
            free(real);
            free(path);
        }
    tn_sandbox_spec_show(&subject->spec, subject->config, copy);
}

void tn_subject_show_source(struct tn_subject *subject, const char *path)
{
    struct tn_buf text = {0};
    struct tn_err unreadable; /* importing it will say so */
    if (!is_in_plain_sight(path, subject->target->project_root))
        tn_sandbox_spec_show(&subject->spec, subject->config, path);
    tn_fs_read(path, MAX_SOURCE_BYTES, &text, &unreadable);
    if (tn_sandbox_code_uses_gpu(&subject->target->imports, tn_buf_str(&text)))
        tn_sandbox_spec_open_gpu(&subject->spec, subject->config);
    tn_buf_release(&text);
}

tn_rc tn_subject_start_twin(const struct tn_subject *subject, struct tn_worker **out,
                            struct tn_err *err)
{
    return start_with_libraries(subject, &subject->spec, out, err);
}

static bool starts_cold_from_pool(const struct tn_subject *subject)
{
    return subject->pool && tn_subject_is_heavy(subject);
}

static void copy_cold_spec(const struct tn_subject *subject, uint32_t hash_seed,
                           struct tn_sandbox_spec *spec)
{
    tn_sandbox_spec_copy(spec, &subject->spec);
    tn_strvec_pushf(&spec->env, "PYTHONHASHSEED=%u", hash_seed);
}

tn_rc tn_subject_prepare_cold(struct tn_subject *subject, struct tn_err *err)
{
    /* Even on one core a large library is best imported first, since that is then not traced. */
    if (subject->cold || subject->pool ||
        (!tn_subject_is_heavy(subject) && tn_resources_side_by_side() < 2))
        return TN_OK;
    struct tn_sandbox_spec spec;
    copy_cold_spec(subject, TN_COLD_HASH_SEED, &spec);
    tn_rc rc = tn_worker_start(&spec, subject->host, &subject->cold, err);
    tn_sandbox_spec_release(&spec);
    TN_TRY(rc);
    cJSON *request = cJSON_CreateObject(), *modules = tn_json_set_array(request, "modules");
    tn_json_set_str(request, "op", "forks.warm");
    TN_EACH (char *const, name, &subject->target->imports)
        if (tn_recipe_is_large(*name) && tn_env_has_module(subject->spec.python, *name))
            tn_json_push_str(modules, *name);
    tn_json_push_str(modules, "tenon_worker.runner");
    rc = tn_worker_send(subject->cold, &(struct tn_call){request, LIBRARY_IMPORT_SECONDS}, err);
    cJSON_Delete(request);
    return rc;
}

static tn_rc take_prepared_cold(struct tn_subject *subject, struct tn_worker **out,
                                struct tn_err *err)
{
    struct tn_outcome outcome = {0};
    size_t index;
    tn_rc rc = tn_worker_wait(&subject->cold, 1, -1, &index, &outcome, err);
    tn_outcome_release(&outcome);
    if (rc == TN_OK) {
        *out = subject->cold;
        subject->cold = NULL;
    }
    return rc;
}

tn_rc tn_subject_start_cold(struct tn_subject *subject, uint32_t hash_seed, struct tn_worker **out,
                            struct tn_err *err)
{
    if (subject->cold && hash_seed == TN_COLD_HASH_SEED)
        return take_prepared_cold(subject, out, err);
    struct tn_sandbox_spec spec;
    copy_cold_spec(subject, hash_seed, &spec);
    tn_rc rc = starts_cold_from_pool(subject) ? start_with_libraries(subject, &spec, out, err)
                                              : tn_worker_start(&spec, subject->host, out, err);
    tn_sandbox_spec_release(&spec);
    return rc;
}

bool tn_subject_cold_sees_import(const struct tn_subject *subject)
{
    return !(starts_cold_from_pool(subject) || subject->cold) || subject->target->paths.len > 0;
}

static tn_rc explain_worker_failure(const struct tn_subject *subject,
                                    const struct tn_outcome *outcome, struct tn_err *err)
{
    const char *python = subject->spec.python;
    if (strstr(outcome->what, "No module named 'coverage") ||
        strstr(outcome->what, "No module named 'pytest")) {
        tn_fail(err, TN_EENV, "%s lacks a package that tenon needs: %s", python, outcome->what);
        return tn_err_hint(err, "run `%s -m pip install pytest coverage`", python);
    }
    return tn_fail(err, TN_EENV, "cannot load %s: %s", subject->target->spec, outcome->what);
}

static bool same_file(const char *a, const char *b)
{
    char *first = a ? tn_path_real(a) : NULL;
    char *second = b ? tn_path_real(b) : NULL;
    bool same = first && tn_equal(first, second);
    free(first);
    free(second);
    return same;
}

static tn_rc adopt_installed(struct tn_subject *subject, const cJSON *found, struct tn_err *err)
{
    struct tn_target *target = subject->target;
    const char *module = tn_json_str(found, "module", "");
    const char *rest = tn_after_prefix(target->module, module);
    if (!*module || !rest) {
        tn_fail(err, TN_EINPUT, "there is no module %.*s in the project or in %s",
                (int)strcspn(target->module, "."), target->module, subject->spec.python);
        return tn_err_hint(err, "check the name, or choose another interpreter with --python");
    }
    if (*rest) {
        char *inner = target->focus;
        target->focus = inner ? tn_format("%s.%s", rest + 1, inner) : tn_strdup(rest + 1);
        free(inner);
    }
    tn_set_string(&target->module, module);
    const char *file = tn_json_str(found, "file", "");
    tn_set_string(&target->source_file, tn_ends_with(file, ".py") ? file : NULL);
    target->installed = true;
    return TN_OK;
}

static void adopt_own(struct tn_target *target, const cJSON *found)
{
    target->installed =
        !target->by_path && same_file(tn_json_str(found, "file", NULL), target->source_file);
    if (target->installed && strstr(target->paths.items[0], "-packages"))
        tn_strvec_release(&target->paths);
    if (target->installed || !tn_json_bool(found, "taken", false))
        return;
    char *name = tn_identifier_from(target->module);
    free(target->module);
    target->module = tn_format("%s_under_test", name);
    target->by_path = true;
    free(name);
}

static tn_rc locate(struct tn_subject *subject, struct tn_err *err)
{
    cJSON *request = tn_subject_request(subject, "subject.locate");
    struct tn_call call = {.request = request, .timeout = LIBRARY_IMPORT_SECONDS};
    struct tn_outcome outcome;
    tn_rc rc = tn_worker_call(subject->worker, &call, &outcome, err);
    if (rc == TN_OK && outcome.end != TN_END_RETURNED)
        rc = explain_worker_failure(subject, &outcome, err);
    else if (rc == TN_OK && subject->target->paths.len == 0)
        rc = adopt_installed(subject, outcome.result, err);
    else if (rc == TN_OK)
        adopt_own(subject->target, outcome.result);
    tn_target_avoid_early_import(subject->target);
    subject->located = rc == TN_OK;
    tn_outcome_release(&outcome);
    cJSON_Delete(request);
    return rc;
}

static tn_rc hint_main_guard(struct tn_err *err)
{
    return tn_err_hint(err, "a test has to import the file: move what it runs at the top level "
                            "under `if __name__ == \"__main__\":`");
}

/* The interpreter's last words name where it was: File "x.py", line 3 in <module>. */
static tn_rc explain_death(const struct tn_subject *subject, const struct tn_outcome *outcome,
                           struct tn_err *err)
{
    const struct tn_target *target = subject->target;
    const char *file = target->source_file ? target->source_file : target->module;
    const char *output = tn_buf_str(&outcome->output);
    const char *dump = strstr(output, "most recent call first");
    char *mark = tn_format("%s\", line ", tn_path_name(file));
    const char *at = strstr(dump ? dump : output, mark);
    long line = at ? strtol(at + strlen(mark), NULL, 10) : 0;
    free(mark);
    const char *shown = tn_path_relative(file, target->project_root);
    if (line > 0)
        tn_fail(err, TN_EENV, "%s:%ld: the import %s", shown, line, outcome->what);
    else
        tn_fail(err, TN_EENV, "%s: the import %s", shown, outcome->what);
    if (outcome->end == TN_END_CRASHED || outcome->end == TN_END_MEMORY)
        return tn_err_hint(err, "check that %s can import it", subject->spec.python);
    return hint_main_guard(err);
}

static tn_rc explain_exception(const struct tn_subject *subject, const cJSON *failure,
                               struct tn_err *err)
{
    const struct tn_target *target = subject->target;
    const char *file = tn_json_str(failure, "file", NULL);
    const char *type = tn_json_str(failure, "type", "");
    const char *missing = tn_json_str(failure, "missing", NULL);
    const char *what = tn_equal(type, "EOFError")     ? "the import waits for input"
                       : tn_equal(type, "SystemExit") ? "the import exits"
                                                      : "the import fails";
    tn_fail(err, TN_EENV, "%s:%d: %s (%s: %s)",
            file ? tn_path_relative(file, target->project_root) : target->module,
            (int)tn_json_int(failure, "line", 0), what, type, tn_json_str(failure, "message", ""));
    char *name = missing ? tn_recipe_name_for(missing) : NULL;
    if (name && !tn_recipe_is_tool(name) && tn_recipe_exists(name)) {
        tn_err_offer_environment(err, name);
        tn_err_hint(err, "install %s in %s, or run `tenon env create %s` and pass --python %s",
                    missing, subject->spec.python, name, name);
        free(name);
        return TN_EENV;
    }
    free(name);
    if (missing)
        return tn_err_hint(err,
                           "install what provides %s in %s, or choose another interpreter "
                           "with --python",
                           missing, subject->spec.python);
    if (tn_equal(type, "EOFError") || tn_equal(type, "SystemExit"))
        return hint_main_guard(err);
    return tn_err_hint(err, "mend that line, or choose another interpreter with --python; the "
                            "import runs with no network and cannot write to the project");
}

static tn_rc explain_unknown_name(const struct tn_target *target, const cJSON *facts,
                                  struct tn_err *err)
{
    struct tn_suggestion suggestion = {.typed = tn_json_str(facts, "unknown", "")};
    TN_JSON_EACH (name, tn_json_get(facts, "names"))
        if (cJSON_IsString(name))
            tn_suggestion_offer(&suggestion, name->valuestring);
    tn_fail(err, TN_EINPUT, "%s has no %s", target->module, target->focus);
    if (suggestion.best)
        return tn_err_hint(err, "did you mean %s?", suggestion.best);
    return tn_err_hint(err, "name a function or class of the module, or the module alone");
}

static tn_rc refuse_compiled(const char *module, struct tn_err *err)
{
    tn_fail(err, TN_EINPUT, "%s has no Python source whose coverage could be measured", module);
    return tn_err_hint(err, "name a module that is written in Python; `tenon diff` tests "
                            "compiled functions");
}

/* Follows a name that the module only re-exports to the module that defines it. */
static tn_rc follow(struct tn_subject *subject, const cJSON *moved, struct tn_err *err)
{
    struct tn_target *target = subject->target;
    const char *module = tn_json_str(moved, "module", "");
    const char *file = tn_json_str(moved, "file", "");
    if (!tn_ends_with(file, ".py") || !tn_is_module_name(module))
        return refuse_compiled(target->spec, err);
    tn_host_inform(subject->host, "%s is defined in %s", target->spec, module);
    tn_set_string(&target->module, module);
    tn_set_string(&target->focus, tn_json_str(moved, "focus", NULL));
    tn_set_string(&target->source_file, file);
    target->by_path = false;
    return TN_OK;
}

/* Keeps what a load gave, or mends the target so that another attempt may succeed. */
static tn_rc judge_load(struct tn_subject *subject, const cJSON *facts, struct tn_err *err)
{
    struct tn_target *target = subject->target;
    const cJSON *failure = tn_json_get(facts, "failure");
    if (failure && tn_json_bool(failure, "read_only", false) && !subject->imports_in_scratch) {
        subject->imports_in_scratch = true;
        return TN_OK;
    }
    if (failure && target->paths.len > 0 &&
        tn_layout_add_path_for(target, tn_json_str(failure, "missing", "")))
        return TN_OK;
    if (failure)
        return explain_exception(subject, failure, err);
    if (tn_json_get(facts, "unknown"))
        return explain_unknown_name(target, facts, err);
    if (tn_json_get(facts, "moved"))
        return follow(subject, tn_json_get(facts, "moved"), err);

    const char *loaded = tn_json_str(facts, "file", "");
    if (!tn_json_get(facts, "map") && target->paths.len > 0) {
        tn_fail(err, TN_EENV, "importing %s gives %s, and not %s", target->module, loaded,
                target->source_file);
        return tn_err_hint(err, "uninstall the other copy, or install this one with pip -e");
    }
    if (!tn_json_get(facts, "map") && !tn_ends_with(loaded, ".py"))
        return refuse_compiled(target->module, err);
    if (!tn_json_get(facts, "map")) {
        tn_set_string(&target->source_file, loaded);
        return TN_OK;
    }
    target->name_reused = tn_json_bool(facts, "name_reused", false);
    subject->module_count = (size_t)tn_json_int(facts, "module_count", 0);
    subject->uses_hashes = tn_json_bool(facts, "uses_hashes", false);
    subject->source = tn_strdup(tn_json_str(facts, "source", ""));
    tn_json_strings(tn_json_get(facts, "project_files"), &subject->project_files);
    tn_codemap_read(&subject->map, tn_json_get(facts, "map"));
    tn_coverage_read(&subject->import_coverage, &subject->map, tn_json_get(facts, "coverage"));
    return TN_OK;
}

static tn_rc try_load(struct tn_subject *subject, struct tn_err *err)
{
    const struct tn_target *target = subject->target;
    cJSON *request = tn_subject_request(subject, "subject.load");
    tn_json_set_str(request, "file", target->source_file);
    tn_json_set_str(request, "focus", target->focus);
    tn_json_set_strings(request, "paths", &target->paths);
    tn_json_set_bool(request, "by_path", target->by_path);
    tn_json_set_bool(request, "whole_package", target->whole_package);
    tn_json_set_str(request, "cwd", subject->imports_in_scratch ? NULL : target->project_root);
    tn_json_set_bool(request, "measure", true);

    /* A package may bring in large libraries that the target's own lines do not name. */
    double seconds = tn_config_double(subject->config, "run.timeout");
    if (target->paths.len == 0)
        seconds = LIBRARY_IMPORT_SECONDS;
    else if (strchr(target->module, '.'))
        seconds *= 3;
    struct tn_call call = {.request = request, .timeout = seconds};
    struct tn_outcome outcome;
    tn_rc rc = tn_worker_call(subject->worker, &call, &outcome, err);
    if (rc == TN_OK && outcome.end == TN_END_RETURNED)
        rc = judge_load(subject, outcome.result, err);
    else if (rc == TN_OK && outcome.end == TN_END_RAISED)
        rc = explain_worker_failure(subject, &outcome, err);
    else if (rc == TN_OK)
        rc = explain_death(subject, &outcome, err);
    if (subject->source) {
        tn_json_set_bool(request, "measure", false);
        tn_worker_remember(subject->worker, request, LIBRARY_IMPORT_SECONDS);
    }
    tn_outcome_release(&outcome);
    cJSON_Delete(request);
    return rc;
}

tn_rc tn_subject_load(struct tn_subject *subject, struct tn_err *err)
{
    for (int attempt = 0; !subject->source; attempt++) {
        if (attempt == MAX_LOAD_ATTEMPTS) {
            tn_fail(err, TN_EENV, "cannot work out how to import %s", subject->target->spec);
            return tn_err_hint(err, "give the path of the file that defines it");
        }
        TN_TRY(start_worker(subject, err));
        if (!subject->located)
            TN_TRY(locate(subject, err));
        if (!fit_to_source(subject)) /* an installed module's source has only now been found */
            TN_TRY(try_load(subject, err));
    }
    return TN_OK;
}

const struct tn_target *tn_subject_target(const struct tn_subject *subject)
{
    return subject->target;
}

const struct tn_config *tn_subject_config(const struct tn_subject *subject)
{
    return subject->config;
}

struct tn_host *tn_subject_host(const struct tn_subject *subject)
{
    return subject->host;
}

const struct tn_sandbox_spec *tn_subject_spec(const struct tn_subject *subject)
{
    return &subject->spec;
}

struct tn_worker *tn_subject_worker(const struct tn_subject *subject)
{
    return subject->worker;
}

const char *tn_subject_source(const struct tn_subject *subject)
{
    return subject->source;
}

const struct tn_strvec *tn_subject_project_files(const struct tn_subject *subject)
{
    return &subject->project_files;
}

const struct tn_codemap *tn_subject_map(const struct tn_subject *subject)
{
    return &subject->map;
}

const struct tn_coverage *tn_subject_import_coverage(const struct tn_subject *subject)
{
    return &subject->import_coverage;
}

bool tn_subject_is_heavy(const struct tn_subject *subject)
{
    return subject->module_count > HEAVY_MODULE_COUNT;
}

bool tn_subject_uses_hashes(const struct tn_subject *subject)
{
    return subject->uses_hashes;
}
