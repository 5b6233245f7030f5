#include "differential/match/adapt.h"

#include "base/text.h"
#include "differential/names.h"
#include "target/words.h"

#define UNKNOWN_ROLES 0.5

struct adapting {
    const struct tn_rules *rules;
    const struct tn_operation *operation;
    const struct tn_api *api;
    const char *canonical;
    struct tn_adaptation *out;
};

/* The parameter that has one of the names, else one of the same role; NULL when none has. */
static const struct tn_api_parameter *
find_parameter(const struct adapting *adapting, const char *name, const struct tn_strvec *names)
{
    const struct tn_signature *signature = &adapting->api->signature;
    TN_EACH (const struct tn_api_parameter, parameter, &signature->parameters)
        if (tn_equal(parameter->name, name))
            return parameter;
    TN_EACH (const struct tn_api_parameter, parameter, &signature->parameters)
        if (tn_strvec_has(names, parameter->name))
            return parameter;
    const char *role = tn_rules_role(adapting->rules, name);
    TN_EACH (const struct tn_api_parameter, parameter, &signature->parameters)
        if (!tn_equal(role, "tensor") &&
            tn_equal(tn_rules_role(adapting->rules, parameter->name), role))
            return parameter;
    return NULL;
}

static const struct tn_api_parameter *option_parameter(const struct adapting *adapting,
                                                       size_t index)
{
    const struct tn_operation_option *option = &adapting->operation->options[index];
    return find_parameter(adapting, option->name, &option->names);
}

static const struct tn_api_parameter *argument_parameter(const struct adapting *adapting,
                                                         size_t index)
{
    const struct tn_argument *argument = &adapting->operation->arguments[index];
    return find_parameter(adapting, argument->name, &argument->names);
}

static void put_argument(struct tn_buf *out, const struct adapting *adapting, const char *name)
{
    const char *wrap = adapting->api->space ? adapting->api->space->wrap : NULL;
    char *text = tn_replace(wrap ? wrap : "$", "$", name);
    tn_buf_puts(out, text);
    free(text);
}

/* Appends the word at `at` of a template and returns its length; 0 if the API cannot take it. */
static size_t expand_word(struct tn_buf *out, const struct adapting *adapting, const char *at,
                          bool variable)
{
    const struct tn_operation *operation = adapting->operation;
    bool by_role = *at == '@' && at[1] != ' ';
    size_t len = strspn(at + by_role, TN_NAME_CHARACTERS);
    char *word = tn_strndup(at + by_role, len);
    size_t used = 0;
    for (size_t i = 0; by_role && i < operation->option_count; i++) {
        const struct tn_api_parameter *parameter = option_parameter(adapting, i);
        const struct tn_signature *signature = &adapting->api->signature;
        if (tn_equal(word, operation->options[i].name) &&
            (parameter || !signature->known || signature->variadic)) {
            tn_buf_printf(out, "%s=%s", parameter ? parameter->name : word, word);
            used = len + 1;
        }
    }
    for (size_t i = 0; !by_role && variable && at[len] != '=' && i < operation->argument_count;
         i++) {
        if (tn_equal(word, operation->arguments[i].name)) {
            put_argument(out, adapting, word);
            used = len;
        }
    }
    if (!by_role && used == 0) {
        used = TN_MAX(len, 1);
        tn_buf_add(out, at, used);
    }
    free(word);
    return used;
}

/* In a template `$` is the API, and `@axis` passes that option under the API's name for it. */
static void add_way(const struct adapting *adapting, const char *template)
{
    struct tn_buf text = {0};
    size_t used = 1;
    for (const char *at = template; used > 0 && *at; at += used) {
        used = 1;
        if (*at == '$')
            tn_buf_puts(&text, adapting->api->path);
        else
            used = expand_word(&text, adapting, at, at == template || !strchr(".'\"", at[-1]));
    }
    TN_EACH (const struct tn_adapter, way, &adapting->out->ways)
        used = tn_equal(way->expression, text.data) ? 0 : used;
    if (used > 0 && text.len > 0) {
        struct tn_adapter way = {adapting->api->library,         adapting->operation,
                                 tn_strdup(adapting->api->path), tn_strdup(adapting->api->module),
                                 tn_buf_detach(&text),           tn_strdup(adapting->canonical)};
        for (size_t i = 0; i < adapting->operation->option_count; i++)
            if (!tn_code_reads(way.expression, adapting->operation->options[i].name))
                way.fixed_options |= 1u << i;
        TN_PUSH(&adapting->out->ways, way);
    }
    tn_buf_release(&text);
}

struct binding {
    bool by_role;        /* arrays go to the parameters that are named like them */
    bool plain_numbers;  /* arguments that are single numbers are passed as Python's */
    const char **values; /* for each parameter, or NULL */
    struct tn_strvec texts;
};

static const char *argument_text(struct binding *binding, const struct tn_argument *argument)
{
    if (!binding->plain_numbers || !tn_equal(argument->shape, ""))
        return argument->name;
    tn_strvec_pushf(&binding->texts, "array(%s).item()", argument->name);
    return binding->texts.items[binding->texts.len - 1];
}

static bool is_plumbing(const struct adapting *adapting, const struct tn_api_parameter *parameter)
{
    return tn_equal(tn_rules_role(adapting->rules, parameter->name), "plumbing");
}

/* Gives each option and array a parameter. Returns the number of arrays that found none. */
static size_t bind(const struct adapting *adapting, struct binding *binding)
{
    const struct tn_operation *operation = adapting->operation;
    const struct tn_api_parameter *parameters = adapting->api->signature.parameters.items;
    bool bound[TN_MAX_ARGUMENTS] = {0};
    for (size_t i = 0; binding->by_role && i < operation->argument_count; i++) {
        const struct tn_api_parameter *parameter = argument_parameter(adapting, i);
        bound[i] = parameter && !binding->values[parameter - parameters];
        if (bound[i])
            binding->values[parameter - parameters] =
                argument_text(binding, &operation->arguments[i]);
    }
    for (size_t i = 0; i < operation->option_count; i++) {
        const struct tn_api_parameter *parameter = option_parameter(adapting, i);
        if (parameter && !binding->values[parameter - parameters])
            binding->values[parameter - parameters] = operation->options[i].name;
    }
    size_t left = 0, at = 0, count = adapting->api->signature.parameters.len;
    for (size_t i = 0; i < operation->argument_count; i++) {
        while (at < count && (binding->values[at] || is_plumbing(adapting, &parameters[at]) ||
                              (parameters[at].optional && !parameters[at].by_position)))
            at++;
        if (!bound[i] && at < count)
            binding->values[at] = argument_text(binding, &operation->arguments[i]);
        else
            left += !bound[i];
    }
    return left;
}

static bool is_option(const struct tn_operation *operation, const char *value)
{
    for (size_t i = 0; i < operation->option_count; i++)
        if (value == operation->options[i].name)
            return true;
    return false;
}

/* Arrays go by position for as long as they can. Returns a required parameter with no value. */
static const char *put_call(struct tn_buf *out, const struct adapting *adapting,
                            const struct binding *binding)
{
    const struct tn_signature *signature = &adapting->api->signature;
    bool positional = true;
    tn_buf_puts(out, "$(");
    for (size_t i = 0; i < signature->parameters.len; i++) {
        const struct tn_api_parameter *parameter = &signature->parameters.items[i];
        const char *value = binding->values[i];
        /* Docstrings often leave out the default of `out`. */
        bool needed = !parameter->optional && !is_plumbing(adapting, parameter);
        if (!value && needed && !(value = tn_rules_filler(adapting->rules, parameter->name)))
            return parameter->name;
        bool named =
            parameter->optional && parameter->by_keyword && is_option(adapting->operation, value);
        positional &= value && parameter->by_position && !named;
        if (value)
            tn_buf_printf(out, "%s%s%s%s", out->len > 2 ? ", " : "",
                          positional ? "" : parameter->name, positional ? "" : "=", value);
    }
    tn_buf_putc(out, ')');
    return NULL;
}

static void derive_from_signature(const struct adapting *adapting, bool by_role, bool plain_numbers)
{
    struct binding binding = {by_role, plain_numbers,
                              tn_alloc(adapting->api->signature.parameters.len, sizeof(char *))};
    struct tn_buf template = {0};
    size_t left = bind(adapting, &binding);
    const char *missing = put_call(&template, adapting, &binding);
    if (left == 0 && !missing)
        add_way(adapting, template.data);
    else if (!adapting->out->obstacle)
        adapting->out->obstacle = missing ? tn_format("it needs a value for %s", missing)
                                          : tn_format("it takes fewer than %zu arrays",
                                                      adapting->operation->argument_count);
    tn_buf_release(&template);
    tn_strvec_release(&binding.texts);
    free(binding.values);
}

enum option_style { OPTIONS_BY_NAME, OPTIONS_BY_POSITION, OPTIONS_LEFT_OUT };

static void derive_blindly(const struct adapting *adapting, enum option_style style)
{
    const struct tn_operation *operation = adapting->operation;
    struct tn_strvec values = {0};
    for (size_t i = 0; i < operation->argument_count; i++)
        tn_strvec_push(&values, operation->arguments[i].name);
    for (size_t i = 0; style != OPTIONS_LEFT_OUT && i < operation->option_count; i++)
        tn_strvec_pushf(&values, "%s%s", style == OPTIONS_BY_NAME ? "@" : "",
                        operation->options[i].name);
    char *list = tn_strvec_join(&values, ", "), *template = tn_format("$(%s)", list);
    add_way(adapting, template);
    free(template);
    free(list);
    tn_strvec_release(&values);
}

/* A docstring shows one overload of several, and some APIs want their axes in a tuple. */
static void derive_with_axis(const struct adapting *adapting)
{
    const struct tn_operation *operation = adapting->operation;
    if (operation->argument_count != 1 || operation->option_count != 1 ||
        !tn_equal(operation->options[0].name, "axis"))
        return;
    const struct tn_api_parameter *parameter = option_parameter(adapting, 0);
    const char *x = operation->arguments[0].name;
    char *template = NULL;
    if (!parameter)
        template = tn_format("$(%s, axis)", x);
    else if (!parameter->optional && tn_equal(parameter->name, "axes"))
        template = tn_format("$(%s, (axis %% %s.ndim,))", x, x);
    if (template)
        add_way(adapting, template);
    free(template);
}

static void derive(const struct adapting *adapting)
{
    const struct tn_signature *signature = &adapting->api->signature;
    bool open = !signature->known || signature->variadic;
    if (open && signature->parameters.len <= 1)
        derive_blindly(adapting, OPTIONS_BY_NAME);
    for (int plain_numbers = 0; signature->known && plain_numbers < 2; plain_numbers++) {
        derive_from_signature(adapting, true, plain_numbers);
        derive_from_signature(adapting, false, plain_numbers);
    }
    size_t given = adapting->operation->argument_count + adapting->operation->option_count;
    if (!signature->known ||
        (adapting->out->ways.len == 0 && (open || tn_signature_required(signature) == given)))
        derive_blindly(adapting, OPTIONS_BY_POSITION);
    if (open)
        derive_blindly(adapting, OPTIONS_LEFT_OUT);
    derive_with_axis(adapting);
}

static void follow(const struct adapting *adapting, const char *template)
{
    if (tn_equal(template, "derived"))
        derive(adapting);
    else
        add_way(adapting, template);
}

static double role_overlap(const struct adapting *adapting)
{
    const struct tn_operation *operation = adapting->operation;
    const struct tn_signature *signature = &adapting->api->signature;
    size_t wanted = operation->argument_count + operation->option_count;
    if (!signature->known || wanted == 0 || (signature->variadic && signature->parameters.len <= 1))
        return UNKNOWN_ROLES;
    size_t found = 0;
    for (size_t i = 0; i < operation->argument_count; i++)
        found += argument_parameter(adapting, i) ||
                 (i < signature->parameters.len &&
                  tn_equal(tn_rules_role(adapting->rules, signature->parameters.items[i].name),
                           "tensor"));
    for (size_t i = 0; i < operation->option_count; i++)
        found += option_parameter(adapting, i) != NULL;
    return (double)found / (double)TN_MAX(wanted, tn_signature_required(signature));
}

void tn_adapt(const struct tn_rules *rules, const struct tn_operation *operation,
              const struct tn_api *api, struct tn_adaptation *out)
{
    struct tn_recipe recipe = tn_rules_recipe(rules, operation, api);
    struct adapting adapting = {rules, operation, api, recipe.canonical, out};
    *out = (struct tn_adaptation){.named = recipe.named && !recipe.refusal};
    out->roles = out->named ? 1 : role_overlap(&adapting);
    if (recipe.refusal) {
        out->obstacle = tn_strdup(recipe.refusal);
        return;
    }
    if (!recipe.templates)
        derive(&adapting);
    else if (recipe.templates->kind == TN_YAML_SCALAR)
        follow(&adapting, recipe.templates->text);
    TN_YAML_EACH (template, recipe.templates)
        follow(&adapting, template->text);
    if (out->ways.len > 0 || !out->obstacle)
        tn_set_string(&out->obstacle,
                      out->ways.len > 0 ? NULL : "it lacks a parameter that the call needs");
}

void tn_adaptation_release(struct tn_adaptation *adaptation)
{
    TN_EACH (struct tn_adapter, way, &adaptation->ways)
        tn_adapter_release(way);
    TN_VEC_RELEASE(&adaptation->ways);
    free(adaptation->obstacle);
    adaptation->obstacle = NULL;
}
