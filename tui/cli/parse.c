#include "cli/parse.h"

#include "base/path.h"
#include "base/text.h"
#include "config/keys.h"
#include "config/passed.h"
#include "engine/client.h"

#include <ctype.h>

static const int64_t LARGEST_EXACT_NUMBER = INT64_C(1) << 53;

const struct tn_cli_command *tn_cli_find(const char *words)
{
    const struct tn_cli_command *command;
    for (size_t i = 0; (command = tn_cli_command_at(i)); i++)
        if (tn_equal(command->name, words) || tn_equal(command->alias, words))
            return command;
    return NULL;
}

bool tn_cli_in_group(const struct tn_cli_command *command, const char *words)
{
    const char *rest = tn_after_prefix(command->name, words);
    return !*words || (rest && *rest == ' ');
}

static bool is_group(const char *words)
{
    const struct tn_cli_command *command;
    for (size_t i = 0; (command = tn_cli_command_at(i)); i++)
        if (tn_cli_in_group(command, words))
            return true;
    return false;
}

static tn_rc point_to_help(const struct tn_cli *cli, struct tn_err *err)
{
    return tn_err_hint(err, "see `tenon %s%s--help`", cli->words, *cli->words ? " " : "");
}

static tn_rc fail_unknown_command(const struct tn_cli *cli, const char *word, struct tn_err *err)
{
    const char *space = *cli->words ? " " : "";
    struct tn_strvec next_words = {0};
    const struct tn_cli_command *command, *elsewhere = NULL;
    for (size_t i = 0; (command = tn_cli_command_at(i)); i++) {
        if (command->hidden || !tn_cli_in_group(command, cli->words))
            continue;
        const char *next = command->name + strlen(cli->words) + strlen(space);
        tn_strvec_push_take(&next_words, tn_strndup(next, strcspn(next, " ")));
        if (!elsewhere && strchr(next, ' ') && tn_equal(strchr(next, ' ') + 1, word))
            elsewhere = command;
    }
    struct tn_suggestion suggestion = {.typed = word};
    TN_EACH (char *, next, &next_words)
        tn_suggestion_offer(&suggestion, *next);

    tn_fail(err, TN_EINPUT, "there is no command '%s%s%s'", cli->words, space, word);
    if (suggestion.best)
        tn_err_hint(err, "did you mean `tenon %s%s%s`?", cli->words, space, suggestion.best);
    else if (elsewhere)
        tn_err_hint(err, "did you mean `tenon %s`?", elsewhere->name);
    else if (!*cli->words && strpbrk(word, "./"))
        tn_err_hint(err, "did you mean `tenon run %s`?", word);
    else
        point_to_help(cli, err);
    tn_strvec_release(&next_words);
    return TN_EINPUT;
}

static tn_rc take_word(struct tn_cli *cli, const char *word, struct tn_err *err)
{
    char *longer = tn_format("%s%s%s", cli->words, *cli->words ? " " : "", word);
    const struct tn_cli_command *command = tn_cli_find(longer);
    bool names_more = cli->operands.len == 0 && *word && (command || is_group(longer));
    if (names_more) {
        cli->command = command;
        tn_set_string(&cli->words, command ? command->name : longer);
    }
    free(longer);
    if (names_more)
        return TN_OK;
    if (!cli->command || (cli->command->max_operands == 0 && is_group(cli->words)))
        return fail_unknown_command(cli, word, err);
    tn_strvec_push(&cli->operands, word);
    return TN_OK;
}

/* The command's own options, then the global ones. */
static const struct tn_option *visible_option(const struct tn_cli *cli, size_t index)
{
    size_t own = 0;
    while (tn_cli_option_at(cli->command, own))
        own++;
    if (index < own)
        return tn_cli_option_at(cli->command, index);
    return tn_global_options[index - own].name ? &tn_global_options[index - own] : NULL;
}

/* `typed` is "--name" or "-x". */
static tn_rc find_option(const struct tn_cli *cli, const char *typed, const struct tn_option **out,
                         struct tn_err *err)
{
    const char *name = tn_after_prefix(typed, "--");
    struct tn_suggestion suggestion = {.typed = name ? name : typed + 1};
    for (size_t i = 0; (*out = visible_option(cli, i)); i++) {
        if (name ? tn_equal((*out)->name, name) : (*out)->letter == typed[1] && !typed[2])
            return TN_OK;
        tn_suggestion_offer(&suggestion, (*out)->name);
    }
    tn_fail(err, TN_EINPUT, "`tenon%s%s` has no option %s", *cli->words ? " " : "", cli->words,
            typed);
    if (suggestion.best)
        return tn_err_hint(err, "did you mean --%s?", suggestion.best);
    return point_to_help(cli, err);
}

static tn_rc store_setting(struct tn_cli *cli, const struct tn_option *option, const char *value,
                           struct tn_err *err)
{
    const struct tn_key *key = tn_key_find(option->setting);
    TN_ASSERT(key != NULL);
    const char *equals = tn_key_is_family(key) ? strchr(value, '=') : NULL;
    if (tn_key_is_family(key) && (!equals || equals == value || !equals[1]))
        return tn_fail(err, TN_EINPUT, "--%s takes %s, not '%s'", option->name, option->value,
                       value);
    char *checked = NULL;
    if (tn_key_check(key, equals ? equals + 1 : value, ".", &checked, err) != TN_OK)
        return tn_err_wrap(err, "--%s", option->name);
    char *name = equals ? tn_format("%.*s%.*s", (int)strlen(key->name) - 1, key->name,
                                    (int)(equals - value), value)
                        : tn_strdup(key->name);
    const char *earlier = key->type == TN_KEY_LIST ? tn_json_str(cli->settings, name, NULL) : NULL;
    tn_json_set_strf(cli->settings, name, "%s%s%s", earlier ? earlier : "", earlier ? "," : "",
                     checked);
    free(name);
    free(checked);
    return TN_OK;
}

static tn_rc typed_value(const struct tn_option *option, const char *value, cJSON **out,
                         struct tn_err *err)
{
    static const enum tn_key_type CHECKED_AS[] = {
        [TN_OPTION_FLAG] = TN_KEY_BOOL,     [TN_OPTION_TEXT] = TN_KEY_TEXT,
        [TN_OPTION_PATH] = TN_KEY_PATH,     [TN_OPTION_INT] = TN_KEY_INT,
        [TN_OPTION_NUMBER] = TN_KEY_NUMBER, [TN_OPTION_CHOICE] = TN_KEY_CHOICE,
    };
    char *flag = tn_format("--%s", option->name);
    struct tn_key key = {.name = flag, .type = CHECKED_AS[option->type], .choices = option->value};
    char *checked = NULL;
    tn_rc rc = tn_key_check(&key, value, tn_equal(value, "-") ? NULL : ".", &checked, err);
    bool numeric = option->type == TN_OPTION_INT || option->type == TN_OPTION_NUMBER;
    if (rc == TN_OK && numeric && strtod(checked, NULL) >= (double)LARGEST_EXACT_NUMBER)
        rc =
            tn_fail(err, TN_EINPUT, "%s must be below %lld", flag, (long long)LARGEST_EXACT_NUMBER);
    if (rc == TN_OK && option->type == TN_OPTION_FLAG)
        *out = cJSON_CreateTrue();
    else if (rc == TN_OK && numeric)
        *out = cJSON_CreateNumber(strtod(checked, NULL));
    else if (rc == TN_OK)
        *out = cJSON_CreateString(option->type == TN_OPTION_TEXT ? value : checked);
    free(checked);
    free(flag);
    return rc;
}

/* --set KEY=VALUE. A secret is refused, since anyone on the machine can read a command line. */
static tn_rc store_any_setting(struct tn_cli *cli, const char *assignment, struct tn_err *err)
{
    const char *equals = strchr(assignment, '=');
    if (!equals)
        return tn_fail(err, TN_EINPUT, "--set takes KEY=VALUE, not '%s'", assignment);
    char *typed = tn_strndup(assignment, (size_t)(equals - assignment));
    const struct tn_key *key = tn_key_find(typed);
    char *checked = NULL;
    tn_rc rc = key ? tn_key_check(key, equals + 1, ".", &checked, err) : tn_key_unknown(typed, err);
    if (rc == TN_OK && key->guard == TN_KEY_SECRET) {
        rc = tn_fail(err, TN_EINPUT, "%s does not belong on a command line", key->name);
        tn_err_hint(err, "use `tenon config set %s -`", key->name);
    } else if (rc == TN_OK) {
        char *name = tn_key_spell(key, typed);
        char *kept = tn_equal(name, "sandbox.env") ? tn_passed_set_aside(checked) : NULL;
        tn_json_set_str(cli->settings, name, kept ? kept : checked);
        free(kept);
        free(name);
    }
    free(checked);
    free(typed);
    return rc;
}

static tn_rc store_option(struct tn_cli *cli, const struct tn_option *option, const char *value,
                          struct tn_err *err)
{
    if (tn_equal(option->name, "set"))
        return store_any_setting(cli, value, err);
    if (option->setting)
        return store_setting(cli, option, value, err);
    cJSON *typed = NULL;
    TN_TRY(typed_value(option, value, &typed, err));
    char *name = tn_replace(option->name, "-", "_");
    tn_json_set_take(cli->args, name, typed);
    free(name);
    return TN_OK;
}

/* Leaves *argv on the last argument that it used. */
static tn_rc take_option(struct tn_cli *cli, char *const **argv, struct tn_err *err)
{
    const char *argument = **argv;
    bool joined = argument[1] != '-' && isdigit((unsigned char)argument[2]); /* -j2 */
    const char *equals = joined ? argument + 1 : strchr(argument, '=');
    char *typed = tn_strndup(argument, joined ? 2 : strcspn(argument, "="));
    const struct tn_option *option = NULL;
    tn_rc rc = find_option(cli, typed, &option, err);
    free(typed);
    TN_TRY(rc);

    if (option->type == TN_OPTION_FLAG && equals)
        return tn_fail(err, TN_EINPUT, "--%s takes no value", option->name);
    if (option->type == TN_OPTION_FLAG)
        return store_option(cli, option, option->sets ? option->sets : "true", err);
    const char *value = equals ? equals + 1 : (*argv)[1];
    if (tn_is_empty(value) || (!equals && tn_starts_with(value, "--"))) {
        tn_fail(err, TN_EINPUT, "--%s needs a value", option->name);
        return tn_err_hint(err, "as in: --%s %s", option->name, option->value);
    }
    *argv += !equals;
    return store_option(cli, option, value, err);
}

static tn_rc check_operands(const struct tn_cli *cli, struct tn_err *err)
{
    const struct tn_cli_command *command = cli->command;
    int count = (int)cli->operands.len;
    if (count < command->min_operands)
        tn_fail(err, TN_EINPUT, "`tenon %s` needs %s", command->name, command->operands);
    else if (command->max_operands != TN_ANY_OPERANDS && count > command->max_operands)
        tn_fail(err, TN_EINPUT, "`tenon %s` takes %s, but got %d argument%s", command->name,
                command->max_operands ? command->operands : "only options", count,
                tn_plural((size_t)count));
    else
        return TN_OK;
    return point_to_help(cli, err);
}

tn_rc tn_cli_parse(struct tn_cli *cli, char *const *argv, struct tn_err *err)
{
    *cli = (struct tn_cli){
        .words = tn_strdup(""), .args = cJSON_CreateObject(), .settings = cJSON_CreateObject()};
    for (bool options_ended = false; *argv; argv++) {
        if (!options_ended && tn_equal(*argv, "--"))
            options_ended = true;
        else if (!options_ended && (*argv)[0] == '-' && (*argv)[1])
            TN_TRY(take_option(cli, &argv, err));
        else
            TN_TRY(take_word(cli, *argv, err));
    }
    cli->json = tn_json_bool(cli->args, "json", false);
    bool only_asks = tn_json_get(cli->args, "help") || tn_json_get(cli->args, "version");
    return cli->command && !only_asks ? check_operands(cli, err) : TN_OK;
}

void tn_cli_release(struct tn_cli *cli)
{
    tn_client_free(cli->client);
    tn_strvec_release(&cli->operands);
    cJSON_Delete(cli->args);
    cJSON_Delete(cli->settings);
    free(cli->near);
    free(cli->words);
    *cli = (struct tn_cli){0};
}
