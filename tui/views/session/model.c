/* What the model writes, as it streams in. */
#include "views/session/view.h"

#include "widgets/syntax.h"

enum { MOST_BYTES = 512 << 10 }; /* past this, the older half is let go */

struct model {
    struct tn_page page;
    struct tn_styled settled;
    struct tn_buf reply; /* the text still coming, which is rendered afresh as it grows */
    bool changed;
    struct tn_pager pager;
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
    struct model *model = page;
    tn_styled_release(&model->settled);
    tn_buf_release(&model->reply);
    tn_pager_release(&model->pager);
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
    if (model->changed) {
        struct tn_styled text = {0};
        tn_styled_append(&text, &model->settled);
        tn_styled_markdown(&text, model->reply.data);
        tn_pager_set_take(&model->pager, &text);
        model->changed = false;
    }
    tn_screen_draw_pager(model->page.screen, &model->pager, area,
                         tn_json_str(model->page.view->snapshot, "model", "Model"));
}

static void settle_reply(struct model *model)
{
    struct tn_styled *settled = &model->settled;
    tn_styled_markdown(settled, model->reply.data);
    tn_buf_clear(&model->reply);
    if (settled->text.len > MOST_BYTES) {
        struct tn_styled kept = {0};
        tn_styled_slice(&kept, settled, tn_styled_line_end(settled, MOST_BYTES / 2) + 1, SIZE_MAX);
        tn_styled_release(settled);
        *settled = kept;
    }
}

static void model_event(void *page, const char *type, const cJSON *event)
{
    struct model *model = page;
    struct tn_styled *settled = &model->settled;
    const char *text = tn_json_str(event, "text", "");
    if (!tn_equal(type, "model_text"))
        return;
    model->changed = true;
    if (!tn_field_is(event, "kind", "text") || model->reply.len > MOST_BYTES)
        settle_reply(model);
    if (tn_field_is(event, "kind", "reasoning")) {
        tn_styled_puts(settled, TN_ROLE_COMMENT, text);
        return;
    }
    tn_styled_end_line(settled);
    if (tn_field_is(event, "kind", "start"))
        tn_styled_printf(settled, TN_ROLE_HEADING, "%s── %s %s\n", settled->text.len ? "\n" : "",
                         tn_json_str(event, "stage", ""), text);
    else if (tn_field_is(event, "kind", "tool"))
        tn_styled_printf(settled, TN_ROLE_ACCENT, "→ %s\n", text);
    else
        tn_buf_puts(&model->reply, text);
}

const struct tn_page_ops tn_model_page = {
    .size = sizeof(struct model),
    .init = model_init,
    .release = model_release,
    .panes = model_panes,
    .draw = model_draw,
    .event = model_event,
};
