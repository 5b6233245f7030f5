#include "llm/probe.h"

#include "llm/client.h"

enum { PATIENCE_SECONDS = 60 }; /* a local server may first have to load the model */

tn_rc tn_llm_probe(const struct tn_config *config, struct tn_host *host, char **summary,
                   struct tn_err *err)
{
    struct tn_llm *llm;
    TN_TRY(tn_llm_new(config, host, &llm, err));
    tn_llm_be_impatient(llm, PATIENCE_SECONDS);
    cJSON *messages = cJSON_CreateArray();
    tn_messages_add_user(messages, "Reply with the one word: ready");
    struct tn_reply reply = {0};
    double started = tn_host_now(host);
    tn_rc rc = tn_llm_ask(llm, &(struct tn_question){.messages = messages}, NULL, &reply, err);
    const struct tn_endpoint *endpoint = tn_llm_endpoint(llm);
    if (rc == TN_OK && reply.end == TN_REPLY_CUT && !reply.text.len) {
        rc = tn_fail(err, TN_EMODEL, "%s used up its output before it answered", endpoint->model);
        tn_err_hint(err, "raise api.max_tokens: hidden reasoning counts against it");
    } else if (rc == TN_OK && (reply.end == TN_REPLY_REFUSED || reply.end == TN_REPLY_TOO_LONG)) {
        rc = tn_fail(err, TN_EMODEL, "%s refused a short question: %s", endpoint->model,
                     tn_buf_str(&reply.text));
        tn_err_hint(err, "check the api.* settings with `tenon config list`");
    } else if (rc == TN_OK) {
        *summary = tn_format("%s at %s (%s) answered in %.1f s; %s%s", endpoint->model,
                             endpoint->shown, endpoint->service->name, tn_host_now(host) - started,
                             endpoint->key ? "key from " : "no key",
                             endpoint->key ? endpoint->key_source : "");
    }
    tn_reply_release(&reply);
    cJSON_Delete(messages);
    tn_llm_free(llm);
    return rc;
}
