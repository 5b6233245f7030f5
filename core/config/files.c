#include "config/files.h"

#include "base/fs.h"
#include "base/path.h"
#include "base/text.h"

#include <sys/stat.h>

static const char *const PROJECT_MARKERS[] = {
    "pyproject.toml", "setup.py", "setup.cfg", "pytest.ini", "tox.ini", ".git",
};

/* The usual name, then what editors and habit make of it. Letter case makes no difference. */
static const char *const PROJECT_FILES[] = {"tenon.yaml", "tenon.yml",      ".tenon.yaml",
                                            ".tenon.yml", "tenon.yaml.txt", "tenon.yml.txt",
                                            NULL};
static const char *const USER_FILES[] = {"config.yaml", "config.yml", "config.yaml.txt",
                                         "tenon.yaml",  "tenon.yml",  NULL};
static const char *const FOREIGN_FILES[] = {"tenon.toml", ".tenon.toml", "tenon.ini", "tenon.cfg",
                                            NULL};

/* The path of the nth file of the folder that has one of these names, from 0; or NULL. */
static char *find_named(const char *folder, const char *const *names, size_t nth)
{
    struct tn_strvec entries = {0};
    struct tn_err unreadable;
    char *found = NULL;
    if (tn_fs_list(folder, &entries, &unreadable) != TN_OK)
        tn_strvec_push(&entries, names[0]);
    for (; *names; names++) {
        TN_EACH (char *, entry, &entries) {
            char *path = tn_equal_fold(*entry, *names) ? tn_path_join(folder, *entry) : NULL;
            if (path && tn_fs_exists(path) && nth-- == 0)
                found = tn_strdup(path);
            free(path);
        }
    }
    tn_strvec_release(&entries);
    return found;
}

static char *settings_file(const char *folder, const char *const *names)
{
    char *found = find_named(folder, names, 0);
    return found ? found : tn_path_join(folder, names[0]);
}

static bool holds(const char *folder, const char *name)
{
    char *path = tn_path_join(folder, name);
    bool exists = tn_fs_exists(path);
    free(path);
    return exists;
}

static bool looks_like_project(const char *folder)
{
    for (size_t i = 0; i < TN_COUNT(PROJECT_MARKERS); i++)
        if (holds(folder, PROJECT_MARKERS[i]))
            return true;
    char *settings = find_named(folder, PROJECT_FILES, 0);
    bool found = settings != NULL;
    free(settings);
    return found;
}

/* The sandbox may read the whole project, so these are never one by accident. */
static bool is_too_wide(const char *folder)
{
    char *home = tn_path_home();
    bool holds_home = tn_path_inside(home, folder);
    free(home);
    struct stat status;
    return holds_home || (stat(folder, &status) == 0 && (status.st_mode & S_ISVTX));
}

static void go_up(char **folder)
{
    char *parent = tn_path_parent(*folder);
    free(*folder);
    *folder = parent;
}

static char *marked_folder(const char *start)
{
    char *folder = tn_strdup(start);
    while (!looks_like_project(folder)) {
        go_up(&folder);
        if (tn_equal(folder, "/") || is_too_wide(folder)) {
            free(folder);
            return NULL;
        }
    }
    return folder;
}

char *tn_config_find_project(const char *near)
{
    char *folder = tn_path_absolute(near ? near : ".");
    while (!tn_fs_is_dir(folder) && !tn_equal(folder, "/"))
        go_up(&folder);
    char *found = marked_folder(folder);
    char *working = tn_path_absolute(".");
    if (!found) {
        while (holds(folder, "__init__.py") && !tn_equal(folder, "/"))
            go_up(&folder);
        bool below_working = tn_path_inside(folder, working) && !is_too_wide(working);
        found = tn_strdup(below_working ? working : folder);
    }
    free(working);
    free(folder);
    return found;
}

char *tn_config_project_file(const char *project)
{
    return settings_file(project, PROJECT_FILES);
}

char *tn_config_user_file(void)
{
    char *folder = tn_path_user_config();
    char *path = settings_file(folder, USER_FILES);
    free(folder);
    return path;
}

/* "FILE:LINE" of a section for tenon in another tool's file, or NULL. */
static char *find_section(const char *folder, const char *name, const char *heading)
{
    enum { MAX_BYTES = 1 << 20 };
    char *path = tn_path_join(folder, name), *text = NULL, *found = NULL;
    struct tn_err unreadable;
    struct tn_span line;
    if (tn_fs_is_file(path))
        tn_fs_read_text(path, MAX_BYTES, &text, &unreadable);
    const char *cursor = text ? text : "";
    for (int number = 1; !found && tn_next_line(&cursor, &line); number++) {
        const char *rest = tn_after_prefix(line.data, heading);
        if (rest && (*rest == ']' || *rest == '.'))
            found = tn_format("%s:%d", path, number);
    }
    free(text);
    free(path);
    return found;
}

tn_rc tn_config_check_alone(const char *file, bool is_project_file, struct tn_err *err)
{
    char *folder = tn_path_parent(file);
    char *other = find_named(folder, is_project_file ? PROJECT_FILES : USER_FILES, 1);
    if (!other && is_project_file && !tn_fs_exists(file)) {
        other = find_named(folder, FOREIGN_FILES, 0);
        other = other ? other : find_section(folder, "pyproject.toml", "[tool.tenon");
        other = other ? other : find_section(folder, "setup.cfg", "[tenon");
    }
    tn_rc rc =
        other ? tn_fail(err, TN_EINPUT, "%s: these settings would not be read", other) : TN_OK;
    if (other)
        tn_err_hint(err, "move them into %s", file);
    free(other);
    free(folder);
    return rc;
}
