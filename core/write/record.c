/* Chooses a trial's recorded checks from what is steady in its runs. */
#include "write/trial.h"

#include "base/quote.h"
#include "cases/generate/stock.h"

enum { MAX_CHECKS = 8, LEVELS = 7 };

/* A recorded value says nothing more once a specified check says the same. */
static bool is_specified(const struct tn_trial *trial, const struct tn_check *check)
{
    char *whole = tn_format("%s %s %s", check->left, check->relation, check->right);
    bool found = false;
    TN_EACH (const struct tn_check, other, &trial->checks)
        found |= other->specified_by &&
                 (tn_equal(other->left, check->left) || tn_equal(other->left, whole) ||
                  (strstr(other->left, "capsys.") && strstr(check->left, "capsys.")));
    free(whole);
    return found;
}

static bool has_check_below(const struct tn_checks *checks, const char *name)
{
    TN_EACH (const struct tn_check, check, checks)
        if (!tn_check_is_about_type(check) && tn_find_word(check->left, name))
            return true;
    return false;
}

/* How much one of `all` tells; 0 for one that a test should not state. `text` is the case's. */
static int worth(const struct tn_trial *trial, const struct tn_check *check, const char *text,
                 const struct tn_checks *all, bool is_typical)
{
    const struct tn_statement *last = tn_case_last(trial->test);
    const char *result = last->binds.len ? last->binds.items[0] : "";
    const char *dot = strrchr(check->left, '.');
    bool by_definition = last->value->kind == TN_NODE_NAME && tn_equal(check->relation, "is") &&
                         tn_equal(check->right, last->value->text);
    bool is_type_of_result = tn_equal(check->left, result) && tn_check_is_about_type(check);
    by_definition |= last->value->callee && last->value->callee->kind == TN_CALLABLE_CLASS &&
                     is_type_of_result && all->len > 1;
    if (by_definition || is_specified(trial, check))
        return 0;
    if (tn_strvec_has(&trial->vital, check->left))
        return 6;
    if (is_type_of_result && has_check_below(all, result))
        return 0;
    if (tn_equal(check->left, result))
        return tn_equal(check->right, "None") ? 1 : 5;
    bool is_inherited =
        tn_ends_with(check->left, ".training") && !strstr(text, "eval(") && !strstr(text, "train(");
    if (tn_check_is_about_type(check) || is_inherited ||
        (tn_ends_with(check->left, ".state_dict())") && tn_equal(check->right, "[]")))
        return 1;
    if (!dot || !tn_is_identifier(dot + 1) || tn_find_word(text, dot + 1) ||
        tn_callable_parameter(trial->subject, dot + 1) || tn_has_any_word(dot, "dtype shape"))
        return 4;
    /* What is left unset is for the typical test to say, and what is left empty for the
     * constructor's. */
    bool is_unset = tn_equal(check->right, "None") || tn_equal(check->right, "False");
    bool is_empty = tn_find_word(check->left, result) == check->left &&
                    trial->subject->kind != TN_CALLABLE_CLASS &&
                    (tn_equal(check->right, "[]") || tn_equal(check->right, "{}") ||
                     tn_equal(check->right, "set()") || tn_equal(check->right, "''"));
    return is_empty ? 1 : !is_unset ? 3 : is_typical ? 2 : 1;
}

static void pick(const struct tn_trial *trial, bool is_typical, const struct tn_checks *from,
                 size_t most, struct tn_checks *out)
{
    struct tn_buf text = {0};
    size_t counts[LEVELS] = {0};
    tn_case_put(&text, trial->test, false);
    TN_EACH (const struct tn_check, check, from)
        counts[worth(trial, check, text.data, from, is_typical)]++;
    size_t room = most;
    for (int level = LEVELS - 1; level > 0; level--) {
        counts[level] = level == 1 && room < most ? 0 : TN_MIN(counts[level], room);
        room -= counts[level];
    }
    TN_EACH (const struct tn_check, check, from) {
        int level = worth(trial, check, text.data, from, is_typical);
        if (level && counts[level]) {
            counts[level]--;
            tn_checks_add_copy(out, check);
        }
    }
    tn_buf_release(&text);
}

static bool is_repr(const struct tn_node *value)
{
    return value->kind == TN_NODE_METHOD
               ? tn_has_any_word(value->text, "__repr__ extra_repr")
               : value->kind == TN_NODE_CALL && tn_equal(value->children.items[0]->text, "repr");
}

/* What an earlier call of the target returned is checked too, if it is a plain value. */
static void pick_earlier_results(const struct tn_case *test, const struct tn_checks *before,
                                 struct tn_checks *out)
{
    TN_EACH (const struct tn_check, check, before) {
        const struct tn_statement *statement =
            tn_case_binding(test, test->statements.len - 1, check->left);
        if (statement && statement->value->callee && statement->type && statement->type->plain &&
            !is_repr(statement->value) && !tn_equal(check->right, "None") &&
            !tn_check_is_about_type(check))
            tn_checks_add_copy(out, check);
    }
}

static void add_if_shown(struct tn_checks *checks, const char *word, const char *shown,
                         const char *result)
{
    enum { LEAST_LENGTH = 2, MOST_CHECKS = 3 }; /* one character is in almost any text */
    struct tn_buf quoted = {0};
    tn_quote_python(&quoted, word);
    struct tn_check check = {quoted.data, "in", (char *)result};
    if (shown && strlen(word) >= LEAST_LENGTH && tn_find_word(shown, word) &&
        checks->len < MOST_CHECKS && !tn_checks_have(checks, &check))
        tn_checks_add_copy(checks, &check);
    tn_buf_release(&quoted);
}

/* With its parameter's name where that is shown too. */
static void add_argument_if_shown(struct tn_checks *checks, const struct tn_node *value,
                                  const char *shown, const char *result)
{
    size_t had = checks->len;
    char *named = value->slot ? tn_format("%s=%s", value->slot->name, value->text) : NULL;
    add_if_shown(checks, named ? named : "", shown, result);
    if (checks->len == had)
        add_if_shown(checks, value->text, shown, result);
    free(named);
}

/* How an object shows itself may change. That it shows its class and its arguments should not. The
 * class alone is in any repr, so that gets no check. */
static void loosen_repr(const struct tn_case *test, const cJSON *run, struct tn_checks *checks)
{
    const char *result = tn_case_last(test)->binds.items[0];
    const char *shown = tn_json_str(tn_json_get(tn_json_get(run, "after"), result), "text", NULL);
    bool is_steady = false;
    TN_EACH (const struct tn_check, check, checks)
        is_steady |= tn_equal(check->left, result) && tn_equal(check->relation, "==");
    tn_checks_release(checks);
    struct tn_nodes nodes = {0};
    tn_case_collect(test, &nodes);
    TN_EACH (struct tn_node *, node, &nodes)
        if ((*node)->kind >= TN_NODE_INT && (*node)->kind <= TN_NODE_STRING &&
            (is_steady || !tn_node_is_number(*node)))
            add_argument_if_shown(checks, *node, shown, result);
    TN_EACH (struct tn_node *, node, &nodes)
        for (size_t i = 0; !checks->len && (*node)->callee && i < (*node)->callee->parameters.len;
             i++)
            add_if_shown(checks, (*node)->callee->parameters.items[i].name, shown, result);
    TN_EACH (struct tn_node *, node, &nodes)
        if (checks->len && (*node)->callee && (*node)->callee->kind == TN_CALLABLE_CLASS)
            add_if_shown(checks, tn_callable_leaf((*node)->callee), shown, result);
    TN_VEC_RELEASE(&nodes);
}

/* A hash differs between versions of Python. An equal object's must not. */
static void compare_hashes(const struct tn_case *test, struct tn_checks *checks)
{
    const struct tn_statement *last = tn_case_last(test);
    if (last->value->kind != TN_NODE_METHOD || !last->binds.len)
        return;
    char *object = tn_node_text(last->value->children.items[0]);
    char *other = tn_format("hash(copy.deepcopy(%s))", object);
    tn_checks_release(checks);
    tn_checks_add(checks, last->binds.items[0], "==", other);
    free(other);
    free(object);
}

/* An iterator that has ended needs no bound. */
static void drop_bound(struct tn_node *value, const cJSON *run)
{
    const cJSON *result = tn_json_first(tn_json_get(run, "after"));
    const cJSON *floats = tn_json_get(tn_json_get(result, "numbers"), "value");
    const cJSON *items = floats ? floats : tn_json_get(result, "items");
    struct tn_node *inner =
        value->kind == TN_NODE_CALL && value->children.len == 2 ? value->children.items[1] : NULL;
    if (!inner || !items || cJSON_GetArraySize(items) >= TN_ITEMS_TAKEN ||
        inner->kind != TN_NODE_CALL || inner->children.len != 3 ||
        inner->children.items[2]->kind != TN_NODE_INT ||
        !tn_equal(inner->children.items[0]->text, "itertools.islice") ||
        strtol(inner->children.items[2]->text, NULL, 10) != TN_ITEMS_TAKEN)
        return;
    tn_node_become_take(inner, tn_node_copy(inner->children.items[1]));
    if (inner->kind == TN_NODE_METHOD && tn_equal(inner->text, "__iter__") &&
        inner->children.len == 1)
        tn_node_become_take(inner, tn_node_copy(inner->children.items[0]));
}

/* Where the call gives back its argument, a plain attribute that it had already is no result. */
static bool was_there_before(const struct tn_checks *before, const struct tn_checks *after,
                             const struct tn_check *check)
{
    const struct tn_check *alias = after->items;
    const char *attribute = tn_after_prefix(check->left, alias->left);
    if (!tn_equal(alias->relation, "is") || !attribute || *attribute != '.' ||
        !tn_is_identifier(attribute + 1) || check->form)
        return false;
    struct tn_check earlier = *check;
    earlier.left = tn_format("%s%s", alias->right, attribute);
    bool found = tn_checks_have(before, &earlier);
    free(earlier.left);
    return found;
}

/* Of a method's variables only its object can show that nothing has changed; of a function's, none
 * that is plain. */
static void keep_objects(const struct tn_case *test, struct tn_checks *before)
{
    const struct tn_node *call = tn_case_last(test)->value;
    for (size_t i = before->len; i-- > 0;) {
        const char *left = before->items[i].left;
        const struct tn_statement *made = tn_case_binding(test, test->statements.len, left);
        if ((made && made->type && made->type->plain) ||
            (call->kind == TN_NODE_METHOD && call->children.items[0]->kind == TN_NODE_NAME &&
             !tn_find_word(left, call->children.items[0]->text)))
            tn_checks_remove(before, i);
    }
}

/* `list(stats)` after `stats.data` says the same again. */
static void drop_repetitions(const struct tn_trial *trial, struct tn_checks *checks)
{
    enum { LEAST_LENGTH = 8 };
    for (size_t i = checks->len; i-- > 0;)
        for (size_t j = 0; j < i; j++) {
            const struct tn_check *check = &checks->items[i], *earlier = &checks->items[j];
            char *variable = tn_strndup(earlier->left, strcspn(earlier->left, ".["));
            bool repeats = tn_equal(check->right, earlier->right) &&
                           strlen(check->right) >= LEAST_LENGTH && strchr(earlier->left, '.') &&
                           strchr(check->left, '(') && tn_find_word(check->left, variable) &&
                           !tn_strvec_has(&trial->vital, check->left);
            free(variable);
            if (repeats) {
                tn_checks_remove(checks, i);
                break;
            }
        }
}

void tn_trial_record(const struct tn_search *search, struct tn_trial *trial, bool is_typical,
                     const struct tn_records *runs)
{
    struct tn_checks before = {0};
    struct tn_checks changed = {0};
    struct tn_checks chosen = {0};
    tn_checks_add_steady(&before, runs->items, runs->len, "before");
    tn_checks_add_steady(&changed, runs->items, runs->len, "after");
    for (size_t i = changed.len; i-- > 0;)
        if (tn_checks_have(&before, &changed.items[i]) ||
            (was_there_before(&before, &changed, &changed.items[i]) &&
             !tn_strvec_has(&trial->vital, changed.items[i].left)))
            tn_checks_remove(&changed, i);
    pick_earlier_results(trial->test, &before, &chosen);
    size_t earlier = chosen.len;
    pick(trial, is_typical, &changed, MAX_CHECKS, &chosen);
    /* It returned nothing and changed nothing. Unless None is its answer, the second is the news.
     */
    const struct tn_statement *last = tn_case_last(trial->test);
    bool is_none = chosen.len == earlier + 1 && last->value->kind == TN_NODE_METHOD &&
                   last->value->callee && last->value->callee->kind == TN_CALLABLE_METHOD &&
                   !search->stock->gives_values[last->value->callee->index] &&
                   tn_strvec_has(&last->binds, chosen.items[earlier].left) &&
                   tn_equal(chosen.items[earlier].right, "None") &&
                   !tn_strvec_has(&trial->vital, chosen.items[earlier].left);
    if ((chosen.len == earlier || is_none) && !trial->checks.len) {
        size_t had = chosen.len;
        keep_objects(trial->test, &before);
        pick(trial, is_typical, &before, is_none ? 2 : 3, &chosen);
        trial->changes_nothing = chosen.len > had && last->value->kind == TN_NODE_METHOD;
        if (is_none && trial->changes_nothing)
            tn_checks_remove(&chosen, earlier);
    }
    drop_repetitions(trial, &chosen);
    if (tn_case_last(trial->test)->binds.len && is_repr(tn_case_last(trial->test)->value))
        loosen_repr(trial->test, runs->items[0], &chosen);
    if (tn_ends_with(trial->subject->name, ".__hash__"))
        compare_hashes(trial->test, &chosen);
    TN_EACH (const struct tn_check, check, &trial->checks)
        tn_checks_add_copy(&chosen, check);
    tn_checks_release(&trial->checks);
    trial->checks = chosen;
    if (!trial->is_example)
        drop_bound(tn_case_last(trial->test)->value, runs->items[0]);
    tn_checks_release(&changed);
    tn_checks_release(&before);
}

void tn_trial_check_type_alone(struct tn_trial *trial)
{
    const struct tn_statement *last = tn_case_last(trial->test);
    const char *type = last->type && last->type->names.len ? last->type->names.items[0] : "";
    if (!last->binds.len || !tn_is_identifier(type))
        return;
    if (tn_equal(type, "NoneType"))
        tn_checks_add(&trial->checks, last->binds.items[0], "is", "None");
    else
        tn_checks_add(&trial->checks, last->binds.items[0],
                      tn_has_any_word(type, "bool int float str bytes list tuple dict set")
                          ? "isinstance"
                          : "type",
                      type);
}
