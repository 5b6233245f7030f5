/* Whatever a worker writes to its channel, the request comes to an end. The same bytes are read as
 * a command's template, a list of targets and Slurm's queue. */
#include "engine/batch/list.h"
#include "exec/python/worker_state.h"
#include "exec/sandbox/template.h"
#include "exec/slurm/slurm_queue.h"

#include <sys/socket.h>
#include <unistd.h>

static void read_as_messages(const uint8_t *data, size_t size)
{
    int ends[2];
    TN_ASSERT(socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, ends) == 0);
    struct tn_worker *worker = TN_NEW(struct tn_worker);
    worker->site = TN_NEW(struct tn_worker_site);
    worker->channel = ends[0];
    worker->lines.max_line = 1024;

    cJSON *request = cJSON_CreateObject();
    struct tn_err err;
    TN_ASSERT(tn_worker_send(worker, &(struct tn_call){request, .renew = true}, &err) == TN_OK);
    send(ends[1], data, size, MSG_NOSIGNAL);
    shutdown(ends[1], SHUT_WR);
    size_t index;
    struct tn_outcome outcome;
    TN_ASSERT(tn_worker_wait(&worker, 1, -1, &index, &outcome, &err) == TN_OK && index == 0);
    TN_ASSERT(*outcome.what || outcome.end == TN_END_RAISED);
    TN_ASSERT((outcome.result != NULL) == (outcome.end <= TN_END_RAISED));

    tn_outcome_release(&outcome);
    cJSON_Delete(request);
    tn_worker_free(worker);
    close(ends[1]);
}

static void read_as_text(const char *text)
{
    struct tn_err err;
    char *script = NULL;
    tn_template_command(text, &(struct tn_template_values){"a", "b", text}, &script, &err);
    free(script);

    struct tn_strvec targets = {0};
    tn_batch_parse_list(text, NULL, NULL, &targets);
    TN_EACH (char *const, target, &targets)
        TN_ASSERT(**target && !strchr(*target, '\n'));
    tn_strvec_release(&targets);

    struct tn_slurm_queue queue = {0};
    tn_slurm_queue_parse(text, NULL, &queue);
    tn_slurm_queue_release(&queue);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    read_as_messages(data, size);
    char *text = tn_strndup((const char *)data, size);
    read_as_text(text);
    free(text);
    return 0;
}
