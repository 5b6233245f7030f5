/* Checks the code in a project's own recipes, so that none goes unused without a word. */
#include "cases/generate/build.h"

static const double CHECK_SECONDS = 120;

struct recipe_code {
    TN_VEC(const struct tn_yaml *) nodes;
    cJSON *list;
};

/* Adds the scalars at or below a node. `defines`: each must bind the name that is its key. */
static void add_code(struct recipe_code *pieces, const struct tn_yaml *node, bool defines)
{
    TN_YAML_EACH (item, node)
        add_code(pieces, item, defines);
    if (!node || node->kind != TN_YAML_SCALAR)
        return;
    cJSON *piece = tn_json_push_object(pieces->list);
    tn_json_set_str(piece, "text", node->text);
    tn_json_set_str(piece, "defines", defines ? node->key : NULL);
    TN_PUSH(&pieces->nodes, node);
}

static void add_file(struct recipe_code *pieces, const struct tn_yaml *root)
{
    static const char *const sections[] = {"setup", "once", "actions", "modes", "views"};
    static const char *const columns[][2] = {{"kinds", "values"},     {"arrays", "values"},
                                             {"state", "get"},        {"state", "set"},
                                             {"properties", "check"}, {"needs", "skip_unless"}};
    add_code(pieces, tn_yaml_get(root, "imports"), true);
    add_code(pieces, tn_yaml_get(root, "helpers"), true);
    for (size_t i = 0; i < TN_COUNT(sections); i++)
        add_code(pieces, tn_yaml_get(root, sections[i]), false);
    for (size_t i = 0; i < TN_COUNT(columns); i++)
        TN_YAML_EACH (row, tn_yaml_get(root, columns[i][0]))
            add_code(pieces, tn_yaml_get(row, columns[i][1]), false);
}

tn_rc tn_own_recipes_check(struct tn_search *search, struct tn_err *err)
{
    cJSON *request = cJSON_CreateObject(), *reply = NULL;
    struct recipe_code pieces = {.list = tn_json_set_array(request, "pieces")};
    tn_json_set_str(request, "op", "search.own_recipes.check");
    TN_EACH (struct tn_yaml *, root, &search->recipes.files)
        if (tn_recipe_is_own(*root))
            add_file(&pieces, *root);
    tn_rc rc = TN_OK;
    if (pieces.nodes.len) {
        struct tn_worker *fork = tn_worker_fork(search->base);
        rc = tn_worker_ask(fork, request, CHECK_SECONDS, &reply, err);
        tn_worker_free(fork);
    }
    const cJSON *verdict = tn_json_first(tn_json_get(reply, "verdicts"));
    for (size_t i = 0; rc == TN_OK && verdict && i < pieces.nodes.len; i++) {
        const struct tn_yaml *node = pieces.nodes.items[i];
        if (tn_json_get(verdict, "undefined")) {
            tn_yaml_fail(node, err, "the name %s is not defined",
                         tn_json_str(verdict, "undefined", ""));
            rc = tn_err_hint(err, "add it under imports or helpers; text needs quotes of its own, "
                                  "as in '\"text\"'");
        } else if (tn_json_get(verdict, "wrong")) {
            rc = tn_yaml_fail(node, err, "%s", tn_json_str(verdict, "wrong", ""));
        } else if (tn_json_get(verdict, "raised")) {
            tn_own_recipes_warn(search, node, tn_json_get(verdict, "raised"));
        }
        verdict = verdict->next;
    }
    TN_VEC_RELEASE(&pieces.nodes);
    cJSON_Delete(reply);
    cJSON_Delete(request);
    return rc;
}

void tn_own_recipes_warn(struct tn_search *search, const struct tn_yaml *code, const cJSON *error)
{
    if (tn_recipe_is_own(code))
        tn_host_warn(search->spec.host, "%s:%d: this cannot be used here: %s%s%s", code->file,
                     code->line, tn_json_str(error, "type", "it crashed or took too long"),
                     error ? ": " : "", tn_json_str(error, "message", ""));
}
