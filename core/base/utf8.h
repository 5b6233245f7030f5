/* UTF-8, and the one sanitiser for text that comes from a model, a test or a file. */
#ifndef TN_BASE_UTF8_H
#define TN_BASE_UTF8_H

#include "base/buf.h"

enum { TN_UTF8_REPLACEMENT = 0xFFFD };

/* Decodes one character from len > 0 bytes and returns its length. A broken sequence gives
 * TN_UTF8_REPLACEMENT and 1. */
size_t tn_utf8_decode(const char *bytes, size_t len, uint32_t *character);
void tn_utf8_encode(struct tn_buf *out, uint32_t character);
bool tn_utf8_valid(const char *bytes, size_t len);
/* The greatest length up to max that does not end inside a character. */
size_t tn_utf8_clip(const char *bytes, size_t len, size_t max);

/* Whether a character moves the cursor, breaks the line or reorders text. */
bool tn_utf8_is_control(uint32_t c);

/* Appends valid UTF-8 without NULs, as JSON and SQLite need; all else is kept. */
void tn_utf8_repair(struct tn_buf *out, const char *bytes, size_t len);

/* Appends text that is safe on a terminal: LF and tab are kept, CRLF becomes LF, and other
 * control characters and direction overrides are spelled out (^[, <U+202E>). */
void tn_sanitize(struct tn_buf *out, const char *bytes, size_t len);

#endif
