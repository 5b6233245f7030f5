#include "widgets/syntax.h"

#include "base/text.h"

static bool holds(struct tn_span line, const char *word)
{
    return memmem(line.data, line.len, word, strlen(word)) != NULL;
}

static enum tn_role output_role(struct tn_span line)
{
    if (tn_starts_with(line.data, "E  ") || tn_starts_with(line.data, "Traceback") ||
        holds(line, "FAILED") || holds(line, "ERROR"))
        return TN_ROLE_BAD;
    if (tn_starts_with(line.data, "==") || tn_starts_with(line.data, "___") ||
        tn_starts_with(line.data, "> "))
        return TN_ROLE_STRONG;
    if (tn_starts_with(line.data, "---") || tn_starts_with(line.data, "$ "))
        return TN_ROLE_DIM;
    if (holds(line, "PASSED"))
        return TN_ROLE_GOOD;
    if (holds(line, "XFAIL") || holds(line, "SKIPPED") || holds(line, "Warning"))
        return TN_ROLE_WARNING;
    return TN_ROLE_TEXT;
}

/* Colour codes are dropped; any other control sequence is spelled out, as everywhere. */
static void put_without_colours(struct tn_styled *out, enum tn_role role, struct tn_span line)
{
    const char *end = line.data + line.len;
    const char *kept = line.data;
    for (const char *at = kept; (at = memchr(at, '\033', (size_t)(end - at))); at++) {
        size_t len = at[1] == '[' ? 2 + strspn(at + 2, "0123456789;") : 0;
        if (len > 0 && at[len] == 'm') {
            tn_styled_add(out, role, kept, (size_t)(at - kept));
            kept = at + len + 1;
        }
    }
    tn_styled_add(out, role, kept, (size_t)(end - kept));
}

void tn_styled_test_output(struct tn_styled *out, const char *text)
{
    struct tn_span line;
    for (const char *cursor = text ? text : ""; tn_next_line(&cursor, &line);) {
        put_without_colours(out, output_role(line), line);
        if (cursor[-1] == '\n')
            tn_styled_puts(out, TN_ROLE_TEXT, "\n");
    }
}

static bool is_container(const cJSON *value)
{
    return cJSON_IsObject(value) || cJSON_IsArray(value);
}

static bool is_blank(const cJSON *value)
{
    return cJSON_IsNull(value) || (is_container(value) && !value->child) ||
           (cJSON_IsString(value) && tn_is_empty(value->valuestring));
}

static bool fits_a_line(const cJSON *value)
{
    TN_JSON_EACH (item, is_container(value) ? value : NULL)
        if (cJSON_IsObject(value) || is_container(item))
            return false;
    return true;
}

static void put_value(struct tn_styled *out, const cJSON *value)
{
    if (cJSON_IsString(value)) {
        tn_styled_puts(out, TN_ROLE_TEXT, value->valuestring);
    } else if (cJSON_IsBool(value)) {
        tn_styled_puts(out, TN_ROLE_NUMBER, cJSON_IsTrue(value) ? "yes" : "no");
    } else if (cJSON_IsArray(value)) {
        TN_JSON_EACH (item, value) {
            put_value(out, item);
            tn_styled_puts(out, TN_ROLE_TEXT, item->next ? ", " : "");
        }
    } else {
        char *text = tn_json_text(value);
        tn_styled_puts(out, TN_ROLE_NUMBER, text);
        free(text);
    }
}

static void put_outline(struct tn_styled *out, const cJSON *container, int indent)
{
    int width = 0;
    TN_JSON_EACH (item, container)
        if (item->string && !is_blank(item) && fits_a_line(item))
            width = TN_MAX(width, (int)strlen(item->string) + 2);
    TN_JSON_EACH (item, container) {
        if (is_blank(item))
            continue;
        char *label = tn_replace(item->string ? item->string : "", "_", " ");
        if (fits_a_line(item)) {
            tn_styled_printf(out, TN_ROLE_DIM, "%*s%-*s", indent, "", width, label);
            put_value(out, item);
            tn_styled_end_line(out);
        } else if (item->string) {
            tn_styled_printf(out, indent ? TN_ROLE_STRONG : TN_ROLE_HEADING, "%s%*s%s\n",
                             indent || !out->text.len ? "" : "\n", indent, "", label);
            put_outline(out, item, indent + 2);
        } else {
            put_outline(out, item, indent);
            tn_styled_puts(out, TN_ROLE_TEXT, item->next ? "\n" : "");
        }
        free(label);
    }
}

void tn_styled_outline(struct tn_styled *out, const cJSON *value)
{
    if (value && !fits_a_line(value))
        put_outline(out, value, 0);
    else if (value)
        put_value(out, value);
}

void tn_styled_format(struct tn_styled *out, const char *format, const char *text)
{
    cJSON *value = NULL;
    struct tn_err err;
    if (tn_equal(format, "python"))
        tn_styled_python(out, text);
    else if (tn_equal(format, "markdown"))
        tn_styled_markdown(out, text);
    else if (text && tn_equal(format, "json") &&
             tn_json_parse(text, strlen(text), &value, &err) == TN_OK)
        tn_styled_outline(out, value);
    else
        tn_styled_puts(out, TN_ROLE_TEXT, text);
    cJSON_Delete(value);
}
