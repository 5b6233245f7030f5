/* The commands on findings (docs/protocol.md). */
#include "base/fs.h"
#include "base/path.h"
#include "base/text.h"
#include "differential/replay.h"
#include "engine/request.h"
#include "findings/baseline.h"
#include "findings/export.h"
#include "findings/fold.h"
#include "findings/replay.h"
#include "findings/report.h"
#include "findings/script.h"
#include "findings/source.h"

typedef tn_rc source_fn(struct tn_request *request, const struct tn_finding_source *source,
                        cJSON *result, struct tn_err *err);

/* Looking makes no workspace. */
static tn_rc with_source(struct tn_request *request, source_fn *use, cJSON *result,
                         struct tn_err *err)
{
    struct tn_db *db = NULL;
    if (tn_db_exists(tn_config_workspace(request->config)))
        TN_TRY(tn_request_db(request, &db, err));
    struct tn_finding_source source;
    tn_rc rc = tn_finding_source_open(&source, db, tn_json_str(request->args, "from", NULL), err);
    if (rc == TN_OK)
        rc = use(request, &source, result, err);
    tn_finding_source_close(&source);
    return rc;
}

static struct tn_finding_filter filter_of(const cJSON *args)
{
    bool all = tn_json_bool(args, "all", false);
    return (struct tn_finding_filter){
        .kind = tn_json_str(args, "kind", NULL),
        .library = tn_json_str(args, "library", NULL),
        .verdict = tn_json_str(args, "verdict", all ? NULL : "reported"),
        .severity = tn_json_str(args, "severity", NULL),
        .text = tn_json_str(args, "matching", NULL),
        .key = tn_json_str(args, "key", NULL),
        .strict = tn_json_bool(args, "strict", false),
        .undismissed = !all,
        .offset = (size_t)TN_MAX(tn_json_int(args, "offset", 0), 0),
        .limit = (size_t)TN_MAX(tn_json_int(args, "limit", 0), 0),
    };
}

static tn_rc list(struct tn_request *request, const struct tn_finding_source *source, cJSON *result,
                  struct tn_err *err)
{
    struct tn_finding_filter filter = filter_of(request->args);
    cJSON *summaries = NULL;
    int64_t total = 0;
    if (tn_json_bool(request->args, "folded", false)) {
        TN_TRY(tn_findings_fold(source, &filter, result, err));
    } else {
        TN_TRY(tn_finding_source_list(source, &filter, &summaries, &total, err));
        tn_json_set_take(result, "findings", summaries);
        tn_json_set_int(result, "total", total);
    }
    filter = (struct tn_finding_filter){
        .kind = tn_json_bool(request->args, "within_kind", false) ? filter.kind : NULL, .limit = 1};
    TN_TRY(tn_finding_source_list(source, &filter, &summaries, &total, err));
    cJSON_Delete(summaries);
    tn_json_set_int(result, "filtered",
                    total - tn_json_int(result, "total", 0) - tn_json_int(result, "same_cause", 0) -
                        tn_json_int(result, "minor", 0));
    return TN_OK;
}

static tn_rc libraries(struct tn_request *request, const struct tn_finding_source *source,
                       cJSON *result, struct tn_err *err)
{
    (void)request;
    struct tn_strvec names = {0};
    tn_rc rc = tn_finding_source_libraries(source, &names, err);
    tn_json_set_strings(result, "libraries", &names);
    tn_strvec_release(&names);
    return rc;
}

static void set_text(cJSON *object, const char *key, void (*put)(struct tn_buf *, const cJSON *),
                     const cJSON *from)
{
    struct tn_buf text = {0};
    put(&text, from);
    tn_json_set_str(object, key, text.data);
    tn_buf_release(&text);
}

/* The finding that the request names, if it is of the kind that the request is limited to. */
static tn_rc named(const struct tn_request *request, const struct tn_finding_source *source,
                   cJSON **finding, struct tn_err *err)
{
    const char *name = tn_json_str(request->args, "id", "");
    const char *kind = tn_json_str(request->args, "kind", NULL);
    TN_TRY(tn_finding_source_get(source, name, finding, err));
    if (!kind || tn_equal(kind, tn_finding_kind(*finding)))
        return TN_OK;
    tn_fail(err, TN_EINPUT, "'%s' is a finding of the kind %s, not %s", name,
            tn_finding_kind(*finding), kind);
    cJSON_Delete(*finding);
    return tn_err_hint(err, "the commands of `tenon findings` take every kind");
}

static tn_rc get(struct tn_request *request, const struct tn_finding_source *source, cJSON *result,
                 struct tn_err *err)
{
    cJSON *finding = NULL;
    TN_TRY(named(request, source, &finding, err));
    set_text(finding, "claim", tn_finding_put_claim, finding);
    set_text(result, "script", tn_script_put, finding);
    set_text(result, "report", tn_report_put_bug, finding);
    tn_json_set_take(result, "finding", finding);
    return TN_OK;
}

static tn_rc mark(struct tn_request *request, const struct tn_finding_source *source, cJSON *result,
                  struct tn_err *err)
{
    const char *word = tn_json_str(request->args, "mark", "");
    bool none = tn_equal(word, "none");
    if (!none && !tn_equal(word, "confirmed") && !tn_equal(word, "known") &&
        !tn_equal(word, "dismissed"))
        return tn_fail(err, TN_EINPUT, "a mark is confirmed, known, dismissed or none, not '%s'",
                       word);
    cJSON *finding = NULL;
    TN_TRY(named(request, source, &finding, err));
    tn_json_set_copy(result, "id", tn_json_get(finding, "id"));
    tn_json_set_str(result, "mark", none ? NULL : word);
    tn_json_set_str(result, "note",
                    tn_json_str(request->args, "note", tn_json_str(finding, "note", "")));
    cJSON_Delete(finding);
    struct tn_db *db = NULL;
    TN_TRY(tn_request_db(request, &db, err));
    return tn_store_finding_mark(db, tn_json_str(result, "id", NULL),
                                 tn_json_str(result, "mark", NULL),
                                 tn_json_str(result, "note", NULL), err);
}

static tn_rc baseline(struct tn_request *request, const struct tn_finding_source *source,
                      cJSON *result, struct tn_err *err)
{
    struct tn_finding_filter filter = filter_of(request->args);
    cJSON *summaries = NULL;
    filter.undismissed = false;
    TN_TRY(tn_finding_source_list(source, &filter, &summaries, &(int64_t){0}, err));
    set_text(result, "text", tn_baseline_put, summaries);
    cJSON_Delete(summaries);
    return TN_OK;
}

/* The finding that the request names, or else the bugs that pass its filter. */
static tn_rc select_bugs(const struct tn_request *request, const struct tn_finding_source *source,
                         cJSON **findings, struct tn_err *err)
{
    struct tn_finding_filter filter = filter_of(request->args);
    if (tn_json_str(request->args, "id", NULL)) {
        cJSON *finding = NULL;
        TN_TRY(named(request, source, &finding, err));
        *findings = cJSON_CreateArray();
        cJSON_AddItemToArray(*findings, finding);
        return TN_OK;
    }
    if (!tn_equal(filter.verdict, "bug") && !tn_finding_is_reported(request->args))
        filter.verdict = "reported";
    return tn_finding_source_select(source, &filter, findings, err);
}

/* A workspace may hold the findings of several projects, each with its own interpreter. */
static tn_rc replay_in_project(const struct tn_request *request, const cJSON *finding,
                               cJSON *outcome, struct tn_err *err)
{
    cJSON *flags = cJSON_Duplicate(request->settings, true);
    if (!tn_json_get(flags, "project.root"))
        tn_json_set_str(flags, "project.root", tn_replay_project(request->config, finding));
    struct tn_config *config = NULL;
    tn_rc rc = tn_config_load(flags, NULL, &config, err);
    cJSON_Delete(flags);
    TN_TRY(rc);
    rc = tn_replay(config, finding, request->host, outcome, err);
    tn_config_free(config);
    return rc;
}

static tn_rc replay_one(struct tn_request *request, const struct tn_finding_source *source,
                        const struct tn_libraries *known, const cJSON *finding, cJSON *result,
                        struct tn_err *err)
{
    const char *id = tn_json_str(finding, "id", "");
    if (!tn_script_possible(finding))
        return tn_fail(err, TN_EINPUT, "%s has no value to compare with, so it has no script", id);
    cJSON *outcome = tn_json_push_object(tn_json_get(result, "replays"));
    if (tn_finding_is_differential(finding))
        TN_TRY(tn_replay_in_library(request->config, known, finding, request->host, outcome, err));
    else
        TN_TRY(replay_in_project(request, finding, outcome, err));
    const char *status = tn_json_str(outcome, "status", "error");
    tn_json_set_int(result, status, tn_json_int(result, status, 0) + 1);
    if (source->db)
        TN_TRY(tn_store_finding_replayed(source->db, id, outcome, err));
    tn_host_emit_take(request->host, "replayed", cJSON_Duplicate(outcome, true));
    return TN_OK;
}

static tn_rc replay(struct tn_request *request, const struct tn_finding_source *source,
                    cJSON *result, struct tn_err *err)
{
    static const char *const statuses[] = {"live", "fixed", "missing", "error"};
    cJSON *findings = NULL;
    TN_TRY(select_bugs(request, source, &findings, err));
    for (size_t i = 0; i < TN_COUNT(statuses); i++)
        tn_json_set_int(result, statuses[i], 0);
    tn_json_set_array(result, "replays");
    struct tn_libraries known = {0};
    tn_rc rc = tn_libraries_load(&known, request->config, err);
    int done = 0;
    for (const cJSON *it = findings->child; it && rc == TN_OK; it = it->next) {
        tn_host_progress(request->host, "replay", done++, cJSON_GetArraySize(findings),
                         tn_json_str(it, "api", NULL));
        rc = replay_one(request, source, &known, it, result, err);
    }
    tn_libraries_release(&known);
    cJSON_Delete(findings);
    return rc;
}

static tn_rc build_export(const struct tn_request *request, const struct tn_finding_source *source,
                          struct tn_export *export, cJSON *result, struct tn_err *err)
{
    cJSON *bugs = NULL;
    TN_TRY(select_bugs(request, source, &bugs, err));
    bool any = bugs->child && tn_finding_is_reported(bugs->child);
    if (any)
        tn_export_build(export, bugs);
    tn_json_set_int(result, "count", cJSON_GetArraySize(bugs));
    cJSON_Delete(bugs);
    if (any)
        return TN_OK;
    tn_fail(err, TN_EINPUT, "there are no defects or crashes to export");
    return tn_err_hint(
        err, "`tenon run` and `tenon diff fuzz` find them, and `tenon findings list` shows them");
}

static tn_rc export_to_folder(struct tn_request *request, const struct tn_finding_source *source,
                              cJSON *result, struct tn_err *err)
{
    struct tn_export export = {0};
    char *folder = tn_path_absolute(tn_json_str(request->args, "folder", "findings"));
    tn_json_set_str(result, "folder", folder);
    tn_rc rc = build_export(request, source, &export, result, err);
    if (rc == TN_OK)
        rc = tn_export_write(&export, folder, err);
    tn_export_release(&export);
    free(folder);
    return rc;
}

static tn_rc check_workspace(const struct tn_finding_source *source, const char *kind,
                             size_t *count, struct tn_strvec *problems, struct tn_err *err)
{
    cJSON *bugs = NULL;
    TN_TRY(tn_finding_source_select(
        source, &(struct tn_finding_filter){.kind = kind, .verdict = "reported"}, &bugs, err));
    TN_JSON_EACH (bug, bugs) {
        tn_finding_check(bug, problems);
        if (!tn_fs_is_file(tn_json_str(bug, "repro", "")))
            tn_strvec_pushf(problems, "%s is missing", tn_json_str(bug, "repro", ""));
        ++*count;
    }
    cJSON_Delete(bugs);
    return TN_OK;
}

static tn_rc check(struct tn_request *request, const struct tn_finding_source *source,
                   cJSON *result, struct tn_err *err)
{
    const char *kind = tn_json_str(request->args, "kind", NULL);
    struct tn_strvec problems = {0};
    size_t count = 0;
    tn_rc rc = source->folder ? tn_export_check(source->folder, &count, &problems, err)
                              : check_workspace(source, kind, &count, &problems, err);
    tn_json_set_bool(result, "ok", rc == TN_OK && problems.len == 0);
    tn_json_set_int(result, "count", (int64_t)count);
    tn_json_set_strings(result, "problems", &problems);
    tn_strvec_release(&problems);
    return rc;
}

static tn_rc pack(struct tn_request *request, const struct tn_finding_source *source, cJSON *result,
                  struct tn_err *err)
{
    const char *out = tn_json_str(request->args, "out", "");
    if (source->folder && !tn_json_bool(request->args, "skip_check", false)) {
        TN_TRY(check(request, source, result, err));
        const cJSON *problem = tn_json_first(tn_json_get(result, "problems"));
        if (problem) {
            tn_fail(err, TN_EINPUT, "the export fails its check: %s", problem->valuestring);
            return tn_err_hint(err,
                               "`tenon findings check` lists all; --skip-check packs it as it is");
        }
    }
    struct tn_export export = {0};
    tn_rc rc = source->folder ? tn_export_read(&export, source->folder, err)
                              : build_export(request, source, &export, result, err);
    if (rc == TN_OK)
        rc = tn_export_pack(&export, tn_json_str(request->args, "prefix", "findings"), out, err);
    tn_json_set_str(result, "archive", out);
    tn_json_set_int(result, "files", (int64_t) export.files.len);
    tn_export_release(&export);
    return rc;
}

#define ON_SOURCE(use)                                                                       \
    static tn_rc handle_##use(struct tn_request *request, cJSON *result, struct tn_err *err) \
    {                                                                                        \
        return with_source(request, use, result, err);                                       \
    }

ON_SOURCE(list)
ON_SOURCE(libraries)
ON_SOURCE(get)
ON_SOURCE(mark)
ON_SOURCE(baseline)
ON_SOURCE(replay)
ON_SOURCE(export_to_folder)
ON_SOURCE(check)
ON_SOURCE(pack)

extern const struct tn_command tn_findings_commands[];
const struct tn_command tn_findings_commands[] = {
    {"findings.list", TN_COMMAND_QUERY, handle_list},
    {"findings.libraries", TN_COMMAND_QUERY, handle_libraries},
    {"findings.get", TN_COMMAND_QUERY, handle_get},
    {"findings.mark", TN_COMMAND_QUERY, handle_mark},
    {"findings.baseline", TN_COMMAND_QUERY, handle_baseline},
    {"findings.replay", TN_COMMAND_JOB, handle_replay},
    {"findings.export", TN_COMMAND_JOB, handle_export_to_folder},
    {"findings.check", TN_COMMAND_JOB, handle_check},
    {"findings.pack", TN_COMMAND_JOB, handle_pack},
    {NULL},
};
