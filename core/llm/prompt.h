/* Prompts are Markdown files: prompts/NAME.md, or one of that name in the folder project.prompts.
 *
 *     {{source}}                 a value
 *     {{#note}} … {{/note}}      left out when the value is empty
 *
 * Values are inserted as they are: braces inside one mean nothing. */
#ifndef TN_LLM_PROMPT_H
#define TN_LLM_PROMPT_H

#include "config/config.h"

enum { TN_PROMPT_MAX_BYTES = 256 << 10 };

/* The values for one prompt. {0} is none. */
struct tn_prompt_values {
    struct tn_prompt_value {
        const char *name;
        char *text;
        bool essential; /* never shortened */
    } * items;
    size_t len;
    size_t cap;
};

/* Each borrows the name and copies the text, which may be NULL. */
void tn_prompt_set(struct tn_prompt_values *values, const char *name, const char *text);
void tn_prompt_set_essential(struct tn_prompt_values *values, const char *name, const char *text);
void tn_prompt_set_take(struct tn_prompt_values *values, const char *name, char *text);
void tn_prompt_values_release(struct tn_prompt_values *values);

/* Reads every file in project.prompts, so that a mistake shows before a run starts. TN_EINPUT,
 * with file and line, for a name or a value that the built-in prompts do not have. */
tn_rc tn_prompts_check(const struct tn_config *config, struct tn_err *err);

/* Fills the named prompt. The longest values are shortened until it fits max_bytes, if it can.
 * The caller frees *out, which is set only on TN_OK. */
tn_rc tn_prompt_render(const struct tn_config *config, const char *name,
                       const struct tn_prompt_values *values, size_t max_bytes, char **out,
                       struct tn_err *err);

#endif
