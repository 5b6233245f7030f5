/* What the stages share: the host, the subject, the state as the step would leave it, the log. */
#include "base/clock.h"
#include "base/fs.h"
#include "base/text.h"
#include "exec/sandbox/template.h"
#include "flow/session/regressions.h"
#include "flow/stages/flow.h"
#include "store/sessions.h"

#include <fcntl.h>
#include <unistd.h>

static const double LOG_EVENT_INTERVAL = 0.03;

static tn_rc attend(void *self, struct tn_err *err)
{
    struct tn_flow *flow = self;
    if (flow->in_query)
        return TN_OK;
    tn_rc rc = tn_host_checkin(flow->outer, err);
    flow->cancelled |= rc != TN_OK;
    if (flow->outer && flow->session && flow->session->clock_started > 0)
        flow->session->clock_started += flow->outer->paused_seconds - flow->host.paused_seconds;
    if (flow->outer)
        flow->host.paused_seconds = flow->outer->paused_seconds;
    if (rc == TN_OK && flow->session && flow->session->disturbed)
        return tn_fail(err, TN_ECANCEL, "the stage was abandoned");
    return rc;
}

static void emit_take(void *self, const char *type, cJSON *fields)
{
    tn_host_emit_take(((struct tn_flow *)self)->outer, type, fields);
}

void tn_flow_host_init(struct tn_flow *flow, struct tn_host *outer)
{
    flow->outer = outer;
    flow->host = (struct tn_host){.self = flow,
                                  .fd = outer ? outer->fd : -1,
                                  .attend = attend,
                                  .emit_take = emit_take,
                                  .paused_seconds = outer ? outer->paused_seconds : 0};
}

bool tn_flow_borrow_worker(struct tn_flow *flow)
{
    if (!flow || !flow->worker_is_free || !flow->subject)
        return false;
    flow->in_query = true;
    flow->host.fd = -1;
    return true;
}

void tn_flow_return_worker(struct tn_flow *flow)
{
    flow->in_query = false;
    flow->host.fd = flow->outer ? flow->outer->fd : -1;
}

static void show_setup_output(void *context, const char *bytes, size_t len)
{
    struct tn_flow *flow = context;
    if (flow->session)
        tn_flow_log(flow, bytes, len);
}

static tn_rc run_setup_commands(struct tn_flow *flow, struct tn_subject *subject,
                                struct tn_err *err)
{
    if (flow->session && tn_json_bool(flow->session->options, "set_up", false))
        return TN_OK;
    const struct tn_target *target = flow->target;
    struct tn_template_values values = {target->spec, target->slug, target->project_root,
                                        target->test_file};
    return tn_template_run_setup(flow->config, tn_subject_spec(subject)->python, &values,
                                 show_setup_output, flow, &flow->host, err);
}

tn_rc tn_flow_load_subject(struct tn_flow *flow, struct tn_err *err)
{
    if (flow->subject)
        return TN_OK;
    struct tn_subject *subject = NULL;
    TN_TRY(tn_subject_new(flow->target, flow->config, &flow->host, flow->options->pool, &subject,
                          err));
    tn_rc rc = run_setup_commands(flow, subject, err);
    if (rc == TN_OK) {
        tn_host_progress(&flow->host, "import", 0, 0, flow->target->spec);
        rc = tn_subject_load(subject, err);
    }
    if (rc != TN_OK) {
        tn_subject_free(subject);
        return rc;
    }
    flow->subject = subject;
    tn_flow_hash_source(flow);
    return TN_OK;
}

tn_rc tn_flow_load_facts(struct tn_flow *flow, struct tn_err *err)
{
    if (flow->facts)
        return TN_OK;
    struct tn_worker *worker = tn_subject_worker(flow->subject);
    struct tn_facts *facts = NULL;
    TN_TRY(tn_facts_gather(flow->target, worker, flow->config, &flow->host, &facts, err));
    tn_rc rc = tn_reach_survey(flow->target, worker, facts, err);
    if (rc == TN_OK)
        flow->facts = facts;
    else
        tn_facts_free(facts);
    return rc;
}

void tn_flow_unload_subject(struct tn_flow *flow)
{
    tn_flow_forget_search(flow);
    tn_mutants_release(&flow->mutants);
    if (flow->agent)
        tn_agent_free(flow->agent);
    if (flow->facts)
        tn_facts_free(flow->facts);
    tn_subject_free(flow->subject);
    cJSON_Delete(flow->loaded);
    flow->mutants_tried = false;
    flow->last_run = flow->harmless_suite = 0;
    flow->agent = NULL;
    flow->facts = NULL;
    flow->subject = NULL;
    flow->loaded = NULL;
}

void tn_flow_release_tools(struct tn_flow *flow)
{
    tn_flow_unload_subject(flow);
    tn_target_free(flow->target);
    free(flow->model_off);
    free(flow->note);
    if (flow->log >= 0)
        close(flow->log);
}

const cJSON *tn_flow_state(const struct tn_flow *flow, const char *key)
{
    const cJSON *changed = tn_json_get(flow->step.state, key);
    if (!changed)
        return tn_json_get(flow->session->state, key);
    return cJSON_IsNull(changed) ? NULL : changed;
}

double tn_flow_number(const struct tn_flow *flow, const char *key)
{
    const cJSON *value = tn_flow_state(flow, key);
    return cJSON_IsNumber(value) ? value->valuedouble : 0;
}

bool tn_flow_flag(const struct tn_flow *flow, const char *key)
{
    return cJSON_IsTrue(tn_flow_state(flow, key));
}

cJSON *tn_flow_list(struct tn_flow *flow, const char *key)
{
    return tn_change_list(&flow->step, flow->session->state, key);
}

tn_rc tn_flow_text(struct tn_flow *flow, const char *name, const char **text, struct tn_err *err)
{
    const cJSON *changed = tn_json_get(flow->step.artifacts, name);
    if (!changed)
        return tn_session_text(flow->session, name, text, err);
    *text = cJSON_GetStringValue(changed);
    return TN_OK;
}

tn_rc tn_flow_json(struct tn_flow *flow, const char *name, cJSON **value, struct tn_err *err)
{
    const char *text = NULL;
    *value = NULL;
    TN_TRY(tn_flow_text(flow, name, &text, err));
    return text ? tn_json_parse(text, strlen(text), value, err) : TN_OK;
}

tn_rc tn_flow_requirements(struct tn_flow *flow, struct tn_requirement_list *out,
                           struct tn_err *err)
{
    const char *text = NULL;
    int line = 0;
    TN_TRY(tn_flow_text(flow, TN_ARTIFACT_REQUIREMENTS, &text, err));
    if (tn_requirements_parse(text, NULL, out, &line, err) != TN_OK)
        return tn_err_wrap(err, "%s:%d", TN_ARTIFACT_REQUIREMENTS, line);
    return TN_OK;
}

bool tn_flow_last_epoch(const struct tn_flow *flow)
{
    return tn_state_epoch(flow->session->state) >= tn_config_int(flow->config, "run.epoch");
}

bool tn_flow_searches(const struct tn_flow *flow)
{
    return !tn_equal(tn_json_str(flow->session->options, "generator", NULL), "llm");
}

bool tn_flow_adds_tests(const struct tn_flow *flow)
{
    return tn_flow_flag(flow, "more_wanted") ||
           (!tn_flow_flag(flow, "up_to_date") &&
            !tn_regressions_of_tenons(tn_flow_state(flow, "changes")));
}

void tn_flow_warn(struct tn_flow *flow, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = tn_vformat(format, arguments);
    va_end(arguments);
    /* A store that cannot take a warning fails the next commit too, which is reported. */
    struct tn_err ignored;
    tn_store_session_event_add(flow->session->db, flow->session->id, "warning", text, &ignored);
    tn_host_warn(&flow->host, "%s", text);
    free(text);
}

tn_rc tn_flow_tolerate(struct tn_flow *flow, const char *work, tn_rc outcome,
                       const struct tn_err *err)
{
    if (outcome != TN_EWORKER && outcome != TN_ETIMEOUT && outcome != TN_ELIMIT)
        return outcome;
    tn_flow_warn(flow, "%s ended early: %s", work, err->text);
    return TN_OK;
}

void tn_flow_announce_log(struct tn_flow *flow)
{
    off_t size = flow->log < 0 ? -1 : lseek(flow->log, 0, SEEK_END);
    if (size < 0 || (size_t)size == flow->log_announced)
        return;
    flow->log_announced = (size_t)size;
    flow->log_announced_at = tn_now();
    cJSON *event = cJSON_CreateObject();
    tn_json_set_strf(event, "path", "%s/output.log", flow->session->folder);
    tn_json_set_int(event, "size", size);
    tn_host_emit_take(&flow->host, "output", event);
}

void tn_flow_log(void *context, const char *bytes, size_t len)
{
    struct tn_flow *flow = context;
    if (flow->log < 0) {
        char *path = tn_session_path(flow->session, "output.log");
        flow->log = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
        free(path);
    }
    /* The log is for reading along: the results do not depend on it. */
    if (flow->log >= 0 && tn_fs_write_all(flow->log, bytes, len) &&
        tn_now() - flow->log_announced_at >= LOG_EVENT_INTERVAL)
        tn_flow_announce_log(flow);
}
