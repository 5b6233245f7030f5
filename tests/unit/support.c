#include "support.h"

#include "base/fs.h"
#include "base/path.h"

#include <unistd.h>

void support_assert_ok(tn_rc rc, const struct tn_err *err, const char *file, int line)
{
    if (rc != TN_OK) {
        print_error("failed (%s): %s\n", tn_rc_name(rc), err->text);
        _fail(file, line);
    }
}

void support_assert_fails(tn_rc rc, const struct tn_err *err, tn_rc expected, const char *part,
                          const char *file, int line)
{
    _assert_string_equal(tn_rc_name(rc), tn_rc_name(expected), file, line);
    if (!strstr(err->hint, part))
        support_assert_holds(err->text, part, true, file, line);
}

void support_assert_holds(const char *text, const char *part, bool wanted, const char *file,
                          int line)
{
    if (!text || (strstr(text, part) != NULL) != wanted) {
        print_error("'%s' is %s in:\n%s\n", part, wanted ? "not" : "wrongly", text ? text : "NULL");
        _fail(file, line);
    }
}

void support_assert_take(char *text, const char *expected, const char *file, int line)
{
    _assert_string_equal(text ? text : "NULL", expected, file, line);
    free(text);
}

int scratch_enter(void **state)
{
    struct tn_err err;
    char *folder;
    assert_ok(tn_fs_make_temp_dir(NULL, "tenon-test-", &folder, &err), &err);
    char *settings = tn_path_join(folder, ".config");
    setenv("XDG_CONFIG_HOME", settings, 1);
    free(settings);
    *state = folder;
    return chdir(folder);
}

int scratch_leave(void **state)
{
    struct tn_err err;
    assert_ok(tn_fs_remove_tree(*state, &err), &err);
    free(*state);
    return chdir("/");
}

void write_file(const char *path, const char *text)
{
    struct tn_err err;
    assert_ok(tn_fs_write_text(path, text, &err), &err);
}

char *read_file(const char *path)
{
    struct tn_err err;
    struct tn_buf text = {0};
    assert_ok(tn_fs_read(path, 64 << 20, &text, &err), &err);
    return tn_buf_detach(&text);
}

char *source_path(const char *relative)
{
    const char *root = getenv("TENON_SOURCE_DIR");
    if (!root)
        fail_msg("TENON_SOURCE_DIR is not set; `make check` sets it");
    return tn_path_join(root, relative);
}

cJSON *parse_json(const char *text)
{
    struct tn_err err;
    cJSON *json = NULL;
    assert_ok(tn_json_parse(text, strlen(text), &json, &err), &err);
    return json;
}
