/* What a piece of text is. A theme gives each role its colours; views never name a colour. */
#ifndef TN_WIDGETS_ROLE_H
#define TN_WIDGETS_ROLE_H

#include <stdint.h>

enum tn_role {
    TN_ROLE_TEXT,
    TN_ROLE_DIM,
    TN_ROLE_STRONG,
    TN_ROLE_HEADING,
    TN_ROLE_ACCENT, /* ids, names, what is running */
    TN_ROLE_GOOD,
    TN_ROLE_WARNING,
    TN_ROLE_BAD,
    TN_ROLE_KEY,
    TN_ROLE_BORDER,
    TN_ROLE_FOCUS, /* the border of the focused pane */
    TN_ROLE_BRAND,
    TN_ROLE_TURN, /* the badge that says the user must act */
    TN_ROLE_CODE, /* code within prose */
    TN_ROLE_KEYWORD,
    TN_ROLE_STRING,
    TN_ROLE_NUMBER,
    TN_ROLE_COMMENT,
    TN_ROLE_DEFINITION,
    /* These are laid over another role. */
    TN_ROLE_SELECTION,
    TN_ROLE_MATCH,
    TN_ROLE_ADDED,
    TN_ROLE_REMOVED,
    TN_ROLE_ADDED_WORD,
    TN_ROLE_REMOVED_WORD,
    TN_ROLE_COUNT
};

/* A role, and optionally a second one laid over it. Any enum tn_role is a style. */
typedef uint16_t tn_style;

#define TN_STYLE(role, layer) ((tn_style)(((role)&0xFF) | (layer) << 8))
#define TN_STYLE_ROLE(style) ((enum tn_role)((style)&0xFF))
#define TN_STYLE_LAYER(style) ((enum tn_role)((style) >> 8))

const char *tn_role_name(enum tn_role role); /* as in a theme's file */

#endif
