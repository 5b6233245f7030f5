/* Growing arrays of any type, and one that owns strings. {0} is an empty one.
 * A push may move the items, so pointers into a vector last only until the next push. */
#ifndef TN_BASE_VEC_H
#define TN_BASE_VEC_H

#include "base/mem.h"

#include <string.h>

// NOLINTBEGIN(bugprone-macro-parentheses): some arguments are type names
#define TN_VEC(type) \
    struct {         \
        type *items; \
        size_t len;  \
        size_t cap;  \
    }

/* TN_PUSH(&vec, value). The value is variadic so that it may be a compound literal. */
#define TN_PUSH(vec, ...)                                                                         \
    do {                                                                                          \
        (vec)->items = tn_vec_grow((vec)->items, &(vec)->cap, (vec)->len, sizeof(*(vec)->items)); \
        (vec)->items[(vec)->len] = (__VA_ARGS__);                                                 \
        (vec)->len++;                                                                             \
    } while (0)

/* Removes one item and keeps the order of the rest. */
#define TN_REMOVE(vec, index) \
    tn_vec_remove((vec)->items, &(vec)->len, (index), sizeof(*(vec)->items))

#define TN_SORT(vec, compare) tn_sort((vec)->items, (vec)->len, sizeof(*(vec)->items), (compare))

/* TN_EACH(struct thing, it, &vec): `it` points at each item in turn. */
#define TN_EACH(type, it, vec) \
    for (type *it = (vec)->items; it && it < (vec)->items + (vec)->len; it++)

/* Frees the array, not what its items own. */
#define TN_VEC_RELEASE(vec) \
    (free((void *)(vec)->items), (vec)->items = NULL, (vec)->len = 0, (void)((vec)->cap = 0))
// NOLINTEND(bugprone-macro-parentheses)

void *tn_vec_grow(void *items, size_t *cap, size_t len, size_t size)
    __attribute__((returns_nonnull));
void tn_vec_remove(void *items, size_t *len, size_t index, size_t size);

/* A stable sort, so that results do not depend on the C library. items may be NULL when empty. */
void tn_sort(void *items, size_t count, size_t size, int (*compare)(const void *, const void *));

/* Once anything was pushed, items[len] is NULL, so that items can serve as an argv. */
struct tn_strvec {
    char **items;
    size_t len;
    size_t cap;
};

void tn_strvec_push(struct tn_strvec *vec, const char *text);
void tn_strvec_push_take(struct tn_strvec *vec, char *text);
void tn_strvec_pushf(struct tn_strvec *vec, const char *format, ...) TN_PRINTF(2, 3);
void tn_strvec_push_all(struct tn_strvec *vec, ...) __attribute__((sentinel));
bool tn_strvec_push_unique(struct tn_strvec *vec, const char *text); /* false if it was there */
bool tn_strvec_has(const struct tn_strvec *vec, const char *text);
void tn_strvec_sort(struct tn_strvec *vec);
/* Pushes the trimmed, non-empty pieces between any of the separator characters. */
void tn_strvec_split(struct tn_strvec *vec, const char *text, const char *separators);
char *tn_strvec_join(const struct tn_strvec *vec, const char *separator); /* the caller frees */
void tn_strvec_release(struct tn_strvec *vec);

#endif
