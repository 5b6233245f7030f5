/* The laws that requirements state: examples with their results, references and expectations.
 * worker/tenon_worker/laws/stated.py writes their Python. */
#ifndef TN_CHECK_STATED_H
#define TN_CHECK_STATED_H

#include "check/law.h"
#include "target/clause.h"
#include "target/facts.h"

/* One clause of a requirement. It owns its strings and the clause. */
struct tn_stated {
    char *id;
    struct tn_clause clause;
    char *topic; /* the words in front of the clause, or NULL */
    char *quote; /* the words of a docstring that it rests on, or NULL */
    bool is_models;
};

/* {0} is an empty one. */
struct tn_stated_list {
    TN_VEC(struct tn_stated) clauses;
    struct tn_map definitions; /* a name -> the `def` or `class` that clauses may use by it */
};
void tn_stated_list_release(struct tn_stated_list *list);

struct tn_subject;

/* Asks a model, if there is one, and adds what it says to `out`. With `other`, the text of another
 * version, that is inputs which may tell the two apart. {0} stands for no model. */
struct tn_claim_source {
    void *self;
    tn_rc (*ask)(void *self, struct tn_subject *subject, const struct tn_facts *facts,
                 const char *other, struct tn_stated_list *out, struct tn_err *err);
};

/* Give the definitions to the search. The model's limits hold for its own laws alone. The
 * developer's expectations are passed over unless `with_expectations`, for a writer of tests has
 * its own use for them. */
void tn_laws_add_stated(struct tn_laws *laws, const struct tn_stated_list *list,
                        bool with_expectations);
/* A clause `in mean` is about a method of that name only where there is no such function. */
bool tn_law_names_another(const struct tn_law *law, const struct tn_facts *facts,
                          const struct tn_callable *callable);

#endif
