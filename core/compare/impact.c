/* Which definitions an edit can reach. It errs towards too many, and marks those as not sure. */
#include "compare/edit.h"

#include "base/fs.h"
#include "base/path.h"
#include "target/layout.h"
#include "target/words.h"

enum { MAX_FILES = 300, MAX_ALIASES = 8 };

bool tn_definition_is(const struct tn_definition *definition, enum tn_side_name side,
                      const char *kinds)
{
    return tn_find_word(kinds, tn_json_str(definition->read[side], "kind", "none")) != NULL;
}

bool tn_name_is_public(const char *dotted)
{
    struct tn_span part;
    for (const char *cursor = dotted; tn_next_word(&cursor, &part);) {
        bool special = part.len > 4 && tn_starts_with(part.data + part.len - 2, "__");
        if (part.data[0] == '_' && !special)
            return false;
    }
    return !strpbrk(dotted, "<*");
}

static const char *leaf_of(const struct tn_definition *definition)
{
    const char *dot = strrchr(definition->local, '.');
    return dot ? dot + 1 : definition->local;
}

static void add_use(struct tn_definition *user, struct tn_definition *used, bool sure)
{
    if (user && used && used != user)
        TN_PUSH(&user->uses, (struct tn_use){used, sure});
}

static bool is_member(const struct tn_definition *member, const struct tn_definition *class)
{
    const char *rest = member->file == class->file ? tn_after_prefix(member->name, class->name) : 0;
    return rest && *rest == '.';
}

static struct tn_definition *follow(const struct tn_edit *edit, struct tn_definition *user,
                                    const char *name, int depth);

/* A name that a module lacks may have come with `from … import *`. */
static struct tn_definition *follow_stars(const struct tn_edit *edit, struct tn_definition *user,
                                          const char *name, int depth)
{
    struct tn_definition *found = NULL;
    TN_EACH (struct tn_edit_file *const, file, &edit->files) {
        const char *rest = tn_after_prefix(name, (*file)->module);
        if (!rest || *rest != '.')
            continue;
        TN_JSON_EACH (star, tn_json_get((*file)->read[TN_NOW], "stars")) {
            char *meant = tn_format("%s%s", cJSON_IsString(star) ? star->valuestring : "", rest);
            found = found ? found : follow(edit, user, meant, depth + 2);
            free(meant);
        }
    }
    return found;
}

/* The definition that a dotted name begins with, through imports. The user, if there is one, gets
 * to use each on the way. */
static struct tn_definition *follow(const struct tn_edit *edit, struct tn_definition *user,
                                    const char *name, int depth)
{
    struct tn_definition *found = NULL;
    char *start = tn_strdup(name);
    for (char *dot = start + strlen(start); dot && !found;
         dot = found ? dot : strrchr(start, '.')) {
        *dot = '\0';
        found = tn_map_get(&edit->definitions, start);
    }
    const char *rest = name + strlen(start);
    free(start);
    if (depth > MAX_ALIASES)
        return NULL;
    if (!found)
        return follow_stars(edit, user, name, depth);
    if (user && *rest && is_member(user, found))
        return NULL; /* an attribute of `self` */
    add_use(user, found, true);
    const char *means = tn_json_str(found->read[TN_NOW], "means", NULL);
    if (!means)
        return found;
    char *meant = tn_format("%s%s", means, rest);
    found = tn_equal(meant, name) ? NULL : follow(edit, user, meant, depth + 1);
    free(meant);
    return found;
}

struct tn_definition *tn_edit_follow(const struct tn_edit *edit, const char *name)
{
    return follow(edit, NULL, name, 0);
}

static void link_sure_uses(const struct tn_edit *edit, struct tn_definition *user)
{
    user->uses.len = 0;
    for (int side = user->file->changed ? TN_OLD : TN_NOW; side < TN_SIDES; side++)
        TN_JSON_EACH (use, tn_json_get(user->read[side], "uses"))
            if (cJSON_IsString(use) && use->valuestring[0] != '.')
                follow(edit, user, use->valuestring, 0);
    char *rest = tn_format("%s.<module>", user->file->module);
    if (tn_definition_is(user, TN_NOW, "function class"))
        add_use(user, tn_map_get(&edit->definitions, rest), true);
    free(rest);
}

static bool may_use_member(const struct tn_definition *user, const struct tn_definition *member)
{
    const char *leaf = leaf_of(member);
    size_t len = strcspn(leaf, "=");
    TN_JSON_EACH (use, tn_json_get(user->read[TN_NOW], "uses"))
        if (cJSON_IsString(use) && use->valuestring[0] == '.' &&
            tn_span_is((struct tn_span){leaf, len}, use->valuestring + 1))
            return true;
    /* Operators and calls name no method. */
    bool implicit = tn_starts_with(leaf, "__") || tn_equal(leaf, "forward");
    TN_EACH (const struct tn_use, use, &user->uses)
        if (implicit && use->sure && is_member(member, use->used))
            return true;
    return false;
}

static void spread(const struct tn_edit *edit)
{
    TN_VEC(struct tn_definition *) queue = {0};
    TN_EACH_DEFINITION (each, edit) {
        link_sure_uses(edit, each);
        each->affected = each->changes.len > 0;
        if (each->affected)
            TN_PUSH(&queue, each);
    }
    for (size_t i = 0; i < queue.len; i++) {
        struct tn_definition *used = queue.items[i];
        TN_EACH_DEFINITION (user, edit) {
            bool uses = false;
            TN_EACH (struct tn_use, use, &user->uses)
                uses |= use->used == used;
            if (!uses && user != used && strchr(used->local, '.') && may_use_member(user, used)) {
                add_use(user, used, false);
                uses = true;
            }
            if (uses && !user->affected) {
                user->affected = true;
                TN_PUSH(&queue, user);
            }
        }
    }
    TN_VEC_RELEASE(&queue);
}

/* What another file must say to use an affected definition, or to show that a data file is read. */
static void list_words(const struct tn_edit *edit, struct tn_map *words)
{
    TN_EACH_DEFINITION (each, edit) {
        const char *dot = strrchr(each->file->module, '.');
        char *top = tn_strndup(each->local, strcspn(each->local, "."));
        if (each->affected && (!tn_definition_is(each, TN_NOW, "import") || !each->changes.len))
            tn_map_put(words, top, NULL);
        if (each->affected && !tn_name_is_public(each->file->module))
            tn_map_put(words, dot ? dot + 1 : each->file->module, NULL);
        free(top);
    }
}

static bool mentions_any(const struct tn_edit *edit, const char *path, const struct tn_map *words)
{
    struct tn_buf text = {0};
    struct tn_err unreadable;
    struct tn_span word;
    bool found = false;
    tn_fs_read(path, TN_SOURCE_MAX_BYTES, &text, &unreadable);
    for (const char *cursor = tn_buf_str(&text); !found && tn_next_word(&cursor, &word);) {
        char copy[128] = "";
        memcpy(copy, word.data, TN_MIN(word.len, sizeof copy - 1));
        found = tn_map_has(words, copy);
    }
    TN_EACH (struct tn_git_change, change, &edit->revision->git.files)
        found = found || (change->old_blob && !tn_ends_with(change->name, ".py") &&
                          strstr(tn_buf_str(&text), tn_path_name(change->name)));
    tn_buf_release(&text);
    return found;
}

static bool add_users(struct tn_edit *edit)
{
    struct tn_map words = {0};
    struct tn_strvec unread = {0};
    size_t had = edit->files.len;
    list_words(edit, &words);
    TN_EACH (char *, path, &edit->unread)
        if (edit->files.len < MAX_FILES && mentions_any(edit, *path, &words))
            tn_edit_add_file(edit, *path);
        else
            tn_strvec_push(&unread, *path);
    tn_strvec_release(&edit->unread);
    edit->unread = unread;
    tn_map_release(&words, NULL);
    return edit->files.len > had;
}

static void publish(const struct tn_edit *edit, struct tn_definition *definition)
{
    TN_EACH_DEFINITION (each, edit) {
        if (each == definition || is_member(each, definition))
            each->is_public |= tn_name_is_public(each->local + strlen(definition->local));
    }
}

static bool is_exported(const struct tn_definition *alias)
{
    const struct tn_target *target = alias->file->targets[TN_NOW];
    TN_JSON_EACH (name, tn_json_get(alias->file->read[TN_NOW], "exported"))
        if (cJSON_IsString(name) && tn_equal(name->valuestring, alias->local))
            return true;
    return !tn_definition_is(alias, TN_NOW, "import") ||
           tn_equal(tn_path_name(target->source_file), "__init__.py");
}

/* A name in a private module is public if a package passes it on. */
static void follow_aliases(const struct tn_edit *edit)
{
    TN_EACH_DEFINITION (each, edit) {
        each->is_public |= tn_name_is_public(each->name);
        TN_EACH (struct tn_edit_file *const, file, &edit->files) {
            if (each->is_public || !tn_json_first(tn_json_get((*file)->read[TN_NOW], "stars")))
                continue;
            char *name = tn_format("%s.%s", (*file)->module, each->local);
            each->is_public = tn_name_is_public(name) && follow(edit, NULL, name, 0) == each;
            free(name);
        }
        struct tn_definition *meant =
            tn_json_get(each->read[TN_NOW], "means") ? follow(edit, NULL, each->name, 0) : NULL;
        if (!meant || !tn_name_is_public(each->local))
            continue;
        if (!meant->read[TN_OLD] && each->read[TN_OLD] &&
            (!meant->origin || tn_definition_is(each, TN_OLD, "function class")))
            meant->origin = each;
        if (tn_name_is_public(each->name) && (is_exported(each) || meant->origin == each))
            publish(edit, meant);
    }
    TN_EACH_DEFINITION (each, edit) {
        char *class = tn_strndup(each->name, strlen(each->name) - strlen(each->local) +
                                                 strcspn(each->local, "."));
        const struct tn_definition *owner = tn_map_get(&edit->definitions, class);
        each->origin = owner ? owner->origin : each->origin;
        free(class);
    }
}

static void visit(struct tn_definition *definition, bool sure, struct tn_uses *out)
{
    struct tn_use *known = NULL;
    TN_EACH (struct tn_use, each, out)
        known = each->used == definition ? each : known;
    if (known && (known->sure || !sure))
        return;
    if (known)
        known->sure = true;
    else
        TN_PUSH(out, (struct tn_use){definition, sure});
    /* What the module's own statements call has run at the import, and may never run again. */
    sure &= !tn_equal(definition->local, "<module>");
    TN_EACH (struct tn_use, use, &definition->uses)
        if (use->used->affected)
            visit(use->used, sure && use->sure, out);
}

void tn_definition_reach(struct tn_definition *definition, struct tn_uses *out)
{
    visit(definition, true, out);
}

static bool can_be_compared(const struct tn_definition *definition)
{
    return tn_definition_is(definition, TN_NOW, "function class") &&
           (definition->read[TN_OLD] || definition->origin);
}

/* A change that no public callable is known to reach may be reached by a registry or a base class:
 * all that its module offers gets a try. */
static void adopt_strays(const struct tn_edit *edit)
{
    struct tn_uses reached = {0};
    TN_EACH_DEFINITION (each, edit) {
        if (each->affected && each->is_public && tn_definition_is(each, TN_NOW, "function class"))
            visit(each, true, &reached);
    }
    TN_EACH_DEFINITION (stray, edit) {
        bool found = !stray->changes.len || !stray->read[TN_NOW] ||
                     tn_definition_is(stray, TN_NOW, "import");
        TN_EACH (struct tn_use, each, &reached)
            found |= each->used == stray;
        TN_EACH_DEFINITION (each, edit) {
            if (found || each->file != stray->file || !can_be_compared(each) ||
                !tn_name_is_public(each->local))
                continue;
            add_use(each, stray, false);
            each->affected = each->is_public = true;
        }
    }
    TN_VEC_RELEASE(&reached);
}

tn_rc tn_edit_trace(struct tn_edit *edit, struct tn_worker *worker, struct tn_host *host,
                    struct tn_err *err)
{
    do {
        TN_TRY(tn_edit_read(edit, worker, err));
        spread(edit);
    } while (add_users(edit));
    if (edit->files.len >= MAX_FILES)
        tn_host_warn(host, "the edit reaches far: only %zu files were searched for its users",
                     edit->files.len);
    follow_aliases(edit);
    adopt_strays(edit);
    return TN_OK;
}
