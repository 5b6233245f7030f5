#include "target/layout.h"

#include "base/fs.h"
#include "base/path.h"
#include "base/text.h"

#include <ctype.h>
#include <sys/stat.h>

static const char KEYWORDS[] =
    " False None True and as assert async await break class continue def del elif else except "
    "finally for from global if import in is lambda nonlocal not or pass raise return try while "
    "with yield ";

static bool is_name_byte(char c)
{
    return isalnum((unsigned char)c) || c == '_' || (unsigned char)c >= 0x80;
}

bool tn_is_python_name(const char *text, size_t len)
{
    for (size_t i = 0; i < len; i++)
        if (!is_name_byte(text[i]))
            return false;
    char *word = tn_format(" %.*s ", (int)len, text);
    bool reserved = strstr(KEYWORDS, word) != NULL;
    free(word);
    return len > 0 && !isdigit((unsigned char)text[0]) && !reserved;
}

bool tn_is_module_name(const char *text)
{
    for (;; text++) {
        size_t len = strcspn(text, ".");
        if (!tn_is_python_name(text, len))
            return false;
        text += len;
        if (!*text)
            return true;
    }
}

char *tn_identifier_from(const char *text)
{
    char *name = tn_strdup(text);
    for (char *at = name; *at; at++)
        *at = is_name_byte(*at) ? *at : '_';
    if (tn_is_python_name(name, strlen(name)))
        return name;
    char *prefixed = tn_format("module_%s", name);
    free(name);
    return prefixed;
}

static bool holds(const char *folder, const char *name, size_t len, const char *ending)
{
    char *path = tn_format("%s/%.*s%s", folder, (int)len, name, ending);
    for (char *at = path + strlen(folder) + 1, *end = at + len; at < end; at++)
        *at = *at == '.' ? '/' : *at;
    bool found = tn_fs_exists(path);
    free(path);
    return found;
}

static bool holds_module(const char *folder, const char *name, size_t len)
{
    return holds(folder, name, len, ".py") || holds(folder, name, len, "/__init__.py");
}

static bool is_package(const char *folder)
{
    const char *name = tn_path_name(folder);
    return holds(folder, "__init__", 8, ".py") && tn_is_python_name(name, strlen(name));
}

static void go_up(char **folder)
{
    char *parent = tn_path_parent(*folder);
    free(*folder);
    *folder = parent;
}

static void push_folder(struct tn_strvec *folders, const char *base, const char *name)
{
    char *joined = tn_path_join(base, name);
    char *folder = tn_path_absolute(joined);
    if (tn_fs_is_dir(folder))
        tn_strvec_push_unique(folders, folder);
    free(folder);
    free(joined);
}

/* Where the project's modules may be imported from, the likeliest first. */
static struct tn_strvec import_roots(const struct tn_target *target)
{
    struct tn_strvec roots = {0};
    const char *project = target->project_root;
    TN_EACH (char *const, path, &target->pytest.pythonpath)
        push_folder(&roots, project, *path);
    if (target->source_file) {
        char *folder = tn_path_parent(target->source_file);
        for (; tn_path_inside(folder, project) && folder[1]; go_up(&folder))
            push_folder(&roots, folder, ".");
        free(folder);
    }
    push_folder(&roots, project, ".");
    push_folder(&roots, project, "src");
    push_folder(&roots, project, "lib");
    return roots;
}

bool tn_layout_find_module(struct tn_target *target, const char *name, const char **rest)
{
    struct tn_strvec roots = import_roots(target);
    push_folder(&roots, ".", ".");
    for (size_t len = strlen(name); len > 0 && !target->source_file; len--) {
        if (name[len] != '.' && name[len] != '\0')
            continue;
        for (size_t i = 0; i < roots.len && !target->source_file; i++) {
            if (!holds_module(roots.items[i], name, len))
                continue;
            target->module = tn_strndup(name, len);
            char *inner = tn_replace(target->module, ".", "/");
            bool package = holds(roots.items[i], name, len, "/__init__.py");
            target->source_file =
                tn_format("%s/%s%s", roots.items[i], inner, package ? "/__init__.py" : ".py");
            tn_strvec_push(&target->paths, roots.items[i]);
            *rest = name[len] ? name + len + 1 : NULL;
            free(inner);
        }
    }
    tn_strvec_release(&roots);
    return target->source_file != NULL;
}

/* What a file's lines appear to import. */
struct imports {
    struct tn_strvec names; /* "a.b" for `import a.b`, and for `from a import b` */
    size_t levels_up;       /* the most dots in a relative import */
};

static size_t name_length(const char *text)
{
    size_t len = 0;
    while (is_name_byte(text[len]) || text[len] == '.')
        len++;
    return len;
}

static void scan_statement(const char *line, struct imports *imports)
{
    const char *at = tn_after_prefix(line, "from ");
    if (at) {
        at += strspn(at, " ");
        size_t len = name_length(at);
        const char *names = tn_after_prefix(at + len + strspn(at + len, " "), "import ");
        if (!names)
            return;
        names += strspn(names, " (\r\n");
        imports->levels_up = TN_MAX(imports->levels_up, strspn(at, "."));
        if (*at != '.')
            tn_strvec_pushf(&imports->names, "%.*s.%.*s", (int)len, at, (int)name_length(names),
                            names);
        return;
    }
    for (at = tn_after_prefix(line, "import "); at; at = *at == ',' ? at + 1 : NULL) {
        at += strspn(at, " ");
        tn_strvec_pushf(&imports->names, "%.*s", (int)name_length(at), at);
        at += strcspn(at, ",#;\n");
    }
}

static void scan_imports(const char *source, struct imports *imports)
{
    bool in_string = false;
    struct tn_span line;
    source += tn_starts_with(source, "\xEF\xBB\xBF") ? 3 : 0;
    while (tn_next_line(&source, &line)) {
        if (!in_string)
            scan_statement(line.data + strspn(line.data, " \t"), imports);
        for (size_t i = 0; i + 3 <= line.len; i++) {
            if (tn_starts_with(line.data + i, "\"\"\"")) {
                in_string = !in_string;
                i += 2;
            }
        }
    }
}

/* Whether the file imports from `folder` by that folder's name, as from a package. */
static bool imports_through(const char *folder, const struct imports *imports)
{
    TN_EACH (char *const, name, &imports->names) {
        const char *inner = tn_after_prefix(*name, tn_path_name(folder));
        if (!inner || *inner++ != '.' || !is_name_byte(*inner))
            continue;
        size_t len = strcspn(inner, ".");
        if (holds(folder, inner, len, ".py") || holds(folder, inner, len, "/"))
            return true;
    }
    return false;
}

static char *choose_import_root(const struct tn_target *target, const struct imports *imports)
{
    char *root = tn_path_parent(target->source_file);
    char *folder = tn_strdup(root);
    bool unbroken = true;
    for (size_t level = 0; folder[1]; level++) {
        const char *name = tn_path_name(folder);
        if (!tn_is_python_name(name, strlen(name)))
            break;
        bool needed = level < imports->levels_up || imports_through(folder, imports);
        bool inside = tn_path_inside(folder, target->project_root);
        /* A stray __init__.py in src/, or in the project's root, does not make them packages. */
        bool container = tn_equal(name, "src") || tn_equal(folder, target->project_root);
        bool own_init = level == 0 && tn_equal(tn_path_name(target->source_file), "__init__.py");
        bool climbs = is_package(folder) && !container && (inside || unbroken);
        go_up(&folder);
        if (needed || own_init || climbs)
            tn_set_string(&root, folder);
        else
            unbroken = false;
        if (!unbroken && !inside)
            break;
    }
    free(folder);
    return root;
}

/* The nearest folder above the file that the project itself has pytest put on the path. */
static char *configured_root(const struct tn_target *target, const struct imports *imports)
{
    struct tn_strvec roots = {0};
    TN_EACH (char *const, path, &target->pytest.pythonpath)
        push_folder(&roots, target->project_root, *path);
    char *best = NULL;
    TN_EACH (char *const, root, &roots) {
        if (!tn_path_inside(target->source_file, *root) || (best && strlen(best) > strlen(*root)))
            continue;
        const char *inner = tn_path_relative(target->source_file, *root);
        size_t depth = 0;
        for (const char *at = inner; *at; at++)
            depth += *at == '/';
        if (depth >= imports->levels_up && !tn_equal(inner, "__init__.py"))
            tn_set_string(&best, *root);
    }
    tn_strvec_release(&roots);
    return best;
}

static void name_module(struct tn_target *target, const char *root)
{
    struct tn_strvec parts = {0};
    tn_strvec_split(&parts, tn_path_relative(target->source_file, root), "/");
    char *stem = tn_path_stem(target->source_file);
    tn_set_string(&parts.items[parts.len - 1], stem);
    free(stem);
    target->by_path = !tn_ends_with(target->source_file, ".py");

    struct tn_buf name = {0};
    for (size_t i = 0; i < parts.len; i++) {
        if (i > 0 && tn_equal(parts.items[i], "__init__"))
            break;
        char *part = tn_identifier_from(parts.items[i]);
        target->by_path |= !tn_equal(part, parts.items[i]);
        tn_buf_printf(&name, "%s%s", i ? "." : "", part);
        free(part);
    }
    target->module = tn_buf_detach(&name);
    tn_strvec_release(&parts);
}

static void list_outside_imports(struct tn_target *target, const struct imports *imports)
{
    struct tn_strvec roots = import_roots(target);
    tn_strvec_push(&roots, target->paths.items[0]);
    TN_EACH (char *const, name, &imports->names) {
        size_t len = strcspn(*name, ".");
        char *top = tn_strndup(*name, len);
        bool local = holds(target->paths.items[0], top, len, "/") && strstr(target->module, top);
        TN_EACH (char *const, root, &roots)
            local = local || holds_module(*root, top, len);
        if (!local && tn_is_python_name(top, len) && !tn_starts_with(top, "__"))
            tn_strvec_push_unique(&target->imports, top);
        free(top);
    }
    tn_strvec_release(&roots);
}

tn_rc tn_layout_place_file(struct tn_target *target, struct tn_err *err)
{
    struct tn_buf source = {0};
    tn_rc rc = tn_fs_read(target->source_file, TN_SOURCE_MAX_BYTES, &source, err);
    if (rc == TN_OK) {
        struct imports imports = {0};
        scan_imports(tn_buf_str(&source), &imports);
        if (!target->module) {
            char *root = configured_root(target, &imports);
            root = root ? root : choose_import_root(target, &imports);
            name_module(target, root);
            tn_strvec_push_take(&target->paths, root);
        }
        list_outside_imports(target, &imports);
        tn_strvec_release(&imports.names);
    }
    tn_buf_release(&source);
    return rc;
}

bool tn_layout_is_local(const struct tn_target *target, const char *name, size_t len)
{
    TN_EACH (char *const, path, &target->paths)
        if (holds_module(*path, name, len) || holds(*path, name, len, "/"))
            return true;
    return false;
}

bool tn_layout_add_path_for(struct tn_target *target, const char *missing)
{
    struct tn_strvec roots = import_roots(target);
    size_t len = strcspn(missing, ".");
    bool added = false;
    for (size_t i = 0; i < roots.len && !added && tn_is_module_name(missing); i++)
        if (holds_module(roots.items[i], missing, len) || holds(roots.items[i], missing, len, "/"))
            added = tn_strvec_push_unique(&target->paths, roots.items[i]);
    tn_strvec_release(&roots);
    return added;
}

static bool is_test_name(const char *name)
{
    return tn_starts_with(name, "test_") || tn_ends_with(name, "_test.py") ||
           tn_equal(name, "tests") || tn_equal(name, "test") || tn_equal(name, "conftest.py") ||
           tn_equal(name, "setup.py") || tn_equal(name, "__main__.py");
}

void tn_layout_list_files(const char *folder, bool with_tests, struct tn_strvec *files)
{
    struct tn_strvec names = {0};
    struct tn_err ignored;
    tn_fs_list(folder, &names, &ignored);
    TN_EACH (char *const, name, &names) {
        char *path = tn_path_join(folder, *name);
        struct stat status;
        bool wanted = **name != '.' && (with_tests || !is_test_name(*name));
        if (wanted && lstat(path, &status) == 0 && S_ISDIR(status.st_mode)) {
            if (!holds(path, "pyvenv", 6, ".cfg") && !holds(path, "conda-meta", 10, "") &&
                !tn_equal(*name, "node_modules") && !tn_equal(*name, "build"))
                tn_layout_list_files(path, with_tests, files);
        } else if (wanted && tn_ends_with(*name, ".py") && stat(path, &status) == 0 &&
                   (status.st_size > 0 || with_tests)) {
            tn_strvec_push(files, path);
        }
        free(path);
    }
    tn_strvec_release(&names);
}
