/* Learns from each case that has run, and keeps the best one for each goal. */
#include "cases/generate/build.h"

#include "base/hash.h"
#include "cases/explore/corpus.h"
#include "cases/explore/guards.h"
#include "cases/generate/scope.h"
#include "cases/generate/stock.h"
#include "cases/run/agenda.h"

#include <ctype.h>

enum { SHORT_QUEUE = 24 };

struct tn_corpus *tn_corpus_new(const struct tn_facts *facts)
{
    struct tn_corpus *corpus = TN_NEW(struct tn_corpus);
    corpus->progress = tn_alloc(facts->source->goals.len, sizeof *corpus->progress);
    corpus->solver = tn_solver_new();
    corpus->effort = tn_alloc(facts->callables.len, sizeof *corpus->effort);
    corpus->reached = tn_alloc(facts->callables.len + facts->foreign.len, sizeof *corpus->reached);
    TN_EACH (struct tn_goal, goal, &facts->source->goals)
        if (goal->before >= 0 && tn_goal_is_counted(goal))
            corpus->progress[goal->before].leads_on = true;
    TN_EACH (char *, library, &facts->libraries)
        corpus->handles_paths |= tn_has_any_word(
            *library, "os pathlib shutil glob io tempfile subprocess tensorflow torch h5py");
    return corpus;
}

static void forget(struct tn_progress *progress)
{
    tn_entry_assign(&progress->recent, NULL);
    tn_entry_assign(&progress->nearest, NULL);
    tn_entry_assign(&progress->best, NULL);
    *progress = (struct tn_progress){.leads_on = progress->leads_on, .is_dead = progress->is_dead};
}

void tn_corpus_free(struct tn_corpus *corpus, const struct tn_facts *facts)
{
    for (size_t i = 0; i < facts->source->goals.len; i++)
        forget(&corpus->progress[i]);
    for (size_t i = 0; i < facts->callables.len + facts->foreign.len; i++)
        tn_set_release(&corpus->reached[i]);
    free(corpus->reached);
    tn_cases_release(&corpus->queue);
    tn_set_release(&corpus->failures);
    tn_set_release(&corpus->tried);
    tn_set_release(&corpus->bulky);
    tn_constraints_release(&corpus->learned);
    tn_solver_free(corpus->solver);
    cJSON_Delete(corpus->remembered);
    free(corpus->progress);
    free(corpus->effort);
    free(corpus);
}

/* Keeps the objects that a case made, and the arguments that were accepted. */
static void fill_pools(struct tn_search *search, const struct tn_entry *entry)
{
    const struct tn_case *test = entry->test;
    size_t count = test->statements.len - (entry->error != NULL);
    for (size_t i = 0; i < count; i++) {
        const struct tn_statement *statement = &test->statements.items[i];
        for (size_t j = 1; statement->value->callee && j < statement->value->children.len; j++) {
            const struct tn_node *argument = statement->value->children.items[j];
            char *key = argument->slot ? tn_format("=%s", argument->slot->name) : NULL;
            if (key)
                tn_pool_add(search, key, test,
                            argument->kind == TN_NODE_NAME ? i + TN_CHANCE(search, 0.5) : i,
                            argument);
            free(key);
        }
        if (!statement->type || statement->type->plain || statement->kind != TN_STATEMENT_ASSIGN)
            continue;
        struct tn_node name = {TN_NODE_NAME, statement->binds.items[0]};
        TN_EACH (char *, type, &statement->type->names)
            if (isupper((unsigned char)(*type)[strspn(*type, "_")]) || statement->type->methods.len)
                tn_pool_add(search, *type, test, TN_CHANCE(search, 0.5) ? count : i + 1, &name);
    }
}

enum tn_tier tn_corpus_tier(const struct tn_search *search, size_t goal)
{
    const struct tn_entry *best = search->corpus->progress[goal].best;
    return !best ? TN_TIER_UNREACHED : best->refused ? TN_TIER_UNFIT : best->tier;
}

static void credit_arms(struct tn_node *node, const cJSON *record, double win)
{
    if (node->arm && node->slot && node->arm <= node->slot->arms.len) {
        node->slot->arms.items[node->arm - 1].tries++;
        node->slot->arms.items[node->arm - 1].wins += win;
    }
    node->arm = 0;
    for (size_t i = 0; i < node->children.len; i++)
        credit_arms(node->children.items[i], record, tn_argument_strays(node, i, record) ? 0 : win);
}

static void weigh_comparisons(struct tn_search *search, struct tn_entry *entry)
{
    TN_JSON_EACH (row, tn_json_get(entry->record, "compared")) {
        if (cJSON_GetArraySize(row) != 3 ||
            (size_t)row->child->valueint >= search->source->goals.len)
            continue;
        const cJSON *left = row->child->next;
        struct tn_progress *progress = &search->corpus->progress[row->child->valueint];
        double distance = tn_operand_distance(left, left->next);
        if (!progress->nearest && cJSON_IsString(left))
            tn_stock_hear(search, left->valuestring);
        if (!progress->nearest || distance < progress->distance) {
            tn_entry_assign(&progress->nearest, entry);
            progress->distance = distance;
        }
    }
}

/* True if it is the first of its tier for some goal, or keeps to the domains better. */
static bool compete(struct tn_search *search, struct tn_entry *entry)
{
    bool gained = false;
    bool wander = TN_CHANCE(search, 0.15) && entry->weight < 400;
    TN_EACH (int, hit, &entry->hits) {
        struct tn_progress *progress = &search->corpus->progress[*hit];
        enum tn_tier held = tn_corpus_tier(search, (size_t)*hit);
        bool sounder = entry->tier == held &&
                       !tn_grading_is_no_worse(progress->best->grading, entry->grading) &&
                       tn_json_get(progress->best->record, "strays") &&
                       entry->weight < progress->best->weight;
        if ((entry->tier < held || sounder) && (!progress->best || !progress->best->refused)) {
            gained = true;
            progress->effort = 0;
        }
        if (entry->tier < held || (entry->tier == held && entry->weight < progress->best->weight))
            tn_entry_assign(&progress->best, entry);
        else if (wander && (entry->tier <= held + 1 || TN_CHANCE(search, 0.1)))
            tn_entry_assign(&progress->recent, entry);
    }
    return gained;
}

/* An error that has not been seen there before is a step forward, even if no line is. */
static bool is_new_failure(struct tn_search *search, const struct tn_entry *entry,
                           const struct tn_callable *subject)
{
    uint64_t hash =
        tn_hash_mix(tn_hash_text(tn_json_str(entry->error, "type", "")), subject->index);
    const char *message = tn_json_str(entry->error, "message", "");
    struct tn_span word;
    for (int count = 0; count < 5 && tn_next_word(&message, &word) && !strchr("'\"", *message);
         count++)
        if (!isdigit((unsigned char)word.data[0]))
            hash = tn_hash_mix(hash, tn_hash_bytes(word.data, word.len));
    return tn_set_add(&search->corpus->failures, hash);
}

static void learn_from_error(struct tn_search *search, const struct tn_entry *entry,
                             const struct tn_callable *subject)
{
    const char *message = tn_json_str(entry->error, "message", "");
    struct tn_strvec quoted = {0};
    tn_quoted_in(message, &quoted);
    TN_EACH (struct tn_parameter, parameter, &subject->parameters) {
        bool telling = quoted.len > 1 || tn_ranks_in(message) || strstr(message, "must");
        if (entry->tier == TN_TIER_UNFIT || !telling || !tn_find_word(message, parameter->name))
            continue;
        struct tn_slot *slot = tn_slot_of(search, subject, parameter);
        for (size_t i = 0; quoted.len > 1 && i < quoted.len; i++)
            tn_slot_add(slot, TN_ARM_CONSTANT, quoted.items[i], 1);
        char *line = tn_strndup(message, TN_MIN(strcspn(message, "\n"), 160));
        char *prose = tn_replace(line, "`", "'");
        if (search->corpus->learned.len < 200 && !subject->is_private)
            TN_PUSH(&search->corpus->learned,
                    (struct tn_constraint){tn_strdup(subject->name), tn_strdup(prose), NULL,
                                           subject->line, "error message"});
        free(prose);
        free(line);
        break;
    }
    tn_strvec_release(&quoted);
}

static void follow_up(struct tn_search *search, const struct tn_entry *entry, size_t count)
{
    while (count-- > 0 && search->corpus->queue.len < 512) {
        struct tn_case *changed = tn_mutate(search, entry, NULL);
        TN_PUSH(&search->corpus->queue, changed);
    }
}

static void note_subject(struct tn_search *search, struct tn_entry *entry,
                         const struct tn_callable *subject)
{
    struct tn_entry **accepted = &search->stock->accepted[subject->index];
    char **last_error = &search->runs->last_error[subject->index];
    if (entry->error) {
        if (!is_new_failure(search, entry, subject))
            return;
        free(*last_error);
        const char *message = tn_json_str(entry->error, "message", "");
        *last_error = tn_format("%s: %.*s", tn_json_str(entry->error, "type", ""),
                                (int)TN_MIN(strcspn(message, "\n"), 100), message);
        learn_from_error(search, entry, subject);
        follow_up(search, entry, *accepted ? 0 : 3);
    } else if (tn_case_last(entry->test)->value->callee == subject) {
        search->stock->returns[subject->index] = tn_case_last(entry->test)->type;
        search->stock->gives_values[subject->index] |=
            tn_case_last(entry->test)->type &&
            !tn_type_is(tn_case_last(entry->test)->type, "NoneType");
        if (!entry->hits.len) /* a generator or a coroutine that has yet to be started */
            return;
        if (!*accepted || entry->tier < (*accepted)->tier ||
            (entry->tier == (*accepted)->tier && entry->weight < (*accepted)->weight + 8))
            tn_entry_assign(accepted, entry);
    }
}

bool tn_cases_may_hold_secrets(const struct tn_search *search)
{
    return search->spec.config && tn_sandbox_passes_variables(search->spec.config);
}

static void announce(const struct tn_search *search, const struct tn_entry *entry,
                     const struct tn_callable *subject)
{
    if (tn_cases_may_hold_secrets(search))
        return;
    struct tn_buf text = {0};
    cJSON *event = cJSON_CreateObject();
    TN_EACH (const struct tn_statement, statement, &entry->test->statements) {
        tn_statement_put(&text, statement, statement != tn_case_last(entry->test), false);
        tn_buf_putc(&text, '\n');
    }
    tn_json_set_str(event, "callable", subject->name);
    tn_json_set_str(event, "text", tn_buf_str(&text));
    tn_json_set_bool(event, "raises", entry->tier == TN_TIER_RAISES);
    tn_host_emit_take(search->spec.host, "case_found", event);
    tn_buf_release(&text);
}

void tn_corpus_absorb(struct tn_search *search, struct tn_job *job)
{
    struct tn_entry *entry = tn_entry_new_weighed(search, job);
    if (!entry)
        return;
    struct tn_case *test = entry->test;
    if (tn_case_bind(search, test)) {
        TN_PUSH(&search->corpus->queue, tn_case_copy(test));
        tn_entry_assign(&entry, NULL);
        return;
    }
    tn_usual_note(search, entry);
    TN_EACH (struct tn_statement, statement, &test->statements)
        credit_arms(statement->value, entry->record,
                    !entry->error || statement != tn_case_last(test));
    weigh_comparisons(search, entry);
    bool gained = compete(search, entry);
    const struct tn_callable *subject = tn_case_subject(test);
    if (subject)
        note_subject(search, entry, subject);
    if (gained && subject && entry->tier <= TN_TIER_RAISES && !tn_json_get(entry->record, "strays"))
        announce(search, entry, subject);
    if (search->observer.see)
        search->observer.see(search->observer.self, entry);
    if (!tn_json_get(entry->record, "strays") &&
        (entry->tier != TN_TIER_UNFIT ? gained || TN_CHANCE(search, 0.03) : gained && entry->error))
        fill_pools(search, entry);
    if (gained) {
        search->corpus->last_gain = search->stats.calls;
        /* While gains come fast, breadth is worth more than a valid twin of each. */
        bool is_idle = search->corpus->queue.len < SHORT_QUEUE;
        follow_up(search, entry, is_idle && tn_json_get(entry->record, "strays") ? 12 : 4);
    }
    bool detours = gained && tn_case_detours(test);
    if (detours && tn_case_last(test)->kind == TN_STATEMENT_ASSIGN) {
        struct tn_case *end =
            tn_case_slice(test, test->statements.len - 1, tn_case_last(test)->value, false);
        char *name = tn_case_fresh_name(end, "result", &search->scope->symbols);
        tn_set_string(&tn_case_last(end)->binds.items[0], name);
        free(name);
        TN_PUSH(&search->corpus->queue, end);
    }
    if (gained && (entry->error || detours) && test->statements.len > 1) {
        struct tn_case *start = tn_case_copy(test);
        tn_case_truncate(start, start->statements.len - 1);
        TN_PUSH(&search->corpus->queue, start);
    }
    tn_entry_assign(&entry, NULL);
}

void tn_corpus_restart(struct tn_search *search)
{
    for (size_t i = 0; i < search->source->goals.len; i++) {
        struct tn_progress *progress = &search->corpus->progress[i];
        if (progress->best && progress->best->references == 1)
            TN_PUSH(&search->corpus->queue, tn_case_copy(progress->best->test));
        forget(progress);
    }
    for (size_t i = 0; i < search->facts->callables.len; i++)
        tn_entry_assign(&search->stock->accepted[i], NULL);
    tn_set_release(&search->corpus->tried);
    tn_agenda_uncover(search);
}

void tn_search_learned(const struct tn_search *search, struct tn_constraints *out)
{
    TN_EACH (struct tn_constraint, learned, &search->corpus->learned)
        TN_PUSH(out, (struct tn_constraint){tn_strdup(learned->callable), tn_strdup(learned->prose),
                                            NULL, learned->line, learned->origin});
}
