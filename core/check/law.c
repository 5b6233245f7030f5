#include "check/law.h"

#include "base/embed.h"
#include "base/path.h"
#include "config/config.h"
#include "target/words.h"

static const char *const GROUNDS[] = {"function", "method", "object", "use", "error"};

static void free_pattern(regex_t *pattern)
{
    if (pattern)
        regfree(pattern);
    free(pattern);
}

/* NULL, with the reason in `why`, if it is no pattern. `frame` has a %s for it. */
static regex_t *compile(const char *frame, const char *text, int flags, char why[128])
{
    regex_t *pattern = TN_NEW(regex_t);
    char *whole = tn_replace(frame, "%s", text);
    int code = regcomp(pattern, whole, REG_EXTENDED | flags);
    free(whole);
    if (code == 0)
        return pattern;
    regerror(code, pattern, why, 128);
    free(pattern);
    return NULL;
}

static const char SUBJECTS[] = "(^|\\.)(%s)$";

/* A list stands for any of its items. */
static tn_rc read_pattern(const struct tn_yaml *entry, const char *key, regex_t **out,
                          struct tn_err *err)
{
    struct tn_strvec parts = {0};
    tn_rc rc = tn_yaml_strings(entry, key, &parts, err);
    char *text = tn_strvec_join(&parts, "|");
    char why[128];
    bool names = tn_equal(key, "for");
    if (rc == TN_OK && parts.len &&
        !(*out = compile(names ? SUBJECTS : "%s", text, names ? 0 : REG_ICASE, why)))
        rc =
            tn_yaml_fail(tn_yaml_get(entry, key), err, "%s is no regular expression: %s", key, why);
    free(text);
    tn_strvec_release(&parts);
    return rc;
}

static tn_rc read_grounds(const struct tn_yaml *entry, unsigned *on, struct tn_err *err)
{
    struct tn_strvec words = {0};
    tn_rc rc = tn_yaml_strings(entry, "on", &words, err);
    *on = words.len ? 0 : TN_ON_FUNCTION | TN_ON_METHOD;
    for (size_t i = 0; rc == TN_OK && i < words.len; i++) {
        size_t ground = 0;
        while (ground < TN_COUNT(GROUNDS) && !tn_equal(words.items[i], GROUNDS[ground]))
            ground++;
        *on |= 1U << ground;
        if (ground == TN_COUNT(GROUNDS))
            rc = tn_yaml_fail(tn_yaml_get(entry, "on"), err,
                              "on is function, method, object, use or error, not \"%s\"",
                              words.items[i]);
    }
    tn_strvec_release(&words);
    return rc;
}

struct tn_law *tn_laws_add_take(struct tn_laws *laws, const char *name, const char *family,
                                cJSON *mechanics)
{
    struct tn_law *law = TN_NEW(struct tn_law);
    *law =
        (struct tn_law){laws->all.len, tn_strdup(name), tn_strdup(family), .mechanics = mechanics};
    TN_PUSH(&laws->all, law);
    return law;
}

static tn_rc check_form(const struct tn_yaml *entry, bool own, struct tn_err *err)
{
    static const char *const keys[] = {
        "name",     "about",       "for",           "expect",   "reference", "check",     "prepare",
        "claim",    "on",          "root",          "library",  "partners",  "errors",    "promise",
        "waiver",   "promised_by", "when",          "optional", "any_input", "each",      "all",
        "let",      "over",        "given",         "unless",   "doubt",     "tolerance", "nudge",
        "impure",   "chance",      "blames",        "input",    "shows",     "cause",     "raising",
        "built_in", "tested",      "spares_values", NULL};
    static const char *const maps[] = {"let", "over", "given", "unless", "doubt"};
    TN_TRY(tn_yaml_check_keys(entry, keys, err));
    for (size_t i = 0; i < TN_COUNT(maps); i++)
        if (tn_yaml_get(entry, maps[i]))
            TN_TRY(tn_yaml_expect(tn_yaml_get(entry, maps[i]), TN_YAML_MAP, err));
    const char *name = tn_yaml_str(entry, "name", "");
    if (!*name || strlen(name) > 60 || name[strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789-_")])
        return tn_yaml_fail(entry, err, "a law needs a name of small letters, digits and hyphens");
    int ways = !!tn_yaml_str(entry, "expect", NULL) + !!tn_yaml_str(entry, "reference", NULL) +
               !!tn_yaml_str(entry, "check", NULL);
    if (ways != 1 && (own || !tn_yaml_get(entry, "built_in")))
        return tn_yaml_fail(entry, err, "%s needs one of expect, reference and check", name);
    return TN_OK;
}

static tn_rc read_law(struct tn_laws *laws, const struct tn_yaml *entry, const char *family,
                      bool own, struct tn_err *err)
{
    TN_TRY(check_form(entry, own, err));
    const char *name = tn_yaml_str(entry, "name", "");
    const struct tn_law *first = tn_laws_find(laws, name);
    struct tn_law *law = tn_laws_add_take(laws, name, family, tn_yaml_to_json(entry));
    law->is_own = law->any_input = own;
    law->about = tn_strdup(tn_yaml_str(entry, "about", first ? first->about : name));
    law->root = tn_strdup(tn_yaml_str(entry, "root", first ? first->root : name));
    law->library = tn_strdup(tn_yaml_str(entry, "library", NULL));
    law->promised_by = tn_strdup(tn_yaml_str(entry, "promised_by", NULL));
    if (own) {
        tn_json_set_strf(law->mechanics, "place", "%s:%d", tn_path_name(entry->file), entry->line);
        if (!law->promised_by && !tn_yaml_get(entry, "promise"))
            law->promised_by = tn_strdup(tn_json_str(law->mechanics, "place", ""));
    }
    TN_TRY(read_grounds(entry, &law->on, err));
    TN_TRY(tn_yaml_bool(entry, "optional", &law->optional, err));
    TN_TRY(tn_yaml_bool(entry, "any_input", &law->any_input, err));
    TN_TRY(tn_yaml_strings(entry, "partners", &law->partners, err));
    TN_TRY(tn_yaml_strings(entry, "errors", &law->errors, err));
    TN_TRY(read_pattern(entry, "for", &law->subjects, err));
    TN_TRY(read_pattern(entry, "promise", &law->promise, err));
    return read_pattern(entry, "waiver", &law->waiver, err);
}

static tn_rc read_exemption(struct tn_laws *laws, const struct tn_yaml *entry, struct tn_err *err)
{
    static const char *const keys[] = {"law", "for", "reason", NULL};
    TN_TRY(tn_yaml_check_keys(entry, keys, err));
    const char *law = tn_yaml_str(entry, "law", NULL);
    if (!*tn_yaml_str(entry, "reason", ""))
        return tn_yaml_fail(entry, err, "say why the law is off, as `reason`");
    if (tn_yaml_get(entry, "law") && !tn_laws_find(laws, law)) {
        struct tn_suggestion near = {.typed = law ? law : ""};
        TN_EACH (struct tn_law *, each, &laws->all)
            tn_suggestion_offer(&near, (*each)->name);
        tn_yaml_fail(entry, err, "there is no law \"%s\"", near.typed);
        return near.best ? tn_err_hint(err, "did you mean %s?", near.best)
                         : tn_err_hint(err, "`tenon laws` lists them");
    }
    TN_PUSH(&laws->off, (struct tn_law_exemption){tn_strdup(law), NULL,
                                                  tn_strdup(tn_yaml_str(entry, "reason", ""))});
    return read_pattern(entry, "for", &laws->off.items[laws->off.len - 1].subjects, err);
}

tn_rc tn_laws_read(struct tn_laws *laws, const struct tn_yaml *file, bool own, struct tn_err *err)
{
    static const char *const keys[] = {"family", "helpers", "laws", "off", NULL};
    TN_TRY(tn_yaml_check_keys(file, keys, err));
    for (size_t i = 1; keys[i]; i++)
        if (tn_yaml_get(file, keys[i]))
            TN_TRY(tn_yaml_expect(tn_yaml_get(file, keys[i]), i == 1 ? TN_YAML_MAP : TN_YAML_LIST,
                                  err));
    TN_YAML_EACH (helper, tn_yaml_get(file, "helpers")) {
        TN_TRY(tn_yaml_expect(helper, TN_YAML_SCALAR, err));
        free(tn_map_put(&laws->helpers, helper->key, tn_trim(tn_strdup(helper->text))));
    }
    TN_YAML_EACH (entry, tn_yaml_get(file, "laws"))
        TN_TRY(read_law(laws, entry, tn_yaml_str(file, "family", "own"), own, err));
    TN_YAML_EACH (entry, tn_yaml_get(file, "off"))
        TN_TRY(read_exemption(laws, entry, err));
    return TN_OK;
}

tn_rc tn_laws_load(struct tn_laws *laws, const struct tn_config *config, struct tn_err *err)
{
    struct tn_strvec paths = {0};
    tn_rc rc = TN_OK;
    for (const struct tn_embedded *each = NULL;
         rc == TN_OK && (each = tn_embedded_next("data/laws/", each));) {
        struct tn_yaml *file = NULL;
        rc = tn_yaml_load_embedded(each->name, &file, err);
        rc = rc == TN_OK ? tn_laws_read(laws, file, false, err) : rc;
        tn_yaml_free(file);
    }
    if (config)
        tn_config_list(config, "check.laws", &paths);
    for (size_t i = 0; rc == TN_OK && i < paths.len; i++) {
        struct tn_yaml *file = NULL;
        char *path = tn_path_join(tn_config_project_root(config), paths.items[i]);
        rc = tn_yaml_load(path, &file, err);
        rc = rc == TN_OK ? tn_laws_read(laws, file, true, err) : rc;
        tn_yaml_free(file);
        free(path);
    }
    tn_strvec_release(&paths);
    return rc;
}

static void free_law(struct tn_law *law)
{
    free(law->name);
    free(law->family);
    free(law->about);
    free(law->id);
    free(law->example);
    free(law->topic);
    free(law->root);
    free(law->library);
    free(law->promised_by);
    free_pattern(law->subjects);
    free_pattern(law->promise);
    free_pattern(law->waiver);
    tn_strvec_release(&law->partners);
    tn_strvec_release(&law->errors);
    cJSON_Delete(law->mechanics);
    free(law);
}

void tn_laws_release(struct tn_laws *laws)
{
    tn_laws_truncate(laws, 0);
    TN_EACH (struct tn_law_exemption, exemption, &laws->off) {
        free(exemption->law);
        free(exemption->reason);
        free_pattern(exemption->subjects);
    }
    TN_VEC_RELEASE(&laws->all);
    TN_VEC_RELEASE(&laws->off);
    tn_map_release(&laws->helpers, free);
    free_pattern(laws->chosen);
    laws->chosen = NULL;
}

bool tn_law_is_chosen(const struct tn_laws *laws, const char *name, const char *family)
{
    return !laws->chosen || regexec(laws->chosen, name, 0, NULL, 0) == 0 ||
           regexec(laws->chosen, family, 0, NULL, 0) == 0;
}

tn_rc tn_laws_choose(struct tn_laws *laws, const char *pattern, struct tn_err *err)
{
    char why[128];
    if (!(laws->chosen = compile("%s", pattern, REG_NOSUB, why)))
        return tn_fail(err, TN_EINPUT, "--law takes a regular expression: %s", why);
    bool any = tn_law_is_chosen(laws, "model-example", "model");
    TN_EACH (struct tn_law *, law, &laws->all)
        any |= tn_law_is_chosen(laws, (*law)->name, (*law)->family);
    if (any)
        return TN_OK;
    tn_fail(err, TN_EINPUT, "no law or family matches '%s'", pattern);
    return tn_err_hint(err, "`tenon laws` lists them");
}

regex_t *tn_law_pattern(const char *text, bool names)
{
    char why[128];
    return compile(names ? SUBJECTS : "%s", text, names ? 0 : REG_ICASE, why);
}

void tn_laws_truncate(struct tn_laws *laws, size_t count)
{
    while (laws->all.len > count)
        free_law(laws->all.items[--laws->all.len]);
}

const struct tn_law *tn_laws_find(const struct tn_laws *laws, const char *name)
{
    TN_EACH (struct tn_law *const, law, &laws->all)
        if (tn_equal((*law)->name, name))
            return *law;
    return NULL;
}

bool tn_subjects_include(const regex_t *subjects, const char *api)
{
    return !subjects || regexec(subjects, api, 0, NULL, 0) == 0;
}

const char *tn_laws_exemption(const struct tn_laws *laws, const char *law, const char *api)
{
    char *owner = tn_strndup(api, strrchr(api, '.') ? (size_t)(strrchr(api, '.') - api) : 0);
    const char *reason = NULL;
    TN_EACH (const struct tn_law_exemption, off, &laws->off)
        if ((!off->law || tn_equal(off->law, law)) &&
            (tn_subjects_include(off->subjects, api) || tn_subjects_include(off->subjects, owner)))
            reason = off->reason;
    free(owner);
    return reason;
}
