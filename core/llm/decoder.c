#include "llm/decoder.h"

#include "base/text.h"
#include "llm/dialect.h"
#include "llm/refusal.h"

#include <ctype.h>

enum { MAX_TOKEN_COUNT = 1 << 30 };

static void refuse(struct tn_decoder *decoder, const char *body)
{
    if (!decoder->refusal)
        decoder->refusal = tn_strdup(body);
}

void tn_decoder_stop_early(struct tn_decoder *decoder, const char *reason)
{
    char *message = tn_format("the reply stopped early: %s", reason);
    refuse(decoder, message);
    free(message);
}

void tn_decoder_add_text(struct tn_decoder *decoder, bool is_reasoning, const char *text)
{
    if (tn_is_empty(text))
        return;
    tn_buf_puts(is_reasoning ? &decoder->reply.reasoning : &decoder->reply.text, text);
    decoder->kept += strlen(text);
    decoder->advances++;
    if (decoder->on_text)
        decoder->on_text(decoder->context, is_reasoning, text);
}

void tn_decoder_extend(struct tn_decoder *decoder, struct tn_reply_part *part, const char *text)
{
    if (!part || tn_is_empty(text))
        return;
    tn_buf_puts(&part->body, text);
    decoder->kept += strlen(text);
    decoder->advances++;
}

struct tn_reply_part *tn_decoder_part(struct tn_decoder *decoder, int64_t index)
{
    for (size_t i = decoder->parts.len; i-- > 0;)
        if (decoder->parts.items[i].index == index)
            return &decoder->parts.items[i];
    return NULL;
}

struct tn_reply_part *tn_decoder_add_part(struct tn_decoder *decoder, int64_t index)
{
    if (decoder->parts.len == TN_REPLY_MAX_PARTS) {
        decoder->too_many_parts = true;
        return NULL;
    }
    TN_PUSH(&decoder->parts, (struct tn_reply_part){.index = index, .head = cJSON_CreateObject()});
    decoder->advances++;
    return &decoder->parts.items[decoder->parts.len - 1];
}

void tn_decoder_add_call(struct tn_decoder *decoder, const struct tn_reply_part *part)
{
    const char *id = tn_json_str(part->head, "id", "");
    TN_PUSH(&decoder->reply.calls,
            (struct tn_tool_call){
                .id = *id ? tn_strdup(id) : tn_format("call_%zu", decoder->reply.calls.len),
                .name = tn_strdup(tn_json_str(part->head, "name", "")),
                .arguments = tn_strdup(part->body.len ? part->body.data : "{}"),
            });
}

cJSON *tn_decoder_add_thinking(struct tn_decoder *decoder, const cJSON *block)
{
    if (!decoder->reply.thinking)
        decoder->reply.thinking = cJSON_CreateArray();
    if (cJSON_GetArraySize(decoder->reply.thinking) == TN_REPLY_MAX_PARTS) {
        decoder->too_many_parts = true;
        return NULL;
    }
    cJSON *copy = cJSON_Duplicate(block, true);
    cJSON_AddItemToArray(decoder->reply.thinking, copy);
    return copy;
}

int64_t tn_decoder_count(const cJSON *usage, const char *key, int64_t fallback)
{
    int64_t count = tn_json_int(usage, key, fallback);
    return count >= 0 && count <= MAX_TOKEN_COUNT ? count : fallback;
}

static void on_event(void *context, const char *name, const char *data)
{
    struct tn_decoder *decoder = context;
    const char *start = tn_skip_space(data);
    if (!*start || tn_starts_with(start, "[DONE]") || tn_equal(name, "ping"))
        return;
    cJSON *json = NULL;
    struct tn_err ignored;
    tn_json_parse(data, strlen(data), &json, &ignored);
    if (tn_equal(name, "error") || tn_json_is_refusal(json))
        refuse(decoder, data);
    else if (json)
        tn_dialect_ops(decoder->dialect)->read(decoder, json);
    else if (!decoder->finished && (!*name || *start == '{')) /* a piece of the text is lost */
        tn_decoder_stop_early(decoder, "an event is not JSON");
    cJSON_Delete(json);
}

tn_rc tn_decoder_feed(struct tn_decoder *decoder, const char *bytes, size_t len, struct tn_err *err)
{
    decoder->received += len;
    /* Servers ignore `stream` and mislabel bodies, so the first byte decides. */
    while (decoder->framing == TN_BODY_UNKNOWN && len) {
        if (isspace((unsigned char)*bytes)) {
            bytes++;
            len--;
        } else {
            decoder->framing = *bytes == '{' || *bytes == '<' ? TN_BODY_WHOLE : TN_BODY_EVENTS;
            decoder->sse = (struct tn_sse){.on_event = on_event, .context = decoder};
        }
    }
    if (decoder->framing == TN_BODY_EVENTS) {
        TN_TRY(tn_sse_feed(&decoder->sse, bytes, len, err));
    } else if (len) {
        tn_buf_add(&decoder->whole, bytes, len);
        decoder->advances++;
    }
    if (decoder->too_many_parts)
        return tn_fail(err, TN_ELIMIT, "the reply has more than %d parts", TN_REPLY_MAX_PARTS);
    if (decoder->kept + decoder->whole.len > TN_REPLY_MAX_BYTES ||
        decoder->received > TN_STREAM_MAX_BYTES)
        return tn_fail(err, TN_ELIMIT, "the reply is longer than %d MiB", TN_REPLY_MAX_BYTES >> 20);
    return TN_OK;
}

void tn_decoder_finish(struct tn_decoder *decoder)
{
    if (decoder->framing == TN_BODY_EVENTS)
        tn_sse_finish(&decoder->sse);
    else if (decoder->whole.len && decoder->whole.data[0] == '<')
        refuse(decoder, decoder->whole.data);
    else
        on_event(decoder, "", tn_buf_str(&decoder->whole));
    tn_dialect_ops(decoder->dialect)->finish(decoder);
}

void tn_decoder_release(struct tn_decoder *decoder)
{
    TN_EACH (struct tn_reply_part, part, &decoder->parts) {
        cJSON_Delete(part->head);
        tn_buf_release(&part->body);
    }
    TN_VEC_RELEASE(&decoder->parts);
    tn_reply_release(&decoder->reply);
    tn_sse_release(&decoder->sse);
    tn_buf_release(&decoder->whole);
    free(decoder->refusal);
    decoder->refusal = NULL;
}
