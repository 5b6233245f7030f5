/* Python names, and the spelling in which APIs of different libraries are compared. */
#ifndef TN_DIFFERENTIAL_NAMES_H
#define TN_DIFFERENTIAL_NAMES_H

#include <stdbool.h>

#define TN_NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"

/* ASCII identifiers between dots, and so safe to put into a program. NULL is not. */
bool tn_is_dotted_name(const char *text);
const char *tn_last_name(const char *path); /* after the last dot; borrowed */
/* In lower case and without underscores, so that log_softmax is LogSoftmax. The caller frees. */
char *tn_fold_name(const char *name);

#endif
