/* An edit: the statements that differ between two revisions, and the definitions that can reach
 * them, in any module of the project. The Python side is compare/definitions.py. */
#ifndef TN_COMPARE_EDIT_H
#define TN_COMPARE_EDIT_H

#include "compare/revision.h"
#include "exec/python/worker.h"
#include "target/target.h"

enum tn_side_name { TN_OLD, TN_NOW, TN_SIDES };

struct tn_edit_file {
    size_t index;
    char *name;                          /* from the project's root */
    struct tn_target *targets[TN_SIDES]; /* NULL on a side that lacks it */
    cJSON *read[TN_SIDES];               /* likewise; the same one twice if it is unchanged */
    bool changed;
    char *module;
};

/* A statement that was changed or added, or on the old side, removed with nothing in its place. */
struct tn_changed_line {
    const struct tn_edit_file *file;
    enum tn_side_name side;
    int line, last;
    int body_line, body_last; /* of the function around it */
    bool runs;                /* in a call; else it has done its work at import */
};

struct tn_use {
    struct tn_definition *used;
    bool sure; /* else only an attribute's name or a class connects the two */
};

struct tn_definition {
    char *name;        /* "shop.text.Stemmer.stem" */
    const char *local; /* "Stemmer.stem" */
    struct tn_edit_file *file;
    const cJSON *read[TN_SIDES]; /* NULL on a side that lacks it */
    TN_VEC(struct tn_changed_line) changes;
    TN_VEC(const cJSON *) statements[TN_SIDES]; /* that the other side lacks */
    TN_VEC(struct tn_use) uses;
    bool affected;
    bool is_public;
    const struct tn_definition *origin; /* of one that has moved: a name that it had, and has */
};

/* It borrows its first three members, and owns the rest. */
struct tn_edit {
    const struct tn_revision *revision;
    const struct tn_config *config;
    const struct tn_pytest_settings *pytest;
    TN_VEC(struct tn_edit_file *) files; /* the changed ones first */
    struct tn_map definitions;           /* name -> struct tn_definition */
    struct tn_strvec unread;             /* the paths of the project's other sources */
};

#define TN_EACH_DEFINITION(it, edit)                                                            \
    for (struct tn_map_entry *it##_at = (edit)->definitions.entries;                            \
         it##_at && it##_at < (edit)->definitions.entries + (edit)->definitions.len; it##_at++) \
        for (struct tn_definition * (it) = it##_at->value; (it); (it) = NULL)

/* Lists the changed sources, and runs no Python. */
void tn_edit_init(struct tn_edit *edit, const struct tn_revision *revision,
                  const struct tn_config *config, const struct tn_pytest_settings *pytest);
void tn_edit_release(struct tn_edit *edit);
/* Adds an unchanged source of the project, unless it is there. NULL if it cannot be read. */
struct tn_edit_file *tn_edit_add_file(struct tn_edit *edit, const char *path);
/* Has the worker parse the files that were added, and finds their changes. TN_EINPUT, with file and
 * line, if a changed one does not parse. */
tn_rc tn_edit_read(struct tn_edit *edit, struct tn_worker *worker, struct tn_err *err);

/* impact.c: reads the sources that may use what changed, and sets `uses`, `affected`, `is_public`
 * and `origin`. */
tn_rc tn_edit_trace(struct tn_edit *edit, struct tn_worker *worker, struct tn_host *host,
                    struct tn_err *err);
/* The definition that a dotted name begins with, through imports; or NULL. */
struct tn_definition *tn_edit_follow(const struct tn_edit *edit, const char *name);
struct tn_uses {
    struct tn_use *items;
    size_t len;
    size_t cap;
};
/* Pushes the definition and all the affected ones that it can reach. */
void tn_definition_reach(struct tn_definition *definition, struct tn_uses *out);
bool tn_definition_is(const struct tn_definition *definition, enum tn_side_name side,
                      const char *kinds);
bool tn_name_is_public(const char *dotted);

/* hunks.c: pushes {file, lines: [{mark, number, text, reached}]} for the parts of the textual diff
 * that hold these statements. */
struct tn_shown_line {
    const struct tn_changed_line *change;
    bool reached;
};
void tn_edit_push_hunks(const struct tn_shown_line *lines, size_t count, cJSON *hunks);
void tn_edit_put_diff(struct tn_buf *out, const struct tn_edit_file *file); /* a unified one */

#endif
