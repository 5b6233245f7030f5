#include "exec/sandbox/view.h"

#include "base/path.h"
#include "base/text.h"
#include "base/yaml.h"
#include "exec/pattern.h"

#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAX_LINKS = 40 };

static void note_link(struct tn_fs_view *view, const char *path, const char *target)
{
    TN_EACH (const struct tn_view_link, link, &view->links)
        if (tn_equal(link->path, path))
            return;
    TN_PUSH(&view->links, (struct tn_view_link){tn_strdup(path), tn_strdup(target)});
}

/* Follows `path` from the real folder `from`, noting each link. The caller frees the real path. */
static char *follow(struct tn_fs_view *view, const char *from, const char *path, int *links_left)
{
    char *at = tn_strdup(path[0] == '/' ? "/" : from);
    for (const char *part = path; *(part += strspn(part, "/"));) {
        char *name = tn_strndup(part, strcspn(part, "/"));
        part += strlen(name);
        char *joined = tn_path_join(at, name);
        char *next = tn_path_absolute(joined);
        char target[PATH_MAX];
        ssize_t len = readlink(next, target, sizeof(target) - 1);
        if (len > 0 && (*links_left)-- > 0) {
            target[len] = '\0';
            note_link(view, next, target);
            free(next);
            next = follow(view, at, target, links_left);
        }
        free(joined);
        free(name);
        free(at);
        at = next;
    }
    return at;
}

void tn_fs_view_add(struct tn_fs_view *view, const char *path, enum tn_access access)
{
    struct stat info;
    if (stat(path, &info) != 0)
        return;
    int links_left = MAX_LINKS;
    char *real =
        access == TN_ACCESS_HIDE ? tn_path_real(path) : follow(view, "/", path, &links_left);
    /* A history file that is a link to /dev/null must not take that away. */
    if (access == TN_ACCESS_HIDE && S_ISCHR(info.st_mode))
        free(real);
    else
        TN_PUSH(&view->rules, (struct tn_view_rule){real, access, S_ISDIR(info.st_mode)});
}

static void add_list(struct tn_fs_view *view, const struct tn_strvec *paths, enum tn_access access)
{
    for (size_t i = 0; i < paths->len; i++)
        tn_fs_view_add(view, paths->items[i], access);
}

static void add_patterns(struct tn_fs_view *view, const struct tn_yaml *patterns,
                         enum tn_access access)
{
    struct tn_strvec paths = {0};
    TN_YAML_EACH (pattern, patterns)
        tn_glob("/", pattern->text, &paths);
    add_list(view, &paths, access);
    tn_strvec_release(&paths);
}

tn_rc tn_fs_view_add_spec(struct tn_fs_view *view, const struct tn_sandbox_spec *spec,
                          struct tn_err *err)
{
    struct tn_yaml *data;
    TN_TRY(tn_yaml_load_embedded("data/sandbox.yaml", &data, err));
    add_patterns(view, tn_yaml_get(data, "system"), TN_ACCESS_READ);
    view->names_threads = spec->devices;
    if (spec->devices) {
        add_patterns(view, tn_yaml_get(data, "gpu_system"), TN_ACCESS_READ);
        add_patterns(view, tn_yaml_get(data, "gpu_devices"), TN_ACCESS_DEVICE);
    }
    tn_yaml_free(data);
    add_list(view, &spec->import_paths, TN_ACCESS_READ);
    add_list(view, &spec->read_paths, TN_ACCESS_READ);
    add_list(view, &spec->write_paths, TN_ACCESS_WRITE);
    add_list(view, &spec->hidden, TN_ACCESS_HIDE);
    return TN_OK;
}

static int compare_rules(const void *left, const void *right)
{
    const struct tn_view_rule *a = left;
    const struct tn_view_rule *b = right;
    int order = strcmp(a->path, b->path);
    return order ? order : (int)b->access - (int)a->access;
}

/* What the first `count` of the sorted rules allow at a path. */
static enum tn_access access_at(const struct tn_fs_view *view, size_t count, const char *path)
{
    while (count-- > 0) {
        const struct tn_view_rule *rule = &view->rules.items[count];
        if (tn_path_inside(path, rule->path))
            return rule->access == TN_ACCESS_HIDE ? TN_ACCESS_NONE : rule->access;
    }
    return TN_ACCESS_NONE;
}

void tn_fs_view_settle(struct tn_fs_view *view)
{
    TN_SORT(&view->rules, compare_rules);
    for (size_t i = view->rules.len; i-- > 1;)
        if (tn_equal(view->rules.items[i].path, view->rules.items[i - 1].path)) {
            free(view->rules.items[i].path);
            TN_REMOVE(&view->rules, i);
        }
    for (size_t i = 0; i < view->rules.len;) {
        struct tn_view_rule *rule = &view->rules.items[i];
        enum tn_access around = access_at(view, i, rule->path);
        bool is_idle =
            rule->access == TN_ACCESS_HIDE ? around == TN_ACCESS_NONE : around >= rule->access;
        if (is_idle) {
            free(rule->path);
            TN_REMOVE(&view->rules, i);
        } else {
            i++;
        }
    }
    for (size_t i = view->links.len; i-- > 0;) {
        struct tn_view_link *link = &view->links.items[i];
        if (access_at(view, view->rules.len, link->path) != TN_ACCESS_NONE) {
            free(link->path);
            free(link->target);
            TN_REMOVE(&view->links, i);
        }
    }
}

void tn_fs_view_release(struct tn_fs_view *view)
{
    TN_EACH (struct tn_view_rule, rule, &view->rules)
        free(rule->path);
    TN_EACH (struct tn_view_link, link, &view->links) {
        free(link->path);
        free(link->target);
    }
    TN_VEC_RELEASE(&view->rules);
    TN_VEC_RELEASE(&view->links);
}
