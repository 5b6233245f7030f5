#include "differential/match/confidence.h"

#include "base/text.h"
#include "differential/names.h"

#include <math.h>

enum { SHORTEST_WORD = 4, ENOUGH_WORDS = 3 };

static double name_evidence(const struct tn_candidate *candidate, const struct tn_api *api)
{
    char *own = tn_fold_name(api->name), *wanted = tn_fold_name(candidate->name);
    bool same = tn_equal(own, wanted);
    free(own);
    free(wanted);
    return same ? 1 : 0.85;
}

/* The words of its summary that another library's summary has too. */
static double word_evidence(const struct tn_candidate *candidate, const struct tn_api *api)
{
    struct tn_strvec words = {0};
    tn_strvec_split(&words, api->summary, " .,:;()`*");
    size_t shared = 0;
    for (size_t i = 0; i < words.len; i++) {
        bool found = false;
        TN_EACH (const struct tn_api *const, other, &candidate->apis)
            found = found || ((*other)->library != api->library &&
                              strcasestr((*other)->summary, words.items[i]));
        shared += found && strlen(words.items[i]) >= SHORTEST_WORD;
    }
    tn_strvec_release(&words);
    return fmin(1, (double)shared / ENOUGH_WORDS);
}

static double arity_evidence(const struct tn_operation *operation,
                             const struct tn_signature *signature)
{
    if (!signature->known)
        return 0.5;
    size_t required = tn_signature_required(signature);
    size_t given = operation->argument_count + operation->option_count;
    size_t room = signature->variadic ? SIZE_MAX : signature->parameters.len;
    size_t gap = required > given
                     ? required - given
                     : operation->argument_count - TN_MIN(room, operation->argument_count);
    return 1 / (1 + (double)gap);
}

struct tn_evidence tn_evidence_for(const struct tn_candidate *candidate,
                                   const struct tn_operation *operation, const struct tn_api *api,
                                   const struct tn_adaptation *adaptation)
{
    struct tn_evidence evidence = {1, 1, adaptation->roles, 1, word_evidence(candidate, api)};
    if (adaptation->named)
        return evidence;
    const char *family = api->space ? api->space->family : NULL;
    evidence.name = name_evidence(candidate, api);
    evidence.family = !family ? 0.8 : tn_equal(family, candidate->family) ? 1 : 0.5;
    evidence.arity = arity_evidence(operation, &api->signature);
    return evidence;
}

double tn_evidence_score(const struct tn_evidence *evidence)
{
    return 0.35 * evidence->name + 0.15 * evidence->family + 0.20 * evidence->roles +
           0.10 * evidence->arity + 0.05 * evidence->words + 0.15 * evidence->behaviour;
}

void tn_group_weigh(struct tn_group *group, const struct tn_evidence *evidence)
{
    bool any_ran = tn_group_libraries_run(group) > 0;
    double count = 0, score = 0, roles = 0, words = 0;
    size_t same_name = 0, misplaced = 0, right_arity = 0, agreeing = 0;
    for (size_t i = 0; i < group->members.len; i++) {
        struct tn_member *member = &group->members.items[i];
        member->confidence = tn_evidence_score(&evidence[i]);
        if (any_ran && !member->ran)
            continue;
        count++;
        score += member->confidence;
        roles += evidence[i].roles;
        words += evidence[i].words;
        same_name += evidence[i].name == 1;
        misplaced += evidence[i].family < 0.8;
        right_arity += evidence[i].arity == 1;
        agreeing += evidence[i].behaviour > 0;
    }
    if (count == 0)
        return;
    group->confidence = round(100 * score / count) / 100;
    struct tn_strvec *grounds = &group->grounds;
    tn_strvec_pushf(grounds, "name: %zu of %.0f have it or are listed, the rest have an alias",
                    same_name, count);
    tn_strvec_pushf(grounds, "category: %zu of %.0f are in a namespace of another family",
                    misplaced, count);
    tn_strvec_pushf(grounds, "roles: %.0f%% of the arguments and options found a parameter",
                    100 * roles / count);
    tn_strvec_pushf(grounds, "arity: %zu of %.0f take as many as the operation has", right_arity,
                    count);
    tn_strvec_pushf(grounds, "documentation: the summaries overlap by %.0f%%", 100 * words / count);
    tn_strvec_pushf(grounds, "behaviour: %zu of %.0f agree with another library", agreeing, count);
}
