/* A slot is a place for a value: a parameter, or an item of one. Its arms are the ways to fill it.
 * Each starts with the weight of the evidence for it, and gains as its values are accepted. */
#ifndef TN_CASES_MODEL_SLOTS_H
#define TN_CASES_MODEL_SLOTS_H

#include "cases/model/recipes.h"
#include "target/clause.h"

struct tn_search;

enum tn_arm_kind {
    TN_ARM_KIND,     /* `text` names a recipe's kind, or one that values.c makes */
    TN_ARM_PRODUCER, /* one value of a recipe */
    TN_ARM_CONSTANT, /* `text` is its source */
    TN_ARM_INSTANCE, /* of the class `text` */
    TN_ARM_LIST,     /* of parts[0], as are the next two; `text` is NULL or a form around it */
    TN_ARM_SEQUENCE, /* a tuple of any length */
    TN_ARM_SET,
    TN_ARM_TUPLE,     /* one item of each part */
    TN_ARM_DICT,      /* parts[0] to parts[1] */
    TN_ARM_FUNCTION,  /* `text` is its parameters; it returns parts[0] */
    TN_ARM_NAMESPACE, /* an object with just the attributes that are read */
    TN_ARM_DONATED,   /* what a parameter of the same name has accepted */
    TN_ARM_VARIABLE,  /* one that the case has already */
};

struct tn_arm {
    enum tn_arm_kind kind;
    char *text;
    const struct tn_producer *producer;
    struct tn_slot *parts[8];
    double prior;
    double tries;
    double wins;
};

struct tn_slot {
    char *name;
    const struct tn_callable *callable;     /* or NULL */
    const struct tn_parameter *parameter;   /* NULL for an item */
    const struct tn_parameter_usage *usage; /* or NULL */
    struct tn_clause limits;                /* all the parts of its domain together */
    const struct tn_clause *required; /* one that the user wrote: the argument is always given */
    TN_VEC(struct tn_arm) arms;
    struct tn_map sorts;                /* sort -> struct tn_sort_record (cases/model/sort.h) */
    const struct tn_sort_record *usual; /* the most usual of them; NULL until that can be told */
};

/* The search owns every slot, and makes each when it is first asked for. */
struct tn_slot *tn_slot_of(struct tn_search *search, const struct tn_callable *callable,
                           const struct tn_parameter *parameter);
/* For a value of which only a name is known. */
struct tn_slot *tn_slot_named(struct tn_search *search, const char *name);
/* For a hole of a recipe, which takes that kind alone. */
struct tn_slot *tn_slot_of_kind(struct tn_search *search, const char *kind);
/* As `like`, for values of one type alone. It has no arms if nothing makes that type. */
struct tn_slot *tn_slot_typed(struct tn_search *search, const struct tn_slot *like,
                              const char *annotation);
void tn_slot_free(void *value);

/* Adds to the arm's weight if the slot has it. The result lasts until the next one is added. */
struct tn_arm *tn_slot_add(struct tn_slot *slot, enum tn_arm_kind kind, const char *text,
                           double prior);
size_t tn_slot_choose(struct tn_search *search, const struct tn_slot *slot);
/* Whether a condition or a message names the slot, or a parameter that it is handed to. */
bool tn_slot_named_in(const struct tn_slot *slot, const char *text);

#endif
