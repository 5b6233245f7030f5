#include "views/groups_text.h"

#include "base/text.h"
#include "views/facts.h"
#include "widgets/syntax.h"

enum { LABEL_WIDTH = 6 };

int tn_group_status_gravity(const char *status)
{
    static const char *const order[] = {"SKIP", "PASS", "ERROR", "DIFF"};
    for (size_t i = 0; i < TN_COUNT(order); i++)
        if (tn_equal(status, order[i]))
            return (int)i + 1;
    return 0;
}

tn_style tn_group_status_style(const char *status)
{
    static const tn_style styles[] = {TN_ROLE_DIM, TN_ROLE_DIM, TN_ROLE_GOOD, TN_ROLE_WARNING,
                                      TN_ROLE_BAD};
    return styles[tn_group_status_gravity(status)];
}

static const char *graver(const char *a, const char *b)
{
    return tn_group_status_gravity(b) > tn_group_status_gravity(a) ? b : a;
}

static const cJSON *findings_of(const cJSON *group)
{
    return tn_json_get(tn_json_get(group, "fuzz"), "findings");
}

static const char *state_of_bug(const cJSON *finding) /* NULL if it is none */
{
    return !tn_json_bool(finding, "bug", false)       ? NULL
           : tn_field_is(finding, "verdict", "crash") ? "ERROR"
                                                      : "DIFF";
}

static const char *state_of_bugs(const cJSON *group)
{
    const char *state = NULL;
    TN_JSON_EACH (finding, findings_of(group))
        state = graver(state, state_of_bug(finding));
    return state;
}

const char *tn_group_library_status(const cJSON *group, const char *library)
{
    const char *of_working = NULL, *of_others = NULL;
    TN_JSON_EACH (api, tn_json_get(group, "apis")) {
        bool worked = tn_json_bool(api, "ran", false) || tn_json_bool(api, "died", false);
        const char **status = worked ? &of_working : &of_others;
        if (tn_field_is(api, "library", library))
            *status = graver(*status, tn_json_str(api, "status", NULL));
    }
    TN_JSON_EACH (finding, findings_of(group))
        if (tn_field_is(finding, "library", library))
            of_working = graver(of_working, state_of_bug(finding));
    /* Where no bug says who is wrong, it is all that took part in a difference or an error. */
    const cJSON *states = tn_json_get(tn_json_get(group, "fuzz"), "library_states");
    const char *state = tn_json_str(states, library, NULL);
    if (tn_group_status_gravity(state) > tn_group_status_gravity(state_of_bugs(group)))
        of_working = graver(of_working, state);
    return of_working ? of_working : of_others;
}

const char *tn_group_status(const cJSON *group)
{
    const char *fuzzed = tn_json_str(tn_json_get(group, "fuzz"), "final_state", NULL);
    return graver(graver(tn_json_str(group, "status", NULL), fuzzed), state_of_bugs(group));
}

size_t tn_group_bug_count(const cJSON *group)
{
    size_t count = 0;
    TN_JSON_EACH (finding, findings_of(group))
        count += tn_json_bool(finding, "bug", false);
    return count;
}

static void put_api(struct tn_styled *out, const cJSON *api)
{
    const char *status = tn_json_str(api, "status", ""), *reason = tn_json_str(api, "reason", NULL);
    tn_styled_printf(out, tn_group_status_style(status), "%-*s", LABEL_WIDTH, status);
    const char *call = tn_json_str(api, "call", tn_json_str(api, "api", "")),
               *library = tn_json_str(api, "library", "");
    tn_styled_python(out, call);
    if (!strstr(call, library))
        tn_styled_printf(out, TN_ROLE_DIM, "  in %s", library);
    tn_styled_end_line(out);
    if (reason)
        tn_styled_field(out, "", LABEL_WIDTH, TN_ROLE_DIM, reason);
}

static void put_fuzzing(struct tn_styled *out, const cJSON *group)
{
    const cJSON *fuzz = tn_json_get(group, "fuzz");
    if (!cJSON_IsObject(fuzz))
        return;
    tn_styled_printf(out, TN_ROLE_HEADING, "Fuzzed: %.0f cases",
                     tn_json_double(fuzz, "iterations", 0));
    TN_JSON_EACH (count, tn_json_get(fuzz, "counts"))
        if (count->valuedouble > 0)
            tn_styled_printf(out, tn_group_status_style(count->string), "  %.0f %s",
                             count->valuedouble, count->string);
    tn_styled_end_line(out);
    if (tn_field_is(fuzz, "final_state", "DIFF") && !state_of_bugs(group))
        tn_styled_puts(out, TN_ROLE_TEXT,
                       "The libraries differ, and none was shown to be wrong.\n");
    else if (tn_field_is(fuzz, "final_state", "SKIP") && state_of_bugs(group))
        tn_styled_puts(out, TN_ROLE_TEXT,
                       "No second library ran: these differ from the exact value.\n");
    TN_JSON_EACH (finding, findings_of(group)) {
        if (!tn_json_bool(finding, "bug", false))
            continue;
        tn_styled_printf(out, TN_ROLE_BAD, "%-*s", LABEL_WIDTH, "BUG");
        tn_styled_printf(out, TN_ROLE_TEXT, "%s, %s, %s  ", tn_json_str(finding, "api", ""),
                         tn_json_str(finding, "dtype", ""), tn_json_str(finding, "mode", ""));
        tn_styled_printf(out, TN_ROLE_DIM, "%s %s\n", tn_json_str(finding, "verdict", ""),
                         tn_json_str(finding, "id", ""));
    }
    tn_styled_puts(out, TN_ROLE_TEXT, "\n");
}

void tn_group_describe(struct tn_styled *out, const cJSON *group)
{
    if (!group)
        return;
    put_fuzzing(out, group);
    const char *canonical = NULL;
    for (int gravity = tn_group_status_gravity("DIFF"); gravity > 0; gravity--) {
        TN_JSON_EACH (api, tn_json_get(group, "apis")) {
            if (tn_group_status_gravity(tn_json_str(api, "status", NULL)) == gravity)
                put_api(out, api);
            canonical = tn_json_str(api, "canonical", canonical);
        }
    }
    if (canonical) {
        tn_styled_puts(out, TN_ROLE_DIM, "Compared as ");
        tn_styled_python(out, canonical);
        tn_styled_end_line(out);
    }
    tn_styled_printf(out, TN_ROLE_HEADING, "\nConfidence %.2f, %s\n",
                     tn_json_double(group, "confidence_score", 0),
                     tn_json_str(group, "confidence", ""));
    TN_JSON_EACH (ground, tn_json_get(group, "grounds"))
        tn_styled_field(out, "", LABEL_WIDTH, TN_ROLE_TEXT, cJSON_GetStringValue(ground));
}
