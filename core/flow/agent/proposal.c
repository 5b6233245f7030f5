#include "flow/agent/proposal.h"

#include "base/text.h"
#include "exec/sandbox/mask.h"

enum { READ_SECONDS = 120, MAX_FRAGMENTS = 300 };

static const char *const KIND_NAMES[] = {"import", "guess", "definition", "statement",
                                         "class",  "test",  "broken"};

static bool lists(const struct tn_fragment *fragment, const char *key, const char *name)
{
    TN_JSON_EACH (item, tn_json_get(fragment->facts, key))
        if (tn_equal(cJSON_GetStringValue(item), name))
            return true;
    return false;
}

static bool is_import(const struct tn_fragment *fragment)
{
    return fragment->kind == TN_FRAGMENT_IMPORT || fragment->kind == TN_FRAGMENT_GUESS;
}

static bool target_defines(const struct tn_subject *subject, const char *name)
{
    TN_EACH (const struct tn_function, function, &tn_subject_map(subject)->functions) {
        const char *rest = tn_after_prefix(function->name, name);
        if (rest && (!*rest || *rest == '.'))
            return true;
    }
    return false;
}

static void add_fragment(struct tn_proposal *proposal, const struct tn_subject *subject,
                         const cJSON *facts, int generation)
{
    struct tn_fragment fragment = {.kind = TN_FRAGMENT_BROKEN, .generation = generation};
    for (size_t i = 0; i < TN_COUNT(KIND_NAMES); i++)
        if (tn_equal(KIND_NAMES[i], tn_json_str(facts, "kind", NULL)))
            fragment.kind = (enum tn_fragment_kind)i;
    const char *name = tn_json_str(facts, "name", "");
    const char *parent = tn_json_str(facts, "parent", "");
    bool is_fixture = strstr(tn_json_str(facts, "text", ""), "fixture") != NULL;
    if (fragment.kind == TN_FRAGMENT_DEFINITION && !is_fixture && target_defines(subject, name))
        return;
    /* The header has the right import already. */
    if (is_import(&fragment) && tn_strvec_has(&proposal->reaching, name) &&
        !tn_json_bool(facts, "reaching", false))
        return;
    fragment.id = *parent ? tn_format("%s::%s", parent, name) : tn_strdup(name);
    fragment.text = tn_strdup(tn_json_str(facts, "text", ""));
    fragment.error = tn_strdup(tn_json_str(facts, "error", NULL));
    if (strstr(fragment.text, TN_MASK_TEXT))
        tn_set_string(&fragment.error, "it holds a value of the user's environment. Set the "
                                       "variable to a value of your own, with monkeypatch.setenv");
    fragment.facts = cJSON_Duplicate(facts, true);
    struct tn_fragment *earlier =
        fragment.kind == TN_FRAGMENT_TEST ? tn_proposal_test(proposal, fragment.id) : NULL;
    if (earlier) /* as in Python, the later one wins */
        tn_proposal_remove(proposal, earlier);
    TN_PUSH(&proposal->fragments, fragment);
}

tn_rc tn_proposal_read(struct tn_subject *subject, const char *header, const char *code,
                       int generation, struct tn_proposal *out, struct tn_err *err)
{
    cJSON *request = tn_subject_request(subject, "replies.split");
    tn_json_set_str(request, "header", header ? header : "");
    tn_json_set_str(request, "code", code);
    struct tn_outcome outcome;
    struct tn_call call = {request, .timeout = READ_SECONDS};
    tn_rc rc = tn_worker_call_forked(tn_subject_worker(subject), &call, &outcome, err);
    const cJSON *fragments = tn_json_get(outcome.result, "fragments");
    if (rc == TN_OK && outcome.end != TN_END_RETURNED)
        rc = tn_fail(err, TN_EINPUT, "reading the code and its imports failed: %s", outcome.what);
    else if (rc == TN_OK && cJSON_GetArraySize(fragments) > MAX_FRAGMENTS)
        rc = tn_fail(err, TN_EINPUT, "the code has more than %d statements", MAX_FRAGMENTS);
    if (rc == TN_OK) {
        tn_json_strings(tn_json_get(outcome.result, "known"), &out->known);
        tn_json_strings(tn_json_get(outcome.result, "reaching"), &out->reaching);
        TN_JSON_EACH (facts, fragments)
            add_fragment(out, subject, facts, generation);
    }
    tn_outcome_release(&outcome);
    cJSON_Delete(request);
    return rc;
}

static void fragment_release(struct tn_fragment *fragment)
{
    free(fragment->id);
    free(fragment->text);
    free(fragment->error);
    cJSON_Delete(fragment->facts);
}

void tn_proposal_release(struct tn_proposal *proposal)
{
    TN_EACH (struct tn_fragment, fragment, &proposal->fragments)
        fragment_release(fragment);
    TN_VEC_RELEASE(&proposal->fragments);
    tn_strvec_release(&proposal->known);
    tn_strvec_release(&proposal->reaching);
}

struct tn_fragment *tn_proposal_test(const struct tn_proposal *proposal, const char *id)
{
    TN_EACH (struct tn_fragment, fragment, &proposal->fragments)
        if (fragment->kind == TN_FRAGMENT_TEST && tn_equal(fragment->id, id))
            return fragment;
    return NULL;
}

void tn_proposal_remove(struct tn_proposal *proposal, struct tn_fragment *fragment)
{
    fragment_release(fragment);
    TN_REMOVE(&proposal->fragments, (size_t)(fragment - proposal->fragments.items));
}

static void push_copy(struct tn_proposal *proposal, const struct tn_fragment *fragment)
{
    TN_PUSH(&proposal->fragments,
            (struct tn_fragment){.kind = fragment->kind,
                                 .id = tn_strdup(fragment->id),
                                 .text = tn_strdup(fragment->text),
                                 .error = tn_strdup(fragment->error),
                                 .facts = cJSON_Duplicate(fragment->facts, true),
                                 .generation = fragment->generation});
}

/* A class that a reply only names, to hold a changed test, keeps its fixtures and helpers. */
static bool redefines(const struct tn_fragment *change, const struct tn_fragment *old)
{
    if (change->error || change->kind == TN_FRAGMENT_GUESS ||
        (change->kind == TN_FRAGMENT_CLASS && !strchr(change->text, '\n')))
        return false;
    if (is_import(change) && is_import(old) && !old->error && strchr(old->text, '.') &&
        tn_starts_with(old->text, "import "))
        return tn_equal(change->text, old->text); /* `import a.b` and `import a.c` both bind a */
    TN_JSON_EACH (name, tn_json_get(change->facts, "binds"))
        if (lists(old, "binds", cJSON_GetStringValue(name)))
            return true;
    return false;
}

static bool has_like(const struct tn_proposal *proposal, const struct tn_fragment *fragment)
{
    TN_EACH (const struct tn_fragment, other, &proposal->fragments)
        if (other->kind == fragment->kind && tn_equal(other->id, fragment->id))
            return true;
    return false;
}

void tn_proposal_merge(struct tn_proposal *out, const struct tn_proposal *base,
                       const struct tn_proposal *changes)
{
    for (size_t i = 0; i < changes->known.len; i++)
        tn_strvec_push(&out->known, changes->known.items[i]);
    for (size_t i = 0; i < changes->reaching.len; i++)
        tn_strvec_push(&out->reaching, changes->reaching.items[i]);
    TN_EACH (const struct tn_fragment, old, &base->fragments) {
        const struct tn_fragment *test = tn_proposal_test(changes, old->id);
        bool replaced = false;
        TN_EACH (const struct tn_fragment, change, &changes->fragments)
            replaced = replaced || redefines(change, old);
        if (old->kind == TN_FRAGMENT_TEST && test && !test->error &&
            !tn_equal(test->text, old->text))
            push_copy(out, test);
        else if (!replaced && old->kind != TN_FRAGMENT_BROKEN)
            push_copy(out, old);
    }
    TN_EACH (const struct tn_fragment, change, &changes->fragments) {
        bool single = change->kind >= TN_FRAGMENT_CLASS || change->kind == TN_FRAGMENT_GUESS;
        bool refused = change->error && change->kind >= TN_FRAGMENT_TEST;
        if (!refused && !(single && has_like(out, change)))
            push_copy(out, change);
    }
}

struct tracing {
    const struct tn_proposal *proposal;
    const char *module;
    bool *needed;
    bool reaches;
    char *problem;
};

static void need_fragment(struct tracing *tracing, const struct tn_fragment *fragment);

/* Gives whether a fragment binds the name. */
static bool need_binders(struct tracing *tracing, const char *name, bool guesses)
{
    bool found = false;
    bool is_own = false;
    TN_EACH (const struct tn_fragment, fragment, &tracing->proposal->fragments) {
        bool binds = !fragment->error && (fragment->kind == TN_FRAGMENT_GUESS) == guesses &&
                     lists(fragment, "binds", name);
        if (binds || (is_own && tn_equal(tn_json_str(fragment->facts, "changes", NULL), name)))
            need_fragment(tracing, fragment);
        found = found || binds;
        is_own = is_own || (binds && !is_import(fragment));
    }
    return found;
}

static void need_name(struct tracing *tracing, const char *name)
{
    if (need_binders(tracing, name, false))
        return;
    bool reaches = tn_strvec_has(&tracing->proposal->reaching, name);
    tracing->reaches = tracing->reaches || reaches;
    if (need_binders(tracing, name, true) || tn_strvec_has(&tracing->proposal->known, name) ||
        tracing->problem)
        return;
    TN_EACH (const struct tn_fragment, fragment, &tracing->proposal->fragments)
        if (!tracing->problem && fragment->kind == TN_FRAGMENT_IMPORT &&
            lists(fragment, "binds", name))
            tracing->problem = tn_strdup(fragment->error);
    if (!tracing->problem)
        tracing->problem = tn_format("`%s` is not defined or imported", name);
}

static void need_fragment(struct tracing *tracing, const struct tn_fragment *fragment)
{
    bool *needed = &tracing->needed[fragment - tracing->proposal->fragments.items];
    if (*needed)
        return;
    *needed = true;
    if (!tracing->problem && tn_json_bool(fragment->facts, "rebinds", false))
        tracing->problem = tn_format("`%s` would change what the file's own imports mean by `%s`",
                                     fragment->text, fragment->id);
    char *package = tn_strndup(tracing->module, strcspn(tracing->module, "."));
    tracing->reaches = tracing->reaches || tn_json_bool(fragment->facts, "reaching", false) ||
                       lists(fragment, "packages", package);
    free(package);
    need_binders(tracing, tn_json_str(fragment->facts, "parent", ""), false);
    TN_JSON_EACH (name, tn_json_get(fragment->facts, "uses"))
        need_name(tracing, cJSON_IsString(name) ? name->valuestring : "");
    TN_EACH (const struct tn_fragment, other, &tracing->proposal->fragments)
        if (other->kind == TN_FRAGMENT_DEFINITION &&
            (lists(fragment, "fixtures", other->id) ||
             (fragment->kind == TN_FRAGMENT_TEST &&
              tn_json_bool(other->facts, "automatic", false))))
            need_fragment(tracing, other);
}

char *tn_proposal_trace(const struct tn_proposal *proposal, const struct tn_fragment *test,
                        const char *module, bool *needed)
{
    struct tracing tracing = {.proposal = proposal, .module = module, .needed = needed};
    need_fragment(&tracing, test);
    if (!tracing.problem && !tracing.reaches)
        return tn_format("it uses nothing of %s", module);
    return tracing.problem;
}

static void put_imports(struct tn_buf *out, const struct tn_proposal *proposal, const bool *needed,
                        struct tn_strvec *for_header)
{
    for (size_t i = 0; i < proposal->fragments.len; i++) {
        const struct tn_fragment *import = &proposal->fragments.items[i];
        if (needed[i] && is_import(import) && for_header)
            tn_strvec_push_unique(for_header, import->text);
        else if (needed[i] && is_import(import))
            tn_buf_printf(out, "%s\n", import->text);
    }
}

static int lines_in(const struct tn_buf *text)
{
    int count = 0;
    for (size_t i = 0; i < text->len; i++)
        count += text->data[i] == '\n';
    return count;
}

static void put_fragment(struct tn_buf *out, struct tn_fragment *fragment, size_t blank_lines)
{
    tn_buf_repeat(out, "\n", out->len ? blank_lines : 0);
    fragment->first_line = lines_in(out) + 1;
    tn_buf_printf(out, "%s\n", fragment->text);
    fragment->last_line = lines_in(out);
}

static void put_class(struct tn_buf *out, struct tn_proposal *proposal, struct tn_fragment *class)
{
    put_fragment(out, class, 2);
    TN_EACH (struct tn_fragment, fragment, &proposal->fragments)
        if (tn_equal(tn_json_str(fragment->facts, "parent", NULL), class->id))
            put_fragment(out, fragment, !tn_ends_with(out->data, ":\n"));
}

char *tn_proposal_print(struct tn_proposal *proposal, struct tn_strvec *for_header)
{
    bool *needed = tn_alloc(proposal->fragments.len, sizeof(bool));
    TN_EACH (struct tn_fragment, fragment, &proposal->fragments) {
        fragment->first_line = fragment->last_line = 0;
        if (fragment->kind == TN_FRAGMENT_TEST)
            free(tn_proposal_trace(proposal, fragment, "", needed));
    }
    struct tn_buf out = {0};
    put_imports(&out, proposal, needed, for_header);
    bool after_statement = false;
    for (size_t i = 0; i < proposal->fragments.len; i++) {
        struct tn_fragment *fragment = &proposal->fragments.items[i];
        bool is_statement = fragment->kind == TN_FRAGMENT_STATEMENT;
        if (!needed[i] || (!is_statement && fragment->kind != TN_FRAGMENT_DEFINITION))
            continue;
        put_fragment(&out, fragment, is_statement && after_statement ? 0 : 2);
        after_statement = is_statement;
    }
    for (size_t i = 0; i < proposal->fragments.len; i++) {
        struct tn_fragment *fragment = &proposal->fragments.items[i];
        if (needed[i] && fragment->kind == TN_FRAGMENT_CLASS)
            put_class(&out, proposal, fragment);
        else if (fragment->kind == TN_FRAGMENT_TEST && !*tn_json_str(fragment->facts, "parent", ""))
            put_fragment(&out, fragment, 2);
    }
    free(needed);
    return tn_buf_detach(&out);
}

char *tn_proposal_seed(const struct tn_proposal *proposal, const struct tn_fragment *test)
{
    const char *statements = tn_json_str(test->facts, "seed", "");
    if (!*statements)
        return NULL;
    bool *needed = tn_alloc(proposal->fragments.len, sizeof(bool));
    free(tn_proposal_trace(proposal, test, "", needed));
    struct tn_buf out = {0};
    put_imports(&out, proposal, needed, NULL);
    for (size_t i = 0; i < proposal->fragments.len; i++)
        if (needed[i] && proposal->fragments.items[i].kind == TN_FRAGMENT_STATEMENT)
            tn_buf_printf(&out, "%s\n", proposal->fragments.items[i].text);
    tn_buf_printf(&out, "%s\n", statements);
    free(needed);
    return tn_buf_detach(&out);
}
