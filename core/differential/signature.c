#include "differential/signature.h"

#include "base/text.h"
#include "differential/names.h"

enum { OPENING_LINES = 4, MAX_PARAMETERS = 64 };

/* Where the parameter that starts at `text` ends. A `[` before a comma is no subscript: it opens
 * the optional part of `a[, b]`. */
static const char *parameter_end(const char *text)
{
    for (size_t depth = 0; *text; text++) {
        if (*text == '\'' || *text == '"') {
            const char *closing = strchr(text + 1, *text);
            text = closing ? closing : text;
        } else if (depth == 0 &&
                   (strchr(",)", *text) || (*text == '[' && *tn_skip_space(text + 1) == ','))) {
            break;
        } else if (strchr("([{", *text)) {
            depth++;
        } else if (strchr(")]}", *text) && depth > 0) {
            depth--;
        }
    }
    return text;
}

/* The last word before a default or an annotation, so that a C type may precede it. */
static char *parameter_name(const char *piece)
{
    size_t end = strcspn(piece, ":=");
    while (end > 0 && !strchr(TN_NAME_CHARACTERS, piece[end - 1]))
        end--;
    size_t start = end;
    while (start > 0 && strchr(TN_NAME_CHARACTERS, piece[start - 1]))
        start--;
    return tn_strndup(piece + start, end - start);
}

struct signature_reading {
    bool keywords_only;
    bool in_brackets;
};

static void add_piece(struct tn_signature *signature, struct signature_reading *reading,
                      const char *piece)
{
    piece += *piece == '\\'; /* reStructuredText's escaped star */
    if (*piece == '/') {
        TN_EACH (struct tn_api_parameter, parameter, &signature->parameters)
            parameter->by_keyword = false;
        return;
    }
    char *name = parameter_name(piece);
    if (*piece == '*' || tn_starts_with(piece, "...")) {
        signature->variadic |= *name || *piece == '.';
        reading->keywords_only |= *piece == '*';
    } else if (tn_is_dotted_name(name) && signature->parameters.len < MAX_PARAMETERS) {
        bool optional = reading->in_brackets || *piece == '[' || strchr(piece, '=');
        TN_PUSH(&signature->parameters,
                (struct tn_api_parameter){name, !reading->keywords_only, true, optional});
        return;
    }
    free(name);
}

void tn_signature_parse(struct tn_signature *signature, const char *text)
{
    *signature = (struct tn_signature){.known = true};
    struct signature_reading reading = {0};
    while (*text && *text != ')') {
        const char *end = parameter_end(text);
        char *piece = tn_trim(tn_strndup(text, (size_t)(end - text)));
        add_piece(signature, &reading, piece);
        free(piece);
        reading.in_brackets |= *end == '[';
        text = end + (*end == ',' || *end == '[');
    }
}

bool tn_signature_from_doc(struct tn_signature *signature, const char *name, const char *doc,
                           bool last)
{
    const char *found = NULL;
    struct tn_span line;
    for (int i = 0; i < OPENING_LINES && (last || !found) && tn_next_line(&doc, &line); i++) {
        const char *start = tn_skip_space(line.data);
        size_t len = strspn(start, TN_NAME_CHARACTERS ".");
        char *path = tn_strndup(start, len);
        if (start[len] == '(' && tn_equal(tn_last_name(path), name))
            found = start + len + 1;
        free(path);
    }
    if (found)
        tn_signature_parse(signature, found);
    return found != NULL;
}

void tn_signature_put(struct tn_buf *out, const struct tn_signature *signature)
{
    struct tn_strvec pieces = {0};
    bool starred = false;
    for (size_t i = 0; i < signature->parameters.len; i++) {
        const struct tn_api_parameter *parameter = &signature->parameters.items[i];
        if (!parameter->by_position && !starred) {
            tn_strvec_push(&pieces, "*");
            starred = true;
        }
        tn_strvec_pushf(&pieces, "%s%s", parameter->name, parameter->optional ? "=..." : "");
        if (!parameter->by_keyword &&
            (i + 1 == signature->parameters.len || parameter[1].by_keyword))
            tn_strvec_push(&pieces, "/");
    }
    if (signature->variadic)
        tn_strvec_push(&pieces, "...");
    char *text = tn_strvec_join(&pieces, ", ");
    tn_buf_puts(out, text);
    free(text);
    tn_strvec_release(&pieces);
}

void tn_signature_release(struct tn_signature *signature)
{
    TN_EACH (struct tn_api_parameter, parameter, &signature->parameters)
        free(parameter->name);
    TN_VEC_RELEASE(&signature->parameters);
    *signature = (struct tn_signature){0};
}

size_t tn_signature_required(const struct tn_signature *signature)
{
    size_t count = 0;
    TN_EACH (const struct tn_api_parameter, parameter, &signature->parameters)
        count += !parameter->optional;
    return count;
}
