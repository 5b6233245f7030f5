/* Stage 1: function_doc.md. */
#include "base/markdown.h"
#include "base/path.h"
#include "base/text.h"
#include "flow/stages/flow.h"

enum { MAX_DOC_LINES = 40, MAX_EXCERPTS = 12 };

static void put_docstring(struct tn_buf *out, const char *doc)
{
    struct tn_span line;
    int count = 0;
    if (tn_is_empty(doc))
        return;
    tn_buf_putc(out, '\n');
    while (count++ < MAX_DOC_LINES && tn_next_line(&doc, &line))
        tn_buf_printf(out, ">%s%.*s\n", line.len ? " " : "", TN_SPAN(line));
    if (*doc)
        tn_buf_puts(out, "> ...\n");
}

static void put_words(struct tn_buf *out, const char *lead, const struct tn_strvec *words)
{
    for (size_t i = 0; i < words->len && i < MAX_EXCERPTS; i++) {
        tn_buf_puts(out, i ? ", " : lead);
        tn_markdown_code(out, words->items[i]);
    }
}

static void put_parameter(struct tn_buf *out, const struct tn_parameter *parameter)
{
    tn_buf_puts(out, "- ");
    tn_markdown_code(out, parameter->name);
    tn_buf_puts(out, ": ");
    if (parameter->fallback) {
        tn_buf_puts(out, "default ");
        tn_markdown_code(out, parameter->fallback);
    } else {
        bool variadic =
            parameter->kind == TN_PARAMETER_REST || parameter->kind == TN_PARAMETER_OPTIONS;
        tn_buf_puts(out, variadic ? "any number" : "required");
    }
    if (!tn_is_empty(parameter->annotation)) {
        tn_buf_puts(out, "; annotated ");
        tn_markdown_code(out, parameter->annotation);
    }
    put_words(out, "; checked against ", &parameter->usage.types);
    put_words(out, "; needs ", &parameter->usage.attributes);
    put_words(out, "; values seen: ", &parameter->usage.constants);
    tn_buf_putc(out, '\n');
}

static void put_excerpts(struct tn_buf *out, const char *title, const char *link,
                         const struct tn_excerpts *excerpts)
{
    if (excerpts->len)
        tn_buf_printf(out, "\n%s:\n\n", title);
    for (size_t i = 0; i < excerpts->len && i < MAX_EXCERPTS; i++) {
        const struct tn_excerpt *excerpt = &excerpts->items[i];
        tn_buf_printf(out, "- line %d: ", excerpt->line);
        tn_markdown_code(out, excerpt->text);
        if (!tn_is_empty(excerpt->detail)) {
            tn_buf_printf(out, " %s ", link);
            tn_markdown_code(out, excerpt->detail);
        }
        tn_buf_putc(out, '\n');
    }
    if (excerpts->len > MAX_EXCERPTS)
        tn_buf_printf(out, "- and %zu more\n", excerpts->len - MAX_EXCERPTS);
}

static void put_callable(struct tn_buf *out, const struct tn_callable *callable)
{
    tn_buf_printf(out, "\n## `%s`\n\n%s%s%s, lines %d-%d, %d branch%s: ", callable->name,
                  callable->is_private ? "private " : "", callable->is_async ? "async " : "",
                  tn_callable_kind_name(callable->kind), callable->line, callable->last_line,
                  callable->branches, callable->branches == 1 ? "" : "es");
    tn_markdown_code(out, callable->signature);
    tn_buf_putc(out, '\n');
    put_docstring(out, callable->doc);
    if (callable->parameters.len)
        tn_buf_puts(out, "\nParameters:\n\n");
    TN_EACH (const struct tn_parameter, parameter, &callable->parameters)
        put_parameter(out, parameter);
    if (!tn_is_empty(callable->returns)) {
        tn_buf_puts(out, "\nReturns ");
        tn_markdown_code(out, callable->returns);
        tn_buf_puts(out, ".\n");
    }
    put_excerpts(out, "Guards", "in", &callable->guards);
    put_excerpts(out, "Raises", "when", &callable->raises);
    put_excerpts(out, "Examples", "gives", &callable->examples);
    put_excerpts(out, "Call sites", "in", &callable->callers);
}

static void put_identity(struct tn_buf *out, const struct tn_flow *flow)
{
    const struct tn_target *target = flow->target;
    const struct tn_codemap *map = tn_subject_map(flow->subject);
    tn_buf_printf(out, "# %s%s%s\n\n- File: ", target->module, target->focus ? ":" : "",
                  target->focus ? target->focus : "");
    tn_markdown_code(out, tn_path_relative(target->source_file, target->project_root));
    tn_buf_printf(out, "\n- Size: %zu statements, %zu branches\n", map->lines.len,
                  map->branches.len);
    if (target->paths.len) {
        const char *root = tn_path_relative(target->paths.items[0], target->project_root);
        tn_buf_puts(out, "- Import root: ");
        tn_markdown_code(out, *root ? root : ".");
        tn_buf_putc(out, '\n');
    }
    put_words(out, "- Uses: ", &flow->facts->libraries);
    if (flow->facts->libraries.len)
        tn_buf_putc(out, '\n');
    put_docstring(out, flow->facts->doc);
}

static tn_rc add_semantics(struct tn_flow *flow, struct tn_buf *doc, struct tn_err *err)
{
    struct tn_agent_brief brief;
    char *prose = NULL;
    tn_change_put(&flow->step, TN_ARTIFACT_DOC, tn_buf_str(doc));
    TN_TRY(tn_flow_model_begin(flow, NULL, &brief, err));
    tn_rc rc = tn_flow_model_end(flow, tn_agent_understand(flow->agent, &brief, &prose, err), err);
    if (prose)
        tn_buf_printf(doc, "\n## Semantics, by the model\n\n%s\n", tn_trim(prose));
    free(prose);
    return rc;
}

tn_rc tn_flow_understand(struct tn_flow *flow, struct tn_err *err)
{
    if (tn_flow_integrates(flow))
        return tn_flow_understand_package(flow, err);
    struct tn_buf doc = {0};
    size_t callables = 0, examples = 0;
    put_identity(&doc, flow);
    for (size_t i = 0; i < flow->facts->callables.len; i++) {
        const struct tn_callable *callable = flow->facts->callables.items[i];
        if (!callable->in_scope)
            continue;
        put_callable(&doc, callable);
        callables++;
        examples += callable->examples.len;
    }
    if (flow->facts->unusable.len)
        tn_buf_puts(&doc, "\n## Unknowns\n");
    put_excerpts(&doc, "Left out", "because", &flow->facts->unusable);

    tn_rc rc = callables && tn_flow_consults_model(flow) ? add_semantics(flow, &doc, err) : TN_OK;
    tn_change_put_take(&flow->step, TN_ARTIFACT_DOC, tn_buf_detach(&doc));
    tn_json_set_int(tn_change_state(&flow->step), "callables", (int64_t)callables);
    tn_change_explain(&flow->step, "%zu callable%s, %zu example%s", callables, tn_plural(callables),
                      examples, tn_plural(examples));
    return rc;
}
