/* Builds the tree from libyaml's events, since its own loader has no limits and allows cycles. */
#include "base/yaml.h"

#include "base/embed.h"
#include "base/fs.h"
#include "base/map.h"
#include "base/text.h"
#include "base/typed.h"

#include <yaml.h>

struct reader {
    yaml_parser_t parser;
    yaml_event_t event;
    const char *file;
    const char *text;
    size_t len;
    struct tn_map anchors; /* finished nodes only, so that no alias can form a cycle */
    size_t nodes;
    size_t bytes;
    struct tn_err *err;
};

/* The root carries the file's name, which every node below it borrows. */
struct document {
    struct tn_yaml root;
    char file[];
};

static int event_line(const struct reader *reader)
{
    return (int)reader->event.start_mark.line + 1;
}

static bool line_starts_with_tab(const struct reader *reader, size_t line)
{
    size_t at = 0;
    for (; at < reader->len && line; at++)
        line -= reader->text[at] == '\n';
    while (at < reader->len && reader->text[at] == ' ')
        at++;
    return at < reader->len && reader->text[at] == '\t';
}

static tn_rc next_event(struct reader *reader)
{
    yaml_event_delete(&reader->event);
    if (yaml_parser_parse(&reader->parser, &reader->event))
        return TN_OK;
    size_t line = reader->parser.problem_mark.line;
    if (reader->parser.error == YAML_READER_ERROR) {
        for (size_t at = 0; at < TN_MIN(reader->parser.problem_offset, reader->len); at++)
            line += reader->text[at] == '\n';
        tn_fail(reader->err, TN_EINPUT, "%s:%zu: %s", reader->file, line + 1,
                reader->parser.problem);
        return tn_err_hint(reader->err, "save the file as UTF-8 text");
    }
    if (line_starts_with_tab(reader, line)) {
        tn_fail(reader->err, TN_EINPUT, "%s:%zu: the line is indented with a tab", reader->file,
                line + 1);
        return tn_err_hint(reader->err, "YAML is indented with spaces");
    }
    tn_fail(reader->err, TN_EINPUT, "%s:%zu: %s", reader->file, line + 1,
            reader->parser.problem ? reader->parser.problem : "not valid YAML");
    return tn_err_hint(reader->err, "check the indentation, and quote values that hold : # { or [");
}

static tn_rc count_node(struct reader *reader, const char *text, int depth)
{
    reader->bytes += text ? strlen(text) : 0;
    if (depth > TN_YAML_MAX_DEPTH)
        return tn_fail(reader->err, TN_ELIMIT, "%s:%d: nested more than %d levels deep",
                       reader->file, event_line(reader), TN_YAML_MAX_DEPTH);
    if (++reader->nodes <= TN_YAML_MAX_NODES && reader->bytes <= 4 * (size_t)TN_YAML_MAX_BYTES)
        return TN_OK;
    tn_fail(reader->err, TN_ELIMIT, "%s:%d: too many values once aliases are expanded",
            reader->file, event_line(reader));
    return tn_err_hint(reader->err, "split the file, or use fewer aliases");
}

static struct tn_yaml *add_child(struct tn_yaml *parent)
{
    struct tn_yaml *child = TN_NEW(struct tn_yaml);
    child->file = parent->file;
    parent->items = tn_vec_grow(parent->items, &parent->cap, parent->len + 1, sizeof(child));
    parent->items[parent->len++] = child;
    parent->items[parent->len] = NULL;
    return child;
}

static tn_rc copy_node(struct reader *reader, struct tn_yaml *to, const struct tn_yaml *from,
                       int depth)
{
    TN_TRY(count_node(reader, from->text, depth));
    reader->bytes += from->key ? strlen(from->key) : 0;
    to->kind = from->kind;
    to->text = tn_strdup(from->text);
    to->quoted = from->quoted;
    TN_YAML_EACH (item, from) {
        struct tn_yaml *child = add_child(to);
        child->key = tn_strdup(item->key);
        child->line = item->line;
        TN_TRY(copy_node(reader, child, item, depth + 1));
    }
    return TN_OK;
}

static tn_rc read_alias(struct reader *reader, struct tn_yaml *node, int depth)
{
    const char *name = (const char *)reader->event.data.alias.anchor;
    const struct tn_yaml *anchored = tn_map_get(&reader->anchors, name);
    if (!anchored)
        return tn_yaml_fail(node, reader->err, "*%s names no value that ends before it", name);
    return copy_node(reader, node, anchored, depth);
}

static tn_rc read_scalar(struct reader *reader, struct tn_yaml *node)
{
    const char *text = (const char *)reader->event.data.scalar.value;
    if (strlen(text) != reader->event.data.scalar.length)
        return tn_yaml_fail(node, reader->err, "the value holds a NUL character");
    node->quoted = reader->event.data.scalar.style != YAML_PLAIN_SCALAR_STYLE;
    if (!node->quoted && (!*text || tn_equal(text, "~") || tn_equal_fold(text, "null")))
        return TN_OK;
    node->kind = TN_YAML_SCALAR;
    node->text = node->quoted ? tn_strdup(text) : tn_typed_bare(text);
    reader->bytes += strlen(text);
    if (node->quoted || !tn_starts_with(node->text, "“") || strstr(node->text, "”"))
        return TN_OK;
    tn_yaml_fail(node, reader->err, "a curly quote opens this value, and none closes it");
    return tn_err_hint(reader->err, "use straight quotes");
}

static tn_rc read_key(struct reader *reader, struct tn_yaml *child, struct tn_map *seen)
{
    child->line = event_line(reader);
    if (reader->event.type != YAML_SCALAR_EVENT) {
        tn_yaml_fail(child, reader->err, "a key must be a plain word");
        return tn_err_hint(reader->err, "quote a value that starts with { or [");
    }
    child->key = tn_typed_bare((const char *)reader->event.data.scalar.value);
    const struct tn_yaml *earlier = tn_map_put(seen, child->key, child);
    if (earlier) {
        tn_yaml_fail(child, reader->err, "'%s' is already set on line %d", child->key,
                     earlier->line);
        return tn_err_hint(reader->err, "keep one of the two");
    }
    return next_event(reader);
}

static tn_rc read_node(struct reader *reader, struct tn_yaml *node, int depth);

static tn_rc read_children(struct reader *reader, struct tn_yaml *node, int depth)
{
    struct tn_map seen = {0};
    tn_rc rc;
    while ((rc = next_event(reader)) == TN_OK && reader->event.type != YAML_SEQUENCE_END_EVENT &&
           reader->event.type != YAML_MAPPING_END_EVENT) {
        struct tn_yaml *child = add_child(node);
        if (node->kind == TN_YAML_MAP)
            rc = read_key(reader, child, &seen);
        if (rc != TN_OK || (rc = read_node(reader, child, depth + 1)) != TN_OK)
            break;
    }
    tn_map_release(&seen, NULL);
    return rc;
}

static tn_rc read_node(struct reader *reader, struct tn_yaml *node, int depth)
{
    const yaml_event_t *event = &reader->event;
    if (!node->line)
        node->line = event_line(reader);
    if (event->type == YAML_ALIAS_EVENT)
        return read_alias(reader, node, depth);
    TN_TRY(count_node(reader, node->key, depth));

    char *anchor;
    tn_rc rc;
    if (event->type == YAML_SCALAR_EVENT) {
        anchor = tn_strdup((const char *)event->data.scalar.anchor);
        rc = read_scalar(reader, node);
    } else {
        bool is_list = event->type == YAML_SEQUENCE_START_EVENT;
        anchor = tn_strdup((const char *)(is_list ? event->data.sequence_start.anchor
                                                  : event->data.mapping_start.anchor));
        node->kind = is_list ? TN_YAML_LIST : TN_YAML_MAP;
        rc = read_children(reader, node, depth);
    }
    if (anchor)
        tn_map_put(&reader->anchors, anchor, node);
    free(anchor);
    return rc;
}

static tn_rc read_stream(struct reader *reader, struct tn_yaml *root)
{
    for (bool has_content = false;;) {
        TN_TRY(next_event(reader));
        if (reader->event.type == YAML_STREAM_END_EVENT)
            return TN_OK;
        if (reader->event.type != YAML_DOCUMENT_START_EVENT)
            continue;
        TN_TRY(next_event(reader));
        if (reader->event.type == YAML_SCALAR_EVENT && !reader->event.data.scalar.length)
            continue; /* a stray "---" */
        if (has_content) {
            tn_fail(reader->err, TN_EINPUT, "%s:%d: a second YAML document begins here",
                    reader->file, event_line(reader));
            return tn_err_hint(reader->err, "remove the '---' line before it");
        }
        has_content = true;
        root->line = 0;
        TN_TRY(read_node(reader, root, 0));
    }
}

tn_rc tn_yaml_parse(const char *file, const char *text, size_t len, struct tn_yaml **out,
                    struct tn_err *err)
{
    if (len > TN_YAML_MAX_BYTES)
        return tn_fail(err, TN_ELIMIT, "%s is larger than %d MiB", file, TN_YAML_MAX_BYTES >> 20);
    struct document *document = tn_alloc(1, sizeof(*document) + strlen(file) + 1);
    document->root.file = memcpy(document->file, file, strlen(file) + 1);
    document->root.line = 1;

    struct reader reader = {.file = file, .text = len ? text : "", .len = len, .err = err};
    TN_ASSERT(yaml_parser_initialize(&reader.parser));
    yaml_parser_set_input_string(&reader.parser, (const unsigned char *)reader.text, len);
    tn_rc rc = read_stream(&reader, &document->root);
    yaml_event_delete(&reader.event);
    yaml_parser_delete(&reader.parser);
    tn_map_release(&reader.anchors, NULL);
    if (rc == TN_OK)
        *out = &document->root;
    else
        tn_yaml_free(&document->root);
    return rc;
}

tn_rc tn_yaml_load(const char *path, struct tn_yaml **out, struct tn_err *err)
{
    char *text;
    TN_TRY(tn_fs_read_text(path, TN_YAML_MAX_BYTES, &text, err));
    tn_rc rc = tn_yaml_parse(path, text, strlen(text), out, err);
    free(text);
    return rc;
}

tn_rc tn_yaml_load_embedded(const char *name, struct tn_yaml **out, struct tn_err *err)
{
    const struct tn_embedded *file = tn_embedded_find(name);
    if (!file)
        return tn_fail(err, TN_EINPUT, "tenon has no built-in %s", name);
    return tn_yaml_parse(name, file->data, tn_embedded_len(file), out, err);
}

void tn_yaml_free(struct tn_yaml *root)
{
    if (!root)
        return;
    for (size_t i = 0; i < root->len; i++)
        tn_yaml_free(root->items[i]);
    free(root->items);
    free(root->key);
    free(root->text);
    free(root);
}
