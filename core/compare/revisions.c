/* Chooses what to compare between the working tree and a revision, and shares out the budget. */
#include "compare/module.h"

#include "base/fs.h"
#include "base/path.h"
#include "suite/run/subject.h"

#include <ctype.h>

/* What the user named: a folder, a file, or something in a file. */
struct limit {
    char *path;
    char *focus;
};

struct revision_run {
    const struct tn_comparison *comparison;
    struct tn_revision revision;
    struct tn_pytest_settings pytest;
    struct tn_edit edit;
    TN_VEC(struct limit) limits;
};

static tn_rc add_limit(struct revision_run *run, const char *spec, struct tn_err *err)
{
    struct tn_target_options options = {tn_config_project_root(run->comparison->config), "-",
                                        .pytest = &run->pytest};
    struct tn_target *target = NULL;
    char *path = tn_path_absolute(spec);
    if (tn_fs_is_dir(path) || (!tn_fs_exists(path) && tn_revision_change(&run->revision, path))) {
        TN_PUSH(&run->limits, (struct limit){path});
        return TN_OK;
    }
    free(path);
    TN_TRY(tn_target_resolve(spec, &options, run->comparison->config, NULL, &target, err));
    const char *file = target->source_file;
    bool found = file && tn_path_inside(file, options.project_root);
    bool package = found && !target->focus && tn_equal(tn_path_name(file), "__init__.py") &&
                   !tn_ends_with(spec, ".py");
    if (found)
        TN_PUSH(&run->limits, (struct limit){package ? tn_path_parent(file) : tn_strdup(file),
                                             tn_strdup(target->focus)});
    if (found && target->focus)
        tn_edit_add_file(&run->edit, file);
    tn_target_free(target);
    if (found)
        return TN_OK;
    tn_fail(err, TN_EINPUT, "there is no %s in the project %s", spec, options.project_root);
    return tn_err_hint(err, "revisions are compared for the project's own code; --reference takes "
                            "any two callables");
}

static bool is_within(const char *name, const char *focus)
{
    const char *rest = tn_after_prefix(name, focus);
    return rest && (!*rest || *rest == '.' || *rest == '=');
}

/* Sets *named if the user gave this very name. */
static bool is_wanted(const struct revision_run *run, const struct tn_definition *definition,
                      bool *named)
{
    char *path =
        tn_path_join(tn_config_project_root(run->comparison->config), definition->file->name);
    bool wanted = run->limits.len == 0;
    *named = false;
    TN_EACH (const struct limit, limit, &run->limits) {
        bool here = tn_equal(path, limit->path) || tn_path_inside(path, limit->path);
        wanted |= here && (!limit->focus || is_within(definition->local, limit->focus));
        *named |= here && tn_equal(definition->local, limit->focus);
    }
    free(path);
    return wanted;
}

/* A name that a module only passes on stands for the definition behind it. */
static tn_rc follow_limits(struct revision_run *run, struct tn_err *err)
{
    for (size_t i = run->limits.len; i-- > 0;) {
        struct limit limit = run->limits.items[i];
        if (!limit.focus)
            continue;
        const struct tn_edit_file *file = tn_edit_add_file(&run->edit, limit.path);
        char *name = tn_format("%s.%s", file ? file->module : "", limit.focus);
        const struct tn_definition *meant = tn_edit_follow(&run->edit, name);
        char *top = tn_format("%s.%.*s", file ? file->module : "", (int)strcspn(limit.focus, "."),
                              limit.focus);
        bool known = meant || tn_map_has(&run->edit.definitions, top);
        free(top);
        free(name);
        if (!known)
            return tn_fail(err, TN_EINPUT, "%s has no %s", file ? file->module : limit.path,
                           limit.focus);
        if (meant && meant->file->targets[TN_NOW] &&
            (meant->file != file || !is_within(limit.focus, meant->local)))
            TN_PUSH(&run->limits,
                    (struct limit){tn_strdup(meant->file->targets[TN_NOW]->source_file),
                                   tn_strdup(meant->local)});
    }
    return TN_OK;
}

static tn_rc trace(struct revision_run *run, struct tn_err *err)
{
    const struct tn_comparison *comparison = run->comparison;
    struct tn_target *target = NULL;
    TN_EACH (struct tn_edit_file *, file, &run->edit.files)
        target = target ? target : (*file)->targets[TN_NOW];
    if (!target && run->edit.unread.len && run->revision.changes.len) {
        const struct tn_edit_file *any = tn_edit_add_file(&run->edit, run->edit.unread.items[0]);
        target = any ? any->targets[TN_NOW] : NULL;
    }
    target = target || !run->edit.files.len ? target : run->edit.files.items[0]->targets[TN_OLD];
    if (!target)
        return TN_OK;
    /* The project's own interpreter parses it, in a process that imports nothing. */
    struct tn_subject *subject = NULL;
    struct tn_worker *worker = NULL;
    TN_TRY(tn_subject_new(target, comparison->config, comparison->host, NULL, &subject, err));
    tn_subject_show_copy(subject, run->revision.tree, run->revision.git.top);
    tn_rc rc = tn_subject_start_cold(subject, 0, &worker, err);
    rc = rc == TN_OK ? tn_edit_trace(&run->edit, worker, comparison->host, err) : rc;
    tn_worker_free(worker);
    tn_subject_free(subject);
    return rc == TN_OK ? follow_limits(run, err) : rc;
}

static const struct tn_definition *owner_of(const struct revision_run *run,
                                            const struct tn_definition *member)
{
    char *name = tn_strndup(member->name, (size_t)(strrchr(member->name, '.') - member->name));
    const struct tn_definition *owner =
        strchr(member->local, '.') ? tn_map_get(&run->edit.definitions, name) : NULL;
    free(name);
    return owner;
}

/* What a module only uses, or keeps for itself, was never offered to its callers. */
static bool was_offered(const struct tn_definition *definition)
{
    const struct tn_edit_file *file = definition->file;
    const cJSON *exported = tn_json_get(file->read[TN_OLD], "exported");
    const char *local = definition->local;
    if (strchr(local, '.'))
        return !strstr(local, ".__") && !strchr(local, '=');
    TN_JSON_EACH (name, exported)
        if (tn_equal(cJSON_GetStringValue(name), local))
            return true;
    if (cJSON_IsArray(exported))
        return false;
    if (tn_definition_is(definition, TN_OLD, "import")) {
        const char *means = tn_json_str(definition->read[TN_OLD], "means", "");
        return tn_equal(tn_path_name(file->targets[TN_OLD]->source_file), "__init__.py") &&
               strncmp(means, file->module, strcspn(file->module, ".")) == 0;
    }
    bool is_constant =
        isupper((unsigned char)local[0]) && local[1] &&
        !strstr(tn_json_str(tn_json_first(tn_json_get(definition->read[TN_OLD], "statements")),
                            "text", ""),
                "TypeVar");
    return !tn_starts_with(local, "__") &&
           (is_constant || tn_definition_is(definition, TN_OLD, "function class"));
}

static struct tn_module_task task_for(const struct revision_run *run, struct tn_edit_file *file)
{
    struct tn_module_task task = {run->comparison, &run->edit, file};
    TN_EACH_DEFINITION (definition, &run->edit) {
        bool named;
        if (definition->file != file || !is_wanted(run, definition, &named) ||
            !(definition->is_public || named))
            continue;
        const struct tn_definition *owner = owner_of(run, definition);
        bool callable = tn_definition_is(definition, TN_NOW, "function class");
        /* A method that is new to its class may take the place of an inherited one. */
        bool overrides = owner && owner->read[TN_OLD] && !definition->read[TN_OLD];
        if (!definition->read[TN_NOW] && was_offered(definition) &&
            (!owner || owner->read[TN_NOW]) &&
            !tn_json_get(owner ? owner->read[TN_NOW] : NULL, "means"))
            TN_PUSH(&task.lacking, definition);
        else if (callable && (definition->read[TN_OLD] || definition->origin || overrides) &&
                 (definition->affected || named))
            TN_PUSH(&task.asked, (struct tn_use){definition, named});
        else if (callable && !definition->read[TN_OLD] && !owner)
            tn_answer_new(run->comparison, definition);
    }
    return task;
}

/* A file that was edited counts more than one that only uses it. */
static double weight_of(const struct tn_module_task *task)
{
    return (task->file->changed ? 3 : 1) * (double)TN_MIN(task->asked.len, 4);
}

static tn_rc compare_modules(struct revision_run *run, struct tn_err *err)
{
    struct tn_host *host = run->comparison->host;
    struct tn_seeking whole = tn_seeking_for(run->comparison->config);
    TN_VEC(struct tn_module_task) tasks = {0};
    double weight = 0, deadline = 0;
    TN_EACH (struct tn_edit_file *, file, &run->edit.files) {
        TN_PUSH(&tasks, task_for(run, *file));
        weight += weight_of(&tasks.items[tasks.len - 1]);
    }
    double total = weight;
    tn_rc rc = TN_OK;
    TN_EACH (struct tn_module_task, task, &tasks) {
        double left = deadline > 0 ? deadline - tn_host_now(host) : whole.seconds, ready = 0;
        double own = weight_of(task);
        task->budget = whole;
        task->budget.seconds = own > 0 ? left * own / weight : 0;
        if (whole.max_calls && own > 0)
            task->budget.max_calls = TN_MAX((int64_t)((double)whole.max_calls * own / total), 1);
        task->is_late = !whole.max_calls && deadline > 0 && left <= 0 && !task->file->changed;
        weight -= own;
        if (rc == TN_OK && (task->asked.len || task->lacking.len))
            rc = tn_compare_module(task, &ready, err);
        /* The clock starts once the libraries are imported. */
        deadline = deadline > 0 || own == 0 ? deadline : ready + whole.seconds;
        TN_VEC_RELEASE(&task->asked);
        TN_VEC_RELEASE(&task->lacking);
    }
    TN_VEC_RELEASE(&tasks);
    return rc;
}

tn_rc tn_compare_revisions(const struct tn_comparison *comparison, const char *against,
                           const struct tn_strvec *targets, cJSON *result, struct tn_err *err)
{
    struct revision_run run = {comparison};
    tn_rc rc = tn_revision_open(&run.revision, tn_config_project_root(comparison->config), against,
                                comparison->host, err);
    if (rc == TN_OK)
        rc = tn_pytest_settings_load(&run.pytest, tn_config_project_root(comparison->config),
                                     comparison->config, comparison->host, err);
    if (rc == TN_OK)
        tn_edit_init(&run.edit, &run.revision, comparison->config, &run.pytest);
    for (size_t i = 0; rc == TN_OK && i < targets->len; i++)
        rc = add_limit(&run, targets->items[i], err);
    tn_json_set_str(result, "commit", run.revision.git.commit);
    cJSON *files = tn_json_set_array(result, "files");
    TN_EACH (struct tn_edit_file *, file, &run.edit.files)
        if ((*file)->changed)
            tn_json_push_str(files, (*file)->name);
    rc = rc == TN_OK ? trace(&run, err) : rc;
    rc = rc == TN_OK ? compare_modules(&run, err) : rc;
    TN_EACH (struct limit, limit, &run.limits) {
        free(limit->path);
        free(limit->focus);
    }
    TN_VEC_RELEASE(&run.limits);
    tn_edit_release(&run.edit);
    tn_pytest_settings_release(&run.pytest);
    tn_revision_release(&run.revision);
    return rc;
}
