/* A live run, as the stages see it. Private to core/flow.
 *
 * A stage reads the session's head, works, and describes the next revision in flow->step; the
 * supervisor adds what comes next, and only then is anything stored. So a stage that is cancelled,
 * killed or abandoned leaves no trace, and resuming is just doing the head's stage. */
#ifndef TN_FLOW_STAGES_FLOW_H
#define TN_FLOW_STAGES_FLOW_H

#include "cases/search.h"
#include "findings/baseline.h"
#include "flow/agent/agent.h"
#include "flow/session/draft.h"
#include "flow/session/rejections.h"
#include "flow/session/requirements.h"
#include "flow/stages/run.h"
#include "suite/run/mutation.h"
#include "suite/text/deliver.h"

struct tn_flow {
    const struct tn_flow_options *options;
    const struct tn_config *config;
    struct tn_config *own_config; /* of a resumed session, with its own flags */
    struct tn_session *session;
    struct tn_change step;

    /* The outer host, except that it also cancels when the session is disturbed. */
    struct tn_host host;
    struct tn_host *outer;
    bool cancelled;      /* by the outer host */
    bool worker_is_free; /* the run waits at a checkpoint, so a query may use the worker */
    bool in_query;       /* the outer host is on the stack, and must not be entered again */

    /* Made when first needed (tools.c). */
    struct tn_target *target;
    struct tn_subject *subject;
    cJSON *loaded; /* the hashes of the files that it was imported from */
    struct tn_facts *facts;
    struct tn_agent *agent;
    struct tn_search *search;
    struct tn_law_tests *law_tests;   /* of that search, or NULL */
    struct tn_requirement_list bound; /* as the search was told them */
    struct tn_strvec found;           /* the names, in the suite, of the tests that it has given */
    struct tn_mutants mutants;
    bool mutants_tried;
    bool is_reviewed; /* the developer has been shown blocks to approve */
    uint64_t
        last_run; /* a hash of the suite that the stored results are of, while they are fresh */
    uint64_t harmless_suite; /* likewise, of one that was found to reach nothing outside */
    struct tn_baseline baseline;

    char *model_off; /* why the model is no longer asked; or NULL */
    char *note;      /* behind the last brief */

    int log; /* a descriptor, or -1 */
    size_t log_announced;
    double log_announced_at;
};

/* The stages, in order. Each also sets the step's reason to a one-line result. */
tn_rc tn_flow_understand(struct tn_flow *flow, struct tn_err *err);
tn_rc tn_flow_require(struct tn_flow *flow, struct tn_err *err);
tn_rc tn_flow_plan(struct tn_flow *flow, struct tn_err *err);
tn_rc tn_flow_generate(struct tn_flow *flow, struct tn_err *err);
tn_rc tn_flow_execute(struct tn_flow *flow, struct tn_err *err);
tn_rc tn_flow_analyze(struct tn_flow *flow, struct tn_err *err);
tn_rc tn_flow_report(struct tn_flow *flow, struct tn_err *err);

/* Completes the step that a stage has made with the move that follows, and why. */
tn_rc tn_flow_supervise(struct tn_flow *flow, enum tn_stage stage, struct tn_err *err);

/* tools.c: what the stages share. */

void tn_flow_host_init(struct tn_flow *flow, struct tn_host *outer);
tn_rc tn_flow_load_subject(struct tn_flow *flow, struct tn_err *err);
tn_rc tn_flow_load_facts(struct tn_flow *flow, struct tn_err *err);
void tn_flow_unload_subject(struct tn_flow *flow); /* and all that was made from it */
void tn_flow_release_tools(struct tn_flow *flow);
/* For a query, which may use the worker only while the run waits at a checkpoint. flow may be NULL.
 * Return it if this gives true. */
bool tn_flow_borrow_worker(struct tn_flow *flow);
void tn_flow_return_worker(struct tn_flow *flow);

/* The state and the artifacts, as the step would leave them. The caller frees *value. */
const cJSON *tn_flow_state(const struct tn_flow *flow, const char *key);
double tn_flow_number(const struct tn_flow *flow, const char *key);
bool tn_flow_flag(const struct tn_flow *flow, const char *key);
tn_rc tn_flow_text(struct tn_flow *flow, const char *name, const char **text, struct tn_err *err);
tn_rc tn_flow_json(struct tn_flow *flow, const char *name, cJSON **value, struct tn_err *err);
tn_rc tn_flow_requirements(struct tn_flow *flow, struct tn_requirement_list *out,
                           struct tn_err *err);
cJSON *tn_flow_list(struct tn_flow *flow, const char *key); /* of the state, to change */
bool tn_flow_last_epoch(const struct tn_flow *flow);
bool tn_flow_searches(const struct tn_flow *flow);
/* As `run.private` says; where it is not set, only if the target has no public name. */
bool tn_flow_calls_private(const struct tn_flow *flow);
/* False, unless the developer asks for more, while the delivered suite is for this very code, and
 * while a kept test of tenon's fails: what such code does is not to be recorded. */
bool tn_flow_adds_tests(const struct tn_flow *flow);

void tn_flow_warn(struct tn_flow *flow, const char *format, ...) TN_PRINTF(2, 3);
/* For work that a run can do without: a worker's failure becomes a warning, and TN_OK. */
tn_rc tn_flow_tolerate(struct tn_flow *flow, const char *work, tn_rc outcome,
                       const struct tn_err *err);
void tn_flow_log(void *context, const char *bytes, size_t len); /* context is the flow */
void tn_flow_announce_log(struct tn_flow *flow);

/* model.c: every call of the agent stands between these two. */

bool tn_flow_has_model(const struct tn_flow *flow);
/* For prose, a plan or advice: beside a search, only if the stage has a note for the model. */
bool tn_flow_consults_model(const struct tn_flow *flow);
/* The brief borrows from the flow until the next call. draft may be NULL. */
tn_rc tn_flow_model_begin(struct tn_flow *flow, const struct tn_draft *draft,
                          struct tn_agent_brief *brief, struct tn_err *err);
/* Takes the call's outcome. A spent budget, or a failed service where the search can finish the
 * run, turns the model off and is TN_OK. */
tn_rc tn_flow_model_end(struct tn_flow *flow, tn_rc outcome, struct tn_err *err);

/* settled.c */

/* An object with a key for each settled callable. The caller frees. */
cJSON *tn_flow_settled(const struct tn_flow *flow);
/* Pushes the tests that are new, or that run a callable which is not settled. False if none is. */
bool tn_flow_list_touched_tests(const struct tn_flow *flow, const struct tn_draft *draft,
                                const struct tn_results *results, struct tn_strvec *out);
void tn_flow_recall_killers(struct tn_flow *flow); /* for mutants that were just listed */
tn_rc tn_flow_remember_run(struct tn_flow *flow, struct tn_err *err); /* once it is delivered */

/* bind.c */

/* A search with the run's seed, changed by `salt` unless that is 0. It knows the requirements and
 * the rejected tests. Free *out, if it was set, whatever is returned. */
tn_rc tn_flow_new_search(struct tn_flow *flow, uint64_t salt, struct tn_search **out,
                         struct tn_err *err);
void tn_flow_tell_rejections(const struct tn_flow *flow, struct tn_search *search);
/* Checks the clauses that an edit brings, as far as can be done now. A failure sets *line. */
tn_rc tn_flow_vet_requirements(struct tn_flow *flow, const char *text,
                               const struct tn_requirement_list *edited, int *line,
                               struct tn_err *err);

/* last_pass.c. `results` are of the draft as it is, and outdated if its text changes. */

tn_rc tn_flow_last_pass(struct tn_flow *flow, struct tn_draft *draft,
                        const struct tn_results *results, struct tn_err *err);
/* Puts the names of the tests that it will drop unless they kill a mutant that no other does. */
void tn_flow_list_spare_tests(const struct tn_flow *flow, const struct tn_results *results,
                              struct tn_map *out);

/* harvest.c: the search, and how its tests enter the suite. */

tn_rc tn_flow_start_search(struct tn_flow *flow, struct tn_err *err);
void tn_flow_forget_search(struct tn_flow *flow);
/* Makes every callable due again, with a whole budget: the code is not what it was. */
void tn_flow_search_anew(struct tn_flow *flow);
/* Proposes the tests that the search has written since the last time. May add cases to the plan. */
void tn_flow_harvest(struct tn_flow *flow, struct tn_draft *draft, cJSON *plan);
/* Whether the developer has dropped a case of the callable, or rejected a block of it. */
bool tn_flow_is_declined(const struct tn_draft *draft, const cJSON *plan, const char *callable);
bool tn_flow_was_refused(const struct tn_flow *flow, uint32_t fingerprint); /* or deleted */
/* Its two halves, for one test. The second does nothing if its block is rejected or dropped. */
bool tn_flow_wants_test(const struct tn_flow *flow, const struct tn_draft *draft,
                        const struct tn_found_test *found);
void tn_flow_place_test(struct tn_flow *flow, struct tn_draft *draft, cJSON *plan,
                        const struct tn_found_test *found);
/* Notes what is known of a test that is to join block `id`, and returns its text under that name.
 * The caller frees. */
char *tn_flow_register_test(struct tn_flow *flow, struct tn_draft *draft, const char *id,
                            const char *name, const struct tn_found_test *found);
/* Whether every test is this search's own, and the developer has changed nothing. */
bool tn_flow_owns_header(const struct tn_flow *flow, const struct tn_draft *draft);
void tn_flow_update_header(struct tn_flow *flow, struct tn_draft *draft);

/* design.c: puts in the step a plan with a case for each callable that has none. */
tn_rc tn_flow_extend_plan(struct tn_flow *flow, struct tn_err *err);

/* source.c. `hashes` is a state or flow->loaded; the name of a file that differs is borrowed. */

const char *tn_changed_source(const cJSON *hashes, const char *source_file, const char *root);
void tn_flow_hash_source(struct tn_flow *flow);
void tn_flow_record_source(const struct tn_flow *flow, struct tn_change *change);
bool tn_flow_source_is_stale(const struct tn_flow *flow);
/* Imports the code again if it has changed, and commits a revision that says so. */
tn_rc tn_flow_notice_source(struct tn_flow *flow, struct tn_err *err);

/* delivered.c */

/* Makes the delivered file, if there is one, the draft of a session's first revision. */
tn_rc tn_flow_start_from_file(struct tn_flow *flow, struct tn_change *first, struct tn_err *err);
/* Commits a revision that takes the file in, if it has changed since. */
tn_rc tn_flow_notice_file(struct tn_flow *flow, struct tn_err *err);
bool tn_flow_file_holds(const struct tn_delivery *file, const struct tn_draft *draft);
/* What the file is to hold: its own bytes, if there is nothing new. The caller frees. */
char *tn_flow_file_text(const struct tn_flow *flow, const struct tn_delivery *file,
                        const struct tn_draft *draft);
/* After the last checkpoint: writes the suite into the project, and completes the step. */
tn_rc tn_flow_deliver(struct tn_flow *flow, struct tn_err *err);

/* recheck.c, accept.c: kept tests, which are never repaired or left out. */

/* A whole step, due when the state says "recheck". */
tn_rc tn_flow_recheck(struct tn_flow *flow, struct tn_err *err);
bool tn_flow_is_kept(const struct tn_draft *draft, const char *test); /* "" is the file's loading */
/* Keeps a failing test, and lists it in the step's "changes". Returns its entry, borrowed. */
cJSON *tn_flow_note_regression(struct tn_flow *flow, const struct tn_draft *draft,
                               const struct tn_test_record *record);
void tn_flow_list_kept_failures(struct tn_flow *flow, const struct tn_draft *draft,
                                const struct tn_results *results);
/* The suite less the imports that fail, so that only the tests of those names do. The caller frees.
 */
char *tn_flow_loadable_text(const struct tn_flow *flow, const struct tn_blocks *blocks);
void tn_flow_forget_mended(struct tn_flow *flow, const struct tn_results *results);
/* Has the step go to `next`, by way of the checkpoint if any change is undecided. */
void tn_flow_ask_about_changes(struct tn_flow *flow, enum tn_stage next);
tn_rc tn_flow_accept_changes(struct tn_flow *flow, struct tn_draft *draft, struct tn_err *err);

/* The two writers of stage 4 (write_search.c, write_model.c). */

struct tn_writing {
    struct tn_draft draft;
    cJSON *plan;
    cJSON *analysis; /* of the last epoch, or NULL */
    cJSON *results;  /* so too */
};
/* Whether a case is still to be written, and it is its turn. */
bool tn_flow_case_due(const struct tn_flow *flow, const cJSON *plan, const cJSON *plan_case);
tn_rc tn_flow_write_by_search(struct tn_flow *flow, struct tn_writing *writing, struct tn_err *err);
tn_rc tn_flow_write_by_model(struct tn_flow *flow, struct tn_writing *writing, struct tn_err *err);
/* `failures` are the entries of the analysis for that block. */
tn_rc tn_flow_repair_by_model(struct tn_flow *flow, struct tn_writing *writing, const char *id,
                              const cJSON *failures, struct tn_err *err);
bool tn_flow_search_budget_left(const struct tn_flow *flow);
struct tn_search_round tn_flow_request_round(const struct tn_flow *flow); /* for one request */
/* `earlier` tests do not count for a callable that the developer has given a clause. */
void tn_flow_tell_covered(const struct tn_flow *flow, struct tn_search *search,
                          const cJSON *coverage, bool earlier);

/* integration.c: with --integration, these take the place of a stage, or of a part of one. */

bool tn_flow_integrates(const struct tn_flow *flow);
tn_rc tn_flow_understand_package(struct tn_flow *flow, struct tn_err *err);
tn_rc tn_flow_require_scenarios(struct tn_flow *flow, struct tn_err *err);
/* Gives an empty plan its cases, numbered from `first`. */
tn_rc tn_flow_plan_scenarios(struct tn_flow *flow, cJSON *plan, int first,
                             const struct tn_requirement_list *requirements, struct tn_err *err);
tn_rc tn_flow_write_scenarios(struct tn_flow *flow, struct tn_writing *writing, struct tn_err *err);
/* Runs the step's suite, and puts the calls between modules in the place of lines and branches. */
tn_rc tn_flow_measure_calls(struct tn_flow *flow, cJSON *results, cJSON *figures,
                            struct tn_err *err);

/* suspect.c */

/* Makes a strict xfail of the failing test or row. */
void tn_flow_mark_suspected(struct tn_draft *draft, const char *id, const cJSON *failure);
/* Keeps the search from recording the calls of such tests. */
void tn_flow_tell_doubts(const struct tn_flow *flow, const struct tn_draft *draft);
/* Sets aside tenon's tests that pin what any xfail of the draft calls wrong. */
void tn_flow_withdraw_contradictions(const struct tn_flow *flow, struct tn_draft *draft);

/* retry.c: a whole step, which answers the first of the state's requests for other tests. */
tn_rc tn_flow_retry(struct tn_flow *flow, struct tn_err *err);

/* values.c, for a recorded unit of block `id`. After a failure the draft is of no use. */

tn_rc tn_flow_confirm_value(struct tn_draft *draft, const char *id, const char *unit,
                            struct tn_err *err);
/* Makes a strict xfail of the unit's expectation of that index, with `value` in its place. */
tn_rc tn_flow_correct_value(struct tn_session *session, struct tn_draft *draft, const char *id,
                            const char *unit, size_t index, const char *value, struct tn_err *err);

/* gaps.c */

/* Sets `uncovered` in the results. `earlier` is that of the last ones, or NULL. */
tn_rc tn_flow_list_gaps(struct tn_flow *flow, const struct tn_coverage *coverage,
                        const cJSON *earlier, cJSON *results, struct tn_err *err);
/* Tells what came of the lines that were asked for, from the step's results. */
tn_rc tn_flow_answer_aims(struct tn_flow *flow, struct tn_err *err);

/* findings.c */

tn_rc tn_flow_load_baseline(struct tn_flow *flow, struct tn_err *err);
/* After the report stage: stores the head's suspected bugs, and replays those that have gone. */
tn_rc tn_flow_store_findings(struct tn_flow *flow, struct tn_err *err);
/* Sets `findings` in a summary, and counts the bugs that a baseline, if there is one, lacks. */
tn_rc tn_flow_list_findings(struct tn_flow *flow, cJSON *result, size_t *unaccepted,
                            struct tn_err *err);

/* describe_case.c: gives each case of a callable its `domain`, `laws` and `example`. */
tn_rc tn_flow_describe_cases(struct tn_flow *flow, cJSON *plan, struct tn_err *err);

/* restyle.c: changes only the layout, and only of tenon's blocks that `file` does not hold. */
tn_rc tn_flow_restyle(struct tn_flow *flow, const struct tn_delivery *file, struct tn_draft *draft,
                      struct tn_err *err);

/* guard_tests.c: gives the suite the guard if it needs one, and sets aside what no guard holds. */
tn_rc tn_flow_guard_tests(struct tn_flow *flow, struct tn_draft *draft, struct tn_err *err);

/* execute.c */

/* With `watched`, output and results go to the front end. */
struct tn_run_options tn_flow_run_options(struct tn_flow *flow, bool watched);
tn_rc tn_flow_list_mutants(struct tn_flow *flow, struct tn_err *err);
/* Tries mutants for up to `share` of their budget. */
tn_rc tn_flow_mutate(struct tn_flow *flow, const char *text, const struct tn_results *results,
                     double share, struct tn_err *err);
/* Runs a draft that is about to be reviewed, so that each test can say what it is good for. */
tn_rc tn_flow_measure_proposal(struct tn_flow *flow, struct tn_draft *draft, bool with_last_pass,
                               struct tn_err *err);
/* Puts results.json, the figures and this epoch's point of the trend in the step. */
tn_rc tn_flow_record_results(struct tn_flow *flow, const struct tn_results *results,
                             struct tn_err *err);
/* Runs the tests that the developer has asked to see again, if any. */
tn_rc tn_flow_rerun(struct tn_flow *flow, struct tn_err *err);
char *tn_failure_line(const struct tn_test_record *record); /* the caller frees */

#endif
