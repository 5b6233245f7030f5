#include "target/source.h"

#include "base/text.h"
#include "target/clause.h"
#include "target/target.h"
#include "target/words.h"

static const char *const callable_kinds[] = {"function", "class",    "method",
                                             "static",   "property", "setter"};
static const char *const parameter_kinds[] = {"positional", "ordinary", "rest", "keyword",
                                              "options"};
static const char *const use_flags[] = {"called", "iterated", "indexed", "arithmetic",
                                        "tested", "entered",  "none"};
static const char *const goal_kinds[] = {"line", "raise", "except", "true",  "false",
                                         "loop", "done",  "holds",  "fails", "compare"};

static int index_of(const char *const *names, size_t count, const char *name)
{
    for (size_t i = 0; i < count; i++)
        if (tn_equal(names[i], name))
            return (int)i;
    return 0;
}

const char *tn_callable_kind_name(enum tn_callable_kind kind)
{
    return callable_kinds[kind];
}

bool tn_goal_is_branch(const struct tn_goal *goal)
{
    return goal->kind >= TN_GOAL_TRUE && goal->kind <= TN_GOAL_DONE;
}

bool tn_goal_is_counted(const struct tn_goal *goal)
{
    return goal->kind <= TN_GOAL_DONE;
}

void tn_excerpts_push(struct tn_excerpts *excerpts, int line, const char *text, const char *detail)
{
    TN_PUSH(excerpts, (struct tn_excerpt){line, tn_strdup(text), tn_strdup(detail)});
}

void tn_excerpts_release(struct tn_excerpts *excerpts)
{
    TN_EACH (struct tn_excerpt, excerpt, excerpts) {
        free(excerpt->text);
        free(excerpt->detail);
    }
    TN_VEC_RELEASE(excerpts);
}

static const char *text_at(const cJSON *row, int index)
{
    const char *text = cJSON_GetStringValue(cJSON_GetArrayItem(row, index));
    return text ? text : "";
}

static int number_at(const cJSON *row, int index)
{
    const cJSON *item = cJSON_GetArrayItem(row, index);
    return cJSON_IsNumber(item) ? item->valueint : 0;
}

static char *copy_field(const cJSON *json, const char *key)
{
    return tn_strdup(tn_json_str(json, key, ""));
}

static void read_excerpts(const cJSON *json, const char *key, struct tn_excerpts *out)
{
    TN_JSON_EACH (row, tn_json_get(json, key))
        tn_excerpts_push(out, number_at(row, 0), text_at(row, 1), text_at(row, 2));
}

static void read_usage(const cJSON *json, struct tn_parameter_usage *usage)
{
    TN_JSON_EACH (flag, tn_json_get(json, "flags"))
        usage->flags |= 1U << index_of(use_flags, TN_COUNT(use_flags), flag->valuestring);
    usage->arity = (int)tn_json_int(json, "arity", -1);
    tn_json_strings(tn_json_get(json, "types"), &usage->types);
    tn_json_strings(tn_json_get(json, "attributes"), &usage->attributes);
    tn_json_strings(tn_json_get(json, "constants"), &usage->constants);
    tn_json_strings(tn_json_get(json, "keys"), &usage->keys);
    tn_json_strings(tn_json_get(json, "aliases"), &usage->aliases);
    if (cJSON_IsObject(tn_json_get(json, "item"))) {
        usage->item = TN_NEW(struct tn_parameter_usage);
        read_usage(tn_json_get(json, "item"), usage->item);
    }
}

static void release_usage(struct tn_parameter_usage *usage)
{
    tn_strvec_release(&usage->types);
    tn_strvec_release(&usage->attributes);
    tn_strvec_release(&usage->constants);
    tn_strvec_release(&usage->keys);
    tn_strvec_release(&usage->aliases);
    if (usage->item)
        release_usage(usage->item);
    free(usage->item);
}

static struct tn_parameter read_parameter(const cJSON *json, const char *callable)
{
    const char *fallback = tn_json_str(json, "fallback", "");
    struct tn_parameter parameter = {
        .name = copy_field(json, "name"),
        .kind = index_of(parameter_kinds, TN_COUNT(parameter_kinds), tn_json_str(json, "kind", "")),
        .annotation = copy_field(json, "annotation"),
        .fallback = *fallback ? tn_strdup(fallback) : NULL,
        .doc = copy_field(json, "doc"),
    };
    read_usage(tn_json_get(json, "usage"), &parameter.usage);
    TN_JSON_EACH (row, tn_json_get(json, "domain")) {
        struct tn_domain_part part = {.line = (int)tn_json_int(row, "line", 0),
                                      .firm = tn_json_bool(row, "firm", false)};
        struct tn_err ignored;
        char *text = tn_format("x: %s", tn_json_str(row, "limits", ""));
        if (tn_clause_parse(text, &part.limits, &ignored) == TN_OK) {
            tn_set_string(&part.limits.scope, callable);
            tn_set_string(&part.limits.text, parameter.name);
            part.origin = copy_field(row, "origin");
            TN_PUSH(&parameter.domain, part);
        }
        free(text);
    }
    return parameter;
}

static void release_parameter(struct tn_parameter *parameter)
{
    free(parameter->name);
    free(parameter->annotation);
    free(parameter->fallback);
    free(parameter->doc);
    release_usage(&parameter->usage);
    TN_EACH (struct tn_domain_part, part, &parameter->domain) {
        tn_clause_release(&part->limits);
        free(part->origin);
    }
    TN_VEC_RELEASE(&parameter->domain);
}

static char *signature_of(const struct tn_callable *callable)
{
    struct tn_buf text = {0};
    bool starred = false;
    tn_buf_putc(&text, '(');
    TN_EACH (struct tn_parameter, parameter, &callable->parameters) {
        tn_buf_puts(&text, text.len > 1 ? ", " : "");
        if (parameter->kind == TN_PARAMETER_KEYWORD_ONLY && !starred)
            tn_buf_puts(&text, "*, ");
        starred = parameter->kind >= TN_PARAMETER_REST;
        tn_buf_puts(&text, parameter->kind == TN_PARAMETER_REST ? "*" : "");
        tn_buf_puts(&text, parameter->kind == TN_PARAMETER_OPTIONS ? "**" : "");
        tn_buf_puts(&text, parameter->name);
        if (*parameter->annotation)
            tn_buf_printf(&text, ": %s", parameter->annotation);
        if (parameter->fallback)
            tn_buf_printf(&text, *parameter->annotation ? " = %s" : "=%s", parameter->fallback);
    }
    tn_buf_putc(&text, ')');
    if (*callable->returns && callable->kind != TN_CALLABLE_CLASS)
        tn_buf_printf(&text, " -> %s", callable->returns);
    return tn_buf_detach(&text);
}

static struct tn_callable *read_callable(const cJSON *json, const struct tn_facts *facts)
{
    struct tn_callable *callable = TN_NEW(struct tn_callable);
    callable->name = copy_field(json, "name");
    callable->kind =
        index_of(callable_kinds, TN_COUNT(callable_kinds), tn_json_str(json, "kind", ""));
    callable->index = facts->callables.len + facts->foreign.len;
    callable->owner = tn_facts_find(facts, tn_json_str(json, "owner", NULL));
    callable->is_async = tn_json_bool(json, "is_async", false);
    callable->is_generator = tn_json_bool(json, "is_generator", false);
    callable->line = (int)tn_json_int(json, "line", 0);
    callable->last_line = (int)tn_json_int(json, "last_line", 0);
    callable->doc = copy_field(json, "doc");
    callable->returns = copy_field(json, "returns");
    callable->module = copy_field(json, "module");
    tn_json_strings(tn_json_get(json, "bases"), &callable->bases);
    tn_json_strings(tn_json_get(json, "members"), &callable->members);
    tn_json_strings(tn_json_get(json, "abstract"), &callable->abstract);
    tn_json_strings(tn_json_get(json, "values"), &callable->values);
    tn_json_strings(tn_json_get(json, "callees"), &callable->callees);
    tn_json_strings(tn_json_get(json, "literals"), &callable->literals);
    callable->is_abstract = callable->abstract.len > 0;
    TN_JSON_EACH (parameter, tn_json_get(json, "parameters"))
        TN_PUSH(&callable->parameters, read_parameter(parameter, callable->name));
    callable->signature = signature_of(callable);
    read_excerpts(json, "examples", &callable->examples);
    read_excerpts(json, "guards", &callable->guards);
    read_excerpts(json, "raises", &callable->raises);
    read_excerpts(json, "callers", &callable->callers);
    return callable;
}

static void free_callable(struct tn_callable *callable)
{
    free(callable->name);
    free(callable->signature);
    free(callable->doc);
    free(callable->returns);
    free(callable->module);
    tn_strvec_release(&callable->bases);
    tn_strvec_release(&callable->members);
    tn_strvec_release(&callable->abstract);
    tn_strvec_release(&callable->values);
    tn_strvec_release(&callable->callees);
    tn_strvec_release(&callable->literals);
    TN_EACH (struct tn_parameter, parameter, &callable->parameters)
        release_parameter(parameter);
    TN_VEC_RELEASE(&callable->parameters);
    tn_excerpts_release(&callable->examples);
    tn_excerpts_release(&callable->guards);
    tn_excerpts_release(&callable->raises);
    tn_excerpts_release(&callable->callers);
    free(callable);
}

bool tn_callable_is_lazy(const struct tn_callable *callable)
{
    return callable && (callable->is_async || callable->is_generator);
}

const char *tn_callable_leaf(const struct tn_callable *callable)
{
    const char *dot = strrchr(callable->name, '.');
    return dot ? dot + 1 : callable->name;
}

bool tn_is_hook_of_pickle(const char *name)
{
    return tn_has_any_word(name, "__getstate__ __setstate__ __getnewargs__ __getnewargs_ex__ "
                                 "__reduce__ __reduce_ex__");
}

static bool has_private_name(const struct tn_callable *callable)
{
    const char *leaf = tn_callable_leaf(callable);
    if (tn_is_hook_of_pickle(leaf))
        return true;
    return leaf[0] == '_' && !(tn_starts_with(leaf, "__") && tn_ends_with(leaf, "__"));
}

/* A private class's methods are public once a public class inherits them. */
static bool is_private(const struct tn_facts *facts, const struct tn_callable *callable)
{
    if (has_private_name(callable) || !callable->owner)
        return has_private_name(callable);
    TN_EACH (struct tn_callable *, heir, &facts->callables)
        if (tn_strvec_has(&(*heir)->bases, tn_callable_leaf(callable->owner)) &&
            !has_private_name(*heir))
            return false;
    return true;
}

/* A module may hold tests of its own. A `test_statistic(x, y)` is none. */
static bool is_test(const struct tn_callable *callable)
{
    if (callable->owner)
        return is_test(callable->owner);
    return callable->kind == TN_CALLABLE_CLASS
               ? tn_strvec_has(&callable->bases, "TestCase")
               : (tn_starts_with(callable->name, "test_") || tn_equal(callable->name, "test")) &&
                     !callable->parameters.len;
}

static bool in_focus(const struct tn_callable *callable, const char *focus)
{
    const char *rest = focus ? tn_after_prefix(callable->name, focus) : "";
    return rest && (*rest == '\0' || *rest == '.' || *rest == '=');
}

static void read_names(const cJSON *json, const char *key, struct tn_map *out)
{
    TN_JSON_EACH (item, tn_json_get(json, key))
        if (item->string && cJSON_IsString(item))
            free(tn_map_put(out, item->string, tn_strdup(item->valuestring)));
}

/* A function whose name was bound again, as those of singledispatch are, can only be reached
 * through another: most likely the one in front of it. */
static const struct tn_callable *callable_for_goal(const struct tn_facts *facts, int line)
{
    const struct tn_callable *found = tn_facts_at_line(facts, line);
    for (size_t i = facts->callables.len; !found && i-- > 0;)
        if (facts->callables.items[i]->line < line)
            found = facts->callables.items[i];
    return found;
}

static void read_source(const cJSON *reply, struct tn_facts *facts)
{
    struct tn_source *source = facts->source = TN_NEW(struct tn_source);
    TN_JSON_EACH (row, tn_json_get(reply, "goals")) {
        struct tn_goal goal = {
            .kind = index_of(goal_kinds, TN_COUNT(goal_kinds), text_at(row, 0)),
            .line = number_at(row, 1),
            .before = TN_MIN(number_at(row, 2), (int)source->goals.len - 1),
            .to = number_at(row, 3),
            .text = tn_strdup(text_at(row, 4)),
        };
        goal.callable = callable_for_goal(facts, goal.line);
        if (goal.callable && tn_goal_is_branch(&goal))
            facts->callables.items[goal.callable->index]->branches++;
        TN_PUSH(&source->goals, goal);
    }
    read_names(reply, "names", &source->names);
    read_names(reply, "instances", &source->instances);
    source->for_grading = cJSON_Duplicate(tn_json_get(reply, "for_grading"), true);
    read_names(reply, "rebound", &source->rebound);
    read_names(reply, "attributes", &source->attributes);
    tn_json_strings(tn_json_get(reply, "literals"), &source->literals);
    read_excerpts(reply, "examples", &source->examples);
}

struct tn_facts *tn_facts_read(const cJSON *reply, const char *focus)
{
    struct tn_facts *facts = TN_NEW(struct tn_facts);
    facts->doc = copy_field(reply, "doc");
    TN_JSON_EACH (json, tn_json_get(reply, "callables")) {
        struct tn_callable *callable = read_callable(json, facts);
        TN_PUSH(&facts->callables, callable);
    }
    TN_JSON_EACH (json, tn_json_get(reply, "foreign")) {
        struct tn_callable *callable = read_callable(json, facts);
        TN_PUSH(&facts->foreign, callable);
    }
    TN_EACH (struct tn_callable *, callable, &facts->callables) {
        (*callable)->is_private = is_private(facts, *callable);
        (*callable)->in_scope = in_focus(*callable, focus) && (focus || !is_test(*callable));
    }
    tn_json_strings(tn_json_get(reply, "libraries"), &facts->libraries);
    read_excerpts(reply, "unusable", &facts->unusable);
    read_source(reply, facts);
    return facts;
}

void tn_facts_free(struct tn_facts *facts)
{
    if (!facts)
        return;
    TN_EACH (struct tn_callable *, callable, &facts->callables)
        free_callable(*callable);
    TN_EACH (struct tn_callable *, callable, &facts->foreign)
        free_callable(*callable);
    TN_VEC_RELEASE(&facts->callables);
    TN_VEC_RELEASE(&facts->foreign);
    struct tn_source *source = facts->source;
    TN_EACH (struct tn_goal, goal, &source->goals)
        free(goal->text);
    TN_VEC_RELEASE(&source->goals);
    tn_map_release(&source->names, free);
    tn_map_release(&source->instances, free);
    cJSON_Delete(source->for_grading);
    tn_map_release(&source->rebound, free);
    tn_map_release(&source->attributes, free);
    tn_strvec_release(&source->literals);
    tn_excerpts_release(&source->examples);
    free(source);
    tn_strvec_release(&facts->libraries);
    tn_excerpts_release(&facts->unusable);
    tn_reach_release(&facts->reach);
    free(facts->doc);
    free(facts);
}

const struct tn_callable *tn_facts_at(const struct tn_facts *facts, size_t index)
{
    size_t own = facts->callables.len;
    return index < own ? facts->callables.items[index] : facts->foreign.items[index - own];
}

const struct tn_callable *tn_facts_find(const struct tn_facts *facts, const char *name)
{
    TN_EACH (struct tn_callable *, callable, &facts->callables)
        if (tn_equal((*callable)->name, name))
            return *callable;
    return NULL;
}

bool tn_parameter_is_required(const struct tn_parameter *parameter)
{
    return !parameter->fallback && parameter->kind != TN_PARAMETER_REST &&
           parameter->kind != TN_PARAMETER_OPTIONS;
}

const struct tn_parameter *tn_callable_parameter(const struct tn_callable *callable,
                                                 const char *name)
{
    TN_EACH (struct tn_parameter, parameter, &callable->parameters)
        if (tn_equal(parameter->name, name))
            return parameter;
    return NULL;
}

const struct tn_callable *tn_facts_at_line(const struct tn_facts *facts, int line)
{
    const struct tn_callable *found = NULL;
    TN_EACH (struct tn_callable *, callable, &facts->callables)
        if ((*callable)->line <= line && line <= (*callable)->last_line)
            found = *callable;
    return found;
}
