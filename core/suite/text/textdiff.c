/* Myers' algorithm in linear space, over hashed pieces: lines first, then the words of each line
 * that replaces another. */
#include "suite/text/textdiff.h"

#include "base/hash.h"
#include "base/map.h"

#include <ctype.h>

/* Past this many edits in one search, the furthest point reached splits the texts. The result is
 * still right, though perhaps not the shortest, and the time stays near linear. */
enum { MAX_EDIT_SEARCH = 256, MAX_MARKED_LINE_BYTES = 4096 };

struct token {
    struct tn_span text;
    uint64_t hash;
    bool changed;
};

struct tokens {
    struct token *items;
    size_t len;
    size_t cap;
};

/* The pieces of one side that are still to be compared. */
struct range {
    struct token **at;
    long len;
};

static void push_piece(struct tokens *pieces, const char *data, size_t len)
{
    TN_PUSH(pieces, (struct token){.text = {data, len}, .hash = tn_hash_bytes(data, len)});
}

static bool same(const struct token *a, const struct token *b)
{
    return a->hash == b->hash && a->text.len == b->text.len &&
           memcmp(a->text.data, b->text.data, a->text.len) == 0;
}

/* Takes the furthest path on diagonal k one edit further, from the start or from the end. */
static long extend(struct range a, struct range b, long *reach, long k, long edits, bool backward)
{
    bool down = k == -edits || (k != edits && reach[k - 1] < reach[k + 1]);
    long x = down ? reach[k + 1] : reach[k - 1] + 1;
    while (x < a.len && x - k < b.len &&
           (backward ? same(a.at[a.len - 1 - x], b.at[b.len - 1 - (x - k)])
                     : same(a.at[x], b.at[x - k])))
        x++;
    reach[k] = x;
    return x;
}

/* Finds a point that a short edit script passes through. The ranges differ at both ends. */
static void find_split(struct range a, struct range b, long *split_a, long *split_b)
{
    enum { MIDDLE = MAX_EDIT_SEARCH + 1 };
    long forward_store[2 * MIDDLE + 1] = {0};
    long backward_store[2 * MIDDLE + 1] = {0};
    long *forward = forward_store + MIDDLE;
    long *backward = backward_store + MIDDLE;
    long delta = a.len - b.len;
    *split_a = 1;
    *split_b = 0;
    for (long edits = 0; edits <= MAX_EDIT_SEARCH; edits++) {
        for (long k = -edits; k <= edits; k += 2) {
            long x = extend(a, b, forward, k, edits, false);
            if (x > a.len || x - k > b.len)
                continue;
            bool met =
                delta % 2 != 0 && labs(delta - k) < edits && x + backward[delta - k] >= a.len;
            if (met || 2 * x - k > *split_a + *split_b) {
                *split_a = x;
                *split_b = x - k;
            }
            if (met)
                return;
        }
        for (long k = -edits; k <= edits; k += 2) {
            long x = extend(a, b, backward, k, edits, true);
            if (x <= a.len && x - k <= b.len && delta % 2 == 0 && labs(delta - k) <= edits &&
                x + forward[delta - k] >= a.len) {
                *split_a = a.len - x;
                *split_b = b.len - (x - k);
                return;
            }
        }
    }
}

static void mark_changed(struct range range)
{
    for (long i = 0; i < range.len; i++)
        range.at[i]->changed = true;
}

static struct range drop_first(struct range range, long count)
{
    return (struct range){range.at + count, range.len - count};
}

static void compare_ranges(struct range a, struct range b)
{
    for (;;) {
        while (a.len > 0 && b.len > 0 && same(a.at[0], b.at[0])) {
            a = drop_first(a, 1);
            b = drop_first(b, 1);
        }
        while (a.len > 0 && b.len > 0 && same(a.at[a.len - 1], b.at[b.len - 1])) {
            a.len--;
            b.len--;
        }
        long x = 0;
        long y = 0;
        if (a.len > 0 && b.len > 0)
            find_split(a, b, &x, &y);
        if (x + y == 0 || x + y == a.len + b.len)
            break;
        compare_ranges((struct range){a.at, x}, (struct range){b.at, y});
        a = drop_first(a, x);
        b = drop_first(b, y);
    }
    mark_changed(a);
    mark_changed(b);
}

/* A piece that the other side lacks altogether is changed, and needs no search. */
static struct range shared_pieces(struct tokens *side, const struct tokens *other)
{
    struct tn_set hashes = {0};
    TN_EACH (const struct token, piece, other)
        tn_set_add(&hashes, piece->hash);
    struct range range = {(struct token **)tn_alloc(side->len, sizeof(struct token *)), 0};
    TN_EACH (struct token, piece, side) {
        piece->changed = !tn_set_has(&hashes, piece->hash);
        if (!piece->changed)
            range.at[range.len++] = piece;
    }
    tn_set_release(&hashes);
    return range;
}

static void compare(struct tokens *old, struct tokens *new)
{
    struct range a = shared_pieces(old, new);
    struct range b = shared_pieces(new, old);
    compare_ranges(a, b);
    free((void *)a.at);
    free((void *)b.at);
}

static struct tokens split_lines(const char *text)
{
    struct tokens lines = {0};
    while (text && *text) {
        size_t len = strcspn(text, "\n");
        len += text[len] == '\n';
        push_piece(&lines, text, len);
        text += len;
    }
    return lines;
}

static struct tn_span without_line_end(struct tn_span text)
{
    if (text.len > 0 && text.data[text.len - 1] == '\n')
        text.len -= text.len > 1 && text.data[text.len - 2] == '\r' ? 2 : 1;
    return text;
}

static bool in_word(char c)
{
    return isalnum((unsigned char)c) || c == '_' || (unsigned char)c >= 0x80;
}

static struct tokens split_words(struct tn_span line)
{
    struct tokens words = {0};
    line = without_line_end(line);
    for (size_t at = 0, end = 0; at < line.len; at = end) {
        end = at + 1;
        while (end < line.len && ((in_word(line.data[at]) && in_word(line.data[end])) ||
                                  (line.data[at] == ' ' && line.data[end] == ' ')))
            end++;
        push_piece(&words, line.data + at, end - at);
    }
    return words;
}

static bool mostly_kept(const struct tokens *words)
{
    size_t kept = 0;
    size_t changed = 0;
    TN_EACH (const struct token, word, words)
        if (word->text.data[0] != ' ')
            *(word->changed ? &changed : &kept) += word->text.len;
    return kept * 2 >= changed && kept > 0;
}

static void set_marks(struct tn_diff_line *line, const struct tokens *words)
{
    TN_EACH (const struct token, word, words) {
        if (!word->changed)
            continue;
        size_t start = (size_t)(word->text.data - line->text.data);
        struct tn_diff_mark *last =
            line->marks.len ? &line->marks.items[line->marks.len - 1] : NULL;
        if (last && last->start + last->len == start)
            last->len += word->text.len;
        else
            TN_PUSH(&line->marks, (struct tn_diff_mark){start, word->text.len});
    }
}

/* Lines that have little in common get no marks: marking nearly everything says nothing. */
static void mark_words(struct tn_diff_line *removed, struct tn_diff_line *added)
{
    if (removed->text.len > MAX_MARKED_LINE_BYTES || added->text.len > MAX_MARKED_LINE_BYTES)
        return;
    struct tokens old = split_words(removed->text);
    struct tokens new = split_words(added->text);
    compare(&old, &new);
    if (mostly_kept(&old) || mostly_kept(&new)) {
        set_marks(removed, &old);
        set_marks(added, &new);
    }
    free(old.items);
    free(new.items);
}

static void push_line(struct tn_textdiff *diff, enum tn_diff_kind kind, size_t old_number,
                      size_t new_number, struct tn_span text)
{
    struct tn_diff_line line = {
        .kind = kind, .old_number = (int)old_number, .new_number = (int)new_number, .text = text};
    TN_PUSH(&diff->lines, line);
    diff->added += kind == TN_DIFF_ADDED;
    diff->removed += kind == TN_DIFF_REMOVED;
}

void tn_textdiff_init(struct tn_textdiff *diff, const char *old_text, const char *new_text)
{
    *diff = (struct tn_textdiff){0};
    struct tokens old = split_lines(old_text);
    struct tokens new = split_lines(new_text);
    compare(&old, &new);
    for (size_t i = 0, j = 0; i < old.len || j < new.len; i++, j++) {
        size_t first_removed = diff->lines.len;
        for (; i < old.len && old.items[i].changed; i++)
            push_line(diff, TN_DIFF_REMOVED, i + 1, 0, old.items[i].text);
        size_t first_added = diff->lines.len;
        for (; j < new.len &&new.items[j].changed; j++)
            push_line(diff, TN_DIFF_ADDED, 0, j + 1, new.items[j].text);
        size_t pairs = TN_MIN(first_added - first_removed, diff->lines.len - first_added);
        for (size_t k = 0; k < pairs; k++)
            mark_words(&diff->lines.items[first_removed + k], &diff->lines.items[first_added + k]);
        if (i < old.len)
            push_line(diff, TN_DIFF_SAME, i + 1, j + 1, old.items[i].text);
    }
    free(old.items);
    free(new.items);
}

void tn_textdiff_release(struct tn_textdiff *diff)
{
    TN_EACH (struct tn_diff_line, line, &diff->lines)
        free(line->marks.items);
    free(diff->lines.items);
    *diff = (struct tn_textdiff){0};
}

bool tn_textdiff_apply(const struct tn_textdiff *diff, const char *old_text, struct tn_buf *out)
{
    const char *at = old_text ? old_text : "";
    TN_EACH (const struct tn_diff_line, line, &diff->lines) {
        if (line->kind != TN_DIFF_ADDED) {
            if (strncmp(at, line->text.data, line->text.len) != 0)
                return false;
            at += line->text.len;
        }
        if (line->kind != TN_DIFF_REMOVED)
            tn_buf_add(out, line->text.data, line->text.len);
    }
    return *at == '\0';
}

/* `before` counts the old and the new lines above the hunk, and is moved past it. */
static void put_hunk(struct tn_buf *out, const struct tn_diff_line *lines, size_t count,
                     size_t before[2])
{
    size_t old = 0;
    size_t new = 0;
    for (size_t i = 0; i < count; i++) {
        old += lines[i].kind != TN_DIFF_ADDED;
        new += lines[i].kind != TN_DIFF_REMOVED;
    }
    tn_buf_printf(out, "@@ -%zu,%zu +%zu,%zu @@\n", before[0] + (old > 0), old,
                  before[1] + (new > 0), new);
    for (size_t i = 0; i < count; i++) {
        tn_buf_printf(out, "%c%.*s", lines[i].kind, TN_SPAN(lines[i].text));
        if (lines[i].text.data[lines[i].text.len - 1] != '\n')
            tn_buf_puts(out, "\n\\ No newline at end of file\n");
    }
    before[0] += old;
    before[1] += new;
}

void tn_textdiff_put_unified(struct tn_buf *out, const struct tn_textdiff *diff, size_t context)
{
    const struct tn_diff_line *lines = diff->lines.items;
    size_t count = diff->lines.len;
    size_t before[2] = {0, 0};
    context = TN_MIN(context, count);
    for (size_t at = 0, done = 0; at < count; at++) {
        if (lines[at].kind == TN_DIFF_SAME)
            continue;
        size_t first = at - TN_MIN(context, at - done);
        size_t last = at;
        for (size_t i = at; i < count && i <= last + 2 * context + 1; i++)
            if (lines[i].kind != TN_DIFF_SAME)
                last = i;
        before[0] += first - done;
        before[1] += first - done;
        done = TN_MIN(count, last + context + 1);
        put_hunk(out, lines + first, done - first, before);
        at = done - 1;
    }
}
