#include "target/fingerprint.h"

#include "base/fs.h"
#include "base/hash.h"
#include "base/path.h"
#include "target/layout.h"
#include "target/words.h"

/* Pushes what `import a.b.c` would run below a folder: each package on the way, and the module. */
static void push_modules(const char *folder, const char *dotted, struct tn_strvec *files)
{
    struct tn_strvec parts = {0};
    struct tn_buf path = {0};
    tn_strvec_split(&parts, dotted, ".");
    tn_buf_puts(&path, folder);
    for (size_t i = 0; i < parts.len && tn_fs_is_dir(path.data); i++) {
        tn_buf_printf(&path, "/%s", parts.items[i]);
        for (int is_package = 0; is_package < 2; is_package++) {
            char *file = tn_format("%s%s", path.data, is_package ? "/__init__.py" : ".py");
            if (tn_fs_is_file(file))
                tn_strvec_push_unique(files, file);
            free(file);
        }
    }
    tn_buf_release(&path);
    tn_strvec_release(&parts);
}

static void push_imported(const struct tn_target *target, const char *file, const char *name,
                          struct tn_strvec *files)
{
    size_t levels = strspn(name, ".");
    char *folder = tn_path_parent(file);
    for (size_t i = 1; i < levels; i++) {
        char *parent = tn_path_parent(folder);
        free(folder);
        folder = parent;
    }
    push_modules(folder, name, files);
    free(folder);
    if (levels)
        return;
    char *src = tn_path_join(target->project_root, "src");
    push_modules(src, name, files);
    push_modules(target->project_root, name, files);
    TN_EACH (char *const, root, &target->paths)
        push_modules(*root, name, files);
    free(src);
}

/* `at` is the word "import" in text. Its statement ends with its line or its closing bracket. */
static void follow_statement(const struct tn_target *target, const char *file, const char *text,
                             const char *at, struct tn_strvec *files)
{
    const char *start = at, *end = at + strcspn(at, "(\n#");
    while (start > text && start[-1] != '\n')
        start--;
    while (*end == '\n' && end[-1] == '\\')
        end += 1 + strcspn(end + 1, "(\n#");
    end += *end == '(' ? strcspn(end, ")") : 0;
    char *statement = tn_strndup(start, (size_t)(end - start));
    struct tn_strvec words = {0};
    tn_strvec_split(&words, statement, " \t\r\n,;:(\\");
    const char *from = "";
    for (size_t i = 1; i < words.len; i++) {
        from = tn_equal(words.items[i - 1], "from") ? words.items[i] : from;
        char *name =
            tn_format("%s%s%s", from, *from && !tn_ends_with(from, ".") ? "." : "", words.items[i]);
        push_imported(target, file, name, files);
        free(name);
    }
    tn_strvec_release(&words);
    free(statement);
}

void tn_target_list_sources(const struct tn_target *target, struct tn_strvec *files)
{
    if (!target->source_file)
        return;
    size_t next = files->len;
    tn_strvec_push_unique(files, target->source_file);
    push_imported(target, target->source_file, target->module, files);
    for (; next < files->len; next++) {
        struct tn_buf text = {0};
        struct tn_err unreadable;
        const char *file = files->items[next];
        tn_fs_read(file, TN_SOURCE_MAX_BYTES, &text, &unreadable);
        for (const char *at = tn_buf_str(&text); (at = tn_find_word(at, "import"));
             at += strlen("import"))
            follow_statement(target, file, text.data, at, files);
        tn_buf_release(&text);
    }
}

char *tn_files_fingerprint(const struct tn_strvec *files)
{
    struct tn_buf digests = {0};
    char hex[TN_SHA256_HEX];
    TN_EACH (char *const, file, files) {
        struct tn_buf text = {0};
        struct tn_err unreadable;
        tn_rc rc = tn_fs_read(*file, TN_SOURCE_MAX_BYTES, &text, &unreadable);
        tn_sha256_hex(tn_buf_str(&text), text.len, hex);
        tn_buf_printf(&digests, "%s\n", rc == TN_OK ? hex : "");
        tn_buf_release(&text);
    }
    tn_sha256_hex(tn_buf_str(&digests), digests.len, hex);
    tn_buf_release(&digests);
    return tn_strdup(hex);
}
