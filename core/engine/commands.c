#include "engine/request.h"

#include "base/text.h"

/* Each area's table ends with a NULL name. */
#define TN_AREA(name) extern const struct tn_command name[];
#include "engine/areas.def"
#undef TN_AREA

static const struct tn_command *const AREAS[] = {
#define TN_AREA(name) name,
#include "engine/areas.def"
#undef TN_AREA
    NULL,
};

const struct tn_command *tn_command_find(const char *name)
{
    for (const struct tn_command *const *area = AREAS; *area; area++)
        for (const struct tn_command *command = *area; command->name; command++)
            if (tn_equal(command->name, name))
                return command;
    return NULL;
}
