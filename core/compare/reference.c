/* Compares a rewrite with its reference. The search reads whichever has Python source, the
 * reference first; the other side calls its own callable in that one's place. */
#include "compare/module.h"

#include "base/fs.h"
#include "base/path.h"
#include "cases/generate/scope.h"
#include "suite/run/subject.h"
#include "write/round.h"

enum { IMPORT_SECONDS = 300, MOST_LITERALS = 400 };

enum { MAX_SHOWN_BYTES = 1 << 20 };

struct reference_run {
    const struct tn_comparison *comparison;
    const char *specs[TN_SIDES];
    struct tn_target *targets[TN_SIDES];
    struct tn_subject *subject;
    struct tn_facts *facts;
    struct tn_sides sides;
    struct tn_inquiry inquiry;
    char *alias; /* of the other side's module */
};

static const char *const NAMED = "give each as module.name or path/to/file.py:name";

static tn_rc resolve(struct reference_run *run, enum tn_side_name side, struct tn_err *err)
{
    const struct tn_config *config = run->comparison->config;
    struct tn_target_options options = {tn_config_project_root(config),
                                        .test_file_template =
                                            tn_config_str(config, "project.test_file_template")};
    tn_target_free(run->targets[side]);
    run->targets[side] = NULL;
    TN_TRY(tn_target_resolve(run->specs[side], &options, config, run->comparison->host,
                             &run->targets[side], err));
    if (run->targets[side]->focus || !run->targets[side]->source_file)
        return TN_OK;
    tn_fail(err, TN_EINPUT, "%s is a module, and no function or class", run->specs[side]);
    return tn_err_hint(err, "%s", NAMED);
}

static tn_rc load(struct reference_run *run, enum tn_side_name side, struct tn_err *err)
{
    const struct tn_comparison *comparison = run->comparison;
    struct tn_target *target = run->targets[side];
    const struct tn_target *other = run->targets[!side];
    run->sides.searched = side;
    TN_EACH (char *const, name, &other->imports)
        tn_strvec_push_unique(&target->imports, *name);
    TN_TRY(tn_subject_new(target, comparison->config, comparison->host, comparison->pool,
                          &run->subject, err));
    if (other->source_file)
        tn_subject_show_source(run->subject, other->source_file);
    TN_TRY(tn_subject_load(run->subject, err));
    struct tn_worker *worker = tn_subject_worker(run->subject);
    TN_TRY(tn_facts_gather(target, worker, comparison->config, comparison->host, &run->facts, err));
    run->inquiry.callable = target->focus ? tn_facts_find(run->facts, target->focus) : NULL;
    if (run->inquiry.callable && !run->inquiry.callable->owner)
        return tn_reach_survey(target, worker, run->facts, err);
    tn_fail(err, TN_EINPUT,
            "neither %s nor %s is a function or class with Python source, to make inputs from",
            run->specs[TN_OLD], run->specs[TN_NOW]);
    return tn_err_hint(err, "wrap one in a `def` that names its parameters; %s", NAMED);
}

/* A library's own function tells less about its inputs than the user's rewrite does. */
static tn_rc load_either(struct reference_run *run, struct tn_err *err)
{
    enum tn_side_name first =
        run->targets[TN_OLD]->source_file || !run->targets[TN_NOW]->source_file ? TN_OLD : TN_NOW;
    tn_rc rc = load(run, first, err);
    if (rc != TN_EINPUT || !strstr(err->text, "Python source"))
        return rc;
    tn_facts_free(run->facts);
    tn_subject_free(run->subject);
    run->facts = NULL;
    run->subject = NULL;
    TN_TRY(resolve(run, first, err));
    return load(run, !first, err);
}

static tn_rc read_sources(struct reference_run *run, enum tn_side_name name,
                          struct tn_worker *worker, const cJSON *paths, struct tn_err *err)
{
    struct tn_side *side = &run->sides.of[name];
    cJSON *request = cJSON_CreateObject(), *reply = NULL;
    tn_json_set_str(request, "op", "compare.definitions.read");
    cJSON *files = tn_json_set_array(request, "files");
    TN_JSON_EACH (path, paths) {
        if (!cJSON_IsString(path) || strstr(path->valuestring, "-packages/"))
            continue;
        cJSON *file = tn_json_push_object(files);
        tn_json_set_str(file, "path", path->valuestring);
        tn_json_set_str(file, "module", "");
        tn_json_set_str(file, "package", "");
        tn_strvec_push_take(&side->traced, tn_path_real(path->valuestring));
    }
    tn_rc rc = tn_worker_ask(worker, request, IMPORT_SECONDS, &reply, err);
    TN_JSON_EACH (file, tn_json_get(reply, "files")) {
        tn_strvec_push(&side->sources, tn_json_str(file, "source", ""));
        TN_JSON_EACH (definition, tn_json_get(file, "definitions"))
            TN_JSON_EACH (statement, tn_json_get(definition, "statements"))
                if (run->inquiry.literals.len < MOST_LITERALS)
                    tn_json_strings(tn_json_get(statement, "literals"), &run->inquiry.literals);
    }
    cJSON_Delete(reply);
    cJSON_Delete(request);
    return rc;
}

static tn_rc bind_other(struct reference_run *run, cJSON **bound, struct tn_err *err)
{
    enum tn_side_name name = !run->sides.searched;
    struct tn_target *other = run->targets[name];
    struct tn_worker *worker = run->sides.of[name].base =
        tn_worker_fork(tn_subject_worker(run->subject));
    cJSON *request = tn_load_request(other, "compare.sides.bind");
    tn_json_set_str(request, "as", run->alias);
    tn_rc rc = tn_worker_prepare(worker, request, IMPORT_SECONDS, bound, err);
    cJSON_Delete(request);
    TN_TRY(rc);
    const char *error = tn_json_str(*bound, "error", NULL);
    if (error || !tn_json_bool(*bound, "is_callable", false)) {
        tn_fail(err, TN_EINPUT, "cannot call %s: %s", run->specs[name],
                error ? error : "it is no function or class");
        return tn_err_hint(err, "%s", NAMED);
    }
    tn_set_string(&other->module, tn_json_str(*bound, "module", ""));
    tn_set_string(&other->focus, tn_json_str(*bound, "focus", ""));
    cJSON *own = cJSON_CreateArray();
    tn_json_push_str(own, run->targets[!name]->source_file);
    rc = read_sources(run, !name, worker, own, err);
    cJSON_Delete(own);
    return rc == TN_OK ? read_sources(run, name, worker, tn_json_get(*bound, "files"), err) : rc;
}

/* The other side's file is shown only if it is the project's own. */
static tn_rc show_model_the_other(const struct reference_run *run, const struct tn_target *other,
                                  struct tn_err *err)
{
    char *source = NULL;
    if (other->source_file && other->paths.len)
        tn_fs_read_text(other->source_file, MAX_SHOWN_BYTES, &source, &(struct tn_err){0});
    char *text = tn_format("It is %s.%s\n\n%s", other->module, other->focus, source ? source : "");
    tn_rc rc = tn_take_proposed_inputs(run->comparison, run->subject, run->sides.search, text, err);
    free(text);
    free(source);
    return rc;
}

static tn_rc start_sides(struct reference_run *run, struct tn_err *err)
{
    struct tn_sides *sides = &run->sides;
    const struct tn_target *other = run->targets[!sides->searched];
    const struct tn_callable *callable = run->inquiry.callable;
    cJSON *bound = NULL;
    run->alias = tn_strdup(sides->searched == TN_OLD ? "rewrite" : "reference_module");
    tn_rc rc = bind_other(run, &bound, err);
    cJSON_Delete(bound);
    TN_TRY(rc);
    TN_EACH (char *const, library, &other->imports)
        tn_strvec_push_unique(&run->facts->libraries, *library);
    TN_TRY(tn_search_start(run->subject, run->facts,
                           (uint64_t)tn_config_int(run->comparison->config, "run.seed"),
                           !callable->is_private, &sides->search, err));
    if (run->comparison->model.ask)
        TN_TRY(show_model_the_other(run, other, err));
    tn_map_put(&sides->of[!sides->searched].names, sides->search->scope->callables[callable->index],
               tn_format("%s.%s", run->alias, other->focus));
    return tn_sides_prepare(sides, err);
}

static char *api_of(const struct tn_target *target)
{
    char *module = tn_target_public_name(target);
    char *api = tn_format("%s.%s", module, target->focus);
    free(module);
    return api;
}

static tn_rc answer(const struct reference_run *run, struct tn_err *err)
{
    const struct tn_target *rewrite = run->targets[TN_NOW];
    struct tn_buf imports = {0};
    if (run->sides.searched == TN_OLD)
        tn_target_put_imports(&imports, rewrite, NULL, NULL, run->alias);
    char *api = api_of(rewrite), *reference = api_of(run->targets[TN_OLD]);
    const char *file =
        rewrite->source_file ? tn_path_relative(rewrite->source_file, rewrite->project_root) : NULL;
    struct tn_topic topic = {api,       reference,   file, 1, run->targets[run->sides.searched],
                             reference, imports.data};
    tn_rc rc = tn_answer_inquiry(run->comparison, &topic, &run->sides, &run->inquiry, err);
    free(reference);
    free(api);
    tn_buf_release(&imports);
    return rc;
}

static tn_rc compare(struct reference_run *run, struct tn_err *err)
{
    TN_TRY(resolve(run, TN_OLD, err));
    TN_TRY(resolve(run, TN_NOW, err));
    TN_TRY(load_either(run, err));
    const char *refusal = tn_reach_refusal(&run->facts->reach, run->inquiry.callable->name);
    if (refusal)
        return tn_fail(err, TN_EINPUT, "%s is not run: %s", run->specs[run->sides.searched],
                       refusal);
    TN_TRY(start_sides(run, err));
    struct tn_seeking seeking = tn_seeking_for(run->comparison->config);
    seeking.sides = &run->sides;
    seeking.inquiries = &run->inquiry;
    seeking.count = 1;
    run->inquiry.avoids_huge = tn_sides_mention(&run->sides, "range( while ** << pow(");
    seeking.patience *= 2; /* there are no changed lines to go by */
    TN_TRY(tn_seek(&seeking, err));
    return answer(run, err);
}

tn_rc tn_compare_with_reference(const struct tn_comparison *comparison, const char *reference,
                                const char *rewrite, struct tn_err *err)
{
    struct reference_run run = {
        comparison, {reference, rewrite}, .sides.is_reference = true, .inquiry.sure = true};
    tn_rc rc = compare(&run, err);
    tn_inquiry_release(&run.inquiry);
    tn_sides_release(&run.sides);
    tn_search_free(run.sides.search);
    tn_facts_free(run.facts);
    tn_subject_free(run.subject);
    tn_target_free(run.targets[TN_OLD]);
    tn_target_free(run.targets[TN_NOW]);
    free(run.alias);
    return rc;
}
