#include "exec/pattern.h"

#include "base/path.h"
#include "base/text.h"

#include <fnmatch.h>
#include <glob.h>
#include <limits.h>
#include <stdio.h>

void tn_glob(const char *folder, const char *pattern, struct tn_strvec *out)
{
    const char *in_home = tn_after_prefix(pattern, "~/");
    char *start = in_home ? tn_path_home() : tn_strdup(pattern[0] == '/' ? "/" : folder);
    struct tn_buf whole = {0};
    for (const char *c = tn_equal(start, "/") ? "" : start; *c; c++) {
        if (strchr("*?[]{},\\", *c))
            tn_buf_putc(&whole, '\\');
        tn_buf_putc(&whole, *c);
    }
    tn_buf_printf(&whole, "/%s", in_home ? in_home : pattern + (pattern[0] == '/'));

    glob_t found = {0};
    if (glob(whole.data, GLOB_BRACE, NULL, &found) == 0)
        for (size_t i = 0; i < found.gl_pathc; i++)
            tn_strvec_push_unique(out, found.gl_pathv[i]);
    globfree(&found);
    tn_buf_release(&whole);
    free(start);
}

void tn_pattern_expand(const char *pattern, struct tn_strvec *out)
{
    const char *close = strchr(pattern, '}');
    const char *open = close ? memrchr(pattern, '{', (size_t)(close - pattern)) : NULL;
    if (!open) {
        tn_strvec_push_unique(out, pattern);
        return;
    }
    for (const char *choice = open + 1; choice <= close; choice += strcspn(choice, ",}") + 1) {
        char *chosen = tn_format("%.*s%.*s%s", (int)(open - pattern), pattern,
                                 (int)strcspn(choice, ",}"), choice, close + 1);
        tn_pattern_expand(chosen, out);
        free(chosen);
    }
}

static const char *next_part(const char *path)
{
    path += strcspn(path, "/");
    return path + strspn(path, "/");
}

bool tn_pattern_covers(const char *pattern, const char *path)
{
    if (!*pattern || !*path)
        return !*pattern;
    char wanted[PATH_MAX];
    char name[NAME_MAX + 1];
    snprintf(wanted, sizeof(wanted), "%.*s", (int)strcspn(pattern, "/"), pattern);
    if (tn_equal(wanted, "**"))
        return tn_pattern_covers(next_part(pattern), path) ||
               tn_pattern_covers(pattern, next_part(path));
    snprintf(name, sizeof(name), "%.*s", (int)strcspn(path, "/"), path);
    return (tn_equal(wanted, name) || fnmatch(wanted, name, 0) == 0) &&
           tn_pattern_covers(next_part(pattern), next_part(path));
}
