#include "llm/endpoint.h"

#include "base/text.h"

#include <arpa/inet.h>
#include <curl/curl.h>

#define BEARER "Authorization: Bearer "

/* Local servers take any word as a key. Blanking "none" or "ollama" would damage replies. */
enum { SHORTEST_SECRET = 8 };

static const struct tn_service SERVICES[] = {
    {"openai", TN_DIALECT_OPENAI, "https://api.openai.com/v1", "api.openai.com", "OPENAI_API_KEY",
     BEARER, "max_completion_tokens"},
    {"anthropic", TN_DIALECT_ANTHROPIC, "https://api.anthropic.com", "api.anthropic.com",
     "ANTHROPIC_API_KEY", "x-api-key: ", "max_tokens"},
    {"deepseek", TN_DIALECT_OPENAI, "https://api.deepseek.com", "api.deepseek.com",
     "DEEPSEEK_API_KEY", BEARER, "max_tokens", .returns_reasoning = true},
    {"azure", TN_DIALECT_OPENAI, NULL, ".openai.azure.com", NULL,
     "api-key: ", "max_completion_tokens"},
    {"openrouter", TN_DIALECT_OPENAI, "https://openrouter.ai/api/v1", "openrouter.ai", NULL, BEARER,
     "max_tokens"},
    {"ollama", TN_DIALECT_OPENAI, "http://localhost:11434/v1", NULL, NULL, BEARER, "max_tokens",
     .prompt_tokens = 3000},
    {"llama.cpp", TN_DIALECT_OPENAI, NULL, NULL, NULL, BEARER, "max_tokens"},
    {"vllm", TN_DIALECT_OPENAI, NULL, NULL, NULL, BEARER, "max_tokens"},
};

/* A server that is not known gets max_tokens: those that want the other field say so, whereas
 * some of those that want this one ignore the other in silence. */
static const struct tn_service COMPATIBLE = {
    .name = "openai-compatible", .key_header = BEARER, .cap_field = "max_tokens"};

static const struct tn_service *service_named(const char *name)
{
    for (size_t i = 0; i < TN_COUNT(SERVICES); i++)
        if (tn_equal_fold(SERVICES[i].name, name))
            return &SERVICES[i];
    return &SERVICES[0];
}

static bool hosted_by(const struct tn_service *service, const char *host)
{
    if (!service->host)
        return false;
    return service->host[0] == '.' ? tn_ends_with(host, service->host)
                                   : tn_equal(host, service->host);
}

static const struct tn_service *service_at(const char *host, const char *port)
{
    for (size_t i = 0; i < TN_COUNT(SERVICES); i++)
        if (hosted_by(&SERVICES[i], host))
            return &SERVICES[i];
    return tn_equal(port, "11434") ? service_named("ollama") : &COMPATIBLE;
}

static bool is_loopback(const char *host)
{
    struct in_addr address;
    if (inet_pton(AF_INET, host, &address) == 1)
        return ntohl(address.s_addr) >> 24 == 127;
    return tn_equal(host, "localhost") || tn_ends_with(host, ".localhost") ||
           tn_equal(host, "[::1]");
}

/* The caller frees; "" when the part is absent. */
static char *url_part(CURLU *url, CURLUPart part)
{
    char *value = NULL;
    curl_url_get(url, part, &value, 0);
    char *copy = tn_strdup(value ? value : "");
    curl_free(value);
    return copy;
}

static const char *const OPERATIONS[] = {[TN_DIALECT_OPENAI] = "/chat/completions",
                                         [TN_DIALECT_ANTHROPIC] = "/messages",
                                         [TN_DIALECT_RESPONSES] = "/responses"};

/* People give the bare host, the base, or the whole address. */
static void complete_path(CURLU *url, struct tn_endpoint *endpoint)
{
    const struct tn_service *service = endpoint->service;
    char *path = url_part(url, CURLUPART_PATH);
    for (size_t len = strlen(path); len && path[len - 1] == '/'; len--)
        path[len - 1] = '\0';
    bool anthropic = service->dialect == TN_DIALECT_ANTHROPIC;
    bool responses = !anthropic && tn_ends_with(path, OPERATIONS[TN_DIALECT_RESPONSES]);
    endpoint->dialect = responses ? TN_DIALECT_RESPONSES : service->dialect;
    const char *operation = OPERATIONS[endpoint->dialect];
    const char *version = "";
    if (anthropic ? !tn_ends_with(path, "/v1") : !*path)
        version = tn_equal(service->name, "azure") ? "/openai/v1" : "/v1";
    if (!tn_ends_with(path, operation)) {
        char *whole = tn_format("%s%s%s", path, version, operation);
        curl_url_set(url, CURLUPART_PATH, whole, 0);
        free(whole);
    } else {
        curl_url_set(url, CURLUPART_PATH, path, 0);
    }
    free(path);
}

static tn_rc choose_key(struct tn_endpoint *endpoint, const struct tn_config *config,
                        const struct tn_service *owner, struct tn_err *err)
{
    const char *key = tn_config_str(config, "api.api_key");
    bool from_environment = tn_config_source(config, "api.api_key") == TN_CONFIG_ENVIRONMENT;
    endpoint->key_source = from_environment ? "TENON_API_KEY" : "api.api_key";
    if (tn_is_empty(key) && owner && owner->key_variable) {
        key = getenv(owner->key_variable);
        endpoint->key_source = owner->key_variable;
    }
    if (tn_is_empty(key) || !*tn_skip_space(key)) {
        endpoint->key_source = NULL;
        if (!owner || !owner->host)
            return TN_OK;
        tn_fail(err, TN_EINPUT, "there is no API key for %s", endpoint->shown);
        return tn_err_hint(err, "set %s, or pass --generator search",
                           owner->key_variable ? owner->key_variable : "TENON_API_KEY");
    }
    endpoint->key = tn_trim(tn_strdup(key));
    for (const char *c = endpoint->key; *c; c++)
        if (*c <= ' ' || *c > '~')
            return tn_fail(err, TN_EINPUT, "%s holds a space or a character that no key has",
                           endpoint->key_source);
    return TN_OK;
}

static tn_rc locate(struct tn_endpoint *endpoint, const struct tn_config *config, CURLU *url,
                    struct tn_err *err)
{
    char *scheme = url_part(url, CURLUPART_SCHEME);
    char *host = tn_lower(url_part(url, CURLUPART_HOST));
    char *port = url_part(url, CURLUPART_PORT);
    const struct tn_service *found = service_at(host, port);
    if (endpoint->service == &SERVICES[0])
        endpoint->service = found;
    endpoint->loopback = is_loopback(host);
    complete_path(url, endpoint);
    endpoint->url = url_part(url, CURLUPART_URL);
    endpoint->shown = tn_format("%s://%s%s%s", scheme, host, *port ? ":" : "", port);
    bool own_address = tn_equal(scheme, "https") && (!*port || tn_equal(port, "443"));
    free(scheme);
    free(host);
    free(port);
    return choose_key(endpoint, config, own_address ? found : NULL, err);
}

bool tn_endpoint_configured(const struct tn_config *config)
{
    return !tn_is_empty(tn_config_str(config, "api.model"));
}

tn_rc tn_endpoint_init(struct tn_endpoint *out, const struct tn_config *config, struct tn_err *err)
{
    *out = (struct tn_endpoint){.service = service_named(tn_config_str(config, "api.provider"))};
    if (!tn_endpoint_configured(config)) {
        tn_fail(err, TN_EINPUT, "no model is configured");
        return tn_err_hint(err, "name one with `tenon config set api.model NAME` or TENON_MODEL");
    }
    /* With the project's address held back, the code would go to a service that nobody chose. */
    TN_TRY(tn_config_require_trust(config, err));
    out->model = tn_strdup(tn_config_str(config, "api.model"));
    const char *base = tn_config_str(config, "api.base_url");
    if (tn_is_empty(base))
        base = out->service->base_url;
    if (!base) {
        tn_fail(err, TN_EINPUT, "the provider %s has no usual address", out->service->name);
        return tn_err_hint(err, "give it with `tenon config set api.base_url URL`");
    }
    CURLU *url = curl_url();
    bool is_web = !strncasecmp(base, "http://", 7) || !strncasecmp(base, "https://", 8);
    tn_rc rc = TN_EINPUT;
    if (is_web && curl_url_set(url, CURLUPART_URL, base, 0) == CURLUE_OK) {
        rc = locate(out, config, url, err);
    } else {
        tn_fail(err, rc, "api.base_url is not an http:// or https:// address");
        tn_err_hint(err, "a local server's looks like http://localhost:8080/v1");
    }
    curl_url_cleanup(url);
    return rc;
}

void tn_endpoint_release(struct tn_endpoint *endpoint)
{
    free(endpoint->url);
    free(endpoint->shown);
    free(endpoint->model);
    free(endpoint->key);
    *endpoint = (struct tn_endpoint){0};
}

void tn_endpoint_switch(struct tn_endpoint *endpoint, enum tn_dialect dialect)
{
    char *old = endpoint->url;
    const char *query = old + strcspn(old, "?#");
    int base = (int)(query - old) - (int)strlen(OPERATIONS[endpoint->dialect]);
    endpoint->url = tn_format("%.*s%s%s", base, old, OPERATIONS[dialect], query);
    endpoint->dialect = dialect;
    free(old);
}

char *tn_endpoint_redact(const struct tn_endpoint *endpoint, const char *text)
{
    if (!endpoint->key || strlen(endpoint->key) < SHORTEST_SECRET)
        return tn_strdup(text);
    return tn_replace(text, endpoint->key, "[key]");
}
