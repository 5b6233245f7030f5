/* The pages that show one artifact to read. The requirements can be changed line by line. */
#include "views/session/view.h"

#include "base/path.h"
#include "widgets/syntax.h"

enum { TREND_COLUMNS = 60 };

struct document_page {
    struct tn_page page;
    struct tn_pager pager;
    cJSON *artifact;
    cJSON *beside; /* what is shown with it: the requirements' tests, or what precedes the suite */
    size_t lines_before; /* the artifact's first */
    /* The change in place that is being typed: to which text, at which line. */
    cJSON *changing;
    size_t line;
    bool adding;
};

static enum tn_page_id stage_of(const struct document_page *document)
{
    return document->page.id >= TN_PAGE_SUITE ? TN_PAGE_BLOCKS : document->page.id;
}

static void document_init(void *page)
{
    struct document_page *document = page;
    document->pager.wrap = true;
    document->pager.code = document->page.id == TN_PAGE_SUITE;
    document->pager.has_cursor = document->page.id == TN_PAGE_REQUIREMENTS;
}

static void document_release(void *page)
{
    struct document_page *document = page;
    tn_pager_release(&document->pager);
    cJSON_Delete(document->artifact);
    cJSON_Delete(document->beside);
    cJSON_Delete(document->changing);
}

static size_t first_bullet(const char *text)
{
    struct tn_span line;
    for (size_t index = 0; tn_next_line(&text, &line); index++)
        if (tn_starts_with(line.data, "- R"))
            return index;
    return 0;
}

static void put_tests(struct tn_styled *out, const cJSON *requirement)
{
    enum { MOST_NAMED = 2 };
    const cJSON *tests = tn_json_get(requirement, "tests");
    int count = cJSON_GetArraySize(tests), shown = 0;
    TN_JSON_EACH (test, tests)
        if (shown++ < MOST_NAMED)
            tn_styled_printf(out, TN_ROLE_GOOD, "%s%s", shown > 1 ? ", " : "  ✓ ",
                             test->valuestring);
    if (count > MOST_NAMED)
        tn_styled_printf(out, TN_ROLE_GOOD, " and %d more", count - MOST_NAMED);
    if (tn_json_str(requirement, "why_untested", NULL))
        tn_styled_printf(out, TN_ROLE_WARNING, "  ○ no test: %s",
                         tn_json_str(requirement, "why_untested", ""));
}

/* Each line of the text stays one line, so that the cursor names it. */
static void put_requirements(struct tn_styled *out, const char *text, const cJSON *requirement)
{
    struct tn_styled plain = {0};
    tn_styled_markdown(&plain, text);
    size_t start = 0;
    for (int number = 1; start < plain.text.len; number++) {
        size_t end = tn_styled_line_end(&plain, start);
        tn_styled_slice(out, &plain, start, end);
        if (requirement && tn_json_int(requirement, "line", 0) == number) {
            put_tests(out, requirement);
            requirement = requirement->next;
        }
        tn_styled_puts(out, TN_ROLE_TEXT, "\n");
        start = end + 1;
    }
    tn_styled_release(&plain);
}

static void on_beside(void *context, struct tn_engine_reply *reply)
{
    struct document_page *document = context;
    cJSON_Delete(document->beside);
    document->beside = cJSON_Duplicate(reply->result, true);
}

static void on_artifact(void *context, struct tn_engine_reply *reply)
{
    struct document_page *document = context;
    const char *text = tn_json_str(reply->result, "text", "");
    if (document->pager.has_cursor && tn_pager_count(&document->pager) == 0)
        document->pager.cursor = first_bullet(text);
    cJSON_Delete(document->artifact);
    document->artifact = cJSON_Duplicate(reply->result, true);
    document->page.revision = tn_json_int(reply->result, "revision", 0);
    struct tn_styled styled = {0};
    if (document->page.id == TN_PAGE_SAVE && *text) {
        tn_styled_markdown(&styled, tn_json_str(document->beside, "text", NULL));
        tn_styled_puts(&styled, TN_ROLE_HEADING, "\nThe file\n");
    }
    document->lines_before = 0;
    for (size_t i = 0; i < styled.text.len; i++)
        document->lines_before += styled.text.data[i] == '\n';
    if (document->page.id == TN_PAGE_REQUIREMENTS)
        put_requirements(&styled, text,
                         tn_json_first(tn_json_get(document->beside, "requirements")));
    else
        tn_styled_format(&styled, tn_json_str(reply->result, "format", NULL), text);
    tn_pager_set_take(&document->pager, &styled);
}

static void document_load(void *page)
{
    struct document_page *document = page;
    if (document->page.id == TN_PAGE_REQUIREMENTS)
        tn_view_send_take(document->page.view, "session.requirements", NULL, on_beside, document);
    if (document->page.id == TN_PAGE_SAVE)
        tn_view_send_take(document->page.view, "session.report",
                          tn_page_subject(page, "format", "checkpoint"), on_beside, document);
    cJSON *args = cJSON_CreateObject();
    tn_json_set_str(args, "stage", tn_stage_words[stage_of(document)].name);
    tn_view_send_take(document->page.view, "session.artifact", args, on_artifact, document);
}

static size_t document_panes(void *page, struct tn_pane *panes)
{
    struct document_page *document = page;
    panes[0] = (struct tn_pane){NULL, &document->pager,
                                document->pager.has_cursor ? "requirements" : NULL};
    return 1;
}

static void document_draw(void *page, struct tn_canvas *canvas, struct tn_rect area)
{
    struct document_page *document = page;
    const struct tn_session_view *view = document->page.view;
    enum tn_page_id id = document->page.id;
    const char *title = tn_json_str(document->artifact, "name", NULL);
    const char *suite = tn_json_str(view->snapshot, "test_file", NULL);
    if (id >= TN_PAGE_SUITE && !tn_is_empty(suite))
        title = tn_path_relative(suite, tn_config_project_root(tn_screen_config(view->screen)));
    if (id == TN_PAGE_ANALYSIS && area.width >= TN_WIDE_COLUMNS)
        tn_view_draw_trend(view, canvas, tn_cut_right(&area, TREND_COLUMNS));
    document->pager.empty = tn_page_excuse(page, stage_of(document));
    tn_screen_draw_pager(view->screen, &document->pager, area,
                         title ? title : tn_stage_words[stage_of(document)].title);
}

static cJSON *subject_of(const cJSON *artifact)
{
    cJSON *subject = cJSON_CreateObject();
    tn_json_set_copy(subject, "name", tn_json_get(artifact, "name"));
    tn_json_set_copy(subject, "revision", tn_json_get(artifact, "revision"));
    return subject;
}

/* Replaces the line in hand, or adds one after it. NULL deletes it. */
static void apply_change(void *context, const char *typed)
{
    struct document_page *document = context;
    const char *cursor = tn_json_str(document->changing, "text", "");
    struct tn_buf text = {0};
    struct tn_span line;
    for (size_t index = 0; tn_next_line(&cursor, &line); index++) {
        if (index != document->line || document->adding)
            tn_buf_printf(&text, "%.*s\n", TN_SPAN(line));
        if (index == document->line && typed)
            tn_buf_printf(&text, "%s\n", typed);
    }
    if (document->adding)
        document->pager.cursor = document->line + 1;
    if (!tn_equal(text.data, tn_json_str(document->changing, "text", "")))
        tn_view_replace_take(document->page.view, subject_of(document->changing),
                             tn_json_str(document->changing, "name", ""), tn_buf_str(&text));
    tn_buf_release(&text);
}

static long next_requirement(const char *text)
{
    long highest = 0;
    for (struct tn_span line; tn_next_line(&text, &line);)
        if (tn_starts_with(line.data, "- R"))
            highest = TN_MAX(highest, strtol(line.data + 3, NULL, 10) % 1000000);
    return highest + 1;
}

static void change_in_place(struct document_page *document, enum tn_action action)
{
    cJSON_Delete(document->changing);
    document->changing = cJSON_Duplicate(document->artifact, true);
    document->line = document->pager.cursor;
    document->adding = action == TN_ACT_ADD_LINE;
    const char *text = tn_json_str(document->artifact, "text", "");
    const char *cursor = text;
    struct tn_span line = {"", 0};
    for (size_t index = 0; index <= document->line && tn_next_line(&cursor, &line);)
        index++;
    char *initial = document->adding ? tn_format("- R%ld ", next_requirement(text))
                                     : tn_strndup(line.data, line.len);
    if (action == TN_ACT_DELETE_LINE) {
        apply_change(document, NULL);
        tn_screen_say(document->page.screen, TN_ROLE_TEXT, "The line is deleted; %s undoes that.",
                      tn_screen_key(document->page.screen, TN_ACT_UNDO));
    } else {
        tn_screen_prompt(document->page.screen, "Prose, then any `clause` in backticks", initial,
                         apply_change, document);
    }
    free(initial);
}

static bool is_change_in_place(enum tn_action action)
{
    return action == TN_ACT_CHANGE_LINE || action == TN_ACT_ADD_LINE ||
           action == TN_ACT_DELETE_LINE;
}

static bool document_act(void *page, enum tn_action action)
{
    struct document_page *document = page;
    const struct tn_pager *pager = &document->pager;
    const char *text = tn_json_str(document->artifact, "text", "");
    if (is_change_in_place(action))
        change_in_place(document, action);
    else if (action == TN_ACT_EDIT)
        tn_view_edit_take(
            document->page.view, subject_of(document->artifact),
            tn_json_str(document->artifact, "name", ""), text,
            (int)(TN_MAX(pager->has_cursor ? pager->cursor : pager->top, document->lines_before) -
                  document->lines_before) +
                1);
    else if (action == TN_ACT_COPY && !pager->has_cursor)
        tn_screen_copy(document->page.screen, text);
    else
        return false;
    return true;
}

static const char *document_why_not(void *page, enum tn_action action)
{
    const struct document_page *document = page;
    if (action != TN_ACT_EDIT && !is_change_in_place(action))
        return NULL;
    if (!tn_json_str(document->artifact, "text", NULL))
        return "There is nothing to edit yet.";
    return tn_json_bool(document->artifact, "editable", false)
               ? NULL
               : "This cannot be edited. The requirements, the plan and each block can.";
}

const struct tn_page_ops tn_document_page = {
    .size = sizeof(struct document_page),
    .init = document_init,
    .release = document_release,
    .panes = document_panes,
    .draw = document_draw,
    .load = document_load,
    .act = document_act,
    .why_not = document_why_not,
    .can_edit = true,
};
