#include "exec/pattern.h"

#include "base/path.h"
#include "base/text.h"

#include <glob.h>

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
