#include "flow/report/gaps.h"

#include "base/map.h"
#include "base/markdown.h"
#include "base/text.h"

struct group {
    const cJSON *first;
    TN_VEC(int) lines;
    struct tn_strvec branches;
};

static void free_group(void *value)
{
    struct group *group = value;
    TN_VEC_RELEASE(&group->lines);
    tn_strvec_release(&group->branches);
    free(group);
}

static char *describe(const struct group *group)
{
    struct tn_buf out = {0};
    for (size_t i = 0, last; i < group->lines.len; i = last + 1) {
        const int *lines = group->lines.items;
        for (last = i; last + 1 < group->lines.len && lines[last + 1] == lines[last] + 1;)
            last++;
        tn_buf_printf(&out, "%s%d", i ? ", " : group->lines.len > 1 ? "lines " : "line ", lines[i]);
        if (last > i)
            tn_buf_printf(&out, "-%d", lines[last]);
    }
    if (group->branches.len) {
        char *joined = tn_strvec_join(&group->branches, ", ");
        tn_buf_printf(&out, "%sbranch%s %s", out.len ? "; " : "",
                      group->branches.len > 1 ? "es" : "", joined);
        free(joined);
    }
    return tn_buf_detach(&out);
}

cJSON *tn_gaps_grouped(const cJSON *uncovered)
{
    struct tn_map groups = {0};
    TN_JSON_EACH (gap, uncovered) {
        char *key =
            tn_format("%s\n%s", tn_json_str(gap, "callable", ""), tn_json_str(gap, "reason", ""));
        struct group *group = tn_map_get(&groups, key);
        if (!group) {
            tn_map_put(&groups, key, group = TN_NEW(struct group));
            group->first = gap;
        }
        free(key);
        int line = (int)tn_json_int(gap, "line", 0), to = (int)tn_json_int(gap, "to", 0);
        if (to > 0)
            tn_strvec_pushf(&group->branches, "%d->%d", line, to);
        else if (to < 0)
            tn_strvec_pushf(&group->branches, "%d->exit", line);
        else
            TN_PUSH(&group->lines, line);
    }
    cJSON *out = cJSON_CreateArray();
    for (size_t i = 0; i < groups.len; i++) {
        const struct group *group = groups.entries[i].value;
        cJSON *item = tn_json_push_object(out);
        char *where = describe(group);
        tn_json_set_str(item, "callable", tn_json_str(group->first, "callable", "(module)"));
        tn_json_set_int(item, "line", tn_json_int(group->first, "line", 0));
        tn_json_set_str(item, "where", where);
        tn_json_set_str(item, "reason", tn_json_str(group->first, "reason", ""));
        free(where);
    }
    tn_map_release(&groups, free_group);
    return out;
}

void tn_markdown_gaps(struct tn_buf *out, const cJSON *uncovered)
{
    cJSON *groups = tn_gaps_grouped(uncovered);
    if (groups->child)
        tn_buf_puts(out, "\n## Not covered\n\n");
    TN_JSON_EACH (group, groups) {
        tn_buf_puts(out, "- ");
        tn_markdown_code(out, tn_json_str(group, "callable", ""));
        tn_buf_printf(out, ", %s: ", tn_json_str(group, "where", ""));
        tn_markdown_line(out, tn_json_str(group, "reason", ""));
        tn_buf_putc(out, '\n');
    }
    cJSON_Delete(groups);
}
