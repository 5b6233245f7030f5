#include "theme.h"

#include "base/embed.h"
#include "base/fs.h"
#include "base/path.h"
#include "base/text.h"

#include <limits.h>

enum { MAX_EXTENDS = 8, BASIC_COLOURS = 16, CUBE_END = 232, ALL_COLOURS = 256 };

/* As xterm defines them. */
static long colour_rgb(int colour)
{
    static const long basic[BASIC_COLOURS] = {
        0x000000, 0xcd0000, 0x00cd00, 0xcdcd00, 0x0000ee, 0xcd00cd, 0x00cdcd, 0xe5e5e5,
        0x7f7f7f, 0xff0000, 0x00ff00, 0xffff00, 0x5c5cff, 0xff00ff, 0x00ffff, 0xffffff};
    static const long levels[] = {0, 95, 135, 175, 215, 255};
    if (colour < BASIC_COLOURS)
        return basic[colour];
    if (colour >= CUBE_END)
        return (8 + 10L * (colour - CUBE_END)) * 0x010101;
    colour -= BASIC_COLOURS;
    return levels[colour / 36] << 16 | levels[colour / 6 % 6] << 8 | levels[colour % 6];
}

static int nearest_colour(long rgb, int first, int end)
{
    int best = first;
    long best_distance = LONG_MAX;
    for (int colour = first; colour < end; colour++) {
        long distance = 0;
        for (int shift = 0; shift <= 16; shift += 8) {
            long difference = (rgb >> shift & 0xFF) - (colour_rgb(colour) >> shift & 0xFF);
            distance += difference * difference;
        }
        if (distance < best_distance) {
            best_distance = distance;
            best = colour;
        }
    }
    return best;
}

int tn_colour_reduce(int colour, int available)
{
    if (colour < available)
        return colour;
    if (colour < BASIC_COLOURS)
        return colour % 8;
    return nearest_colour(colour_rgb(colour), 0, TN_MIN(available, BASIC_COLOURS));
}

static bool parse_colour(const char *word, int *colour)
{
    static const char *const names[] = {"black", "red",     "green", "yellow",
                                        "blue",  "magenta", "cyan",  "white"};
    const char *bright = tn_after_prefix(word, "bright-");
    int64_t number = -1;
    for (size_t i = 0; i < TN_COUNT(names); i++)
        if (tn_equal(bright ? bright : word, names[i]))
            number = (int64_t)i + (bright ? 8 : 0);
    if (tn_equal(word, "grey") || tn_equal(word, "gray"))
        number = 8;
    if (*word == '#' && strlen(word) == 7 && strspn(word + 1, "0123456789abcdef") == 6)
        number = nearest_colour(strtol(word + 1, NULL, 16), BASIC_COLOURS, ALL_COLOURS);
    if (number < 0 && !tn_equal(word, "default") &&
        !(tn_parse_int(word, &number) && number >= 0 && number < ALL_COLOURS))
        return false;
    *colour = (int)number;
    return true;
}

static unsigned parse_attribute(const char *word)
{
    static const char *const names[] = {"bold", "dim", "italic", "underline", "reverse"};
    for (size_t i = 0; i < TN_COUNT(names); i++)
        if (tn_equal(word, names[i]))
            return 1U << i;
    return 0;
}

static tn_rc parse_look(const struct tn_yaml *node, struct tn_look *look, struct tn_err *err)
{
    if (node->kind == TN_YAML_NULL) {
        tn_yaml_fail(node, err, "'%s' has no value", node->key);
        return tn_err_hint(err, "put \"#rrggbb\" in quotes, or write 'plain' for no style");
    }
    TN_TRY(tn_yaml_expect(node, TN_YAML_SCALAR, err));
    *look = (struct tn_look){TN_COLOUR_INHERITED, TN_COLOUR_INHERITED, 0};
    struct tn_strvec words = {0};
    tn_strvec_split(&words, node->text, " ,\t");
    tn_rc rc = TN_OK;
    for (size_t i = 0; rc == TN_OK && i < words.len; i++) {
        bool behind = tn_equal_fold(words.items[i], "on") && i + 1 < words.len;
        const char *word = tn_lower(words.items[i += behind]);
        if (!behind && (parse_attribute(word) || tn_equal(word, "plain"))) {
            look->attributes |= parse_attribute(word);
        } else if (!parse_colour(word, behind ? &look->background : &look->foreground)) {
            tn_yaml_fail(node, err, "'%s' is not a colour or an attribute", word);
            rc = tn_err_hint(err, "write, for example: red bold, 208 on black, \"#ff8700\"");
        }
    }
    tn_strvec_release(&words);
    return rc;
}

static tn_rc apply_roles(struct tn_theme *theme, const struct tn_yaml *roles, struct tn_err *err)
{
    const char *names[TN_ROLE_COUNT + 1] = {0};
    for (enum tn_role role = 0; role < TN_ROLE_COUNT; role++)
        names[role] = tn_role_name(role);
    TN_TRY(tn_yaml_check_keys(roles, names, err));
    for (enum tn_role role = 0; role < TN_ROLE_COUNT; role++)
        TN_YAML_EACH (node, roles)
            if (tn_yaml_key_equal(node->key, names[role]))
                TN_TRY(parse_look(node, &theme->roles[role], err));
    return TN_OK;
}

static char *user_themes(void)
{
    char *settings = tn_path_user_config();
    char *folder = tn_path_join(settings, "themes");
    free(settings);
    return folder;
}

static bool is_yaml(const char *name)
{
    return tn_ends_with(name, ".yaml") || tn_ends_with(name, ".yml");
}

void tn_theme_names(struct tn_strvec *out)
{
    struct tn_strvec files = {0};
    for (const struct tn_embedded *file = NULL; (file = tn_embedded_next("themes/", file));)
        tn_strvec_push(&files, file->name);
    char *folder = user_themes();
    struct tn_err ignored; /* most users have no such folder */
    tn_fs_list(folder, &files, &ignored);
    for (size_t i = 0; i < files.len; i++) {
        char *stem = tn_path_stem(files.items[i]);
        if (is_yaml(files.items[i]))
            tn_strvec_push_unique(out, stem);
        free(stem);
    }
    tn_strvec_sort(out);
    free(folder);
    tn_strvec_release(&files);
}

static tn_rc unknown_theme(const char *name, struct tn_err *err)
{
    struct tn_strvec names = {0};
    tn_theme_names(&names);
    char *list = tn_strvec_join(&names, ", ");
    tn_fail(err, TN_EINPUT, "there is no theme '%s'", name);
    tn_err_hint(err, "set ui.theme to one of: %s", list);
    free(list);
    tn_strvec_release(&names);
    return TN_EINPUT;
}

static tn_rc read_theme(const char *name, bool built_in_first, struct tn_yaml **root,
                        struct tn_err *err)
{
    char *folder = user_themes();
    bool is_path = strchr(name, '/') || is_yaml(name);
    char *path = is_path ? tn_path_absolute(name) : tn_format("%s/%s.yaml", folder, name);
    if (!is_path && !tn_fs_exists(path)) {
        free(path);
        path = tn_format("%s/%s.yml", folder, name);
    }
    char *embedded = tn_format("themes/%s.yaml", name);
    tn_lower(embedded);
    tn_rc rc;
    if (tn_embedded_find(embedded) && (built_in_first || !tn_fs_exists(path)))
        rc = tn_yaml_load_embedded(embedded, root, err);
    else if (is_path || tn_fs_exists(path))
        rc = tn_yaml_load(path, root, err);
    else
        rc = unknown_theme(name, err);
    free(embedded);
    free(path);
    free(folder);
    return rc;
}

static tn_rc load(struct tn_theme *theme, const char *name, int depth, struct tn_err *err)
{
    static const char *const keys[] = {"description", "extends", "roles", NULL};
    struct tn_yaml *root = NULL;
    TN_TRY(read_theme(name, depth > 0, &root, err));
    const char *base = tn_yaml_str(root, "extends", "default");
    tn_rc rc = tn_yaml_check_keys(root, keys, err);
    if (rc == TN_OK && depth == MAX_EXTENDS)
        rc = tn_yaml_fail(root, err, "this theme extends itself, or over %d others", MAX_EXTENDS);
    if (rc == TN_OK && !tn_equal(base, "none"))
        rc = load(theme, base, depth + 1, err);
    if (rc == TN_OK && tn_yaml_get(root, "roles"))
        rc = apply_roles(theme, tn_yaml_get(root, "roles"), err);
    tn_yaml_free(root);
    return rc;
}

tn_rc tn_theme_load(struct tn_theme *theme, const char *name, struct tn_err *err)
{
    struct tn_theme loaded;
    for (enum tn_role role = 0; role < TN_ROLE_COUNT; role++)
        loaded.roles[role] = (struct tn_look){TN_COLOUR_INHERITED, TN_COLOUR_INHERITED, 0};
    TN_TRY(load(&loaded, name, 0, err));
    *theme = loaded;
    return TN_OK;
}

static void lay_over(struct tn_look *look, const struct tn_look *over)
{
    if (over->foreground != TN_COLOUR_INHERITED)
        look->foreground = over->foreground;
    if (over->background != TN_COLOUR_INHERITED)
        look->background = over->background;
    look->attributes |= over->attributes;
}

struct tn_look tn_theme_look(const struct tn_theme *theme, tn_style style)
{
    struct tn_look look = {TN_COLOUR_TERMINAL, TN_COLOUR_TERMINAL, 0};
    lay_over(&look, &theme->roles[TN_ROLE_TEXT]);
    lay_over(&look, &theme->roles[TN_STYLE_ROLE(style)]);
    if (TN_STYLE_LAYER(style) != TN_ROLE_TEXT) {
        look.attributes &= ~(unsigned)TN_FAINT;
        lay_over(&look, &theme->roles[TN_STYLE_LAYER(style)]);
    }
    return look;
}
