/* The parameters of a callable, and reading them from a docstring when Python cannot tell. */
#ifndef TN_DIFFERENTIAL_SIGNATURE_H
#define TN_DIFFERENTIAL_SIGNATURE_H

#include "base/json.h"

struct tn_api_parameter {
    char *name;
    bool by_position; /* it may be given that way */
    bool by_keyword;
    bool optional;
};

/* {0} is an unknown signature. */
struct tn_signature {
    bool known;
    bool variadic; /* it also takes *args or **kwargs */
    TN_VEC(struct tn_api_parameter) parameters;
};

/* Reads what stands between the parentheses of a `def`, or a docstring's looser form of it, such
 * as `a, b[, c]` or `Tensor self, int dim=0`. It stops at the closing parenthesis. */
void tn_signature_parse(struct tn_signature *signature, const char *text);
/* From the first or the last of a docstring's opening lines that read `name(…`. False if there is
 * none. */
bool tn_signature_from_doc(struct tn_signature *signature, const char *name, const char *doc,
                           bool last);
/* The form that tn_signature_parse reads back: `a, /, axis=..., *, out=...`. */
void tn_signature_put(struct tn_buf *out, const struct tn_signature *signature);
void tn_signature_release(struct tn_signature *signature);

size_t tn_signature_required(const struct tn_signature *signature);

#endif
