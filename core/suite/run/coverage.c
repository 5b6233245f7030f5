#include "suite/run/coverage.h"

#include "base/clock.h"
#include "base/path.h"
#include "base/quote.h"
#include "base/text.h"

static int order(int a, int b)
{
    return (a > b) - (a < b);
}

static int compare_lines(const void *a, const void *b)
{
    return order(*(const int *)a, *(const int *)b);
}

static int compare_branches(const void *a, const void *b)
{
    const struct tn_branch *first = a;
    const struct tn_branch *second = b;
    return first->from != second->from ? order(first->from, second->from)
                                       : order(first->to, second->to);
}

static int compare_functions(const void *a, const void *b)
{
    return order(((const struct tn_function *)a)->first_line,
                 ((const struct tn_function *)b)->first_line);
}

static struct tn_branch read_branch(const cJSON *pair)
{
    const cJSON *from = tn_json_first(pair);
    if (!from || !from->next)
        return (struct tn_branch){0, 0};
    return (struct tn_branch){from->valueint, from->next->valueint};
}

static void push_branch(cJSON *array, struct tn_branch branch)
{
    int pair[] = {branch.from, branch.to};
    cJSON_AddItemToArray(array, cJSON_CreateIntArray(pair, 2));
}

void tn_codemap_read(struct tn_codemap *map, const cJSON *json)
{
    TN_JSON_EACH (line, tn_json_get(json, "lines"))
        TN_PUSH(&map->lines, line->valueint);
    TN_JSON_EACH (pair, tn_json_get(json, "branches"))
        TN_PUSH(&map->branches, read_branch(pair));
    TN_JSON_EACH (item, tn_json_get(json, "functions")) {
        struct tn_function function = {
            .name = tn_strdup(tn_json_str(item, "name", "")),
            .first_line = (int)tn_json_int(item, "first_line", 0),
            .body_line = (int)tn_json_int(item, "body_line", 0),
            .last_line = (int)tn_json_int(item, "last_line", 0),
        };
        TN_PUSH(&map->functions, function);
    }
    TN_SORT(&map->lines, compare_lines);
    TN_SORT(&map->branches, compare_branches);
    TN_SORT(&map->functions, compare_functions);
}

cJSON *tn_codemap_json(const struct tn_codemap *map)
{
    cJSON *json = cJSON_CreateObject();
    cJSON *lines = tn_json_set_array(json, "lines");
    cJSON *branches = tn_json_set_array(json, "branches");
    cJSON *functions = tn_json_set_array(json, "functions");
    TN_EACH (const int, line, &map->lines)
        tn_json_push_int(lines, *line);
    TN_EACH (const struct tn_branch, branch, &map->branches)
        push_branch(branches, *branch);
    TN_EACH (const struct tn_function, function, &map->functions) {
        cJSON *item = tn_json_push_object(functions);
        tn_json_set_str(item, "name", function->name);
        tn_json_set_int(item, "first_line", function->first_line);
        tn_json_set_int(item, "body_line", function->body_line);
        tn_json_set_int(item, "last_line", function->last_line);
    }
    return json;
}

void tn_codemap_release(struct tn_codemap *map)
{
    TN_EACH (struct tn_function, function, &map->functions)
        free(function->name);
    TN_VEC_RELEASE(&map->lines);
    TN_VEC_RELEASE(&map->branches);
    TN_VEC_RELEASE(&map->functions);
}

size_t tn_codemap_find_line(const struct tn_codemap *map, int line)
{
    if (map->lines.len == 0)
        return SIZE_MAX;
    const int *found = bsearch(&line, map->lines.items, map->lines.len, sizeof line, compare_lines);
    return found ? (size_t)(found - map->lines.items) : SIZE_MAX;
}

size_t tn_codemap_find_branch(const struct tn_codemap *map, int from, int to)
{
    if (map->branches.len == 0)
        return SIZE_MAX;
    struct tn_branch key = {from, to};
    const struct tn_branch *found =
        bsearch(&key, map->branches.items, map->branches.len, sizeof key, compare_branches);
    return found ? (size_t)(found - map->branches.items) : SIZE_MAX;
}

const struct tn_function *tn_codemap_function_at(const struct tn_codemap *map, int line)
{
    const struct tn_function *innermost = NULL;
    TN_EACH (const struct tn_function, function, &map->functions)
        if (function->body_line <= line && line <= function->last_line)
            innermost = function;
    return innermost;
}

static uint64_t word_at(const struct tn_bits *bits, size_t index)
{
    return index < bits->len ? bits->words[index] : 0;
}

static void add_word(struct tn_bits *bits, size_t index, uint64_t word)
{
    if (index >= bits->len) {
        bits->words = tn_resize(bits->words, index + 1, sizeof word);
        memset(bits->words + bits->len, 0, (index + 1 - bits->len) * sizeof word);
        bits->len = index + 1;
    }
    bits->words[index] |= word;
}

bool tn_coverage_has_line(const struct tn_coverage *coverage, size_t index)
{
    return word_at(&coverage->lines, index / 64) >> (index % 64) & 1;
}

bool tn_coverage_has_branch(const struct tn_coverage *coverage, size_t index)
{
    return word_at(&coverage->branches, index / 64) >> (index % 64) & 1;
}

void tn_coverage_set_line(struct tn_coverage *coverage, size_t index)
{
    if (index != SIZE_MAX)
        add_word(&coverage->lines, index / 64, UINT64_C(1) << (index % 64));
}

void tn_coverage_set_branch(struct tn_coverage *coverage, size_t index)
{
    if (index != SIZE_MAX)
        add_word(&coverage->branches, index / 64, UINT64_C(1) << (index % 64));
}

void tn_coverage_merge(struct tn_coverage *into, const struct tn_coverage *from)
{
    for (size_t i = from->lines.len; i-- > 0;)
        add_word(&into->lines, i, from->lines.words[i]);
    for (size_t i = from->branches.len; i-- > 0;)
        add_word(&into->branches, i, from->branches.words[i]);
}

void tn_coverage_release(struct tn_coverage *coverage)
{
    free(coverage->lines.words);
    free(coverage->branches.words);
    *coverage = (struct tn_coverage){0};
}

void tn_coverage_read(struct tn_coverage *coverage, const struct tn_codemap *map, const cJSON *json)
{
    TN_JSON_EACH (line, tn_json_get(json, "lines"))
        tn_coverage_set_line(coverage, tn_codemap_find_line(map, line->valueint));
    TN_JSON_EACH (pair, tn_json_get(json, "branches")) {
        struct tn_branch branch = read_branch(pair);
        tn_coverage_set_branch(coverage, tn_codemap_find_branch(map, branch.from, branch.to));
    }
}

cJSON *tn_coverage_json(const struct tn_coverage *coverage, const struct tn_codemap *map)
{
    cJSON *json = cJSON_CreateObject();
    cJSON *lines = tn_json_set_array(json, "lines");
    cJSON *branches = tn_json_set_array(json, "branches");
    for (size_t i = 0; i < map->lines.len; i++)
        if (tn_coverage_has_line(coverage, i))
            tn_json_push_int(lines, map->lines.items[i]);
    for (size_t i = 0; i < map->branches.len; i++)
        if (tn_coverage_has_branch(coverage, i))
            push_branch(branches, map->branches.items[i]);
    return json;
}

static bool line_belongs_to(const struct tn_codemap *map, int line, const char *name)
{
    if (!name)
        return true;
    const struct tn_function *function = tn_codemap_function_at(map, line);
    const char *rest = function ? tn_after_prefix(function->name, name) : NULL;
    return rest && (*rest == '\0' || *rest == '.');
}

struct tn_totals tn_coverage_totals_of(const struct tn_coverage *coverage,
                                       const struct tn_codemap *map, const char *name)
{
    struct tn_totals totals = {0};
    for (size_t i = 0; i < map->lines.len; i++) {
        if (line_belongs_to(map, map->lines.items[i], name)) {
            totals.lines.total++;
            totals.lines.covered += tn_coverage_has_line(coverage, i);
        }
    }
    for (size_t i = 0; i < map->branches.len; i++) {
        if (line_belongs_to(map, map->branches.items[i].from, name)) {
            totals.branches.total++;
            totals.branches.covered += tn_coverage_has_branch(coverage, i);
        }
    }
    return totals;
}

struct tn_totals tn_coverage_totals(const struct tn_coverage *coverage,
                                    const struct tn_codemap *map)
{
    return tn_coverage_totals_of(coverage, map, NULL);
}

static size_t count_added(const struct tn_bits *bits, const struct tn_bits *base)
{
    size_t count = 0;
    for (size_t i = 0; i < bits->len; i++)
        count += (size_t)__builtin_popcountll(bits->words[i] & ~word_at(base, i));
    return count;
}

struct tn_gain tn_coverage_gain(const struct tn_coverage *coverage, const struct tn_coverage *base)
{
    return (struct tn_gain){count_added(&coverage->lines, &base->lines),
                            count_added(&coverage->branches, &base->branches)};
}

double tn_count_percent(struct tn_count count)
{
    return count.total ? 100.0 * (double)count.covered / (double)count.total : 100.0;
}

double tn_totals_percent(struct tn_totals totals)
{
    return tn_count_percent((struct tn_count){totals.lines.covered + totals.branches.covered,
                                              totals.lines.total + totals.branches.total});
}

static void put_cobertura_lines(struct tn_buf *out, const struct tn_coverage *coverage,
                                const struct tn_codemap *map)
{
    size_t next = 0;
    for (size_t i = 0; i < map->lines.len; i++) {
        int line = map->lines.items[i];
        struct tn_count exits = {0};
        for (; next < map->branches.len && map->branches.items[next].from <= line; next++) {
            exits.total++;
            exits.covered += tn_coverage_has_branch(coverage, next);
        }
        tn_buf_printf(out, "            <line number=\"%d\" hits=\"%d\"", line,
                      tn_coverage_has_line(coverage, i));
        if (exits.total)
            tn_buf_printf(out, " branch=\"true\" condition-coverage=\"%d%% (%zu/%zu)\"",
                          (int)tn_count_percent(exits), exits.covered, exits.total);
        tn_buf_puts(out, "/>\n");
    }
}

void tn_coverage_put_cobertura(struct tn_buf *out, const struct tn_coverage *coverage,
                               const struct tn_codemap *map, const char *source_root,
                               const char *file)
{
    struct tn_totals totals = tn_coverage_totals(coverage, map);
    char *rates =
        tn_format("line-rate=\"%.4f\" branch-rate=\"%.4f\" complexity=\"0\"",
                  tn_count_percent(totals.lines) / 100, tn_count_percent(totals.branches) / 100);
    char *folder = tn_path_parent(file);
    char *package = tn_replace(folder, "/", ".");

    tn_buf_printf(out,
                  "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
                  "<coverage version=\"tenon\" timestamp=\"%.0f\" lines-valid=\"%zu\" "
                  "lines-covered=\"%zu\" branches-valid=\"%zu\" branches-covered=\"%zu\" %s>\n"
                  "  <sources>\n    <source>",
                  tn_wall_time() * 1000, totals.lines.total, totals.lines.covered,
                  totals.branches.total, totals.branches.covered, rates);
    tn_quote_markup(out, source_root);
    tn_buf_puts(out, "</source>\n  </sources>\n  <packages>\n    <package name=\"");
    tn_quote_markup(out, package);
    tn_buf_printf(out, "\" %s>\n      <classes>\n        <class name=\"", rates);
    tn_quote_markup(out, tn_path_name(file));
    tn_buf_puts(out, "\" filename=\"");
    tn_quote_markup(out, file);
    tn_buf_printf(out, "\" %s>\n          <methods/>\n          <lines>\n", rates);
    put_cobertura_lines(out, coverage, map);
    tn_buf_puts(out, "          </lines>\n        </class>\n      </classes>\n    </package>\n"
                     "  </packages>\n</coverage>\n");
    free(package);
    free(folder);
    free(rates);
}
