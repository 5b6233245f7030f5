#include "llm/refusal.h"

#include "base/text.h"
#include "base/utf8.h"

#include <ctype.h>

enum { MAX_MESSAGE_BYTES = 4096 };

static const char *const MONEY_SIGNS[] = {
    "insufficient_quota", "credit_balance_exhausted",  "usage_limit_exceeded",       "spend_limit",
    "billing_error",      "credit balance is too low", "specified API usage limits", NULL,
};

static const char *const TOO_LONG_SIGNS[] = {
    "context_length_exceeded",
    "exceed_context_size",
    "request_too_large",
    "context length",
    "context size",
    "context window",
    "context limit",
    "prompt is too long",
    "maximum model length",
    NULL,
};

static const char *const FILTER_SIGNS[] = {
    "content_filter", "content_policy", "moderation", "flagged", NULL,
};

/* An error inside a stream has no status of its own, only a type. */
static const struct {
    const char *type;
    long status;
} STATUS_OF_TYPE[] = {
    {"invalid_request_error", 400}, {"authentication_error", 401}, {"permission_error", 403},
    {"not_found_error", 404},       {"rate_limit_error", 429},
};

static bool shows_any(const char *text, const char *const *signs)
{
    for (; *signs; signs++)
        if (strcasestr(text, *signs))
            return true;
    return false;
}

/* One line, and without the tags of a proxy's error page. */
static char *tidy(const char *text)
{
    bool markup = *tn_skip_space(text) == '<';
    bool in_tag = false;
    struct tn_buf out = {0};
    for (const char *c = text; *c && out.len <= MAX_MESSAGE_BYTES; c++) {
        in_tag = in_tag || (markup && *c == '<');
        if (!in_tag && !isspace((unsigned char)*c))
            tn_buf_putc(&out, *c);
        else if (out.len && out.data[out.len - 1] != ' ')
            tn_buf_putc(&out, ' ');
        in_tag = in_tag && *c != '>';
    }
    tn_buf_truncate(&out, tn_utf8_clip(tn_buf_str(&out), out.len, MAX_MESSAGE_BYTES));
    return tn_trim(tn_buf_detach(&out));
}

static long inner_status(const cJSON *error)
{
    int64_t code = tn_json_int(error, "code", 0);
    if (code >= 400 && code < 600)
        return (long)code;
    for (size_t i = 0; i < TN_COUNT(STATUS_OF_TYPE); i++)
        if (tn_equal(tn_json_str(error, "type", NULL), STATUS_OF_TYPE[i].type))
            return STATUS_OF_TYPE[i].status;
    return 500;
}

static enum tn_refusal_kind classify(long status, const char *signs, bool paced)
{
    if (shows_any(signs, MONEY_SIGNS) || (status == 402 && !paced))
        return TN_REFUSAL_MONEY;
    if (status == 413 || (status != 429 && shows_any(signs, TOO_LONG_SIGNS)))
        return TN_REFUSAL_TOO_LONG;
    if ((status == 400 || status == 403) && shows_any(signs, FILTER_SIGNS))
        return TN_REFUSAL_FILTERED;
    if (status == 401 || status == 403)
        return TN_REFUSAL_KEY;
    if (status == 402 || status == 408 || status == 409 || status == 429 || status >= 500)
        return TN_REFUSAL_PASSING;
    if (status == 404 || status == 405 || status < 400)
        return TN_REFUSAL_ADDRESS;
    return TN_REFUSAL_REQUEST;
}

static const cJSON *error_in(const cJSON *json)
{
    const cJSON *error = tn_json_get(json, "error");
    if (!cJSON_IsObject(error) && !cJSON_IsString(error))
        error = tn_json_get(tn_json_first(tn_json_get(json, "choices")), "error");
    if (!cJSON_IsObject(error) && !cJSON_IsString(error))
        error = tn_json_get(tn_json_get(json, "response"), "error");
    return cJSON_IsObject(error) || cJSON_IsString(error) ? error : NULL;
}

/* OpenRouter's own message says only that the provider failed. The caller frees. */
static char *with_providers_words(const char *message, const cJSON *error)
{
    const cJSON *raw = tn_json_get(tn_json_get(error, "metadata"), "raw");
    if (!cJSON_IsString(raw) && !cJSON_IsObject(raw))
        return tn_strdup(message);
    char *text = cJSON_IsString(raw) ? tn_strdup(raw->valuestring) : tn_json_text(raw);
    cJSON *json = NULL;
    tn_json_parse(text, strlen(text), &json, &(struct tn_err){0});
    const cJSON *inner = error_in(cJSON_IsArray(json) ? json->child : json);
    char *whole = tn_format("%s: %s", message, tn_json_str(inner ? inner : json, "message", text));
    cJSON_Delete(json);
    free(text);
    return whole;
}

bool tn_json_is_refusal(const cJSON *json)
{
    return error_in(json) || tn_equal(tn_json_str(json, "object", NULL), "error");
}

void tn_refusal_init(struct tn_refusal *refusal, long status, const char *body, bool paced)
{
    cJSON *json = NULL;
    struct tn_err ignored;
    tn_json_parse(body, strlen(body), &json, &ignored);
    const cJSON *error = error_in(json) ? error_in(json) : json;
    const char *message = cJSON_IsString(error)
                              ? error->valuestring
                              : tn_json_str(error, "message", tn_json_str(error, "detail", body));
    char *whole = with_providers_words(message, error);
    *refusal = (struct tn_refusal){
        .status = status == 200 ? inner_status(error) : status,
        .message = tidy(whole),
        .parameter = tn_strdup(tn_json_str(error, "param", NULL)),
    };
    char *signs =
        tn_format("%s %s %s %s", tn_json_str(error, "type", ""), tn_json_str(error, "code", ""),
                  tn_json_str(tn_json_get(error, "details"), "error_code", ""), refusal->message);
    refusal->kind = classify(refusal->status, signs, paced);
    free(signs);
    free(whole);
    cJSON_Delete(json);
}

void tn_refusal_release(struct tn_refusal *refusal)
{
    free(refusal->message);
    free(refusal->parameter);
    *refusal = (struct tn_refusal){0};
}

bool tn_refusal_blames(const struct tn_refusal *refusal, const char *parameter)
{
    if (!tn_is_empty(refusal->parameter))
        return tn_starts_with(refusal->parameter, parameter);
    return strcasestr(refusal->message, parameter) != NULL;
}
