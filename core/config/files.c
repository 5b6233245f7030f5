#include "config/files.h"

#include "base/fs.h"
#include "base/path.h"
#include "base/text.h"

#include <sys/stat.h>

static const char *const PROJECT_MARKERS[] = {
    "tenon.yaml", "pyproject.toml", "setup.py", "setup.cfg", "pytest.ini", "tox.ini", ".git",
};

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
    return false;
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
    return tn_path_join(project, "tenon.yaml");
}

char *tn_config_user_file(void)
{
    char *folder = tn_path_user_config();
    char *path = tn_path_join(folder, "config.yaml");
    free(folder);
    return path;
}
