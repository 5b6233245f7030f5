#include "write/check.h"

#include "target/words.h"

struct tn_check *tn_checks_add(struct tn_checks *checks, const char *left, const char *relation,
                               const char *right)
{
    TN_PUSH(checks, (struct tn_check){tn_strdup(left), tn_strdup(relation), tn_strdup(right)});
    return &checks->items[checks->len - 1];
}

void tn_checks_add_copy(struct tn_checks *checks, const struct tn_check *check)
{
    struct tn_check *copy = tn_checks_add(checks, check->left, check->relation, check->right);
    copy->tolerance = tn_strdup(check->tolerance);
    copy->form = tn_strdup(check->form);
    copy->given = tn_strdup(check->given);
    copy->specified_by = check->specified_by;
    copy->law = check->law;
}

void tn_checks_remove(struct tn_checks *checks, size_t index)
{
    free(checks->items[index].left);
    free(checks->items[index].relation);
    free(checks->items[index].right);
    free(checks->items[index].tolerance);
    free(checks->items[index].form);
    free(checks->items[index].given);
    TN_REMOVE(checks, index);
}

void tn_checks_release(struct tn_checks *checks)
{
    while (checks->len)
        tn_checks_remove(checks, checks->len - 1);
    TN_VEC_RELEASE(checks);
}

bool tn_checks_have(const struct tn_checks *checks, const struct tn_check *check)
{
    TN_EACH (const struct tn_check, each, checks)
        if (tn_equal(each->left, check->left) && tn_equal(each->relation, check->relation) &&
            tn_equal(each->right, check->right) && tn_equal(each->form, check->form))
            return true;
    return false;
}

bool tn_checks_mention(const struct tn_checks *checks, const char *name)
{
    TN_EACH (const struct tn_check, check, checks)
        if (tn_find_word(check->left, name) || tn_find_word(check->right, name))
            return true;
    return false;
}

bool tn_check_is_about_type(const struct tn_check *check)
{
    return tn_has_any_word(check->relation, "type isinstance callable");
}

void tn_check_put(struct tn_buf *out, const struct tn_check *check, const char *right)
{
    static const char *const forms[][2] = {
        {"statement", "%s"},
        {"true", "assert %s"},
        {"is", "assert %s is %s"},
        {"in", "assert %s in %s"},
        {"==", "assert %s == %s"},
        {"close", "assert %s == pytest.approx(%s, %s)"},
        {"isinstance", "assert isinstance(%s, %s)"},
        {"callable", "assert callable(%s)"},
        {"type", "assert type(%s).__name__ == \"%s\""},
    };
    for (const char *at = check->form; at && *at;) {
        const char *const fields[][2] = {
            {"$self", check->left},
            {"$expected", right ? right : check->right},
            {tn_is_empty(check->tolerance) ? ", $tolerance" : "$tolerance",
             check->tolerance ? check->tolerance : ""}};
        size_t i = 0;
        while (i < TN_COUNT(fields) && !tn_starts_with(at, fields[i][0]))
            i++;
        if (i < TN_COUNT(fields))
            tn_buf_puts(out, fields[i][1]);
        else
            tn_buf_putc(out, *at);
        at += i < TN_COUNT(fields) ? strlen(fields[i][0]) : 1;
    }
    for (size_t i = 0; !check->form && i < TN_COUNT(forms); i++)
        if (tn_equal(check->relation, forms[i][0]))
            tn_buf_printf(out, forms[i][1], check->left, right ? right : check->right,
                          check->tolerance);
}
