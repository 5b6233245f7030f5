#include "differential/form_text.h"

#include "base/text.h"
#include "differential/names.h"
#include "target/words.h"

char *tn_operation_parameters(const struct tn_operation *operation)
{
    struct tn_buf text = {0};
    for (size_t i = 0; i < operation->argument_count; i++)
        tn_buf_printf(&text, "%s%s", i ? ", " : "", operation->arguments[i].name);
    return tn_buf_detach(&text);
}

static bool is_array(const struct tn_operation *operation, const char *text)
{
    for (size_t i = 0; i < operation->argument_count; i++)
        if (tn_equal(text, operation->arguments[i].name))
            return true;
    return false;
}

/* False unless the expression is one call of the API, with an array first, and nothing else. */
static bool split_call(const struct tn_adapter *adapter, struct tn_strvec *arguments)
{
    const char *open = tn_after_prefix(adapter->expression, adapter->api), *at = open;
    if (!open || *open != '(')
        return false;
    for (int depth = 0; *at && (depth > 0 || at == open);) {
        depth += (*at == '(') - (*at == ')');
        at = strchr("'\"", *at) ? tn_skip_string(at) : at + 1;
    }
    if (!*at)
        tn_split_items(open, arguments);
    return arguments->len > 0;
}

/* The call's arguments that a placeholder stands for; NULL if it is no such placeholder. */
static char *arguments_named(const struct tn_adapter *adapter, const char *word)
{
    struct tn_strvec all = {0}, chosen = {0};
    bool known =
        split_call(adapter, &all) && tn_has_any_word(word, "arguments first rest arrays others");
    if (known && tn_has_any_word(word, "first rest"))
        known = is_array(adapter->operation, all.items[0]);
    for (size_t i = 0; known && i < all.len; i++) {
        bool array = is_array(adapter->operation, all.items[i]);
        if (tn_equal(word, "arguments") || tn_equal(word, i ? "rest" : "first") ||
            tn_equal(word, array ? "arrays" : "others"))
            tn_strvec_push(&chosen, all.items[i]);
    }
    char *text = known ? tn_strvec_join(&chosen, ", ") : NULL;
    tn_strvec_release(&all);
    tn_strvec_release(&chosen);
    return text;
}

static char *value_of(const struct tn_api_call *call, const char *word)
{
    const struct tn_adapter *adapter = call->adapter;
    const struct tn_argument *argument = &adapter->operation->arguments[call->wrt];
    bool symmetric = argument->structure == TN_STRUCTURE_SYMMETRIC ||
                     argument->structure == TN_STRUCTURE_POSITIVE_DEFINITE;
    const char *const plain[][2] = {
        {"plain", adapter->expression},
        {"api", adapter->api},
        {"name", tn_last_name(adapter->api)},
        {"x", argument->name},
        {"waves", symmetric ? "symmetric_waves" : "waves"},
        {"spelled",
         tn_yaml_str(call->form->operations, adapter->operation->name, call->class_path)},
    };
    for (size_t i = 0; i < TN_COUNT(plain); i++)
        if (tn_equal(word, plain[i][0]))
            return tn_strdup(plain[i][1]);
    if (tn_equal(word, "order"))
        return tn_format("%d", call->form->order);
    if (!tn_equal(word, "parameters") && !tn_equal(word, "moved"))
        return arguments_named(adapter, word);
    char *text = tn_operation_parameters(adapter->operation);
    char *moved = tn_format("%s + t * direction", argument->name);
    if (tn_equal(word, "moved"))
        tn_substitute_name(&text, argument->name, moved);
    free(moved);
    return text;
}

char *tn_form_text(const struct tn_api_call *call, const char *template)
{
    struct tn_buf text = {0};
    for (const char *at = template; *at;) {
        size_t plain = strcspn(at, "$");
        tn_buf_add(&text, at, plain);
        at += plain;
        if (!*at)
            break;
        bool braced = at[1] == '{';
        size_t len = strspn(at + 1 + braced, TN_NAME_CHARACTERS);
        char *word = tn_strndup(at + 1 + braced, len), *value = value_of(call, word);
        free(word);
        if (!value) {
            tn_buf_release(&text);
            return NULL;
        }
        tn_buf_puts(&text, value);
        free(value);
        at += 1 + braced + len;
        at += braced && *at == '}';
    }
    return tn_buf_detach(&text);
}

static bool is_in_scope(const struct tn_api_call *call)
{
    const struct tn_argument *argument = &call->adapter->operation->arguments[call->wrt];
    bool array = !tn_equal(argument->shape, "");
    bool free_to_move = array && argument->structure == TN_STRUCTURE_ANY && !argument->fixed_dtype;
    bool continuous = !argument->domain.whole && !argument->fixed_dtype;
    switch (call->form->each) {
    case TN_EACH_ARRAY:
        return array;
    case TN_EACH_FREE:
        return free_to_move;
    case TN_EACH_LATER:
        return free_to_move && call->wrt > 0;
    case TN_EACH_CONTINUOUS:
        return continuous;
    case TN_EACH_FIRST:
        return continuous && call->wrt == 0;
    default:
        return call->wrt == 0;
    }
}

static bool is_in_namespace(const struct tn_api_call *call)
{
    const char *api = call->adapter->api;
    TN_YAML_EACH (space, call->form->namespaces) {
        const char *rest = space->text ? tn_after_prefix(api, space->text) : NULL;
        if (rest && rest + 1 == tn_last_name(api))
            return true;
    }
    return !call->form->namespaces;
}

bool tn_form_fits(const struct tn_api_call *call)
{
    const struct tn_adapter *adapter = call->adapter;
    const struct tn_call_form *form = call->form;
    if (call->wrt >= adapter->operation->argument_count || !is_in_scope(call) ||
        !is_in_namespace(call) || (form->order && !adapter->library->gradient))
        return false;
    /* A canonical form says that the result has a free sign or order, which only a loss lacks. */
    bool transformed = form->order || !tn_equal(form->against, "return $plain");
    if (adapter->canonical && transformed && !tn_equal(adapter->operation->family, "loss"))
        return false;
    char *text = tn_form_text(call, form->run);
    bool fits = text != NULL;
    free(text);
    return fits;
}
