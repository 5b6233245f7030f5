#include "cli/completion.h"

#include "base/quote.h"
#include "base/text.h"
#include "cli/parse.h"
#include "config/keys.h"

/* What may follow some words: "", a group such as "diff", or a whole command. */
struct word_place {
    const char *words;
    struct tn_strvec next;
    struct tn_strvec next_help;
    TN_VEC(const struct tn_option *) options;
};

static void list_places(struct tn_strvec *places)
{
    const struct tn_cli_command *command;
    tn_strvec_push(places, "");
    for (size_t i = 0; (command = tn_cli_command_at(i)); i++) {
        if (command->hidden)
            continue;
        char *first = tn_strndup(command->name, strcspn(command->name, " "));
        tn_strvec_push_unique(places, first);
        tn_strvec_push_unique(places, command->name);
        free(first);
    }
}

static void offer(struct word_place *place, const char *word, const char *help)
{
    if (tn_strvec_push_unique(&place->next, word))
        tn_strvec_push(&place->next_help, help);
}

static void offer_operands(struct word_place *place, const char *operands)
{
    for (const struct tn_key *key = tn_keys; tn_starts_with(operands, "KEY") && key->name; key++)
        if (!tn_key_is_family(key))
            offer(place, key->name, key->help);
    struct tn_strvec choices = {0};
    if (strchr(operands, '|') &&
        strspn(operands, "abcdefghijklmnopqrstuvwxyz|") == strlen(operands))
        tn_strvec_split(&choices, operands, "|");
    TN_EACH (char *, choice, &choices)
        offer(place, *choice, "");
    tn_strvec_release(&choices);
}

static void place_init(struct word_place *place, const char *words)
{
    *place = (struct word_place){words};
    const struct tn_cli_command *command;
    for (size_t i = 0; (command = tn_cli_command_at(i)); i++) {
        if (command->hidden || !tn_cli_in_group(command, words))
            continue;
        const char *rest = command->name + strlen(words) + (*words != '\0');
        char *word = tn_strndup(rest, strcspn(rest, " "));
        offer(place, word, strchr(rest, ' ') ? "a group of commands" : command->summary);
        free(word);
    }
    command = tn_cli_find(words);
    if (command && command->operands)
        offer_operands(place, command->operands);
    const struct tn_option *option;
    for (size_t i = 0; (option = tn_cli_option_at(command, i)); i++)
        TN_PUSH(&place->options, option);
    for (option = tn_global_options; option->name; option++)
        TN_PUSH(&place->options, option);
}

static void place_release(struct word_place *place)
{
    tn_strvec_release(&place->next);
    tn_strvec_release(&place->next_help);
    TN_VEC_RELEASE(&place->options);
}

/* The values that an option takes, between spaces; NULL if they are not fixed. The caller frees. */
static char *choices_of(const struct tn_option *option)
{
    const struct tn_key *key = option->setting ? tn_key_find(option->setting) : NULL;
    if (option->type != TN_OPTION_FLAG && key && key->choices)
        return tn_replace(key->choices, "|", " ");
    return option->type == TN_OPTION_CHOICE ? tn_replace(option->value, "|", " ") : NULL;
}

static void put_bash_place(struct tn_buf *out, const struct word_place *place)
{
    char *next = tn_strvec_join(&place->next, " ");
    tn_buf_printf(out, "    '%s')\n        offered='%s'\n        [[ $typed == -* ]] && offered='",
                  place->words, next);
    free(next);
    for (size_t i = 0; i < place->options.len; i++)
        tn_buf_printf(out, "%s--%s", i ? " " : "", place->options.items[i]->name);
    tn_buf_puts(out, "'\n        case $previous in\n");
    TN_EACH (const struct tn_option *, option, &place->options) {
        char *choices = choices_of(*option);
        if ((*option)->type != TN_OPTION_FLAG)
            tn_buf_printf(out, "        --%s) offered='%s' ;;\n", (*option)->name,
                          choices ? choices : "");
        free(choices);
    }
    tn_buf_puts(out, "        esac\n        ;;\n");
}

static void put_quoted_take(struct tn_buf *out, char *text)
{
    tn_buf_putc(out, ' ');
    tn_quote_shell(out, text);
    free(text);
}

static void put_zsh_option(struct tn_buf *out, const struct tn_option *option)
{
    struct tn_buf spec = {0};
    tn_buf_printf(&spec, "*--%s[", option->name);
    for (const char *c = option->help; *c; c++)
        tn_buf_printf(&spec, "%s%c", strchr("[]:\\", *c) ? "\\" : "", *c);
    tn_buf_putc(&spec, ']');
    char *choices = choices_of(option);
    if (choices)
        tn_buf_printf(&spec, ":value:(%s)", choices);
    else if (option->type != TN_OPTION_FLAG)
        tn_buf_puts(&spec, option->type == TN_OPTION_PATH ? ":path:_files" : ":value: ");
    free(choices);
    tn_buf_puts(out, " \\\n           ");
    put_quoted_take(out, tn_buf_detach(&spec));
}

static void put_zsh_place(struct tn_buf *out, const struct word_place *place)
{
    tn_buf_printf(out, "    '%s')\n        offered=(", place->words);
    for (size_t i = 0; i < place->next.len; i++)
        put_quoted_take(out, tn_format("%s:%s", place->next.items[i], place->next_help.items[i]));
    tn_buf_printf(out, " )\n        _arguments '*: :%s'",
                  place->next.len ? "{_describe word offered}" : "_files");
    TN_EACH (const struct tn_option *, option, &place->options)
        put_zsh_option(out, *option);
    tn_buf_puts(out, "\n        ;;\n");
}

static void put_fish_help(struct tn_buf *out, const char *help)
{
    tn_buf_puts(out, " -d '");
    for (; *help; help++)
        tn_buf_printf(out, "%s%c", strchr("'\\", *help) ? "\\" : "", *help);
    tn_buf_puts(out, "'\n");
}

static void put_fish_place(struct tn_buf *out, const struct word_place *place)
{
    char *start = tn_format("complete -c tenon -n '__tenon_at \"%s\"'", place->words);
    for (size_t i = 0; i < place->next.len; i++) {
        tn_buf_printf(out, "%s -f -a %s", start, place->next.items[i]);
        put_fish_help(out, place->next_help.items[i]);
    }
    TN_EACH (const struct tn_option *, option, &place->options) {
        char *choices = choices_of(*option);
        tn_buf_printf(out, "%s -l %s", start, (*option)->name);
        if (choices)
            tn_buf_printf(out, " -x -a '%s'", choices);
        else if ((*option)->type != TN_OPTION_FLAG)
            tn_buf_puts(out, (*option)->type == TN_OPTION_PATH ? " -r" : " -x");
        put_fish_help(out, (*option)->help);
        free(choices);
    }
    free(start);
}

/* Each script first works out which words name the command. @PLACES@ lists the possible ones. */
static const struct {
    const char *name;
    const char *head;
    const char *separator;
    void (*put_place)(struct tn_buf *, const struct word_place *);
    const char *tail;
} SHELLS[] = {
    {"bash",
     "_tenon() {\n"
     "    local typed=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]}\n"
     "    local place='' word offered\n"
     "    for word in \"${COMP_WORDS[@]:1:COMP_CWORD-1}\"; do\n"
     "        word=${place:+$place }$word\n"
     "        case $word in '@PLACES@') place=$word ;; esac\n"
     "    done\n"
     "    case $place in\n",
     "' | '", put_bash_place,
     "    esac\n"
     "    mapfile -t COMPREPLY < <(compgen -W \"$offered\" -- \"$typed\")\n"
     "}\n"
     "complete -o default -F _tenon tenon\n"},
    {"zsh",
     "#compdef tenon\n"
     "_tenon() {\n"
     "    local place='' word offered\n"
     "    for word in \"${(@)words[2,CURRENT-1]}\"; do\n"
     "        word=${place:+$place }$word\n"
     "        case $word in '@PLACES@') place=$word ;; esac\n"
     "    done\n"
     "    case $place in\n",
     "' | '", put_zsh_place,
     "    esac\n"
     "}\n"
     "if [[ $funcstack[1] == _tenon ]]; then _tenon \"$@\"; else compdef _tenon tenon; fi\n"},
    {"fish",
     "function __tenon_at\n"
     "    set -l place\n"
     "    for word in (commandline -opc)[2..-1]\n"
     "        set -l longer $place $word\n"
     "        contains -- \"$longer\" '@PLACES@'; and set place $longer\n"
     "    end\n"
     "    test \"$place\" = \"$argv[1]\"\n"
     "end\n",
     "' '", put_fish_place, ""},
};

bool tn_completion_put(struct tn_buf *out, const char *shell)
{
    size_t i = 0;
    while (i < TN_COUNT(SHELLS) && !tn_equal(SHELLS[i].name, shell))
        i++;
    if (i == TN_COUNT(SHELLS))
        return false;

    struct tn_strvec places = {0};
    list_places(&places);
    char *joined = tn_strvec_join(&places, SHELLS[i].separator);
    char *head = tn_replace(SHELLS[i].head, "@PLACES@", joined);
    tn_buf_puts(out, head);
    TN_EACH (char *, words, &places) {
        struct word_place place;
        place_init(&place, *words);
        SHELLS[i].put_place(out, &place);
        place_release(&place);
    }
    tn_buf_puts(out, SHELLS[i].tail);
    free(head);
    free(joined);
    tn_strvec_release(&places);
    return true;
}
