/* What a target, and a test file for it, can do outside their process: found by reading the code,
 * since the machine that runs the tests may hold files that the sandbox does not. The Python side
 * is the package reach/, and the knowledge of libraries is data/reach.yaml. */
#ifndef TN_TARGET_REACH_H
#define TN_TARGET_REACH_H

#include "base/json.h"
#include "base/map.h"

struct tn_facts;
struct tn_target;
struct tn_worker;

/* {0} is a pure target. It owns everything in it. */
struct tn_reach {
    char *reason;             /* why its tests need the guard: "drop can run os.remove"; or NULL */
    bool at_import;           /* importing it needs the guard too */
    bool import_needs_folder; /* and a working folder that it may write to */
    struct tn_strvec unset;   /* statements that take away the variables that it reads */
    struct tn_strvec redirects; /* statements that move into tmp_path the paths fixed at import */
    struct tn_strvec moved;     /* the target's globals among those paths */
    struct tn_map refused;      /* a callable's name -> why no guard can hold it */
};

/* Both ask a fork of `worker`, which has imported the target. */

/* Fills facts->reach, and lists the refused callables in facts->unusable. */
tn_rc tn_reach_survey(const struct tn_target *target, struct tn_worker *worker,
                      struct tn_facts *facts, struct tn_err *err);
/* Sets *out, which the caller frees, to {reason, problems: [{test, line, reason}]}. `reason` is as
 * above. A problem is a test, or with test "" other code, that no guard would hold. */
tn_rc tn_reach_of_tests(const struct tn_target *target, struct tn_worker *worker, const char *text,
                        cJSON **out, struct tn_err *err);

/* Why a callable gets no test; NULL if it may. Borrowed. */
const char *tn_reach_refusal(const struct tn_reach *reach, const char *callable);
void tn_reach_release(struct tn_reach *reach);

#endif
