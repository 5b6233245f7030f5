#include "base/mem.h"

#include <stdio.h>
#include <string.h>

void tn_bug(const char *file, int line, const char *what)
{
    (void)fprintf(stderr, "tenon: internal error at %s:%d: %s\n", file, line, what);
    abort();
}

static void *checked(void *memory)
{
    if (!memory)
        tn_bug(__FILE__, __LINE__, "out of memory");
    return memory;
}

void *tn_alloc(size_t count, size_t size)
{
    return checked(calloc(count ? count : 1, size ? size : 1));
}

void *tn_resize(void *items, size_t count, size_t size)
{
    return checked(reallocarray(items, count ? count : 1, size ? size : 1));
}

char *tn_strdup(const char *text)
{
    return text ? checked(strdup(text)) : NULL;
}

char *tn_strndup(const char *text, size_t len)
{
    return checked(strndup(len ? text : "", len));
}

char *tn_vformat(const char *format, va_list arguments)
{
    char *text = NULL;
    return checked(vasprintf(&text, format, arguments) < 0 ? NULL : text);
}

char *tn_format(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = tn_vformat(format, arguments);
    va_end(arguments);
    return text;
}

void tn_set_string(char **slot, const char *text)
{
    char *copy = tn_strdup(text);
    free(*slot);
    *slot = copy;
}
