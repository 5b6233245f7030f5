#include "llm/http.h"

#include "base/clock.h"
#include "base/fs.h"
#include "base/text.h"

#include <curl/curl.h>
#include <stdio.h>
#include <strings.h>

enum { CONNECT_SECONDS = 10, POLL_MS = 1000, MAX_HEADERS = 1000 };

struct tn_http {
    CURLM *multi; /* keeps the connections */
};

struct transfer {
    const struct tn_http_post *post;
    struct tn_host *host;
    CURL *easy;
    double started;
    double progressed;
    tn_rc rc;
    struct tn_err *err;
    char detail[CURL_ERROR_SIZE];
    struct tn_strvec headers; /* of the reply */
};

struct tn_http *tn_http_new(void)
{
    curl_global_init(CURL_GLOBAL_DEFAULT);
    struct tn_http *http = TN_NEW(struct tn_http);
    http->multi = curl_multi_init();
    TN_ASSERT(http->multi);
    return http;
}

void tn_http_free(struct tn_http *http)
{
    if (!http)
        return;
    curl_multi_cleanup(http->multi);
    curl_global_cleanup();
    free(http);
}

static size_t receive(char *bytes, size_t size, size_t count, void *context)
{
    struct transfer *transfer = context;
    long status = 0;
    curl_easy_getinfo(transfer->easy, CURLINFO_RESPONSE_CODE, &status);
    bool progressed = false;
    transfer->rc = transfer->post->on_body(transfer->post->context, status, bytes, size * count,
                                           &progressed, transfer->err);
    if (progressed)
        transfer->progressed = tn_host_now(transfer->host);
    return transfer->rc == TN_OK ? size * count : 0;
}

static size_t receive_header(char *bytes, size_t size, size_t count, void *context)
{
    struct transfer *transfer = context;
    char *line = tn_trim(tn_strndup(bytes, size * count));
    if (tn_starts_with(line, "HTTP/")) /* those so far were a proxy's, or a provisional reply's */
        tn_strvec_release(&transfer->headers);
    if (transfer->headers.len < MAX_HEADERS)
        tn_strvec_push(&transfer->headers, line);
    free(line);
    return size * count;
}

/* A wheel's libcurl knows only where the system that built it keeps its certificates. NULL leaves
 * the choice to libcurl. */
static const char *certificate_bundle(void)
{
    static const char *const usual[] = {"/etc/ssl/certs/ca-certificates.crt",
                                        "/etc/pki/tls/certs/ca-bundle.crt",
                                        "/etc/ssl/ca-bundle.pem", "/etc/ssl/cert.pem"};
    if (!tn_is_empty(getenv("SSL_CERT_FILE")))
        return getenv("SSL_CERT_FILE");
    const char *built_in = curl_version_info(CURLVERSION_NOW)->cainfo;
    for (size_t i = 0; built_in && !tn_fs_exists(built_in) && i < TN_COUNT(usual); i++)
        if (tn_fs_is_file(usual[i]))
            return usual[i];
    return NULL;
}

/* Redirects stay off, since libcurl would pass x-api-key on to another host. */
static void configure(struct transfer *transfer, struct curl_slist *headers)
{
    CURL *easy = transfer->easy;
    const struct tn_http_post *post = transfer->post;
    curl_easy_setopt(easy, CURLOPT_URL, post->url);
#if CURL_AT_LEAST_VERSION(7, 85, 0)
    curl_easy_setopt(easy, CURLOPT_PROTOCOLS_STR, "http,https");
#else
    curl_easy_setopt(easy, CURLOPT_PROTOCOLS, (long)(CURLPROTO_HTTP | CURLPROTO_HTTPS));
#endif
    curl_easy_setopt(easy, CURLOPT_HTTPHEADER, headers);
    curl_easy_setopt(easy, CURLOPT_POSTFIELDS, post->body);
    curl_easy_setopt(easy, CURLOPT_POSTFIELDSIZE_LARGE, (curl_off_t)strlen(post->body));
    curl_easy_setopt(easy, CURLOPT_USERAGENT, "tenon");
    curl_easy_setopt(easy, CURLOPT_CONNECTTIMEOUT, (long)CONNECT_SECONDS);
    curl_easy_setopt(easy, CURLOPT_TCP_KEEPALIVE, 1L);
    curl_easy_setopt(easy, CURLOPT_WRITEFUNCTION, receive);
    curl_easy_setopt(easy, CURLOPT_WRITEDATA, transfer);
    curl_easy_setopt(easy, CURLOPT_HEADERFUNCTION, receive_header);
    curl_easy_setopt(easy, CURLOPT_HEADERDATA, transfer);
    curl_easy_setopt(easy, CURLOPT_ERRORBUFFER, transfer->detail);
    if (post->direct)
        curl_easy_setopt(easy, CURLOPT_NOPROXY, "*");
    const char *bundle = certificate_bundle();
    if (bundle)
        curl_easy_setopt(easy, CURLOPT_CAINFO, bundle);
}

static const char *header_value(const struct transfer *transfer, const char *name)
{
    size_t len = strlen(name);
    TN_EACH (char *const, line, &transfer->headers)
        if (strncasecmp(*line, name, len) == 0 && (*line)[len] == ':')
            return tn_skip_space(*line + len + 1);
    return NULL;
}

static double retry_after(const struct transfer *transfer)
{
    double number;
    const char *value = header_value(transfer, "retry-after-ms");
    if (value && tn_parse_double(value, &number))
        return number / 1000;
    value = header_value(transfer, "retry-after");
    if (!value)
        return -1;
    if (tn_parse_double(value, &number))
        return number;
    time_t date = curl_getdate(value, NULL);
    return date < 0 ? -1 : TN_MAX(0, (double)date - tn_wall_time());
}

static bool is_hopeless(CURLcode code)
{
    return code == CURLE_PEER_FAILED_VERIFICATION || code == CURLE_SSL_CACERT_BADFILE ||
           code == CURLE_UNSUPPORTED_PROTOCOL || code == CURLE_URL_MALFORMAT;
}

static void read_result(struct tn_http *http, struct transfer *transfer,
                        struct tn_http_result *result)
{
    int queued;
    const CURLMsg *done = curl_multi_info_read(http->multi, &queued);
    if (done && done->data.result != CURLE_OK) {
        snprintf(result->broken, sizeof(result->broken), "%s",
                 *transfer->detail ? transfer->detail : curl_easy_strerror(done->data.result));
        result->hopeless = is_hopeless(done->data.result);
    }
    curl_easy_getinfo(transfer->easy, CURLINFO_RESPONSE_CODE, &result->status);
    result->retry_after = retry_after(transfer);
    const char *advice = header_value(transfer, "x-should-retry");
    result->should_retry = tn_equal_fold(advice, "true") - tn_equal_fold(advice, "false");
}

static tn_rc drive(struct tn_http *http, struct transfer *transfer, struct tn_http_result *result)
{
    const struct tn_http_post *post = transfer->post;
    struct tn_host *host = transfer->host;
    for (;;) {
        int running = 0;
        CURLMcode code = curl_multi_perform(http->multi, &running);
        if (transfer->rc != TN_OK || (code == CURLM_OK && !running))
            return transfer->rc;

        double now = tn_host_now(host);
        double idle_left = transfer->progressed + post->idle_seconds - now;
        double left = TN_MIN(idle_left, transfer->started + post->total_seconds - now);
        if (left <= 0) {
            snprintf(result->broken, sizeof(result->broken),
                     idle_left <= 0 ? "it sent nothing for %g s" : "the reply ran past %g s",
                     idle_left <= 0 ? post->idle_seconds : post->total_seconds);
            return TN_OK;
        }
        struct curl_waitfd attention = {.fd = host ? host->fd : -1, .events = CURL_WAIT_POLLIN};
        if (code == CURLM_OK)
            code = curl_multi_poll(http->multi, &attention, attention.fd >= 0,
                                   (int)TN_MIN(left * 1000 + 1, POLL_MS), NULL);
        if (code != CURLM_OK)
            return tn_fail(transfer->err, TN_EIO, "libcurl failed: %s", curl_multi_strerror(code));
        TN_TRY(tn_host_checkin(host, transfer->err));
    }
}

tn_rc tn_http_post(struct tn_http *http, const struct tn_http_post *post, struct tn_host *host,
                   struct tn_http_result *result, struct tn_err *err)
{
    *result = (struct tn_http_result){0};
    struct curl_slist *headers = curl_slist_append(NULL, "Content-Type: application/json");
    headers = curl_slist_append(headers, "Expect:");
    for (size_t i = 0; i < post->headers->len; i++)
        headers = curl_slist_append(headers, post->headers->items[i]);

    double now = tn_host_now(host);
    struct transfer transfer = {.post = post,
                                .host = host,
                                .easy = curl_easy_init(),
                                .started = now,
                                .progressed = now,
                                .err = err};
    TN_ASSERT(transfer.easy);
    configure(&transfer, headers);
    curl_multi_add_handle(http->multi, transfer.easy);
    tn_rc rc = drive(http, &transfer, result);
    read_result(http, &transfer, result);
    curl_multi_remove_handle(http->multi, transfer.easy);
    curl_easy_cleanup(transfer.easy);
    curl_slist_free_all(headers);
    tn_strvec_release(&transfer.headers);
    return rc;
}
