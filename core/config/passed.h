/* The variables that sandbox.env passes to code under test. An item is NAME or NAME=VALUE. */
#ifndef TN_CONFIG_PASSED_H
#define TN_CONFIG_PASSED_H

#include <stdbool.h>

enum { TN_SHORTEST_SECRET = 4 };

/* Whether the item has a value that is long enough to be told from ordinary text. */
bool tn_passed_is_secret(const char *item);
/* The item's own value, else that of the environment; NULL if it has none. Borrowed. */
const char *tn_passed_value(const char *item);
/* Flags are stored with a session. So this moves the secret values of a list into this process's
 * environment, under names of tenon's own, and gives the list without them. The caller frees. */
char *tn_passed_set_aside(const char *list);

#endif
