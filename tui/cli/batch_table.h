/* The table that a batch ends with, from the result of the engine's `batch` command. */
#ifndef TN_CLI_BATCH_TABLE_H
#define TN_CLI_BATCH_TABLE_H

#include "base/json.h"

void tn_batch_table_print(const cJSON *batch);
void tn_batch_table_csv(const cJSON *batch, struct tn_buf *out);
void tn_batch_table_html(const cJSON *batch, struct tn_buf *out);
/* "passed, 31 tests, 94% of lines, 88% of branches", or what went wrong. */
void tn_batch_row_put(const cJSON *row, struct tn_buf *out);

#endif
