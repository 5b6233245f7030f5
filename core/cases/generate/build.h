/* Makes and changes cases. */
#ifndef TN_CASES_GENERATE_BUILD_H
#define TN_CASES_GENERATE_BUILD_H

#include "cases/run/entry.h"

/* Where values are being made. A value may need statements of its own: they go in at `at`, which
 * moves on, so the statement that was there keeps being the one at `at`. */
struct tn_builder {
    struct tn_search *search;
    struct tn_case *test;
    size_t at;
    const struct tn_callable *near; /* whose literals are worth trying; or NULL */
    const struct tn_slot *slot;     /* the one being filled, or NULL */
    const char *self;               /* the variable that an action is about */
    int depth;
};

/* values.c. The caller owns each result, and none is NULL. */
struct tn_node *tn_build_value(struct tn_builder *builder, struct tn_slot *slot);
struct tn_node *tn_build_kind(struct tn_builder *builder, const char *name);
struct tn_node *tn_build_constant(struct tn_builder *builder, const char *source);
/* Puts in a snippet's statements but the last, whose value it gives. */
struct tn_node *tn_build_snippet(struct tn_builder *builder, const struct tn_case *snippet);
/* Gives the value a variable, and gives its name. */
struct tn_node *tn_build_variable_take(struct tn_builder *builder, const char *name,
                                       struct tn_node *value, const struct tn_type *type);
/* Fills the holes of the statements in place. */
void tn_build_fill(struct tn_search *search, struct tn_case *test);

/* scalars.c. NULL for a kind that a recipe must make. */
struct tn_node *tn_build_scalar(struct tn_builder *builder, const char *kind);
/* With no maker, it is nested lists. */
struct tn_node *tn_build_array(struct tn_builder *builder, const struct tn_yaml *maker);
/* One of the literals of that kind in the code nearby, or NULL. */
struct tn_node *tn_build_literal(struct tn_builder *builder, enum tn_node_kind kind);
bool tn_is_built_in_kind(const char *kind);

/* calls.c */
struct tn_node *tn_build_instance(struct tn_builder *builder, const char *type);
char *tn_variable_for(const char *class_name); /* the caller frees */
/* `receiver` names a variable, for a method; with NULL one is made. */
struct tn_node *tn_build_call(struct tn_builder *builder, const struct tn_callable *callable,
                              const char *receiver);
void tn_build_statement_take(struct tn_builder *builder, struct tn_node *value);
/* Does something with a variable: calls a method, or follows a recipe. False if nothing fits. */
bool tn_build_action(struct tn_builder *builder, const char *variable, const struct tn_type *type);
bool tn_build_mode(struct tn_builder *builder);
struct tn_case *tn_build_case(struct tn_search *search, const struct tn_callable *callable);
struct tn_node *tn_call_argument(const struct tn_node *call, const struct tn_parameter *parameter);
/* Gives a call a new value for a parameter, and returns the argument. */
struct tn_node *tn_call_set_take(struct tn_node *call, const struct tn_parameter *parameter,
                                 struct tn_node *value);
/* Adds one of the keywords that the code looks for in its **options. */
bool tn_call_add_option(struct tn_builder *builder, struct tn_node *call,
                        const struct tn_parameter *options);
/* Makes a call one of another callable, with the arguments that the two have in common. */
void tn_call_redirect(struct tn_builder *builder, struct tn_node *call,
                      const struct tn_callable *callable);
/* Finds out which callables and slots the calls of a parsed case stand for. True if some
 * arguments turn out to go to another callable, so that the last run did not grade them. */
bool tn_case_bind(struct tn_search *search, struct tn_case *test);

/* mutate.c, solve.c and surround.c. A site is a node that may be changed. */
struct tn_site {
    struct tn_node *node;
    struct tn_node *parent; /* or NULL */
    size_t statement;
};
struct tn_sites {
    struct tn_site *items;
    size_t len;
    size_t cap;
};
void tn_sites_collect(const struct tn_case *test, struct tn_sites *out);
/* A changed copy of an entry's case. `goal` is what it should reach, or NULL. */
struct tn_case *tn_mutate(struct tn_search *search, const struct tn_entry *parent,
                          const struct tn_goal *goal);
/* A copy with other values for its odd and empty arguments. The caller frees. */
struct tn_case *tn_case_mended(struct tn_search *search, const struct tn_entry *parent);
void tn_tweak(struct tn_builder *builder, struct tn_node *node);
/* Sets a key to a new value. */
void tn_dict_put_take(struct tn_builder *builder, struct tn_node *dict, struct tn_node *key);
/* Each changes the builder's case as something points the way, and is false if nothing does. */
bool tn_solve_condition(struct tn_builder *builder, const char *condition);
bool tn_solve_comparison(struct tn_builder *builder, const struct tn_entry *parent,
                         const struct tn_goal *goal);
bool tn_solve_surroundings(struct tn_builder *builder, const struct tn_goal *goal);
bool tn_solve_error(struct tn_builder *builder, const cJSON *error);

/* own_recipes.c. Fails, with the line, on code in the project's recipes that can never run. */
tn_rc tn_own_recipes_check(struct tn_search *search, struct tn_err *err);
/* Says that some code of theirs raised `error`, or with NULL did not end. Not for built-in code. */
void tn_own_recipes_warn(struct tn_search *search, const struct tn_yaml *code, const cJSON *error);

#endif
