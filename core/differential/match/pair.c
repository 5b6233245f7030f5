#include "differential/match/pair.h"

#include "base/text.h"
#include "differential/match/mine.h"
#include "differential/match/validate.h"
#include "differential/names.h"

struct side {
    const char *path;
    struct tn_library *library; /* NULL for a package that no entry describes */
};

static tn_rc read_side(const struct tn_diff_context *diff, const char *text, struct side *side,
                       struct tn_err *err)
{
    const char *colon = strchr(text, ':');
    side->path = colon ? colon + 1 : text;
    if (!tn_is_dotted_name(side->path) || !strchr(side->path, '.') ||
        tn_ends_with(side->path, ".py")) {
        tn_fail(err, TN_EINPUT, "'%s' is not the dotted path of a callable", text);
        return tn_err_hint(
            err, "write it as it is imported: mylib.softplus, torch.nn.functional.softplus");
    }
    char *name = colon ? tn_strndup(text, (size_t)(colon - text)) : NULL;
    side->library = name ? tn_libraries_find(&diff->libraries, name)
                         : tn_libraries_owner(&diff->libraries, text);
    tn_rc rc = name && !side->library ? tn_libraries_unknown(&diff->libraries, name, err) : TN_OK;
    free(name);
    return rc;
}

/* An entry for the user's package, as if it were written `NAME: {like: LIBRARY}`. */
static tn_rc improvise(struct tn_libraries *into, const char *path, const char *like,
                       struct tn_library **out, struct tn_err *err)
{
    char *package = tn_strndup(path, strcspn(path, "."));
    char *text = tn_format("\"%s\": {like: \"%s\", module: \"%s\"}", package, like, package);
    struct tn_yaml *document;
    tn_rc rc = tn_yaml_parse(path, text, strlen(text), &document, err);
    if (rc == TN_OK && (rc = tn_libraries_add_take(into, document, err)) == TN_OK)
        *out = tn_libraries_find(into, package);
    free(text);
    free(package);
    return rc;
}

static tn_rc choose_operation(const struct tn_diff_context *diff, const char *name,
                              struct tn_api *const *apis, struct tn_candidate *candidate,
                              struct tn_err *err)
{
    const struct tn_operation *operation = name ? tn_catalogue_find(diff->catalogue, name) : NULL;
    if (name && !operation)
        return tn_fail(err, TN_EINPUT, "there is no operation '%s'", name);
    /* The second is usually the library's, whose name is the more telling. */
    for (int i = 1; !operation && i >= 0; i--) {
        operation = tn_rules_listed_for(diff->rules, apis[i]->path, 0);
        if (!operation)
            operation = tn_operation_named_by(diff->catalogue, diff->rules, apis[i]);
    }
    candidate->operation = operation;
    candidate->name = tn_strdup(operation ? operation->name : apis[1]->name);
    candidate->family = "pair"; /* so that its results do not pass for those of the matched group */
    return TN_OK;
}

static tn_rc require_both(const struct tn_group *group, struct tn_err *err)
{
    TN_EACH (const struct tn_member, member, &group->members) {
        if (member->ran || member->died)
            continue;
        tn_fail(err, TN_EINPUT, "cannot call %s as %s: %s", member->adapter.api,
                member->adapter.expression ? member->adapter.expression : group->operation->name,
                member->reason);
        return tn_err_hint(
            err, "name its arrays with --like or its inputs with --operation, or write an adapter");
    }
    return TN_OK;
}

static tn_rc try_pair(struct tn_diff_context *diff, const struct side *sides, const char *operation,
                      struct tn_group **out, struct tn_err *err)
{
    static const struct tn_strategy both_stay = {"pair", .adapts = true};
    struct tn_api *apis[2] = {0};
    struct tn_candidate candidate = {.arity = -1};
    struct tn_group *group = NULL;
    tn_rc rc = TN_OK;
    for (size_t i = 0; rc == TN_OK && i < 2; i++)
        if ((rc = tn_runner_start(diff->runner, sides[i].library, err)) == TN_OK)
            rc = tn_mine_one(diff, sides[i].library, sides[i].path, &apis[i], err);
    /* The second comes first, because the first of two that differ is the one held up as right. */
    TN_PUSH(&candidate.apis, apis[1]);
    TN_PUSH(&candidate.apis, apis[0]);
    if (rc == TN_OK && (rc = choose_operation(diff, operation, apis, &candidate, err)) == TN_OK)
        rc = tn_validate(diff, &candidate, &both_stay, &group, err);
    if (rc == TN_OK && (rc = require_both(group, err)) == TN_OK)
        *out = group;
    else
        tn_group_free(group);
    TN_VEC_RELEASE(&candidate.apis);
    free(candidate.name);
    tn_api_free(apis[0]);
    tn_api_free(apis[1]);
    return rc;
}

static tn_rc try_like(struct tn_diff_context *diff, const struct side *given, const char *like,
                      const char *operation, struct tn_group **out, struct tn_err *err)
{
    struct side sides[2] = {given[0], given[1]};
    tn_rc rc = TN_OK;
    for (size_t i = 0; rc == TN_OK && i < 2; i++) {
        if (!sides[i].library)
            sides[i].library = tn_libraries_owner(&diff->libraries, sides[i].path);
        if (!sides[i].library)
            rc = improvise(&diff->libraries, sides[i].path, like, &sides[i].library, err);
    }
    if (rc == TN_OK)
        rc = try_pair(diff, sides, operation, out, err);
    for (size_t i = 0; rc != TN_OK && i < 2; i++)
        if (!given[i].library && sides[i].library &&
            (i == 0 || sides[1].library != sides[0].library))
            tn_diff_context_forget(diff, sides[i].library);
    return rc;
}

tn_rc tn_pair(struct tn_diff_context *diff, const struct tn_pair_options *options,
              struct tn_group **out, struct tn_err *err)
{
    struct side sides[2];
    TN_TRY(read_side(diff, options->apis[0], &sides[0], err));
    TN_TRY(read_side(diff, options->apis[1], &sides[1], err));
    if (options->like && !tn_libraries_find(&diff->libraries, options->like))
        return tn_libraries_unknown(&diff->libraries, options->like, err);
    if (options->like || (sides[0].library && sides[1].library))
        return try_like(diff, sides, options->like, options->operation, out, err);

    struct tn_strvec likes = {0};
    tn_strvec_push(&likes, "numpy");
    for (size_t i = 0; i < 2; i++)
        if (sides[i].library && !tn_equal(sides[i].library->name, "scipy"))
            tn_strvec_push_unique(&likes, sides[i].library->name);
    tn_strvec_push_unique(&likes, "torch");
    tn_strvec_push_unique(&likes, "jax");
    tn_rc rc = TN_EENV;
    for (size_t i = 0; rc != TN_OK && rc != TN_ECANCEL && i < likes.len; i++) {
        struct tn_err failure;
        tn_rc outcome = try_like(diff, sides, likes.items[i], options->operation, out, &failure);
        /* The first failure is reported, unless a later try got further than the import. */
        if (i == 0 || outcome == TN_OK || outcome == TN_ECANCEL ||
            (rc == TN_EENV && outcome != TN_EENV)) {
            rc = outcome;
            if (outcome != TN_OK)
                *err = failure;
        }
    }
    tn_strvec_release(&likes);
    return rc;
}
