/* Reads the record of a case that has run. */
#include "cases/run/entry.h"

#include "cases/model/oddity.h"
#include "cases/run/agenda.h"

#include <math.h>

enum { STRAY_WEIGHT = 120, DETOUR_WEIGHT = 90, ODDITY_WEIGHT = 70, EMPTY_WEIGHT = 30 };
enum { MAX_ABANDONED = 40 };

static bool is_overridden(const struct tn_type *type, const struct tn_callable *method)
{
    TN_EACH (const struct tn_callable *, known, &type->methods)
        if (tn_equal(tn_callable_leaf(*known), tn_callable_leaf(method)))
            return true;
    return false;
}

const struct tn_type *tn_type_of(struct tn_search *search, const char *description)
{
    struct tn_type *type = tn_map_get(&search->runs->types, description);
    if (type)
        return type;
    type = TN_NEW(struct tn_type);
    tn_map_put(&search->runs->types, description, type);
    tn_strvec_split(&type->names, description, " ");
    type->plain = tn_has_any_word(description, "NoneType") || tn_equal(description, "int") ||
                  tn_equal(description, "bool int") || tn_equal(description, "float") ||
                  tn_equal(description, "str");
    TN_EACH (char *, name, &type->names)
        TN_EACH (struct tn_callable *, each, &search->facts->callables)
            if ((*each)->owner && (*each)->kind != TN_CALLABLE_CLASS &&
                tn_equal(tn_callable_leaf((*each)->owner), *name) && !is_overridden(type, *each))
                TN_PUSH(&type->methods, *each);
    TN_EACH (struct tn_producer *, action, &search->recipes.actions)
        if (tn_strvec_has(&type->names, (*action)->subject))
            TN_PUSH(&type->actions, *action);
    return type;
}

bool tn_type_is(const struct tn_type *type, const char *name)
{
    return type && tn_strvec_has(&type->names, name);
}

static void free_type(void *value)
{
    struct tn_type *type = value;
    tn_strvec_release(&type->names);
    TN_VEC_RELEASE(&type->methods);
    TN_VEC_RELEASE(&type->actions);
    free(type);
}

struct tn_runs *tn_runs_new(const struct tn_facts *facts)
{
    struct tn_runs *runs = TN_NEW(struct tn_runs);
    runs->last_error = tn_alloc(facts->callables.len + facts->foreign.len, sizeof(char *));
    runs->crashed = tn_alloc(facts->callables.len + facts->foreign.len, sizeof(bool));
    runs->crash_count = tn_alloc(facts->callables.len + facts->foreign.len, sizeof(int));
    return runs;
}

void tn_runs_free(struct tn_runs *runs, const struct tn_facts *facts)
{
    for (size_t i = 0; i < facts->callables.len + facts->foreign.len; i++)
        free(runs->last_error[i]);
    tn_map_release(&runs->types, free_type);
    tn_cases_release(&runs->crashes);
    tn_excerpts_release(&runs->abandoned);
    free(runs->last_error);
    free(runs->crashed);
    free(runs->crash_count);
    free(runs);
}

const struct tn_excerpts *tn_search_abandoned(const struct tn_search *search)
{
    return &search->runs->abandoned;
}

static bool is_documented(const struct tn_search *search, const struct tn_callable *subject,
                          const char *type)
{
    TN_EACH (struct tn_binding, binding, &search->agenda->requirements)
        if (!binding->mined && binding->clause.kind == TN_CLAUSE_RAISES &&
            tn_binding_holds_for(binding, subject) && tn_find_word(binding->clause.text, type))
            return true;
    return false;
}

static enum tn_tier tier_of(const struct tn_search *search, const struct tn_entry *entry)
{
    const char *origin = tn_json_str(entry->error, "origin", "");
    const char *type = tn_json_str(entry->error, "type", "");
    bool is_private = tn_case_is_private(entry->test);
    enum tn_tier tier = TN_TIER_PASSES;
    if (tn_json_bool(entry->record, "spoiled", false) || (is_private && search->spec.no_private) ||
        tn_case_is_avoided(search, entry->test))
        return TN_TIER_UNFIT;
    /* An invalid case may test a deliberate `raise`, and nothing else. */
    if (entry->grading.grade == TN_GRADE_INVALID && (!entry->error || entry->grading.early))
        return TN_TIER_UNFIT;
    if (!entry->error)
        return is_private ? TN_TIER_PRIVATE : tier;
    bool slip = tn_has_any_word(type, "AttributeError NameError ImportError ModuleNotFoundError "
                                      "RecursionError MemoryError KeyboardInterrupt");
    if (tn_equal(origin, "target") || is_documented(search, tn_case_subject(entry->test), type))
        tier = TN_TIER_RAISES;
    else if (tn_equal(origin, "package") && !slip && tn_json_bool(entry->error, "through", false))
        tier = TN_TIER_LIBRARY_RAISES;
    else
        return TN_TIER_UNFIT;
    return is_private ? tier + TN_TIER_PRIVATE : tier;
}

static void give_up(struct tn_search *search, struct tn_job *job, const char *why)
{
    const struct tn_callable *subject = tn_case_subject(job->test);
    if (!subject)
        return;
    struct tn_runs *runs = search->runs;
    char *call = tn_node_text(tn_case_last(job->test)->value);
    if (runs->abandoned.len < MAX_ABANDONED && !tn_equal(runs->last_error[subject->index], why))
        tn_excerpts_push(&runs->abandoned, subject->line, call, why);
    free(call);
    tn_set_string(&runs->last_error[subject->index], why);
    if (job->end == TN_END_CRASHED && !runs->crashed[subject->index] &&
        !tn_case_is_private(job->test)) {
        runs->crashed[subject->index] = true;
        TN_PUSH(&runs->crashes, tn_case_copy(job->test));
    }
}

static bool was_given_up(struct tn_search *search, struct tn_job *job)
{
    const char *abandoned = tn_json_str(job->record, "abandoned", NULL);
    const char *effect = tn_json_str(job->record, "effect", NULL);
    bool slow = tn_equal(abandoned, "slow") || job->end == TN_END_TIMEOUT;
    search->stats.timeouts += slow;
    search->stats.crashes += job->end == TN_END_CRASHED;
    /* A job is held to valid calls once it has crashed. */
    const struct tn_callable *subject =
        tn_json_get(job->request, "only_valid") ? tn_case_subject(job->test) : NULL;
    if (subject)
        search->runs->crash_count[subject->index]++;
    if (effect) {
        char *why = tn_format("tried what a test must not: %s", effect);
        give_up(search, job, why);
        free(why);
    } else if (slow || !job->record) {
        give_up(search, job, slow ? "did not end in time" : job->what ? job->what : "did not run");
    }
    return abandoned || effect || !job->record;
}

double tn_operand_distance(const cJSON *left, const cJSON *right)
{
    if (cJSON_IsNumber(left) && cJSON_IsNumber(right))
        return fabs(left->valuedouble - right->valuedouble);
    if (!cJSON_IsString(left) || !cJSON_IsString(right))
        return INFINITY;
    size_t same = 0;
    while (left->valuestring[same] && left->valuestring[same] == right->valuestring[same])
        same++;
    return (double)(TN_MAX(strlen(left->valuestring), strlen(right->valuestring)) - same);
}

/* An ordering whose two sides were equal has been tested at its boundary. */
static void read_hits(const struct tn_source *source, struct tn_entry *entry)
{
    TN_JSON_EACH (hit, tn_json_get(entry->record, "hits"))
        if ((size_t)hit->valueint < source->goals.len)
            TN_PUSH(&entry->hits, hit->valueint);
    TN_JSON_EACH (row, tn_json_get(entry->record, "compared"))
        if (cJSON_GetArraySize(row) == 3 && (size_t)row->child->valueint < source->goals.len &&
            strchr("<>", source->goals.items[row->child->valueint].text[0]) &&
            tn_operand_distance(row->child->next, row->child->next->next) == 0)
            TN_PUSH(&entry->hits, row->child->valueint);
}

struct tn_entry *tn_entry_new(struct tn_search *search, struct tn_job *job)
{
    if (was_given_up(search, job))
        return NULL;
    struct tn_entry *entry = TN_NEW(struct tn_entry);
    *entry =
        (struct tn_entry){1, job->test, job->record, .error = tn_json_get(job->record, "error")};
    job->test = NULL;
    job->record = NULL;
    read_hits(search->source, entry);
    struct tn_case *test = entry->test;
    const cJSON *types = tn_json_get(entry->record, "types");
    size_t failed = entry->error
                        ? tn_case_statement_at(test, (int)tn_json_int(entry->error, "line", 0))
                        : test->statements.len;
    /* A `with` that has bound its name failed on the way out. */
    bool leaving = entry->error && test->statements.items[failed].kind == TN_STATEMENT_ENTER &&
                   tn_json_get(types, test->statements.items[failed].binds.items[0]);
    tn_case_truncate(test, leaving ? SIZE_MAX : failed + 1);
    TN_EACH (struct tn_statement, statement, &test->statements) {
        const char *type =
            statement->binds.len ? tn_json_str(types, statement->binds.items[0], NULL) : NULL;
        statement->type = type ? tn_type_of(search, type) : NULL;
    }
    entry->grading = tn_case_grade(test, entry->record);
    entry->tier = leaving ? TN_TIER_UNFIT : tier_of(search, entry);
    tn_entry_weigh(entry);
    return entry;
}

void tn_entry_weigh(struct tn_entry *entry)
{
    if (!entry)
        return;
    int oddities = tn_case_oddities(entry->test), empties = tn_case_empty_arguments(entry->test);
    entry->has_poor_argument = oddities || empties;
    entry->weight = tn_case_weight(entry->test) + DETOUR_WEIGHT * tn_case_detours(entry->test) +
                    ODDITY_WEIGHT * oddities + EMPTY_WEIGHT * empties +
                    STRAY_WEIGHT * (entry->grading.outside + entry->grading.unusual);
}

void tn_entry_assign(struct tn_entry **slot, struct tn_entry *entry)
{
    struct tn_entry *old = *slot;
    *slot = entry;
    if (entry)
        entry->references++;
    if (!old || --old->references > 0)
        return;
    tn_case_free(old->test);
    cJSON_Delete(old->record);
    TN_VEC_RELEASE(&old->hits);
    free(old);
}

bool tn_entry_reaches(const struct tn_entry *entry, int goal)
{
    TN_EACH (int, hit, &entry->hits)
        if (*hit == goal)
            return true;
    return false;
}
