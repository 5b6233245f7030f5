/* Cuts a docstring into the sentences that say what a call does. */
#include "check/promise.h"

#include "target/words.h"

#include <ctype.h>

enum { LEAST_WORDS = 3, MAX_SENTENCE_BYTES = 300 };

enum section { PROSE, RESULTS, ERRORS, SKIPPED };

struct doc_reader {
    struct tn_excerpts *out;
    enum section section;
    const char *lead;  /* "Returns: ", for the next paragraph of such a section */
    int section_depth; /* of a heading with a colon, whose section is indented; else -1 */
    int entry_depth;   /* of the section's first line, or -1 */
    int skip_depth;    /* what is indented further is passed over; or -1 */
    struct tn_buf text;
    size_t lead_len;
    TN_VEC(struct line_start {
        size_t offset;
        struct tn_span line;
    }) origins;
};

static const char *sentence_end(const char *start)
{
    for (const char *at = start; (at = strstr(at, ". ")); at++) {
        bool abridged = at - start >= 3 && at[-2] == '.' && isalpha((unsigned char)at[-1]);
        if (!abridged && (isupper((unsigned char)at[2]) || strchr("`*", at[2])))
            return at + 1;
    }
    return start + strlen(start);
}

static bool promises(const char *sentence, size_t lead_len)
{
    static const char *const asides[] = {"See ",     "For example", "Example",
                                         "Based on", "Adapted ",    "Taken ",
                                         "TODO",     "Deprecated",  "New in "};
    size_t words = 1;
    for (const char *at = sentence + lead_len; *at; at++)
        words += *at == ' ';
    for (size_t i = 0; i < TN_COUNT(asides); i++)
        if (tn_starts_with(sentence, asides[i]))
            return false;
    return words >= (lead_len ? 2 : LEAST_WORDS) && strlen(sentence) <= MAX_SENTENCE_BYTES &&
           !strstr(sentence, "://");
}

static void end_paragraph(struct doc_reader *reader)
{
    const char *text = tn_buf_str(&reader->text);
    size_t origin = 0;
    for (const char *at = text, *end; reader->origins.len && *at; at = tn_skip_space(end)) {
        end = sentence_end(at);
        while (origin + 1 < reader->origins.len &&
               reader->origins.items[origin + 1].offset <= (size_t)(at - text))
            origin++;
        char *sentence = tn_trim(tn_strndup(at, (size_t)(end - at)));
        bool introduces = tn_ends_with(sentence, ":");
        while (tn_ends_with(sentence, ":") || tn_ends_with(sentence, "."))
            sentence[strlen(sentence) - 1] = '\0';
        struct tn_span line = reader->origins.items[origin].line;
        if (promises(sentence, at == text ? reader->lead_len : 0) &&
            !(introduces && reader->out->len))
            TN_PUSH(reader->out, (struct tn_excerpt){0, tn_format("%s.", sentence),
                                                     tn_strndup(line.data, line.len)});
        free(sentence);
    }
    tn_buf_clear(&reader->text);
    reader->origins.len = reader->lead_len = 0;
}

static void add_line(struct doc_reader *reader, struct tn_span line, const char *words)
{
    if (!reader->text.len && reader->lead) {
        tn_buf_puts(&reader->text, reader->lead);
        reader->lead_len = reader->text.len;
        reader->lead = reader->section == ERRORS ? reader->lead : NULL;
    }
    TN_PUSH(&reader->origins, (struct line_start){reader->text.len, line});
    tn_buf_printf(&reader->text, "%s ", words);
}

static void open_section(struct doc_reader *reader, const char *title, int depth)
{
    end_paragraph(reader);
    bool yields = tn_has_any_word(title, "Yields Yield yields yield");
    reader->section = yields || tn_has_any_word(title, "Returns Return returns return") ? RESULTS
                      : tn_has_any_word(title, "Raises raises raise")                   ? ERRORS
                      : tn_has_any_word(title, "Note Notes Warning Warnings")           ? PROSE
                                                                                        : SKIPPED;
    reader->lead = reader->section == ERRORS    ? "Raises "
                   : reader->section != RESULTS ? NULL
                   : yields                     ? "Yields: "
                                                : "Returns: ";
    reader->section_depth = depth;
    reader->entry_depth = -1;
}

static bool is_underline(const char *line)
{
    line += strspn(line, " \t");
    size_t len = strspn(line, "-=~");
    return len >= 3 && strchr("\r\n", line[len]);
}

/* ":raises KeyError: if it is missing" */
static void read_field(struct doc_reader *reader, struct tn_span line, const char *words, int depth)
{
    const char *colon = strchr(words + 1, ':');
    char *title = tn_strndup(words + 1, strcspn(words + 1, " :"));
    open_section(reader, title, depth);
    const char *rest = reader->section == ERRORS ? words + 1 + strlen(title) : colon;
    reader->entry_depth = depth;
    if (reader->section != SKIPPED)
        add_line(reader, line, rest + strspn(rest, ": "));
    free(title);
}

static bool is_field(const char *words)
{
    const char *colon = *words == ':' ? strchr(words + 1, ':') : NULL;
    return colon && colon[1] != '`';
}

static bool is_heading(const struct doc_reader *reader, const char *words)
{
    const char *space = strchr(words, ' ');
    return isupper((unsigned char)*words) && tn_ends_with(words, ":") &&
           (!space || !strchr(space + 1, ' ')) && reader->section_depth < 0 &&
           reader->section == PROSE;
}

static void read_entry(struct doc_reader *reader, struct tn_span line, const char *words, int depth)
{
    reader->entry_depth = reader->entry_depth < 0 ? depth : reader->entry_depth;
    bool starts = depth <= reader->entry_depth;
    bool is_numpy = reader->section_depth < 0;
    if (starts && (is_numpy || reader->section == ERRORS))
        end_paragraph(reader);
    if (starts && is_numpy && reader->section == RESULTS) {
        reader->lead = reader->lead ? reader->lead : "Returns: ";
        return; /* a name and a type */
    }
    char *text = tn_format("%s%s", words, starts && is_numpy ? ":" : "");
    add_line(reader, line, text);
    free(text);
}

static void read_line(struct doc_reader *reader, struct tn_span line, const char *words, int depth,
                      const char *next)
{
    if (reader->section_depth >= depth) {
        open_section(reader, "Note", -1);
    }
    if (is_underline(next)) {
        open_section(reader, words, -1);
    } else if (is_field(words)) {
        read_field(reader, line, words, depth);
    } else if (is_heading(reader, words)) {
        open_section(reader, words, depth);
    } else if (tn_starts_with(words, "..")) {
        end_paragraph(reader);
        reader->skip_depth = depth;
    } else if (reader->section == PROSE) {
        const char *item = strchr("-*", *words) && words[1] == ' ' ? words + 2 : NULL;
        if (item)
            end_paragraph(reader);
        /* An indented paragraph is code or a formula. */
        if (item || reader->text.len || depth == 0 || reader->section_depth >= 0)
            add_line(reader, line, item ? item : words);
    } else if (reader->section != SKIPPED) {
        read_entry(reader, line, words, depth);
    }
}

void tn_docstring_sentences(const char *doc, struct tn_excerpts *out)
{
    struct doc_reader reader = {out, .section_depth = -1, .entry_depth = -1, .skip_depth = -1};
    bool in_example = false, fenced = false;
    struct tn_span line;
    while (tn_next_line(&doc, &line)) {
        char *words = tn_trim(tn_strndup(line.data, line.len));
        int depth = (int)strspn(line.data, " \t");
        bool fence = tn_starts_with(words, "```");
        fenced ^= fence;
        in_example = *words && (in_example || tn_starts_with(words, ">>>"));
        if (*words && depth <= reader.skip_depth)
            reader.skip_depth = -1;
        if (!*words || in_example || fenced || fence || reader.skip_depth >= 0)
            end_paragraph(&reader);
        else if (!is_underline(words))
            read_line(&reader, (struct tn_span){line.data + depth, strlen(words)}, words, depth,
                      doc);
        free(words);
    }
    end_paragraph(&reader);
    tn_buf_release(&reader.text);
    TN_VEC_RELEASE(&reader.origins);
}
