/* `tenon exchanges` and `tenon prompts`: what is said to a model. */
#include "base/embed.h"
#include "base/text.h"
#include "cli/call.h"
#include "cli/print.h"

static void show_message(const char *speaker, const cJSON *message)
{
    tn_print("--- %s\n%s\n", speaker, tn_json_str(message, "text", ""));
    TN_JSON_EACH (call, tn_json_get(message, "calls"))
        tn_print("[calls %s %s]\n", tn_json_str(call, "name", ""),
                 tn_json_str(call, "arguments", ""));
}

static const char *outcome_of(const cJSON *exchange)
{
    const cJSON *reply = tn_json_get(exchange, "reply");
    if (tn_json_get(reply, "calls"))
        return "tool calls";
    return tn_json_str(exchange, "error", tn_json_str(reply, "end", ""));
}

static void show_in_full(const cJSON *exchange, int64_t number)
{
    const cJSON *request = tn_json_get(exchange, "request");
    tn_print("=== %lld: %s\n--- system\n%s\n", (long long)number, tn_json_str(exchange, "slot", ""),
             tn_json_str(request, "system", ""));
    TN_JSON_EACH (message, tn_json_get(request, "messages"))
        show_message(tn_json_str(message, "role", ""), message);
    char *title = tn_format("reply (%s)", outcome_of(exchange));
    show_message(title, tn_json_get(exchange, "reply"));
    free(title);
}

static void add_row(struct tn_columns *table, const cJSON *exchange, int64_t number)
{
    static const char *const HEADINGS[] = {"#", "ASKED", "IN", "OUT", "SECONDS", "OUTCOME"};
    const char *about = tn_json_bool(exchange, "estimated", false) ? "~" : "";
    table->columns = TN_COUNT(HEADINGS);
    for (size_t i = 0; number == 1 && i < TN_COUNT(HEADINGS); i++)
        tn_columns_add(table, "%s", HEADINGS[i]);
    tn_columns_add(table, "%lld", (long long)number);
    tn_columns_add(table, "%s", tn_json_str(exchange, "slot", ""));
    tn_columns_add(table, "%s%lld", about, (long long)tn_json_int(exchange, "input_tokens", 0));
    tn_columns_add(table, "%s%lld", about, (long long)tn_json_int(exchange, "output_tokens", 0));
    tn_columns_add(table, "%.1f", tn_json_double(exchange, "seconds", 0));
    tn_columns_add(table, "%s", outcome_of(exchange));
}

static int list_exchanges(struct tn_cli *cli)
{
    struct tn_columns table = {0};
    int64_t count = 0;
    int code = TN_EXIT_DONE;
    if (cli->operands.len)
        tn_json_set_str(cli->args, "session", cli->operands.items[0]);
    for (int64_t before = -1; code == TN_EXIT_DONE && count > before;) {
        cJSON *page;
        tn_json_set_int(cli->args, "skip", before = count);
        code = tn_cli_call(cli, "exchanges.list", NULL, NULL, &page);
        TN_JSON_EACH (exchange, tn_json_get(page, "exchanges")) {
            count++;
            if (cli->json)
                tn_print_json(exchange);
            else if (tn_json_bool(cli->args, "full", false))
                show_in_full(exchange, count);
            else
                add_row(&table, exchange, count);
        }
        cJSON_Delete(page);
    }
    if (table.columns)
        tn_columns_print(&table);
    if (code == TN_EXIT_DONE && !count)
        tn_print_status("nothing was sent to a model");
    return code;
}

static int show_prompts(struct tn_cli *cli)
{
    const char *wanted = cli->operands.len ? cli->operands.items[0] : NULL;
    size_t shown = 0;
    for (const struct tn_embedded *file = NULL; (file = tn_embedded_next("prompts/", file));) {
        const char *file_name = tn_after_prefix(file->name, "prompts/");
        char *name = tn_strndup(file_name, strcspn(file_name, "."));
        bool matches = !wanted || tn_equal_fold(wanted, name) || tn_equal_fold(wanted, file_name);
        if (matches && cli->json) {
            cJSON *entry = cJSON_CreateObject();
            tn_json_set_str(entry, "name", name);
            tn_json_set_str(entry, "text", file->data);
            tn_print_json(entry);
            cJSON_Delete(entry);
        } else if (matches && wanted) {
            tn_print_file(file->data);
        } else if (matches) {
            tn_print("%s\n", name);
        }
        shown += matches;
        free(name);
    }
    return shown ? TN_EXIT_DONE
                 : tn_print_usage_error("there is no prompt named '%s'; `tenon prompts` lists them",
                                        wanted);
}

static const struct tn_option EXCHANGE_OPTIONS[] = {
    {"full", TN_OPTION_FLAG, NULL, "print each prompt and reply"},
    {NULL},
};

const struct tn_cli_command tn_model_cli[] = {
    {.name = "exchanges",
     .operands = "[ID]",
     .max_operands = 1,
     .summary = "list what a session or a chat sent to the model, and its replies",
     .description = "With --json, one exchange a line, with the whole request and reply.",
     .options = {EXCHANGE_OPTIONS},
     .run = list_exchanges},
    {.name = "prompts",
     .operands = "[NAME]",
     .max_operands = 1,
     .summary = "list the built-in prompts, or print one",
     .description = "A file NAME.md in the folder that project.prompts names replaces that prompt.",
     .run = show_prompts},
    {NULL},
};
