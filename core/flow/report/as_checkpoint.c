/* What the save checkpoint opens on: a line for each thing that the file does not show. */
#include "base/markdown.h"
#include "base/text.h"
#include "check/suite.h"
#include "flow/report/report.h"

/* A heading with its count, and the items; or, for a later line, what there is none of. */
struct checkpoint_section {
    const char *title;
    const char *none;
    struct tn_buf items;
    size_t count;
};

static void put_item(struct checkpoint_section *section, const char *name, const char *why)
{
    section->count++;
    tn_buf_puts(&section->items, "- ");
    tn_markdown_code(&section->items, *name ? name : "(the whole file)");
    tn_buf_puts(&section->items, ": ");
    tn_markdown_line(&section->items, why);
    tn_buf_putc(&section->items, '\n');
}

static void list_failing(struct checkpoint_section *section, const cJSON *data)
{
    TN_JSON_EACH (change, tn_json_get(data, "changes")) {
        char *why = tn_format("expects %s, and gets %s", tn_json_str(change, "old", "to pass"),
                              tn_json_str(change, "new", "an error"));
        if (!tn_equal(tn_json_str(change, "verdict", NULL), "intended"))
            put_item(section, tn_json_str(change, "test", ""), why);
        free(why);
    }
}

static void list_left_out(struct checkpoint_section *section, const cJSON *data)
{
    TN_JSON_EACH (test, tn_json_get(data, "rejected"))
        put_item(section, test->valuestring, "you rejected it");
    TN_JSON_EACH (item, tn_json_get(data, "set_aside"))
        put_item(section, tn_json_str(item, "test", ""), tn_json_str(item, "reason", ""));
    TN_JSON_EACH (item, tn_json_get(data, "refused"))
        put_item(section, tn_json_str(item, "block", ""), tn_json_str(item, "reason", ""));
    TN_JSON_EACH (change, tn_json_get(data, "changes"))
        if (tn_json_bool(change, "removed", false))
            put_item(section, tn_json_str(change, "test", ""), "its calls gave no new test");
}

static void list_untested_functions(struct checkpoint_section *section, const cJSON *data)
{
    TN_JSON_EACH (function, tn_json_get(tn_json_get(data, "source"), "functions")) {
        const char *name = tn_json_str(function, "name", ""), *why = NULL;
        TN_JSON_EACH (gap, tn_json_get(data, "uncovered"))
            if (!why && tn_equal(tn_json_str(gap, "callable", NULL), name))
                why = tn_json_str(gap, "reason", "");
        if (why && !tn_json_int(tn_json_get(function, "lines"), "covered", 0))
            put_item(section, name, why);
    }
}

/* Those with one reason share a line, since a docstring's sentences are many. */
static void list_untested_requirements(struct checkpoint_section *section, const cJSON *data)
{
    struct tn_strvec reasons = {0};
    TN_JSON_EACH (each, tn_json_get(data, "requirements"))
        if (!tn_starts_with(tn_json_str(each, "why_untested", TN_IT_HELD), TN_IT_HELD))
            tn_strvec_push_unique(&reasons, tn_json_str(each, "why_untested", ""));
    TN_EACH (char *, reason, &reasons) {
        const char *gap = "- ";
        TN_JSON_EACH (each, tn_json_get(data, "requirements"))
            if (tn_equal(tn_json_str(each, "why_untested", NULL), *reason)) {
                tn_buf_printf(&section->items, "%s%s", gap, tn_json_str(each, "id", ""));
                section->count++;
                gap = ", ";
            }
        tn_buf_puts(&section->items, ": ");
        tn_markdown_line(&section->items, *reason);
        tn_buf_putc(&section->items, '\n');
    }
    tn_strvec_release(&reasons);
}

static void list_bugs(struct checkpoint_section *section, const cJSON *data)
{
    TN_JSON_EACH (bug, tn_json_get(data, "bugs"))
        put_item(section, tn_json_str(bug, "test", ""), tn_json_str(bug, "reason", ""));
}

void tn_report_put_checkpoint(struct tn_buf *out, const cJSON *data)
{
    static void (*const listers[])(struct checkpoint_section *, const cJSON *) = {
        list_bugs, list_failing, list_left_out, list_untested_functions,
        list_untested_requirements};
    struct checkpoint_section sections[] = {
        {"Suspected bugs, saved as xfails", "No bug is suspected."},
        {"Tests that now fail", "No test fails."},
        {"Left out", "Nothing is left out."},
        {"Functions with no test", "Tests reach every function."},
        {"Requirements with no test", "Every requirement has a test."},
    };
    const char *gap = "";
    for (size_t i = 0; i < TN_COUNT(sections); i++) {
        listers[i](&sections[i], data);
        if (sections[i].count)
            tn_buf_printf(out, "## %s: %zu\n%s", sections[i].title, sections[i].count,
                          sections[i].items.data);
        tn_buf_release(&sections[i].items);
    }
    for (size_t i = 0; i < TN_COUNT(sections); i++)
        if (!sections[i].count) {
            tn_buf_printf(out, "%s%s", *gap || !out->len ? gap : "\n", sections[i].none);
            gap = " ";
        }
    tn_buf_puts(out, *gap ? "\n" : "");
}
