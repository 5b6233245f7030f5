/* The suite in the making: its blocks (suite.py), and what is known of each (blocks.json).
 * A proposal is applied at once; its entry keeps the text before it, so that it can be refused. */
#ifndef TN_FLOW_SESSION_DRAFT_H
#define TN_FLOW_SESSION_DRAFT_H

#include "flow/session/session.h"
#include "suite/text/blocks.h"

#define TN_HEADER "HEADER"

struct tn_draft {
    struct tn_blocks blocks;
    cJSON *entries; /* by block id */
};

/* Release it whatever is returned. */
tn_rc tn_draft_load(struct tn_session *session, struct tn_draft *out, struct tn_err *err);
tn_rc tn_draft_load_at(struct tn_session *session, int64_t revision, struct tn_draft *out,
                       struct tn_err *err);
void tn_draft_store(const struct tn_draft *draft, struct tn_change *change);
void tn_draft_release(struct tn_draft *draft);

/* Results are borrowed. */
const char *tn_draft_body(const struct tn_draft *draft, const char *id); /* NULL if none */
cJSON *tn_draft_entry(const struct tn_draft *draft, const char *id);     /* made if need be */
cJSON *tn_draft_test(const struct tn_draft *draft, const char *id, const char *test); /* so too */
const cJSON *tn_draft_known(const struct tn_draft *draft, const char *id,
                            const char *test); /* or NULL */
const char *tn_draft_author(const struct tn_draft *draft, const char *id);
const char *tn_draft_block_of(const struct tn_draft *draft, const char *test); /* NULL if none */
size_t tn_draft_count_tests(const struct tn_draft *draft);

bool tn_draft_has_loose_text(const struct tn_draft *draft);               /* outside the blocks */
void tn_draft_put_code(const struct tn_draft *draft, struct tn_buf *out); /* all but the header */
/* `wanted`, with a number if the suite has that name already. The caller frees. */
char *tn_draft_free_name(const struct tn_draft *draft, const char *wanted);
/* Whether some test differs from `text`, the test called `name`, in nothing but its name. */
bool tn_draft_repeats(const struct tn_draft *draft, const char *text, const char *name);

/* Whether an assertion of the search's test that `known` describes comes from outside the code. */
bool tn_draft_is_specified(const cJSON *known, const char *assertion);
/* Whether the test is as tenon wrote it. */
bool tn_draft_is_tenons(const struct tn_draft *draft, const char *id, const char *test);
/* Whether the block is pinned, the developer's, or kept from an earlier run, so that tenon leaves
 * it as it is. */
bool tn_draft_is_protected(const struct tn_draft *draft, const cJSON *state, const char *id);

/* A NULL body, or one of a case that holds no test, removes the block. */
void tn_draft_propose(struct tn_draft *draft, const char *id, const char *body, const char *author);
void tn_draft_propose_take(struct tn_draft *draft, const char *id, char *body, const char *author);
/* Proposes a body, and leaves the block its author. */
void tn_draft_revise_take(struct tn_draft *draft, const char *id, char *body);
/* Adds to the header what it lacks of these statements. */
void tn_draft_need(struct tn_draft *draft, const char *statements);
/* Takes out of the header the imports that no block uses, unless it is protected. */
void tn_draft_trim_header(struct tn_draft *draft, const cJSON *state);
/* Relieves a test of the search's of the row that failed, or of that assertion if it is a recorded
 * one and not the last. False, with nothing changed, if it cannot. `assertion` may be NULL. */
bool tn_draft_weaken(struct tn_draft *draft, const char *id, const char *test,
                     const char *assertion);
/* Takes a row or a test out, or the whole block if the test cannot be found in it, and notes why.
 */
void tn_draft_set_aside(struct tn_draft *draft, const char *id, const char *test,
                        const char *reason);

bool tn_draft_is_proposed(const struct tn_draft *draft, const char *id);
size_t tn_draft_count_proposed(const struct tn_draft *draft);
void tn_draft_approve(struct tn_draft *draft, const char *id);
void tn_draft_reject(struct tn_draft *draft, const char *id);
void tn_draft_settle(struct tn_draft *draft); /* forgets the last review */

#endif
