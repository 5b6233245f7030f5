#include "flow/agent/tools.h"

#include "base/text.h"
#include "base/utf8.h"
#include "llm/excerpt.h"
#include "suite/run/subject.h"

enum { MAX_PARAMETERS = 3, MAX_DOC_BYTES = 2000, MAX_OUTPUT_BYTES = 4000 };

typedef tn_rc tool_fn(const struct tn_agent *agent, const cJSON *arguments, struct tn_buf *result,
                      struct tn_err *err);

struct tool {
    const char *name;
    const char *description;
    struct {
        const char *name;
        const char *type;
    } parameters[MAX_PARAMETERS]; /* the first is required */
    bool needs_subject;
    tool_fn *run;
};

static tn_rc call_python(const struct tn_agent *agent, const char *op, const cJSON *arguments,
                         const char *key, struct tn_outcome *outcome, struct tn_err *err)
{
    cJSON *request = tn_subject_request(agent->subject, op);
    tn_json_set_str(request, key, tn_json_str(arguments, key, ""));
    struct tn_call call = {request, .timeout = tn_config_double(agent->config, "run.timeout")};
    tn_rc rc = tn_worker_call_forked(tn_subject_worker(agent->subject), &call, outcome, err);
    cJSON_Delete(request);
    return rc;
}

static void put_facts(const struct tn_agent *agent, const cJSON *facts, struct tn_buf *result)
{
    tn_buf_printf(result, "%s %s%s\n", tn_json_str(facts, "type", ""),
                  tn_json_str(facts, "signature", ""), tn_json_str(facts, "value", ""));
    const cJSON *members = tn_json_get(facts, "members");
    TN_JSON_EACH (member, members)
        tn_buf_printf(result, "%s%s%s", member == members->child ? "Members: " : "",
                      cJSON_IsString(member) ? member->valuestring : "",
                      member->next ? ", " : "\n");
    const char *file = tn_json_str(facts, "file", NULL);
    if (!file) {
        tn_excerpt_head(result, tn_json_str(facts, "doc", ""), MAX_DOC_BYTES);
        return;
    }
    char *shown = tn_tools_shown_path(agent, file);
    tn_buf_printf(result, "%s:%lld\n%s", shown, (long long)tn_json_int(facts, "line", 0),
                  tn_json_str(facts, "source", ""));
    free(shown);
}

static tn_rc inspect(const struct tn_agent *agent, const cJSON *arguments, struct tn_buf *result,
                     struct tn_err *err)
{
    struct tn_outcome outcome;
    tn_rc rc = call_python(agent, "model_tools.describe", arguments, "name", &outcome, err);
    if (rc == TN_OK && outcome.end == TN_END_RETURNED)
        put_facts(agent, outcome.result, result);
    else if (rc == TN_OK)
        rc = tn_fail(err, TN_EINPUT, "%s", outcome.what);
    tn_outcome_release(&outcome);
    return rc;
}

static tn_rc run_python(const struct tn_agent *agent, const cJSON *arguments, struct tn_buf *result,
                        struct tn_err *err)
{
    struct tn_outcome outcome;
    tn_rc rc = call_python(agent, "model_tools.run", arguments, "code", &outcome, err);
    const char *traceback = tn_json_str(outcome.result, "traceback", NULL);
    if (rc == TN_OK && outcome.end != TN_END_RETURNED) {
        tn_buf_printf(result, "The snippet did not finish: it %s.", outcome.what);
    } else if (rc == TN_OK) {
        tn_excerpt_head(result, tn_buf_str(&outcome.output), MAX_OUTPUT_BYTES);
        if (traceback) /* the first frame is tenon's own */
            tn_excerpt_failure(result, strstr(traceback, "  File \"snippet\"")
                                           ? strstr(traceback, "  File \"snippet\"")
                                           : traceback);
    }
    tn_outcome_release(&outcome);
    return rc;
}

static const struct tool TOOLS[] = {
    {"search",
     "Finds the lines that hold this exact text, in the project and the target's library.",
     {{"text", "string"}, {"path", "string"}},
     .run = tn_tool_search},
    {"read_file",
     "Reads lines of a file, or lists a folder.",
     {{"path", "string"}, {"start_line", "integer"}, {"end_line", "integer"}},
     .run = tn_tool_read_file},
    {"inspect",
     "Gives the signature and source of a name of the target, or of a dotted name.",
     {{"name", "string"}},
     true,
     inspect},
    {"run_python",
     "Runs a snippet in a sandbox, with the target's names in scope, and gives its output.",
     {{"code", "string"}},
     true,
     run_python},
};

static bool is_offered(const struct tn_agent *agent, const struct tool *tool)
{
    return agent->subject || !tool->needs_subject;
}

cJSON *tn_tools_declare(const struct tn_agent *agent)
{
    cJSON *declared = cJSON_CreateArray();
    for (const struct tool *tool = TOOLS; tool < TOOLS + TN_COUNT(TOOLS); tool++) {
        if (!is_offered(agent, tool))
            continue;
        cJSON *item = tn_json_push_object(declared);
        tn_json_set_str(item, "name", tool->name);
        tn_json_set_str(item, "description", tool->description);
        cJSON *schema = tn_json_set_object(item, "parameters");
        tn_json_set_str(schema, "type", "object");
        cJSON *properties = tn_json_set_object(schema, "properties");
        for (size_t i = 0; i < MAX_PARAMETERS && tool->parameters[i].name; i++)
            tn_json_set_str(tn_json_set_object(properties, tool->parameters[i].name), "type",
                            tool->parameters[i].type);
        tn_json_push_str(tn_json_set_array(schema, "required"), tool->parameters[0].name);
    }
    return declared;
}

static tn_rc dispatch(const struct tn_agent *agent, const struct tn_tool_call *call,
                      struct tn_buf *result, struct tn_err *err)
{
    const struct tool *tool = NULL;
    for (size_t i = 0; i < TN_COUNT(TOOLS); i++)
        if (tn_equal(TOOLS[i].name, call->name) && is_offered(agent, &TOOLS[i]))
            tool = &TOOLS[i];
    if (!tool)
        return tn_fail(err, TN_EINPUT, "there is no tool named %s", call->name);
    cJSON *arguments;
    if (tn_json_parse(call->arguments, strlen(call->arguments), &arguments, err) != TN_OK)
        return tn_err_wrap(err, "the arguments are not valid JSON");
    const char *required = tool->parameters[0].name;
    tn_rc rc = tn_is_empty(tn_json_str(arguments, required, NULL))
                   ? tn_fail(err, TN_EINPUT, "%s needs the string `%s`", tool->name, required)
                   : tool->run(agent, arguments, result, err);
    cJSON_Delete(arguments);
    return rc;
}

tn_rc tn_tools_run(const struct tn_agent *agent, const struct tn_tool_call *call,
                   struct tn_buf *result, struct tn_err *err)
{
    struct tn_buf raw = {0};
    tn_rc rc = dispatch(agent, call, &raw, err);
    if (rc == TN_EINPUT) {
        tn_buf_printf(&raw, "Error: %s", err->text);
        rc = TN_OK;
    }
    struct tn_buf repaired = {0};
    tn_utf8_repair(&repaired, tn_buf_str(&raw), raw.len);
    tn_excerpt_head(result, repaired.len ? repaired.data : "(no output)", TN_TOOL_MAX_RESULT_BYTES);
    tn_buf_release(&repaired);
    tn_buf_release(&raw);
    return rc;
}
