/* A public callable of a library. */
#ifndef TN_DIFFERENTIAL_API_H
#define TN_DIFFERENTIAL_API_H

#include "differential/library.h"
#include "differential/signature.h"

struct tn_api {
    const struct tn_library *library;
    const struct tn_namespace *space; /* NULL for one that the user named */
    char *path;                       /* "scipy.stats.norm.logpdf" */
    const char *name;                 /* the end of that, within the namespace: "norm.logpdf" */
    char *module;                     /* what to import for it */
    struct tn_strvec other_names;     /* paths of the same object */
    struct tn_signature signature;
    char *summary; /* the start of its docstring */
};

struct tn_apis {
    TN_VEC(struct tn_api *) all;
};

/* From what worker/tenon_worker/differential/mining.py reports; NULL if that makes no sense. */
struct tn_api *tn_api_from_facts(const cJSON *facts, const struct tn_library *library,
                                 const struct tn_namespace *space);
/* The stored form. The caller frees each result. */
cJSON *tn_api_to_json(const struct tn_api *api);
struct tn_api *tn_api_from_json(const cJSON *json, const struct tn_library *library);

void tn_api_free(struct tn_api *api);
void tn_apis_release(struct tn_apis *apis);

#endif
