#include "widgets/input.h"

#include "base/utf8.h"
#include "widgets/key.h"

#include <string.h>

static void insert_character(struct tn_input *input, uint32_t character)
{
    char *tail = tn_strdup(tn_buf_str(&input->text) + input->cursor);
    tn_buf_truncate(&input->text, input->cursor);
    tn_utf8_encode(&input->text, tn_press_is_text(character) ? character : ' ');
    input->cursor = input->text.len;
    tn_buf_puts(&input->text, tail);
    free(tail);
}

void tn_input_insert(struct tn_input *input, const char *text)
{
    for (size_t at = 0, len = text ? strlen(text) : 0; at < len;) {
        uint32_t character;
        at += tn_utf8_decode(text + at, len - at, &character);
        insert_character(input, character);
    }
}

static void erase(struct tn_input *input, size_t start, size_t end)
{
    if (start < end) {
        memmove(input->text.data + start, input->text.data + end, input->text.len - end);
        tn_buf_truncate(&input->text, input->text.len - (end - start));
    }
    input->cursor = start;
}

static size_t before_cursor(const struct tn_input *input)
{
    return input->cursor ? tn_utf8_clip(input->text.data, input->text.len, input->cursor - 1) : 0;
}

static size_t after_cursor(const struct tn_input *input)
{
    uint32_t character;
    size_t left = input->text.len - input->cursor;
    return input->cursor +
           (left ? tn_utf8_decode(input->text.data + input->cursor, left, &character) : 0);
}

static size_t word_start(const struct tn_input *input)
{
    size_t at = input->cursor;
    while (at > 0 && input->text.data[at - 1] == ' ')
        at--;
    while (at > 0 && input->text.data[at - 1] != ' ')
        at--;
    return at;
}

bool tn_input_press(struct tn_input *input, uint32_t key)
{
    if (key == TN_PRESS_LEFT || key == TN_CTRL('B'))
        input->cursor = before_cursor(input);
    else if (key == TN_PRESS_RIGHT || key == TN_CTRL('F'))
        input->cursor = after_cursor(input);
    else if (key == TN_PRESS_HOME || key == TN_CTRL('A'))
        input->cursor = 0;
    else if (key == TN_PRESS_END || key == TN_CTRL('E'))
        input->cursor = input->text.len;
    else if (key == TN_PRESS_BACKSPACE || key == TN_CTRL('H'))
        erase(input, before_cursor(input), input->cursor);
    else if (key == TN_PRESS_DELETE || key == TN_CTRL('D'))
        erase(input, input->cursor, after_cursor(input));
    else if (key == TN_CTRL('W'))
        erase(input, word_start(input), input->cursor);
    else if (key == TN_CTRL('U'))
        erase(input, 0, input->cursor);
    else if (key == TN_CTRL('K'))
        erase(input, input->cursor, input->text.len);
    else if (tn_press_is_text(key))
        insert_character(input, key);
    else
        return false;
    return true;
}

/* Lays the text out from a row that may lie above rect, and returns the cursor's row. Draws
 * nothing without a canvas. */
static int lay_out(const struct tn_input *input, struct tn_canvas *canvas, struct tn_rect rect,
                   int row)
{
    int cursor_row = 0;
    for (size_t at = 0, len, column = 0; at <= input->text.len; at += len) {
        uint32_t character = ' ';
        size_t left = input->text.len - at;
        len = left ? tn_utf8_decode(input->text.data + at, left, &character) : 1;
        size_t width = (size_t)tn_char_width(character);
        if (column + width > (size_t)rect.width) {
            column = 0;
            row++;
        }
        if (at == input->cursor)
            cursor_row = row;
        if (canvas && row >= 0 && row < rect.height) {
            tn_draw_char(canvas, rect.x + (int)column, rect.y + row, character, TN_ROLE_TEXT);
            if (at == input->cursor) {
                canvas->cursor_x = rect.x + (int)column;
                canvas->cursor_y = rect.y + row;
            }
        }
        column += width;
    }
    return cursor_row;
}

void tn_input_draw(const struct tn_input *input, struct tn_canvas *canvas, struct tn_rect rect)
{
    if (rect.width < 2)
        return;
    int cursor_row = lay_out(input, NULL, rect, 0);
    lay_out(input, canvas, rect, TN_MIN(0, rect.height - 1 - cursor_row));
}

void tn_input_release(struct tn_input *input)
{
    tn_buf_release(&input->text);
    input->cursor = 0;
}
