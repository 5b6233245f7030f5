#include "views/check_rows.h"

#include "base/text.h"

enum { NAME_COLUMN, CASES_COLUMN, FIRST_FAMILY_COLUMN };

/* From the least serious. `dismissed` and `fixed` are a finding's, once it is no longer live. */
static const struct look {
    const char *state;
    const char *mark;
    enum tn_role role;
} LOOKS[] = {
    {"off", "–", TN_ROLE_DIM},    {"untried", "○", TN_ROLE_DIM}, {"dismissed", "–", TN_ROLE_DIM},
    {"fixed", "✓", TN_ROLE_GOOD}, {"held", "✓", TN_ROLE_GOOD},   {"question", "?", TN_ROLE_WARNING},
    {"defect", "✗", TN_ROLE_BAD}, {"crash", "✗", TN_ROLE_BAD},
};

static const struct look *look_of(const char *state)
{
    for (size_t i = 0; i < TN_COUNT(LOOKS); i++)
        if (tn_equal(LOOKS[i].state, state))
            return &LOOKS[i];
    return LOOKS;
}

static const char *state_of(const cJSON *finding, const char *otherwise)
{
    return tn_field_is(finding, "mark", "dismissed") ? "dismissed"
           : tn_field_is(finding, "replay", "fixed") ? "fixed"
                                                     : otherwise;
}

static const struct look *look_of_law(const struct tn_check_rows *rows, const cJSON *law)
{
    return look_of(state_of(tn_check_rows_finding(rows, law), tn_json_str(law, "state", "")));
}

void tn_check_rows_release(struct tn_check_rows *rows)
{
    TN_EACH (cJSON *, row, &rows->at)
        cJSON_Delete(*row);
    TN_VEC_RELEASE(&rows->at);
    tn_rows_release(&rows->findings);
    tn_strvec_release(&rows->families);
}

void tn_check_rows_clear(struct tn_check_rows *rows)
{
    tn_check_rows_release(rows);
    *rows = (struct tn_check_rows){
        .columns = {{"callable", 20, .grow = 1}, {"cases", 6, .right = true, .optional = 1}}};
}

static void add_family(struct tn_check_rows *rows, const char *family)
{
    size_t count = rows->families.len;
    if (count < TN_MAX_LAW_FAMILIES && tn_strvec_push_unique(&rows->families, family))
        rows->columns[FIRST_FAMILY_COLUMN + count] = (struct tn_table_column){
            rows->families.items[count], TN_MAX(5, TN_MIN((int)strlen(family), 9))};
}

static void add_row_take(struct tn_check_rows *rows, cJSON *row, const cJSON *module)
{
    tn_json_set_copy(row, "target", tn_json_get(module, "target"));
    tn_json_set_copy(row, "source_file", tn_json_get(module, "source_file"));
    TN_JSON_EACH (law, tn_json_get(row, "laws"))
        if (!tn_field_is(law, "state", "untried"))
            add_family(rows, tn_json_str(law, "family", ""));
    TN_PUSH(&rows->at, row);
}

/* Modules come in turn, so the rows of this one are the last. */
void tn_check_rows_update(struct tn_check_rows *rows, const cJSON *module, bool qualified)
{
    const char *target = tn_json_str(module, "target", "");
    while (rows->at.len && tn_field_is(rows->at.items[rows->at.len - 1], "target", target))
        cJSON_Delete(rows->at.items[--rows->at.len]);
    TN_JSON_EACH (callable, tn_json_get(module, "callables")) {
        cJSON *row = cJSON_Duplicate(callable, true);
        const char *name = tn_json_str(module, "module", "");
        if (qualified)
            tn_json_set_strf(row, "name", "%s.%s",
                             strrchr(name, '.') ? strrchr(name, '.') + 1 : name,
                             tn_json_str(callable, "name", ""));
        if (!tn_json_bool(module, "done", false))
            cJSON_DeleteItemFromObjectCaseSensitive(row, "unchecked");
        add_row_take(rows, row, module);
    }
    if (tn_json_get(module, "error")) {
        cJSON *row = cJSON_CreateObject();
        tn_json_set_str(row, "name", target);
        tn_json_set_copy(row, "unchecked", tn_json_get(module, "error"));
        add_row_take(rows, row, module);
    }
}

void tn_check_rows_note(struct tn_check_rows *rows, const cJSON *finding)
{
    size_t known = tn_rows_find(&rows->findings, "id", tn_json_str(finding, "id", NULL));
    if (finding && known == SIZE_MAX) {
        tn_rows_add(&rows->findings, finding);
    } else if (finding) {
        tn_json_set_copy(rows->findings.at.items[known], "mark", tn_json_get(finding, "mark"));
        tn_json_set_copy(rows->findings.at.items[known], "replay", tn_json_get(finding, "replay"));
    }
}

const cJSON *tn_check_rows_get(const struct tn_check_rows *rows, size_t row)
{
    return row < rows->at.len ? rows->at.items[row] : NULL;
}

const cJSON *tn_check_rows_finding(const struct tn_check_rows *rows, const cJSON *law)
{
    const char *id = tn_json_str(law, "finding", NULL);
    return id ? tn_rows_get(&rows->findings, tn_rows_find(&rows->findings, "id", id)) : NULL;
}

const char *tn_check_row_trouble(const cJSON *row)
{
    return tn_json_str(row, "unchecked", tn_json_str(row, "left_out", NULL));
}

size_t tn_check_row_worst(const cJSON *row)
{
    const struct look *most = look_of("held");
    size_t place = 0, worst = 0;
    TN_JSON_EACH (law, tn_json_get(row, "laws")) {
        if (look_of(tn_json_str(law, "state", "")) > most) {
            most = look_of(tn_json_str(law, "state", ""));
            worst = place;
        }
        place++;
    }
    return worst;
}

/* The most serious state among a family's laws, and how many have it. */
static void put_family(struct tn_styled *out, const struct tn_check_rows *rows, const cJSON *row,
                       const char *family)
{
    const struct look *most = NULL;
    int count = 0;
    TN_JSON_EACH (law, tn_json_get(row, "laws")) {
        const struct look *look = look_of_law(rows, law);
        if (!tn_field_is(law, "family", family) || (most && look < most))
            continue;
        count = look == most ? count + 1 : 1;
        most = look;
    }
    if (most)
        tn_styled_printf(out, most->role, "%s %d", most->mark, count);
}

void tn_check_rows_cell(void *context, size_t index, size_t column, struct tn_styled *out)
{
    const struct tn_check_rows *rows = context;
    const cJSON *row = tn_check_rows_get(rows, index);
    if (column == NAME_COLUMN)
        tn_styled_puts(out, tn_json_get(row, "left_out") ? TN_ROLE_DIM : TN_ROLE_TEXT,
                       tn_json_str(row, "name", ""));
    else if (column == CASES_COLUMN && tn_json_get(row, "unchecked"))
        tn_styled_puts(out, TN_ROLE_WARNING, "none");
    else if (column == CASES_COLUMN && tn_json_int(row, "cases", 0))
        tn_styled_printf(out, TN_ROLE_DIM, "%lld", (long long)tn_json_int(row, "cases", 0));
    else if (column >= FIRST_FAMILY_COLUMN)
        put_family(out, rows, row, rows->families.items[column - FIRST_FAMILY_COLUMN]);
}

void tn_put_law_state(struct tn_styled *out, const struct tn_check_rows *rows, const cJSON *law)
{
    const struct look *look = look_of_law(rows, law);
    tn_styled_printf(out, look->role, "%s %s", look->mark, look->state);
}

void tn_put_check_verdicts(struct tn_styled *out, const struct tn_check_rows *rows)
{
    size_t bugs = 0, questions = 0;
    TN_EACH (cJSON *const, finding, &rows->findings.at) {
        enum tn_role role = look_of(state_of(*finding, tn_json_str(*finding, "verdict", "")))->role;
        bugs += role == TN_ROLE_BAD;
        questions += role == TN_ROLE_WARNING;
    }
    tn_styled_printf(out, bugs ? TN_ROLE_BAD : TN_ROLE_DIM, "%zu bug%s  ", bugs, tn_plural(bugs));
    tn_styled_printf(out, questions ? TN_ROLE_WARNING : TN_ROLE_DIM, "%zu question%s ", questions,
                     tn_plural(questions));
}

void tn_put_check_totals(struct tn_styled *out, const struct tn_check_rows *rows)
{
    size_t held = 0, untried = 0, unchecked = 0;
    TN_EACH (cJSON *const, row, &rows->at) {
        unchecked += tn_json_get(*row, "unchecked") != NULL;
        TN_JSON_EACH (law, tn_json_get(*row, "laws")) {
            held += tn_field_is(law, "state", "held");
            untried += tn_field_is(law, "state", "untried");
        }
    }
    tn_styled_printf(out, TN_ROLE_TEXT, "%zu held, %zu could not be tried.", held, untried);
    if (unchecked)
        tn_styled_printf(out, TN_ROLE_WARNING, " %zu with no valid call.", unchecked);
}
