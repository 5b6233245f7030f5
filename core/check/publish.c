/* Turns faults, and the suspected bugs of examples, exact values and crashes, into findings. */
#include "check/run.h"

#include "check/checker.h"
#include "check/promise.h"
#include "findings/source.h"
#include "suite/run/subject.h"
#include "write/writer.h"

#include <math.h>

/* Within a verdict, what the code's own words promise comes first, then what is seen most widely.
 */
enum { RANK_OF_A_QUOTE = 40, MOST_RANK_OF_OTHERS = 20 };

static cJSON *find(const cJSON *findings, const char *key, const char *value)
{
    TN_JSON_EACH (finding, findings)
        if (value && tn_equal(tn_json_str(finding, key, NULL), value))
            return finding;
    return NULL;
}

static void summarise(const struct tn_check_run *run, const cJSON *stored, cJSON *summary)
{
    static const char *const keys[] = {
        "id",       "api",  "law",    "verdict", "promised_by", "input", "got",  "expected",
        "repro",    "kind", "claim",  "promise", "doubt",       "file",  "line", "promise_line",
        "callable", "also", "family", "site",    "mark",        "rank"};
    for (size_t i = 0; i < TN_COUNT(keys); i++)
        if (tn_json_get(stored, keys[i]) && !cJSON_IsNull(tn_json_get(stored, keys[i])))
            tn_json_set_copy(summary, keys[i], tn_json_get(stored, keys[i]));
    tn_json_set_bool(summary, "accepted",
                     tn_baseline_accepts(run->baseline, stored) ||
                         tn_equal(tn_json_str(stored, "mark", NULL), "dismissed"));
}

/* Sets *id, unless that is NULL. */
static tn_rc store(const struct tn_check_run *run, const struct tn_checker *checker,
                   const struct tn_finding *finding, char **id, struct tn_err *err)
{
    cJSON *stored = NULL;
    TN_TRY(tn_findings_add(run->db, finding, checker->search->spec.target, &stored, err));
    cJSON *known = find(run->findings, "id", tn_json_str(stored, "id", ""));
    cJSON *summary = known ? known : tn_json_push_object(run->findings);
    summarise(run, stored, summary);
    if (!known) {
        cJSON *fields = cJSON_CreateObject();
        tn_json_set_copy(fields, "finding", summary);
        tn_host_emit_take(run->host, "check.finding", fields);
    }
    if (id)
        tn_set_string(id, tn_json_str(stored, "id", ""));
    cJSON_Delete(stored);
    return TN_OK;
}

static cJSON *new_detail(const struct tn_checker *checker, const struct tn_callable *callable,
                         const struct tn_law *law, int promise_line)
{
    cJSON *detail = cJSON_CreateObject();
    tn_json_set_str(detail, "callable", callable->name);
    tn_json_set_str(detail, "family", law->family);
    tn_json_set_str(detail, "file", checker->search->spec.target->source_file);
    tn_json_set_int(detail, "line", callable->line);
    if (promise_line) {
        char *quote = tn_source_quote(tn_subject_source(checker->subject), promise_line);
        tn_json_set_str(detail, "promise", quote);
        tn_json_set_int(detail, "promise_line", promise_line);
        free(quote);
    }
    return detail;
}

static size_t list_folded(const struct tn_checker *checker, const struct tn_fault *fault,
                          cJSON *detail)
{
    struct tn_strvec also = {0};
    TN_EACH (struct tn_fault *const, each, &checker->faults) {
        const struct tn_fault *other = *each;
        const char *law = other->claim->law->name;
        char *text = tn_format("%s: %s", other->api, law);
        if (other->root == fault &&
            !(tn_equal(other->api, fault->api) && tn_equal(law, fault->claim->law->name)))
            tn_strvec_push_unique(&also, text);
        free(text);
    }
    size_t count = also.len;
    if (count)
        tn_json_set_strings(detail, "also", &also);
    tn_strvec_release(&also);
    return count;
}

static tn_rc publish_fault(const struct tn_check_run *run, const struct tn_checker *checker,
                           struct tn_fault *fault, struct tn_err *err)
{
    const cJSON *outcome = fault->outcome;
    const char *site = tn_json_str(outcome, "site", NULL);
    const cJSON *elsewhere = fault->finding ? NULL : find(run->findings, "site", site);
    if (elsewhere) { /* another module of this run has shown that line to raise */
        tn_set_string(&fault->finding, tn_json_str(elsewhere, "id", ""));
        fault->state = TN_FAULT_FOLDED;
        return TN_OK;
    }
    cJSON *detail = new_detail(checker, fault->claim->callable, fault->claim->law, fault->line);
    tn_json_set_int(detail, "line", tn_json_int(outcome, "line", fault->blamed->line));
    tn_json_set_str(detail, "site", site);
    tn_json_set_copy(detail, "doubt", tn_json_get(outcome, "doubt"));
    bool quoted = fault->claim->quote || tn_json_get(outcome, "quote") || fault->claim->law->is_own;
    size_t others = list_folded(checker, fault, detail);
    if (tn_fault_is_bug(fault))
        tn_json_set_int(detail, "rank",
                        tn_verdict_rank(fault->verdict) + quoted * RANK_OF_A_QUOTE +
                            (int64_t)TN_MIN(others, MOST_RANK_OF_OTHERS));
    char *code = tn_fault_code(checker, fault);
    struct tn_finding finding = {"law",
                                 fault->api,
                                 fault->claim->law->name,
                                 tn_json_str(outcome, "cause", NULL),
                                 fault->verdict,
                                 fault->promised_by,
                                 tn_json_str(outcome, "claim", ""),
                                 tn_json_str(outcome, "input", ""),
                                 tn_json_str(outcome, "got", ""),
                                 tn_json_str(outcome, "expected", ""),
                                 code,
                                 .detail = detail};
    tn_rc rc = store(run, checker, &finding, &fault->finding, err);
    free(code);
    cJSON_Delete(detail);
    return rc;
}

/* Whether a finding stands for this one already: several wrong examples of a docstring are one, and
 * so are the wrong values or crashes of a function and of those that call it. */
static bool is_reported(const struct tn_check_run *run, const struct tn_checker *checker,
                        const struct tn_callable *callable, const struct tn_law *law,
                        const char *verdict)
{
    const struct tn_facts *facts = checker->search->facts;
    TN_JSON_EACH (finding, run->findings) {
        const struct tn_law *other = tn_laws_find(run->laws, tn_json_str(finding, "law", ""));
        const struct tn_callable *subject =
            tn_facts_find(facts, tn_json_str(finding, "callable", ""));
        if (!other || !subject || !tn_equal(other->root, law->root) ||
            !tn_equal(tn_json_str(finding, "file", ""), checker->search->spec.target->source_file))
            continue;
        bool is_crash = tn_equal(law->name, "no-crash");
        bool same = subject == callable ||
                    ((is_crash || tn_equal(law->name, "exact-value")) &&
                     tn_calls(facts, callable, subject)) ||
                    (is_crash && tn_calls(facts, subject, callable));
        if (same && (tn_finding_is_bug(finding) || tn_equal(verdict, "question")))
            return true;
    }
    return false;
}

/* To give 0 for 1e-18 is a fault only in a function that exists to keep such digits. */
static bool is_negligible(const struct tn_callable *callable, const struct tn_suspicion *suspicion)
{
    double got, expected;
    return tn_equal(suspicion->law, "exact-value") && tn_parse_double(suspicion->got, &got) &&
           tn_parse_double(suspicion->expected, &expected) && fabs(got - expected) < 1e-9 &&
           !tn_has_any_word(callable->name, "log1p expm1 erfc log1mexp sf");
}

static tn_rc publish_suspicion(const struct tn_check_run *run, const struct tn_checker *checker,
                               const struct tn_test *test, struct tn_err *err)
{
    const struct tn_suspicion *suspicion = test->suspicion;
    const struct tn_law *law = tn_laws_find(run->laws, suspicion->law);
    if (!law || !tn_json_get(law->mechanics, "built_in") ||
        test->callable->index >= checker->search->facts->callables.len)
        return TN_OK;
    const struct tn_law_subject *subject = &checker->subjects[test->callable->index];
    bool negligible = is_negligible(test->callable, suspicion);
    const char *verdict = negligible ? "question" : suspicion->verdict;
    if (!subject->in_scope || !tn_law_is_chosen(run->laws, law->name, law->family) ||
        tn_laws_exemption(run->laws, law->name, subject->api) ||
        is_reported(run, checker, test->callable, law, verdict))
        return TN_OK;
    const char *colon = strrchr(suspicion->promised_by, ':');
    cJSON *detail =
        new_detail(checker, test->callable, law, colon ? (int)strtol(colon + 1, NULL, 10) : 0);
    tn_json_set_str(detail, "doubt", negligible ? "the error is tiny beside one" : NULL);
    char *code = tn_format("%s\n\n%s", suspicion->imports, suspicion->body);
    struct tn_finding finding = {"law",
                                 subject->api,
                                 law->name,
                                 tn_suspicion_cause(law->name, suspicion->reason),
                                 verdict,
                                 suspicion->promised_by,
                                 suspicion->reason,
                                 suspicion->input,
                                 suspicion->got,
                                 suspicion->expected,
                                 code,
                                 .detail = detail};
    tn_rc rc = store(run, checker, &finding, NULL, err);
    free(code);
    cJSON_Delete(detail);
    return rc;
}

tn_rc tn_check_publish(const struct tn_check_run *run, struct tn_checker *checker, bool last,
                       struct tn_err *err)
{
    TN_EACH (struct tn_fault *, fault, &checker->faults)
        if ((*fault)->state == TN_FAULT_CONFIRMED && (last || !(*fault)->finding))
            TN_TRY(publish_fault(run, checker, *fault, err));
    TN_EACH (struct tn_written *, written, &checker->search->writer->tests)
        if ((*written)->test.suspicion)
            TN_TRY(publish_suspicion(run, checker, &(*written)->test, err));
    return TN_OK;
}
