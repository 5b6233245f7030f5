/* Calls that the developer has rejected, which are known by the text of their tests. */
#include "cases/run/agenda.h"

#include <ctype.h>

/* Less what a printer or a formatter is free to choose. The caller frees. */
static char *squeezed(const char *code)
{
    struct tn_buf out = {0};
    for (const char *at = code; *at; at++) {
        bool trailing =
            *at == ',' && *tn_skip_space(at + 1) && strchr(")]}", *tn_skip_space(at + 1));
        if (*at == '\n')
            tn_buf_puts(&out, out.len && !strchr("([{,", out.data[out.len - 1]) &&
                                      !strchr(")]}", *tn_skip_space(at))
                                  ? ";"
                                  : "");
        else if (!isspace((unsigned char)*at) && !trailing)
            tn_buf_putc(&out, *at == '\'' ? '"' : *at);
    }
    tn_buf_putc(&out, ';');
    return tn_buf_detach(&out);
}

void tn_search_avoid(struct tn_search *search, const char *callable, const char *test)
{
    char *text = squeezed(test);
    char *entry = tn_format("%s %s", callable, text);
    tn_strvec_push_unique(&search->agenda->avoided, entry);
    free(entry);
    free(text);
}

/* As a whole argument, or as all that a variable is given. */
static bool has_value(const char *text, const struct tn_node *value)
{
    char *code = tn_node_text(value), *wanted = squeezed(code);
    size_t len = strlen(wanted) - 1;
    bool found = false;
    wanted[len] = '\0';
    for (const char *at = text; !found && len && (at = strstr(at + 1, wanted));)
        found = strchr("(,=", at[-1]) && strchr(",);", at[len]) && (at[-1] != '=' || at[-2] != '=');
    free(wanted);
    free(code);
    return found;
}

static bool has_values(const char *text, const struct tn_case *test, size_t index,
                       const struct tn_node *node)
{
    const struct tn_statement *bound =
        node->kind == TN_NODE_NAME ? tn_case_binding(test, index, node->text) : NULL;
    if (bound)
        return has_values(text, test, (size_t)(bound - test->statements.items), bound->value);
    if (!node->callee)
        return node->kind == TN_NODE_NAME || has_value(text, node);
    for (size_t i = 0; i < node->children.len; i++)
        if (!has_values(text, test, index, node->children.items[i]))
            return false;
    return true;
}

bool tn_case_is_avoided(const struct tn_search *search, const struct tn_case *test)
{
    const struct tn_callable *subject = search->agenda->avoided.len ? tn_case_subject(test) : NULL;
    TN_EACH (char *, entry, &search->agenda->avoided) {
        const char *text = subject ? tn_after_prefix(*entry, subject->name) : NULL;
        bool same = text && *text == ' ';
        for (size_t i = 0; same && i < test->statements.len; i++) {
            const struct tn_node *value = test->statements.items[i].value;
            same = !value->callee || has_values(text, test, i, value);
        }
        if (same)
            return true;
    }
    return false;
}
