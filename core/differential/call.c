#include "differential/call.h"

#include "base/text.h"
#include "differential/names.h"

static const char *const mode_names[TN_MODE_COUNT] = {"eager", "compiled", "grad", "grad2"};

void tn_adapter_copy(struct tn_adapter *to, const struct tn_adapter *from)
{
    *to = *from;
    to->api = tn_strdup(from->api);
    to->module = tn_strdup(from->module);
    to->expression = tn_strdup(from->expression);
    to->canonical = tn_strdup(from->canonical);
}

void tn_adapter_release(struct tn_adapter *adapter)
{
    free(adapter->api);
    free(adapter->module);
    free(adapter->expression);
    free(adapter->canonical);
    *adapter = (struct tn_adapter){0};
}

const char *tn_mode_name(enum tn_mode mode)
{
    return mode_names[mode];
}

static const char *option_value(const struct tn_api_call *call, size_t index)
{
    const char *usual = call->adapter->operation->options[index].values.items[0];
    return call->options[index] ? call->options[index] : usual;
}

bool tn_api_call_possible(const struct tn_api_call *call)
{
    const struct tn_adapter *adapter = call->adapter;
    const struct tn_operation *operation = adapter->operation;
    if (!adapter->expression)
        return false;
    for (size_t i = 0; i < operation->option_count; i++)
        if ((adapter->fixed_options >> i & 1) &&
            !tn_equal(option_value(call, i), operation->options[i].values.items[0]))
            return false;
    if (call->mode == TN_MODE_EAGER)
        return true;
    if (call->mode == TN_MODE_COMPILED)
        return adapter->library->compile != NULL;
    if (!adapter->library->gradient || adapter->canonical || call->wrt >= operation->argument_count)
        return false;
    return call->mode == TN_MODE_GRAD || operation->form == TN_FORM_ELEMENTWISE ||
           adapter->library->first;
}

static void put_lines(struct tn_buf *out, const char *indent, const char *text)
{
    struct tn_span line;
    while (tn_next_line(&text, &line))
        tn_buf_printf(out, "%s%.*s\n", line.len ? indent : "", TN_SPAN(line));
}

static void put_imports(struct tn_buf *out, const struct tn_api_call *call)
{
    const struct tn_adapter *adapter = call->adapter;
    const char *setup = adapter->library->setup;
    bool needs_numpy = adapter->canonical || call->layout != TN_LAYOUT_CONTIGUOUS ||
                       tn_expression_reads(adapter->expression, "np");
    if (needs_numpy && !strstr(setup, "import numpy as np"))
        tn_buf_puts(out, "import numpy as np\n");
    struct tn_buf lines = {0};
    put_lines(&lines, "", setup);
    char *line = tn_format("import %s\n", adapter->module);
    if (!strstr(tn_buf_str(&lines), line))
        tn_buf_puts(out, line);
    tn_buf_puts(out, tn_buf_str(&lines));
    free(line);
    tn_buf_release(&lines);
}

static void put_conversions(struct tn_buf *out, const struct tn_api_call *call)
{
    tn_buf_puts(out, "\n\ndef tensor(values, dtype):\n");
    if (call->layout != TN_LAYOUT_CONTIGUOUS)
        tn_buf_puts(out,
                    "    values = np.asarray(values, dtype.replace(\"bfloat16\", \"float32\"))\n");
    if (call->layout == TN_LAYOUT_STRIDED)
        tn_buf_puts(out, "    values = np.stack([values, values], axis=-1)[..., 0]  # strided\n");
    if (call->layout == TN_LAYOUT_COLUMN_MAJOR)
        tn_buf_puts(out, "    values = np.array(values, order=\"F\")\n");
    put_lines(out, "    ", call->adapter->library->tensor);
    tn_buf_puts(out, "\n\ndef array(t):\n");
    put_lines(out, "    ", call->adapter->library->array);
}

/* Defines what the mode needs, and returns the expression that makes the call in it. */
static char *put_mode(struct tn_buf *out, const struct tn_api_call *call, const char *parameters)
{
    const struct tn_adapter *adapter = call->adapter;
    const struct tn_library *library = adapter->library;
    if (call->mode == TN_MODE_EAGER)
        return tn_strdup(adapter->expression);
    tn_buf_printf(out, "\n\ndef call(%s):\n    return %s\n", parameters, adapter->expression);
    if (call->mode == TN_MODE_COMPILED) {
        tn_buf_printf(out, "\n\ncompiled = %s\n", library->compile);
        return tn_format("compiled(%s)", parameters);
    }
    tn_buf_puts(out, "\n\ndef gradient(f, x):\n");
    put_lines(out, "    ", library->gradient);
    const char *wrt = adapter->operation->arguments[call->wrt].name;
    char *once = tn_format("gradient(lambda %s: call(%s), %s)", wrt, parameters, wrt);
    if (call->mode == TN_MODE_GRAD)
        return once;
    char *twice;
    if (adapter->operation->form == TN_FORM_ELEMENTWISE) {
        twice = tn_format("gradient(lambda %s: %s, %s)", wrt, once, wrt);
    } else {
        tn_buf_printf(out, "\n\ndef first(t):\n    return %s\n", library->first);
        twice = tn_format("gradient(lambda %s: first(%s), %s)", wrt, once, wrt);
    }
    free(once);
    return twice;
}

void tn_api_call_put_program(struct tn_buf *out, const struct tn_api_call *call)
{
    const struct tn_adapter *adapter = call->adapter;
    const struct tn_operation *operation = adapter->operation;
    put_imports(out, call);
    const char *gap = "\n";
    for (size_t i = 0; i < operation->option_count; i++) {
        const char *name = operation->options[i].name;
        if (tn_expression_reads(adapter->expression, name) ||
            (adapter->canonical && tn_expression_reads(adapter->canonical, name))) {
            tn_buf_printf(out, "%s%s = %s\n", gap, name, option_value(call, i));
            gap = "";
        }
    }
    put_conversions(out, call);

    struct tn_buf parameters = {0};
    for (size_t i = 0; i < operation->argument_count; i++)
        tn_buf_printf(&parameters, "%s%s", i ? ", " : "", operation->arguments[i].name);
    char *value = put_mode(out, call, tn_buf_str(&parameters));
    tn_buf_printf(out, "\n\ndef run(%s):\n", tn_buf_str(&parameters));
    if (adapter->canonical)
        tn_buf_printf(out,
                      "    result = %s\n"
                      "    several = isinstance(result, (tuple, list))\n"
                      "    result = [array(t) for t in result] if several else array(result)\n"
                      "    return %s\n",
                      value, adapter->canonical);
    else
        tn_buf_printf(out, "    return %s\n", value);
    free(value);
    tn_buf_release(&parameters);
}
