#include "base/fs.h"

#include "base/clock.h"
#include "base/hash.h"
#include "base/path.h"
#include "base/text.h"
#include "base/utf8.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

bool tn_fs_exists(const char *path)
{
    struct stat info;
    return path && lstat(path, &info) == 0;
}

bool tn_fs_is_file(const char *path)
{
    struct stat info;
    return path && stat(path, &info) == 0 && S_ISREG(info.st_mode);
}

bool tn_fs_is_dir(const char *path)
{
    struct stat info;
    return path && stat(path, &info) == 0 && S_ISDIR(info.st_mode);
}

static tn_rc too_large(const char *path, size_t max_bytes, struct tn_err *err)
{
    bool in_mib = max_bytes >= 1 << 20;
    return tn_fail(err, TN_ELIMIT, "%s is larger than the limit of %zu %s", path,
                   in_mib ? max_bytes >> 20 : max_bytes, in_mib ? "MiB" : "bytes");
}

static tn_rc cannot_read(const char *path, struct tn_err *err)
{
    bool bad_name = errno == ENOENT || errno == ENOTDIR || errno == EISDIR || errno == EACCES;
    return tn_fail_errno(err, bad_name ? TN_EINPUT : TN_EIO, "cannot read %s", path);
}

tn_rc tn_fs_read(const char *path, size_t max_bytes, struct tn_buf *out, struct tn_err *err)
{
    enum { CHUNK = 16384 };
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return cannot_read(path, err);
    size_t start = out->len;
    tn_rc rc = TN_OK;
    for (ssize_t got = 1; got && rc == TN_OK;) {
        got = read(fd, tn_buf_reserve(out, CHUNK), CHUNK);
        if (got >= 0)
            tn_buf_commit(out, (size_t)got);
        else if (errno != EINTR)
            rc = cannot_read(path, err);
        if (out->len - start > max_bytes)
            rc = too_large(path, max_bytes, err);
    }
    close(fd);
    if (rc != TN_OK)
        tn_buf_truncate(out, start);
    return rc;
}

static void decode_utf16(struct tn_buf *text)
{
    const unsigned char *bytes = (const unsigned char *)text->data;
    size_t high = bytes[0] == 0xFF;
    struct tn_buf decoded = {0};
    uint32_t surrogate = 0;
    for (size_t at = 2; at + 1 < text->len; at += 2) {
        uint32_t unit = (uint32_t)bytes[at + high] << 8 | bytes[at + 1 - high];
        bool starts_pair = (unit & 0xFC00) == 0xD800;
        if (surrogate && (unit & 0xFC00) == 0xDC00)
            tn_utf8_encode(&decoded, 0x10000 + ((surrogate & 0x3FF) << 10 | (unit & 0x3FF)));
        else if (!starts_pair)
            tn_utf8_encode(&decoded, unit);
        surrogate = starts_pair ? unit : 0;
    }
    tn_buf_release(text);
    *text = decoded;
}

tn_rc tn_fs_read_text(const char *path, size_t max_bytes, char **out, struct tn_err *err)
{
    struct tn_buf text = {0};
    tn_rc rc = tn_fs_read(path, max_bytes, &text, err);
    if (tn_starts_with(text.data, "\xFF\xFE") || tn_starts_with(text.data, "\xFE\xFF"))
        decode_utf16(&text);
    if (rc == TN_OK && strlen(tn_buf_str(&text)) != text.len) {
        tn_fail(err, TN_EINPUT, "%s is not a text file: it holds a NUL byte", path);
        rc = tn_err_hint(err, "save it as UTF-8 text");
    }
    if (rc == TN_OK)
        *out = tn_normalize_lines(tn_buf_detach(&text));
    tn_buf_release(&text);
    return rc;
}

bool tn_fs_write_all(int fd, const void *bytes, size_t len)
{
    for (size_t done = 0; done < len;) {
        ssize_t wrote = write(fd, (const char *)bytes + done, len - done);
        if (wrote < 0 && errno != EINTR)
            return false;
        done += wrote < 0 ? 0 : (size_t)wrote;
    }
    return true;
}

/* A rename lasts through a power cut only once its folder is synced. Not all file systems can. */
static void sync_folder(const char *folder)
{
    int fd = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (fd >= 0) {
        fsync(fd);
        close(fd);
    }
}

static tn_rc write_then_rename(const char *draft, const char *path, const void *bytes, size_t len,
                               mode_t mode, struct tn_err *err)
{
    int fd = open(draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    if (fd < 0)
        return tn_fail_errno(err, TN_EIO, "cannot write %s", path);
    tn_rc rc = TN_OK;
    if (!tn_fs_write_all(fd, bytes, len) || fsync(fd) != 0)
        rc = tn_fail_errno(err, TN_EIO, "cannot write %s", path);
    bool closed = close(fd) == 0;
    if (rc == TN_OK && (!closed || rename(draft, path) != 0))
        rc = tn_fail_errno(err, TN_EIO, "cannot write %s", path);
    if (rc != TN_OK)
        unlink(draft);
    return rc;
}

tn_rc tn_fs_write_atomic(const char *path, const void *bytes, size_t len, mode_t mode,
                         struct tn_err *err)
{
    char *folder = tn_path_parent(path);
    /* The time keeps apart writers on different hosts that have the same process id. */
    uint64_t unique = tn_hash_mix((uint64_t)getpid(), (uint64_t)(tn_wall_time() * 1e6));
    char *draft = tn_format("%s/.tenon-%016llx.tmp", folder, (unsigned long long)unique);
    tn_rc rc = tn_fs_make_dirs(folder, err);
    if (rc == TN_OK)
        rc = write_then_rename(draft, path, bytes, len, mode, err);
    if (rc == TN_OK)
        sync_folder(folder);
    free(draft);
    free(folder);
    return rc;
}

tn_rc tn_fs_write_text(const char *path, const char *text, struct tn_err *err)
{
    return tn_fs_write_atomic(path, text, strlen(text), 0666, err);
}

tn_rc tn_fs_make_dirs(const char *path, struct tn_err *err)
{
    if (tn_fs_is_dir(path))
        return TN_OK;
    char *parent = tn_path_parent(path);
    tn_rc rc = tn_equal(parent, path) ? TN_OK : tn_fs_make_dirs(parent, err);
    free(parent);
    if (rc != TN_OK || mkdir(path, 0777) == 0)
        return rc;
    tn_fail_errno(err, TN_EIO, "cannot make the folder %s", path);
    return tn_fs_is_dir(path) ? TN_OK : TN_EIO; /* another process may just have made it */
}

tn_rc tn_fs_make_temp_dir(const char *parent, const char *prefix, char **out, struct tn_err *err)
{
    if (!parent)
        parent = tn_fs_is_dir(getenv("TMPDIR")) ? getenv("TMPDIR") : "/tmp";
    TN_TRY(tn_fs_make_dirs(parent, err));
    char *path = tn_format("%s/%sXXXXXX", parent, prefix);
    tn_rc rc = TN_OK;
    if (mkdtemp(path))
        *out = tn_path_absolute(path);
    else
        rc = tn_fail_errno(err, TN_EIO, "cannot make a temporary folder in %s", parent);
    free(path);
    return rc;
}

static void read_names(DIR *folder, struct tn_strvec *names)
{
    for (const struct dirent *entry; (entry = readdir(folder));)
        if (!tn_equal(entry->d_name, ".") && !tn_equal(entry->d_name, ".."))
            tn_strvec_push(names, entry->d_name);
}

/* Works through descriptors, so that a link swapped in meanwhile leads nowhere. */
static bool remove_at(int parent, const char *name)
{
    if (unlinkat(parent, name, 0) == 0 || errno == ENOENT)
        return true;
    if (errno != EISDIR)
        return false;
    /* Code under test may leave folders that their owner cannot enter. */
    (void)fchmodat(parent, name, 0700, AT_SYMLINK_NOFOLLOW);
    int fd = openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    DIR *folder = fd < 0 ? NULL : fdopendir(fd);
    if (!folder)
        return false;
    struct tn_strvec names = {0};
    read_names(folder, &names);
    for (size_t i = 0; i < names.len; i++)
        remove_at(fd, names.items[i]);
    tn_strvec_release(&names);
    closedir(folder);
    return unlinkat(parent, name, AT_REMOVEDIR) == 0;
}

tn_rc tn_fs_remove_tree(const char *path, struct tn_err *err)
{
    return remove_at(AT_FDCWD, path) ? TN_OK : tn_fail_errno(err, TN_EIO, "cannot remove %s", path);
}

tn_rc tn_fs_list(const char *path, struct tn_strvec *names, struct tn_err *err)
{
    DIR *folder = opendir(path);
    if (!folder)
        return tn_fail_errno(err, TN_EIO, "cannot list %s", path);
    read_names(folder, names);
    closedir(folder);
    tn_strvec_sort(names);
    return TN_OK;
}
