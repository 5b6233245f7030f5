/* Stage 6: whose fault each failure is. */
#include "flow/agent/context.h"
#include "flow/agent/talk.h"
#include "suite/run/subject.h"

enum { MAX_FAILURES = 12, SHORTEST_QUOTE = 12 };

static const char *const ACTIONS[] = {
    "rewrite_block", "adjust_assertion", "fix_dependency", "add_case", "mark_xfail", NULL,
};
static const char *const CAUSES[] = {"test", "code", "plan", NULL};

struct triage {
    const char *source;
    const char *requirements;
    cJSON *shown[MAX_FAILURES];
    bool diagnosed[MAX_FAILURES];
    size_t count;
};

static const char *one_of(const char *const *words, const char *word)
{
    while (*words && !tn_equal_fold(*words, word))
        words++;
    return *words;
}

/* A quotation is still one when it is wrapped or quoted in another way. */
static char *words_of(const char *text)
{
    struct tn_strvec words = {0};
    tn_strvec_split(&words, text, " \t\r\n#`\"'.,");
    char *joined = tn_lower(tn_strvec_join(&words, " "));
    tn_strvec_release(&words);
    return joined;
}

static bool is_evidence(const struct triage *analysis, const char *evidence)
{
    char *id = tn_strndup(evidence, strcspn(evidence, " :,."));
    char *quote = words_of(evidence);
    char *source = words_of(analysis->source);
    bool found = tn_context_requirement(analysis->requirements, id).data ||
                 (strlen(quote) >= SHORTEST_QUOTE && strstr(source, quote));
    free(source);
    free(quote);
    free(id);
    return found;
}

static size_t index_of(const struct triage *analysis, const cJSON *diagnosis)
{
    int64_t number = tn_json_int(diagnosis, "number", 0);
    tn_parse_int(tn_json_str(diagnosis, "number", ""), &number);
    if (number >= 1 && (size_t)number <= analysis->count)
        return (size_t)number - 1;
    size_t i = 0;
    while (i < analysis->count && !tn_equal(tn_json_str(analysis->shown[i], "test", ""),
                                            tn_json_str(diagnosis, "test", NULL)))
        i++;
    return i;
}

static void take_diagnosis(struct triage *analysis, size_t index, const cJSON *diagnosis,
                           struct tn_buf *complaint)
{
    const char *action = one_of(ACTIONS, tn_json_str(diagnosis, "action", NULL));
    const char *cause = one_of(CAUSES, tn_json_str(diagnosis, "cause", NULL));
    const char *evidence = tn_json_str(diagnosis, "evidence", "");
    /* A test that is right about the code must not be bent, whatever action came with that. */
    bool blames_code = tn_equal(cause, "code") || tn_equal(action, "mark_xfail");
    if (!action || !cause) {
        tn_buf_printf(complaint, "Failure %zu needs a `cause` and an `action` from the lists.\n",
                      index + 1);
        return;
    }
    if (blames_code && !is_evidence(analysis, evidence)) {
        tn_buf_printf(complaint,
                      "Failure %zu blames the code, but its `evidence` is neither a requirement's "
                      "id nor words from the source. Quote exactly, or else blame the test.\n",
                      index + 1);
        return;
    }
    cJSON *failure = analysis->shown[index];
    tn_json_set_str(failure, "action", blames_code ? "mark_xfail" : action);
    tn_json_set_str(failure, "cause", blames_code ? "code" : cause);
    tn_talk_set_line(failure, "note", tn_json_str(diagnosis, "note", ""));
    if (blames_code)
        tn_talk_set_line(failure, "evidence", evidence);
    analysis->diagnosed[index] = true;
}

static tn_rc check(void *context, const char *reply, struct tn_buf *complaint, struct tn_err *err)
{
    (void)err;
    struct triage *analysis = context;
    cJSON *json = tn_talk_read_json(reply, "diagnoses", complaint);
    TN_JSON_EACH (diagnosis, tn_json_get(json, "diagnoses")) {
        size_t index = index_of(analysis, diagnosis);
        if (index < analysis->count && !analysis->diagnosed[index])
            take_diagnosis(analysis, index, diagnosis, complaint);
    }
    bool complained = complaint->len > 0;
    for (size_t i = 0; !complained && i < analysis->count; i++)
        if (!analysis->diagnosed[i])
            tn_buf_printf(complaint, "Failure %zu has no diagnosis with that `number`.\n", i + 1);
    cJSON_Delete(json);
    return TN_OK;
}

/* The functions of the target that the failing blocks name. */
static char *relevant_source(struct tn_subject *subject, const char *code)
{
    const struct tn_codemap *map = tn_subject_map(subject);
    struct tn_strvec names = {0};
    TN_EACH (const struct tn_function, function, &map->functions) {
        const char *dot = strrchr(function->name, '.');
        char *call = tn_equal(dot, ".__init__")
                         ? tn_format("%.*s(", (int)(dot - function->name), function->name)
                         : tn_format("%s(", dot ? dot : function->name);
        if (strstr(code, call))
            tn_strvec_push(&names, function->name);
        free(call);
    }
    char *source = tn_context_source(tn_subject_source(subject), map, &names, NULL);
    tn_strvec_release(&names);
    return source;
}

tn_rc tn_agent_analyze(struct tn_agent *agent, const struct tn_agent_brief *brief, cJSON *failures,
                       struct tn_err *err)
{
    struct triage analysis = {tn_subject_source(agent->subject), brief->requirements};
    struct tn_buf listed = {0};
    struct tn_strvec blocks = {0};
    TN_JSON_EACH (failure, failures) {
        if (analysis.count == MAX_FAILURES)
            break;
        analysis.shown[analysis.count++] = failure;
        tn_buf_printf(&listed, "%s%zu. ", listed.len ? "\n" : "", analysis.count);
        tn_context_put_failure(&listed, failure, tn_config_double(agent->config, "run.timeout"));
        tn_strvec_push_unique(&blocks, tn_json_str(failure, "code", ""));
    }
    if (!analysis.count)
        return TN_OK;
    struct tn_talk talk = {.stage = "analyze",
                           .tools = !brief->is_frugal,
                           .wants_json = true,
                           .check = check,
                           .context = &analysis};
    char *code = tn_strvec_join(&blocks, "\n\n");
    tn_prompt_set_take(&talk.values, "failures", tn_buf_detach(&listed));
    tn_prompt_set_take(&talk.values, "source", relevant_source(agent->subject, code));
    tn_prompt_set_take(&talk.values, "blocks", code);
    tn_prompt_set_take(&talk.values, "requirements",
                       tn_context_requirements(brief->requirements, NULL));
    tn_strvec_release(&blocks);
    return tn_talk(agent, brief, &talk, err);
}
