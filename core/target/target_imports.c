/* The imports at the head of a test file. */
#include "base/fs.h"
#include "base/path.h"
#include "base/quote.h"
#include "base/text.h"
#include "target/layout.h"
#include "target/style.h"

#include <ctype.h>

enum { MAX_SET_UP_BYTES = 1 << 20 };

enum group { GROUP_FUTURE, GROUP_STANDARD, GROUP_THIRD_PARTY, GROUP_TARGET, GROUP_COUNT };

static const char STANDARD_MODULES[] =
    " abc argparse array ast asyncio atexit base64 bisect builtins calendar cmath codecs "
    "collections concurrent configparser contextlib contextvars copy csv ctypes dataclasses "
    "datetime decimal difflib doctest email enum errno fnmatch fractions functools gc glob gzip "
    "hashlib heapq html http importlib inspect io ipaddress itertools json locale logging math "
    "multiprocessing numbers operator os pathlib pickle platform pprint queue random re shutil "
    "signal socket sqlite3 stat statistics string struct subprocess sys tarfile tempfile "
    "textwrap threading time tokenize traceback types typing unicodedata unittest urllib uuid "
    "warnings weakref xml zipfile zlib zoneinfo "
    "binascii bz2 code colorsys dis filecmp fileinput getopt getpass gettext graphlib hmac keyword "
    "linecache lzma mimetypes mmap ntpath optparse posixpath reprlib sched secrets select shelve "
    "shlex ssl sysconfig timeit token tomllib wave ";

static const char *module_of(const char *statement)
{
    return tn_skip_space(statement + strcspn(statement, " "));
}

static enum group group_of(const struct tn_target *target, const char *statement)
{
    const char *module = module_of(statement);
    size_t len = strcspn(module, ". ");
    char *word = tn_format(" %.*s ", (int)len, module);
    bool standard = strstr(STANDARD_MODULES, word) != NULL;
    free(word);
    if (tn_starts_with(module, "__future__"))
        return GROUP_FUTURE;
    if (standard)
        return GROUP_STANDARD;
    if (target->paths.len == 0)
        return GROUP_THIRD_PARTY;
    bool same_top = len == strcspn(target->module, ".") && !strncmp(module, target->module, len);
    return same_top || tn_layout_is_local(target, module, len) ? GROUP_TARGET : GROUP_THIRD_PARTY;
}

static int compare_statements(const void *a, const void *b)
{
    const char *first = *(char *const *)a;
    const char *second = *(char *const *)b;
    if (*first != *second)
        return *first == 'i' ? -1 : 1;
    /* The names of one module stand together, ahead of those that are renamed. */
    const char *split = strstr(first, " import ");
    int renamed = (strstr(first, " as ") != NULL) - (strstr(second, " as ") != NULL);
    if (split && renamed && !strncmp(first, second, (size_t)(split - first) + 1))
        return renamed;
    return strcasecmp(first, second);
}

/* Constants, then classes, then the rest. */
static int name_rank(const char *name)
{
    if (!isupper((unsigned char)name[0]))
        return 2;
    for (const char *at = name; *at && *at != ' '; at++)
        if (islower((unsigned char)*at))
            return 1;
    return name[1] ? 0 : 1;
}

static int compare_names(const void *a, const void *b)
{
    const char *first = *(char *const *)a;
    const char *second = *(char *const *)b;
    int order = name_rank(first) - name_rank(second);
    return order ? order : strcasecmp(first, second);
}

/* Prints the `from` imports that start at statements[0] and share a module as one. */
static size_t put_from_import(struct tn_buf *out, char *const *statements, size_t width)
{
    const char *split = strstr(statements[0], " import ");
    size_t head = (size_t)(split - statements[0]) + strlen(" import ");
    struct tn_strvec given = {0};
    struct tn_strvec names = {0};
    size_t count = 0;
    for (; statements[count] && !strncmp(statements[count], statements[0], head) &&
           !strstr(statements[count], " as ");
         count++)
        tn_strvec_split(&given, statements[count] + head, ",()\n");
    TN_EACH (char *const, name, &given)
        tn_strvec_push_unique(&names, *name);
    TN_SORT(&names, compare_names);

    char *joined = tn_strvec_join(&names, ", ");
    tn_buf_add(out, statements[0], head);
    if (head + strlen(joined) <= width) {
        tn_buf_printf(out, "%s\n", joined);
    } else {
        tn_buf_puts(out, "(\n");
        TN_EACH (char *const, name, &names)
            tn_buf_printf(out, "    %s,\n", *name);
        tn_buf_puts(out, ")\n");
    }
    free(joined);
    tn_strvec_release(&names);
    tn_strvec_release(&given);
    return count;
}

static void start_paragraph(struct tn_buf *out)
{
    if (out->len > 0)
        tn_buf_putc(out, '\n');
}

static void put_group(struct tn_buf *out, struct tn_strvec *statements, size_t width)
{
    if (statements->len > 0)
        start_paragraph(out);
    TN_SORT(statements, compare_statements);
    for (size_t i = 0; i < statements->len;) {
        const char *statement = statements->items[i];
        if (tn_starts_with(statement, "from ") && strstr(statement, " import ") &&
            !strstr(statement, " as ")) {
            i += put_from_import(out, statements->items + i, width);
        } else {
            tn_buf_printf(out, "%s\n", statement);
            i++;
        }
    }
}

/* A Path expression that still holds when the project is moved or cloned. */
static void put_path(struct tn_buf *out, const struct tn_target *target, const char *path)
{
    if (!tn_path_inside(target->test_file, target->project_root) ||
        !(tn_path_inside(path, target->project_root) ||
          tn_path_inside(target->project_root, path))) {
        tn_buf_puts(out, "Path(");
        tn_quote_python(out, path);
        tn_buf_putc(out, ')');
        return;
    }
    char *base = tn_path_parent(target->test_file);
    int levels = 0;
    for (; !tn_path_inside(path, base); levels++) {
        char *parent = tn_path_parent(base);
        free(base);
        base = parent;
    }
    tn_buf_puts(out, "Path(__file__).resolve().parent");
    if (levels > 0)
        tn_buf_printf(out, "s[%d]", levels);
    if (!tn_equal(path, base)) {
        tn_buf_puts(out, " / ");
        tn_quote_python(out, tn_path_relative(path, base));
    }
    free(base);
}

static bool holds_file(const char *folder, const char *name)
{
    char *path = tn_path_join(folder, name);
    bool found = tn_fs_is_file(path);
    free(path);
    return found;
}

/* By default, pytest imports a test file and each conftest.py above it from the nearest folder that
 * is no package. */
static bool is_import_base(const struct tn_target *target, const char *path)
{
    char *options = tn_strvec_join(&target->pytest.addopts, "=");
    bool prepends = !strstr(options, "--import-mode=") || strstr(options, "--import-mode=prepend");
    char *folder = tn_path_parent(target->test_file);
    bool imports = true, found = false;
    while (prepends && folder[1] && tn_path_inside(folder, target->project_root)) {
        imports |= holds_file(folder, "conftest.py");
        if (!holds_file(folder, "__init__.py")) {
            found |= imports && tn_equal(folder, path);
            imports = false;
        }
        char *parent = tn_path_parent(folder);
        free(folder);
        folder = parent;
    }
    free(folder);
    free(options);
    return found;
}

bool tn_target_pytest_adds(const struct tn_target *target, const char *path)
{
    bool adds = !target->to_stdout && is_import_base(target, path);
    TN_EACH (char *const, entry, &target->pytest.pythonpath) {
        char *joined = tn_path_join(target->project_root, *entry);
        char *folder = tn_path_absolute(joined);
        adds = adds || tn_equal(folder, path);
        free(folder);
        free(joined);
    }
    return adds && tn_path_inside(target->test_file, target->project_root);
}

static void put_finding_code(struct tn_buf *out, const struct tn_target *target)
{
    for (size_t n = 0; n < target->paths.len; n++) {
        size_t i = target->by_path ? n : target->paths.len - 1 - n;
        if ((i == 0 && target->installed) || tn_target_pytest_adds(target, target->paths.items[i]))
            continue;
        tn_buf_puts(out, target->by_path ? "sys.path.append(str(" : "sys.path.insert(0, str(");
        put_path(out, target, target->paths.items[i]);
        tn_buf_puts(out, "))\n");
    }
    if (!target->by_path)
        return;
    bool plain = tn_ends_with(target->source_file, ".py");
    tn_buf_puts(out, "# An import statement cannot reach this file by its own name.\n_path = ");
    put_path(out, target, target->source_file);
    if (plain)
        tn_buf_printf(out, "\n_spec = importlib.util.spec_from_file_location(\"%s\", _path)\n",
                      target->module);
    else
        tn_buf_printf(out,
                      "\n_loader = importlib.machinery.SourceFileLoader(\"%s\", str(_path))\n"
                      "_spec = importlib.util.spec_from_loader(_loader.name, _loader)\n",
                      target->module);
    tn_buf_puts(out, "sys.modules[_spec.name] = importlib.util.module_from_spec(_spec)\n"
                     "_spec.loader.exec_module(sys.modules[_spec.name])\n");
}

static void add(struct tn_strvec groups[GROUP_COUNT], const struct tn_target *target,
                const char *statement)
{
    tn_strvec_push_unique(&groups[group_of(target, statement)], statement);
}

/* NULL where the attribute that an import statement would read is not the module. */
static char *alias_import(const struct tn_target *target, const char *alias)
{
    const char *dot = strrchr(target->module, '.');
    if (dot && (target->name_reused || target->by_path))
        return NULL;
    if (tn_equal(alias, target->module))
        return tn_format("import %s", alias);
    if (!dot)
        return tn_format("import %s as %s", target->module, alias);
    /* `import a.b.c as x` would follow the attribute a.b, which a package may have rebound. */
    int length = (int)(dot - target->module);
    if (tn_equal(alias, dot + 1))
        return tn_format("from %.*s import %s", length, target->module, alias);
    return tn_format("from %.*s import %s as %s", length, target->module, dot + 1, alias);
}

void tn_target_put_imports(struct tn_buf *out, const struct tn_target *target,
                           const struct tn_strvec *others, const struct tn_strvec *names,
                           const char *alias)
{
    struct tn_strvec groups[GROUP_COUNT] = {0};
    struct tn_buf finding = {0};
    put_finding_code(&finding, target);
    if (finding.len > 0) {
        add(groups, target, "import sys");
        add(groups, target, "from pathlib import Path");
    }
    if (target->by_path)
        add(groups, target, "import importlib.util");
    if (target->by_path && !tn_ends_with(target->source_file, ".py"))
        add(groups, target, "import importlib.machinery");
    for (size_t i = 0; others && i < others->len; i++)
        add(groups, target, others->items[i]);
    for (size_t i = 0; names && i < names->len; i++) {
        char *statement = tn_format("from %s import %s", target->module, names->items[i]);
        add(groups, target, statement);
        free(statement);
    }
    char *statement = alias ? alias_import(target, alias) : NULL;
    if (alias)
        add(groups, target, statement ? statement : "import importlib");

    struct tn_buf text = {0};
    size_t width = tn_code_style_of(target->project_root).width;
    for (int group = 0; group < GROUP_COUNT; group++) {
        if (group == GROUP_TARGET && finding.len > 0)
            tn_buf_printf(&text, "\n%s", finding.data);
        put_group(&text, &groups[group], width);
        tn_strvec_release(&groups[group]);
    }
    if (alias && !statement)
        tn_buf_printf(&text, "\n%s = importlib.import_module(\"%s\")\n", alias, target->module);
    tn_buf_puts(out, tn_buf_str(&text));
    free(statement);
    tn_buf_release(&text);
    tn_buf_release(&finding);
}

static bool imports_unaided(const char *path, const char *package)
{
    struct tn_buf text = {0};
    struct tn_err ignored;
    tn_buf_putc(&text, '\n');
    tn_fs_read(path, MAX_SET_UP_BYTES, &text, &ignored);
    bool found = false;
    for (const char *const *word = (const char *const[]){"import", "from", NULL}; *word; word++) {
        char *start = tn_format("\n%s %s", *word, package);
        const char *at = strstr(tn_buf_str(&text), start);
        found |= at && strchr(" .\r\n", at[strlen(start)]);
        free(start);
    }
    found = found && !strstr(tn_buf_str(&text), "sys.path");
    tn_buf_release(&text);
    return found;
}

char *tn_target_early_importer(const struct tn_target *target)
{
    if (target->installed || !target->paths.len ||
        tn_target_pytest_adds(target, target->paths.items[0]))
        return NULL;
    char *package = tn_strndup(target->module, strcspn(target->module, "."));
    char *folder = tn_path_parent(target->test_file);
    char *outermost = NULL;
    for (bool in_package = true; folder[1] && tn_path_inside(folder, target->project_root);) {
        in_package = in_package && holds_file(folder, "__init__.py");
        char *init = tn_path_join(folder, "__init__.py");
        char *conftest = tn_path_join(folder, "conftest.py");
        if (imports_unaided(conftest, package))
            tn_set_string(&outermost, conftest);
        else if (in_package && imports_unaided(init, package))
            tn_set_string(&outermost, init);
        free(conftest);
        free(init);
        char *parent = tn_path_parent(folder);
        free(folder);
        folder = parent;
    }
    free(folder);
    free(package);
    return outermost;
}
