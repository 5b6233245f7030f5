#include "differential/match/candidates.h"

#include "base/text.h"
#include "differential/group.h"
#include "differential/names.h"

static const char *family_of(const struct tn_api *api)
{
    return api->space ? api->space->family : NULL;
}

static const struct tn_operation *named_by_path(const struct tn_catalogue *catalogue,
                                                const struct tn_rules *rules,
                                                const struct tn_api *api, const char *path)
{
    /* The `pdf` of one distribution is not that of another, so a method goes by both names. */
    const char *name = strchr(api->name, '.') ? api->name : tn_last_name(path);
    const struct tn_operation *by_name = tn_catalogue_find(catalogue, tn_last_name(path));
    const struct tn_operation *by_path = tn_catalogue_find_api(catalogue, path);
    if (tn_ends_with(name, "_")) /* works in place */
        return NULL;
    if (by_path != by_name)
        return by_path;
    const struct tn_operation *found = tn_catalogue_find(catalogue, name);
    char *plain = tn_rules_plain_name(rules, name);
    if (!found && plain)
        found = tn_catalogue_find(catalogue, plain);
    free(plain);
    return found && tn_rules_family_fits(rules, family_of(api), found->family) ? found : NULL;
}

const struct tn_operation *tn_operation_named_by(const struct tn_catalogue *catalogue,
                                                 const struct tn_rules *rules,
                                                 const struct tn_api *api)
{
    const struct tn_operation *found = named_by_path(catalogue, rules, api, api->path);
    for (size_t i = 0; !found && i < api->other_names.len; i++)
        found = named_by_path(catalogue, rules, api, api->other_names.items[i]);
    return found;
}

struct gathering {
    const struct tn_catalogue *catalogue;
    const struct tn_rules *rules;
    bool split_by_arity;
    struct tn_map *out;
};

static void add(const struct gathering *gathering, const char *name,
                const struct tn_operation *operation, const struct tn_api *api)
{
    int arity = -1;
    if (gathering->split_by_arity && api->signature.known)
        arity = (int)tn_signature_required(&api->signature);
    else if (gathering->split_by_arity)
        arity = operation ? (int)operation->argument_count : 1;
    /* In a closed family a name means something else than outside it. */
    bool apart = !operation && !tn_rules_family_fits(gathering->rules, family_of(api), NULL);
    char *folded = tn_fold_name(name);
    char *id = tn_format("%s/%s/%d", folded,
                         operation ? "known"
                         : apart   ? family_of(api)
                                   : "",
                         arity);
    struct tn_candidate *candidate = tn_map_get(gathering->out, id);
    if (!candidate) {
        candidate = TN_NEW(struct tn_candidate);
        *candidate = (struct tn_candidate){tn_strdup(name), operation ? operation->family : NULL,
                                           operation, arity};
        tn_map_put(gathering->out, id, candidate);
    }
    if (!candidate->family)
        candidate->family = family_of(api);
    if (candidate->apis.len == 0 || candidate->apis.items[candidate->apis.len - 1] != api)
        TN_PUSH(&candidate->apis, api);
    free(id);
    free(folded);
}

/* An API that adapters name belongs where they put it, and nowhere else. */
static bool add_where_listed(const struct gathering *gathering, const struct tn_api *api)
{
    bool listed = false;
    for (size_t name = 0; name <= api->other_names.len; name++) {
        const char *path = name == 0 ? api->path : api->other_names.items[name - 1];
        const struct tn_operation *operation;
        for (size_t i = 0; (operation = tn_rules_listed_for(gathering->rules, path, i)); i++) {
            add(gathering, operation->name, operation, api);
            listed = true;
        }
    }
    return listed;
}

void tn_candidates_gather(const struct tn_catalogue *catalogue, const struct tn_rules *rules,
                          const struct tn_apis *apis, bool split_by_arity, struct tn_map *out)
{
    struct gathering gathering = {catalogue, rules, split_by_arity, out};
    TN_EACH (struct tn_api *, api, &apis->all) {
        if (add_where_listed(&gathering, *api))
            continue;
        const struct tn_operation *operation = tn_operation_named_by(catalogue, rules, *api);
        char *name =
            operation ? tn_strdup(operation->name) : tn_rules_plain_name(rules, (*api)->name);
        if (name)
            add(&gathering, name, operation, *api);
        free(name);
    }
}

void tn_candidate_free(void *candidate)
{
    struct tn_candidate *self = candidate;
    TN_VEC_RELEASE(&self->apis);
    free(self->name);
    free(self);
}

bool tn_candidate_is_testable(const struct tn_candidate *candidate)
{
    const struct tn_operation *operation = candidate->operation;
    if (operation && tn_operation_has_referee(operation))
        return true;
    TN_EACH (const struct tn_api *const, api, &candidate->apis)
        /* Forms need no second library; but the methods of distributions have none. */
        if ((*api)->library != candidate->apis.items[0]->library ||
            (tn_form_set_has_own(&(*api)->library->forms) && !strchr((*api)->name, '.')))
            return true;
    return false;
}
