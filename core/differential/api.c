#include "differential/api.h"

#include "base/text.h"
#include "base/utf8.h"
#include "differential/names.h"

enum { SUMMARY_BYTES = 160, MAX_UFUNC_INPUTS = 16 };

static struct tn_api *api_new(const cJSON *json, const struct tn_library *library,
                              const struct tn_namespace *space)
{
    const char *path = tn_json_str(json, "path", NULL), *module = tn_json_str(json, "module", NULL);
    if (!tn_is_dotted_name(path) || !tn_is_dotted_name(module))
        return NULL;
    struct tn_api *api = TN_NEW(struct tn_api);
    *api = (struct tn_api){library, space, tn_strdup(path), .module = tn_strdup(module)};
    const char *rest = space ? tn_after_prefix(api->path, space->path) : NULL;
    api->name = rest && *rest == '.' ? rest + 1 : tn_last_name(api->path);
    return api;
}

static void read_parameters(struct tn_signature *signature, const cJSON *parameters)
{
    signature->known = cJSON_IsArray(parameters);
    TN_JSON_EACH (json, parameters) {
        const char *kind = tn_json_str(json, "kind", ""), *name = tn_json_str(json, "name", NULL);
        if (tn_starts_with(kind, "var_") || !tn_is_dotted_name(name))
            signature->variadic = true;
        else
            TN_PUSH(&signature->parameters,
                    (struct tn_api_parameter){tn_strdup(name), strstr(kind, "positional") != NULL,
                                              strstr(kind, "keyword") != NULL,
                                              tn_json_bool(json, "optional", false)});
    }
}

/* NumPy calls every ufunc's inputs x1, x2, …; the author's names may follow in the docstring. */
static void read_ufunc(struct tn_signature *signature, const char *name, const char *doc,
                       size_t inputs)
{
    struct tn_signature written = {0};
    tn_signature_from_doc(&written, name, doc, true);
    signature->known = true;
    for (size_t i = 0; i < inputs; i++) {
        char *own = written.parameters.len >= inputs ? tn_strdup(written.parameters.items[i].name)
                                                     : tn_format("x%zu", i + 1);
        TN_PUSH(&signature->parameters, (struct tn_api_parameter){own, .by_position = true});
    }
    tn_signature_release(&written);
}

/* The first line of prose: not a signature, a rule or markup. */
static char *summary_of(const char *doc, const char *name)
{
    struct tn_span line;
    while (tn_next_line(&doc, &line)) {
        char *text =
            tn_trim(tn_strndup(line.data, tn_utf8_clip(line.data, line.len, SUMMARY_BYTES)));
        const char *call = strstr(text, name);
        if (strchr(text, ' ') && !strchr(".:", *text) && !(call && call[strlen(name)] == '('))
            return text;
        free(text);
    }
    return tn_strdup("");
}

struct tn_api *tn_api_from_facts(const cJSON *facts, const struct tn_library *library,
                                 const struct tn_namespace *space)
{
    struct tn_api *api = api_new(facts, library, space);
    if (!api)
        return NULL;
    const char *doc = tn_json_str(facts, "doc", ""), *name = tn_last_name(api->path);
    api->summary = summary_of(doc, name);
    int64_t inputs = tn_json_int(facts, "inputs", 0);
    if (inputs > 0 && inputs <= MAX_UFUNC_INPUTS) {
        read_ufunc(&api->signature, name, doc, (size_t)inputs);
        return api;
    }
    struct tn_signature *signature = &api->signature;
    read_parameters(signature, tn_json_get(facts, "parameters"));
    if (signature->parameters.len == 0 && (signature->variadic || !signature->known)) {
        *signature = (struct tn_signature){0};
        tn_signature_from_doc(signature, name, doc, false);
    }
    return api;
}

cJSON *tn_api_to_json(const struct tn_api *api)
{
    cJSON *json = cJSON_CreateObject();
    struct tn_buf parameters = {0};
    tn_signature_put(&parameters, &api->signature);
    tn_json_set_str(json, "path", api->path);
    tn_json_set_str(json, "namespace", api->space ? api->space->path : NULL);
    tn_json_set_str(json, "module", api->module);
    tn_json_set_str(json, "parameters", api->signature.known ? tn_buf_str(&parameters) : NULL);
    tn_json_set_str(json, "summary", api->summary);
    tn_json_set_strings(json, "other_names", &api->other_names);
    tn_buf_release(&parameters);
    return json;
}

struct tn_api *tn_api_from_json(const cJSON *json, const struct tn_library *library)
{
    const struct tn_namespace *found = NULL;
    TN_EACH (const struct tn_namespace, space, &library->namespaces)
        if (tn_equal(space->path, tn_json_str(json, "namespace", NULL)))
            found = space;
    struct tn_api *api = api_new(json, library, found);
    if (!api)
        return NULL;
    const char *parameters = tn_json_str(json, "parameters", NULL);
    if (parameters)
        tn_signature_parse(&api->signature, parameters);
    api->summary = tn_strdup(tn_json_str(json, "summary", ""));
    tn_json_strings(tn_json_get(json, "other_names"), &api->other_names);
    return api;
}

void tn_api_free(struct tn_api *api)
{
    if (!api)
        return;
    tn_strvec_release(&api->other_names);
    tn_signature_release(&api->signature);
    free(api->path);
    free(api->module);
    free(api->summary);
    free(api);
}

void tn_apis_release(struct tn_apis *apis)
{
    TN_EACH (struct tn_api *, api, &apis->all)
        tn_api_free(*api);
    TN_VEC_RELEASE(&apis->all);
}
