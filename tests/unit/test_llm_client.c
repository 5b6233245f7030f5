/* Requests, retries and keys, against canned responses on loopback. */
#include "canned_server.h"
#include "llm/ledger.h"
#include "store/exchanges.h"
#include "support.h"

#define KEY "sk-test-0123456789"
#define RESPONSE(status, headers, body) "HTTP/1.1 " status " X\r\n" headers "\r\n" body
#define AT_ONCE "retry-after-ms: 0\r\n"
#define ERROR(status, fields) RESPONSE(status, AT_ONCE, "{\"error\":{" fields "}}")
#define SAYING(text) "\"message\":\"" text "\""
#define DELTA(fields) "data: {\"choices\":[{\"delta\":{" fields "}}]}\n\n"
#define TEXT(text) DELTA("\"content\":\"" text "\"")
#define STOP "data: {\"choices\":[{\"finish_reason\":\"stop\"}]}\n\n"
#define USAGE "data: {\"usage\":{\"prompt_tokens\":100,\"completion_tokens\":10}}\n\n"
#define STREAM(events) RESPONSE("200", AT_ONCE, events)
#define FINE STREAM(TEXT("fine") STOP USAGE)
#define ANTHROPIC_FINE                                                                  \
    STREAM("{\"type\":\"message\",\"stop_reason\":\"end_turn\",\"content\":[{\"type\":" \
           "\"text\",\"text\":\"fine\"}]}")
#define LIST(...) ((const char *const[]){__VA_ARGS__, NULL})
#define NOTHING ((const char *const[]){NULL})

static struct {
    struct canned_server server;
    struct tn_config *config;
    struct tn_llm *llm;
    struct tn_host host;
    struct tn_buf notices;
    struct tn_buf streamed;
    int checkins_left; /* before the host cancels; 0 for never */
    cJSON *messages;
    cJSON *tools;
    struct tn_reply reply;
    struct tn_err err;
} bench;

static void on_event(void *self, const char *type, cJSON *fields)
{
    (void)self;
    if (tn_equal(type, "notice"))
        tn_buf_printf(&bench.notices, "%s\n", tn_json_str(fields, "text", ""));
    cJSON_Delete(fields);
}

static tn_rc attend(void *self, struct tn_err *err)
{
    (void)self;
    bench.checkins_left -= bench.checkins_left > 1;
    return bench.checkins_left == 1 ? tn_fail(err, TN_ECANCEL, "cancelled") : TN_OK;
}

static void on_text(void *context, bool is_reasoning, const char *text)
{
    (void)context;
    (void)is_reasoning;
    tn_buf_puts(&bench.streamed, text);
}

static void tidy(void)
{
    canned_stop(&bench.server);
    tn_llm_free(bench.llm);
    tn_config_free(bench.config);
    tn_buf_release(&bench.notices);
    tn_buf_release(&bench.streamed);
    tn_reply_release(&bench.reply);
    cJSON_Delete(bench.messages);
    cJSON_Delete(bench.tools);
    memset(&bench, 0, sizeof(bench));
}

static int leave(void **state)
{
    tidy();
    unsetenv("TENON_API_KEY");
    unsetenv("OPENAI_API_KEY");
    unsetenv("ANTHROPIC_API_KEY");
    unsetenv("DEEPSEEK_API_KEY");
    return scratch_leave(state);
}

static struct tn_config *config_with(const char *url, const char *const *settings)
{
    cJSON *flags = parse_json("{\"api.model\": \"m\"}");
    if (url)
        tn_json_set_str(flags, "api.base_url", url);
    for (; *settings; settings += 2)
        tn_json_set_str(flags, settings[0], settings[1]);
    struct tn_config *config;
    assert_ok(tn_config_load(flags, NULL, &config, &bench.err), &bench.err);
    cJSON_Delete(flags);
    return config;
}

static void serve(const char *const *responses, const char *const *settings)
{
    tidy();
    setenv("TENON_API_KEY", KEY, true);
    canned_start(&bench.server, responses);
    bench.config = config_with(bench.server.url, settings);
    bench.host = (struct tn_host){.fd = -1, .attend = attend, .emit_take = on_event};
    assert_ok(tn_llm_new(bench.config, &bench.host, &bench.llm, &bench.err), &bench.err);
    bench.messages = cJSON_CreateArray();
    tn_messages_add_user(bench.messages, "hello");
}

static tn_rc ask(void)
{
    tn_reply_release(&bench.reply);
    struct tn_question question = {"be brief", bench.messages, bench.tools, true};
    return tn_llm_ask(bench.llm, &question, &(struct tn_llm_listener){.on_text = on_text},
                      &bench.reply, &bench.err);
}

static void assert_answers(const char *text, size_t requests)
{
    assert_ok(ask(), &bench.err);
    assert_string_equal(tn_buf_str(&bench.reply.text), text);
    assert_int_equal(canned_request_count(), requests);
}

/* `part` has ' for ". */
static bool was_sent(size_t index, const char *part)
{
    char *request = canned_request(index);
    char *quoted = tn_replace(part, "'", "\"");
    bool found = strstr(request, quoted);
    free(quoted);
    free(request);
    return found;
}

static void offer_a_tool(void)
{
    bench.tools = parse_json("[{\"name\": \"look\", \"description\": \"Looks.\", \"parameters\": "
                             "{\"type\": \"object\", \"properties\": {\"at\": {}}}}]");
}

static void answer_the_call(void)
{
    assert_int_equal(bench.reply.calls.len, 1);
    cJSON_AddItemToArray(bench.messages, tn_reply_json(&bench.reply));
    tn_messages_add_result(bench.messages, &bench.reply.calls.items[0], "seen");
}

static void sends_only_what_was_configured(void **state)
{
    (void)state;
    serve(LIST(FINE), NOTHING);
    assert_answers("fine", 1);
    assert_true(was_sent(0, "POST /v1/chat/completions HTTP"));
    assert_true(was_sent(0, "Authorization: Bearer " KEY "\r\n"));
    assert_true(was_sent(0, "Content-Type: application/json"));
    assert_true(was_sent(0, "\n{'model':'m','messages':[{'role':'system','content':'be brief'},"
                            "{'role':'user','content':'hello'}],'stream':true,"
                            "'stream_options':{'include_usage':true}}"));
}

static void each_service_gets_its_cap_field_and_key_header(void **state)
{
    (void)state;
    static const char *const CAP_IS_MAX_TOKENS[] = {"openai", "deepseek",  "openrouter",
                                                    "ollama", "llama.cpp", "vllm"};
    for (size_t i = 0; i < TN_COUNT(CAP_IS_MAX_TOKENS); i++) {
        serve(LIST(FINE), LIST("api.provider", CAP_IS_MAX_TOKENS[i], "api.max_tokens", "9"));
        assert_answers("fine", 1);
        assert_true(was_sent(0, "'max_tokens':9"));
    }
    serve(LIST(FINE), LIST("api.provider", "azure", "api.max_tokens", "9"));
    assert_answers("fine", 1);
    assert_true(was_sent(0, "POST /openai/v1/chat/completions HTTP"));
    assert_true(was_sent(0, "'max_completion_tokens':9"));
    assert_true(was_sent(0, "api-key: " KEY));
    assert_false(was_sent(0, "Bearer"));
}

static void a_refused_parameter_is_changed_once_and_remembered(void **state)
{
    (void)state;
    serve(LIST(ERROR("400", SAYING("no") ",\"param\":\"max_tokens\""),
               ERROR("400", SAYING("Unsupported value: 'temperature'")),
               ERROR("400", SAYING("response_format is unavailable")),
               ERROR("422", SAYING("unknown field stream_options")),
               ERROR("400", SAYING("reasoning_effort is unknown")), FINE),
          LIST("api.max_tokens", "9", "api.temperature", "0", "api.json_mode", "true",
               "api.reasoning_effort", "low", "api.retries", "0"));
    assert_answers("fine", 6);
    assert_true(was_sent(0, "'max_tokens':9,'temperature':0,'reasoning_effort':'low',"
                            "'response_format':{'type':'json_object'}"));
    assert_answers("fine", 7);
    assert_true(was_sent(6, "'stream':true,'max_completion_tokens':9}"));

    serve(LIST(ERROR("400", SAYING("max_tokens or max_completion_tokens is too large"))),
          LIST("api.max_tokens", "9"));
    assert_fails(ask(), &bench.err, TN_EMODEL, "too large");
    assert_int_equal(canned_request_count(), 2);
}

static void passing_failures_are_tried_again(void **state)
{
    (void)state;
    serve(LIST(ERROR("429", ""), RESPONSE("529", "Retry-After: 0.01\r\n", ""),
               RESPONSE("503", "Retry-After: Wed, 21 Oct 2015 07:28:00 GMT\r\n", "<html>"),
               RESPONSE("400", AT_ONCE "x-should-retry: true\r\n", ""), STREAM(TEXT("broken")),
               STREAM(TEXT("bad") "data: {\"error\":{}}\n\n"), FINE),
          LIST("api.retries", "6"));
    assert_answers("fine", 7);
    assert_lacks(tn_buf_str(&bench.notices), "again in 0.5");
    assert_true(bench.reply.usage.input > 100); /* the broken streams are counted too */
    assert_true(bench.reply.usage.estimated);
}

static void waits_double_and_milliseconds_win(void **state)
{
    (void)state;
    serve(LIST(RESPONSE("429", "retry-after-ms: 100\r\nRetry-After: 999\r\n", ""),
               RESPONSE("500", "", ""), FINE),
          NOTHING);
    assert_answers("fine", 3);
    const char *second = strstr(bench.notices.data, "500; trying again in ");
    assert_contains(bench.notices.data, "429; trying again in 0.1 s");
    assert_in_range(strtod(second + strlen("500; trying again in "), NULL) * 10, 7, 10);
}

static void assert_gives_up(const char *response, size_t requests, const char *part)
{
    serve(LIST(response), LIST("api.retries", "2"));
    assert_fails(ask(), &bench.err, TN_EMODEL, part);
    assert_int_equal(canned_request_count(), requests);
}

static void lasting_failures_end_with_the_way_out(void **state)
{
    (void)state;
    assert_gives_up(ERROR("500", SAYING("down")), 3, "answered 500: down");
    assert_gives_up(ERROR("429", "\"code\":\"insufficient_quota\""), 1, "add credit");
    assert_gives_up(ERROR("401", ""), 1, "check the key in TENON_API_KEY");
    assert_gives_up(ERROR("404", SAYING("no such model")), 1, "no such model");
    assert_gives_up(RESPONSE("429", "Retry-After: 121\r\n", ""), 1, "a wait of 121 s");
    assert_gives_up(RESPONSE("500", "x-should-retry: false\r\n", ""), 1, "answered 500");
    assert_gives_up(RESPONSE("307", "Location: /elsewhere\r\n", ""), 1, "not followed");
}

static void keep_alives_do_not_hold_a_dead_request_open(void **state)
{
    (void)state;
    serve(LIST(STREAM(THEN_KEEP_ALIVES)), LIST("api.timeout", "0.2", "api.retries", "0"));
    assert_fails(ask(), &bench.err, TN_EMODEL, "it sent nothing for 0.2 s");
}

static void a_cancel_ends_a_stream(void **state)
{
    (void)state;
    serve(LIST(STREAM(TEXT("a") THEN_KEEP_ALIVES)), NOTHING);
    bench.checkins_left = 10;
    assert_int_equal(ask(), TN_ECANCEL);
}

static void a_long_prompt_is_an_outcome(void **state)
{
    (void)state;
    serve(LIST(ERROR("400", SAYING("maximum context length is 3000"))),
          LIST("api.max_tokens", "4000"));
    assert_ok(ask(), &bench.err);
    assert_int_equal(bench.reply.end, TN_REPLY_TOO_LONG);
    assert_true(was_sent(1, "'max_tokens':2000")); /* in case the cap counts as part of it */
    assert_int_equal(canned_request_count(), 3);
}

static void silent_truncation_is_noticed_and_big_bodies_go_at_once(void **state)
{
    (void)state;
    serve(LIST(FINE), NOTHING);
    assert_answers("fine", 1);
    assert_int_equal(bench.notices.len, 0);
    char *huge = tn_format("%2000000d", 1);
    tn_messages_add_user(bench.messages, huge);
    free(huge);
    assert_answers("fine", 2);
    assert_contains(tn_buf_str(&bench.notices), "OLLAMA_CONTEXT_LENGTH");
    assert_false(was_sent(1, "Expect:"));
}

static void inline_reasoning_leaves_the_text(void **state)
{
    (void)state;
    serve(LIST(STREAM(TEXT("<thi") TEXT("nk>draft</th") TEXT("ink>final") STOP)), NOTHING);
    assert_answers("final", 1);
    assert_string_equal(bench.reply.reasoning.data, "draft");
}

#define CALLING                                                                             \
    STREAM(DELTA("\"reasoning_content\":\"hm\",\"tool_calls\":[{\"index\":0,\"id\":\"c1\"," \
                 "\"function\":{\"name\":\"look\",\"arguments\":\"{oops\"}}]") STOP)

static void tool_results_go_back_with_reasoning_where_it_is_wanted(void **state)
{
    (void)state;
    serve(LIST(CALLING, ERROR("400", SAYING("Missing `reasoning_content`")), FINE), NOTHING);
    offer_a_tool();
    assert_answers("", 1);
    assert_true(was_sent(0, "'tools':[{'type':'function','function':{'name':'look'"));
    assert_false(was_sent(0, "tool_choice"));
    answer_the_call();
    assert_answers("fine", 3);
    assert_true(was_sent(1, "'content':'','tool_calls':[{'id':'c1','type':'function','function':"
                            "{'name':'look','arguments':'{}'}}]},"
                            "{'role':'tool','content':'seen','tool_call_id':'c1'}"));
    assert_true(was_sent(2, "'reasoning_content':'hm'"));

    serve(LIST(CALLING, FINE), LIST("api.provider", "deepseek"));
    assert_answers("", 1);
    answer_the_call();
    assert_answers("fine", 2);
    assert_true(was_sent(1, "'reasoning_content':'hm'"));
}

#define WANTS_RESPONSES                                                                    \
    ERROR("400", SAYING("Function tools with reasoning_effort are not supported for m in " \
                        "/v1/chat/completions.") ",\"param\":\"reasoning_effort\"")
#define EVENT(type, fields) "data: {\"type\":\"response." type "\"," fields "}\n\n"
#define ITEM(fields) EVENT("output_item.done", "\"item\":{" fields "}")
#define ENDED(status, fields) \
    EVENT(status, "\"response\":{\"status\":\"" status "\",\"error\":null," fields "}")
#define COUNTED "\"usage\":{\"input_tokens\":7,\"output_tokens\":3}"
#define RESPONDS_FINE \
    STREAM(EVENT("output_text.delta", "\"delta\":\"fine\"") ENDED("completed", COUNTED))

static void a_model_that_takes_tools_only_through_responses_gets_them_there(void **state)
{
    (void)state;
    serve(LIST(WANTS_RESPONSES,
               STREAM(ITEM("\"type\":\"reasoning\",\"id\":\"r\",\"encrypted_content\":\"x\"")
                          ITEM("\"type\":\"function_call\",\"call_id\":\"c1\",\"name\":\"look\","
                               "\"arguments\":\"{}\"") ENDED("completed", COUNTED)),
               RESPONDS_FINE),
          LIST("api.max_tokens", "99"));
    offer_a_tool();
    assert_answers("", 2);
    assert_true(was_sent(1, "POST /v1/responses HTTP"));
    assert_true(was_sent(1, "'instructions':'be brief'") && was_sent(1, "'store':false"));
    assert_true(was_sent(1, "'max_output_tokens':99,'tools':[{'type':'function','name':'look'"));
    answer_the_call();
    assert_answers("fine", 3);
    assert_true(was_sent(2,
                         "{'type':'reasoning','id':'r','encrypted_content':'x'},"
                         "{'type':'function_call','call_id':'c1','name':'look','arguments':'{}'},"
                         "{'type':'function_call_output','call_id':'c1','output':'seen'}"));
    assert_int_equal(bench.reply.usage.input, 7);

    serve(LIST(WANTS_RESPONSES, ERROR("404", ""), FINE), NOTHING);
    offer_a_tool();
    assert_answers("fine", 3);
    assert_true(was_sent(2, "/chat/completions") && was_sent(2, "'reasoning_effort':'none'"));
}

static void responses_end_cut_or_failed(void **state)
{
    (void)state;
    serve(LIST(ERROR("404", SAYING("This model is only supported in v1/responses")),
               STREAM(EVENT("failed", "\"response\":{\"error\":{" SAYING("busy") "}}")),
               STREAM(ENDED("incomplete", "\"output\":[{\"type\":\"message\",\"content\":"
                                          "[{\"text\":\"fi\"}]}]"))),
          NOTHING);
    assert_answers("fi", 3);
    assert_contains(tn_buf_str(&bench.notices), "busy");
    assert_int_equal(bench.reply.end, TN_REPLY_CUT);
}

#define DETAIL(fields) DELTA("\"reasoning_details\":[{" fields "}]")

static void reasoning_details_are_joined_and_sent_back(void **state)
{
    (void)state;
    serve(LIST(STREAM(DETAIL("\"type\":\"reasoning.text\",\"text\":\"a\"") DETAIL(
                   "\"type\":\"reasoning.text\",\"text\":\"b\",\"signature\":\"s\"")
                          DETAIL("\"type\":\"reasoning.encrypted\",\"data\":\"d\"") DELTA(
                              "\"tool_calls\":[{\"id\":\"c1\",\"extra_content\":{\"k\":1}}]") STOP),
               ERROR("400", SAYING("Provider returned error") ",\"metadata\":{\"raw\":"
                                                              "\"{\\\"error\\\":{\\\"message\\\":"
                                                              "\\\"no region\\\"}}\"}")),
          LIST("api.provider", "openrouter"));
    assert_answers("", 1);
    answer_the_call();
    assert_fails(ask(), &bench.err, TN_EMODEL, "Provider returned error: no region");
    assert_true(was_sent(1, "'reasoning_details':[{'type':'reasoning.text','text':'ab',"
                            "'signature':'s'},{'type':'reasoning.encrypted','data':'d'}]"));
    assert_true(was_sent(1, "'extra_content':{'k':1}"));
}

static void claude_gets_room_to_think_and_no_signature_that_it_refuses(void **state)
{
    (void)state;
    serve(LIST(ERROR("400", SAYING("max_tokens: 32768 > 16384, which is the maximum")),
               ERROR("400", SAYING("Invalid `signature` in `thinking` block")), ANTHROPIC_FINE),
          LIST("api.provider", "anthropic"));
    cJSON_AddItemToArray(bench.messages, parse_json("{\"role\": \"assistant\", \"text\": \"a\", "
                                                    "\"thinking\": [{\"signature\": \"s\"}]}"));
    assert_answers("fine", 3);
    assert_true(was_sent(0, "'max_tokens':32768") && was_sent(1, "'max_tokens':16384"));
    assert_true(was_sent(1, "signature") && !was_sent(2, "signature"));
}

static void a_model_without_tool_calls_gets_them_as_text(void **state)
{
    (void)state;
    serve(LIST(ERROR("400", SAYING("m does not support tools")),
               STREAM(TEXT("Let me see.\\nTOOL look {\\\"at\\\": 1}\\nResult: made up") STOP),
               FINE),
          NOTHING);
    offer_a_tool();
    assert_answers("Let me see.\n", 2);
    assert_true(was_sent(1, "- look(at): Looks."));
    assert_false(was_sent(1, "'tools'"));
    assert_string_equal(bench.reply.calls.items[0].arguments, "{\"at\": 1}");
    answer_the_call();
    assert_answers("fine", 3);
    assert_true(was_sent(2, "{'role':'user','content':'Result of look:\\nseen'}"));
}

static void speaks_to_anthropic(void **state)
{
    (void)state;
    serve(LIST(STREAM("{\"type\":\"message\",\"stop_reason\":\"tool_use\",\"content\":["
                      "{\"type\":\"thinking\",\"thinking\":\"hm\",\"signature\":\"S\"},"
                      "{\"type\":\"tool_use\",\"id\":\"c1\",\"name\":\"look\",\"input\":{}}]}"),
               ANTHROPIC_FINE),
          LIST("api.provider", "anthropic"));
    offer_a_tool();
    assert_answers("", 1);
    assert_true(was_sent(0, "POST /v1/messages HTTP"));
    assert_true(was_sent(0, "x-api-key: " KEY));
    assert_true(was_sent(0, "anthropic-version: 2023-06-01"));
    assert_true(was_sent(0,
                         "{'model':'m','max_tokens':32768,'system':'be brief','messages':[{'role'"
                         ":'user','content':[{'type':'text','text':'hello'}]}],'stream':true,"
                         "'tools':[{'name':'look','description':'Looks.','input_schema':"));
    answer_the_call();
    tn_messages_add_user(bench.messages, "go on");
    assert_answers("fine", 2);
    assert_true(was_sent(1,
                         "{'role':'assistant','content':[{'type':'thinking','thinking':'hm',"
                         "'signature':'S'},{'type':'tool_use','id':'c1','name':'look','input':{}}"
                         "]},{'role':'user','content':[{'type':'tool_result','tool_use_id':'c1',"
                         "'content':'seen'},{'type':'text','text':'go on'}]}]"));

    serve(LIST(ERROR("400", SAYING("temperature is deprecated")), ANTHROPIC_FINE),
          LIST("api.provider", "anthropic", "api.temperature", "1.5"));
    assert_answers("fine", 2);
    assert_true(was_sent(0, "'temperature':1}"));
    assert_false(was_sent(1, "temperature"));
}

static void the_key_is_never_shown_or_put_in_a_prompt(void **state)
{
    (void)state;
    serve(LIST(STREAM(TEXT("a sk-test-01") TEXT("23456789 b sk-") STOP),
               ERROR("401", SAYING("bad key " KEY))),
          NOTHING);
    tn_messages_add_user(bench.messages, "KEY = " KEY);
    assert_answers("a [key] b sk-", 1);
    assert_string_equal(bench.streamed.data, "a [key] b sk-");
    assert_true(was_sent(0, "KEY = [key]"));
    assert_fails(ask(), &bench.err, TN_EMODEL, "bad key [key]");
}

static void loopback_skips_the_proxy(void **state)
{
    (void)state;
    serve(LIST(FINE), NOTHING);
    setenv("http_proxy", bench.server.url, true);
    assert_answers("fine", 1);
    unsetenv("http_proxy");
    assert_true(was_sent(0, "POST /v1/")); /* a proxy is sent the whole address */
}

/* These only read the settings: nothing connects. */
static void assert_endpoint(const char *provider, const char *base, const char *url,
                            const char *key)
{
    struct tn_config *config = config_with(base, LIST("api.provider", provider));
    struct tn_endpoint endpoint;
    assert_ok(tn_endpoint_init(&endpoint, config, &bench.err), &bench.err);
    if (url)
        assert_string_equal(endpoint.url, url);
    assert_string_equal(endpoint.key ? endpoint.key : "none", key);
    assert_lacks(endpoint.shown, "secret");
    tn_endpoint_release(&endpoint);
    tn_config_free(config);
}

static void assert_no_endpoint(const char *provider, const char *base, const char *part)
{
    struct tn_config *config = config_with(base, LIST("api.provider", provider));
    struct tn_endpoint endpoint;
    assert_fails(tn_endpoint_init(&endpoint, config, &bench.err), &bench.err, TN_EINPUT, part);
    tn_endpoint_release(&endpoint);
    tn_config_free(config);
}

static void a_service_key_goes_to_its_own_address_alone(void **state)
{
    (void)state;
    assert_no_endpoint("openai", NULL, "set OPENAI_API_KEY");
    setenv("OPENAI_API_KEY", "o", true);
    setenv("ANTHROPIC_API_KEY", "a", true);
    setenv("DEEPSEEK_API_KEY", "d\n", true);
    assert_endpoint("openai", NULL, "https://api.openai.com/v1/chat/completions", "o");
    assert_endpoint("anthropic", NULL, "https://api.anthropic.com/v1/messages", "a");
    assert_endpoint("openai", "https://API.deepseek.com/v1/", NULL, "d");
    assert_endpoint("openai", "http://api.openai.com/v1", NULL, "none");
    assert_endpoint("openai", "https://api.openai.com:8443/v1", NULL, "none");
    assert_endpoint("openai", "https://api.openai.com.example/v1", NULL, "none");
    assert_endpoint("openai", "https://api.openai.com:secret@host.example/v1", NULL, "none");
    assert_endpoint("anthropic", "https://host.example/v1", "https://host.example/v1/messages",
                    "none");
    assert_endpoint("ollama", NULL, "http://localhost:11434/v1/chat/completions", "none");
    assert_no_endpoint("openrouter", NULL, "set TENON_API_KEY");
    setenv("TENON_API_KEY", "t", true);
    assert_endpoint("openai", NULL, NULL, "t");
    assert_endpoint("azure", "https://host.example/openai/deployments/d?api-version=secret",
                    "https://host.example/openai/deployments/d/chat/completions?api-version=secret",
                    "t");
    assert_endpoint("vllm", "http://host.example/v1/chat/completions",
                    "http://host.example/v1/chat/completions", "t");
    assert_no_endpoint("llama.cpp", NULL, "api.base_url");
    assert_no_endpoint("openai", "localhost:8080", "http://");
    assert_no_endpoint("openai", "file:///model", "http://");
    setenv("TENON_API_KEY", "t\r\nX-Other: 1", true);
    assert_no_endpoint("openai", NULL, "TENON_API_KEY holds");
}

static tn_rc ask_ledger(struct tn_db *db, const char *owner, const char *replay, const char *slot,
                        const char *digest)
{
    struct tn_ledger *ledger;
    struct tn_ledger_setup setup = {bench.config, db, &bench.host, owner, replay};
    TN_TRY(tn_ledger_new(&setup, &ledger, &bench.err));
    tn_reply_release(&bench.reply);
    struct tn_occasion occasion = {"plan", slot, digest};
    tn_rc rc = tn_ledger_ask(ledger, &occasion, &(struct tn_question){.messages = bench.messages},
                             &bench.reply, &bench.err);
    tn_ledger_free(ledger);
    return rc;
}

static void the_ledger_repeats_no_call_and_replays_without_any(void **state)
{
    (void)state;
    serve(LIST(ERROR("401", SAYING(KEY)), FINE),
          LIST("api.input_price", "1000", "api.output_price", "10000"));
    tn_messages_add_user(bench.messages, KEY);
    struct tn_db *db;
    assert_ok(tn_db_open("workspace", &db, &bench.err), &bench.err);
    assert_int_equal(ask_ledger(db, "one", NULL, "a", "1"), TN_EMODEL);
    assert_ok(ask_ledger(db, "one", NULL, "a", "1"), &bench.err);
    assert_ok(ask_ledger(db, "one", NULL, "a", "1"), &bench.err);
    assert_string_equal(bench.reply.text.data, "fine");
    assert_int_equal(canned_request_count(), 2);
    assert_ok(ask_ledger(db, "one", NULL, "b", "1"), &bench.err);

    assert_ok(ask_ledger(db, "two", "one", "a", "1"), &bench.err);
    assert_string_equal(bench.reply.text.data, "fine");
    assert_lacks(tn_buf_str(&bench.notices), "differs");
    assert_ok(ask_ledger(db, "two", "one", "b", "2"), &bench.err);
    assert_contains(tn_buf_str(&bench.notices), "differs");
    assert_fails(ask_ledger(db, "two", "one", "b", "3"), &bench.err, TN_EMODEL, "has no answer");
    assert_int_equal(canned_request_count(), 3);

    cJSON *json;
    assert_ok(tn_exchanges_usage(db, "one", &json, &bench.err), &bench.err);
    assert_int_equal(tn_json_int(json, "tokens", 0), 220);
    assert_float_equal(tn_json_double(json, "cost", 0), 0.4, 1e-6);
    cJSON_Delete(json);
    assert_ok(tn_exchanges_list(db, "one", 0, &json, &bench.err), &bench.err);
    char *stored = tn_json_text(json);
    assert_int_equal(cJSON_GetArraySize(json), 3);
    assert_lacks(stored, KEY);
    free(stored);
    cJSON_Delete(json);
    tn_db_close(db);
}

static void budgets_stop_the_next_call(void **state)
{
    (void)state;
    struct tn_db *db;
    assert_ok(tn_db_open("workspace", &db, &bench.err), &bench.err);
    serve(LIST(FINE), LIST("api.max_tokens_total", "110"));
    assert_ok(ask_ledger(db, "one", NULL, "a", "1"), &bench.err);
    assert_fails(ask_ledger(db, "one", NULL, "b", "1"), &bench.err, TN_ELIMIT, "110 tokens");
    assert_ok(ask_ledger(db, "one", NULL, "a", "1"), &bench.err);
    serve(LIST(FINE), LIST("api.max_cost", "0.05", "api.input_price", "1000"));
    assert_ok(ask_ledger(db, "two", NULL, "a", "1"), &bench.err);
    assert_fails(ask_ledger(db, "two", NULL, "b", "1"), &bench.err, TN_ELIMIT, "cost budget");
    serve(LIST(FINE), LIST("api.max_cost", "1"));
    assert_fails(ask_ledger(db, "three", NULL, "a", "1"), &bench.err, TN_EINPUT, "api.input_price");
    tn_db_close(db);
}

#define served_test(test) cmocka_unit_test_setup_teardown(test, scratch_enter, leave)

int main(void)
{
    const struct CMUnitTest tests[] = {
        served_test(sends_only_what_was_configured),
        served_test(each_service_gets_its_cap_field_and_key_header),
        served_test(a_refused_parameter_is_changed_once_and_remembered),
        served_test(passing_failures_are_tried_again),
        served_test(waits_double_and_milliseconds_win),
        served_test(lasting_failures_end_with_the_way_out),
        served_test(keep_alives_do_not_hold_a_dead_request_open),
        served_test(a_cancel_ends_a_stream),
        served_test(a_long_prompt_is_an_outcome),
        served_test(silent_truncation_is_noticed_and_big_bodies_go_at_once),
        served_test(inline_reasoning_leaves_the_text),
        served_test(tool_results_go_back_with_reasoning_where_it_is_wanted),
        served_test(a_model_that_takes_tools_only_through_responses_gets_them_there),
        served_test(responses_end_cut_or_failed),
        served_test(reasoning_details_are_joined_and_sent_back),
        served_test(claude_gets_room_to_think_and_no_signature_that_it_refuses),
        served_test(a_model_without_tool_calls_gets_them_as_text),
        served_test(speaks_to_anthropic),
        served_test(the_key_is_never_shown_or_put_in_a_prompt),
        served_test(loopback_skips_the_proxy),
        served_test(a_service_key_goes_to_its_own_address_alone),
        served_test(the_ledger_repeats_no_call_and_replays_without_any),
        served_test(budgets_stop_the_next_call),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
