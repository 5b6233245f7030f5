/* Any text can be coloured, compared and paged, and no control character reaches a cell. */
#include "base/utf8.h"
#include "widgets/diff.h"
#include "widgets/pager.h"
#include "widgets/syntax.h"

#include <locale.h>

static void page_take(struct tn_styled *text, int width)
{
    struct tn_pager pager = {.wrap = width % 2, .has_cursor = width % 3, .gutter = width % 4};
    struct tn_canvas canvas = {0};
    tn_pager_set_take(&pager, text);
    tn_pager_find(&pager, "e");
    for (int step = 0; step < 3; step++) {
        tn_canvas_reset(&canvas, width, 8);
        tn_pager_draw(&pager, &canvas, (struct tn_rect){0, 0, width, 8}, "title", true);
        for (int i = 0; i < width * 8; i++) {
            uint32_t character = canvas.cells[i].character;
            TN_ASSERT(character == 0 ? i % width > 0 : !tn_utf8_is_control(character));
        }
        tn_pager_move(&pager, step == 1 ? -3 : 9);
    }
    tn_canvas_release(&canvas);
    tn_pager_release(&pager);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char *const formats[] = {"python", "markdown", "json"};
    setlocale(LC_CTYPE, "C.UTF-8");
    char *text = tn_strndup((const char *)data, size);
    char *half = tn_strndup(text, strlen(text) / 2);
    int width = 1 + (int)(size % 60);
    struct tn_styled styled = {0};
    for (size_t i = 0; i < TN_COUNT(formats); i++) {
        tn_styled_format(&styled, formats[i], text);
        page_take(&styled, width);
    }
    tn_styled_test_output(&styled, text);
    page_take(&styled, width);
    tn_styled_diff(&styled, half, text + strlen(half), (struct tn_diff_look){true, 1, width});
    page_take(&styled, width);
    free(half);
    free(text);
    return 0;
}
