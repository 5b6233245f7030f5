#include "rig.h"

#include "widgets/key.h"

#include <locale.h>

#define FIXED_WALL_TIME 1.8e9

static cJSON *parse_loose(const char *text)
{
    char *strict = tn_replace(text, "'", "\"");
    cJSON *value = parse_json(strict);
    free(strict);
    return value;
}

static int64_t record_take(void *context, const char *command, cJSON *args)
{
    struct rig *rig = context;
    cJSON *entry = tn_json_push_object(rig->sent);
    tn_json_set_str(entry, "command", command);
    tn_json_set_take(entry, "args", args);
    tn_json_set_int(entry, "id", cJSON_GetArraySize(rig->sent));
    tn_json_set_bool(entry, "job", tn_equal(command, "run") || tn_equal(command, "resume"));
    return cJSON_GetArraySize(rig->sent);
}

struct rig *rig_new(void)
{
    struct rig *rig = TN_NEW(struct rig);
    struct tn_err err;
    assert_non_null(setlocale(LC_CTYPE, "C.UTF-8"));
    write_file("project/pyproject.toml", "");
    cJSON *flags = parse_loose("{'workspace': 'project/.tenon'}");
    assert_ok(tn_config_load(flags, "project", &rig->config, &err), &err);
    cJSON_Delete(flags);
    rig->answers = cJSON_CreateObject();
    rig->sent = cJSON_CreateArray();
    rig->app = (struct tn_app){.config = rig->config, .send_take = record_take, .engine = rig};
    rig->app.wall_time = FIXED_WALL_TIME;
    tn_keymap_init(&rig->app.keymap);
    tn_canvas_reset(&rig->canvas, 80, 24);
    return rig;
}

void rig_free(struct rig *rig)
{
    tn_app_release(&rig->app);
    tn_config_free(rig->config);
    tn_canvas_release(&rig->canvas);
    cJSON_Delete(rig->answers);
    cJSON_Delete(rig->sent);
    tn_buf_release(&rig->text);
    tn_buf_release(&rig->args);
    free(rig);
}

void rig_answer(struct rig *rig, const char *key, const char *result)
{
    tn_json_set_take(rig->answers, key, parse_loose(result));
}

static char *screens_path(const char *name, const char *extension)
{
    char *relative = tn_format("tests/unit/screens/%s%s", name, extension);
    char *path = source_path(relative);
    free(relative);
    return path;
}

void rig_answer_from(struct rig *rig, const char *file)
{
    char *path = screens_path(file, "");
    char *text = read_file(path);
    cJSON *answers = parse_json(text);
    TN_JSON_EACH (answer, answers)
        tn_json_set_copy(rig->answers, answer->string, answer);
    cJSON_Delete(answers);
    free(text);
    free(path);
}

static void respond(struct rig *rig, const cJSON *command, const char *type, const cJSON *result)
{
    cJSON *event = cJSON_Duplicate(command, true);
    tn_json_set_str(event, "type", type);
    tn_json_set_bool(event, "ok", !tn_json_get(result, "error"));
    tn_json_set_copy(event, "error", tn_json_get(result, "error"));
    if (result)
        tn_json_set_copy(event, "result", result);
    tn_app_event(&rig->app, event);
    cJSON_Delete(event);
}

static void answer_next(struct rig *rig)
{
    const cJSON *command = cJSON_GetArrayItem(rig->sent, rig->answered++);
    const char *name = tn_json_str(command, "command", "");
    char *key = tn_format("%s %s", name, tn_json_str(tn_json_get(command, "args"), "stage", ""));
    const cJSON *result = tn_json_get(rig->answers, key);
    respond(rig, command, tn_json_bool(command, "job", false) ? "job" : "reply",
            result ? result : tn_json_get(rig->answers, name));
    free(key);
}

void rig_settle(struct rig *rig)
{
    for (bool more = true; more;) {
        tn_app_settle(&rig->app);
        more = rig->answered < cJSON_GetArraySize(rig->sent);
        if (more)
            answer_next(rig);
        more = tn_app_work(&rig->app) || more;
        tn_canvas_reset(&rig->canvas, rig->canvas.width, rig->canvas.height);
        tn_app_draw(&rig->app, &rig->canvas);
    }
}

void rig_open(struct rig *rig, const char *screen, const char *job, const char *args)
{
    cJSON *parsed = parse_loose(args ? args : "{}");
    int first = cJSON_GetArraySize(rig->sent);
    tn_app_open(&rig->app, screen, job, parsed);
    if (job)
        tn_json_set_bool(cJSON_GetArrayItem(rig->sent, first), "job", true);
    cJSON_Delete(parsed);
    rig_settle(rig);
}

void rig_end_job(struct rig *rig, const char *result)
{
    const cJSON *job = NULL;
    TN_JSON_EACH (command, rig->sent)
        job = tn_json_bool(command, "job", false) ? command : job;
    assert_non_null(job);
    cJSON *parsed = parse_loose(result);
    respond(rig, job, "reply", parsed);
    cJSON_Delete(parsed);
    rig_settle(rig);
}

void rig_event(struct rig *rig, const char *event)
{
    cJSON *parsed = parse_loose(event);
    tn_app_event(&rig->app, parsed);
    cJSON_Delete(parsed);
    rig_settle(rig);
}

void rig_keys(struct rig *rig, const char *names)
{
    struct tn_strvec keys = {0};
    tn_strvec_split(&keys, names, " ");
    for (size_t i = 0; i < keys.len; i++) {
        assert_int_not_equal(tn_press_parse(keys.items[i]), TN_PRESS_NONE);
        tn_app_press(&rig->app, tn_press_parse(keys.items[i]));
        rig_settle(rig);
    }
    tn_strvec_release(&keys);
}

void rig_type(struct rig *rig, const char *text)
{
    for (; *text; text++)
        tn_app_press(&rig->app, (unsigned char)*text);
    rig_settle(rig);
}

void rig_resize(struct rig *rig, int width, int height)
{
    tn_canvas_reset(&rig->canvas, width, height);
    rig_settle(rig);
}

const char *rig_screen(struct rig *rig)
{
    tn_buf_clear(&rig->text);
    tn_canvas_dump(&rig->canvas, &rig->text);
    return tn_buf_str(&rig->text);
}

const char *rig_sent(struct rig *rig, const char *command)
{
    tn_buf_clear(&rig->args);
    TN_JSON_EACH (entry, rig->sent)
        if (tn_equal(tn_json_str(entry, "command", NULL), command)) {
            tn_buf_clear(&rig->args);
            tn_json_put(&rig->args, tn_json_get(entry, "args"));
        }
    return tn_buf_str(&rig->args);
}

static int find_cell(struct rig *rig, const char *text)
{
    int count = rig->canvas.width * rig->canvas.height;
    for (int at = 0; at < count; at++) {
        int len = 0;
        while (text[len] && at + len < count &&
               rig->canvas.cells[at + len].character == (uint32_t)text[len])
            len++;
        if (!text[len])
            return at;
    }
    fail_msg("'%s' is not on the screen:\n%s", text, rig_screen(rig));
    return 0;
}

tn_style rig_style_of(struct rig *rig, const char *ascii_text)
{
    return rig->canvas.cells[find_cell(rig, ascii_text)].style;
}

void rig_click_on(struct rig *rig, const char *ascii_text)
{
    int at = find_cell(rig, ascii_text);
    tn_app_click(&rig->app, at % rig->canvas.width, at / rig->canvas.width);
    rig_settle(rig);
}

void rig_assert_screen(struct rig *rig, const char *name, const char *file, int line)
{
    static const int sizes[][2] = {{80, 24}, {160, 48}, {1, 1},    {39, 9},   {40, 10},
                                   {41, 60}, {120, 10}, {300, 11}, {119, 31}, {120, 31}};
    struct tn_buf dumps = {0};
    for (size_t i = 0; i < TN_COUNT(sizes); i++) {
        rig_resize(rig, sizes[i][0], sizes[i][1]);
        if (i < 2)
            tn_buf_printf(&dumps, "%dx%d\n%s", sizes[i][0], sizes[i][1], rig_screen(rig));
    }
    rig_resize(rig, 80, 24);
    char *path = screens_path(name, ".txt");
    if (getenv("TENON_UPDATE_SCREENS"))
        write_file(path, dumps.data);
    char *expected = read_file(path);
    support_assert_take(tn_buf_detach(&dumps), expected, file, line);
    free(expected);
    free(path);
}
