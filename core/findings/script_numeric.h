/* The Python that shows a differential finding, from its numeric detail. script.h says the rest. */
#ifndef TN_FINDINGS_SCRIPT_NUMERIC_H
#define TN_FINDINGS_SCRIPT_NUMERIC_H

#include "base/json.h"

/* Whether there is a value to compare with, or a crash to wait for. */
bool tn_numeric_script_possible(const cJSON *finding);
void tn_numeric_put_script(struct tn_buf *out, const cJSON *finding);
/* The shortest code that prints the wrong result. */
void tn_numeric_put_snippet(struct tn_buf *out, const cJSON *finding);
/* The body of a pytest test. Pushes the standard modules that it needs. */
void tn_numeric_put_test(struct tn_buf *out, struct tn_strvec *imports, const cJSON *finding);

#endif
