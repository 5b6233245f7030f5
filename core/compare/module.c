#include "compare/module.h"

#include "base/hash.h"
#include "base/path.h"
#include "cases/generate/scope.h"
#include "suite/run/subject.h"
#include "write/round.h"

enum { IMPORT_SECONDS = 300, EDIT_LITERAL_WEIGHT = 3 };

struct module {
    const struct tn_module_task *task;
    struct tn_target *target;
    struct tn_subject *subject;
    struct tn_facts *facts;
    struct tn_sides sides;
    TN_VEC(struct tn_inquiry) inquiries; /* tagged with their definitions */
};

cJSON *tn_load_request(const struct tn_target *target, const char *op)
{
    cJSON *request = cJSON_CreateObject();
    tn_json_set_str(request, "op", op);
    tn_json_set_str(request, "module", target->module);
    tn_json_set_str(request, "file", target->source_file);
    tn_json_set_str(request, "focus", target->focus);
    tn_json_set_strings(request, "paths", &target->paths);
    tn_json_set_bool(request, "by_path", target->by_path);
    tn_json_set_bool(request, "measure", false);
    return request;
}

/* Where a definition was, under the name that its callers know. The caller frees. */
static char *old_name_of(const struct tn_definition *definition)
{
    const char *member = strchr(definition->local, '.');
    return definition->origin ? tn_format("%s%s", definition->origin->local, member ? member : "")
                              : tn_strdup(definition->local);
}

static char *cause_of(const struct tn_definition *definition)
{
    struct tn_uses reach = {0};
    uint64_t sum = 0;
    tn_definition_reach((struct tn_definition *)definition, &reach);
    TN_EACH (struct tn_use, use, &reach)
        for (int side = 0; side < TN_SIDES; side++)
            TN_EACH (const cJSON *, statement, &use->used->statements[side])
                sum +=
                    tn_hash_mix(tn_hash_text(tn_json_str(*statement, "text", "")), (uint64_t)side);
    TN_VEC_RELEASE(&reach);
    return tn_format("edit %016llx", (unsigned long long)sum);
}

static struct tn_topic topic_of(const struct tn_definition *definition,
                                const struct tn_target *target)
{
    const struct tn_edit_file *home =
        definition->origin ? definition->origin->file : definition->file;
    char *module = tn_target_public_name(home->targets[home->targets[TN_NOW] ? TN_NOW : TN_OLD]);
    char *name = old_name_of(definition);
    const cJSON *read = definition->read[definition->read[TN_NOW] ? TN_NOW : TN_OLD];
    struct tn_topic topic = {tn_format("%s.%s", module, name),
                             definition->read[TN_NOW] ? cause_of(definition) : tn_strdup("removed"),
                             definition->file->name, (int)tn_json_int(read, "line", 1), target};
    free(name);
    free(module);
    return topic;
}

static void topic_release(struct tn_topic *topic)
{
    free((char *)topic->api);
    free((char *)topic->cause);
}

void tn_answer_new(const struct tn_comparison *comparison, const struct tn_definition *definition)
{
    struct tn_topic topic = topic_of(definition, definition->file->targets[TN_NOW]);
    tn_answer_plainly(comparison, &topic, "new", NULL, NULL);
    topic_release(&topic);
}

static void add_literals(struct tn_strvec *out, const cJSON *statement, int weight)
{
    while (weight-- > 0)
        tn_json_strings(tn_json_get(statement, "literals"), out);
}

static struct tn_inquiry inquiry_about(const struct tn_use *asked)
{
    struct tn_definition *definition = asked->used;
    struct tn_inquiry inquiry = {.sure = asked->sure || definition->origin, .tag = definition};
    struct tn_uses reach = {0};
    tn_definition_reach(definition, &reach);
    TN_EACH (struct tn_use, use, &reach) {
        inquiry.sure |= use->sure && tn_equal(use->used->local, "<module>");
        TN_EACH (struct tn_changed_line, change, &use->used->changes) {
            TN_PUSH(&inquiry.lines, (struct tn_awaited_line){change, use->sure});
            inquiry.sure |= use->sure;
        }
        for (int side = 0; side < TN_SIDES; side++) {
            TN_EACH (const cJSON *, statement, &use->used->statements[side])
                add_literals(&inquiry.literals, *statement, EDIT_LITERAL_WEIGHT);
            TN_JSON_EACH (statement, tn_json_get(use->used->read[side], "statements")) {
                add_literals(&inquiry.literals, statement, 1);
                inquiry.avoids_huge |= tn_has_any_word(tn_json_str(statement, "text", ""),
                                                       "range While Pow LShift pow factorial");
            }
        }
        TN_EACH (struct tn_use, used, &use->used->uses) /* a threshold may be a constant */
            if (tn_definition_is(used->used, TN_NOW, "value"))
                TN_JSON_EACH (statement, tn_json_get(used->used->read[TN_NOW], "statements"))
                    add_literals(&inquiry.literals, statement, EDIT_LITERAL_WEIGHT);
    }
    TN_VEC_RELEASE(&reach);
    const cJSON *before = tn_json_get(definition->read[TN_OLD], "parameters");
    if (before && !cJSON_Compare(before, tn_json_get(definition->read[TN_NOW], "parameters"), true))
        inquiry.old_parameters = before;
    return inquiry;
}

/* The old side imports the same module; or if that is new, the one that its code came from. */
static const struct tn_target *old_target(const struct module *module)
{
    const struct tn_target *target = module->task->file->targets[TN_OLD];
    TN_EACH (const struct tn_use, asked, &module->task->asked)
        if (!target && asked->used->origin)
            target = asked->used->origin->file->targets[TN_OLD];
    return target;
}

static tn_rc explain_failure(const cJSON *loaded, const struct tn_target *old, struct tn_err *err)
{
    const cJSON *failure = tn_json_get(loaded, "failure");
    char *real = tn_path_real(tn_json_str(loaded, "file", "/")),
         *meant = tn_path_real(old->source_file);
    bool own = tn_equal(real, meant);
    free(meant);
    free(real);
    if (failure)
        return tn_fail(err, TN_EENV, "the old revision does not import: %s: %s",
                       tn_json_str(failure, "type", ""), tn_json_str(failure, "message", ""));
    return own ? TN_OK
               : tn_fail(err, TN_EENV, "the old side imports %s from %s", old->module,
                         tn_json_str(loaded, "file", "no file"));
}

static tn_rc load_old(struct module *module, struct tn_err *err)
{
    const struct tn_revision *revision = module->task->edit->revision;
    struct tn_worker **worker = &module->sides.of[TN_OLD].base;
    struct tn_target old = *old_target(module);
    bool same_module = module->task->file->targets[TN_OLD] != NULL;
    TN_TRY(tn_subject_start_twin(module->subject, worker, err));
    old.module = same_module ? module->target->module : old.module;
    old.by_path = same_module ? module->target->by_path : old.by_path;
    cJSON *request = tn_load_request(&old, "compare.sides.load"), *loaded = NULL;
    TN_EACH (char *, path, &module->target->paths) {
        char *moved = tn_revision_path(revision, *path);
        tn_json_push_str(tn_json_get(request, "paths"), moved);
        free(moved);
    }
    tn_json_set_str(request, "working_tree", revision->git.top);
    tn_json_set_str(request, "old_tree", revision->tree);
    cJSON *place = tn_subject_request(module->subject, "");
    tn_json_set_str(request, "cwd",
                    tn_json_bool(place, "imports_in_scratch", false) ? NULL : old.project_root);
    tn_rc rc = tn_worker_prepare(*worker, request, IMPORT_SECONDS, &loaded, err);
    rc = rc == TN_OK ? explain_failure(loaded, &old, err) : rc;
    cJSON_Delete(place);
    cJSON_Delete(loaded);
    cJSON_Delete(request);
    return rc;
}

/* A comparison of the new code with itself would find everything the same. */
static tn_rc prove_imports(const struct module *module, struct tn_worker *worker,
                           enum tn_side_name side, struct tn_err *err)
{
    const struct tn_edit *edit = module->task->edit;
    cJSON *request = cJSON_CreateObject(), *files = NULL;
    tn_json_set_str(request, "op", "compare.sides.imported");
    cJSON *names = tn_json_set_array(request, "modules");
    TN_EACH (struct tn_edit_file *const, file, &edit->files)
        if ((*file)->changed && (*file)->targets[TN_OLD] && (*file)->targets[TN_NOW])
            tn_json_push_str(names, (*file)->module);
    tn_rc rc = tn_worker_ask(worker, request, IMPORT_SECONDS, &files, err);
    TN_JSON_EACH (file, files) {
        const char *path = cJSON_IsString(file) ? file->valuestring : "";
        if (strstr(path, "-packages/") ||
            (side == TN_OLD && tn_revision_change(edit->revision, path)))
            rc = tn_fail(err, TN_EENV, "the %s side imports %s from %s",
                         side == TN_OLD ? "old" : "new", file->string, path);
    }
    cJSON_Delete(files);
    cJSON_Delete(request);
    return rc;
}

static bool converts(const struct tn_sides *sides, const cJSON *statement)
{
    char *text = tn_replace(tn_json_str(statement, "text", ""),
                            "Is()], comparators=[Constant(value=None", " is_None ");
    bool found = tn_has_any_word(text, tn_yaml_str(sides->data, "converts", ""));
    free(text);
    return found;
}

static void find_lost_conversions(struct tn_sides *sides, const struct tn_edit *edit)
{
    TN_EACH_DEFINITION (definition, edit) {
        bool kept = false;
        TN_EACH (const cJSON *, statement, &definition->statements[TN_NOW])
            kept |= converts(sides, *statement);
        TN_EACH (const cJSON *, statement, &definition->statements[TN_OLD])
            if (!kept && converts(sides, *statement))
                tn_set_add(
                    &sides->conversions,
                    tn_line_id(definition->file->index, (int)tn_json_int(*statement, "line", 0)));
    }
}

static void describe_files(struct module *module)
{
    const struct tn_edit *edit = module->task->edit;
    for (int name = 0; name < TN_SIDES; name++) {
        struct tn_side *side = &module->sides.of[name];
        TN_EACH (struct tn_edit_file *const, file, &edit->files) {
            const struct tn_target *target = (*file)->targets[name];
            bool wanted = target && ((*file)->changed || *file == module->task->file);
            tn_strvec_push_take(&side->traced,
                                wanted ? tn_path_real(target->source_file) : tn_strdup(""));
            tn_strvec_push(&side->sources,
                           wanted ? tn_json_str((*file)->read[name], "source", "") : "");
        }
        TN_EACH_DEFINITION (definition, edit)
            TN_EACH (const cJSON *, statement, &definition->statements[name])
                for (int64_t line = tn_json_int(*statement, "line", 1);
                     line <= tn_json_int(*statement, "last", 0); line++)
                    tn_set_add(&side->changed, tn_line_id(definition->file->index, (int)line));
    }
}

static tn_rc bind_origin(struct module *module, const struct tn_inquiry *inquiry,
                         struct tn_err *err)
{
    const struct tn_definition *origin = ((const struct tn_definition *)inquiry->tag)->origin;
    const struct tn_callable *top = inquiry->callable;
    struct tn_side *old = &module->sides.of[TN_OLD];
    if (!origin || !origin->file->targets[TN_OLD])
        return TN_OK;
    while (top->owner)
        top = top->owner;
    char *alias = tn_format("_tenon_before_%zu", origin->file->index);
    cJSON *request = tn_load_request(origin->file->targets[TN_OLD], "compare.sides.bind");
    tn_json_set_str(request, "as", alias);
    free(tn_map_put(&old->names, module->sides.search->scope->callables[top->index],
                    tn_format("%s.%s", alias, origin->local)));
    tn_rc rc = tn_worker_prepare(old->base, request, IMPORT_SECONDS, NULL, err);
    cJSON_Delete(request);
    free(alias);
    return rc;
}

/* Finds the callables, and lets the search draw on the literals of both sides. Gives whether the
 * user has named a private one. */
static bool find_callables(struct module *module)
{
    bool has_private = false;
    TN_EACH (struct tn_inquiry, inquiry, &module->inquiries) {
        const struct tn_definition *definition = inquiry->tag;
        inquiry->callable = tn_facts_find(module->facts, definition->local);
        if (!inquiry->callable || tn_reach_refusal(&module->facts->reach, definition->local)) {
            inquiry->callable = NULL;
            continue;
        }
        has_private |= inquiry->callable->is_private;
        struct tn_callable *callable = module->facts->callables.items[inquiry->callable->index];
        TN_EACH (char *, literal, &inquiry->literals)
            tn_strvec_push_unique(&callable->literals, *literal);
    }
    return has_private;
}

/* Of each file with a change that an inquiry is about. */
static tn_rc show_model_the_diff(const struct module *module, struct tn_err *err)
{
    struct tn_buf text = {0};
    struct tn_set files = {0};
    TN_EACH (const struct tn_inquiry, inquiry, &module->inquiries)
        TN_EACH (const struct tn_awaited_line, line, &inquiry->lines)
            if (tn_set_add(&files, line->change->file->index + 1))
                tn_edit_put_diff(&text, line->change->file);
    tn_rc rc = text.len ? tn_take_proposed_inputs(module->task->comparison, module->subject,
                                                  module->sides.search, text.data, err)
                        : TN_OK;
    tn_set_release(&files);
    tn_buf_release(&text);
    return rc;
}

static tn_rc start_sides(struct module *module, struct tn_err *err)
{
    const struct tn_comparison *comparison = module->task->comparison;
    const struct tn_edit *edit = module->task->edit;
    struct tn_worker *worker = tn_subject_worker(module->subject);
    struct tn_sides *sides = &module->sides;
    TN_TRY(load_old(module, err));
    TN_TRY(prove_imports(module, sides->of[TN_OLD].base, TN_OLD, err));
    TN_TRY(prove_imports(module, worker, TN_NOW, err));
    TN_TRY(tn_facts_gather(module->target, worker, comparison->config, comparison->host,
                           &module->facts, err));
    TN_TRY(tn_reach_survey(module->target, worker, module->facts, err));
    bool has_private = find_callables(module);
    TN_TRY(tn_search_start(module->subject, module->facts,
                           (uint64_t)tn_config_int(comparison->config, "run.seed"), !has_private,
                           &sides->search, err));
    if (comparison->model.ask)
        TN_TRY(show_model_the_diff(module, err));
    TN_EACH (struct tn_inquiry, inquiry, &module->inquiries)
        if (inquiry->callable)
            TN_TRY(bind_origin(module, inquiry, err));
    describe_files(module);
    TN_TRY(tn_sides_prepare(sides, err));
    find_lost_conversions(sides, edit);
    return TN_OK;
}

static tn_rc answer_lost(const struct module *module, const struct tn_definition *definition,
                         const char *error, struct tn_err *err)
{
    struct tn_target target =
        *(module->target ? module->target : definition->file->targets[TN_OLD]);
    struct tn_strvec paths = {0};
    char *root = tn_strdup(tn_config_project_root(module->task->comparison->config));
    if (!module->target) { /* the script finds the project by this, and the file is gone */
        char *parent =
            tn_path_join(root, tn_path_relative(target.paths.items[0], target.project_root));
        tn_strvec_push_take(&paths, tn_equal(target.paths.items[0], target.project_root)
                                        ? tn_strdup(root)
                                        : tn_strdup(parent));
        free(parent);
        target = (struct tn_target){.module = target.module, .project_root = root, .paths = paths};
    }
    struct tn_topic topic = topic_of(definition, &target);
    char *name = tn_target_public_name(definition->file->targets[module->target ? TN_NOW : TN_OLD]);
    char *local = tn_strndup(definition->local, strcspn(definition->local, "="));
    tn_rc rc = tn_answer_lost(module->task->comparison, &topic, name, local, error, err);
    free(local);
    free(name);
    topic_release(&topic);
    tn_strvec_release(&paths);
    free(root);
    return rc;
}

/* A name that the source lacks may still be inherited, imported or made on demand. */
static tn_rc answer_removed(const struct module *module, bool loaded, struct tn_err *err)
{
    cJSON *request = cJSON_CreateObject(), *reply = NULL;
    struct tn_strvec missing = {0};
    tn_json_set_str(request, "op", "compare.sides.missing");
    cJSON *names = tn_json_set_array(request, "names");
    TN_EACH (struct tn_definition *const, definition, &module->task->lacking)
        tn_json_push_str(names, (*definition)->local);
    struct tn_worker *fork =
        loaded && names->child ? tn_worker_fork(tn_subject_worker(module->subject)) : NULL;
    tn_rc rc = fork ? tn_worker_ask(fork, request, IMPORT_SECONDS, &reply, err) : TN_OK;
    tn_json_strings(tn_json_get(fork ? reply : request, "names"), &missing);
    TN_EACH (struct tn_definition *const, definition, &module->task->lacking)
        if (rc == TN_OK && tn_strvec_has(&missing, (*definition)->local))
            rc = answer_lost(module, *definition, NULL, err);
    tn_worker_free(fork);
    tn_strvec_release(&missing);
    cJSON_Delete(reply);
    cJSON_Delete(request);
    return rc;
}

/* `obstacle` says why nothing was run, or is NULL. */
static tn_rc answer_all(const struct module *module, const char *obstacle, bool no_longer_imports,
                        struct tn_err *err)
{
    const struct tn_comparison *comparison = module->task->comparison;
    tn_rc rc = TN_OK;
    for (size_t i = 0; rc == TN_OK && i < module->inquiries.len; i++) {
        const struct tn_inquiry *inquiry = &module->inquiries.items[i];
        const struct tn_definition *definition = inquiry->tag;
        struct tn_topic topic = topic_of(definition, module->target);
        const char *refusal =
            obstacle ? obstacle : tn_reach_refusal(&module->facts->reach, definition->local);
        if (no_longer_imports && inquiry->sure)
            rc = answer_lost(module, definition, obstacle, err);
        else if (!definition->read[TN_OLD] && !definition->origin && !inquiry->cases)
            tn_answer_plainly(comparison, &topic, "new", NULL, NULL);
        else if (!obstacle && inquiry->callable)
            rc = tn_answer_inquiry(comparison, &topic, &module->sides, inquiry, err);
        else if (inquiry->sure)
            tn_answer_plainly(comparison, &topic, "unreached", inquiry,
                              refusal ? refusal : "it is not there after the import");
        topic_release(&topic);
    }
    return rc;
}

static int by_having_a_callable(const void *a, const void *b)
{
    return !((const struct tn_inquiry *)a)->callable - !((const struct tn_inquiry *)b)->callable;
}

static tn_rc seek(struct module *module, struct tn_err *err)
{
    struct tn_seeking seeking = module->task->budget;
    TN_SORT(&module->inquiries, by_having_a_callable);
    seeking.sides = &module->sides;
    seeking.inquiries = module->inquiries.items;
    seeking.file = module->task->file->index;
    TN_EACH (struct tn_inquiry, inquiry, &module->inquiries)
        seeking.count += inquiry->callable != NULL;
    return tn_seek(&seeking, err);
}

static tn_rc load_new(struct module *module, struct tn_err *err)
{
    const struct tn_comparison *comparison = module->task->comparison;
    const struct tn_revision *revision = module->task->edit->revision;
    TN_TRY(tn_subject_new(module->target, comparison->config, comparison->host, comparison->pool,
                          &module->subject, err));
    tn_subject_show_copy(module->subject, revision->tree, revision->git.top);
    return tn_subject_load(module->subject, err);
}

static bool is_fatal(tn_rc rc)
{
    return rc != TN_OK && rc != TN_EENV && rc != TN_EWORKER && rc != TN_ETIMEOUT;
}

static tn_rc compare(struct module *module, double *ready, struct tn_err *err)
{
    if (!module->target || module->task->is_late) {
        TN_TRY(module->target ? TN_OK : answer_removed(module, false, err));
        return answer_all(module, "the budget was spent before its turn", false, err);
    }
    struct tn_err obstacle, other;
    tn_rc rc = load_new(module, &obstacle);
    /* A library that is not installed here is no change in behaviour. */
    bool no_longer_imports = rc == TN_EENV && module->subject && module->inquiries.len &&
                             strstr(obstacle.text, "the import") &&
                             !strstr(obstacle.text, "ModuleNotFoundError") &&
                             load_old(module, &other) == TN_OK;
    if (rc == TN_OK)
        TN_TRY(answer_removed(module, true, err));
    if (rc == TN_OK && module->inquiries.len) {
        rc = start_sides(module, &obstacle);
        *ready = tn_host_now(module->task->comparison->host);
        rc = rc == TN_OK ? seek(module, &obstacle) : rc;
    }
    if (is_fatal(rc) || (rc != TN_OK && !module->subject)) {
        *err = obstacle;
        return rc;
    }
    if (rc != TN_OK && !no_longer_imports)
        tn_host_warn(module->task->comparison->host, "%s%s%s", obstacle.text,
                     *obstacle.hint ? "; " : "", obstacle.hint);
    return answer_all(module, rc == TN_OK ? NULL : obstacle.text, no_longer_imports, err);
}

tn_rc tn_compare_module(const struct tn_module_task *task, double *ready, struct tn_err *err)
{
    struct module module = {task, task->file->targets[TN_NOW], .sides.searched = TN_NOW};
    TN_EACH (const struct tn_use, asked, &task->asked)
        TN_PUSH(&module.inquiries, inquiry_about(asked));
    *ready = tn_host_now(task->comparison->host);
    tn_rc rc = compare(&module, ready, err);
    TN_EACH (struct tn_inquiry, inquiry, &module.inquiries)
        tn_inquiry_release(inquiry);
    TN_VEC_RELEASE(&module.inquiries);
    tn_sides_release(&module.sides);
    tn_search_free(module.sides.search);
    tn_facts_free(module.facts);
    tn_subject_free(module.subject);
    return rc;
}
