/* Whatever the bytes, what reaches a terminal is UTF-8 that only prints. */
#include "base/utf8.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct tn_buf safe = {0};
    tn_sanitize(&safe, (const char *)data, size);
    TN_ASSERT(tn_utf8_valid(tn_buf_str(&safe), safe.len));
    for (size_t at = 0; at < safe.len;) {
        uint32_t c;
        at += tn_utf8_decode(safe.data + at, safe.len - at, &c);
        bool escape = c < 0x20 || (c >= 0x7F && c <= 0x9F);
        bool reorders = (c >= 0x202A && c <= 0x202E) || (c >= 0x2066 && c <= 0x2069);
        TN_ASSERT(c == '\n' || c == '\t' || !(escape || reorders));
    }
    tn_buf_release(&safe);
    return 0;
}
