#include "cases/run/state.h"

#include "cases/generate/stock.h"
#include "cases/model/sort.h"

#include <ctype.h>

enum { MAX_DEPTH = 3, DOC_HEAD = 90 };

/* How far each kind of evidence is trusted. */
#define BY_ANNOTATION 12.0
#define BY_CONSTANT 8.0
#define BY_CHECK 5.0
#define BY_DEFAULT 6.0
#define BY_NAME 6.0
#define BY_DOC 6.0
#define BY_USE 3.0
#define BY_NOTHING 0.08

static void add_annotation(struct tn_search *search, struct tn_slot *slot, const char *text,
                           double prior, int depth);
static void add_evidence(struct tn_search *search, struct tn_slot *slot, const char *doc,
                         int depth);

static struct tn_slot *new_slot(struct tn_search *search, const char *key, const char *name)
{
    struct tn_slot *slot = TN_NEW(struct tn_slot);
    char *unique = key ? tn_strdup(key) : tn_format("#%zu", search->stock->slots.len);
    slot->name = tn_strdup(name);
    tn_map_put(&search->stock->slots, unique, slot);
    free(unique);
    return slot;
}

void tn_slot_free(void *value)
{
    struct tn_slot *slot = value;
    TN_EACH (struct tn_arm, arm, &slot->arms)
        free(arm->text);
    TN_VEC_RELEASE(&slot->arms);
    tn_map_release(&slot->sorts, tn_sort_record_free);
    tn_clause_release(&slot->limits);
    free(slot->name);
    free(slot);
}

struct tn_arm *tn_slot_add(struct tn_slot *slot, enum tn_arm_kind kind, const char *text,
                           double prior)
{
    TN_EACH (struct tn_arm, arm, &slot->arms)
        if (arm->kind == kind && text && tn_equal(arm->text, text)) {
            arm->prior += prior;
            return arm;
        }
    TN_PUSH(&slot->arms, (struct tn_arm){kind, tn_strdup(text), .prior = prior});
    return &slot->arms.items[slot->arms.len - 1];
}

static double total_prior(const struct tn_slot *slot)
{
    double total = 0;
    TN_EACH (struct tn_arm, arm, &slot->arms)
        total += arm->prior;
    return total;
}

/* A slot for what `whole` holds. It goes by the annotation if there is one, else by use. */
static struct tn_slot *part_of(struct tn_search *search, const struct tn_slot *whole,
                               const char *annotation, const char *doc, int depth)
{
    struct tn_slot *part = new_slot(search, NULL, whole->name);
    size_t len = strlen(part->name);
    if (tn_ends_with(part->name, "_list"))
        part->name[len - 5] = '\0';
    else if (len > 2 && part->name[len - 1] == 's')
        part->name[len - 1] = '\0';
    part->callable = whole->callable;
    part->usage = whole->usage ? whole->usage->item : NULL;
    part->limits.rank = whole->limits.rank;
    part->limits.range = whole->limits.range;
    TN_EACH (char *, dtype, &whole->limits.dtypes)
        tn_strvec_push(&part->limits.dtypes, *dtype);
    if (annotation)
        add_annotation(search, part, annotation, BY_ANNOTATION, depth + 1);
    add_evidence(search, part, doc, depth + 1);
    return part;
}

static void add_container(struct tn_search *search, struct tn_slot *slot, enum tn_arm_kind kind,
                          const struct tn_strvec *items, const char *doc, double prior, int depth)
{
    struct tn_slot *parts[8] = {0};
    if (depth >= MAX_DEPTH)
        return;
    TN_EACH (struct tn_arm, arm, &slot->arms)
        if (arm->kind == kind && !arm->text && !items->len) {
            arm->prior += prior;
            return;
        }
    size_t count = kind == TN_ARM_DICT    ? 2
                   : kind == TN_ARM_TUPLE ? TN_MIN(items->len, TN_COUNT(parts))
                                          : 1;
    for (size_t i = 0; i < count; i++)
        parts[i] = kind == TN_ARM_DICT && i == 0 && !items->len
                       ? tn_slot_named(search, "key")
                       : part_of(search, slot, i < items->len ? items->items[i] : NULL, doc, depth);
    memcpy(tn_slot_add(slot, kind, NULL, prior)->parts, parts, sizeof parts);
}

static void add_function(struct tn_search *search, struct tn_slot *slot, int arity,
                         const char *returns, double prior, int depth)
{
    static const char *const parameters[] = {"", " x", " x, y", " x, y, z"};
    char *kind = tn_format(arity >= 0 && arity <= 2 ? "function%d" : "function", arity);
    tn_slot_add(slot, TN_ARM_KIND, kind, prior * 0.7);
    free(kind);
    if (depth >= MAX_DEPTH)
        return;
    struct tn_slot *result =
        part_of(search, &(struct tn_slot){.name = "value"}, returns, "", depth);
    const char *head = arity >= 0 && arity <= 3 ? parameters[arity] : " *args, **kwargs";
    tn_slot_add(slot, TN_ARM_FUNCTION, head, prior * 0.3)->parts[0] = result;
}

static bool is_known_class(const struct tn_search *search, const char *name)
{
    TN_EACH (struct tn_callable *, callable, &search->facts->callables)
        if (tn_strvec_has(&(*callable)->bases, name))
            return true;
    return false;
}

static bool is_made(const struct tn_search *search, const char *name)
{
    TN_EACH (struct tn_producer *, producer, &search->recipes.all)
        if (tn_type_is((*producer)->type, name))
            return true;
    TN_EACH (struct tn_callable *, callable, &search->facts->foreign)
        if (tn_strvec_has(&(*callable)->bases, name))
            return true;
    return false;
}

/* False if nothing is known by that name. */
static bool add_named_type(struct tn_search *search, struct tn_slot *slot, const char *name,
                           double prior)
{
    bool found = false;
    for (size_t i = 0; i < search->recipes.kinds.len; i++) {
        const struct tn_kind *kind = search->recipes.kinds.entries[i].value;
        if (tn_strvec_has(&kind->types, name)) {
            tn_slot_add(slot, TN_ARM_KIND, kind->name, prior * kind->weight);
            found = true;
        }
    }
    bool capital = isupper((unsigned char)name[name[0] == '_']);
    if ((capital || !found) &&
        (is_known_class(search, name) || (!found && is_made(search, name)))) {
        tn_slot_add(slot, TN_ARM_INSTANCE, name, prior);
        found = true;
    }
    return found;
}

/* The containers that a test writes as a call around a list or a dict. */
static void add_converted(struct tn_search *search, struct tn_slot *slot, const char *name,
                          const struct tn_strvec *items, double prior, int depth)
{
    static const struct {
        const char *names;
        enum tn_arm_kind kind;
        const char *form;
    } converted[] = {
        {"Iterator", TN_ARM_LIST, "iter(" TN_MARK ")"},
        {"Generator", TN_ARM_LIST, "yielding(" TN_MARK ")"},
        {"frozenset FrozenSet", TN_ARM_LIST, "frozenset(" TN_MARK ")"},
        {"deque Deque", TN_ARM_LIST, "collections.deque(" TN_MARK ")"},
        {"Counter", TN_ARM_LIST, "collections.Counter(" TN_MARK ")"},
        {"OrderedDict", TN_ARM_DICT, "collections.OrderedDict(" TN_MARK ")"},
        {"defaultdict DefaultDict", TN_ARM_DICT, "collections.defaultdict(None, " TN_MARK ")"},
    };
    for (size_t i = 0; i < TN_COUNT(converted); i++) {
        size_t before = slot->arms.len;
        if (!tn_find_word(converted[i].names, name))
            continue;
        add_container(search, slot, converted[i].kind, items, "", prior, depth);
        if (slot->arms.len > before)
            slot->arms.items[before].text = tn_strdup(converted[i].form);
    }
}

static void add_generic(struct tn_search *search, struct tn_slot *slot, const char *name,
                        struct tn_strvec *items, double prior, int depth)
{
    if (tn_has_any_word(name, "Optional Union Annotated Final")) {
        TN_EACH (char *, item, items)
            add_annotation(search, slot, *item, prior, depth);
        if (tn_equal(name, "Optional"))
            tn_slot_add(slot, TN_ARM_CONSTANT, "None", prior / 8);
    } else if (tn_has_any_word(name, "None NoneType")) {
        tn_slot_add(slot, TN_ARM_CONSTANT, "None", prior / 8);
    } else if (tn_has_any_word(name, "Literal Type type") && items->len) {
        TN_EACH (char *, item, items)
            tn_slot_add(slot, TN_ARM_CONSTANT, *item, prior / (double)items->len);
        if (name[0] != 'L')
            add_named_type(search, slot, "type", prior);
    } else if (tn_has_any_word(name, "List list Sequence Iterable Collection MutableSequence "
                                     "Sized Container Reversible")) {
        add_container(search, slot, TN_ARM_LIST, items, "", prior, depth);
    } else if (tn_has_any_word(name, "Tuple tuple")) {
        bool open = !items->len || tn_equal(items->items[items->len - 1], "...");
        add_container(search, slot, open ? TN_ARM_SEQUENCE : TN_ARM_TUPLE, items, "", prior, depth);
    } else if (tn_has_any_word(name, "Set set MutableSet AbstractSet")) {
        add_container(search, slot, TN_ARM_SET, items, "", prior, depth);
    } else if (tn_has_any_word(name, "Dict dict Mapping MutableMapping")) {
        add_container(search, slot, TN_ARM_DICT, items, "", prior, depth);
    } else if (tn_equal(name, "Callable")) {
        struct tn_strvec given = {0};
        bool listed = items->len == 2 && items->items[0][0] == '[';
        if (listed)
            tn_split_items(items->items[0], &given);
        add_function(search, slot,
                     listed        ? (int)given.len
                     : slot->usage ? slot->usage->arity
                                   : -1,
                     items->len == 2 ? items->items[1] : NULL, prior, depth);
        tn_strvec_release(&given);
    } else if (tn_equal(name, "ArrayLike")) {
        add_named_type(search, slot, name, prior);
        add_annotation(search, slot, "list[float] | float", prior / 4, depth);
    } else {
        add_converted(search, slot, name, items, prior, depth);
        add_named_type(search, slot, name, prior);
    }
}

static void add_annotation(struct tn_search *search, struct tn_slot *slot, const char *text,
                           double prior, int depth)
{
    struct tn_strvec options = {0};
    tn_split_code(text, '|', &options);
    TN_EACH (char *, option, &options) {
        struct tn_strvec items = {0};
        char *open = strchr(*option, '[');
        if (open) {
            tn_split_items(open, &items);
            *open = '\0';
        }
        const char *dot = strrchr(*option, '.');
        if (**option)
            add_generic(search, slot, dot ? dot + 1 : *option, &items, prior, depth);
        tn_strvec_release(&items);
    }
    tn_strvec_release(&options);
}

struct tn_slot *tn_slot_typed(struct tn_search *search, const struct tn_slot *like,
                              const char *annotation)
{
    char *key =
        tn_format("%zu %s: %s", like->callable ? like->callable->index : 0, like->name, annotation);
    struct tn_slot *slot = tn_map_get(&search->stock->slots, key);
    if (!slot) {
        slot = new_slot(search, key, like->name);
        slot->callable = like->callable;
        slot->usage = like->usage;
        add_annotation(search, slot, annotation, BY_ANNOTATION, 0);
    }
    free(key);
    return slot;
}

/* "A list of `Tensor` objects or None": the first types that it names count most. */
static void add_documented(struct tn_search *search, struct tn_slot *slot, const char *doc,
                           int depth)
{
    static const struct tn_strvec unknown;
    double prior = BY_DOC;
    struct tn_span word;
    for (const char *at = doc; tn_next_word(&at, &word) && at - doc < DOC_HEAD;) {
        char *name = tn_strndup(word.data, word.len);
        bool found = true;
        if (tn_has_any_word(name, "list List sequence Sequence iterable Iterable lists"))
            add_container(search, slot, TN_ARM_LIST, &unknown, at, prior * 1.5, depth);
        else if (tn_has_any_word(name, "tuple Tuple pair"))
            add_container(search, slot, TN_ARM_SEQUENCE, &unknown, at, prior, depth);
        else if (tn_has_any_word(name, "dict Dict dictionary Dictionary mapping"))
            add_container(search, slot, TN_ARM_DICT, &unknown, at, prior, depth);
        else if (tn_has_any_word(name, "callable Callable function"))
            add_function(search, slot, slot->usage ? slot->usage->arity : -1, NULL, prior, depth);
        else
            found = add_named_type(search, slot, name, prior);
        prior *= found ? 0.4 : 1;
        free(name);
    }
}

static void add_by_name(struct tn_search *search, struct tn_slot *slot, const char *name,
                        double prior)
{
    for (size_t i = 0; i < search->recipes.kinds.len; i++) {
        const struct tn_kind *kind = search->recipes.kinds.entries[i].value;
        if (tn_kind_suits_name(kind, name))
            tn_slot_add(slot, TN_ARM_KIND, kind->name, prior * kind->weight);
    }
    char *joined = tn_replace(name, "_", "");
    TN_EACH (struct tn_callable *, callable, &search->facts->callables) {
        const char *leaf = tn_callable_leaf(*callable);
        size_t extra = strlen(leaf) - TN_MIN(strlen(leaf), strlen(joined));
        if ((*callable)->kind == TN_CALLABLE_CLASS && tn_equal_fold(leaf + extra, joined) &&
            (isupper((unsigned char)leaf[extra]) || !extra) && strlen(joined) > 2)
            tn_slot_add(slot, TN_ARM_INSTANCE, leaf, extra ? prior / 4 : prior);
    }
    free(joined);
}

static size_t shared(const struct tn_strvec *wanted, const struct tn_strvec *members)
{
    size_t count = 0;
    TN_EACH (char *, name, wanted)
        count += tn_strvec_has(members, *name);
    return count;
}

/* Duck typing: whatever has the most of the attributes that the code reads. */
static void add_by_attributes(struct tn_search *search, struct tn_slot *slot, double prior)
{
    const struct tn_strvec *wanted = &slot->usage->attributes;
    size_t most = 1, known = search->facts->callables.len + search->facts->foreign.len;
    size_t count = 0;
    TN_EACH (struct tn_producer *, producer, &search->recipes.all)
        most = TN_MAX(most, shared(wanted, &(*producer)->members));
    for (size_t i = 0; i < known; i++)
        most = TN_MAX(most, shared(wanted, &tn_facts_at(search->facts, i)->members));
    TN_EACH (struct tn_producer *, producer, &search->recipes.all)
        count += shared(wanted, &(*producer)->members) == most;
    for (size_t i = 0; i < known; i++)
        count += shared(wanted, &tn_facts_at(search->facts, i)->members) == most;
    TN_EACH (struct tn_producer *, producer, &search->recipes.all)
        if (shared(wanted, &(*producer)->members) == most)
            tn_slot_add(slot, TN_ARM_PRODUCER, NULL, prior / (double)count)->producer = *producer;
    for (size_t i = 0; i < known; i++)
        if (shared(wanted, &tn_facts_at(search->facts, i)->members) == most)
            tn_slot_add(slot, TN_ARM_INSTANCE, tn_callable_leaf(tn_facts_at(search->facts, i)),
                        prior / (double)count);
    if (tn_has_any_word(wanted->items[0], "items keys values get update setdefault"))
        add_annotation(search, slot, "dict", prior, MAX_DEPTH - 2);
    else if (tn_has_any_word(wanted->items[0], "append extend sort pop insert"))
        add_annotation(search, slot, "list", prior, MAX_DEPTH - 2);
    else if (!count || most < wanted->len)
        tn_slot_add(slot, TN_ARM_NAMESPACE, NULL, count ? prior / 20 : prior / 2);
}

static void add_by_use(struct tn_search *search, struct tn_slot *slot, double doubt, int depth)
{
    static const struct tn_strvec unknown;
    const struct tn_parameter_usage *usage = slot->usage;
    TN_EACH (char *, type, &usage->types)
        add_annotation(search, slot, *type, BY_CHECK / (1 + (double)usage->types.len / 3), depth);
    TN_EACH (char *, constant, &usage->constants)
        tn_slot_add(slot, TN_ARM_CONSTANT, *constant,
                    BY_CONSTANT / (3 + (double)usage->constants.len));
    TN_EACH (char *, alias, &usage->aliases)
        add_by_name(search, slot, *alias, doubt * BY_USE / (double)usage->aliases.len);
    if (usage->attributes.len)
        add_by_attributes(search, slot, doubt * BY_CHECK);
    if (usage->flags & TN_USE_CALLED)
        add_function(search, slot, usage->arity, NULL, doubt * BY_CONSTANT, depth);
    bool keyed = usage->keys.len && strchr("'\"", usage->keys.items[0][0]);
    if (keyed || usage->flags & TN_USE_INDEXED)
        add_container(search, slot, TN_ARM_DICT, &unknown, "", doubt * (keyed ? BY_CHECK : 0.5),
                      depth);
    if (usage->flags & (TN_USE_ITERATED | TN_USE_INDEXED)) {
        add_container(search, slot, TN_ARM_LIST, &unknown, "", doubt * BY_USE, depth);
        tn_slot_add(slot, TN_ARM_KIND, "str", doubt * 0.3);
    }
    if (usage->flags & TN_USE_ARITHMETIC) {
        tn_slot_add(slot, TN_ARM_KIND, "int", doubt * BY_USE);
        tn_slot_add(slot, TN_ARM_KIND, "float", doubt * BY_USE / 2);
    }
    if (usage->flags & TN_USE_TESTED)
        tn_slot_add(slot, TN_ARM_KIND, "bool",
                    doubt * (usage->flags == TN_USE_TESTED ? BY_USE : 0.2));
    if (usage->flags & TN_USE_ENTERED)
        tn_slot_add(slot, TN_ARM_KIND, "context", BY_USE);
    if (usage->flags & (TN_USE_NONE | TN_USE_TESTED))
        tn_slot_add(slot, TN_ARM_CONSTANT, "None", usage->flags & TN_USE_NONE ? 0.7 : 0.2);
}

static void add_evidence(struct tn_search *search, struct tn_slot *slot, const char *doc, int depth)
{
    static const char *const basic[] = {"int", "str", "float", "bool", "any", "instance"};
    static const struct tn_strvec unknown;
    /* What is declared leaves little room for guesses. */
    double doubt = total_prior(slot) >= BY_DEFAULT ? 0.3 : 1;
    add_documented(search, slot, doc, depth);
    add_by_name(search, slot, slot->name, doubt * BY_NAME);
    if (slot->usage)
        add_by_use(search, slot, doubt, depth);
    double known = total_prior(slot);
    double guess = known < 2 ? 0.6 : BY_NOTHING * doubt;
    for (size_t i = 0; i < TN_COUNT(basic); i++)
        tn_slot_add(slot, TN_ARM_KIND, basic[i], i < 2 ? 2 * guess : guess);
    if (search->recipes.array)
        tn_slot_add(slot, TN_ARM_KIND, search->recipes.array->name, 5 * guess);
    if (depth == 0)
        add_container(search, slot, TN_ARM_LIST, &unknown, "", 2 * guess, MAX_DEPTH - 1);
    tn_slot_add(slot, TN_ARM_DONATED, NULL, 0.5 + known / 6);
    tn_slot_add(slot, TN_ARM_VARIABLE, NULL, 2 * guess);
}

static void add_domain(struct tn_search *search, struct tn_slot *slot)
{
    TN_EACH (struct tn_domain_part, part, &slot->parameter->domain)
        tn_clause_adopt(&slot->limits, &part->limits);
    TN_EACH (struct tn_domain_part, part, &slot->parameter->domain) {
        const struct tn_clause *limits = &part->limits;
        double prior = part->firm ? BY_ANNOTATION : BY_DEFAULT;
        TN_EACH (char *, type, &limits->types)
            add_annotation(search, slot, *type, prior, 0);
        TN_EACH (char *, choice, &limits->choices)
            tn_slot_add(slot, TN_ARM_CONSTANT, *choice, 20.0 / (double)limits->choices.len);
        if (limits->shapes.len)
            tn_slot_add(slot, TN_ARM_KIND, "array", prior);
        if (limits->length.given && !slot->limits.types.len)
            add_annotation(search, slot, "list", prior, 0);
    }
}

struct tn_slot *tn_slot_of(struct tn_search *search, const struct tn_callable *callable,
                           const struct tn_parameter *parameter)
{
    char *key = tn_format("%zu %s", callable->index, parameter->name);
    struct tn_slot *slot = tn_map_get(&search->stock->slots, key);
    if (!slot) {
        bool rest = parameter->kind == TN_PARAMETER_REST;
        slot = new_slot(search, key, parameter->name);
        slot->callable = callable;
        slot->parameter = parameter;
        slot->usage = rest ? parameter->usage.item : &parameter->usage;
        add_domain(search, slot);
        if (parameter->fallback && !tn_equal(parameter->fallback, "None"))
            tn_slot_add(slot, TN_ARM_CONSTANT, parameter->fallback, 0.3);
        /* The other side of an operator is most often of the same class. */
        if (callable->owner && tn_has_any_word(parameter->name, "other rhs"))
            tn_slot_add(slot, TN_ARM_INSTANCE, tn_callable_leaf(callable->owner), BY_NAME);
        add_evidence(search, slot, parameter->doc, 0);
    }
    free(key);
    return slot;
}

struct tn_slot *tn_slot_named(struct tn_search *search, const char *name)
{
    char *key = tn_format("?%s", name);
    struct tn_slot *slot = tn_map_get(&search->stock->slots, key);
    if (!slot) {
        slot = new_slot(search, key, name);
        add_evidence(search, slot, "", 0);
    }
    free(key);
    return slot;
}

struct tn_slot *tn_slot_of_kind(struct tn_search *search, const char *kind)
{
    char *key = tn_format("$%s", kind);
    struct tn_slot *slot = tn_map_get(&search->stock->slots, key);
    if (!slot) {
        slot = new_slot(search, key, kind);
        tn_slot_add(slot, TN_ARM_KIND, kind, 1);
    }
    free(key);
    return slot;
}

static double weight_of(const struct tn_arm *arm)
{
    return (arm->prior + TN_MIN(arm->wins, 10) / 40) * (arm->wins + 1) / (arm->tries + 3);
}

size_t tn_slot_choose(struct tn_search *search, const struct tn_slot *slot)
{
    double total = 0;
    TN_EACH (struct tn_arm, arm, &slot->arms)
        total += weight_of(arm);
    /* Now and then the evidence alone decides: a value that is refused may be what a guard wants.
     */
    bool unlearned = TN_CHANCE(search, 0.2);
    double left = tn_rng_unit(&search->rng) * (unlearned ? total_prior(slot) : total);
    for (size_t i = 0; i + 1 < slot->arms.len; i++) {
        left -= unlearned ? slot->arms.items[i].prior : weight_of(&slot->arms.items[i]);
        if (left < 0)
            return i;
    }
    return slot->arms.len - 1;
}

bool tn_slot_named_in(const struct tn_slot *slot, const char *text)
{
    char *hidden = tn_format("_%s", slot->name);
    bool found = tn_find_word(text, slot->name) || tn_find_word(text, hidden);
    free(hidden);
    for (size_t i = 0; !found && slot->usage && i < slot->usage->aliases.len; i++)
        found = tn_find_word(text, slot->usage->aliases.items[i]) != NULL;
    return found;
}
