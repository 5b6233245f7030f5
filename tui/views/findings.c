/* The browser of the findings of the workspace, or of an export. */
#include "screen.h"

#include "base/path.h"
#include "base/text.h"
#include "views/facts.h"
#include "views/finding.h"
#include "widgets/syntax.h"

/* The most serious rows are held; a filter is put to the engine, and so reaches the others. */
enum { HELD_ROWS = 2000, PLOT_COLUMNS = 56 };
enum view { VIEW_DETAIL, VIEW_PLOT, VIEW_SCRIPT };

struct browser {
    struct tn_screen *screen;
    cJSON *query; /* the arguments of findings.list */
    struct tn_rows rows;
    int64_t total;
    char *hidden; /* how many findings have no row, in words */
    bool partial; /* some rows have been left out for their number, so the text is the engine's */
    struct tn_table table;
    struct tn_pager detail, script;
    enum view view;
    char *wanted; /* the id last asked for */
    bool asking;
    cJSON *shown; /* the result of findings.get */
    const char
        *pending; /* the filter that is being picked, or the mark whose note is being typed */
    char *marked; /* that mark's finding */
};

/* A column's title is its key in a finding. */
static const struct tn_table_column DIFFERENTIAL_COLUMNS[] = {
    {"api", 22, .grow = 3},
    {"mode", 5, .grow = 1},
    {"input", 9, .grow = 3},
    {"got", 9, .grow = 2},
    {"expected", 13, .grow = 2},
    {"verdict", 10, .optional = 1},
    {"severity", 8, .optional = 2},
    {"dtype", 9, .optional = 3},
    {"strict", 6, .optional = 4},
    {"library", 10, .optional = 5},
    {NULL},
};

static const struct tn_table_column ANY_KIND_COLUMNS[] = {
    {"api", 18, .grow = 3},         {"input", 20, .grow = 4},
    {"got", 11, .grow = 2},         {"expected", 11, .grow = 2},
    {"verdict", 10, .optional = 1}, {"law", 17, .grow = 1, .optional = 2},
    {"severity", 8, .optional = 3}, {NULL},
};

static const cJSON *selected(const struct browser *browser)
{
    return tn_rows_get(&browser->rows, tn_table_selected(&browser->table));
}

static const cJSON *shown_finding(const struct browser *browser)
{
    return tn_json_get(browser->shown, "finding");
}

static void cell(void *context, size_t row, size_t column, struct tn_styled *out)
{
    const struct browser *browser = context;
    const cJSON *finding = tn_rows_get(&browser->rows, row);
    const char *key = browser->table.columns[column].title;
    const char *text = tn_json_str(finding, key, "");
    enum tn_role role = TN_ROLE_TEXT;
    if (tn_equal(key, "strict"))
        text = tn_json_bool(finding, "strict", false) ? "strict" : "";
    else if (tn_equal(key, "law") && !*text)
        text = tn_json_str(finding, "kind", "");
    else if (tn_equal(key, "severity") && tn_equal(text, "none"))
        text = "";
    if ((tn_equal(key, "verdict") && tn_equal(text, "question")) ||
        (tn_equal(key, "severity") && tn_equal(text, "high")))
        role = TN_ROLE_WARNING;
    else if (tn_equal(key, "verdict") && !tn_field_is(finding, "severity", "none"))
        role = TN_ROLE_BAD;
    /* What the user or a replay has said of it since takes the verdict's place. */
    const char *later = tn_json_str(finding, "mark", tn_json_str(finding, "replay", NULL));
    if (tn_equal(key, "verdict") && later && !tn_equal(later, "live"))
        text = later, role = TN_ROLE_ACCENT;
    char *api = tn_equal(key, "api") ? tn_finding_row_api(finding) : NULL;
    tn_styled_puts(out, tn_field_is(finding, "mark", "dismissed") ? TN_ROLE_DIM : role,
                   api ? api : text);
    free(api);
}

static bool sort_value(void *context, size_t row, size_t column, double *out)
{
    const struct browser *browser = context;
    const cJSON *finding = tn_rows_get(&browser->rows, row);
    const char *key = browser->table.columns[column].title;
    *out = -tn_json_double(finding, "rank", 0);
    if (tn_equal(key, "strict"))
        *out = !tn_json_bool(finding, "strict", false);
    return tn_equal(key, "severity") || tn_equal(key, "strict");
}

static cJSON *naming(const struct browser *browser, const char *id)
{
    cJSON *args = cJSON_CreateObject();
    tn_json_set_copy(args, "from", tn_json_get(browser->query, "from"));
    tn_json_set_str(args, "id", id);
    return args;
}

static void show_take(struct browser *browser, cJSON *shown)
{
    bool same = tn_field_is(tn_json_get(shown, "finding"), "id",
                            tn_json_str(shown_finding(browser), "id", ""));
    cJSON_Delete(browser->shown);
    browser->shown = shown;
    struct tn_styled text = {0};
    if (shown_finding(browser))
        tn_put_finding(&text, shown_finding(browser));
    tn_pager_set_take(&browser->detail, &text);
    tn_styled_python(&text, tn_json_str(shown, "script", NULL));
    tn_pager_set_take(&browser->script, &text);
    if (!same) {
        tn_pager_go(&browser->detail, 0);
        tn_pager_go(&browser->script, 0);
    }
}

static void on_finding(void *context, struct tn_engine_reply *reply)
{
    struct browser *browser = context;
    browser->asking = false;
    show_take(browser, cJSON_Duplicate(reply->result, true));
}

static void choose_columns(struct browser *browser)
{
    const struct tn_table_column *columns = DIFFERENTIAL_COLUMNS;
    for (size_t row = 0; row < browser->rows.at.len; row++) {
        if (tn_json_get(tn_rows_get(&browser->rows, row), "law"))
            columns = ANY_KIND_COLUMNS;
    }
    if (columns != browser->table.columns)
        browser->table.sorted_by = 0;
    browser->table.columns = columns;
}

static void on_list(void *context, struct tn_engine_reply *reply)
{
    struct browser *browser = context;
    char *id = tn_strdup(tn_json_str(selected(browser), "id", NULL));
    browser->total = tn_json_int(reply->result, "total", 0);
    browser->partial |= browser->total > HELD_ROWS || tn_json_int(reply->result, "minor", 0) ||
                        tn_json_int(reply->result, "same_cause", 0);
    free(browser->hidden);
    browser->hidden = tn_findings_hidden(reply->result);
    tn_rows_take(&browser->rows, reply->result, "findings");
    choose_columns(browser);
    tn_table_set_rows(&browser->table, browser->rows.at.len);
    if (!tn_table_select(&browser->table, tn_rows_find(&browser->rows, "id", id)))
        tn_table_move(&browser->table, -HELD_ROWS);
    browser->table.empty = "No findings here. `tenon check` and `tenon diff fuzz` find some.";
    tn_set_string(&browser->wanted, NULL);
    free(id);
}

static void reload(void *self)
{
    struct browser *browser = self;
    tn_screen_send_take(browser->screen, "findings.list", cJSON_Duplicate(browser->query, true),
                        on_list, browser);
}

static void *browser_open(struct tn_screen *screen, const cJSON *args)
{
    static const char *const filters[] = {"from",   "kind",     "library", "verdict",    "severity",
                                          "strict", "matching", "key",     "within_kind"};
    struct browser *browser = TN_NEW(struct browser);
    browser->screen = screen;
    browser->query = cJSON_CreateObject();
    for (size_t i = 0; i < TN_COUNT(filters); i++)
        tn_json_set_copy(browser->query, filters[i], tn_json_get(args, filters[i]));
    tn_json_set_bool(browser->query, "all", true);
    tn_json_set_bool(browser->query, "folded", !tn_json_str(args, "key", NULL));
    tn_json_set_int(browser->query, "limit", HELD_ROWS);
    browser->table = (struct tn_table){DIFFERENTIAL_COLUMNS, browser, cell, sort_value};
    browser->detail.wrap = true;
    browser->detail.gutter = TN_FINDING_LABEL_WIDTH;
    reload(browser);
    return browser;
}

static void browser_close(void *self)
{
    struct browser *browser = self;
    cJSON_Delete(browser->query);
    cJSON_Delete(browser->shown);
    tn_rows_release(&browser->rows);
    tn_table_release(&browser->table);
    tn_pager_release(&browser->detail);
    tn_pager_release(&browser->script);
    free(browser->wanted);
    free(browser->marked);
    free(browser->hidden);
    free(browser);
}

static struct tn_pager *lower_pager(struct browser *browser)
{
    return browser->view == VIEW_SCRIPT ? &browser->script : &browser->detail;
}

static size_t browser_panes(void *self, struct tn_pane panes[TN_MAX_PANES])
{
    struct browser *browser = self;
    panes[0] = (struct tn_pane){.table = &browser->table};
    panes[1] = (struct tn_pane){.pager = lower_pager(browser)};
    return browser->view == VIEW_PLOT ? 1 : 2;
}

/* The table's filter narrows what is held; its first word also chooses what that is. */
static void widen_search(struct browser *browser)
{
    const char *words = tn_skip_space(browser->table.filter ? browser->table.filter : "");
    char *word = tn_strndup(words, *words == '!' ? 0 : strcspn(words, " "));
    if (!tn_equal(word, tn_json_str(browser->query, "matching", ""))) {
        tn_json_set_str(browser->query, "matching", word);
        reload(browser);
    }
    free(word);
}

static void browser_sync(void *self)
{
    struct browser *browser = self;
    const char *id = tn_json_str(selected(browser), "id", NULL);
    if (browser->partial && !tn_screen_loading(browser->screen))
        widen_search(browser);
    if (!id && browser->shown)
        show_take(browser, NULL);
    if (browser->asking || tn_equal(id, browser->wanted))
        return;
    tn_set_string(&browser->wanted, id);
    browser->asking = id != NULL;
    if (id)
        tn_screen_send_take(browser->screen, "findings.get", naming(browser, id), on_finding,
                            browser);
}

static void draw_plot(struct browser *browser, struct tn_canvas *canvas, struct tn_rect frame)
{
    bool at_zero = tn_json_double(tn_json_get(shown_finding(browser), "curve"), "at", 1) == 0;
    struct tn_rect inside = tn_draw_frame(canvas, frame,
                                          at_zero ? "Relative error near 0, where it is wrong"
                                                  : "Relative error against input",
                                          false);
    if (shown_finding(browser))
        tn_draw_finding_plot(canvas, inside, shown_finding(browser));
}

static void browser_draw(void *self, struct tn_canvas *canvas, struct tn_rect area)
{
    struct browser *browser = self;
    int rows = TN_MIN((int)browser->rows.at.len + 3, area.height * 2 / 5 + 1);
    struct tn_rect top = tn_cut_top(&area, browser->rows.at.len ? rows : area.height);
    if (browser->rows.at.len && browser->view == VIEW_PLOT) {
        draw_plot(browser, canvas, area);
    } else if (browser->rows.at.len) {
        if (area.width >= TN_WIDE_COLUMNS && tn_json_get(shown_finding(browser), "curve"))
            draw_plot(browser, canvas, tn_cut_right(&area, TN_MIN(PLOT_COLUMNS, area.width / 3)));
        /* A narrow table cuts the count off its row. */
        char *api = tn_finding_row_api(selected(browser));
        tn_screen_draw_pager(browser->screen, lower_pager(browser), area,
                             browser->view == VIEW_SCRIPT ? "Script" : api);
        free(api);
    }
    char *title = tn_is_empty(browser->hidden)
                      ? tn_strdup("Findings")
                      : tn_format("Findings (not shown: %s)", browser->hidden);
    tn_screen_draw_table(browser->screen, &browser->table, top, title);
    free(title);
}

static void browser_title(void *self, struct tn_styled *left, struct tn_styled *right)
{
    static const char *const filters[] = {"key", "kind", "library", "verdict", "severity"};
    const struct browser *browser = self;
    const char *from = tn_json_str(browser->query, "from", NULL);
    tn_styled_puts(left, TN_ROLE_STRONG, "findings");
    tn_styled_printf(left, TN_ROLE_DIM, " in %s", from ? tn_path_name(from) : "the workspace");
    for (size_t i = 0; i < TN_COUNT(filters); i++) {
        if (tn_json_str(browser->query, filters[i], NULL))
            tn_styled_printf(left, TN_ROLE_ACCENT, "  %s",
                             tn_json_str(browser->query, filters[i], ""));
    }
    tn_styled_puts(left, TN_ROLE_ACCENT,
                   tn_json_bool(browser->query, "strict", false) ? "  strict" : "");
    if (browser->total > HELD_ROWS)
        tn_styled_printf(right, TN_ROLE_DIM, "the first %d of ", HELD_ROWS);
    tn_styled_printf(right, TN_ROLE_DIM, "%lld ", (long long)browser->total);
}

static void set_filter(void *context, const char *value)
{
    struct browser *browser = context;
    tn_json_set_str(browser->query, browser->pending, tn_equal(value, "any") ? NULL : value);
    reload(browser);
}

static void pick_filter(struct browser *browser, const char *key, const char *words)
{
    struct tn_strvec values = {0};
    struct tn_choices choices = {0};
    tn_strvec_split(&values, words, ",");
    tn_choices_add(&choices, "any", NULL, NULL);
    TN_EACH (char *, value, &values)
        tn_choices_add(&choices, *value, NULL,
                       tn_equal(*value, "bug") ? "defect, crash or change" : NULL);
    char *title = tn_format("Show this %s", key);
    browser->pending = key;
    tn_screen_pick_take(browser->screen, title, &choices, set_filter, browser);
    free(title);
    tn_strvec_release(&values);
}

static void on_libraries(void *context, struct tn_engine_reply *reply)
{
    char *names = tn_join_strings(tn_json_get(reply->result, "libraries"));
    if (reply->ok)
        pick_filter(context, "library", names);
    free(names);
}

static void send_mark(void *context, const char *note)
{
    struct browser *browser = context;
    cJSON *args = naming(browser, browser->marked);
    tn_json_set_str(args, "mark", browser->pending);
    tn_json_set_str(args, "note", note);
    tn_screen_send_take(browser->screen, "findings.mark", args, NULL, NULL);
    reload(browser);
}

static void begin_mark(struct browser *browser, const char *mark)
{
    browser->pending = mark;
    tn_set_string(&browser->marked, tn_json_str(selected(browser), "id", NULL));
    char *title = tn_format("Mark as %s, with a note", mark);
    if (tn_equal(mark, "none"))
        send_mark(browser, NULL);
    else
        tn_screen_prompt(browser->screen, title, tn_json_str(selected(browser), "note", ""),
                         send_mark, browser);
    free(title);
}

static void on_replayed(void *context, struct tn_engine_reply *reply)
{
    struct browser *browser = context;
    const cJSON *outcome = tn_json_first(tn_json_get(reply->result, "replays"));
    if (!reply->ok || !outcome)
        return;
    tn_show_replay(browser->screen, outcome);
    reload(browser);
}

static void on_exported(void *context, struct tn_engine_reply *reply)
{
    size_t count = (size_t)tn_json_int(reply->result, "count", 0);
    if (reply->ok)
        tn_screen_say(((struct browser *)context)->screen, TN_ROLE_GOOD, "Exported %zu bug%s to %s",
                      count, tn_plural(count), tn_json_str(reply->result, "folder", ""));
}

static void send_export(void *context, const char *folder)
{
    struct browser *browser = context;
    cJSON *args = cJSON_Duplicate(browser->query, true);
    tn_json_set_str(args, "folder", *folder ? folder : NULL);
    tn_json_set_str(args, "id", browser->marked);
    tn_json_set_bool(args, "all", false);
    tn_json_set_int(args, "limit", 0);
    tn_screen_send_take(browser->screen, "findings.export", args, on_exported, browser);
}

static void begin_export(struct browser *browser, bool all)
{
    tn_set_string(&browser->marked, all ? NULL : tn_json_str(selected(browser), "id", NULL));
    char *folder = tn_format("finding%s%s", all ? "s" : "-", all ? "" : browser->marked);
    tn_screen_prompt(browser->screen,
                     all ? "Export the bugs that pass the filters to" : "Export this bug to",
                     folder, send_export, browser);
    free(folder);
}

static bool change_filter(struct browser *browser, enum tn_action action)
{
    if (action == TN_ACT_FINDINGS_LIBRARY) {
        tn_screen_send_take(browser->screen, "findings.libraries", naming(browser, NULL),
                            on_libraries, browser);
    } else if (action == TN_ACT_FINDINGS_VERDICT) {
        pick_filter(browser, "verdict",
                    "bug,defect,crash,question,changed,removed,undecided,convention,ill-"
                    "conditioned,undefined,tolerance");
    } else if (action == TN_ACT_FINDINGS_KIND) {
        pick_filter(browser, "kind", "law,change,differential");
    } else if (action == TN_ACT_FINDINGS_SEVERITY) {
        pick_filter(browser, "severity", "high,medium,low");
    } else if (action == TN_ACT_FINDINGS_STRICT || action == TN_ACT_FINDINGS_FOLD) {
        const char *key = action == TN_ACT_FINDINGS_FOLD ? "folded" : "strict";
        tn_json_set_bool(browser->query, key, !tn_json_bool(browser->query, key, false));
        reload(browser);
    } else {
        return false;
    }
    return true;
}

static void set_view(struct browser *browser, enum view view)
{
    bool below = tn_screen_focused(browser->screen, lower_pager(browser));
    browser->view = browser->view == view ? VIEW_DETAIL : view;
    tn_screen_focus(browser->screen, below && browser->view != VIEW_PLOT
                                         ? (void *)lower_pager(browser)
                                         : (void *)&browser->table);
}

static bool browser_act(void *self, enum tn_action action)
{
    struct browser *browser = self;
    const char *script = tn_json_str(browser->shown, "script", NULL);
    if (action == TN_ACT_FINDINGS_PLOT || action == TN_ACT_FINDINGS_SCRIPT)
        set_view(browser, action == TN_ACT_FINDINGS_PLOT ? VIEW_PLOT : VIEW_SCRIPT);
    else if (action == TN_ACT_OPEN && browser->view != VIEW_PLOT)
        tn_screen_focus(browser->screen, lower_pager(browser));
    else if (action == TN_ACT_FINDINGS_REPLAY)
        tn_screen_send_take(browser->screen, "findings.replay",
                            naming(browser, tn_json_str(selected(browser), "id", NULL)),
                            on_replayed, browser);
    else if (action == TN_ACT_COPY && script && tn_screen_focused(browser->screen, &browser->table))
        tn_screen_copy(browser->screen, script);
    else if (action == TN_ACT_FINDINGS_COPY_REPORT)
        tn_screen_copy(browser->screen, tn_json_str(browser->shown, "report", ""));
    else if (action == TN_ACT_FINDINGS_EXPORT || action == TN_ACT_FINDINGS_EXPORT_ALL)
        begin_export(browser, action == TN_ACT_FINDINGS_EXPORT_ALL);
    else if (action == TN_ACT_FINDINGS_CONFIRM || action == TN_ACT_FINDINGS_KNOWN)
        begin_mark(browser, action == TN_ACT_FINDINGS_KNOWN ? "known" : "confirmed");
    else if (action == TN_ACT_FINDINGS_DISMISS || action == TN_ACT_FINDINGS_UNMARK)
        begin_mark(browser, action == TN_ACT_FINDINGS_DISMISS ? "dismissed" : "none");
    else
        return change_filter(browser, action);
    return true;
}

static const char *browser_why_not(void *self, enum tn_action action)
{
    const struct browser *browser = self;
    bool job = action == TN_ACT_FINDINGS_REPLAY || action == TN_ACT_FINDINGS_EXPORT ||
               action == TN_ACT_FINDINGS_EXPORT_ALL;
    bool on_one = job || action == TN_ACT_FINDINGS_COPY_REPORT ||
                  action == TN_ACT_FINDINGS_CONFIRM || action == TN_ACT_FINDINGS_KNOWN ||
                  action == TN_ACT_FINDINGS_DISMISS || action == TN_ACT_FINDINGS_UNMARK;
    if (on_one && !selected(browser))
        return "There is no finding here.";
    if (action == TN_ACT_FINDINGS_EXPORT && tn_field_is(selected(browser), "severity", "none"))
        return "A difference that is no bug is not exported.";
    if (action == TN_ACT_FINDINGS_PLOT && browser->view != VIEW_PLOT &&
        !tn_json_get(shown_finding(browser), "curve"))
        return "No errors were measured around this input.";
    if (job && tn_screen_job(browser->screen))
        return "Something is running already. Let it finish, or cancel it.";
    return NULL;
}

static void browser_event(void *self, const char *type, const cJSON *event)
{
    if (tn_equal(type, "reply") && tn_starts_with(tn_json_str(event, "command", ""), "diff.fuzz"))
        reload(self);
}

const struct tn_screen_ops tn_findings_screen = {
    .name = "findings",
    .open = browser_open,
    .close = browser_close,
    .panes = browser_panes,
    .sync = browser_sync,
    .draw = browser_draw,
    .title = browser_title,
    .act = browser_act,
    .why_not = browser_why_not,
    .event = browser_event,
    .uncovered = reload,
};
