#include "cases/model/grade.h"

#include "target/words.h"

const struct tn_type *tn_receiver_type(const struct tn_case *test, size_t statement,
                                       const struct tn_node *call)
{
    const struct tn_node *receiver = call->children.items[0];
    const struct tn_statement *binding =
        receiver->kind == TN_NODE_NAME ? tn_case_binding(test, statement, receiver->text) : NULL;
    return binding ? binding->type : NULL;
}

bool tn_type_has_method(const struct tn_type *type, const struct tn_callable *method)
{
    TN_EACH (const struct tn_callable *, each, &type->methods)
        if (*each == method)
            return true;
    return false;
}

static bool lacks_an_argument(const struct tn_node *call)
{
    TN_EACH (struct tn_parameter, parameter, &call->callee->parameters) {
        bool given = !tn_parameter_is_required(parameter);
        for (size_t i = 1; !given && i < call->children.len; i++)
            given = tn_call_parameter(call, i) == parameter;
        if (!given)
            return true;
    }
    return false;
}

/* Whether the worker could not hold this call to the domains of what it really runs. */
static bool is_unchecked(const struct tn_case *test, size_t statement, const struct tn_node *call)
{
    if (call->callee) {
        const struct tn_type *type =
            call->kind == TN_NODE_METHOD ? tn_receiver_type(test, statement, call) : NULL;
        return lacks_an_argument(call) || (type && !tn_type_has_method(type, call->callee));
    }
    for (size_t i = 0; call->children.len > 1 && i < statement; i++)
        TN_EACH (char *, name, &test->statements.items[i].binds)
            if (tn_node_uses(call->children.items[0], *name))
                return true;
    return false;
}

/* A plain statement may be anything, such as an assignment to an attribute. */
static bool has_unchecked_part(const struct tn_case *test)
{
    bool found = false;
    for (size_t i = 0; !found && i < test->statements.len; i++) {
        const struct tn_statement *statement = &test->statements.items[i];
        struct tn_nodes nodes = {0};
        tn_node_collect(statement->value, &nodes);
        found = statement->kind == TN_STATEMENT_PLAIN && !statement->value->callee;
        TN_EACH (struct tn_node *, node, &nodes)
            found |= tn_node_is_call(*node) && is_unchecked(test, i, *node);
        TN_VEC_RELEASE(&nodes);
    }
    return found;
}

/* It fits today, but its annotation says that it might be something else. */
static bool is_of_a_wider_type(const struct tn_case *test, const struct tn_node *call, size_t index)
{
    const struct tn_node *value = call->children.items[index];
    const struct tn_parameter *parameter = tn_call_parameter(call, index);
    const struct tn_statement *binding =
        value->kind == TN_NODE_NAME ? tn_case_binding(test, test->statements.len, value->text)
                                    : NULL;
    const struct tn_callable *maker = binding ? binding->value->callee : value->callee;
    if (!maker || !parameter || !*parameter->annotation ||
        tn_equal(maker->returns, parameter->annotation))
        return false;
    if (tn_strvec_has(&maker->bases, "dict")) /* a TypedDict is no dict[str, str] to a checker */
        return strchr(parameter->annotation, '[') &&
               !strstr(parameter->annotation, tn_callable_leaf(maker));
    return memchr(maker->returns, '|', strcspn(maker->returns, "[")) ||
           strstr(maker->returns, "] |") ||
           tn_has_any_word(maker->returns, "Optional Union object");
}

static int count_wider_types(const struct tn_case *test)
{
    struct tn_nodes nodes = {0};
    int count = 0;
    tn_case_collect(test, &nodes);
    TN_EACH (struct tn_node *, node, &nodes)
        for (size_t i = 1; (*node)->callee && i < (*node)->children.len; i++)
            count += is_of_a_wider_type(test, *node, i);
    TN_VEC_RELEASE(&nodes);
    return count;
}

struct tn_grading tn_case_grade(const struct tn_case *test, const cJSON *record)
{
    struct tn_grading grading = {TN_GRADE_VALID, .unusual = count_wider_types(test)};
    TN_JSON_EACH (stray, tn_json_get(record, "strays")) {
        bool firm = tn_json_bool(stray, "firm", false);
        size_t at = tn_case_statement_at(test, (int)tn_json_int(stray, "line", 0));
        grading.outside += firm;
        grading.unusual += !firm;
        /* A generator or a coroutine checks its arguments only once it is started. */
        bool starts_next = at + 2 == test->statements.len &&
                           tn_callable_is_lazy(test->statements.items[at].value->callee);
        grading.early |= firm && at + 1 < test->statements.len && !starts_next;
    }
    if (grading.outside)
        grading.grade = TN_GRADE_INVALID;
    else if (grading.unusual || tn_json_bool(record, "ungraded", false) || has_unchecked_part(test))
        grading.grade = TN_GRADE_UNKNOWN;
    return grading;
}

bool tn_grading_is_no_worse(struct tn_grading grading, struct tn_grading than)
{
    return grading.grade <= than.grade && grading.outside <= than.outside &&
           grading.outside + grading.unusual <= than.outside + than.unusual;
}

static const struct tn_parameter *of_kind(const struct tn_callable *callee,
                                          enum tn_parameter_kind kind)
{
    TN_EACH (struct tn_parameter, parameter, &callee->parameters)
        if (parameter->kind == kind)
            return parameter;
    return NULL;
}

const struct tn_parameter *tn_call_parameter(const struct tn_node *call, size_t index)
{
    const struct tn_callable *callee = call->callee;
    const char *keyword = call->children.items[index]->keyword;
    if (!callee || index == 0 || (keyword && keyword[0] == '*'))
        return NULL;
    if (keyword) {
        const struct tn_parameter *named = tn_callable_parameter(callee, keyword);
        bool by_name = named && (named->kind == TN_PARAMETER_ORDINARY ||
                                 named->kind == TN_PARAMETER_KEYWORD_ONLY);
        return by_name ? named : of_kind(callee, TN_PARAMETER_OPTIONS);
    }
    size_t position = 0;
    for (size_t i = 1; i < index; i++) {
        if (tn_equal(call->children.items[i]->keyword, "*"))
            return NULL;
        position += !call->children.items[i]->keyword;
    }
    bool declared = position < callee->parameters.len &&
                    callee->parameters.items[position].kind <= TN_PARAMETER_ORDINARY;
    return declared ? &callee->parameters.items[position] : of_kind(callee, TN_PARAMETER_REST);
}

char *tn_domain_key(const struct tn_callable *callable, const struct tn_parameter *parameter)
{
    return tn_format("%s:%s", callable->name, parameter ? parameter->name : "");
}

bool tn_argument_strays(const struct tn_node *call, size_t index, const cJSON *record)
{
    const cJSON *strays = tn_json_get(record, "strays");
    if (!strays || !call->callee || index == 0)
        return false;
    char *key = tn_domain_key(call->callee, tn_call_parameter(call, index));
    bool found = false;
    TN_JSON_EACH (stray, strays)
        found |= tn_equal(tn_json_str(stray, "key", NULL), key);
    free(key);
    return found;
}
