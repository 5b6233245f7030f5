#include "target/pytest_settings.h"

#include "base/fs.h"
#include "base/path.h"
#include "base/text.h"

#include <ctype.h>

enum { MAX_SETTINGS_BYTES = 4 << 20 };

/* In the order in which pytest tries them. */
static const struct source {
    const char *name;
    const char *section;
    bool counts_when_empty;
} SOURCES[] = {
    {"pytest.toml", "[pytest]", true},
    {".pytest.toml", "[pytest]", true},
    {"pytest.ini", "[pytest]", true},
    {".pytest.ini", "[pytest]", true},
    {"pyproject.toml", "[tool.pytest.ini_options]", false},
    {"pyproject.toml", "[tool.pytest]", false},
    {"tox.ini", "[pytest]", false},
    {"setup.cfg", "[tool:pytest]", false},
};

/* Options that fail a passing run, cut it short, spread it over processes, collect other things
 * or write reports. A name stands for all that begin with it. */
static const struct dropped_option {
    const char *name;
    bool takes_value;
} DROPPED[] = {
    {"--cov-branch", false},
    {"--cov-append", false},
    {"--cov-reset", false},
    {"--cov", true},
    {"--no-cov", false},
    {"-x", false},
    {"--exitfirst", false},
    {"--maxfail", true},
    {"--max-warnings", true},
    {"-n", true},
    {"--numprocesses", true},
    {"--maxprocesses", true},
    {"--dist", true},
    {"--forked", false},
    {"--pdb", false},
    {"--lf", false},
    {"--last-failed", false},
    {"--ff", false},
    {"--sw", false},
    {"--stepwise", false},
    {"--doctest-modules", false},
    {"--doctest-glob", true},
    {"--junit", true},
    {"--html", true},
    {"--basetemp", true},
    {"--log-file", true},
    {"--reruns", true},
    {"--randomly", true},
    {"--random-order", true},
    {"--testmon", false},
    {"--flake8", false},
    {"--mypy", false},
    {"--pylint", false},
    {"--black", false},
    {"--isort", false},
    {"--ruff", false},
    {"--pyargs", false},
};

/* Options whose next word is their value, and not a path to collect. */
static bool value_follows(const char *word)
{
    static const char *const FLAGS[] = {"-v",           "-q",        "-s",        "-l",
                                        "-r",           "--strict",  "--verbose", "--quiet",
                                        "--showlocals", "--disable-"};
    for (size_t i = 0; i < TN_COUNT(FLAGS); i++)
        if (tn_starts_with(word, FLAGS[i]) && !tn_equal(word, "-r"))
            return false;
    return word[0] == '-' && !strchr(word, '=') && (word[1] == '-' || strlen(word) == 2);
}

static void keep_harmless_options(const struct tn_strvec *words, struct tn_strvec *out)
{
    for (size_t i = 0; i < words->len; i++) {
        const char *word = words->items[i];
        const struct dropped_option *dropped = NULL;
        for (size_t k = 0; k < TN_COUNT(DROPPED) && !dropped; k++)
            dropped = tn_starts_with(word, DROPPED[k].name) ? &DROPPED[k] : NULL;
        bool has_value = i + 1 < words->len && words->items[i + 1][0] != '-' && value_follows(word);
        if (!dropped && word[0] == '-') {
            tn_strvec_push(out, word);
            if (has_value)
                tn_strvec_push(out, words->items[i + 1]);
        }
        i += has_value && (!dropped || dropped->takes_value);
    }
}

static void split_as_shell(const char *text, struct tn_strvec *words)
{
    while (*(text = tn_skip_space(text))) {
        struct tn_buf word = {0};
        for (char quote = 0; *text && (quote || !isspace((unsigned char)*text)); text++) {
            if (*text == quote)
                quote = 0;
            else if (!quote && (*text == '"' || *text == '\''))
                quote = *text;
            else
                tn_buf_putc(&word, *text);
        }
        tn_strvec_push_take(words, tn_buf_detach(&word));
    }
}

static char *read_toml_string(const char **cursor)
{
    const char *at = *cursor;
    char quote[4] = {at[0], at[0], at[0], '\0'};
    if (!tn_starts_with(at, quote))
        quote[1] = '\0';
    struct tn_buf text = {0};
    for (at += strlen(quote); *at && !tn_starts_with(at, quote); at++) {
        bool escaped = *at == '\\' && quote[0] == '"' && at[1];
        at += escaped;
        tn_buf_putc(&text, escaped && (*at == 'n' || *at == 't') ? ' ' : *at);
    }
    *cursor = *at ? at + strlen(quote) : at;
    return tn_buf_detach(&text);
}

static void read_toml_value(const char *at, struct tn_strvec *words)
{
    if (*at == '"' || *at == '\'') {
        char *text = read_toml_string(&at);
        split_as_shell(text, words);
        free(text);
        return;
    }
    for (bool in_array = *at == '['; in_array && *at && *at != ']';) {
        if (*at == '"' || *at == '\'')
            tn_strvec_push_take(words, read_toml_string(&at));
        else
            at += *at == '#' ? strcspn(at, "\n") : 1;
    }
}

static void read_ini_value(const char *at, struct tn_strvec *words)
{
    struct tn_span line;
    for (bool first = true; tn_next_line(&at, &line); first = false) {
        char *text = tn_strndup(line.data, line.len);
        char lead = *tn_skip_space(text);
        bool is_comment = lead == '#' || lead == ';' || lead == '\0';
        bool goes_on = first || is_comment || isspace((unsigned char)*text);
        if (goes_on && !is_comment)
            split_as_shell(text, words);
        free(text);
        if (!goes_on)
            break;
    }
}

static void read_key(const char *section, const char *key, bool toml, struct tn_strvec *words)
{
    struct tn_span line;
    while (tn_next_line(&section, &line) && line.data[0] != '[') {
        const char *at = tn_after_prefix(line.data + (toml ? strspn(line.data, " \t") : 0), key);
        at = at ? at + strspn(at, " \t") : "";
        if (*at == '=' || *at == ':') {
            (toml ? read_toml_value : read_ini_value)(at + 1 + strspn(at + 1, " \t"), words);
            return;
        }
    }
}

static const char *find_section(const char *text, const char *heading)
{
    struct tn_span line;
    while (tn_next_line(&text, &line))
        if (tn_starts_with(line.data + strspn(line.data, " \t"), heading))
            return text;
    return NULL;
}

bool tn_pytest_settings_parse(struct tn_pytest_settings *out, const char *name, const char *text)
{
    for (const struct source *source = SOURCES; source < SOURCES + TN_COUNT(SOURCES); source++) {
        if (!tn_equal(source->name, name))
            continue;
        const char *section = find_section(text, source->section);
        if (!section && source->counts_when_empty)
            return true;
        if (!section)
            continue;
        bool toml = tn_ends_with(name, ".toml");
        struct tn_strvec options = {0};
        read_key(section, "python_files", toml, &out->python_files);
        read_key(section, "testpaths", toml, &out->testpaths);
        read_key(section, "pythonpath", toml, &out->pythonpath);
        read_key(section, "addopts", toml, &options);
        keep_harmless_options(&options, &out->addopts);
        tn_strvec_release(&options);
        return true;
    }
    return false;
}

void tn_pytest_settings_load(struct tn_pytest_settings *out, const char *project_root)
{
    for (size_t i = 0; i < TN_COUNT(SOURCES) && !out->file; i++) {
        char *path = tn_path_join(project_root, SOURCES[i].name);
        char *text = NULL;
        struct tn_err ignored;
        if (tn_fs_read_text(path, MAX_SETTINGS_BYTES, &text, &ignored) == TN_OK &&
            tn_pytest_settings_parse(out, SOURCES[i].name, text))
            out->file = tn_strdup(path);
        free(text);
        free(path);
    }
}

void tn_pytest_settings_release(struct tn_pytest_settings *settings)
{
    free(settings->file);
    tn_strvec_release(&settings->python_files);
    tn_strvec_release(&settings->testpaths);
    tn_strvec_release(&settings->pythonpath);
    tn_strvec_release(&settings->addopts);
    *settings = (struct tn_pytest_settings){0};
}
