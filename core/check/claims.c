/* Which laws each callable is held to. */
#include "check/checker.h"

#include "check/promise.h"

#include <ctype.h>

/* "Batch_Norm" and "batchnorm" are the same name. */
static bool is_same_name(const char *a, const char *b)
{
    for (;; a++, b++) {
        a += strspn(a, "_");
        b += strspn(b, "_");
        if (!*a || tolower((unsigned char)*a) != tolower((unsigned char)*b))
            return !*a && !*b;
    }
}

/* The name that a rule gives for this one: \1 and \2 stand for the groups of its pattern. */
static char *renamed(const char *rule, const char *name)
{
    const char *arrow = strstr(rule, " -> ");
    if (!arrow)
        return NULL;
    char *whole = tn_format("^%.*s$", (int)(arrow - rule), rule);
    regex_t pattern;
    regmatch_t groups[10];
    struct tn_buf out = {0};
    if (regcomp(&pattern, whole, REG_EXTENDED) == 0) {
        bool matches = regexec(&pattern, name, TN_COUNT(groups), groups, 0) == 0;
        for (const char *at = arrow + 4; matches && *at; at++) {
            const regmatch_t *group =
                *at == '\\' && isdigit((unsigned char)at[1]) ? &groups[*++at - '0'] : NULL;
            if (!group)
                tn_buf_putc(&out, *at);
            else if (group->rm_so >= 0)
                tn_buf_add(&out, name + group->rm_so, (size_t)(group->rm_eo - group->rm_so));
        }
        regfree(&pattern);
    }
    free(whole);
    return out.len ? tn_buf_detach(&out) : NULL;
}

const struct tn_callable *tn_law_partner(const struct tn_law *law, const struct tn_facts *facts,
                                         const struct tn_callable *callable)
{
    const struct tn_callable *found = NULL;
    for (size_t i = 0; !found && i < law->partners.len; i++) {
        char *name = renamed(law->partners.items[i], tn_callable_leaf(callable));
        const char *class = name ? tn_after_prefix(name, "class ") : NULL;
        for (size_t j = 0; name && !found && j < facts->callables.len; j++) {
            const struct tn_callable *other = facts->callables.items[j];
            bool named =
                class ? other->kind == TN_CALLABLE_CLASS && is_same_name(other->name, class)
                      : tn_equal(tn_callable_leaf(other), name);
            if (named && other != callable && other->owner == callable->owner && !other->is_private)
                found = other;
        }
        free(name);
    }
    return found;
}

static unsigned grounds_of(const struct tn_callable *callable)
{
    if (callable->is_async || callable->values.len || callable->is_abstract)
        return 0;
    if (callable->kind == TN_CALLABLE_CLASS)
        return TN_ON_OBJECT | TN_ON_USE | TN_ON_ERROR;
    bool plain = callable->kind == TN_CALLABLE_FUNCTION || callable->kind == TN_CALLABLE_STATIC;
    return TN_ON_ERROR | (plain ? TN_ON_FUNCTION : TN_ON_METHOD);
}

static char *waiver_of(const struct tn_laws *laws, const struct tn_law *law,
                       const struct tn_callable *callable, const char *module)
{
    char *api = tn_format("%s.%s", module, callable->name);
    const char *reason = tn_laws_exemption(laws, law->name, api);
    free(api);
    if (reason)
        return tn_format("switched off: %s", reason);
    char *words = tn_replace(callable->name, "_", " ");
    bool by_name = law->waiver && (regexec(law->waiver, words, 0, NULL, 0) == 0 ||
                                   regexec(law->waiver, callable->name, 0, NULL, 0) == 0);
    char *line = by_name ? NULL : tn_docstring_match(callable, law->waiver);
    char *waiver = by_name ? tn_strdup("its name says otherwise")
                   : line  ? tn_format("its docstring says otherwise: \"%s\"", line)
                           : NULL;
    free(line);
    free(words);
    return waiver;
}

struct tn_claim *tn_claim_new(const struct tn_laws *laws, const struct tn_law *law,
                              const struct tn_facts *facts, const struct tn_callable *callable,
                              const char *api)
{
    if (!(law->on & grounds_of(callable)) || !tn_subjects_include(law->subjects, api) ||
        (law->library && !tn_strvec_has(&facts->libraries, law->library)))
        return NULL;
    const struct tn_callable *partner = tn_law_partner(law, facts, callable);
    if (law->partners.len && !partner)
        return NULL;
    char *quote = tn_docstring_match(callable, law->promise);
    if (law->optional && !quote)
        return NULL;
    char *module = tn_strndup(api, strlen(api) - strlen(callable->name) - 1);
    struct tn_claim *claim = TN_NEW(struct tn_claim);
    *claim =
        (struct tn_claim){law, callable, partner, quote, waiver_of(laws, law, callable, module)};
    if (!claim->waived && partner)
        claim->waived = waiver_of(laws, law, partner, module);
    free(module);
    return claim;
}

void tn_claims_make(struct tn_checker *checker)
{
    const struct tn_facts *facts = checker->search->facts;
    TN_EACH (struct tn_callable *, callable, &facts->callables)
        TN_EACH (struct tn_law *const, each, &checker->laws->all) {
            const struct tn_law *law = *each;
            const struct tn_law_subject *subject = &checker->subjects[(*callable)->index];
            if (!subject->in_scope || tn_json_get(law->mechanics, "built_in") ||
                !tn_law_is_chosen(checker->laws, law->name, law->family))
                continue;
            struct tn_claim *claim =
                tn_claim_new(checker->laws, law, facts, *callable, subject->api);
            if (claim)
                TN_PUSH(&checker->claims, claim);
        }
}

void tn_claim_free(struct tn_claim *claim)
{
    free(claim->quote);
    free(claim->waived);
    free(claim->reason);
    tn_set_release(&claim->tried);
    tn_entry_assign(&claim->nearest, NULL);
    cJSON_Delete(claim->witness);
    free(claim);
}
