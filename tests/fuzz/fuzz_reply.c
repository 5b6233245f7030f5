/* Any text can be cleaned as a reply or excerpted as a log, within the stated bounds, and what
 * was valid UTF-8 stays so. */
#include "base/text.h"
#include "base/utf8.h"
#include "llm/clean.h"
#include "llm/excerpt.h"
#include "llm/text_tools.h"

static void check_take(char *result, bool was_valid, size_t max_bytes)
{
    TN_ASSERT(!was_valid || tn_utf8_valid(result, strlen(result)));
    TN_ASSERT(strlen(result) <= max_bytes);
    free(result);
}

static void read_as_reply(const char *text, size_t len)
{
    struct tn_reply reply = {0};
    tn_buf_puts(&reply.text, text);
    tn_clean_reasoning(&reply.text, &reply.reasoning);
    TN_ASSERT(reply.text.len + reply.reasoning.len <= len);
    cJSON *tools = cJSON_CreateArray();
    tn_json_set_str(tn_json_push_object(tools), "name", "search");
    tn_text_tools_read(&reply, tools);
    cJSON_Delete(tools);
    tn_reply_release(&reply);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = tn_strndup((const char *)data, size);
    size_t len = strlen(text);
    bool valid = tn_utf8_valid(text, len);
    check_take(tn_clean_code(text), valid, 2 * len + 1);
    check_take(tn_clean_prose(text), valid, len);
    read_as_reply(text, len);

    cJSON *json = NULL;
    struct tn_err err;
    if (tn_clean_json(text, "cases", &json, &err) == TN_OK)
        TN_ASSERT(tn_json_get(json, "cases"));
    cJSON_Delete(json);

    struct tn_buf excerpt = {0};
    tn_excerpt_failure(&excerpt, text);
    check_take(tn_buf_detach(&excerpt), valid, TN_EXCERPT_MAX_BYTES);
    tn_excerpt_head(&excerpt, text, 100);
    check_take(tn_buf_detach(&excerpt), valid, 100);
    free(text);
    return 0;
}
