/* What a test is about, in words: the condition that it meets, or what is special in its arguments
 * and its result. */
#include "write/naming.h"

#include "cases/model/grade.h"

#include <math.h>

/* Each row: a piece of code, its words, and the words for its opposite. */
static const char *const relations[][3] = {
    {" is not ", "is not", "is"}, {" is ", "is", "is not"},      {" not in ", "not in", "in"},
    {" in ", "in", "not in"},     {" == ", "is", "is not"},      {" != ", "is not", "is"},
    {" <= ", "at most", "above"}, {" >= ", "at least", "below"}, {" < ", "below", "at least"},
    {" > ", "above", "at most"},
};

/* False for code that does not read as words: arithmetic, subscripts, or a local such as `nq`. */
static bool put_operand(struct tn_buf *out, const struct tn_callable *callable, const char *start,
                        size_t len)
{
    char *text = tn_strndup(start, len);
    char *end;
    double number = strtod(text, &end);
    bool quoted = strchr("'\"", *text) && *text;
    bool reads = true;
    if (end != text && !*end) {
        if (!tn_put_number(out, number))
            tn_put_words(out, "limit");
    } else if (len == 2 && strchr("'\"([{", *text)) {
        tn_put_words(out, "empty");
    } else if (!quoted &&
               (strpbrk(text, "[{+-*/%&|,<>") || strchr(text, '(') != strrchr(text, '('))) {
        reads = false;
    } else {
        size_t before = out->len;
        struct tn_span word;
        for (const char *at = text; tn_next_word(&at, &word);) {
            char *name = tn_strndup(word.data, word.len);
            /* Of a dotted name, the qualifiers add little. */
            bool qualifier = *at == '.' && (tn_has_any_word(name, "self np torch os tf math") ||
                                            at[1 + strcspn(at + 1, ".( ,)")] == '.');
            reads &= quoted || qualifier || word.len > 2 || tn_callable_parameter(callable, name);
            if (!qualifier)
                tn_put_words(out, name);
            free(name);
        }
        reads &= out->len > before;
    }
    free(text);
    return reads;
}

static bool put_condition(struct tn_buf *out, const struct tn_callable *callable,
                          const char *condition, bool holds)
{
    const char *inner = tn_after_prefix(condition, "not ");
    if (strstr(condition, " and ") || strstr(condition, " or "))
        return false;
    if (inner)
        return put_condition(out, callable, inner + (*inner == '('), !holds);
    const char *checked = tn_after_prefix(condition, "isinstance(");
    size_t row = 0;
    while (row < TN_COUNT(relations) && !strstr(condition, relations[row][0]))
        row++;
    if (checked && strchr(checked, ',')) {
        const char *type = strchr(checked, ',') + 1;
        const char *end = type + strcspn(type, ",)");
        const char *dot = memrchr(type, '.', (size_t)(end - type));
        bool reads = put_operand(out, callable, checked, (size_t)(type - 1 - checked));
        char *name = tn_strndup(dot ? dot : type, (size_t)(end - (dot ? dot : type)));
        tn_put_words(out, holds ? "is" : "is not");
        tn_put_words(out, *tn_skip_space(type) == '(' ? "like" : ""); /* the first of several */
        tn_put_words(out, name);
        free(name);
        return reads;
    }
    if (row < TN_COUNT(relations)) {
        const char *at = strstr(condition, relations[row][0]);
        const char *right = at + strlen(relations[row][0]);
        bool reads = put_operand(out, callable, condition, (size_t)(at - condition));
        tn_put_words(out, relations[row][holds ? 1 : 2]);
        return reads && !strpbrk(right, "<>") && put_operand(out, callable, right, strlen(right));
    }
    bool is_flag = tn_starts_with(condition, "is_") || tn_starts_with(condition, "has_");
    tn_put_words(out, holds ? "" : tn_ends_with(condition, "s") && !is_flag ? "no" : "not");
    bool reads = put_operand(out, callable, condition, strlen(condition));
    tn_put_words(out, holds && tn_is_identifier(condition) && !is_flag ? "is set" : "");
    return reads;
}

static bool put_goal(struct tn_buf *out, const struct tn_source *source, const struct tn_goal *goal)
{
    if (goal->kind == TN_GOAL_COMPARE) {
        size_t next = (size_t)goal->before + 1;
        const struct tn_goal *branch = next < source->goals.len ? &source->goals.items[next] : NULL;
        size_t len = branch && tn_goal_is_branch(branch) ? strcspn(branch->text, "<>") : 0;
        tn_put_words(out, "at limit of");
        return len > 1 && branch->text[len] && !memchr(branch->text, ' ', len - 1) &&
               put_operand(out, goal->callable, branch->text, len - 1);
    }
    if (goal->kind == TN_GOAL_EXCEPT) {
        tn_put_words(out, "after");
        return put_operand(out, goal->callable, goal->text, strlen(goal->text));
    }
    tn_put_words(out, "when");
    return put_condition(out, goal->callable, goal->text,
                         goal->kind == TN_GOAL_TRUE || goal->kind == TN_GOAL_HOLDS);
}

static void add_goal(struct tn_strvec *topics, const struct tn_source *source,
                     const struct tn_goal *goal)
{
    struct tn_buf words = {0};
    if (goal->callable && put_goal(&words, source, goal))
        tn_strvec_push_unique(topics, words.data);
    tn_buf_release(&words);
}

/* The subject's own conditions first, and of those the ones that were met. */
static void add_goals(struct tn_strvec *topics, const struct tn_source *source,
                      const struct tn_trial *trial, bool own)
{
    static const enum tn_goal_kind order[] = {TN_GOAL_TRUE,  TN_GOAL_EXCEPT,  TN_GOAL_HOLDS,
                                              TN_GOAL_FALSE, TN_GOAL_COMPARE, TN_GOAL_FAILS};
    for (size_t i = 0; i < TN_COUNT(order); i++)
        TN_EACH (const int, index, &trial->goals) {
            const struct tn_goal *goal = &source->goals.items[*index];
            /* "Not 'sum'" says less than the word that the call does pass. */
            bool is_another_word = (goal->kind == TN_GOAL_FALSE || goal->kind == TN_GOAL_FAILS) &&
                                   strstr(goal->text, " == '");
            if (goal->kind == order[i] && !is_another_word &&
                (goal->callable == trial->subject) == own)
                add_goal(topics, source, goal);
        }
}

/* Only the condition in front of the `raise` says why. */
static void add_guard(struct tn_strvec *topics, const struct tn_source *source,
                      const struct tn_trial *trial)
{
    const struct tn_goal *guard = tn_trial_raise(source, trial);
    while (guard && guard->before >= 0 && !*guard->text)
        guard = &source->goals.items[guard->before];
    if (guard && (guard->kind == TN_GOAL_TRUE || guard->kind == TN_GOAL_FALSE))
        add_goal(topics, source, guard);
}

static bool is_all_zero(const struct tn_node *node)
{
    if (node->kind == TN_NODE_INT || node->kind == TN_NODE_FLOAT)
        return strtod(node->text, NULL) == 0;
    TN_EACH (struct tn_node *const, child, &node->children)
        if (!is_all_zero(*child))
            return false;
    return node->kind == TN_NODE_ARRAY ? node->array.fill == TN_FILL_ZEROS
                                       : tn_node_is_sequence(node);
}

/* Appends what is special in an argument, or with `plainly`, what it is; false if nothing. */
static bool put_argument(struct tn_buf *out, const char *name, const struct tn_node *value,
                         const struct tn_type *type, bool plainly)
{
    bool numeric = value->kind == TN_NODE_INT || value->kind == TN_NODE_FLOAT;
    bool holder = value->kind >= TN_NODE_LIST && value->kind <= TN_NODE_DICT;
    bool array = value->kind == TN_NODE_ARRAY;
    const char *text = value->text ? value->text : "";
    double number = numeric ? strtod(text, NULL) : !is_all_zero(value);
    bool empty = holder  ? !value->children.len
                 : array ? !tn_array_value_count(&value->array)
                         : value->kind == TN_NODE_STRING && !*text;
    const char *adjective = empty                             ? "empty"
                            : strstr(text, "\"nan\"")         ? "nan"
                            : strstr(text, "inf\"")           ? "infinite"
                            : number == 0                     ? "zero"
                            : number < 0                      ? "negative"
                            : value->kind == TN_NODE_NONE     ? "no"
                            : array && value->array.dtype > 1 ? tn_input_dtypes[value->array.dtype]
                                                              : NULL;
    if (!plainly && (adjective || value->kind == TN_NODE_BOOL)) {
        tn_put_words(out, tn_equal(text, "False") ? "without" : "with");
        tn_put_words(out, adjective ? adjective : "");
        tn_put_words(out, name);
        return true;
    }
    tn_put_words(out, "with");
    if (!plainly) {
        tn_put_words(out, name);
        tn_put_words(out, value->kind == TN_NODE_STRING && value->keyword && tn_is_identifier(text)
                              ? text
                              : "");
        return value->keyword != NULL;
    }
    if (number > 0 && number < 1) {
        tn_put_words(out, "fractional");
        tn_put_words(out, name);
        return true;
    }
    if (numeric ||
        (value->kind == TN_NODE_STRING && strlen(text) < 16 && strpbrk(text, "aeiouyAEIOUY"))) {
        tn_put_words(out, name);
        tn_put_words(out, numeric ? "of" : text);
        return !numeric || tn_put_number(out, number);
    }
    if (holder || array) {
        tn_put_words(out, name);
        tn_put_words(out, "of");
        size_t count = array ? (size_t)value->array.rank
                             : value->children.len >> (value->kind == TN_NODE_DICT);
        bool reads = tn_put_number(out, (double)count);
        tn_put_words(out, array ? (count == 1 ? "axis" : "axes") : count == 1 ? "item" : "items");
        return reads;
    }
    tn_put_words(out, type && type->names.len ? type->names.items[0] : "");
    tn_put_words(out, name);
    return type && type->names.len;
}

static void add_arguments_of(struct tn_strvec *topics, const struct tn_case *test, size_t statement,
                             const struct tn_node *call, bool plainly)
{
    for (size_t i = 1; i < call->children.len; i++) {
        const struct tn_parameter *parameter = tn_call_parameter(call, i);
        const struct tn_node *argument = call->children.items[i];
        const struct tn_statement *bound = argument->kind == TN_NODE_NAME
                                               ? tn_case_binding(test, statement, argument->text)
                                               : NULL;
        struct tn_node value = bound ? *bound->value : *argument;
        struct tn_buf words = {0};
        value.keyword = parameter && parameter->fallback ? parameter->name : NULL;
        if (parameter &&
            put_argument(&words, parameter->name, &value, bound ? bound->type : NULL, plainly))
            tn_strvec_push_unique(topics, words.data);
        tn_buf_release(&words);
    }
}

/* Of the last call first, then of those that led to it, such as the constructor. */
static void add_arguments(struct tn_strvec *topics, const struct tn_trial *trial, bool plainly)
{
    for (size_t i = trial->test->statements.len; i-- > 0;) {
        struct tn_nodes nodes = {0};
        tn_node_collect(trial->test->statements.items[i].value, &nodes);
        TN_EACH (struct tn_node *, node, &nodes)
            if ((*node)->callee && (*node)->callee->line)
                add_arguments_of(topics, trial->test, i, *node, plainly);
        TN_VEC_RELEASE(&nodes);
    }
}

/* What is done to an object in front of the call, or with its result. */
static void add_steps(struct tn_strvec *topics, const struct tn_trial *trial)
{
    for (size_t i = trial->test->statements.len; i-- > 0;) {
        const struct tn_node *value = trial->test->statements.items[i].value;
        if (value->kind != TN_NODE_METHOD || value->callee == trial->subject)
            continue;
        struct tn_buf words = {0};
        tn_put_words(&words, i + 1 == trial->test->statements.len ? "then" : "after");
        tn_put_words(&words, value->text);
        tn_strvec_push_unique(topics, words.data);
        tn_buf_release(&words);
    }
}

static void add_result(struct tn_strvec *topics, const struct tn_trial *trial)
{
    static const char *const results[][2] = {
        {"None", "returns_none"}, {"True", "returns_true"}, {"False", "returns_false"},
        {"0", "returns_zero"},    {"0.0", "returns_zero"},  {"[]", "returns_empty"},
        {"''", "returns_empty"},  {"{}", "returns_empty"},  {"()", "returns_empty"}};
    const struct tn_statement *last = tn_case_last(trial->test);
    TN_EACH (const struct tn_check, check, &trial->checks)
        for (size_t i = 0; tn_strvec_has(&last->binds, check->left) && i < TN_COUNT(results); i++)
            if (tn_equal(check->right, results[i][0]))
                tn_strvec_push_unique(topics, results[i][1]);
    if (trial->warns)
        tn_strvec_push_unique(topics, "warns");
}

/* The last resort: a small number or a word that it returns. */
static void add_value(struct tn_strvec *topics, const struct tn_trial *trial)
{
    TN_EACH (const struct tn_check, check, &trial->checks) {
        if (!tn_strvec_has(&tn_case_last(trial->test)->binds, check->left))
            continue;
        struct tn_buf words = {0};
        double number;
        bool is_text = *check->right == '\'' && strlen(check->right) < 24;
        tn_put_words(&words, "returns");
        if (is_text)
            tn_put_words(&words, check->right);
        if (is_text ? strpbrk(check->right, "aeiouAEIOU") && !strchr(check->right, '\\')
                    : tn_parse_double(check->right, &number) && tn_put_number(&words, number))
            tn_strvec_push_unique(topics, words.data);
        tn_buf_release(&words);
    }
}

void tn_trial_topics(const struct tn_source *source, const struct tn_trial *trial, bool plainly,
                     struct tn_strvec *topics)
{
    if (trial->raises)
        add_guard(topics, source, trial);
    else
        add_goals(topics, source, trial, true);
    if (trial->match) {
        struct tn_buf words = {0};
        tn_put_words(&words, trial->match);
        tn_strvec_push_unique(topics, tn_buf_str(&words));
        tn_buf_release(&words);
    }
    add_arguments(topics, trial, false);
    const struct tn_node *call = tn_case_last(trial->test)->value;
    if (plainly && call->callee && call->callee->parameters.len && call->children.len == 1)
        tn_strvec_push_unique(topics, "with_defaults");
    if (!trial->raises)
        add_goals(topics, source, trial, false);
    add_steps(topics, trial);
    if (trial->is_example)
        return;
    add_result(topics, trial);
    if (plainly) {
        add_arguments(topics, trial, true);
        add_value(topics, trial);
    }
}
