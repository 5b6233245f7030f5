/* Learns from each case that has run, and keeps the best one for each goal. */
#include "cases/generate/build.h"

#include "base/hash.h"

#include <ctype.h>

enum { POOL_SIZE = 12, MAX_POOLED_WEIGHT = 160, MAX_HEARD = 64 };

void tn_cases_release(struct tn_cases *cases)
{
    TN_EACH (struct tn_case *, test, cases)
        tn_case_free(*test);
    TN_VEC_RELEASE(cases);
}

const struct tn_case *tn_pool_draw(struct tn_search *search, const char *key)
{
    const struct tn_cases *pool = tn_map_get(&search->pools, key);
    return pool && pool->len ? TN_PICK(search, pool) : NULL;
}

static void pool_add(struct tn_search *search, const char *key, const struct tn_case *test,
                     size_t count, const struct tn_node *value)
{
    struct tn_case *slice = tn_case_slice(test, count, value, false);
    if (tn_case_weight(slice) > MAX_POOLED_WEIGHT) {
        tn_case_free(slice);
        return;
    }
    struct tn_cases *pool = tn_map_get(&search->pools, key);
    if (!pool)
        tn_map_put(&search->pools, key, pool = TN_NEW(struct tn_cases));
    if (pool->len == POOL_SIZE) {
        /* Of two, the longer one goes, so that the pool does not grow ever more elaborate. */
        size_t a = TN_BELOW(search, POOL_SIZE);
        size_t b = TN_BELOW(search, POOL_SIZE);
        a = tn_case_weight(pool->items[a]) > tn_case_weight(pool->items[b]) ? a : b;
        tn_case_free(pool->items[a]);
        TN_REMOVE(pool, a);
    }
    TN_PUSH(pool, slice);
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
                pool_add(search, key, test,
                         argument->kind == TN_NODE_NAME ? i + TN_CHANCE(search, 0.5) : i, argument);
            free(key);
        }
        if (!statement->type || statement->type->plain || statement->kind != TN_STATEMENT_ASSIGN)
            continue;
        struct tn_node name = {TN_NODE_NAME, statement->binds.items[0]};
        TN_EACH (char *, type, &statement->type->names)
            if (isupper((unsigned char)(*type)[strspn(*type, "_")]) || statement->type->methods.len)
                pool_add(search, *type, test, TN_CHANCE(search, 0.5) ? count : i + 1, &name);
    }
}

enum tn_tier tn_corpus_tier(const struct tn_search *search, size_t goal)
{
    const struct tn_entry *best = search->progress[goal].best;
    return !best ? TN_TIER_UNREACHED : best->refused ? TN_TIER_UNFIT : best->tier;
}

static void credit_arms(struct tn_node *node, double win)
{
    if (node->arm && node->slot && node->arm <= node->slot->arms.len) {
        node->slot->arms.items[node->arm - 1].tries++;
        node->slot->arms.items[node->arm - 1].wins += win;
    }
    node->arm = 0;
    TN_EACH (struct tn_node *, child, &node->children)
        credit_arms(*child, win);
}

static void hear(struct tn_search *search, const char *text)
{
    if (strlen(text) > 40 || strpbrk(text, "/~") || tn_strvec_has(&search->heard, text))
        return;
    if (search->heard.len < MAX_HEARD)
        tn_strvec_push(&search->heard, text);
    else
        tn_set_string(&TN_PICK(search, &search->heard), text);
}

static void weigh_comparisons(struct tn_search *search, struct tn_entry *entry)
{
    TN_JSON_EACH (row, tn_json_get(entry->record, "compared")) {
        if (cJSON_GetArraySize(row) != 3 ||
            (size_t)row->child->valueint >= search->source->goals.len)
            continue;
        const cJSON *left = row->child->next;
        struct tn_progress *progress = &search->progress[row->child->valueint];
        double distance = tn_operand_distance(left, left->next);
        if (!progress->nearest && cJSON_IsString(left))
            hear(search, left->valuestring);
        if (!progress->nearest || distance < progress->distance) {
            tn_entry_assign(&progress->nearest, entry);
            progress->distance = distance;
        }
    }
}

/* True if it is the first of its tier for some goal. */
static bool compete(struct tn_search *search, struct tn_entry *entry)
{
    bool gained = false;
    bool wander = TN_CHANCE(search, 0.15) && entry->weight < 400;
    TN_EACH (int, hit, &entry->hits) {
        struct tn_progress *progress = &search->progress[*hit];
        enum tn_tier held = tn_corpus_tier(search, (size_t)*hit);
        if (entry->tier < held && (!progress->best || !progress->best->refused)) {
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
    return tn_set_add(&search->failures, hash);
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
        if (search->learned.len < 200 && !subject->is_private)
            TN_PUSH(&search->learned,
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
    while (count-- > 0 && search->queue.len < 512) {
        struct tn_case *changed = tn_mutate(search, entry, NULL);
        TN_PUSH(&search->queue, changed);
    }
}

static void note_subject(struct tn_search *search, struct tn_entry *entry,
                         const struct tn_callable *subject)
{
    struct tn_subject_state *state = &search->subjects[subject->index];
    if (entry->error) {
        if (!is_new_failure(search, entry, subject))
            return;
        free(state->last_error);
        const char *message = tn_json_str(entry->error, "message", "");
        state->last_error = tn_format("%s: %.*s", tn_json_str(entry->error, "type", ""),
                                      (int)TN_MIN(strcspn(message, "\n"), 100), message);
        learn_from_error(search, entry, subject);
        follow_up(search, entry, state->accepted ? 0 : 3);
    } else if (tn_case_last(entry->test)->value->callee == subject) {
        state->returns = tn_case_last(entry->test)->type;
        if (!entry->hits.len) /* a generator or a coroutine that has yet to be started */
            return;
        if (!state->accepted || entry->tier < state->accepted->tier ||
            (entry->tier == state->accepted->tier && entry->weight < state->accepted->weight + 8))
            tn_entry_assign(&state->accepted, entry);
    }
}

void tn_corpus_absorb(struct tn_search *search, struct tn_job *job)
{
    struct tn_entry *entry = tn_entry_new(search, job);
    if (!entry)
        return;
    struct tn_case *test = entry->test;
    TN_EACH (struct tn_statement, statement, &test->statements)
        credit_arms(statement->value, !entry->error || statement != tn_case_last(test));
    weigh_comparisons(search, entry);
    bool gained = compete(search, entry);
    if (gained)
        tn_case_bind(search, test);
    const struct tn_callable *subject = tn_case_subject(test);
    if (subject)
        note_subject(search, entry, subject);
    if (entry->tier != TN_TIER_UNFIT ? gained || TN_CHANCE(search, 0.03) : gained && entry->error)
        fill_pools(search, entry);
    if (gained) {
        search->last_gain = search->stats.calls;
        follow_up(search, entry, 4);
    }
    if (gained && entry->error && test->statements.len > 1) {
        struct tn_case *start = tn_case_copy(test);
        tn_case_truncate(start, start->statements.len - 1);
        TN_PUSH(&search->queue, start);
    }
    tn_entry_assign(&entry, NULL);
}

void tn_corpus_restart(struct tn_search *search)
{
    for (size_t i = 0; i < search->source->goals.len; i++) {
        struct tn_progress *progress = &search->progress[i];
        if (progress->best && progress->best->references == 1)
            TN_PUSH(&search->queue, tn_case_copy(progress->best->test));
        tn_entry_assign(&progress->recent, NULL);
        tn_entry_assign(&progress->nearest, NULL);
        tn_entry_assign(&progress->best, NULL);
        *progress = (struct tn_progress){.leads_on = progress->leads_on};
    }
    for (size_t i = 0; i < search->facts->callables.len; i++)
        tn_entry_assign(&search->subjects[i].accepted, NULL);
    tn_set_release(&search->tried);
}
