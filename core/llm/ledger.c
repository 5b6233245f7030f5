#include "llm/ledger.h"

#include "base/clock.h"
#include "base/text.h"
#include "store/exchanges.h"

enum { USUAL_PROMPT_TOKENS = 24000 };
static const double TOKENS_PER_PRICE = 1e6;

struct tn_ledger {
    const struct tn_config *config;
    struct tn_db *db;
    struct tn_host *host;
    char *owner;
    char *replay;
    struct tn_llm *llm; /* NULL in a replay */
    const char *stage;  /* of the question in hand */
    bool warned_of_drift;
};

static bool has_prices(const struct tn_config *config)
{
    return tn_config_str(config, "api.input_price") || tn_config_str(config, "api.output_price");
}

static double cost_of(const struct tn_config *config, int64_t input, int64_t output)
{
    return ((double)input * tn_config_double(config, "api.input_price") +
            (double)output * tn_config_double(config, "api.output_price")) /
           TOKENS_PER_PRICE;
}

tn_rc tn_ledger_new(const struct tn_ledger_setup *setup, struct tn_ledger **out, struct tn_err *err)
{
    struct tn_llm *llm = NULL;
    if (tn_config_str(setup->config, "api.max_cost") && !has_prices(setup->config)) {
        tn_fail(err, TN_EINPUT, "a limit on cost needs the model's prices");
        return tn_err_hint(err, "set api.input_price and api.output_price, per million tokens");
    }
    if (!setup->replay)
        TN_TRY(tn_llm_new(setup->config, setup->host, &llm, err));
    *out = TN_NEW(struct tn_ledger);
    **out = (struct tn_ledger){.config = setup->config,
                               .db = setup->db,
                               .host = setup->host,
                               .owner = tn_strdup(setup->owner),
                               .replay = tn_strdup(setup->replay),
                               .llm = llm};
    return TN_OK;
}

void tn_ledger_free(struct tn_ledger *ledger)
{
    if (!ledger)
        return;
    tn_llm_free(ledger->llm);
    free(ledger->owner);
    free(ledger->replay);
    free(ledger);
}

size_t tn_ledger_prompt_bytes(const struct tn_ledger *ledger)
{
    int64_t tokens = tn_config_int(ledger->config, "api.prompt_tokens");
    if (!tokens && ledger->llm)
        tokens = tn_llm_endpoint(ledger->llm)->service->prompt_tokens;
    return (size_t)(tokens ? tokens : USUAL_PROMPT_TOKENS) * TN_BYTES_PER_TOKEN;
}

void tn_model_text(struct tn_host *host, const char *stage, const char *kind, const char *text)
{
    cJSON *fields = cJSON_CreateObject();
    tn_json_set_str(fields, "stage", stage);
    tn_json_set_str(fields, "kind", kind);
    tn_json_set_str(fields, "text", text);
    tn_host_emit_take(host, "model_text", fields);
}

static void on_start(void *context)
{
    struct tn_ledger *ledger = context;
    tn_model_text(ledger->host, ledger->stage, "start", "");
}

static void on_text(void *context, bool is_reasoning, const char *text)
{
    struct tn_ledger *ledger = context;
    tn_model_text(ledger->host, ledger->stage, is_reasoning ? "reasoning" : "text", text);
}

static tn_rc check_budget(struct tn_ledger *ledger, const struct tn_question *question,
                          struct tn_err *err)
{
    const struct tn_config *config = ledger->config;
    cJSON *usage;
    TN_TRY(tn_exchanges_usage(ledger->db, ledger->owner, &usage, err));
    int64_t tokens = tn_json_int(usage, "tokens", 0);
    double cost = tn_json_double(usage, "cost", 0);
    cJSON_Delete(usage);
    int64_t prompt = tn_tokens_in(tn_question_bytes(question));
    int64_t max_tokens = tn_config_int(config, "api.max_tokens_total");
    double max_cost = tn_config_double(config, "api.max_cost");
    if (tn_config_str(config, "api.max_tokens_total") && tokens + prompt > max_tokens)
        return tn_fail(err, TN_ELIMIT, "the budget of %lld tokens is spent (%lld used)",
                       (long long)max_tokens, (long long)tokens);
    if (tn_config_str(config, "api.max_cost") && cost + cost_of(config, prompt, 0) > max_cost)
        return tn_fail(err, TN_ELIMIT, "the cost budget of %g is spent (%g used)", max_cost, cost);
    return TN_OK;
}

static tn_rc record(struct tn_ledger *ledger, struct tn_exchange *exchange,
                    const struct tn_question *question, struct tn_err *err)
{
    cJSON *request = tn_question_json(question);
    char *text = tn_json_text(request);
    char *redacted = ledger->llm ? tn_endpoint_redact(tn_llm_endpoint(ledger->llm), text) : NULL;
    exchange->request = redacted ? redacted : text;
    tn_rc rc = tn_exchanges_add(ledger->db, exchange, err);
    free(redacted);
    free(text);
    cJSON_Delete(request);
    cJSON *usage = NULL;
    if (rc == TN_OK)
        rc = tn_exchanges_usage(ledger->db, ledger->owner, &usage, err);
    if (rc == TN_OK)
        tn_host_emit_take(ledger->host, "usage", usage);
    return rc;
}

static void retell(struct tn_ledger *ledger, const cJSON *row, struct tn_reply *reply)
{
    tn_reply_read(reply, tn_json_get(row, "reply"));
    on_start(ledger);
    if (reply->text.len)
        on_text(ledger, false, reply->text.data);
}

/* A search that is limited by time leaves other branches to ask about on each run, so a replay
 * falls back on the answer that was given at the same place. */
static tn_rc replay(struct tn_ledger *ledger, struct tn_exchange *exchange,
                    const struct tn_question *question, struct tn_reply *reply, struct tn_err *err)
{
    struct tn_exchange wanted = *exchange;
    wanted.owner = ledger->replay;
    cJSON *row;
    TN_TRY(tn_exchanges_find(ledger->db, &wanted, &row, err));
    if (!row) {
        TN_TRY(tn_exchanges_find_unreplayed(ledger->db, &wanted, ledger->owner, &row, err));
        if (row && !ledger->warned_of_drift)
            tn_host_warn(ledger->host, "the prompt for %s differs from the one in session %s",
                         exchange->slot, ledger->replay);
        ledger->warned_of_drift = ledger->warned_of_drift || row;
    }
    if (!row) {
        tn_fail(err, TN_EMODEL, "session %s has no answer for %s", ledger->replay, exchange->slot);
        return tn_err_hint(err, "replay with the settings and the source that it was run with");
    }
    retell(ledger, row, reply);
    exchange->answered = true;
    exchange->replay_of = tn_json_int(row, "id", 0);
    exchange->model = tn_json_str(row, "model", "");
    exchange->reply = tn_json_get(row, "reply");
    exchange->input_tokens = tn_json_int(row, "input_tokens", 0);
    exchange->output_tokens = tn_json_int(row, "output_tokens", 0);
    exchange->estimated = tn_json_bool(row, "estimated", false);
    tn_rc rc = record(ledger, exchange, question, err);
    cJSON_Delete(row);
    return rc;
}

static tn_rc call(struct tn_ledger *ledger, struct tn_exchange *exchange,
                  const struct tn_question *question, struct tn_reply *reply, struct tn_err *err)
{
    struct tn_llm_listener listener = {on_start, on_text, ledger};
    double started = tn_host_now(ledger->host);
    tn_rc rc = tn_llm_ask(ledger->llm, question, &listener, reply, err);
    cJSON *message = rc == TN_OK ? tn_reply_json(reply) : NULL;
    exchange->answered = rc == TN_OK && reply->end != TN_REPLY_TOO_LONG;
    exchange->model = tn_llm_endpoint(ledger->llm)->model;
    exchange->reply = message;
    exchange->error = rc == TN_OK ? NULL : err->text;
    exchange->input_tokens = reply->usage.input;
    exchange->output_tokens = reply->usage.output;
    exchange->estimated = reply->usage.estimated;
    exchange->priced = has_prices(ledger->config);
    exchange->cost = cost_of(ledger->config, reply->usage.input, reply->usage.output);
    exchange->seconds = tn_host_now(ledger->host) - started;
    struct tn_err second_failure;
    tn_rc stored = record(ledger, exchange, question, rc == TN_OK ? err : &second_failure);
    cJSON_Delete(message);
    return rc == TN_OK ? stored : rc;
}

tn_rc tn_ledger_ask(struct tn_ledger *ledger, const struct tn_occasion *occasion,
                    const struct tn_question *question, struct tn_reply *reply, struct tn_err *err)
{
    struct tn_exchange exchange = {.owner = ledger->owner,
                                   .stage = occasion->stage,
                                   .slot = occasion->slot,
                                   .digest = occasion->digest,
                                   .turn = occasion->turn};
    ledger->stage = occasion->stage;
    cJSON *row;
    TN_TRY(tn_exchanges_find(ledger->db, &exchange, &row, err));
    if (row) {
        retell(ledger, row, reply);
        cJSON_Delete(row);
        return TN_OK;
    }
    TN_TRY(check_budget(ledger, question, err));
    return ledger->replay ? replay(ledger, &exchange, question, reply, err)
                          : call(ledger, &exchange, question, reply, err);
}
