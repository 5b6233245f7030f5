#include "store/groups.h"

#include "base/clock.h"

static tn_rc take_body(tn_rc rc, cJSON **row)
{
    cJSON *whole = rc == TN_OK ? *row : NULL;
    *row = cJSON_DetachItemFromObjectCaseSensitive(whole, "body");
    cJSON_Delete(whole);
    return rc;
}

tn_rc tn_store_mined_get(struct tn_db *db, const char *library, const char *stamp, cJSON **apis,
                         struct tn_err *err)
{
    return take_body(
        tn_db_row(db, apis, err,
                  "SELECT apis AS body_json FROM mined_library WHERE name = ? AND stamp = ?", "ss",
                  library, stamp),
        apis);
}

tn_rc tn_store_mined_put(struct tn_db *db, const char *library, const char *version,
                         const char *stamp, const cJSON *apis, struct tn_err *err)
{
    return tn_db_run(db, err, "INSERT OR REPLACE INTO mined_library VALUES (?, ?, ?, ?)", "sssj",
                     library, version, stamp, apis);
}

tn_rc tn_store_group_get(struct tn_db *db, const char *slot, const char *stamp, cJSON **group,
                         struct tn_err *err)
{
    return take_body(
        tn_db_row(db, group, err,
                  "SELECT body AS body_json FROM api_group WHERE slot = ? AND stamp = ?", "ss",
                  slot, stamp),
        group);
}

tn_rc tn_store_group_put(struct tn_db *db, const char *slot, const char *stamp, const cJSON *group,
                         struct tn_err *err)
{
    return tn_db_run(db, err, "INSERT OR REPLACE INTO api_group VALUES (?, ?, ?, 1, ?)", "sssj",
                     slot, stamp, tn_json_str(group, "key", ""), group);
}

tn_rc tn_store_groups_publish(struct tn_db *db, const struct tn_strvec *slots, bool alone,
                              struct tn_err *err)
{
    TN_TRY(tn_db_begin(db, err));
    tn_rc rc = alone ? tn_db_run(db, err, "UPDATE api_group SET current = 0", "") : TN_OK;
    for (size_t i = 0; rc == TN_OK && i < slots->len; i++)
        rc = tn_db_run(db, err,
                       "UPDATE api_group SET current = (slot = ?1) WHERE key = (SELECT key FROM "
                       "api_group WHERE slot = ?1)",
                       "s", slots->items[i]);
    return tn_db_end(db, rc, err);
}

tn_rc tn_store_groups_list(struct tn_db *db, const char *key, cJSON **groups, struct tn_err *err)
{
    cJSON *rows;
    TN_TRY(tn_db_rows(
        db, &rows, err,
        "SELECT body AS body_json, (SELECT json_remove(r.body, '$.first_bad', '$.apis') "
        "FROM campaign_result r WHERE r.key = g.key ORDER BY campaign DESC LIMIT 1) AS fuzz_json "
        "FROM api_group g WHERE current AND (?1 IS NULL OR key = ?1) ORDER BY key",
        "s", key));
    *groups = cJSON_CreateArray();
    TN_JSON_EACH (row, rows) {
        cJSON *group = cJSON_DetachItemFromObjectCaseSensitive(row, "body");
        if (cJSON_IsObject(group))
            tn_json_set_take(group, "fuzz", cJSON_DetachItemFromObjectCaseSensitive(row, "fuzz"));
        cJSON_AddItemToArray(*groups, group);
    }
    cJSON_Delete(rows);
    return TN_OK;
}

tn_rc tn_store_campaign_open(struct tn_db *db, const char *stamp, bool fresh, int64_t *id,
                             struct tn_err *err)
{
    if (fresh) /* not deleted: another tenon may still be adding to it */
        TN_TRY(tn_db_run(db, err, "UPDATE campaign SET finished = 1 WHERE stamp = ?", "s", stamp));
    TN_TRY(tn_db_number(db, id, err, "SELECT id FROM campaign WHERE stamp = ? AND NOT finished",
                        "s", stamp));
    if (*id != 0)
        return TN_OK;
    TN_TRY(tn_db_run(db, err, "INSERT INTO campaign (stamp, created) VALUES (?, ?)", "sd", stamp,
                     tn_wall_time()));
    *id = tn_db_last_id(db);
    return TN_OK;
}

tn_rc tn_store_campaign_finish(struct tn_db *db, int64_t id, struct tn_err *err)
{
    TN_TRY(tn_db_run(db, err, "UPDATE campaign SET finished = 1 WHERE id = ?", "i", id));
    return tn_db_run(db, err,
                     "DELETE FROM campaign_result WHERE campaign IN (SELECT id FROM campaign WHERE "
                     "finished AND id < ?1) "
                     "AND key IN (SELECT key FROM campaign_result WHERE campaign = ?1)",
                     "i", id);
}

tn_rc tn_store_result_get(struct tn_db *db, int64_t campaign, const char *key, cJSON **result,
                          struct tn_err *err)
{
    return take_body(
        tn_db_row(db, result, err,
                  "SELECT body AS body_json FROM campaign_result WHERE campaign = ? AND key = ?",
                  "is", campaign, key),
        result);
}

tn_rc tn_store_result_put(struct tn_db *db, int64_t campaign, const char *key, const cJSON *result,
                          struct tn_err *err)
{
    return tn_db_run(db, err, "INSERT OR REPLACE INTO campaign_result VALUES (?, ?, ?)", "isj",
                     campaign, key, result);
}
