/* Allocation that cannot fail, and the two ways the program may abort: no memory, or a broken
 * invariant. Everything returned here is released with free(). */
#ifndef TN_BASE_MEM_H
#define TN_BASE_MEM_H

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#define TN_PRINTF(format_index, first_argument) \
    __attribute__((format(printf, format_index, first_argument)))
#define TN_COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define TN_MIN(a, b) ((a) < (b) ? (a) : (b))
#define TN_MAX(a, b) ((a) > (b) ? (a) : (b))
#define TN_NEW(type) ((type *)tn_alloc(1, sizeof(type)))
#define TN_ASSERT(condition) ((condition) ? (void)0 : tn_bug(__FILE__, __LINE__, #condition))

_Noreturn void tn_bug(const char *file, int line, const char *what);

/* Zeroed memory for count items; never NULL, even for none. */
void *tn_alloc(size_t count, size_t size) __attribute__((returns_nonnull));
/* As realloc; added items are not zeroed. */
void *tn_resize(void *items, size_t count, size_t size) __attribute__((returns_nonnull));

char *tn_strdup(const char *text); /* NULL gives NULL */
char *tn_strndup(const char *text, size_t len);
char *tn_format(const char *format, ...) TN_PRINTF(1, 2);
char *tn_vformat(const char *format, va_list arguments) TN_PRINTF(1, 0);

/* Frees *slot and puts a copy of text there. text may be NULL or point into *slot. */
void tn_set_string(char **slot, const char *text);

#endif
