#include "findings/script.h"

#include "base/embed.h"
#include "base/quote.h"
#include "base/text.h"
#include "findings/finding.h"
#include "findings/script_numeric.h"

static const char *field(const cJSON *finding, const char *key)
{
    return tn_json_str(finding, key, "");
}

bool tn_script_possible(const cJSON *finding)
{
    return tn_finding_is_differential(finding) ? tn_numeric_script_possible(finding)
                                               : *field(finding, "code") != '\0';
}

static void put_comment(struct tn_buf *out, const char *start, const char *text)
{
    if (!*text)
        return;
    tn_buf_puts(out, start);
    tn_quote_comment(out, text);
    tn_buf_putc(out, '\n');
}

static void put_constant(struct tn_buf *out, const char *name, const char *text)
{
    tn_buf_printf(out, "%s = ", name);
    if (text)
        tn_quote_python(out, text);
    tn_buf_puts(out, text ? "\n" : "None\n");
}

static void put_list(struct tn_buf *out, const char *name, const cJSON *items)
{
    tn_buf_printf(out, "%s = [", name);
    TN_JSON_EACH (item, items) {
        tn_quote_python(out, cJSON_IsString(item) ? item->valuestring : ".");
        tn_buf_puts(out, item->next ? ", " : "");
    }
    tn_buf_puts(out, "]\n");
}

/* A string that reads like the code in it. */
static void put_code(struct tn_buf *out, const char *code)
{
    tn_buf_puts(out, "CODE = '''\\\n");
    for (const char *c = code; *c; c++) {
        bool control = (unsigned char)*c < ' ' && *c != '\n';
        bool escaped = *c == '\\' || (*c == '\'' && (c[1] == '\'' || !c[1]));
        tn_buf_printf(out, control ? "\\x%02x" : escaped ? "\\%c" : "%c", *c);
    }
    tn_buf_puts(out, "'''\n");
}

void tn_script_put(struct tn_buf *out, const cJSON *finding)
{
    static const char *const constants[][2] = {
        {"ID", "id"},
        {"VERDICT", "verdict"},
        {"FOUND_IN", "project"},
        {"SOURCE_FILE", "source_file"},
        {"TEST_FILE", "test_file"},
    };
    if (tn_finding_is_differential(finding)) {
        (tn_script_possible(finding) ? tn_numeric_put_script : tn_numeric_put_snippet)(out,
                                                                                       finding);
        return;
    }
    /* Python takes "coding:" in a comment on the first two lines for the file's encoding. */
    tn_buf_puts(out,
                "# Found by tenon. Exits with 1 while the fault is there, 0 once it is mended, "
                "and 77 if\n# something that it needs is missing. An argument names the "
                "project's folder.\n#\n");
    char *title = tn_format("%s: %s", field(finding, "api"), field(finding, "claim"));
    put_comment(out, "# ", title);
    free(title);
    tn_finding_put_outcome_comments(out, finding, NULL);
    put_code(out, field(finding, "code"));
    put_constant(out, "TEST", tn_json_str(finding, "test", NULL));
    for (size_t i = 0; i < TN_COUNT(constants); i++)
        put_constant(out, constants[i][0], tn_json_str(finding, constants[i][1], NULL));
    put_list(out, "IMPORT_PATHS", tn_json_get(finding, "import_paths"));
    put_list(out, "LIBRARIES", tn_json_get(finding, "imports"));
    tn_buf_printf(out, "\n%s", tn_embedded_find("data/script.py.in")->data);
}

/* The script keeps a crash and the working folder away from pytest. */
static void put_script_test(struct tn_buf *out, struct tn_strvec *imports, const cJSON *finding,
                            const char *name)
{
    tn_strvec_push_unique(imports, "pathlib");
    tn_strvec_push_unique(imports, "subprocess");
    tn_strvec_push_unique(imports, "sys");
    put_comment(out, "    # ", field(finding, "claim"));
    tn_buf_printf(out,
                  "    script = pathlib.Path(__file__).parent / \"repros/%s.py\"\n"
                  "    done = subprocess.run([sys.executable, script], capture_output=True, "
                  "text=True)\n"
                  "    if done.returncode == %d:\n"
                  "        pytest.skip(done.stdout)\n"
                  "    assert done.returncode == 0, done.stdout\n",
                  name, TN_SCRIPT_MISSING);
}

void tn_script_put_tests(struct tn_buf *out, const cJSON *findings)
{
    struct tn_buf tests = {0};
    struct tn_strvec imports = {0};
    TN_JSON_EACH (finding, findings) {
        char *name = tn_finding_name(finding);
        tn_buf_printf(&tests, "\n\ndef test_%s():\n", name);
        if (tn_finding_is_differential(finding))
            tn_numeric_put_test(&tests, &imports, finding);
        else
            put_script_test(&tests, &imports, finding, name);
        free(name);
    }
    tn_buf_puts(
        out,
        "\"\"\"Regression tests, written by tenon. Each fails while its bug is live.\"\"\"\n\n");
    tn_strvec_sort(&imports);
    TN_EACH (char *, module, &imports)
        tn_buf_printf(out, "import %s\n", *module);
    tn_buf_printf(out, "%simport pytest\n%s", imports.len ? "\n" : "", tn_buf_str(&tests));
    tn_strvec_release(&imports);
    tn_buf_release(&tests);
}
