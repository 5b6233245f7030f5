/* The little of a long text that a model needs. */
#ifndef TN_LLM_EXCERPT_H
#define TN_LLM_EXCERPT_H

#include "base/buf.h"

/* From one failure in pytest's long or short format, or from a Python traceback: the statement
 * of the test that failed, the last frames, and the error with its values. Source listings and
 * captured output are left out, paths are shortened, and addresses are blanked, so that the same
 * failure gives the same text. Appends at most TN_EXCERPT_MAX_BYTES. */
enum { TN_EXCERPT_MAX_BYTES = 1600 };
void tn_excerpt_failure(struct tn_buf *out, const char *log);

/* Appends text, or if it is longer than max_bytes its start and a line that says so. */
void tn_excerpt_head(struct tn_buf *out, const char *text, size_t max_bytes);

#endif
