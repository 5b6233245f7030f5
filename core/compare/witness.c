/* From a case that seems to differ to the smallest one that surely does. */
#include "compare/seeker.h"

#include "cases/generate/build.h"
#include "cases/run/value.h"
#include "cases/shrink/shrink.h"

enum { CLOSE_LOOK_COST = 8 /* in attempts */, SHRINKING_CALLS = 150 };
#define SHRINKING_SECONDS 1.0

struct witness_shrinking {
    struct tn_seeker *seeker;
    struct tn_grading grading;
    bool at_last;
};

static tn_rc still_differs(void *context, struct tn_shrink_attempt *attempts, size_t count,
                           struct tn_err *err)
{
    const struct witness_shrinking *shrinking = context;
    struct tn_seeker *seeker = shrinking->seeker;
    bool found = false;
    for (struct tn_shrink_attempt *attempt = attempts; attempt < attempts + count; attempt++) {
        struct tn_judgement judgement = {0};
        tn_rc rc = TN_OK;
        if (!found && attempt->run && !tn_budget_spent(seeker->search, seeker->budget))
            rc = tn_judge_closely(seeker->sides, attempt->run->test, shrinking->at_last, &judgement,
                                  err);
        attempt->holds = judgement.likeness == TN_DIFFERENT && !judgement.hangs &&
                         tn_grading_is_no_worse(judgement.grading, shrinking->grading) &&
                         tn_blamed(seeker, attempt->run->test, &judgement);
        found |= attempt->holds;
        tn_judgement_release(&judgement);
        TN_TRY(rc);
    }
    return TN_OK;
}

static tn_rc shrink(struct tn_seeker *seeker, struct tn_case *test, struct tn_grading grading,
                    bool at_last, struct tn_err *err)
{
    struct tn_search *search = seeker->search;
    struct tn_seeker own = *seeker;
    own.budget = (struct tn_budget){tn_host_now(search->spec.host) + SHRINKING_SECONDS,
                                    search->timed ? 0 : search->stats.calls + SHRINKING_CALLS};
    struct witness_shrinking shrinking = {&own, grading, at_last};
    struct tn_shrink_predicate predicate = {&shrinking, TN_SHRINK_MINIMAL, NULL, still_differs};
    return tn_shrink_cases(search, &test, 1, &predicate, own.budget, err);
}

/* A number or a string that an earlier call gave reads better as itself. */
static struct tn_case *with_results_written_out(const struct tn_case *test, const cJSON *record)
{
    struct tn_case *copy = tn_case_copy(test);
    struct tn_sites sites = {0};
    tn_sites_collect(copy, &sites);
    TN_EACH (struct tn_site, site, &sites) {
        const cJSON *value = tn_json_get(tn_json_get(record, "seen"), site->node->text);
        struct tn_buf text = {0};
        if (site->node->kind == TN_NODE_NAME && tn_value_is_literal(value))
            tn_value_put(&text, value, false);
        struct tn_node *literal = text.len ? tn_node_literal(text.data) : NULL;
        if (literal)
            tn_node_become_take(site->node, literal);
        tn_buf_release(&text);
    }
    TN_VEC_RELEASE(&sites);
    return copy;
}

/* Takes the other case in place of *test, if it differs too. */
static tn_rc prefer_take(struct tn_seeker *seeker, struct tn_case **test, struct tn_case *other,
                         bool at_last, struct tn_err *err)
{
    struct tn_judgement judgement = {0};
    bool may = other->statements.len > 1;
    tn_rc rc = may ? tn_judge_closely(seeker->sides, other, at_last, &judgement, err) : TN_OK;
    bool better = judgement.likeness == TN_DIFFERENT && !judgement.hangs;
    tn_case_free(better ? *test : other);
    *test = better ? other : *test;
    tn_judgement_release(&judgement);
    return rc;
}

/* A difference that a new process does not show may come from what the call itself leaves behind,
 * as in a default argument. */
static tn_rc confirm(struct tn_seeker *seeker, struct tn_case *test, bool at_last,
                     struct tn_judgement *out, struct tn_err *err)
{
    TN_TRY(tn_judge_finally(seeker->sides, test, at_last, out, err));
    if (out->likeness != TN_ALIKE || tn_case_last(test)->kind != TN_STATEMENT_ASSIGN)
        return TN_OK;
    struct tn_builder builder = {seeker->search, test, test->statements.len};
    tn_build_statement_take(&builder, tn_node_copy(tn_case_last(test)->value));
    tn_judgement_release(out);
    return tn_judge_finally(seeker->sides, test, at_last, out, err);
}

/* Whether a case calls nothing of the target's but that callable, or its class. */
static bool is_only_about(const struct tn_case *test, const struct tn_callable *callable)
{
    struct tn_nodes nodes = {0};
    bool only = true;
    tn_case_collect(test, &nodes);
    TN_EACH (struct tn_node *, node, &nodes) {
        const struct tn_callable *callee = (*node)->callee;
        only &= !callee || callee == callable || callee->kind != TN_CALLABLE_FUNCTION;
    }
    TN_VEC_RELEASE(&nodes);
    return only;
}

/* Of several edited methods, the one that shows a difference need not be the one that made it. */
static tn_rc shift_blame(struct tn_seeker *seeker, const struct tn_case *test,
                         struct tn_inquiry **inquiry, struct tn_err *err)
{
    size_t count = 0;
    if (!(*inquiry)->callable->owner || test->statements.len < 3)
        return TN_OK;
    TN_TRY(tn_find_parting(seeker->sides, test, &count, err));
    struct tn_asked asked = tn_asked_by(seeker, test, count);
    if (asked.last && asked.last->callable->owner && !asked.last->witness &&
        asked.last->callable == test->statements.items[count - 1].value->callee)
        *inquiry = asked.last;
    TN_VEC_RELEASE(&asked.all);
    return TN_OK;
}

tn_rc tn_pursue_take(struct tn_seeker *seeker, struct tn_inquiry *inquiry, struct tn_case *test,
                     bool at_last, struct tn_err *err)
{
    struct tn_judgement judgement;
    tn_rc rc = tn_judge_closely(seeker->sides, test, at_last, &judgement, err);
    inquiry->attempts += CLOSE_LOOK_COST;
    if (rc == TN_OK && judgement.likeness == TN_DIFFERENT && !judgement.hangs) {
        struct tn_grading grading = judgement.grading;
        rc = prefer_take(seeker, &test, with_results_written_out(test, judgement.records[TN_OLD]),
                         at_last, err);
        tn_judgement_release(&judgement);
        rc = rc == TN_OK ? shrink(seeker, test, grading, at_last, err) : rc;
        rc = rc == TN_OK ? confirm(seeker, test, at_last, &judgement, err) : rc;
        inquiry->refuted += judgement.likeness != TN_DIFFERENT;
    }
    if (judgement.likeness == TN_UNSTEADY && !inquiry->unsteady &&
        is_only_about(test, inquiry->callable))
        inquiry->unsteady = tn_case_copy(test);
    inquiry = judgement.likeness == TN_DIFFERENT ? tn_blamed(seeker, test, &judgement) : NULL;
    rc = rc == TN_OK && inquiry ? shift_blame(seeker, test, &inquiry, err) : rc;
    if (rc != TN_OK || !inquiry) {
        tn_judgement_release(&judgement);
        tn_case_free(test);
        return rc;
    }
    tn_mark_lines(inquiry, (const cJSON *const *)judgement.records);
    inquiry->witness = test;
    inquiry->judgement = judgement;
    inquiry->cases += !inquiry->cases;
    inquiry->settled = true;
    return TN_OK;
}
