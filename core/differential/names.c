#include "differential/names.h"

#include "base/text.h"

#include <ctype.h>

bool tn_is_dotted_name(const char *text)
{
    while (text) {
        size_t len = strspn(text, TN_NAME_CHARACTERS);
        if (len == 0 || isdigit((unsigned char)*text))
            return false;
        if (text[len] != '.')
            return text[len] == '\0';
        text += len + 1;
    }
    return false;
}

const char *tn_last_name(const char *path)
{
    const char *dot = strrchr(path, '.');
    return dot ? dot + 1 : path;
}

char *tn_fold_name(const char *name)
{
    return tn_lower(tn_replace(name, "_", ""));
}
