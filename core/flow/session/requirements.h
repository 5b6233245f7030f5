/* requirements.md: each requirement is a Markdown bullet that starts with its id.
 *
 *     - R4 The weight has rank 2 to 5. `module.weight: rank 2..5` (docstring, line 12)
 *
 * A heading in backticks names the callable that the bullets below it are about. */
#ifndef TN_FLOW_SESSION_REQUIREMENTS_H
#define TN_FLOW_SESSION_REQUIREMENTS_H

#include "check/stated.h"

enum { TN_MAX_ARTIFACT_BYTES = 16 << 20 };

/* How the paragraph that explains the file begins. The clauses that it shows bind nothing. */
#define TN_REQUIREMENTS_OPENING "Each requirement is a bullet"

struct tn_requirement_entry {
    char *id;
    char *text;     /* all that follows the id, on one line */
    char *callable; /* of its heading or its clause's scope; or NULL */
    struct tn_strvec clauses;
    int line;
    bool from_model; /* it ends with "(model)": its clauses are tried, and bind nothing */
};

struct tn_requirement_list {
    struct tn_requirement_entry *items;
    size_t len;
    size_t cap;
};

/* With facts, clauses are also checked against the target. A failure is TN_EINPUT and sets *line.
 * Fills out, which must be empty; release it whatever is returned. */
tn_rc tn_requirements_parse(const char *text, const struct tn_facts *facts,
                            struct tn_requirement_list *out, int *line, struct tn_err *err);
void tn_requirements_release(struct tn_requirement_list *list);

/* What a user typed, as it is stored: LF line ends, "- R4 " before each line that has a bullet, an
 * id or a clause of its own, and clauses in backticks and plain characters. The caller frees. */
char *tn_requirements_tidy(const char *text);
int tn_requirements_next_number(const char *text);
bool tn_requirements_is_fence(const char *line); /* it opens or closes a block of code */

/* requirements_stated.c */

/* Puts each `def` and `class` of the text's fenced blocks under its name. The caller frees them. */
void tn_requirements_definitions(const char *text, struct tn_map *out);
/* Adds the clauses of a list, and the definitions of the text that it was read from. */
void tn_requirements_state(const char *text, const struct tn_requirement_list *list,
                           struct tn_stated_list *out);
/* Both, from a file as it was typed, which errors call `shown`. Release them whatever it gives. */
tn_rc tn_requirements_read_file(const char *path, const char *shown,
                                struct tn_requirement_list *list, struct tn_stated_list *stated,
                                struct tn_err *err);
/* Appends the model's section, with ids from `first` on. `code` may be NULL. */
void tn_requirements_put_models(struct tn_buf *out, int first, const struct tn_strvec *bullets,
                                const char *code, const struct tn_facts *facts);

/* Whether a `skip:` clause names the callable or its class. */
bool tn_requirements_skip(const struct tn_requirement_list *list, const char *callable);

#endif
