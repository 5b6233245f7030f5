/* The stored suite is the truth and the search is a cache: it is lost with the process, and thrown
 * away when the developer changes what it built on. So its tests enter the suite one by one,
 * beside whatever is there. */
#include "base/hash.h"
#include "base/path.h"
#include "base/text.h"
#include "flow/session/plan.h"
#include "flow/stages/flow.h"
#include "suite/text/pieces.h"

/* One of the search's tests, kept under the search's name for it. */
struct written {
    char *name; /* in the suite; NULL once it has left */
    char *text; /* as the search gave it */
    bool seen;
};

static void free_written(void *value)
{
    struct written *written = value;
    free(written->name);
    free(written->text);
    free(written);
}

void tn_flow_forget_search(struct tn_flow *flow)
{
    if (flow->search)
        tn_search_free(flow->search);
    flow->search = NULL;
    tn_requirements_release(&flow->bound);
    tn_map_release(&flow->written, free_written);
}

static tn_rc bind_requirements(struct tn_flow *flow, struct tn_err *err)
{
    TN_VEC(struct tn_requirement) bound = {0};
    tn_rc rc = tn_flow_requirements(flow, &flow->bound, err);
    TN_EACH (struct tn_requirement_entry, entry, &flow->bound) {
        for (size_t i = 0; i < entry->clauses.len && rc == TN_OK; i++) {
            struct tn_clause clause;
            struct tn_err problem;
            if ((rc = tn_clause_parse(entry->clauses.items[i], &clause, err)) != TN_OK)
                break;
            if (entry->from_model && clause.kind == TN_CLAUSE_EXAMPLE)
                tn_search_seed(flow->search, clause.text, &problem);
            else if (tn_clause_check(&clause, flow->facts, &problem) != TN_OK)
                tn_flow_warn(flow, "%s is ignored: %s", entry->id, problem.text);
            else if (!entry->from_model)
                TN_PUSH(&bound, (struct tn_requirement){entry->id, entry->clauses.items[i]});
            tn_clause_release(&clause);
        }
    }
    if (rc == TN_OK)
        rc = tn_search_require(flow->search, bound.items, bound.len, err);
    TN_VEC_RELEASE(&bound);
    return rc;
}

tn_rc tn_flow_start_search(struct tn_flow *flow, struct tn_err *err)
{
    if (flow->search)
        return TN_OK;
    uint64_t seed = (uint64_t)tn_config_int(flow->config, "run.seed");
    uint64_t round = (uint64_t)tn_flow_number(flow, "round");
    struct tn_search_spec spec = {.target = flow->target,
                                  .worker = tn_subject_worker(flow->subject),
                                  .facts = flow->facts,
                                  .host = &flow->host,
                                  .config = flow->config,
                                  .seed = round ? tn_hash_mix(seed, round) : seed,
                                  .is_heavy = tn_subject_is_heavy(flow->subject),
                                  .uses_hashes = tn_subject_uses_hashes(flow->subject),
                                  .no_private = !tn_config_bool(flow->config, "run.private")};
    struct tn_strvec recipes = {0};
    tn_config_list(flow->config, "run.recipes", &recipes);
    for (size_t i = 0; i < recipes.len; i++)
        tn_strvec_push_take(&spec.recipe_files,
                            tn_path_join(flow->target->project_root, recipes.items[i]));
    tn_rc rc = tn_search_new(&spec, &flow->search, err);
    tn_strvec_release(&recipes);
    tn_strvec_release(&spec.recipe_files);
    return rc == TN_OK ? bind_requirements(flow, err) : rc;
}

bool tn_flow_weaken(struct tn_flow *flow, const char *test, const char *statement)
{
    size_t len = strcspn(test, "[");
    for (size_t i = 0; flow->search && i < flow->written.len; i++) {
        const struct written *written = flow->written.entries[i].value;
        if (!written->name || strlen(written->name) != len ||
            strncmp(written->name, test, len) != 0)
            continue;
        char *own_name = tn_format("%s%s", flow->written.entries[i].key, test + len);
        bool known = tn_search_weaken(flow->search, own_name, statement);
        free(own_name);
        return known;
    }
    return false;
}

static bool is_closed(const struct tn_draft *work, const char *id)
{
    return tn_json_bool(tn_json_get(work->entries, id), "rejected", false);
}

/* The case whose block takes new tests of a callable; NULL if the developer wants none. */
static const cJSON *home_of(struct tn_flow *flow, const struct tn_draft *work, cJSON *plan,
                            const char *callable)
{
    TN_JSON_EACH (each, tn_plan_cases(plan)) {
        const char *id = tn_case_id(each);
        if (tn_case_is_models(each) || !tn_equal(tn_json_str(each, "callable", NULL), callable))
            continue;
        if (tn_plan_set_of(plan, id) == TN_SET_DROPPED || is_closed(work, id))
            return NULL;
        if (!tn_work_is_protected(work, flow->session->state, id))
            return each;
    }
    cJSON *added = tn_plan_add(plan, tn_blocks_next_case(&work->blocks), callable, callable,
                               "what the other cases leave", "search");
    tn_names_add(tn_flow_list(flow, "done"), tn_case_id(added));
    return added;
}

static char *renamed(const struct tn_test *test, const char *name)
{
    char *from = tn_format("def %s(", test->name);
    char *to = tn_format("def %s(", name);
    char *text = tn_replace(test->text, from, to);
    free(from);
    free(to);
    return text;
}

/* The search hears only clauses, so it cannot name the mined requirements that have none. */
static bool checks_prose(const struct tn_test *test, const struct tn_requirement_entry *entry)
{
    if (entry->clauses.len || !tn_equal(entry->callable, test->callable->name))
        return false;
    if (strstr(entry->text, "(docstring, line "))
        return tn_equal(test->specified_by, "docstring");
    return !test->raises && strstr(entry->text, "(annotation, line ");
}

static void describe(const struct tn_flow *flow, const struct tn_draft *work, const char *id,
                     const char *name, const struct tn_test *test)
{
    cJSON *known = tn_work_test(work, id, name);
    tn_json_set_str(known, "specified_by", test->specified_by);
    tn_json_set_strings(known, "requirements", &test->requirements);
    TN_EACH (const struct tn_requirement_entry, entry, &flow->bound)
        if (checks_prose(test, entry))
            tn_names_add(tn_json_get(known, "requirements"), entry->id);
    tn_json_set_int(known, "branches", test->branches_added);
    if (test->is_private)
        tn_json_set_bool(known, "private", true);
    if (test->suspicion) {
        tn_json_set_str(known, "suspected_bug", test->suspicion->reason);
        tn_json_set_strf(known, "repro", "%s\n\n%s", test->suspicion->imports,
                         test->suspicion->body);
        cJSON *finding = tn_json_set_object(known, "finding");
        tn_json_set_str(finding, "promised_by", test->suspicion->promised_by);
        tn_json_set_str(finding, "input", test->suspicion->input);
        tn_json_set_str(finding, "got", test->suspicion->got);
        tn_json_set_str(finding, "expected", test->suspicion->expected);
    }
}

static void add_test(struct tn_flow *flow, struct tn_draft *work, cJSON *plan,
                     const struct tn_test *test, struct written *written)
{
    const cJSON *home = home_of(flow, work, plan, test->callable->name);
    if (!home)
        return;
    const char *id = tn_case_id(home);
    const char *body = tn_work_body(work, id);
    if (body && strstr(body, test->text))
        return; /* an earlier search wrote the very same */
    written->name = tn_strdup(test->name);
    for (int copy = 2; tn_work_block_of(work, written->name); copy++) {
        free(written->name);
        written->name = tn_format("%s_%d", test->name, copy);
    }
    char *text = renamed(test, written->name);
    tn_work_propose_take(work, id, tn_pieces_append(body ? body : "", text), "search");
    free(text);
    tn_json_set_str(tn_work_entry(work, id), "name", test->callable->name);
    describe(flow, work, id, written->name, test);
}

/* With a NULL test, takes it out. */
static void change_test(struct tn_flow *flow, struct tn_draft *work, const struct tn_test *test,
                        struct written *written)
{
    char *id = tn_strdup(written->name ? tn_work_block_of(work, written->name) : NULL);
    if (id && !tn_work_is_protected(work, flow->session->state, id)) {
        const char *body = tn_work_body(work, id);
        char *text = test ? renamed(test, written->name) : NULL;
        tn_work_propose_take(work, id,
                             text ? tn_pieces_replace(body, written->name, text)
                                  : tn_pieces_remove(body, written->name),
                             "search");
        if (test)
            describe(flow, work, id, written->name, test);
        free(text);
    }
    if (!test)
        tn_set_string(&written->name, NULL);
    free(id);
}

/* The header may lose what is no longer needed only while every test is this search's own. */
static void update_header(struct tn_flow *flow, struct tn_draft *work)
{
    size_t own = 0, all = tn_work_count_tests(work);
    for (size_t i = 0; i < flow->written.len; i++)
        own += ((struct written *)flow->written.entries[i].value)->name != NULL;
    bool foreign = own != all;
    TN_EACH (const struct tn_block, block, &work->blocks)
        foreign |= tn_work_is_protected(work, flow->session->state, block->id) ||
                   is_closed(work, block->id);
    if (!all && !foreign)
        tn_work_propose(work, TN_HEADER, NULL, "search");
    if (!own)
        return;
    struct tn_buf header = {0};
    tn_search_put_header(flow->search, &header);
    if (foreign)
        tn_work_need(work, tn_buf_str(&header));
    else
        tn_work_propose(work, TN_HEADER, tn_buf_str(&header), "search");
    tn_buf_release(&header);
}

/* Tests that were set aside, refused or had no home leave the search too, so that its header
 * needs nothing for them. */
static void drop_unwanted(struct tn_flow *flow, const struct tn_draft *work)
{
    for (size_t i = 0; i < flow->written.len; i++) {
        struct written *written = flow->written.entries[i].value;
        if (written->name && !tn_work_block_of(work, written->name))
            tn_set_string(&written->name, NULL);
        if (!written->name && written->seen)
            tn_search_drop(flow->search, flow->written.entries[i].key);
    }
}

void tn_flow_harvest(struct tn_flow *flow, struct tn_draft *work, cJSON *plan)
{
    if (!flow->search)
        return;
    struct tn_map present = {0};
    for (size_t i = 0; i < tn_search_test_count(flow->search); i++)
        tn_map_put(&present, tn_search_test(flow->search, i)->name, NULL);
    for (size_t i = 0; i < flow->written.len; i++) {
        struct written *written = flow->written.entries[i].value;
        written->seen = tn_map_has(&present, flow->written.entries[i].key);
        if (!written->seen)
            change_test(flow, work, NULL, written);
    }
    tn_map_release(&present, NULL);

    for (size_t i = 0; i < tn_search_test_count(flow->search); i++) {
        const struct tn_test *test = tn_search_test(flow->search, i);
        struct written *written = tn_map_get(&flow->written, test->name);
        if (!written)
            tn_map_put(&flow->written, test->name, written = TN_NEW(struct written));
        if (!written->name)
            add_test(flow, work, plan, test, written);
        else if (!tn_equal(written->text, test->text))
            change_test(flow, work, test, written);
        tn_set_string(&written->text, test->text);
        written->seen = true;
    }
    drop_unwanted(flow, work);
    update_header(flow, work);
}
