/* Chooses the parts of the source and the artifacts that bear on one question. Each puts the most
 * useful first, since a prompt that is too long loses the ends. The caller frees each result. */
#ifndef TN_FLOW_AGENT_CONTEXT_H
#define TN_FLOW_AGENT_CONTEXT_H

#include "base/text.h"
#include "suite/run/coverage.h"

/* Numbered lines. A short source is given whole, and so is any when nothing is singled out.
 * Otherwise: the functions that `names` stand for or that hold a line of `missed`, then those that
 * they call, then the rest of the module without the bodies of its functions. */
char *tn_context_source(const char *text, const struct tn_codemap *map,
                        const struct tn_strvec *names, const cJSON *missed);

/* A bullet for each line or [from, to] branch, with its code. */
char *tn_context_missed(const char *text, const cJSON *missed);

/* The line of the requirement with that id; its data is NULL when there is none. */
struct tn_span tn_context_requirement(const char *requirements, const char *id);
/* The requirements with these ids; all of them if there are no ids. */
char *tn_context_requirements(const char *requirements, const cJSON *ids);

/* Appends a failure (flow/agent/agent.h) in a few lines: never its whole log. */
void tn_context_put_failure(struct tn_buf *out, const cJSON *failure, double timeout);

#endif
