#include "findings/snippet.h"

#include "base/text.h"
#include "oracle/array.h"
#include "target/words.h"

enum { MAX_LENGTH = 1 << 16 };
#define NUMPY_AS_NP "import numpy as np\n"

/* A program is imports, settings and functions, each of which starts in the first column. */
struct program_parts {
    struct tn_strvec imports;
    struct tn_strvec others; /* whole statements, with their line ends */
};

static void read_program(const cJSON *finding, struct program_parts *out)
{
    const char *cursor = tn_json_str(finding, "program", "");
    for (struct tn_span line; tn_next_line(&cursor, &line);) {
        char **last = out->others.len ? &out->others.items[out->others.len - 1] : NULL;
        if (line.len && *line.data == ' ' && last) {
            char *longer = tn_format("%s%.*s\n", *last, TN_SPAN(line));
            free(*last);
            *last = longer;
        } else if (line.len) {
            tn_strvec_pushf(tn_starts_with(line.data, "import ") ? &out->imports : &out->others,
                            "%.*s\n", TN_SPAN(line));
        }
    }
}

static void release(struct program_parts *program)
{
    tn_strvec_release(&program->imports);
    tn_strvec_release(&program->others);
}

/* From the bracket after its name; or "". */
static const char *function_of(const struct program_parts *program, const char *name)
{
    TN_EACH (char *const, statement, &program->others) {
        const char *rest = tn_after_prefix(*statement, "def ");
        if (rest && (rest = tn_after_prefix(rest, name)) && *rest == '(')
            return rest;
    }
    return "";
}

static const char *body_of(const char *function)
{
    return function + strcspn(function, "\n") + (*function != '\0');
}

/* What it returns, if it does nothing else; or NULL. The caller frees. */
static char *sole_expression(const char *function)
{
    const char *value = tn_after_prefix(body_of(function), "    return ");
    return value && !value[strcspn(value, "\n") + 1] ? tn_strndup(value, strcspn(value, "\n"))
                                                     : NULL;
}

static void replace_take(char **code, char *from, char *to)
{
    char *changed = tn_replace(*code, from, to);
    free(*code);
    *code = changed;
    free(from);
    free(to);
}

static char *values_of(const struct tn_array *array, int64_t length, bool has_np)
{
    struct tn_buf out = {0};
    if (array->count) {
        tn_array_put_python(&out, array);
    } else {
        tn_buf_printf(&out, "%s.zeros((", has_np ? "np" : "__import__(\"numpy\")");
        for (int axis = 0; axis < array->rank; axis++)
            tn_buf_printf(&out, "%zu,", array->shape[axis]);
        tn_buf_puts(&out, "))");
    }
    if (length > 1 && array->rank == 1)
        tn_buf_printf(&out, " * %lld", (long long)length);
    return tn_buf_detach(&out);
}

static void put_argument(struct tn_buf *out, const struct program_parts *program, const char *name,
                         const struct tn_array *array, int64_t length)
{
    const char *dtype = tn_dtype_name(array->dtype);
    char *values = values_of(array, length, tn_strvec_has(&program->imports, NUMPY_AS_NP)),
         *quoted = tn_format("\"%s\"", dtype);
    char *code = sole_expression(function_of(program, "tensor"));
    code = code ? code : tn_strdup("tensor(values, dtype)");
    tn_substitute_name(&code, "dtype", quoted);
    const char *lookup = strstr(code, "getattr(");
    int module = lookup ? (int)strcspn(lookup + strlen("getattr("), ",") : 0;
    if (lookup)
        replace_take(&code,
                     tn_format("%.*s, %s)", module + (int)strlen("getattr("), lookup, quoted),
                     tn_format("%.*s.%s", module, lookup + strlen("getattr("), dtype));
    tn_substitute_name(&code, "values", values);
    tn_buf_printf(out, "%s = %s\n", name, code);
    free(code);
    free(quoted);
    free(values);
}

static void put_arguments(struct tn_buf *out, const struct program_parts *program,
                          const cJSON *finding, const char *parameters)
{
    struct tn_strvec names = {0};
    tn_strvec_split(&names, parameters, "(,)");
    const cJSON *argument = tn_json_first(tn_json_get(finding, "arguments"));
    for (size_t i = 0; i < names.len && argument; i++, argument = argument->next) {
        struct tn_array array = {0};
        if (tn_array_from_json(argument, &array, &(struct tn_err){0}) == TN_OK)
            put_argument(out, program, names.items[i], &array,
                         TN_MIN(tn_json_int(finding, "length", 1), MAX_LENGTH));
        tn_array_release(&array);
    }
    tn_strvec_release(&names);
}

/* The arguments, and the body of run() with call() written out. The caller frees. */
static char *main_code(const struct program_parts *program, const cJSON *finding,
                       const char *opening, const char *closing)
{
    const char *run = function_of(program, "run"), *cursor = body_of(run);
    char *parameters = tn_strndup(run, strcspn(run, ":"));
    struct tn_buf out = {0};
    put_arguments(&out, program, finding, parameters);
    for (struct tn_span line; tn_next_line(&cursor, &line);) {
        const char *start = tn_skip_space(line.data), *value = tn_after_prefix(start, "return ");
        start = value ? value : start;
        tn_buf_printf(&out, "%s%.*s%s\n", value ? opening : "", (int)(line.data + line.len - start),
                      start, value ? closing : "");
    }
    char *code = tn_buf_detach(&out), *call = sole_expression(function_of(program, "call"));
    if (call)
        replace_take(&code, tn_format(" call%s", parameters), tn_format(" %s", call));
    free(call);
    free(parameters);
    return code;
}

/* In front of the code, the program's settings and those of its functions that are used. */
static void add_definitions(char **code, const struct program_parts *program)
{
    for (size_t i = program->others.len; i-- > 0;) {
        const char *statement = program->others.items[i];
        const char *function = tn_after_prefix(statement, "def ");
        char *name = function ? tn_strndup(function, strcspn(function, "(")) : NULL;
        if (!name || tn_code_reads(*code, name)) {
            char *longer = tn_format("%s%s%s%s", name ? "\n" : "", statement,
                                     name && **code != '\n' ? "\n" : "", *code);
            free(*code);
            *code = longer;
        }
        free(name);
    }
}

/* Those that the code uses, and that no other implies. */
static void put_imports(struct tn_buf *out, const struct program_parts *program, const char *code,
                        const char *indent)
{
    TN_EACH (char *const, statement, &program->imports) {
        const char *module = *statement + strlen("import "), *alias = strstr(module, " as ");
        const char *bound = alias ? alias + strlen(" as ") : module;
        char *name = tn_strndup(bound, strcspn(bound, ".\n"));
        char *longer = tn_format("%.*s.", (int)strcspn(*statement, "\n"), *statement);
        bool implied = false;
        TN_EACH (char *const, other, &program->imports)
            implied |= tn_starts_with(*other, longer) && !strstr(*other, " as ");
        if (!implied && tn_code_reads(code, name))
            tn_buf_printf(out, "%s%s", indent, *statement);
        free(longer);
        free(name);
    }
}

void tn_snippet_put(struct tn_buf *out, const cJSON *finding, const char *opening,
                    const char *closing)
{
    struct program_parts program = {0};
    read_program(finding, &program);
    char *code = main_code(&program, finding, opening, closing);
    if (tn_strvec_has(&program.imports, NUMPY_AS_NP) &&
        tn_strvec_has(&program.imports, "import numpy\n"))
        tn_substitute_name(&code, "numpy", "np");
    add_definitions(&code, &program);
    put_imports(out, &program, code, "");
    tn_buf_printf(out, "%s%s", *code == '\n' ? "" : "\n", code);
    free(code);
    release(&program);
}

void tn_snippet_put_flatten(struct tn_buf *out, const cJSON *finding)
{
    struct program_parts program = {0};
    read_program(finding, &program);
    const char *cursor = body_of(function_of(&program, "array"));
    tn_buf_puts(out, "def flatten(t):\n");
    put_imports(out, &program, cursor, "    ");
    tn_buf_puts(out, "\n    if isinstance(t, (tuple, list)):\n"
                     "        return [value for part in t for value in flatten(part)]\n");
    for (struct tn_span span; tn_next_line(&cursor, &span);) {
        char *line = tn_strndup(span.data, span.len);
        const char *value = tn_after_prefix(tn_skip_space(line), "return ");
        struct tn_strvec words = {0};
        tn_split_code(value ? value : "", ' ', &words);
        bool chooses = words.len > 1;
        tn_strvec_release(&words);
        if (value)
            tn_buf_printf(
                out, chooses ? "%.*s(%s).reshape(-1).tolist()\n" : "%.*s%s.reshape(-1).tolist()\n",
                (int)(value - line), line, value);
        else
            tn_buf_printf(out, "%s\n", line);
        free(line);
    }
    release(&program);
}
