/* The engine of cases with a real worker: seeded properties of building, mutating and shrinking.
 * TENON_PYTHON names an interpreter that has pytest, coverage and NumPy. */
#include "support.h"

#include "cases/explore/corpus.h"
#include "cases/generate/build.h"
#include "cases/generate/scope.h"
#include "cases/shrink/shrink.h"
#include "config/config.h"
#include "suite/run/subject.h"

#include <signal.h>

static const char source[] =
    "import os\n"
    "from types import SimpleNamespace as Limit\n"
    "from typing import Annotated, Callable, Generic, Literal, Optional, TypeVar\n"
    "import numpy as np\n"
    "import witness\n"
    "def ratio(count: int, label: str = 'a', *, scale: float = 1.0):\n"
    "    if count >= 37:\n"
    "        raise ValueError('too many')\n"
    "    return [label] * min(count, 3), scale\n"
    "def rows(table: np.ndarray, names: list[str]):\n"
    "    return len(names) if table.ndim > 1 else table.size\n"
    "def divide(top: int, bottom: int):\n"
    "    return top // (bottom - 2)\n"
    "def fall(depth: int, note: str = ''):\n"
    "    if depth > 1234567:\n"
    "        os.abort()\n"
    "def blend(weight: float, mode: Literal['add', 'max'],\n"
    "          names: list[str], size: Optional[int] = None):\n"
    "    witness.look()\n"
    "    return names[:size] if mode == 'max' else weight\n"
    "def spread(steps: Annotated[int, Limit(ge=3)],\n"
    "           ends: Annotated[list[float], Limit(min_length=2)], extra: list = []):\n"
    "    assert len(ends) < 3 * steps\n"
    "    return 1.5\n"
    "T = TypeVar('T')\n"
    "class Stack(Generic[T]):\n"
    "    def __init__(self, items: list[T], top: Optional[T] = None): ...\n"
    "def tell(callback: Callable[[Exception], None]): ...\n"
    "class Tally:\n"
    "    def __init__(self, start: int = 0):\n"
    "        self.total = start\n"
    "    def add(self, amount: int):\n"
    "        self.total += amount\n"
    "        return 'big' if self.total > 10 else 'small'\n";

/* A second opinion on blend's arguments, which tenon cannot read as a guard. */
static const char witness[] =
    "import sys\n"
    "class IllTyped(Exception): pass\n"
    "FITS = {\n"
    "    'weight': lambda x: isinstance(x, (int, float)),\n"
    "    'mode': lambda x: isinstance(x, str) and x in ('add', 'max'),\n"
    "    'names': lambda x: isinstance(x, list) and all(isinstance(n, str) for n in x),\n"
    "    'size': lambda x: x is None or isinstance(x, int),\n"
    "}\n"
    "def look():\n"
    "    if not all(FITS[name](x) for name, x in sys._getframe(1).f_locals.items()):\n"
    "        raise IllTyped\n";

static struct {
    struct tn_config *config;
    struct tn_target *target;
    struct tn_subject *subject;
    struct tn_facts *facts;
    struct tn_search *search;
} loaded;

static struct tn_search *new_search(uint64_t seed)
{
    struct tn_err err;
    struct tn_search *search;
    struct tn_search_spec spec = {loaded.target, tn_subject_worker(loaded.subject), loaded.facts,
                                  .seed = seed, .config = loaded.config};
    assert_ok(tn_search_new(&spec, &search, &err), &err);
    return search;
}

static int load(void **state)
{
    struct tn_err err;
    cJSON *flags = cJSON_CreateObject();
    assert_non_null(getenv("TENON_PYTHON"));
    tn_json_set_str(flags, "python", getenv("TENON_PYTHON"));
    scratch_enter(state);
    write_file("subject.py", source);
    write_file("witness.py", witness);
    assert_ok(tn_config_load(flags, NULL, &loaded.config, &err), &err);
    cJSON_Delete(flags);
    struct tn_target_options options = {.project_root = tn_config_project_root(loaded.config)};
    assert_ok(tn_target_resolve("subject.py", &options, loaded.config, NULL, &loaded.target, &err),
              &err);
    assert_ok(tn_subject_new(loaded.target, loaded.config, NULL, NULL, &loaded.subject, &err),
              &err);
    assert_ok(tn_subject_load(loaded.subject, &err), &err);
    struct tn_worker *worker = tn_subject_worker(loaded.subject);
    assert_ok(tn_facts_gather(loaded.target, worker, loaded.config, NULL, &loaded.facts, &err),
              &err);
    loaded.search = new_search(1);
    return 0;
}

static int unload(void **state)
{
    tn_search_free(loaded.search);
    tn_facts_free(loaded.facts);
    tn_subject_free(loaded.subject);
    tn_target_free(loaded.target);
    tn_config_free(loaded.config);
    return scratch_leave(state);
}

static struct tn_case *parse(const char *text)
{
    struct tn_err err;
    struct tn_case *test;
    assert_ok(tn_scope_parse(loaded.search, text, &test, &err), &err);
    tn_case_bind(loaded.search, test);
    return test;
}

static char *text_of(const struct tn_case *test)
{
    struct tn_buf text = {0};
    TN_EACH (struct tn_statement, statement, &test->statements) {
        tn_buf_puts(&text, text.len ? "; " : "");
        tn_statement_put(&text, statement, statement != tn_case_last(test), false);
    }
    return tn_buf_detach(&text);
}

/* NULL if it was given up. */
static struct tn_entry *run(const struct tn_case *test)
{
    struct tn_err err;
    struct tn_case_batch batch = {.patient = true};
    struct tn_job *job = tn_case_batch_add_take(&batch, tn_case_copy(test), false, 0);
    assert_ok(tn_case_pool_run(&loaded.search->case_pool, &batch, &err), &err);
    struct tn_entry *entry = tn_entry_new(loaded.search, job);
    tn_case_batch_release(&batch);
    return entry;
}

static struct tn_case *random_case(void)
{
    return tn_build_case(loaded.search, TN_PICK(loaded.search, &loaded.facts->callables));
}

/* Python's compiler has read it, no hole is left, and no variable is used before it is bound. */
static void assert_well_formed(const struct tn_case *test, const struct tn_entry *entry)
{
    const char *error = entry ? tn_json_str(entry->error, "type", "") : "";
    struct tn_nodes nodes = {0};
    tn_case_collect(test, &nodes);
    bool bad = tn_has_any_word(error, "SyntaxError IndentationError NameError");
    TN_EACH (struct tn_node *, node, &nodes)
        bad |= (*node)->kind == TN_NODE_HOLE ||
               ((*node)->kind == TN_NODE_DICT && (*node)->children.len % 2) ||
               (tn_node_is_call(*node) && !(*node)->children.len);
    TN_VEC_RELEASE(&nodes);
    for (size_t i = 0; i < test->statements.len; i++)
        TN_EACH (char *, name, &test->statements.items[i].binds)
            for (size_t j = 0; j <= i; j++)
                bad |= tn_node_uses(test->statements.items[j].value, *name) &&
                       !tn_case_binding(test, j, *name);
    if (bad)
        fail_msg("ill formed (%s): %s", error, text_of(test));
}

static void a_mutation_keeps_a_case_well_formed(void **state)
{
    (void)state;
    size_t changed = 0;
    for (uint64_t seed = 1; seed <= 40; seed++) {
        loaded.search->rng = (struct tn_rng){seed};
        struct tn_case *test = random_case();
        for (int generation = 0; test && generation < 25; generation++) {
            struct tn_entry *entry = run(test);
            assert_well_formed(test, entry);
            const struct tn_goal *goal =
                &loaded.facts->source->goals
                     .items[TN_BELOW(loaded.search, loaded.facts->source->goals.len)];
            struct tn_case *next =
                entry ? tn_mutate(loaded.search, entry, generation % 2 ? goal : NULL) : NULL;
            changed += next && tn_case_weight(next) != tn_case_weight(test);
            tn_case_free(test);
            tn_entry_assign(&entry, NULL);
            test = next;
        }
        tn_case_free(test);
    }
    assert_true(changed > 200);
}

static bool calls_blend_alone(const struct tn_case *test)
{
    struct tn_nodes nodes = {0};
    tn_case_collect(test, &nodes);
    bool alone = tn_case_subject(test) != NULL;
    TN_EACH (struct tn_node *, node, &nodes)
        alone &= !(*node)->callee || tn_equal((*node)->callee->name, "blend");
    TN_VEC_RELEASE(&nodes);
    return alone;
}

static void a_mutation_keeps_a_case_rightly_graded(void **state)
{
    (void)state;
    static const char *const starts[] = {"blend(0.5, 'add', ['a'])",
                                         "blend('half', 'sum', ['a', 1], size=2.5)"};
    size_t count[TN_GRADE_INVALID + 1] = {0};
    for (uint64_t seed = 1; seed <= 40; seed++) {
        loaded.search->rng = (struct tn_rng){seed};
        struct tn_case *test = parse(starts[seed % 2]);
        for (int generation = 0; test && generation < 15; generation++) {
            struct tn_entry *entry = run(test);
            const char *error = entry ? tn_json_str(entry->error, "type", "") : NULL;
            bool ill_typed = tn_equal(error, "IllTyped");
            if (ill_typed || (tn_equal(error, "") && calls_blend_alone(test))) {
                if (ill_typed != (entry->grading.grade == TN_GRADE_INVALID))
                    fail_msg("grade %d for: %s", entry->grading.grade, text_of(test));
                count[entry->grading.grade]++;
            }
            tn_case_free(test);
            test = entry ? tn_mutate(loaded.search, entry, NULL) : NULL;
            tn_entry_assign(&entry, NULL);
        }
        tn_case_free(test);
    }
    assert_true(count[TN_GRADE_VALID] > 100 && count[TN_GRADE_INVALID] > 50);
}

/* Whichever steps a predicate accepts. */
static void every_chain_of_smaller_cases_ends(void **state)
{
    (void)state;
    size_t steps = 0;
    for (uint64_t seed = 1; seed <= 1000; seed++) {
        loaded.search->rng = (struct tn_rng){seed};
        enum tn_shrink_depth depth = seed % 2 ? TN_SHRINK_TIDY : TN_SHRINK_MINIMAL;
        struct tn_case *test = random_case();
        for (int length = 0;; length++, steps++) {
            size_t late = TN_BELOW(loaded.search, 100), first = 0;
            struct tn_case *smaller = tn_case_smaller(test, depth, &late);
            smaller = smaller ? smaller : tn_case_smaller(test, depth, &first);
            if (!smaller)
                break;
            if (length > 2000)
                fail_msg("no end at: %s", text_of(smaller));
            assert_well_formed(smaller, NULL);
            tn_case_free(test);
            test = smaller;
        }
        tn_case_free(test);
    }
    assert_true(steps > 600);
}

static bool ends_as(const struct tn_entry *entry, const struct tn_entry *origin)
{
    bool same = entry && tn_equal(tn_json_str(entry->error, "type", ""),
                                  tn_json_str(origin->error, "type", ""));
    TN_EACH (int, hit, &origin->hits)
        same = same && tn_entry_reaches(entry, *hit);
    return same;
}

static tn_rc same_end(void *origins, struct tn_shrink_attempt *attempts, size_t count,
                      struct tn_err *err)
{
    (void)err;
    for (size_t i = 0; i < count; i++)
        attempts[i].holds &=
            ends_as(attempts[i].run, ((struct tn_entry **)origins)[attempts[i].index]);
    return TN_OK;
}

static const struct tn_budget no_limit = {.last_call = INT64_MAX};

static void shrinking_keeps_the_predicate(void **state)
{
    (void)state;
    enum { COUNT = 60 };
    struct tn_err err;
    struct tn_entry *origins[COUNT];
    struct tn_case *cases[COUNT];
    int saved = 0;
    loaded.search->rng = (struct tn_rng){7};
    for (size_t i = 0; i < COUNT; i++) {
        struct tn_case *test = random_case();
        origins[i] = run(test);
        cases[i] = origins[i] ? tn_case_copy(origins[i]->test) : NULL;
        tn_case_free(test);
    }
    struct tn_shrink_predicate predicate = {origins, TN_SHRINK_MINIMAL, .judge = same_end};
    assert_ok(tn_shrink_cases(loaded.search, cases, COUNT, &predicate, no_limit, &err), &err);
    for (size_t i = 0; i < COUNT; i++) {
        if (!cases[i])
            continue;
        struct tn_entry *entry = run(cases[i]);
        assert_true(ends_as(entry, origins[i]));
        assert_true(tn_case_weight(cases[i]) <= tn_case_weight(origins[i]->test));
        saved += tn_case_weight(origins[i]->test) - tn_case_weight(cases[i]);
        tn_entry_assign(&entry, NULL);
        tn_entry_assign(&origins[i], NULL);
        tn_case_free(cases[i]);
    }
    assert_true(saved > COUNT);
}

static char *shrunk(const char *text, enum tn_shrink_depth depth)
{
    struct tn_err err;
    struct tn_case *test = parse(text);
    struct tn_entry *origin = run(test);
    struct tn_shrink_predicate predicate = {&origin, depth, .judge = same_end};
    assert_ok(tn_shrink_cases(loaded.search, &test, 1, &predicate, no_limit, &err), &err);
    char *result = text_of(test);
    tn_entry_assign(&origin, NULL);
    tn_case_free(test);
    return result;
}

static void a_fault_shrinks_to_its_threshold(void **state)
{
    (void)state;
    const char *text = "tally = Tally(5)\nratio(90210, 'some label', scale=3.75)";
    char *result = shrunk(text, TN_SHRINK_MINIMAL);
    assert_contains(result, "ratio(37)");
    assert_lacks(result, "5");
    free(result);
    assert_text_take(shrunk("divide(-123456, 2)", TN_SHRINK_MINIMAL), "divide(0, 2)");
}

static void a_shrunk_case_keeps_its_grade(void **state)
{
    (void)state;
    assert_text_take(shrunk("spread(40, [1.5, 2.5])", TN_SHRINK_MINIMAL), "spread(3, [0.0, 0.0])");
}

static void a_call_is_valid_only_if_a_source_says_so(void **state)
{
    (void)state;
    static const struct {
        const char *text;
        enum tn_grade grade;
    } rows[] = {
        {"rows(np.ones((2, 3)), ['a'])", TN_GRADE_VALID},
        {"rows(np.array(['a']), ['a'])", TN_GRADE_UNKNOWN},
        {"rows(np.array([np.nan]), ['a'])", TN_GRADE_UNKNOWN},
        {"rows(np.ones(2))", TN_GRADE_UNKNOWN},
        {"rows([1.0], ['a'])", TN_GRADE_INVALID},
        {"spread(3, [1.0, 2.0])", TN_GRADE_VALID},
        {"spread(3, [1.0])", TN_GRADE_INVALID},
        {"spread(2, [1.0, 2.0])", TN_GRADE_INVALID},
        {"spread(3, ['a', 'b'])", TN_GRADE_INVALID},
        {"spread(3, [1.0, 2.0], extra=[1])", TN_GRADE_UNKNOWN},
        {"spread(3, [0.0] * 9)", TN_GRADE_UNKNOWN}, /* its own check refuses that */
        {"spread(3, [spread(3, [1.0, 2.0]), 2.0])", TN_GRADE_VALID},
        {"tell(lambda error: None)", TN_GRADE_VALID},
        {"tell(lambda error: error)", TN_GRADE_INVALID},
        {"tally = Tally()\ntally.total = 'a'\nTally(1)", TN_GRADE_UNKNOWN},
    };
    for (size_t i = 0; i < TN_COUNT(rows); i++) {
        struct tn_case *test = parse(rows[i].text);
        struct tn_entry *entry = run(test);
        if (!entry || entry->grading.grade != rows[i].grade)
            fail_msg("not grade %d: %s", rows[i].grade, rows[i].text);
        tn_entry_assign(&entry, NULL);
        tn_case_free(test);
    }
}

static void a_type_variable_stands_for_one_type(void **state)
{
    (void)state;
    for (int mixed = 0; mixed < 2; mixed++) {
        struct tn_case *test = parse(mixed ? "Stack([1], top='a')" : "Stack([1], top=2)");
        struct tn_entry *entry = run(test);
        assert_int_equal(entry->grading.unusual, mixed);
        tn_entry_assign(&entry, NULL);
        tn_case_free(test);
    }
}

static void only_a_valid_call_counts_as_a_crash(void **state)
{
    (void)state;
    struct tn_err err;
    struct tn_case_batch batch = {.patient = true};
    tn_case_batch_add_take(&batch, parse("fall(2e9)"), false, 0);
    tn_case_batch_add_take(&batch, parse("fall(2000000)"), false, 0);
    assert_ok(tn_case_pool_run(&loaded.search->case_pool, &batch, &err), &err);
    assert_int_not_equal(batch.jobs.items[0].end, TN_END_CRASHED);
    assert_int_equal(batch.jobs.items[1].end, TN_END_CRASHED);
    tn_case_batch_release(&batch);
}

static void a_test_keeps_values_that_tell(void **state)
{
    (void)state;
    const char *text = "rows(np.ones((2, 3)), ['ab', 'cd', 'ef', 'gh'])";
    assert_text_take(shrunk(text, TN_SHRINK_TIDY), "rows(np.ones((2, 3)), [\"ef\", \"gh\"])");
    assert_text_take(shrunk("divide(9, 5000)", TN_SHRINK_TIDY), "divide(9, 4)");
}

static void sizes_that_agree_shrink_together(void **state)
{
    (void)state;
    struct tn_case *test = parse("divide(6, 0)");
    struct tn_node *array = tn_node_new(TN_NODE_ARRAY, NULL);
    array->array = (struct tn_array_value){.rank = 1, .shape = {6}};
    struct tn_nodes *arguments = &tn_case_last(test)->value->children;
    tn_node_become_take(arguments->items[2], array);
    bool together = false;
    struct tn_case *smaller;
    for (size_t step = 0; (smaller = tn_case_smaller(test, TN_SHRINK_MINIMAL, &step));) {
        arguments = &tn_case_last(smaller)->value->children;
        together |=
            tn_equal(arguments->items[1]->text, "3") && arguments->items[2]->array.shape[0] == 3;
        tn_case_free(smaller);
    }
    assert_true(together);
    tn_case_free(test);
}

static char *suite_of(uint64_t seed, const char *start)
{
    struct tn_err err;
    struct tn_buf text = {0};
    struct tn_search *search = new_search(seed);
    assert_ok(tn_search_seed(search, start, &err), &err);
    assert_ok(tn_search_explore(search, &(struct tn_search_round){.max_calls = 600}, &err), &err);
    struct tn_buf tests = {0};
    for (struct tn_found_test found; tn_search_take_test(search, &found);
         tn_found_test_release(&found))
        tn_buf_puts(&tests, found.text);
    tn_search_put_header(search, tn_buf_str(&tests), &text);
    tn_buf_puts(&text, tn_buf_str(&tests));
    tn_buf_release(&tests);
    tn_search_free(search);
    return tn_buf_detach(&text);
}

static void a_crash_is_shrunk_and_a_seed_gives_one_suite(void **state)
{
    (void)state;
    const char *start = "tally = Tally(3)\nfall(1234570, 'a note')\ntally.add(2)";
    char *suite = suite_of(5, start);
    assert_contains(suite, "fall(1234568)\n");
    assert_contains(suite, "\"big\"");
    assert_text_take(suite_of(5, start), suite);
    free(suite);
}

int main(void)
{
    signal(SIGPIPE, SIG_IGN);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_mutation_keeps_a_case_well_formed),
        cmocka_unit_test(a_mutation_keeps_a_case_rightly_graded),
        cmocka_unit_test(every_chain_of_smaller_cases_ends),
        cmocka_unit_test(shrinking_keeps_the_predicate),
        cmocka_unit_test(a_fault_shrinks_to_its_threshold),
        cmocka_unit_test(a_shrunk_case_keeps_its_grade),
        cmocka_unit_test(a_call_is_valid_only_if_a_source_says_so),
        cmocka_unit_test(a_type_variable_stands_for_one_type),
        cmocka_unit_test(only_a_valid_call_counts_as_a_crash),
        cmocka_unit_test(a_test_keeps_values_that_tell),
        cmocka_unit_test(sizes_that_agree_shrink_together),
        cmocka_unit_test(a_crash_is_shrunk_and_a_seed_gives_one_suite),
    };
    return cmocka_run_group_tests(tests, load, unload);
}
