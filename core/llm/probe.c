#include "llm/probe.h"

#include "base/text.h"
#include "llm/client.h"

enum { PATIENCE_SECONDS = 60 }; /* a local server may first have to load the model */

static const char TOOLS[] =
    "[{\"name\": \"get_word\", \"description\": \"Gives the word of the day.\", \"parameters\": "
    "{\"type\": \"object\", \"properties\": {\"language\": {\"type\": \"string\"}}}}]";

static tn_rc ask(struct tn_llm *llm, const struct tn_question *question, struct tn_reply *reply,
                 struct tn_err *err)
{
    const char *model = tn_llm_endpoint(llm)->model;
    tn_reply_release(reply);
    TN_TRY(tn_llm_ask(llm, question, NULL, reply, err));
    if (reply->end == TN_REPLY_CUT && !reply->text.len) {
        tn_fail(err, TN_EMODEL, "%s used up its output before it answered", model);
        return tn_err_hint(err, "raise api.max_tokens: hidden reasoning counts against it");
    }
    if (reply->end != TN_REPLY_REFUSED && reply->end != TN_REPLY_TOO_LONG)
        return TN_OK;
    tn_fail(err, TN_EMODEL, "%s refused a short question: %s", model, tn_buf_str(&reply->text));
    return tn_err_hint(err, "check the api.* settings with `tenon config list`");
}

/* Services that take a plain question may still refuse tools, or a tool's result. */
static tn_rc converse(struct tn_llm *llm, const cJSON *tools, bool *called, struct tn_err *err)
{
    cJSON *messages = cJSON_CreateArray();
    struct tn_question question = {.messages = messages, .tools = tools};
    struct tn_reply reply = {0};
    tn_messages_add_user(messages, tools ? "Call the tool get_word, then reply with that one word."
                                         : "Reply with the one word: ready");
    tn_rc rc = ask(llm, &question, &reply, err);
    *called = rc == TN_OK && tools && reply.calls.len;
    if (*called) {
        cJSON_AddItemToArray(messages, tn_reply_json(&reply));
        TN_EACH (struct tn_tool_call, call, &reply.calls)
            tn_messages_add_result(messages, call, "ready");
        if ((rc = ask(llm, &question, &reply, err)) == TN_EMODEL)
            tn_err_wrap(err, "after a tool call");
    }
    tn_reply_release(&reply);
    cJSON_Delete(messages);
    return rc;
}

tn_rc tn_llm_probe(const struct tn_config *config, struct tn_host *host, char **summary,
                   struct tn_err *err)
{
    struct tn_llm *llm;
    TN_TRY(tn_llm_new(config, host, &llm, err));
    tn_llm_be_impatient(llm, PATIENCE_SECONDS);
    cJSON *tools = tn_equal(tn_config_str(config, "api.tools"), "off") ? NULL : cJSON_Parse(TOOLS);
    double started = tn_host_now(host);
    bool called = false;
    tn_rc rc = converse(llm, tools, &called, err);
    const struct tn_endpoint *endpoint = tn_llm_endpoint(llm);
    if (rc == TN_OK)
        *summary = tn_format("%s at %s (%s) answered in %.1f s%s; %s%s", endpoint->model,
                             endpoint->shown, endpoint->service->name, tn_host_now(host) - started,
                             called  ? ", and used a tool"
                             : tools ? ", but called no tool when asked to"
                                     : "",
                             endpoint->key ? "key from " : "no key",
                             endpoint->key ? endpoint->key_source : "");
    cJSON_Delete(tools);
    tn_llm_free(llm);
    return rc;
}
