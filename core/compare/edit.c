#include "compare/edit.h"

#include "base/fs.h"
#include "base/path.h"
#include "base/text.h"
#include "suite/text/textdiff.h"
#include "target/layout.h"

enum { READING_SECONDS = 180 };

static struct tn_target *resolve(const struct tn_edit *edit, const char *path, bool old)
{
    const char *root = tn_config_project_root(edit->config);
    char *old_root = tn_revision_path(edit->revision, root);
    struct tn_target_options options = {
        old ? old_root : root, .pytest = edit->pytest,
        .test_file_template =
            old ? NULL : tn_config_str(edit->config, "project.test_file_template")};
    struct tn_target *target = NULL;
    struct tn_err unreadable;
    if (tn_fs_is_file(path))
        tn_target_resolve(path, &options, edit->config, NULL, &target, &unreadable);
    free(old_root);
    return target;
}

static struct tn_edit_file *push_file(struct tn_edit *edit, const char *path, struct tn_target *old,
                                      struct tn_target *now)
{
    struct tn_edit_file *file = TN_NEW(struct tn_edit_file);
    const char *name = tn_path_relative(path, tn_config_project_root(edit->config));
    *file = (struct tn_edit_file){edit->files.len,
                                  tn_strdup(name),
                                  {old, now},
                                  .module = tn_strdup((now ? now : old)->module)};
    TN_PUSH(&edit->files, file);
    return file;
}

/* A module that has become a package, or has moved to another folder, is one file still. */
static void add_changed(struct tn_edit *edit, const char *path, const struct tn_git_change *change)
{
    char *old_path = tn_revision_path(edit->revision, path);
    struct tn_target *old = change->old_blob ? resolve(edit, old_path, true) : NULL;
    struct tn_target *now = resolve(edit, path, false);
    free(old_path);
    TN_EACH (struct tn_edit_file *, file, &edit->files)
        if (old && !now && !(*file)->targets[TN_OLD] && tn_equal((*file)->module, old->module)) {
            (*file)->targets[TN_OLD] = old;
            return;
        }
    if (old || now)
        push_file(edit, path, old, now)->changed = true;
}

void tn_edit_init(struct tn_edit *edit, const struct tn_revision *revision,
                  const struct tn_config *config, const struct tn_pytest_settings *pytest)
{
    const char *root = tn_config_project_root(config);
    char *old_root = tn_revision_path(revision, root);
    struct tn_strvec paths = {0}, old_paths = {0};
    *edit = (struct tn_edit){revision, config, pytest};
    tn_layout_list_files(root, false, &paths);
    tn_layout_list_files(old_root, false, &old_paths);
    TN_EACH (char *, old, &old_paths) {
        char *path = tn_path_join(root, tn_path_relative(*old, old_root));
        if (tn_revision_change(revision, path))
            tn_strvec_push_unique(&paths, path);
        free(path);
    }
    TN_EACH (char *, path, &paths) {
        const struct tn_git_change *change = tn_revision_change(revision, *path);
        if (change)
            add_changed(edit, *path, change);
        else
            tn_strvec_push(&edit->unread, *path);
    }
    tn_strvec_release(&old_paths);
    tn_strvec_release(&paths);
    free(old_root);
}

struct tn_edit_file *tn_edit_add_file(struct tn_edit *edit, const char *path)
{
    TN_EACH (struct tn_edit_file *, file, &edit->files)
        if ((*file)->targets[TN_NOW] && tn_equal((*file)->targets[TN_NOW]->source_file, path))
            return *file;
    char *old_path = tn_revision_path(edit->revision, path);
    struct tn_target *now = resolve(edit, path, false);
    struct tn_target *old = now ? resolve(edit, old_path, true) : NULL;
    free(old_path);
    return now ? push_file(edit, path, old, now) : NULL;
}

static void free_definition(void *value)
{
    struct tn_definition *definition = value;
    TN_VEC_RELEASE(&definition->changes);
    TN_VEC_RELEASE(&definition->statements[TN_OLD]);
    TN_VEC_RELEASE(&definition->statements[TN_NOW]);
    TN_VEC_RELEASE(&definition->uses);
    free(definition->name);
    free(definition);
}

void tn_edit_release(struct tn_edit *edit)
{
    TN_EACH (struct tn_edit_file *, each, &edit->files) {
        struct tn_edit_file *file = *each;
        if (file->changed)
            cJSON_Delete(file->read[TN_OLD]);
        cJSON_Delete(file->read[TN_NOW]);
        tn_target_free(file->targets[TN_OLD]);
        tn_target_free(file->targets[TN_NOW]);
        free(file->module);
        free(file->name);
        free(file);
    }
    TN_VEC_RELEASE(&edit->files);
    tn_map_release(&edit->definitions, free_definition);
    tn_strvec_release(&edit->unread);
}

static const cJSON *statements_of(const struct tn_definition *definition, enum tn_side_name side)
{
    return tn_json_get(definition->read[side], "statements");
}

static void add_change(struct tn_definition *definition, enum tn_side_name side,
                       const cJSON *statement)
{
    struct tn_changed_line change = {definition->file, side, (int)tn_json_int(statement, "line", 0),
                                     (int)tn_json_int(statement, "last", 0),
                                     .runs = tn_json_bool(statement, "runs", false)};
    TN_JSON_EACH (each, statements_of(definition, side)) {
        if (!tn_json_bool(each, "runs", false))
            continue;
        change.body_line = change.body_line ? change.body_line : (int)tn_json_int(each, "line", 0);
        change.body_last = (int)tn_json_int(each, "last", 0);
    }
    TN_PUSH(&definition->changes, change);
}

/* In each run of the diff, an added statement stands for the removed one in its place. */
static void find_changes(struct tn_definition *definition)
{
    struct tn_buf texts[TN_SIDES] = {0};
    const cJSON *next[TN_SIDES];
    for (int side = 0; side < TN_SIDES; side++) {
        next[side] = tn_json_first(statements_of(definition, side));
        TN_JSON_EACH (statement, statements_of(definition, side))
            tn_buf_printf(&texts[side], "%s\n", tn_json_str(statement, "text", ""));
    }
    struct tn_textdiff diff;
    tn_textdiff_init(&diff, texts[TN_OLD].data, texts[TN_NOW].data);
    size_t added = 0, replaced = 0;
    for (size_t i = 0; i < diff.lines.len; i++) {
        enum tn_diff_kind kind = diff.lines.items[i].kind;
        if (i == 0 || diff.lines.items[i - 1].kind == TN_DIFF_SAME) {
            added = replaced = 0;
            for (size_t j = i; j < diff.lines.len && diff.lines.items[j].kind != TN_DIFF_SAME; j++)
                added += diff.lines.items[j].kind == TN_DIFF_ADDED;
        }
        enum tn_side_name side = kind == TN_DIFF_REMOVED ? TN_OLD : TN_NOW;
        if (kind != TN_DIFF_SAME && next[side]) {
            TN_PUSH(&definition->statements[side], next[side]);
            if (side == TN_NOW || replaced++ >= added)
                add_change(definition, side, next[side]);
        }
        for (int each = 0; each < TN_SIDES; each++)
            if (next[each] && (kind == TN_DIFF_SAME || each == (int)side))
                next[each] = next[each]->next;
    }
    tn_textdiff_release(&diff);
    tn_buf_release(&texts[TN_OLD]);
    tn_buf_release(&texts[TN_NOW]);
}

/* A statement that names a data file which changed has changed with it. */
static void find_changed_data(const struct tn_edit *edit, struct tn_definition *definition)
{
    TN_EACH (struct tn_git_change, change, &edit->revision->git.files) {
        if (!change->old_blob || tn_ends_with(change->name, ".py") || definition->changes.len)
            continue;
        char *quoted = tn_format("%s'", tn_path_name(change->name));
        TN_JSON_EACH (statement, statements_of(definition, TN_NOW))
            if (strstr(tn_json_str(statement, "text", ""), quoted))
                add_change(definition, TN_NOW, statement);
        free(quoted);
    }
}

static void add_definitions(struct tn_edit *edit, struct tn_edit_file *file)
{
    size_t first = edit->definitions.len;
    for (int side = TN_SIDES; side-- > 0;)
        TN_JSON_EACH (read, tn_json_get(file->read[side], "definitions")) {
            char *name = tn_format("%s.%s", file->module, tn_json_str(read, "name", ""));
            struct tn_definition *definition = tn_map_get(&edit->definitions, name);
            if (definition && definition->file != file) { /* two scripts of one name */
                free(name);
                name =
                    tn_format("%s:%s.%s", file->name, file->module, tn_json_str(read, "name", ""));
                definition = tn_map_get(&edit->definitions, name);
            }
            if (!definition) {
                definition = TN_NEW(struct tn_definition);
                *definition =
                    (struct tn_definition){tn_strdup(name), tn_json_str(read, "name", ""), file};
                tn_map_put(&edit->definitions, name, definition);
            }
            definition->read[side] = read;
            free(name);
        }
    for (size_t i = first; i < edit->definitions.len; i++) {
        if (file->changed)
            find_changes(edit->definitions.entries[i].value);
        find_changed_data(edit, edit->definitions.entries[i].value);
    }
}

static bool is_to_be_read(const struct tn_edit_file *file, enum tn_side_name side)
{
    return file->targets[side] && !file->read[side] && (file->changed || side == TN_NOW);
}

static void ask_for(cJSON *files, const struct tn_edit_file *file, enum tn_side_name side)
{
    cJSON *asked = tn_json_push_object(files);
    const char *path = file->targets[side]->source_file;
    const char *dot = strrchr(file->module, '.');
    size_t len = tn_equal(tn_path_name(path), "__init__.py") ? strlen(file->module)
                 : dot                                       ? (size_t)(dot - file->module)
                                                             : 0;
    tn_json_set_str(asked, "path", path);
    tn_json_set_str(asked, "module", file->module);
    tn_json_set_strf(asked, "package", "%.*s", (int)len, file->module);
}

static tn_rc take_file(struct tn_edit *edit, struct tn_edit_file *file, cJSON *replies,
                       struct tn_err *err)
{
    bool any = false;
    for (int side = 0; side < TN_SIDES; side++)
        if (is_to_be_read(file, side)) {
            file->read[side] = cJSON_DetachItemFromArray(replies, 0);
            any = true;
        }
    if (!file->changed)
        file->read[TN_OLD] = file->read[TN_NOW];
    const char *error = tn_json_str(file->read[TN_NOW], "error", NULL);
    if (error && file->changed && file->read[TN_OLD] && !tn_json_get(file->read[TN_OLD], "error")) {
        tn_fail(err, TN_EINPUT, "%s:%d: %s", file->name,
                (int)tn_json_int(file->read[TN_NOW], "line", 0), error);
        return tn_err_hint(err, "mend that line: the file must parse before it can be compared");
    }
    if (any)
        add_definitions(edit, file);
    return TN_OK;
}

tn_rc tn_edit_read(struct tn_edit *edit, struct tn_worker *worker, struct tn_err *err)
{
    cJSON *request = cJSON_CreateObject();
    cJSON *reply = NULL;
    tn_json_set_str(request, "op", "compare.definitions.read");
    cJSON *files = tn_json_set_array(request, "files");
    TN_EACH (struct tn_edit_file *, file, &edit->files)
        for (int side = 0; side < TN_SIDES; side++)
            if (is_to_be_read(*file, side))
                ask_for(files, *file, side);
    tn_rc rc = tn_worker_ask(worker, request, READING_SECONDS, &reply, err);
    for (size_t i = 0; rc == TN_OK && i < edit->files.len; i++)
        rc = take_file(edit, edit->files.items[i], tn_json_get(reply, "files"), err);
    cJSON_Delete(reply);
    cJSON_Delete(request);
    return rc;
}
