#include "suite/text/merge.h"

#include "base/map.h"
#include "suite/text/statements.h"

#include <ctype.h>

/* The statements of the user's text, by fingerprint, and the names that they define. */
struct known {
    struct tn_set fingerprints;
    struct tn_map names;
};

static uint32_t fingerprint_of(const char *text)
{
    return tn_fingerprint(text, strlen(text));
}

static void learn(struct known *known, const char *text)
{
    struct tn_statements statements = tn_statements_split(text);
    TN_EACH (const struct tn_text_statement, statement, &statements) {
        tn_set_add(&known->fingerprints, tn_fingerprint(statement->text.data, statement->text.len));
        char *name = tn_format("%.*s", TN_SPAN(statement->name));
        if (*name)
            tn_map_put(&known->names, name, NULL);
        free(name);
    }
    free(statements.items);
}

static void known_release(struct known *known)
{
    tn_set_release(&known->fingerprints);
    tn_map_release(&known->names, NULL);
}

static bool has_statement(const struct known *known, const struct tn_text_statement *statement)
{
    return tn_set_has(&known->fingerprints,
                      tn_fingerprint(statement->text.data, statement->text.len));
}

static bool has_name(const struct known *known, struct tn_span name)
{
    char *text = tn_format("%.*s", TN_SPAN(name));
    bool has = tn_map_has(&known->names, text);
    free(text);
    return has;
}

static bool is_edited(const struct tn_stamped *file, const struct tn_block *block)
{
    const struct tn_stamp_entry *entry = tn_stamp_find(&file->stamp, block->id);
    return !entry || entry->users || entry->generated != fingerprint_of(block->body);
}

static bool is_blank(const char *text)
{
    text = text && tn_starts_with(text, "\xEF\xBB\xBF") ? text + 3 : text;
    return !text || !*tn_skip_space(text);
}

/* The untouched case of the new suite that has this fingerprint, or NULL. */
static struct tn_stamp_entry *find_generated(const struct tn_stamped *fresh, uint32_t fingerprint)
{
    TN_EACH (struct tn_stamp_entry, entry, &fresh->stamp.entries)
        if (entry->generated == fingerprint && !entry->users && tn_block_case_number(entry->id))
            return entry;
    return NULL;
}

static void remove_block(struct tn_stamped *fresh, struct tn_stamp_entry *entry)
{
    tn_blocks_remove(&fresh->blocks, entry->id);
    TN_REMOVE(&fresh->stamp.entries, (size_t)(entry - fresh->stamp.entries.items));
}

static void repeat_deletions(struct tn_stamped *fresh, const struct tn_stamped *earlier)
{
    TN_EACH (const struct tn_stamp_entry, entry, &earlier->stamp.entries) {
        struct tn_stamp_entry *again = find_generated(fresh, entry->generated);
        if (!again || tn_blocks_find(&earlier->blocks, entry->id))
            continue;
        remove_block(fresh, again);
        tn_stamp_add(&fresh->stamp, TN_STAMP_DELETED, entry->generated, false);
    }
}

static void carry_case(struct tn_stamped *fresh, const struct tn_stamped *earlier,
                       const struct tn_block *block)
{
    const struct tn_stamp_entry *old = tn_stamp_find(&earlier->stamp, block->id);
    uint32_t generated = old ? old->generated : 0;
    struct tn_stamp_entry *same = find_generated(fresh, fingerprint_of(block->body));
    same = same ? same : find_generated(fresh, generated);
    if (same) {
        tn_blocks_set(&fresh->blocks, same->id, block->body);
        same->users = true;
        return;
    }
    TN_EACH (const struct tn_block, present, &fresh->blocks)
        if (fingerprint_of(present->body) == fingerprint_of(block->body))
            return;
    char id[TN_BLOCK_ID_SIZE];
    tn_block_case_id(tn_blocks_next_case(&fresh->blocks), id);
    tn_blocks_set(&fresh->blocks, id, block->body);
    tn_stamp_add(&fresh->stamp, id, generated, true);
}

/* Drops the generated tests that the user's text has already, and renames those that would hide
 * one of theirs. */
static char *make_room(const char *body, const struct known *users, struct known *all)
{
    struct tn_buf out = {0};
    struct tn_statements statements = tn_statements_split(body);
    TN_EACH (const struct tn_text_statement, statement, &statements) {
        struct tn_span text = statement->text;
        struct tn_span name = statement->name;
        if (!has_name(users, name)) {
            tn_buf_add(&out, text.data, text.len);
        } else if (!has_statement(users, statement)) {
            char *free_name = NULL;
            for (int n = 2; !free_name || tn_map_has(&all->names, free_name); n++) {
                free(free_name);
                free_name = tn_format("%.*s_%d", TN_SPAN(name), n);
            }
            tn_map_put(&all->names, free_name, NULL);
            const char *rest = name.data + name.len;
            tn_buf_printf(&out, "%.*s%s%.*s", (int)(name.data - text.data), text.data, free_name,
                          (int)(text.data + text.len - rest), rest);
            free(free_name);
        }
    }
    free(statements.items);
    return tn_buf_detach(&out);
}

static void give_way(struct tn_stamped *fresh, const struct known *users)
{
    struct known all = {0};
    char *text = tn_blocks_text(&fresh->blocks);
    learn(&all, text);
    free(text);
    for (size_t i = fresh->stamp.entries.len; i-- > 0;) {
        struct tn_stamp_entry *entry = &fresh->stamp.entries.items[i];
        if (entry->users || !tn_block_case_number(entry->id))
            continue;
        const char *old_body = tn_blocks_find(&fresh->blocks, entry->id)->body;
        char *body = make_room(old_body, users, &all);
        if (is_blank(body)) {
            remove_block(fresh, entry);
        } else if (!tn_equal(body, old_body)) {
            tn_blocks_set(&fresh->blocks, entry->id, body);
            entry->generated = fingerprint_of(body);
        }
        free(body);
    }
    known_release(&all);
}

static bool has_word(const char *text, struct tn_span word)
{
    for (const char *at = text; (at = memmem(at, strlen(at), word.data, word.len)); at += word.len)
        if ((at == text || (!isalnum((unsigned char)at[-1]) && at[-1] != '_')) &&
            !isalnum((unsigned char)at[word.len]) && at[word.len] != '_')
            return true;
    return false;
}

/* Whether `text` mentions every word of an import, and so has no need of it. */
static bool repeats_import(const char *text, struct tn_span statement)
{
    if (!tn_starts_with(statement.data, "from ") && !tn_starts_with(statement.data, "import "))
        return false;
    struct tn_buf imports = {0};
    struct tn_statements statements = tn_statements_split(text);
    size_t head = strcspn(statement.data, " ") + 1;
    head += strcspn(statement.data + head, " \r\n") + 1;
    TN_EACH (const struct tn_text_statement, other, &statements)
        if (other->text.len >= head && strncmp(other->text.data, statement.data, head) == 0)
            tn_buf_add(&imports, other->text.data, other->text.len);
    char *copy = tn_strndup(statement.data, statement.len);
    struct tn_strvec words = {0};
    tn_strvec_split(&words, copy, " \r\n,()");
    bool repeats = true;
    TN_EACH (char *const, word, &words)
        repeats = repeats && has_word(tn_buf_str(&imports), (struct tn_span){*word, strlen(*word)});
    tn_strvec_release(&words);
    free(copy);
    free(statements.items);
    tn_buf_release(&imports);
    return repeats;
}

/* `base`, and after it the statements of `extra` that it lacks. */
static char *join_statements(const char *base, const char *extra)
{
    struct known known = {0};
    learn(&known, base);
    struct tn_buf out = {0};
    tn_buf_puts(&out, base);
    struct tn_statements statements = tn_statements_split(extra);
    TN_EACH (const struct tn_text_statement, statement, &statements) {
        struct tn_span text = statement->text;
        bool docstring = text.data[0] == '"' || text.data[0] == '\'';
        if (docstring || has_statement(&known, statement) || has_name(&known, statement->name) ||
            repeats_import(base, text))
            continue;
        while (text.len > 0 && isspace((unsigned char)text.data[text.len - 1]))
            text.len--;
        tn_buf_printf(&out, "%s%.*s\n", statement->name.len ? "\n\n" : "\n", TN_SPAN(text));
    }
    free(statements.items);
    known_release(&known);
    return tn_buf_detach(&out);
}

/* The user's tests may need any import or helper of the earlier HEADER or FOOTER. */
static void carry_frame(struct tn_stamped *fresh, const struct tn_stamped *earlier, const char *id,
                        bool needed)
{
    const struct tn_block *old = tn_blocks_find(&earlier->blocks, id);
    bool edited = old && is_edited(earlier, old);
    if (!old || (!edited && !needed))
        return;
    const struct tn_block *new = tn_blocks_find(&fresh->blocks, id);
    const char *new_body = new ? new->body : "";
    const struct tn_stamp_entry *was = tn_stamp_find(&earlier->stamp, id);
    struct tn_stamp_entry *entry = tn_stamp_find(&fresh->stamp, id);
    char *body = !edited ? join_statements(new_body, old->body)
                 : was && entry && was->generated == entry->generated
                     ? tn_strdup(old->body)
                     : join_statements(old->body, new_body);
    tn_blocks_set(&fresh->blocks, id, body);
    if (!entry)
        tn_stamp_add(&fresh->stamp, id, fingerprint_of(body), edited);
    else if (edited)
        entry->users = true;
    else
        entry->generated = fingerprint_of(body);
    free(body);
}

static void append_text(char **slot, const char *text)
{
    if (*slot && strstr(*slot, tn_skip_space(text)))
        return;
    char *joined = tn_format("%s%s", is_blank(*slot) ? "" : *slot, text);
    free(*slot);
    *slot = joined;
}

/* Text outside blocks stays above the block of the same id, or else goes to the end. */
static bool carry_loose_text(struct tn_stamped *fresh, const struct tn_blocks *earlier,
                             struct known *users)
{
    bool carried = !is_blank(earlier->after);
    for (size_t i = 0; i < earlier->len; i++) {
        const char *text = earlier->items[i].before;
        if (is_blank(text))
            continue;
        char **slot = &fresh->blocks.after;
        for (size_t k = fresh->blocks.len; k-- > 0;)
            if (i == 0 ? k == 0 : tn_equal(fresh->blocks.items[k].id, earlier->items[i].id))
                slot = &fresh->blocks.items[k].before;
        append_text(slot, text);
        learn(users, text);
        carried = true;
    }
    if (!is_blank(earlier->after)) {
        append_text(&fresh->blocks.after, earlier->after);
        learn(users, earlier->after);
    }
    return carried;
}

bool tn_merge_edits(struct tn_stamped *fresh, const struct tn_stamped *earlier)
{
    struct known users = {0};
    repeat_deletions(fresh, earlier);
    bool carried = carry_loose_text(fresh, &earlier->blocks, &users);
    TN_EACH (const struct tn_block, block, &earlier->blocks) {
        if (!is_edited(earlier, block))
            continue;
        carried = true;
        learn(&users, block->body);
        if (tn_block_case_number(block->id))
            carry_case(fresh, earlier, block);
    }
    carry_frame(fresh, earlier, "HEADER", carried);
    carry_frame(fresh, earlier, "FOOTER", carried);
    if (carried)
        give_way(fresh, &users);
    known_release(&users);
    return carried;
}
