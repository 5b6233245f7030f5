#include "check/run.h"

#include "cases/explore/corpus.h"
#include "check/checker.h"
#include "config/config.h"
#include "exec/sandbox/template.h"
#include "findings/replay.h"
#include "suite/run/subject.h"
#include "write/round.h"

/* Exploring and trying take turns, short at first so that an easy finding comes early. */
#define FIRST_TURN 0.02 /* of the budget */
#define LONGEST_TURN 0.1
#define EXAMPLES_SHARE 0.5
#define SEARCHING_SHARE 0.9 /* the rest is for shrinking and confirming */
enum { TURNS_BEFORE_EXAMPLES = 2, BARREN_TURNS = 2 };

struct module_run {
    const struct tn_check_run *run;
    cJSON *report;
    struct tn_target *target;
    struct tn_subject *subject;
    struct tn_facts *facts;
    struct tn_search *search;
    struct tn_checker *checker;
    double started;
};

static void report(struct module_run *module, bool done)
{
    const struct tn_check_run *run = module->run;
    if (module->checker) {
        tn_json_set_take(module->report, "callables",
                         tn_check_table(module->checker, run->findings));
        tn_json_set_int(module->report, "calls", module->search->stats.calls);
        tn_json_set_double(module->report, "seconds", tn_host_now(run->host) - module->started);
    }
    cJSON *fields = cJSON_Duplicate(module->report, true);
    tn_json_set_bool(fields, "done", done);
    tn_host_emit_take(run->host, "check.module", fields);
}

static tn_rc bind_requirements(struct module_run *module, struct tn_err *err)
{
    const struct tn_check_run *run = module->run;
    TN_VEC(struct tn_requirement) fitting = {0};
    TN_TRY(tn_search_define(module->search, run->definitions, err));
    for (size_t i = 0; i < run->requirement_count; i++) {
        struct tn_clause clause;
        struct tn_err ignored;
        if (tn_clause_parse(run->requirements[i].clause, &clause, &ignored) != TN_OK)
            continue;
        if (tn_clause_check(&clause, module->facts, &ignored) == TN_OK) {
            if (!tn_clause_is_law(&clause))
                TN_PUSH(&fitting, run->requirements[i]);
            run->requirement_fitted[i] = true;
        }
        tn_clause_release(&clause);
    }
    tn_rc rc =
        fitting.len ? tn_search_require(module->search, fitting.items, fitting.len, err) : TN_OK;
    TN_VEC_RELEASE(&fitting);
    return rc;
}

static tn_rc load(struct module_run *module, const char *spec, struct tn_err *err)
{
    const struct tn_check_run *run = module->run;
    const struct tn_config *config = run->config;
    struct tn_target_options options = {tn_config_project_root(config), NULL,
                                        tn_config_str(config, "project.test_file_template")};
    TN_TRY(tn_target_resolve(spec, &options, config, run->host, &module->target, err));
    struct tn_target *target = module->target;
    TN_TRY(tn_subject_new(target, config, run->host, run->pool, &module->subject, err));
    struct tn_template_values values = {target->spec, target->slug, target->project_root,
                                        target->test_file};
    if (cJSON_GetArraySize(run->modules) == 1)
        TN_TRY(tn_template_run_setup(config, tn_subject_spec(module->subject)->python, &values,
                                     NULL, NULL, run->host, err));
    tn_host_progress(run->host, "import", 0, 0, spec);
    TN_TRY(tn_subject_load(module->subject, err));
    module->started = tn_host_now(run->host);
    char *name = tn_target_public_name(target);
    tn_json_set_str(module->report, "module", name);
    tn_json_set_str(module->report, "source_file", target->source_file);
    free(name);
    report(module, false);
    return tn_facts_gather(target, tn_subject_worker(module->subject), config, run->host,
                           &module->facts, err);
}

static tn_rc add_models_laws(const struct module_run *module, struct tn_err *err)
{
    const struct tn_check_run *run = module->run;
    struct tn_stated_list stated = {0};
    if (!run->model.ask || !tn_law_is_chosen(run->laws, "model-example", "model"))
        return TN_OK;
    tn_rc rc = run->model.ask(run->model.self, module->subject, module->facts, NULL, &stated, err);
    tn_laws_add_stated(run->laws, &stated, true);
    rc = rc == TN_OK ? tn_search_define(module->search, &stated.definitions, err) : rc;
    TN_EACH (const struct tn_stated, each, &stated.clauses)
        if (rc == TN_OK && each->clause.kind == TN_CLAUSE_EXAMPLE &&
            !tn_clause_is_law(&each->clause))
            tn_search_seed(module->search, each->clause.text, &(struct tn_err){0});
    tn_stated_list_release(&stated);
    return rc;
}

static tn_rc prepare(struct module_run *module, struct tn_err *err)
{
    const struct tn_check_run *run = module->run;
    const struct tn_callable *focus =
        module->target->focus ? tn_facts_find(module->facts, module->target->focus) : NULL;
    TN_TRY(tn_search_start(module->subject, module->facts,
                           (uint64_t)tn_config_int(run->config, "run.seed"),
                           !focus || !focus->is_private, &module->search, err));
    TN_TRY(bind_requirements(module, err));
    double asked = tn_host_now(run->host);
    TN_TRY(add_models_laws(module, err));
    module->started += tn_host_now(run->host) - asked;
    return tn_checker_new(module->search, module->subject, run->laws, &module->checker, err);
}

/* That share of the round from now on, and no more than is left of `whole`. */
static struct tn_budget turn(const struct tn_search *search, const struct tn_search_round *round,
                             double share, struct tn_budget whole)
{
    double deadline = tn_host_now(search->spec.host) + share * round->seconds;
    int64_t last = search->stats.calls + TN_MAX(16, (int64_t)(share * (double)round->max_calls));
    return (struct tn_budget){TN_MIN(deadline, whole.deadline), TN_MIN(last, whole.last_call)};
}

static tn_rc settle(struct module_run *module, bool last, struct tn_err *err)
{
    TN_TRY(tn_checker_settle(module->checker, last, err));
    return tn_check_publish(module->run, module->checker, last, err);
}

static void show_progress(const struct module_run *module, const struct tn_search_round *round)
{
    struct tn_host *host = module->run->host;
    double calls = (double)module->search->stats.calls;
    double spent = round->max_calls ? calls / (double)round->max_calls
                                    : (tn_host_now(host) - module->started) / round->seconds;
    char *detail = tn_format("%.0f calls", calls);
    tn_host_progress(host, "check", TN_MIN((int)(100 * spent), 99), 100, detail);
    free(detail);
}

static tn_rc take_turns(struct module_run *module, struct tn_err *err)
{
    const struct tn_config *config = module->run->config;
    struct tn_search *search = module->search;
    struct tn_search_round round = {NULL, tn_config_double(config, "check.seconds"),
                                    tn_config_int(config, "run.max_calls")};
    struct tn_budget whole = tn_round_start(search, &round, SEARCHING_SHARE);
    double share = FIRST_TURN;
    bool sated = false;
    for (int turns = 1, barren = 0;
         !tn_budget_spent(search, whole) && !(sated && barren > BARREN_TURNS); turns++) {
        int64_t before = search->stats.calls;
        double exploring = barren && !sated ? share / 4 : share;
        TN_TRY(tn_explore(search, turn(search, &round, exploring, whole), 0, err));
        barren = search->corpus->last_gain > before ? 0 : barren + 1;
        struct tn_budget trying = turn(search, &round, 1.5 * share, whole);
        for (sated = false; !sated && !tn_budget_spent(search, trying);) {
            TN_TRY(tn_checker_try(module->checker, trying, &sated, err));
            int known = cJSON_GetArraySize(module->run->findings);
            TN_TRY(settle(module, false, err));
            if (cJSON_GetArraySize(module->run->findings) > known)
                report(module, false);
        }
        if (turns == TURNS_BEFORE_EXAMPLES) {
            TN_TRY(tn_checker_try_oracles(module->checker,
                                          turn(search, &round, EXAMPLES_SHARE, whole), err));
            TN_TRY(settle(module, false, err));
        }
        show_progress(module, &round);
        share = TN_MIN(1.5 * share, LONGEST_TURN);
        report(module, false);
    }
    struct tn_budget rest = tn_round_start(search, &round, 1 - SEARCHING_SHARE);
    TN_TRY(tn_checker_try_oracles(module->checker, rest, err));
    return settle(module, true, err);
}

static tn_rc replay_earlier(const struct module_run *module, struct tn_err *err)
{
    const struct tn_check_run *run = module->run;
    struct tn_strvec found = {0};
    TN_JSON_EACH (finding, run->findings)
        tn_strvec_push(&found, tn_json_str(finding, "id", ""));
    tn_rc rc = run->laws->chosen || module->target->focus
                   ? TN_OK
                   : tn_replay_earlier(run->db, module->target, tn_subject_spec(module->subject),
                                       &found, run->host, err);
    tn_strvec_release(&found);
    return rc;
}

static bool has_subject(const struct tn_facts *facts)
{
    TN_EACH (struct tn_callable *const, callable, &facts->callables)
        if ((*callable)->in_scope)
            return true;
    return false;
}

tn_rc tn_check_module(const struct tn_check_run *run, const char *spec, struct tn_err *err)
{
    struct module_run module = {run, tn_json_push_object(run->modules)};
    size_t lasting_laws = run->laws->all.len;
    tn_json_set_str(module.report, "target", spec);
    tn_json_set_array(module.report, "callables");
    tn_rc rc = load(&module, spec, err);
    if (rc == TN_OK && has_subject(module.facts)) {
        rc = prepare(&module, err);
        rc = rc == TN_OK ? take_turns(&module, err) : rc;
        rc = rc == TN_OK ? replay_earlier(&module, err) : rc;
    }
    if (rc != TN_OK)
        tn_json_set_str(module.report, "error", err->text);
    report(&module, true);
    tn_checker_free(module.checker);
    tn_search_free(module.search);
    tn_laws_truncate(run->laws, lasting_laws);
    if (module.facts)
        tn_facts_free(module.facts);
    tn_subject_free(module.subject);
    tn_target_free(module.target);
    return rc;
}
