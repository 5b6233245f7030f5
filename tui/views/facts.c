#include "views/facts.h"

#include "base/text.h"
#include "widgets/chart.h"
#include "widgets/syntax.h"

void tn_rows_take(struct tn_rows *rows, cJSON *object, const char *key)
{
    tn_rows_release(rows);
    rows->array = cJSON_DetachItemFromObjectCaseSensitive(object, key);
    TN_JSON_EACH (item, rows->array)
        TN_PUSH(&rows->at, item);
}

void tn_rows_add(struct tn_rows *rows, const cJSON *row)
{
    if (!rows->array)
        rows->array = cJSON_CreateArray();
    cJSON *copy = cJSON_Duplicate(row, true);
    cJSON_AddItemToArray(rows->array, copy);
    TN_PUSH(&rows->at, copy);
}

const cJSON *tn_rows_get(const struct tn_rows *rows, size_t row)
{
    return row < rows->at.len ? rows->at.items[row] : NULL;
}

size_t tn_rows_find(const struct tn_rows *rows, const char *key, const char *value)
{
    for (size_t row = 0; value && row < rows->at.len; row++)
        if (tn_field_is(rows->at.items[row], key, value))
            return row;
    return SIZE_MAX;
}

void tn_rows_release(struct tn_rows *rows)
{
    cJSON_Delete(rows->array);
    rows->array = NULL;
    TN_VEC_RELEASE(&rows->at);
}

bool tn_field_is(const cJSON *object, const char *key, const char *value)
{
    return tn_equal(tn_json_str(object, key, NULL), value);
}

struct state_look {
    const char *state, *mark, *word;
    enum tn_role role;
};

static struct state_look look_of(const char *state)
{
    static const struct state_look looks[] = {
        {"passed", "✓", "passed", TN_ROLE_GOOD},
        {"done", "✓", "done", TN_ROLE_GOOD},
        {"approved", "✓", "approved", TN_ROLE_GOOD},
        {"partially_passed", "!", "partly", TN_ROLE_WARNING},
        {"failed", "✗", "failed", TN_ROLE_BAD},
        {"error", "✗", "error", TN_ROLE_BAD},
        {"timeout", "✗", "timeout", TN_ROLE_BAD},
        {"crashed", "✗", "crashed", TN_ROLE_BAD},
        {"rejected", "✗", "rejected", TN_ROLE_BAD},
        {"xfailed", "!", "bug?", TN_ROLE_WARNING},
        {"suspected_bug", "!", "bug?", TN_ROLE_WARNING},
        {"undecided", "◆", "decide", TN_ROLE_WARNING},
        {"bug", "✗", "a bug", TN_ROLE_BAD},
        {"intended", "✓", "intended", TN_ROLE_GOOD},
        {"running", "●", "running", TN_ROLE_ACCENT},
        {"waiting", "◆", "your turn", TN_ROLE_WARNING},
        {"proposed", "◆", "proposed", TN_ROLE_WARNING},
        {"interrupted", "○", "stopped", TN_ROLE_WARNING},
        {"set_aside", "○", "set aside", TN_ROLE_DIM},
    };
    for (size_t i = 0; i < TN_COUNT(looks); i++)
        if (tn_equal(looks[i].state, state))
            return looks[i];
    return (struct state_look){state, "·", state ? state : "", TN_ROLE_DIM};
}

void tn_put_state_mark(struct tn_styled *out, const char *state)
{
    struct state_look look = look_of(state);
    tn_styled_puts(out, look.role, look.mark);
}

void tn_put_state(struct tn_styled *out, const char *state)
{
    struct state_look look = look_of(state);
    tn_styled_printf(out, look.role, "%s %s", look.mark, look.word);
}

double tn_ratio_part(const cJSON *ratio)
{
    return tn_json_double(ratio, "covered", tn_json_double(ratio, "killed", 0));
}

double tn_ratio_total(const cJSON *ratio)
{
    return tn_json_double(ratio, "total", 0);
}

void tn_put_ratio_bar(struct tn_styled *out, const cJSON *ratio, int width)
{
    double part = tn_ratio_part(ratio);
    double total = tn_ratio_total(ratio);
    char *untried = tn_format(" %lld untried", (long long)tn_json_int(ratio, "untried", 0));
    untried[tn_json_int(ratio, "untried", 0) ? strlen(untried) : 0] = '\0';
    tn_styled_bar(out, part, total, width - (int)strlen(untried), tn_coverage_role(part, total));
    tn_styled_puts(out, TN_ROLE_WARNING, untried);
    free(untried);
}

void tn_put_ratio_in_full(struct tn_styled *out, const cJSON *ratio, int bar_width)
{
    double part = tn_ratio_part(ratio), total = tn_ratio_total(ratio);
    long long untried = tn_json_int(ratio, "untried", 0);
    tn_styled_bar(out, part, total, bar_width, tn_coverage_role(part, total));
    if (total > 0)
        tn_styled_printf(out, TN_ROLE_DIM, "  %.0f of %.0f", part, total);
    if (untried)
        tn_styled_printf(out, TN_ROLE_WARNING, "  %lld untried", untried);
}

void tn_put_test_counts(struct tn_styled *out, const cJSON *summary)
{
    long passed = (long)tn_json_int(summary, "passed", 0);
    long failed = (long)(tn_json_int(summary, "failed", 0) + tn_json_int(summary, "errors", 0));
    long bugs = (long)tn_json_int(summary, "suspected_bugs", 0);
    if (passed + failed + bugs == 0)
        tn_styled_puts(out, TN_ROLE_DIM, "no tests yet");
    else
        tn_styled_printf(out, passed ? TN_ROLE_GOOD : TN_ROLE_DIM, "%ld pass", passed);
    if (failed > 0)
        tn_styled_printf(out, TN_ROLE_BAD, " %ld fail", failed);
    if (bugs > 0)
        tn_styled_printf(out, TN_ROLE_WARNING, " %ld bug%s?", bugs, tn_plural((size_t)bugs));
}

void tn_put_age(struct tn_styled *out, tn_style style, double seconds)
{
    enum { MINUTE = 60, HOUR = 60 * MINUTE, DAY = 24 * HOUR };
    if (seconds < MINUTE)
        tn_styled_puts(out, style, "just now");
    else if (seconds < HOUR)
        tn_styled_printf(out, style, "%d min ago", (int)(seconds / MINUTE));
    else if (seconds < 2 * DAY)
        tn_styled_printf(out, style, "%d h ago", (int)(seconds / HOUR));
    else
        tn_styled_printf(out, style, "%.0f d ago", seconds / DAY);
}

char *tn_join_strings(const cJSON *array)
{
    struct tn_strvec items = {0};
    tn_json_strings(array, &items);
    char *text = tn_strvec_join(&items, ", ");
    tn_strvec_release(&items);
    return text;
}

void tn_put_requirements(struct tn_styled *out, const char *markdown, const cJSON *ids)
{
    TN_JSON_EACH (id, ids) {
        char *start = tn_format("\n- %s ", cJSON_IsString(id) ? id->valuestring : "");
        const char *found = markdown ? strstr(markdown, start) : NULL;
        const char *bullet = (found ? found : start) + 1;
        char *line = tn_strndup(bullet, strcspn(bullet, "\n"));
        tn_styled_markdown(out, line);
        free(line);
        free(start);
    }
}
