#include "engine/claims.h"

#include "base/clock.h"
#include "base/fs.h"
#include "base/hash.h"
#include "base/path.h"
#include "base/text.h"
#include "flow/agent/agent.h"
#include "flow/session/requirements.h"
#include "suite/run/subject.h"

#include <stdio.h>
#include <unistd.h>

/* The caller frees. */
static char *path_for(const struct tn_config *config, const struct tn_subject *subject,
                      const char *other)
{
    const struct tn_target *target = tn_subject_target(subject);
    char digest[TN_SHA256_HEX];
    char *key = tn_format("%s\n%s\n%s\n%s", tn_config_str(config, "api.model"),
                          target->focus ? target->focus : "", other ? other : "",
                          tn_subject_source(subject));
    tn_sha256_hex(key, strlen(key), digest);
    free(key);
    return tn_format("%s/claims/%s-%.10s.md", tn_config_workspace(config), target->slug, digest);
}

static tn_rc ask_agent(const struct tn_claim_asker *asker, struct tn_subject *subject,
                       const char *other, struct tn_agent_claims *claims, struct tn_err *err)
{
    const struct tn_request *request = asker->request;
    struct tn_agent_setup setup = {request->config, asker->db, request->host, subject,
                                   asker->owner};
    struct tn_agent *agent;
    TN_TRY(tn_agent_new(&setup, &agent, err));
    tn_host_progress(request->host, "model", 0, 0, tn_subject_target(subject)->module);
    tn_rc rc =
        other ? tn_agent_find_inputs(agent, other, claims, err)
              : tn_agent_require(agent, &(struct tn_agent_brief){.is_frugal = true}, claims, err);
    tn_agent_free(agent);
    return rc;
}

/* Writes nothing if the model cannot be had. */
static tn_rc write_claims(struct tn_claim_asker *asker, struct tn_subject *subject,
                          const struct tn_facts *facts, const char *other, const char *path,
                          struct tn_err *err)
{
    struct tn_agent_claims claims = {0};
    struct tn_buf text = {0};
    tn_rc rc = ask_agent(asker, subject, other, &claims, err);
    if (rc == TN_EMODEL || rc == TN_ELIMIT || rc == TN_EINPUT) {
        tn_host_warn(asker->request->host, "%s; going on without the model", err->text);
        asker->has_given_up = true;
        rc = TN_OK;
    } else if (rc == TN_OK) {
        char *folder = tn_path_parent(path);
        tn_buf_printf(&text,
                      "# Requirements for %s\n\n`tenon exchanges %s` shows what was asked.\n",
                      tn_subject_target(subject)->module, asker->owner);
        tn_requirements_put_models(&text, 1, &claims.bullets, claims.code.data, facts);
        rc = tn_fs_make_dirs(folder, err);
        rc = rc == TN_OK ? tn_fs_write_text(path, text.data, err) : rc;
        free(folder);
    }
    tn_buf_release(&text);
    tn_agent_claims_release(&claims);
    return rc;
}

static tn_rc ask(void *self, struct tn_subject *subject, const struct tn_facts *facts,
                 const char *other, struct tn_stated_list *out, struct tn_err *err)
{
    struct tn_claim_asker *asker = self;
    const struct tn_config *config = asker->request->config;
    struct tn_requirement_list list = {0};
    char *path = path_for(config, subject, other);
    const char *shown = tn_path_relative(path, tn_config_project_root(config));
    tn_rc rc = tn_fs_exists(path) || asker->has_given_up
                   ? TN_OK
                   : write_claims(asker, subject, facts, other, path, err);
    if (rc == TN_OK && tn_fs_exists(path) &&
        (rc = tn_requirements_read_file(path, shown, &list, out, err)) == TN_OK)
        tn_host_inform(asker->request->host, "trying %zu clause%s of the model's, from %s",
                       out->clauses.len, tn_plural(out->clauses.len), shown);
    tn_requirements_release(&list);
    free(path);
    return rc;
}

struct tn_claim_source tn_claim_asker_init(struct tn_claim_asker *asker,
                                           const struct tn_request *request, struct tn_db *db)
{
    *asker = (struct tn_claim_asker){request, db};
    uint64_t id = tn_hash_mix((uint64_t)(tn_wall_time() * 1e6), (uint64_t)getpid());
    (void)snprintf(asker->owner, sizeof asker->owner, "claims-%08x", (unsigned)id);
    bool wanted = tn_agent_configured(request->config) &&
                  !tn_equal(tn_config_str(request->config, "run.generator"), "search");
    return wanted ? (struct tn_claim_source){asker, ask} : (struct tn_claim_source){0};
}
