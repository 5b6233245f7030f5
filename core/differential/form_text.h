/* Fills the $placeholders of a form (docs/forms.md) from one call. */
#ifndef TN_DIFFERENTIAL_FORM_TEXT_H
#define TN_DIFFERENTIAL_FORM_TEXT_H

#include "differential/call.h"

/* NULL if the call cannot give one of them, as `$first` where the API is wrapped in other code.
 * The caller frees. */
char *tn_form_text(const struct tn_api_call *call, const char *template);

/* Whether the call's API has its form, for the argument `wrt`. */
bool tn_form_fits(const struct tn_api_call *call);

/* "x, y". The caller frees. */
char *tn_operation_parameters(const struct tn_operation *operation);

#endif
