#include "flow/session/modules.h"

#include "base/fs.h"
#include "base/map.h"
#include "base/path.h"
#include "base/text.h"
#include "findings/source.h"
#include "flow/session/targets.h"
#include "store/sessions.h"
#include "suite/text/fingerprint.h"
#include "suite/text/stamp.h"
#include "target/layout.h"

enum { MAX_TEXT_BYTES = 1 << 24 };

static char *text_of(const char *path) /* never NULL */
{
    char *text = NULL;
    tn_fs_read_text(path, MAX_TEXT_BYTES, &text, &(struct tn_err){0});
    return text ? text : tn_strdup("");
}

uint32_t tn_inputs_fingerprint(const char *source, const struct tn_config *config, const char *root)
{
    uint32_t whole = tn_fingerprint_of_code(source);
    struct tn_strvec recipes = {0};
    tn_config_list(config, "run.recipes", &recipes);
    TN_EACH (char *, recipe, &recipes) {
        char *path = tn_path_join(root, *recipe), *text = text_of(path);
        whole = 31 * whole + tn_fingerprint(text, strlen(text));
        free(text);
        free(path);
    }
    tn_strvec_release(&recipes);
    return whole;
}

/* The rows by the absolute paths of their files. */
static void list_modules(const char *root, cJSON *modules, struct tn_map *by_path)
{
    cJSON *listing = cJSON_CreateObject();
    tn_project_targets(root, listing);
    TN_JSON_EACH (target, tn_json_get(listing, "targets")) {
        if (!tn_equal(tn_json_str(target, "kind", NULL), "module"))
            continue;
        char *path = tn_path_absolute(tn_json_str(target, "file", ""));
        cJSON *row = tn_json_push_object(modules);
        tn_json_set_copy(row, "target", tn_json_get(target, "target"));
        tn_json_set_str(row, "file", tn_path_relative(path, root));
        tn_json_set_int(row, "findings", 0);
        tn_map_put(by_path, path, row);
        free(path);
    }
    cJSON_Delete(listing);
}

/* A stamp names a module as it is imported, which is the end of its path. */
static const char *path_of(const struct tn_map *by_path, const char *module)
{
    char *slashed = tn_replace(module, ".", "/");
    char *file = tn_format("/%s.py", slashed), *package = tn_format("/%s/__init__.py", slashed);
    const char *best = NULL;
    for (size_t i = 0; i < by_path->len; i++) {
        const char *path = by_path->entries[i].key;
        if ((tn_ends_with(path, file) || tn_ends_with(path, package)) &&
            (!best || strlen(path) < strlen(best)))
            best = path;
    }
    free(package);
    free(file);
    free(slashed);
    return best;
}

static void note_suite(const struct tn_config *config, const char *suite, const char *text,
                       const struct tn_map *by_path)
{
    const char *root = tn_config_project_root(config);
    struct tn_stamp stamp = {0};
    struct tn_blocks blocks = {0};
    tn_stamp_read(text, &stamp, &blocks, &(struct tn_err){0});
    char *module = stamp.subject ? tn_replace(stamp.subject, "_under_test", "") : NULL;
    const char *path = module ? path_of(by_path, module) : NULL;
    if (path) {
        cJSON *row = tn_map_get(by_path, path);
        char *source = text_of(path);
        tn_json_set_str(row, "suite", tn_path_relative(suite, root));
        if (stamp.source && stamp.format > 1)
            tn_json_set_bool(row, "changed",
                             stamp.source != tn_inputs_fingerprint(source, config, root));
        free(source);
    }
    free(module);
    tn_blocks_release(&blocks);
    tn_stamp_release(&stamp);
}

/* From the files themselves, so that a fresh clone knows them too. */
static void note_suites(const struct tn_config *config, const struct tn_map *by_path)
{
    struct tn_strvec files = {0};
    tn_layout_list_files(tn_config_project_root(config), true, &files);
    TN_EACH (char *, path, &files) {
        char *text = strcasestr(tn_path_name(*path), "test") ? text_of(*path) : NULL;
        if (text && strstr(text, "# tenon:"))
            note_suite(config, *path, text, by_path);
        free(text);
    }
    tn_strvec_release(&files);
}

static tn_rc note_sessions(struct tn_db *db, const struct tn_map *by_path, struct tn_err *err)
{
    static const char *const figures[] = {"session", "lines", "branches", "passed"};
    cJSON *sessions = NULL;
    TN_TRY(tn_store_sessions(db, "", &sessions, err));
    TN_JSON_EACH (session, sessions) {
        const cJSON *summary = tn_json_get(session, "summary");
        cJSON *row = tn_map_get(by_path, tn_json_str(summary, "source_file", ""));
        const char *suite = tn_json_str(row, "suite", NULL);
        /* Figures are shown only beside the suite that they are of. */
        if (!suite || tn_json_get(row, "session") ||
            !tn_ends_with(tn_json_str(summary, "test_file", ""), suite) ||
            tn_equal(tn_json_str(summary, "status", NULL), "interrupted"))
            continue;
        for (size_t i = 0; i < TN_COUNT(figures); i++)
            tn_json_set_copy(row, figures[i], tn_json_get(summary, figures[i]));
    }
    cJSON_Delete(sessions);
    return TN_OK;
}

static tn_rc note_findings(struct tn_db *db, const char *root, const char *kind,
                           const struct tn_map *by_path, struct tn_err *err)
{
    struct tn_finding_filter filter = {.kind = kind, .verdict = "reported", .undismissed = true};
    cJSON *findings = NULL;
    TN_TRY(tn_finding_source_select(&(struct tn_finding_source){db}, &filter, &findings, err));
    TN_JSON_EACH (finding, findings) {
        char *path = tn_path_join(root, tn_json_str(finding, "source_file", "."));
        cJSON *row = tn_map_get(by_path, path);
        if (row && !tn_equal(tn_json_str(finding, "replay", NULL), "fixed"))
            tn_json_set_int(row, "findings", tn_json_int(row, "findings", 0) + 1);
        free(path);
    }
    cJSON_Delete(findings);
    return TN_OK;
}

tn_rc tn_project_modules(const struct tn_config *config, struct tn_db *db, cJSON *result,
                         struct tn_err *err)
{
    const char *root = tn_config_project_root(config);
    struct tn_map by_path = {0};
    list_modules(root, tn_json_set_array(result, "modules"), &by_path);
    note_suites(config, &by_path);
    tn_rc rc = db ? note_sessions(db, &by_path, err) : TN_OK;
    if (db && rc == TN_OK && (rc = note_findings(db, root, "law", &by_path, err)) == TN_OK)
        rc = note_findings(db, root, "change", &by_path, err);
    tn_map_release(&by_path, NULL);
    return rc;
}
