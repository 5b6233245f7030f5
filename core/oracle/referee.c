/* On the wire an array is "SIZES:VALUES", with spaces between both. A value is a decimal integer,
 * a hexadecimal float, or two of those around a comma. An answer is "unknown", "undefined", or
 * "integer", "real" or "complex" followed by its values. */
#include "oracle/referee.h"

#include "base/hash.h"
#include "base/map.h"
#include "base/text.h"
#include "exec/python/environment.h"
#include "exec/python/lend.h"
#include "exec/python/worker.h"

#include <errno.h>

/* CPU seconds for one case. The worker keeps these itself; the timeout is for when it cannot. */
#define QUICK_SECONDS 0.12
#define CAREFUL_SECONDS 2.0
#define TIMEOUT_SECONDS 120.0

struct tn_referee {
    const struct tn_config *config;
    struct tn_host *host;
    struct tn_worker *worker;
    struct tn_set keys; /* of question and case; `answers` runs beside it, with NULL for unasked */
    TN_VEC(struct tn_exact *) answers;
};

static const struct tn_exact unknown = {TN_EXACT_UNKNOWN};

struct tn_referee *tn_referee_new(const struct tn_config *config, struct tn_host *host)
{
    struct tn_referee *referee = TN_NEW(struct tn_referee);
    referee->config = config;
    referee->host = host;
    return referee;
}

void tn_referee_forget(struct tn_referee *referee)
{
    TN_EACH (struct tn_exact *, it, &referee->answers) {
        if (*it)
            tn_array_release(&(*it)->value);
        free(*it);
    }
    TN_VEC_RELEASE(&referee->answers);
    tn_set_release(&referee->keys);
    referee->keys = (struct tn_set){0};
}

void tn_referee_free(struct tn_referee *referee)
{
    if (!referee)
        return;
    tn_referee_forget(referee);
    tn_worker_free(referee->worker);
    free(referee);
}

static tn_rc start(struct tn_referee *referee, struct tn_err *err)
{
    if (referee->worker)
        return TN_OK;
    char *python = NULL;
    if (tn_env_for_library(referee->config, "mpmath", NULL, &python, err) != TN_OK &&
        (tn_config_str(referee->config, "libraries.mpmath") ||
         tn_env_choose(referee->config, NULL, &python, err) != TN_OK))
        return tn_err_wrap(err, "the referee needs mpmath");
    struct tn_sandbox_spec spec;
    tn_rc rc = tn_sandbox_spec_init(&spec, referee->config, python, err);
    if (rc == TN_OK)
        rc = tn_lend(&spec, "mpmath", referee->host, err);
    if (rc == TN_OK)
        rc = tn_worker_start(&spec, referee->host, &referee->worker, err);
    tn_sandbox_spec_release(&spec);
    free(python);
    return rc;
}

static cJSON *make_request(const struct tn_referee_question *question)
{
    static const char *const forms[] = {"elementwise", "lanes", "whole"};
    const struct tn_operation *operation = question->operation;
    cJSON *request = cJSON_CreateObject();
    tn_json_set_str(request, "op", "referee.evaluate");
    tn_json_set_str(request, "formula", question->formula);
    tn_json_set_str(request, "where", operation->where);
    tn_json_set_str(request, "form", forms[operation->form]);
    cJSON *names = tn_json_set_array(request, "names");
    for (size_t i = 0; i < operation->argument_count; i++)
        tn_json_push_str(names, operation->arguments[i].name);
    if (question->with_result)
        tn_json_push_str(names, "result");
    cJSON *options = tn_json_set_object(request, "options");
    for (size_t i = 0; i < operation->option_count; i++) {
        const char *value = question->options ? question->options[i] : NULL;
        const struct tn_operation_option *option = &operation->options[i];
        tn_json_set_str(options, option->name, value ? value : option->values.items[0]);
    }
    tn_json_set_int(request, "order", question->order);
    tn_json_set_int(request, "wrt", question->order ? (int64_t)question->wrt : 0);
    tn_json_set_bool(request, "normwise", operation->normwise);
    tn_json_set_bool(request, "careful", question->careful);
    tn_json_set_double(request, "case_seconds",
                       question->careful ? CAREFUL_SECONDS : QUICK_SECONDS);
    return request;
}

static uint64_t hash_case(uint64_t hash, const struct tn_array *arrays, size_t count)
{
    for (const struct tn_array *array = arrays; array < arrays + count; array++) {
        hash = tn_hash_mix(hash, array->dtype);
        hash = tn_hash_mix(hash, tn_hash_bytes(array->shape, (size_t)array->rank * sizeof(size_t)));
        hash = tn_hash_mix(hash, tn_hash_bytes(array->data, tn_array_bytes(array)));
    }
    return hash;
}

static void push_case(cJSON *list, const struct tn_array *arrays, size_t count)
{
    cJSON *texts = cJSON_CreateArray();
    struct tn_buf text = {0};
    for (const struct tn_array *array = arrays; array < arrays + count; array++) {
        tn_buf_clear(&text);
        for (int axis = 0; axis < array->rank; axis++)
            tn_buf_printf(&text, "%zu ", array->shape[axis]);
        tn_buf_putc(&text, ':');
        for (size_t i = 0; i < array->count; i++) {
            if (array->dtype == TN_BOOL)
                tn_buf_putc(&text, tn_array_get_int(array, i) ? '1' : '0');
            else if (tn_dtype_is_exact(array->dtype))
                tn_array_put_element(&text, array, i);
            else
                tn_buf_printf(&text, "%a", tn_array_get(array, i));
            if (tn_dtype_is_complex(array->dtype))
                tn_buf_printf(&text, ",%a", tn_array_get_imag(array, i));
            tn_buf_putc(&text, ' ');
        }
        tn_json_push_str(texts, text.data);
    }
    tn_buf_release(&text);
    cJSON_AddItemToArray(list, texts);
}

static bool read_integers(const char *text, struct tn_array *array)
{
    if (array->dtype == TN_UINT64 && strchr(text, '-'))
        return false;
    errno = 0;
    for (size_t i = 0; i < array->count; i++) {
        char *end = NULL;
        tn_array_set_int(array, i,
                         array->dtype == TN_INT64 ? strtoll(text, &end, 10)
                                                  : (int64_t)strtoull(text, &end, 10));
        text = end;
    }
    return errno == 0;
}

static struct tn_exact *read_answer(const char *text)
{
    struct tn_exact *exact = TN_NEW(struct tn_exact);
    const char *values = text ? strchr(text, ' ') : NULL;
    if (!values) {
        exact->kind = tn_equal(text, "undefined") ? TN_EXACT_UNDEFINED : TN_EXACT_UNKNOWN;
        return exact;
    }
    size_t count = 0;
    for (const char *c = values; *c; c++)
        count += *c == ' ';
    exact->kind = TN_EXACT_VALUE;
    struct tn_array *array = &exact->value;
    bool pairs = tn_starts_with(text, "complex");
    tn_array_init_vector(array, pairs ? TN_COMPLEX128 : TN_INT64, pairs ? count / 2 : count);
    if (tn_starts_with(text, "integer")) {
        if (read_integers(values, array))
            return exact;
        array->dtype = TN_UINT64;
        if (read_integers(values, array))
            return exact;
    }
    array->dtype = pairs ? TN_COMPLEX128 : TN_FLOAT64;
    for (size_t i = 0; i < array->count * (pairs ? 2 : 1); i++) {
        char *end = NULL;
        ((double *)array->data)[i] = strtod(values, &end);
        values = end;
    }
    return exact;
}

/* `slots` are the places in referee->answers of the request's cases. */
static tn_rc send(struct tn_referee *referee, const struct tn_referee_question *question,
                  const cJSON *request, const struct tn_set *slots, struct tn_err *err)
{
    TN_TRY(start(referee, err));
    struct tn_outcome outcome;
    struct tn_call call = {.request = request, .timeout = TIMEOUT_SECONDS};
    tn_rc rc = tn_worker_call(referee->worker, &call, &outcome, err);
    if (rc == TN_OK && outcome.end == TN_END_RAISED) {
        const struct tn_yaml *entry = question->operation->yaml;
        rc = tn_fail(err, TN_EINPUT, "%s:%d: cannot evaluate %s: %s", entry ? entry->file : "",
                     entry ? entry->line : 0, question->operation->name, outcome.what);
    }
    size_t next = 0;
    TN_JSON_EACH (answer, rc == TN_OK ? tn_json_get(outcome.result, "answers") : NULL) {
        if (next < slots->len)
            referee->answers.items[slots->items[next++]] =
                read_answer(cJSON_GetStringValue(answer));
    }
    tn_outcome_release(&outcome);
    return rc;
}

tn_rc tn_referee_ask(struct tn_referee *referee, const struct tn_referee_question *question,
                     const struct tn_array *const *cases, size_t count,
                     const struct tn_exact **answers, struct tn_err *err)
{
    cJSON *request = make_request(question);
    char *text = tn_json_text(request);
    uint64_t question_hash = tn_hash_text(text);
    free(text);

    size_t arity = question->operation->argument_count + question->with_result;
    size_t *places = tn_alloc(count, sizeof(*places));
    struct tn_set unasked = {0};
    cJSON *list = tn_json_set_array(request, "cases");
    for (size_t i = 0; i < count; i++) {
        uint64_t key = hash_case(question_hash, cases[i], arity);
        if (tn_set_add(&referee->keys, key))
            TN_PUSH(&referee->answers, NULL);
        places[i] = tn_set_index(&referee->keys, key);
        if (!referee->answers.items[places[i]] && tn_set_add(&unasked, places[i]))
            push_case(list, cases[i], arity);
    }
    tn_json_set_double(request, "seconds", question->seconds);
    tn_json_set_int(request, "minimum", (int64_t)(question->seconds ? question->minimum : count));
    tn_rc rc = unasked.len ? send(referee, question, request, &unasked, err) : TN_OK;
    for (size_t i = 0; i < count; i++) {
        const struct tn_exact *answer = referee->answers.items[places[i]];
        answers[i] = answer ? answer : &unknown;
    }
    tn_set_release(&unasked);
    free(places);
    cJSON_Delete(request);
    return rc;
}
