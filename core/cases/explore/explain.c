/* Why a line or a branch has no test. */
#include "cases/explore/corpus.h"

#include "cases/run/agenda.h"

static const char *need_in(const struct tn_search *search, const char *text)
{
    char *words = tn_lower(tn_replace(text, "_", " "));
    const char *reason = NULL;
    TN_EACH (const struct tn_yaml *, need, &search->recipes.needs)
        if (!reason && tn_has_any_word(words, tn_yaml_str(*need, "words", "")))
            reason = tn_yaml_str(*need, "reason", "");
    free(words);
    return reason;
}

/* What a message quotes is mostly the input, which the search made up from the source's words. */
static const char *need_in_message(const struct tn_search *search, const char *message)
{
    struct tn_buf own = {0};
    tn_buf_putc(&own, ' ');
    for (const char *at = message; *at;) {
        if ((*at == '"' || *at == '\'') && !tn_is_word_char(own.data[own.len - 1]))
            at = tn_skip_string(at);
        else
            tn_buf_putc(&own, *at++);
    }
    const char *reason = need_in(search, own.data);
    tn_buf_release(&own);
    return reason;
}

static char *explain_guard(const struct tn_goal *goal)
{
    if (goal->kind == TN_GOAL_TRUE)
        return tn_format("guard not solved: %s", goal->text);
    if (tn_starts_with(goal->text, "not ") && !tn_has_any_word(goal->text, "and or if"))
        return tn_format("guard not solved: %s", goal->text + strlen("not "));
    return tn_format("guard not solved: not (%s)", goal->text);
}

static char *explain_failure(const struct tn_search *search, const struct tn_entry *entry,
                             const char *lead)
{
    const char *message = tn_json_str(entry->error, "message", "");
    const char *need = need_in_message(search, message);
    if (need)
        return tn_strdup(need);
    if (entry->error)
        return tn_format("%s %s: %.*s", lead, tn_json_str(entry->error, "type", ""),
                         (int)TN_MIN(strcspn(message, "\n"), 80), message);
    return tn_strdup("the statement in front of it never went on");
}

static char *explain_invalid(const struct tn_entry *entry)
{
    const char *key = ":";
    TN_JSON_EACH (stray, tn_json_get(entry->record, "strays"))
        key = tn_json_bool(stray, "firm", false) ? tn_json_str(stray, "key", key) : key;
    int len = (int)strcspn(key, ":");
    return tn_format("reached only by invalid calls: %s is outside its domain in %.*s",
                     key + len + (key[len] != '\0'), len, key);
}

static char *explain_reached(const struct tn_search *search, const struct tn_entry *best)
{
    if (search->spec.no_private && tn_case_is_private(best->test))
        return tn_strdup("reached only through a private name");
    if (tn_case_is_avoided(search, best->test))
        return tn_strdup("reached only by a call that you rejected");
    if (tn_json_bool(best->record, "spoiled", false))
        return tn_strdup("reached only by calls that change global state for good");
    if (best->tier == TN_TIER_UNFIT && best->grading.grade == TN_GRADE_INVALID)
        return explain_invalid(best);
    if (best->tier == TN_TIER_UNFIT)
        return explain_failure(search, best, "reached only by calls that fail by accident, with");
    return tn_strdup(
        "reached only by calls that do not do the same twice, or show nothing to assert");
}

/* A test may get where no case of this search did: an example, a model's, or an earlier run's. */
static bool is_reached(const struct tn_search *search, size_t goal)
{
    return search->corpus->progress[goal].best || search->corpus->progress[goal].tested;
}

void tn_search_note_reached(struct tn_search *search, int line)
{
    size_t goal = tn_goal_at(search->source, line, 0);
    /* A statement that ran has the goals on its way behind it. */
    for (int at = goal == SIZE_MAX ? -1 : (int)goal;
         at >= 0 && !search->corpus->progress[at].tested;
         at = search->source->goals.items[at].before)
        search->corpus->progress[at].tested = true;
}

/* The first goal on the way that nothing reached. Past an `if` or a loop, that is
 * the way out of it. */
static const struct tn_goal *first_missed(const struct tn_search *search, size_t index)
{
    const struct tn_goal *goals = search->source->goals.items, *goal = &goals[index];
    while (goal->before >= 0 && !is_reached(search, (size_t)goal->before))
        goal = &goals[goal->before];
    if (goal->before < 0 || goal->kind > TN_GOAL_RAISE)
        return goal;
    for (const struct tn_goal *way = &goals[goal->before]; way < goal; way++)
        if (way->before == goal->before && way->to == 0 &&
            !is_reached(search, (size_t)(way - goals)) &&
            (way->kind == TN_GOAL_FALSE || way->kind == TN_GOAL_DONE))
            return way;
    return goal;
}

char *tn_search_explain(const struct tn_search *search, int from, int to)
{
    size_t index = tn_goal_at(search->source, from, to);
    const struct tn_callable *callable = index == SIZE_MAX
                                             ? tn_facts_at_line(search->facts, from)
                                             : search->source->goals.items[index].callable;
    if (index == SIZE_MAX || !callable)
        return tn_strdup(callable && callable->kind != TN_CALLABLE_CLASS
                             ? "inside an expression that no call evaluated"
                             : "decided when the module is imported");
    const char *refusal = tn_reach_refusal(&search->facts->reach, callable->name);
    if (refusal)
        return tn_strdup(refusal);
    if (search->agenda->skipped[callable->index] || !callable->in_scope)
        return tn_strdup(search->agenda->skipped[callable->index] ? "skipped by a requirement"
                                                                  : "outside the target");
    for (int at = (int)index; at >= 0; at = search->source->goals.items[at].before)
        if (search->corpus->progress[at].is_dead)
            return tn_format("no valid input reaches it: it is proved that `%s` is never %s there",
                             search->source->goals.items[at].text,
                             search->source->goals.items[at].kind == TN_GOAL_TRUE ? "true"
                                                                                  : "false");
    if (search->corpus->progress[index].best)
        return explain_reached(search, search->corpus->progress[index].best);
    const struct tn_goal *goal = first_missed(search, index);
    const char *need = goal->before < 0 && search->runs->last_error[callable->index]
                           ? need_in_message(search, search->runs->last_error[callable->index])
                           : need_in(search, goal->text);
    if (need)
        return tn_strdup(need);
    if (goal->before < 0)
        return callable->is_private && search->spec.no_private
                   ? tn_strdup("private, and no public call gets there")
                   : tn_format("no call got into %s%s%s", callable->name,
                               search->runs->last_error[callable->index] ? ": " : "",
                               search->runs->last_error[callable->index]
                                   ? search->runs->last_error[callable->index]
                                   : "");
    if (goal->kind == TN_GOAL_EXCEPT)
        return tn_format("nothing raised %s", goal->text);
    if (goal->kind == TN_GOAL_LOOP || goal->kind == TN_GOAL_DONE)
        return tn_format("the loop over %s never %s", goal->text,
                         goal->kind == TN_GOAL_LOOP ? "ran" : "ended");
    if (tn_goal_is_branch(goal))
        return explain_guard(goal);
    const struct tn_entry *nearest = search->corpus->progress[goal->before].best;
    return nearest ? explain_failure(search, nearest, "every call stopped earlier, with")
                   : tn_strdup("the statement in front of it never went on");
}
