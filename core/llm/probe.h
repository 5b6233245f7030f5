/* The model check of `tenon doctor`: a question, a tool call and its result. None is stored. */
#ifndef TN_LLM_PROBE_H
#define TN_LLM_PROBE_H

#include "base/host.h"
#include "config/config.h"

/* Needs a configured model. *summary, which the caller frees and is set only on TN_OK, reads
 * "NAME at ADDRESS (provider) answered in 0.4 s; key from VARIABLE". err has a hint. */
tn_rc tn_llm_probe(const struct tn_config *config, struct tn_host *host, char **summary,
                   struct tn_err *err);

#endif
