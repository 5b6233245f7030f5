/* Tells an edit of Python text from a reformatting. Two texts with one fingerprint have one syntax
 * tree and the same comments; what formatters change makes no difference: spacing, line ends, the
 * kind of quotes, and the parentheses and trailing commas that the tree does not need. Delivered
 * files store these values, so they never change, nor depend on a version of Python. */
#ifndef TN_SUITE_TEXT_FINGERPRINT_H
#define TN_SUITE_TEXT_FINGERPRINT_H

#include "base/mem.h"

/* text[len] is the start of a logical line, or the NUL. Never 0. */
uint32_t tn_fingerprint(const char *text, size_t len);
uint32_t tn_fingerprint_of_code(const char *text); /* comments make no difference either */

#endif
