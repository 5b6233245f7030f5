#define NCURSES_NOMACROS
#include "terminal.h"

#include "base/fs.h"
#include "base/text.h"
#include "base/utf8.h"
#include "widgets/key.h"

#include <curses.h>
#include <langinfo.h>
#include <locale.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

enum {
    ESCAPE_DELAY_MS = 25,
    WHEEL_ROWS = 3,
    MAX_PASTE_BYTES = 16 << 10,
    /* Past the codes that curses gives to the keys that terminfo adds. */
    CODE_PASTE_START = KEY_MAX + 1000,
    CODE_PASTE_END,
    CODE_PROBE_DRAWN,
    CODE_PROBE_IDLE,
};

#define PASTE_ON "\033[?2004h"
#define PASTE_OFF "\033[?2004l"
#define MOUSE_OFF "\033[?1006;1000l"

static struct {
    SCREEN *screen;
    volatile sig_atomic_t in_use;
    struct termios shell_modes;
    struct tn_buf farewell; /* what a crash sends to restore the terminal */
    struct tn_theme theme;
    struct pen {
        bool made;
        attr_t attributes;
        int pair;
    } pens[TN_ROLE_COUNT][TN_ROLE_COUNT];
    bool mouse, pasting;
    struct tn_buf paste;
} terminal;

static void send_text(const char *text)
{
    tn_fs_write_all(STDOUT_FILENO, text, strlen(text));
}

static void restore_and_die(int signal_number)
{
    if (terminal.in_use) {
        tn_fs_write_all(STDOUT_FILENO, terminal.farewell.data, terminal.farewell.len);
        tcsetattr(STDIN_FILENO, TCSANOW, &terminal.shell_modes);
    }
    raise(signal_number);
}

static void prepare_for_crashes(void)
{
    static const char *const capabilities[] = {"sgr0", "cnorm", "rmkx", "rmcup"};
    static const int signals[] = {SIGABRT, SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGQUIT};
    tn_buf_puts(&terminal.farewell, PASTE_OFF MOUSE_OFF);
    for (size_t i = 0; i < TN_COUNT(capabilities); i++) {
        const char *sequence = tigetstr(capabilities[i]);
        if (sequence && (intptr_t)sequence != -1)
            tn_buf_add(&terminal.farewell, sequence, strcspn(sequence, "$"));
    }
    struct sigaction action = {.sa_handler = restore_and_die, .sa_flags = SA_RESETHAND};
    for (size_t i = 0; i < TN_COUNT(signals); i++)
        sigaction(signals[i], &action, NULL);
}

/* Terminals send these whatever their terminfo entry says. */
static void define_keys(void)
{
    static const struct {
        const char *sequence;
        int code;
    } keys[] = {
        {"\033[A", KEY_UP},
        {"\033[B", KEY_DOWN},
        {"\033[C", KEY_RIGHT},
        {"\033[D", KEY_LEFT},
        {"\033[H", KEY_HOME},
        {"\033[F", KEY_END},
        {"\033[1~", KEY_HOME},
        {"\033[4~", KEY_END},
        {"\033[Z", KEY_BTAB},
        {"\033[200~", CODE_PASTE_START},
        {"\033[201~", CODE_PASTE_END},
        {"\033[990~", CODE_PROBE_DRAWN},
        {"\033[991~", CODE_PROBE_IDLE},
    };
    for (size_t i = 0; i < TN_COUNT(keys); i++)
        if (key_defined(keys[i].sequence) == 0)
            define_key(keys[i].sequence, keys[i].code);
}

tn_rc tn_terminal_open(struct tn_err *err)
{
    setlocale(LC_CTYPE, "");
    tcgetattr(STDIN_FILENO, &terminal.shell_modes);
    terminal.screen = newterm(NULL, stdout, stdin);
    if (!terminal.screen) {
        const char *name = getenv("TERM");
        tn_fail(err, TN_EENV, "the terminal type '%s' is not known here", name ? name : "");
        return tn_err_hint(err, "try TERM=xterm-256color, or --headless");
    }
    prepare_for_crashes();
    terminal.in_use = true;
    raw();
    noecho();
    nonl();
    keypad(stdscr, true);
    nodelay(stdscr, true);
    typeahead(-1);
    mouseinterval(0);
    if (!getenv("ESCDELAY"))
        set_escdelay(ESCAPE_DELAY_MS);
    if (has_colors()) {
        start_color();
        use_default_colors();
    }
    define_keys();
    send_text(PASTE_ON);
    return TN_OK;
}

void tn_terminal_leave(void)
{
    if (!terminal.in_use)
        return;
    send_text(PASTE_OFF);
    endwin();
    terminal.in_use = false;
}

void tn_terminal_return(void)
{
    terminal.in_use = true;
    reset_prog_mode();
    clearok(curscr, true);
    send_text(PASTE_ON);
}

void tn_terminal_close(void)
{
    tn_terminal_leave();
    delscreen(terminal.screen);
    tn_buf_release(&terminal.farewell);
    tn_buf_release(&terminal.paste);
    memset(&terminal, 0, sizeof terminal);
}

bool tn_terminal_is_utf8(void)
{
    return tn_equal(nl_langinfo(CODESET), "UTF-8");
}

bool tn_terminal_has_colour(void)
{
    return has_colors() && COLORS >= 8;
}

void tn_terminal_use_theme(const struct tn_theme *theme)
{
    terminal.theme = *theme;
    memset(terminal.pens, 0, sizeof terminal.pens);
}

void tn_terminal_use_mouse(bool on)
{
    if (on != terminal.mouse)
        mousemask(on ? BUTTON1_PRESSED | BUTTON4_PRESSED | BUTTON5_PRESSED : 0, NULL);
    terminal.mouse = on;
}

void tn_terminal_measure(int *width, int *height)
{
    struct winsize size;
    if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_row > 0 && size.ws_col > 0 &&
        is_term_resized(size.ws_row, size.ws_col)) {
        resize_term(size.ws_row, size.ws_col);
        clearok(curscr, true);
    }
    *width = COLS;
    *height = LINES;
}

/* Input */

static uint32_t translate_code(wint_t code)
{
    static const struct {
        wint_t code;
        uint32_t key;
    } keys[] = {
        {KEY_UP, TN_PRESS_UP},         {KEY_DOWN, TN_PRESS_DOWN},
        {KEY_LEFT, TN_PRESS_LEFT},     {KEY_RIGHT, TN_PRESS_RIGHT},
        {KEY_HOME, TN_PRESS_HOME},     {KEY_END, TN_PRESS_END},
        {KEY_PPAGE, TN_PRESS_PAGE_UP}, {KEY_NPAGE, TN_PRESS_PAGE_DOWN},
        {KEY_IC, TN_PRESS_INSERT},     {KEY_DC, TN_PRESS_DELETE},
        {KEY_BTAB, TN_PRESS_BACK_TAB}, {KEY_BACKSPACE, TN_PRESS_BACKSPACE},
        {KEY_ENTER, TN_PRESS_ENTER},
    };
    for (size_t i = 0; i < TN_COUNT(keys); i++)
        if (keys[i].code == code)
            return keys[i].key;
    return code >= KEY_F(1) && code <= KEY_F(12) ? TN_PRESS_F1 + code - KEY_F(1) : TN_PRESS_NONE;
}

/* After an Esc: swallows the rest of an unknown key's sequence, whose letters are no commands. */
static bool skip_unknown_sequence(void)
{
    wint_t next;
    int status = wget_wch(stdscr, &next);
    if (status == OK && next == '[') {
        while (wget_wch(stdscr, &next) == OK && next < '@')
            continue;
        return true;
    }
    if (status == OK)
        unget_wch((wchar_t)next);
    else if (status == KEY_CODE_YES)
        ungetch((int)next);
    return false;
}

static bool read_mouse(struct tn_terminal_input *input)
{
    MEVENT event;
    if (getmouse(&event) != OK)
        return false;
    *input = (struct tn_terminal_input){.kind = TN_INPUT_WHEEL, .x = event.x, .y = event.y};
    if (event.bstate & BUTTON1_PRESSED)
        input->kind = TN_INPUT_CLICK;
    input->rows = event.bstate & BUTTON4_PRESSED ? -WHEEL_ROWS : WHEEL_ROWS;
    return event.bstate & (BUTTON1_PRESSED | BUTTON4_PRESSED | BUTTON5_PRESSED);
}

static bool read_code(wint_t code, struct tn_terminal_input *input)
{
    if (code == KEY_MOUSE)
        return read_mouse(input);
    if (code == CODE_PASTE_START) {
        terminal.pasting = true;
        tn_buf_clear(&terminal.paste);
        return false;
    }
    if (code == CODE_PASTE_END) {
        terminal.pasting = false;
        input->kind = TN_INPUT_PASTE;
        input->text = tn_buf_str(&terminal.paste);
        return true;
    }
    if (code == CODE_PROBE_DRAWN || code == CODE_PROBE_IDLE) {
        input->kind = TN_INPUT_PROBE;
        input->until_idle = code == CODE_PROBE_IDLE;
        return true;
    }
    input->key = translate_code(code);
    return input->key != TN_PRESS_NONE && !terminal.pasting;
}

bool tn_terminal_read(struct tn_terminal_input *input)
{
    wint_t code;
    for (int status; (status = wget_wch(stdscr, &code)) != ERR;) {
        *input = (struct tn_terminal_input){.kind = TN_INPUT_KEY};
        if (status == KEY_CODE_YES) {
            if (read_code(code, input))
                return true;
        } else if (terminal.pasting && code != TN_CTRL('C')) {
            if (code != 0 && terminal.paste.len < MAX_PASTE_BYTES)
                tn_utf8_encode(&terminal.paste, code);
        } else if (code != TN_PRESS_ESCAPE || !skip_unknown_sequence()) {
            terminal.pasting = false;
            input->key = code == '\n' ? TN_PRESS_ENTER : code;
            return true;
        }
    }
    return false;
}

/* Output */

static const struct pen *pen_for(tn_style style)
{
    static const attr_t attributes[] = {A_BOLD, A_DIM, A_ITALIC, A_UNDERLINE, A_REVERSE};
    struct pen *pen = &terminal.pens[TN_STYLE_ROLE(style)][TN_STYLE_LAYER(style)];
    if (pen->made)
        return pen;
    struct tn_look look = tn_theme_look(&terminal.theme, style);
    pen->made = true;
    for (size_t i = 0; i < TN_COUNT(attributes); i++)
        if (look.attributes & 1U << i)
            pen->attributes |= attributes[i];
    /* A direct-colour terminal takes numbers past 7 for RGB values. */
    int available = COLORS > 256 ? 8 : COLORS;
    if (tn_terminal_has_colour() && (look.foreground >= 0 || look.background >= 0))
        pen->pair = alloc_pair(tn_colour_reduce(look.foreground, available),
                               tn_colour_reduce(look.background, available));
    pen->pair = TN_MAX(0, pen->pair);
    return pen;
}

void tn_terminal_paint(const struct tn_canvas *canvas, bool from_scratch)
{
    for (int y = 0; y < canvas->height; y++)
        for (int x = 0; x < canvas->width; x++) {
            const struct tn_cell *cell = &canvas->cells[y * canvas->width + x];
            if (cell->character == 0)
                continue;
            wchar_t text[] = {(wchar_t)cell->character, (wchar_t)cell->mark, 0};
            if (cell->character > '~' && wcwidth(text[0]) < 0)
                text[0] = TN_UTF8_REPLACEMENT;
            const struct pen *pen = pen_for(cell->style);
            cchar_t shown;
            setcchar(&shown, text, pen->attributes, (short)pen->pair, NULL);
            mvwadd_wch(stdscr, y, x, &shown);
        }
    if (from_scratch)
        clearok(curscr, true);
    if (canvas->cursor_x >= 0)
        wmove(stdscr, canvas->cursor_y, canvas->cursor_x);
    leaveok(stdscr, canvas->cursor_x < 0);
    curs_set(canvas->cursor_x >= 0);
    wrefresh(stdscr);
}

void tn_terminal_copy(const char *text)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    struct tn_buf sequence = {0};
    tn_buf_puts(&sequence, "\033]52;c;");
    for (size_t at = 0, len = strlen(text); at < len; at += 3) {
        uint32_t group = 0;
        for (size_t i = 0; i < 3; i++)
            group = group << 8 | (at + i < len ? (unsigned char)text[at + i] : 0);
        for (size_t i = 0; i < 4; i++)
            tn_buf_putc(&sequence, at + i <= len ? digits[group >> (18 - 6 * i) & 63] : '=');
    }
    tn_buf_putc(&sequence, '\a');
    send_text(sequence.data);
    tn_buf_release(&sequence);
}

void tn_terminal_answer_probe(void)
{
    send_text("\033[0n");
}
