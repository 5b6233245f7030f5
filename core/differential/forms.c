#include "differential/forms.h"

#include "base/text.h"
#include "differential/names.h"
#include "target/words.h"

enum { MAX_ORDER = 3 };

static const char *const form_keys[] = {
    "like",    "cause", "mode",  "about",   "define",     "run",      "against",  "in",
    "classes", "each",  "order", "repeats", "operations", "composed", "namesake", NULL};

static tn_rc read_scope(struct tn_call_form *form, const struct tn_yaml *node, struct tn_err *err)
{
    static const char *const names[] = {"none", "array", "free", "later", "continuous", "first"};
    for (size_t i = 0; node && i < TN_COUNT(names); i++) {
        if (tn_equal(node->text, names[i])) {
            form->each = (enum tn_form_scope)i;
            return TN_OK;
        }
    }
    return node ? tn_yaml_fail(node, err, "each is array, free, later, continuous or first")
                : TN_OK;
}

static tn_rc read_order(struct tn_call_form *form, const struct tn_yaml *node, struct tn_err *err)
{
    int64_t order = 0;
    if (!node)
        return TN_OK;
    if (!node->text || !tn_parse_int(node->text, &order) || order < 1 || order > MAX_ORDER)
        return tn_yaml_fail(node, err, "order is 1, 2 or 3");
    form->order = (int)order;
    form->each = TN_EACH_CONTINUOUS;
    return TN_OK;
}

/* A misspelt one would only make the form fit no call, and so pass for agreement. */
static tn_rc check_placeholders(const struct tn_yaml *node, struct tn_err *err)
{
    static const char known[] =
        "plain api name x waves spelled order parameters moved arguments first rest arrays others";
    tn_rc rc = TN_OK;
    for (const char *at = node && node->text ? strchr(node->text, '$') : NULL; at && rc == TN_OK;
         at = strchr(at, '$')) {
        at += 1 + (at[1] == '{');
        char *word = tn_strndup(at, strspn(at, TN_NAME_CHARACTERS));
        if (!*word || !tn_has_any_word(word, known)) {
            tn_yaml_fail(node, err, "$%s is no placeholder", word);
            rc = tn_err_hint(err, "those of a form are: %s", known);
        }
        free(word);
    }
    return rc;
}

static tn_rc read_form(struct tn_call_form *form, const struct tn_yaml *entry, struct tn_err *err)
{
    TN_TRY(tn_yaml_check_keys(entry, form_keys, err));
    TN_YAML_EACH (value, entry)
        TN_TRY(check_placeholders(value, err));
    if (tn_yaml_get(entry, "like"))
        TN_TRY(read_form(form, tn_yaml_get(entry, "like"), err));
    TN_TRY(read_order(form, tn_yaml_get(entry, "order"), err));
    TN_TRY(read_scope(form, tn_yaml_get(entry, "each"), err));
    form->cause = tn_yaml_str(entry, "cause", form->cause);
    form->mode = tn_yaml_str(entry, "mode", form->mode);
    form->about = tn_yaml_str(entry, "about", form->about);
    form->define = tn_yaml_str(entry, "define", form->define);
    form->run = tn_yaml_str(entry, "run", form->run);
    form->against = tn_yaml_str(entry, "against", form->against);
    form->classes = tn_yaml_str(entry, "classes", form->classes);
    form->compiles = tn_equal(form->mode, "compiled");
    if (tn_yaml_get(entry, "in")) {
        form->namespaces = tn_yaml_get(entry, "in");
        TN_TRY(tn_yaml_expect(form->namespaces, TN_YAML_LIST, err));
    }
    if (tn_yaml_get(entry, "operations"))
        form->operations = tn_yaml_get(entry, "operations");
    TN_TRY(tn_yaml_bool(entry, "composed", &form->composed, err));
    TN_TRY(tn_yaml_bool(entry, "namesake", &form->namesake, err));
    return tn_yaml_bool(entry, "repeats", &form->repeats, err);
}

static tn_rc expect_texts(const struct tn_yaml *map, struct tn_err *err)
{
    if (map)
        TN_TRY(tn_yaml_expect(map, TN_YAML_MAP, err));
    TN_YAML_EACH (item, map)
        TN_TRY(tn_yaml_expect(item, TN_YAML_SCALAR, err));
    return TN_OK;
}

static void put_form(struct tn_form_set *set, struct tn_call_form form)
{
    TN_EACH (struct tn_call_form, old, &set->all) {
        if (tn_equal(old->name, form.name)) {
            *old = form;
            return;
        }
    }
    TN_PUSH(&set->all, form);
}

tn_rc tn_form_set_read(struct tn_form_set *set, const struct tn_yaml *map, bool common,
                       struct tn_err *err)
{
    const struct tn_yaml *forms = tn_yaml_get(map, "forms");
    TN_TRY(expect_texts(tn_yaml_get(map, "helpers"), err));
    TN_TRY(expect_texts(tn_yaml_get(map, "links"), err));
    if (forms)
        TN_TRY(tn_yaml_expect(forms, TN_YAML_MAP, err));
    TN_YAML_EACH (helper, tn_yaml_get(map, "helpers"))
        TN_PUSH(&set->helpers, helper);
    if (tn_yaml_get(map, "links"))
        set->links = tn_yaml_get(map, "links");
    set->slope = tn_yaml_str(map, "slope", set->slope);
    set->along = tn_yaml_str(map, "along", set->along);
    set->wide = (struct tn_call_form){"wide",
                                      "wide",
                                      "eager",
                                      "in long double",
                                      .run = tn_yaml_str(map, "wide", set->wide.run),
                                      .against = "return $plain"};
    TN_YAML_EACH (entry, forms) {
        struct tn_call_form form = {
            entry->key,      entry->key, "form", entry->key, .against = "return $plain",
            .common = common};
        TN_TRY(read_form(&form, entry, err));
        if (!form.run)
            return tn_yaml_fail(entry, err, "the form %s needs `run`", entry->key);
        form.against = form.order ? set->slope : form.against;
        put_form(set, form);
    }
    return TN_OK;
}

struct tn_form_set tn_form_set_copy(const struct tn_form_set *set)
{
    struct tn_form_set copy = {
        .along = set->along, .slope = set->slope, .wide = set->wide, .links = set->links};
    TN_EACH (const struct tn_call_form, form, &set->all)
        TN_PUSH(&copy.all, *form);
    TN_EACH (const struct tn_yaml *const, helper, &set->helpers)
        TN_PUSH(&copy.helpers, *helper);
    return copy;
}

void tn_form_set_release(struct tn_form_set *set)
{
    TN_VEC_RELEASE(&set->all);
    TN_VEC_RELEASE(&set->helpers);
}

bool tn_form_set_has_own(const struct tn_form_set *set)
{
    TN_EACH (const struct tn_call_form, form, &set->all)
        if (!form->common)
            return true;
    return false;
}
