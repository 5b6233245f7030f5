/* The input is two texts, parted by a NUL. Their diff turns the first into the second. */
#include "suite/text/textdiff.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *old = tn_alloc(size + 2, 1);
    memcpy(old, data, size);
    const char *new = old + strlen(old) + 1;
    struct tn_textdiff diff;
    struct tn_buf out = {0};
    tn_textdiff_init(&diff, old, new);
    TN_ASSERT(tn_textdiff_apply(&diff, old, &out) && tn_equal(tn_buf_str(&out), new));
    TN_EACH (const struct tn_diff_line, line, &diff.lines)
        TN_EACH (const struct tn_diff_mark, mark, &line->marks)
            TN_ASSERT(mark->start + mark->len <= line->text.len);
    tn_textdiff_put_unified(&out, &diff, size % 4);
    tn_textdiff_release(&diff);
    tn_buf_release(&out);
    free(old);
    return 0;
}
