/* A body reads the same however it is split, in each wire format, and what it says can be sent
 * back. The first byte picks the format and the size of the pieces. */
#include "base/text.h"
#include "llm/dialect.h"
#include "llm/refusal.h"

static void send_back(enum tn_dialect dialect, const struct tn_reply *reply)
{
    cJSON *messages = cJSON_CreateArray();
    cJSON_AddItemToArray(messages, tn_reply_json(reply));
    TN_EACH (const struct tn_tool_call, call, &reply->calls)
        tn_messages_add_result(messages, call, "result");
    struct tn_request_style style = {
        .model = "m", .returns_reasoning = true, .returns_thinking = true};
    cJSON_Delete(
        tn_dialect_ops(dialect)->write(&style, &(struct tn_question){.messages = messages}));
    cJSON_Delete(messages);
}

static char *decode(enum tn_dialect dialect, const char *body, size_t size, size_t piece)
{
    struct tn_decoder decoder = {.dialect = dialect};
    struct tn_err err;
    tn_rc rc = TN_OK;
    for (size_t at = 0; rc == TN_OK && at < size; at += piece)
        rc = tn_decoder_feed(&decoder, body + at, TN_MIN(piece, size - at), &err);
    if (rc != TN_OK) {
        tn_decoder_release(&decoder);
        return NULL;
    }
    tn_decoder_finish(&decoder);
    TN_ASSERT(decoder.reply.usage.input >= 0 && decoder.reply.usage.output >= 0);
    send_back(dialect, &decoder.reply);
    struct tn_refusal refusal;
    tn_refusal_init(&refusal, 200, decoder.refusal ? decoder.refusal : "", false);
    cJSON *json = tn_reply_json(&decoder.reply);
    tn_json_set_bool(json, "finished", decoder.finished);
    tn_json_set_str(json, "refusal", refusal.message);
    char *text = tn_json_text(json);
    cJSON_Delete(json);
    tn_refusal_release(&refusal);
    tn_decoder_release(&decoder);
    return text;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size < 2)
        return 0;
    enum tn_dialect dialect = data[0] == 'R' ? TN_DIALECT_RESPONSES
                              : data[0] & 1  ? TN_DIALECT_ANTHROPIC
                                             : TN_DIALECT_OPENAI;
    char *whole = decode(dialect, (const char *)data + 1, size - 1, size);
    char *split = decode(dialect, (const char *)data + 1, size - 1, data[0] / 2 % 16 + 1);
    TN_ASSERT(!whole || !split || tn_equal(whole, split));
    free(whole);
    free(split);
    return 0;
}
