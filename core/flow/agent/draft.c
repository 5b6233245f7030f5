#include "flow/agent/draft.h"

#include "base/text.h"

enum { READ_SECONDS = 120, MAX_PIECES = 2000 };

static const char *const KIND_NAMES[] = {"import", "guess", "definition", "statement",
                                         "class",  "test",  "broken"};

static bool lists(const struct tn_piece *piece, const char *key, const char *name)
{
    TN_JSON_EACH (item, tn_json_get(piece->facts, key))
        if (tn_equal(cJSON_GetStringValue(item), name))
            return true;
    return false;
}

static bool is_import(const struct tn_piece *piece)
{
    return piece->kind == TN_PIECE_IMPORT || piece->kind == TN_PIECE_GUESS;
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

static void add_piece(struct tn_draft *draft, const struct tn_subject *subject, const cJSON *facts,
                      int generation)
{
    struct tn_piece piece = {.kind = TN_PIECE_BROKEN, .generation = generation};
    for (size_t i = 0; i < TN_COUNT(KIND_NAMES); i++)
        if (tn_equal(KIND_NAMES[i], tn_json_str(facts, "kind", NULL)))
            piece.kind = (enum tn_piece_kind)i;
    const char *name = tn_json_str(facts, "name", "");
    const char *parent = tn_json_str(facts, "parent", "");
    bool is_fixture = strstr(tn_json_str(facts, "text", ""), "fixture") != NULL;
    if (piece.kind == TN_PIECE_DEFINITION && !is_fixture && target_defines(subject, name))
        return;
    /* Rebinding one of the header's names would change it for every other block. */
    if (is_import(&piece) && tn_strvec_has(&draft->reaching, name) &&
        !tn_json_bool(facts, "reaching", false))
        return;
    piece.id = *parent ? tn_format("%s::%s", parent, name) : tn_strdup(name);
    piece.text = tn_strdup(tn_json_str(facts, "text", ""));
    piece.error = tn_strdup(tn_json_str(facts, "error", NULL));
    piece.facts = cJSON_Duplicate(facts, true);
    struct tn_piece *earlier = piece.kind == TN_PIECE_TEST ? tn_draft_test(draft, piece.id) : NULL;
    if (earlier) /* as in Python, the later one wins */
        tn_draft_remove(draft, earlier);
    TN_PUSH(&draft->pieces, piece);
}

tn_rc tn_draft_read(struct tn_subject *subject, const char *header, const char *code,
                    int generation, struct tn_draft *out, struct tn_err *err)
{
    const struct tn_target *target = tn_subject_target(subject);
    cJSON *request = cJSON_CreateObject();
    tn_json_set_str(request, "op", "replies.split");
    tn_json_set_str(request, "module", target->module);
    tn_json_set_str(request, "test_file", target->test_file);
    tn_json_set_str(request, "header", header ? header : "");
    tn_json_set_str(request, "code", code);
    struct tn_outcome outcome;
    struct tn_call call = {request, .timeout = READ_SECONDS};
    tn_rc rc = tn_worker_call_forked(tn_subject_worker(subject), &call, &outcome, err);
    const cJSON *pieces = tn_json_get(outcome.result, "pieces");
    if (rc == TN_OK && outcome.end != TN_END_RETURNED)
        rc = tn_fail(err, TN_EINPUT, "reading the code and its imports failed: %s", outcome.what);
    else if (rc == TN_OK && cJSON_GetArraySize(pieces) > MAX_PIECES)
        rc = tn_fail(err, TN_EINPUT, "the code has more than %d statements", MAX_PIECES);
    if (rc == TN_OK) {
        tn_json_strings(tn_json_get(outcome.result, "known"), &out->known);
        tn_json_strings(tn_json_get(outcome.result, "reaching"), &out->reaching);
        TN_JSON_EACH (facts, pieces)
            add_piece(out, subject, facts, generation);
    }
    tn_outcome_release(&outcome);
    cJSON_Delete(request);
    return rc;
}

static void piece_release(struct tn_piece *piece)
{
    free(piece->id);
    free(piece->text);
    free(piece->error);
    cJSON_Delete(piece->facts);
}

void tn_draft_release(struct tn_draft *draft)
{
    TN_EACH (struct tn_piece, piece, &draft->pieces)
        piece_release(piece);
    TN_VEC_RELEASE(&draft->pieces);
    tn_strvec_release(&draft->known);
    tn_strvec_release(&draft->reaching);
}

struct tn_piece *tn_draft_test(const struct tn_draft *draft, const char *id)
{
    TN_EACH (struct tn_piece, piece, &draft->pieces)
        if (piece->kind == TN_PIECE_TEST && tn_equal(piece->id, id))
            return piece;
    return NULL;
}

void tn_draft_remove(struct tn_draft *draft, struct tn_piece *piece)
{
    piece_release(piece);
    TN_REMOVE(&draft->pieces, (size_t)(piece - draft->pieces.items));
}

void tn_piece_rename(struct tn_piece *test, const char *name)
{
    char *old_definition = tn_format("def %s(", test->id);
    char *new_definition = tn_format("def %s(", name);
    char *text = tn_replace(test->text, old_definition, new_definition);
    tn_set_string(&test->text, text);
    tn_set_string(&test->id, name);
    free(text);
    free(new_definition);
    free(old_definition);
}

static void push_copy(struct tn_draft *draft, const struct tn_piece *piece)
{
    TN_PUSH(&draft->pieces, (struct tn_piece){.kind = piece->kind,
                                              .id = tn_strdup(piece->id),
                                              .text = tn_strdup(piece->text),
                                              .error = tn_strdup(piece->error),
                                              .facts = cJSON_Duplicate(piece->facts, true),
                                              .generation = piece->generation});
}

/* A class that a reply only names, to hold a changed test, keeps its fixtures and helpers. */
static bool redefines(const struct tn_piece *change, const struct tn_piece *old)
{
    if (change->error || change->kind == TN_PIECE_GUESS ||
        (change->kind == TN_PIECE_CLASS && !strchr(change->text, '\n')))
        return false;
    if (is_import(change) && is_import(old) && !old->error && strchr(old->text, '.') &&
        tn_starts_with(old->text, "import "))
        return tn_equal(change->text, old->text); /* `import a.b` and `import a.c` both bind a */
    TN_JSON_EACH (name, tn_json_get(change->facts, "binds"))
        if (lists(old, "binds", cJSON_GetStringValue(name)))
            return true;
    return false;
}

static bool has_like(const struct tn_draft *draft, const struct tn_piece *piece)
{
    TN_EACH (const struct tn_piece, other, &draft->pieces)
        if (other->kind == piece->kind && tn_equal(other->id, piece->id))
            return true;
    return false;
}

void tn_draft_merge(struct tn_draft *out, const struct tn_draft *base,
                    const struct tn_draft *changes)
{
    for (size_t i = 0; i < changes->known.len; i++)
        tn_strvec_push(&out->known, changes->known.items[i]);
    for (size_t i = 0; i < changes->reaching.len; i++)
        tn_strvec_push(&out->reaching, changes->reaching.items[i]);
    TN_EACH (const struct tn_piece, old, &base->pieces) {
        const struct tn_piece *test = tn_draft_test(changes, old->id);
        bool replaced = false;
        TN_EACH (const struct tn_piece, change, &changes->pieces)
            replaced = replaced || redefines(change, old);
        if (old->kind == TN_PIECE_TEST && test && !test->error && !tn_equal(test->text, old->text))
            push_copy(out, test);
        else if (!replaced && old->kind != TN_PIECE_BROKEN)
            push_copy(out, old);
    }
    TN_EACH (const struct tn_piece, change, &changes->pieces) {
        bool single = change->kind >= TN_PIECE_CLASS || change->kind == TN_PIECE_GUESS;
        bool refused = change->error && change->kind >= TN_PIECE_TEST;
        if (!refused && !(single && has_like(out, change)))
            push_copy(out, change);
    }
}

struct tracing {
    const struct tn_draft *draft;
    const char *module;
    bool *needed;
    bool reaches;
    char *problem;
};

static void need_piece(struct tracing *tracing, const struct tn_piece *piece);

/* Gives whether a piece binds the name. */
static bool need_binders(struct tracing *tracing, const char *name, bool guesses)
{
    bool found = false;
    bool is_own = false;
    TN_EACH (const struct tn_piece, piece, &tracing->draft->pieces) {
        bool binds = !piece->error && (piece->kind == TN_PIECE_GUESS) == guesses &&
                     lists(piece, "binds", name);
        if (binds || (is_own && tn_equal(tn_json_str(piece->facts, "changes", NULL), name)))
            need_piece(tracing, piece);
        found = found || binds;
        is_own = is_own || (binds && !is_import(piece));
    }
    return found;
}

static void need_name(struct tracing *tracing, const char *name)
{
    if (need_binders(tracing, name, false))
        return;
    bool reaches = tn_strvec_has(&tracing->draft->reaching, name);
    tracing->reaches = tracing->reaches || reaches;
    if (need_binders(tracing, name, true) || tn_strvec_has(&tracing->draft->known, name) ||
        tracing->problem)
        return;
    TN_EACH (const struct tn_piece, piece, &tracing->draft->pieces)
        if (!tracing->problem && piece->kind == TN_PIECE_IMPORT && lists(piece, "binds", name))
            tracing->problem = tn_strdup(piece->error);
    if (!tracing->problem)
        tracing->problem = tn_format("`%s` is not defined or imported", name);
}

static void need_piece(struct tracing *tracing, const struct tn_piece *piece)
{
    bool *needed = &tracing->needed[piece - tracing->draft->pieces.items];
    if (*needed)
        return;
    *needed = true;
    char *package = tn_strndup(tracing->module, strcspn(tracing->module, "."));
    tracing->reaches = tracing->reaches || tn_json_bool(piece->facts, "reaching", false) ||
                       lists(piece, "packages", package);
    free(package);
    need_binders(tracing, tn_json_str(piece->facts, "parent", ""), false);
    TN_JSON_EACH (name, tn_json_get(piece->facts, "uses"))
        need_name(tracing, cJSON_IsString(name) ? name->valuestring : "");
    TN_EACH (const struct tn_piece, other, &tracing->draft->pieces)
        if (other->kind == TN_PIECE_DEFINITION &&
            (lists(piece, "fixtures", other->id) ||
             (piece->kind == TN_PIECE_TEST && tn_json_bool(other->facts, "automatic", false))))
            need_piece(tracing, other);
}

char *tn_draft_trace(const struct tn_draft *draft, const struct tn_piece *test, const char *module,
                     bool *needed)
{
    struct tracing tracing = {.draft = draft, .module = module, .needed = needed};
    need_piece(&tracing, test);
    if (!tracing.problem && !tracing.reaches)
        return tn_format("it uses nothing of %s", module);
    return tracing.problem;
}

static int compare_imports(const void *a, const void *b)
{
    const char *first = *(char *const *)a;
    const char *second = *(char *const *)b;
    return *first != *second ? *second - *first : strcmp(first, second); /* import, then from */
}

/* `from a import b` and `from a import c` share a line while it is short. */
static void put_imports(struct tn_buf *out, const struct tn_draft *draft, const bool *needed,
                        bool all)
{
    enum { LINE_WIDTH = 88 };
    struct tn_strvec lines = {0};
    for (size_t i = 0; i < draft->pieces.len; i++) {
        const struct tn_piece *piece = &draft->pieces.items[i];
        bool submodule = tn_starts_with(piece->text, "import ") && strchr(piece->text, '.') &&
                         !strstr(piece->text, " as ");
        if (needed[i] && is_import(piece) &&
            (all || submodule || !tn_json_bool(piece->facts, "in_header", false)))
            tn_strvec_push_unique(&lines, piece->text);
    }
    TN_SORT(&lines, compare_imports);
    size_t line_start = out->len;
    for (size_t i = 0; i < lines.len; i++) {
        const char *names = strstr(lines.items[i], " import ");
        size_t shared = names ? (size_t)(names - lines.items[i]) + strlen(" import ") : 0;
        if (i && shared && !strncmp(lines.items[i - 1], lines.items[i], shared) &&
            out->len - line_start + strlen(lines.items[i] + shared) < LINE_WIDTH) {
            tn_buf_truncate(out, out->len - 1);
            tn_buf_printf(out, ", %s\n", lines.items[i] + shared);
        } else {
            line_start = out->len;
            tn_buf_printf(out, "%s\n", lines.items[i]);
        }
    }
    tn_strvec_release(&lines);
}

static int lines_in(const struct tn_buf *text)
{
    int count = 0;
    for (size_t i = 0; i < text->len; i++)
        count += text->data[i] == '\n';
    return count;
}

static void put_piece(struct tn_buf *out, struct tn_piece *piece, size_t blank_lines)
{
    tn_buf_repeat(out, "\n", out->len ? blank_lines : 0);
    piece->first_line = lines_in(out) + 1;
    tn_buf_printf(out, "%s\n", piece->text);
    piece->last_line = lines_in(out);
}

static void put_class(struct tn_buf *out, struct tn_draft *draft, struct tn_piece *class)
{
    put_piece(out, class, 2);
    TN_EACH (struct tn_piece, piece, &draft->pieces)
        if (tn_equal(tn_json_str(piece->facts, "parent", NULL), class->id))
            put_piece(out, piece, !tn_ends_with(out->data, ":\n"));
}

char *tn_draft_print(struct tn_draft *draft)
{
    bool *needed = tn_alloc(draft->pieces.len, sizeof(bool));
    TN_EACH (struct tn_piece, piece, &draft->pieces) {
        piece->first_line = piece->last_line = 0;
        if (piece->kind == TN_PIECE_TEST)
            free(tn_draft_trace(draft, piece, "", needed));
    }
    struct tn_buf out = {0};
    put_imports(&out, draft, needed, false);
    bool after_statement = false;
    for (size_t i = 0; i < draft->pieces.len; i++) {
        struct tn_piece *piece = &draft->pieces.items[i];
        bool is_statement = piece->kind == TN_PIECE_STATEMENT;
        if (!needed[i] || (!is_statement && piece->kind != TN_PIECE_DEFINITION))
            continue;
        put_piece(&out, piece, is_statement && after_statement ? 0 : 2);
        after_statement = is_statement;
    }
    for (size_t i = 0; i < draft->pieces.len; i++) {
        struct tn_piece *piece = &draft->pieces.items[i];
        if (needed[i] && piece->kind == TN_PIECE_CLASS)
            put_class(&out, draft, piece);
        else if (piece->kind == TN_PIECE_TEST && !*tn_json_str(piece->facts, "parent", ""))
            put_piece(&out, piece, 2);
    }
    free(needed);
    return tn_buf_detach(&out);
}

char *tn_draft_seed(const struct tn_draft *draft, const struct tn_piece *test)
{
    const char *statements = tn_json_str(test->facts, "seed", "");
    if (!*statements)
        return NULL;
    bool *needed = tn_alloc(draft->pieces.len, sizeof(bool));
    free(tn_draft_trace(draft, test, "", needed));
    struct tn_buf out = {0};
    put_imports(&out, draft, needed, true);
    for (size_t i = 0; i < draft->pieces.len; i++)
        if (needed[i] && draft->pieces.items[i].kind == TN_PIECE_STATEMENT)
            tn_buf_printf(&out, "%s\n", draft->pieces.items[i].text);
    tn_buf_printf(&out, "%s\n", statements);
    free(needed);
    return tn_buf_detach(&out);
}
