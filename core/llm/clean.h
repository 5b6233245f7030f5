/* Finds what was asked for in a reply that has reasoning, chatter and fences round it. */
#ifndef TN_LLM_CLEAN_H
#define TN_LLM_CLEAN_H

#include "base/json.h"

/* Moves inline reasoning from the start of text to the end of reasoning. Either of <think> and
 * </think> may be missing. */
void tn_clean_reasoning(struct tn_buf *text, struct tn_buf *reasoning);

/* The Python in a reply: every fence that may hold some, dedented and joined, or with no fence the
 * lines that look like code. "" if there is none. The caller frees. */
char *tn_clean_code(const char *reply);

/* The last JSON object in a reply that has `key`. A bare array is taken as the value of that key.
 * Comments, trailing commas, single quotes and Python's True, False and None are mended.
 * TN_EINPUT says what is wrong, for the model. The caller frees *out, set only on TN_OK. */
tn_rc tn_clean_json(const char *reply, const char *key, cJSON **out, struct tn_err *err);

/* A reply as Markdown: trimmed, and out of any fence round the whole. The caller frees. */
char *tn_clean_prose(const char *reply);

/* The length of the bracketed text that starts here, or 0 if it is never closed. */
size_t tn_clean_bracketed(const char *text);

#endif
