#include "compare/answer.h"

tn_rc tn_take_proposed_inputs(const struct tn_comparison *comparison, struct tn_subject *subject,
                              struct tn_search *search, const char *other, struct tn_err *err)
{
    struct tn_stated_list stated = {0};
    const struct tn_claim_source *model = &comparison->model;
    tn_rc rc =
        model->ask ? model->ask(model->self, subject, search->facts, other, &stated, err) : TN_OK;
    TN_EACH (const struct tn_stated, each, &stated.clauses) {
        if (rc == TN_OK && each->clause.kind == TN_CLAUSE_EXAMPLE)
            rc = tn_search_seed(search, each->clause.text, err);
        rc = rc == TN_EINPUT ? TN_OK : rc;
    }
    tn_stated_list_release(&stated);
    return rc;
}
