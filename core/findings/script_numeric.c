#include "findings/script_numeric.h"

#include "base/quote.h"
#include "base/text.h"
#include "findings/finding.h"
#include "findings/snippet.h"

enum { HANG_SECONDS = 60 };

static const char *field(const cJSON *finding, const char *key)
{
    return tn_json_str(finding, key, "");
}

static bool is_crash(const cJSON *finding)
{
    return tn_equal(field(finding, "cause"), "crash") || tn_equal(field(finding, "cause"), "hang");
}

bool tn_numeric_script_possible(const cJSON *finding)
{
    return *field(finding, "program") && (is_crash(finding) || *field(finding, "expected_python"));
}

static void put_indented(struct tn_buf *out, const char *indent, const char *text)
{
    struct tn_span line;
    for (bool blank = false; tn_next_line(&text, &line); blank = line.len == 0) {
        /* Inside a function, one empty line is enough between two others. */
        if (line.len || !blank || !*indent)
            tn_buf_printf(out, "%s%.*s\n", line.len ? indent : "", TN_SPAN(line));
    }
}

static void put_claim_comment(struct tn_buf *out, const char *indent, const cJSON *finding)
{
    struct tn_buf claim = {0};
    tn_finding_put_claim(&claim, finding);
    tn_buf_printf(out, "%s# ", indent);
    tn_quote_comment(out, claim.data);
    tn_buf_puts(out, ".\n");
    tn_buf_release(&claim);
}

static void put_variables(struct tn_buf *out, const char *indent, const cJSON *finding)
{
    TN_JSON_EACH (variable, tn_json_get(finding, "variables")) {
        const char *text = cJSON_GetStringValue(variable);
        const char *equals = text ? strchr(text, '=') : NULL;
        if (!equals)
            continue;
        char *name = tn_strndup(text, (size_t)(equals - text));
        tn_buf_printf(out, "%sos.environ.setdefault(", indent);
        tn_quote_python(out, name);
        tn_buf_puts(out, ", ");
        tn_quote_python(out, equals + 1);
        tn_buf_puts(out, ")\n");
        free(name);
    }
}

static void put_expected(struct tn_buf *out, const char *indent, const cJSON *finding)
{
    tn_buf_printf(out, "%sexpected = %s\n%sallowed = %.3g\n", indent,
                  field(finding, "expected_python"), indent, tn_json_double(finding, "allowed", 0));
}

void tn_numeric_put_snippet(struct tn_buf *out, const cJSON *finding)
{
    tn_snippet_put(out, finding, "print(", ")");
}

static void put_reproduce(struct tn_buf *out, const char *indent, const cJSON *finding)
{
    struct tn_buf body = {0}, whole = {0};
    tn_snippet_put(&body, finding, "return ", "");
    tn_buf_puts(&whole, "def reproduce():\n");
    put_indented(&whole, "    ", body.data);
    put_indented(out, indent, whole.data);
    tn_buf_release(&whole);
    tn_buf_release(&body);
}

static void put_flatten(struct tn_buf *out, const char *indent, const cJSON *finding)
{
    struct tn_buf text = {0};
    tn_snippet_put_flatten(&text, finding);
    put_indented(out, indent, text.data);
    tn_buf_release(&text);
}

static void put_got(struct tn_buf *out, const cJSON *finding)
{
    tn_buf_printf(out, "    got = flatten(reproduce())[%lld]\n",
                  (long long)tn_json_int(finding, "index", 0));
}

static void put_print(struct tn_buf *out, const char *label, const char *value)
{
    char *line = tn_format("%s: %s", label, value);
    tn_buf_puts(out, "print(");
    tn_quote_python(out, line);
    tn_buf_puts(out, ")\n");
    free(line);
}

static void put_opening(struct tn_buf *out, const cJSON *finding)
{
    put_claim_comment(out, "", finding);
    if (!is_crash(finding)) {
        put_reproduce(out, "", finding);
        tn_buf_puts(out, "\n\n");
    }
    char *version = tn_format("%s %s", field(finding, "library"), field(finding, "version"));
    tn_finding_put_outcome_comments(out, finding, version);
    free(version);
    bool variables = tn_json_first(tn_json_get(finding, "variables"));
    tn_buf_printf(out,
                  "#\n# The rest checks that. It exits with 1 while it holds, 0 once it does not, "
                  "and 77\n# without the library.\n"
                  "import importlib\n%simport platform\n%simport sys\n\n",
                  variables ? "import os\n" : "", is_crash(finding) ? "import subprocess\n" : "");
    put_variables(out, "", finding);
    put_print(out, "bug_id", field(finding, "id"));
    put_print(out, "key", field(finding, "key"));
    tn_buf_puts(out, "print(\"python:\", platform.python_version())\n"
                     "print(\"platform:\", platform.system(), platform.machine())\n"
                     "try:\n    library = importlib.import_module(");
    tn_quote_python(out, field(finding, "package"));
    tn_buf_puts(out, ")\nexcept ImportError as error:\n"
                     "    print(f\"status: SKIP\\nerrors: {error}\")\n"
                     "    sys.exit(77)\n"
                     "print(\"version:\", getattr(library, \"__version__\", \"unknown\"))\n\n");
}

/* Python text that sets `outcome` to None, or to how the call ended its process. */
static void put_crash_check(struct tn_buf *out, const char *indent, const cJSON *finding)
{
    struct tn_buf snippet = {0};
    struct tn_buf check = {0};
    tn_numeric_put_snippet(&snippet, finding);
    tn_buf_puts(&check, "code = (\n");
    struct tn_span line;
    for (const char *cursor = snippet.data; tn_next_line(&cursor, &line);) {
        char *text = tn_format("%.*s\n", TN_SPAN(line));
        if (line.len) {
            tn_buf_puts(&check, "    ");
            tn_quote_python(&check, text);
            tn_buf_putc(&check, '\n');
        }
        free(text);
    }
    tn_buf_printf(&check,
                  ")\ntry:\n"
                  "    done = subprocess.run([sys.executable, \"-c\", code], capture_output=True, "
                  "timeout=%d)\n"
                  "    raised = done.returncode == 1 and b\"Traceback\" in done.stderr\n"
                  "    outcome = None if raised or not done.returncode else f\"exit status "
                  "{done.returncode}\"\n"
                  "except subprocess.TimeoutExpired:\n"
                  "    outcome = \"no answer in %d seconds\"\n",
                  HANG_SECONDS, HANG_SECONDS);
    put_indented(out, indent, check.data);
    tn_buf_release(&check);
    tn_buf_release(&snippet);
}

void tn_numeric_put_script(struct tn_buf *out, const cJSON *finding)
{
    put_opening(out, finding);
    if (is_crash(finding)) {
        put_crash_check(out, "", finding);
        tn_buf_puts(out, "print(\"status:\", \"DIFF\" if outcome else \"PASS\")\n"
                         "print(\"expected: a result or an exception\")\n"
                         "print(\"wrong:\", outcome or \"none\")\n"
                         "sys.exit(1 if outcome else 0)\n");
        return;
    }
    tn_buf_putc(out, '\n');
    put_flatten(out, "", finding);
    tn_buf_puts(out, "\n\n");
    put_expected(out, "", finding);
    tn_buf_puts(out, "try:\n");
    put_got(out, finding);
    tn_buf_puts(out, "except Exception as error:  # to refuse is not to be wrong\n"
                     "    print(f\"status: ERROR\\nerrors: {error!r}\")\n"
                     "    sys.exit(0)\n"
                     "live = not (got == expected or abs(got - expected) <= allowed)\n"
                     "print(\"status:\", \"DIFF\" if live else \"PASS\")\n");
    put_print(out, "expected_source", field(finding, "expected_source"));
    tn_buf_puts(out, "print(\"expected:\", expected)\n"
                     "print(\"wrong:\", got if live else \"none\")\n"
                     "sys.exit(1 if live else 0)\n");
}

void tn_numeric_put_test(struct tn_buf *out, struct tn_strvec *imports, const cJSON *finding)
{
    static const char indent[] = "    ";
    if (tn_json_first(tn_json_get(finding, "variables")))
        tn_strvec_push_unique(imports, "os");
    put_claim_comment(out, indent, finding);
    put_variables(out, indent, finding);
    tn_buf_puts(out, "    pytest.importorskip(");
    tn_quote_python(out, field(finding, "package"));
    tn_buf_puts(out, ")\n");
    if (is_crash(finding)) {
        tn_strvec_push_unique(imports, "subprocess");
        tn_strvec_push_unique(imports, "sys");
        put_crash_check(out, indent, finding);
        tn_buf_puts(out, "    assert outcome is None\n");
    } else {
        tn_buf_putc(out, '\n');
        put_reproduce(out, indent, finding);
        tn_buf_putc(out, '\n');
        put_flatten(out, indent, finding);
        tn_buf_putc(out, '\n');
        put_got(out, finding);
        put_expected(out, indent, finding);
        tn_buf_puts(out, "    assert abs(got - expected) <= allowed\n");
    }
}
