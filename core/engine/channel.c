#include "engine/channel.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

void tn_channel_init(struct tn_channel *channel, int fd)
{
    *channel = (struct tn_channel){.fd = fd, .input.max_line = TN_MESSAGE_MAX_BYTES};
    fcntl(fd, F_SETFL, fcntl(fd, F_GETFL) | O_NONBLOCK);
}

void tn_channel_release(struct tn_channel *channel)
{
    close(channel->fd);
    tn_lines_release(&channel->input);
    tn_buf_release(&channel->output);
}

void tn_channel_flush(struct tn_channel *channel)
{
    size_t done = 0;
    while (done < channel->output.len && !channel->output_ended) {
        ssize_t sent = send(channel->fd, channel->output.data + done, channel->output.len - done,
                            MSG_NOSIGNAL);
        if (sent >= 0)
            done += (size_t)sent;
        else if (errno == EAGAIN)
            break;
        else if (errno != EINTR)
            channel->output_ended = true;
    }
    if (channel->output_ended)
        tn_buf_clear(&channel->output);
    else if (done > 0)
        tn_buf_consume(&channel->output, done);
}

bool tn_channel_send(struct tn_channel *channel, const cJSON *message)
{
    size_t before = channel->output.len;
    tn_json_put(&channel->output, message);
    if (channel->output.len - before > TN_MESSAGE_MAX_BYTES) {
        tn_buf_truncate(&channel->output, before);
        return false;
    }
    tn_buf_putc(&channel->output, '\n');
    tn_channel_flush(channel);
    return true;
}

void tn_channel_drain(struct tn_channel *channel, size_t backlog)
{
    while (channel->output.len > backlog) {
        struct pollfd end = {channel->fd, POLLOUT | (channel->input_ended ? 0 : POLLIN), 0};
        poll(&end, 1, -1);
        if (end.revents & POLLIN)
            tn_lines_read(&channel->input, channel->fd, &channel->input_ended);
        tn_channel_flush(channel);
    }
}

tn_rc tn_channel_next(struct tn_channel *channel, cJSON **message, struct tn_err *err)
{
    struct tn_span line;
    *message = NULL;
    TN_TRY(tn_lines_next(&channel->input, &line, err));
    while (!line.data && !channel->input_ended) {
        size_t unread = channel->input.bytes.len - channel->input.start;
        tn_lines_read(&channel->input, channel->fd, &channel->input_ended);
        if (channel->input.bytes.len - channel->input.start == unread)
            break;
        TN_TRY(tn_lines_next(&channel->input, &line, err));
    }
    return line.data ? tn_json_parse(line.data, line.len, message, err) : TN_OK;
}
