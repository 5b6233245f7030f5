#include "findings/finding.h"

#include "base/hash.h"
#include "base/path.h"
#include "base/quote.h"
#include "base/text.h"

#include <ctype.h>

/* Ranks are on the scale of differential findings (judge/record.c), whose defects lie between
 * 7000 and 7999. What is wrong in the user's own code comes before them. */
static const struct verdict {
    const char *name;
    bool is_bug;
    const char *severity;
    int rank;
} VERDICTS[] = {
    {"crash", true, "high", 8300},     {"defect", true, "high", 8200},
    {"removed", true, "medium", 8100}, {"changed", true, "medium", 8000},
    {"question", false, "low", 6999},
};

static const char *field(const cJSON *finding, const char *key)
{
    return tn_json_str(finding, key, "");
}

/* NULL for a verdict that is not reported. */
static const struct verdict *verdict_of(const cJSON *finding)
{
    for (size_t i = 0; i < TN_COUNT(VERDICTS); i++) {
        if (tn_equal(field(finding, "verdict"), VERDICTS[i].name))
            return &VERDICTS[i];
    }
    return NULL;
}

bool tn_finding_is_bug(const cJSON *finding)
{
    const struct verdict *verdict = verdict_of(finding);
    return verdict && verdict->is_bug;
}

int tn_verdict_rank(const char *verdict)
{
    for (size_t i = 0; i < TN_COUNT(VERDICTS); i++)
        if (tn_equal(verdict, VERDICTS[i].name))
            return VERDICTS[i].rank;
    return 0;
}

bool tn_finding_is_reported(const cJSON *finding)
{
    return verdict_of(finding) != NULL;
}

const char *tn_finding_kind(const cJSON *finding)
{
    return tn_json_str(finding, "kind", "differential"); /* format 1 knew no other */
}

bool tn_finding_is_differential(const cJSON *finding)
{
    return tn_equal(tn_finding_kind(finding), "differential");
}

static char *digest_take(char *text)
{
    char digest[TN_SHA256_HEX];
    tn_sha256_hex(text, strlen(text), digest);
    free(text);
    return tn_strndup(digest, TN_FINDING_ID_LENGTH);
}

char *tn_differential_id(const char *library, const char *api, const char *mode,
                         const char *verdict, const char *cause)
{
    return digest_take(tn_format("%s %s %s %s %s", library, api, mode, verdict, cause));
}

char *tn_finding_id(const cJSON *f)
{
    if (tn_finding_is_differential(f))
        return tn_differential_id(field(f, "library"), field(f, "api"), field(f, "mode"),
                                  field(f, "verdict"), field(f, "cause"));
    return digest_take(tn_format("%s\n%s\n%s\n%s", field(f, "kind"), field(f, "api"),
                                 field(f, "law"), field(f, "cause")));
}

static const char *in_project(const struct tn_target *target, const char *path)
{
    if (tn_equal(path, target->project_root))
        return ".";
    return path ? tn_path_relative(path, target->project_root) : NULL;
}

/* Only `project` belongs to this machine, so the rest still holds in a clone. */
static void set_place(cJSON *record, const struct tn_target *target)
{
    tn_json_set_str(record, "project", target->project_root);
    tn_json_set_str(record, "source_file",
                    target->paths.len ? in_project(target, target->source_file) : NULL);
    tn_json_set_str(record, "test_file", in_project(target, target->test_file));
    cJSON *paths = tn_json_set_array(record, "import_paths");
    /* The folder of a file that `import` cannot reach may hide standard modules. */
    for (size_t i = 0; !target->by_path && i < target->paths.len; i++)
        tn_json_push_str(paths, in_project(target, target->paths.items[i]));
    tn_json_set_strings(record, "imports", &target->imports);
}

cJSON *tn_finding_record(const struct tn_finding *finding, const struct tn_target *target)
{
    const char *const fields[][2] = {
        {"id", NULL},
        {"kind", finding->kind},
        {"api", finding->api},
        {"law", finding->law},
        {"cause", finding->cause},
        {"verdict", finding->verdict},
        {"promised_by", finding->promised_by},
        {"claim", finding->claim},
        {"input", finding->input},
        {"got", finding->got},
        {"expected", finding->expected},
        {"code", finding->code},
        {"test", finding->test},
    };
    cJSON *record = cJSON_CreateObject();
    for (size_t i = 0; i < TN_COUNT(fields); i++)
        tn_json_set_str(record, fields[i][0], fields[i][1]);
    const struct verdict *verdict = verdict_of(record);
    TN_ASSERT(verdict && !tn_finding_is_differential(record));
    char *id = tn_finding_id(record);
    tn_json_set_str(record, "id", id);
    free(id);
    tn_json_set_str(record, "severity", verdict->severity);
    tn_json_set_int(record, "rank", verdict->rank);
    set_place(record, target);
    TN_JSON_EACH (item, finding->detail)
        tn_json_set_copy(record, item->string, item);
    return record;
}

char *tn_finding_name(const cJSON *finding)
{
    int64_t number = tn_json_int(finding, "number", 0);
    if (number <= 0)
        return NULL;
    const char *api = field(finding, "api");
    const char *dot = strrchr(api, '.');
    char *name = tn_format("bug_%03lld_%.60s", (long long)number,
                           tn_json_str(finding, "operation", dot ? dot + 1 : api));
    for (char *c = name; *c; c++)
        *c = isalnum((unsigned char)*c) ? *c : '_';
    return name;
}

static void put_numeric_claim(struct tn_buf *out, const cJSON *finding)
{
    const char *form = tn_json_str(finding, "form", NULL);
    const char *mode = form ? "" : field(finding, "mode");
    if (tn_starts_with(mode, "grad"))
        tn_buf_printf(out, "The %s of ",
                      tn_equal(mode, "grad") ? "derivative" : "second derivative");
    tn_buf_printf(out, "%s(%s)", field(finding, "api"), field(finding, "input"));
    if (tn_starts_with(mode, "grad") && cJSON_GetArraySize(tn_json_get(finding, "arguments")) > 1)
        tn_buf_printf(out, " by %s", field(finding, "wrt"));
    tn_buf_printf(out, " in %s%s", field(finding, "dtype"),
                  tn_equal(mode, "compiled") ? ", compiled," : "");
    if (form)
        tn_buf_printf(out, ", %s,", form);
    if (tn_equal(field(finding, "verdict"), "crash")) {
        tn_buf_printf(out, " %s", tn_equal(field(finding, "cause"), "hang") ? "hangs" : "crashes");
        return;
    }
    tn_buf_printf(out, " gives %s", tn_json_str(finding, "got", "another shape"));
    if (cJSON_GetArraySize(tn_json_get(tn_json_get(finding, "exact"), "value")) > 1)
        tn_buf_printf(out, " at index %lld", (long long)tn_json_int(finding, "element", 0));
    if (*field(finding, "expected"))
        tn_buf_printf(out, ", not %s", field(finding, "expected"));
}

void tn_finding_put_claim(struct tn_buf *out, const cJSON *finding)
{
    if (tn_finding_is_differential(finding))
        put_numeric_claim(out, finding);
    else
        tn_buf_puts(out, field(finding, "claim"));
}

void tn_finding_put_outcome_comments(struct tn_buf *out, const cJSON *finding, const char *found_in)
{
    const char *const rows[][2] = {
        {"input", tn_finding_is_differential(finding) ? NULL : tn_json_str(finding, "input", NULL)},
        {"got", tn_json_str(finding, "got", NULL)},
        {"expected", tn_json_str(finding, "expected", NULL)},
        {"mpmath", tn_json_str(finding, "formula", NULL)},
        {"found in", found_in},
        {"replayed", tn_json_str(finding, "replayed_with", NULL)},
    };
    for (size_t i = 0; i < TN_COUNT(rows); i++) {
        if (tn_is_empty(rows[i][1]))
            continue;
        tn_buf_printf(out, "#   %-10s", rows[i][0]);
        tn_quote_comment(out, rows[i][1]);
        tn_buf_putc(out, '\n');
    }
}
