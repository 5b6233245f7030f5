#include "target/placement.h"

#include "base/fs.h"
#include "base/path.h"
#include "base/text.h"

#include <fnmatch.h>

static const char *const TEST_FOLDERS[] = {"tests", "test"};

static bool holds_match(const char *folder, const char *pattern)
{
    struct tn_strvec names = {0};
    bool found = false;
    tn_fs_list(folder, &names, &(struct tn_err){0});
    TN_EACH (char *const, name, &names)
        found |= fnmatch(pattern, *name, 0) == 0;
    tn_strvec_release(&names);
    return found;
}

bool tn_placement_uses_suffix(const char *folder)
{
    return holds_match(folder, "*_test.py") && !holds_match(folder, "test_*.py");
}

/* The tests/ or test/ in a folder, if it holds tests; else NULL. */
static char *own_tests(const char *folder)
{
    for (size_t i = 0; i < TN_COUNT(TEST_FOLDERS); i++) {
        char *inner = tn_path_join(folder, TEST_FOLDERS[i]);
        if (holds_match(inner, "test_*.py") || holds_match(inner, "*_test.py"))
            return inner;
        free(inner);
    }
    return NULL;
}

static char *in_project(const struct tn_target *target, const char *relative)
{
    char *joined = tn_path_join(target->project_root, relative);
    char *path = tn_path_absolute(joined);
    free(joined);
    return path;
}

char *tn_placement_main_folder(const struct tn_target *target)
{
    const char *chosen = NULL;
    TN_EACH (char *const, path, &target->pytest.testpaths) {
        bool plain = !strpbrk(*path, "*?[") && !tn_ends_with(*path, ".py") && !strstr(*path, "..");
        if (plain && (!chosen || (strstr(*path, "test") && !strstr(chosen, "test"))))
            chosen = *path;
    }
    char *folder = in_project(target, chosen ? chosen : "tests");
    char *inner = tn_path_join(folder, "tests"); /* `testpaths` may name the package itself */
    if (chosen && !strstr(chosen, "test") && tn_fs_is_dir(inner))
        tn_set_string(&folder, inner);
    free(inner);
    return folder;
}

static bool is_collected(const struct tn_target *target, const char *folder)
{
    bool found = !target->pytest.testpaths.len;
    TN_EACH (char *const, entry, &target->pytest.testpaths) {
        char *pattern = in_project(target, *entry);
        found |= fnmatch(pattern, folder, FNM_LEADING_DIR) == 0;
        free(pattern);
    }
    return found;
}

/* Whether a test file there is named for a module beside it, or for the package itself. */
static bool has_tests_beside(const char *folder)
{
    struct tn_strvec names = {0};
    bool found = false;
    tn_fs_list(folder, &names, &(struct tn_err){0});
    TN_EACH (char *const, name, &names) {
        const char *rest = tn_after_prefix(*name, "test_");
        char *module = rest ? tn_strdup(rest) : tn_replace(*name, "_test.py", ".py");
        char *stem = tn_path_stem(module);
        found |= tn_ends_with(module, ".py") && !tn_equal(module, *name) &&
                 (tn_strvec_has(&names, module) || tn_strvec_has(&names, stem) ||
                  tn_equal(stem, tn_path_name(folder)));
        free(stem);
        free(module);
    }
    tn_strvec_release(&names);
    return found;
}

/* What the nearest folder around the code does, short of the project's root; or NULL. */
static char *near_the_code(const struct tn_target *target, const char *code)
{
    char *folder = tn_strdup(code);
    char *found = NULL;
    while (!found && !tn_equal(folder, target->project_root)) {
        found = own_tests(folder);
        if (!found && has_tests_beside(folder))
            found = tn_strdup(code);
        char *parent = tn_path_parent(folder);
        free(folder);
        folder = parent;
    }
    free(folder);
    return found;
}

/* Whether `tests` has a folder, with that prefix, for one of the packages in `code`. */
static bool mirrors(const char *tests, const char *prefix, const char *code)
{
    struct tn_strvec names = {0};
    bool found = false;
    tn_fs_list(code, &names, &(struct tn_err){0});
    TN_EACH (char *const, name, &names) {
        char *init = tn_format("%s/%s/__init__.py", code, *name);
        char *image = tn_format("%s/%s%s", tests, prefix, *name);
        found |= tn_fs_is_file(init) && holds_match(image, "*test*");
        free(image);
        free(init);
    }
    tn_strvec_release(&names);
    return found;
}

/* Follows the code's folders down from `code`, for as long as the tests' folders do. */
static char *follow(const char *tests, const char *code, char *const *parts)
{
    static const char *const prefixes[] = {"", "test_"};
    char *found = NULL;
    for (size_t i = 0; *parts && !found && i < TN_COUNT(prefixes); i++) {
        if (!mirrors(tests, prefixes[i], code))
            continue;
        char *image = tn_format("%s/%s%s", tests, prefixes[i], *parts);
        char *package = tn_path_join(code, *parts);
        found = follow(image, package, parts + 1);
        found = found ? found : tn_strdup(image);
        free(package);
        free(image);
    }
    return found;
}

/* tests/shop/cart/, tests/test_shop/test_cart/ or tests/cart/ for shop/cart/, perhaps below
 * tests/unit/; or NULL. */
static char *mirror_of(const struct tn_target *target, const char *code, const char *tests)
{
    const char *root = target->paths.items[0];
    struct tn_strvec parts = {0};
    if (tn_path_inside(code, root) && !tn_equal(code, root))
        tn_strvec_split(&parts, tn_path_relative(code, root), "/");
    char *top = parts.len ? tn_path_join(root, parts.items[0]) : NULL;
    char *unit = tn_path_join(tests, "unit");
    const char *bases[] = {tests, unit};
    char *found = NULL;
    for (size_t i = 0; top && !found && i < TN_COUNT(bases); i++) {
        found = follow(bases[i], root, parts.items);
        found = found ? found : follow(bases[i], top, parts.items + 1);
    }
    free(unit);
    free(top);
    tn_strvec_release(&parts);
    return found;
}

char *tn_placement_folder(const struct tn_target *target)
{
    char *tests = tn_placement_main_folder(target);
    if (!target->paths.len || !tn_path_inside(target->source_file, target->project_root))
        return tests;
    char *code = tn_path_parent(target->source_file);
    char *found = near_the_code(target, code);
    if (!found && !tn_fs_is_dir(tests)) {
        char *other = own_tests(target->project_root);
        if (other && is_collected(target, other))
            tn_set_string(&tests, other);
        else if (has_tests_beside(target->project_root))
            found = tn_strdup(target->project_root);
        free(other);
    }
    found = found ? found : mirror_of(target, code, tests);
    if (found && is_collected(target, found))
        tn_set_string(&tests, found);
    free(found);
    free(code);
    return tests;
}
