#include "findings/baseline.h"

#include "base/fs.h"
#include "base/quote.h"
#include "base/text.h"
#include "findings/finding.h"

enum { MAX_BYTES = 256 << 20 };

/* NULL when the line has no id. The caller frees. */
static char *id_in(const char *line)
{
    cJSON *json = NULL;
    struct tn_err ignored;
    if (*line == '{' && tn_json_parse(line, strlen(line), &json, &ignored) == TN_OK)
        line = tn_json_str(json, "id", "");
    bool valid = strspn(line, "0123456789abcdefABCDEF") == TN_FINDING_ID_LENGTH &&
                 strchr(" \t#,", line[TN_FINDING_ID_LENGTH]);
    char *id = valid ? tn_lower(tn_strndup(line, TN_FINDING_ID_LENGTH)) : NULL;
    cJSON_Delete(json);
    return id;
}

tn_rc tn_baseline_load(struct tn_baseline *baseline, const char *path, struct tn_err *err)
{
    char *text = NULL;
    TN_TRY(tn_fs_read_text(path, MAX_BYTES, &text, err));
    tn_rc rc = TN_OK;
    struct tn_span span;
    const char *cursor = text;
    for (size_t number = 1; rc == TN_OK && tn_next_line(&cursor, &span); number++) {
        char *line = tn_trim(tn_strndup(span.data, span.len));
        char *id = id_in(line);
        if (id) {
            tn_map_put(&baseline->ids, id, NULL);
        } else if (*line && *line != '#') {
            tn_fail(err, TN_EINPUT, "%s:%zu: the line does not start with a finding's id", path,
                    number);
            rc = tn_err_hint(err, "`tenon findings baseline > FILE` writes a baseline");
        }
        free(id);
        free(line);
    }
    free(text);
    return rc;
}

void tn_baseline_release(struct tn_baseline *baseline)
{
    tn_map_release(&baseline->ids, NULL);
}

bool tn_baseline_accepts(const struct tn_baseline *baseline, const cJSON *finding)
{
    return tn_map_has(&baseline->ids, tn_json_str(finding, "id", ""));
}

bool tn_baseline_is_new(const struct tn_baseline *baseline, const cJSON *finding)
{
    return tn_finding_is_bug(finding) && !tn_baseline_accepts(baseline, finding);
}

static int by_description(const void *a, const void *b)
{
    return strcmp(strchr(*(char *const *)a, ' '), strchr(*(char *const *)b, ' '));
}

void tn_baseline_put(struct tn_buf *out, const cJSON *findings)
{
    struct tn_strvec lines = {0};
    TN_JSON_EACH (finding, findings) {
        if (!tn_finding_is_reported(finding))
            continue;
        char *line = tn_format("%s  %s %s %s", tn_json_str(finding, "id", ""),
                               tn_json_str(finding, "api", ""),
                               tn_json_str(finding, "law", tn_json_str(finding, "mode", "")),
                               tn_json_str(finding, "cause", ""));
        tn_strvec_push_take(&lines, line);
    }
    TN_SORT(&lines, by_description);
    tn_buf_puts(out, "# Accepted findings, for --baseline. Only the ids count.\n");
    TN_EACH (char *, line, &lines) {
        tn_quote_comment(out, tn_trim(*line));
        tn_buf_putc(out, '\n');
    }
    tn_strvec_release(&lines);
}
