/* Settings: flags, then the environment, then the project's tenon.yaml, then the user's file,
 * then the defaults of config/keys.c. Every value is checked when loaded, so getters cannot
 * fail; asking for a key that is not in the table is a bug. Results are borrowed. */
#ifndef TN_CONFIG_CONFIG_H
#define TN_CONFIG_CONFIG_H

#include "base/json.h"

struct tn_config;

enum tn_config_source {
    TN_CONFIG_DEFAULT,
    TN_CONFIG_USER,
    TN_CONFIG_PROJECT,
    TN_CONFIG_ENVIRONMENT,
    TN_CONFIG_FLAG,
};

/* `flags` maps keys to strings, or is NULL. The project is the folder that project.root names,
 * else the nearest one above `near` (a file or folder; NULL for the working folder) that looks
 * like a project, else that folder itself. Sets *out only on TN_OK. */
tn_rc tn_config_load(const cJSON *flags, const char *near, struct tn_config **out,
                     struct tn_err *err);
void tn_config_free(struct tn_config *config);

const char *tn_config_str(const struct tn_config *config, const char *key); /* NULL when unset */
int64_t tn_config_int(const struct tn_config *config, const char *key);     /* 0 when unset */
double tn_config_double(const struct tn_config *config, const char *key);
bool tn_config_bool(const struct tn_config *config, const char *key);
void tn_config_list(const struct tn_config *config, const char *key, struct tn_strvec *out);
enum tn_config_source tn_config_source(const struct tn_config *config, const char *key);

const char *tn_config_source_name(enum tn_config_source source); /* "default", "user", … */

/* For a family such as "libraries.*": pushes the names that are set ("torch", …). */
void tn_config_family(const struct tn_config *config, const char *prefix, struct tn_strvec *out);

/* Absolute paths. */
const char *tn_config_project_root(const struct tn_config *config);
const char *tn_config_workspace(const struct tn_config *config);

/* Pushes the files that must stay hidden from the sandbox and from a model's tools. */
void tn_config_secret_files(const struct tn_config *config, struct tn_strvec *out);

/* A guarded key in a project's file takes effect only once the user has trusted that file
 * (tn_config_trust). Fails, naming the keys and the way out, if any was held back. */
tn_rc tn_config_require_trust(const struct tn_config *config, struct tn_err *err);
/* Pushes "key: value" for each setting that was held back, to show before asking for trust. */
void tn_config_held_back(const struct tn_config *config, struct tn_strvec *out);
/* Records that the user trusts the project's guarded settings as they were loaded. Load again
 * for them to take effect. */
tn_rc tn_config_trust(const struct tn_config *config, struct tn_err *err);

#endif
