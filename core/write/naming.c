/* Names a test for what it is about: the condition that it meets, or the arguments that it gives.
 */
#include "write/trial.h"

#include <ctype.h>

enum { MAX_TOPIC = 44 };

/* Appends "max_norm" for "maxNorm", with one underscore between words. */
static void put_words(struct tn_buf *out, const char *text, size_t len)
{
    bool gap = true;
    for (size_t i = 0; i < len; i++) {
        unsigned char c = (unsigned char)text[i];
        bool hump = i > 0 && isupper(c) &&
                    (islower((unsigned char)text[i - 1]) ||
                     (isupper((unsigned char)text[i - 1]) && i + 1 < len &&
                      islower((unsigned char)text[i + 1])));
        if (c >= 0x80 || !isalnum(c)) {
            gap = true;
            continue;
        }
        if ((gap || hump) && out->len)
            tn_buf_putc(out, '_');
        tn_buf_putc(out, (char)tolower(c));
        gap = false;
    }
}

static void put_text(struct tn_buf *out, const char *text)
{
    put_words(out, text, strlen(text));
}

static char *clipped(struct tn_buf *words)
{
    while (words->len > MAX_TOPIC && strchr(words->data, '_'))
        tn_buf_truncate(words, (size_t)(strrchr(words->data, '_') - words->data));
    for (const char *last; words->len && (last = strrchr(words->data, '_')) &&
                           tn_has_any_word(last + 1, "is not and or in of to the a be when with");)
        tn_buf_truncate(words, (size_t)(last - words->data));
    return tn_buf_detach(words);
}

/* Each row: a piece of code, its words, and the words for its opposite. */
static const char *const relations[][3] = {
    {" is not ", "is not", "is"}, {" is ", "is", "is not"},      {" not in ", "not in", "in"},
    {" in ", "in", "not in"},     {" == ", "is", "is not"},      {" != ", "is not", "is"},
    {" <= ", "at most", "above"}, {" >= ", "at least", "below"}, {" < ", "below", "at least"},
    {" > ", "above", "at most"},
};

static void put_operand(struct tn_buf *out, const char *text, size_t len)
{
    size_t before = out->len;
    for (const char *at = text, *end = text + len; at < end;) {
        struct tn_span word;
        if (!tn_next_word(&at, &word) || word.data >= end)
            break;
        /* Of a dotted name, the qualifiers add little. */
        bool qualifier =
            *at == '.' && (tn_span_is(word, "self") || at[1 + strcspn(at + 1, ".( ,)")] == '.');
        if (word.data > text && word.data[-1] == '-' && isdigit((unsigned char)word.data[0]))
            put_text(out, "minus");
        if (!qualifier)
            put_words(out, word.data, word.len);
    }
    if (out->len == before) /* nothing but punctuation */
        put_text(out, len == 2 ? "empty" : "text");
}

static void put_condition(struct tn_buf *out, const char *condition, bool holds)
{
    const char *inner = tn_after_prefix(condition, "not ");
    if (inner) {
        put_condition(out, inner + (*inner == '('), !holds);
        return;
    }
    char *first = tn_strdup(condition);
    for (const char *const *joint = (const char *const[]){" and ", " or ", NULL}; *joint; joint++)
        if (strstr(first, *joint))
            *strstr(first, *joint) = '\0';
    const char *checked = tn_after_prefix(first + strspn(first, "("), "isinstance(");
    size_t row = 0;
    while (row < TN_COUNT(relations) && !strstr(first, relations[row][0]))
        row++;
    if (checked && strchr(checked, ',')) {
        const char *type = strchr(checked, ',') + 1;
        const char *end = type + strcspn(type, ",)");
        const char *dot = memrchr(type, '.', (size_t)(end - type));
        put_operand(out, checked, (size_t)(type - checked));
        put_text(out, holds ? "is" : "is not");
        put_text(out, *tn_skip_space(type) == '(' ? "like" : ""); /* the first of several */
        put_words(out, dot ? dot : type, (size_t)(end - (dot ? dot : type)));
    } else if (row < TN_COUNT(relations)) {
        const char *at = strstr(first, relations[row][0]);
        const char *right = at + strlen(relations[row][0]);
        put_operand(out, first, (size_t)(at - first));
        put_text(out, relations[row][holds ? 1 : 2]);
        put_operand(out, right, strlen(right));
    } else {
        put_text(out, holds ? "" : "not");
        put_operand(out, first, strlen(first));
        put_text(out, holds && tn_is_identifier(first) ? "is set" : "");
    }
    free(first);
}

static void put_goal(struct tn_buf *out, const struct tn_source *source, const struct tn_goal *goal)
{
    if (goal->kind == TN_GOAL_COMPARE) {
        size_t next = (size_t)goal->before + 1;
        put_text(out, "at boundary of");
        if (next < source->goals.len && tn_goal_is_branch(&source->goals.items[next]))
            put_operand(out, source->goals.items[next].text,
                        strcspn(source->goals.items[next].text, "<>"));
    } else if (goal->kind == TN_GOAL_EXCEPT || goal->kind == TN_GOAL_LOOP ||
               goal->kind == TN_GOAL_DONE) {
        put_text(out, goal->kind == TN_GOAL_EXCEPT ? "after"
                      : goal->kind == TN_GOAL_LOOP ? "over"
                                                   : "past");
        put_operand(out, goal->text, strlen(goal->text));
    } else {
        put_text(out, "when");
        put_condition(out, goal->text, goal->kind == TN_GOAL_TRUE || goal->kind == TN_GOAL_HOLDS);
    }
}

static int interest(const struct tn_trial *trial, const struct tn_goal *goal)
{
    static const int by_kind[] = {
        [TN_GOAL_EXCEPT] = 6, [TN_GOAL_TRUE] = 7,  [TN_GOAL_FALSE] = 5, [TN_GOAL_LOOP] = 4,
        [TN_GOAL_DONE] = 1,   [TN_GOAL_HOLDS] = 3, [TN_GOAL_FAILS] = 3, [TN_GOAL_COMPARE] = 2};
    return by_kind[goal->kind] ? by_kind[goal->kind] + 2 * (goal->callable == trial->subject) : 0;
}

static const struct tn_goal *telling_goal(const struct tn_source *source,
                                          const struct tn_trial *trial)
{
    const struct tn_goal *best = NULL;
    if (trial->raises) { /* only the condition in front of the `raise` says why */
        best = tn_trial_raise(source, trial);
        while (best && best->before >= 0 && !*best->text)
            best = &source->goals.items[best->before];
        return best && (best->kind == TN_GOAL_TRUE || best->kind == TN_GOAL_FALSE) ? best : NULL;
    }
    TN_EACH (int, index, &trial->goals) {
        const struct tn_goal *goal = &source->goals.items[*index];
        if (interest(trial, goal) > (best ? interest(trial, best) : 0))
            best = goal;
    }
    return best;
}

static const char *kind_of(const struct tn_case *test, const struct tn_node *node)
{
    static const char *const names[] = {
        [TN_NODE_INT] = "int",     [TN_NODE_FLOAT] = "float", [TN_NODE_BOOL] = "bool",
        [TN_NODE_NONE] = "none",   [TN_NODE_STRING] = "text", [TN_NODE_LIST] = "list",
        [TN_NODE_TUPLE] = "tuple", [TN_NODE_SET] = "set",     [TN_NODE_DICT] = "dict",
        [TN_NODE_ARRAY] = "array"};
    const struct tn_statement *bound = tn_case_binding(test, test->statements.len, node->text);
    if (bound && bound->type && node->kind == TN_NODE_NAME)
        return bound->type->names.len ? bound->type->names.items[0] : "object";
    return names[node->kind] ? names[node->kind] : "";
}

static void put_arguments(struct tn_buf *out, const struct tn_trial *trial, bool by_kind)
{
    struct tn_nodes nodes = {0};
    size_t count = 0;
    tn_case_collect(trial->test, &nodes);
    TN_EACH (struct tn_node *, node, &nodes)
        for (size_t i = 1; (*node)->callee == trial->subject && i < (*node)->children.len; i++) {
            const struct tn_node *argument = (*node)->children.items[i];
            const char *word = by_kind ? kind_of(trial->test, argument) : argument->keyword;
            if (tn_is_empty(word) || count >= 2)
                continue;
            put_text(out, count++ ? "and" : "with");
            put_text(out, word);
        }
    TN_VEC_RELEASE(&nodes);
}

static bool enters_subject(const struct tn_source *source, const struct tn_trial *trial)
{
    TN_EACH (int, index, &trial->goals)
        if (source->goals.items[*index].before < 0 &&
            source->goals.items[*index].callable == trial->subject)
            return true;
    return false;
}

char *tn_trial_topic(const struct tn_search *search, const struct tn_trial *trial, int variant)
{
    struct tn_buf words = {0};
    const struct tn_goal *goal = telling_goal(search->source, trial);
    const struct tn_node *last = tn_case_last(trial->test)->value;
    if (trial->topic)
        return tn_strdup(trial->topic);
    if (trial->raises)
        put_text(&words, "raises");
    if (variant == 0 && goal && (trial->raises || !enters_subject(search->source, trial))) {
        put_goal(&words, search->source, goal);
    } else if (trial->raises) {
        put_text(&words, trial->match && variant < 2 ? trial->match : trial->error);
    } else if (variant < 2 && last->kind == TN_NODE_METHOD && !last->callee) {
        put_text(&words, "then");
        put_text(&words, last->text);
    } else {
        put_arguments(&words, trial, variant == 2);
    }
    return clipped(&words);
}

char *tn_test_name(const struct tn_trial *trial, const char *topic)
{
    const struct tn_callable *subject = trial->subject;
    struct tn_buf name = {0};
    put_text(&name, tn_case_is_private(trial->test) ? "test private" : "test");
    put_text(&name, subject->name);
    put_text(&name, subject->kind == TN_CALLABLE_SETTER ? "setter" : "");
    put_text(&name, topic);
    return tn_buf_detach(&name);
}
