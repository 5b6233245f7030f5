#include "widgets/diff.h"

#include "suite/text/textdiff.h"
#include "widgets/canvas.h"
#include "widgets/syntax.h"

enum { LEAST_SPLIT_WIDTH = 20, DIVIDER_WIDTH = 3 };

/* One of the two texts, coloured as a whole so that long strings come out right. */
struct diff_side {
    struct tn_styled text;
    TN_VEC(size_t) starts;
};

struct rendering {
    struct tn_styled *out;
    struct tn_textdiff diff;
    struct diff_side old_side, new_side;
    int half; /* the width of each side, or 0 */
};

static void side_init(struct diff_side *side, const char *text, bool python)
{
    tn_styled_format(&side->text, python ? "python" : NULL, text);
    for (size_t at = 0; at < side->text.text.len; at = tn_styled_line_end(&side->text, at) + 1)
        TN_PUSH(&side->starts, at);
}

static void side_release(struct diff_side *side)
{
    tn_styled_release(&side->text);
    TN_VEC_RELEASE(&side->starts);
}

/* Where a byte of the raw line lies once tabs and control characters are spelled out. */
static size_t shown_offset(struct tn_span raw, size_t offset)
{
    struct tn_styled prefix = {0};
    tn_styled_add(&prefix, TN_ROLE_TEXT, raw.data, offset);
    size_t shown = prefix.text.len;
    tn_styled_release(&prefix);
    return shown;
}

static enum tn_role line_layer(const struct tn_diff_line *line)
{
    if (!line || line->kind == TN_DIFF_SAME)
        return TN_ROLE_TEXT;
    return line->kind == TN_DIFF_ADDED ? TN_ROLE_ADDED : TN_ROLE_REMOVED;
}

static void put_code(const struct rendering *rendering, const struct tn_diff_line *line,
                     struct tn_styled *out)
{
    bool added = line->kind == TN_DIFF_ADDED;
    const struct diff_side *side = added ? &rendering->new_side : &rendering->old_side;
    size_t index = (size_t)(added ? line->new_number : line->old_number) - 1;
    size_t base = out->text.len;
    if (index < side->starts.len)
        tn_styled_slice(out, &side->text, side->starts.items[index],
                        tn_styled_line_end(&side->text, side->starts.items[index]));
    tn_styled_layer(out, base, out->text.len, line_layer(line));
    TN_EACH (const struct tn_diff_mark, mark, &line->marks)
        tn_styled_layer(out, base + shown_offset(line->text, mark->start),
                        base + shown_offset(line->text, mark->start + mark->len),
                        added ? TN_ROLE_ADDED_WORD : TN_ROLE_REMOVED_WORD);
}

static void put_sign(struct tn_styled *out, const struct tn_diff_line *line, bool first_row)
{
    enum tn_role role = line_layer(line) == TN_ROLE_ADDED ? TN_ROLE_GOOD : TN_ROLE_BAD;
    tn_styled_printf(out, TN_STYLE(role, line_layer(line)), "%c ",
                     line && first_row ? (char)line->kind : ' ');
}

/* Either line may be NULL. Long ones wrap within their half. */
static void put_pair(struct rendering *rendering, const struct tn_diff_line *left,
                     const struct tn_diff_line *right)
{
    struct tn_styled *out = rendering->out;
    const struct tn_diff_line *lines[2] = {left, right};
    struct tn_styled code[2] = {0};
    size_t at[2] = {0};
    int width = rendering->half - TN_DIFF_GUTTER;
    for (int i = 0; i < 2; i++)
        if (lines[i])
            put_code(rendering, lines[i], &code[i]);
    for (bool first = true; first || at[0] < code[0].text.len || at[1] < code[1].text.len;
         first = false) {
        for (int i = 0; i < 2; i++) {
            size_t end = tn_wrap_point(code[i].text.data, at[i], code[i].text.len, width);
            int used = tn_text_width(tn_buf_str(&code[i].text) + at[i], end - at[i]);
            put_sign(out, lines[i], first);
            tn_styled_slice(out, &code[i], at[i], end);
            tn_styled_repeat(out, TN_STYLE(TN_ROLE_TEXT, line_layer(lines[i])), " ", width - used);
            tn_styled_puts(out, TN_ROLE_BORDER, i == 0 ? " │ " : " \n");
            at[i] = end;
        }
    }
    tn_styled_release(&code[0]);
    tn_styled_release(&code[1]);
}

static void put_unified(struct rendering *rendering, const struct tn_diff_line *line)
{
    put_sign(rendering->out, line, true);
    put_code(rendering, line, rendering->out);
    tn_styled_puts(rendering->out, TN_ROLE_TEXT, "\n");
}

static size_t run_length(const struct tn_textdiff *diff, size_t from, enum tn_diff_kind kind)
{
    size_t end = from;
    while (end < diff->lines.len && diff->lines.items[end].kind == kind)
        end++;
    return end - from;
}

static size_t put_unchanged(struct rendering *rendering, size_t from, size_t context)
{
    size_t count = run_length(&rendering->diff, from, TN_DIFF_SAME);
    size_t head = from > 0 ? context : 0;
    size_t tail = from + count < rendering->diff.lines.len ? context : 0;
    for (size_t i = 0; i < count; i++) {
        const struct tn_diff_line *line = &rendering->diff.lines.items[from + i];
        if (context > 0 && i == head && count > head + tail + 1) {
            tn_styled_printf(rendering->out, TN_ROLE_DIM, "  … %zu unchanged lines\n",
                             count - head - tail);
            i = count - tail - 1;
        } else if (rendering->half > 0) {
            put_pair(rendering, line, line);
        } else {
            put_unified(rendering, line);
        }
    }
    return count;
}

static size_t put_changed(struct rendering *rendering, size_t from)
{
    const struct tn_diff_line *lines = &rendering->diff.lines.items[from];
    size_t removed = run_length(&rendering->diff, from, TN_DIFF_REMOVED);
    size_t added = run_length(&rendering->diff, from + removed, TN_DIFF_ADDED);
    if (rendering->half > 0)
        for (size_t i = 0; i < TN_MAX(removed, added); i++)
            put_pair(rendering, i < removed ? &lines[i] : NULL,
                     i < added ? &lines[removed + i] : NULL);
    else
        for (size_t i = 0; i < removed + added; i++)
            put_unified(rendering, &lines[i]);
    return removed + added;
}

void tn_styled_diff(struct tn_styled *out, const char *old_text, const char *new_text,
                    struct tn_diff_look look)
{
    struct rendering rendering = {.out = out};
    /* The last cell is left plain, so that the pager does not extend the right side's colour. */
    if (look.split_width >= LEAST_SPLIT_WIDTH)
        rendering.half = (look.split_width - DIVIDER_WIDTH - 1) / 2;
    tn_textdiff_init(&rendering.diff, old_text, new_text);
    side_init(&rendering.old_side, old_text, look.python);
    side_init(&rendering.new_side, new_text, look.python);
    for (size_t at = 0; at < rendering.diff.lines.len;)
        if (rendering.diff.lines.items[at].kind == TN_DIFF_SAME)
            at += put_unchanged(&rendering, at, (size_t)look.context);
        else
            at += put_changed(&rendering, at);
    side_release(&rendering.old_side);
    side_release(&rendering.new_side);
    tn_textdiff_release(&rendering.diff);
}
