#include "exec/descriptors.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

union attachment {
    struct cmsghdr header;
    char bytes[CMSG_SPACE(sizeof(struct ucred))];
};

tn_rc tn_output_pipe(int fds[2], struct tn_err *err)
{
    if (pipe2(fds, O_CLOEXEC) != 0)
        return tn_fail_errno(err, TN_EENV, "cannot make a pipe");
    fcntl(fds[0], F_SETFL, O_NONBLOCK);
    return TN_OK;
}

void tn_close_fd(int *fd)
{
    if (*fd > 0)
        close(*fd);
    *fd = 0;
}

void tn_close_fds_from(int first)
{
#ifdef SYS_close_range
    if (syscall(SYS_close_range, first, ~0U, 0) == 0)
        return;
#endif
    for (long fd = first, end = TN_MIN(sysconf(_SC_OPEN_MAX), 1 << 16); fd < end; fd++)
        close((int)fd);
}

ssize_t tn_send_with_fds(int socket, const char *bytes, size_t len, const int *fds, size_t count)
{
    TN_ASSERT(count <= TN_MAX_PASSED_FDS);
    union attachment attachment = {.bytes = {0}};
    struct msghdr message = {.msg_iov = &(struct iovec){(char *)bytes, len}, .msg_iovlen = 1};
    if (count > 0) {
        attachment.header.cmsg_len = CMSG_LEN(count * sizeof(*fds));
        attachment.header.cmsg_level = SOL_SOCKET;
        attachment.header.cmsg_type = SCM_RIGHTS;
        memcpy(attachment.bytes + CMSG_LEN(0), fds, count * sizeof(*fds));
        message.msg_control = &attachment;
        message.msg_controllen = CMSG_SPACE(count * sizeof(*fds));
    }
    return sendmsg(socket, &message, MSG_NOSIGNAL);
}

int tn_receive_attached(int socket, int kind, void *out, size_t size)
{
    char byte;
    union attachment attachment = {.bytes = {0}};
    struct msghdr message = {
        .msg_iov = &(struct iovec){&byte, 1},
        .msg_iovlen = 1,
        .msg_control = &attachment,
        .msg_controllen = sizeof(attachment),
    };
    ssize_t got = recvmsg(socket, &message, MSG_CMSG_CLOEXEC);
    if (got < 0 && (errno == EAGAIN || errno == EINTR))
        return 0;
    if (got != 1 || attachment.header.cmsg_type != kind ||
        attachment.header.cmsg_len != CMSG_LEN(size))
        return -1;
    memcpy(out, attachment.bytes + CMSG_LEN(0), size);
    return 1;
}
