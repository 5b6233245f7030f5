/* The files compiled into the binary. A name is the path in the source tree without "core/":
 * "worker/…", "data/…", "store/schema/…", "prompts/…", "themes/…". Nothing here is freed. */
#ifndef TN_BASE_EMBED_H
#define TN_BASE_EMBED_H

#include <stddef.h>

struct tn_embedded {
    const char *name;
    const char *data; /* NUL-terminated */
    const char *end;
};

const struct tn_embedded *tn_embedded_find(const char *name); /* NULL when there is none */
size_t tn_embedded_len(const struct tn_embedded *file);

/* The next file, in name order, whose name starts with prefix; pass NULL for the first. */
const struct tn_embedded *tn_embedded_next(const char *prefix, const struct tn_embedded *after);

#endif
