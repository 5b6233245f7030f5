#include "cases/model/case.h"

#include "base/hash.h"
#include "target/words.h"

#include <ctype.h>

struct tn_case *tn_case_new(void)
{
    struct tn_case *test = TN_NEW(struct tn_case);
    test->size = 2;
    test->rank = 2;
    return test;
}

struct tn_case *tn_case_read(const cJSON *statements, const struct tn_facts *facts)
{
    static const struct tn_map nothing;
    struct tn_case *test = tn_case_new();
    TN_JSON_EACH (json, statements) {
        const char *kind = tn_json_str(json, "kind", "");
        struct tn_statement statement = {
            .kind = tn_equal(kind, "plain")   ? TN_STATEMENT_PLAIN
                    : tn_equal(kind, "enter") ? TN_STATEMENT_ENTER
                                              : TN_STATEMENT_ASSIGN,
            .value = tn_node_read(tn_json_get(json, "value"), facts),
            .example = (size_t)tn_json_int(json, "example", 0),
        };
        tn_json_strings(tn_json_get(json, "binds"), &statement.binds);
        if (statement.kind != TN_STATEMENT_PLAIN && statement.binds.len == 0)
            tn_strvec_push_take(&statement.binds, tn_case_fresh_name(test, "result_1", &nothing));
        TN_PUSH(&test->statements, statement);
    }
    return test;
}

static struct tn_statement copy_statement(const struct tn_statement *from)
{
    struct tn_statement copy = {from->kind,    tn_node_copy(from->value),   .type = from->type,
                                from->example, tn_strdup(from->annotation), from->place};
    TN_EACH (char *, name, &from->binds)
        tn_strvec_push(&copy.binds, *name);
    return copy;
}

struct tn_case *tn_case_copy(const struct tn_case *from)
{
    struct tn_case *copy = TN_NEW(struct tn_case);
    *copy = (struct tn_case){.size = from->size, from->rank, from->shared, from->shared_hash};
    TN_EACH (struct tn_statement, statement, &from->statements)
        TN_PUSH(&copy->statements, copy_statement(statement));
    return copy;
}

void tn_case_free(struct tn_case *test)
{
    if (!test)
        return;
    tn_case_truncate(test, 0);
    TN_VEC_RELEASE(&test->statements);
    free(test);
}

void tn_cases_release(struct tn_cases *cases)
{
    TN_EACH (struct tn_case *, test, cases)
        tn_case_free(*test);
    TN_VEC_RELEASE(cases);
}

struct tn_statement *tn_case_last(const struct tn_case *test)
{
    TN_ASSERT(test->statements.len > 0);
    return &test->statements.items[test->statements.len - 1];
}

void tn_case_insert_take(struct tn_case *test, size_t index, enum tn_statement_kind kind,
                         const char *name, struct tn_node *value)
{
    struct tn_statement statement = {kind, value};
    if (name)
        tn_strvec_push(&statement.binds, name);
    TN_PUSH(&test->statements, statement);
    struct tn_statement *items = test->statements.items;
    memmove(items + index + 1, items + index, (test->statements.len - 1 - index) * sizeof *items);
    items[index] = statement;
}

void tn_case_remove(struct tn_case *test, size_t index)
{
    struct tn_statement *statement = &test->statements.items[index];
    tn_node_free(statement->value);
    tn_strvec_release(&statement->binds);
    free(statement->annotation);
    TN_REMOVE(&test->statements, index);
}

bool tn_case_remove_unused(struct tn_case *test, size_t index)
{
    TN_EACH (char *, name, &test->statements.items[index].binds)
        if (tn_case_used_after(test, index, *name))
            return false;
    if (test->statements.len > 1)
        tn_case_remove(test, index);
    return true;
}

void tn_case_truncate(struct tn_case *test, size_t count)
{
    while (test->statements.len > count)
        tn_case_remove(test, test->statements.len - 1);
}

const struct tn_statement *tn_case_binding(const struct tn_case *test, size_t index,
                                           const char *name)
{
    while (index-- > 0)
        if (tn_strvec_has(&test->statements.items[index].binds, name))
            return &test->statements.items[index];
    return NULL;
}

bool tn_case_used_after(const struct tn_case *test, size_t index, const char *name)
{
    for (size_t i = index + 1; i < test->statements.len; i++) {
        if (tn_node_uses(test->statements.items[i].value, name))
            return true;
        if (tn_strvec_has(&test->statements.items[i].binds, name))
            break;
    }
    return false;
}

void tn_case_rename(struct tn_case *test, const char *from, const char *to)
{
    char *old = tn_strdup(from);
    TN_EACH (struct tn_statement, statement, &test->statements) {
        tn_node_rename(statement->value, old, to);
        TN_EACH (char *, name, &statement->binds)
            if (tn_equal(*name, old))
                tn_set_string(name, to);
    }
    free(old);
}

char *tn_case_fresh_name(const struct tn_case *test, const char *wanted, const struct tn_map *taken)
{
    static const char reserved[] =
        "and as class def del from global import in is lambda not or pass try with self cls id "
        "assert async await break continue elif else except finally for if nonlocal raise return "
        "while yield abs all any bool bytes callable dict dir float getattr hash int isinstance "
        "iter len list "
        "filter format input map property sorted zip "
        "max min next object print range repr set slice str sum tuple type capsys pytest";
    size_t len = strlen(wanted);
    if (len > 2 && wanted[len - 2] == '_' && isdigit((unsigned char)wanted[len - 1]))
        len -= 2;
    char *name = tn_strdup(wanted);
    for (int number = 2;; number++) {
        bool clashes = tn_map_has(taken, name) || tn_find_word(reserved, name);
        if (!clashes && !tn_case_binding(test, test->statements.len, name))
            return name;
        free(name);
        name = clashes && number == 2 ? tn_format("the_%.*s", (int)len, wanted)
                                      : tn_format("%.*s_%d", (int)len, wanted, number);
    }
}

static bool touches(const struct tn_statement *statement, const struct tn_strvec *names)
{
    TN_EACH (char *, name, names)
        if (tn_strvec_has(&statement->binds, *name) || tn_node_uses(statement->value, *name))
            return true;
    return false;
}

static void note_variables(const struct tn_case *test, const struct tn_node *value,
                           struct tn_strvec *names)
{
    TN_EACH (struct tn_statement, statement, &test->statements)
        TN_EACH (char *, name, &statement->binds)
            if (tn_node_uses(value, *name))
                tn_strvec_push_unique(names, *name);
}

/* What was made from a variable, or together with it, may share its state. */
static void note_kin(const struct tn_case *test, size_t count, struct tn_strvec *names)
{
    for (size_t known = 0; known < names->len;) {
        known = names->len;
        for (size_t i = 0; i < count; i++) {
            const struct tn_statement *statement = &test->statements.items[i];
            if (!touches(statement, names))
                continue;
            note_variables(test, statement->value, names);
            TN_EACH (char *, name, &statement->binds)
                tn_strvec_push_unique(names, *name);
        }
    }
}

struct tn_case *tn_case_slice(const struct tn_case *test, size_t count, const struct tn_node *value,
                              bool faithful)
{
    struct tn_case *slice = tn_case_new();
    struct tn_strvec names = {0};
    tn_case_insert_take(slice, 0, TN_STATEMENT_ASSIGN, "", tn_node_copy(value));
    note_variables(test, value, &names);
    if (faithful)
        note_kin(test, count, &names);
    while (names.len && count-- > 0) {
        const struct tn_statement *statement = &test->statements.items[count];
        if (!touches(statement, &names))
            continue;
        note_variables(test, statement->value, &names);
        tn_case_insert_take(slice, 0, statement->kind, NULL, NULL);
        slice->statements.items[0] = copy_statement(statement);
    }
    slice->size = test->size;
    slice->rank = test->rank;
    tn_strvec_release(&names);
    return slice;
}

/* Whether it may do more than make a value. */
static bool acts(const struct tn_case *test, const struct tn_node *node)
{
    if (tn_node_is_call(node)) {
        if (node->callee && node->callee->kind != TN_CALLABLE_CLASS)
            return true;
        struct tn_strvec names = {0};
        note_variables(test, node, &names);
        size_t count = names.len;
        tn_strvec_release(&names);
        return count > 0 || strstr(node->children.items[0]->text, "set_") ||
               strstr(node->children.items[0]->text, "_file");
    }
    return node->kind == TN_NODE_FORM;
}

void tn_case_prune(struct tn_case *test)
{
    for (size_t i = test->statements.len; i-- > 0;) {
        const struct tn_statement *statement = &test->statements.items[i];
        bool idle = statement->kind == TN_STATEMENT_ASSIGN
                        ? !acts(test, statement->value) &&
                              !tn_case_used_after(test, i, statement->binds.items[0])
                        : tn_equal(statement->value->text, "pass");
        if (i + 1 < test->statements.len && idle)
            tn_case_remove(test, i);
    }
}

uint64_t tn_case_hash_start(const struct tn_case *test, size_t count)
{
    struct tn_buf text = {0};
    for (size_t i = 0; i < count; i++)
        tn_node_put(&text, test->statements.items[i].value, false);
    uint64_t hash = tn_hash_text(tn_buf_str(&text));
    tn_buf_release(&text);
    return hash;
}

void tn_case_mark_shared(struct tn_case *test, size_t count)
{
    test->shared = count;
    test->shared_hash = tn_case_hash_start(test, count);
}

size_t tn_case_shared(const struct tn_case *test)
{
    bool stands = test->shared && test->shared < test->statements.len &&
                  tn_case_hash_start(test, test->shared) == test->shared_hash;
    return stands ? test->shared : 0;
}

void tn_case_collect(const struct tn_case *test, struct tn_nodes *out)
{
    TN_EACH (struct tn_statement, statement, &test->statements)
        tn_node_collect(statement->value, out);
}

int tn_case_weight(const struct tn_case *test)
{
    int weight = 0;
    TN_EACH (struct tn_statement, statement, &test->statements)
        weight +=
            (statement->kind == TN_STATEMENT_ASSIGN ? 2 : 8) + tn_node_weight(statement->value);
    return weight;
}

bool tn_node_compares_with_itself(const struct tn_node *call)
{
    if (call->kind != TN_NODE_METHOD || call->children.len != 2 ||
        !tn_has_any_word(call->text, "__eq__ __ne__ __lt__ __le__ __gt__ __ge__"))
        return false;
    const struct tn_node *left = call->children.items[0], *right = call->children.items[1];
    return left->kind == TN_NODE_NAME && right->kind == TN_NODE_NAME &&
           tn_equal(left->text, right->text);
}

/* A method that gave something, and not its own object. */
static bool is_question(const struct tn_case *test, size_t index)
{
    const struct tn_statement *statement = &test->statements.items[index];
    const struct tn_node *call = statement->value;
    const struct tn_statement *object =
        call->kind == TN_NODE_METHOD ? tn_case_binding(test, index, call->children.items[0]->text)
                                     : NULL;
    return object && statement->type && statement->type != object->type && index >= test->shared &&
           !tn_strvec_has(&statement->type->names, "NoneType") &&
           !tn_has_any_word(call->text, "__call__ __next__ pop popitem setdefault step");
}

int tn_case_detours(const struct tn_case *test)
{
    size_t count = test->statements.len - 1;
    struct tn_strvec names = {0};
    int detours = tn_node_compares_with_itself(tn_case_last(test)->value);
    note_variables(test, tn_case_last(test)->value, &names);
    note_kin(test, count, &names);
    for (size_t i = 0; i < count; i++) {
        const struct tn_statement *statement = &test->statements.items[i];
        const struct tn_callable *callee = statement->value->callee;
        bool only_looks =
            callee && statement->binds.len &&
            !tn_case_used_after(test, i, statement->binds.items[0]) &&
            (callee->kind == TN_CALLABLE_PROPERTY || is_question(test, i) ||
             tn_has_any_word(callee->name, "__repr__ __str__ __len__ __hash__ __eq__ extra_repr"));
        detours += callee && (only_looks || (callee == tn_case_last(test)->value->callee
                                                 ? callee->kind == TN_CALLABLE_FUNCTION
                                                 : !touches(statement, &names)));
    }
    tn_strvec_release(&names);
    return detours;
}

static bool names_private(const struct tn_node *node)
{
    if (node->keyword && node->keyword[0] == '_' && isalpha((unsigned char)node->keyword[1]))
        return true;
    if (node->kind == TN_NODE_NAME || node->kind == TN_NODE_METHOD)
        for (const char *at = node->text; at; at = strchr(at + 1, '.')) {
            const char *part = at + (*at == '.');
            if (part[0] == '_' && (!tn_ends_with(part, "__") || tn_is_hook_of_pickle(part)))
                return true;
            if (!*at)
                break;
        }
    TN_EACH (struct tn_node *, child, &node->children)
        if (names_private(*child))
            return true;
    return false;
}

bool tn_case_is_private(const struct tn_case *test)
{
    TN_EACH (struct tn_statement, statement, &test->statements)
        if (names_private(statement->value))
            return true;
    return false;
}

const struct tn_callable *tn_case_subject(const struct tn_case *test)
{
    const struct tn_callable *found = NULL;
    for (size_t i = test->statements.len; !found && i-- > 0;) {
        struct tn_nodes nodes = {0};
        tn_node_collect(test->statements.items[i].value, &nodes);
        for (size_t j = 0; !found && j < nodes.len; j++)
            if (nodes.items[j]->callee && nodes.items[j]->callee->line)
                found = nodes.items[j]->callee;
        TN_VEC_RELEASE(&nodes);
    }
    return found;
}

void tn_statement_put(struct tn_buf *out, const struct tn_statement *statement, bool named,
                      bool guarded)
{
    if (statement->kind == TN_STATEMENT_ENTER)
        tn_buf_puts(out, "with ");
    if (statement->kind == TN_STATEMENT_ASSIGN && named && statement->annotation && !guarded)
        tn_buf_printf(out, "%s: %s = ", statement->binds.items[0], statement->annotation);
    else if (statement->kind == TN_STATEMENT_ASSIGN && named)
        tn_buf_printf(out, "%s = ", statement->binds.items[0]);
    tn_node_put(out, statement->value, guarded);
    if (statement->kind == TN_STATEMENT_ENTER)
        tn_buf_printf(out, named ? " as %s:" : ":", statement->binds.items[0]);
}

void tn_put_indented(struct tn_buf *out, const char *lines, size_t depth)
{
    struct tn_span line;
    while (tn_next_line(&lines, &line)) {
        tn_buf_repeat(out, "    ", line.len ? depth : 0);
        tn_buf_add(out, line.data, line.len);
        tn_buf_putc(out, '\n');
    }
}

void tn_case_put(struct tn_buf *out, const struct tn_case *test, bool careful)
{
    struct tn_buf text = {0};
    size_t depth = 0;
    TN_EACH (struct tn_statement, statement, &test->statements) {
        tn_buf_clear(&text);
        if (careful && statement == tn_case_last(test))
            tn_buf_puts(&text, "_tenon_before()\n");
        tn_statement_put(&text, statement, true, true);
        tn_put_indented(out, tn_buf_str(&text), depth);
        depth += statement->kind == TN_STATEMENT_ENTER;
    }
    if (tn_case_last(test)->kind == TN_STATEMENT_ENTER)
        tn_put_indented(out, "pass", depth);
    tn_buf_release(&text);
}

size_t tn_case_statement_at(const struct tn_case *test, int line)
{
    size_t index = 0;
    for (; index + 1 < test->statements.len; index++) {
        const struct tn_statement *statement = &test->statements.items[index];
        if (statement->kind == TN_STATEMENT_PLAIN) {
            char *text = tn_node_text(statement->value);
            for (const char *at = text; (at = strchr(at, '\n')); at++)
                line--;
            free(text);
        }
        if (--line <= 0)
            break;
    }
    return index;
}
