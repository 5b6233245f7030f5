#include "config/passed.h"

#include "base/text.h"
#include "base/vec.h"

enum { SHORTEST_PLAIN_SECRET = 6 };

#define ASIDE_NAME "TENON_PASS_%s"

bool tn_passed_is_secret(const char *item)
{
    static const char *const signs[] = {"KEY", "TOKEN", "SECRET", "PASS", "PIN"};
    const char *equals = strchr(item, '=');
    size_t shortest = SHORTEST_PLAIN_SECRET;
    for (size_t i = 0; equals && i < TN_COUNT(signs); i++) {
        const char *sign = strcasestr(item, signs[i]);
        if (sign && sign < equals)
            shortest = TN_SHORTEST_SECRET;
    }
    return equals && strlen(equals + 1) >= shortest;
}

const char *tn_passed_value(const char *item)
{
    if (strchr(item, '='))
        return strchr(item, '=') + 1;
    char *aside = tn_format(ASIDE_NAME, item);
    const char *value = getenv(aside) ? getenv(aside) : getenv(item);
    free(aside);
    return value;
}

char *tn_passed_set_aside(const char *list)
{
    struct tn_strvec items = {0};
    tn_strvec_split(&items, list, ",");
    TN_EACH (char *const, item, &items) {
        char *equals = strchr(*item, '=');
        if (!equals || !tn_passed_is_secret(*item))
            continue;
        *equals = '\0';
        char *aside = tn_format(ASIDE_NAME, *item);
        setenv(aside, equals + 1, true);
        free(aside);
    }
    char *rest = tn_strvec_join(&items, ",");
    tn_strvec_release(&items);
    return rest;
}
