#include "base/text.h"

#include <errno.h>
#include <math.h>

static const char spaces[] = " \t\r\n\f\v";

static char fold(char c)
{
    return (char)(c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c);
}

bool tn_equal(const char *a, const char *b)
{
    return a && b ? strcmp(a, b) == 0 : a == b;
}

bool tn_equal_fold(const char *a, const char *b)
{
    if (!a || !b)
        return a == b;
    for (; fold(*a) == fold(*b); a++, b++)
        if (!*a)
            return true;
    return false;
}

bool tn_is_empty(const char *text)
{
    return !text || !*text;
}

const char *tn_after_prefix(const char *text, const char *prefix)
{
    size_t len = strlen(prefix);
    return text && strncmp(text, prefix, len) == 0 ? text + len : NULL;
}

bool tn_starts_with(const char *text, const char *prefix)
{
    return tn_after_prefix(text, prefix) != NULL;
}

bool tn_ends_with(const char *text, const char *suffix)
{
    if (!text)
        return false;
    size_t len = strlen(text), suffix_len = strlen(suffix);
    return len >= suffix_len && strcmp(text + len - suffix_len, suffix) == 0;
}

const char *tn_skip_space(const char *text)
{
    return text + strspn(text, spaces);
}

char *tn_trim(char *text)
{
    const char *start = tn_skip_space(text);
    size_t len = strlen(start);
    while (len && strchr(spaces, start[len - 1]))
        len--;
    memmove(text, start, len);
    text[len] = '\0';
    return text;
}

char *tn_lower(char *text)
{
    for (char *c = text; *c; c++)
        *c = fold(*c);
    return text;
}

char *tn_normalize_lines(char *text)
{
    const char *from = tn_starts_with(text, "\xEF\xBB\xBF") ? text + 3 : text;
    char *to = text;
    for (; *from; from++) {
        if (*from != '\r')
            *to++ = *from;
        else if (from[1] != '\n')
            *to++ = '\n';
    }
    *to = '\0';
    return text;
}

char *tn_replace(const char *text, const char *from, const char *to)
{
    struct tn_buf out = {0};
    for (const char *hit; *from && (hit = strstr(text, from)); text = hit + strlen(from)) {
        tn_buf_add(&out, text, (size_t)(hit - text));
        tn_buf_puts(&out, to);
    }
    tn_buf_puts(&out, text);
    return tn_buf_detach(&out);
}

bool tn_next_line(const char **cursor, struct tn_span *line)
{
    const char *start = *cursor;
    if (tn_is_empty(start))
        return false;
    size_t len = strcspn(start, "\n");
    *cursor = start + len + (start[len] == '\n');
    *line = (struct tn_span){start, len && start[len - 1] == '\r' ? len - 1 : len};
    return true;
}

bool tn_parse_int(const char *text, int64_t *out)
{
    if (!text)
        return false;
    char *end;
    errno = 0;
    long long value = strtoll(text, &end, 10);
    if (errno || end == text || *tn_skip_space(end))
        return false;
    *out = value;
    return true;
}

bool tn_parse_double(const char *text, double *out)
{
    if (!text)
        return false;
    char *end;
    double value = strtod(text, &end);
    if (end == text || *tn_skip_space(end) || !isfinite(value))
        return false;
    *out = value;
    return true;
}

bool tn_parse_bool(const char *text, bool *out)
{
    static const char *const words[] = {"false", "true", "no", "yes", "off", "on", "0", "1"};
    for (size_t i = 0; i < TN_COUNT(words); i++) {
        if (tn_equal_fold(text, words[i])) {
            *out = i % 2;
            return true;
        }
    }
    return false;
}

const char *tn_plural(size_t count)
{
    return count == 1 ? "" : "s";
}

enum { LONGEST_SUGGESTED_WORD = 96 };

/* Insertions, deletions, substitutions and swaps of neighbours cost one each. */
static size_t edit_distance(const char *a, size_t a_len, const char *b, size_t b_len)
{
    unsigned char cost[LONGEST_SUGGESTED_WORD + 1][LONGEST_SUGGESTED_WORD + 1];
    for (size_t i = 0; i <= a_len; i++) {
        for (size_t j = 0; j <= b_len; j++) {
            if (!i || !j) {
                cost[i][j] = (unsigned char)(i + j);
                continue;
            }
            int best = cost[i - 1][j - 1] + (fold(a[i - 1]) != fold(b[j - 1]));
            best = TN_MIN(best, 1 + TN_MIN(cost[i - 1][j], cost[i][j - 1]));
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                best = TN_MIN(best, 1 + cost[i - 2][j - 2]);
            cost[i][j] = (unsigned char)best;
        }
    }
    return cost[a_len][b_len];
}

void tn_suggestion_offer(struct tn_suggestion *suggestion, const char *candidate)
{
    size_t typed_len = strlen(suggestion->typed), len = strlen(candidate);
    if (typed_len > LONGEST_SUGGESTED_WORD || len > LONGEST_SUGGESTED_WORD)
        return;
    size_t allowed = typed_len <= 4 ? 1 : TN_MIN(typed_len / 4 + 1, 3);
    size_t distance = edit_distance(suggestion->typed, typed_len, candidate, len);
    bool is_part = typed_len >= 3 && strcasestr(candidate, suggestion->typed);
    if ((distance <= allowed || is_part) &&
        (!suggestion->best || distance < suggestion->distance)) {
        suggestion->best = candidate;
        suggestion->distance = distance;
    }
}
