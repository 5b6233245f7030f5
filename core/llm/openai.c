/* OpenAI's Chat Completions, and the services that copy it. */
#include "llm/dialect.h"

#include "base/text.h"

/* Some servers parse the arguments of earlier calls, and refuse the request if they cannot. */
static const char *valid_arguments(const char *arguments)
{
    cJSON *parsed = NULL;
    struct tn_err ignored;
    tn_json_parse(arguments, strlen(arguments), &parsed, &ignored);
    bool valid = cJSON_IsObject(parsed);
    cJSON_Delete(parsed);
    return valid ? arguments : "{}";
}

static void write_details(cJSON *out, const cJSON *thinking)
{
    cJSON *details = NULL;
    TN_JSON_EACH (block, thinking) {
        if (!tn_starts_with(tn_json_str(block, "type", ""), "reasoning."))
            continue;
        details = details ? details : tn_json_set_array(out, "reasoning_details");
        cJSON_AddItemToArray(details, cJSON_Duplicate(block, true));
    }
}

static void write_message(cJSON *out, const struct tn_request_style *style, const cJSON *message)
{
    const char *role = tn_json_str(message, "role", "user");
    tn_json_set_str(out, "role", role);
    tn_json_set_str(out, "content", tn_json_str(message, "text", ""));
    if (tn_equal(role, "tool"))
        tn_json_set_str(out, "tool_call_id", tn_json_str(message, "id", ""));
    if (style->returns_reasoning && tn_equal(role, "assistant"))
        tn_json_set_str(out, "reasoning_content", tn_json_str(message, "reasoning", ""));
    const cJSON *calls = tn_json_get(message, "calls");
    const cJSON *thinking = tn_thinking_to_send(style, message);
    write_details(out, thinking);
    cJSON *written = calls ? tn_json_set_array(out, "tool_calls") : NULL;
    TN_JSON_EACH (call, calls) {
        cJSON *item = tn_json_push_object(written);
        tn_json_set_str(item, "id", tn_json_str(call, "id", ""));
        tn_json_set_str(item, "type", "function");
        cJSON *function = tn_json_set_object(item, "function");
        tn_json_set_str(function, "name", tn_json_str(call, "name", ""));
        tn_json_set_str(function, "arguments", valid_arguments(tn_json_str(call, "arguments", "")));
        TN_JSON_EACH (block, thinking)
            if (tn_equal(tn_json_str(block, "call", NULL), tn_json_str(call, "id", "")))
                tn_json_set_copy(item, "extra_content", tn_json_get(block, "extra_content"));
    }
}

static cJSON *write_request(const struct tn_request_style *style,
                            const struct tn_question *question)
{
    cJSON *body = cJSON_CreateObject();
    tn_json_set_str(body, "model", style->model);
    cJSON *messages = tn_json_set_array(body, "messages");
    if (!tn_is_empty(question->system)) {
        cJSON *system = tn_json_push_object(messages);
        tn_json_set_str(system, "role", "system");
        tn_json_set_str(system, "content", question->system);
    }
    TN_JSON_EACH (message, question->messages)
        write_message(tn_json_push_object(messages), style, message);
    tn_json_set_bool(body, "stream", true);
    if (style->asks_for_usage)
        tn_json_set_bool(tn_json_set_object(body, "stream_options"), "include_usage", true);
    if (style->cap)
        tn_json_set_int(body, style->cap_field, style->cap);
    if (style->has_temperature)
        tn_json_set_double(body, "temperature", style->temperature);
    if (style->reasoning_effort)
        tn_json_set_str(body, "reasoning_effort", style->reasoning_effort);
    if (style->json_mode && question->wants_json)
        tn_json_set_str(tn_json_set_object(body, "response_format"), "type", "json_object");
    cJSON *tools = question->tools ? tn_json_set_array(body, "tools") : NULL;
    TN_JSON_EACH (tool, question->tools) {
        cJSON *item = tn_json_push_object(tools);
        tn_json_set_str(item, "type", "function");
        tn_json_set_copy(item, "function", tool);
    }
    return body;
}

static void read_call(struct tn_decoder *decoder, const cJSON *call)
{
    int64_t index = tn_json_int(call, "index", 0);
    const char *id = tn_json_str(call, "id", "");
    struct tn_reply_part *part = tn_decoder_part(decoder, index);
    /* Whole replies, and some streams, give every call the same index or none. */
    if (!part || (*id && !tn_equal(id, tn_json_str(part->head, "id", id))))
        part = tn_decoder_add_part(decoder, index);
    if (!part)
        return;
    const cJSON *function = tn_json_get(call, "function");
    const char *name = tn_json_str(function, "name", "");
    if (*id)
        tn_json_set_str(part->head, "id", id);
    if (*name)
        tn_json_set_str(part->head, "name", name);
    if (cJSON_IsObject(tn_json_get(call, "extra_content"))) /* Gemini's signature */
        tn_json_set_copy(part->head, "extra_content", tn_json_get(call, "extra_content"));
    const cJSON *arguments = tn_json_get(function, "arguments");
    char *printed = cJSON_IsObject(arguments) ? tn_json_text(arguments) : NULL;
    tn_decoder_extend(decoder, part, printed ? printed : cJSON_GetStringValue(arguments));
    free(printed);
}

/* OpenRouter streams a block in pieces of one type and index, with its signature in the last. */
static void read_detail(struct tn_decoder *decoder, const cJSON *piece)
{
    const char *type = tn_json_str(piece, "type", "");
    const cJSON *first = tn_json_first(decoder->reply.thinking);
    cJSON *last = first ? first->prev : NULL;
    decoder->advances++;
    if (!last || !tn_equal(type, tn_json_str(last, "type", NULL)) ||
        tn_equal(type, "reasoning.encrypted") ||
        tn_json_int(piece, "index", 0) != tn_json_int(last, "index", 0)) {
        tn_decoder_add_thinking(decoder, piece);
        return;
    }
    TN_JSON_EACH (field, piece) {
        const char *key = field->string, *more = cJSON_GetStringValue(field);
        if (tn_is_empty(more))
            continue;
        bool grows = tn_equal(key, "text") || tn_equal(key, "summary");
        decoder->kept += strlen(more);
        tn_json_set_strf(last, key, "%s%s", grows ? tn_json_str(last, key, "") : "", more);
    }
}

static void read_delta(struct tn_decoder *decoder, const cJSON *delta)
{
    const char *reasoning = tn_json_str(delta, "reasoning_content", "");
    tn_decoder_add_text(decoder, true,
                        *reasoning ? reasoning : tn_json_str(delta, "reasoning", ""));
    TN_JSON_EACH (piece, tn_json_get(delta, "reasoning_details"))
        if (cJSON_IsObject(piece))
            read_detail(decoder, piece);
    const cJSON *content = tn_json_get(delta, "content");
    tn_decoder_add_text(decoder, false, cJSON_GetStringValue(content));
    TN_JSON_EACH (piece, cJSON_IsArray(content) ? content : NULL)
        tn_decoder_add_text(decoder, false, tn_json_str(piece, "text", NULL));
    const char *refusal = tn_json_str(delta, "refusal", "");
    if (*refusal) {
        decoder->reply.end = TN_REPLY_REFUSED;
        tn_decoder_add_text(decoder, false, refusal);
    }
    TN_JSON_EACH (call, tn_json_get(delta, "tool_calls"))
        read_call(decoder, call);
}

static void read_finish_reason(struct tn_decoder *decoder, const char *reason)
{
    if (!*reason)
        return;
    decoder->finished = true;
    if (tn_equal(reason, "length"))
        decoder->reply.end = TN_REPLY_CUT;
    else if (tn_equal(reason, "content_filter"))
        decoder->reply.end = TN_REPLY_REFUSED;
    else if (!tn_equal(reason, "stop") && !tn_equal(reason, "tool_calls"))
        tn_decoder_stop_early(decoder, reason);
}

static void read_chunk(struct tn_decoder *decoder, const cJSON *chunk)
{
    const cJSON *choice = tn_json_first(tn_json_get(chunk, "choices"));
    const cJSON *delta = tn_json_get(choice, "delta");
    read_delta(decoder, cJSON_IsObject(delta) ? delta : tn_json_get(choice, "message"));
    read_finish_reason(decoder, tn_json_str(choice, "finish_reason", ""));
    const cJSON *counts = tn_json_get(chunk, "usage");
    struct tn_usage *usage = &decoder->reply.usage;
    usage->input = tn_decoder_count(counts, "prompt_tokens", usage->input);
    usage->output = tn_decoder_count(counts, "completion_tokens", usage->output);
}

static void finish(struct tn_decoder *decoder)
{
    TN_EACH (struct tn_reply_part, part, &decoder->parts) {
        tn_decoder_add_call(decoder, part);
        tn_json_set_str(part->head, "call",
                        decoder->reply.calls.items[decoder->reply.calls.len - 1].id);
        if (tn_json_get(part->head, "extra_content"))
            tn_decoder_add_thinking(decoder, part->head);
    }
}

const struct tn_dialect_ops tn_openai_ops = {
    .write = write_request,
    .read = read_chunk,
    .finish = finish,
};
