#include "exec/sandbox/hidden.h"

#include "base/fs.h"
#include "base/path.h"
#include "base/text.h"
#include "base/yaml.h"
#include "exec/pattern.h"
#include "exec/sandbox/sandbox.h"

#include <dirent.h>
#include <fnmatch.h>
#include <limits.h>
#include <sys/stat.h>

/* Pushes the patterns under a key of data/sandbox.yaml. */
static void push_patterns(const char *key, struct tn_strvec *out)
{
    struct tn_yaml *data = tn_sandbox_data();
    TN_YAML_EACH (pattern, tn_yaml_get(data, key))
        tn_pattern_expand(pattern->text, out);
    tn_yaml_free(data);
}

static bool matches_any(const struct tn_strvec *patterns, const char *name)
{
    TN_EACH (char *const, pattern, patterns)
        if (fnmatch(*pattern, name, 0) == 0)
            return true;
    return false;
}

static bool holds(const char *folder, const char *name)
{
    char *path = tn_path_join(folder, name);
    bool found = tn_fs_exists(path);
    free(path);
    return found;
}

/* Installed files are nobody's secrets, and programs need the dot files and keys among them. */
static bool is_installed(const char *folder)
{
    static const char *const system[] = {"/proc", "/sys", "/dev", "/usr", "/nix", "/gnu"};
    for (size_t i = 0; i < TN_COUNT(system); i++)
        if (tn_equal(folder, system[i]))
            return true;
    return tn_ends_with(folder, "/site-packages") || tn_ends_with(folder, "/dist-packages") ||
           holds(folder, "pyvenv.cfg") || holds(folder, "conda-meta");
}

struct hiding_walk {
    bool (*wants)(const struct hiding_walk *walk, const char *path, bool is_folder);
    const char *top;
    const char *pattern;           /* of sandbox.hide, from `top` */
    struct tn_strvec secret_files; /* these three hold patterns of names */
    struct tn_strvec secret_folders;
    struct tn_strvec harmless;
    struct tn_strvec *found;
};

/* Follows no link, and enters nothing that it has found. */
static void walk_folder(const struct hiding_walk *walk, const char *folder, int depth)
{
    DIR *listing = opendir(folder);
    if (!listing)
        return;
    for (const struct dirent *entry; (entry = readdir(listing));) {
        if (tn_equal(entry->d_name, ".") || tn_equal(entry->d_name, ".."))
            continue;
        char *path = tn_path_join(folder, entry->d_name);
        struct stat info;
        bool is_folder = entry->d_type == DT_UNKNOWN
                             ? lstat(path, &info) == 0 && S_ISDIR(info.st_mode)
                             : entry->d_type == DT_DIR;
        if (walk->wants(walk, path, is_folder))
            tn_strvec_push(walk->found, path);
        else if (is_folder && depth > 1 && !tn_equal(entry->d_name, ".git") && !is_installed(path))
            walk_folder(walk, path, depth - 1);
        free(path);
    }
    closedir(listing);
}

/* Hiding a link hides what it leads to, which must not be a program, or a folder of other things
 * than the project's. */
static bool leads_astray(const char *path, const char *top)
{
    struct stat info;
    if (lstat(path, &info) != 0 || !S_ISLNK(info.st_mode) || stat(path, &info) != 0)
        return false;
    char *real = tn_path_real(path);
    char *real_top = tn_path_real(top);
    bool astray = S_ISDIR(info.st_mode)
                      ? !tn_path_inside(real, real_top) || tn_equal(real, real_top)
                      : !tn_path_inside(real, real_top) && info.st_mode & S_IXOTH;
    free(real_top);
    free(real);
    return astray;
}

static bool is_secret(const struct hiding_walk *walk, const char *path, bool is_folder)
{
    const char *name = tn_path_name(path);
    bool named = matches_any(is_folder ? &walk->secret_folders : &walk->secret_files, name);
    return (named || (name[0] == '.' && !matches_any(&walk->harmless, name))) &&
           !leads_astray(path, walk->top);
}

void tn_hidden_below(const char *folder, int depth, struct tn_strvec *out)
{
    struct hiding_walk walk = {is_secret, folder, .found = out};
    push_patterns("secret_files", &walk.secret_files);
    push_patterns("secret_folders", &walk.secret_folders);
    push_patterns("harmless", &walk.harmless);
    walk_folder(&walk, folder, depth);
    tn_strvec_release(&walk.secret_files);
    tn_strvec_release(&walk.secret_folders);
    tn_strvec_release(&walk.harmless);
}

void tn_hidden_elsewhere(const struct tn_config *config, struct tn_strvec *out)
{
    struct tn_strvec patterns = {0};
    push_patterns("secrets", &patterns);
    tn_config_secret_files(config, out);
    TN_EACH (char *const, pattern, &patterns)
        tn_glob("/", *pattern, out);
    tn_strvec_release(&patterns);
}

/* A list that is typed on one line is split at every comma, those in braces too. */
static void push_entries(const struct tn_config *config, struct tn_strvec *out)
{
    struct tn_strvec items = {0};
    struct tn_buf entry = {0};
    tn_config_list(config, "sandbox.hide", &items);
    for (size_t i = 0; i < items.len; i++) {
        tn_buf_printf(&entry, "%s%s", entry.len ? "," : "", items.items[i]);
        const char *open = strrchr(tn_buf_str(&entry), '{');
        if (entry.len && (!open || strchr(open, '}') || i + 1 == items.len))
            tn_strvec_push_take(out, tn_buf_detach(&entry));
    }
    tn_buf_release(&entry);
    tn_strvec_release(&items);
}

/* What an entry names: all that `pattern` covers below `folder`, or without one that path. */
struct hidden_place {
    char *folder;
    char *pattern;
};
typedef TN_VEC(struct hidden_place) places;

static void push_places_of(const char *root, const char *typed, places *out)
{
    char *pattern = tn_strdup(typed);
    while (strlen(pattern) > 1 && (tn_ends_with(pattern, "/") || tn_ends_with(pattern, "/**")))
        *strrchr(pattern, '/') = '\0';
    char *deep = tn_starts_with(pattern, "**/") ? pattern : strstr(pattern, "/**/");
    if (deep == pattern || (!strchr(pattern, '/') && pattern[0] != '~')) {
        TN_PUSH(out, (struct hidden_place){tn_strdup(root), tn_format("**/%s", pattern)});
        free(pattern);
        return;
    }
    if (deep)
        *deep++ = '\0';
    struct tn_strvec heads = {0};
    tn_glob(root, pattern, &heads);
    /* A file's own name may hold brackets; and in a .gitignore, / is the project's root. */
    char *literal = pattern[0] == '~' ? tn_path_absolute(pattern) : tn_path_join(root, pattern);
    if (tn_fs_exists(literal))
        tn_strvec_push_unique(&heads, literal);
    if (heads.len == 0 && pattern[0] == '/')
        tn_glob(root, pattern + 1, &heads);
    TN_EACH (char *const, head, &heads)
        TN_PUSH(out, (struct hidden_place){tn_path_absolute(*head), tn_strdup(deep)});
    tn_strvec_release(&heads);
    free(literal);
    free(pattern);
}

static void push_places(const struct tn_config *config, const char *entry, places *out)
{
    struct tn_strvec choices = {0};
    tn_pattern_expand(entry, &choices);
    tn_strvec_push_unique(&choices, entry);
    TN_EACH (char *const, choice, &choices)
        if (**choice)
            push_places_of(tn_config_project_root(config), *choice, out);
    tn_strvec_release(&choices);
}

static void release_places(places *list)
{
    TN_EACH (struct hidden_place, place, list) {
        free(place->folder);
        free(place->pattern);
    }
    TN_VEC_RELEASE(list);
}

static bool is_covered(const struct hiding_walk *walk, const char *path, bool is_folder)
{
    (void)is_folder;
    return tn_pattern_covers(walk->pattern, tn_path_relative(path, walk->top));
}

static void push_matches(const struct tn_config *config, const char *entry, struct tn_strvec *out)
{
    places list = {0};
    push_places(config, entry, &list);
    TN_EACH (const struct hidden_place, place, &list) {
        if (place->pattern)
            walk_folder(
                &(struct hiding_walk){is_covered, place->folder, place->pattern, .found = out},
                place->folder, INT_MAX);
        else
            tn_strvec_push(out, place->folder);
    }
    release_places(&list);
}

void tn_hidden_by_setting(const struct tn_config *config, struct tn_strvec *out)
{
    struct tn_strvec entries = {0};
    push_entries(config, &entries);
    TN_EACH (char *const, entry, &entries)
        push_matches(config, *entry, out);
    tn_strvec_release(&entries);
}

void tn_hidden_complaints(const struct tn_config *config, struct tn_strvec *out)
{
    struct tn_strvec entries = {0};
    push_entries(config, &entries);
    TN_EACH (char *const, entry, &entries) {
        struct tn_strvec matches = {0};
        push_matches(config, *entry, &matches);
        if (matches.len == 0)
            tn_strvec_pushf(out, "sandbox.hide: %s matches nothing, so it hides nothing", *entry);
        tn_strvec_release(&matches);
    }
    tn_strvec_release(&entries);
}

static bool lies_in(const char *path, const struct stat *file, const struct hidden_place *place)
{
    char *real = tn_path_real(place->folder);
    struct stat info;
    bool found = false;
    if (tn_path_inside(path, real))
        found = !place->pattern || tn_pattern_covers(place->pattern, tn_path_relative(path, real));
    else if (!place->pattern && stat(real, &info) == 0)
        found = info.st_dev == file->st_dev && info.st_ino == file->st_ino;
    free(real);
    return found;
}

bool tn_is_secret_file(const struct tn_config *config, const char *path)
{
    struct stat file;
    if (stat(path, &file) != 0)
        return false;
    struct tn_strvec entries = {0};
    struct tn_strvec files = {0};
    struct tn_strvec names = {0};
    places list = {0};
    push_entries(config, &entries);
    tn_config_secret_files(config, &files);
    push_patterns("secret_files", &names);
    TN_EACH (char *const, entry, &entries)
        push_places(config, *entry, &list);
    TN_EACH (char *const, secret, &files)
        TN_PUSH(&list, (struct hidden_place){tn_strdup(*secret)});

    char *real = tn_path_real(path);
    bool found = !S_ISDIR(file.st_mode) && matches_any(&names, tn_path_name(real));
    TN_EACH (const struct hidden_place, place, &list)
        found = found || lies_in(real, &file, place);
    free(real);
    release_places(&list);
    tn_strvec_release(&names);
    tn_strvec_release(&files);
    tn_strvec_release(&entries);
    return found;
}
