/* How much a case would tell as an example of its callable, and ways to one that tells more. */
#ifndef TN_WRITE_ENRICH_H
#define TN_WRITE_ENRICH_H

#include "cases/model/blank.h"
#include "cases/run/entry.h"

enum { TN_RICH_LENGTH = 5 };    /* of a vector */
enum { TN_TELLING_VALUES = 3 }; /* with fewer, a sum, a maximum and a last item may all agree */

/* Of a run that was observed: zero, not finite, empty, or None with nothing changed. */
bool tn_result_is_blank(const cJSON *record);
/* Likewise: nothing but its type can be seen. */
bool tn_result_is_opaque(const cJSON *record);
/* Likewise: it warns, holds what is not finite, or is too long to write out. */
bool tn_result_is_unreadable(const cJSON *record);
/* It gives an argument back, as code that did nothing would too. */
bool tn_result_is_echo(const struct tn_entry *run);
bool tn_results_are_equal(const cJSON *record, const cJSON *other);
/* At least 1, and far less for a blank result than for any other. More for varied arguments, a
 * history, much of the subject's code and a varied result; less for options and odd arguments. */
int tn_richness(const struct tn_source *source, const struct tn_entry *run,
                const struct tn_callable *subject);

/* How many different numbers and texts the first `count` statements hold, up to TN_TELLING_VALUES.
 */
int tn_case_values(const struct tn_case *test, size_t count);
/* What makes the object of the target's that the last call of the target is made on; or NULL. */
const struct tn_statement *tn_case_receiver(const struct tn_case *test);
/* A method that changes its object gives None, a plain value or an object of the target's. */
bool tn_is_result_of_a_change(const struct tn_type *type);
/* Whether it has a sequence, digits, a blank, an object or an oddity to work on. */
bool tn_can_enrich(const struct tn_case *test);
/* Tries to give the object that the last call is made on more to hold; false if there is none. */
bool tn_fill_receiver(struct tn_search *search, struct tn_case *test);
/* A changed copy of the entry's case. The caller frees. */
struct tn_case *tn_enrich(struct tn_search *search, const struct tn_entry *parent);

#endif
