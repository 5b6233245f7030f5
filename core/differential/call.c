#include "differential/call.h"

#include "base/text.h"
#include "differential/form_text.h"
#include "target/words.h"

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

struct tn_api_call tn_api_call_in_form(const struct tn_adapter *adapter,
                                       const struct tn_call_form *form, size_t argument)
{
    enum tn_mode mode = form->compiles ? TN_MODE_COMPILED : TN_MODE_EAGER;
    if (form->order)
        mode = form->order == 1 ? TN_MODE_GRAD : TN_MODE_GRAD2;
    return (struct tn_api_call){adapter, mode, argument, .form = form};
}

const char *tn_api_call_mode(const struct tn_api_call *call)
{
    return call->form ? call->form->mode : mode_names[call->mode];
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
    if (call->form)
        return tn_form_fits(call);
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
    bool needs_numpy = adapter->canonical || call->form || call->layout != TN_LAYOUT_CONTIGUOUS ||
                       tn_code_reads(adapter->expression, "np");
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

static void put_function(struct tn_buf *out, const char *head, const char *body)
{
    tn_buf_printf(out, "\n\ndef %s:\n", head);
    put_lines(out, "    ", body);
}

/* The statements of run() for a mode; the last returns the result. The caller frees. */
static char *mode_statements(const struct tn_api_call *call, const char *parameters)
{
    const struct tn_adapter *adapter = call->adapter;
    if (call->mode == TN_MODE_EAGER)
        return tn_format("return %s", adapter->expression);
    if (call->mode == TN_MODE_COMPILED)
        return tn_format("return compiled(%s)", parameters);
    const char *wrt = adapter->operation->arguments[call->wrt].name;
    char *once = tn_format("gradient(lambda %s: call(%s), %s)", wrt, parameters, wrt);
    char *text = call->mode == TN_MODE_GRAD ? tn_format("return %s", once)
                 : adapter->operation->form == TN_FORM_ELEMENTWISE
                     ? tn_format("return gradient(lambda %s: %s, %s)", wrt, once, wrt)
                     : tn_format("return gradient(lambda %s: first(%s), %s)", wrt, once, wrt);
    free(once);
    return text;
}

static char *form_statements(const struct tn_api_call *call)
{
    const struct tn_call_form *form = call->form;
    char *template =
        tn_format("%s%s", form->order && !call->against ? call->adapter->library->forms.along : "",
                  call->against ? form->against : form->run);
    char *text = tn_form_text(call, template);
    free(template);
    return text ? tn_trim(text) : tn_strdup("return None");
}

/* What makes `compiled`, or another name that run() reads; or NULL. The caller frees. */
static char *definition_of(const struct tn_api_call *call)
{
    if (call->form)
        return call->form->define && !call->against ? tn_form_text(call, call->form->define) : NULL;
    if (call->mode == TN_MODE_COMPILED)
        return tn_format("compiled = %s", call->adapter->library->compile);
    return NULL;
}

/* The first `count` of the library's helpers, as far as `code` or a later one uses them. */
static void put_helpers(struct tn_buf *out, const struct tn_form_set *forms, size_t count,
                        struct tn_buf *code)
{
    if (count == 0)
        return;
    const struct tn_yaml *helper = forms->helpers.items[count - 1];
    bool used = tn_code_reads(code->data, helper->key);
    if (used)
        tn_buf_puts(code, helper->text);
    put_helpers(out, forms, count - 1, code);
    if (used) {
        tn_buf_puts(out, "\n\n");
        put_lines(out, "", helper->text);
    }
}

static void put_definitions(struct tn_buf *out, const struct tn_api_call *call,
                            const char *statements, const char *parameters)
{
    const struct tn_adapter *adapter = call->adapter;
    const struct tn_library *library = adapter->library;
    char *definition = definition_of(call);
    struct tn_buf code = {0};
    tn_buf_printf(&code, "%s\n%s\n%s\n", adapter->expression, statements,
                  definition ? definition : "");
    put_helpers(out, &library->forms, library->forms.helpers.len, &code);
    if (tn_code_reads(code.data, "call"))
        tn_buf_printf(out, "\n\ndef call(%s):\n    return %s\n", parameters, adapter->expression);
    if (definition)
        tn_buf_printf(out, "\n\n%s\n", definition);
    if (library->gradient && tn_code_reads(code.data, "gradient"))
        put_function(out, "gradient(f, x)", library->gradient);
    if (library->first && tn_code_reads(code.data, "first"))
        tn_buf_printf(out, "\n\ndef first(t):\n    return %s\n", library->first);
    tn_buf_release(&code);
    free(definition);
}

/* Has the statements return the canonical form of their result. */
static void make_canonical(char **statements, const char *canonical)
{
    const char *last = strrchr(*statements, '\n');
    last = last ? last + 1 : *statements;
    const char *value = tn_after_prefix(last, "return ");
    char *text = tn_format("%.*sresult = %s\n"
                           "several = isinstance(result, (tuple, list))\n"
                           "result = [array(t) for t in result] if several else array(result)\n"
                           "return %s",
                           (int)(last - *statements), *statements, value ? value : last, canonical);
    free(*statements);
    *statements = text;
}

void tn_api_call_put_program(struct tn_buf *out, const struct tn_api_call *call)
{
    const struct tn_adapter *adapter = call->adapter;
    const struct tn_operation *operation = adapter->operation;
    put_imports(out, call);
    const char *gap = "\n";
    for (size_t i = 0; i < operation->option_count; i++) {
        const char *name = operation->options[i].name;
        if (tn_code_reads(adapter->expression, name) ||
            (adapter->canonical && tn_code_reads(adapter->canonical, name))) {
            tn_buf_printf(out, "%s%s = %s\n", gap, name, option_value(call, i));
            gap = "";
        }
    }
    put_conversions(out, call);

    char *parameters = tn_operation_parameters(operation);
    char *statements = call->form ? form_statements(call) : mode_statements(call, parameters);
    put_definitions(out, call, statements, parameters);
    if (adapter->canonical && !(call->form && tn_equal(operation->family, "loss")))
        make_canonical(&statements, adapter->canonical);
    char *head = tn_format("run(%s)", parameters);
    put_function(out, head, statements);
    free(head);
    free(statements);
    free(parameters);
}
