#include "flow/agent/talk.h"

#include "base/hash.h"
#include "base/text.h"
#include "base/utf8.h"
#include "flow/agent/tools.h"
#include "llm/clean.h"
#include "llm/excerpt.h"
#include "suite/run/subject.h"

enum {
    MAX_BAD_REPLIES = 3,
    MAX_TOOL_TURNS = 6,
    MAX_CALLS_A_TURN = 8,
    SMALLEST_PROMPT_BYTES = 2000,
    MAX_LINE_BYTES = 500,
    STUB_BYTES = 200, /* what is left of an old turn when room is short */
};

struct conversation {
    struct tn_agent *agent;
    const struct tn_talk *talk;
    cJSON *turns; /* all that follows the prompt */
    cJSON *tools;
    struct tn_occasion occasion;
    size_t first_budget;
    int bad_replies;
    int tool_turns_left;
    bool over;
    struct tn_buf complaint;
};

static void shorten(cJSON *turn, size_t max_bytes)
{
    struct tn_buf text = {0};
    tn_excerpt_head(&text, tn_json_str(turn, "text", ""), max_bytes);
    tn_json_set_str(turn, "text", tn_buf_str(&text));
    tn_buf_release(&text);
}

static cJSON *last_signed_turn(const cJSON *turns) /* or NULL */
{
    cJSON *last = NULL;
    TN_JSON_EACH (turn, turns)
        last = tn_json_get(turn, "thinking") ? turn : last;
    return last;
}

/* The oldest turns give way first. None is removed, since each call needs its result, and none is
 * changed that a signature covers. */
static void fit_turns(cJSON *turns, size_t max_bytes)
{
    const cJSON *signed_turn = last_signed_turn(turns);
    for (cJSON *turn = signed_turn ? signed_turn->next : turns->child; turn; turn = turn->next) {
        size_t bytes = tn_question_bytes(&(struct tn_question){.messages = turns});
        size_t len = strlen(tn_json_str(turn, "text", ""));
        if (bytes <= max_bytes)
            break;
        if (len > (size_t)2 * STUB_BYTES)
            shorten(turn, TN_MAX(len - TN_MIN(len, bytes - max_bytes), (size_t)STUB_BYTES));
    }
}

/* The prompt takes a fixed share, so that it stays the same and the service can cache it. */
static tn_rc ask(struct conversation *conversation, struct tn_reply *reply, size_t *sent,
                 struct tn_err *err)
{
    struct tn_agent *agent = conversation->agent;
    const struct tn_talk *talk = conversation->talk;
    char *system = NULL;
    char *prompt = NULL;
    TN_TRY(tn_prompt_render(agent->config, "system", &talk->values, SIZE_MAX, &system, err));
    struct tn_question question = {system, NULL, conversation->tools, talk->wants_json};
    size_t room = agent->prompt_bytes - TN_MIN(agent->prompt_bytes, tn_question_bytes(&question));
    tn_rc rc = tn_prompt_render(agent->config, talk->prompt ? talk->prompt : talk->stage,
                                &talk->values, room - room / 3, &prompt, err);
    if (rc == TN_OK) {
        cJSON *messages = cJSON_CreateArray();
        fit_turns(conversation->turns, room - TN_MIN(room, strlen(prompt)));
        tn_messages_add_user(messages, prompt);
        TN_JSON_EACH (turn, conversation->turns)
            cJSON_AddItemToArray(messages, cJSON_Duplicate(turn, true));
        question.messages = messages;
        *sent = tn_question_bytes(&question);
        rc = tn_ledger_ask(agent->ledger, &conversation->occasion, &question, reply, err);
        cJSON_Delete(messages);
    }
    free(prompt);
    free(system);
    return rc;
}

static void make_room(struct conversation *conversation, size_t sent)
{
    struct tn_agent *agent = conversation->agent;
    size_t smaller = TN_MIN(agent->prompt_bytes, sent) * 2 / 3;
    if (smaller >= SMALLEST_PROMPT_BYTES) {
        agent->prompt_bytes = smaller;
        bool was_signed = last_signed_turn(conversation->turns) != NULL;
        /* What was signed does not hold after another prompt. */
        while (was_signed && conversation->turns->child)
            cJSON_DeleteItemFromArray(conversation->turns, 0);
        tn_host_inform(agent->host,
                       "the prompt is too long for the model; cutting it to %lld tokens",
                       (long long)tn_tokens_in(smaller));
        return;
    }
    agent->prompt_bytes = conversation->first_budget; /* other questions may well fit */
    tn_buf_clear(&conversation->complaint);
    tn_buf_puts(&conversation->complaint, "even the shortest prompt is too long for the model");
    conversation->over = true;
}

static tn_rc answer_calls(struct conversation *conversation, const struct tn_reply *reply,
                          struct tn_err *err)
{
    struct tn_agent *agent = conversation->agent;
    bool allowed = conversation->tools && conversation->tool_turns_left-- > 0;
    cJSON_AddItemToArray(conversation->turns, tn_reply_json(reply));
    tn_rc rc = TN_OK;
    for (size_t i = 0; rc == TN_OK && i < reply->calls.len; i++) {
        const struct tn_tool_call *call = &reply->calls.items[i];
        struct tn_buf result = {0};
        if (allowed && i < MAX_CALLS_A_TURN) {
            char *shown = tn_format("%s %s", call->name, call->arguments);
            tn_model_text(agent->host, conversation->talk->stage, "tool", shown);
            free(shown);
            rc = tn_tools_run(agent, call, &result, err);
        } else {
            tn_buf_puts(&result, "No more tool calls. Give your answer now.");
        }
        tn_messages_add_result(conversation->turns, call, tn_buf_str(&result));
        tn_buf_release(&result);
    }
    if (!allowed) {
        tn_buf_puts(&conversation->complaint, "it only called tools");
        conversation->over = ++conversation->bad_replies == MAX_BAD_REPLIES;
    }
    return rc;
}

static tn_rc hear(struct conversation *conversation, const struct tn_reply *reply,
                  struct tn_err *err)
{
    const struct tn_talk *talk = conversation->talk;
    struct tn_buf *complaint = &conversation->complaint;
    const char *text = tn_buf_str(&reply->text);
    tn_buf_clear(complaint);
    if (reply->end == TN_REPLY_REFUSED) {
        tn_buf_printf(complaint, "the service refused to answer. %s", text);
        conversation->over = true;
        return TN_OK;
    }
    if (reply->end == TN_REPLY_WHOLE && reply->calls.len)
        return answer_calls(conversation, reply, err);
    if (reply->end == TN_REPLY_CUT && talk->takes_cut_reply)
        tn_host_warn(conversation->agent->host,
                     "the reply was cut off at the output limit (api.max_tokens)");
    if (reply->end == TN_REPLY_CUT && !talk->takes_cut_reply)
        tn_buf_puts(complaint, "The reply was cut off at the output limit (api.max_tokens). "
                               "Give a much shorter one.");
    else
        TN_TRY(talk->check(talk->context, text, complaint, err));
    conversation->over = !complaint->len || ++conversation->bad_replies == MAX_BAD_REPLIES;

    cJSON *turn = tn_json_push_object(conversation->turns);
    tn_json_set_str(turn, "role", "assistant");
    tn_json_set_str(turn, "text", *tn_skip_space(text) ? text : "(nothing)");
    if (reply->end == TN_REPLY_CUT)
        shorten(turn, STUB_BYTES);
    else if (reply->thinking && *tn_skip_space(text))
        tn_json_set_copy(turn, "thinking", reply->thinking);
    tn_messages_add_user(conversation->turns, tn_buf_str(complaint));
    return TN_OK;
}

static void digest_values(const struct tn_prompt_values *values, char out[TN_SHA256_HEX])
{
    struct tn_buf all = {0};
    TN_EACH (const struct tn_prompt_value, value, values)
        tn_buf_printf(&all, "%s %zu %s\n", value->name, strlen(value->text), value->text);
    tn_sha256_hex(tn_buf_str(&all), all.len, out);
    tn_buf_release(&all);
}

static void add_common_values(const struct tn_agent *agent, const struct tn_agent_brief *brief,
                              struct tn_prompt_values *values)
{
    tn_prompt_set_essential(values, "note", brief->note);
    if (!agent->subject)
        return;
    const struct tn_target *target = tn_subject_target(agent->subject);
    tn_prompt_set_take(values, "target",
                       tn_format("%s%s%s", target->module, target->focus ? "." : "",
                                 target->focus ? target->focus : ""));
    tn_prompt_set_take(values, "file", tn_tools_shown_path(agent, target->source_file));
}

tn_rc tn_talk(struct tn_agent *agent, const struct tn_agent_brief *brief, struct tn_talk *talk,
              struct tn_err *err)
{
    add_common_values(agent, brief, &talk->values);
    char digest[TN_SHA256_HEX];
    digest_values(&talk->values, digest);
    char *slot = tn_format("%s %d.%d%s%s", talk->prompt ? talk->prompt : talk->stage, brief->epoch,
                           brief->round, talk->topic ? " " : "", talk->topic ? talk->topic : "");
    bool offers_tools = talk->tools && !tn_equal(tn_config_str(agent->config, "api.tools"), "off");
    struct conversation conversation = {
        .agent = agent,
        .talk = talk,
        .first_budget = agent->prompt_bytes,
        .tool_turns_left = brief->is_frugal ? 1 : MAX_TOOL_TURNS,
        .turns = cJSON_CreateArray(),
        .tools = offers_tools ? tn_tools_declare(agent) : NULL,
        .occasion = {.stage = talk->stage, .slot = slot, .digest = digest},
    };
    tn_rc rc = TN_OK;
    while (rc == TN_OK && !conversation.over) {
        struct tn_reply reply = {0};
        size_t sent = 0;
        rc = ask(&conversation, &reply, &sent, err);
        if (rc == TN_OK && reply.end == TN_REPLY_TOO_LONG) {
            make_room(&conversation, sent);
        } else if (rc == TN_OK) {
            conversation.occasion.turn++;
            rc = hear(&conversation, &reply, err);
        }
        tn_reply_release(&reply);
    }
    const char *complaint = tn_buf_str(&conversation.complaint);
    if (rc == TN_OK && *complaint)
        tn_host_warn(agent->host, "gave up asking the model (%s%s%s): %.*s", talk->stage,
                     talk->topic ? " " : "", talk->topic ? talk->topic : "",
                     (int)TN_MIN(strcspn(complaint, "\n"), (size_t)STUB_BYTES), complaint);
    tn_buf_release(&conversation.complaint);
    cJSON_Delete(conversation.turns);
    cJSON_Delete(conversation.tools);
    free(slot);
    tn_prompt_values_release(&talk->values);
    return rc;
}

cJSON *tn_talk_read_json(const char *reply, const char *key, struct tn_buf *complaint)
{
    cJSON *json = NULL;
    struct tn_err why;
    if (tn_clean_json(reply, key, &json, &why) != TN_OK)
        tn_buf_printf(complaint, "That is not the JSON asked for: %s.\nReply with the JSON alone.",
                      why.text);
    return json;
}

void tn_talk_set_line(cJSON *object, const char *key, const char *text)
{
    struct tn_strvec words = {0};
    tn_strvec_split(&words, text, " \t\r\n");
    char *line = tn_strvec_join(&words, " ");
    size_t len = tn_utf8_clip(line, strlen(line), MAX_LINE_BYTES);
    tn_json_set_strf(object, key, "%.*s%s", (int)len, line, line[len] ? "…" : "");
    free(line);
    tn_strvec_release(&words);
}

tn_rc tn_talk_take_prose(void *context, const char *reply, struct tn_buf *complaint,
                         struct tn_err *err)
{
    (void)err;
    char *prose = tn_clean_prose(reply);
    if (*prose)
        tn_set_string(context, prose);
    else
        tn_buf_puts(complaint, "The reply was empty. Give your answer.");
    free(prose);
    return TN_OK;
}
