/* Names a case's variables for what they hold. */
#include "write/trial.h"

#include "cases/generate/scope.h"

#include <ctype.h>

static void rename_if_free(struct tn_search *search, struct tn_case *test, const char *from,
                           const char *wanted)
{
    char *fresh = tn_case_fresh_name(test, wanted, &search->scope->symbols);
    if (tn_equal(fresh, wanted))
        tn_case_rename(test, from, fresh);
    free(fresh);
}

/* The word for an object of the target's or a function, if it is free; else NULL. The caller
 * frees. */
static char *word_for(struct tn_search *search, const struct tn_case *test,
                      const struct tn_type *type)
{
    if (!type || !type->names.len || !(type->methods.len || tn_type_is(type, "+callable")))
        return NULL;
    char *word = type->methods.len            ? tn_variable_for(type->names.items[0])
                 : tn_type_is(type, "Module") ? tn_strdup("layer")
                                              : tn_strdup("function");
    char *fresh = tn_case_fresh_name(test, word, &search->scope->symbols);
    if (!tn_equal(fresh, word) || tn_is_builtin(word))
        tn_set_string(&word, tn_case_binding(test, test->statements.len, word) &&
                                     !tn_case_binding(test, test->statements.len, "other")
                                 ? "other"
                                 : NULL);
    free(fresh);
    return word;
}

/* `header` for what `parse_header` gives, if it is free; else NULL. The caller frees. */
static char *noun_for(struct tn_search *search, const struct tn_case *test,
                      const struct tn_callable *callee)
{
    const char *leaf = callee ? tn_callable_leaf(callee) : "";
    const char *noun = strchr(leaf, '_');
    char *verb = tn_strndup(leaf, strcspn(leaf, "_"));
    bool fits =
        noun && tn_has_any_word(verb, "get parse make create build read compute find to as");
    char *fresh = fits && isalpha((unsigned char)noun[1])
                      ? tn_case_fresh_name(test, noun + 1, &search->scope->symbols)
                      : NULL;
    if (fresh && (!tn_equal(fresh, noun + 1) || tn_is_builtin(fresh)))
        tn_set_string(&fresh, NULL);
    free(verb);
    return fresh;
}

void tn_case_name_variables(struct tn_search *search, struct tn_case *test)
{
    static const char *const ordinals[] = {"first", "second", "third", "fourth", "fifth"};
    size_t results = 0;
    TN_EACH (struct tn_statement, statement, &test->statements) {
        bool is_given =
            tn_case_last(test)->example || statement < test->statements.items + test->shared;
        if (statement->kind == TN_STATEMENT_PLAIN ||
            (is_given && !tn_starts_with(statement->binds.items[0], "result")))
            continue;
        char *name = tn_strdup(statement->binds.items[0]);
        size_t len = strlen(name);
        char *tail = strrchr(name, '_');
        if (tail && tail > name && tail[1] && strlen(tail) <= 3 &&
            !tail[1 + strspn(tail + 1, "0123456789")])
            *tail = '\0';
        const char *plain = tn_after_prefix(name, "other_");
        if (plain && !tn_equal(plain, "result") &&
            !tn_case_binding(test, test->statements.len, plain))
            memmove(name, plain, strlen(plain) + 1);
        bool interim = (tn_equal(name, "result") || tn_equal(name, "other_result")) &&
                       statement != tn_case_last(test);
        char *word = interim ? word_for(search, test, statement->type) : NULL;
        word = interim && !word ? noun_for(search, test, statement->value->callee) : word;
        if (interim && statement->kind == TN_STATEMENT_ENTER)
            tn_set_string(&name, "entered");
        else if (word)
            tn_set_string(&name, word);
        else if (interim && results < TN_COUNT(ordinals) &&
                 !tn_type_is(statement->type, "NoneType"))
            tn_set_string(&name, ordinals[results++]);
        else if (interim) { /* the last statement needs the name */
            free(name);
            name = tn_case_fresh_name(test, "step", &search->scope->symbols);
        }
        const struct tn_statement *namesake = tn_case_binding(test, test->statements.len, name);
        if (namesake && namesake != statement && strlen(name) < len && !tn_equal(name, "result")) {
            char *other = tn_format("other_%s", name);
            free(name);
            name = other;
        }
        rename_if_free(search, test, statement->binds.items[0], name);
        free(word);
        free(name);
    }
}
