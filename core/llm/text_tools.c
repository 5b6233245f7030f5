#include "llm/text_tools.h"

#include "base/text.h"
#include "llm/clean.h"

enum { MAX_CALLS = 8 };

char *tn_text_tools_system(const struct tn_question *question)
{
    struct tn_buf out = {0};
    tn_buf_puts(&out, question->system ? question->system : "");
    if (!question->tools)
        return tn_buf_detach(&out);
    tn_buf_puts(&out, "\n\nTo use a tool, reply with nothing but a line of the form\n"
                      "TOOL name {\"argument\": \"value\"}\nand wait for the result. The tools:\n");
    TN_JSON_EACH (tool, question->tools) {
        tn_buf_printf(&out, "- %s(", tn_json_str(tool, "name", ""));
        TN_JSON_EACH (parameter, tn_json_get(tn_json_get(tool, "parameters"), "properties"))
            tn_buf_printf(&out, "%s%s", parameter->string, parameter->next ? ", " : "");
        tn_buf_printf(&out, "): %s\n", tn_json_str(tool, "description", ""));
    }
    return tn_buf_detach(&out);
}

cJSON *tn_text_tools_messages(const struct tn_question *question)
{
    cJSON *messages = cJSON_CreateArray();
    cJSON *last = NULL;
    TN_JSON_EACH (message, question->messages) {
        const char *role = tn_json_str(message, "role", "user");
        const char *speaker = tn_equal(role, "assistant") ? role : "user";
        struct tn_buf text = {0};
        /* Many chat templates insist that the roles take turns. */
        if (tn_equal(tn_json_str(last, "role", NULL), speaker))
            tn_buf_printf(&text, "%s\n\n", tn_json_str(last, "text", ""));
        else
            last = tn_json_push_object(messages);
        if (tn_equal(role, "tool"))
            tn_buf_printf(&text, "Result of %s:\n", tn_json_str(message, "name", ""));
        tn_buf_puts(&text, tn_json_str(message, "text", ""));
        TN_JSON_EACH (call, tn_json_get(message, "calls"))
            tn_buf_printf(&text, "%sTOOL %s %s", text.len ? "\n" : "",
                          tn_json_str(call, "name", ""), tn_json_str(call, "arguments", ""));
        tn_json_set_str(last, "role", speaker);
        tn_json_set_str(last, "text", tn_buf_str(&text));
        tn_buf_release(&text);
    }
    return messages;
}

/* The tool that a line calls, or NULL. *rest is what follows its name. */
static const char *tool_called(const char *line, const cJSON *tools, const char **rest)
{
    const char *name = tn_after_prefix(line + strspn(line, " `"), "TOOL ");
    TN_JSON_EACH (tool, name ? tools : NULL) {
        *rest = tn_after_prefix(name, tn_json_str(tool, "name", ""));
        if (*rest && strchr(" {(\n", **rest))
            return tn_json_str(tool, "name", "");
    }
    return NULL;
}

void tn_text_tools_read(struct tn_reply *reply, const cJSON *tools)
{
    const char *text = tn_buf_str(&reply->text);
    const char *cursor = text;
    size_t first_call = reply->text.len;
    struct tn_span line;
    while (reply->calls.len < MAX_CALLS && tn_next_line(&cursor, &line)) {
        const char *rest;
        const char *name = tool_called(line.data, tools, &rest);
        if (!name)
            continue;
        rest += strspn(rest, " (\n");
        size_t len = *rest == '{' ? tn_clean_bracketed(rest) : 0;
        first_call = TN_MIN(first_call, (size_t)(line.data - text));
        TN_PUSH(&reply->calls, (struct tn_tool_call){
                                   .id = tn_format("call_%zu", reply->calls.len),
                                   .name = tn_strdup(name),
                                   .arguments = tn_strndup(rest, len ? len : strcspn(rest, "\n")),
                               });
    }
    tn_buf_truncate(&reply->text, first_call);
}
