/* How a project has its code formatted, as its settings files say. */
#ifndef TN_TARGET_STYLE_H
#define TN_TARGET_STYLE_H

#include "base/vec.h"

enum { TN_USUAL_LINE_WIDTH = 88 };

struct tn_code_style {
    size_t width;          /* TN_USUAL_LINE_WIDTH unless the project sets one */
    const char *formatter; /* "ruff", "black" or NULL */
};

struct tn_code_style tn_code_style_of(const char *project_root);

#endif
