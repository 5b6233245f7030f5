#include "write/round.h"

#include "base/path.h"
#include "config/config.h"
#include "suite/run/subject.h"

tn_rc tn_search_start(const struct tn_subject *subject, const struct tn_facts *facts, uint64_t seed,
                      bool no_private, struct tn_search **out, struct tn_err *err)
{
    struct tn_search_spec spec = {.target = tn_subject_target(subject),
                                  .worker = tn_subject_worker(subject),
                                  .facts = facts,
                                  .source = tn_subject_source(subject),
                                  .host = tn_subject_host(subject),
                                  .config = tn_subject_config(subject),
                                  .seed = seed,
                                  .is_heavy = tn_subject_is_heavy(subject),
                                  .uses_hashes = tn_subject_uses_hashes(subject),
                                  .no_private = no_private};
    struct tn_strvec recipes = {0};
    tn_config_list(spec.config, "run.recipes", &recipes);
    TN_EACH (char *, recipe, &recipes)
        tn_strvec_push_take(&spec.recipe_files, tn_path_join(spec.target->project_root, *recipe));
    tn_rc rc = tn_search_new(&spec, out, err);
    tn_strvec_release(&recipes);
    tn_strvec_release(&spec.recipe_files);
    return rc;
}
