/* The matched groups by library, and the jobs that make and fuzz them. */
#include "screen.h"

#include "base/text.h"
#include "views/facts.h"
#include "views/groups_text.h"

enum { COLUMN_KEY, COLUMN_STATUS, COLUMN_BUGS, COLUMN_CONFIDENCE, FIRST_LIBRARY };
enum {
    MAX_LIBRARIES = 24,
    FIXED_WIDTH = 44,
    NARROW_CELL = 4,
    FULL_CELL = 5,
    DETAIL_COLUMNS = 64,
    GUTTER = 6
};

struct groups {
    struct tn_screen *screen;
    struct tn_rows rows;
    struct tn_strvec libraries;
    struct tn_table_column columns[FIRST_LIBRARY + MAX_LIBRARIES + 1];
    struct tn_table table;
    struct tn_pager detail;
    char *only, *libs; /* as the command line gave them */
    bool narrow;       /* library cells have four letters */
    bool problems_only;
    size_t described; /* the row that `detail` shows */
    bool stale;       /* that row may have changed */
};

static const cJSON *selected(const struct groups *groups)
{
    return tn_rows_get(&groups->rows, tn_table_selected(&groups->table));
}

static const char *status_at(const struct groups *groups, const cJSON *group, size_t column)
{
    if (column == COLUMN_STATUS)
        return tn_group_status(group);
    return tn_group_library_status(group, groups->libraries.items[column - FIRST_LIBRARY]);
}

static void group_cell(void *context, size_t row, size_t column, struct tn_styled *out)
{
    const struct groups *groups = context;
    const cJSON *group = tn_rows_get(&groups->rows, row);
    if (column == COLUMN_KEY) {
        const char *key = tn_json_str(group, "key", "");
        size_t name = strcspn(key, "/");
        tn_styled_add(out, TN_ROLE_TEXT, key, name);
        tn_styled_puts(out, TN_ROLE_DIM, key + name);
    } else if (column == COLUMN_CONFIDENCE) {
        tn_styled_printf(out, TN_ROLE_TEXT, "%.2f", tn_json_double(group, "confidence_score", 0));
    } else if (column == COLUMN_BUGS) {
        if (tn_group_bug_count(group) > 0)
            tn_styled_printf(out, TN_ROLE_BAD, "%zu", tn_group_bug_count(group));
    } else {
        const char *status = status_at(groups, group, column);
        bool cut = groups->narrow && column != COLUMN_STATUS && tn_equal(status, "ERROR");
        tn_styled_puts(out, tn_group_status_style(status), cut ? "ERR" : status ? status : "·");
    }
}

/* The gravest sorts first. */
static bool group_number(void *context, size_t row, size_t column, double *out)
{
    const struct groups *groups = context;
    const cJSON *group = tn_rows_get(&groups->rows, row);
    if (column == COLUMN_CONFIDENCE)
        *out = tn_json_double(group, "confidence_score", 0);
    else if (column == COLUMN_BUGS)
        *out = -(double)tn_group_bug_count(group);
    else if (column != COLUMN_KEY)
        *out = -tn_group_status_gravity(status_at(groups, group, column));
    return column != COLUMN_KEY;
}

static bool keep_group(void *context, size_t row)
{
    const struct groups *groups = context;
    const cJSON *group = tn_rows_get(&groups->rows, row);
    return !groups->problems_only || tn_group_bug_count(group) > 0 ||
           tn_group_status_gravity(tn_group_status(group)) > tn_group_status_gravity("PASS");
}

static int library_width(const char *name)
{
    return TN_MAX((int)strlen(name), FULL_CELL);
}

static void fit_columns(struct groups *groups, int width)
{
    int needed = FIXED_WIDTH;
    for (size_t i = 0; i < groups->libraries.len; i++)
        needed += library_width(groups->libraries.items[i]) + 1;
    groups->narrow = needed > width;
    for (size_t i = 0; i < groups->libraries.len; i++) {
        const char *name = groups->libraries.items[i];
        groups->columns[FIRST_LIBRARY + i] = (struct tn_table_column){
            name, groups->narrow ? NARROW_CELL : library_width(name), .optional = 1 + (int)i};
    }
}

static void note_libraries(struct groups *groups, const cJSON *group)
{
    TN_JSON_EACH (api, tn_json_get(group, "apis"))
        if (groups->libraries.len < MAX_LIBRARIES)
            tn_strvec_push_unique(&groups->libraries, tn_json_str(api, "library", ""));
}

static void rows_changed(struct groups *groups)
{
    fit_columns(groups, groups->table.frame.width);
    tn_table_set_rows(&groups->table, groups->rows.at.len);
    groups->stale = true;
}

static void on_groups(void *context, struct tn_engine_reply *reply)
{
    struct groups *groups = context;
    char *key = tn_strdup(tn_json_str(selected(groups), "key", NULL));
    tn_rows_take(&groups->rows, reply->result, "groups");
    /* The group with the most libraries gives them their usual order. */
    const cJSON *widest = NULL;
    TN_JSON_EACH (group, groups->rows.array)
        if (tn_json_int(group, "libraries_run", 0) > tn_json_int(widest, "libraries_run", 0))
            widest = group;
    note_libraries(groups, widest);
    TN_JSON_EACH (group, groups->rows.array)
        note_libraries(groups, group);
    rows_changed(groups);
    tn_table_select(&groups->table, tn_rows_find(&groups->rows, "key", key));
    free(key);
}

static cJSON *choice_of(const struct groups *groups)
{
    cJSON *args = cJSON_CreateObject();
    if (groups->only)
        tn_json_set_str(args, "only", groups->only);
    if (groups->libs)
        tn_json_set_str(args, "libs", groups->libs);
    return args;
}

static void reload(struct groups *groups)
{
    tn_screen_send_take(groups->screen, "diff.groups", choice_of(groups), on_groups, groups);
}

static void *groups_open(struct tn_screen *screen, const cJSON *args)
{
    struct groups *groups = TN_NEW(struct groups);
    groups->screen = screen;
    groups->only = tn_strdup(tn_json_str(args, "only", NULL));
    groups->libs = tn_strdup(tn_json_str(args, "libs", NULL));
    groups->columns[COLUMN_KEY] = (struct tn_table_column){"group", 14, .grow = 1};
    groups->columns[COLUMN_STATUS] = (struct tn_table_column){"state", FULL_CELL};
    groups->columns[COLUMN_BUGS] =
        (struct tn_table_column){"bugs", 4, .right = true, .optional = MAX_LIBRARIES + 1};
    groups->columns[COLUMN_CONFIDENCE] =
        (struct tn_table_column){"conf", 4, .optional = MAX_LIBRARIES + 2};
    groups->table =
        (struct tn_table){groups->columns, groups, group_cell, group_number, keep_group};
    groups->detail.wrap = true;
    groups->detail.gutter = GUTTER;
    reload(groups);
    return groups;
}

static void groups_close(void *self)
{
    struct groups *groups = self;
    tn_rows_release(&groups->rows);
    tn_strvec_release(&groups->libraries);
    tn_table_release(&groups->table);
    tn_pager_release(&groups->detail);
    free(groups->only);
    free(groups->libs);
    free(groups);
}

static size_t groups_panes(void *self, struct tn_pane panes[TN_MAX_PANES])
{
    struct groups *groups = self;
    panes[0] = (struct tn_pane){.table = &groups->table};
    panes[1] = (struct tn_pane){.pager = &groups->detail};
    return 2;
}

static void groups_sync(void *self)
{
    struct groups *groups = self;
    size_t row = tn_table_selected(&groups->table);
    if (groups->described == row && !groups->stale)
        return;
    struct tn_styled text = {0};
    tn_group_describe(&text, selected(groups));
    tn_pager_set_take(&groups->detail, &text);
    if (groups->described != row)
        tn_pager_go(&groups->detail, 0);
    groups->described = row;
    groups->stale = false;
}

static void groups_draw(void *self, struct tn_canvas *canvas, struct tn_rect area)
{
    struct groups *groups = self;
    (void)canvas;
    char *empty = tn_format("No groups yet. Press %s to match the libraries' functions.",
                            tn_screen_key(groups->screen, TN_ACT_MATCH_GROUPS));
    groups->table.empty = groups->rows.at.len > 0         ? "No group is left by the filter."
                          : tn_screen_job(groups->screen) ? "Groups appear as they are matched."
                                                          : empty;
    bool beside = area.width >= TN_WIDE_COLUMNS + DETAIL_COLUMNS;
    struct tn_rect side =
        beside ? tn_cut_right(&area, DETAIL_COLUMNS) : tn_cut_bottom(&area, area.height * 2 / 5);
    fit_columns(groups, tn_screen_frame(groups->screen, &groups->table, area).width);
    tn_screen_draw_pager(groups->screen, &groups->detail, side,
                         tn_json_str(selected(groups), "key", NULL));
    tn_screen_draw_table(groups->screen, &groups->table, area,
                         groups->problems_only ? "Groups with problems" : "Groups");
    groups->table.empty = NULL;
    free(empty);
}

static void groups_title(void *self, struct tn_styled *left, struct tn_styled *right)
{
    static const char *const statuses[] = {"PASS", "DIFF", "ERROR", "SKIP"};
    const struct groups *groups = self;
    size_t bugs = 0;
    tn_styled_puts(left, TN_ROLE_STRONG, "Matched groups");
    for (size_t i = 0; i < TN_COUNT(statuses); i++) {
        size_t count = 0;
        TN_JSON_EACH (group, groups->rows.array)
            count += tn_equal(tn_group_status(group), statuses[i]);
        tn_styled_printf(right, count ? tn_group_status_style(statuses[i]) : TN_ROLE_DIM,
                         "%zu %s  ", count, statuses[i]);
    }
    TN_JSON_EACH (group, groups->rows.array)
        bugs += tn_group_bug_count(group);
    tn_styled_printf(right, bugs ? TN_ROLE_BAD : TN_ROLE_DIM, "%zu bug%s ", bugs, tn_plural(bugs));
}

static void fuzz_selected(struct groups *groups)
{
    cJSON *args = choice_of(groups);
    char *name = tn_replace(tn_json_str(selected(groups), "name", ""), ".", "[.]");
    tn_json_set_strf(args, "only", "^%s$", name);
    free(name);
    tn_screen_send_take(groups->screen, "diff.fuzz", args, NULL, NULL);
}

static bool groups_act(void *self, enum tn_action action)
{
    struct groups *groups = self;
    if (action == TN_ACT_MATCH_GROUPS) {
        tn_screen_send_take(groups->screen, "diff.match", choice_of(groups), NULL, NULL);
    } else if (action == TN_ACT_FUZZ_GROUP) {
        fuzz_selected(groups);
    } else if (action == TN_ACT_FUZZ_ALL) {
        tn_screen_send_take(groups->screen, "diff.fuzz", choice_of(groups), NULL, NULL);
    } else if (action == TN_ACT_PROBLEMS_ONLY) {
        groups->problems_only = !groups->problems_only;
        rows_changed(groups);
    } else if (action == TN_ACT_BROWSE_BUGS || action == TN_ACT_BROWSE_ALL_BUGS) {
        cJSON *args = cJSON_CreateObject();
        if (action == TN_ACT_BROWSE_BUGS)
            tn_json_set_copy(args, "key", tn_json_get(selected(groups), "key"));
        tn_screen_open_take(groups->screen, "findings", args);
    } else if (action == TN_ACT_OPEN) {
        tn_screen_focus(groups->screen, &groups->detail);
    } else {
        return false;
    }
    return true;
}

static const char *groups_why_not(void *self, enum tn_action action)
{
    const struct groups *groups = self;
    bool starts_job =
        action == TN_ACT_MATCH_GROUPS || action == TN_ACT_FUZZ_GROUP || action == TN_ACT_FUZZ_ALL;
    if ((action == TN_ACT_FUZZ_GROUP || action == TN_ACT_BROWSE_BUGS) && !selected(groups))
        return "There is no group here.";
    if (starts_job && tn_screen_job(groups->screen))
        return "Something is running already. Let it finish, or cancel it.";
    return NULL;
}

static void take_matched(struct groups *groups, const cJSON *group)
{
    cJSON *copy = cJSON_Duplicate(group, true);
    size_t row = tn_rows_find(&groups->rows, "key", tn_json_str(group, "key", ""));
    if (!groups->rows.array)
        groups->rows.array = cJSON_CreateArray();
    if (row == SIZE_MAX) {
        cJSON_AddItemToArray(groups->rows.array, copy);
        TN_PUSH(&groups->rows.at, copy);
    } else {
        cJSON_ReplaceItemViaPointer(groups->rows.array, groups->rows.at.items[row], copy);
        groups->rows.at.items[row] = copy;
    }
    note_libraries(groups, copy);
    rows_changed(groups);
}

static void take_fuzzed(struct groups *groups, const cJSON *result)
{
    size_t row = tn_rows_find(&groups->rows, "key", tn_json_str(result, "key_text", ""));
    if (row == SIZE_MAX) {
        reload(groups);
        return;
    }
    tn_json_set_copy(groups->rows.at.items[row], "fuzz", result);
    rows_changed(groups);
}

static void groups_event(void *self, const char *type, const cJSON *event)
{
    struct groups *groups = self;
    if (tn_equal(type, "group_matched") && cJSON_IsObject(tn_json_get(event, "group")))
        take_matched(groups, tn_json_get(event, "group"));
    else if (tn_equal(type, "group_fuzzed"))
        take_fuzzed(groups, event);
    else if (tn_equal(type, "reply") && (tn_field_is(event, "command", "diff.match") ||
                                         tn_field_is(event, "command", "diff.fuzz")))
        reload(groups);
}

const struct tn_screen_ops tn_groups_screen = {
    .name = "groups",
    .open = groups_open,
    .close = groups_close,
    .panes = groups_panes,
    .sync = groups_sync,
    .draw = groups_draw,
    .title = groups_title,
    .act = groups_act,
    .why_not = groups_why_not,
    .event = groups_event,
};
