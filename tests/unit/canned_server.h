/* An HTTP server on loopback, in a child process, that gives canned responses in turn and keeps
 * each request in the working folder. */
#ifndef TN_TESTS_CANNED_SERVER_H
#define TN_TESTS_CANNED_SERVER_H

#include "base/json.h"

#include <sys/types.h>

/* A response that ends with this is followed by a comment every few milliseconds, for ever. */
#define THEN_KEEP_ALIVES "\f"

struct canned_server {
    pid_t pid;
    char url[64]; /* with no path */
};

/* `responses` are whole, from the status line on, and end with NULL. The last is repeated. */
void canned_start(struct canned_server *server, const char *const *responses);
void canned_stop(struct canned_server *server);

size_t canned_request_count(void);
char *canned_request(size_t index); /* with its headers; the caller frees */

#endif
