/* Finding a target in a project, and delivering a suite to it. */
#include "base/path.h"
#include "suite/text/deliver.h"
#include "suite/text/fingerprint.h"
#include "suite/text/pieces.h"
#include "suite/text/unmarked.h"
#include "support.h"
#include "target/style.h"
#include "write/wrap.h"

#include <sys/stat.h>
#include <unistd.h>

#define BLOCK(id, body) "# ==== BLOCK:" id " START ====\n" body "# ==== BLOCK:" id " END ====\n\n\n"
#define TEST(name, value) "def test_" name "():\n    assert f('x') == " value "\n"
#define HEADER BLOCK("HEADER", "from calc import f\n")
#define SUITE \
    HEADER BLOCK("CASE_01", TEST("a", "1") "\n\n" TEST("b", "2")) BLOCK("CASE_02", TEST("c", "3"))
#define TEST_FILE "tests/test_calc.py"

static struct tn_target *resolve(const char *root, const char *spec)
{
    struct tn_target *target = NULL;
    struct tn_err err;
    assert_ok(tn_target_resolve(spec, &(struct tn_target_options){root}, NULL, NULL, &target, &err),
              &err);
    return target;
}

/* Expects "module[:focus] import-root test-file", with paths relative to the project. */
static void assert_resolves(const char *root, const char *spec, const char *expected)
{
    struct tn_target *target = resolve(root, spec);
    const char *path = target->paths.len ? target->paths.items[0] : "(installed)";
    assert_text_take(tn_format("%s%s%s %s %s", target->module, target->focus ? ":" : "",
                               target->focus ? target->focus : "",
                               tn_equal(path, root) ? "." : tn_path_relative(path, root),
                               tn_path_relative(target->test_file, root)),
                     expected);
    tn_target_free(target);
}

static void a_file_gives_its_module_and_import_root(void **state)
{
    write_file("loose.py", "");
    write_file("src/__init__.py", "");
    write_file("src/flat.py", "import utils\n");
    write_file("src/pkg/__init__.py", "");
    write_file("src/pkg/mod.py", "");
    write_file("org/team/tool/__init__.py", "from org.team.tool import core\n");
    write_file("bare/uses.py", "from . import other\n");
    write_file("torch/layers.py", "import torch.nn\n");
    write_file("my-tool.py", "");
    assert_resolves(*state, "loose.py::A.b", "loose:A.b . tests/test_loose.py");
    assert_resolves(*state, "src/flat.py", "flat src tests/test_flat.py");
    assert_resolves(*state, "./src/pkg/mod.py", "pkg.mod src tests/test_mod.py");
    assert_resolves(*state, "src/pkg/", "pkg src tests/test_pkg.py");
    assert_resolves(*state, "pkg.mod.f", "pkg.mod:f src tests/test_pkg_mod_f.py");
    assert_resolves(*state, "org/team/tool", "org.team.tool . tests/test_tool.py");
    assert_resolves(*state, "bare/uses.py", "bare.uses . tests/test_uses.py");
    assert_resolves(*state, "torch/layers.py", "layers torch tests/test_layers.py");
    assert_resolves(*state, "my-tool.py", "my_tool . tests/test_my_tool.py");
    assert_resolves(*state, "scipy.special",
                    "scipy.special (installed) tests/test_scipy_special.py");
}

static void a_bad_target_is_explained(void **state)
{
    write_file("calc.py", "");
    write_file("data/notes.txt", "");
    static const char *const CASES[][2] = {
        {"clac.py", "did you mean calc.py?"}, {"data/", "tenon batch"},  {"", "empty"},
        {"data/notes.txt", "not a Python"},   {"a b", "neither a file"},
    };
    for (size_t i = 0; i < TN_COUNT(CASES); i++) {
        struct tn_target *target = NULL;
        struct tn_err err;
        struct tn_target_options options = {*state};
        assert_fails(tn_target_resolve(CASES[i][0], &options, NULL, NULL, &target, &err), &err,
                     TN_EINPUT, CASES[i][1]);
    }
}

static void the_test_file_never_clashes(void **state)
{
    write_file("pkg/__init__.py", "");
    write_file("pkg/util.py", "");
    write_file("tests/unit/test_util.py", "");
    assert_resolves(*state, "pkg/util.py", "pkg.util . tests/test_pkg_util.py");

    struct tn_strvec taken = {0};
    for (int i = 0; i < 3; i++) {
        struct tn_target *target = NULL;
        struct tn_err err;
        struct tn_target_options options = {
            .project_root = *state, .test_file_template = "t/{target_slug}.py", .taken = &taken};
        assert_ok(tn_target_resolve("pkg/util.py", &options, NULL, NULL, &target, &err), &err);
        assert_true(tn_strvec_push_unique(&taken, target->test_file));
        tn_target_free(target);
    }
    tn_strvec_release(&taken);
}

static void the_suite_goes_where_the_project_keeps_tests(void **state)
{
    static const char *const CASES[][2] = {
        {"tests/test_other.py", "tests/test_cart.py"},
        {"test/test_other.py", "test/test_cart.py"},
        {"shop/sales/tests/test_other.py", "shop/sales/tests/test_cart.py"},
        {"shop/tests/test_other.py", "shop/tests/test_cart.py"},
        {"shop/test_tax.py", "shop/sales/test_cart.py"},
        {"shop/sales/sales_test.py", "shop/sales/cart_test.py"},
        {"shop/test_data.py", "tests/test_cart.py"},
        {"tests/sales/test_other.py", "tests/sales/test_cart.py"},
        {"tests/stock/test_other.py", "tests/sales/test_cart.py"},
        {"tests/test_shop/test_stock/test_a.py", "tests/test_shop/test_sales/test_cart.py"},
        {"tests/unit/shop/test_tax.py", "tests/unit/shop/test_cart.py"},
    };
    static const char *const CODE[] = {"__init__.py", "tax.py", "stock/__init__.py",
                                       "sales/__init__.py", "sales/cart.py"};
    for (size_t i = 0; i < TN_COUNT(CASES); i++) {
        char *root = tn_format("%s/%zu", (char *)*state, i);
        assert_int_equal(mkdir(root, 0700), 0);
        assert_int_equal(chdir(root), 0);
        for (size_t k = 0; k < TN_COUNT(CODE); k++) {
            char *path = tn_path_join("shop", CODE[k]);
            write_file(path, "");
            free(path);
        }
        write_file(CASES[i][0], "");
        char *expected = tn_format("shop.sales.cart . %s", CASES[i][1]);
        assert_resolves(root, "shop/sales/cart.py", expected);
        write_file("tests/test_cart.py", "\n# tenon 1: tests for shop.sales.cart. A later run\n");
        assert_resolves(root, "shop/sales/cart.py", "shop.sales.cart . tests/test_cart.py");
        free(expected);
        free(root);
    }
}

static bool pytest_finds(const char *root, const char *option)
{
    struct tn_target *target = resolve(root, "calc.py");
    tn_strvec_push(&target->pytest.addopts, option);
    bool found = tn_target_pytest_adds(target, root);
    tn_target_free(target);
    return found;
}

static void the_path_is_left_to_pytest_where_it_finds_the_module(void **state)
{
    write_file("calc.py", "");
    write_file("tests/conftest.py", "");
    assert_false(pytest_finds(*state, "-q"));
    write_file("tests/__init__.py", "");
    assert_true(pytest_finds(*state, "-q"));
    assert_false(pytest_finds(*state, "--import-mode=importlib"));
    assert_int_equal(unlink("tests/__init__.py"), 0);
    write_file("conftest.py", "");
    assert_true(pytest_finds(*state, "-q"));
}

static void assert_style(const char *root, size_t width, const char *formatter)
{
    struct tn_code_style style = tn_code_style_of(root);
    assert_int_equal(style.width, width);
    assert_true(tn_equal(style.formatter, formatter));
}

static void the_projects_style_is_read(void **state)
{
    assert_style(*state, 88, NULL);
    write_file("setup.cfg", "[isort]\nmax_line_length = 60\n[flake8]\nmax_line_length=120\n");
    assert_style(*state, 120, NULL);
    write_file(".pre-commit-config.yaml", "  - id: black\n");
    assert_style(*state, 88, "black");
    write_file("pyproject.toml", "[tool.ruff]\r\nline-length = 79 # narrow\r\n");
    assert_style(*state, 79, "black");
    assert_int_equal(unlink(".pre-commit-config.yaml"), 0);
    write_file("ruff.toml", "line-length = 100\n[format]\n");
    assert_style(*state, 100, "ruff");
}

static void long_lines_are_broken_and_keep_their_fingerprint(void **state)
{
    (void)state;
    const char *text = "def test_it(first, second):  # recorded\n"
                       "    \"\"\"Prose (with brackets, and commas) stays.\"\"\"\n"
                       "    assert add(first, second, 'a, b') == [\n"
                       "        10000, 20000, 30000, 40000, 50000,\n"
                       "    ]\n"
                       "    assert add(first, second, third) == 3\n";
    struct tn_buf out = {0};
    tn_put_within(&out, text, 36);
    assert_int_equal(tn_fingerprint(out.data, out.len), tn_fingerprint(text, strlen(text)));
    assert_contains(out.data,
                    "\n):  # recorded\n    \"\"\"Prose (with brackets, and commas) stays");
    assert_contains(out.data, "30000,\n        40000, 50000,\n");
    assert_contains(out.data, "    assert add(\n        first, second, third\n    ) == 3\n");
    tn_buf_release(&out);
}

static void pytest_options_lose_their_gates(void **state)
{
    (void)state;
    static const char *const LINES[] = {
        "-x|-ra|--cov|pkg|-m|not slow|-n4|-q|tests",
        "-ra|--cov-branch|-m|not slow|-q",
        "-ra|--cov-fail-under|100|-m|not slow|--junitxml=a.xml|-q",
    };
    for (size_t i = 0; i < TN_COUNT(LINES); i++) {
        struct tn_strvec words = {0};
        struct tn_strvec kept = {0};
        tn_strvec_split(&words, LINES[i], "|");
        tn_pytest_keep_harmless_options(&words, &kept);
        assert_text_take(tn_strvec_join(&kept, "|"), "-ra|-m|not slow|-q");
        tn_strvec_release(&kept);
        tn_strvec_release(&words);
    }
}

static void imports_are_grouped_and_find_the_module(void **state)
{
    write_file("src/calc.py", "");
    struct tn_target *target = resolve(*state, "src/calc.py");
    struct tn_strvec others = {0};
    struct tn_strvec names = {0};
    tn_strvec_push_all(&others, "from torch import nn", "import pytest", "import math",
                       "from pathlib import PurePath", "import pytest", NULL);
    tn_strvec_push_all(&names, "add", "Stack", "PI", NULL);
    struct tn_buf out = {0};
    tn_target_put_imports(&out, target, &others, &names, "calc");
    assert_text_take(tn_buf_detach(&out),
                     "import math\nimport sys\nfrom pathlib import Path, PurePath\n\n"
                     "import pytest\nfrom torch import nn\n\n"
                     "sys.path.insert(0, str(Path(__file__).resolve().parents[1] / \"src\"))\n\n"
                     "import calc\nfrom calc import PI, Stack, add\n");
    tn_strvec_release(&others);
    tn_strvec_release(&names);
    tn_target_free(target);
}

/* Delivers a suite for calc.py and returns "name of the file: its text". The caller frees. */
static char *deliver(const char *root, const char *spec, const char *suite)
{
    write_file("calc.py", "");
    struct tn_target *target = resolve(root, spec);
    struct tn_delivery delivery = {0};
    struct tn_err err;
    struct tn_blocks blocks = {0};
    assert_ok(tn_blocks_parse(suite, &blocks, &err), &err);
    assert_ok(tn_delivery_find(target, &delivery, &err), &err);
    char *stamped = tn_delivery_text(&delivery, &blocks, &delivery.stamp);
    assert_ok(tn_delivery_write(&delivery, stamped, &err), &err);
    free(stamped);
    tn_blocks_release(&blocks);
    char *text = read_file(delivery.path);
    char *result = tn_format("%s: %s", tn_path_name(delivery.path), text);
    free(text);
    tn_delivery_release(&delivery);
    tn_target_free(target);
    return result;
}

static void edit(const char *from, const char *to)
{
    char *text = read_file(TEST_FILE);
    assert_contains(text, from);
    char *edited = tn_replace(text, from, to);
    write_file(TEST_FILE, edited);
    free(edited);
    free(text);
}

static void assert_delivered_to(const char *root, const char *spec, const char *name)
{
    char *result = deliver(root, spec, SUITE);
    *strchr(result, ':') = '\0';
    assert_text_take(result, name);
}

static void a_file_that_is_not_tenons_is_never_replaced(void **state)
{
    write_file(TEST_FILE, SUITE);
    assert_delivered_to(*state, "calc.py", "test_calc_tenon.py");
    assert_delivered_to(*state, "calc.py", "test_calc_tenon.py");
    assert_delivered_to(*state, "calc.py:f", "test_calc_tenon2.py");
    assert_text_take(read_file(TEST_FILE), SUITE);

    assert_int_equal(unlink(TEST_FILE), 0);
    assert_int_equal(symlink("nowhere", TEST_FILE), 0);
    assert_delivered_to(*state, "calc.py", "test_calc_tenon.py");
    assert_int_equal(unlink(TEST_FILE), 0);
    assert_delivered_to(*state, "calc.py", "test_calc.py");
    edit("def test_b", "# ==== BLOCK:CASE_01 END ====\ndef test_b");
    assert_delivered_to(*state, "calc.py", "test_calc_tenon.py");
}

static void a_file_that_changes_before_the_write_is_left_alone(void **state)
{
    free(deliver(*state, "calc.py", SUITE));
    struct tn_target *target = resolve(*state, "calc.py");
    struct tn_delivery delivery = {0};
    struct tn_err err;
    assert_ok(tn_delivery_find(target, &delivery, &err), &err);
    write_file(TEST_FILE, "mine");
    assert_fails(tn_delivery_write(&delivery, HEADER, &err), &err, TN_EINPUT, "changed");
    assert_text_take(read_file(TEST_FILE), "mine");
    tn_delivery_release(&delivery);
    tn_target_free(target);
}

static void line_ends_and_a_byte_order_mark_are_kept(void **state)
{
    free(deliver(*state, "calc.py", SUITE));
    edit("\n", "\r\n");
    edit("from calc", "\xEF\xBB\xBF#\r\nfrom calc");
    char *result = deliver(*state, "calc.py", HEADER BLOCK("CASE_01", TEST("new", "4")));
    assert_contains(result, "test_calc.py: \xEF\xBB\xBF"
                            "from calc");
    assert_contains(result, "def test_new():\r\n");
    free(result);
}

static void a_stamp_of_format_1_says_which_tests_are_tenons(void **state)
{
    (void)state;
    char *text = tn_format(SUITE "# tenon 1: tests for calc. A later run keeps your edits.\n"
                                 "# tenon: CASE_01=%08x CASE_02=%08x! -=0a41f6b9\n",
                           tn_format1_fingerprint(TEST("a", "1") TEST("b", "2")),
                           tn_format1_fingerprint(TEST("c", "3")));
    struct tn_stamp stamp = {0};
    struct tn_blocks blocks = {0};
    struct tn_err err;
    assert_ok(tn_stamp_read(text, &stamp, &blocks, &err), &err);
    assert_string_equal(stamp.subject, "calc");
    assert_int_equal(stamp.entries.len, 2);
    assert_non_null(tn_stamp_find(&stamp, tn_test_fingerprint(text, "test_b")));
    assert_null(tn_stamp_find(&stamp, tn_test_fingerprint(text, "test_c")));
    tn_blocks_release(&blocks);
    tn_stamp_release(&stamp);
    free(text);
}

#define IMPORT "from calc import f\n"
#define GAP "\n\n"
#define A TEST("a", "1")
#define B TEST("b", "2")
#define C TEST("c", "3")

/* Expects each block of a stamped text as "ID(its tests)", with "~" for text between blocks. */
static void assert_blocks(const char *text, const char *expected)
{
    struct tn_stamp written = {.subject = tn_strdup("calc:f"), .source = 7}, read = {0};
    tn_stamp_add(&written, tn_fingerprint(IMPORT, strlen(IMPORT)), NULL, NULL);
    tn_stamp_add(&written, tn_test_fingerprint(A, "test_a"), "CASE_02", "docstring");
    tn_stamp_add(&written, tn_test_fingerprint(B, "test_b"), "CASE_02", NULL);
    tn_stamp_add(&written, tn_test_fingerprint(C, "test_c"), "CASE_05b", NULL);
    struct tn_buf file = {0}, found = {0};
    tn_buf_puts(&file, text);
    tn_stamp_put(&file, &written);
    struct tn_blocks blocks = {0};
    struct tn_err err;
    assert_ok(tn_stamp_read(file.data, &read, &blocks, &err), &err);
    assert_string_equal(read.subject, "calc:f");
    assert_int_equal(read.source, 7);
    assert_int_equal(read.entries.len, written.entries.len);
    assert_memory_equal(read.entries.items, written.entries.items,
                        read.entries.len * sizeof *read.entries.items);
    assert_text_take(tn_unmarked_text(&blocks), text);
    TN_EACH (const struct tn_block, block, &blocks) {
        struct tn_strvec names = {0};
        tn_pieces_tests(block->body, &names);
        char *joined = tn_strvec_join(&names, " ");
        tn_buf_printf(&found, "%s%s(%s)", *tn_skip_space(block->before) ? "~" : "", block->id,
                      joined);
        free(joined);
        tn_strvec_release(&names);
    }
    tn_buf_puts(&found, *tn_skip_space(blocks.after) ? "~" : "");
    assert_text_take(tn_buf_detach(&found), expected);
    tn_blocks_release(&blocks);
    tn_stamp_release(&read);
    tn_stamp_release(&written);
    tn_buf_release(&file);
}

static void the_stamp_gives_a_file_without_markers_its_blocks(void **state)
{
    (void)state;
    assert_blocks(IMPORT GAP A GAP B GAP C, "HEADER()CASE_02(test_a test_b)CASE_05b(test_c)");
    assert_blocks("# Licence\n" IMPORT "X = 1\n" TEST("mine", "0") A C TEST("b", "9") "main()\n",
                  "~HEADER()~CASE_02(test_mine test_a)CASE_05b(test_c test_b)~");
    assert_blocks("import os\n" A GAP "# A note.\n\n" B "def helper():\n    pass\n" C,
                  "HEADER()CASE_02(test_a)~CASE_06(test_b)~CASE_05b(test_c)");
    assert_blocks(A C B, "CASE_02(test_a)CASE_05b(test_c)CASE_06(test_b)");
    assert_blocks("class TestIt:\n    def test_d(self):\n        pass\n",
                  "CASE_06(TestIt::test_d)");
    assert_blocks("", "");
}

static void markers_go_and_leave_each_test_as_it_was(void **state)
{
    char *result = deliver(*state, "calc.py",
                           BLOCK("HEADER", IMPORT GAP) "# Mine.\n" BLOCK("CASE_01", A GAP)
                               BLOCK("CASE_02", C));
    assert_text_take(result, "test_calc.py: " IMPORT GAP "# Mine.\n\n" A GAP C GAP
                             "# tenon://2/calc/00000000\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(a_file_gives_its_module_and_import_root),
        scratch_test(a_bad_target_is_explained),
        scratch_test(the_test_file_never_clashes),
        scratch_test(the_suite_goes_where_the_project_keeps_tests),
        scratch_test(the_path_is_left_to_pytest_where_it_finds_the_module),
        scratch_test(the_projects_style_is_read),
        cmocka_unit_test(long_lines_are_broken_and_keep_their_fingerprint),
        cmocka_unit_test(pytest_options_lose_their_gates),
        scratch_test(imports_are_grouped_and_find_the_module),
        scratch_test(a_file_that_is_not_tenons_is_never_replaced),
        scratch_test(a_file_that_changes_before_the_write_is_left_alone),
        scratch_test(line_ends_and_a_byte_order_mark_are_kept),
        cmocka_unit_test(the_stamp_gives_a_file_without_markers_its_blocks),
        scratch_test(markers_go_and_leave_each_test_as_it_was),
        cmocka_unit_test(a_stamp_of_format_1_says_which_tests_are_tenons),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
