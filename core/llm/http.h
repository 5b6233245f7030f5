/* One streamed, cancellable POST at a time, over a connection that is kept. */
#ifndef TN_LLM_HTTP_H
#define TN_LLM_HTTP_H

#include "base/host.h"

struct tn_http;

/* All members are borrowed. */
struct tn_http_post {
    const char *url;
    const struct tn_strvec *headers;
    const char *body;
    bool direct;         /* ignore the environment's proxies */
    double idle_seconds; /* with no progress */
    double total_seconds;
    /* Sets *progressed if the bytes were more than a keep-alive. A failure ends the request. */
    tn_rc (*on_body)(void *context, long status, const char *bytes, size_t len, bool *progressed,
                     struct tn_err *err);
    void *context;
};

struct tn_http_result {
    long status;        /* 0 when no response came */
    char broken[256];   /* why the transfer did not end well, or "" */
    bool hopeless;      /* it broke in a way that will not mend, such as a bad certificate */
    double retry_after; /* seconds; negative when the server named none */
    int should_retry;   /* the server's own advice: 1, -1, or 0 for none */
};

struct tn_http *tn_http_new(void);
void tn_http_free(struct tn_http *http);

/* Network trouble is a result. A failure is the host's, or that of on_body. */
tn_rc tn_http_post(struct tn_http *http, const struct tn_http_post *post, struct tn_host *host,
                   struct tn_http_result *result, struct tn_err *err);

#endif
