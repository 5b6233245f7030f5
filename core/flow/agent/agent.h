/* The model's side of the seven stages. The flow decides when to ask and what to keep; the agent
 * builds the prompt, runs the tools, cleans and checks the reply, and asks again after a bad one.
 * It writes no artifact and changes no suite.
 *
 * Every call ends in one of these ways:
 *   TN_OK      with the result, which is empty (NULL, or no items) if no reply was usable
 *   TN_ELIMIT  the token or cost budget is spent: deliver the best suite so far
 *   TN_EMODEL  the service failed for good
 *   others     cancelled, or the database or the worker failed
 * Finished exchanges are stored, so the same call after a resume costs nothing. Text streams as
 * `model_text` events and totals come as `usage` events (docs/protocol.md). */
#ifndef TN_FLOW_AGENT_AGENT_H
#define TN_FLOW_AGENT_AGENT_H

#include "base/host.h"
#include "config/config.h"
#include "store/db.h"

struct tn_agent;
struct tn_subject;

/* Strings are copied; the rest is borrowed until tn_agent_free. */
struct tn_agent_setup {
    const struct tn_config *config;
    struct tn_db *db;
    struct tn_host *host;
    struct tn_subject *subject; /* loaded before the first call */
    const char *session;
    const char *replay; /* answer from this session's exchanges alone (its whole id); or NULL */
};

bool tn_agent_configured(const struct tn_config *config); /* whether a model is named */
tn_rc tn_agent_new(const struct tn_agent_setup *setup, struct tn_agent **out, struct tn_err *err);
void tn_agent_free(struct tn_agent *agent);

/* What every call is told. Any string may be NULL. Each stage takes only the parts it needs. */
struct tn_agent_brief {
    int epoch;
    int round;                /* how often this stage was repeated; a new round is a new question */
    const char *note;         /* the developer's words, or the supervisor's reason for going back */
    const char *function_doc; /* function_doc.md so far */
    const char *requirements; /* requirements.md so far */
    const char *header;       /* the HEADER block, which has the exact import */
    bool is_frugal;           /* a search does most of the work, so few requests are to be made */
};

/* 1: Markdown on the semantics, to add to function_doc.md. The caller frees each `char **`. */
tn_rc tn_agent_understand(struct tn_agent *agent, const struct tn_agent_brief *brief, char **prose,
                          struct tn_err *err);

/* 2: further requirements. Nothing in them has been checked. {0} is an empty one. */
struct tn_agent_claims {
    struct tn_strvec bullets; /* each one line, with no bullet or id */
    struct tn_buf code;       /* the functions and classes that their clauses name */
};
tn_rc tn_agent_require(struct tn_agent *agent, const struct tn_agent_brief *brief,
                       struct tn_agent_claims *out, struct tn_err *err);
/* For `tenon compare`: examples on which the target may differ from `other`, a diff or a source. */
tn_rc tn_agent_find_inputs(struct tn_agent *agent, const char *other, struct tn_agent_claims *out,
                           struct tn_err *err);
void tn_agent_claims_release(struct tn_agent_claims *claims);

/* 3: `cases` is the `cases` array of the plan so far. *out is an array, most important first, of
 * {block_id (of a given case; absent for a new one), name, callable, goal, requirements: [ids],
 * smoke: bool}. The caller frees it. */
tn_rc tn_agent_plan(struct tn_agent *agent, const struct tn_agent_brief *brief, const cJSON *cases,
                    cJSON **out, struct tn_err *err);

/* 4: one block to write, or to repair if `text` is set. */
struct tn_agent_task {
    const char *block_id;
    const cJSON *plan_case;  /* its entry in the plan; or NULL */
    const cJSON *missed;     /* lines or [from, to] branches to aim at: an array; or NULL */
    const char *suite;       /* the test file so far, so that names do not clash; or NULL */
    const char *text;        /* the block as it stands */
    const cJSON *failures;   /* its failures, as for tn_agent_analyze, with action and note */
    const char *rolled_back; /* why the last change to it was undone; or NULL */
};

/* Tests that parse, import and pass the guards, judged one by one. They have not been run. */
struct tn_agent_block {
    char *text;               /* self-contained, bar the HEADER; no markers; NULL if none passed */
    struct tn_strvec imports; /* statements that the HEADER must have */
    struct tn_strvec seeds;   /* each test's statements without its assertions, for the search */
    struct tn_strvec refused; /* "test_name: why", for the report */
};

tn_rc tn_agent_write(struct tn_agent *agent, const struct tn_agent_brief *brief,
                     const struct tn_agent_task *task, struct tn_agent_block *out,
                     struct tn_err *err);
void tn_agent_block_release(struct tn_agent_block *block);

/* 6: `failures` is an array of {test, block_id, error_type, log (the test's raw failure text),
 * hang: bool, code (the block)}. The model sees excerpts of the logs only. For each failure that it
 * diagnosed, this sets `action` (rewrite_block, adjust_assertion, fix_dependency, add_case or
 * mark_xfail), `cause` (test, code or plan) and `note`. mark_xfail, a suspected bug, is given only
 * with `evidence`: a requirement's id or words that really are in the target's source. */
tn_rc tn_agent_analyze(struct tn_agent *agent, const struct tn_agent_brief *brief, cJSON *failures,
                       struct tn_err *err);

/* The supervisor: picks one of `moves` (such as "proceed", "back:plan", "stop") given a few lines
 * on the state of the run. *choice is moves->len, and *reason NULL, when there is no advice. */
tn_rc tn_agent_advise(struct tn_agent *agent, const struct tn_agent_brief *brief, const char *state,
                      const struct tn_strvec *moves, size_t *choice, char **reason,
                      struct tn_err *err);

/* 7: a paragraph that sums up the report. */
tn_rc tn_agent_summarize(struct tn_agent *agent, const struct tn_agent_brief *brief,
                         const char *report, char **summary, struct tn_err *err);

/* One turn of `tenon chat`, whose agent may have no subject. Any string may be NULL. */
struct tn_agent_chat {
    int turn;
    const char *session; /* what there is to know about the run in question */
    const char *history;
    const char *message;
};
tn_rc tn_agent_chat(struct tn_agent *agent, const struct tn_agent_chat *chat, char **answer,
                    struct tn_err *err);

/* For reports, with or without an agent: {tokens, cost (null without prices), stages: [{stage,
 * calls, input_tokens, output_tokens, cost}]}. The caller frees *out. */
tn_rc tn_agent_usage(struct tn_db *db, const char *session, cJSON **out, struct tn_err *err);

#endif
