/* A test file is refused by line, or prints as it was read; an edit keeps it whole. */
#include "base/text.h"
#include "suite/text/fingerprint.h"
#include "suite/text/stamp.h"

static void check_reparses(const struct tn_blocks *blocks)
{
    struct tn_blocks again = {0};
    struct tn_err err;
    char *text = tn_blocks_text(blocks);
    TN_ASSERT(tn_blocks_parse(text, &again, &err) == TN_OK && again.len == blocks->len);
    for (size_t i = 0; i < again.len; i++)
        TN_ASSERT(tn_equal(again.items[i].body, blocks->items[i].body));
    tn_blocks_release(&again);
    free(text);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct tn_stamp stamp = {0};
    struct tn_blocks blocks = {0};
    struct tn_err err;
    char *text = tn_strndup((const char *)data, size);
    TN_ASSERT(tn_fingerprint(text, strlen(text)) != 0);
    if (tn_stamp_read(text, &stamp, &blocks, &err) == TN_OK) {
        char *printed = tn_blocks_text(&blocks);
        TN_ASSERT(stamp.subject || tn_equal(printed, text));
        free(printed);
        tn_blocks_set(&blocks, "CASE_02", text);
        tn_blocks_remove(&blocks, "HEADER");
        check_reparses(&blocks);
    } else {
        TN_ASSERT(tn_starts_with(err.text, "line "));
    }
    tn_blocks_release(&blocks);
    tn_stamp_release(&stamp);
    free(text);
    return 0;
}
