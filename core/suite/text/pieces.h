/* Adds, changes or takes out a test or an import in Python text, while every other byte stays. */
#ifndef TN_SUITE_TEXT_PIECES_H
#define TN_SUITE_TEXT_PIECES_H

#include "base/vec.h"

/* Tests are named as pytest names them: "test_add", "TestStack::test_pop"; a "[row]" is ignored. */
void tn_pieces_tests(const char *text, struct tn_strvec *names);
bool tn_pieces_has_test(const char *text, const char *test);
char *tn_test_function_name(const char *test); /* without its "[row]"; the caller frees */
uint32_t tn_test_fingerprint(const char *text, const char *test); /* 0 if there is no such test */
/* Pushes "test[id]" for each pytest.param of the test that has an id. */
void tn_pieces_rows(const char *text, const char *test, struct tn_strvec *names);
int tn_pieces_row_line(const char *text, const char *test); /* in its test, from 1; 0 if none */
bool tn_pieces_row_has_comment(const char *text, const char *test, const char *comment);

/* Each returns a new text, which the caller frees, or NULL if there is no such test. */
char *tn_pieces_text(const char *text, const char *test); /* with its decorators and comments */
char *tn_pieces_rename(const char *text, const char *test, const char *name);
char *tn_pieces_replace(const char *text, const char *test, const char *replacement);
char *tn_pieces_remove(const char *text, const char *test); /* and its class, if that is the last */
char *tn_pieces_decorate(const char *text, const char *test, const char *decorator);
char *tn_pieces_add_xfail(const char *text, const char *test, const char *reason, bool runs);
/* That test alone, less its xfail mark and the comments above that. NULL also if it checks nothing.
 */
char *tn_pieces_without_xfail(const char *text, const char *test);
/* Takes out the pytest.param whose id is the test's "[row]"; with the last one, the test. NULL also
 * if there is no such row. */
char *tn_pieces_remove_row(const char *text, const char *test);
char *tn_pieces_row_as_test(const char *text, const char *test); /* that row alone, without rows */
/* Puts a comment, with its "#", after the row, in place of any other; "" leaves none. */
char *tn_pieces_comment_row(const char *text, const char *test, const char *comment);
/* Adds the row as the text `from` has it. NULL also if the two tests differ in more than rows. */
char *tn_pieces_add_row(const char *text, const char *test, const char *from);
/* Gives that row the values with which the test would be `plain`, a test without rows. NULL also if
 * there are no such values. */
char *tn_pieces_update_row(const char *text, const char *test, const char *plain);
/* NULL also if the test has no such assertion, or would check nothing without it. */
char *tn_pieces_remove_assertion(const char *text, const char *test, const char *assertion);

/* Each returns a new text, which the caller frees. */
char *tn_pieces_append(const char *text, const char *definition);
/* One test, with the statements of the header's plain fixtures in the place of those parameters. */
char *tn_pieces_inline_fixtures(const char *header, const char *test);
/* `header` less such fixtures as mention `name`, unless one of `tests` asks for them. */
char *tn_pieces_drop_fixtures(const char *header, const char *tests, const char *name);
/* `header` with the imports and definitions of `more` that it lacks. An autouse fixture that does
 * something new is added under a free name; with `may_replace`, it takes the place of its namesake
 * if it does all that that does. */
char *tn_pieces_merge(const char *header, const char *more, bool may_replace);
/* `header` less the imported names that neither it nor `rest` mentions; less that name alone, if
 * `only` is not NULL, even if a fixture mentions it. An import of a dotted name, or one with a
 * comment, may be there for its effect, and stays. */
char *tn_pieces_trim_imports(const char *header, const char *rest, const char *only);

#endif
