/* An export as a ustar archive with no times or owners. Declared in export.h. */
#include "findings/export.h"

#include "base/output.h"
#include "base/text.h"

#include <stdio.h>

enum { BLOCK = 512, NAME_BYTES = 100, MAX_PREFIX = 100, MAX_STORED = 0xffff };

/* The owner's name in each header, by which tenon knows its own archives. */
static const char OWNER[] = "tenon-findings";

static void put_entry(struct tn_buf *tar, const char *prefix, const struct tn_export_file *file)
{
    char header[BLOCK] = {0};
    size_t size = strlen(file->text);
    strncpy(header, file->path, NAME_BYTES);
    snprintf(header + 100, 24, "0000644%c0000000%c0000000", 0, 0);
    snprintf(header + 124, 24, "%011o%c00000000000", (unsigned)size, 0);
    memset(header + 148, ' ', 8);
    header[156] = '0';
    snprintf(header + 257, 40, "ustar%c00%s", 0, OWNER);
    snprintf(header + 345, MAX_PREFIX + 1, "%s", prefix);
    unsigned sum = 0;
    for (size_t i = 0; i < BLOCK; i++)
        sum += (unsigned char)header[i];
    snprintf(header + 148, 8, "%06o", sum & 0777777);
    tn_buf_add(tar, header, BLOCK);
    tn_buf_add(tar, file->text, size);
    tn_buf_add(tar, (char[BLOCK]){0}, (BLOCK - size % BLOCK) % BLOCK);
}

static void put_little_endian(struct tn_buf *out, uint32_t value, int bytes)
{
    for (int i = 0; i < bytes; i++)
        tn_buf_putc(out, (char)(value >> 8 * i & 0xff));
}

/* Stored blocks: a compressor's output may change with its version, and these never do. */
static void put_gzip(struct tn_buf *out, const struct tn_buf *data)
{
    tn_buf_add(out, "\x1f\x8b\x08\0\0\0\0\0\0\xff", 10);
    for (size_t start = 0; start < data->len; start += MAX_STORED) {
        uint32_t size = (uint32_t)TN_MIN(data->len - start, MAX_STORED);
        tn_buf_putc(out, (char)(start + size == data->len));
        put_little_endian(out, size, 2);
        put_little_endian(out, ~size, 2);
        tn_buf_add(out, data->data + start, size);
    }
    uint32_t crc = UINT32_MAX;
    for (size_t i = 0; i < data->len; i++) {
        crc ^= (unsigned char)data->data[i];
        for (int bit = 0; bit < 8; bit++)
            crc = crc >> 1 ^ (crc & 1 ? 0xedb88320 : 0);
    }
    put_little_endian(out, ~crc, 4);
    put_little_endian(out, (uint32_t)data->len, 4);
}

tn_rc tn_export_pack(const struct tn_export *export, const char *prefix, const char *path,
                     struct tn_err *err)
{
    if (tn_ends_with(path, ".zip"))
        return tn_fail(err, TN_EINPUT, "an archive is a .tar or a .tar.gz, not a .zip");
    if (strlen(prefix) > MAX_PREFIX || *prefix == '/' || strstr(prefix, ".."))
        return tn_fail(err, TN_EINPUT, "the prefix must be a relative folder of at most %d bytes",
                       MAX_PREFIX);
    TN_EACH (const struct tn_export_file, file, &export->files) {
        if (strlen(file->path) > NAME_BYTES)
            return tn_fail(err, TN_ELIMIT, "the name %s is too long for an archive", file->path);
    }
    struct tn_buf tar = {0};
    struct tn_buf gzip = {0};
    TN_EACH (const struct tn_export_file, file, &export->files)
        put_entry(&tar, prefix, file);
    tn_buf_add(&tar, (char[2 * BLOCK]){0}, 2 * (size_t)BLOCK);
    if (tn_ends_with(path, ".gz") || tn_ends_with(path, ".tgz"))
        put_gzip(&gzip, &tar);
    const struct tn_buf *archive = gzip.len ? &gzip : &tar;
    tn_rc rc = tn_output_write(path, archive->data, archive->len, err);
    tn_buf_release(&gzip);
    tn_buf_release(&tar);
    return rc;
}
