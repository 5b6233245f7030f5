#include "widgets/chart.h"

#include <math.h>

enum { PERCENT_WIDTH = 4, AXIS_WIDTH = 8 };

static double fraction(double done, double total)
{
    return total > 0 && done > 0 ? fmin(1, done / total) : 0;
}

void tn_styled_percent(struct tn_styled *out, double done, double total, tn_style style)
{
    if (total > 0)
        tn_styled_printf(out, style, "%3d%%", (int)(100 * fraction(done, total) + 1e-9));
    else
        tn_styled_puts(out, TN_ROLE_DIM, "   -");
}

void tn_styled_bar(struct tn_styled *out, double done, double total, int width, tn_style style)
{
    if (width >= 2 * PERCENT_WIDTH) {
        int cells = width - PERCENT_WIDTH - 1;
        int filled = (int)(cells * fraction(done, total));
        tn_styled_repeat(out, style, "█", filled);
        tn_styled_repeat(out, TN_ROLE_BORDER, "░", cells - filled);
        tn_styled_puts(out, TN_ROLE_TEXT, " ");
    }
    tn_styled_percent(out, done, total, TN_ROLE_TEXT);
}

enum tn_role tn_coverage_role(double covered, double total)
{
    double part = fraction(covered, total);
    if (part >= 0.8)
        return TN_ROLE_GOOD;
    return part >= 0.5 ? TN_ROLE_WARNING : TN_ROLE_BAD;
}

void tn_styled_sparkline(struct tn_styled *out, const double *values, size_t count, tn_style style)
{
    static const char *const levels[] = {"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    for (size_t i = 0; i < count; i++)
        tn_styled_puts(out, style, levels[(size_t)(fraction(values[i], 1) * 7)]);
}

struct axis {
    double low, high; /* after the logarithm, if there is one */
    bool log;
};

static double scaled(const struct axis *axis, double value)
{
    return axis->log ? log10(value) : value;
}

static double unscaled(const struct axis *axis, double value)
{
    return axis->log ? pow(10, value) : value;
}

/* Halving keeps the span finite even between the extremes of a double. */
static double position(const struct axis *axis, double value, int cells)
{
    double span = axis->high / 2 - axis->low / 2;
    double part = span > 0 ? (scaled(axis, value) / 2 - axis->low / 2) / span : 0.5;
    return fmax(0, fmin(1, part)) * (cells - 1);
}

static bool usable(const struct axis *x, const struct axis *y, const struct tn_series *series,
                   size_t i)
{
    return isfinite(scaled(x, series->x[i])) && isfinite(scaled(y, series->y[i]));
}

static void include(struct axis *axis, double value)
{
    axis->low = fmin(axis->low, scaled(axis, value));
    axis->high = fmax(axis->high, scaled(axis, value));
}

static bool fit(const struct tn_plot *plot, struct axis *x, struct axis *y)
{
    *x = (struct axis){INFINITY, -INFINITY, plot->log_x};
    *y = (struct axis){INFINITY, -INFINITY, plot->log_y};
    for (const struct tn_series *series = plot->series; series < plot->series + plot->count;
         series++)
        for (size_t i = 0; i < series->count; i++)
            if (usable(x, y, series, i)) {
                include(x, series->x[i]);
                include(y, series->y[i]);
            }
    if (plot->y_min < plot->y_max && isfinite(scaled(y, plot->y_min))) {
        y->low = scaled(y, plot->y_min);
        y->high = scaled(y, plot->y_max);
    }
    return x->low <= x->high;
}

static void draw_series(struct tn_canvas *canvas, struct tn_rect field, const struct axis *x,
                        const struct axis *y, const struct tn_series *series, bool points)
{
    int floor_y = field.y + field.height - 1;
    int last_column = -1;
    double last_row = 0;
    for (size_t i = 0; i < series->count; i++) {
        if (!usable(x, y, series, i))
            continue;
        int column = (int)lround(position(x, series->x[i], field.width));
        double row = position(y, series->y[i], field.height);
        if (points)
            tn_draw_char(canvas, field.x + column, floor_y - (int)lround(row),
                         series->glyph ? series->glyph : U'•', series->style);
        else if (series->joined && last_column >= 0)
            for (int at = last_column + 1; at < column; at++) {
                double part = (double)(at - last_column) / (column - last_column);
                tn_draw_char(canvas, field.x + at,
                             floor_y - (int)lround(last_row + (row - last_row) * part), U'·',
                             series->style);
            }
        last_column = column;
        last_row = row;
    }
}

static void draw_tick(struct tn_canvas *canvas, struct tn_rect rect, double value)
{
    struct tn_styled label = {0};
    tn_styled_printf(&label, TN_ROLE_DIM, "%.3g", value);
    if (tn_styled_width(&label) > rect.width) {
        tn_styled_clear(&label);
        tn_styled_printf(&label, TN_ROLE_DIM, "%.1g", value);
    }
    tn_draw_right(canvas, rect, &label);
    tn_styled_release(&label);
}

static void draw_legend(struct tn_canvas *canvas, struct tn_rect row, const struct tn_plot *plot)
{
    if (plot->y_label)
        tn_cut_left(&row, tn_draw_text(canvas, row, TN_ROLE_DIM, "%s  ", plot->y_label));
    for (size_t i = 0; i < plot->count; i++) {
        const struct tn_series *series = &plot->series[i];
        if (!series->name || row.width < 3)
            continue;
        tn_draw_char(canvas, row.x, row.y, series->glyph ? series->glyph : U'•', series->style);
        tn_cut_left(&row, 2);
        tn_cut_left(&row, tn_draw_text(canvas, row, TN_ROLE_TEXT, "%s", series->name) + 2);
    }
}

void tn_draw_plot(struct tn_canvas *canvas, struct tn_rect rect, const struct tn_plot *plot)
{
    struct axis x;
    struct axis y;
    if (rect.width < 2 * AXIS_WIDTH || rect.height < 5 || !fit(plot, &x, &y))
        return;
    draw_legend(canvas, tn_cut_top(&rect, 1), plot);
    struct tn_rect ticks = tn_cut_left(&rect, AXIS_WIDTH - 1);
    struct tn_rect below = tn_cut_bottom(&rect, 1);
    tn_cut_bottom(&ticks, 2);
    draw_tick(canvas, tn_cut_top(&ticks, 1), unscaled(&y, y.high));
    draw_tick(canvas, tn_cut_bottom(&ticks, 1), unscaled(&y, y.low));
    tn_draw_fill(canvas, tn_cut_bottom(&rect, 1), U'─', TN_ROLE_BORDER);
    tn_draw_char(canvas, rect.x, rect.y + rect.height, U'└', TN_ROLE_BORDER);
    tn_draw_fill(canvas, tn_cut_left(&rect, 1), U'│', TN_ROLE_BORDER);
    tn_cut_left(&below, 1);
    if (plot->x_label)
        tn_draw_placeholder(canvas, below, plot->x_label);
    if (x.low < x.high) {
        tn_draw_text(canvas, below, TN_ROLE_DIM, "%.3g", unscaled(&x, x.low));
        draw_tick(canvas, below, unscaled(&x, x.high));
    }
    for (size_t i = 0; i < plot->count; i++)
        draw_series(canvas, rect, &x, &y, &plot->series[i], false);
    for (size_t i = 0; i < plot->count; i++)
        draw_series(canvas, rect, &x, &y, &plot->series[i], true);
}
