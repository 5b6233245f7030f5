#include "views/home_modules.h"

#include "base/text.h"
#include "widgets/chart.h"

enum { COLUMN_MODULE, COLUMN_SUITE, COLUMN_COVERAGE, COLUMN_FINDINGS, COLUMN_CODE, COLUMN_FILE };

double tn_coverage_sum(const cJSON *row, double (*of)(const cJSON *ratio))
{
    return of(tn_json_get(row, "lines")) + of(tn_json_get(row, "branches"));
}

void tn_put_coverage(struct tn_styled *out, const cJSON *row)
{
    double covered = tn_coverage_sum(row, tn_ratio_part),
           total = tn_coverage_sum(row, tn_ratio_total);
    tn_styled_bar(out, covered, total, TN_COVERAGE_WIDTH, tn_coverage_role(covered, total));
}

static void module_cell(void *context, size_t index, size_t column, struct tn_styled *out)
{
    const cJSON *row = tn_rows_get(&((struct tn_module_table *)context)->rows, index);
    const char *suite = tn_json_str(row, "suite", NULL);
    size_t tests = (size_t)tn_json_int(row, "passed", 0);
    bool changed = tn_json_bool(row, "changed", false);
    if (column == COLUMN_MODULE)
        tn_styled_puts(out, TN_ROLE_TEXT, tn_json_str(row, "file", ""));
    else if (column == COLUMN_SUITE && tests)
        tn_styled_printf(out, TN_ROLE_TEXT, "%zu test%s", tests, tn_plural(tests));
    else if (column == COLUMN_SUITE)
        tn_styled_puts(out, suite ? TN_ROLE_TEXT : TN_ROLE_DIM, suite ? "saved" : "none");
    else if (column == COLUMN_COVERAGE && tn_json_get(row, "lines"))
        tn_put_coverage(out, row);
    else if (column == COLUMN_FINDINGS && tn_json_int(row, "findings", 0))
        tn_styled_printf(out, TN_ROLE_BAD, "%d", (int)tn_json_int(row, "findings", 0));
    else if (column == COLUMN_CODE && tn_json_get(row, "changed"))
        tn_styled_puts(out, changed ? TN_ROLE_WARNING : TN_ROLE_DIM, changed ? "changed" : "same");
    else if (column == COLUMN_FILE)
        tn_styled_puts(out, TN_ROLE_DIM, suite);
}

static bool module_number(void *context, size_t index, size_t column, double *out)
{
    const cJSON *row = tn_rows_get(&((struct tn_module_table *)context)->rows, index);
    *out = column == COLUMN_FINDINGS ? -tn_json_double(row, "findings", 0)
                                     : tn_coverage_sum(row, tn_ratio_part) /
                                           TN_MAX(1, tn_coverage_sum(row, tn_ratio_total));
    return column == COLUMN_FINDINGS || column == COLUMN_COVERAGE;
}

void tn_module_table_init(struct tn_module_table *modules)
{
    static const struct tn_table_column columns[] = {
        [COLUMN_MODULE] = {"module", 26, .grow = 1},
        [COLUMN_SUITE] = {"suite", 9},
        [COLUMN_COVERAGE] = {"coverage", TN_COVERAGE_WIDTH, .optional = 2},
        [COLUMN_FINDINGS] = {"findings", 8, .right = true},
        [COLUMN_CODE] = {"code since", 10, .optional = 1},
        [COLUMN_FILE] = {"file", 24, .grow = 1, .optional = 3},
        {NULL},
    };
    modules->table = (struct tn_table){columns, modules, module_cell, module_number};
}

const cJSON *tn_module_table_selected(const struct tn_module_table *modules)
{
    return tn_rows_get(&modules->rows, tn_table_selected(&modules->table));
}

static void on_modules(void *context, struct tn_engine_reply *reply)
{
    struct tn_module_table *modules = context;
    char *file = tn_strdup(tn_json_str(tn_module_table_selected(modules), "file", NULL));
    tn_rows_take(&modules->rows, reply->result, "modules");
    tn_table_set_rows(&modules->table, modules->rows.at.len);
    tn_table_select(&modules->table, tn_rows_find(&modules->rows, "file", file));
    free(file);
}

void tn_module_table_load(struct tn_module_table *modules, struct tn_screen *screen)
{
    tn_screen_send_take(screen, "project.modules", NULL, on_modules, modules);
}

void tn_module_table_release(struct tn_module_table *modules)
{
    tn_rows_release(&modules->rows);
    tn_table_release(&modules->table);
}
