#include "write/naming.h"

#include "write/print.h"

#include <ctype.h>
#include <math.h>

enum { MAX_NAME = 60, MAX_NAME_WITH_ROWS = 48, MAX_ID = 32, LEAST_SUMMARY = 2 };

#define PLAIN_CHARACTERS "abcdefghijklmnopqrstuvwxyz0123456789_ "

void tn_put_words(struct tn_buf *out, const char *text)
{
    bool gap = true;
    for (size_t i = 0; text[i]; i++) {
        unsigned char c = (unsigned char)text[i];
        if (tn_starts_with(text + i, "NaN")) {
            tn_put_words(out, "nan");
            i += 2;
            gap = true;
            continue;
        }
        bool is_plural = text[i + 1] == 's' && !islower((unsigned char)text[i + 2]); /* URLs */
        if (c == '\'' && is_plural && !gap) {
            i++;
            continue;
        }
        bool hump = i > 0 && isupper(c) &&
                    (islower((unsigned char)text[i - 1]) ||
                     (isupper((unsigned char)text[i - 1]) && !is_plural &&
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

bool tn_put_number(struct tn_buf *out, double number)
{
    static const char *const names[] = {"zero",  "one",   "two",  "three", "four",   "five",  "six",
                                        "seven", "eight", "nine", "ten",   "eleven", "twelve"};
    double size = fabs(number);
    if (size != floor(size) || size > 12)
        return false;
    tn_put_words(out, number < 0 ? "minus" : "");
    tn_put_words(out, names[(size_t)size]);
    return true;
}

static bool ends_in_number(const char *name)
{
    const char *last = strrchr(name, '_') ? strrchr(name, '_') + 1 : name;
    return *last && !last[strspn(last, "0123456789")];
}

/* Takes the name if it is free and short enough; else frees it. */
static char *offer_take(char *name, size_t room, const struct tn_strvec *taken)
{
    if (*name && strlen(name) <= room && !ends_in_number(name) && !tn_strvec_has(taken, name))
        return name;
    free(name);
    return NULL;
}

static char *joined(const char *stem, const char *topic, const char *more)
{
    struct tn_buf name = {0};
    tn_put_words(&name, stem);
    tn_put_words(&name, topic);
    tn_put_words(&name, more);
    return tn_buf_detach(&name);
}

static char *first_free(const char *stem, const struct tn_strvec *topics, size_t room,
                        const struct tn_strvec *taken)
{
    char *name = NULL;
    for (size_t i = 0; !name && i < topics->len; i++)
        name = offer_take(joined(stem, topics->items[i], ""), room, taken);
    for (size_t i = 0; !name && i < topics->len; i++)
        for (size_t j = i + 1; !name && j < topics->len; j++)
            name = offer_take(joined(stem, topics->items[i], topics->items[j]), room, taken);
    return name;
}

/* When nothing that can be said tells it from the others. */
static char *numbered(const char *stem, const char *noun, size_t from,
                      const struct tn_strvec *taken)
{
    static const char *const ordinals[] = {"first", "second",  "third",  "fourth", "fifth",
                                           "sixth", "seventh", "eighth", "ninth",  "tenth"};
    for (size_t i = from;; i++) {
        char *count =
            i < TN_COUNT(ordinals) ? tn_strdup(ordinals[i]) : tn_format("other %zu", i + 1);
        char *name = offer_take(joined(stem, count, noun), SIZE_MAX, taken);
        free(count);
        if (name)
            return name;
    }
}

static void put_third_person(struct tn_buf *out, const char *verb)
{
    size_t len = strlen(verb);
    tn_put_words(out, verb);
    if (verb[len - 1] == 'y' && !strchr("aeou", verb[len - 2])) {
        tn_buf_truncate(out, out->len - 1);
        tn_buf_puts(out, "ie");
    } else if (strchr("sxo", verb[len - 1]) || tn_ends_with(verb, "sh") ||
               tn_ends_with(verb, "ch")) {
        tn_buf_putc(out, 'e');
    }
    tn_buf_putc(out, 's');
}

/* "Join the overlapping spans, …" gives "joins_overlapping_spans". NULL without such a summary. */
static char *purpose_of(const struct tn_callable *callable, const char *stem)
{
    static const char verbs[] =
        "add append apply build calculate check clamp clean clear clip combine compare compute "
        "concatenate construct convert copy count create decode delete detect determine divide do "
        "draw drop encode escape estimate evaluate expand extract fill filter find flatten format "
        "generate get give group insert interpolate invert join keep list load look make map "
        "measure merge move multiply normalize pad parse perform pick pop print produce push put "
        "read reduce register remove render replace reset resolve return reverse rotate round run "
        "save scale select set shift smooth solve sort split store strip subtract sum swap take "
        "tell test transform translate trim turn update validate verify wrap write yield";
    if (!strchr(stem, '_')) /* its name has no ASCII letter */
        return NULL;
    const char *doc = tn_skip_space(callable->doc ? callable->doc : "");
    char *summary = tn_strndup(doc, strcspn(doc, ".,;:(\n"));
    char *plain = joined(summary, "", "");
    struct tn_strvec words = {0};
    struct tn_buf name = {0};
    tn_strvec_split(&words, plain, "_");
    const char *verb = words.len ? words.items[0] : "";
    bool is_verb = words.len && tn_find_word(verbs, verb);
    char *base = tn_strndup(verb, strlen(verb) - (*verb != '\0'));
    bool is_inflected = tn_ends_with(verb, "s") && *base &&
                        (tn_find_word(verbs, base) || tn_ends_with(verb, "ies"));
    bool is_article = tn_equal(verb, "the");
    size_t whole = 0, count = 0; /* where the phrase can end */
    tn_buf_puts(&name, stem);
    const char *last = strrchr(stem, '_') + 1; /* `decode` decodes: once is enough */
    bool repeats = is_verb ? tn_equal(last, verb) : is_inflected && tn_equal(last, base);
    tn_buf_truncate(&name,
                    repeats && !tn_ends_with(last, "y") ? (size_t)(last - 1 - stem) : name.len);
    if (is_verb)
        put_third_person(&name, verb);
    else
        tn_put_words(&name, is_inflected ? verb : "gives");
    /* A test of a predicate shows one of its answers, which the summary need not be about. */
    bool reads = (is_verb || is_inflected || is_article) &&
                 !tn_has_any_word(summary, "True False true false whether if");
    for (size_t i = 1; reads && i <= words.len; i++) {
        bool joint = i == words.len || tn_find_word(TN_JOINTS, words.items[i]);
        bool after_joint = tn_find_word(TN_JOINTS, words.items[i - 1]) ||
                           (i > 1 && tn_equal(words.items[i - 2], "and") &&
                            tn_find_word(verbs, words.items[i - 1]));
        if (joint && !after_joint && name.len <= MAX_NAME && count + 1 >= LEAST_SUMMARY)
            whole = name.len;
        if (i < words.len && is_verb && tn_equal(words.items[i - 1], "and") &&
            tn_find_word(verbs, words.items[i])) {
            put_third_person(&name, words.items[i]);
        } else if (i < words.len && !tn_has_any_word(words.items[i], "the a an")) {
            tn_put_words(&name, words.items[i]);
            count++;
        }
    }
    char *opening = tn_format("test_%s_", is_verb ? verb : base); /* "parse_x_parses_x" */
    char *purpose = whole && !tn_starts_with(stem, opening) ? tn_strndup(name.data, whole) : NULL;
    free(opening);
    tn_buf_release(&name);
    tn_strvec_release(&words);
    free(base);
    free(plain);
    free(summary);
    return purpose;
}

/* `x in box` beside `box.contains(x)`. */
static bool has_namesake(const struct tn_source *source, const struct tn_callable *subject)
{
    const char *leaf = tn_callable_leaf(subject);
    if (!tn_starts_with(leaf, "__") || strlen(leaf) < 5)
        return false;
    char *bare = tn_strndup(leaf + 2, strlen(leaf) - 4);
    bool found = false;
    TN_EACH (const struct tn_goal, goal, &source->goals)
        found |= goal->callable && goal->callable->owner == subject->owner &&
                 tn_equal(tn_callable_leaf(goal->callable), bare);
    free(bare);
    return found;
}

/* An example in the docstring of a private method shows what is made of that method: the attribute
 * that it reads or the function that it calls. NULL if there is none. */
static const char *shown_by(const struct tn_trial *trial)
{
    const struct tn_node *value = tn_case_last(trial->test)->value;
    if (!trial->docstring || trial->docstring == &trial->subject->examples)
        return NULL;
    if (value->kind == TN_NODE_FORM && tn_starts_with(value->text, TN_MARK "."))
        return tn_is_identifier(value->text + 2) ? value->text + 2 : NULL;
    const char *dot = value->kind == TN_NODE_NAME ? strrchr(value->text, '.') : NULL;
    return dot ? dot + 1 : NULL;
}

static char *stem_of(const struct tn_source *source, const struct tn_trial *trial)
{
    const struct tn_callable *subject = trial->subject;
    const char *leaf = tn_callable_leaf(subject);
    bool is_private = tn_case_is_private(trial->test);
    /* A public call that has a private subject goes by another name: `mean` for `_calc_mean`. */
    bool is_hidden = !is_private && subject->is_private && trial->docstring && *leaf == '_' &&
                     strchr(leaf + 1, '_') && !tn_ends_with(leaf, "__");
    const char *more = subject->kind == TN_CALLABLE_SETTER                     ? "setter"
                       : has_namesake(source, subject)                         ? "operator"
                       : subject->kind == TN_CALLABLE_CLASS && shown_by(trial) ? shown_by(trial)
                                                                               : "";
    return joined(is_private ? "test private" : "test",
                  is_hidden ? strchr(leaf + 1, '_') : subject->name, more);
}

/* Keeps the topics that every row has, or with `index`, those that it alone has. */
static void list_topics(const struct tn_source *source, const struct tn_trials *rows, size_t index,
                        bool plainly, struct tn_strvec *topics)
{
    tn_trial_topics(source, rows->items[index == SIZE_MAX ? 0 : index], plainly, topics);
    for (size_t i = 0; i < rows->len; i++) {
        struct tn_strvec others = {0};
        tn_trial_topics(source, rows->items[i], plainly, &others);
        for (size_t j = topics->len; i != index && j-- > 0;)
            if (tn_strvec_has(&others, topics->items[j]) != (index == SIZE_MAX)) {
                free(topics->items[j]);
                TN_REMOVE(topics, j);
            }
        tn_strvec_release(&others);
    }
}

/* A long class's name leaves no room for a topic, so the method's alone has to do. */
static char *name_briefly(const struct tn_trial *trial, const struct tn_strvec *topics, size_t room,
                          const struct tn_strvec *taken)
{
    char *brief = joined("test", tn_callable_leaf(trial->subject), trial->raises ? "raises" : "");
    char *name = trial->subject->owner ? first_free(brief, topics, room, taken) : NULL;
    free(brief);
    return name;
}

char *tn_test_name(const struct tn_source *source, const struct tn_trials *rows,
                   const struct tn_strvec *taken)
{
    const struct tn_trial *trial = rows->items[0];
    const char *topic = trial->topic ? trial->topic : trial->raises ? "raises" : "";
    bool plural = rows->len > 1 && tn_ends_with(topic, "example");
    bool exact = rows->len > 1 && tn_equal(trial->specified_by, "oracle");
    char *plain = stem_of(source, trial);
    char *stem = tn_format("%s%s%s%s", plain, *topic ? "_" : "",
                           exact ? "gives_exact_values" : topic, plural ? "s" : "");
    size_t room = TN_MAX(MAX_NAME, strlen(stem) + 8);
    struct tn_strvec topics = {0};
    if (!trial->docstring)
        list_topics(source, rows, SIZE_MAX, true, &topics);
    bool typical = tn_trial_is_typical(source, trial) || trial->richness;
    const char *blank = NULL;
    for (size_t i = 0; rows->len == 1 && i < topics.len; i++)
        if (tn_has_any_word(topics.items[i], "returns_none returns_empty changes_nothing"))
            blank = topics.items[i];
    char *name = typical && !blank && !trial->is_property &&
                         trial->subject->kind != TN_CALLABLE_CLASS &&
                         trial->subject->kind != TN_CALLABLE_PROPERTY &&
                         !tn_ends_with(trial->subject->name, "__") &&
                         !tn_ends_with(trial->subject->name, ".forward")
                     ? purpose_of(trial->subject, stem)
                     : NULL;
    name = name ? offer_take(name, rows->len > 1 ? MAX_NAME_WITH_ROWS : room, taken) : NULL;
    if (!name && typical && blank && !trial->topic)
        name = offer_take(joined(stem, blank, ""), room, taken);
    /* A table of cases needs no more than the name of what it calls. */
    bool is_table = rows->len > 2 && !trial->raises;
    struct tn_strvec special = {0};
    list_topics(source, rows, SIZE_MAX, false, &special);
    bool is_plain = !special.len && !trial->raises;
    tn_strvec_release(&special);
    if (!name && (typical || is_table || is_plain || trial->topic) && !tn_strvec_has(taken, stem))
        name = tn_strdup(stem);
    if (trial->raises && trial->error)
        tn_strvec_push(&topics, trial->error);
    if (!name && trial->raises && topics.len > 1) { /* the cause matters more than the class */
        struct tn_strvec best = {topics.items, 1};
        name = first_free(stem, &best, room, taken);
        name = name ? name : name_briefly(trial, &best, room, taken);
    }
    name = name ? name : first_free(stem, &topics, room, taken);
    name = name ? name
                : offer_take(joined(stem, rows->len > 1 && !*topic ? "special_cases" : "", ""),
                             room, taken);
    if (!name && !trial->is_example)
        name = name_briefly(trial, &topics, room, taken);
    if (!name)
        name = trial->is_example ? numbered(plain, stem + strlen(plain), 1, taken)
                                 : numbered(stem, "case", 1, taken);
    tn_strvec_release(&topics);
    free(stem);
    free(plain);
    return name;
}

/* A short text that is mostly signs has them named. */
static void put_value(struct tn_buf *out, const struct tn_node *value, const char *text)
{
    static const char signs[] = "/.,:;-+*%@#=?!&|<>()[]{}_ \n\t'\"\\~^$";
    static const char *const names[] = {
        "slash",   "dot",     "comma",     "colon",      "semicolon", "dash",     "plus",
        "star",    "percent", "at",        "hash",       "equals",    "question", "bang",
        "and",     "bar",     "less",      "greater",    "paren",     "paren",    "bracket",
        "bracket", "brace",   "brace",     "underscore", "space",     "newline",  "tab",
        "quote",   "quote",   "backslash", "tilde",      "caret",     "dollar"};
    if (value->kind != TN_NODE_STRING || strlen(value->text) > 4) {
        tn_put_words(out, text);
        return;
    }
    tn_put_words(out, *value->text ? "" : "empty");
    for (const char *at = value->text; *at;) {
        size_t len = strcspn(at, signs);
        char *word = tn_strndup(at, len);
        tn_put_words(out, len ? word : names[strchr(signs, *at) - signs]);
        at += len ? len : 1;
        free(word);
    }
}

/* The arguments in which the rows differ, as they are written. */
static char *id_of_values(const struct tn_trials *rows, size_t index, const struct tn_strvec *taken)
{
    struct tn_row_cells own = {0}, others = {0};
    struct tn_buf id = {0};
    bool reads = true; /* a list's items run together */
    tn_case_list_cells(rows->items[index]->test, rows->items[0]->raises, &own);
    tn_case_list_cells(rows->items[index ? 0 : 1]->test, rows->items[0]->raises, &others);
    for (size_t i = 0; i < TN_MIN(own.len, others.len); i++) {
        char *text = tn_node_text(own.items[i].node);
        char *compared = tn_node_text(others.items[i].node);
        if (!tn_equal(text, compared)) {
            tn_put_words(&id, *text == '-' ? "minus" : "");
            put_value(&id, own.items[i].node, text);
            const struct tn_node *value = own.items[i].node;
            bool is_jumble = value->kind == TN_NODE_STRING && strlen(value->text) > 4 &&
                             value->text[strspn(value->text, PLAIN_CHARACTERS)];
            reads &= !is_jumble && own.items[i].node->children.len <= 1 &&
                     own.items[i].node->kind != TN_NODE_ARRAY && strlen(text) <= MAX_ID / 2;
        }
        free(compared);
        free(text);
    }
    TN_VEC_RELEASE(&own);
    TN_VEC_RELEASE(&others);
    if (reads && id.len && id.len <= MAX_ID && !tn_strvec_has(taken, id.data))
        return tn_buf_detach(&id);
    tn_buf_release(&id);
    return NULL;
}

static void drop_openings(struct tn_strvec *topics)
{
    TN_EACH (char *, topic, topics)
        if (tn_starts_with(*topic, "with_") || tn_starts_with(*topic, "when_"))
            memmove(*topic, *topic + 5, strlen(*topic + 5) + 1);
}

char *tn_row_id(const struct tn_source *source, const struct tn_trials *rows, size_t index,
                const struct tn_strvec *taken)
{
    const struct tn_trial *trial = rows->items[index];
    struct tn_strvec topics = {0};
    if (trial->topic && !trial->is_example)
        tn_strvec_push(&topics, trial->topic);
    else if (tn_trial_is_typical(source, trial))
        tn_strvec_push(&topics, "typical");
    else if (!trial->is_example)
        list_topics(source, rows, index, false, &topics);
    drop_openings(&topics);
    char *id = first_free("", &topics, MAX_ID, taken);
    tn_strvec_release(&topics);
    id = id ? id : id_of_values(rows, index, taken);
    if (!id && !trial->is_example) {
        list_topics(source, rows, index, true, &topics);
        drop_openings(&topics);
        id = first_free("", &topics, MAX_ID, taken);
        tn_strvec_release(&topics);
    }
    return id ? id : numbered("", "", index, taken);
}
