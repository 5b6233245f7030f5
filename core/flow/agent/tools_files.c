#include "flow/agent/tools.h"

#include "base/fs.h"
#include "base/path.h"
#include "base/text.h"
#include "base/utf8.h"
#include "exec/sandbox/hidden.h"
#include "suite/run/subject.h"

#include <sys/stat.h>

enum {
    MAX_FILE_BYTES = 8 << 20,
    MAX_LINES_READ = 150,
    MAX_LINE_BYTES = 200,
    MAX_MATCHES = 30,
    MAX_MATCHES_A_FILE = 5,
    MAX_ENTRIES_SEARCHED = 50000,
};

static const char *const SEARCHED[] = {".py", ".pyi", ".pyx", ".md", ".rst"};

/* Where the tools may look. Links are resolved in all of them. */
struct reach {
    const struct tn_agent *agent;
    char *project;
    char *library; /* the target's top package, or its lone file; or NULL */
    char *workspace;
};

static char *library_root(const struct tn_target *target)
{
    size_t levels = tn_equal(tn_path_name(target->source_file), "__init__.py");
    for (const char *c = target->module; *c; c++)
        levels += *c == '.';
    char *root = tn_path_real(target->source_file);
    for (; levels; levels--) {
        char *parent = tn_path_parent(root);
        free(root);
        root = parent;
    }
    /* A module may go by a name that says nothing of where it lies. */
    size_t top = strcspn(target->module, ".");
    if (strlen(tn_path_name(root)) == top && !strncmp(tn_path_name(root), target->module, top))
        return root;
    free(root);
    return tn_path_real(target->source_file);
}

static struct reach reach_of(const struct tn_agent *agent)
{
    return (struct reach){
        .agent = agent,
        .project = tn_path_real(tn_config_project_root(agent->config)),
        .library = agent->subject ? library_root(tn_subject_target(agent->subject)) : NULL,
        .workspace = tn_path_real(tn_config_workspace(agent->config)),
    };
}

static void reach_release(struct reach *reach)
{
    free(reach->project);
    free(reach->library);
    free(reach->workspace);
}

static bool is_visible_in(const char *real, const char *root)
{
    if (!root || !tn_path_inside(real, root))
        return false;
    const char *below = real + strlen(root) - tn_ends_with(root, "/");
    return !strstr(below, "/.");
}

static bool may_see(const struct reach *reach, const char *real)
{
    bool in_workspace =
        tn_path_inside(real, reach->workspace) && !tn_path_inside(reach->project, reach->workspace);
    return (is_visible_in(real, reach->library) || is_visible_in(real, reach->project)) &&
           !in_workspace && !tn_is_secret_file(reach->agent->config, real);
}

static const char *shown_path(const struct reach *reach, const char *real)
{
    if (is_visible_in(real, reach->project) && !strstr(real, "-packages/"))
        return tn_equal(real, reach->project) ? "." : tn_path_relative(real, reach->project);
    if (reach->library && tn_path_inside(real, reach->library))
        return real + (tn_path_name(reach->library) - reach->library);
    return tn_path_name(real);
}

char *tn_tools_shown_path(const struct tn_agent *agent, const char *path)
{
    struct reach reach = reach_of(agent);
    char *real = tn_path_real(path);
    char *shown = tn_strdup(shown_path(&reach, real));
    free(real);
    reach_release(&reach);
    return shown;
}

/* One answer for a file that is missing and for one that is out of reach. */
static tn_rc resolve(const struct reach *reach, const char *path, char **out, struct tn_err *err)
{
    char *beside_library = reach->library ? tn_path_parent(reach->library) : NULL;
    const char *bases[] = {reach->project, beside_library};
    *out = NULL;
    for (size_t i = 0; !*out && i < TN_COUNT(bases) && bases[i]; i++) {
        char *joined = tn_path_join(bases[i], path);
        char *real = tn_path_real(joined);
        if ((tn_fs_is_file(real) || tn_fs_is_dir(real)) && may_see(reach, real))
            *out = tn_strdup(real);
        free(real);
        free(joined);
    }
    free(beside_library);
    return *out ? TN_OK
                : tn_fail(err, TN_EINPUT,
                          "%s is not a readable part of the project or the target's library", path);
}

static void put_line(struct tn_buf *result, struct tn_span line)
{
    size_t len = tn_utf8_clip(line.data, line.len, MAX_LINE_BYTES);
    tn_buf_printf(result, "%.*s%s\n", (int)len, line.data, len < line.len ? "…" : "");
}

static tn_rc read_lines(const char *real, const cJSON *arguments, struct tn_buf *result,
                        struct tn_err *err)
{
    struct tn_buf text = {0};
    if (tn_fs_read(real, MAX_FILE_BYTES, &text, err) != TN_OK ||
        strlen(tn_buf_str(&text)) != text.len) {
        tn_buf_release(&text);
        return tn_fail(err, TN_EINPUT, "that is not a text file of a readable size");
    }
    int64_t first = TN_MIN(TN_MAX(1, tn_json_int(arguments, "start_line", 1)), MAX_FILE_BYTES);
    int64_t last =
        TN_MIN(tn_json_int(arguments, "end_line", INT32_MAX), first + MAX_LINES_READ - 1);
    const char *cursor = tn_buf_str(&text);
    struct tn_span line;
    int64_t number = 0;
    while (tn_next_line(&cursor, &line)) {
        if (++number < first || number > last)
            continue;
        tn_buf_printf(result, "%lld ", (long long)number);
        put_line(result, line);
    }
    tn_buf_printf(result, "(the file has %lld lines)", (long long)number);
    tn_buf_release(&text);
    return TN_OK;
}

static void list_folder(const struct reach *reach, const char *real, struct tn_buf *result)
{
    struct tn_strvec names = {0};
    struct tn_err unreadable;
    tn_fs_list(real, &names, &unreadable);
    for (size_t i = 0; i < names.len && result->len < TN_TOOL_MAX_RESULT_BYTES; i++) {
        char *path = tn_path_join(real, names.items[i]);
        if (may_see(reach, path))
            tn_buf_printf(result, "%s%s\n", names.items[i], tn_fs_is_dir(path) ? "/" : "");
        free(path);
    }
    tn_strvec_release(&names);
}

tn_rc tn_tool_read_file(const struct tn_agent *agent, const cJSON *arguments, struct tn_buf *result,
                        struct tn_err *err)
{
    struct reach reach = reach_of(agent);
    char *real;
    tn_rc rc = resolve(&reach, tn_json_str(arguments, "path", ""), &real, err);
    if (rc == TN_OK && tn_fs_is_dir(real))
        list_folder(&reach, real, result);
    else if (rc == TN_OK)
        rc = read_lines(real, arguments, result, err);
    free(real);
    reach_release(&reach);
    return rc;
}

struct search {
    const struct reach *reach;
    const char *text;
    const char *done; /* a folder that was searched already, or NULL */
    struct tn_buf *result;
    size_t matches;
    size_t entries;
};

static void search_file(struct search *search, const char *real)
{
    struct tn_buf text = {0};
    struct tn_err unreadable;
    bool holds_it = tn_fs_read(real, MAX_FILE_BYTES, &text, &unreadable) == TN_OK &&
                    strstr(tn_buf_str(&text), search->text) && may_see(search->reach, real);
    const char *cursor = holds_it ? text.data : "";
    size_t most = TN_MIN(search->matches + MAX_MATCHES_A_FILE, (size_t)MAX_MATCHES);
    struct tn_span line;
    for (size_t number = 1; search->matches < most && tn_next_line(&cursor, &line); number++) {
        if (!memmem(line.data, line.len, search->text, strlen(search->text)))
            continue;
        search->matches++;
        tn_buf_printf(search->result, "%s:%zu: ", shown_path(search->reach, real), number);
        put_line(search->result, line);
    }
    tn_buf_release(&text);
}

static bool is_searched(const char *name)
{
    for (size_t i = 0; i < TN_COUNT(SEARCHED); i++)
        if (tn_ends_with(name, SEARCHED[i]))
            return true;
    return false;
}

static bool is_environment(const char *folder)
{
    char *marker = tn_path_join(folder, "pyvenv.cfg");
    bool found = tn_fs_exists(marker);
    free(marker);
    return found;
}

/* Breadth first, so that the files nearest the top come first. Links are not followed. */
static tn_rc search_tree(struct search *search, const char *top, struct tn_err *err)
{
    if (!tn_fs_is_dir(top)) {
        search_file(search, top);
        return TN_OK;
    }
    struct tn_strvec folders = {0};
    tn_strvec_push(&folders, top);
    tn_rc rc = TN_OK;
    for (size_t next = 0; rc == TN_OK && next < folders.len; next++) {
        if (search->matches == MAX_MATCHES || search->entries > MAX_ENTRIES_SEARCHED)
            break;
        struct tn_strvec names = {0};
        struct tn_err unreadable;
        tn_fs_list(folders.items[next], &names, &unreadable);
        search->entries += names.len;
        for (size_t i = 0; i < names.len; i++) {
            char *path = tn_path_join(folders.items[next], names.items[i]);
            struct stat status;
            bool wanted = names.items[i][0] != '.' && !tn_equal(path, search->done) &&
                          lstat(path, &status) == 0;
            if (wanted && S_ISDIR(status.st_mode) && !is_environment(path))
                tn_strvec_push(&folders, path);
            else if (wanted && S_ISREG(status.st_mode) && is_searched(path))
                search_file(search, path);
            free(path);
        }
        tn_strvec_release(&names);
        rc = tn_host_checkin(search->reach->agent->host, err);
    }
    tn_strvec_release(&folders);
    return rc;
}

tn_rc tn_tool_search(const struct tn_agent *agent, const cJSON *arguments, struct tn_buf *result,
                     struct tn_err *err)
{
    struct reach reach = reach_of(agent);
    struct search search = {&reach, tn_json_str(arguments, "text", ""), .result = result};
    const char *path = tn_json_str(arguments, "path", "");
    char *top = NULL;
    tn_rc rc = *path ? resolve(&reach, path, &top, err) : TN_OK;
    if (rc == TN_OK && !top && reach.library) {
        rc = search_tree(&search, reach.library, err);
        search.done = reach.library;
    }
    if (rc == TN_OK && !tn_equal(search.done, reach.project))
        rc = search_tree(&search, top ? top : reach.project, err);
    if (rc == TN_OK && (!search.matches || search.matches == MAX_MATCHES))
        tn_buf_puts(result, search.matches ? "(there may be more)" : "No line holds that text.");
    free(top);
    reach_release(&reach);
    return rc;
}
