#include "llm/client.h"

#include "base/clock.h"
#include "base/rng.h"
#include "base/text.h"
#include "llm/clean.h"
#include "llm/dialect.h"
#include "llm/http.h"
#include "llm/refusal.h"
#include "llm/text_tools.h"

#include <math.h>

enum {
    MAX_ERROR_BYTES = 64 << 10,
    LONGEST_RETRY_AFTER = 120,
    LONGEST_BACKOFF = 8,
    TIMEOUTS_PER_REPLY = 3,
    ANTHROPIC_CAP = 32768, /* it demands one, and thinking counts against it */
    LEAST_ANTHROPIC_CAP = 4096,
    SMALLEST_CAP = 1024,
};

struct tn_llm {
    struct tn_endpoint endpoint;
    struct tn_request_style style;
    char *reasoning_effort;
    struct tn_http *http;
    struct tn_host *host;
    struct tn_rng jitter;
    double timeout;
    int retries;
    bool text_tools;
    bool cap_swapped;
    bool cap_is_guess;
    bool tried_responses;
    bool warned_of_truncation;
};

/* One request and its response. */
struct attempt {
    const struct tn_llm *llm;
    const struct tn_llm_listener *listener;
    struct tn_decoder decoder;
    struct tn_http_result http;
    struct tn_buf error_body;
    struct tn_buf unsaid[2]; /* text and reasoning that might be the start of the key */
};

tn_rc tn_llm_new(const struct tn_config *config, struct tn_host *host, struct tn_llm **out,
                 struct tn_err *err)
{
    struct tn_llm *llm = TN_NEW(struct tn_llm);
    tn_rc rc = tn_endpoint_init(&llm->endpoint, config, err);
    if (rc != TN_OK) {
        tn_llm_free(llm);
        return rc;
    }
    const struct tn_service *service = llm->endpoint.service;
    bool anthropic = service->dialect == TN_DIALECT_ANTHROPIC;
    int64_t cap = tn_config_int(config, "api.max_tokens");
    llm->reasoning_effort = tn_strdup(tn_config_str(config, "api.reasoning_effort"));
    llm->style = (struct tn_request_style){
        .model = llm->endpoint.model,
        .cap_field = service->cap_field,
        .cap = !cap && anthropic ? ANTHROPIC_CAP : cap,
        .has_temperature = tn_config_str(config, "api.temperature") != NULL,
        .temperature = tn_config_double(config, "api.temperature"),
        .reasoning_effort = llm->reasoning_effort,
        .json_mode = tn_config_bool(config, "api.json_mode"),
        .asks_for_usage = true,
        .returns_reasoning = service->returns_reasoning,
        .returns_thinking = true,
    };
    llm->cap_is_guess = !cap && anthropic;
    llm->cap_swapped = anthropic;
    llm->text_tools = tn_equal(tn_config_str(config, "api.tools"), "text");
    llm->timeout = tn_config_double(config, "api.timeout");
    llm->retries = (int)tn_config_int(config, "api.retries");
    llm->jitter.state = (uint64_t)(tn_wall_time() * 1e6);
    llm->host = host;
    llm->http = tn_http_new();
    *out = llm;
    return TN_OK;
}

void tn_llm_free(struct tn_llm *llm)
{
    if (!llm)
        return;
    tn_http_free(llm->http);
    tn_endpoint_release(&llm->endpoint);
    free(llm->reasoning_effort);
    free(llm);
}

const struct tn_endpoint *tn_llm_endpoint(const struct tn_llm *llm)
{
    return &llm->endpoint;
}

void tn_llm_be_impatient(struct tn_llm *llm, double seconds)
{
    llm->retries = 0;
    llm->timeout = TN_MIN(llm->timeout, seconds);
}

static void redact(const struct tn_llm *llm, struct tn_buf *text)
{
    char *clean = tn_endpoint_redact(&llm->endpoint, tn_buf_str(text));
    tn_buf_clear(text);
    tn_buf_puts(text, clean);
    free(clean);
}

static void say(struct attempt *attempt, bool is_reasoning, size_t len)
{
    struct tn_buf *unsaid = &attempt->unsaid[is_reasoning];
    if (!len || !attempt->listener || !attempt->listener->on_text)
        return;
    char *text = tn_strndup(unsaid->data, len);
    attempt->listener->on_text(attempt->listener->context, is_reasoning, text);
    tn_buf_consume(unsaid, len);
    free(text);
}

static void on_text(void *context, bool is_reasoning, const char *text)
{
    struct attempt *attempt = context;
    struct tn_buf *unsaid = &attempt->unsaid[is_reasoning];
    const char *key = attempt->llm->endpoint.key;
    tn_buf_puts(unsaid, text);
    redact(attempt->llm, unsaid);
    size_t held = key ? TN_MIN(unsaid->len, strlen(key)) : 0;
    while (held && strncmp(unsaid->data + unsaid->len - held, key, held) != 0)
        held--;
    say(attempt, is_reasoning, unsaid->len - held);
}

static tn_rc on_body(void *context, long status, const char *bytes, size_t len, bool *progressed,
                     struct tn_err *err)
{
    struct attempt *attempt = context;
    if (status != 200) {
        *progressed = attempt->error_body.len < MAX_ERROR_BYTES;
        if (*progressed)
            tn_buf_add(&attempt->error_body, bytes, len);
        return TN_OK;
    }
    size_t before = attempt->decoder.advances;
    tn_rc rc = tn_decoder_feed(&attempt->decoder, bytes, len, err);
    *progressed = attempt->decoder.advances != before;
    return rc;
}

static char *request_body(const struct tn_llm *llm, const struct tn_question *question)
{
    struct tn_question sent = *question;
    char *system = NULL;
    cJSON *messages = NULL;
    if (llm->text_tools) {
        sent.system = system = tn_text_tools_system(question);
        sent.messages = messages = tn_text_tools_messages(question);
        sent.tools = NULL;
    }
    cJSON *body = tn_dialect_ops(llm->endpoint.dialect)->write(&llm->style, &sent);
    char *text = tn_json_text(body);
    char *redacted = tn_endpoint_redact(&llm->endpoint, text);
    free(text);
    cJSON_Delete(body);
    cJSON_Delete(messages);
    free(system);
    return redacted;
}

static tn_rc make_attempt(struct tn_llm *llm, const struct tn_question *question,
                          struct attempt *attempt, struct tn_err *err)
{
    const struct tn_endpoint *endpoint = &llm->endpoint;
    const char *extra_header = tn_dialect_ops(endpoint->dialect)->extra_header;
    struct tn_strvec headers = {0};
    if (extra_header)
        tn_strvec_push(&headers, extra_header);
    if (endpoint->key)
        tn_strvec_pushf(&headers, "%s%s", endpoint->service->key_header, endpoint->key);
    char *body = request_body(llm, question);
    struct tn_http_post post = {
        .url = endpoint->url,
        .headers = &headers,
        .body = body,
        .direct = endpoint->loopback,
        .idle_seconds = llm->timeout,
        .total_seconds = llm->timeout * TIMEOUTS_PER_REPLY,
        .on_body = on_body,
        .context = attempt,
    };
    attempt->decoder = (struct tn_decoder){.dialect = endpoint->dialect,
                                           .on_text = attempt->listener ? on_text : NULL,
                                           .context = attempt};
    if (attempt->listener && attempt->listener->on_start)
        attempt->listener->on_start(attempt->listener->context);
    tn_rc rc = tn_http_post(llm->http, &post, llm->host, &attempt->http, err);
    if (rc == TN_ELIMIT) { /* a model that will not stop */
        attempt->decoder.finished = true;
        attempt->decoder.reply.end = TN_REPLY_CUT;
        rc = TN_OK;
    } else {
        tn_decoder_finish(&attempt->decoder);
    }
    say(attempt, true, attempt->unsaid[true].len);
    say(attempt, false, attempt->unsaid[false].len);
    free(body);
    tn_strvec_release(&headers);
    return rc;
}

static void attempt_release(struct attempt *attempt)
{
    tn_decoder_release(&attempt->decoder);
    tn_buf_release(&attempt->error_body);
    tn_buf_release(&attempt->unsaid[0]);
    tn_buf_release(&attempt->unsaid[1]);
}

/* A broken stream is paid for too, and its count never comes. */
static void count_usage(const struct attempt *attempt, size_t prompt_bytes, struct tn_usage *total)
{
    struct tn_usage usage = attempt->decoder.reply.usage;
    bool spoke = attempt->decoder.kept || attempt->decoder.finished;
    total->input += usage.input || !spoke ? usage.input : tn_tokens_in(prompt_bytes);
    total->output += usage.output ? usage.output : tn_tokens_in(attempt->decoder.kept);
    total->estimated = total->estimated || (spoke && !usage.input);
}

static void warn_if_truncated(struct tn_llm *llm, size_t prompt_bytes, int64_t counted)
{
    int64_t expected = tn_tokens_in(prompt_bytes);
    if (llm->warned_of_truncation || !counted || expected < SMALLEST_CAP || counted > expected / 3)
        return;
    llm->warned_of_truncation = true;
    tn_host_warn(llm->host,
                 "the model read %lld tokens of a prompt of about %lld, so the server may be "
                 "cutting prompts: raise its context (Ollama: OLLAMA_CONTEXT_LENGTH) or lower "
                 "api.prompt_tokens",
                 (long long)counted, (long long)expected);
}

static void take_reply(struct tn_llm *llm, const struct tn_question *question,
                       struct attempt *attempt, struct tn_reply *reply)
{
    warn_if_truncated(llm, tn_question_bytes(question), attempt->decoder.reply.usage.input);
    struct tn_usage total = reply->usage;
    *reply = attempt->decoder.reply;
    attempt->decoder.reply = (struct tn_reply){0};
    reply->usage = total;
    redact(llm, &reply->text);
    redact(llm, &reply->reasoning);
    tn_clean_reasoning(&reply->text, &reply->reasoning);
    if (llm->text_tools && reply->end == TN_REPLY_WHOLE && !reply->calls.len)
        tn_text_tools_read(reply, question->tools);
    TN_EACH (struct tn_tool_call, call, &reply->calls) {
        char *arguments = tn_endpoint_redact(&llm->endpoint, call->arguments);
        free(call->arguments);
        call->arguments = arguments;
    }
}

static void read_refusal(const struct tn_llm *llm, struct attempt *attempt, struct tn_refusal *out)
{
    const struct tn_http_result *http = &attempt->http;
    const char *body = attempt->decoder.refusal;
    if (http->status && http->status != 200)
        body = tn_buf_str(&attempt->error_body);
    if (!body) {
        *out = (struct tn_refusal){
            .kind = http->hopeless ? TN_REFUSAL_ADDRESS : TN_REFUSAL_PASSING,
            .message = tn_strdup(*http->broken ? http->broken : "the reply broke off"),
        };
        return;
    }
    char *redacted = tn_endpoint_redact(&llm->endpoint, body);
    tn_refusal_init(out, http->status, redacted, http->retry_after >= 0);
    free(redacted);
    if (http->status == 200)
        out->status = 0;
}

static bool drop(struct tn_llm *llm, bool *sent, const struct tn_refusal *refusal, const char *name)
{
    if (!*sent || !tn_refusal_blames(refusal, name))
        return false;
    *sent = false;
    tn_host_inform(llm->host, "%s refuses `%s`; going on without it", llm->endpoint.model, name);
    return true;
}

/* Some models take tools only through Responses, or with their reasoning off. */
static bool change_interface(struct tn_llm *llm, const struct tn_question *question,
                             const struct tn_refusal *refusal)
{
    struct tn_endpoint *endpoint = &llm->endpoint;
    if (endpoint->dialect == TN_DIALECT_RESPONSES && llm->tried_responses &&
        refusal->kind == TN_REFUSAL_ADDRESS) {
        tn_endpoint_switch(endpoint, TN_DIALECT_OPENAI);
        tn_host_warn(llm->host, "%s has no Responses API; going on with reasoning off",
                     endpoint->shown);
        llm->style.reasoning_effort = "none";
        return true;
    }
    bool blames_unsent_effort = question->tools && !llm->style.reasoning_effort &&
                                tn_equal(refusal->parameter, "reasoning_effort");
    if (endpoint->dialect != TN_DIALECT_OPENAI || llm->tried_responses ||
        !(blames_unsent_effort || strstr(refusal->message, "/responses") ||
          strcasestr(refusal->message, "Responses API")))
        return false;
    tn_endpoint_switch(endpoint, TN_DIALECT_RESPONSES);
    return llm->tried_responses = true;
}

/* After a resume, or with another model, the turns are no longer those that were signed. */
static bool drop_thinking(struct tn_llm *llm, const struct tn_question *question,
                          const struct tn_refusal *refusal)
{
    bool was_sent = false;
    TN_JSON_EACH (message, question->messages)
        was_sent |= tn_thinking_to_send(&llm->style, message) != NULL;
    bool blamed =
        llm->endpoint.dialect == TN_DIALECT_OPENAI
            ? tn_refusal_blames(refusal, "reasoning_details")
            : strcasestr(refusal->message, "thinking") || strcasestr(refusal->message, "encrypted");
    if (!blamed || !was_sent)
        return false;
    llm->style.returns_thinking = false;
    return true;
}

/* Whether the request was changed to suit the refusal. No change can go on for ever. */
static bool adapt(struct tn_llm *llm, const struct tn_question *question,
                  const struct tn_refusal *refusal)
{
    struct tn_request_style *style = &llm->style;
    if (refusal->kind == TN_REFUSAL_TOO_LONG) { /* some servers count the cap as part of it */
        bool cap_dominates =
            style->cap > TN_MAX(SMALLEST_CAP, tn_tokens_in(tn_question_bytes(question)));
        if (cap_dominates)
            style->cap /= 2;
        return cap_dominates;
    }
    if (change_interface(llm, question, refusal))
        return true;
    /* llama-server says 500 when it was started without support for tools. */
    if (refusal->kind != TN_REFUSAL_REQUEST && refusal->status != 500 && refusal->status != 404)
        return false;
    if (llm->cap_is_guess && style->cap > LEAST_ANTHROPIC_CAP &&
        tn_refusal_blames(refusal, "max_tokens")) {
        style->cap /= 2;
        return true;
    }
    if (drop_thinking(llm, question, refusal))
        return true;
    if (style->cap && !llm->cap_swapped && tn_refusal_blames(refusal, style->cap_field)) {
        llm->cap_swapped = true;
        style->cap_field =
            tn_equal(style->cap_field, "max_tokens") ? "max_completion_tokens" : "max_tokens";
        return true;
    }
    if (!style->returns_reasoning && tn_refusal_blames(refusal, "reasoning_content"))
        return style->returns_reasoning = true;
    bool has_effort = style->reasoning_effort != NULL;
    bool responses = llm->endpoint.dialect == TN_DIALECT_RESPONSES;
    if (drop(llm, &has_effort, refusal, responses ? "reasoning" : "reasoning_effort")) {
        style->reasoning_effort = NULL;
        return true;
    }
    if (drop(llm, &style->has_temperature, refusal, "temperature") ||
        drop(llm, &style->json_mode, refusal, responses ? "text.format" : "response_format") ||
        drop(llm, &style->asks_for_usage, refusal, "stream_options"))
        return true;
    if (!question->tools || llm->text_tools || !tn_refusal_blames(refusal, "tool"))
        return false;
    tn_host_inform(llm->host, "%s has no tool calls; offering the tools in plain text",
                   llm->endpoint.model);
    return llm->text_tools = true;
}

/* Seconds to wait before another attempt; negative for none. */
static double retry_delay(struct tn_llm *llm, const struct tn_refusal *refusal,
                          const struct tn_http_result *http, int failures)
{
    bool worthwhile =
        http->should_retry ? http->should_retry > 0 : refusal->kind == TN_REFUSAL_PASSING;
    if (!worthwhile || refusal->kind == TN_REFUSAL_MONEY || failures > llm->retries ||
        http->retry_after > LONGEST_RETRY_AFTER)
        return -1;
    if (http->retry_after >= 0)
        return http->retry_after;
    return fmin(ldexp(0.25, failures), LONGEST_BACKOFF) * (1 - tn_rng_unit(&llm->jitter) / 4);
}

static void describe(const struct tn_llm *llm, const struct tn_refusal *refusal,
                     const struct tn_http_result *http, struct tn_err *err)
{
    const struct tn_endpoint *endpoint = &llm->endpoint;
    char *message = tn_endpoint_redact(endpoint, refusal->message);
    if (refusal->status)
        tn_fail(err, TN_EMODEL, "%s answered %ld%s%s", endpoint->shown, refusal->status,
                *message ? ": " : "", message);
    else
        tn_fail(err, TN_EMODEL, "%s failed: %s", endpoint->shown, message);
    free(message);
    if (refusal->kind == TN_REFUSAL_KEY && endpoint->key)
        tn_err_hint(err, "check the key in %s", endpoint->key_source);
    else if (refusal->kind == TN_REFUSAL_KEY)
        tn_err_hint(err, "no key was sent: set TENON_API_KEY");
    else if (refusal->kind == TN_REFUSAL_MONEY)
        tn_err_hint(err, "add credit to the account, or raise its limit");
    else if (refusal->status >= 300 && refusal->status < 400)
        tn_err_hint(err, "redirects are not followed: set api.base_url to the final address");
    else if (http->retry_after > LONGEST_RETRY_AFTER)
        tn_err_hint(err, "the service asks for a wait of %.0f s", http->retry_after);
    else if (refusal->kind == TN_REFUSAL_PASSING)
        tn_err_hint(err, "check that the service is up; `tenon doctor` tries it");
    else
        tn_err_hint(err, "check the api.* settings with `tenon config list`");
}

/* Decides what follows a failed attempt: sets *again, or settles the reply, or fails. */
static tn_rc recover(struct tn_llm *llm, const struct tn_question *question,
                     struct attempt *attempt, int *failures, struct tn_reply *reply, bool *again,
                     struct tn_err *err)
{
    struct tn_refusal refusal;
    read_refusal(llm, attempt, &refusal);
    tn_rc rc = TN_OK;
    if (adapt(llm, question, &refusal)) {
        *again = true;
    } else if (refusal.kind == TN_REFUSAL_TOO_LONG || refusal.kind == TN_REFUSAL_FILTERED) {
        reply->end = refusal.kind == TN_REFUSAL_TOO_LONG ? TN_REPLY_TOO_LONG : TN_REPLY_REFUSED;
        tn_buf_puts(&reply->text, refusal.message);
    } else {
        describe(llm, &refusal, &attempt->http, err);
        double delay = retry_delay(llm, &refusal, &attempt->http, ++*failures);
        *again = delay >= 0;
        if (*again)
            tn_host_warn(llm->host, "%s; trying again in %.1f s", err->text, delay);
        rc = *again ? tn_host_sleep(llm->host, delay, err) : TN_EMODEL;
    }
    tn_refusal_release(&refusal);
    return rc;
}

tn_rc tn_llm_ask(struct tn_llm *llm, const struct tn_question *question,
                 const struct tn_llm_listener *listener, struct tn_reply *reply, struct tn_err *err)
{
    tn_rc rc = tn_host_checkin(llm->host, err);
    int failures = 0;
    for (bool again = true; rc == TN_OK && again;) {
        again = false;
        struct attempt attempt = {.llm = llm, .listener = listener};
        rc = make_attempt(llm, question, &attempt, err);
        count_usage(&attempt, tn_question_bytes(question), &reply->usage);
        if (rc == TN_OK && attempt.decoder.finished && !attempt.decoder.refusal)
            take_reply(llm, question, &attempt, reply);
        else if (rc == TN_OK)
            rc = recover(llm, question, &attempt, &failures, reply, &again, err);
        attempt_release(&attempt);
    }
    return rc;
}
