/* `tenon config`. It needs no engine, so that it can mend a file that the engine would refuse. */
#include "base/text.h"
#include "cli/command.h"
#include "cli/print.h"
#include "config/config.h"
#include "config/edit.h"
#include "config/files.h"
#include "config/keys.h"

#include <stdio.h>
#include <termios.h>
#include <unistd.h>

static const char MASK[] = "********";

static const char *shown_text(const struct tn_config *config, const char *name)
{
    const char *text = tn_config_str(config, name);
    return text && tn_key_find(name)->guard == TN_KEY_SECRET ? MASK : text;
}

static void set_typed_value(cJSON *entry, const struct tn_config *config, const char *name)
{
    enum tn_key_type type = tn_config_str(config, name) ? tn_key_find(name)->type : TN_KEY_TEXT;
    struct tn_strvec items = {0};
    tn_config_list(config, name, &items);
    if (type == TN_KEY_INT || type == TN_KEY_NUMBER)
        tn_json_set_double(entry, "value", tn_config_double(config, name));
    else if (type == TN_KEY_BOOL)
        tn_json_set_bool(entry, "value", tn_config_bool(config, name));
    else if (type == TN_KEY_LIST)
        tn_json_set_strings(entry, "value", &items);
    else
        tn_json_set_str(entry, "value", shown_text(config, name));
    tn_strvec_release(&items);
}

static cJSON *describe(const struct tn_config *config, const char *name)
{
    cJSON *entry = cJSON_CreateObject();
    tn_json_set_str(entry, "key", name);
    set_typed_value(entry, config, name);
    tn_json_set_str(entry, "source", tn_config_source_name(tn_config_source(config, name)));
    return entry;
}

static void list_names(const struct tn_config *config, struct tn_strvec *names)
{
    for (const struct tn_key *key = tn_keys; key->name; key++) {
        struct tn_strvec members = {0};
        if (tn_key_is_family(key))
            tn_config_family(config, key->name, &members);
        else
            tn_strvec_push(names, key->name);
        TN_EACH (char *, member, &members)
            tn_strvec_pushf(names, "%.*s%s", (int)strlen(key->name) - 1, key->name, *member);
        tn_strvec_release(&members);
    }
}

static tn_rc show_all(struct tn_cli *cli, const struct tn_config *config, struct tn_err *err)
{
    struct tn_strvec names = {0};
    list_names(config, &names);
    cJSON *all = cJSON_CreateObject();
    struct tn_columns table = {.columns = 3};
    tn_strvec_push_all(&table.cells, "SETTING", "FROM", "VALUE", NULL);
    TN_EACH (char *, name, &names) {
        const char *text = shown_text(config, *name);
        const char *source = tn_config_source_name(tn_config_source(config, *name));
        tn_json_set_take(all, *name, describe(config, *name));
        tn_columns_add(&table, "%s", *name);
        tn_columns_add(&table, "%s", text ? source : "");
        tn_columns_add(&table, "%s", text ? text : "");
    }
    if (cli->json)
        tn_print_json(all);
    else
        tn_columns_print(&table);
    if (tn_config_require_trust(config, err) != TN_OK)
        tn_print_status("warning: %s\n  %s", err->text, err->hint);
    tn_strvec_release(&table.cells);
    cJSON_Delete(all);
    tn_strvec_release(&names);
    return TN_OK;
}

static tn_rc show_one(struct tn_cli *cli, const struct tn_config *config, struct tn_err *err)
{
    const struct tn_key *key = tn_key_find(cli->operands.items[0]);
    if (!key)
        return tn_key_unknown(cli->operands.items[0], err);
    char *name = tn_key_spell(key, cli->operands.items[0]);
    cJSON *entry = describe(config, name);
    if (cli->json)
        tn_print_json(entry);
    else if (shown_text(config, name))
        tn_print("%s\n", shown_text(config, name));
    cJSON_Delete(entry);
    free(name);
    return TN_OK;
}

static tn_rc give_trust(struct tn_cli *cli, const struct tn_config *config, struct tn_err *err)
{
    struct tn_strvec held = {0};
    tn_config_held_back(config, &held);
    tn_rc rc = tn_config_trust(config, err);
    if (rc == TN_OK && cli->json) {
        cJSON *result = cJSON_CreateObject();
        tn_json_set_strings(result, "trusted", &held);
        tn_print_json(result);
        cJSON_Delete(result);
    } else if (rc == TN_OK) {
        tn_print(held.len ? "Trusted in %s, until one of them changes:\n"
                          : "Nothing in %s is waiting for your trust.\n",
                 tn_config_project_root(config));
        TN_EACH (char *, line, &held)
            tn_print("  %s\n", *line);
    }
    tn_strvec_release(&held);
    return rc;
}

static int with_config(struct tn_cli *cli,
                       tn_rc (*use)(struct tn_cli *, const struct tn_config *, struct tn_err *))
{
    struct tn_err err;
    struct tn_config *config = NULL;
    tn_rc rc = tn_config_load(cli->settings, NULL, &config, &err);
    if (rc == TN_OK)
        rc = use(cli, config, &err);
    tn_config_free(config);
    return rc == TN_OK ? TN_EXIT_DONE : tn_print_error(&err);
}

static int list(struct tn_cli *cli)
{
    return with_config(cli, show_all);
}

static int get(struct tn_cli *cli)
{
    return with_config(cli, show_one);
}

static int trust(struct tn_cli *cli)
{
    return with_config(cli, give_trust);
}

/* One line of stdin, not echoed: a key given this way stays out of the shell's history. */
static char *read_unseen(const char *name)
{
    struct termios before;
    bool terminal = tcgetattr(STDIN_FILENO, &before) == 0;
    if (terminal) {
        struct termios quiet = before;
        quiet.c_lflag &= ~(tcflag_t)(ECHO | ISIG);
        tcsetattr(STDIN_FILENO, TCSANOW, &quiet);
        tn_print_status("Type %s, then Enter (nothing is shown):", name);
    }
    char line[4096] = "";
    if (!fgets(line, sizeof(line), stdin) || strchr(line, '\003'))
        *line = '\0';
    if (terminal)
        tcsetattr(STDIN_FILENO, TCSANOW, &before);
    return tn_strdup(tn_trim(line));
}

static int change(struct tn_cli *cli, const char *value)
{
    const char *name = cli->operands.items[0];
    const char *root = tn_json_str(cli->settings, "project.root", NULL);
    bool in_project = tn_json_bool(cli->args, "project", false);
    char *project = root ? tn_strdup(root) : tn_config_find_project(NULL);
    char *path = in_project ? tn_config_project_file(project) : tn_config_user_file();
    struct tn_err err;
    tn_rc rc = tn_config_edit(path, in_project, name, value, &err);
    if (rc == TN_OK && cli->json) {
        cJSON *result = cJSON_CreateObject();
        tn_json_set_str(result, "key", name);
        tn_json_set_str(result, "file", path);
        tn_print_json(result);
        cJSON_Delete(result);
    } else if (rc == TN_OK) {
        tn_print("%s is %s in %s\n", name, tn_is_empty(value) ? "unset" : "set", path);
    }
    free(path);
    free(project);
    return rc == TN_OK ? TN_EXIT_DONE : tn_print_error(&err);
}

static int set(struct tn_cli *cli)
{
    if (!tn_equal(cli->operands.items[1], "-"))
        return change(cli, cli->operands.items[1]);
    char *value = read_unseen(cli->operands.items[0]);
    int code = *value ? change(cli, value)
                      : tn_print_usage_error("no value was given, so nothing has changed");
    free(value);
    return code;
}

static int unset(struct tn_cli *cli)
{
    return change(cli, NULL);
}

static const struct tn_option ROOT_OPTIONS[] = {
    {"project-root", TN_OPTION_PATH, "DIR", "the project's top folder", "project.root"},
    {NULL},
};

static const struct tn_option FILE_OPTIONS[] = {
    {"project", TN_OPTION_FLAG, NULL, "change the project's tenon.yaml, not your own file"},
    {NULL},
};

const struct tn_cli_command tn_config_cli[] = {
    {.name = "config list",
     .summary = "show every setting, its value and its source",
     .options = {ROOT_OPTIONS},
     .run = list},
    {.name = "config get",
     .operands = "KEY",
     .min_operands = 1,
     .max_operands = 1,
     .summary = "print one setting",
     .options = {ROOT_OPTIONS},
     .run = get},
    {.name = "config set",
     .operands = "KEY VALUE",
     .min_operands = 2,
     .max_operands = 2,
     .summary = "change a setting",
     .description = "The file's other lines and comments stay. A VALUE of - is read from stdin, "
                    "which keeps a key out of the shell's history.",
     .options = {FILE_OPTIONS, ROOT_OPTIONS},
     .run = set},
    {.name = "config unset",
     .operands = "KEY",
     .min_operands = 1,
     .max_operands = 1,
     .summary = "remove a setting",
     .options = {FILE_OPTIONS, ROOT_OPTIONS},
     .run = unset},
    {.name = "config trust",
     .summary = "let this project's tenon.yaml take full effect",
     .description = "Settings that run a command, weaken the sandbox or direct your key are held "
                    "back until you trust them. Trust lasts until one of them changes.",
     .options = {ROOT_OPTIONS},
     .run = trust},
    {NULL},
};
