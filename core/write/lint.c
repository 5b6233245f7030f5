/* What linters ask of a test beyond its layout. */
#include "write/trial.h"

#include "cases/generate/scope.h"

bool tn_is_broad_class(const char *class)
{
    return class && tn_has_any_word(class, "BaseException Exception ValueError OSError Warning "
                                           "UserWarning DeprecationWarning");
}

bool tn_looks_useless(const struct tn_node *value)
{
    char *text = tn_node_text(value);
    struct tn_strvec operands = {0};
    tn_split_code(text, ' ', &operands);
    bool useless = operands.len > 1 || !tn_ends_with(text, ")");
    tn_strvec_release(&operands);
    free(text);
    return useless;
}

void tn_name_both_sides(const struct tn_search *search, struct tn_case *test)
{
    for (size_t i = 0; i < test->statements.len; i++) {
        const struct tn_node *call = test->statements.items[i].value;
        if (!tn_node_compares_with_itself(call))
            continue;
        char *name = tn_case_fresh_name(test, "same", &search->scope->symbols);
        tn_case_insert_take(test, i, TN_STATEMENT_ASSIGN, name,
                            tn_node_copy(call->children.items[0]));
        tn_set_string(&call->children.items[1]->text, name);
        free(name);
    }
}

/* The length of the "a, b" of a line that unpacks a value into names; else 0. */
static size_t unpacked_names(const char *line)
{
    size_t len = 0;
    while (tn_is_word_char(line[len]) || (line[len] && strchr(" ,()*", line[len])))
        len++;
    int open = 0;
    for (size_t i = 0; i < len; i++)
        open += (line[i] == '(') - (line[i] == ')');
    bool assigns = len && line[len - 1] == ' ' && tn_starts_with(line + len, "= ");
    return assigns && !open && memchr(line, ',', len) ? len : 0;
}

void tn_put_with_unused_unnamed(struct tn_buf *out, const char *body)
{
    struct tn_span line, name;
    while (tn_next_line(&body, &line)) {
        const char *copied = line.data, *end = line.data + unpacked_names(line.data);
        for (const char *at = copied; tn_next_word(&at, &name) && name.data < end;) {
            char *word = tn_strndup(name.data, name.len);
            if (!tn_find_word(body, word)) {
                tn_buf_printf(out, "%.*s_", (int)(name.data - copied), copied);
                copied = at;
            }
            free(word);
        }
        tn_buf_printf(out, "%.*s\n", (int)(line.data + line.len - copied), copied);
    }
}
