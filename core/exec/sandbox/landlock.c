#include "exec/sandbox/landlock.h"

#include "base/fs.h"
#include "base/path.h"
#include "base/text.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

/* The kernel's interface, spelled out because distributions' headers lag behind it. */
#ifndef SYS_landlock_create_ruleset
#define SYS_landlock_create_ruleset 444
#define SYS_landlock_add_rule 445
#define SYS_landlock_restrict_self 446
#endif

enum {
    ASK_VERSION = 1,
    RULE_PATH_BENEATH = 1,
    EXECUTE = 1 << 0,
    WRITE_FILE = 1 << 1,
    READ_FILE = 1 << 2,
    READ_DIR = 1 << 3,
    MAKE_CHAR = 1 << 6,
    MAKE_BLOCK = 1 << 11,
    REFER = 1 << 13,
    TRUNCATE = 1 << 14,
    IOCTL_DEV = 1 << 15,
    FILE_RIGHTS = EXECUTE | WRITE_FILE | READ_FILE | TRUNCATE | IOCTL_DEV,
    SCOPE_SOCKETS_AND_SIGNALS = 3,
};

struct ruleset_attributes {
    uint64_t files;
    uint64_t network;
    uint64_t scoped;
};

struct path_beneath {
    uint64_t allowed;
    int32_t fd;
} __attribute__((packed));

int tn_landlock_abi(void)
{
    long abi = syscall(SYS_landlock_create_ruleset, NULL, 0, ASK_VERSION);
    return abi < 0 ? 0 : (int)abi;
}

static uint64_t governed_rights(int abi)
{
    uint64_t rights = REFER - 1;
    if (abi >= 2)
        rights |= REFER;
    if (abi >= TN_LANDLOCK_TRUNCATE_ABI)
        rights |= TRUNCATE;
    if (abi >= 5)
        rights |= IOCTL_DEV;
    return rights;
}

struct builder {
    const struct tn_fs_view *view;
    int ruleset;
    uint64_t governed;
};

/* A rule that cannot be added leaves its path closed, which is safe. A link gets none: what it
 * leads to is judged on its own. */
static void allow(const struct builder *builder, const char *path, uint64_t rights)
{
    int fd = open(path, O_PATH | O_NOFOLLOW | O_CLOEXEC);
    if (fd < 0)
        return;
    struct stat info;
    if (fstat(fd, &info) == 0 && !S_ISLNK(info.st_mode)) {
        rights &= builder->governed & (S_ISDIR(info.st_mode) ? UINT64_MAX : FILE_RIGHTS);
        struct path_beneath rule = {rights, fd};
        syscall(SYS_landlock_add_rule, builder->ruleset, RULE_PATH_BENEATH, &rule, 0);
    }
    close(fd);
}

/* Landlock can only allow. To hide something inside a folder, allow its neighbours one by one. */
static void allow_around_hidden(const struct builder *builder, const char *path, uint64_t rights)
{
    bool holds_hidden = false;
    TN_EACH (const struct tn_view_rule, rule, &builder->view->rules) {
        if (rule->access != TN_ACCESS_HIDE || !tn_path_inside(rule->path, path))
            continue;
        if (tn_equal(rule->path, path))
            return;
        holds_hidden = true;
    }
    allow(builder, path, holds_hidden ? READ_DIR : rights);
    struct tn_strvec names = {0};
    struct tn_err ignored;
    if (holds_hidden)
        tn_fs_list(path, &names, &ignored);
    for (size_t i = 0; i < names.len; i++) {
        char *inner = tn_path_join(path, names.items[i]);
        allow_around_hidden(builder, inner, rights);
        free(inner);
    }
    tn_strvec_release(&names);
}

/* A rule cannot name the folders of processes that do not exist yet, so it is all of /proc or none.
 * Outside a container, root could reach the kernel's settings that way. */
static bool can_change_kernel(void)
{
    return access("/proc/sys/kernel/core_pattern", W_OK) == 0 ||
           access("/proc/sysrq-trigger", W_OK) == 0;
}

tn_rc tn_landlock_ruleset(const struct tn_fs_view *view, int *ruleset, struct tn_err *err)
{
    static const char *const plain_devices[] = {"/dev/null", "/dev/zero", "/dev/full",
                                                "/dev/random", "/dev/urandom"};
    static const uint64_t rights_for[] = {
        [TN_ACCESS_READ] = EXECUTE | READ_FILE | READ_DIR,
        [TN_ACCESS_WRITE] = ~(uint64_t)(MAKE_CHAR | MAKE_BLOCK | IOCTL_DEV),
        [TN_ACCESS_DEVICE] = READ_FILE | READ_DIR | WRITE_FILE | TRUNCATE | IOCTL_DEV,
    };
    int abi = tn_landlock_abi();
    struct ruleset_attributes attributes = {
        .files = governed_rights(abi),
        .scoped = abi >= TN_LANDLOCK_SCOPE_ABI ? SCOPE_SOCKETS_AND_SIGNALS : 0,
    };
    int fd = (int)syscall(SYS_landlock_create_ruleset, &attributes, sizeof(attributes), 0);
    if (fd < 0)
        return tn_fail_errno(err, TN_EENV, "cannot set up Landlock");

    struct builder builder = {view, fd, attributes.files};
    TN_EACH (const struct tn_view_rule, rule, &view->rules)
        if (rule->access != TN_ACCESS_HIDE)
            allow_around_hidden(&builder, rule->path, rights_for[rule->access]);
    for (size_t i = 0; i < TN_COUNT(plain_devices); i++)
        allow(&builder, plain_devices[i], rights_for[TN_ACCESS_DEVICE]);
    /* Other processes' memory and environment stay closed: Landlock forbids tracing them. */
    allow(&builder, "/proc",
          READ_FILE | READ_DIR |
              (view->names_threads && !can_change_kernel() ? WRITE_FILE | TRUNCATE : 0));
    *ruleset = fd;
    return TN_OK;
}

bool tn_landlock_enter(int ruleset)
{
    return syscall(SYS_landlock_restrict_self, ruleset, 0) == 0;
}
