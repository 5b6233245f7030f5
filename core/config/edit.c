#include "config/edit.h"

#include "base/fs.h"
#include "base/path.h"
#include "base/text.h"
#include "base/yaml.h"
#include "config/trust.h"

#include <ctype.h>
#include <sys/stat.h>

/* The lines [first, end) give way to "rest: value" at that indent. */
struct place {
    size_t first;
    size_t end;
    size_t indent;
    const char *rest;
};

static bool is_content(const char *line)
{
    line = tn_skip_space(line);
    return *line && *line != '#' && !tn_starts_with(line, "---");
}

/* One past the last line of the entry that starts at `first`. */
static size_t entry_end(const struct tn_strvec *lines, size_t first)
{
    size_t indent = strspn(lines->items[first], " "), end = first + 1;
    for (size_t i = end; i < lines->len; i++) {
        size_t own = strspn(lines->items[i], " ");
        if (!is_content(lines->items[i]))
            continue;
        if (own < indent || (own == indent && lines->items[i][own] != '-'))
            break;
        end = i + 1;
    }
    return end;
}

/* What is left of name after the line's key: "" for all of it, NULL for another key. */
static const char *after_key(const char *line, const char *name)
{
    line += strspn(line, " \"'");
    char *key = tn_trim(tn_strndup(line, strcspn(line, ":\"'")));
    size_t len = strlen(key);
    char *start = tn_strndup(name, TN_MIN(len, strlen(name)));
    bool matches = tn_yaml_key_equal(key, start) && (!name[len] || name[len] == '.');
    free(start);
    free(key);
    return matches ? name + len + (name[len] == '.') : NULL;
}

static struct place locate(const struct tn_strvec *lines, struct place within)
{
    struct place last = {within.end, within.end, within.indent, within.rest};
    bool in_section = false;
    for (size_t i = within.first; i < within.end; i++) {
        if (!is_content(lines->items[i]))
            continue;
        size_t end = entry_end(lines, i), indent = strspn(lines->items[i], " ");
        const char *rest = after_key(lines->items[i], within.rest);
        if (rest && !*rest)
            return (struct place){i, end, indent, within.rest};
        if (rest) {
            last = locate(lines, (struct place){i + 1, end, indent + 2, rest});
            in_section = true;
            if (last.end > last.first)
                return last;
        } else if (!in_section) {
            last.indent = indent;
        }
        i = end - 1;
    }
    return last;
}

static void put_value(struct tn_buf *out, const char *value)
{
    bool plain = (isalnum((unsigned char)*value) || *value == '/') && !tn_equal_fold(value, "null");
    for (const char *c = value; *c; c++)
        plain = plain && (isalnum((unsigned char)*c) || strchr("._/-,", *c));
    if (plain) {
        tn_buf_puts(out, value);
        return;
    }
    cJSON *quoted = cJSON_CreateString(value);
    tn_json_put(out, quoted);
    cJSON_Delete(quoted);
}

static void put_entry(struct tn_buf *out, struct place place, const char *value)
{
    const char *dot = strchr(place.rest, '.');
    if (dot && place.indent == 0 && place.first == place.end) {
        tn_buf_printf(out, "%.*s:\n", (int)(dot - place.rest), place.rest);
        place.indent = 2;
        place.rest = dot + 1;
    }
    tn_buf_printf(out, "%*s%s: ", (int)place.indent, "", place.rest);
    put_value(out, value);
    tn_buf_putc(out, '\n');
}

static char *edited_text(const char *text, const char *name, const char *value)
{
    struct tn_strvec lines = {0};
    for (struct tn_span line; tn_next_line(&text, &line);)
        tn_strvec_push_take(&lines, tn_strndup(line.data, line.len));
    struct place place = locate(&lines, (struct place){0, lines.len, 0, name});
    struct tn_buf out = {0};
    for (size_t i = 0; i <= lines.len; i++) {
        if (i == place.first && value)
            put_entry(&out, place, value);
        if (i < place.first || (i >= place.end && i < lines.len))
            tn_buf_printf(&out, "%s\n", lines.items[i]);
    }
    tn_strvec_release(&lines);
    return tn_buf_detach(&out);
}

static bool others_kept(const struct tn_layer *before, const struct tn_layer *after,
                        const char *name)
{
    TN_EACH (const struct tn_setting, old, &before->settings) {
        const struct tn_setting *kept = tn_layer_find(after, old->name);
        if (!tn_equal(old->name, name) && !(kept && tn_equal(kept->text, old->text)))
            return false;
    }
    return true;
}

/* Through a link, so that a file kept among the user's dotfiles stays there. */
static tn_rc write_settings(const char *path, bool is_project_file, const char *text,
                            struct tn_err *err)
{
    char *real = tn_path_real(path);
    tn_rc rc = is_project_file
                   ? tn_fs_write_text(real, text, err)
                   : tn_fs_write_atomic(real, text, strlen(text), S_IRUSR | S_IWUSR, err);
    free(real);
    return rc;
}

static tn_rc rewrite(const char *path, bool is_project_file, const char *text, const char *name,
                     const char *value, struct tn_err *err)
{
    struct tn_layer before = {0}, after = {0};
    /* A file that is broken by this very setting can be mended here. */
    bool loaded = tn_layer_parse(&before, path, text, err) == TN_OK;
    bool trusted = loaded && is_project_file && tn_trust_is_given(path, &before);
    char *edited = edited_text(text, name, value);
    tn_rc rc = tn_layer_parse(&after, path, edited, err);
    bool applied = rc == TN_OK && !value == !tn_layer_find(&after, name);
    if (loaded && !(applied && others_kept(&before, &after, name))) {
        tn_fail(err, TN_EINPUT, "cannot change %s in %s and keep the rest as it is", name, path);
        rc = tn_err_hint(err, "change it there with an editor");
    }
    if (rc == TN_OK && !tn_equal(edited, text))
        rc = write_settings(path, is_project_file, edited, err);
    if (rc == TN_OK && trusted)
        rc = tn_trust_give(path, &after, err);
    free(edited);
    tn_layer_release(&before);
    tn_layer_release(&after);
    return rc;
}

tn_rc tn_config_edit(const char *path, bool is_project_file, const char *name, const char *value,
                     struct tn_err *err)
{
    const struct tn_key *key = tn_key_find(name);
    if (!key)
        return tn_key_unknown(name, err);
    if (tn_is_empty(value))
        value = NULL;
    if (value && is_project_file && key->guard == TN_KEY_SECRET) {
        tn_fail(err, TN_EINPUT, "%s is not allowed in a project's file", key->name);
        return tn_err_hint(err, "leave out --project");
    }
    char *checked = NULL, *text = NULL;
    if (value)
        TN_TRY(tn_key_check(key, value, is_project_file ? NULL : ".", &checked, err));
    char *spelled = tn_key_spell(key, name);
    tn_rc rc = tn_fs_exists(path) ? tn_fs_read_text(path, TN_YAML_MAX_BYTES, &text, err) : TN_OK;
    if (rc == TN_OK)
        rc = rewrite(path, is_project_file, text ? text : "", spelled, checked, err);
    free(spelled);
    free(text);
    free(checked);
    return rc;
}
