#include "differential/exchange.h"

#include "base/path.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

/* The file holds the number of the case in hand, the inputs, and then the outputs. */
enum {
    ALIGNMENT = 64,
    INPUTS_AT = ALIGNMENT,
    OUTPUTS_AT = 8 << 20,
    FILE_BYTES = 24 << 20,
    MAX_OUTPUTS = 64,
};

struct tn_shared_memory {
    char *path;
    int fd;
    char *bytes;
};

tn_rc tn_shared_memory_open(const char *folder, struct tn_shared_memory **out, struct tn_err *err)
{
    struct tn_shared_memory *exchange = TN_NEW(struct tn_shared_memory);
    exchange->path = tn_path_join(folder, "arrays");
    exchange->fd = open(exchange->path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    void *bytes = MAP_FAILED;
    /* With its blocks reserved, a full disk is an error here and not a SIGBUS later. */
    if (exchange->fd >= 0 && (errno = posix_fallocate(exchange->fd, 0, FILE_BYTES)) == 0)
        bytes = mmap(NULL, FILE_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED, exchange->fd, 0);
    if (bytes == MAP_FAILED) {
        tn_fail_errno(err, TN_EIO, "cannot share arrays through %s", exchange->path);
        tn_shared_memory_close(exchange);
        return TN_EIO;
    }
    exchange->bytes = bytes;
    *out = exchange;
    return TN_OK;
}

void tn_shared_memory_close(struct tn_shared_memory *exchange)
{
    if (!exchange)
        return;
    if (exchange->bytes)
        munmap(exchange->bytes, FILE_BYTES);
    if (exchange->fd >= 0)
        close(exchange->fd);
    free(exchange->path);
    free(exchange);
}

/* Code under test can cut the file short, and touching the lost pages would kill tenon. */
static bool is_whole(const struct tn_shared_memory *exchange)
{
    struct stat status;
    if (fstat(exchange->fd, &status) == 0 && status.st_size >= FILE_BYTES)
        return true;
    return ftruncate(exchange->fd, FILE_BYTES) == 0;
}

static bool same_types(const struct tn_inputs *a, const struct tn_inputs *b, size_t arguments)
{
    for (size_t i = 0; i < arguments; i++)
        if (a->arrays[i].dtype != b->arrays[i].dtype ||
            !tn_array_same_shape(&a->arrays[i], &b->arrays[i]))
            return false;
    return true;
}

/* Writes one argument of alike cases back to back, so that Python sees one array of them. */
static size_t put_stack(char *bytes, size_t at, const struct tn_inputs *cases, size_t count,
                        size_t argument, cJSON *description)
{
    const struct tn_array *model = &cases[0].arrays[argument];
    size_t size = tn_array_bytes(model);
    at = (at + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    tn_json_set_str(description, "dtype", tn_dtype_name(model->dtype));
    tn_json_set_int(description, "at", (int64_t)at);
    cJSON *shape = tn_json_set_array(description, "shape");
    for (int axis = 0; axis < model->rank; axis++)
        tn_json_push_int(shape, (int64_t)model->shape[axis]);
    for (size_t i = 0; size > 0 && i < count; i++, at += size)
        memcpy(bytes + at, cases[i].arrays[argument].data, size);
    return at;
}

size_t tn_shared_memory_put(struct tn_shared_memory *exchange, const struct tn_inputs *cases,
                            size_t count, size_t arguments, cJSON *request)
{
    if (!is_whole(exchange))
        return 0;
    memset(exchange->bytes, 0xff, sizeof(int64_t));
    tn_json_set_str(request, "file", exchange->path);
    tn_json_set_int(request, "outputs_at", OUTPUTS_AT);
    cJSON *runs = tn_json_set_array(request, "runs");
    size_t at = INPUTS_AT, done = 0;
    while (done < count) {
        size_t case_bytes = 0, padding = (arguments + 1) * ALIGNMENT, alike = 0;
        for (size_t i = 0; i < arguments; i++)
            case_bytes += tn_array_bytes(&cases[done].arrays[i]);
        while (done + alike < count && at + padding + (alike + 1) * case_bytes <= OUTPUTS_AT &&
               same_types(&cases[done], &cases[done + alike], arguments))
            alike++;
        if (alike == 0)
            break;
        cJSON *run = tn_json_push_object(runs);
        tn_json_set_int(run, "count", (int64_t)alike);
        cJSON *stacks = tn_json_set_array(run, "arguments");
        for (size_t i = 0; i < arguments; i++)
            at =
                put_stack(exchange->bytes, at, cases + done, alike, i, tn_json_push_object(stacks));
        done += alike;
    }
    return done;
}

static bool read_type(const cJSON *json, struct tn_array *type)
{
    *type = (struct tn_array){.count = 1};
    double span = 1;
    TN_JSON_EACH (size, tn_json_get(json, "shape")) {
        if (type->rank == TN_MAX_RANK || !cJSON_IsNumber(size) || !(size->valuedouble >= 0))
            return false;
        span *= TN_MAX(size->valuedouble, 1);
        if (span > TN_MAX_ELEMENTS)
            return false;
        type->shape[type->rank] = (size_t)size->valuedouble;
        type->count *= type->shape[type->rank++];
    }
    return tn_dtype_parse(tn_json_str(json, "dtype", ""), &type->dtype);
}

/* The types of a run's outputs, and the bytes that one case of it takes. */
struct signature {
    struct tn_array types[MAX_OUTPUTS];
    size_t count;
    size_t bytes;
};

static bool read_signature(const cJSON *run, struct signature *signature)
{
    signature->count = signature->bytes = 0;
    TN_JSON_EACH (output, tn_json_get(run, "outputs")) {
        if (signature->count == MAX_OUTPUTS ||
            !read_type(output, &signature->types[signature->count]))
            return false;
        signature->bytes += tn_array_bytes(&signature->types[signature->count++]);
    }
    return signature->count > 0;
}

static void read_value(const char *bytes, const struct signature *signature,
                       struct tn_answer *answer)
{
    answer->kind = TN_ANSWER_VALUE;
    answer->output_count = signature->count;
    answer->outputs = tn_resize(NULL, signature->count, sizeof *answer->outputs);
    for (size_t i = 0; i < signature->count; i++) {
        size_t size = tn_array_bytes(&signature->types[i]);
        answer->outputs[i] = signature->types[i];
        answer->outputs[i].data = memcpy(tn_resize(NULL, size + 1, 1), bytes, size);
        bytes += size;
    }
}

size_t tn_shared_memory_take(struct tn_shared_memory *exchange, const cJSON *reply,
                             struct tn_answer *answers, size_t count)
{
    if (!is_whole(exchange))
        return 0;
    size_t at = OUTPUTS_AT, done = 0;
    TN_JSON_EACH (run, tn_json_get(reply, "runs")) {
        struct signature signature;
        const char *error = tn_json_str(run, "error", NULL);
        if (!error && !read_signature(run, &signature))
            error = "the result is not a small number of arrays";
        for (int64_t left = tn_json_int(run, "count", 0); left > 0 && done < count; left--) {
            if (error) {
                answers[done++] =
                    (struct tn_answer){.kind = TN_ANSWER_RAISED, .message = tn_strdup(error)};
                continue;
            }
            if (at + signature.bytes > FILE_BYTES)
                return done;
            read_value(exchange->bytes + at, &signature, &answers[done++]);
            at += signature.bytes;
        }
        /* What follows outputs that could not be read cannot be found. */
        if (error && tn_json_get(run, "outputs"))
            break;
    }
    return done;
}

size_t tn_shared_memory_case_in_hand(struct tn_shared_memory *exchange)
{
    int64_t index = -1;
    if (is_whole(exchange))
        memcpy(&index, exchange->bytes, sizeof index);
    return index < 0 ? SIZE_MAX : (size_t)index;
}
