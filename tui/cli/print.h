/* Line mode's output. All of it is sanitised, so any text may be passed as an argument. */
#ifndef TN_CLI_PRINT_H
#define TN_CLI_PRINT_H

#include "base/json.h"

void tn_print(const char *format, ...) TN_PRINTF(1, 2);        /* stdout; no newline is added */
void tn_print_status(const char *format, ...) TN_PRINTF(1, 2); /* one line on stderr */
void tn_print_json(const cJSON *value);                        /* one line on stdout */
/* A file's content on stdout: exact, unless stdout is a terminal. */
void tn_print_file(const char *text);

/* Both print "tenon: cause" and any hint on stderr, and return the exit code. */
int tn_print_error(const struct tn_err *err);
int tn_print_usage_error(const char *format, ...) TN_PRINTF(1, 2);

/* Shows a `progress` event: in place on a terminal, else a line now and then. */
void tn_print_progress(const cJSON *event);
void tn_print_progress_end(void);

/* Whether stdin and stdout are a terminal that can show the workbench. */
bool tn_have_terminal(void);

/* Columns padded to their widest cell. Start with {.columns = N}; the first row is the heading. */
struct tn_columns {
    size_t columns;
    struct tn_strvec cells;
};
void tn_columns_add(struct tn_columns *table, const char *format, ...) TN_PRINTF(2, 3);
void tn_columns_print(struct tn_columns *table); /* and releases it */

#endif
