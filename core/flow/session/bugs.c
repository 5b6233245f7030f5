#include "flow/session/bugs.h"

#include "base/fs.h"
#include "base/path.h"
#include "base/text.h"
#include "cases/suspicion.h"
#include "findings/source.h"
#include "flow/session/units.h"
#include "suite/text/pieces.h"

#include <stdio.h>

#define BY_MODEL "suspected bug: "

/* For a test with no comment that names its law: how its reason starts. The last fits any. */
static const struct reason {
    const char *start;
    const char *law;
    const char *verdict;
    const char *promised_by;
} REASONS[] = {
    {BY_MODEL, "requirement", "defect"},
    {TN_BROKEN_SCENARIO, "restored-object", "defect"},
    {"requirement ", "requirement", "defect"},
    {"the docstring shows ", "docstring-example", "defect"},
    {"the example raises ", "docstring-example", "defect"},
    {"the exact value is ", "exact-value", "defect", "mathematics"},
    {TN_CORRECTED, "expected-value", "defect", "the developer"},
    {"Python ", "no-crash", "crash"},
    {"", "expected-failure", "question"},
};

struct suite_view {
    struct tn_session *session;
    const struct tn_target *target;
    char *module;
    struct tn_draft draft;
    cJSON *codemap;
    const char *source;
};

/* The module's name as its users know it, whether or not the target has been loaded. */
static char *module_of(const struct tn_session *session, const struct tn_target *target)
{
    char *module = tn_target_public_name(target);
    char *focus = tn_format(".%s", tn_json_str(session->options, "focus", ""));
    if (!target->source_file && tn_ends_with(module, focus))
        module[strlen(module) - strlen(focus)] = '\0';
    free(focus);
    return module;
}

/* Sets `callable`, `law` and `verdict` from the comment that write/write.c puts above a test. */
static bool read_label(cJSON *facts, const char *text)
{
    char verdict[16], callable[256], law[64];
    for (const char *at = text; (at = strchr(at, '#')); at++) {
        if (sscanf(at, "# %15[a-z]: %255s breaks the law %63s", verdict, callable, law) != 3 ||
            !(tn_equal(verdict, "defect") || tn_equal(verdict, "crash") ||
              tn_equal(verdict, "question")))
            continue;
        tn_json_set_str(facts, "callable", callable);
        tn_json_set_str(facts, "law", law);
        tn_json_set_str(facts, "verdict", verdict);
        return true;
    }
    return false;
}

/* Its statements in one line, from the test's own. The caller frees. */
static char *statements_of(const char *text)
{
    const char *head = strstr(text, "def test");
    const char *body = head ? strstr(head, ":\n") : NULL;
    struct tn_buf out = {0};
    struct tn_span span;
    for (body = body ? body + 2 : ""; tn_next_line(&body, &span);) {
        char *line = tn_trim(tn_strndup(span.data, span.len));
        const char *gap = !out.len || strchr("([{", out.data[out.len - 1]) || strchr(")]}", *line)
                              ? ""
                          : strchr(",:", out.data[out.len - 1]) ? " "
                                                                : "; ";
        if (*line && *line != '#' && !tn_starts_with(line, "\"\"\""))
            tn_buf_printf(&out, "%s%s", gap, line);
        free(line);
    }
    return tn_buf_detach(&out);
}

/* A single comparison is shown by what it checks, since the rest is `expected`. */
static char *input_of(const char *test)
{
    struct tn_expectations found = {0};
    tn_expectations_read(test, &found);
    char *checked = found.len == 1 ? tn_code_on_one_line(found.items[0].checked) : NULL;
    char *statements = statements_of(test);
    TN_VEC_RELEASE(&found);
    bool is_all = checked && tn_starts_with(statements, "assert ");
    free(is_all ? statements : checked);
    return is_all ? checked : statements;
}

/* What the test's text and its reason tell. The caller frees. */
static cJSON *read_test(const struct suite_view *view, const char *text, const char *reason)
{
    static const char GIVES[] = ", and it gives ";
    const struct reason *kind = REASONS;
    while (!tn_starts_with(reason, kind->start))
        kind++;
    cJSON *facts = cJSON_CreateObject();
    if (!read_label(facts, text)) {
        tn_json_set_str(facts, "callable", tn_unit_guess_callable(view->codemap, text));
        tn_json_set_str(facts, "law", kind->law);
        tn_json_set_str(facts, "verdict", kind->verdict);
    }
    tn_json_set_str(facts, "promised_by", kind->promised_by);
    const char *rest = reason + strlen(kind->start);
    const char *gives = strstr(rest, GIVES);
    char *input = gives && *kind->start ? input_of(text) : statements_of(text);
    tn_json_set_str(facts, "input", input);
    free(input);
    if (gives && *kind->start) {
        tn_json_set_strf(facts, "expected", "%.*s", (int)(gives - rest), rest);
        tn_json_set_str(facts, "got", gives + strlen(GIVES));
    }
    return facts;
}

static const char *cause_of(const char *law, const char *name, const char *reason)
{
    return tn_equal(law, "expected-failure") ? name : tn_suspicion_cause(law, reason);
}

/* Where the source has those words, or else the callable whose docstring made the promise. */
static void locate_promise(const struct suite_view *view, const char *words, cJSON *facts)
{
    char *first = tn_strndup(words, strcspn(words, "\n"));
    const char *at = view->source && *first ? strstr(view->source, first) : NULL;
    int64_t line = at != NULL;
    for (const char *c = view->source; at && c < at; c++)
        line += *c == '\n';
    bool by_docstring = tn_equal(tn_json_str(facts, "law", NULL), "docstring-example");
    TN_JSON_EACH (function, !at && by_docstring ? tn_json_get(view->codemap, "functions") : NULL) {
        if (tn_equal(tn_json_str(function, "name", ""), tn_json_str(facts, "callable", NULL)))
            line = tn_json_int(function, "first_line", 0);
    }
    if (line)
        tn_json_set_strf(facts, "promised_by", "%s:%lld",
                         tn_path_name(tn_json_str(view->session->options, "source_file", "")),
                         (long long)line);
    free(first);
}

/* The suite with no other test. The caller frees. */
static char *module_with_only(const struct suite_view *view, const char *test)
{
    struct tn_buf out = {0};
    TN_EACH (const struct tn_block, block, &view->draft.blocks) {
        struct tn_strvec names = {0};
        char *body = tn_strdup(block->body);
        tn_pieces_tests(body, &names);
        TN_EACH (char *, name, &names) {
            char *rest = tn_equal(*name, test) ? NULL : tn_pieces_remove(body, *name);
            if (rest)
                tn_set_string(&body, rest);
            free(rest);
        }
        if (*tn_trim(body))
            tn_buf_printf(&out, "%s%s\n", out.len ? "\n\n" : "", body);
        tn_strvec_release(&names);
        free(body);
    }
    return tn_buf_detach(&out);
}

/* Adds what the session noted when the test was written. */
static void add_known(const struct suite_view *view, const cJSON *known, cJSON *facts)
{
    TN_JSON_EACH (field, tn_json_get(known, "finding")) {
        if (!tn_is_empty(cJSON_GetStringValue(field)))
            tn_json_set_copy(facts, field->string, field);
    }
    if (!tn_json_str(facts, "got", NULL))
        tn_json_set_copy(facts, "got", tn_json_get(known, "observed"));
    const char *evidence = tn_json_str(known, "evidence", NULL); /* a model's quotation */
    if (evidence)
        tn_json_set_str(facts, "expected", evidence);
    char *example = tn_format(">>> %s", tn_json_str(facts, "input", ""));
    if (!tn_json_str(facts, "promised_by", NULL))
        locate_promise(view, evidence ? evidence : example, facts);
    free(example);
}

/* NULL when the suite has no such test. *described is whether the session wrote it. */
static cJSON *record_of(const struct suite_view *view, const cJSON *result, bool *described)
{
    char *name = tn_test_function_name(tn_json_str(result, "name", ""));
    const char *block = tn_draft_block_of(&view->draft, name);
    char *text = block ? tn_pieces_text(tn_draft_body(&view->draft, block), name) : NULL;
    if (!text) {
        free(name);
        return NULL;
    }
    const cJSON *known = tn_draft_test(&view->draft, block, name);
    const char *message = tn_json_str(result, "message", "");
    const char *unrun = tn_after_prefix(message, "[NOTRUN] ");
    const char *reason = tn_json_str(known, "suspected_bug", unrun ? unrun : message);
    const char *bare = tn_after_prefix(reason, BY_MODEL);
    /* Code that needs the suite's guard is never run without it. */
    const char *header = tn_draft_body(&view->draft, TN_HEADER);
    const char *repro =
        header && strstr(header, "OutsideGuard") ? NULL : tn_json_str(known, "repro", NULL);
    cJSON *facts = read_test(view, text, reason);
    add_known(view, known, facts);
    const char *callable = tn_json_str(facts, "callable", NULL);
    char *api = tn_format("%s%s%s", view->module, callable ? "." : "", callable ? callable : "");
    char *code = repro ? tn_strdup(repro) : module_with_only(view, name);
    struct tn_finding finding = {
        .kind = "law",
        .api = api,
        .law = tn_json_str(facts, "law", ""),
        .cause = cause_of(tn_json_str(facts, "law", ""), name, reason),
        .verdict = tn_json_str(facts, "verdict", ""),
        .promised_by = tn_json_str(facts, "promised_by", NULL),
        .claim = bare      ? bare
                 : *reason ? reason
                           : "its test is expected to fail",
        .input = tn_json_str(facts, "input", NULL),
        .got = tn_json_str(facts, "got", NULL),
        .expected = tn_json_str(facts, "expected", NULL),
        .code = code,
        .test = repro ? NULL : name,
    };
    cJSON *record = tn_finding_record(&finding, view->target);
    tn_json_set_str(record, "session", view->session->id);
    *described = tn_json_get(known, "suspected_bug") != NULL;
    cJSON_Delete(facts);
    free(code);
    free(api);
    free(text);
    free(name);
    return record;
}

/* A second test with the same id is one more example of the first. */
static void add_example(cJSON *first, const cJSON *other)
{
    static const char *const keys[] = {"claim", "input", "got", "expected"};
    if (tn_equal(tn_json_str(first, "input", NULL), tn_json_str(other, "input", NULL)))
        return;
    cJSON *examples = tn_json_get(first, "examples");
    cJSON *example =
        tn_json_push_object(examples ? examples : tn_json_set_array(first, "examples"));
    for (size_t i = 0; i < TN_COUNT(keys); i++)
        tn_json_set_copy(example, keys[i], tn_json_get(other, keys[i]));
}

static tn_rc collect(const struct suite_view *view, const cJSON *results, bool fresh,
                     cJSON *to_store, struct tn_strvec *ids, struct tn_err *err)
{
    tn_rc rc = TN_OK;
    TN_JSON_EACH (result, tn_json_get(results, "records")) {
        bool described = false, stored = false;
        cJSON *record = rc == TN_OK && tn_equal(tn_json_str(result, "outcome", NULL), "xfailed")
                            ? record_of(view, result, &described)
                            : NULL;
        const char *id = tn_json_str(record, "id", NULL);
        if (id && !(fresh && described))
            rc = tn_store_finding_exists(view->session->db, id, &stored, err);
        if (id && tn_strvec_push_unique(ids, id) && !stored)
            tn_json_set_copy(to_store, id, record);
        else if (id && tn_json_get(to_store, id))
            add_example(tn_json_get(to_store, id), record);
        if (id && fresh && rc == TN_OK)
            rc = tn_store_finding_replayed(view->session->db, id, NULL, err);
        cJSON_Delete(record);
    }
    return rc;
}

tn_rc tn_session_store_bugs(struct tn_session *session, const struct tn_target *target, bool fresh,
                            struct tn_strvec *ids, struct tn_err *err)
{
    if (!tn_json_int(tn_json_get(session->state, "figures"), "suspected_bugs", 0))
        return TN_OK;
    struct suite_view view = {session, target, module_of(session, target)};
    cJSON *results = NULL;
    cJSON *to_store = cJSON_CreateObject();
    tn_rc rc = tn_draft_load(session, &view.draft, err);
    if (rc == TN_OK)
        rc = tn_session_json(session, TN_ARTIFACT_RESULTS, &results, err);
    if (rc == TN_OK)
        rc = tn_session_json(session, TN_ARTIFACT_CODEMAP, &view.codemap, err);
    if (rc == TN_OK)
        rc = tn_session_text(session, TN_ARTIFACT_SOURCE, &view.source, err);
    if (rc == TN_OK)
        rc = collect(&view, results, fresh, to_store, ids, err);
    if (rc == TN_OK && to_store->child)
        rc = tn_findings_save(session->db, to_store, err);
    cJSON_Delete(to_store);
    cJSON_Delete(results);
    cJSON_Delete(view.codemap);
    tn_draft_release(&view.draft);
    free(view.module);
    return rc;
}

/* A path of the session's, in the project as it lies now. The caller frees. */
static char *moved_path(const cJSON *options, const char *key, const char *root)
{
    const char *path = tn_json_str(options, key, "-");
    const char *inside = tn_path_relative(path, tn_json_str(options, "project_root", root));
    return *path == '/' ? tn_path_join(root, inside) : tn_strdup(path);
}

/* Its source may be gone, and its bugs are kept all the same. */
static struct tn_target *target_of(const struct tn_session *session, const struct tn_config *config)
{
    const char *project_root = tn_config_project_root(config);
    const char *was = tn_json_str(session->options, "project_root", project_root);
    const char *root = tn_fs_is_dir(was) ? was : project_root;
    char *spec = moved_path(session->options, "spec", root);
    char *out = moved_path(session->options, "test_file", root);
    struct tn_target *target = NULL;
    if (tn_target_resolve(spec, &(struct tn_target_options){root, out}, config, NULL, &target,
                          &(struct tn_err){0}) != TN_OK) {
        target = TN_NEW(struct tn_target);
        target->project_root = tn_strdup(root);
        target->source_file = moved_path(session->options, "source_file", root);
        target->test_file = tn_strdup(out);
        target->module = tn_path_stem(target->source_file);
        tn_strvec_push(&target->paths, root);
    }
    free(out);
    free(spec);
    return target;
}

static tn_rc adopt(struct tn_db *db, const char *id, const struct tn_config *config,
                   struct tn_err *err)
{
    struct tn_session *session = NULL;
    TN_TRY(tn_session_open(db, id, &session, err));
    struct tn_target *target = target_of(session, config);
    struct tn_strvec ids = {0};
    tn_rc rc = tn_session_store_bugs(session, target, true, &ids, err);
    tn_strvec_release(&ids);
    tn_target_free(target);
    tn_session_free(session);
    return rc;
}

tn_rc tn_sessions_adopt_bugs(struct tn_db *db, const struct tn_config *config, struct tn_err *err)
{
    struct tn_strvec ids = {0};
    tn_rc rc = tn_store_unread_sessions(db, &ids, err);
    for (size_t i = 0; i < ids.len && rc == TN_OK; i++) {
        rc = adopt(db, ids.items[i], config, err);
        /* One session that cannot be read must not close the workspace. */
        if (rc == TN_OK || rc == TN_EINPUT)
            rc = tn_store_session_was_read(db, ids.items[i], err);
    }
    tn_strvec_release(&ids);
    return rc;
}
