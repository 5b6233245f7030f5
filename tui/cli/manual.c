#include "cli/manual.h"

#include "action.h"
#include "base/text.h"
#include "base/utf8.h"
#include "cli/help.h"
#include "config/keys.h"

struct page {
    struct tn_buf *out;
    bool roff;
    bool in_list;
};

static const char *const EXIT_CODES[][2] = {
    {"0", "Done."},
    {"1", "Done, but there is no passing suite, `--fail-under` was missed, or a finding is live."},
    {"2", "Bad usage or input."},
    {"3", "The environment failed: an interpreter, an import, the model service, the disk."},
    {"130", "Interrupted. The work can be resumed."},
};

static const char *const VARIABLES[][2] = {
    {"OPENAI_API_KEY, ANTHROPIC_API_KEY, DEEPSEEK_API_KEY",
     "Read once a model is named, each only for its own service's address."},
    {"XAMT_PADDLE_PY, XAMT_MINDSPORE_PY, XAMT_CHAINER_PY, XAMT_MXNET_PY",
     "A library's interpreter, as `--lib-python` gives it."},
    {"TENON_ENV_DIR",
     "Where `tenon env` keeps environments, instead of `$XDG_CACHE_HOME/tenon/envs`."},
    {"TENON_TRACE", "A file to which each request to a worker is appended, as a line of JSON. It "
                    "shows every case that the search tries."},
    {"VISUAL, EDITOR", "The editor that the workbench opens."},
    {"NO_COLOR", "Turns colour off."},
};

static const char *const SETTINGS_PROSE[] = {
    "Either file's name may end with `.yml`. A flag wins over the environment, that over "
    "`tenon.yaml` in the project's root, and that over "
    "your own file, `$XDG_CONFIG_HOME/tenon/config.yaml`. `tenon config list` shows each value and "
    "where it came from; `tenon config set` changes one and keeps the file's comments.",
    "The project's root is `--project-root`, else the nearest folder above the target that holds "
    "`tenon.yaml`, `pyproject.toml`, `setup.py`, `setup.cfg`, `pytest.ini`, `tox.ini` or `.git`, "
    "else the working folder.",
    "Both files are YAML. `run.epoch` may be written so, or as `epoch` indented under `run`. "
    "Letter case, and `-` for `_`, make no difference. A relative path starts from the file's "
    "folder. An unknown key or a bad value is an error that names the line.",
    "A guarded setting can run a command, weaken the sandbox or direct your key. In a project's "
    "file it is held back until you have run `tenon config trust` there, and again whenever one "
    "changes. `api.api_key` may stand only in your own file, which must have mode 0600; "
    "`tenon config set api.api_key -` reads it from stdin.",
};

static void put_roff(struct tn_buf *out, const char *text)
{
    bool bold = false;
    tn_buf_puts(out, "\\&");
    for (const char *end = text + strlen(text); text < end;) {
        uint32_t c;
        text += tn_utf8_decode(text, (size_t)(end - text), &c);
        if (c == '`') {
            bold = !bold;
            tn_buf_puts(out, bold ? "\\fB" : "\\fR");
        } else if (c == '\n') {
            tn_buf_puts(out, "\n.br\n\\&");
        } else if (c == '-' || c == '\\') {
            tn_buf_puts(out, c == '-' ? "\\-" : "\\e");
        } else if (c == '|') { /* a long list of choices may break here */
            tn_buf_puts(out, "|\\:");
        } else if (c >= 0x80) {
            tn_buf_printf(out, "\\[u%04X]", c);
        } else {
            tn_buf_putc(out, (char)c);
        }
    }
}

static void put_markdown(struct page *page, const char *text)
{
    bool code = false;
    for (; *text; text++) {
        code ^= *text == '`';
        if ((*text == '|' && page->in_list) || (!code && strchr("<*", *text)))
            tn_buf_putc(page->out, '\\');
        tn_buf_putc(page->out, *text);
    }
}

static void put_text(struct page *page, const char *text)
{
    if (page->roff)
        put_roff(page->out, text);
    else
        put_markdown(page, text);
}

static void block(struct page *page, const char *roff, const char *markdown, const char *text)
{
    page->in_list = false;
    tn_buf_puts(page->out, page->roff ? roff : markdown);
    put_text(page, text);
    tn_buf_putc(page->out, '\n');
}

static void section(struct page *page, const char *man_title, const char *title)
{
    block(page, ".SH ", "\n## ", page->roff ? man_title : title);
}

static void paragraph(struct page *page, const char *text)
{
    block(page, ".PP\n", "\n", text);
}

/* `kind` heads the first column in Markdown. */
static void entry(struct page *page, const char *kind, const char *term, const char *text)
{
    if (!page->roff && !page->in_list)
        tn_buf_printf(page->out, "\n| %s | Meaning |\n|---|---|\n", kind);
    page->in_list = true;
    tn_buf_puts(page->out, page->roff ? ".TP\n\\fB" : "| ");
    char *marked = page->roff ? tn_strdup(term) : tn_format("`%s`", term);
    put_text(page, marked);
    free(marked);
    tn_buf_puts(page->out, page->roff ? "\\fR\n" : " | ");
    put_text(page, text);
    tn_buf_puts(page->out, page->roff ? "\n" : " |\n");
}

static void begin(struct page *page, const char *name, int number, const char *title,
                  const char *tagline)
{
    if (page->roff)
        tn_buf_printf(page->out, ".TH %s %d \"\" \"tenon %s\"\n.nh\n.ad l\n.SH NAME\n%s \\- %s\n",
                      name, number, PACKAGE_VERSION, name, tagline);
    else
        tn_buf_printf(page->out,
                      "# %s\n\n<!-- `make docs` writes this page from the program's tables. -->\n",
                      title);
}

static void option_entry(struct page *page, const struct tn_option *option)
{
    char *synopsis = tn_option_synopsis(option);
    char *explanation = tn_option_explanation(option);
    entry(page, "Option", synopsis, explanation);
    free(explanation);
    free(synopsis);
}

static void put_command(struct page *page, const struct tn_cli_command *command)
{
    char *usage =
        tn_format("tenon %s %s", command->name, command->operands ? command->operands : "");
    block(page, ".SS ", "\n### ", tn_trim(usage));
    free(usage);
    char *summary = tn_sentence(command->summary);
    paragraph(page, summary);
    free(summary);
    if (command->description)
        paragraph(page, command->description);
    const struct tn_option *option;
    for (size_t i = 0; (option = tn_cli_option_at(command, i)); i++)
        option_entry(page, option);
}

static void put_keys(struct page *page)
{
    section(page, "KEYS", "Keys");
    for (const struct tn_scope_info *scope = tn_scopes; scope->name; scope++) {
        block(page, ".SS ", "\n### ", scope->title);
        for (const struct tn_action_info *action = tn_actions;
             action < tn_actions + TN_ACTION_COUNT; action++) {
            if (!tn_equal(action->scope, scope->name))
                continue;
            char *term =
                tn_format("%s%s:%s", action->keys, *action->keys ? "  " : "", action->name);
            entry(page, "Keys and name", term, action->help);
            free(term);
        }
    }
}

void tn_manual_put_commands(struct tn_buf *out, enum tn_manual_format format)
{
    struct page page = {out, format == TN_MANUAL_ROFF};
    begin(&page, "tenon", 1, "Commands", TN_TAGLINE);
    section(&page, "SYNOPSIS", "Usage");
    paragraph(&page, "`tenon [COMMAND] [OPTIONS]`");
    paragraph(&page, "With no command, tenon opens the workbench's home screen. Every command "
                     "takes these options:");
    for (const struct tn_option *option = tn_global_options; option->name; option++)
        option_entry(&page, option);

    section(&page, "COMMANDS", "Commands");
    const struct tn_cli_command *command;
    for (size_t i = 0; (command = tn_cli_command_at(i)); i++)
        if (!command->hidden)
            put_command(&page, command);
    if (page.roff)
        put_keys(&page);

    section(&page, "EXIT STATUS", "Exit codes");
    for (size_t i = 0; i < TN_COUNT(EXIT_CODES); i++)
        entry(&page, "Code", EXIT_CODES[i][0], EXIT_CODES[i][1]);
    section(&page, "ENVIRONMENT", "Environment");
    for (const struct tn_key *key = tn_keys; key->name; key++) {
        char *text = tn_format("Sets `%s`.", key->name);
        if (key->variable)
            entry(&page, "Variable", key->variable, text);
        free(text);
    }
    for (size_t i = 0; i < TN_COUNT(VARIABLES); i++)
        entry(&page, "Variable", VARIABLES[i][0], VARIABLES[i][1]);
    if (page.roff)
        tn_buf_puts(out, ".SH SEE ALSO\n.BR tenon.yaml (5)\n");
}

static void put_setting(struct page *page, const struct tn_key *key)
{
    struct tn_buf text = {0};
    tn_buf_puts(&text, key->help);
    if (key->choices)
        tn_buf_printf(&text, " One of `%s`.", key->choices);
    if (key->type == TN_KEY_LIST)
        tn_buf_puts(&text, " A list.");
    if (key->fallback)
        tn_buf_printf(&text, " Default: `%s`.", key->fallback);
    if (key->variable)
        tn_buf_printf(&text, " Variable: `%s`.", key->variable);
    if (key->guard == TN_KEY_GUARDED)
        tn_buf_puts(&text, " Guarded.");
    if (key->guard == TN_KEY_CONFINED)
        tn_buf_puts(&text, " Guarded if it leads out of the project.");
    entry(page, "Setting", key->name, text.data);
    tn_buf_release(&text);
}

void tn_manual_put_settings(struct tn_buf *out, enum tn_manual_format format)
{
    struct page page = {out, format == TN_MANUAL_ROFF};
    begin(&page, "tenon.yaml", 5, "Settings", "the settings of tenon");
    section(&page, "DESCRIPTION", "Files and order");
    for (size_t i = 0; i < TN_COUNT(SETTINGS_PROSE); i++)
        paragraph(&page, SETTINGS_PROSE[i]);
    section(&page, "SETTINGS", "Every setting");
    for (const struct tn_key *key = tn_keys; key->name; key++)
        put_setting(&page, key);
    if (page.roff)
        tn_buf_puts(out, ".SH SEE ALSO\n.BR tenon (1)\n");
}
