#include "support.h"

#include "base/fs.h"
#include "base/hash.h"
#include "base/lines.h"
#include "base/map.h"
#include "base/path.h"
#include "base/quote.h"
#include "base/rng.h"
#include "base/utf8.h"
#include "base/yaml.h"

#include <math.h>
#include <unistd.h>

static char *quoted(void (*quote)(struct tn_buf *, const char *), const char *text)
{
    struct tn_buf out = {0};
    quote(&out, text);
    return tn_buf_detach(&out);
}

static void text_stays_text_in_other_languages(void **state)
{
    (void)state;
    assert_text_take(quoted(tn_quote_shell, "a/b.py"), "a/b.py");
    assert_text_take(quoted(tn_quote_shell, ""), "''");
    assert_text_take(quoted(tn_quote_shell, "it's $(x)"), "'it'\\''s $(x)'");
    assert_text_take(quoted(tn_quote_python, "a\"'\\\n\033"), "\"a\\\"'\\\\\\n\\x1b\"");
    assert_text_take(quoted(tn_quote_python, "\xff"), "\"\\udcff\"");
    assert_text_take(quoted(tn_quote_comment, "a\nimport os"), "a import os");
    assert_text_take(quoted(tn_quote_markup, "<b a='&'>"), "&lt;b a=&#39;&amp;&#39;&gt;");
    assert_text_take(quoted(tn_quote_csv, "=SUM(A1)"), "\"'=SUM(A1)\"");
    assert_text_take(quoted(tn_quote_csv, "-1.5"), "-1.5");
}

static void the_sanitiser_spells_out_what_would_steer_a_terminal(void **state)
{
    (void)state;
    const char hostile[] = "a\033[2J\r\nb\xE2\x80\xAE\xFF"; // NOLINT(misc-misleading-bidirectional)
    struct tn_buf out = {0};
    tn_sanitize(&out, hostile, strlen(hostile));
    assert_text_take(tn_buf_detach(&out), "a^[[2J\nb<U+202E>\xEF\xBF\xBD");
    assert_int_equal(tn_utf8_clip("a\xC3\xA9", 3, 2), 1);
    assert_false(tn_utf8_valid("\xED\xA0\x80", 3));
    assert_false(tn_utf8_valid("\xC0\xAF", 2));
}

static void every_finite_double_survives_json(void **state)
{
    (void)state;
    struct tn_rng rng = {1};
    for (int i = 0; i < 2000; i++) {
        uint64_t bits = tn_rng_next(&rng);
        double value;
        memcpy(&value, &bits, sizeof(value));
        if (!isfinite(value))
            continue;
        cJSON *number = cJSON_CreateNumber(value);
        char *text = tn_json_text(number);
        cJSON *again = parse_json(text);
        assert_memory_equal(&again->valuedouble, &value, sizeof(value));
        cJSON_Delete(again);
        cJSON_Delete(number);
        free(text);
    }
}

static void json_is_strict_both_ways(void **state)
{
    (void)state;
    cJSON *object = cJSON_CreateObject();
    tn_json_set_double(object, "a", NAN);
    tn_json_set_double(object, "b", -INFINITY);
    tn_json_set_int(object, "c", (INT64_C(1) << 53) - 1);
    char *text = tn_json_text(object);
    assert_contains(text, "\"nan\"");
    assert_contains(text, "\"-inf\"");
    assert_contains(text, "9007199254740991");
    assert_null(tn_json_get(object, "A"));
    free(text);
    cJSON_Delete(object);

    struct tn_err err;
    assert_int_equal(tn_json_parse("{} junk", 7, &object, &err), TN_EINPUT);
    assert_int_equal(tn_json_parse("", 0, &object, &err), TN_EINPUT);
}

static tn_rc parse_yaml(const char *text, struct tn_err *err)
{
    struct tn_yaml *root = NULL;
    tn_rc rc = tn_yaml_parse("f.yaml", text, strlen(text), &root, err);
    tn_yaml_free(root);
    return rc;
}

static void yaml_mistakes_name_their_line(void **state)
{
    (void)state;
    struct tn_err err;
    assert_fails(parse_yaml("a: 1\nb: 2\na: 3\n", &err), &err, TN_EINPUT,
                 "f.yaml:3: 'a' is already set on line 1");
    assert_fails(parse_yaml("a:\n\tb: 1\n", &err), &err, TN_EINPUT, ":2: the line is indented");
    assert_fails(parse_yaml("a: 1\n---\nb: 2\n", &err), &err, TN_EINPUT, "second YAML document");
    assert_fails(parse_yaml("a: &x [*x]\n", &err), &err, TN_EINPUT, "*x names no value");
    assert_ok(parse_yaml("---\na: 1\n---\n", &err), &err);
}

static void yaml_past_its_limits_is_refused(void **state)
{
    (void)state;
    struct tn_err err;
    struct tn_buf text = {0};
    tn_buf_repeat(&text, "[", 40000);
    assert_fails(parse_yaml(text.data, &err), &err, TN_ELIMIT, "nested more than 64");

    tn_buf_clear(&text);
    tn_buf_puts(&text, "k0: &k0 [x, x]\n");
    for (int i = 1; i < 40; i++)
        tn_buf_printf(&text, "k%d: &k%d [*k%d, *k%d]\n", i, i, i - 1, i - 1);
    assert_fails(parse_yaml(text.data, &err), &err, TN_ELIMIT, "aliases");

    tn_buf_repeat(&text, "# padding\n", TN_YAML_MAX_BYTES / 10);
    assert_fails(parse_yaml(text.data, &err), &err, TN_ELIMIT, "larger than 4 MiB");
    tn_buf_release(&text);
}

static void typed_files_read_alike_in_each_encoding(void **state)
{
    (void)state;
    static const struct tn_span forms[] = {
        {"a\n\xC3\xA9\n", 5},
        {"\xEF\xBB\xBF"
         "a\r\n\xC3\xA9\r\n",
         10},
        {"a\r\xC3\xA9\r", 5},
        {"\xFF\xFE"
         "a\0\n\0\xE9\0\n\0",
         10},
    };
    struct tn_err err;
    for (size_t i = 0; i < TN_COUNT(forms); i++) {
        char *text = NULL;
        assert_ok(tn_fs_write_atomic("f", forms[i].data, forms[i].len, 0600, &err), &err);
        assert_ok(tn_fs_read_text("f", 100, &text, &err), &err);
        assert_text_take(text, "a\n\xC3\xA9\n");
    }
    char *text = NULL;
    assert_fails(tn_fs_read_text("f", 4, &text, &err), &err, TN_ELIMIT, "f");
    assert_fails(tn_fs_read_text("missing", 4, &text, &err), &err, TN_EINPUT, "missing");
}

static void removing_a_tree_does_not_follow_links(void **state)
{
    (void)state;
    struct tn_err err;
    write_file("kept/file", "x");
    write_file("doomed/deep/file", "x");
    assert_int_equal(symlink("../kept", "doomed/link"), 0);
    assert_ok(tn_fs_remove_tree("doomed", &err), &err);
    assert_false(tn_fs_exists("doomed"));
    assert_true(tn_fs_is_file("kept/file"));
}

static void paths_are_compared_by_whole_parts(void **state)
{
    (void)state;
    assert_text_take(tn_path_absolute("/a/./b/../c//d/"), "/a/c/d");
    assert_text_take(tn_path_parent("/a"), "/");
    assert_text_take(tn_path_stem("x/a.b.py"), "a.b");
    assert_true(tn_path_inside("/a/b", "/a"));
    assert_false(tn_path_inside("/ab", "/a"));
    assert_string_equal(tn_path_relative("/a/b/c", "/a"), "b/c");
}

static void lines_come_whole_however_they_are_cut(void **state)
{
    (void)state;
    const char stream[] = "one\n\nthree\nunfinished";
    for (size_t piece = 1; piece < sizeof(stream); piece++) {
        struct tn_lines lines = {.max_line = 10};
        struct tn_buf seen = {0};
        struct tn_err err;
        for (size_t at = 0; at < strlen(stream); at += piece) {
            tn_lines_feed(&lines, stream + at, TN_MIN(piece, strlen(stream) - at));
            for (struct tn_span line; tn_lines_next(&lines, &line, &err) == TN_OK && line.data;)
                tn_buf_printf(&seen, "[%.*s]", TN_SPAN(line));
        }
        assert_text_take(tn_buf_detach(&seen), "[one][][three]");
        tn_lines_feed(&lines, "!", 1);
        assert_fails(tn_lines_next(&lines, &(struct tn_span){0}, &err), &err, TN_ELIMIT, "10");
        tn_lines_release(&lines);
    }
}

static void maps_keep_the_order_of_insertion(void **state)
{
    (void)state;
    static int values[1000];
    struct tn_map map = {0};
    for (size_t i = 0; i < TN_COUNT(values); i++) {
        char *key = tn_format("%zu", i * 7919 % 1000);
        assert_null(tn_map_put(&map, key, &values[i]));
        free(key);
    }
    for (size_t i = 0; i < TN_COUNT(values); i++)
        assert_ptr_equal(tn_map_get(&map, map.entries[i].key), &values[i]);
    assert_null(tn_map_get(&map, "1000"));
    tn_map_release(&map, NULL);
}

static int by_first_letter(const void *a, const void *b)
{
    return **(const char *const *)a - **(const char *const *)b;
}

static void sorting_is_stable(void **state)
{
    (void)state;
    struct tn_strvec words = {0};
    tn_strvec_split(&words, "b2 a9 b1 a3 c0 a5", " ");
    TN_SORT(&words, by_first_letter);
    assert_text_take(tn_strvec_join(&words, " "), "a9 a3 a5 b2 b1 c0");
    tn_strvec_release(&words);
}

/* Stored ids, trust records and seeded suites depend on these values. */
static void hashes_and_random_numbers_match_their_published_vectors(void **state)
{
    (void)state;
    char hex[TN_SHA256_HEX];
    tn_sha256_hex("abc", 3, hex);
    assert_string_equal(hex, "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
    const char *two_blocks = "abcdbcdecdefdefgefghfghighijhijkijkljklmklmnlmnomnopnopq";
    tn_sha256_hex(two_blocks, strlen(two_blocks), hex);
    assert_string_equal(hex, "248d6a61d20638b8e5c026930c3e6039a33ce45964ff2167f6ecedd419db06c1");
    assert_int_equal(tn_rng_next(&(struct tn_rng){0}), UINT64_C(0xE220A8397B1DCDAF));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(text_stays_text_in_other_languages),
        cmocka_unit_test(the_sanitiser_spells_out_what_would_steer_a_terminal),
        cmocka_unit_test(every_finite_double_survives_json),
        cmocka_unit_test(json_is_strict_both_ways),
        cmocka_unit_test(yaml_mistakes_name_their_line),
        cmocka_unit_test(yaml_past_its_limits_is_refused),
        scratch_test(typed_files_read_alike_in_each_encoding),
        scratch_test(removing_a_tree_does_not_follow_links),
        cmocka_unit_test(paths_are_compared_by_whole_parts),
        cmocka_unit_test(lines_come_whole_however_they_are_cut),
        cmocka_unit_test(maps_keep_the_order_of_insertion),
        cmocka_unit_test(sorting_is_stable),
        cmocka_unit_test(hashes_and_random_numbers_match_their_published_vectors),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
