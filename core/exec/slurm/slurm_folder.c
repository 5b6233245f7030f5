#include "exec/slurm/slurm_folder.h"

#include "base/fs.h"
#include "base/hash.h"
#include "base/path.h"
#include "base/quote.h"
#include "base/text.h"
#include "exec/pattern.h"

enum { NAME_DIGITS = 12 };

/* Follows the lines that set $folder, $tenon and $start. */
static const char TASK_SCRIPT[] =
    "task=$(($1 + SLURM_ARRAY_TASK_ID))\n"
    "exec 2>>\"$folder/logs/$task.log\"\n"
    "for result in \"$folder/results/$task\".*; do [ -e \"$result\" ] && exit 0; done\n"
    ". \"$folder/tasks/$task\"\n"
    "cd \"$start\" && workspace=$(mktemp -d) || exit\n"
    "partial=$folder/partial/$task.$SLURM_JOB_ID\n"
    "trap 'rm -rf \"$workspace\" \"$partial\"' EXIT\n"
    "trap 'exit 143' TERM\n"
    "\"$tenon\" \"$@\" --workspace \"$workspace\" >\"$partial\"\n"
    "code=$?\n"
    "# Killed, interrupted or silent, it has no result.\n"
    "[ \"$code\" -lt 126 ] && { [ \"$code\" -le 1 ] || [ -s \"$partial\" ]; } || exit \"$code\"\n"
    "sync \"$partial\"\n"
    "mv \"$partial\" \"$folder/results/$task.$code\"\n";

static void put_arguments(struct tn_buf *out, const struct tn_strvec *arguments)
{
    tn_buf_puts(out, "set --");
    for (size_t i = 0; i < arguments->len; i++) {
        tn_buf_putc(out, ' ');
        tn_quote_shell(out, arguments->items[i]);
    }
    tn_buf_putc(out, '\n');
}

static void put_variable_take(struct tn_buf *out, const char *name, char *value)
{
    tn_buf_printf(out, "%s=", name);
    tn_quote_shell(out, value);
    tn_buf_putc(out, '\n');
    free(value);
}

char *tn_slurm_folder_for(const struct tn_config *config, const struct tn_slurm_array *array)
{
    struct tn_buf work = {0};
    put_variable_take(&work, "workspace", tn_strdup(tn_config_workspace(config)));
    put_variable_take(&work, "start", tn_path_absolute("."));
    for (size_t i = 0; i < array->count; i++)
        put_arguments(&work, &array->tasks[i]);
    char hash[TN_SHA256_HEX];
    tn_sha256_hex(work.data, work.len, hash);
    tn_buf_release(&work);
    return tn_format("%s/slurm/tenon-%s-%.*s", tn_config_workspace(config), array->name,
                     NAME_DIGITS, hash);
}

/* Frees the name and empties the text. */
static tn_rc write_take(const char *folder, char *name, struct tn_buf *text, struct tn_err *err)
{
    char *path = tn_path_join(folder, name);
    tn_rc rc = tn_fs_write_text(path, tn_buf_str(text), err);
    tn_buf_release(text);
    free(path);
    free(name);
    return rc;
}

tn_rc tn_slurm_folder_fill(const char *folder, const struct tn_slurm_array *array,
                           struct tn_err *err)
{
    static const char *const subfolders[] = {"results", "partial", "logs"};
    for (size_t i = 0; i < TN_COUNT(subfolders); i++) {
        char *path = tn_path_join(folder, subfolders[i]);
        tn_rc rc = tn_fs_make_dirs(path, err);
        free(path);
        TN_TRY(rc);
    }
    struct tn_buf text = {0};
    tn_buf_puts(&text, "#!/bin/sh\n");
    put_variable_take(&text, "folder", tn_strdup(folder));
    put_variable_take(&text, "tenon", tn_path_real("/proc/self/exe"));
    put_variable_take(&text, "start", tn_path_absolute("."));
    tn_buf_puts(&text, TASK_SCRIPT);
    TN_TRY(write_take(folder, tn_strdup("task.sh"), &text, err));

    char *description = tn_path_join(folder, "array.json");
    bool is_whole = tn_fs_exists(description);
    free(description);
    if (is_whole)
        return TN_OK;
    for (size_t i = 0; i < array->count; i++) {
        put_arguments(&text, &array->tasks[i]);
        TN_TRY(write_take(folder, tn_format("tasks/%zu", i), &text, err));
    }
    tn_buf_printf(&text, "{\"name\": \"%s\", \"tasks\": %zu}\n", array->name, array->count);
    return write_take(folder, tn_strdup("array.json"), &text, err);
}

void tn_slurm_folder_results(const char *folder, int *codes, size_t count)
{
    for (size_t i = 0; i < count; i++)
        codes[i] = -1;
    char *results = tn_path_join(folder, "results");
    struct tn_strvec names = {0};
    struct tn_err ignored;
    tn_fs_list(results, &names, &ignored);
    for (size_t i = 0; i < names.len; i++) {
        char *rest;
        size_t task = strtoull(names.items[i], &rest, 10);
        int64_t code;
        if (rest > names.items[i] && *rest == '.' && tn_parse_int(rest + 1, &code) && task < count)
            codes[task] = (int)code;
    }
    tn_strvec_release(&names);
    free(results);
}

void tn_slurm_folder_clear(const char *folder, bool keep_logs)
{
    struct tn_strvec paths = {0};
    tn_glob(folder, "{array.json,results,partial,tasks,task.sh,clusters}", &paths);
    if (!keep_logs)
        tn_strvec_push(&paths, folder);
    struct tn_err ignored;
    for (size_t i = 0; i < paths.len; i++)
        tn_fs_remove_tree(paths.items[i], &ignored);
    tn_strvec_release(&paths);
}

void tn_slurm_folders(const struct tn_config *config, struct tn_strvec *folders)
{
    struct tn_strvec descriptions = {0};
    tn_glob(tn_config_workspace(config), "slurm/*/array.json", &descriptions);
    for (size_t i = 0; i < descriptions.len; i++)
        tn_strvec_push_take(folders, tn_path_parent(descriptions.items[i]));
    tn_strvec_release(&descriptions);
}
