/* The way to a model for a session or a chat: every exchange is stored and counted against the
 * budget, and a question that was answered before is answered from the store. */
#ifndef TN_LLM_LEDGER_H
#define TN_LLM_LEDGER_H

#include "llm/client.h"
#include "store/db.h"

struct tn_ledger;

/* Strings are copied; the rest is borrowed until tn_ledger_free. */
struct tn_ledger_setup {
    const struct tn_config *config;
    struct tn_db *db;
    struct tn_host *host;
    const char *owner;  /* the id of a session or a chat */
    const char *replay; /* answer from this owner's exchanges, and never connect; or NULL */
};

/* Sets *out only on TN_OK. */
tn_rc tn_ledger_new(const struct tn_ledger_setup *setup, struct tn_ledger **out,
                    struct tn_err *err);
void tn_ledger_free(struct tn_ledger *ledger);
size_t tn_ledger_prompt_bytes(const struct tn_ledger *ledger); /* the budget of one request */

/* What tells one question from another. It leaves out how the prompt was shortened and what the
 * tools said, which may differ from one run to the next. */
struct tn_occasion {
    const char *stage;
    const char *slot;   /* its place in the run: "generate 2.0 CASE_03" */
    const char *digest; /* of all that the first prompt is made from */
    int turn;           /* of the conversation, from 0 */
};

/* As tn_llm_ask, and TN_ELIMIT once the budget is spent. Sends `model_text` and `usage` events. */
tn_rc tn_ledger_ask(struct tn_ledger *ledger, const struct tn_occasion *occasion,
                    const struct tn_question *question, struct tn_reply *reply, struct tn_err *err);

/* A `model_text` event. */
void tn_model_text(struct tn_host *host, const char *stage, const char *kind, const char *text);

#endif
