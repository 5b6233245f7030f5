#include "target/style.h"

#include "base/fs.h"
#include "base/path.h"
#include "base/text.h"

enum { MAX_SETTINGS_BYTES = 4 << 20, LEAST_WIDTH = 40 };

/* In order of precedence. A row names a formatter, a key for the width, or both. */
static const struct place {
    const char *file;
    const char *section; /* "" for the top of the file */
    const char *key;
    const char *formatter;
} PLACES[] = {
    {".ruff.toml", "[format]", NULL, "ruff"},
    {"ruff.toml", "[format]", NULL, "ruff"},
    {"pyproject.toml", "[tool.ruff.format]", NULL, "ruff"},
    {"pyproject.toml", "[tool.black]", "line-length", "black"},
    {".ruff.toml", "", "line-length"},
    {"ruff.toml", "", "line-length"},
    {"pyproject.toml", "[tool.ruff]", "line-length"},
    {".flake8", "[flake8]", "max-line-length"},
    {"setup.cfg", "[flake8]", "max-line-length"},
    {"tox.ini", "[flake8]", "max-line-length"},
    {"setup.cfg", "[pycodestyle]", "max-line-length"},
};

static char *read_settings(const char *root, const char *name)
{
    char *path = tn_path_join(root, name);
    char *text = NULL;
    tn_fs_read_text(path, MAX_SETTINGS_BYTES, &text, &(struct tn_err){0});
    free(path);
    return text ? text : tn_strdup("");
}

/* Whether the file has the section. Sets *width if that has the key, in either spelling. */
static bool read_place(const char *root, const struct place *place, long *width)
{
    char *raw = read_settings(root, place->file);
    char *text = tn_replace(raw, "_", "-");
    bool inside = !*place->section, found = false;
    struct tn_span line;
    for (const char *at = text; tn_next_line(&at, &line);) {
        const char *start = line.data + strspn(line.data, " \t");
        if (*start == '[')
            inside = *place->section && tn_starts_with(start, place->section);
        found |= inside;
        const char *rest = inside && place->key ? tn_after_prefix(start, place->key) : NULL;
        if (rest && strspn(rest, " \t=:"))
            *width = strtol(rest + strspn(rest, " \t=:\"'"), NULL, 10);
    }
    free(text);
    free(raw);
    return found;
}

struct tn_code_style tn_code_style_of(const char *project_root)
{
    char *hooks = read_settings(project_root, ".pre-commit-config.yaml");
    struct tn_code_style style = {.formatter = strstr(hooks, "id: ruff-format") ? "ruff"
                                               : strstr(hooks, "id: black")     ? "black"
                                                                                : NULL};
    free(hooks);
    for (size_t i = 0; i < TN_COUNT(PLACES); i++) {
        long width = 0;
        if (read_place(project_root, &PLACES[i], &width) && !style.formatter)
            style.formatter = PLACES[i].formatter;
        /* A linter's limit may be laxer than that at which the formatter breaks lines. */
        bool overruled = style.formatter && tn_starts_with(PLACES[i].section, "[flake8");
        if (!style.width && width >= LEAST_WIDTH && !(overruled && width > TN_USUAL_LINE_WIDTH))
            style.width = (size_t)width;
    }
    style.width = style.width ? style.width : TN_USUAL_LINE_WIDTH;
    return style;
}
