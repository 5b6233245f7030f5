#include "canned_server.h"

#include "base/fs.h"
#include "support.h"

#include <arpa/inet.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { KEEP_ALIVE_MS = 5 };

static const char *request_file(size_t index)
{
    static char name[32];
    snprintf(name, sizeof(name), "request-%zu", index);
    return name;
}

static bool is_whole(const struct tn_buf *request)
{
    const char *body = strstr(tn_buf_str(request), "\r\n\r\n");
    const char *length = strstr(tn_buf_str(request), "Content-Length: ");
    return body && (!length || strlen(body + 4) >= strtoul(strchr(length, ' '), NULL, 10));
}

static void serve_one(int client, size_t index, const char *response)
{
    struct tn_buf request = {0};
    for (ssize_t got = 1; got > 0 && !is_whole(&request);) {
        got = read(client, tn_buf_reserve(&request, BUFSIZ), BUFSIZ);
        tn_buf_commit(&request, got > 0 ? (size_t)got : 0);
    }
    write_file(request_file(index), tn_buf_str(&request));
    tn_buf_release(&request);
    bool endless = tn_ends_with(response, THEN_KEEP_ALIVES);
    tn_fs_write_all(client, response, strlen(response) - endless);
    while (endless && tn_fs_write_all(client, ": ping\n\n", strlen(": ping\n\n")))
        poll(NULL, 0, KEEP_ALIVE_MS);
}

void canned_start(struct canned_server *server, const char *const *responses)
{
    for (size_t i = 0; unlink(request_file(i)) == 0;)
        i++;
    int listener = socket(AF_INET, SOCK_STREAM, 0);
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof(address);
    assert_int_equal(bind(listener, (struct sockaddr *)&address, size), 0);
    assert_int_equal(listen(listener, SOMAXCONN), 0);
    assert_int_equal(getsockname(listener, (struct sockaddr *)&address, &size), 0);
    snprintf(server->url, sizeof(server->url), "http://127.0.0.1:%d", ntohs(address.sin_port));
    server->pid = fork();
    assert_true(server->pid >= 0);
    if (server->pid == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        signal(SIGPIPE, SIG_IGN);
        for (size_t index = 0;; index++) {
            int client = accept(listener, NULL, NULL);
            serve_one(client, index, *responses);
            close(client);
            responses += responses[1] != NULL;
        }
    }
    close(listener);
}

void canned_stop(struct canned_server *server)
{
    if (server->pid > 0) {
        kill(server->pid, SIGKILL);
        waitpid(server->pid, NULL, 0);
    }
    server->pid = 0;
}

size_t canned_request_count(void)
{
    size_t count = 0;
    while (tn_fs_exists(request_file(count)))
        count++;
    return count;
}

char *canned_request(size_t index)
{
    return read_file(request_file(index));
}
