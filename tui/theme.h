/* The look of each role, from a YAML file (docs/keys-and-themes.md). */
#ifndef TN_THEME_H
#define TN_THEME_H

#include "base/yaml.h"
#include "widgets/role.h"

/* A colour is one of these, or an index into the terminal's 256. */
enum { TN_COLOUR_INHERITED = -2, TN_COLOUR_TERMINAL = -1 };

enum tn_attribute {
    TN_BOLD = 1,
    TN_FAINT = 2,
    TN_ITALIC = 4,
    TN_UNDERLINE = 8,
    TN_REVERSE = 16,
};

struct tn_look {
    int foreground, background;
    unsigned attributes;
};

struct tn_theme {
    struct tn_look roles[TN_ROLE_COUNT];
};

/* `name` is that of a file in the user's themes folder, of a built-in theme, or a path. */
tn_rc tn_theme_load(struct tn_theme *theme, const char *name, struct tn_err *err);
void tn_theme_names(struct tn_strvec *out);

/* A role over the theme's text, and a layer over that. No colour is left inherited. */
struct tn_look tn_theme_look(const struct tn_theme *theme, tn_style style);
/* The nearest of a terminal's first `available` colours. */
int tn_colour_reduce(int colour, int available);

#endif
