#include "exec/sandbox/template.h"

#include "base/path.h"
#include "base/quote.h"
#include "base/text.h"

#include <ctype.h>

enum { PLACEHOLDERS = 4, MAX_NESTING = 32 };

static const char *const NAMES[PLACEHOLDERS] = {"target", "target_slug", "project_root",
                                                "test_file_path"};

struct placeholder {
    size_t len; /* 0 where there is none */
    const char *name;
    const char *value;
};

/* A placeholder is a word in braces. Other braces, ${NAME} among them, are left alone. */
static tn_rc read_placeholder(const char *template, const char *at,
                              const struct tn_template_values *values, struct placeholder *out,
                              struct tn_err *err)
{
    *out = (struct placeholder){0};
    if (*at != '{' || !isalpha((unsigned char)at[1]) || (at > template && at[-1] == '$'))
        return TN_OK;
    size_t len = 1;
    while (isalnum((unsigned char)at[len]) || at[len] == '_')
        len++;
    if (at[len] != '}')
        return TN_OK;

    const char *const texts[PLACEHOLDERS] = {values->target, values->target_slug,
                                             values->project_root, values->test_file_path};
    char *typed = tn_strndup(at + 1, len - 1);
    struct tn_suggestion suggestion = {.typed = typed};
    for (size_t i = 0; i < PLACEHOLDERS; i++) {
        tn_suggestion_offer(&suggestion, NAMES[i]);
        if (tn_equal_fold(typed, NAMES[i]))
            *out = (struct placeholder){len + 1, NAMES[i], texts[i]};
    }
    tn_rc rc = TN_OK;
    if (!out->name) {
        rc = tn_fail(err, TN_EINPUT, "unknown placeholder {%s} in \"%s\"", typed, template);
        if (suggestion.best)
            tn_err_hint(err, "did you mean {%s}?", suggestion.best);
        else
            tn_err_hint(err, "use {target}, {target_slug}, {project_root} or {test_file_path}");
    } else if (!out->value) {
        rc = tn_fail(err, TN_EINPUT, "{%s} has no value in \"%s\"", typed, template);
    }
    free(typed);
    return rc;
}

tn_rc tn_template_path(const char *template, const struct tn_template_values *values, char **out,
                       struct tn_err *err)
{
    struct tn_buf path = {0};
    tn_rc rc = TN_OK;
    for (const char *at = template; rc == TN_OK && *at;) {
        struct placeholder found;
        rc = read_placeholder(template, at, values, &found, err);
        if (found.value)
            tn_buf_puts(&path, found.value);
        else
            tn_buf_putc(&path, *at);
        at += TN_MAX(found.len, (size_t)1);
    }
    if (rc == TN_OK)
        *out = tn_buf_detach(&path);
    tn_buf_release(&path);
    return rc;
}

/* What the shell is inside of, innermost last: a quote, a backquote or a parenthesis. */
struct shell_nesting {
    char open[MAX_NESTING + 1];
    size_t depth;
};

/* Follows the text at `at`, and returns how many characters belong together. */
static size_t follow_shell(struct shell_nesting *nesting, const char *at)
{
    char inside = nesting->open[nesting->depth];
    if (inside != '\'' && at[0] == '\\' && at[1])
        return 2;
    if (inside && at[0] == (inside == '(' ? ')' : inside)) {
        nesting->depth--;
        return 1;
    }
    size_t len = inside != '\'' && at[0] == '$' && at[1] == '(' ? 2 : 1;
    bool opens = len == 2 || (inside != '\'' && strchr(inside == '"' ? "`" : "'\"`(", at[0]));
    if (opens && nesting->depth < MAX_NESTING)
        nesting->open[++nesting->depth] = at[len - 1];
    return len;
}

/* Values never stand in the command, only references to variables. The shell does not read what a
 * variable holds as code, so a misjudged quote could split a word but not run anything. */
tn_rc tn_template_command(const char *template, const struct tn_template_values *values, char **out,
                          struct tn_err *err)
{
    struct tn_buf script = {0};
    struct tn_buf command = {0};
    struct tn_strvec assigned = {0};
    struct shell_nesting nesting = {0};
    tn_rc rc = TN_OK;
    for (const char *at = template; *at;) {
        struct placeholder found;
        if ((rc = read_placeholder(template, at, values, &found, err)) != TN_OK)
            break;
        if (!found.len) {
            size_t len = follow_shell(&nesting, at);
            tn_buf_add(&command, at, len);
            at += len;
            continue;
        }
        if (tn_strvec_push_unique(&assigned, found.name)) {
            tn_buf_printf(&script, "tenon_%s=", found.name);
            tn_quote_shell(&script, found.value);
            tn_buf_putc(&script, '\n');
        }
        char inside = nesting.open[nesting.depth];
        const char *before = inside == '\'' ? "'\"" : inside == '"' ? "" : "\"";
        const char *after = inside == '\'' ? "\"'" : before;
        tn_buf_printf(&command, "%s${tenon_%s}%s", before, found.name, after);
        at += found.len;
    }
    tn_buf_puts(&script, tn_buf_str(&command));
    if (rc == TN_OK)
        *out = tn_buf_detach(&script);
    tn_strvec_release(&assigned);
    tn_buf_release(&command);
    tn_buf_release(&script);
    return rc;
}

static tn_rc push_shell_argv(const struct tn_config *config, const char *key,
                             const struct tn_template_values *values, struct tn_strvec *argv,
                             struct tn_err *err)
{
    const char *template = tn_config_str(config, key);
    if (tn_is_empty(template))
        return TN_OK;
    char *script;
    if (tn_template_command(template, values, &script, err) != TN_OK)
        return tn_err_wrap(err, "%s", key);
    tn_strvec_push_all(argv, "/bin/sh", "-c", NULL);
    tn_strvec_push_take(argv, script);
    return TN_OK;
}

tn_rc tn_template_run_setup(const struct tn_config *config, const char *python,
                            const struct tn_template_values *values, tn_output_fn *on_output,
                            void *context, struct tn_host *host, struct tn_err *err)
{
    static const char *const keys[] = {"commands.compile", "commands.install"};
    struct tn_strvec env = {0};
    char *bin = tn_path_parent(python);
    tn_strvec_pushf(&env, "PATH=%s:%s", bin, getenv("PATH") ? getenv("PATH") : "/usr/bin:/bin");
    free(bin);

    tn_rc rc = TN_OK;
    for (size_t i = 0; rc == TN_OK && i < TN_COUNT(keys); i++) {
        struct tn_strvec argv = {0};
        rc = push_shell_argv(config, keys[i], values, &argv, err);
        if (argv.len > 0) {
            tn_host_inform(host, "running %s: %s", keys[i], tn_config_str(config, keys[i]));
            struct tn_program program = {argv.items, tn_config_project_root(config), &env,
                                         .on_output = on_output, .context = context};
            rc = tn_program_check(&program, host, err);
            if (rc == TN_EENV)
                tn_err_wrap(err, "%s failed", keys[i]);
        }
        tn_strvec_release(&argv);
    }
    tn_strvec_release(&env);
    return rc;
}

tn_rc tn_template_test_argv(const struct tn_config *config, const struct tn_template_values *values,
                            struct tn_strvec *argv, struct tn_err *err)
{
    return push_shell_argv(config, "commands.run_test", values, argv, err);
}
