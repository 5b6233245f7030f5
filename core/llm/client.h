/* Asks the configured model a question: streams the reply, waits out passing failures, and leaves
 * out from then on any parameter that the service refuses. */
#ifndef TN_LLM_CLIENT_H
#define TN_LLM_CLIENT_H

#include "base/host.h"
#include "llm/decoder.h"

struct tn_llm;

/* Hears a reply as it arrives. Either function may be NULL. */
struct tn_llm_listener {
    void (*on_start)(void *context); /* also before each new attempt: forget the text so far */
    tn_text_fn *on_text;
    void *context;
};

/* Reads the api.* settings and connects to nothing. Borrows host, which may be NULL.
 * Sets *out only on TN_OK. */
tn_rc tn_llm_new(const struct tn_config *config, struct tn_host *host, struct tn_llm **out,
                 struct tn_err *err);
void tn_llm_free(struct tn_llm *llm);
const struct tn_endpoint *tn_llm_endpoint(const struct tn_llm *llm);
/* For a quick check: no second attempt, and a short wait. */
void tn_llm_be_impatient(struct tn_llm *llm, double seconds);

/* TN_OK with any enum tn_reply_end; TN_EMODEL once the service has failed for good. Inline
 * reasoning is moved out of the text. The key is blanked in the request, the reply and err.
 * Fills reply, which must be empty; release it whatever is returned. Its usage counts every
 * attempt. listener may be NULL. */
tn_rc tn_llm_ask(struct tn_llm *llm, const struct tn_question *question,
                 const struct tn_llm_listener *listener, struct tn_reply *reply,
                 struct tn_err *err);

#endif
