/* Which callable answers for a case, and which of its changed lines the case ran. */
#include "compare/seeker.h"

void tn_inquiry_release(struct tn_inquiry *inquiry)
{
    TN_EACH (struct tn_parent, parent, &inquiry->parents)
        tn_entry_assign(&parent->entry, NULL);
    TN_VEC_RELEASE(&inquiry->parents);
    TN_VEC_RELEASE(&inquiry->lines);
    tn_strvec_release(&inquiry->literals);
    tn_case_free(inquiry->witness);
    tn_case_free(inquiry->unsteady);
    tn_judgement_release(&inquiry->judgement);
    free(inquiry->last_error);
    tn_cases_release(&inquiry->doubts);
    tn_set_release(&inquiry->novelties);
}

size_t tn_inquiry_lines(const struct tn_inquiry *inquiry, size_t *reached)
{
    size_t total = 0;
    *reached = 0;
    TN_EACH (const struct tn_awaited_line, line, &inquiry->lines) {
        total += line->counts;
        *reached += line->counts && line->reached;
    }
    return total;
}

struct tn_asked tn_asked_by(const struct tn_seeker *seeker, const struct tn_case *test,
                            size_t count)
{
    struct tn_asked asked = {0};
    for (size_t i = 0; i < TN_MIN(count, test->statements.len); i++) {
        struct tn_nodes nodes = {0};
        tn_node_collect(test->statements.items[i].value, &nodes);
        for (size_t j = nodes.len; j-- > 0;)
            EACH_INQUIRY (inquiry, seeker) {
                if (inquiry->callable != nodes.items[j]->callee)
                    continue;
                TN_PUSH(&asked.all, inquiry);
                if (inquiry->sure || !asked.last || !asked.last->sure)
                    asked.last = inquiry;
            }
        TN_VEC_RELEASE(&nodes);
    }
    return asked;
}

struct tn_inquiry *tn_blamed(const struct tn_seeker *seeker, const struct tn_case *test,
                             const struct tn_judgement *judgement)
{
    struct tn_asked asked = tn_asked_by(seeker, test, judgement->statements);
    const struct tn_strvec *binds = &tn_case_last(test)->binds;
    const char *seen = judgement->difference.seen;
    bool in_result = !seen || tn_strvec_has(binds, seen);
    struct tn_inquiry *inquiry = asked.last && !asked.last->witness ? asked.last : NULL;
    TN_EACH (struct tn_inquiry *, each, &asked.all)
        if ((*each)->witness && ((*each)->callable->kind != TN_CALLABLE_CLASS || !in_result))
            inquiry = NULL;
    TN_VEC_RELEASE(&asked.all);
    return inquiry;
}

static bool ran_within(const cJSON *record, size_t file, int first, int last)
{
    TN_JSON_EACH (line, tn_json_get(record, "lines"))
        if ((uint64_t)line->valuedouble >= tn_line_id(file, first) &&
            (uint64_t)line->valuedouble <= tn_line_id(file, last))
            return true;
    return false;
}

bool tn_change_ran(const struct tn_changed_line *change, const cJSON *record)
{
    return !change->runs || ran_within(record, change->file->index, change->line, change->last);
}

bool tn_mark_lines(struct tn_inquiry *inquiry, const cJSON *const records[TN_SIDES])
{
    bool any = false;
    TN_EACH (struct tn_awaited_line, line, &inquiry->lines) {
        const struct tn_changed_line *change = line->change;
        const cJSON *record = records[change->side];
        bool ran = tn_change_ran(change, record);
        line->counts =
            line->counts || (change->body_line && ran_within(record, change->file->index,
                                                             change->body_line, change->body_last));
        line->reached |= ran;
        any |= ran && change->runs;
    }
    return any;
}
