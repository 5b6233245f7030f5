/* The home screen's table of the project's modules. */
#ifndef TN_VIEWS_HOME_MODULES_H
#define TN_VIEWS_HOME_MODULES_H

#include "screen.h"
#include "views/facts.h"

struct tn_module_table {
    struct tn_rows rows;
    struct tn_table table;
};

void tn_module_table_init(struct tn_module_table *modules); /* it must not move afterwards */
void tn_module_table_load(struct tn_module_table *modules, struct tn_screen *screen);
const cJSON *tn_module_table_selected(const struct tn_module_table *modules); /* or NULL */
void tn_module_table_release(struct tn_module_table *modules);

/* Of a module or a session: its lines and branches together, as coverage.py counts. */
double tn_coverage_sum(const cJSON *row, double (*of)(const cJSON *ratio));
void tn_put_coverage(struct tn_styled *out, const cJSON *row);
enum { TN_COVERAGE_WIDTH = 13 };

#endif
