/* Any text is read as settings, or refused with a message. */
#include "base/text.h"
#include "base/yaml.h"
#include "config/layer.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct tn_err err = {0};
    struct tn_yaml *root = NULL;
    if (tn_yaml_parse("f.yaml", (const char *)data, size, &root, &err) != TN_OK) {
        TN_ASSERT(tn_starts_with(err.text, "f.yaml"));
        return 0;
    }
    cJSON_Delete(tn_yaml_to_json(root));
    tn_yaml_free(root);

    char *text = tn_strndup((const char *)data, size);
    struct tn_layer layer = {0};
    if (tn_layer_parse(&layer, "f.yaml", text, &err) != TN_OK)
        TN_ASSERT(tn_starts_with(err.text, "f.yaml:"));
    tn_layer_release(&layer);
    free(text);
    return 0;
}
