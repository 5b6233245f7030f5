/* A docstring is a library's own text. Whatever is read from it must survive being stored. */
#include "differential/signature.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *doc = tn_strndup((const char *)data, size);
    struct tn_signature read = {0}, again = {0};
    struct tn_buf stored = {0};
    tn_signature_from_doc(&read, "sum", doc, size % 2);
    tn_signature_put(&stored, &read);
    tn_signature_parse(&again, tn_buf_str(&stored));
    TN_ASSERT(again.parameters.len == read.parameters.len && again.variadic == read.variadic);
    TN_ASSERT(tn_signature_required(&again) == tn_signature_required(&read));
    tn_signature_release(&read);
    tn_signature_release(&again);
    tn_buf_release(&stored);
    free(doc);
    return 0;
}
