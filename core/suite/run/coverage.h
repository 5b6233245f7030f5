/* Coverage of one file, counted as coverage.py counts it, lines and branches apart. */
#ifndef TN_SUITE_RUN_COVERAGE_H
#define TN_SUITE_RUN_COVERAGE_H

#include "base/json.h"

/* A negative `to` leaves the function that starts on line -to. */
struct tn_branch {
    int from;
    int to;
};

struct tn_function {
    char *name;     /* qualified: "Class.method", "outer.inner" */
    int first_line; /* of its first decorator, or of `def` */
    int body_line;
    int last_line;
};

/* What there is to cover. Each list is in order of line. */
struct tn_codemap {
    TN_VEC(int) lines; /* the first line of each statement */
    TN_VEC(struct tn_branch) branches;
    TN_VEC(struct tn_function) functions;
};

void tn_codemap_read(struct tn_codemap *map, const cJSON *json);
cJSON *tn_codemap_json(const struct tn_codemap *map); /* the caller frees */
void tn_codemap_release(struct tn_codemap *map);
/* Indexes into the lists, or SIZE_MAX. */
size_t tn_codemap_find_line(const struct tn_codemap *map, int line);
size_t tn_codemap_find_branch(const struct tn_codemap *map, int from, int to);
/* The innermost function whose body holds the line; NULL at the level of a module or class. */
const struct tn_function *tn_codemap_function_at(const struct tn_codemap *map, int line);

/* What was covered: one bit for each of a map's lines and branches. {0} is nothing.
 * It means something only beside the map that it was read with. */
struct tn_coverage {
    struct tn_bits {
        uint64_t *words;
        size_t len;
    } lines, branches;
};

bool tn_coverage_has_line(const struct tn_coverage *coverage, size_t index);
bool tn_coverage_has_branch(const struct tn_coverage *coverage, size_t index);
void tn_coverage_set_line(struct tn_coverage *coverage, size_t index);
void tn_coverage_set_branch(struct tn_coverage *coverage, size_t index);
void tn_coverage_merge(struct tn_coverage *into, const struct tn_coverage *from);
void tn_coverage_release(struct tn_coverage *coverage);

/* As {"lines": [n, …], "branches": [[from, to], …]}. Reading adds to what is there and ignores
 * what the map lacks. The caller frees the JSON. */
void tn_coverage_read(struct tn_coverage *coverage, const struct tn_codemap *map,
                      const cJSON *json);
cJSON *tn_coverage_json(const struct tn_coverage *coverage, const struct tn_codemap *map);

struct tn_count {
    size_t covered;
    size_t total;
};

struct tn_totals {
    struct tn_count lines;
    struct tn_count branches;
};

struct tn_totals tn_coverage_totals(const struct tn_coverage *coverage,
                                    const struct tn_codemap *map);
/* Within the functions that `name` stands for: one function, or all the methods of a class.
 * NULL is the whole file. */
struct tn_totals tn_coverage_totals_of(const struct tn_coverage *coverage,
                                       const struct tn_codemap *map, const char *name);
/* What `coverage` has and `base` lacks. */
struct tn_gain {
    size_t lines;
    size_t branches;
};
struct tn_gain tn_coverage_gain(const struct tn_coverage *coverage, const struct tn_coverage *base);

double tn_count_percent(struct tn_count count);    /* 100 when there is nothing to cover */
double tn_totals_percent(struct tn_totals totals); /* lines plus branches */

/* Appends a Cobertura XML report. file is the path to show, relative to source_root. */
void tn_coverage_put_cobertura(struct tn_buf *out, const struct tn_coverage *coverage,
                               const struct tn_codemap *map, const char *source_root,
                               const char *file);

#endif
