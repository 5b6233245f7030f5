/* The tables behind parsing, --help, the man pages and shell completion.
 * Each area keeps its commands in its own cli/cmd_AREA.c, listed in cli/areas.def. */
#ifndef TN_CLI_COMMAND_H
#define TN_CLI_COMMAND_H

#include "base/json.h"

enum tn_option_type {
    TN_OPTION_FLAG,   /* true */
    TN_OPTION_TEXT,   /* a string */
    TN_OPTION_PATH,   /* a string, made absolute; "-" stays */
    TN_OPTION_INT,    /* a whole number, 0 or more */
    TN_OPTION_NUMBER, /* a number, 0 or more */
    TN_OPTION_CHOICE, /* one of the words in `value`, which reads "a|b|c" */
};

/* `--some-name` lands in the command's args as "some_name"; if it names a setting, it sets that
 * instead, and the setting's own type checks it. A family ("libraries.*") takes NAME=VALUE. */
struct tn_option {
    const char *name; /* without the dashes; NULL ends a table */
    enum tn_option_type type;
    const char *value; /* its placeholder in help: "N", "DIR" */
    const char *help;
    const char *setting;
    const char *sets; /* what a flag gives its setting, if not "true" */
    char letter;
};

struct tn_cli;

enum { TN_MAX_OPTION_TABLES = 4, TN_ANY_OPERANDS = -1 };

struct tn_cli_command {
    const char *name;     /* "run", "diff fuzz"; NULL ends a table */
    const char *alias;    /* or NULL */
    const char *operands; /* for help: "TARGET", "[ID]" */
    int min_operands;
    int max_operands;
    const char *summary;     /* one line */
    const char *description; /* paragraphs, or NULL */
    const struct tn_option *options[TN_MAX_OPTION_TABLES];
    bool hidden;                    /* started by tenon itself; left out of help */
    int (*run)(struct tn_cli *cli); /* returns the exit code */
};

/* A parsed command line. It owns all its members. */
struct tn_cli {
    const struct tn_cli_command *command; /* NULL when the words name none, or only a group */
    char *words;                          /* those that name the command: "", "diff", "diff fuzz" */
    struct tn_strvec operands;
    cJSON *args;     /* options, by name; a command adds its operands before it calls */
    cJSON *settings; /* options that name a setting */
    char *near;      /* a path that the project is looked for from, or NULL */
    bool json;
    struct tn_client *client; /* started by the first call */
};

/* The commands in the order of help, by index; NULL past the last. */
const struct tn_cli_command *tn_cli_command_at(size_t index);
/* A command's own options, likewise. command may be NULL. */
const struct tn_option *tn_cli_option_at(const struct tn_cli_command *command, size_t index);
extern const struct tn_option tn_global_options[];

#endif
