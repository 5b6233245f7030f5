#include "base/output.h"

#include "base/fs.h"
#include "base/path.h"
#include "base/text.h"

#include <fcntl.h>
#include <regex.h>
#include <sys/stat.h>
#include <unistd.h>

enum { HEAD_BYTES = 1 << 20 };

/* How each kind of report begins, and a text that it holds further on. NULs read as spaces. */
static const struct {
    const char *start;
    const char *holds;
} REPORTS[] = {
    {"<\\?xml [^\n]*\n<testsuites>\n  <testsuite name=\"([^\"]*)\" tests=\"[0-9]+\" "
     "failures=\"[0-9]+\" errors=\"[0-9]+\" skipped=\"[0-9]+\" time=\"[0-9]+\\.[0-9]{3}\">\n"
     "(    <testcase classname=\"\\1\" name=|  </testsuite>)",
     ""},
    {"<\\?xml [^\n]*\n<coverage version=\"tenon\" ", ""},
    {"<!-- tenon compare -->\n## ", ""},
    {"# Report on `", "\n- Mutants killed: "},
    {"<!DOCTYPE html>\n<html lang=\"en\">\n", ": tenon report</title>"},
    {"<!DOCTYPE html>\n<html lang=\"en\">\n", "<title>tenon batch</title>"},
    {"target,status,passed,failed,errors,skipped,suspected_bugs,lines_covered,", ""},
    {"\\{\\s*\"batch\": ?[0-9]+,\\s*\"passed\":", "\"suspected_bugs\":"},
    {"\\{\\s*\"session\": ?\"[0-9a-f]{8}\",", "\"suspected_bugs\":"},
    {"\\{\\s*\"\\$schema\": ?\"[^\"]*sarif[^\"]*\",[^[]*\\[\\s*\\{\\s*\"tool\": "
     "?\\{\\s*\"driver\": ?"
     "\\{\\s*\"name\": ?\"tenon\"",
     ""},
    {"\\{\"key\":", "\"final_state\":"},
    {".{257,280}ustar 00tenon-findings ", ""},
};

static bool is_report(const char *path)
{
    enum { START_BYTES = 2048 };
    struct tn_buf head = {0};
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    ssize_t got = fd < 0 ? 0 : read(fd, tn_buf_reserve(&head, HEAD_BYTES), HEAD_BYTES);
    if (got > 0)
        tn_buf_commit(&head, (size_t)got);
    if (fd >= 0)
        close(fd);
    for (size_t i = 0; i < head.len; i++)
        head.data[i] = (char)(head.data[i] > 0 && head.data[i] < 0x7F ? head.data[i] : ' ');
    char *text = tn_normalize_lines(tn_buf_detach(&head));
    char *start = tn_strndup(text, strnlen(text, START_BYTES));
    bool found = false;
    for (size_t i = 0; i < TN_COUNT(REPORTS) && !found; i++) {
        regex_t pattern;
        char *anchored = tn_format("^%s", REPORTS[i].start);
        TN_ASSERT(regcomp(&pattern, anchored, REG_EXTENDED) == 0);
        found = regexec(&pattern, start, 0, NULL, 0) == 0 && strstr(text, REPORTS[i].holds);
        regfree(&pattern);
        free(anchored);
    }
    free(start);
    free(text);
    return found;
}

/* These mean something even when they are empty. */
static bool is_marker(const char *path)
{
    const char *name = tn_path_name(path);
    return *name == '.' || tn_ends_with(name, ".py") || tn_ends_with(name, ".pyi") ||
           tn_equal(name, "py.typed");
}

tn_rc tn_output_check(const char *path, struct tn_err *err)
{
    struct stat status;
    if (!path || !tn_fs_exists(path) || tn_equal(path, "/dev/null"))
        return TN_OK;
    char *real = tn_path_real(path);
    bool is_stream = tn_starts_with(path, "/dev/std") || tn_starts_with(path, "/dev/fd/") ||
                     tn_starts_with(path, "/proc/");
    bool is_file = !is_stream && stat(real, &status) == 0 && S_ISREG(status.st_mode);
    bool is_free = is_file && (status.st_size ? is_report(real) : !is_marker(real));
    free(real);
    if (is_free)
        return TN_OK;
    tn_fail(err, TN_EINPUT, "%s %s, so it was left alone", path,
            is_file ? "is there already and tenon did not write it as a report"
                    : "is no plain file");
    return tn_err_hint(err, "name another file, or move that one away");
}

tn_rc tn_output_write(const char *path, const void *bytes, size_t len, struct tn_err *err)
{
    if (tn_equal(path, "/dev/null"))
        return TN_OK;
    TN_TRY(tn_output_check(path, err));
    struct stat status;
    char *real = tn_path_real(path);
    mode_t mode = stat(real, &status) == 0 ? status.st_mode & 0777 : 0666;
    tn_rc rc = tn_fs_write_atomic(real, bytes, len, mode, err);
    free(real);
    return rc;
}
