#include "differential/fuzz/chain_groups.h"

#include "base/hash.h"
#include "base/rng.h"
#include "base/text.h"
#include "target/words.h"

#include <ctype.h>
#include <math.h>

enum { LINKS = 20 /* in a group; twelve chains compile in half as long again as one */ };

static bool is_any_matrix(const struct tn_argument *argument)
{
    const char *shape = argument->shape;
    bool fits = !shape || (strlen(shape) == 2 && isalpha((unsigned char)shape[0]) &&
                           isalpha((unsigned char)shape[1]) && shape[0] != shape[1]);
    return fits && !argument->fixed_dtype && !argument->domain.whole &&
           argument->structure == TN_STRUCTURE_ANY;
}

static bool can_link(const struct tn_member *member)
{
    const struct tn_adapter *adapter = &member->adapter;
    const struct tn_operation *operation = adapter->operation;
    bool can = member->ran && operation->argument_count > 0 &&
               (operation->dtypes & TN_DTYPE_BIT(TN_FLOAT32)) &&
               (!adapter->canonical || tn_equal(operation->family, "loss")) &&
               !tn_code_reads(adapter->expression, "array");
    for (size_t i = 0; can && i < operation->argument_count; i++)
        can = is_any_matrix(&operation->arguments[i]);
    return can;
}

/* Any value, brought well inside a domain. The caller frees. */
static char *within(const struct tn_domain *domain, const char *value)
{
    if (isfinite(domain->low) && isfinite(domain->high)) {
        double half = fmin((domain->high - domain->low) / 2, 3);
        double middle = fmax(domain->low + half, fmin(domain->high - half, 0));
        return tn_format("(%g + %g * %s / (1 + abs(%s)))", middle, half, value, value);
    }
    if (isfinite(domain->high))
        return tn_format("(%g - abs(%s))", domain->high - 0.5, value);
    if (isfinite(domain->low) || domain->nonzero)
        return tn_format("(%g + abs(%s))", isfinite(domain->low) ? domain->low + 0.5 : 0.5, value);
    return tn_strdup(value);
}

static char *link_text(const struct tn_adapter *adapter, struct tn_rng *rng)
{
    const struct tn_operation *operation = adapter->operation;
    char *text = tn_strdup(adapter->expression);
    /* By way of marks, since an argument may be called y itself. */
    for (size_t i = 0; i < operation->argument_count; i++)
        tn_substitute_name(&text, operation->arguments[i].name, (char[]){(char)(1 + i), '\0'});
    for (size_t i = 0; i < operation->option_count; i++) {
        const struct tn_strvec *values = &operation->options[i].values;
        tn_substitute_name(&text, operation->options[i].name,
                           values->items[tn_rng_below(rng, values->len)]);
    }
    for (size_t i = 0; i < operation->argument_count; i++) {
        char *value = within(&operation->arguments[i].domain, i == 0   ? "$"
                                                              : i == 1 ? "y"
                                                                       : "(y * y)");
        char *filled = tn_replace(text, (char[]){(char)(1 + i), '\0'}, value);
        free(text);
        free(value);
        text = filled;
    }
    return text;
}

static struct tn_group *new_group(const struct tn_diff_context *diff,
                                  const struct tn_library *library, size_t number)
{
    struct tn_group *group = TN_NEW(struct tn_group);
    group->name = tn_format("%s-%03zu", library->name, number);
    group->key = tn_format("%s/%s/2", group->name, TN_CHAINS_FAMILY);
    group->operation = tn_catalogue_find(diff->stand_ins, "any_two_matrices");
    group->confidence = 1;
    return group;
}

static void add_for_library(const struct tn_diff_context *diff, const struct tn_library *library,
                            struct tn_groups *groups, size_t matched, uint64_t seed)
{
    struct tn_rng rng = {tn_hash_mix(seed, tn_hash_text(library->name))};
    TN_VEC(const struct tn_adapter *) links = {0};
    for (size_t i = 0; i < matched; i++)
        TN_EACH (const struct tn_member, member, &groups->all.items[i]->members)
            if (member->adapter.library == library && can_link(member))
                TN_PUSH(&links, &member->adapter);
    tn_rng_shuffle(&rng, (void *)links.items, links.len, sizeof *links.items);
    for (size_t i = 0; i < links.len; i++) {
        if (i % LINKS == 0)
            TN_PUSH(&groups->all, new_group(diff, library, 1 + i / LINKS));
        struct tn_group *group = groups->all.items[groups->all.len - 1];
        const struct tn_adapter *from = links.items[i];
        struct tn_member member = {{library, group->operation, tn_strdup(from->api),
                                    tn_strdup(from->module), link_text(from, &rng)},
                                   .ran = true,
                                   .confidence = 1};
        TN_PUSH(&group->members, member);
    }
    TN_VEC_RELEASE(&links);
}

void tn_chain_groups_add(const struct tn_diff_context *diff, struct tn_groups *groups,
                         uint64_t seed)
{
    size_t matched = groups->all.len;
    TN_EACH (struct tn_library *const, library, &diff->started)
        if ((*library)->forms.links)
            add_for_library(diff, *library, groups, matched, seed);
}
