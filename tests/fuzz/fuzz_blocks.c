/* A test file is refused by line, or prints as it was read; an edit or a merge keeps it whole. */
#include "suite/text/merge.h"
#include "suite/text/statements.h"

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

static void check_merge(const struct tn_stamped *earlier)
{
    static const char BODY[] = "def test_a():\n    assert f()\n";
    struct tn_stamped fresh = {0};
    tn_blocks_set(&fresh.blocks, "CASE_01", BODY);
    tn_stamp_add(&fresh.stamp, "CASE_01", tn_fingerprint(BODY, strlen(BODY)), false);
    tn_merge_edits(&fresh, earlier);
    check_reparses(&fresh.blocks);
    tn_blocks_release(&fresh.blocks);
    tn_stamp_release(&fresh.stamp);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct tn_stamped file = {0};
    struct tn_err err;
    char *whole = tn_strndup((const char *)data, size);
    char *text = tn_stamp_take(whole, &file.stamp);
    if (tn_blocks_parse(text, &file.blocks, &err) == TN_OK) {
        char *printed = tn_blocks_text(&file.blocks);
        TN_ASSERT(tn_equal(printed, text));
        free(printed);
        check_merge(&file);
        tn_blocks_set(&file.blocks, "CASE_02", whole);
        tn_blocks_remove(&file.blocks, "HEADER");
        check_reparses(&file.blocks);
    } else {
        TN_ASSERT(tn_starts_with(err.text, "line "));
    }
    tn_blocks_release(&file.blocks);
    tn_stamp_release(&file.stamp);
    free(text);
    free(whole);
    return 0;
}
