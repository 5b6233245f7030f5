#include "suite/text/outside_guard.h"

#include "base/embed.h"
#include "base/text.h"
#include "suite/text/pieces.h"
#include "suite/text/statements.h"
#include "target/layout.h"

static const char CLASS_START[] = "class OutsideGuard:";
static const char IMPORT_START[] = "import_folder = tempfile.TemporaryDirectory()\n";
static const char LOAD_BY_PATH[] = "_spec.loader.exec_module(sys.modules[_spec.name])\n";

void tn_outside_guard_imports(const struct tn_reach *reach, struct tn_strvec *statements)
{
    if (reach->at_import)
        tn_strvec_push_all(statements, "import atexit", "import importlib", "import tempfile",
                           NULL);
    tn_strvec_push_all(statements, "import contextlib", "import logging", "import os", "import sys",
                       "import pytest", NULL);
}

static void put_statements(struct tn_buf *out, const struct tn_strvec *statements, int indent)
{
    TN_EACH (char *const, statement, statements)
        tn_buf_printf(out, "%*s%s\n", indent, "", *statement);
}

static char *class_text(const struct tn_target *target, const char *reason)
{
    char *package = tn_strndup(target->module, strcspn(target->module, "."));
    char *own = tn_replace(tn_embedded_find("data/guard.py")->data, "$package", package);
    char *text = tn_replace(own, "$reason", reason);
    free(package);
    free(own);
    return text;
}

static void put_import(struct tn_buf *out, const struct tn_target *target,
                       const struct tn_reach *reach)
{
    tn_buf_printf(out,
                  "\n\n%satexit.register(import_folder.cleanup)\n"
                  "with pytest.MonkeyPatch.context() as monkeypatch:\n%s",
                  IMPORT_START,
                  reach->import_needs_folder ? "    monkeypatch.chdir(import_folder.name)\n" : "");
    put_statements(out, &reach->unset, 4);
    tn_buf_puts(out, "    confined = outside_guard.confine(import_folder.name, monkeypatch, "
                     "importing=True)\n    with confined:\n        ");
    if (target->by_path)
        tn_buf_puts(out, LOAD_BY_PATH);
    else
        tn_buf_printf(out, "importlib.import_module(\"%s\")\n", target->module);
}

static char *fixture_text(const struct tn_reach *reach)
{
    struct tn_buf text = {0};
    tn_buf_puts(&text, "@pytest.fixture(autouse=True)\n"
                       "def confine_to_tmp_path(monkeypatch, tmp_path):\n"
                       "    monkeypatch.chdir(tmp_path)\n");
    put_statements(&text, &reach->unset, 4);
    put_statements(&text, &reach->redirects, 4);
    tn_buf_puts(&text, "    with outside_guard.confine(tmp_path, monkeypatch):\n        yield\n");
    return tn_buf_detach(&text);
}

static bool runs_the_project(const char *line, const struct tn_target *target)
{
    const char *name = tn_after_prefix(line, "import ");
    name = name ? name : tn_after_prefix(line, "from ");
    if (!name)
        return tn_starts_with(line, LOAD_BY_PATH) ||
               (*line != ' ' &&
                strstr(line, " = importlib.import_module(") == line + strcspn(line, " \n"));
    size_t len = strcspn(name, ". ,\r\n");
    bool own = len == strcspn(target->module, ".") && strncmp(name, target->module, len) == 0;
    return !target->by_path && (own || tn_layout_is_local(target, name, len));
}

/* Where the first statement starts that runs any of the project's code; else the end. */
static size_t first_project_import(const char *header, const struct tn_target *target)
{
    struct tn_span line;
    for (const char *cursor = header; tn_next_line(&cursor, &line);)
        if (runs_the_project(line.data, target))
            return (size_t)(line.data - header);
    return strlen(header);
}

static void replace_text(char **text, char *replacement_take)
{
    free(*text);
    *text = replacement_take;
}

/* Takes the class and the guarded import out of the header, as the user may have edited them. */
static char *cut_class(char **header)
{
    const char *start = strstr(*header, CLASS_START);
    const char *end = NULL;
    struct tn_statements statements = {0};
    tn_statements_split(start ? start : "", NULL, &statements);
    TN_EACH (const struct tn_text_statement, statement, &statements) {
        const char *use = strstr(statement->head, "import_folder.name");
        if (tn_starts_with(statement->head, "outside_guard = ") || (use && use < statement->end))
            end = statement->end - 1;
    }
    TN_VEC_RELEASE(&statements);
    if (!end)
        return NULL;
    char *cut = tn_strndup(start, (size_t)(end + 1 - start));
    replace_text(header, tn_format("%.*s%s", (int)(start - *header), *header, tn_skip_space(end)));
    return cut;
}

/* Statements that were merged into the header may have come to stand in front of the guard. */
static void guard_import(char **header, const struct tn_target *target,
                         const struct tn_reach *reach)
{
    char *bare_load = tn_format("\n%s", LOAD_BY_PATH);
    const char *present = strstr(*header, IMPORT_START);
    bool in_order = present && !strstr(*header, bare_load) &&
                    present < *header + first_project_import(*header, target);
    char *class = in_order ? NULL : cut_class(header);
    if (class) {
        struct tn_buf text = {0};
        const char *spec = strstr(*header, "\nsys.modules[_spec.name] = ");
        const char *rest = spec ? spec + 1 + strcspn(spec + 1, "\n")
                                : *header + first_project_import(*header, target);
        tn_buf_add(&text, *header, (size_t)(rest - *header));
        while (text.len && text.data[text.len - 1] == '\n')
            tn_buf_truncate(&text, text.len - 1);
        tn_buf_puts(&text,
                    strstr(rest - (rest > *header), "\nimport pytest\n") ? "\nimport pytest" : "");
        tn_buf_printf(&text, "\n\n\n%s", class);
        if (!present)
            put_import(&text, target, reach);
        tn_buf_printf(&text, "\n%s", tn_skip_space(rest));
        while (tn_ends_with(text.data, "\n\n"))
            tn_buf_truncate(&text, text.len - 1);
        replace_text(header, tn_replace(text.data, bare_load, ""));
        tn_buf_release(&text);
    }
    free(class);
    free(bare_load);
}

static void merge_take(char **header, char *statements)
{
    replace_text(header, tn_pieces_merge(*header, statements, true));
    free(statements);
}

char *tn_outside_guard_add(const char *header, const struct tn_target *target,
                           const struct tn_reach *reach, const char *reason)
{
    struct tn_strvec imports = {0};
    struct tn_buf lines = {0};
    char *text = tn_normalize_lines(tn_strdup(header));
    tn_outside_guard_imports(reach, &imports);
    put_statements(&lines, &imports, 0);
    tn_strvec_release(&imports);
    merge_take(&text, tn_buf_detach(&lines));
    if (!strstr(text, CLASS_START)) {
        char *class = class_text(target, reason);
        replace_text(&text, tn_pieces_append(text, class));
        free(class);
    }
    if (reach->at_import)
        guard_import(&text, target, reach);
    merge_take(&text, fixture_text(reach));
    return text;
}
