/* What the source and the live objects say about a target. The Python side is search/facts.py.
 * Everything here is owned by the tn_facts, and no string is NULL unless it says so. */
#ifndef TN_TARGET_FACTS_H
#define TN_TARGET_FACTS_H

#include "base/host.h"
#include "base/map.h"
#include "target/reach.h"

struct tn_config;
struct tn_domain_part;
struct tn_target;
struct tn_worker;

enum tn_use_flag {
    TN_USE_CALLED = 1 << 0,
    TN_USE_ITERATED = 1 << 1,
    TN_USE_INDEXED = 1 << 2,
    TN_USE_ARITHMETIC = 1 << 3,
    TN_USE_TESTED = 1 << 4, /* for truth */
    TN_USE_ENTERED = 1 << 5,
    TN_USE_NONE = 1 << 6, /* compared with None */
};

/* What the code does with a value, in the callable itself and in those that it is handed to. */
struct tn_parameter_usage {
    unsigned flags;
    int arity;                   /* of calls to it; -1 when unknown */
    struct tn_strvec types;      /* names in isinstance checks */
    struct tn_strvec attributes; /* read from it */
    struct tn_strvec constants;  /* source text that it is compared with, or that callers pass */
    struct tn_strvec keys;       /* source text that it is indexed with */
    struct tn_strvec aliases;    /* names of the parameters that it is handed to */
    struct tn_parameter_usage *item; /* of what it holds, or NULL */
};

enum tn_parameter_kind {
    TN_PARAMETER_POSITIONAL_ONLY,
    TN_PARAMETER_ORDINARY,
    TN_PARAMETER_REST, /* *args */
    TN_PARAMETER_KEYWORD_ONLY,
    TN_PARAMETER_OPTIONS, /* **kwargs */
};

struct tn_parameter {
    char *name;
    enum tn_parameter_kind kind;
    char *annotation;
    char *fallback; /* the default's source text; NULL when the parameter is required */
    char *doc;      /* its entry in the docstring, with the type given there */
    struct tn_parameter_usage usage;
    TN_VEC(struct tn_domain_part) domain; /* target/clause.h */
};

/* A line of the source, or of a docstring. */
struct tn_excerpt {
    int line;
    char *text;
    char *detail;
};
struct tn_excerpts {
    struct tn_excerpt *items;
    size_t len;
    size_t cap;
};

enum tn_callable_kind {
    TN_CALLABLE_FUNCTION,
    TN_CALLABLE_CLASS, /* its constructor */
    TN_CALLABLE_METHOD,
    TN_CALLABLE_STATIC, /* a static or class method */
    TN_CALLABLE_PROPERTY,
    TN_CALLABLE_SETTER,
};
const char *tn_callable_kind_name(enum tn_callable_kind kind);

struct tn_callable {
    char *name; /* "clip", "Timer", "Timer.start"; "Timer.text=" for a setter */
    enum tn_callable_kind kind;
    bool is_private;
    bool is_async;
    bool is_generator;
    bool is_abstract; /* a class that must be subclassed */
    bool in_scope;    /* the target is the whole module, or names this or its class */
    size_t index;     /* among the callables, and then the foreign ones */
    int line;         /* of `def` or `class`, and of the end of it */
    int last_line;
    int branches; /* within those lines; of a class, within its constructor */
    char *signature;
    char *doc;
    char *returns;                   /* the annotation */
    const struct tn_callable *owner; /* the class of a method, or NULL */
    struct tn_strvec
        bases; /* of a class: the names in its MRO, then the protocols that it follows */
    struct tn_strvec members;  /* of a class: the attributes that its instances have */
    struct tn_strvec abstract; /* of a class: what a subclass must define, as source text */
    struct tn_strvec values;   /* of an enumeration: its members, as source text */
    struct tn_strvec callees;  /* the target's callables that it calls */
    struct tn_strvec literals; /* source text of the numbers and strings that it uses */
    char *module;              /* of a foreign class or function: where to import it from */
    TN_VEC(struct tn_parameter) parameters;
    struct tn_excerpts examples; /* text: the statement; detail: the output shown for it */
    struct tn_excerpts guards;   /* text: the condition */
    struct tn_excerpts raises;   /* text: the statement; detail: the condition in front, or "" */
    struct tn_excerpts callers;  /* text: the call; detail: the callable that makes it */
};

struct tn_facts {
    char *doc;                              /* the module's docstring */
    TN_VEC(struct tn_callable *) callables; /* defined in the target, in the order of the source */
    TN_VEC(struct tn_callable *) foreign;   /* defined elsewhere, and of use for making inputs */
    struct tn_strvec libraries;             /* the top-level packages that it imports or is in */
    struct tn_excerpts unusable;            /* text: a definition left out; detail: why */
    struct tn_reach reach;                  /* empty until tn_reach_survey */
    struct tn_source *source;               /* for the search itself: target/source.h */
};

/* gather.c: asks a fork of `worker`, which has imported the target, or the cache. Sets *out only on
 * TN_OK. */
tn_rc tn_facts_gather(const struct tn_target *target, struct tn_worker *worker,
                      const struct tn_config *config, struct tn_host *host, struct tn_facts **out,
                      struct tn_err *err);
/* The same from the worker's reply. */
struct tn_facts *tn_facts_read(const cJSON *reply, const char *focus);
void tn_facts_free(struct tn_facts *facts);

/* By its index: the module's own callables, and then the foreign ones. */
const struct tn_callable *tn_facts_at(const struct tn_facts *facts, size_t index);
const struct tn_callable *tn_facts_find(const struct tn_facts *facts, const char *name);
bool tn_callable_is_lazy(const struct tn_callable *callable); /* false for NULL */
/* Such a method deals in private state, so it counts as private. The law `pickle` tests it. */
bool tn_is_hook_of_pickle(const char *name);
/* The last part of its name; borrowed. */
const char *tn_callable_leaf(const struct tn_callable *callable);
const struct tn_parameter *tn_callable_parameter(const struct tn_callable *callable,
                                                 const char *name);
bool tn_parameter_is_required(const struct tn_parameter *parameter);
/* The innermost callable around a line; NULL at module level. */
const struct tn_callable *tn_facts_at_line(const struct tn_facts *facts, int line);

#endif
