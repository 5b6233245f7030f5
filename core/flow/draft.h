/* The suite in the making: its blocks (suite.py), and what is known of each (blocks.json).
 * A proposal is applied at once; its entry keeps the text before it, so that it can be refused. */
#ifndef TN_FLOW_DRAFT_H
#define TN_FLOW_DRAFT_H

#include "flow/session.h"
#include "suite/blocks.h"

#define TN_HEADER "HEADER"

struct tn_draft {
    struct tn_blocks blocks;
    cJSON *entries; /* by block id */
};

/* Release it whatever is returned. */
tn_rc tn_draft_load(struct tn_session *session, struct tn_draft *out, struct tn_err *err);
void tn_draft_store(const struct tn_draft *draft, struct tn_change *change);
void tn_draft_release(struct tn_draft *draft);

/* Results are borrowed. */
const char *tn_draft_body(const struct tn_draft *draft, const char *id); /* NULL if none */
cJSON *tn_draft_entry(const struct tn_draft *draft, const char *id);     /* made if need be */
cJSON *tn_draft_test(const struct tn_draft *draft, const char *id, const char *test); /* so too */
const char *tn_draft_author(const struct tn_draft *draft, const char *id);
const char *tn_draft_block_of(const struct tn_draft *draft, const char *test); /* NULL if none */
size_t tn_draft_count_tests(const struct tn_draft *draft);

/* Whether the block is pinned or the developer's, so that tenon leaves it as it is. */
bool tn_draft_is_protected(const struct tn_draft *draft, const cJSON *state, const char *id);

/* A NULL body, or one of a case that holds no test, removes the block. */
void tn_draft_propose(struct tn_draft *draft, const char *id, const char *body, const char *author);
void tn_draft_propose_take(struct tn_draft *draft, const char *id, char *body, const char *author);
/* Adds to the header what it lacks of these statements. */
void tn_draft_need(struct tn_draft *draft, const char *statements);
/* Takes a test out, or the whole block if the test cannot be found in it, and notes why. */
void tn_draft_set_aside(struct tn_draft *draft, const char *id, const char *test,
                        const char *reason);

bool tn_draft_is_proposed(const struct tn_draft *draft, const char *id);
size_t tn_draft_count_proposed(const struct tn_draft *draft);
void tn_draft_approve(struct tn_draft *draft, const char *id);
void tn_draft_reject(struct tn_draft *draft, const char *id);
void tn_draft_settle(struct tn_draft *draft); /* forgets the last review */

#endif
