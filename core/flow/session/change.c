/* Building the next revision, and reading a state. */
#include "base/text.h"
#include "flow/session/session.h"

cJSON *tn_change_state(struct tn_change *change)
{
    if (!change->state)
        change->state = cJSON_CreateObject();
    return change->state;
}

void tn_change_put(struct tn_change *change, const char *name, const char *text)
{
    if (!change->artifacts)
        change->artifacts = cJSON_CreateObject();
    tn_json_set_str(change->artifacts, name, text);
}

void tn_change_put_take(struct tn_change *change, const char *name, char *text)
{
    tn_change_put(change, name, text);
    free(text);
}

void tn_change_put_json(struct tn_change *change, const char *name, const cJSON *value)
{
    struct tn_buf text = {0};
    tn_json_put_pretty(&text, value);
    tn_change_put_take(change, name, tn_buf_detach(&text));
}

void tn_change_explain(struct tn_change *change, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *reason = tn_vformat(format, arguments);
    va_end(arguments);
    free(change->reason);
    change->reason = reason;
}

void tn_change_go(struct tn_change *change, enum tn_stage next, enum tn_checkpoint checkpoint)
{
    cJSON *state = tn_change_state(change);
    tn_json_set_str(state, "stage", tn_stage_name(next));
    tn_json_set_str(state, "checkpoint", tn_checkpoint_name(checkpoint));
    tn_json_set_str(state, "status", NULL);
}

cJSON *tn_change_list(struct tn_change *change, const cJSON *state, const char *key)
{
    cJSON *patch = tn_change_state(change);
    const cJSON *present = tn_json_get(tn_json_get(patch, key) ? patch : state, key);
    if (!cJSON_IsArray(present))
        return tn_json_set_array(patch, key);
    if (!tn_json_get(patch, key))
        tn_json_set_copy(patch, key, present);
    return tn_json_get(patch, key);
}

void tn_change_release(struct tn_change *change)
{
    free(change->reason);
    cJSON_Delete(change->state);
    cJSON_Delete(change->artifacts);
    *change = (struct tn_change){0};
}

enum tn_stage tn_state_stage(const cJSON *state)
{
    const char *name = tn_json_str(state, "stage", tn_stage_name(TN_STAGE_UNDERSTAND));
    enum tn_stage stage = 0;
    while (stage < TN_STAGE_COUNT && !tn_equal(name, tn_stage_name(stage)))
        stage++;
    return stage;
}

enum tn_checkpoint tn_state_checkpoint(const cJSON *state)
{
    const char *name = tn_json_str(state, "checkpoint", "");
    for (enum tn_checkpoint each = TN_CHECKPOINT_NONE + 1; each < TN_CHECKPOINT_COUNT; each++) {
        if (tn_equal(name, tn_checkpoint_name(each)))
            return each;
    }
    return TN_CHECKPOINT_NONE;
}

int tn_state_epoch(const cJSON *state)
{
    return (int)tn_json_int(state, "epoch", 1);
}

bool tn_state_finished(const cJSON *state)
{
    return tn_json_str(state, "status", NULL) != NULL;
}

static cJSON *find_name(const cJSON *names, const char *name)
{
    TN_JSON_EACH (item, names) {
        if (tn_equal(cJSON_GetStringValue(item), name))
            return item;
    }
    return NULL;
}

bool tn_names_have(const cJSON *names, const char *name)
{
    return name && find_name(names, name);
}

void tn_names_add(cJSON *names, const char *name)
{
    if (!tn_names_have(names, name))
        tn_json_push_str(names, name);
}

void tn_names_remove(cJSON *names, const char *name)
{
    cJSON *item = find_name(names, name);
    if (item)
        cJSON_Delete(cJSON_DetachItemViaPointer(names, item));
}
