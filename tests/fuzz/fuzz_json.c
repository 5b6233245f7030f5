/* What parses is printed as valid UTF-8 that parses and prints the same again. */
#include "base/json.h"
#include "base/text.h"
#include "base/utf8.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct tn_err err;
    cJSON *first = NULL, *second = NULL;
    if (tn_json_parse((const char *)data, size, &first, &err) != TN_OK)
        return 0;
    char *printed = tn_json_text(first);
    TN_ASSERT(tn_utf8_valid(printed, strlen(printed)));
    TN_ASSERT(tn_json_parse(printed, strlen(printed), &second, &err) == TN_OK);
    char *again = tn_json_text(second);
    TN_ASSERT(tn_equal(printed, again));
    free(again);
    free(printed);
    cJSON_Delete(second);
    cJSON_Delete(first);
    return 0;
}
