/* Asks the model what it claims of a module, for `check` and `compare`. Each answer is a file of
 * requirements in the workspace, which stands, with the user's edits, until the source changes. */
#ifndef TN_ENGINE_CLAIMS_H
#define TN_ENGINE_CLAIMS_H

#include "check/stated.h"
#include "engine/request.h"

/* It owns nothing. */
struct tn_claim_asker {
    const struct tn_request *request;
    struct tn_db *db;
    char owner[24]; /* of the command's exchanges, which share one budget */
    bool has_given_up;
};

/* The source borrows `asker`. It is {0} if no model is to be asked. */
struct tn_claim_source tn_claim_asker_init(struct tn_claim_asker *asker,
                                           const struct tn_request *request, struct tn_db *db);

#endif
