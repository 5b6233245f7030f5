#include "llm/prompt.h"

#include "base/embed.h"
#include "base/fs.h"
#include "base/path.h"
#include "base/text.h"
#include "exec/sandbox/hidden.h"
#include "llm/excerpt.h"

enum { SMALLEST_SHARE = 200, MAX_NESTING = 8 };

struct tag {
    const char *start;
    const char *end;
    char kind; /* '#', '/', or 0 for a value */
    char name[40];
};

void tn_prompt_set_take(struct tn_prompt_values *values, const char *name, char *text)
{
    char *owned = text ? text : tn_strdup("");
    for (size_t len = strlen(owned); len && owned[len - 1] == '\n'; len--)
        owned[len - 1] = '\0';
    TN_PUSH(values, (struct tn_prompt_value){.name = name, .text = owned});
}

void tn_prompt_set(struct tn_prompt_values *values, const char *name, const char *text)
{
    tn_prompt_set_take(values, name, tn_strdup(text));
}

void tn_prompt_set_essential(struct tn_prompt_values *values, const char *name, const char *text)
{
    tn_prompt_set(values, name, text);
    values->items[values->len - 1].essential = true;
}

void tn_prompt_values_release(struct tn_prompt_values *values)
{
    TN_EACH (struct tn_prompt_value, value, values)
        free(value->text);
    TN_VEC_RELEASE(values);
}

/* Braces round anything but a word are text, as in a JSON example. */
static bool next_tag(const char *from, struct tag *tag)
{
    for (const char *c = strstr(from, "{{"); c; c = strstr(c + 1, "{{")) {
        const char *word = c + 2 + strspn(c + 2, " ");
        *tag = (struct tag){.start = c, .kind = *word == '#' || *word == '/' ? *word : '\0'};
        word += tag->kind != 0;
        size_t len = strspn(word, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_");
        tag->end = tn_after_prefix(word + len + strspn(word + len, " "), "}}");
        if (!tag->end || !len || len >= sizeof(tag->name))
            continue;
        memcpy(tag->name, word, len);
        tn_lower(tag->name);
        tag->end += tag->kind && *tag->end == '\n';
        return true;
    }
    return false;
}

static const struct tn_embedded *built_in(const char *name)
{
    char *path = tn_format("prompts/%s.md", name);
    const struct tn_embedded *file = tn_embedded_find(path);
    free(path);
    return file;
}

static int line_of(const char *text, const char *at)
{
    int line = 1;
    for (; text < at; text++)
        line += *text == '\n';
    return line;
}

static tn_rc check_tags(const char *path, const char *text, const struct tn_strvec *known,
                        struct tn_err *err)
{
    struct tag open[MAX_NESTING];
    size_t depth = 0;
    struct tag tag;
    for (const char *c = text; next_tag(c, &tag); c = tag.end) {
        if (!tn_strvec_has(known, tag.name)) {
            char *names = tn_strvec_join(known, ", ");
            tn_fail(err, TN_EINPUT, "%s:%d: this prompt has no value named %s", path,
                    line_of(text, tag.start), tag.name);
            tn_err_hint(err, "its values are %s", *names ? names : "none");
            free(names);
            return TN_EINPUT;
        }
        if (tag.kind == '#' && depth == MAX_NESTING)
            return tn_fail(err, TN_EINPUT, "%s:%d: sections nest more than %d deep", path,
                           line_of(text, tag.start), MAX_NESTING);
        if (tag.kind == '#')
            open[depth++] = tag;
        else if (tag.kind == '/' && (!depth || !tn_equal(open[--depth].name, tag.name)))
            return tn_fail(err, TN_EINPUT, "%s:%d: {{/%s}} closes no section of that name", path,
                           line_of(text, tag.start), tag.name);
    }
    if (depth)
        return tn_fail(err, TN_EINPUT, "%s:%d: {{#%s}} is never closed", path,
                       line_of(text, open[depth - 1].start), open[depth - 1].name);
    return TN_OK;
}

static tn_rc read_override(const struct tn_config *config, const char *path,
                           const struct tn_embedded *original, char **out, struct tn_err *err)
{
    if (tn_is_secret_file(config, path))
        return tn_fail(err, TN_EINPUT, "%s is a link to a file of secrets, not a prompt", path);
    char *text;
    TN_TRY(tn_fs_read_text(path, TN_PROMPT_MAX_BYTES, &text, err));
    struct tn_strvec known = {0};
    struct tag tag;
    for (const char *c = original->data; next_tag(c, &tag); c = tag.end)
        tn_strvec_push_unique(&known, tag.name);
    tn_rc rc = check_tags(path, text, &known, err);
    tn_strvec_release(&known);
    if (rc == TN_OK)
        *out = text;
    else
        free(text);
    return rc;
}

/* The files of project.prompts that are meant as prompts, as whole paths. */
static tn_rc list_overrides(const struct tn_config *config, struct tn_strvec *paths,
                            struct tn_err *err)
{
    const char *folder = tn_config_str(config, "project.prompts");
    if (folder && !tn_fs_is_dir(folder))
        return tn_fail(err, TN_EINPUT, "project.prompts is %s, which is not a folder", folder);
    struct tn_strvec names = {0};
    tn_rc rc = folder ? tn_fs_list(folder, &names, err) : TN_OK;
    for (size_t i = 0; i < names.len; i++) {
        char *name = tn_lower(tn_strdup(names.items[i]));
        if (tn_ends_with(name, ".md") && name[0] != '.' && !tn_equal(name, "readme.md"))
            tn_strvec_push_take(paths, tn_path_join(folder, names.items[i]));
        free(name);
    }
    tn_strvec_release(&names);
    return rc;
}

static tn_rc no_such_prompt(const char *path, struct tn_err *err)
{
    struct tn_suggestion suggestion = {.typed = tn_path_name(path)};
    for (const struct tn_embedded *file = NULL; (file = tn_embedded_next("prompts/", file));)
        tn_suggestion_offer(&suggestion, tn_path_name(file->name));
    tn_fail(err, TN_EINPUT, "%s overrides no prompt", path);
    if (suggestion.best)
        return tn_err_hint(err, "did you mean %s?", suggestion.best);
    return tn_err_hint(err, "`tenon prompts` lists their names");
}

tn_rc tn_prompts_check(const struct tn_config *config, struct tn_err *err)
{
    struct tn_strvec paths = {0};
    tn_rc rc = list_overrides(config, &paths, err);
    for (size_t i = 0; rc == TN_OK && i < paths.len; i++) {
        char *name = tn_lower(tn_path_stem(paths.items[i]));
        char *text = NULL;
        rc = built_in(name) ? read_override(config, paths.items[i], built_in(name), &text, err)
                            : no_such_prompt(paths.items[i], err);
        free(text);
        free(name);
    }
    tn_strvec_release(&paths);
    return rc;
}

static tn_rc load(const struct tn_config *config, const char *name, char **out, struct tn_err *err)
{
    const struct tn_embedded *original = built_in(name);
    TN_ASSERT(original);
    struct tn_strvec paths = {0};
    tn_rc rc = list_overrides(config, &paths, err);
    *out = NULL;
    for (size_t i = 0; rc == TN_OK && !*out && i < paths.len; i++)
        if (tn_equal_fold(tn_path_name(paths.items[i]), tn_path_name(original->name)))
            rc = read_override(config, paths.items[i], original, out, err);
    if (rc == TN_OK && !*out)
        *out = tn_strdup(original->data);
    tn_strvec_release(&paths);
    return rc;
}

static const struct tn_prompt_value *find(const struct tn_prompt_values *values, const char *name)
{
    TN_EACH (const struct tn_prompt_value, value, values)
        if (tn_equal(value->name, name) && *tn_skip_space(value->text))
            return value;
    return NULL;
}

/* `share` is the most that a value may take, unless it is essential. */
static void fill(struct tn_buf *out, const char *text, const struct tn_prompt_values *values,
                 size_t share)
{
    size_t hidden = 0;
    struct tag tag;
    tn_buf_clear(out);
    for (; next_tag(text, &tag); text = tag.end) {
        const struct tn_prompt_value *value = find(values, tag.name);
        if (!hidden)
            tn_buf_add(out, text, (size_t)(tag.start - text));
        if (tag.kind == '#')
            hidden += hidden || !value;
        else if (tag.kind == '/')
            hidden -= hidden > 0;
        else if (!hidden && value)
            tn_excerpt_head(out, value->text, value->essential ? SIZE_MAX : share);
    }
    tn_buf_puts(out, text);
}

tn_rc tn_prompt_render(const struct tn_config *config, const char *name,
                       const struct tn_prompt_values *values, size_t max_bytes, char **out,
                       struct tn_err *err)
{
    char *text;
    TN_TRY(load(config, name, &text, err));
    struct tn_buf filled = {0};
    size_t share = TN_MAX(max_bytes, (size_t)SMALLEST_SHARE);
    fill(&filled, text, values, share);
    while (filled.len > max_bytes && share > SMALLEST_SHARE) {
        share -= share / 16;
        fill(&filled, text, values, share);
    }
    free(text);
    *out = tn_trim(tn_buf_detach(&filled));
    return TN_OK;
}
