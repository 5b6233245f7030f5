/* Cleaning replies, excerpting logs, filling prompts, and the model's tools on files. */
#include "flow/agent/context.h"
#include "flow/agent/tools.h"
#include "llm/clean.h"
#include "llm/excerpt.h"
#include "support.h"

#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#define CODE "def test_a():\n    assert f() == 1\n"

static void reasoning_is_moved_out(void **state)
{
    (void)state;
    static const char *const CASES[][3] = {
        {" <think>```draft```</think>answer", "answer", "```draft```"},
        {"draft\n</think>\nanswer", "\nanswer", "draft\n"},
        {"<think>never closed", "", "never closed"},
        {"assert tag == \"</think>\" here", "assert tag == \"</think>\" here", ""},
        {"plain", "plain", ""},
    };
    for (size_t i = 0; i < TN_COUNT(CASES); i++) {
        struct tn_buf text = {0};
        struct tn_buf reasoning = {0};
        tn_buf_puts(&text, CASES[i][0]);
        tn_clean_reasoning(&text, &reasoning);
        assert_text_take(tn_buf_detach(&text), CASES[i][1]);
        assert_text_take(tn_buf_detach(&reasoning), CASES[i][2]);
    }
}

static void code_is_found_however_it_is_wrapped(void **state)
{
    (void)state;
    static const char *const REPLIES[] = {
        CODE,
        "Sure!\n```python\n" CODE "```\nHope that helps.",
        "```\n" CODE "```",
        "~~~ Py\n" CODE "~~~",
        "```python title=\"t.py\"\r\ndef test_a():\r\n    assert f() == 1\r\n```\r\n",
        "1. The test:\n   ```python\n   def test_a():\n       assert f() == 1\n   ```",
        "````markdown\nSee:\n```python\n" CODE "```\n````\nDone now.",
        "```markdown\n```python\n" CODE "```\n```\nThat is all.",
        "```python\n```python\n" CODE "```\n```\nThat is all.",
        "```bash\npip install x\n```\n```python\n" CODE "```\n```text\n1 passed\n```",
        "```python\n" CODE,
        CODE "```\nThat is all.",
        "Here it is:\n\n" CODE "\nThis test checks f.\n- it is short\n",
        "Here it is:\n\n    def test_a():\n        assert f() == 1\n\nDone.",
        CODE "\nRun it with:\n```\npytest\n```",
    };
    for (size_t i = 0; i < TN_COUNT(REPLIES); i++)
        assert_text_take(tn_clean_code(REPLIES[i]), CODE);
    assert_text_take(tn_clean_code("```py\nimport a\n```\nThen:\n```py\n" CODE "```"),
                     "import a\n\n\n" CODE);
    assert_text_take(tn_clean_code("```python\ndef t():\n    x = '''\n```js\n1\n```\n'''\n```"),
                     "def t():\n    x = '''\n```js\n1\n```\n'''\n");
    assert_text_take(tn_clean_code("import a\nX = [\n1,\n]\n" CODE),
                     "import a\nX = [\n1,\n]\n" CODE);
    assert_text_take(tn_clean_code("I cannot help with that."), "");
}

static void json_is_found_and_mended(void **state)
{
    (void)state;
    static const char *const REPLIES[] = {
        "{\"k\": [{\"a\": true}]}",
        "Here's [1] idea {x}:\n```json\n{\"k\": [{\"a\": true}]}\n```\nSee {\"other\": 1}",
        "{\"k\": []} no, rather {\"k\": [{\"a\": true}]} [\"R1\"]",
        "{'k': [{'a': True,},], # it's so\n}",
        "{k: [{a: true}] // why\n}",
        "The list: [{\"a\": true}]",
    };
    for (size_t i = 0; i < TN_COUNT(REPLIES); i++) {
        cJSON *json;
        struct tn_err err;
        assert_ok(tn_clean_json(REPLIES[i], "k", &json, &err), &err);
        assert_text_take(tn_json_text(json), "{\"k\":[{\"a\":true}]}");
        cJSON_Delete(json);
    }
    cJSON *json;
    struct tn_err err;
    assert_ok(tn_clean_json("{\"k\": \"a\nb \\d } // ' \\\" 1e5\", \"n\": 1e5}", "k", &json, &err),
              &err);
    assert_string_equal(tn_json_str(json, "k", ""), "a\nb \\d } // ' \" 1e5");
    cJSON_Delete(json);
    assert_fails(tn_clean_json("", "k", &json, &err), &err, TN_EINPUT, "no JSON");
    assert_fails(tn_clean_json("{\"k\": [{\"a\": 1}], ", "k", &json, &err), &err, TN_EINPUT,
                 "not closed");
    assert_fails(tn_clean_json("{\"k\": [1 2]}", "k", &json, &err), &err, TN_EINPUT, "line 1");
}

static void prose_leaves_its_fence(void **state)
{
    (void)state;
    assert_text_take(tn_clean_prose("\n```markdown\nIt adds.\n```\n"), "It adds.");
    assert_text_take(tn_clean_prose("```python\nf()\n```"), "```python\nf()\n```");
    assert_text_take(tn_clean_prose("```\n```"), "");
}

static char *excerpt(const char *log)
{
    struct tn_buf out = {0};
    tn_excerpt_failure(&out, log);
    return tn_buf_detach(&out);
}

static void a_log_is_cut_to_what_matters(void **state)
{
    (void)state;
    assert_text_take(excerpt("    def test_a():\n        x = 1\n>       assert f(\n            x\n"
                             "        ) == 2\n\ntests/test_m.py:4: \n_ _ _ _\nx = 1\n\n"
                             "    def f(x):\n>       return g(x)\n\n/a/m.py:2: \n_ _ _ _\n"
                             "/a/m.py:9: in h\n    return i(x)\n"
                             "    def i(x):\n>       raise KeyError(x)\nE       KeyError: 1\n\n"
                             "/a/b/n.py:7: KeyError\n---- Captured stdout call ----\nE noise\n"),
                     "> assert f( x ) == 2\nm.py:2: return g(x)\nn.py:7: raise KeyError(x)\n"
                     "E KeyError: 1\n");
    assert_text_take(excerpt("test_m.py:3: in test_a\n    assert m.f(o) == 2\nE   assert 1 == 2\n"
                             "E    +  where 1 = f(<O object at 0x7f3a>)\n"
                             "E    +    where <function f at 0x1> = m.f\n"),
                     "> assert m.f(o) == 2\nE assert 1 == 2\nE + where 1 = f(<O object>)\n");
    assert_text_take(excerpt(">   assert f() == approx(1)\nE   assert 5 == 1 ± 0.1\n"
                             "E     comparison failed\nE     Obtained: 5\nE     Expected: 1 ± 0.1\n"
                             "E     Full diff:\nE     - 1\n"),
                     "> assert f() == approx(1)\nE assert 5 == 1 ± 0.1\n");
    assert_text_take(excerpt("Traceback (most recent call last):\n  File \"/t.py\", line 1, in t\n"
                             "    f(0)\n    ~^^^\n  File \"/a/m.py\", line 2, in f\n    1 / x\n"
                             "ZeroDivisionError: division by zero\n"),
                     "> f(0)\nm.py:2: 1 / x\nE ZeroDivisionError: division by zero\n");
    assert_text_take(excerpt("m.py:2: in f\n    d[x]\nE   KeyError\n\nDuring handling of the above "
                             "exception:\nt.py:1: in t\n    f(1)\nE   ValueError: no\n"),
                     "> f(1)\nE ValueError: no\n");
    assert_text_take(excerpt("crashed with SIGSEGV"), "crashed with SIGSEGV\n");
}

static void a_huge_value_keeps_both_ends(void **state)
{
    (void)state;
    struct tn_buf log = {0};
    tn_buf_puts(&log, ">   assert x == y\nE   assert [");
    tn_buf_repeat(&log, "é, ", 100000);
    tn_buf_puts(&log, "] == 42\n");
    tn_buf_repeat(&log, "E   more\n", 100000);
    char *text = excerpt(log.data);
    assert_contains(text, "> assert x == y\nE assert [é, ");
    assert_contains(text, "] == 42\n");
    assert_true(strlen(text) < 400);
    free(text);
    tn_buf_release(&log);
}

static struct tn_config *load_config(const char *flags_text)
{
    cJSON *flags = parse_json(flags_text);
    struct tn_config *config;
    struct tn_err err;
    assert_ok(tn_config_load(flags, NULL, &config, &err), &err);
    cJSON_Delete(flags);
    return config;
}

static void a_project_overrides_a_prompt(void **state)
{
    (void)state;
    write_file("own/Report.MD", "\xEF\xBB\xBF{{#note}}\r\nN: {{ NOTE }}\r\n{{/note}}\r\n"
                                "{{target}} {{\"a\": 1}}\r\n{{report}}\r\n");
    struct tn_config *config = load_config("{\"project.prompts\": \"own\"}");
    struct tn_err err;
    assert_ok(tn_prompts_check(config, &err), &err);
    struct tn_prompt_values values = {0};
    tn_prompt_set(&values, "target", "{{note}}");
    tn_prompt_set_take(&values, "report", tn_format("start%9000s", "end"));
    char *text;
    assert_ok(tn_prompt_render(config, "report", &values, 1000, &text, &err), &err);
    assert_true(tn_starts_with(text, "{{note}} {{\"a\": 1}}\nstart"));
    assert_true(tn_ends_with(text, "left out]"));
    assert_in_range(strlen(text), 850, 1000);
    free(text);
    tn_prompt_set_essential(&values, "note", "mind the gap");
    assert_ok(tn_prompt_render(config, "report", &values, 10, &text, &err), &err);
    assert_true(tn_starts_with(text, "N: mind the gap\n{{note}}"));
    free(text);
    tn_prompt_values_release(&values);

    write_file("own/plan.md", "a\n{{sorce}}");
    assert_fails(tn_prompts_check(config, &err), &err, TN_EINPUT, "plan.md:2: this prompt has no");
    write_file("own/plan.md", "{{#note}}");
    assert_fails(tn_prompts_check(config, &err), &err, TN_EINPUT, "never closed");
    assert_int_equal(rename("own/plan.md", "own/plam.md"), 0);
    assert_fails(tn_prompts_check(config, &err), &err, TN_EINPUT, "did you mean plan.md?");
    write_file(".env", "TOKEN=1");
    assert_int_equal(symlink("../.env", "own/chat.md"), 0);
    assert_fails(tn_prompts_check(config, &err), &err, TN_EINPUT, "secrets");
    tn_config_free(config);
}

static void assert_tool(const struct tn_agent *agent, const char *name, const char *arguments,
                        const char *part)
{
    struct tn_tool_call call = {NULL, tn_strdup(name), tn_replace(arguments, "'", "\"")};
    struct tn_buf result = {0};
    struct tn_err err;
    assert_ok(tn_tools_run(agent, &call, &result, &err), &err);
    assert_contains(result.data, part);
    assert_lacks(result.data, "hunter2");
    tn_buf_release(&result);
    free(call.name);
    free(call.arguments);
}

static void tools_stay_inside_the_project(void **state)
{
    (void)state;
    write_file("outside.py", "token = 'hunter2'\n");
    write_file("p/.env", "token=hunter2\n");
    write_file("p/.git/config.py", "token = 'hunter2'\n");
    write_file("p/work/notes.md", "token hunter2\n");
    write_file("p/private/b.py", "token = 'hunter2'\n");
    write_file("p/pkg/a.py", "one\ntoken = 1\nthree\n");
    assert_int_equal(symlink("../outside.py", "p/soft.py"), 0);
    assert_int_equal(symlink("..", "p/up"), 0);
    assert_int_equal(link("p/.env", "p/hard.py"), 0);
    assert_int_equal(mkfifo("p/pipe.py", 0600), 0);
    struct tn_config *config = load_config(
        "{\"project.root\": \"p\", \"workspace\": \"p/work\", \"sandbox.hide\": \"private\"}");
    struct tn_agent agent = {.config = config};

    assert_tool(&agent, "search", "{'text': 'token'}", "pkg/a.py:2: token = 1\n");
    assert_tool(&agent, "search", "{'text': 'hunter'}", "No line");
    assert_tool(&agent, "read_file", "{'path': 'pkg/a.py', 'start_line': 2, 'end_line': 2}",
                "2 token = 1\n(the file has 3 lines)");
    assert_tool(&agent, "read_file", "{'path': '.'}", "pkg/\n");
    static const char *const BARRED[] = {
        "../outside.py", ".env",    ".git/config.py", "work/notes.md", "soft.py",
        "hard.py",       "pipe.py", "up/outside.py",  "missing.py",    "private/b.py"};
    for (size_t i = 0; i < TN_COUNT(BARRED); i++) {
        char *arguments = tn_format("{'path': '%s', 'text': 'token'}", BARRED[i]);
        assert_tool(&agent, "read_file", arguments, "not a readable part");
        assert_tool(&agent, "search", arguments, "not a readable part");
        free(arguments);
    }
    assert_tool(&agent, "read_file", "{'pa", "not valid JSON");
    assert_tool(&agent, "read_file", "{'path': 3}", "needs the string `path`");
    assert_tool(&agent, "write_file", "{}", "no tool named write_file");
    tn_config_free(config);
}

static void a_long_source_leads_with_what_was_asked_for(void **state)
{
    (void)state;
    char *source = tn_format("K = 1\ndef other():\n    pass #%7000s\ndef helper():\n    return 2\n"
                             "def asked():\n    return helper()\n",
                             "");
    struct tn_codemap map = {0};
    TN_PUSH(&map.functions, (struct tn_function){tn_strdup("other"), 2, 3, 3});
    TN_PUSH(&map.functions, (struct tn_function){tn_strdup("helper"), 4, 5, 5});
    TN_PUSH(&map.functions, (struct tn_function){tn_strdup("asked"), 6, 7, 7});
    cJSON *missed = parse_json("[7, [5, -4], [4, 5]]");
    struct tn_strvec names = {0};
    tn_strvec_push(&names, "asked");
    assert_text_take(tn_context_source(source, &map, &names, NULL),
                     "6 def asked():\n7     return helper()\n…\n4 def helper():\n5     return 2\n"
                     "… the rest, without the bodies of functions:\n1 K = 1\n2 def other():\n");
    assert_text_take(tn_context_missed(source, missed),
                     "- line 7 `return helper()`\n- from line 5 `return 2` out of the function\n"
                     "- from line 4 `def helper():` to line 5 `return 2`\n");
    tn_strvec_release(&names);
    cJSON_Delete(missed);
    tn_codemap_release(&map);
    free(source);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reasoning_is_moved_out),
        cmocka_unit_test(code_is_found_however_it_is_wrapped),
        cmocka_unit_test(json_is_found_and_mended),
        cmocka_unit_test(prose_leaves_its_fence),
        cmocka_unit_test(a_log_is_cut_to_what_matters),
        cmocka_unit_test(a_huge_value_keeps_both_ends),
        scratch_test(a_project_overrides_a_prompt),
        scratch_test(tools_stay_inside_the_project),
        cmocka_unit_test(a_long_source_leads_with_what_was_asked_for),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
