/* What a test is about, in words: the condition that it meets, or what is special in its arguments
 * and its result. */
#include "write/naming.h"

#include "cases/generate/scope.h"
#include "cases/model/grade.h"

#include <ctype.h>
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
    if (tn_equal(condition, "self")) {
        tn_put_words(out, holds ? "not empty" : "empty");
        return true;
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

/* Whether a condition speaks only of what a caller knows: parameters, public attributes, constants
 * and functions, and no local variable. */
static bool is_in_callers_terms(const struct tn_callable *subject, const char *condition)
{
    struct tn_strvec names = {0};
    bool known = !strstr(condition, "self._");
    tn_names_in_code(condition, &names);
    TN_EACH (char *, name, &names) {
        const char *after = tn_find_word(condition, *name) + strlen(*name);
        known &= tn_callable_parameter(subject, *name) || !islower((unsigned char)**name) ||
                 (subject->owner && tn_callable_parameter(subject->owner, *name)) ||
                 *after == '(' || tn_is_builtin(*name) ||
                 tn_has_any_word(*name, "self np torch tf math is not in and or");
    }
    tn_strvec_release(&names);
    return known;
}

static void add_goal(struct tn_strvec *topics, const struct tn_source *source,
                     const struct tn_goal *goal)
{
    struct tn_buf words = {0};
    if (goal->callable && put_goal(&words, source, goal))
        tn_strvec_push_unique(topics, words.data);
    tn_buf_release(&words);
}

/* "Not 'sum'" says less than the word that the call does pass. */
static bool is_another_word(const struct tn_goal *goal)
{
    return (goal->kind == TN_GOAL_FALSE || goal->kind == TN_GOAL_FAILS) &&
           strstr(goal->text, " == '");
}

/* Those in the caller's terms or the others; first the ones that were met. */
static void add_goals(struct tn_strvec *topics, const struct tn_source *source,
                      const struct tn_trial *trial, bool in_callers_terms)
{
    static const enum tn_goal_kind order[] = {TN_GOAL_TRUE,  TN_GOAL_EXCEPT,  TN_GOAL_HOLDS,
                                              TN_GOAL_FALSE, TN_GOAL_COMPARE, TN_GOAL_FAILS};
    for (size_t i = 0; i < TN_COUNT(order); i++)
        TN_EACH (const int, index, &trial->goals) {
            const struct tn_goal *goal = &source->goals.items[*index];
            bool is_limit =
                goal->kind == TN_GOAL_COMPARE && (size_t)goal->before + 1 < source->goals.len;
            const char *condition =
                is_limit ? source->goals.items[goal->before + 1].text : goal->text;
            if (goal->kind == order[i] && !is_another_word(goal) &&
                (goal->callable == trial->subject &&
                 is_in_callers_terms(trial->subject, condition)) == in_callers_terms)
                add_goal(topics, source, goal);
        }
}

/* Only the condition in front of the `raise` says why. */
static void add_guard(struct tn_strvec *topics, const struct tn_source *source,
                      const struct tn_trial *trial, bool in_callers_terms)
{
    const struct tn_goal *guard = tn_trial_raise(source, trial);
    while (guard && guard->before >= 0 && !*guard->text)
        guard = &source->goals.items[guard->before];
    if (guard && (guard->kind == TN_GOAL_TRUE || guard->kind == TN_GOAL_FALSE) &&
        !is_another_word(guard) &&
        is_in_callers_terms(trial->subject, guard->text) == in_callers_terms)
        add_goal(topics, source, guard);
}

/* The message's first clause, whole or up to one of its joints, since a piece of it misleads. */
static void add_message(struct tn_strvec *topics, const char *message)
{
    enum { MOST_WORDS = 7 };
    char *clause = tn_strndup(message, strcspn(message, ":;,.([{'\"0123456789"));
    struct tn_strvec words = {0};
    tn_strvec_split(&words, clause, " ");
    for (size_t count = TN_MIN(words.len, MOST_WORDS); count >= 2; count--) {
        bool ends =
            count == words.len || tn_has_any_word(words.items[count], "in for with when if on but");
        if (!ends ||
            tn_has_any_word(words.items[count - 1], TN_JOINTS " do does must should can got"))
            continue;
        struct tn_buf topic = {0};
        for (size_t i = 0; i < count; i++)
            tn_put_words(
                &topic, tn_has_any_word(words.items[i], "a an the A An The") ? "" : words.items[i]);
        tn_strvec_push_unique(topics, tn_buf_str(&topic));
        tn_buf_release(&topic);
    }
    tn_strvec_release(&words);
    free(clause);
}

/* What is in a text, the rarest first. */
static void add_signs(struct tn_strvec *topics, const char *name, const char *text)
{
    static const char *const signs[][2] = {{"\n", "line break"},
                                           {"\t", "tab"},
                                           {"\\", "backslash"},
                                           {"@", "at sign"},
                                           {"#", "hash sign"},
                                           {"?", "question mark"},
                                           {"%", "percent sign"},
                                           {"*", "star"},
                                           {"!", "bang"},
                                           {"~", "tilde"},
                                           {"[]", "brackets"},
                                           {"{}", "braces"},
                                           {"()", "parentheses"},
                                           {"<>", "angle sign"},
                                           {"=", "equals sign"},
                                           {"'\"", "quote"},
                                           {"+", "plus"},
                                           {":", "colon"},
                                           {"/", "slash"},
                                           {",", "comma"},
                                           {"_", "underscore"},
                                           {"-", "dash"},
                                           {".", "dot"},
                                           {" ", "space"},
                                           {"0123456789", "digits"},
                                           {"ABCDEFGHIJKLMNOPQRSTUVWXYZ", "capitals"}};
    for (size_t i = 0; i < TN_COUNT(signs); i++) {
        struct tn_buf topic = {0};
        if (!strpbrk(text, signs[i][0]))
            continue;
        tn_put_words(&topic, "with");
        tn_put_words(&topic, signs[i][1]);
        tn_put_words(&topic, strlen(name) > 2 ? "in" : "");
        tn_put_words(&topic, strlen(name) > 2 ? name : "");
        tn_strvec_push_unique(topics, topic.data);
        tn_buf_release(&topic);
    }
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
    size_t before = out->len;
    tn_put_words(out, type && type->names.len ? type->names.items[0] : "");
    bool repeats = strstr(out->data + before, name);
    tn_put_words(out, name);
    return type && type->names.len && !repeats;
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
        /* That an object has been given its contents is nothing special. */
        bool is_contents = call->callee->kind == TN_CALLABLE_CLASS &&
                           parameter == call->callee->parameters.items && parameter &&
                           tn_equal(parameter->fallback, "None");
        value.keyword = parameter && parameter->fallback && !is_contents ? parameter->name : NULL;
        if (parameter && plainly && value.kind == TN_NODE_STRING && !tn_is_identifier(value.text))
            add_signs(topics, parameter->name, value.text);
        else if (parameter &&
                 put_argument(&words, parameter->name, &value, bound ? bound->type : NULL, plainly))
            tn_strvec_push_unique(topics, words.data);
        tn_buf_release(&words);
    }
}

/* Of the last call first, then of those that led to it, such as the constructor. */
static void add_arguments(struct tn_strvec *topics, const struct tn_trial *trial, bool plainly)
{
    for (size_t i = trial->test->statements.len; i-- > trial->test->shared;) {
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
    for (size_t i = trial->test->statements.len; i-- > trial->test->shared;) {
        const struct tn_node *value = trial->test->statements.items[i].value;
        if (value->kind != TN_NODE_METHOD ||
            tn_equal(value->text, tn_callable_leaf(trial->subject)) ||
            value->callee == trial->subject)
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
    if (trial->changes_nothing)
        tn_strvec_push_unique(topics, "changes_nothing");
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
        add_guard(topics, source, trial, true);
    else
        add_goals(topics, source, trial, true);
    if (trial->raises && trial->message)
        add_message(topics, trial->message);
    if (trial->raises && trial->match && !strpbrk(trial->match, "\\*^$"))
        add_message(topics, trial->match);
    add_arguments(topics, trial, false);
    add_steps(topics, trial);
    if (!trial->is_example)
        add_result(topics, trial);
    if (!plainly)
        return;
    if (!trial->is_example) {
        add_arguments(topics, trial, true);
        add_value(topics, trial);
    }
    const struct tn_node *call = tn_case_last(trial->test)->value;
    if (call->callee && call->callee->parameters.len && call->children.len == 1)
        tn_strvec_push_unique(topics, "with_defaults");
    if (trial->raises)
        add_guard(topics, source, trial, false);
    else
        add_goals(topics, source, trial, false);
}
