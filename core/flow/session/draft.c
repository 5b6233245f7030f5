#include "flow/session/draft.h"

#include "base/text.h"
#include "suite/text/fingerprint.h"
#include "suite/text/pieces.h"
#include "suite/text/statements.h"

tn_rc tn_draft_load(struct tn_session *session, struct tn_draft *out, struct tn_err *err)
{
    return tn_draft_load_at(session, session->head, out, err);
}

tn_rc tn_draft_load_at(struct tn_session *session, int64_t revision, struct tn_draft *out,
                       struct tn_err *err)
{
    const char *text = NULL;
    *out = (struct tn_draft){0};
    TN_TRY(tn_session_text_at(session, revision, TN_ARTIFACT_BLOCKS, &text, err));
    if (text && tn_json_parse(text, strlen(text), &out->entries, err) != TN_OK)
        return tn_err_wrap(err, "the stored blocks of session %s are damaged", session->id);
    if (!out->entries)
        out->entries = cJSON_CreateObject();
    TN_TRY(tn_session_text_at(session, revision, TN_ARTIFACT_SUITE, &text, err));
    return text ? tn_blocks_parse(text, &out->blocks, err) : TN_OK;
}

void tn_draft_store(const struct tn_draft *draft, struct tn_change *change)
{
    tn_change_put_take(change, TN_ARTIFACT_SUITE,
                       draft->blocks.len ? tn_blocks_text(&draft->blocks) : NULL);
    tn_change_put_json(change, TN_ARTIFACT_BLOCKS, draft->entries);
}

void tn_draft_release(struct tn_draft *draft)
{
    tn_blocks_release(&draft->blocks);
    cJSON_Delete(draft->entries);
    draft->entries = NULL;
}

const char *tn_draft_body(const struct tn_draft *draft, const char *id)
{
    const struct tn_block *block = tn_blocks_find(&draft->blocks, id);
    return block ? block->body : NULL;
}

static cJSON *child(cJSON *object, const char *key)
{
    cJSON *found = tn_json_get(object, key);
    return found ? found : tn_json_set_object(object, key);
}

cJSON *tn_draft_entry(const struct tn_draft *draft, const char *id)
{
    return child(draft->entries, id);
}

cJSON *tn_draft_test(const struct tn_draft *draft, const char *id, const char *test)
{
    char *name = tn_test_function_name(test);
    cJSON *entry = child(child(tn_draft_entry(draft, id), "tests"), name);
    free(name);
    return entry;
}

const cJSON *tn_draft_known(const struct tn_draft *draft, const char *id, const char *test)
{
    char *name = tn_test_function_name(test);
    const cJSON *known = tn_json_get(tn_json_get(tn_json_get(draft->entries, id), "tests"), name);
    free(name);
    return known;
}

const char *tn_draft_author(const struct tn_draft *draft, const char *id)
{
    return tn_json_str(tn_json_get(draft->entries, id), "author", "search");
}

const char *tn_draft_block_of(const struct tn_draft *draft, const char *test)
{
    char *name = tn_strndup(test, strcspn(test, ":["));
    const char *id = NULL;
    for (size_t i = 0; i < draft->blocks.len && !id; i++) {
        const struct tn_block *block = &draft->blocks.items[i];
        if (strstr(block->body, name) && tn_pieces_has_test(block->body, test))
            id = block->id;
    }
    free(name);
    return id;
}

static size_t count_tests(const char *body)
{
    struct tn_strvec names = {0};
    tn_pieces_tests(body, &names);
    size_t count = names.len;
    tn_strvec_release(&names);
    return count;
}

size_t tn_draft_count_tests(const struct tn_draft *draft)
{
    size_t count = 0;
    TN_EACH (const struct tn_block, block, &draft->blocks)
        count += count_tests(block->body);
    return count;
}

bool tn_draft_has_loose_text(const struct tn_draft *draft)
{
    bool found = draft->blocks.after && *tn_skip_space(draft->blocks.after);
    TN_EACH (const struct tn_block, block, &draft->blocks)
        found |= *tn_skip_space(block->before) != '\0';
    return found;
}

void tn_draft_put_code(const struct tn_draft *draft, struct tn_buf *out)
{
    TN_EACH (const struct tn_block, block, &draft->blocks)
        tn_buf_printf(out, "%s\n%s", block->before,
                      tn_equal(block->id, TN_HEADER) ? "" : block->body);
    tn_buf_puts(out, draft->blocks.after ? draft->blocks.after : "");
}

char *tn_draft_free_name(const struct tn_draft *draft, const char *wanted)
{
    char *suite = tn_blocks_text(&draft->blocks);
    char *name = tn_strdup(wanted);
    for (int copy = 2; tn_mentions(suite, name); copy++) {
        free(name);
        name = tn_format("%s_%d", wanted, copy);
    }
    free(suite);
    return name;
}

static uint32_t nameless_fingerprint(const char *text, const char *test)
{
    char *own = tn_pieces_text(text, test);
    char *renamed = own ? tn_pieces_rename(own, test, "test") : NULL;
    uint32_t fingerprint = own ? tn_fingerprint_of_code(renamed ? renamed : own) : 0;
    free(renamed);
    free(own);
    return fingerprint;
}

bool tn_draft_repeats(const struct tn_draft *draft, const char *text, const char *name)
{
    uint32_t wanted = nameless_fingerprint(text, name);
    bool found = false;
    TN_EACH (const struct tn_block, block, &draft->blocks) {
        struct tn_strvec names = {0};
        tn_pieces_tests(block->body, &names);
        for (size_t i = 0; i < names.len && !found; i++)
            found = nameless_fingerprint(block->body, names.items[i]) == wanted;
        tn_strvec_release(&names);
    }
    return found;
}

bool tn_draft_is_tenons(const struct tn_draft *draft, const char *id, const char *test)
{
    return !tn_equal(tn_draft_author(draft, id), "developer") ||
           tn_json_int(tn_draft_known(draft, id, test), "fingerprint", -1) ==
               tn_test_fingerprint(tn_draft_body(draft, id), test);
}

bool tn_draft_is_protected(const struct tn_draft *draft, const cJSON *state, const char *id)
{
    return tn_draft_body(draft, id) &&
           (tn_names_have(tn_json_get(state, "pinned"), id) ||
            tn_json_bool(tn_json_get(draft->entries, id), "kept", false) ||
            tn_json_bool(tn_json_get(draft->entries, id), "edited", false) ||
            tn_equal(tn_draft_author(draft, id), "developer"));
}

static void forget_review(cJSON *entry)
{
    static const char *const keys[] = {"review", "old", "old_author", "approved"};
    for (size_t i = 0; i < TN_COUNT(keys); i++)
        cJSON_DeleteItemFromObjectCaseSensitive(entry, keys[i]);
}

void tn_draft_propose(struct tn_draft *draft, const char *id, const char *body, const char *author)
{
    cJSON *entry = tn_draft_entry(draft, id);
    char *name = tn_strdup(id); /* id may point into the blocks */
    char *before = tn_strdup(tn_draft_body(draft, name));
    bool by_developer = tn_equal(author, "developer");
    if (!body || (tn_block_case_number(name) && !by_developer && !count_tests(body)))
        tn_blocks_remove(&draft->blocks, name);
    else
        tn_blocks_set(&draft->blocks, name, body);

    const char *after = tn_draft_body(draft, name);
    if (!tn_equal(before, after)) {
        if (!tn_json_get(entry, "review")) {
            tn_json_set_str(entry, "old", before);
            tn_json_set_str(entry, "old_author", tn_json_str(entry, "author", author));
        }
        tn_json_set_str(entry, "review", "proposed");
        tn_json_set_str(entry, "author", author);
        if (tn_equal(tn_json_str(entry, "old", NULL), after))
            forget_review(entry);
    }
    free(before);
    free(name);
}

void tn_draft_propose_take(struct tn_draft *draft, const char *id, char *body, const char *author)
{
    tn_draft_propose(draft, id, body, author);
    free(body);
}

void tn_draft_revise_take(struct tn_draft *draft, const char *id, char *body)
{
    char *author = tn_strdup(tn_draft_author(draft, id));
    tn_draft_propose(draft, id, *tn_skip_space(body) ? body : NULL, author);
    free(author);
    free(body);
}

void tn_draft_need(struct tn_draft *draft, const char *statements)
{
    const char *header = tn_draft_body(draft, TN_HEADER);
    bool tenons = !tn_equal(tn_draft_author(draft, TN_HEADER), "developer");
    tn_draft_revise_take(draft, TN_HEADER,
                         tn_pieces_merge(header ? header : "", statements, tenons));
}

void tn_draft_trim_header(struct tn_draft *draft, const cJSON *state)
{
    const char *header = tn_draft_body(draft, TN_HEADER);
    if (!header || tn_draft_is_protected(draft, state, TN_HEADER))
        return;
    struct tn_buf rest = {0};
    tn_draft_put_code(draft, &rest);
    char *trimmed = tn_pieces_trim_imports(header, rest.data, NULL);
    tn_blocks_set(&draft->blocks, TN_HEADER, trimmed);
    free(trimmed);
    tn_buf_release(&rest);
}

bool tn_draft_is_specified(const cJSON *known, const char *assertion)
{
    uint32_t fingerprint = tn_fingerprint_of_code(assertion);
    TN_JSON_EACH (each, tn_json_get(known, "specified"))
        if (each->valuedouble == fingerprint)
            return true;
    return false;
}

bool tn_draft_weaken(struct tn_draft *draft, const char *id, const char *test,
                     const char *assertion)
{
    const char *body = tn_draft_body(draft, id);
    const cJSON *known = tn_draft_known(draft, id, test);
    if (!body || !tn_json_get(known, "specified"))
        return false;
    char *rest = strchr(test, '[') ? tn_pieces_remove_row(body, test)
                 : assertion && !tn_draft_is_specified(known, assertion)
                     ? tn_pieces_remove_assertion(body, test, assertion)
                     : NULL;
    if (!rest)
        return false;
    tn_json_set_int(tn_draft_test(draft, id, test), "fingerprint", tn_test_fingerprint(rest, test));
    tn_draft_revise_take(draft, id, rest);
    return true;
}

void tn_draft_set_aside(struct tn_draft *draft, const char *id, const char *test,
                        const char *reason)
{
    const char *body = tn_draft_body(draft, id);
    char *name = tn_test_function_name(*test ? test : id);
    cJSON *aside = child(tn_draft_entry(draft, id), "set_aside");
    char *rest = body ? tn_pieces_remove_row(body, test) : NULL;
    if (rest)
        tn_set_string(&name, test);
    else if (body)
        rest = tn_pieces_remove(body, test);
    /* Another row of a test that is gone must not take the block with it. */
    if (rest || (body && !tn_json_get(aside, name))) {
        tn_json_set_str(aside, name, reason);
        tn_draft_propose(draft, id, rest, tn_draft_author(draft, id));
    }
    free(rest);
    free(name);
}

static bool is_proposed(const cJSON *entry)
{
    return tn_equal(tn_json_str(entry, "review", NULL), "proposed");
}

bool tn_draft_is_proposed(const struct tn_draft *draft, const char *id)
{
    return is_proposed(tn_json_get(draft->entries, id));
}

size_t tn_draft_count_proposed(const struct tn_draft *draft)
{
    size_t count = 0;
    TN_JSON_EACH (entry, draft->entries)
        count += is_proposed(entry);
    return count;
}

void tn_draft_approve(struct tn_draft *draft, const char *id)
{
    cJSON *entry = tn_draft_entry(draft, id);
    const char *refused = tn_json_str(entry, "refused_text", NULL);
    if (refused && tn_equal(tn_json_str(entry, "review", NULL), "rejected"))
        tn_blocks_set(&draft->blocks, id, refused);
    cJSON_DeleteItemFromObjectCaseSensitive(entry, "refused_text");
    cJSON_DeleteItemFromObjectCaseSensitive(entry, "rejected");
    tn_json_set_str(entry, "review", "approved");
}

void tn_draft_reject(struct tn_draft *draft, const char *id)
{
    cJSON *entry = tn_draft_entry(draft, id);
    const char *old = tn_json_str(entry, "old", NULL);
    tn_json_set_str(entry, "refused_text", tn_draft_body(draft, id));
    if (old)
        tn_blocks_set(&draft->blocks, id, old);
    else
        tn_blocks_remove(&draft->blocks, id);
    tn_json_set_str(entry, "author", tn_json_str(entry, "old_author", "search"));
    tn_json_set_str(entry, "review", "rejected");
    tn_json_set_bool(entry, "rejected", true);
}

void tn_draft_settle(struct tn_draft *draft)
{
    TN_JSON_EACH (entry, draft->entries) {
        forget_review(entry);
        cJSON_DeleteItemFromObjectCaseSensitive(entry, "failure");
    }
}
