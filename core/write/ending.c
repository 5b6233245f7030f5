/* Reads how the first run of a trial ended. */
#include "write/trial.h"

#include "cases/generate/scope.h"

#include <ctype.h>

enum { MATCHED_WORDS = 3, LEAST_MATCH = 5 };

static bool is_plain_word(const char *word)
{
    return tn_is_identifier(word) && !strstr(word, "0x");
}

/* A few words of a message, so that rewording the rest breaks nothing. They need no escapes as a
 * pattern, and begin at a parameter's name if there is one. NULL if there are none. */
static char *pattern_for(const char *message, const struct tn_callable *subject)
{
    char *line = tn_strndup(message, strcspn(message, "\n"));
    struct tn_strvec words = {0};
    struct tn_buf best = {0};
    size_t most = 0;
    tn_strvec_split(&words, line, " ");
    TN_EACH (char *, word, &words) {
        size_t len = strlen(*word);
        if (len > 1 && strchr(".!,:;", (*word)[len - 1]))
            (*word)[len - 1] = '\0';
    }
    for (size_t first = 0; first < words.len; first++) {
        struct tn_buf run = {0};
        size_t worth = 0;
        for (size_t i = first;
             i < TN_MIN(words.len, first + MATCHED_WORDS) && is_plain_word(words.items[i]) &&
             (i - first + 1 < words.len || words.len == 1);
             i++) {
            const char *word = words.items[i];
            tn_buf_printf(&run, "%s%s", i > first ? " " : "", word);
            bool filler =
                tn_has_any_word(word, "a an the is be to of in but got and or for as must should "
                                      "do does with that");
            worth += filler ? 0 : strlen(word) + 6 * (tn_callable_parameter(subject, word) != NULL);
            if (worth > most && run.len >= LEAST_MATCH && strstr(message, run.data) && !filler) {
                most = worth;
                tn_buf_clear(&best);
                tn_buf_puts(&best, run.data);
            }
        }
        tn_buf_release(&run);
    }
    tn_strvec_release(&words);
    free(line);
    return most ? tn_buf_detach(&best) : NULL;
}

/* Where the class says little, any word is better than none. */
static char *match_for(const char *class, const char *message, const struct tn_callable *subject)
{
    char *pattern = pattern_for(message, subject);
    if (pattern || !tn_is_broad_class(class))
        return pattern;
    struct tn_span word, longest = {NULL, 2};
    for (const char *at = strchr(message, '/') ? "" : message; tn_next_word(&at, &word);)
        if (word.len > longest.len && strcspn(word.data, "0123456789") >= word.len)
            longest = word;
    return longest.data ? tn_strndup(longest.data, longest.len) : NULL;
}

/* Its test would be skipped here, and would fail where the hardware is. */
static bool lacks_hardware(const struct tn_search *search, const struct tn_trial *trial)
{
    struct tn_buf text = {0};
    bool lacks = false;
    char *message = tn_lower(tn_strdup(trial->message));
    tn_case_put(&text, trial->test, false);
    TN_EACH (const struct tn_yaml *, need, &search->recipes.needs)
        lacks |= tn_yaml_str(*need, "skip_unless", NULL) && !trial->raised_at &&
                 (tn_has_any_word(text.data, tn_yaml_str(*need, "uses", "")) ||
                  tn_has_any_word(message, tn_yaml_str(*need, "words", "")));
    tn_buf_release(&text);
    free(message);
    return lacks;
}

static bool read_error(struct tn_search *search, struct tn_trial *trial, const struct tn_entry *run)
{
    trial->raises =
        tn_strdup(tn_scope_import(search, tn_json_str(run->error, "module", ""), trial->error));
    trial->raised_at = (int)tn_json_int(run->error, "raised_at", 0);
    const char *message = tn_json_str(run->error, "message", "");
    trial->message = tn_strndup(message, strcspn(message, "\n"));
    /* An assertion's message is for its own authors, and comes and goes between versions. */
    trial->match = tn_equal(trial->error, "AssertionError")
                       ? NULL
                       : match_for(trial->error, message, trial->subject);
    if (!trial->specified_by && run->tier % TN_TIER_PRIVATE == TN_TIER_RAISES)
        trial->specified_by = "raise";
    return trial->raises && !lacks_hardware(search, trial);
}

bool tn_trial_read_ending(struct tn_search *search, struct tn_trial *trial,
                          const struct tn_entry *run)
{
    TN_EACH (int, hit, &run->hits)
        TN_PUSH(&trial->hits, *hit);
    trial->uses_files = tn_json_bool(run->record, "files", false);
    trial->litters = tn_json_bool(run->record, "litters", false);
    TN_JSON_EACH (row, tn_json_get(run->record, "restored"))
        trial->changes_state |= UINT64_C(1) << (row->valueint & 63);
    trial->error = tn_strdup(tn_json_str(run->error, "type", NULL));
    if (trial->error && trial->is_example && trial->requirements.len && !trial->stated_by &&
        run->tier == TN_TIER_UNFIT) {
        tn_suspect_required_example(trial, run);
        return true;
    }
    if (run->test->statements.len != trial->test->statements.len ||
        (trial->docstring ? !tn_read_docstring_example(search, trial, run)
                          : run->tier == TN_TIER_UNFIT || !run->hits.len))
        return false;
    for (size_t i = 0; i < run->test->statements.len; i++)
        trial->test->statements.items[i].type = run->test->statements.items[i].type;
    if (trial->suspicion)
        return true;
    if (trial->error)
        return read_error(search, trial, run);
    const cJSON *warned = tn_json_get(run->record, "warned");
    trial->warns = tn_strdup(tn_json_str(warned, "category", NULL));
    trial->warning = match_for(trial->warns, tn_json_str(warned, "message", ""), trial->subject);
    return true;
}
