/* The ways to turn what a search comes upon into what a person would write. */
#include "cases/shrink/steps.h"

#include "cases/model/oddity.h"
#include "cases/model/sort.h"

#include <ctype.h>

static bool is_passed(const struct tn_step *step, const struct tn_node *value)
{
    TN_EACH (const struct tn_site, site, step->all)
        if (site->node->kind == value->kind && site->node->slot == step->site.node->slot &&
            tn_equal(site->node->text, value->text))
            return true;
    return false;
}

/* Where the same parameter has had the model already, another number or word. */
static struct tn_node *usual_value(const struct tn_step *step)
{
    const struct tn_node *node = step->site.node;
    const struct tn_node *model = node->slot->usual ? node->slot->usual->model : NULL;
    if (model && model->kind == TN_NODE_STRING && node->kind == TN_NODE_BOOL && *node->text == 'F')
        return tn_node_new(TN_NODE_STRING, "");
    bool is_word = model ? model->kind == TN_NODE_STRING : tn_equal(node->slot->name, "key");
    if (model && ((!is_word && !tn_node_is_number(model)) || !is_passed(step, model)))
        return tn_node_copy(model);
    return is_word ? tn_node_new(TN_NODE_STRING, tn_plain_word(step->site.statement))
                   : tn_node_int(2 + (int64_t)step->site.statement);
}

/* What was put under a key is still to be found under it. */
static void replace_everywhere(const struct tn_step *step, const struct tn_node *value)
{
    char *old = tn_node_text(step->site.node);
    struct tn_nodes same = {0};
    TN_EACH (const struct tn_site, site, step->all) {
        const struct tn_slot *slot = site->node->slot;
        if (!slot || !slot->parameter || !site->parent || !site->parent->callee ||
            !tn_equal(slot->name, step->site.node->slot->name))
            continue;
        char *text = tn_node_text(site->node);
        if (tn_equal(text, old))
            TN_PUSH(&same, site->node);
        free(text);
    }
    TN_EACH (struct tn_node *, node, &same)
        tn_node_become_take(*node, tn_node_copy(value));
    TN_VEC_RELEASE(&same);
    free(old);
}

/* The evidence speaks for a bool before all else. */
static bool is_flag(const struct tn_slot *slot)
{
    const struct tn_arm *best = NULL;
    TN_EACH (const struct tn_arm, arm, &slot->arms)
        best = !best || arm->prior > best->prior ? arm : best;
    return best && best->kind == TN_ARM_KIND && tn_equal(best->text, "bool");
}

bool tn_step_make_ordinary(const struct tn_step *step)
{
    struct tn_node *node = step->site.node;
    bool is_argument = step->site.parent && step->site.parent->callee && node->slot;
    const struct tn_statement *made =
        node->kind == TN_NODE_NAME ? tn_case_binding(step->test, step->site.statement, node->text)
                                   : NULL;
    bool is_plain_result = made && made->value->callee && made->type && made->type->plain;
    if (is_argument && node->slot->parameter &&
        (tn_is_needlessly_exotic(node) || is_plain_result ||
         (tn_argument_standing(step->test, node) != TN_SORT_USUAL && node->slot->usual->model))) {
        struct tn_node *value = usual_value(step);
        replace_everywhere(step, value);
        tn_node_free(value);
        return true;
    }
    if (is_argument && (tn_node_is_number(node) || node->kind == TN_NODE_STRING) &&
        is_flag(node->slot)) {
        bool is_set = node->kind == TN_NODE_STRING ? *node->text : strtod(node->text, NULL) != 0;
        tn_node_become_take(node, tn_node_new(TN_NODE_BOOL, is_set ? "True" : "False"));
        return true;
    }
    if (tn_is_empty_range(node) && tn_equal(node->children.items[0]->text, "list")) {
        tn_node_become_take(node, tn_node_new(TN_NODE_LIST, NULL));
        return true;
    }
    if (tn_gives_a_stand_in(node)) {
        tn_node_become_take(node->children.items[0], tn_node_new(TN_NODE_STRING, tn_plain_word(0)));
        return true;
    }
    bool changed = false;
    TN_EACH (struct tn_node *, item, &node->children)
        if (tn_is_bool_for_number(node, *item)) {
            tn_node_become_take(*item, tn_node_int(tn_equal((*item)->text, "True")));
            changed = true;
        }
    return changed;
}

bool tn_step_take_authors_text(const struct tn_step *step, size_t index)
{
    struct tn_node *node = step->site.node;
    struct tn_node *chosen = NULL;
    bool is_mixed = node->kind == TN_NODE_STRING && node->slot && strlen(node->text) > 2 &&
                    !tn_is_identifier(node->text);
    for (size_t i = 0; is_mixed && i < node->slot->arms.len; i++) {
        const struct tn_arm *arm = &node->slot->arms.items[i];
        struct tn_node *value = arm->kind == TN_ARM_CONSTANT ? tn_node_literal(arm->text) : NULL;
        bool is_text = value && value->kind == TN_NODE_STRING;
        is_mixed = !is_text || !tn_equal(value->text, node->text);
        if (is_text && strlen(value->text) > 2 && index-- == 0)
            chosen = value;
        else
            tn_node_free(value);
    }
    bool takes = is_mixed && chosen;
    if (takes)
        tn_set_string(&node->text, chosen->text);
    tn_node_free(chosen);
    return takes;
}

/* A word, a run of white space, or one sign. */
static size_t piece_length(const char *text)
{
    size_t len = 0;
    while (isalnum((unsigned char)text[len]) || (unsigned char)text[len] >= 0x80)
        len++;
    len = len ? len : strspn(text, " \t\n");
    return len ? len : *text != '\0';
}

bool tn_step_ungarble(const struct tn_step *step, size_t piece)
{
    struct tn_node *node = step->site.node;
    if (!tn_is_garbled(node))
        return false;
    /* The signs are what garbles it, so they go first. */
    for (int words = 0; words < 2; words++)
        for (char *at = node->text; *at; at += piece_length(at)) {
            bool is_sign = strchr("()[]{}", *at) || memchr(at, '\n', piece_length(at));
            if (is_sign == words || piece-- > 0)
                continue;
            memmove(at, at + piece_length(at), strlen(at + piece_length(at)) + 1);
            return true;
        }
    return false;
}
