#include "widgets/match.h"

#include "base/utf8.h"

#include <ctype.h>
#include <limits.h>
#include <string.h>

enum { RUN_BONUS = 16, WORD_BONUS = 12, GAP_COST = 6, MAX_STARTS = 32 };

static bool has_capital(const char *text)
{
    for (; *text; text++)
        if (*text >= 'A' && *text <= 'Z')
            return true;
    return false;
}

const char *tn_match_find(const char *text, const char *needle)
{
    return has_capital(needle) ? strstr(text, needle) : strcasestr(text, needle);
}

void tn_match_mark_all(struct tn_styled *text, const char *needle)
{
    size_t len = strlen(needle);
    const char *all = tn_buf_str(&text->text);
    for (const char *at = all; len > 0 && (at = tn_match_find(at, needle)); at += len)
        tn_styled_layer(text, (size_t)(at - all), (size_t)(at - all) + len, TN_ROLE_MATCH);
}

static const char *find_character(const char *text, const char *character, size_t len, bool exact)
{
    for (; *text; text++)
        if ((exact ? strncmp(text, character, len) : strncasecmp(text, character, len)) == 0)
            return text;
    return NULL;
}

/* Matches greedily from `from`. Returns where the match starts, or NULL. */
static const char *match_from(const char *text, const char *from, const char *pattern, int *score,
                              struct tn_styled *marked)
{
    bool exact = has_capital(pattern);
    const char *first = NULL;
    *score = -(int)(strlen(text) / 4);
    for (size_t len; *pattern; pattern += len) {
        uint32_t character;
        len = tn_utf8_decode(pattern, strlen(pattern), &character);
        if (character == ' ')
            continue;
        const char *found = find_character(from, pattern, len, exact);
        if (!found)
            return NULL;
        if (first)
            *score += found == from ? RUN_BONUS : -GAP_COST;
        if (found == text || !isalnum((unsigned char)found[-1]))
            *score += WORD_BONUS;
        if (marked)
            tn_styled_layer(marked, (size_t)(found - text), (size_t)(found - text) + len,
                            TN_ROLE_MATCH);
        first = first ? first : found;
        from = found + len;
    }
    return first;
}

bool tn_match_fuzzy(const char *text, const char *pattern, int *score, struct tn_styled *marked)
{
    *score = 0;
    if (pattern[strspn(pattern, " ")] == '\0')
        return true;
    const char *best = NULL;
    int best_score = INT_MIN;
    const char *from = text;
    for (int tries = 0; tries < MAX_STARTS; tries++) {
        const char *start = match_from(text, from, pattern, score, NULL);
        if (!start)
            break;
        if (*score > best_score) {
            best_score = *score;
            best = start;
        }
        from = start + 1;
    }
    return best && match_from(text, best, pattern, score, marked);
}
