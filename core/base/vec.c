#include "base/vec.h"

#include "base/text.h"

void *tn_vec_grow(void *items, size_t *cap, size_t len, size_t size)
{
    if (len < *cap)
        return items;
    *cap = len * 2 + 4;
    return tn_resize(items, *cap, size);
}

void tn_vec_remove(void *items, size_t *len, size_t index, size_t size)
{
    TN_ASSERT(index < *len);
    char *removed = (char *)items + index * size;
    (*len)--;
    memmove(removed, removed + size, (*len - index) * size);
}

static void merge_sort(char *items, char *spare, size_t count, size_t size,
                       int (*compare)(const void *, const void *))
{
    if (count < 2)
        return;
    size_t left_bytes = count / 2 * size;
    char *right = items + left_bytes;
    const char *end = items + count * size;
    merge_sort(items, spare, count / 2, size, compare);
    merge_sort(right, spare, count - count / 2, size, compare);

    memcpy(spare, items, left_bytes);
    for (char *left = spare; left < spare + left_bytes; items += size) {
        char **next = right < end && compare(left, right) > 0 ? &right : &left;
        memcpy(items, *next, size);
        *next += size;
    }
}

void tn_sort(void *items, size_t count, size_t size, int (*compare)(const void *, const void *))
{
    char *spare = tn_alloc(count / 2, size);
    merge_sort(items, spare, count, size, compare);
    free(spare);
}

void tn_strvec_push_take(struct tn_strvec *vec, char *text)
{
    vec->items = tn_vec_grow(vec->items, &vec->cap, vec->len + 1, sizeof(*vec->items));
    vec->items[vec->len++] = text;
    vec->items[vec->len] = NULL;
}

void tn_strvec_push(struct tn_strvec *vec, const char *text)
{
    tn_strvec_push_take(vec, tn_strdup(text));
}

void tn_strvec_pushf(struct tn_strvec *vec, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    tn_strvec_push_take(vec, tn_vformat(format, arguments));
    va_end(arguments);
}

void tn_strvec_push_all(struct tn_strvec *vec, ...)
{
    va_list arguments;
    va_start(arguments, vec);
    for (const char *text; (text = va_arg(arguments, const char *));)
        tn_strvec_push(vec, text);
    va_end(arguments);
}

bool tn_strvec_has(const struct tn_strvec *vec, const char *text)
{
    for (size_t i = 0; i < vec->len; i++)
        if (tn_equal(vec->items[i], text))
            return true;
    return false;
}

bool tn_strvec_push_unique(struct tn_strvec *vec, const char *text)
{
    if (tn_strvec_has(vec, text))
        return false;
    tn_strvec_push(vec, text);
    return true;
}

static int compare_strings(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

void tn_strvec_sort(struct tn_strvec *vec)
{
    TN_SORT(vec, compare_strings);
}

void tn_strvec_split(struct tn_strvec *vec, const char *text, const char *separators)
{
    while (text && *text) {
        size_t len = strcspn(text, separators);
        char *piece = tn_trim(tn_strndup(text, len));
        if (*piece)
            tn_strvec_push_take(vec, piece);
        else
            free(piece);
        text += len + (text[len] != '\0');
    }
}

char *tn_strvec_join(const struct tn_strvec *vec, const char *separator)
{
    struct tn_buf out = {0};
    for (size_t i = 0; i < vec->len; i++)
        tn_buf_printf(&out, "%s%s", i ? separator : "", vec->items[i]);
    return tn_buf_detach(&out);
}

void tn_strvec_release(struct tn_strvec *vec)
{
    for (size_t i = 0; i < vec->len; i++)
        free(vec->items[i]);
    TN_VEC_RELEASE(vec);
}
