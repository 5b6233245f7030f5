/* Tells a search what the developer asks of it: the requirements' clauses, and what to avoid. */
#include "base/hash.h"
#include "base/text.h"
#include "flow/stages/flow.h"
#include "write/round.h"

static tn_rc start(const struct tn_flow *flow, uint64_t salt, struct tn_search **out,
                   struct tn_err *err)
{
    uint64_t seed = (uint64_t)tn_config_int(flow->config, "run.seed");
    return tn_search_start(flow->subject, flow->facts, salt ? tn_hash_mix(seed, salt) : seed,
                           !tn_flow_calls_private(flow), out, err);
}

/* What is said below a callable's heading is said of that callable. Release *out on TN_OK. */
static tn_rc read_clause(const struct tn_facts *facts, const struct tn_requirement_entry *entry,
                         const char *text, struct tn_clause *out, struct tn_err *err)
{
    TN_TRY(tn_clause_parse(text, out, err));
    const struct tn_callable *subject =
        entry->callable ? tn_facts_find(facts, entry->callable) : NULL;
    if (!out->scope && subject && out->kind != TN_CLAUSE_SKIP && out->kind != TN_CLAUSE_EXAMPLE)
        out->scope = tn_strdup(subject->name);
    return TN_OK;
}

static bool is_mined(const struct tn_constraints *mined, const char *clause)
{
    TN_EACH (const struct tn_constraint, constraint, mined)
        if (tn_equal(constraint->clause, clause))
            return true;
    return false;
}

struct binding_work {
    struct tn_flow *flow;
    struct tn_search *search;
    struct tn_constraints mined;
    struct tn_strvec texts; /* behind `bound` */
    TN_VEC(struct tn_requirement) bound;
    cJSON *ignored;
};

static void keep(struct binding_work *work, const char *id, const char *text,
                 const struct tn_clause *clause)
{
    struct tn_buf scoped = {0};
    if (is_mined(&work->mined, text))
        tn_buf_puts(&scoped, text);
    else
        tn_clause_put(&scoped, clause);
    tn_strvec_push_take(&work->texts, tn_buf_detach(&scoped));
    TN_PUSH(&work->bound, (struct tn_requirement){id, work->texts.items[work->texts.len - 1]});
}

static tn_rc bind_clause(struct binding_work *work, const struct tn_requirement_entry *entry,
                         const char *text, struct tn_err *err)
{
    struct tn_clause clause;
    TN_TRY(read_clause(work->flow->facts, entry, text, &clause, err));
    tn_rc rc = TN_OK;
    bool is_law = tn_clause_is_law(&clause);
    if (entry->from_model && clause.kind == TN_CLAUSE_EXAMPLE && !is_law)
        tn_search_seed(work->search, clause.text, &(struct tn_err){0});
    else if (!entry->from_model && !is_mined(&work->mined, text))
        rc = tn_search_vet(work->search, &clause, err);
    if (rc == TN_EINPUT)
        tn_json_set_str(work->ignored, entry->id, err->text);
    else if (rc == TN_OK && !entry->from_model && !is_law)
        keep(work, entry->id, text, &clause);
    tn_clause_release(&clause);
    return rc == TN_EINPUT ? TN_OK : rc;
}

static tn_rc define(struct tn_search *search, const char *requirements, struct tn_err *err)
{
    struct tn_map definitions = {0};
    tn_requirements_definitions(requirements, &definitions);
    tn_rc rc = tn_search_define(search, &definitions, err);
    tn_map_release(&definitions, free);
    return rc;
}

static tn_rc bind_requirements(struct tn_flow *flow, struct tn_search *search, struct tn_err *err)
{
    struct binding_work work = {flow, search, .ignored = cJSON_CreateObject()};
    tn_requirements_release(&flow->bound);
    tn_constraints_mine(flow->facts, &work.mined);
    const char *text = NULL;
    tn_rc rc = tn_flow_text(flow, TN_ARTIFACT_REQUIREMENTS, &text, err);
    rc = rc == TN_OK ? define(search, text, err) : rc;
    rc = rc == TN_OK ? tn_flow_requirements(flow, &flow->bound, err) : rc;
    TN_EACH (struct tn_requirement_entry, entry, &flow->bound)
        for (size_t i = 0; i < entry->clauses.len && rc == TN_OK; i++)
            rc = bind_clause(&work, entry, entry->clauses.items[i], err);
    if (rc == TN_OK)
        rc = tn_search_require(search, work.bound.items, work.bound.len, err);
    TN_EACH (struct tn_requirement_entry, entry, &flow->bound)
        if (tn_json_get(work.ignored, entry->id))
            tn_strvec_release(&entry->clauses); /* so that no law is made of them */
    TN_JSON_EACH (problem, work.ignored)
        if (!tn_json_get(tn_flow_state(flow, "ignored"), problem->string))
            tn_flow_warn(flow, "%s is ignored: %s", problem->string, problem->valuestring);
    tn_json_set_take(tn_change_state(&flow->step), "ignored", work.ignored);
    tn_constraints_release(&work.mined);
    tn_strvec_release(&work.texts);
    TN_VEC_RELEASE(&work.bound);
    return rc;
}

void tn_flow_tell_rejections(const struct tn_flow *flow, struct tn_search *search)
{
    TN_JSON_EACH (each, tn_flow_state(flow, TN_STATE_REJECTED))
        tn_search_avoid(search, tn_json_str(each, "callable", ""),
                        tn_json_str(each, "whole_code", tn_json_str(each, "code", "")));
}

tn_rc tn_flow_new_search(struct tn_flow *flow, uint64_t salt, struct tn_search **out,
                         struct tn_err *err)
{
    TN_TRY(start(flow, salt, out, err));
    tn_flow_tell_rejections(flow, *out);
    return bind_requirements(flow, *out, err);
}

static bool has_clause(const struct tn_requirement_list *list,
                       const struct tn_requirement_entry *entry, const char *clause)
{
    TN_EACH (const struct tn_requirement_entry, other, list)
        if (tn_equal(other->callable, entry->callable) && !other->from_model &&
            tn_strvec_has(&other->clauses, clause))
            return true;
    return false;
}

static tn_rc vet(struct tn_flow *flow, struct tn_search **search, const char *edited,
                 const struct tn_requirement_entry *entry, const char *text, struct tn_err *err)
{
    struct tn_clause clause;
    TN_TRY(read_clause(flow->facts, entry, text, &clause, err));
    bool needs_python = clause.kind != TN_CLAUSE_LIMIT && clause.kind != TN_CLAUSE_SKIP;
    tn_rc rc = tn_clause_check(&clause, flow->facts, err);
    if (rc == TN_OK && needs_python && tn_flow_borrow_worker(flow)) {
        if (!*search && (rc = start(flow, 0, search, err)) == TN_OK)
            rc = define(*search, edited, err);
        rc = rc == TN_OK ? tn_search_vet(*search, &clause, err) : rc;
        tn_flow_return_worker(flow);
    }
    tn_clause_release(&clause);
    return rc;
}

tn_rc tn_flow_vet_requirements(struct tn_flow *flow, const char *text,
                               const struct tn_requirement_list *edited, int *line,
                               struct tn_err *err)
{
    struct tn_requirement_list present = {0};
    struct tn_search *search = NULL;
    tn_rc rc = tn_flow_requirements(flow, &present, err);
    for (size_t i = 0; i < edited->len && rc == TN_OK; i++) {
        const struct tn_requirement_entry *entry = &edited->items[i];
        for (size_t k = 0; k < entry->clauses.len && rc == TN_OK && !entry->from_model; k++)
            if (!has_clause(&present, entry, entry->clauses.items[k]))
                rc = vet(flow, &search, text, entry, entry->clauses.items[k], err);
        if (rc != TN_OK) {
            *line = entry->line;
            tn_err_wrap(err, "%s", entry->id);
        }
    }
    if (search && tn_flow_borrow_worker(flow)) {
        tn_search_free(search);
        tn_flow_return_worker(flow);
    }
    tn_requirements_release(&present);
    return rc;
}
