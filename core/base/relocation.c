#include "base/relocation.h"

#include "base/fs.h"
#include "base/path.h"
#include "base/text.h"

/* NULL if the path lies elsewhere. The caller frees. */
static char *moved(const struct tn_relocation *relocation, const char *path)
{
    const char *rest = path && relocation->from ? tn_after_prefix(path, relocation->from) : NULL;
    return rest && (!*rest || *rest == '/') ? tn_format("%s%s", relocation->to, rest) : NULL;
}

static bool has_its_source(const struct tn_relocation *relocation,
                           const struct tn_former_place *former)
{
    char *source = moved(relocation, former->source_file);
    bool found = source && tn_fs_exists(source);
    free(source);
    return found;
}

/* The workspace came along with the project, or failing that with the folder that holds it. */
static struct tn_relocation with_workspace(const struct tn_former_place *former, const char *now)
{
    char *parent = tn_path_parent(former->workspace);
    const char *const holders[] = {former->project_root, parent};
    struct tn_relocation found = {0};
    for (size_t i = 0; i < TN_COUNT(holders) && !found.from; i++) {
        const char *tail = tn_after_prefix(former->workspace, holders[i]);
        if (tail && *tail == '/' && tn_ends_with(now, tail))
            found = (struct tn_relocation){tn_strdup(holders[i]),
                                           tn_strndup(now, strlen(now) - strlen(tail))};
    }
    free(parent);
    return found;
}

struct tn_relocation tn_relocation_find(const struct tn_former_place *former, const char *workspace,
                                        const char *root)
{
    struct tn_relocation found = {0};
    if (!former->project_root || !former->workspace)
        return found;
    bool stayed = tn_equal(workspace, former->workspace);
    if (!stayed) {
        char *here = tn_path_absolute(".");
        found = with_workspace(former, workspace);
        if (found.from && tn_fs_exists(found.from) && !tn_path_inside(here, found.to) &&
            !has_its_source(&found, former))
            tn_relocation_release(&found);
        free(here);
    }
    /* A workspace that lies apart serves whichever copy the user is in. */
    if (root && !found.from && !(stayed && tn_path_inside(workspace, former->project_root))) {
        found = (struct tn_relocation){tn_strdup(former->project_root), tn_strdup(root)};
        if (tn_equal(found.from, found.to) || !has_its_source(&found, former))
            tn_relocation_release(&found);
    }
    return found;
}

void tn_relocation_apply(const struct tn_relocation *relocation, cJSON *value)
{
    char *path = moved(relocation, cJSON_GetStringValue(value));
    if (path)
        TN_ASSERT(cJSON_SetValuestring(value, path));
    free(path);
    TN_JSON_EACH (item, value)
        tn_relocation_apply(relocation, item);
}

void tn_relocation_release(struct tn_relocation *relocation)
{
    free(relocation->from);
    free(relocation->to);
    *relocation = (struct tn_relocation){0};
}
