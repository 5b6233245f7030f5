/* Lays out tenon's new text as the project does its own: with its formatter if that is at hand, and
 * else to its line length. */
#include "base/fs.h"
#include "base/path.h"
#include "base/text.h"
#include "flow/stages/flow.h"
#include "suite/text/fingerprint.h"
#include "target/style.h"
#include "write/wrap.h"

enum { FORMAT_SECONDS = 60 };

/* The one beside the project's interpreter, else the one on PATH, else NULL. The caller frees. */
static char *find_formatter(const struct tn_flow *flow, const char *name)
{
    char *folder = tn_path_parent(tn_subject_spec(flow->subject)->python);
    char *beside = tn_path_join(folder, name);
    char *found = tn_fs_is_file(beside) ? tn_strdup(beside) : tn_path_find_program(name);
    char *real = found ? tn_path_real(found) : NULL;
    free(found);
    free(beside);
    free(folder);
    return real;
}

static void show_formatter(const struct tn_flow *flow, const char *tool,
                           struct tn_sandbox_spec *spec)
{
    char *bin = tn_path_parent(tool);
    char *environment = tn_path_parent(bin);
    char *marker = tn_path_join(environment, "pyvenv.cfg");
    char *settings = tn_path_join(flow->target->project_root, ".ruff.toml");
    tn_sandbox_spec_show(spec, flow->config, tn_fs_exists(marker) ? environment : tool);
    tn_sandbox_spec_show(spec, flow->config, settings);
    free(settings);
    free(marker);
    free(environment);
    free(bin);
}

/* Formats the file `input` as if it lay at `path`, so that the settings for that place apply. */
static tn_rc run_formatter(struct tn_flow *flow, const char *name, const char *tool,
                           const char *input, const char *path, struct tn_buf *out,
                           struct tn_err *err)
{
    struct tn_sandbox_spec spec;
    tn_sandbox_spec_copy(&spec, tn_subject_spec(flow->subject));
    tn_strvec_push(&spec.read_paths, input);
    show_formatter(flow, tool, &spec);
    struct tn_strvec argv = {0};
    tn_strvec_push_all(&argv, "/bin/sh", "-c", "exec \"$@\" < \"$0\"", input, tool, NULL);
    if (tn_equal(name, "ruff"))
        tn_strvec_push_all(&argv, "format", "--no-cache", NULL);
    tn_strvec_push_all(&argv, "--quiet", "--stdin-filename", path, "-", NULL);
    struct tn_program program = {.argv = argv.items,
                                 .cwd = flow->target->project_root,
                                 .timeout = FORMAT_SECONDS,
                                 .stdout_to = out};
    struct tn_exit_status status = {0};
    tn_rc rc = tn_sandbox_run(&spec, &program, &flow->host, &status, err);
    const char *said = tn_skip_space(tn_buf_str(&status.output));
    if (rc == TN_OK && status.code != 0)
        rc = tn_fail(err, TN_EENV, "%.*s", (int)strcspn(said, "\n"), said);
    tn_exit_status_release(&status);
    tn_strvec_release(&argv);
    tn_sandbox_spec_release(&spec);
    return rc;
}

static tn_rc format(struct tn_flow *flow, const char *name, const char *tool, const char *text,
                    const char *path, struct tn_buf *out, struct tn_err *err)
{
    char *folder = NULL;
    TN_TRY(tn_fs_make_temp_dir(NULL, "tenon-format-", &folder, err));
    char *input = tn_path_join(folder, "suite.py");
    tn_rc rc = tn_fs_write_text(input, text, err);
    if (rc == TN_OK)
        rc = run_formatter(flow, name, tool, input, path, out, err);
    tn_fs_remove_tree(folder, &(struct tn_err){0});
    free(input);
    free(folder);
    return rc;
}

static bool may_restyle(const struct tn_flow *flow, const struct tn_delivery *file,
                        const struct tn_draft *draft, const struct tn_block *block)
{
    const struct tn_block *delivered = tn_blocks_find(&file->blocks, block->id);
    return !tn_equal(tn_draft_author(draft, block->id), "developer") &&
           !tn_names_have(tn_flow_state(flow, "pinned"), block->id) &&
           !(delivered && tn_equal(delivered->body, block->body));
}

/* A block is taken only with its fingerprint, so that a formatter can change nothing but layout. */
static void take_layout(const struct tn_flow *flow, const struct tn_delivery *file,
                        struct tn_draft *draft, const char *text)
{
    struct tn_blocks styled = {0};
    tn_blocks_parse(text, &styled, &(struct tn_err){0});
    TN_EACH (const struct tn_block, block, &styled) {
        const struct tn_block *old = tn_blocks_find(&draft->blocks, block->id);
        if (old && may_restyle(flow, file, draft, old) &&
            tn_fingerprint(old->body, strlen(old->body)) ==
                tn_fingerprint(block->body, strlen(block->body)))
            tn_blocks_set(&draft->blocks, block->id, block->body);
    }
    tn_blocks_release(&styled);
}

tn_rc tn_flow_restyle(struct tn_flow *flow, const struct tn_delivery *file, struct tn_draft *draft,
                      struct tn_err *err)
{
    struct tn_code_style style = tn_code_style_of(flow->target->project_root);
    char *text = tn_normalize_lines(tn_blocks_text(&draft->blocks));
    char *tool = style.formatter ? find_formatter(flow, style.formatter) : NULL;
    struct tn_buf styled = {0};
    tn_rc rc = TN_OK;
    if (tool)
        rc = format(flow, style.formatter, tool, text,
                    file->path ? file->path : flow->target->test_file, &styled, err);
    if (rc != TN_OK && rc != TN_ECANCEL)
        tn_flow_warn(flow, "%s could not format the suite: %s", style.formatter, err->text);
    if (!tool || rc != TN_OK) {
        tn_buf_clear(&styled);
        tn_put_within(&styled, text, style.width);
    }
    take_layout(flow, file, draft, tn_buf_str(&styled));
    tn_buf_release(&styled);
    free(tool);
    free(text);
    return rc == TN_ECANCEL ? rc : TN_OK;
}
