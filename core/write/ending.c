/* Reads how the first run of a trial ended. */
#include "write/trial.h"

#include "cases/generate/scope.h"

#include <ctype.h>

enum { MAX_MATCH = 60, LEAST_MATCH = 6 };

/* A telling piece of a message that needs no escapes as a pattern, and has no long numbers in it,
 * which may be addresses or counters. NULL if there is none. */
static char *pattern_for(const char *message)
{
    struct tn_span best = {0};
    for (const char *at = message; *at && *at != '\n' && best.len < 20;) {
        size_t len = 0;
        while (at[len] &&
               (isalpha((unsigned char)at[len]) || strchr(" _,'`:=-<>!/", at[len]) ||
                (isdigit((unsigned char)at[len]) && !isdigit((unsigned char)at[len + 1]) &&
                 len > 0 && !strchr("_0", at[len - 1]) && at[len + 1] != 'x')))
            len++;
        struct tn_span run = {at, TN_MIN(len, MAX_MATCH)};
        while (len > MAX_MATCH && run.len > LEAST_MATCH && run.data[run.len] != ' ')
            run.len--;
        while (run.len && !isalnum((unsigned char)run.data[run.len - 1]))
            run.len--;
        while (run.len && !isalpha((unsigned char)run.data[0]))
            run = (struct tn_span){run.data + 1, run.len - 1};
        best = run.len > best.len && !memchr(run.data, '/', run.len) ? run : best;
        at += len ? len : 1;
    }
    return best.len >= LEAST_MATCH ? tn_strndup(best.data, best.len) : NULL;
}

static bool read_error(struct tn_search *search, struct tn_trial *trial, const struct tn_entry *run)
{
    trial->raises =
        tn_strdup(tn_scope_import(search, tn_json_str(run->error, "module", ""), trial->error));
    trial->raised_at = (int)tn_json_int(run->error, "raised_at", 0);
    trial->match = pattern_for(tn_json_str(run->error, "message", ""));
    if (!trial->specified_by && run->tier % TN_TIER_PRIVATE == TN_TIER_RAISES)
        trial->specified_by = "raise";
    return trial->raises != NULL;
}

bool tn_trial_read_ending(struct tn_search *search, struct tn_trial *trial,
                          const struct tn_entry *run)
{
    TN_EACH (int, hit, &run->hits)
        TN_PUSH(&trial->hits, *hit);
    trial->uses_files = tn_json_bool(run->record, "files", false);
    trial->litters = tn_json_bool(run->record, "litters", false);
    TN_JSON_EACH (row, tn_json_get(run->record, "restored"))
        trial->changes_state |= UINT64_C(1) << (row->valueint & 63);
    trial->error = tn_strdup(tn_json_str(run->error, "type", NULL));
    if (trial->error && trial->is_example && trial->requirements.len &&
        run->tier == TN_TIER_UNFIT) {
        tn_suspect_required_example(trial, run);
        return true;
    }
    if (run->test->statements.len != trial->test->statements.len ||
        (trial->docstring ? !tn_read_docstring_example(search, trial, run)
                          : run->tier == TN_TIER_UNFIT || !run->hits.len))
        return false;
    for (size_t i = 0; i < run->test->statements.len; i++)
        trial->test->statements.items[i].type = run->test->statements.items[i].type;
    if (trial->suspicion)
        return true;
    if (trial->error)
        return read_error(search, trial, run);
    const cJSON *warned = tn_json_get(run->record, "warned");
    trial->warns = tn_strdup(tn_json_str(warned, "category", NULL));
    trial->warning = pattern_for(tn_json_str(warned, "message", ""));
    return true;
}
