/* OpenAI's Responses. Nothing is stored at the service, so its reasoning goes back encrypted. */
#include "llm/dialect.h"

#include "base/text.h"

static cJSON *add_item(cJSON *items, const char *type)
{
    cJSON *item = tn_json_push_object(items);
    tn_json_set_str(item, "type", type);
    return item;
}

static void write_message(cJSON *items, const struct tn_request_style *style, const cJSON *message)
{
    const char *role = tn_json_str(message, "role", "user");
    const char *text = tn_json_str(message, "text", "");
    if (tn_equal(role, "tool")) {
        cJSON *item = add_item(items, "function_call_output");
        tn_json_set_str(item, "call_id", tn_json_str(message, "id", ""));
        tn_json_set_str(item, "output", text);
        return;
    }
    const cJSON *calls = tn_json_get(message, "calls");
    /* Reasoning is refused without the item that followed it, and only a call is known by its id.
     */
    TN_JSON_EACH (block, calls ? tn_thinking_to_send(style, message) : NULL)
        if (tn_equal(tn_json_str(block, "type", NULL), "reasoning"))
            cJSON_AddItemToArray(items, cJSON_Duplicate(block, true));
    if (*text || !calls) {
        cJSON *item = add_item(items, "message");
        tn_json_set_str(item, "role", role);
        tn_json_set_str(item, "content", text);
    }
    TN_JSON_EACH (call, calls) {
        cJSON *item = add_item(items, "function_call");
        tn_json_set_str(item, "call_id", tn_json_str(call, "id", ""));
        tn_json_set_str(item, "name", tn_json_str(call, "name", ""));
        tn_json_set_str(item, "arguments", tn_json_str(call, "arguments", ""));
    }
}

static cJSON *write_request(const struct tn_request_style *style,
                            const struct tn_question *question)
{
    cJSON *body = cJSON_CreateObject();
    tn_json_set_str(body, "model", style->model);
    if (!tn_is_empty(question->system))
        tn_json_set_str(body, "instructions", question->system);
    cJSON *items = tn_json_set_array(body, "input");
    TN_JSON_EACH (message, question->messages)
        write_message(items, style, message);
    tn_json_set_bool(body, "stream", true);
    tn_json_set_bool(body, "store", false);
    if (style->returns_thinking)
        tn_json_push_str(tn_json_set_array(body, "include"), "reasoning.encrypted_content");
    if (style->cap)
        tn_json_set_int(body, "max_output_tokens", style->cap);
    if (style->has_temperature)
        tn_json_set_double(body, "temperature", style->temperature);
    if (style->reasoning_effort)
        tn_json_set_str(tn_json_set_object(body, "reasoning"), "effort", style->reasoning_effort);
    if (style->json_mode && question->wants_json)
        tn_json_set_str(tn_json_set_object(tn_json_set_object(body, "text"), "format"), "type",
                        "json_object");
    cJSON *tools = question->tools ? tn_json_set_array(body, "tools") : NULL;
    TN_JSON_EACH (tool, question->tools) {
        cJSON *item = add_item(tools, "function");
        TN_JSON_EACH (field, tool)
            tn_json_set_copy(item, field->string, field);
        tn_json_set_bool(item, "strict", false); /* else no parameter may be optional */
    }
    return body;
}

static void add_words(struct tn_decoder *decoder, const char *text, bool refuses)
{
    if (refuses)
        decoder->reply.end = TN_REPLY_REFUSED;
    tn_decoder_add_text(decoder, false, text);
}

static void read_item(struct tn_decoder *decoder, const cJSON *item, bool with_text)
{
    const char *type = tn_json_str(item, "type", "");
    struct tn_reply_part *part =
        tn_equal(type, "function_call") ? tn_decoder_add_part(decoder, 0) : NULL;
    if (part) {
        tn_json_set_str(part->head, "id", tn_json_str(item, "call_id", ""));
        tn_json_set_str(part->head, "name", tn_json_str(item, "name", ""));
        tn_decoder_extend(decoder, part, tn_json_str(item, "arguments", ""));
    } else if (tn_equal(type, "reasoning") && tn_json_str(item, "encrypted_content", NULL)) {
        cJSON_DeleteItemFromObjectCaseSensitive(tn_decoder_add_thinking(decoder, item), "status");
    } else if (with_text && tn_equal(type, "message")) {
        TN_JSON_EACH (piece, tn_json_get(item, "content"))
            add_words(decoder, tn_json_str(piece, "text", tn_json_str(piece, "refusal", NULL)),
                      tn_json_str(piece, "refusal", NULL) != NULL);
    }
}

/* The last event of a stream repeats all the items, but some servers leave them out of it. */
static void read_response(struct tn_decoder *decoder, const cJSON *response)
{
    const char *status = tn_json_str(response, "status", "");
    const char *reason = tn_json_str(tn_json_get(response, "incomplete_details"), "reason", "");
    bool saw_items = decoder->parts.len || decoder->reply.thinking;
    bool saw_text = decoder->reply.text.len > 0;
    TN_JSON_EACH (item, saw_items ? NULL : tn_json_get(response, "output"))
        read_item(decoder, item, !saw_text);
    const cJSON *counts = tn_json_get(response, "usage");
    decoder->reply.usage.input = tn_decoder_count(counts, "input_tokens", 0);
    decoder->reply.usage.output = tn_decoder_count(counts, "output_tokens", 0);
    decoder->finished = true;
    if (tn_equal(status, "incomplete"))
        decoder->reply.end = tn_equal(reason, "content_filter") ? TN_REPLY_REFUSED : TN_REPLY_CUT;
    else if (!tn_equal(status, "completed"))
        tn_decoder_stop_early(decoder, status);
}

static void read_event(struct tn_decoder *decoder, const cJSON *event)
{
    const char *type = tn_json_str(event, "type", "");
    const char *delta = tn_json_str(event, "delta", NULL);
    decoder->advances += tn_starts_with(type, "response.");
    if (tn_equal(tn_json_str(event, "object", NULL), "response"))
        read_response(decoder, event);
    else if (tn_equal(type, "response.completed") || tn_equal(type, "response.incomplete") ||
             tn_equal(type, "response.failed"))
        read_response(decoder, tn_json_get(event, "response"));
    else if (tn_equal(type, "response.output_item.done"))
        read_item(decoder, tn_json_get(event, "item"), !decoder->reply.text.len);
    else if (tn_equal(type, "response.output_text.delta") ||
             tn_equal(type, "response.refusal.delta"))
        add_words(decoder, delta, tn_equal(type, "response.refusal.delta"));
    else if (tn_starts_with(type, "response.reasoning") && tn_ends_with(type, ".delta"))
        tn_decoder_add_text(decoder, true, delta);
}

static void finish(struct tn_decoder *decoder)
{
    TN_EACH (struct tn_reply_part, part, &decoder->parts)
        tn_decoder_add_call(decoder, part);
}

const struct tn_dialect_ops tn_responses_ops = {
    .write = write_request,
    .read = read_event,
    .finish = finish,
};
