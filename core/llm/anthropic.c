/* Anthropic's Messages. */
#include "llm/dialect.h"

#include "base/text.h"

/* Turns of one role are joined, since all the results of a turn's calls must share a message. */
static cJSON *content_for(cJSON *messages, const char *role)
{
    cJSON *last = messages->child ? messages->child->prev : NULL;
    if (tn_equal(tn_json_str(last, "role", NULL), role))
        return tn_json_get(last, "content");
    cJSON *message = tn_json_push_object(messages);
    tn_json_set_str(message, "role", role);
    return tn_json_set_array(message, "content");
}

static cJSON *add_block(cJSON *content, const char *type)
{
    cJSON *block = tn_json_push_object(content);
    tn_json_set_str(block, "type", type);
    return block;
}

static void write_call(cJSON *content, const cJSON *call)
{
    cJSON *block = add_block(content, "tool_use");
    tn_json_set_str(block, "id", tn_json_str(call, "id", ""));
    tn_json_set_str(block, "name", tn_json_str(call, "name", ""));
    const char *arguments = tn_json_str(call, "arguments", "");
    cJSON *input = NULL;
    struct tn_err ignored;
    tn_json_parse(arguments, strlen(arguments), &input, &ignored);
    if (cJSON_IsObject(input))
        tn_json_set_copy(block, "input", input);
    else
        tn_json_set_object(block, "input");
    cJSON_Delete(input);
}

static void write_message(cJSON *messages, const struct tn_request_style *style,
                          const cJSON *message)
{
    const char *role = tn_json_str(message, "role", "user");
    const char *text = tn_json_str(message, "text", "");
    const cJSON *calls = tn_json_get(message, "calls");
    if (tn_equal(role, "tool")) {
        cJSON *block = add_block(content_for(messages, "user"), "tool_result");
        tn_json_set_str(block, "tool_use_id", tn_json_str(message, "id", ""));
        tn_json_set_str(block, "content", text);
        return;
    }
    if (!*tn_skip_space(text) && !calls) /* an empty turn is refused */
        return;
    cJSON *content = content_for(messages, role);
    TN_JSON_EACH (block, tn_thinking_to_send(style, message))
        cJSON_AddItemToArray(content, cJSON_Duplicate(block, true));
    if (*tn_skip_space(text))
        tn_json_set_str(add_block(content, "text"), "text", text);
    TN_JSON_EACH (call, calls)
        write_call(content, call);
}

static cJSON *write_request(const struct tn_request_style *style,
                            const struct tn_question *question)
{
    cJSON *body = cJSON_CreateObject();
    tn_json_set_str(body, "model", style->model);
    tn_json_set_int(body, "max_tokens", style->cap);
    if (!tn_is_empty(question->system))
        tn_json_set_str(body, "system", question->system);
    cJSON *messages = tn_json_set_array(body, "messages");
    TN_JSON_EACH (message, question->messages)
        write_message(messages, style, message);
    tn_json_set_bool(body, "stream", true);
    if (style->has_temperature)
        tn_json_set_double(body, "temperature", TN_MIN(style->temperature, 1));
    cJSON *tools = question->tools ? tn_json_set_array(body, "tools") : NULL;
    TN_JSON_EACH (tool, question->tools) {
        cJSON *item = tn_json_push_object(tools);
        tn_json_set_str(item, "name", tn_json_str(tool, "name", ""));
        tn_json_set_str(item, "description", tn_json_str(tool, "description", ""));
        tn_json_set_copy(item, "input_schema", tn_json_get(tool, "parameters"));
    }
    return body;
}

/* Counts are running totals, so each replaces the last. */
static void read_usage(struct tn_decoder *decoder, const cJSON *counts)
{
    struct tn_usage *usage = &decoder->reply.usage;
    int64_t fresh = usage->input - decoder->cache_written - decoder->cache_read;
    decoder->cache_written =
        tn_decoder_count(counts, "cache_creation_input_tokens", decoder->cache_written);
    decoder->cache_read = tn_decoder_count(counts, "cache_read_input_tokens", decoder->cache_read);
    usage->input = tn_decoder_count(counts, "input_tokens", fresh) + decoder->cache_written +
                   decoder->cache_read;
    usage->output = tn_decoder_count(counts, "output_tokens", usage->output);
}

static void read_stop_reason(struct tn_decoder *decoder, const char *reason)
{
    if (!*reason)
        return;
    decoder->finished = true;
    if (tn_equal(reason, "refusal"))
        decoder->reply.end = TN_REPLY_REFUSED;
    else if (!tn_equal(reason, "end_turn") && !tn_equal(reason, "stop_sequence") &&
             !tn_equal(reason, "tool_use"))
        decoder->reply.end = TN_REPLY_CUT;
}

static void read_piece(struct tn_decoder *decoder, struct tn_reply_part *part, const cJSON *piece)
{
    const char *thinking = tn_json_str(piece, "thinking", NULL);
    const char *signature = tn_json_str(piece, "signature", "");
    tn_decoder_add_text(decoder, false, tn_json_str(piece, "text", NULL));
    tn_decoder_add_text(decoder, true, thinking);
    tn_decoder_extend(decoder, part, thinking ? thinking : tn_json_str(piece, "partial_json", ""));
    if (part && *signature)
        tn_json_set_str(part->head, "signature", signature);
}

static void start_block(struct tn_decoder *decoder, int64_t index, const cJSON *block)
{
    if (!cJSON_IsObject(block))
        return;
    bool is_text = tn_equal(tn_json_str(block, "type", NULL), "text");
    struct tn_reply_part *part = is_text ? NULL : tn_decoder_add_part(decoder, index);
    if (part) {
        cJSON_Delete(part->head);
        part->head = cJSON_Duplicate(block, true);
    }
    read_piece(decoder, part, block);
}

static void read_message(struct tn_decoder *decoder, const cJSON *message)
{
    int64_t index = 0;
    TN_JSON_EACH (block, tn_json_get(message, "content"))
        start_block(decoder, index++, block);
    read_usage(decoder, tn_json_get(message, "usage"));
    read_stop_reason(decoder, tn_json_str(message, "stop_reason", ""));
}

static void read_event(struct tn_decoder *decoder, const cJSON *event)
{
    const char *type = tn_json_str(event, "type", "");
    int64_t index = tn_json_int(event, "index", 0);
    const cJSON *delta = tn_json_get(event, "delta");
    if (tn_equal(type, "message")) {
        read_message(decoder, event);
    } else if (tn_equal(type, "message_start")) {
        read_message(decoder, tn_json_get(event, "message"));
    } else if (tn_equal(type, "content_block_start")) {
        start_block(decoder, index, tn_json_get(event, "content_block"));
    } else if (tn_equal(type, "content_block_delta")) {
        read_piece(decoder, tn_decoder_part(decoder, index), delta);
    } else if (tn_equal(type, "message_delta")) {
        read_usage(decoder, tn_json_get(event, "usage"));
        read_stop_reason(decoder, tn_json_str(delta, "stop_reason", ""));
    }
}

static void finish(struct tn_decoder *decoder)
{
    TN_EACH (struct tn_reply_part, part, &decoder->parts) {
        const char *type = tn_json_str(part->head, "type", "");
        const cJSON *input = tn_json_get(part->head, "input");
        if (tn_equal(type, "tool_use")) {
            if (!part->body.len && input)
                tn_json_put(&part->body, input);
            tn_decoder_add_call(decoder, part);
        } else if (tn_ends_with(type, "thinking")) {
            if (tn_equal(type, "thinking"))
                tn_json_set_str(part->head, "thinking", tn_buf_str(&part->body));
            tn_decoder_add_thinking(decoder, part->head);
        }
    }
}

const struct tn_dialect_ops tn_anthropic_ops = {
    .extra_header = "anthropic-version: 2023-06-01",
    .write = write_request,
    .read = read_event,
    .finish = finish,
};
