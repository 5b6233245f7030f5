/* Stage 4: has the model write or repair one block, and keeps the tests that may stand. */
#include "base/map.h"
#include "flow/agent/context.h"
#include "flow/agent/proposal.h"
#include "flow/agent/talk.h"
#include "llm/clean.h"
#include "suite/run/guards.h"

enum { MAX_JUDGING_ROUNDS = 8, MAX_FAILURES_SHOWN = 8 };

struct writing {
    struct tn_subject *subject;
    const struct tn_agent_task *task;
    const char *header;
    char *previous;         /* the header and the block before a repair; else NULL */
    struct tn_strvec taken; /* the names that other blocks define */
    struct tn_proposal kept;
    int generation;
    bool changed;
    struct tn_map refused; /* a test's id to the reason, or to NULL once it was mended */
};

static char *file_with(const struct writing *writing, const char *body, int *body_line)
{
    struct tn_blocks blocks = {0};
    tn_blocks_set(&blocks, "HEADER", writing->header ? writing->header : "");
    tn_blocks_set(&blocks, "CASE_01", body);
    *body_line = tn_blocks_body_line(&blocks, "CASE_01");
    char *text = tn_blocks_text(&blocks);
    tn_blocks_release(&blocks);
    return text;
}

static void note_definitions(struct tn_strvec *names, const char *code)
{
    static const char *const STARTS[] = {"def ", "async def ", "class "};
    struct tn_span line;
    while (tn_next_line(&code, &line)) {
        const char *name = line.data;
        for (size_t i = 0; i < TN_COUNT(STARTS); i++)
            if (tn_starts_with(line.data, STARTS[i]))
                name += strlen(STARTS[i]);
        size_t len = strcspn(name, " (:=.[\n");
        if (len && (name != line.data || tn_starts_with(name + len, " = ")))
            tn_strvec_push_take(names, tn_strndup(name, len));
    }
}

static void note_taken_names(struct writing *writing)
{
    struct tn_blocks blocks = {0};
    struct tn_err unreadable;
    if (writing->task->suite &&
        tn_blocks_parse(writing->task->suite, &blocks, &unreadable) == TN_OK)
        TN_EACH (const struct tn_block, block, &blocks)
            if (!tn_equal(block->id, writing->task->block_id))
                note_definitions(&writing->taken, block->body);
    tn_blocks_release(&blocks);
}

static void rename_definition(char **code, const char *from, const char *to)
{
    char *old_start = tn_format("def %s(", from);
    char *new_start = tn_format("def %s(", to);
    char *renamed = tn_replace(*code, old_start, new_start);
    free(*code);
    *code = renamed;
    free(new_start);
    free(old_start);
}

static void rename_clashing_tests(const struct writing *writing, struct tn_proposal *reply)
{
    TN_EACH (struct tn_fragment, test, &reply->fragments) {
        if (test->kind != TN_FRAGMENT_TEST || !tn_strvec_has(&writing->taken, test->id))
            continue;
        char *name = NULL;
        for (int n = 2;
             !name || tn_strvec_has(&writing->taken, name) || tn_proposal_test(reply, name); n++) {
            free(name);
            name = tn_format("%s_%d", test->id, n);
        }
        rename_definition(&test->text, test->id, name);
        tn_json_set_str(test->facts, "name", name);
        tn_set_string(&test->id, name);
        free(name);
    }
}

static bool is_failing(const struct writing *writing, const char *id)
{
    TN_JSON_EACH (failure, writing->task->failures) {
        const char *rest = tn_after_prefix(tn_json_str(failure, "test", ""), id);
        if (rest && (!*rest || *rest == '['))
            return true;
    }
    return false;
}

static const struct tn_fragment *next_added(const struct writing *writing,
                                            const struct tn_proposal *reply, size_t *index)
{
    while (*index < reply->fragments.len) {
        const struct tn_fragment *test = &reply->fragments.items[(*index)++];
        if (test->kind == TN_FRAGMENT_TEST && !test->error &&
            !tn_proposal_test(&writing->kept, test->id))
            return test;
    }
    return NULL;
}

/* A failing test that the reply leaves out while it adds a new one was renamed. It gets the new
 * name in `previous` too, so that the guards compare the two. */
static void drop_renamed(const struct writing *writing, const struct tn_proposal *reply,
                         struct tn_proposal *candidate, char **previous)
{
    size_t index = 0;
    TN_EACH (const struct tn_fragment, old, &writing->kept.fragments) {
        if (old->kind != TN_FRAGMENT_TEST || old->generation || !is_failing(writing, old->id) ||
            tn_proposal_test(reply, old->id))
            continue;
        const struct tn_fragment *successor = next_added(writing, reply, &index);
        if (!successor)
            return;
        tn_proposal_remove(candidate, tn_proposal_test(candidate, old->id));
        rename_definition(previous, tn_json_str(old->facts, "name", ""),
                          tn_json_str(successor->facts, "name", ""));
    }
}

static bool is_fresh_test(const struct writing *writing, const struct tn_fragment *fragment)
{
    return fragment->kind == TN_FRAGMENT_TEST && fragment->generation == writing->generation;
}

static char *clash_among(const struct writing *writing, const struct tn_proposal *candidate,
                         const bool *needed)
{
    for (size_t i = 0; i < candidate->fragments.len; i++) {
        const struct tn_fragment *fragment = &candidate->fragments.items[i];
        if (!needed[i] || !fragment->generation || fragment->kind < TN_FRAGMENT_DEFINITION)
            continue;
        bool harmless = fragment->kind != TN_FRAGMENT_CLASS && writing->task->suite &&
                        strstr(writing->task->suite, fragment->text);
        TN_JSON_EACH (name, harmless ? NULL : tn_json_get(fragment->facts, "binds"))
            if (cJSON_IsString(name) && tn_strvec_has(&writing->taken, name->valuestring))
                return tn_format("another block defines `%s`; choose another name",
                                 name->valuestring);
    }
    return NULL;
}

/* Refuses each new test that cannot stand or, given a culprit, that needs it. Gives how many. */
static size_t refuse_tests(const struct writing *writing, const struct tn_proposal *candidate,
                           struct tn_proposal *reply, const struct tn_fragment *culprit,
                           const char *why)
{
    size_t count = 0;
    TN_EACH (const struct tn_fragment, test, &candidate->fragments) {
        if (!is_fresh_test(writing, test))
            continue;
        bool *needed = tn_alloc(candidate->fragments.len, sizeof(bool));
        const char *module = tn_subject_target(writing->subject)->module;
        char *problem = tn_proposal_trace(candidate, test, module, needed);
        if (!problem)
            problem = clash_among(writing, candidate, needed);
        if (!problem && culprit && needed[culprit - candidate->fragments.items])
            problem = tn_strdup(why);
        struct tn_fragment *offered = tn_proposal_test(reply, test->id);
        if (problem && !offered->error)
            offered->error = tn_strdup(problem);
        count += problem != NULL;
        free(problem);
        free(needed);
    }
    return count;
}

static const struct tn_fragment *culprit_of(const struct tn_proposal *candidate,
                                            const struct tn_violation *violation, int body_line)
{
    int line = violation->line - body_line + 1;
    if (*violation->test)
        return tn_proposal_test(candidate, violation->test);
    TN_EACH (const struct tn_fragment, fragment, &candidate->fragments)
        if (fragment->first_line && fragment->first_line <= line && line <= fragment->last_line)
            return fragment;
    return NULL;
}

/* An autouse fixture that stayed would have every later reply refused too. */
static void withdraw(struct tn_proposal *reply, const struct tn_fragment *culprit)
{
    TN_EACH (struct tn_fragment, fragment, &reply->fragments)
        if (fragment->kind < TN_FRAGMENT_TEST && tn_equal(fragment->text, culprit->text)) {
            tn_proposal_remove(reply, fragment);
            return;
        }
}

/* What no new test is to blame for goes to `objection`, and refuses the whole reply. */
static tn_rc apply_guards(const struct writing *writing, const char *previous,
                          struct tn_proposal *candidate, struct tn_proposal *reply, size_t *refused,
                          struct tn_buf *objection, struct tn_err *err)
{
    int body_line;
    char *body = tn_proposal_print(candidate, NULL);
    char *text = file_with(writing, body, &body_line);
    struct tn_violations violations = {0};
    tn_rc rc = tn_guards_check(writing->subject, text, previous, &violations, err);
    if (rc == TN_EWORKER || rc == TN_ETIMEOUT) { /* code that is nested too deep, for one */
        tn_buf_printf(objection, "%s\n", err->text);
        rc = TN_OK;
    }
    TN_EACH (const struct tn_violation, violation, &violations) {
        const struct tn_fragment *culprit = culprit_of(candidate, violation, body_line);
        size_t blamed =
            culprit ? refuse_tests(writing, candidate, reply, culprit, violation->reason) : 0;
        *refused += blamed;
        if (blamed && violation->guard == TN_GUARD_REACHES_OUTSIDE && !*violation->test)
            withdraw(reply, culprit);
        if (!blamed && !tn_equal(violation->block, "HEADER"))
            tn_buf_printf(objection, "%s: %s\n", *violation->test ? violation->test : "the block",
                          violation->reason);
    }
    tn_violations_release(&violations);
    free(text);
    free(body);
    return rc;
}

static void keep(struct writing *writing, struct tn_proposal *candidate)
{
    char *before = tn_proposal_print(&writing->kept, NULL);
    char *after = tn_proposal_print(candidate, NULL);
    writing->changed = writing->changed || !tn_equal(before, after);
    /* Merely reading the old block may have supplied the import that it failed for. */
    TN_EACH (const struct tn_fragment, fragment, &writing->kept.fragments)
        writing->changed |= fragment->kind == TN_FRAGMENT_GUESS && !fragment->generation &&
                            strstr(after, fragment->text);
    free(before);
    free(after);
    tn_proposal_release(&writing->kept);
    writing->kept = *candidate;
    *candidate = (struct tn_proposal){0};
}

/* Each refusal changes what the other tests stand beside, so it is judged again until none is. */
static tn_rc judge(struct writing *writing, struct tn_proposal *reply, struct tn_buf *objection,
                   struct tn_err *err)
{
    tn_rc rc = TN_OK;
    size_t refused = 1;
    for (int round = 0; rc == TN_OK && refused && round < MAX_JUDGING_ROUNDS; round++) {
        struct tn_proposal candidate = {0};
        tn_buf_clear(objection);
        tn_proposal_merge(&candidate, &writing->kept, reply);
        char *previous = tn_strdup(writing->previous);
        drop_renamed(writing, reply, &candidate, &previous);
        refused = refuse_tests(writing, &candidate, reply, NULL, NULL);
        if (!refused)
            rc = apply_guards(writing, previous, &candidate, reply, &refused, objection, err);
        if (rc == TN_OK && !refused && !objection->len) {
            keep(writing, &candidate);
            tn_set_string(&writing->previous, previous);
        }
        free(previous);
        tn_proposal_release(&candidate);
    }
    return rc;
}

static void complain(struct writing *writing, const struct tn_proposal *reply,
                     struct tn_buf *complaint)
{
    if (complaint->len)
        free(tn_map_put(&writing->refused, "the reply", tn_trim(tn_strdup(complaint->data))));
    TN_EACH (const struct tn_fragment, fragment, &reply->fragments) {
        /* A stray line of chatter that no test needs is not worth another call. */
        if (fragment->kind < TN_FRAGMENT_TEST || (!*fragment->id && writing->changed))
            continue;
        const char *id = *fragment->id ? fragment->id : "a statement";
        free(tn_map_put(&writing->refused, id, tn_strdup(fragment->error)));
        if (fragment->error)
            tn_buf_printf(complaint, "%s is refused: %s\n", id, fragment->error);
    }
    if (complaint->len)
        tn_buf_puts(complaint, "Send one Python code block with only those mended.");
    else if (!writing->changed)
        tn_buf_puts(complaint, writing->previous
                                   ? "That changes nothing. Send the repaired tests."
                                   : "There is no function named test_… in that reply. Send one "
                                     "Python code block with the tests.");
}

static tn_rc check(void *context, const char *text, struct tn_buf *complaint, struct tn_err *err)
{
    struct writing *writing = context;
    char *code = tn_clean_code(text);
    struct tn_proposal reply = {0};
    tn_rc rc = TN_OK;
    if (*code)
        rc = tn_proposal_read(writing->subject, writing->header, code, ++writing->generation,
                              &reply, err);
    if (rc == TN_EINPUT) {
        tn_buf_printf(complaint, "%s\n", err->text);
        rc = TN_OK;
    } else if (rc == TN_OK && *code) {
        rename_clashing_tests(writing, &reply);
        rc = judge(writing, &reply, complaint, err);
    }
    complain(writing, &reply, complaint);
    tn_proposal_release(&reply);
    free(code);
    return rc;
}

static char *describe_failures(const struct tn_agent *agent, const cJSON *failures)
{
    struct tn_buf out = {0};
    size_t count = 0;
    TN_JSON_EACH (failure, failures) {
        if (count++ == MAX_FAILURES_SHOWN)
            break;
        tn_context_put_failure(&out, failure, tn_config_double(agent->config, "run.timeout"));
        if (*tn_json_str(failure, "note", ""))
            tn_buf_printf(&out, "Diagnosis (%s): %s\n", tn_json_str(failure, "action", "repair"),
                          tn_json_str(failure, "note", ""));
        tn_buf_putc(&out, '\n');
    }
    return tn_buf_detach(&out);
}

static void set_values(const struct tn_agent *agent, const struct tn_agent_brief *brief,
                       const struct tn_agent_task *task, struct tn_prompt_values *values)
{
    const struct tn_target *target = tn_subject_target(agent->subject);
    const char *source = tn_subject_source(agent->subject);
    const char *callable = tn_json_str(task->plan_case, "callable", target->focus);
    struct tn_strvec names = {0};
    if (!tn_is_empty(callable))
        tn_strvec_push(&names, callable);
    tn_prompt_set_take(
        values, "source",
        tn_context_source(source, tn_subject_map(agent->subject), &names, task->missed));
    tn_prompt_set_take(
        values, "requirements",
        tn_context_requirements(brief->requirements, tn_json_get(task->plan_case, "requirements")));
    tn_prompt_set_take(values, "missed", tn_context_missed(source, task->missed));
    tn_prompt_set(values, "header", brief->header);
    tn_prompt_set(values, "rolled_back", task->rolled_back);
    if (task->text) {
        tn_prompt_set_essential(values, "block", task->text);
        tn_prompt_set_take(values, "failures", describe_failures(agent, task->failures));
    } else if (names.len && *callable == '_' && !target->focus) {
        tn_prompt_set_take(values, "case",
                           tn_format("`%s`, which is private, so go through the public names: %s",
                                     callable, tn_json_str(task->plan_case, "goal", "")));
    } else if (names.len) {
        tn_prompt_set_take(
            values, "case",
            tn_format("`%s`: %s", callable, tn_json_str(task->plan_case, "goal", "")));
        tn_prompt_set_take(values, "import",
                           tn_format("from %s import %.*s", target->module,
                                     (int)strcspn(callable, "."), callable));
    } else {
        tn_prompt_set(values, "case", tn_json_str(task->plan_case, "goal", NULL));
        tn_prompt_set_take(values, "import", tn_format("from %s import NAME", target->module));
    }
    tn_strvec_release(&names);
}

static void hand_over(struct writing *writing, struct tn_agent_block *out)
{
    if (writing->changed)
        out->text = tn_proposal_print(&writing->kept, &out->imports);
    if (out->text && !*out->text)
        tn_set_string(&out->text, NULL);
    TN_EACH (const struct tn_fragment, fragment, &writing->kept.fragments) {
        char *seed = fragment->generation ? tn_proposal_seed(&writing->kept, fragment) : NULL;
        if (seed)
            tn_strvec_push_take(&out->seeds, seed);
    }
    for (size_t i = 0; i < writing->refused.len; i++) {
        const struct tn_map_entry *entry = &writing->refused.entries[i];
        if (entry->value)
            tn_strvec_pushf(&out->refused, "%s: %s", entry->key, (const char *)entry->value);
    }
}

tn_rc tn_agent_write(struct tn_agent *agent, const struct tn_agent_brief *brief,
                     const struct tn_agent_task *task, struct tn_agent_block *out,
                     struct tn_err *err)
{
    *out = (struct tn_agent_block){0};
    struct writing writing = {.subject = agent->subject, .task = task, .header = brief->header};
    note_taken_names(&writing);
    tn_rc rc = TN_OK;
    if (task->text) {
        int body_line;
        char *code = tn_normalize_lines(tn_strdup(task->text));
        writing.previous = file_with(&writing, code, &body_line);
        rc = tn_proposal_read(agent->subject, brief->header, code, 0, &writing.kept, err);
        free(code);
    }
    if (rc == TN_OK || rc == TN_EINPUT) { /* a block that cannot be read is written anew */
        struct tn_talk talk = {.stage = "generate",
                               .prompt = task->text ? "repair" : NULL,
                               .topic = task->block_id,
                               .tools = !brief->is_frugal || !task->text,
                               .check = check,
                               .context = &writing};
        set_values(agent, brief, task, &talk.values);
        rc = tn_talk(agent, brief, &talk, err);
    }
    if (rc == TN_OK)
        hand_over(&writing, out);
    tn_map_release(&writing.refused, free);
    tn_proposal_release(&writing.kept);
    tn_strvec_release(&writing.taken);
    free(writing.previous);
    return rc;
}

void tn_agent_block_release(struct tn_agent_block *block)
{
    free(block->text);
    tn_strvec_release(&block->imports);
    tn_strvec_release(&block->seeds);
    tn_strvec_release(&block->refused);
    block->text = NULL;
}
