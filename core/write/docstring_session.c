/* Each example has run alone, with the statements that it needs. Together they have each of those
 * statements once, in the order of the docstring. */
#include "write/print.h"

static size_t place_of(const struct tn_trial *trial)
{
    return tn_case_last(trial->test)->place;
}

static const struct tn_statement *find_statement(const struct tn_trials *rows, size_t from,
                                                 size_t place)
{
    for (size_t i = from; i < rows->len; i++)
        TN_EACH (const struct tn_statement, statement, &rows->items[i]->test->statements)
            if (statement->place == place)
                return statement;
    return NULL;
}

static void add_copy(struct tn_case *test, const struct tn_statement *statement)
{
    tn_case_insert_take(test, test->statements.len, statement->kind, NULL,
                        tn_node_copy(statement->value));
    tn_case_last(test)->place = statement->place;
    TN_EACH (char *const, name, &statement->binds)
        tn_strvec_push(&tn_case_last(test)->binds, *name);
}

/* `print(x)` was there to show something, and does nothing that a later example needs. */
static bool only_shows(const struct tn_node *value)
{
    return value->kind == TN_NODE_CALL && value->children.len == 2 &&
           tn_has_any_word(value->children.items[0]->text, "print pprint") &&
           value->children.items[1]->kind == TN_NODE_NAME;
}

static void list_read(const struct tn_trial *trial, size_t until, struct tn_strvec *names)
{
    for (size_t i = 0; i + 1 < trial->test->statements.len; i++) {
        const struct tn_statement *statement = &trial->test->statements.items[i];
        TN_EACH (char *const, name, &statement->binds)
            if (statement->place && statement->place < until &&
                (tn_case_used_after(trial->test, i, *name) ||
                 tn_checks_mention(&trial->checks, *name)))
                tn_strvec_push_unique(names, *name);
    }
}

struct tn_case *tn_session_part(const struct tn_trials *rows, size_t index,
                                struct tn_strvec *read_later)
{
    const struct tn_trial *trial = rows->items[index];
    struct tn_case *part = tn_case_new();
    for (size_t place = index ? place_of(rows->items[index - 1]) + 1 : 1; place < place_of(trial);
         place++) {
        const struct tn_statement *statement = find_statement(rows, index, place);
        if (statement && !only_shows(statement->value))
            add_copy(part, statement);
    }
    TN_EACH (const struct tn_statement, statement, &trial->test->statements)
        if (!statement->place || statement == tn_case_last(trial->test))
            add_copy(part, statement);
    for (size_t i = index + 1; i < rows->len; i++)
        list_read(rows->items[i], place_of(trial), read_later);
    return part;
}

/* Whether each variable that the example reads comes from the same statement as when it ran alone.
 */
static bool reads_its_own(const struct tn_case *session, const struct tn_trial *trial)
{
    struct tn_strvec names = {0};
    bool same = true;
    list_read(trial, SIZE_MAX, &names);
    TN_EACH (char *, name, &names) {
        const struct tn_statement *own =
            tn_case_binding(trial->test, trial->test->statements.len - 1, *name);
        const struct tn_statement *found =
            tn_case_binding(session, session->statements.len - 1, *name);
        same &= found && found->place == own->place;
    }
    tn_strvec_release(&names);
    return same;
}

bool tn_session_is_sound(const struct tn_trials *rows)
{
    struct tn_case *session = tn_case_new();
    bool is_sound = true;
    for (size_t i = 0; is_sound && i < rows->len; i++) {
        struct tn_strvec read_later = {0};
        struct tn_case *part = tn_session_part(rows, i, &read_later);
        TN_EACH (const struct tn_statement, statement, &part->statements)
            add_copy(session, statement);
        is_sound = reads_its_own(session, rows->items[i]);
        tn_strvec_release(&read_later);
        tn_case_free(part);
    }
    tn_case_free(session);
    return is_sound;
}
