/* What the model writes, as it streams in. */
#include "views/session/view.h"

enum { MOST_BYTES = 2 << 20 }; /* past this, the older half is let go */

struct model {
    struct tn_page page;
    struct tn_pager pager;
    enum tn_role last_role;
};

static void model_init(void *page)
{
    ((struct model *)page)->pager = (struct tn_pager){
        .wrap = true,
        .follow = true,
        .live = true,
        .empty = "The model's replies appear here as they come.",
    };
}

static void model_release(void *page)
{
    tn_pager_release(&((struct model *)page)->pager);
}

static size_t model_panes(void *page, struct tn_pane *panes)
{
    panes[0] = (struct tn_pane){.pager = &((struct model *)page)->pager};
    return 1;
}

static void model_draw(void *page, struct tn_canvas *canvas, struct tn_rect area)
{
    struct model *model = page;
    (void)canvas;
    tn_screen_draw_pager(model->page.screen, &model->pager, area,
                         tn_json_str(model->page.view->snapshot, "model", "Model"));
}

static void drop_older_half(struct tn_pager *pager)
{
    struct tn_styled kept = {0};
    tn_styled_slice(&kept, &pager->text, tn_styled_line_end(&pager->text, MOST_BYTES / 2) + 1,
                    SIZE_MAX);
    tn_pager_set_take(pager, &kept);
}

static void model_event(void *page, const char *type, const cJSON *event)
{
    struct model *model = page;
    struct tn_pager *pager = &model->pager;
    if (!tn_equal(type, "model_text"))
        return;
    enum tn_role role = TN_ROLE_TEXT;
    if (tn_field_is(event, "kind", "start"))
        role = TN_ROLE_HEADING;
    else if (tn_field_is(event, "kind", "tool"))
        role = TN_ROLE_ACCENT;
    else if (tn_field_is(event, "kind", "reasoning"))
        role = TN_ROLE_COMMENT;
    bool whole_line = role == TN_ROLE_HEADING || role == TN_ROLE_ACCENT;
    if (whole_line || role != model->last_role)
        tn_styled_end_line(&pager->text);
    if (role == TN_ROLE_HEADING) {
        tn_pager_append(pager, role, pager->text.text.len ? "\n── " : "── ");
        tn_pager_append(pager, role, tn_json_str(event, "stage", ""));
        tn_pager_append(pager, role, " ");
    } else if (role == TN_ROLE_ACCENT) {
        tn_pager_append(pager, role, "→ ");
    }
    tn_pager_append(pager, role, tn_json_str(event, "text", ""));
    model->last_role = role;
    if (pager->text.text.len > MOST_BYTES)
        drop_older_half(pager);
}

const struct tn_page_ops tn_model_page = {
    .size = sizeof(struct model),
    .init = model_init,
    .release = model_release,
    .panes = model_panes,
    .draw = model_draw,
    .event = model_event,
};
