/* A type checker takes `values = [2]` for a list of integers, which a parameter `list[float]`
 * refuses. Such a variable is written with the type that it is meant to have. */
#include "write/trial.h"

#include "cases/generate/scope.h"

static bool is_inferred(const struct tn_node *node, const char *type);

static bool is_inferred_container(const struct tn_node *node, const char *type)
{
    const char *open = strchr(type, '[');
    if (!open)
        return tn_has_any_word(type, "list set dict tuple Sequence Iterable Collection Mapping");
    struct tn_strvec items = {0};
    tn_split_items(open, &items);
    size_t count = items.len - (items.len == 2 && tn_equal(items.items[1], "..."));
    bool inferred = count > 0;
    for (size_t i = 0; inferred && i < node->children.len; i++)
        inferred = is_inferred(node->children.items[i], items.items[i % count]);
    tn_strvec_release(&items);
    return inferred;
}

/* Whether the value alone suggests that very type. */
static bool is_inferred(const struct tn_node *node, const char *type)
{
    static const char *const plain[] = {[TN_NODE_INT] = "int",
                                        [TN_NODE_FLOAT] = "float",
                                        [TN_NODE_BOOL] = "bool",
                                        [TN_NODE_NONE] = "None",
                                        [TN_NODE_STRING] = "str"};
    struct tn_strvec options = {0};
    tn_split_code(type, '|', &options);
    size_t count = options.len;
    tn_strvec_release(&options);
    if (count != 1 || tn_equal(type, "Any"))
        return count == 1;
    if (node->kind >= TN_NODE_INT && node->kind <= TN_NODE_STRING)
        return tn_equal(type, plain[node->kind]);
    if (node->kind >= TN_NODE_LIST && node->kind <= TN_NODE_DICT)
        return is_inferred_container(node, type);
    const struct tn_callable *callee = node->callee;
    return !callee || callee->kind != TN_CALLABLE_CLASS ||
           (!callee->is_abstract && tn_equal(tn_callable_leaf(callee), type));
}

/* As the test file names things; NULL if it cannot name one of them. */
static char *respell(struct tn_search *search, const char *type)
{
    struct tn_buf out = {0};
    for (const char *at = type; *at;) {
        const char *end = strchr("'\"", *at) ? tn_skip_string(at) : at + 1;
        while (tn_is_word_char(*at) && (tn_is_word_char(*end) || *end == '.'))
            end++;
        char *word = tn_strndup(at, (size_t)(end - at));
        const char *spelling = tn_map_get(&search->scope->spellings, word);
        if (!tn_is_identifier(word) || tn_is_builtin(word) ||
            tn_has_any_word(word, "None True False"))
            spelling = tn_is_word_char(*word) && strchr(word, '.') ? NULL : word;
        else if (!spelling &&
                 tn_has_any_word(word, "Any Literal Callable Sequence Iterable Collection Mapping"))
            spelling = tn_scope_import(search, "typing", word);
        tn_buf_puts(&out, spelling ? spelling : "");
        bool spelt = spelling != NULL;
        free(word);
        if (!spelt) {
            tn_buf_release(&out);
            return NULL;
        }
        at = end;
    }
    return tn_buf_detach(&out);
}

static bool is_typed_dict(const struct tn_facts *facts, const char *name)
{
    const struct tn_callable *class = tn_facts_find(facts, name);
    TN_EACH (struct tn_callable *, each, &facts->foreign)
        class = tn_equal((*each)->name, name) ? *each : class;
    return class && tn_strvec_has(&class->bases, "dict");
}

/* The option of a parameter's type that a display is for, as a list, set or dict; or NULL. */
static char *option_for(struct tn_search *search, const struct tn_node *value, const char *option)
{
    const char *own = value->kind == TN_NODE_LIST  ? "list"
                      : value->kind == TN_NODE_SET ? "set"
                                                   : "dict";
    const char *wider = value->kind == TN_NODE_LIST ? "Sequence MutableSequence Iterable Collection"
                        : value->kind == TN_NODE_SET ? "Set MutableSet Iterable Collection"
                                                     : "Mapping MutableMapping";
    char *head = tn_strndup(option, strcspn(option, "["));
    char *found = NULL;
    if (tn_equal(head, own) || tn_find_word(wider, head))
        found = tn_format("%s%s", own, option + strlen(head));
    else if (value->kind == TN_NODE_DICT && is_typed_dict(search->facts, head))
        found = tn_strdup(head);
    free(head);
    return found;
}

/* A Sequence[Base] takes a list of any one class that derives from Base. */
static bool admits_heirs(const char *type)
{
    const char *items = type + strcspn(type, "[");
    return *items && !strpbrk(items + 1, "[|") &&
           tn_has_any_word(type, "Sequence Iterable Collection");
}

static void annotate(struct tn_search *search, struct tn_statement *statement,
                     const struct tn_parameter *parameter)
{
    const struct tn_domain_part *part =
        parameter && parameter->domain.len ? parameter->domain.items : NULL;
    if (!part || !tn_equal(part->origin, "annotation"))
        return;
    struct tn_strvec meant = {0};
    bool inferred = false;
    TN_EACH (char *, type, &part->limits.types) {
        char *option = option_for(search, statement->value, *type);
        inferred |= option && (admits_heirs(*type) || is_inferred(statement->value, option));
        if (option)
            tn_strvec_push(&meant, option);
        free(option);
    }
    char *whole = tn_strvec_join(&meant, " | ");
    if (meant.len && !inferred)
        statement->annotation = respell(search, whole);
    free(whole);
    tn_strvec_release(&meant);
}

void tn_case_annotate(struct tn_search *search, struct tn_case *test)
{
    struct tn_nodes nodes = {0};
    tn_case_collect(test, &nodes);
    TN_EACH (struct tn_statement, statement, &test->statements) {
        enum tn_node_kind kind = statement->value->kind;
        if (statement->kind != TN_STATEMENT_ASSIGN ||
            (kind != TN_NODE_LIST && kind != TN_NODE_SET && kind != TN_NODE_DICT))
            continue;
        TN_EACH (struct tn_node *, call, &nodes)
            for (size_t i = 1; !statement->annotation && i < (*call)->children.len; i++) {
                const struct tn_node *argument = (*call)->children.items[i];
                if (argument->kind == TN_NODE_NAME &&
                    tn_equal(argument->text, statement->binds.items[0]))
                    annotate(search, statement, tn_call_parameter(*call, i));
            }
    }
    TN_VEC_RELEASE(&nodes);
}
