/* One way to call an API, and the Python text that does it. A worker runs the very text that a
 * repro shows. */
#ifndef TN_DIFFERENTIAL_CALL_H
#define TN_DIFFERENTIAL_CALL_H

#include "differential/library.h"
#include "oracle/operation.h"

/* How one API does an operation. It owns its strings. */
struct tn_adapter {
    const struct tn_library *library;
    const struct tn_operation *operation;
    char *api;    /* "torch.special.i0" */
    char *module; /* what to import for it: "torch.special" */
    /* An expression over the operation's arguments and options: "torch.sum(x, dim=axis)". */
    char *expression;
    /* NULL, or an expression over NumPy and `result` that takes away what a library is free to
     * choose, such as the order of eigenvalues. */
    char *canonical;
    unsigned fixed_options; /* bit i: it cannot be given option i, so has only its usual value */
};

void tn_adapter_copy(struct tn_adapter *to, const struct tn_adapter *from);
void tn_adapter_release(struct tn_adapter *adapter);

enum tn_mode {
    TN_MODE_EAGER,
    TN_MODE_COMPILED,
    TN_MODE_GRAD, /* of the sum of the result, shaped like the argument */
    /* Of the sum of that gradient for an elementwise operation, else of its first element. */
    TN_MODE_GRAD2,
    TN_MODE_COUNT
};

/* How the arguments lie in memory. It makes no difference to their values. */
enum tn_layout { TN_LAYOUT_CONTIGUOUS, TN_LAYOUT_STRIDED, TN_LAYOUT_COLUMN_MAJOR };

/* It borrows everything. {.adapter = …} is an eager call with the usual options. */
struct tn_api_call {
    const struct tn_adapter *adapter;
    enum tn_mode mode;
    size_t wrt;                          /* the argument that a derivative is taken for */
    const char *options[TN_MAX_OPTIONS]; /* Python literals; NULL for the usual value */
    enum tn_layout layout;
    /* Not NULL: the call is made in this form, for the argument `wrt`, and `mode` only says what
     * kind of result that gives. */
    const struct tn_call_form *form;
    bool against;           /* it is what the form must agree with */
    const char *class_path; /* for a form that has `classes` */
};

struct tn_api_call tn_api_call_in_form(const struct tn_adapter *adapter,
                                       const struct tn_call_form *form, size_t argument);
/* As findings name it. Borrowed. */
const char *tn_api_call_mode(const struct tn_api_call *call);

/* Whether the library has the mode, and the adapter can pass the options. */
bool tn_api_call_possible(const struct tn_api_call *call);

/* Appends imports and these functions, with the options as globals:
 *   tensor(values, dtype)  the library's array, from nested lists or NumPy's; dtype is a name
 *   run(x, y, …)           makes the call in its mode, on tensors in the operation's order
 *   array(t)               NumPy's array, from one of run's results
 * For torch the text needs NumPy only if array() is used, or a layout or a canonical form. */
void tn_api_call_put_program(struct tn_buf *out, const struct tn_api_call *call);

#endif
