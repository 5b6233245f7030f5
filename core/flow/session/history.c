#include "flow/session/history.h"

#include "store/sessions.h"

tn_rc tn_history_load(struct tn_session *session, struct tn_history *out, struct tn_err *err)
{
    *out = (struct tn_history){.head = session->head};
    TN_TRY(tn_store_revisions(session->db, session->id, &out->rows, err));
    TN_JSON_EACH (row, out->rows)
        TN_PUSH(&out->by_number, row);
    return TN_OK;
}

void tn_history_release(struct tn_history *history)
{
    cJSON_Delete(history->rows);
    TN_VEC_RELEASE(&history->by_number);
}

const cJSON *tn_history_row(const struct tn_history *history, int64_t revision)
{
    bool known = revision >= 1 && (size_t)revision <= history->by_number.len;
    return known ? history->by_number.items[revision - 1] : NULL;
}

int64_t tn_history_parent(const struct tn_history *history, int64_t revision)
{
    int64_t parent = tn_json_int(tn_history_row(history, revision), "parent", 0);
    return parent < revision ? parent : 0;
}

bool tn_history_leads_to(const struct tn_history *history, int64_t revision, int64_t tip)
{
    while (tip > revision && tip > 0)
        tip = tn_history_parent(history, tip);
    return tip == revision;
}

cJSON *tn_history_entry(const struct tn_history *history, int64_t revision)
{
    static const char *const fields[] = {"revision", "parent", "time",   "stage", "epoch",
                                         "author",   "action", "reason", "note"};
    const cJSON *row = tn_history_row(history, revision);
    cJSON *entry = cJSON_CreateObject();
    for (size_t i = 0; i < TN_COUNT(fields); i++)
        tn_json_set_copy(entry, fields[i], tn_json_get(row, fields[i]));
    cJSON *artifacts = tn_json_set_array(entry, "artifacts");
    const cJSON *manifest = tn_json_get(row, "manifest");
    TN_JSON_EACH (item, manifest) {
        if (tn_json_int(manifest, item->string, 0) == revision)
            tn_json_push_str(artifacts, item->string);
    }
    tn_json_set_bool(entry, "superseded", !tn_history_leads_to(history, revision, history->head));
    tn_json_set_bool(entry, "current", revision == history->head);
    return entry;
}

void tn_history_differences(const struct tn_history *history, int64_t a, int64_t b,
                            struct tn_strvec *names)
{
    const cJSON *manifests[] = {tn_json_get(tn_history_row(history, a), "manifest"),
                                tn_json_get(tn_history_row(history, b), "manifest")};
    for (size_t side = 0; side < 2; side++) {
        TN_JSON_EACH (item, manifests[side]) {
            if (!cJSON_Compare(item, tn_json_get(manifests[1 - side], item->string), true))
                tn_strvec_push_unique(names, item->string);
        }
    }
}
