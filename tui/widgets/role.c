#include "widgets/role.h"

const char *tn_role_name(enum tn_role role)
{
    static const char *const names[TN_ROLE_COUNT] = {
        [TN_ROLE_TEXT] = "text",
        [TN_ROLE_DIM] = "dim",
        [TN_ROLE_STRONG] = "strong",
        [TN_ROLE_HEADING] = "heading",
        [TN_ROLE_ACCENT] = "accent",
        [TN_ROLE_GOOD] = "good",
        [TN_ROLE_WARNING] = "warning",
        [TN_ROLE_BAD] = "bad",
        [TN_ROLE_KEY] = "key",
        [TN_ROLE_BORDER] = "border",
        [TN_ROLE_FOCUS] = "focus",
        [TN_ROLE_BRAND] = "brand",
        [TN_ROLE_TURN] = "turn",
        [TN_ROLE_CODE] = "code",
        [TN_ROLE_KEYWORD] = "keyword",
        [TN_ROLE_STRING] = "string",
        [TN_ROLE_NUMBER] = "number",
        [TN_ROLE_COMMENT] = "comment",
        [TN_ROLE_DEFINITION] = "definition",
        [TN_ROLE_SELECTION] = "selection",
        [TN_ROLE_MATCH] = "match",
        [TN_ROLE_ADDED] = "added",
        [TN_ROLE_REMOVED] = "removed",
        [TN_ROLE_ADDED_WORD] = "added-word",
        [TN_ROLE_REMOVED_WORD] = "removed-word",
    };
    return names[role];
}
