/* For each callable, how each law has fared: held, broken, off, or untried with the reason. */
#include "check/run.h"

#include "cases/generate/stock.h"
#include "check/checker.h"
#include "write/writer.h"

static cJSON *cell_for(cJSON *cells, const struct tn_law *law)
{
    TN_JSON_EACH (cell, cells)
        if (tn_equal(tn_json_str(cell, "law", NULL), law->name))
            return cell;
    cJSON *cell = tn_json_push_object(cells);
    tn_json_set_str(cell, "law", law->name);
    tn_json_set_str(cell, "family", law->family);
    tn_json_set_str(cell, "about", law->about);
    tn_json_set_str(cell, "state", "untried");
    tn_json_set_int(cell, "held", 0);
    return cell;
}

/* The states, from the one that says least. A cell shows the strongest of its claims'. */
static void raise_state(cJSON *cell, const char *state, const char *key, const char *value)
{
    static const char ORDER[] = "untried off held question defect crash";
    if (strstr(ORDER, state) < strstr(ORDER, tn_json_str(cell, "state", "")))
        return;
    tn_json_set_str(cell, "state", state);
    cJSON_DeleteItemFromObjectCaseSensitive(cell, "reason");
    if (key)
        tn_json_set_str(cell, key, value);
}

static void add_held(cJSON *cell, int64_t count)
{
    tn_json_set_int(cell, "held", tn_json_int(cell, "held", 0) + count);
    raise_state(cell, "held", NULL, NULL);
}

/* A law that has had nothing to say of any case is no business of this callable's. */
static void add_claim(const struct tn_checker *checker, const struct tn_claim *claim, cJSON *cells)
{
    const struct tn_law *law = claim->law;
    bool expected = law->is_own || claim->quote || claim->partner;
    if (claim->held && !claim->waived)
        add_held(cell_for(cells, law), claim->held);
    else if (claim->waived && (expected || tn_starts_with(claim->waived, "switched")))
        raise_state(cell_for(cells, law), "off", "reason", claim->waived);
    else if (claim->reason)
        raise_state(cell_for(cells, law), "untried", "reason", claim->reason);
    else if (!claim->waived && !claim->tries && !(law->on & TN_ON_ERROR) &&
             (expected || tn_claim_samples(checker, claim)->all.len))
        raise_state(cell_for(cells, law), "untried", "reason",
                    tn_claim_samples(checker, claim)->all.len ? "the budget ran out first"
                                                              : "no valid call was found");
    TN_EACH (struct tn_fault *const, each, &checker->faults) {
        const struct tn_fault *fault = *each;
        const char *finding = fault->root ? fault->root->finding : fault->finding;
        if (fault->claim == claim && finding)
            raise_state(cell_for(cells, law), fault->verdict, "finding", finding);
    }
}

/* The laws that the search itself tries. */
static void add_built_in(const struct tn_checker *checker, const struct tn_callable *callable,
                         const cJSON *findings, cJSON *cells)
{
    const struct tn_law_subject *subject = &checker->subjects[callable->index];
    TN_EACH (struct tn_law *const, each, &checker->laws->all) {
        const struct tn_law *law = *each;
        const char *source = tn_json_str(law->mechanics, "built_in", NULL);
        const char *off = tn_laws_exemption(checker->laws, law->name, subject->api);
        if (!source || !tn_law_is_chosen(checker->laws, law->name, law->family))
            continue;
        if (off) {
            raise_state(cell_for(cells, law), "off", NULL, NULL);
            tn_json_set_strf(cell_for(cells, law), "reason", "switched off: %s", off);
            continue;
        }
        if (tn_equal(source, "docstring") && subject->examples_held)
            add_held(cell_for(cells, law), subject->examples_held);
        else if (tn_equal(source, "docstring") && callable->examples.len)
            raise_state(cell_for(cells, law), "untried", "reason",
                        subject->examples_late
                            ? "the budget ran out first"
                            : "no example shows a steady result that can be checked here");
        if (tn_equal(source, "process") && subject->cases)
            add_held(cell_for(cells, law), subject->cases);
        TN_EACH (struct tn_written *, written, &checker->search->writer->tests) {
            const struct tn_test *test = &(*written)->test;
            if (test->callable == callable && !test->suspicion &&
                tn_equal(test->specified_by, source))
                add_held(cell_for(cells, law), test->cases);
        }
        TN_JSON_EACH (finding, findings)
            if (tn_equal(tn_json_str(finding, "api", NULL), subject->api) &&
                tn_equal(tn_json_str(finding, "law", NULL), law->name))
                raise_state(cell_for(cells, law), tn_json_str(finding, "verdict", ""), "finding",
                            tn_json_str(finding, "id", ""));
    }
}

static void explain_no_case(const struct tn_checker *checker, const struct tn_callable *callable,
                            cJSON *row)
{
    const char *error = checker->search->runs->last_error[callable->index];
    if (callable->is_abstract || (callable->owner && callable->owner->is_abstract))
        tn_json_set_str(row, "unchecked", "its class is abstract");
    else if (checker->search->stock->accepted[callable->index])
        tn_json_set_str(row, "unchecked",
                        "no valid call was found: those that return have odd arguments");
    else
        tn_json_set_strf(row, "unchecked", "no valid call was found%s%s", error ? ": " : "",
                         error ? error : "");
}

cJSON *tn_check_table(const struct tn_checker *checker, const cJSON *findings)
{
    cJSON *rows = cJSON_CreateArray();
    size_t next = 0; /* claims are in the order of their callables */
    TN_EACH (struct tn_callable *, each, &checker->search->facts->callables) {
        const struct tn_callable *callable = *each;
        const struct tn_law_subject *subject = &checker->subjects[callable->index];
        if (!subject->in_scope && !subject->left_out)
            continue;
        cJSON *row = tn_json_push_object(rows);
        tn_json_set_str(row, "name", callable->name);
        tn_json_set_int(row, "line", callable->line);
        tn_json_set_int(row, "cases", subject->in_scope ? subject->cases : 0);
        cJSON *cells = tn_json_set_array(row, "laws");
        if (subject->left_out) {
            tn_json_set_str(row, "left_out", subject->left_out);
            continue;
        }
        if (!subject->cases)
            explain_no_case(checker, callable, row);
        add_built_in(checker, callable, findings, cells);
        for (; next < checker->claims.len && checker->claims.items[next]->callable == callable;
             next++)
            add_claim(checker, checker->claims.items[next], cells);
    }
    return rows;
}
