#include "flow/session/targets.h"

#include "base/fs.h"
#include "base/path.h"
#include "base/text.h"
#include "target/target.h"

enum { MAX_SKIMMED_BYTES = 2 << 20 };

struct listing {
    cJSON *targets;
    size_t count;
};

static void add(struct listing *listing, const char *file, const char *kind, struct tn_span name,
                int line)
{
    if (listing->count++ >= TN_MAX_LISTED_TARGETS)
        return;
    cJSON *target = tn_json_push_object(listing->targets);
    tn_json_set_strf(target, "target", "%s%s%.*s", file, name.len ? ":" : "", TN_SPAN(name));
    tn_json_set_str(target, "kind", kind);
    tn_json_set_str(target, "file", file);
    tn_json_set_int(target, "line", line);
}

static void skim(struct listing *listing, const char *file, const char *text)
{
    static const char *const openings[][2] = {
        {"def ", "function"}, {"async def ", "function"}, {"class ", "class"}};
    struct tn_span line;
    bool listed = false;
    for (int number = 1; tn_next_line(&text, &line); number++) {
        for (size_t i = 0; i < TN_COUNT(openings); i++) {
            const char *name = tn_after_prefix(line.data, openings[i][0]);
            struct tn_span span = {name, name ? strcspn(name, " (:[\r\n") : 0};
            if (!span.len || !strchr("(:[", name[span.len]))
                continue;
            if (!listed)
                add(listing, file, "module", (struct tn_span){"", 0}, 1);
            listed = true;
            if (*name != '_')
                add(listing, file, openings[i][1], span, number);
        }
    }
}

void tn_project_targets(const char *root, cJSON *result)
{
    struct tn_strvec files = {0};
    struct listing listing = {.targets = tn_json_set_array(result, "targets")};
    char *here = tn_path_absolute(".");
    tn_target_list_folder(root, &files);
    for (size_t i = 0; i < files.len && listing.count <= TN_MAX_LISTED_TARGETS; i++) {
        struct tn_buf text = {0};
        struct tn_err unreadable;
        char *path = tn_path_absolute(files.items[i]);
        if (tn_fs_read(path, MAX_SKIMMED_BYTES, &text, &unreadable) == TN_OK)
            skim(&listing, tn_path_relative(path, here), tn_buf_str(&text));
        free(path);
        tn_buf_release(&text);
    }
    tn_json_set_str(result, "root", root);
    tn_json_set_bool(result, "truncated", listing.count > TN_MAX_LISTED_TARGETS);
    tn_strvec_release(&files);
    free(here);
}
