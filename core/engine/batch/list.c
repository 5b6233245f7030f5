#include "engine/batch/list.h"

#include "base/fs.h"
#include "base/path.h"
#include "base/typed.h"
#include "target/target.h"
#include "target/words.h"

struct list_reader {
    const char *file;
    char *folder;
    struct tn_host *host;
    struct tn_strvec *targets;
    bool is_table;
    int line;
};

bool tn_batch_leads_somewhere(const char *spec)
{
    char *path = tn_target_path_of(spec);
    bool leads = !path || tn_fs_exists(path);
    free(path);
    return leads;
}

/* As typed if that leads somewhere, else with / for \, else beside the list. The caller frees. */
static char *locate(const struct list_reader *reader, const char *entry)
{
    if (tn_fs_exists(entry))
        return tn_strdup(entry);
    char *spec = tn_replace(entry, "\\", "/");
    char *beside = tn_path_join(reader->folder, spec);
    if (!tn_batch_leads_somewhere(spec) && tn_batch_leads_somewhere(beside))
        tn_set_string(&spec, beside);
    free(beside);
    return spec;
}

static bool is_file_here(const struct list_reader *reader, const char *entry)
{
    char *spec = locate(reader, entry);
    char *path = tn_target_path_of(spec);
    bool found = tn_fs_exists(path ? path : spec);
    free(path);
    free(spec);
    return found;
}

/* Pushes each cell, empty ones too, without its quotes, and stops at a comment. */
static void split_cells(const char *at, struct tn_strvec *cells)
{
    for (bool more = true; more; at += more) {
        size_t len;
        while (*at != '\t' && tn_typed_char(at, &len) == ' ')
            at += len;
        char quote = tn_typed_char(at, &len);
        const char *start = at, *end = NULL;
        if (quote && strchr("\"'`", quote)) {
            for (start = at += len; *at && tn_typed_char(at, &len) != quote;)
                at += len;
            end = at;
            at += *at ? len : 0;
            if (*at == ' ' && tn_typed_char(at + 1, &len) == quote) {
                tn_strvec_push_take(cells, tn_strndup(start, (size_t)(end - start)));
                continue;
            }
        }
        while (*at && !strchr("\t,;|", *at) && !(*at == '#' && (at == start || at[-1] == ' ')))
            at++;
        more = *at && *at != '#';
        char *cell = tn_strndup(start, (size_t)((end ? end : at) - start));
        tn_strvec_push_take(cells, tn_typed_bare(cell));
        free(cell);
    }
}

static bool is_dotted_name(const char *text)
{
    size_t len = 0;
    while (tn_is_word_char(text[len]) || text[len] == '.' || text[len] == ':')
        len++;
    return len && !text[len] && !strchr("0123456789.:", *text);
}

static bool is_python_file(const char *text)
{
    return tn_ends_with(text, ".py") || strstr(text, ".py:");
}

/* Whether a word after a line's first is a target too, and no remark, owner or test file. */
static bool is_another_target(const struct list_reader *reader, const char *word, const char *first)
{
    const char *space = strchr(word, ' ');
    bool has_remark = space && !memmem(word, (size_t)(space - word), ".py", 3);
    if (is_python_file(word))
        return !tn_starts_with(tn_path_name(word), "test_") && !tn_ends_with(word, "_test.py") &&
               (!has_remark || is_file_here(reader, word));
    if (!is_dotted_name(word))
        return false;
    size_t top = strcspn(word, ".:");
    char *module = tn_format("%.*s.py", (int)top, word);
    bool found = (word[top] && strncmp(word, first, top + 1) == 0) || is_file_here(reader, module);
    free(module);
    return found;
}

static void push_target(struct list_reader *reader, const char *entry)
{
    struct tn_strvec words = {0};
    if (!is_file_here(reader, entry))
        tn_strvec_split(&words, entry, " ,;");
    bool several = words.len > 1;
    TN_EACH (char *, word, &words)
        several &= is_python_file(*word) || (is_dotted_name(*word) && strchr(*word, '.'));
    for (size_t i = 0; i < (several ? words.len : 1); i++)
        tn_strvec_push_take(reader->targets, locate(reader, several ? words.items[i] : entry));
    tn_strvec_release(&words);
}

/* A row under no heading. What a program exported has other things in its further columns. */
static void read_row(struct list_reader *reader, const struct tn_strvec *cells, bool exported)
{
    const char *first = NULL;
    TN_EACH (char *, cell, cells) {
        if (!**cell)
            continue;
        if (!first || is_another_target(reader, *cell, first))
            push_target(reader, *cell);
        else if (!exported && (is_dotted_name(*cell) || is_python_file(*cell)))
            tn_host_warn(reader->host,
                         "%s:%d: '%s' is left out; if it is a target, give it a line of its own",
                         reader->file ? reader->file : "the list", reader->line, *cell);
        first = first ? first : *cell;
    }
}

/* The column that this row heads as that of the targets, or SIZE_MAX. */
static size_t headed_column(const struct list_reader *reader, const struct tn_strvec *cells)
{
    static const char *const headings[] = {"target", "targets", "module", "modules",
                                           "file",   "files",   "path"};
    for (size_t i = 0; i < TN_COUNT(headings) && (cells->len > 1 || reader->is_table); i++)
        for (size_t column = 0; column < cells->len; column++)
            if (tn_equal_fold(cells->items[column], headings[i]))
                return column;
    return SIZE_MAX;
}

static void read_cells(const struct list_reader *reader, struct tn_span span,
                       struct tn_strvec *cells)
{
    char *line = tn_strndup(span.data, span.len);
    const char *listed = tn_typed_after_bullet(line);
    char *whole = tn_typed_bare(listed ? listed : line);
    if (*whole && is_file_here(reader, whole))
        tn_strvec_push(cells, whole);
    else if (!tn_starts_with(whole, "```") && !tn_starts_with(whole, "sep=") &&
             whole[strspn(whole, "-=|: ")])
        split_cells(listed ? listed : line, cells);
    free(whole);
    free(line);
}

/* Moves *text past a row of headings near the top, and gives the targets' column or SIZE_MAX. */
static size_t find_column(struct list_reader *reader, const char **text)
{
    enum { ROWS_SEARCHED = 8 };
    struct tn_span span;
    const char *cursor = *text;
    bool begun = false; /* a target stands above */
    for (int i = 1; i <= ROWS_SEARCHED && !begun && tn_next_line(&cursor, &span); i++) {
        struct tn_strvec cells = {0};
        read_cells(reader, span, &cells);
        TN_EACH (char *, cell, &cells)
            begun |=
                is_another_target(reader, *cell, "") && (!reader->is_table || strchr(*cell, '.'));
        size_t column = begun ? SIZE_MAX : headed_column(reader, &cells);
        tn_strvec_release(&cells);
        if (column != SIZE_MAX) {
            *text = cursor;
            reader->line = i;
            return column;
        }
    }
    return SIZE_MAX;
}

void tn_batch_parse_list(const char *text, const char *file, struct tn_host *host,
                         struct tn_strvec *targets)
{
    struct list_reader reader = {file, tn_path_parent(file ? file : "list"), host, targets};
    const char *ending = file ? strrchr(file, '.') : NULL;
    reader.is_table = tn_equal_fold(ending, ".csv") || tn_equal_fold(ending, ".tsv");
    size_t column = find_column(&reader, &text);
    struct tn_span span;
    while (tn_next_line(&text, &span)) {
        struct tn_strvec cells = {0};
        reader.line++;
        read_cells(&reader, span, &cells);
        if (column == SIZE_MAX)
            read_row(&reader, &cells, reader.is_table && !memmem(span.data, span.len, ", ", 2));
        else if (column < cells.len && *cells.items[column])
            push_target(&reader, cells.items[column]);
        tn_strvec_release(&cells);
    }
    free(reader.folder);
}
