/* What word processors, web pages and chat programs put in place of plain characters. */
#ifndef TN_BASE_TYPED_H
#define TN_BASE_TYPED_H

#include "base/mem.h"

/* The ASCII space, quote or hyphen that the character at `text` stands for, else its first byte.
 * Sets *len to the character's length, which is 0 at the end of the text. */
char tn_typed_char(const char *text, size_t *len);
/* Past any spaces, the no-break and the zero-width ones too. */
const char *tn_typed_skip_space(const char *text);
/* Past a list's bullet ("-", "•", "2.", "(b)", "- [x]") and the space after it; NULL if there is
 * none. Only a bullet that is no ASCII character may touch its text. */
const char *tn_typed_after_bullet(const char *text);
/* A copy without the spaces round it, nor a pair of curly quotes round it. The caller frees. */
char *tn_typed_bare(const char *text);

#endif
