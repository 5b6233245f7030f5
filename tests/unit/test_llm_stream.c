/* The bodies that services send, read at every size of piece. All of them are scripted. */
#include "llm/decoder.h"
#include "llm/refusal.h"
#include "support.h"

#define DATA(json) "data: " json "\n\n"
#define DELTA(fields) DATA("{'choices':[{'delta':{" fields "},'finish_reason':null}],'usage':null}")
#define TEXT(text) DELTA("'content':'" text "'")
#define FINISH(reason) DATA("{'choices':[{'delta':{},'finish_reason':'" reason "'}]}")
#define CALL(fields) DELTA("'tool_calls':[{" fields "}]")
#define DONE DATA("[DONE]")

#define EVENT(type, fields) "event: " type "\n" DATA("{'type':'" type "'" fields "}")
#define START EVENT("message_start", ",'message':{'content':[],'usage':{'input_tokens':10}}")
#define BLOCK(index, block) \
    EVENT("content_block_start", ",'index':" index ",'content_block':" block)
#define PIECE(index, delta) EVENT("content_block_delta", ",'index':" index ",'delta':" delta)
#define SAYS(text) BLOCK("0", "{'type':'text','text':''}") PIECE("0", "{'text':'" text "'}")
#define STOP(reason) EVENT("message_delta", ",'delta':{'stop_reason':'" reason "'}")

struct stream_case {
    const char *trap;
    const char *body; /* with ' for " */
    const char *read; /* as summary() puts it */
};

static const struct stream_case OPENAI_CASES[] = {
    {"comments", ": keep-alive\n\n" TEXT("a") ": OPENROUTER PROCESSING\n\n" FINISH("stop") DONE,
     "whole a"},
    {"characters of several bytes", TEXT("é漢😀") FINISH("stop"), "whole é漢😀"},
    {"CRLF, no space, several data lines",
     "data:{'choices':[{'delta':\r\ndata: {'content':'a'},'finish_reason':'stop'}]}\r\n\r\n",
     "whole a"},
    {"CR alone",
     "data: {'choices':[{'delta':{'content':'a'}}]}\r\rdata: "
     "{'choices':[{'finish_reason':'stop'}]}\r\r",
     "whole a"},
    {"a byte order mark", "\xEF\xBB\xBF" TEXT("a") FINISH("stop"), "whole a"},
    {"no blank line at the end", TEXT("a") "data: {'choices':[{'finish_reason':'stop'}]}",
     "whole a"},
    {"content null, empty or absent",
     DELTA("'content':null") TEXT("") DELTA("'role':'assistant'") TEXT("a") FINISH("stop"),
     "whole a"},
    {"a refusal", DELTA("'refusal':'no'") FINISH("stop"), "refused no"},
    {"usage after the finish, and unknown fields",
     TEXT("a") FINISH("stop") DATA("{'choices':[],'obfuscation':'x','usage':{'prompt_tokens':7,"
                                   "'completion_tokens':3}}") DONE,
     "whole a in=7 out=3"},
    {"an error under 200", TEXT("a") DATA("{'error':{'message':'boom'}}"), "error boom"},
    {"an error after the finish", TEXT("a") FINISH("stop") DATA("{'error':'boom'}"), "error boom"},
    {"an error in a whole body", "{'error':{'code':502,'message':'down'}}", "error down"},
    {"an error in a choice", DATA("{'choices':[{'error':{'message':'down'}}]}"), "error down"},
    {"llama-server's error line", TEXT("a") "error: {'code':500,'message':'boom'}\n\n" DONE,
     "error boom"},
    {"a proxy's page under 200", "<html><b>Sign in</b></html>", "error Sign in"},
    {"Ollama's silent end", TEXT("a"), "unfinished a"},
    {"[DONE] with no finish", TEXT("a") DONE, "unfinished a"},
    {"nothing", "", "unfinished "},
    {"an event that is lost", TEXT("a") DATA("{'choi") FINISH("stop"),
     "error the reply stopped early: an event is not JSON"},
    {"length", TEXT("def te") FINISH("length"), "cut def te"},
    {"length spent on hidden reasoning", FINISH("length"), "cut "},
    {"content_filter", FINISH("content_filter"), "refused "},
    {"insufficient_system_resource", FINISH("insufficient_system_resource"),
     "error the reply stopped early: insufficient_system_resource"},
    {"aborted", FINISH("aborted"), "error the reply stopped early: aborted"},
    {"finish by error", FINISH("error"), "error the reply stopped early: error"},
    {"legacy function_call", FINISH("function_call"),
     "error the reply stopped early: function_call"},
    {"tool calls in pieces, by index",
     CALL("'index':0,'id':'x'") CALL("'index':1,'id':'y','function':{'name':'g'}")
         CALL("'index':0,'function':{'name':'f','arguments':'{1'}")
             CALL("'index':0,'function':{'arguments':':2'}") FINISH("tool_calls"),
     "whole  x:f({1:2) y:g({})"},
    {"calls with one index, or no id",
     CALL("'index':0,'id':'x','function':{'name':'f'}") CALL("'id':'y','function':{'name':'g'}")
         CALL("'index':5,'function':{'name':'h','arguments':{'a':1}}") FINISH("stop"),
     "whole  x:f({}) y:g({}) call_2:h({'a':1})"},
    {"reasoning_content", DELTA("'reasoning_content':'hm'") TEXT("a") FINISH("stop"),
     "whole a reasoning=hm"},
    {"reasoning, or both",
     DELTA("'reasoning':'h'") DELTA("'reasoning':'m','reasoning_content':'m'") FINISH("stop"),
     "whole  reasoning=hm"},
    {"Azure's first chunk and filter chunks",
     DATA("{'choices':[]}") TEXT("a") FINISH("length")
         DATA("{'choices':[{'finish_reason':null,'content_filter_results':{}}]}") DONE,
     "cut a"},
    {"blank lines before a whole body",
     "\n\n\n{'choices':[{'message':{'content':'a'},'finish_reason':'stop'}]}", "whole a"},
};

static const struct stream_case ANTHROPIC_CASES[] = {
    {"no [DONE]; pings and unknown events",
     START EVENT("ping", "") SAYS("a") EVENT("novel", "") "event: odd\ndata: x\n\n" STOP("end_turn")
         EVENT("message_stop", ""),
     "whole a in=10"},
    {"usage is cumulative, and counts the cache",
     EVENT("message_start", ",'message':{'usage':{'input_tokens':10,'output_tokens':1,"
                            "'cache_creation_input_tokens':200,'cache_read_input_tokens':3000}}")
         EVENT("message_delta", ",'delta':{},'usage':{'output_tokens':5}")
             EVENT("message_delta", ",'delta':{'stop_reason':'stop_sequence'},"
                                    "'usage':{'input_tokens':11,'output_tokens':9}"),
     "whole  in=3211 out=9"},
    {"the first block is not text",
     BLOCK("0", "{'type':'thinking','thinking':''}") PIECE("0", "{'thinking':'hm'}")
         PIECE("0", "{'signature':'S'}") BLOCK("1", "{'type':'text','text':'a'}")
             PIECE("1", "{'type':'citations_delta','citation':{}}")
                 BLOCK("2", "{'type':'text','text':'b'}") STOP("end_turn"),
     "whole ab reasoning=hm [{'type':'thinking','thinking':'hm','signature':'S'}]"},
    {"an error under 200",
     START SAYS("a") EVENT("error", ",'error':{'type':'overloaded_error','message':'busy'}"),
     "error busy"},
    {"a stream that breaks", SAYS("a"), "unfinished a"},
    {"max_tokens", SAYS("a") STOP("max_tokens"), "cut a"},
    {"the context window", STOP("model_context_window_exceeded"), "cut "},
    {"pause_turn", STOP("pause_turn"), "cut "},
    {"refusal", STOP("refusal"), "refused "},
    {"tool input in pieces, or empty",
     BLOCK("0", "{'type':'tool_use','id':'x','name':'f','input':{}}")
         PIECE("0", "{'partial_json':''}") PIECE("0", "{'partial_json':'{1'}")
             PIECE("0", "{'partial_json':':2}'}")
                 BLOCK("1", "{'type':'tool_use','id':'y','name':'g','input':{}}") STOP("tool_use"),
     "whole  x:f({1:2}) y:g({})"},
    {"a whole body",
     "{'type':'message','stop_reason':'tool_use','content':[{'type':'redacted_thinking','data':'D'}"
     ","
     "{'type':'text','text':'a'},{'type':'tool_use','id':'x','name':'f','input':{'k':1}}]}",
     "whole a x:f({'k':1}) [{'type':'redacted_thinking','data':'D'}]"},
};

static char *summary(const struct tn_decoder *decoder)
{
    struct tn_buf out = {0};
    const struct tn_reply *reply = &decoder->reply;
    if (decoder->refusal) {
        struct tn_refusal refusal;
        tn_refusal_init(&refusal, 200, decoder->refusal, false);
        tn_buf_printf(&out, "error %s", refusal.message);
        tn_refusal_release(&refusal);
        return tn_buf_detach(&out);
    }
    tn_buf_printf(&out, "%s %s", decoder->finished ? tn_reply_end_name(reply->end) : "unfinished",
                  tn_buf_str(&reply->text));
    if (reply->reasoning.len)
        tn_buf_printf(&out, " reasoning=%s", reply->reasoning.data);
    TN_EACH (const struct tn_tool_call, call, &reply->calls)
        tn_buf_printf(&out, " %s:%s(%s)", call->id, call->name, call->arguments);
    if (reply->thinking) {
        tn_buf_putc(&out, ' ');
        tn_json_put(&out, reply->thinking);
    }
    if (reply->usage.input)
        tn_buf_printf(&out, " in=%lld", (long long)reply->usage.input);
    if (reply->usage.output)
        tn_buf_printf(&out, " out=%lld", (long long)reply->usage.output);
    return tn_buf_detach(&out);
}

static void check_case(enum tn_dialect dialect, const struct stream_case *test)
{
    char *body = tn_replace(test->body, "'", "\"");
    char *expected = tn_replace(test->read, "'", "\"");
    size_t len = strlen(body);
    for (size_t piece = 1; piece <= len + 1; piece++) {
        struct tn_decoder decoder = {.dialect = dialect};
        struct tn_err err;
        for (size_t at = 0; at < len; at += piece)
            assert_ok(tn_decoder_feed(&decoder, body + at, TN_MIN(piece, len - at), &err), &err);
        tn_decoder_finish(&decoder);
        char *read = summary(&decoder);
        if (!tn_equal(read, expected))
            fail_msg("%s, in pieces of %zu: read \"%s\"", test->trap, piece, read);
        free(read);
        tn_decoder_release(&decoder);
    }
    free(expected);
    free(body);
}

static void reads_openai_bodies(void **state)
{
    (void)state;
    for (size_t i = 0; i < TN_COUNT(OPENAI_CASES); i++)
        check_case(TN_DIALECT_OPENAI, &OPENAI_CASES[i]);
}

static void reads_anthropic_bodies(void **state)
{
    (void)state;
    for (size_t i = 0; i < TN_COUNT(ANTHROPIC_CASES); i++)
        check_case(TN_DIALECT_ANTHROPIC, &ANTHROPIC_CASES[i]);
}

static tn_rc feed_until_refused(const char *start, const char *repeated, struct tn_err *err)
{
    struct tn_decoder decoder = {0};
    tn_rc rc = tn_decoder_feed(&decoder, start, strlen(start), err);
    for (size_t i = 0; rc == TN_OK && decoder.received < 16 << 20; i++) {
        char *piece = tn_format(repeated, i);
        rc = tn_decoder_feed(&decoder, piece, strlen(piece), err);
        free(piece);
    }
    tn_decoder_release(&decoder);
    return rc;
}

static void endless_replies_meet_a_limit(void **state)
{
    (void)state;
    struct tn_err err;
    assert_fails(feed_until_refused("data: ", "%4000zu", &err), &err, TN_ELIMIT, "event");
    assert_fails(feed_until_refused("{", "%4000zu", &err), &err, TN_ELIMIT, "longer than 4 MiB");
    assert_fails(
        feed_until_refused("", DATA("{\"choices\":[{\"delta\":{\"content\":\"%4000zu\"}}]}"), &err),
        &err, TN_ELIMIT, "longer than 4 MiB");
    assert_fails(
        feed_until_refused(
            "", DATA("{\"choices\":[{\"delta\":{\"tool_calls\":[{\"index\":%zu}]}}]}"), &err),
        &err, TN_ELIMIT, "parts");
}

static const struct {
    long status;
    const char *body;
    enum tn_refusal_kind kind;
    const char *message;
    bool paced;
} REFUSALS[] = {
    {429, "{'error':{'message':'slow down','type':'requests','param':null,'code':null}}",
     TN_REFUSAL_PASSING, "slow down"},
    {429, "{'error':{'message':'m','type':'insufficient_quota'}}", TN_REFUSAL_MONEY, "m"},
    {429, "{'error':{'message':'m','code':'insufficient_quota'}}", TN_REFUSAL_MONEY, "m", true},
    {429, "{'error':{'message':'m','code':'credit_balance_exhausted'}}", TN_REFUSAL_MONEY, "m"},
    {429, "{'error':{'message':'m','code':'organization_usage_limit_exceeded'}}", TN_REFUSAL_MONEY,
     "m"},
    {429, "{'error':{'message':'m','code':'organization_spend_limit_exceeded'}}", TN_REFUSAL_MONEY,
     "m"},
    {429, "{'error':{'message':'m','code':'project_spend_limit_exceeded'}}", TN_REFUSAL_MONEY, "m"},
    {429, "{'error':{'message':'m','details':{'error_code':'enforced_spend_limit_reached'}}}",
     TN_REFUSAL_MONEY, "m"},
    {402, "{'error':{'message':'Insufficient Balance'}}", TN_REFUSAL_MONEY, "Insufficient Balance"},
    {402, "{'error':{'code':402,'message':'m'}}", TN_REFUSAL_PASSING, "m", true},
    {402, "{'type':'error','error':{'type':'billing_error','message':'m'}}", TN_REFUSAL_MONEY, "m"},
    {400, "{'error':{'message':'m','code':'context_length_exceeded'}}", TN_REFUSAL_TOO_LONG, "m"},
    {400, "{'object':'error','message':'maximum context length is 8','code':400}",
     TN_REFUSAL_TOO_LONG, "maximum context length is 8"},
    {400, "{'error':{'code':400,'message':'m','type':'exceed_context_size_error','n_ctx':8}}",
     TN_REFUSAL_TOO_LONG, "m"},
    {400, "{'error':{'message':'prompt is too long: 9 tokens > 8 maximum'}}", TN_REFUSAL_TOO_LONG,
     "prompt is too long: 9 tokens > 8 maximum"},
    {413, "", TN_REFUSAL_TOO_LONG, ""},
    {400, "{'error':{'message':'m','code':'content_filter'}}", TN_REFUSAL_FILTERED, "m"},
    {403, "{'error':{'code':403,'message':'input was flagged'}}", TN_REFUSAL_FILTERED,
     "input was flagged"},
    {401, "{'error':{'message':'m'}}", TN_REFUSAL_KEY, "m"},
    {403, "{'error':{'type':'permission_error','message':'m'}}", TN_REFUSAL_KEY, "m"},
    {404, "{'error':'model not found'}", TN_REFUSAL_ADDRESS, "model not found"},
    {422, "{'detail':'bad\\nparameter'}", TN_REFUSAL_REQUEST, "bad parameter"},
    {408, "", TN_REFUSAL_PASSING, ""},
    {409, "", TN_REFUSAL_PASSING, ""},
    {500, "oops", TN_REFUSAL_PASSING, "oops"},
    {502, "<html>\n<h1>Bad Gateway</h1></html>", TN_REFUSAL_PASSING, "Bad Gateway"},
    {503, "[]", TN_REFUSAL_PASSING, "[]"},
    {529, "{'error':{'type':'overloaded_error','message':'m'}}", TN_REFUSAL_PASSING, "m"},
    {200, "{'error':{'type':'overloaded_error','message':'m'}}", TN_REFUSAL_PASSING, "m"},
    {200, "{'error':{'type':'invalid_request_error','message':'m'}}", TN_REFUSAL_REQUEST, "m"},
    {200, "{'error':{'code':402,'message':'m'}}", TN_REFUSAL_MONEY, "m"},
    {200, "{'code':400,'message':'exceeds the context size'}", TN_REFUSAL_TOO_LONG,
     "exceeds the context size"},
};

static void tells_refusals_apart(void **state)
{
    (void)state;
    for (size_t i = 0; i < TN_COUNT(REFUSALS); i++) {
        char *body = tn_replace(REFUSALS[i].body, "'", "\"");
        struct tn_refusal refusal;
        tn_refusal_init(&refusal, REFUSALS[i].status, body, REFUSALS[i].paced);
        if (refusal.kind != REFUSALS[i].kind)
            fail_msg("%ld %s is of kind %d", REFUSALS[i].status, body, refusal.kind);
        assert_string_equal(refusal.message, REFUSALS[i].message);
        tn_refusal_release(&refusal);
        free(body);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_openai_bodies),
        cmocka_unit_test(reads_anthropic_bodies),
        cmocka_unit_test(endless_replies_meet_a_limit),
        cmocka_unit_test(tells_refusals_apart),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
