#include "exec/interpreter.h"

#include "base/fs.h"
#include "base/json.h"
#include "base/path.h"
#include "base/text.h"
#include "exec/pattern.h"

#include <ctype.h>

enum { MAX_METADATA_BYTES = 1 << 20 };

static char *read_or_empty(const char *path)
{
    char *text = NULL;
    struct tn_err ignored;
    bool read =
        tn_fs_is_file(path) && tn_fs_read_text(path, MAX_METADATA_BYTES, &text, &ignored) == TN_OK;
    return read ? text : tn_strdup("");
}

static char *prefix_of(const char *program)
{
    char *bin = tn_path_parent(program);
    char *prefix = tn_path_parent(bin);
    free(bin);
    return prefix;
}

/* A value from a virtual environment's pyvenv.cfg, or NULL. */
static char *venv_value(const char *prefix, const char *key)
{
    char *path = tn_path_join(prefix, "pyvenv.cfg");
    char *text = read_or_empty(path);
    char *value = NULL;
    struct tn_span line;
    for (const char *cursor = text; !value && tn_next_line(&cursor, &line);) {
        const char *rest = tn_after_prefix(line.data, key);
        if (rest && *(rest = tn_skip_space(rest)) == '=' && rest < line.data + line.len)
            value = tn_trim(tn_strndup(rest + 1, (size_t)(line.data + line.len - rest - 1)));
    }
    free(text);
    free(path);
    return value;
}

struct layout {
    char *venv; /* or NULL */
    char *base;
    bool sees_base; /* the base's packages, and the user's */
};

static struct layout layout_of(const char *python)
{
    char *real = tn_path_real(python);
    struct layout layout = {prefix_of(python), prefix_of(real), true};
    char *home = venv_value(layout.venv, "home");
    char *shares = venv_value(layout.venv, "include-system-site-packages");
    if (!home)
        tn_set_string(&layout.venv, NULL);
    else
        layout.sees_base = tn_equal_fold(shares, "true");
    if (home && home[0] == '/') {
        char *real_venv = tn_path_real(layout.venv);
        if (tn_equal(real_venv, layout.base)) { /* the interpreter is a copy, not a link */
            free(layout.base);
            layout.base = tn_path_parent(home);
        }
        free(real_venv);
    }
    free(shares);
    free(home);
    free(real);
    return layout;
}

static void layout_release(struct layout *layout)
{
    free(layout->venv);
    free(layout->base);
}

char *tn_interpreter_version(const char *python)
{
    char *real = tn_path_real(python);
    const char *number = tn_after_prefix(tn_path_name(real), "python");
    char *version = number && tn_starts_with(number, "3.") ? tn_strdup(number) : NULL;
    if (!version) {
        char *prefix = prefix_of(python);
        struct tn_strvec found = {0};
        tn_glob(prefix, "lib/python3.[0-9]*", &found);
        if (found.len > 0)
            version = tn_strdup(tn_path_name(found.items[found.len - 1]) + strlen("python"));
        tn_strvec_release(&found);
        free(prefix);
    }
    free(real);
    return version;
}

static char *user_base(void)
{
    const char *set = getenv("PYTHONUSERBASE");
    return tn_path_absolute(tn_is_empty(set) ? "~/.local" : set);
}

static void push_site_folders(const char *python, struct tn_strvec *out)
{
    struct layout layout = layout_of(python);
    char *version = tn_interpreter_version(python);
    char *pattern = tn_format("{,local/}lib{,64}/{python3,python%s,pypy3*}/{site,dist}-packages",
                              version ? version : "3.*");
    if (layout.venv)
        tn_glob(layout.venv, pattern, out);
    if (layout.sees_base) {
        char *user = user_base();
        tn_glob(user, pattern, out);
        tn_glob(layout.base, pattern, out);
        free(user);
    }
    free(pattern);
    free(version);
    layout_release(&layout);
}

/* An environment's own files may not open the whole disk or the home folder to it. */
static void push_if_narrow(const char *path, struct tn_strvec *out)
{
    char *home = tn_path_home();
    char *real_home = tn_path_real(home);
    char *real = tn_path_real(path);
    if (tn_fs_exists(real) && !tn_path_inside(real_home, real))
        tn_strvec_push_unique(out, path);
    free(real);
    free(real_home);
    free(home);
}

static void push_pth_entries(const char *site, struct tn_strvec *out)
{
    struct tn_strvec files = {0};
    tn_glob(site, "*.{pth,egg-link}", &files);
    for (size_t i = 0; i < files.len; i++) {
        char *text = read_or_empty(files.items[i]);
        struct tn_strvec lines = {0};
        tn_strvec_split(&lines, text, "\n");
        for (size_t j = 0; j < lines.len; j++) {
            char *joined = tn_path_join(site, lines.items[j]);
            char *path = tn_path_absolute(joined);
            push_if_narrow(path, out);
            free(path);
            free(joined);
        }
        tn_strvec_release(&lines);
        free(text);
    }
    tn_strvec_release(&files);
}

static char *path_of_file_url(const char *url)
{
    struct tn_buf path = {0};
    for (const char *c = tn_after_prefix(url, "file://"); c && *c; c++) {
        if (c[0] == '%' && isxdigit((unsigned char)c[1]) && isxdigit((unsigned char)c[2])) {
            tn_buf_putc(&path, (char)strtol((char[]){c[1], c[2], '\0'}, NULL, 16));
            c += 2;
        } else {
            tn_buf_putc(&path, *c);
        }
    }
    return tn_buf_detach(&path);
}

static void push_editable_installs(const char *site, struct tn_strvec *out)
{
    struct tn_strvec files = {0};
    tn_glob(site, "*.dist-info/direct_url.json", &files);
    for (size_t i = 0; i < files.len; i++) {
        char *text = read_or_empty(files.items[i]);
        cJSON *origin = NULL;
        struct tn_err ignored;
        if (tn_json_parse(text, strlen(text), &origin, &ignored) == TN_OK &&
            tn_json_bool(tn_json_get(origin, "dir_info"), "editable", false)) {
            char *path = path_of_file_url(tn_json_str(origin, "url", ""));
            if (path[0] == '/')
                push_if_narrow(path, out);
            free(path);
        }
        cJSON_Delete(origin);
        free(text);
    }
    tn_strvec_release(&files);
}

void tn_interpreter_package_folders(const char *python, struct tn_strvec *out)
{
    struct tn_strvec sites = {0};
    push_site_folders(python, &sites);
    for (size_t i = 0; i < sites.len; i++) {
        tn_strvec_push_unique(out, sites.items[i]);
        push_pth_entries(sites.items[i], out);
        push_editable_installs(sites.items[i], out);
    }
    tn_strvec_release(&sites);

    struct tn_strvec listed = {0};
    tn_strvec_split(&listed, getenv("PYTHONPATH") ? getenv("PYTHONPATH") : "", ":");
    for (size_t i = 0; i < listed.len; i++) {
        char *path = tn_path_absolute(listed.items[i]);
        push_if_narrow(path, out);
        free(path);
    }
    tn_strvec_release(&listed);
}

/* A prefix such as the home folder or ~/.local holds much more than an interpreter. */
static void push_prefix(const char *prefix, struct tn_strvec *out)
{
    size_t before = out->len;
    if (!tn_equal(tn_path_name(prefix), ".local"))
        push_if_narrow(prefix, out);
    if (out->len == before)
        tn_glob(prefix, "{bin,lib,lib64,pyvenv.cfg}", out);
}

void tn_interpreter_read_paths(const char *python, struct tn_strvec *out)
{
    struct layout layout = layout_of(python);
    tn_strvec_push_unique(out, python);
    push_prefix(layout.base, out);
    if (layout.venv) {
        push_prefix(layout.venv, out);
        char *home = venv_value(layout.venv, "home");
        if (home && home[0] == '/')
            push_if_narrow(home, out);
        free(home);
    }
    tn_interpreter_package_folders(python, out);
    layout_release(&layout);
}

char *tn_interpreter_package_version(const char *python, const char *distribution)
{
    struct tn_strvec sites = {0};
    struct tn_strvec found = {0};
    push_site_folders(python, &sites);
    char *pattern = tn_format("%s{,_cpu,_gpu,paddle}-[0-9]*.{dist,egg}-info", distribution);
    for (size_t i = 0; i < sites.len && found.len == 0; i++)
        tn_glob(sites.items[i], pattern, &found);
    char *version = NULL;
    if (found.len > 0) {
        char *stem = tn_path_stem(found.items[0]);
        const char *number = strchr(stem, '-') + 1;
        version = tn_strndup(number, strcspn(number, "-"));
        free(stem);
    }
    free(pattern);
    tn_strvec_release(&found);
    tn_strvec_release(&sites);
    return version;
}
