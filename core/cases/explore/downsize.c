/* A class whose usual sizes make it slow, such as a network of real width, is tested small. */
#include "cases/generate/build.h"

#include "cases/explore/corpus.h"

enum {
    TINY = 2, /* for every size, so that those that were equal or divided each other still do */
    LARGEST_KEPT = 4,
    LEAST_LARGE = 128,
    BULKY_WEIGHT = 200,
};
#define SLOW_SECONDS 0.04
#define SHARE_KEPT_LARGE 0.02 /* for guards that only large sizes pass */

static long size_of(const char *source)
{
    return source && !source[strspn(source, "0123456789")] ? strtol(source, NULL, 10) : 0;
}

static bool constructs(const struct tn_node *node)
{
    return node->callee && node->callee->line && node->callee->kind == TN_CALLABLE_CLASS;
}

static bool has_large_size(const struct tn_node *call)
{
    TN_EACH (struct tn_parameter, parameter, &call->callee->parameters) {
        const struct tn_node *given = tn_call_argument(call, parameter);
        const char *source = !given                       ? parameter->fallback
                             : given->kind == TN_NODE_INT ? given->text
                                                          : NULL;
        if (size_of(source) >= LEAST_LARGE)
            return true;
    }
    return false;
}

static bool note_bulk(struct tn_search *search, const struct tn_job *job)
{
    bool slow =
        job->end == TN_END_TIMEOUT || tn_json_double(job->record, "seconds", 0) > SLOW_SECONDS;
    if (!search->timed || !slow)
        return false;
    bool bulky = false;
    struct tn_nodes nodes = {0};
    tn_case_bind(search, job->test);
    tn_case_collect(job->test, &nodes);
    TN_EACH (struct tn_node *, node, &nodes)
        if (constructs(*node) && has_large_size(*node)) {
            tn_set_add(&search->corpus->bulky, 1 + (*node)->callee->index);
            bulky = true;
        }
    TN_VEC_RELEASE(&nodes);
    return bulky;
}

struct tn_entry *tn_entry_new_weighed(struct tn_search *search, struct tn_job *job)
{
    bool bulky = note_bulk(search, job);
    struct tn_entry *entry = tn_entry_new(search, job);
    if (entry && bulky) {
        entry->bulky = true;
        entry->weight += BULKY_WEIGHT;
    }
    return entry;
}

static void override_defaults(struct tn_search *search, struct tn_node *call)
{
    TN_EACH (struct tn_parameter, parameter, &call->callee->parameters) {
        if (size_of(parameter->fallback) <= LARGEST_KEPT || tn_call_argument(call, parameter))
            continue;
        struct tn_node *size = tn_node_int(TINY);
        size->slot = tn_slot_of(search, call->callee, parameter);
        tn_call_set_take(call, parameter, size);
    }
}

void tn_case_downsize(struct tn_search *search, struct tn_case *test)
{
    if (!search->corpus->bulky.len || !search->timed || TN_CHANCE(search, SHARE_KEPT_LARGE))
        return;
    bool bulky = false;
    struct tn_nodes nodes = {0};
    tn_case_bind(search, test);
    tn_case_collect(test, &nodes);
    TN_EACH (struct tn_node *, node, &nodes)
        if (constructs(*node) && tn_set_has(&search->corpus->bulky, 1 + (*node)->callee->index)) {
            override_defaults(search, *node);
            bulky = true;
        }
    TN_EACH (struct tn_node *, node, &nodes)
        if (bulky && (*node)->kind == TN_NODE_INT && size_of((*node)->text) > LARGEST_KEPT)
            tn_node_become_take(*node, tn_node_int(TINY));
    TN_VEC_RELEASE(&nodes);
}
