/* The top of the test file: imports, helpers, and the fixture that keeps tests apart. */
#include "write/trial.h"

#include "cases/generate/scope.h"
#include "suite/text/outside_guard.h"
#include "target/target.h"
#include "write/writer.h"

static bool is_import(const char *statement)
{
    return tn_starts_with(statement, "import ") || tn_starts_with(statement, "from ");
}

static void put_preamble(struct tn_buf *out, const struct tn_search *search, const char *code,
                         bool guarded)
{
    struct tn_strvec used = {0};
    struct tn_strvec imports = {0};
    struct tn_strvec own = {0};
    struct tn_buf helpers = {0};
    if (guarded)
        tn_outside_guard_imports(&search->facts->reach, &imports);
    tn_names_in_code(code, &used);
    for (size_t i = 0; i < used.len; i++) { /* it grows by what helpers use */
        const char *statement = tn_map_get(&search->scope->symbols, used.items[i]);
        if (statement && *statement && !is_import(statement))
            tn_names_in_code(statement, &used);
    }
    for (size_t i = 0; i < search->scope->symbols.len; i++) {
        const char *name = search->scope->symbols.entries[i].key;
        const char *statement = search->scope->symbols.entries[i].value;
        if (!tn_strvec_has(&used, name) || tn_equal(name, search->scope->alias))
            continue;
        if (!*statement) {
            tn_strvec_push(&own, name);
        } else if (is_import(statement)) {
            tn_strvec_push(&imports, statement);
        } else {
            tn_buf_puts(&helpers, "\n\n");
            tn_put_indented(&helpers, statement, 0);
        }
    }
    tn_target_put_imports(out, search->spec.target, &imports, &own,
                          tn_strvec_has(&used, search->scope->alias) ? search->scope->alias : NULL);
    tn_buf_puts(out, tn_buf_str(&helpers));
    tn_buf_release(&helpers);
    tn_strvec_release(&used);
    tn_strvec_release(&imports);
    tn_strvec_release(&own);
}

void tn_put_preamble(struct tn_buf *out, const struct tn_search *search, const char *code)
{
    put_preamble(out, search, code, false);
}

static void put_saved_globals(struct tn_buf *out, const struct tn_search *search)
{
    const struct tn_map *rebound = &search->source->rebound;
    for (size_t i = 0; i < rebound->len; i++) {
        const char *name = rebound->entries[i].key;
        bool copied = tn_equal(rebound->entries[i].value, "copy");
        char *line = tn_format("monkeypatch.setattr(%s, \"%s\", %s.%s%s)", search->scope->alias,
                               name, search->scope->alias, name, copied ? ".copy()" : "");
        tn_put_wrapped(out, line, 1);
        free(line);
    }
}

static void put_restored_state(struct tn_buf *out, const struct tn_search *search, uint64_t changed)
{
    for (int restoring = 0; changed && restoring < 2; restoring++) {
        tn_buf_puts(out, restoring ? "    yield\n" : "");
        size_t index = 0;
        TN_JSON_EACH (row, search->scope->shared) {
            const char *name = tn_json_str(row, "name", "saved");
            if (!(changed >> (index++ & 63) & 1) || !tn_json_get(row, "set"))
                continue;
            char *line = restoring ? tn_replace(tn_json_str(row, "set", ""), "$self", name)
                                   : tn_format("%s = %s", name, tn_json_str(row, "get", ""));
            tn_put_wrapped(out, line, 1);
            free(line);
        }
    }
}

static void put_fixture(struct tn_buf *out, const struct tn_search *search)
{
    struct tn_buf body = {0};
    uint64_t changed = 0;
    TN_EACH (struct tn_written *, written, &search->writer->tests)
        TN_EACH (struct tn_trial *, trial, &(*written)->rows)
            changed |= (*trial)->changes_state;
    put_saved_globals(&body, search);
    bool patches = body.len > 0;
    TN_EACH (char *, statement, &search->recipes.setup)
        tn_put_indented(&body, *statement, 1);
    put_restored_state(&body, search, changed);
    if (body.len)
        tn_buf_printf(out,
                      "\n\n@pytest.fixture(autouse=True)\ndef isolated(%s):\n"
                      "    \"\"\"Start each test from the same state.\"\"\"\n%s",
                      patches ? "monkeypatch" : "", body.data);
    tn_buf_release(&body);
}

static void put_shared_fixtures(struct tn_buf *out, const struct tn_writer *writer,
                                const char *tests)
{
    TN_EACH (struct tn_fixture *const, fixture, &writer->fixtures) {
        bool is_used = false;
        TN_EACH (struct tn_written *const, written, &writer->tests)
            is_used = is_used || ((*written)->fixture == *fixture &&
                                  tn_find_word(tests, (*written)->test.name));
        if (is_used)
            tn_buf_printf(out, "\n\n%s", (*fixture)->definition);
    }
}

/* What reading the code has shown, else what running it has. NULL if no guard is needed. */
static const char *reason_to_guard(const struct tn_search *search)
{
    const char *reason = search->facts->reach.reason;
    TN_EACH (struct tn_written *, written, &search->writer->tests)
        TN_EACH (struct tn_trial *, trial, &(*written)->rows)
            if (!reason && ((*trial)->uses_files || (*trial)->litters))
                reason = "some tests make files";
    return reason;
}

void tn_search_put_header(const struct tn_search *search, const char *tests, struct tn_buf *out)
{
    struct tn_buf fixture = {0};
    struct tn_buf code = {0};
    put_fixture(&fixture, search);
    put_shared_fixtures(&fixture, search->writer, tests);
    tn_buf_puts(&code, tn_buf_str(&fixture));
    tn_buf_puts(&code, tests);
    const struct tn_target *target = search->spec.target;
    const char *reason = reason_to_guard(search);
    struct tn_buf top = {0};
    tn_buf_printf(&top, "\"\"\"Tests for %s.\"\"\"\n\n", target->module);
    put_preamble(&top, search, tn_buf_str(&code), reason != NULL);
    char *guarded =
        reason ? tn_outside_guard_add(top.data, target, &search->facts->reach, reason) : NULL;
    tn_buf_puts(out, guarded ? guarded : top.data);
    free(guarded);
    tn_buf_release(&top);
    tn_buf_puts(out, tn_buf_str(&fixture));
    tn_buf_release(&fixture);
    tn_buf_release(&code);
}
