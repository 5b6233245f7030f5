#include "base/embed.h"

#include "base/text.h"

/* Written by build-aux/embed.sh; ends with a NULL name. */
extern const struct tn_embedded tn_embedded_files[];

const struct tn_embedded *tn_embedded_find(const char *name)
{
    const struct tn_embedded *file = tn_embedded_next(name, NULL);
    return file && tn_equal(file->name, name) ? file : NULL;
}

size_t tn_embedded_len(const struct tn_embedded *file)
{
    return (size_t)(file->end - file->data);
}

const struct tn_embedded *tn_embedded_next(const char *prefix, const struct tn_embedded *after)
{
    for (const struct tn_embedded *file = after ? after + 1 : tn_embedded_files; file->name; file++)
        if (tn_starts_with(file->name, prefix))
            return file;
    return NULL;
}
