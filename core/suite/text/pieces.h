/* Python text as a row of whole statements, so that a test can be added, replaced or taken out
 * while every other byte stays. It follows brackets, strings and indentation and parses nothing;
 * whatever comes of it is judged by running it. */
#ifndef TN_SUITE_TEXT_PIECES_H
#define TN_SUITE_TEXT_PIECES_H

#include "base/vec.h"

/* Tests are named as pytest names them: "test_add", "TestStack::test_pop"; a "[row]" is ignored. */
void tn_pieces_tests(const char *text, struct tn_strvec *names);
bool tn_pieces_has_test(const char *text, const char *test);
char *tn_test_function_name(const char *test); /* without its "[row]"; the caller frees */

/* Each returns a new text, which the caller frees, or NULL if there is no such test. */
char *tn_pieces_text(const char *text, const char *test); /* with its decorators and comments */
char *tn_pieces_replace(const char *text, const char *test, const char *replacement);
char *tn_pieces_remove(const char *text, const char *test); /* and its class, if that is the last */
char *tn_pieces_decorate(const char *text, const char *test, const char *decorator);

/* Both return a new text, which the caller frees. */
char *tn_pieces_append(const char *text, const char *definition);
/* `header` with the imports and definitions of `more` that it lacks. */
char *tn_pieces_merge(const char *header, const char *more);
/* `header` less the imported names that neither it nor `rest` mentions. An import of a dotted name,
 * or one with a comment, may be there for its effect, and stays. The caller frees. */
char *tn_pieces_trim_imports(const char *header, const char *rest);

#endif
