#include "store/exchanges.h"

#include "base/clock.h"

#define SELECT_ANSWER                                                                \
    "SELECT id, model, reply AS reply_json, input_tokens, output_tokens, estimated " \
    "FROM exchanges WHERE owner = ? AND slot = ? AND turn = ? AND answered "

tn_rc tn_exchanges_add(struct tn_db *db, const struct tn_exchange *exchange, struct tn_err *err)
{
    char *reply = exchange->reply ? tn_json_text(exchange->reply) : NULL;
    tn_rc rc = tn_db_run(
        db, err,
        "INSERT INTO exchanges (owner, session, time, stage, slot, digest, turn, answered, "
        "replay_of, model, input_tokens, output_tokens, estimated, cost, seconds, error, reply, "
        "request) VALUES (?, (SELECT id FROM sessions WHERE id = ?), ?, ?, ?, ?, ?, ?, "
        "nullif(?, 0), ?, ?, ?, ?, CASE WHEN ? THEN ? END, ?, ?, ?, ?)",
        "ssdsssnnisiinnddsss", exchange->owner, exchange->owner, tn_wall_time(), exchange->stage,
        exchange->slot, exchange->digest, exchange->turn, exchange->answered, exchange->replay_of,
        exchange->model, exchange->input_tokens, exchange->output_tokens, exchange->estimated,
        exchange->priced, exchange->cost, exchange->seconds, exchange->error, reply,
        exchange->request);
    free(reply);
    return rc;
}

tn_rc tn_exchanges_find(struct tn_db *db, const struct tn_exchange *wanted, cJSON **row,
                        struct tn_err *err)
{
    return tn_db_row(db, row, err, SELECT_ANSWER "AND digest = ? ORDER BY id LIMIT 1", "ssns",
                     wanted->owner, wanted->slot, wanted->turn, wanted->digest);
}

tn_rc tn_exchanges_find_unreplayed(struct tn_db *db, const struct tn_exchange *wanted,
                                   const char *replayer, cJSON **row, struct tn_err *err)
{
    return tn_db_row(db, row, err,
                     SELECT_ANSWER "AND id NOT IN (SELECT replay_of FROM exchanges WHERE owner = ? "
                                   "AND replay_of IS NOT NULL) ORDER BY id LIMIT 1",
                     "ssns", wanted->owner, wanted->slot, wanted->turn, replayer);
}

tn_rc tn_exchanges_list(struct tn_db *db, const char *owner, int64_t skip, cJSON **rows,
                        struct tn_err *err)
{
    TN_TRY(tn_db_rows(db, rows, err,
                      "SELECT time, stage, slot, turn, model, input_tokens, output_tokens, "
                      "estimated, replay_of IS NOT NULL AS replayed, cost, seconds, error, "
                      "request AS request_json, reply AS reply_json "
                      "FROM exchanges WHERE owner = ? ORDER BY id LIMIT 8 OFFSET ?",
                      "si", owner, skip));
    TN_JSON_EACH (row, *rows) {
        tn_json_set_bool(row, "estimated", tn_json_bool(row, "estimated", false));
        tn_json_set_bool(row, "replayed", tn_json_bool(row, "replayed", false));
    }
    return TN_OK;
}

tn_rc tn_exchanges_usage(struct tn_db *db, const char *owner, cJSON **out, struct tn_err *err)
{
    cJSON *stages;
    TN_TRY(tn_db_rows(db, &stages, err,
                      "SELECT stage, count(*) AS calls, sum(input_tokens) AS input_tokens, "
                      "sum(output_tokens) AS output_tokens, sum(cost) AS cost "
                      "FROM exchanges WHERE owner = ? GROUP BY stage ORDER BY min(id)",
                      "s", owner));
    int64_t tokens = 0;
    double cost = 0;
    bool priced = false;
    TN_JSON_EACH (stage, stages) {
        tokens += tn_json_int(stage, "input_tokens", 0) + tn_json_int(stage, "output_tokens", 0);
        cost += tn_json_double(stage, "cost", 0);
        priced = priced || cJSON_IsNumber(tn_json_get(stage, "cost"));
    }
    *out = cJSON_CreateObject();
    tn_json_set_int(*out, "tokens", tokens);
    tn_json_set_take(*out, "cost", priced ? cJSON_CreateNumber(cost) : NULL);
    tn_json_set_take(*out, "stages", stages);
    return TN_OK;
}
