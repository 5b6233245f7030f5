#include "engine/batch/targets.h"

#include "base/fs.h"
#include "base/map.h"
#include "base/path.h"
#include "base/text.h"
#include "engine/batch/list.h"
#include "exec/interpreter.h"
#include "exec/process.h"
#include "exec/python/environment.h"
#include "target/target.h"

static const double GIT_SECONDS = 120;

static tn_rc read_list_file(const char *path, struct tn_host *host, struct tn_strvec *targets,
                            struct tn_err *err)
{
    char *text;
    TN_TRY(tn_fs_read_text(path, TN_BATCH_MAX_LIST_BYTES, &text, err));
    tn_batch_parse_list(text, path, host, targets);
    free(text);
    return TN_OK;
}

/* Pushes the modules below a folder, less those that run something when they are imported. */
static void list_modules(const char *folder, struct tn_strvec *files)
{
    struct tn_strvec all = {0};
    tn_target_list_folder(folder, &all);
    TN_EACH (char *const, file, &all) {
        const char *name = tn_path_name(*file);
        if (!tn_equal(name, "__main__.py") && !tn_equal(name, "setup.py") &&
            !tn_equal(name, "conftest.py"))
            tn_strvec_push(files, tn_starts_with(*file, "./") ? *file + 2 : *file);
    }
    tn_strvec_release(&all);
}

/* The folder of the package with a dotted name: the project's, else an installed one; or NULL. */
static char *find_package(const struct tn_config *config, const char *name)
{
    struct tn_strvec roots = {0};
    tn_strvec_push(&roots, tn_config_project_root(config));
    tn_strvec_push_take(&roots, tn_path_join(tn_config_project_root(config), "src"));
    struct tn_strvec top = {0};
    tn_strvec_pushf(&top, "%.*s", (int)strcspn(name, "."), name);
    char *python = NULL;
    struct tn_err ignored; /* running the name as a target will say what is missing */
    if (tn_env_choose(config, &top, &python, &ignored) == TN_OK)
        tn_interpreter_package_folders(python, &roots);

    char *below = tn_replace(name, ".", "/");
    char *found = NULL;
    for (size_t i = 0; !found && i < roots.len; i++) {
        found = tn_path_join(roots.items[i], below);
        if (!tn_fs_is_dir(found))
            tn_set_string(&found, NULL);
    }
    free(below);
    free(python);
    tn_strvec_release(&top);
    tn_strvec_release(&roots);
    return found;
}

static void push_package(const char *name, const char *folder, struct tn_strvec *targets)
{
    struct tn_strvec files = {0};
    list_modules(folder, &files);
    TN_EACH (char *const, file, &files) {
        char *below = *file + strlen(folder);
        below[strlen(below) -
              strlen(tn_ends_with(below, "/__init__.py") ? "/__init__.py" : ".py")] = '\0';
        char *dotted = tn_replace(below, "/", ".");
        tn_strvec_pushf(targets, "%s%s", name, dotted);
        free(dotted);
    }
    tn_strvec_release(&files);
}

static bool looks_like_a_list(const char *source)
{
    static const char *const endings[] = {".txt", ".list", ".lst", ".csv", ".tsv"};
    for (size_t i = 0; i < TN_COUNT(endings); i++)
        if (tn_ends_with(source, endings[i]))
            return true;
    return tn_fs_exists(source) && !tn_ends_with(source, ".py") && !tn_ends_with(source, ".pyw");
}

static tn_rc push_source(const struct tn_config *config, const char *source, struct tn_host *host,
                         struct tn_strvec *targets, struct tn_err *err)
{
    if (tn_fs_is_dir(source)) {
        list_modules(source, targets);
        return TN_OK;
    }
    if (looks_like_a_list(source))
        return read_list_file(source, host, targets, err);
    if (!tn_batch_leads_somewhere(source)) {
        tn_fail(err, TN_EINPUT, "there is no file or folder %s", source);
        return tn_err_hint(err, "give a list of targets, a folder, a package or targets");
    }
    char *path = tn_target_path_of(source);
    char *package = path ? NULL : find_package(config, source);
    if (package)
        push_package(source, package, targets);
    else
        tn_strvec_push(targets, source);
    free(package);
    free(path);
    return TN_OK;
}

/* Adds the real path of each file that a git command lists to a set. */
static tn_rc ask_git(const char *root, char *const *argv, struct tn_host *host,
                     struct tn_map *files, struct tn_err *err)
{
    struct tn_buf names = {0};
    tn_rc rc =
        tn_program_check(&(struct tn_program){argv, root, NULL, GIT_SECONDS, &names}, host, err);
    for (size_t at = 0; at < names.len; at += strlen(names.data + at) + 1) {
        char *joined = tn_path_join(root, names.data + at);
        char *real = tn_path_real(joined);
        tn_map_put(files, real, NULL);
        free(real);
        free(joined);
    }
    tn_buf_release(&names);
    return rc;
}

static tn_rc list_changes(const char *root, const char *revision, struct tn_host *host,
                          struct tn_map *files, struct tn_err *err)
{
    if (revision[0] == '-')
        return tn_fail(err, TN_EINPUT, "'%s' is not a git revision", revision);
    /* A repository's settings can name a file monitor, which git would run. */
    char *untracked[] = {"git", "-c",       "core.fsmonitor=false", "ls-files",
                         "-z",  "--others", "--exclude-standard",   NULL};
    char *changed[] = {"git",         "-c",         "core.fsmonitor=false", "diff",           "-z",
                       "--name-only", "--relative", "--no-ext-diff",        (char *)revision, "--",
                       NULL};
    tn_rc rc = ask_git(root, untracked, host, files, err);
    if (rc == TN_OK)
        rc = ask_git(root, changed, host, files, err);
    if (rc != TN_EENV)
        return rc;
    err->rc = TN_EINPUT;
    tn_err_wrap(err, "cannot tell what has changed since %s", revision);
    return tn_err_hint(err, "--changed takes a revision of the project's git repository");
}

static char *source_file_of(const struct tn_config *config, const char *spec)
{
    char *path = tn_target_path_of(spec);
    struct tn_target *target = NULL;
    struct tn_target_options options = {tn_config_project_root(config), "-"};
    struct tn_err ignored;
    if (!tn_fs_is_file(path) &&
        tn_target_resolve(spec, &options, config, NULL, &target, &ignored) == TN_OK)
        tn_set_string(&path, target->source_file);
    char *real = tn_path_real(path ? path : "/");
    tn_target_free(target);
    free(path);
    return real;
}

static tn_rc push_all_sources(const struct tn_config *config, const cJSON *args,
                              struct tn_host *host, struct tn_strvec *all, struct tn_err *err)
{
    const cJSON *sources = tn_json_get(args, "sources");
    char *list = tn_strdup(tn_json_str(args, "list", NULL));
    if (list) {
        tn_batch_parse_list(tn_normalize_lines(list), NULL, host, all);
    } else if (!tn_json_first(sources)) {
        char *here = tn_path_absolute(".");
        const char *root = tn_config_project_root(config);
        list_modules(tn_equal(here, root) ? "." : root, all);
        free(here);
    }
    free(list);
    TN_JSON_EACH (source, sources)
        if (cJSON_IsString(source))
            TN_TRY(push_source(config, source->valuestring, host, all, err));
    if (all->len > TN_BATCH_MAX_TARGETS)
        return tn_fail(err, TN_ELIMIT, "a batch has at most %d targets, and this has %zu",
                       TN_BATCH_MAX_TARGETS, all->len);
    return TN_OK;
}

tn_rc tn_batch_gather(const struct tn_config *config, const cJSON *args, struct tn_host *host,
                      struct tn_strvec *targets, struct tn_err *err)
{
    const char *revision = tn_json_str(args, "changed", NULL);
    struct tn_strvec all = {0};
    struct tn_map changed = {0};
    struct tn_map seen = {0};
    tn_rc rc = push_all_sources(config, args, host, &all, err);
    if (rc == TN_OK && revision)
        rc = list_changes(tn_config_project_root(config), revision, host, &changed, err);
    for (size_t i = 0; rc == TN_OK && i < all.len; i++) {
        char *file = revision ? source_file_of(config, all.items[i]) : NULL;
        char *identity =
            tn_fs_exists(all.items[i]) ? tn_path_real(all.items[i]) : tn_strdup(all.items[i]);
        if ((!file || tn_map_has(&changed, file)) && !tn_map_has(&seen, identity))
            tn_strvec_push(targets, all.items[i]);
        tn_map_put(&seen, identity, NULL);
        free(identity);
        free(file);
    }
    if (rc == TN_OK && !revision && targets->len == 0) {
        rc = tn_fail(err, TN_EINPUT, "there are no targets in that");
        tn_err_hint(err, "a list has one target a line; a folder or package needs .py files");
    }
    tn_map_release(&seen, NULL);
    tn_map_release(&changed, NULL);
    tn_strvec_release(&all);
    return rc;
}
