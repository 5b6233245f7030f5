/* A case that stems from an example may end in `"1.2" in Specifier("~=1.0")`. It tests
 * `__contains__`, though the only call that its tree knows of is the constructor's. */
#include "write/trial.h"

#include "cases/run/agenda.h"

static const char *method_called(const struct tn_node *node)
{
    static const char *const operators[][2] = {
        {" in ", "__contains__"}, {" == ", "__eq__"}, {" != ", "__eq__"},   {" & ", "__and__"},
        {" | ", "__or__"},        {" + ", "__add__"}, {" - ", "__sub__"},   {" * ", "__mul__"},
        {" < ", "__lt__"},        {" > ", "__gt__"},  {" @ ", "__matmul__"}};
    if (node->kind == TN_NODE_METHOD)
        return node->text;
    if (node->kind != TN_NODE_FORM)
        return NULL;
    if (tn_starts_with(node->text, TN_MARK "."))
        return node->text + 2;
    for (size_t i = 0; i < TN_COUNT(operators); i++)
        if (strstr(node->text, operators[i][0]))
            return operators[i][1];
    return NULL;
}

void tn_trial_find_subject(const struct tn_search *search, struct tn_trial *trial)
{
    if (trial->dropped || trial->is_example || trial->suspicion ||
        trial->subject->kind != TN_CALLABLE_CLASS)
        return;
    const struct tn_callable *found = NULL;
    struct tn_nodes nodes = {0};
    tn_node_collect(tn_case_last(trial->test)->value, &nodes);
    for (size_t i = 0; !found && i < nodes.len && !nodes.items[i]->callee; i++) {
        const char *name = method_called(nodes.items[i]);
        TN_EACH (const int, hit, &trial->hits) {
            const struct tn_callable *ran = search->source->goals.items[*hit].callable;
            if (ran && ran->owner == trial->subject && !ran->is_private &&
                tn_equal(tn_callable_leaf(ran), name) && search->agenda->wanted[ran->index])
                found = ran;
        }
    }
    trial->subject = found ? found : trial->subject;
    TN_VEC_RELEASE(&nodes);
}
