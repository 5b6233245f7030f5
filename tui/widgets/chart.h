/* Bars, sparklines and plots. */
#ifndef TN_WIDGETS_CHART_H
#define TN_WIDGETS_CHART_H

#include "widgets/canvas.h"

/* A bar and its percentage, `width` cells in all; below 8 there is only the percentage. It shows
 * 100% only when done reaches total, and a dash when total is 0. */
void tn_styled_bar(struct tn_styled *out, double done, double total, int width, tn_style style);
void tn_styled_percent(struct tn_styled *out, double done, double total, tn_style style);
/* Good, warning or bad, by how much is covered. */
enum tn_role tn_coverage_role(double covered, double total);

/* One cell for each value from 0 to 1. */
void tn_styled_sparkline(struct tn_styled *out, const double *values, size_t count, tn_style style);

/* Points that are not finite, or not positive on a log axis, are left out. */
struct tn_series {
    const char *name; /* for the legend, or NULL */
    const double *x, *y;
    size_t count;
    uint32_t glyph; /* tells series apart without colour */
    tn_style style;
    bool joined; /* dots are drawn from each point to the next */
};

struct tn_plot {
    const struct tn_series *series;
    size_t count;
    const char *x_label, *y_label; /* or NULL */
    bool log_x, log_y;
    double y_min, y_max; /* both 0: fit the data */
};

/* Axes, points and a legend, within rect. Later series cover earlier ones. */
void tn_draw_plot(struct tn_canvas *canvas, struct tn_rect rect, const struct tn_plot *plot);

#endif
