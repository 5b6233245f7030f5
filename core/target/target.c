#include "target/target.h"

#include "base/fs.h"
#include "base/path.h"
#include "base/text.h"
#include "exec/sandbox/template.h"
#include "target/layout.h"
#include "target/placement.h"

#include <fnmatch.h>

/* Endings for a folder of tests: none, one that is no part of its package, and one that is out of
 * its conftest's reach. */
static const char *const APART[] = {"", "/generated", "_generated"};

/* Parts "place:name", or "place::name" as pytest writes it. *focus borrows from spec. */
static char *split_focus(const char *spec, const char **focus)
{
    const char *colon = strrchr(spec, ':');
    *focus = NULL;
    if (!colon || tn_fs_exists(spec) || !tn_is_module_name(colon + 1))
        return tn_strdup(spec);
    *focus = colon + 1;
    return tn_strndup(spec, (size_t)(colon - spec) - (colon > spec && colon[-1] == ':'));
}

static bool names_a_path(const char *place)
{
    if (strchr(place, '/') || tn_ends_with(place, ".py") || !tn_is_module_name(place))
        return true;
    char *init = tn_path_join(place, "__init__.py");
    bool is_package = tn_fs_is_file(init);
    free(init);
    return is_package;
}

char *tn_target_path_of(const char *spec)
{
    const char *focus;
    char *place = split_focus(spec, &focus);
    char *path = names_a_path(place) ? tn_path_absolute(place) : NULL;
    free(place);
    return path;
}

static tn_rc refuse_missing_file(const char *place, const char *path, struct tn_err *err)
{
    if (!strchr(place, '/') && !tn_ends_with(place, ".py")) {
        tn_fail(err, TN_EINPUT, "'%s' is neither a file nor a module's name", place);
        return tn_err_hint(err, "a target is path/to/file.py, dotted.module, or either with :name");
    }
    char *folder = tn_path_parent(path);
    struct tn_strvec names = {0};
    struct tn_suggestion suggestion = {.typed = tn_path_name(path)};
    tn_fs_list(folder, &names, err);
    TN_EACH (char *const, name, &names)
        tn_suggestion_offer(&suggestion, *name);
    tn_fail(err, TN_EINPUT, "there is no file %s", place);
    if (suggestion.best)
        tn_err_hint(err, "did you mean %s?", suggestion.best);
    else
        tn_err_hint(err, "give the path of a Python file, or a module's dotted name");
    tn_strvec_release(&names);
    free(folder);
    return TN_EINPUT;
}

static tn_rc resolve_path(struct tn_target *target, const char *place, struct tn_err *err)
{
    char *path = target->source_file = tn_path_absolute(place);
    if (!tn_fs_exists(path))
        return refuse_missing_file(place, path, err);
    if (tn_fs_is_dir(path)) {
        target->source_file = tn_path_join(path, "__init__.py");
        free(path);
        if (!tn_fs_is_file(target->source_file)) {
            tn_fail(err, TN_EINPUT, "%s is a folder, and not a package", place);
            return tn_err_hint(err, "name one file in it, or give the folder to `tenon batch`");
        }
    }
    const char *name = tn_path_name(target->source_file);
    if (strchr(name, '.') && !tn_ends_with(name, ".py") && !tn_ends_with(name, ".pyw")) {
        tn_fail(err, TN_EINPUT, "%s is not a Python source file", place);
        return tn_err_hint(err, "give a file that ends with .py");
    }
    TN_TRY(tn_layout_place_file(target, err));
    const char *dot = strrchr(target->module, '.');
    target->slug = tn_strdup(dot ? dot + 1 : target->module);
    return TN_OK;
}

static tn_rc resolve_name(struct tn_target *target, const char *name, struct tn_err *err)
{
    const char *rest = NULL;
    target->slug = tn_identifier_from(name);
    if (!tn_layout_find_module(target, name, &rest)) {
        target->module = tn_strdup(name);
        tn_strvec_pushf(&target->imports, "%.*s", (int)strcspn(name, "."), name);
        return TN_OK;
    }
    if (rest) {
        char *inner = target->focus;
        target->focus = inner ? tn_format("%s.%s", rest, inner) : tn_strdup(rest);
        free(inner);
    }
    return tn_layout_place_file(target, err);
}

/* The project's own naming, where it is not test_NAME.py or plain pytest would not collect that. */
static char *test_file_name(const struct tn_pytest_settings *pytest, const char *folder,
                            const char *slug)
{
    char *usual = tn_format(tn_placement_uses_suffix(folder) ? "%s_test.py" : "test_%s.py", slug);
    const char *pattern = NULL;
    TN_EACH (char *const, candidate, &pytest->python_files) {
        const char *name = tn_path_name(*candidate);
        const char *star = strchr(name, '*');
        if (fnmatch(name, usual, 0) == 0)
            return usual;
        if (!pattern && star && !strpbrk(star + 1, "*?["))
            pattern = name;
    }
    if (!pattern)
        return usual;
    free(usual);
    return tn_replace(pattern, "*", slug);
}

/* Whether a file there, by its name and its stamp, is a suite of tenon's for the target. */
static bool holds_suite(const struct tn_target *target, const char *folder)
{
    struct tn_strvec names = {0};
    bool found = false;
    tn_fs_list(folder, &names, &(struct tn_err){0});
    TN_EACH (char *const, name, &names) {
        char *path = tn_path_join(folder, *name);
        char *text = NULL;
        if (strstr(*name, target->slug) && tn_fs_is_file(path))
            tn_fs_read_text(path, TN_SOURCE_MAX_BYTES, &text, &(struct tn_err){0});
        const char *stamp = text ? strstr(text, "\n# tenon") : NULL;
        found |= stamp && strstr(stamp, target->module);
        free(text);
        free(path);
    }
    tn_strvec_release(&names);
    return found;
}

/* A suite stays where it was delivered. */
static char *tests_folder(struct tn_target *target)
{
    char *usual[] = {tn_placement_main_folder(target), tn_placement_folder(target)};
    char *found = NULL;
    for (size_t i = 0; !found && i < TN_COUNT(APART) * TN_COUNT(usual); i++) {
        found = tn_format("%s%s", usual[i / TN_COUNT(APART)], APART[i % TN_COUNT(APART)]);
        if (!holds_suite(target, found))
            tn_set_string(&found, NULL);
    }
    target->may_move = !found;
    found = found ? found : tn_strdup(usual[1]);
    free(usual[0]);
    free(usual[1]);
    return found;
}

void tn_target_avoid_early_import(struct tn_target *target)
{
    char *importer = target->may_move ? tn_target_early_importer(target) : NULL;
    char *folder = importer ? tn_path_parent(importer) : NULL;
    if (folder && !tn_equal(folder, target->project_root)) {
        const char *ending = APART[tn_ends_with(importer, "/__init__.py") ? 1 : 2];
        char *moved = tn_format("%s%s/%s", folder, ending, tn_path_name(target->test_file));
        tn_set_string(&target->test_file, moved);
        tn_set_string(&target->moved_for, importer);
        target->may_move = false;
        free(moved);
    }
    free(folder);
    free(importer);
}

/* pytest refuses two test files of one name, even in different folders. */
static bool name_clashes(const char *path, const char *folder)
{
    struct tn_strvec files = {0};
    bool clashes = false;
    if (!tn_fs_exists(path))
        tn_layout_list_files(folder, true, &files);
    TN_EACH (char *const, file, &files)
        clashes = clashes || tn_equal(tn_path_name(*file), tn_path_name(path));
    tn_strvec_release(&files);
    return clashes;
}

static tn_rc test_file_for(struct tn_target *target, const char *slug, const char *template,
                           char **out, bool *clashes, struct tn_err *err)
{
    if (template) {
        struct tn_template_values values = {
            .target = target->module, .target_slug = slug, .project_root = target->project_root};
        char *filled = NULL;
        if (tn_template_path(template, &values, &filled, err) != TN_OK)
            return tn_err_wrap(err, "project.test_file_template");
        char *joined = tn_path_join(target->project_root, filled);
        *out = tn_path_absolute(joined);
        free(joined);
        free(filled);
        return TN_OK;
    }
    char *folder = tests_folder(target);
    char *name = test_file_name(&target->pytest, folder, slug);
    char *main_folder = tn_placement_main_folder(target);
    char *init = tn_path_join(folder, "__init__.py");
    *out = tn_path_join(folder, name);
    if (tn_equal(folder, main_folder))
        *clashes = name_clashes(*out, folder);
    else /* in a package, pytest knows a file by its dotted name */
        *clashes = !tn_fs_exists(init) && name_clashes(*out, target->project_root);
    free(init);
    free(main_folder);
    free(name);
    free(folder);
    return TN_OK;
}

static tn_rc choose_test_file(struct tn_target *target, const struct tn_target_options *options,
                              struct tn_err *err)
{
    enum { MAX_ATTEMPTS = 1000 };
    const char *template =
        tn_is_empty(options->test_file_template) ? NULL : options->test_file_template;
    char *whole = tn_identifier_from(target->whole_package ? target->slug : target->module);
    tn_rc rc = TN_OK;
    for (int attempt = 0; rc == TN_OK && !target->test_file && attempt < MAX_ATTEMPTS; attempt++) {
        char *slug = attempt < 2 ? tn_strdup(attempt ? whole : target->slug)
                                 : tn_format("%s_%d", whole, attempt);
        char *path = NULL;
        bool clashes = false;
        rc = test_file_for(target, slug, template, &path, &clashes, err);
        if (rc == TN_OK && !clashes && !(options->taken && tn_strvec_has(options->taken, path)))
            target->test_file = tn_strdup(path);
        free(path);
        free(slug);
    }
    free(whole);
    if (rc != TN_OK || target->test_file)
        return rc;
    tn_fail(err, TN_EINPUT, "another target has the test file that %s would get", target->spec);
    return tn_err_hint(err, "put {target_slug} in project.test_file_template");
}

static tn_rc place_tests(struct tn_target *target, const struct tn_target_options *options,
                         struct tn_err *err)
{
    target->to_stdout = tn_equal(options->out, "-");
    if (tn_is_empty(options->out) || target->to_stdout)
        return choose_test_file(target, options, err);
    target->test_file = tn_path_absolute(options->out);
    if (tn_fs_is_dir(target->test_file) || tn_ends_with(options->out, "/")) {
        char *folder = target->test_file;
        char *name = test_file_name(&target->pytest, folder, target->slug);
        target->test_file = tn_path_join(folder, name);
        free(name);
        free(folder);
    }
    if (tn_ends_with(target->test_file, ".py"))
        return TN_OK;
    tn_fail(err, TN_EINPUT, "pytest cannot run a test file named %s", options->out);
    return tn_err_hint(err, "give --out a name that ends with .py, or - for standard output");
}

tn_rc tn_target_resolve(const char *spec, const struct tn_target_options *options,
                        const struct tn_config *config, struct tn_host *host,
                        struct tn_target **out, struct tn_err *err)
{
    if (tn_is_empty(spec)) {
        tn_fail(err, TN_EINPUT, "the target is empty");
        return tn_err_hint(err, "a target is path/to/file.py, dotted.module, or either with :name");
    }
    struct tn_target *target = TN_NEW(struct tn_target);
    const char *focus;
    char *place = split_focus(spec, &focus);
    target->spec = tn_strdup(spec);
    target->focus = tn_strdup(focus);
    target->project_root = tn_strdup(options->project_root);

    tn_rc rc = TN_OK;
    if (options->pytest)
        tn_pytest_settings_copy(&target->pytest, options->pytest);
    else
        rc = tn_pytest_settings_load(&target->pytest, target->project_root, config, host, err);
    if (rc == TN_OK)
        rc = (names_a_path(place) ? resolve_path : resolve_name)(target, place, err);
    target->whole_package = options->whole_package;
    if (rc == TN_OK && target->whole_package) {
        char *own = target->slug;
        target->slug = tn_format("%s_integration", own);
        free(own);
    }
    if (rc == TN_OK)
        rc = place_tests(target, options, err);
    free(place);
    if (rc == TN_OK)
        *out = target;
    else
        tn_target_free(target);
    return rc;
}

void tn_target_free(struct tn_target *target)
{
    if (!target)
        return;
    free(target->spec);
    free(target->module);
    free(target->focus);
    free(target->source_file);
    free(target->project_root);
    tn_strvec_release(&target->paths);
    tn_strvec_release(&target->imports);
    free(target->slug);
    free(target->test_file);
    free(target->moved_for);
    tn_pytest_settings_release(&target->pytest);
    free(target);
}

bool tn_target_list_folder(const char *spec, struct tn_strvec *files)
{
    if (!tn_fs_is_dir(spec))
        return false;
    tn_layout_list_files(spec, false, files);
    return true;
}

char *tn_target_public_name(const struct tn_target *target)
{
    bool renamed = target->by_path && !strstr(tn_path_name(target->source_file), "_under_test");
    return tn_replace(target->module, "_under_test", renamed ? "" : "_under_test");
}
