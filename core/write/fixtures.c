/* The set-up that tests share (share.c), as a pytest fixture. */
#include "write/print.h"

#include "write/writer.h"

enum { LEAST_USERS = 3 };

static void put_start(struct tn_buf *out, const struct tn_case *test, size_t count, size_t depth)
{
    for (size_t i = 0; i < count; i++) {
        struct tn_buf line = {0};
        tn_statement_put(&line, &test->statements.items[i], i == 0, false);
        tn_put_wrapped(out, line.data, depth);
        tn_buf_release(&line);
    }
}

/* Only the object itself can be handed to the test, and what is printed meanwhile is not seen. */
static bool can_give_up_start(const struct tn_trial *trial)
{
    const struct tn_case *test = trial->test;
    if (!test->shared || test->shared >= test->statements.len || trial->suspicion ||
        trial->is_example || test->statements.items[0].binds.len != 1)
        return false;
    for (size_t i = 0; i < test->shared; i++) {
        const struct tn_statement *statement = &test->statements.items[i];
        if (statement->kind == TN_STATEMENT_ENTER)
            return false;
        for (size_t j = 0; i && j < statement->binds.len; j++)
            if (tn_case_used_after(test, i, statement->binds.items[j]) ||
                tn_checks_mention(&trial->checks, statement->binds.items[j]))
                return false;
    }
    return !tn_checks_mention(&trial->checks, "capsys");
}

/* A case may have come by a set-up on its own. */
static void recognize_start(const struct tn_writer *writer, struct tn_case *test)
{
    for (size_t i = 0; !test->shared && i < writer->set_ups.len; i++) {
        const struct tn_case *set_up = writer->set_ups.entries[i].value;
        struct tn_buf own = {0}, shared = {0};
        put_start(&own, test, TN_MIN(test->statements.len, set_up->statements.len), 0);
        put_start(&shared, set_up, set_up->statements.len, 0);
        if (tn_equal(own.data, shared.data))
            tn_case_mark_shared(test, set_up->statements.len);
        tn_buf_release(&own);
        tn_buf_release(&shared);
    }
}

/* NULL unless every row starts so. The caller frees. */
static char *start_of(const struct tn_written *written)
{
    char *first = NULL;
    TN_EACH (struct tn_trial *const, trial, &written->rows) {
        struct tn_buf text = {0};
        if (can_give_up_start(*trial))
            put_start(&text, (*trial)->test, (*trial)->test->shared, 0);
        bool same = text.len && (!first || tn_equal(first, text.data));
        tn_set_string(&first, same ? text.data : NULL);
        tn_buf_release(&text);
        if (!same)
            break;
    }
    return first;
}

static struct tn_fixture *new_fixture(const struct tn_case *test, const char *statements)
{
    struct tn_fixture *fixture = TN_NEW(struct tn_fixture);
    struct tn_buf text = {0}, line = {0};
    const struct tn_statement *first = test->statements.items;
    tn_buf_printf(&text, "@pytest.fixture\ndef %s():\n", first->binds.items[0]);
    tn_buf_puts(&line, "return ");
    if (test->shared == 1) {
        tn_node_put(&line, first->value, false);
    } else {
        put_start(&text, test, test->shared, 1);
        tn_buf_puts(&line, first->binds.items[0]);
    }
    tn_put_wrapped(&text, line.data, 1);
    tn_buf_release(&line);
    *fixture = (struct tn_fixture){tn_strdup(first->binds.items[0]), tn_strdup(statements),
                                   tn_buf_detach(&text)};
    return fixture;
}

/* NULL if too few would use it, or another has its name. */
static const struct tn_fixture *fixture_for(struct tn_writer *writer, const struct tn_case *test,
                                            const char *statements, size_t users)
{
    TN_EACH (struct tn_fixture *, fixture, &writer->fixtures)
        if (tn_equal((*fixture)->name, test->statements.items[0].binds.items[0]))
            return tn_equal((*fixture)->statements, statements) ? *fixture : NULL;
    if (users < LEAST_USERS)
        return NULL;
    TN_PUSH(&writer->fixtures, new_fixture(test, statements));
    return writer->fixtures.items[writer->fixtures.len - 1];
}

void tn_find_fixtures(struct tn_search *search, size_t first)
{
    struct tn_writer *writer = search->writer;
    struct tn_map users = {0}; /* statements -> how many tests start so */
    char **starts = (char **)tn_alloc(writer->tests.len, sizeof(char *));
    for (size_t i = first; i < writer->tests.len; i++) {
        TN_EACH (struct tn_trial *, trial, &writer->tests.items[i]->rows)
            recognize_start(writer, (*trial)->test);
        starts[i] = start_of(writer->tests.items[i]);
        if (starts[i] && !tn_map_has(&users, starts[i]))
            tn_map_put(&users, starts[i], TN_NEW(size_t));
        if (starts[i])
            ++*(size_t *)tn_map_get(&users, starts[i]);
    }
    for (size_t i = first; i < writer->tests.len; i++) {
        struct tn_written *written = writer->tests.items[i];
        if (starts[i])
            written->fixture = fixture_for(writer, written->rows.items[0]->test, starts[i],
                                           *(size_t *)tn_map_get(&users, starts[i]));
        if (written->fixture)
            tn_written_render(search, written);
        free(starts[i]);
    }
    free((void *)starts);
    tn_map_release(&users, free);
}

void tn_fixture_free(struct tn_fixture *fixture)
{
    free(fixture->name);
    free(fixture->statements);
    free(fixture->definition);
    free(fixture);
}
