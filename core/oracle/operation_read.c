#include "oracle/operation_read.h"

#include "base/text.h"

#include <ctype.h>
#include <math.h>

static const char *const entry_keys[] = {
    "family", "form",     "aliases",  "dtypes", "arguments",   "options", "formula", "variants",
    "where",  "property", "normwise", "smooth", "accumulates", "exact",   "call",    NULL};
static const char *const forms[] = {"elementwise", "lanes", "whole", NULL};
static const char *const structures[] = {"any",        "symmetric", "positive-definite",
                                         "invertible", "lower",     "upper",
                                         "sorted",     "simplex",   NULL};

bool tn_domain_has(const struct tn_domain *domain, double value)
{
    return isfinite(value) && (domain->low_open ? value > domain->low : value >= domain->low) &&
           (domain->high_open ? value < domain->high : value <= domain->high) &&
           (!domain->whole || value == trunc(value)) && (!domain->nonzero || value != 0);
}

static bool skip_word(const char **cursor, const char *word)
{
    const char *rest = tn_after_prefix(*cursor, word);
    if (rest)
        *cursor = tn_skip_space(rest);
    return rest != NULL;
}

static bool read_bound(const char **cursor, double *out)
{
    char *end = NULL;
    *out = strtod(*cursor, &end);
    bool read = end != *cursor && !isnan(*out);
    *cursor = tn_skip_space(end);
    return read;
}

static bool parse_domain(const char *text, struct tn_domain *domain)
{
    *domain = (struct tn_domain){.low = -INFINITY, .high = INFINITY};
    text = tn_skip_space(text);
    domain->nonzero = skip_word(&text, "nonzero");
    domain->whole = skip_word(&text, "whole");
    domain->nonzero |= skip_word(&text, "nonzero");
    if (skip_word(&text, "real") || !*text)
        return !*text;
    domain->low_open = skip_word(&text, "(");
    if (!domain->low_open && !skip_word(&text, "["))
        return false;
    if (!read_bound(&text, &domain->low) || !skip_word(&text, ",") ||
        !read_bound(&text, &domain->high))
        return false;
    domain->high_open = skip_word(&text, ")");
    return (domain->high_open || skip_word(&text, "]")) && !*text && domain->low < domain->high;
}

static tn_rc read_domain(const struct tn_yaml *node, struct tn_domain *domain, struct tn_err *err)
{
    bool plain = !node || node->kind == TN_YAML_NULL;
    if (plain ? parse_domain("", domain)
              : node->kind == TN_YAML_SCALAR && parse_domain(node->text, domain))
        return TN_OK;
    tn_yaml_fail(node, err, "this is not a domain");
    return tn_err_hint(err, "write real, nonzero, \"(0, inf)\" or \"whole [0, 30]\", with quotes "
                            "around an interval");
}

static tn_rc read_choice(const struct tn_yaml *node, const char *const *choices, int *out,
                         struct tn_err *err)
{
    if (!node)
        return TN_OK;
    TN_TRY(tn_yaml_expect(node, TN_YAML_SCALAR, err));
    for (int i = 0; choices[i]; i++) {
        if (tn_yaml_key_equal(node->text, choices[i])) {
            *out = i;
            return TN_OK;
        }
    }
    struct tn_buf list = {0};
    for (int i = 0; choices[i]; i++)
        tn_buf_printf(&list, "%s%s", i ? ", " : "", choices[i]);
    tn_yaml_fail(node, err, "%s is '%s', but must be one of: %s", node->key, node->text, list.data);
    tn_buf_release(&list);
    return err->rc;
}

/* Names become Python variables. */
static tn_rc check_name(const struct tn_yaml *node, struct tn_err *err)
{
    bool valid = isalpha((unsigned char)node->key[0]);
    for (const char *c = node->key; *c; c++)
        valid &= isalnum((unsigned char)*c) || *c == '_';
    return valid ? TN_OK : tn_yaml_fail(node, err, "'%s' is not a Python name", node->key);
}

static tn_rc read_points(const struct tn_yaml *list, struct tn_argument *argument,
                         struct tn_err *err)
{
    if (list)
        TN_TRY(tn_yaml_expect(list, TN_YAML_LIST, err));
    TN_YAML_EACH (item, list) {
        double point = 0;
        if (item->kind != TN_YAML_SCALAR || !tn_parse_double(item->text, &point))
            return tn_yaml_fail(item, err, "a point must be a finite number");
        TN_PUSH(&argument->points, point);
    }
    return TN_OK;
}

static tn_rc read_argument(const struct tn_yaml *node, struct tn_argument *argument,
                           struct tn_err *err)
{
    static const char *const keys[] = {"domain", "names", "shape", "structure",
                                       "points", "dtype", NULL};
    argument->name = node->key;
    TN_TRY(check_name(node, err));
    if (node->kind != TN_YAML_MAP)
        return read_domain(node, &argument->domain, err);
    TN_TRY(tn_yaml_check_keys(node, keys, err));
    TN_TRY(read_domain(tn_yaml_get(node, "domain"), &argument->domain, err));
    TN_TRY(tn_yaml_strings(node, "names", &argument->names, err));
    TN_TRY(read_points(tn_yaml_get(node, "points"), argument, err));
    int structure = TN_STRUCTURE_ANY;
    TN_TRY(read_choice(tn_yaml_get(node, "structure"), structures, &structure, err));
    argument->structure = (enum tn_structure)structure;
    argument->shape = tn_yaml_str(node, "shape", NULL);
    const char *shape = argument->shape ? argument->shape : "";
    if (strlen(shape) > TN_MAX_RANK || shape[strspn(shape, "abcdefghijklmnopqrstuvwxyz"
                                                           "ABCDEFGHIJKLMNOPQRSTUVWXYZ123456789")])
        return tn_yaml_fail(node, err, "a shape is up to %d letters or digits, such as mk",
                            TN_MAX_RANK);
    const char *dtype = tn_yaml_str(node, "dtype", NULL);
    argument->fixed_dtype = dtype != NULL;
    if (dtype && !tn_dtype_parse(dtype, &argument->dtype))
        return tn_yaml_fail(node, err, "there is no dtype '%s'", dtype);
    return TN_OK;
}

static tn_rc read_option(const struct tn_yaml *options, const struct tn_yaml *node,
                         struct tn_operation_option *option, struct tn_err *err)
{
    static const char *const keys[] = {"values", "names", NULL};
    option->name = node->key;
    TN_TRY(check_name(node, err));
    if (node->kind == TN_YAML_MAP) {
        TN_TRY(tn_yaml_check_keys(node, keys, err));
        TN_TRY(tn_yaml_strings(node, "names", &option->names, err));
        TN_TRY(tn_yaml_strings(node, "values", &option->values, err));
    } else {
        TN_TRY(tn_yaml_strings(options, node->key, &option->values, err));
    }
    return option->values.len ? TN_OK : tn_yaml_fail(node, err, "%s has no values", node->key);
}

static tn_rc read_dtypes(const struct tn_yaml *map, unsigned *dtypes, struct tn_err *err)
{
    static const struct {
        const char *name;
        unsigned set;
    } kinds[] = {{"float", TN_DTYPES_FLOAT},
                 {"complex", TN_DTYPES_COMPLEX},
                 {"integer", TN_DTYPES_INTEGER},
                 {"signed", TN_DTYPES_SIGNED},
                 {"unsigned", TN_DTYPES_UNSIGNED}};
    struct tn_strvec names = {0};
    tn_rc rc = tn_yaml_strings(map, "dtypes", &names, err);
    *dtypes = names.len ? 0 : TN_DTYPES_FLOAT;
    for (size_t i = 0; rc == TN_OK && i < names.len; i++) {
        enum tn_dtype dtype;
        unsigned set = tn_dtype_parse(names.items[i], &dtype) ? TN_DTYPE_BIT(dtype) : 0;
        for (size_t k = 0; k < TN_COUNT(kinds); k++)
            set |= tn_equal_fold(names.items[i], kinds[k].name) ? kinds[k].set : 0;
        *dtypes |= set;
        if (!set) {
            tn_yaml_fail(tn_yaml_get(map, "dtypes"), err, "there is no dtype '%s'", names.items[i]);
            rc = tn_err_hint(err, "name a dtype, or float, complex, integer, signed or unsigned");
        }
    }
    tn_strvec_release(&names);
    return rc;
}

static tn_rc read_text(const struct tn_yaml *node, const char **out, struct tn_err *err)
{
    if (!node || node->kind == TN_YAML_NULL)
        return TN_OK;
    if (tn_yaml_expect(node, TN_YAML_SCALAR, err) != TN_OK)
        return tn_err_hint(err, "put quotes around an expression that has brackets or commas");
    *out = node->text;
    return TN_OK;
}

static tn_rc read_formulas(const struct tn_yaml *entry, struct tn_operation *operation,
                           struct tn_err *err)
{
    const char *text = NULL;
    TN_TRY(read_text(tn_yaml_get(entry, "formula"), &text, err));
    if (text)
        TN_PUSH(&operation->formulas, (struct tn_formula){"", text});
    const struct tn_yaml *variants = tn_yaml_get(entry, "variants");
    if (!variants)
        return TN_OK;
    TN_TRY(tn_yaml_expect(variants, TN_YAML_MAP, err));
    if (!text)
        return tn_yaml_fail(variants, err, "variants need a formula beside them");
    TN_YAML_EACH (variant, variants) {
        TN_TRY(tn_yaml_expect(variant, TN_YAML_SCALAR, err));
        TN_PUSH(&operation->formulas, (struct tn_formula){variant->key, variant->text});
    }
    return TN_OK;
}

static tn_rc read_parameters(const struct tn_yaml *arguments, const struct tn_yaml *options,
                             struct tn_operation *operation, struct tn_err *err)
{
    if (!arguments)
        return tn_yaml_fail(operation->yaml, err, "%s has no arguments", operation->name);
    TN_TRY(tn_yaml_expect(arguments, TN_YAML_MAP, err));
    if (arguments->len > TN_MAX_ARGUMENTS)
        return tn_yaml_fail(arguments, err, "there are more than %d arguments", TN_MAX_ARGUMENTS);
    TN_YAML_EACH (node, arguments)
        TN_TRY(read_argument(node, &operation->arguments[operation->argument_count++], err));
    if (!options)
        return TN_OK;
    TN_TRY(tn_yaml_expect(options, TN_YAML_MAP, err));
    if (options->len > TN_MAX_OPTIONS)
        return tn_yaml_fail(options, err, "there are more than %d options", TN_MAX_OPTIONS);
    TN_YAML_EACH (node, options)
        TN_TRY(read_option(options, node, &operation->options[operation->option_count++], err));
    return TN_OK;
}

/* The map that has the key. */
static const struct tn_yaml *holder(const struct tn_yaml *entry, const struct tn_yaml *defaults,
                                    const char *key)
{
    return tn_yaml_get(entry, key) ? entry : defaults;
}

static const struct tn_yaml *inherited(const struct tn_yaml *entry, const struct tn_yaml *defaults,
                                       const char *key)
{
    return tn_yaml_get(holder(entry, defaults, key), key);
}

tn_rc tn_operation_read(struct tn_operation *operation, const struct tn_yaml *entry,
                        const struct tn_yaml *defaults, struct tn_err *err)
{
    operation->name = entry->key;
    operation->yaml = entry;
    operation->family = "elementwise";
    if (defaults)
        TN_TRY(tn_yaml_check_keys(defaults, entry_keys, err));
    TN_TRY(tn_yaml_check_keys(entry, entry_keys, err));
    TN_TRY(read_text(inherited(entry, defaults, "family"), &operation->family, err));
    int form = TN_FORM_ELEMENTWISE;
    TN_TRY(read_choice(inherited(entry, defaults, "form"), forms, &form, err));
    operation->form = (enum tn_form)form;
    TN_TRY(tn_yaml_strings(entry, "aliases", &operation->aliases, err));
    TN_TRY(read_dtypes(holder(entry, defaults, "dtypes"), &operation->dtypes, err));
    TN_TRY(read_parameters(inherited(entry, defaults, "arguments"),
                           inherited(entry, defaults, "options"), operation, err));
    TN_TRY(read_formulas(entry, operation, err));
    TN_TRY(read_text(tn_yaml_get(entry, "where"), &operation->where, err));
    TN_TRY(read_text(tn_yaml_get(entry, "property"), &operation->property, err));
    TN_TRY(
        tn_yaml_bool(holder(entry, defaults, "normwise"), "normwise", &operation->normwise, err));
    TN_TRY(tn_yaml_bool(holder(entry, defaults, "accumulates"), "accumulates",
                        &operation->accumulates, err));
    TN_TRY(tn_yaml_bool(holder(entry, defaults, "exact"), "exact", &operation->exact, err));
    return tn_yaml_bool(holder(entry, defaults, "smooth"), "smooth", &operation->smooth, err);
}

void tn_operation_release(struct tn_operation *operation)
{
    tn_strvec_release(&operation->aliases);
    for (size_t i = 0; i < operation->argument_count; i++) {
        tn_strvec_release(&operation->arguments[i].names);
        TN_VEC_RELEASE(&operation->arguments[i].points);
    }
    for (size_t i = 0; i < operation->option_count; i++) {
        tn_strvec_release(&operation->options[i].names);
        tn_strvec_release(&operation->options[i].values);
    }
    TN_VEC_RELEASE(&operation->formulas);
}
