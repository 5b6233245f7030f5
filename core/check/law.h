/* Laws, from data/laws and from the project's own files (docs/laws.md). This side decides where a
 * law applies and what promises it; worker/tenon_worker/laws runs its Python. */
#ifndef TN_CHECK_LAW_H
#define TN_CHECK_LAW_H

#include "base/map.h"
#include "base/yaml.h"

#include <regex.h>

struct tn_config;

/* The cases that a law is tried on, by what their last statement is. */
enum tn_law_ground {
    TN_ON_FUNCTION = 1 << 0, /* a call of a function or a static method */
    TN_ON_METHOD = 1 << 1,   /* a call of a method or a property */
    TN_ON_OBJECT = 1 << 2,   /* the making of an instance */
    TN_ON_USE = 1 << 3,      /* a call of a method, where the law is about its class */
    TN_ON_ERROR = 1 << 4,    /* a call that raised */
};

/* Owns all its members. A pattern is NULL when the law has none. */
struct tn_law {
    size_t index;
    char *name; /* several laws may share one: a way for each library, say */
    char *family;
    char *about;       /* what holds, in a line */
    char *root;        /* laws with the same one are broken by the same faults */
    char *library;     /* that the target must import; or NULL */
    char *promised_by; /* "parameter", "signature", "reading", an authority, or NULL */
    unsigned on;
    bool optional;  /* where nothing promises it, it is not tried */
    bool any_input; /* it is promised of every call that returns, whatever its arguments */
    bool is_own;
    bool is_models;            /* only a question, unless a docstring and a second claim back it */
    char *id;                  /* of the requirement that states it, or NULL */
    char *example;             /* the statements of the one case that it is about, or NULL */
    char *topic;               /* what that shows, in a few words; or NULL */
    regex_t *subjects;         /* `for`: the names of the callables that it is about */
    regex_t *promise;          /* words of a docstring that promise it */
    regex_t *waiver;           /* words of a name or a docstring that say otherwise */
    struct tn_strvec partners; /* "encode -> decode": a part of a name, and its counterpart's */
    struct tn_strvec errors;   /* the classes that an `on: error` law looks at */
    cJSON *mechanics;          /* all of its entry, for the worker */
};

struct tn_law_exemption {
    char *law; /* NULL for all */
    regex_t *subjects;
    char *reason;
};

/* {0} is an empty one. */
struct tn_laws {
    TN_VEC(struct tn_law *) all;
    TN_VEC(struct tn_law_exemption) off;
    struct tn_map helpers; /* name -> its definition */
    regex_t *chosen;       /* --law; NULL for all */
};

/* Reads the built-in laws, then the files of the setting check.laws. TN_EINPUT, with file and line,
 * for a bad one. Release `laws` whatever is returned. */
tn_rc tn_laws_load(struct tn_laws *laws, const struct tn_config *config, struct tn_err *err);
/* Adds the laws of one file. */
tn_rc tn_laws_read(struct tn_laws *laws, const struct tn_yaml *file, bool own, struct tn_err *err);
void tn_laws_release(struct tn_laws *laws);

/* Keeps to the laws whose name or family has a match. TN_EINPUT if the pattern is bad or has none.
 */
tn_rc tn_laws_choose(struct tn_laws *laws, const char *pattern, struct tn_err *err);
bool tn_law_is_chosen(const struct tn_laws *laws, const char *name, const char *family);
/* For stated.c: an empty law, of which `laws` is the owner. */
struct tn_law *tn_laws_add_take(struct tn_laws *laws, const char *name, const char *family,
                                cJSON *mechanics);
/* NULL if `text` is no pattern. `names`: it is one of subjects. The law that gets it frees it. */
regex_t *tn_law_pattern(const char *text, bool names);
void tn_laws_truncate(struct tn_laws *laws, size_t count);

/* The first of that name, or NULL. */
const struct tn_law *tn_laws_find(const struct tn_laws *laws, const char *name);
/* Whether a pattern of subjects names "shop.stats.Timer.start", or any dotted end of that. */
bool tn_subjects_include(const regex_t *subjects, const char *api);
/* Why the project has switched a law off there, or NULL. Borrowed. */
const char *tn_laws_exemption(const struct tn_laws *laws, const char *law, const char *api);

#endif
