/* Any text may be a project's pytest settings, and no coverage gate gets through. */
#include "base/text.h"
#include "target/pytest_settings.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char *const NAMES[] = {"pytest.ini", "pytest.toml"};
    char *text = tn_strndup((const char *)data, size);
    for (size_t i = 0; i < TN_COUNT(NAMES); i++) {
        struct tn_pytest_settings settings = {0};
        tn_pytest_settings_parse(&settings, NAMES[i], text);
        TN_EACH (char *const, option, &settings.addopts)
            TN_ASSERT(!tn_starts_with(*option, "--cov"));
        tn_pytest_settings_release(&settings);
    }
    free(text);
    return 0;
}
