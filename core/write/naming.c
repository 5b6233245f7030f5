#include "write/naming.h"

#include <ctype.h>
#include <math.h>

enum { MAX_NAME = 60, MAX_ID = 32, LEAST_SUMMARY = 2 };

#define JOINTS                                                                                  \
    "is not and or in of to the a an be when with for from by as that which into on at if its " \
    "given using this than between over whose where according based via without"

void tn_put_words(struct tn_buf *out, const char *text)
{
    bool gap = true;
    for (size_t i = 0; text[i]; i++) {
        unsigned char c = (unsigned char)text[i];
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
        bool joint = i == words.len || tn_find_word(JOINTS, words.items[i]);
        bool after_joint = tn_find_word(JOINTS, words.items[i - 1]) ||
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
    char *purpose = whole ? tn_strndup(name.data, whole) : NULL;
    tn_buf_release(&name);
    tn_strvec_release(&words);
    free(base);
    free(plain);
    free(summary);
    return purpose;
}

static char *stem_of(const struct tn_trial *trial)
{
    return joined(tn_case_is_private(trial->test) ? "test private" : "test", trial->subject->name,
                  trial->subject->kind == TN_CALLABLE_SETTER ? "setter" : "");
}

/* Keeps the topics that every row has, or with `index`, those that it alone has. */
static void list_topics(const struct tn_source *source, const struct tn_trials *rows, size_t index,
                        struct tn_strvec *topics)
{
    tn_trial_topics(source, rows->items[index == SIZE_MAX ? 0 : index], topics);
    for (size_t i = 0; i < rows->len; i++) {
        struct tn_strvec others = {0};
        tn_trial_topics(source, rows->items[i], &others);
        for (size_t j = topics->len; i != index && j-- > 0;)
            if (tn_strvec_has(&others, topics->items[j]) != (index == SIZE_MAX)) {
                free(topics->items[j]);
                TN_REMOVE(topics, j);
            }
        tn_strvec_release(&others);
    }
}

char *tn_test_name(const struct tn_source *source, const struct tn_trials *rows,
                   const struct tn_strvec *taken)
{
    const struct tn_trial *trial = rows->items[0];
    const char *topic = trial->topic ? trial->topic : trial->raises ? "raises" : "";
    bool plural = rows->len > 1 && tn_ends_with(topic, "example");
    bool exact = rows->len > 1 && tn_equal(trial->specified_by, "oracle");
    char *plain = stem_of(trial);
    char *stem = tn_format("%s%s%s%s", plain, *topic ? "_" : "",
                           exact ? "gives_exact_values" : topic, plural ? "s" : "");
    size_t room = TN_MAX(MAX_NAME, strlen(stem) + 8);
    bool typical = tn_trial_is_typical(source, trial);
    char *name = typical && trial->subject->kind != TN_CALLABLE_CLASS &&
                         trial->subject->kind != TN_CALLABLE_PROPERTY &&
                         !tn_ends_with(trial->subject->name, "__")
                     ? purpose_of(trial->subject, stem)
                     : NULL;
    struct tn_strvec topics = {0};
    name = name ? offer_take(name, room, taken) : NULL;
    if (!name && (typical || trial->topic) && !tn_strvec_has(taken, stem))
        name = tn_strdup(stem);
    if (!trial->docstring)
        list_topics(source, rows, SIZE_MAX, &topics);
    if (trial->raises && trial->error)
        tn_strvec_push(&topics, trial->error);
    name = name ? name : first_free(stem, &topics, room, taken);
    name = name ? name
                : offer_take(joined(stem, rows->len > 1 && !*topic ? "special_cases" : "", ""),
                             room, taken);
    if (!name)
        name = trial->is_example ? numbered(plain, stem + strlen(plain), 1, taken)
                                 : numbered(stem, "case", 1, taken);
    tn_strvec_release(&topics);
    free(stem);
    free(plain);
    return name;
}

/* The arguments in which the rows differ, as they are written. */
static char *id_of_values(const struct tn_trials *rows, size_t index, const struct tn_strvec *taken)
{
    const struct tn_node *call = tn_case_last(rows->items[index]->test)->value;
    const struct tn_node *other = tn_case_last(rows->items[index ? 0 : 1]->test)->value;
    struct tn_buf id = {0};
    for (size_t i = 1; i < TN_MIN(call->children.len, other->children.len); i++) {
        char *text = tn_node_text(call->children.items[i]);
        char *compared = tn_node_text(other->children.items[i]);
        if (!tn_equal(text, compared)) {
            tn_put_words(&id, *text == '-' ? "minus" : "");
            tn_put_words(&id, text);
        }
        free(compared);
        free(text);
    }
    if (id.len && id.len <= MAX_ID / 2 && !tn_strvec_has(taken, id.data))
        return tn_buf_detach(&id);
    tn_buf_release(&id);
    return NULL;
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
        list_topics(source, rows, index, &topics);
    TN_EACH (char *, topic, &topics)
        if (tn_starts_with(*topic, "with_") || tn_starts_with(*topic, "when_"))
            memmove(*topic, *topic + 5, strlen(*topic + 5) + 1);
    char *id = first_free("", &topics, MAX_ID, taken);
    tn_strvec_release(&topics);
    id = id ? id : id_of_values(rows, index, taken);
    return id ? id : numbered("", "", index, taken);
}
