/* What every unit test needs: cmocka, checks on tn_rc, and a scratch folder. */
#ifndef TN_TESTS_SUPPORT_H
#define TN_TESTS_SUPPORT_H

#include "base/json.h"
#include "base/text.h"

#include <setjmp.h>

#include <cmocka.h>

/* assert_ok(tn_do(…, &err), &err) shows the error's text when the call fails. */
#define assert_ok(call, err) support_assert_ok((call), (err), __FILE__, __LINE__)
/* The call fails with that rc, and the error's text or hint holds `part`. */
#define assert_fails(call, err, rc, part) \
    support_assert_fails((call), (err), (rc), (part), __FILE__, __LINE__)
#define assert_contains(text, part) support_assert_holds((text), (part), true, __FILE__, __LINE__)
#define assert_lacks(text, part) support_assert_holds((text), (part), false, __FILE__, __LINE__)
/* Compares a string and frees it. */
#define assert_text_take(text, expected) support_assert_take((text), (expected), __FILE__, __LINE__)

void support_assert_ok(tn_rc rc, const struct tn_err *err, const char *file, int line);
void support_assert_fails(tn_rc rc, const struct tn_err *err, tn_rc expected, const char *part,
                          const char *file, int line);
void support_assert_holds(const char *text, const char *part, bool wanted, const char *file,
                          int line);
void support_assert_take(char *text, const char *expected, const char *file, int line);

/* A test that runs in an empty working folder, which is also its XDG_CONFIG_HOME's parent and is
 * removed afterwards. *state is the folder's path. */
#define scratch_test(test) cmocka_unit_test_setup_teardown(test, scratch_enter, scratch_leave)
int scratch_enter(void **state);
int scratch_leave(void **state);

void write_file(const char *path, const char *text);
char *read_file(const char *path);       /* the caller frees */
char *source_path(const char *relative); /* in the source tree; the caller frees */
cJSON *parse_json(const char *text);     /* the caller frees */

#endif
