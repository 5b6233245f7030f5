#include "llm/message.h"

#include "base/text.h"

static const char *const END_NAMES[] = {"whole", "cut", "refused", "too_long"};

const char *tn_reply_end_name(enum tn_reply_end end)
{
    return END_NAMES[end];
}

void tn_reply_release(struct tn_reply *reply)
{
    TN_EACH (struct tn_tool_call, call, &reply->calls) {
        free(call->id);
        free(call->name);
        free(call->arguments);
    }
    TN_VEC_RELEASE(&reply->calls);
    tn_buf_release(&reply->text);
    tn_buf_release(&reply->reasoning);
    cJSON_Delete(reply->thinking);
    *reply = (struct tn_reply){0};
}

cJSON *tn_reply_json(const struct tn_reply *reply)
{
    cJSON *message = cJSON_CreateObject();
    tn_json_set_str(message, "role", "assistant");
    tn_json_set_str(message, "text", tn_buf_str(&reply->text));
    tn_json_set_str(message, "end", tn_reply_end_name(reply->end));
    if (reply->reasoning.len)
        tn_json_set_str(message, "reasoning", reply->reasoning.data);
    if (reply->thinking)
        tn_json_set_copy(message, "thinking", reply->thinking);
    cJSON *calls = reply->calls.len ? tn_json_set_array(message, "calls") : NULL;
    TN_EACH (const struct tn_tool_call, call, &reply->calls) {
        cJSON *item = tn_json_push_object(calls);
        tn_json_set_str(item, "id", call->id);
        tn_json_set_str(item, "name", call->name);
        tn_json_set_str(item, "arguments", call->arguments);
    }
    return message;
}

void tn_reply_read(struct tn_reply *reply, const cJSON *message)
{
    for (size_t i = 0; i < TN_COUNT(END_NAMES); i++)
        if (tn_equal(END_NAMES[i], tn_json_str(message, "end", NULL)))
            reply->end = (enum tn_reply_end)i;
    tn_buf_puts(&reply->text, tn_json_str(message, "text", ""));
    tn_buf_puts(&reply->reasoning, tn_json_str(message, "reasoning", ""));
    reply->thinking = cJSON_Duplicate(tn_json_get(message, "thinking"), true);
    TN_JSON_EACH (call, tn_json_get(message, "calls"))
        TN_PUSH(&reply->calls, (struct tn_tool_call){
                                   .id = tn_strdup(tn_json_str(call, "id", "")),
                                   .name = tn_strdup(tn_json_str(call, "name", "")),
                                   .arguments = tn_strdup(tn_json_str(call, "arguments", "")),
                               });
}

void tn_messages_add_user(cJSON *messages, const char *text)
{
    cJSON *message = tn_json_push_object(messages);
    tn_json_set_str(message, "role", "user");
    tn_json_set_str(message, "text", text);
}

void tn_messages_add_result(cJSON *messages, const struct tn_tool_call *call, const char *text)
{
    cJSON *message = tn_json_push_object(messages);
    tn_json_set_str(message, "role", "tool");
    tn_json_set_str(message, "id", call->id);
    tn_json_set_str(message, "name", call->name);
    tn_json_set_str(message, "text", text);
}

cJSON *tn_question_json(const struct tn_question *question)
{
    cJSON *json = cJSON_CreateObject();
    tn_json_set_str(json, "system", question->system);
    tn_json_set_copy(json, "messages", question->messages);
    cJSON *names = tn_json_set_array(json, "tools");
    TN_JSON_EACH (tool, question->tools)
        tn_json_push_str(names, tn_json_str(tool, "name", ""));
    return json;
}

int64_t tn_tokens_in(size_t bytes)
{
    return (int64_t)((bytes + TN_BYTES_PER_TOKEN - 1) / TN_BYTES_PER_TOKEN);
}

size_t tn_question_bytes(const struct tn_question *question)
{
    size_t bytes = question->system ? strlen(question->system) : 0;
    TN_JSON_EACH (message, question->messages) {
        bytes += strlen(tn_json_str(message, "text", ""));
        TN_JSON_EACH (call, tn_json_get(message, "calls"))
            bytes += strlen(tn_json_str(call, "arguments", ""));
    }
    if (question->tools) {
        char *declared = tn_json_text(question->tools);
        bytes += strlen(declared);
        free(declared);
    }
    return bytes;
}
