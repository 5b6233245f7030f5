/* Which laws each callable is held to. */
#include "check/checker.h"
#include "check/stated.h"

#include "cases/generate/build.h"
#include "cases/generate/scope.h"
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
    /* The model may rest a claim on whatever the class or the module says. */
    if (!quote && law->is_models && callable->owner)
        quote = tn_docstring_match(callable->owner, law->promise);
    if (!quote && law->is_models)
        quote = tn_docstring_match(&(struct tn_callable){.doc = facts->doc}, law->promise);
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

/* Leaves NULL for one that is no Python, or ends in no call of the target. */
static tn_rc read_examples(struct tn_checker *checker, struct tn_case **cases, struct tn_err *err)
{
    struct tn_search *search = checker->search;
    TN_EACH (struct tn_law *const, each, &checker->laws->all) {
        struct tn_case *test = NULL;
        tn_rc rc = (*each)->example ? tn_scope_parse(search, (*each)->example, &test, err) : TN_OK;
        TN_TRY(rc == TN_EINPUT ? TN_OK : rc);
        if (!test || !tn_case_subject(test)) {
            tn_case_free(test);
            continue;
        }
        tn_case_bind(search, test);
        TN_PUSH(&search->scope->examples, (struct tn_example){tn_case_copy(test), .written = true});
        cases[(*each)->index] = test;
    }
    return TN_OK;
}

static void add_claim(struct tn_checker *checker, const struct tn_law *law,
                      const struct tn_callable *callable, struct tn_case **example)
{
    const struct tn_law_subject *subject = &checker->subjects[callable->index];
    if (!subject->in_scope || tn_json_get(law->mechanics, "built_in") ||
        !tn_law_is_chosen(checker->laws, law->name, law->family) ||
        tn_law_names_another(law, checker->search->facts, callable) ||
        (law->example && (!*example || tn_case_last(*example)->value->callee != callable)))
        return;
    struct tn_claim *claim =
        tn_claim_new(checker->laws, law, checker->search->facts, callable, subject->api);
    if (!claim)
        return;
    claim->example = *example;
    *example = NULL;
    TN_PUSH(&checker->claims, claim);
}

tn_rc tn_claims_make(struct tn_checker *checker, struct tn_err *err)
{
    const struct tn_laws *laws = checker->laws;
    struct tn_case **examples = tn_alloc(laws->all.len, sizeof *examples);
    tn_rc rc = read_examples(checker, examples, err);
    TN_EACH (struct tn_callable *, callable, &checker->search->facts->callables)
        TN_EACH (struct tn_law *const, law, &laws->all)
            add_claim(checker, *law, *callable, &examples[(*law)->index]);
    for (size_t i = 0; i < laws->all.len; i++)
        tn_case_free(examples[i]);
    free((void *)examples);
    return rc;
}

void tn_claims_weigh_reference(struct tn_checker *checker, const struct tn_claim *example,
                               const cJSON *outcome)
{
    const char *second = tn_json_str(outcome, "second", NULL);
    TN_EACH (struct tn_claim *, each, &checker->claims) {
        struct tn_claim *claim = *each;
        if (claim->callable != example->callable || !tn_equal(claim->law->name, "model-reference"))
            continue;
        claim->seconded |= tn_equal(second, "agrees");
        if (tn_equal(second, "is wrong"))
            tn_set_string(&claim->waived, "the model's own example shows it to be wrong");
    }
}

void tn_claim_free(struct tn_claim *claim)
{
    tn_case_free(claim->example);
    free(claim->quote);
    free(claim->waived);
    free(claim->reason);
    tn_set_release(&claim->tried);
    tn_entry_assign(&claim->nearest, NULL);
    cJSON_Delete(claim->witness);
    free(claim);
}
