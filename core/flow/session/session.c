#include "flow/session/session.h"

#include "base/clock.h"
#include "base/fs.h"
#include "base/hash.h"
#include "base/path.h"
#include "base/relocation.h"
#include "base/text.h"
#include "base/utf8.h"
#include "flow/session/history.h"
#include "flow/session/snapshot.h"
#include "store/sessions.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <unistd.h>

static char *folder_of(const struct tn_db *db, const char *id)
{
    return tn_format("%s/sessions/%s", tn_db_workspace(db), id);
}

static struct tn_session *new_session(struct tn_db *db, const char *id)
{
    struct tn_session *session = TN_NEW(struct tn_session);
    session->db = db;
    session->id = tn_strdup(id);
    session->folder = folder_of(db, id);
    session->lock = -1;
    session->options = cJSON_CreateObject();
    session->lent = cJSON_CreateArray();
    return session;
}

void tn_session_free(struct tn_session *session)
{
    if (!session)
        return;
    if (session->lock >= 0)
        close(session->lock);
    tn_map_release(&session->texts, free);
    cJSON_Delete(session->lent);
    cJSON_Delete(session->options);
    free(session->id);
    free(session->target);
    free(session->target_key);
    free(session->folder);
    free(session);
}

char *tn_session_path(const struct tn_session *session, const char *name)
{
    return tn_path_join(session->folder, name);
}

/* The engine of a tenon that was killed needs a moment to save and leave. */
static bool lock_patiently(int fd)
{
    static const double PATIENCE = 2;
    struct flock whole = {.l_type = F_WRLCK};
    for (double deadline = tn_now() + PATIENCE; fcntl(fd, F_OFD_SETLK, &whole) != 0; usleep(20000))
        if ((errno != EAGAIN && errno != EACCES) || tn_now() > deadline)
            return false;
    return true;
}

/* The kernel drops the lock with the process, so a killed run never leaves a stale one. */
static tn_rc take_lock(struct tn_session *session, struct tn_err *err)
{
    TN_TRY(tn_fs_make_dirs(session->folder, err));
    char *path = tn_session_path(session, ".lock");
    int fd = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    tn_rc rc = fd < 0 ? tn_fail_errno(err, TN_EIO, "cannot open %s", path) : TN_OK;
    if (rc == TN_OK && !lock_patiently(fd)) {
        if (errno == EAGAIN || errno == EACCES) {
            tn_fail(err, TN_EINPUT, "session %s is running in another tenon", session->id);
            rc = tn_err_hint(err, "wait for that one to end, or stop it first");
        } else {
            rc = tn_fail_errno(err, TN_EIO, "cannot lock %s", path);
        }
        close(fd);
    }
    if (rc == TN_OK)
        session->lock = fd;
    free(path);
    return rc;
}

bool tn_session_is_locked(const struct tn_db *db, const char *id)
{
    char *folder = folder_of(db, id);
    char *path = tn_path_join(folder, ".lock");
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    struct flock whole = {.l_type = F_RDLCK};
    bool locked = fd >= 0 && fcntl(fd, F_OFD_GETLK, &whole) == 0 && whole.l_type != F_UNLCK;
    if (fd >= 0)
        close(fd);
    free(path);
    free(folder);
    return locked;
}

tn_rc tn_session_create(struct tn_db *db, const char *target, const char *target_key,
                        struct tn_session **out, struct tn_err *err)
{
    uint64_t noise = tn_hash_mix((uint64_t)(tn_wall_time() * 1e6), (uint64_t)getpid());
    struct tn_session *session = NULL;
    do {
        tn_session_free(session);
        noise = tn_hash_scramble(noise + 1);
        char *id = tn_format("%08" PRIx32, (uint32_t)noise);
        session = new_session(db, id);
        free(id);
    } while (tn_fs_exists(session->folder));
    session->target = tn_strdup(target);
    session->target_key = tn_strdup(target_key);
    tn_rc rc = take_lock(session, err);
    if (rc == TN_OK)
        *out = session;
    else
        tn_session_free(session);
    return rc;
}

/* The row is kept for the life of the session. */
static tn_rc read_revision(struct tn_session *session, int64_t number, const cJSON **row,
                           struct tn_err *err)
{
    cJSON *found = NULL;
    TN_TRY(tn_store_revision(session->db, session->id, number, &found, err));
    if (!found) {
        tn_fail(err, TN_EINPUT, "session %s has no revision %" PRId64, session->id, number);
        return tn_err_hint(err, "`tenon sessions show %s` lists them", session->id);
    }
    cJSON_AddItemToArray(session->lent, found);
    *row = found;
    return TN_OK;
}

static tn_rc load_revision(struct tn_session *session, int64_t number, struct tn_err *err)
{
    const cJSON *row = NULL;
    TN_TRY(read_revision(session, number, &row, err));
    session->head = number;
    session->state = tn_json_get(row, "state");
    session->manifest = tn_json_get(row, "manifest");
    return TN_OK;
}

void tn_session_follow_project(struct tn_session *session, const char *project_root)
{
    struct tn_former_place former = {tn_json_str(session->options, "project_root", NULL),
                                     tn_json_str(session->options, "workspace", NULL),
                                     tn_json_str(session->options, "source_file", NULL)};
    struct tn_relocation move =
        tn_relocation_find(&former, tn_db_workspace(session->db), project_root);
    tn_relocation_apply(&move, session->options);
    tn_relocation_release(&move);
}

static tn_rc load(struct tn_session *session, struct tn_err *err)
{
    cJSON *row = NULL;
    TN_TRY(tn_store_session(session->db, session->id, &row, err));
    if (!cJSON_IsObject(tn_json_get(row, "options"))) {
        cJSON_Delete(row);
        return tn_fail(err, TN_EINPUT, "session %s is gone", session->id);
    }
    tn_set_string(&session->target, tn_json_str(row, "target", ""));
    tn_set_string(&session->target_key, tn_json_str(row, "target_key", ""));
    cJSON_Delete(session->options);
    session->options = cJSON_DetachItemFromObjectCaseSensitive(row, "options");
    tn_session_follow_project(session, NULL);
    int64_t head = tn_json_int(row, "head", 0);
    cJSON_Delete(row);
    return load_revision(session, head, err);
}

static tn_rc check_choice(const struct tn_db *db, const char *id, int matches, struct tn_err *err)
{
    if (matches == 0 && tn_is_empty(id)) {
        tn_fail(err, TN_EINPUT, "there is no session in %s", tn_db_workspace(db));
        return tn_err_hint(err, "start one with `tenon run TARGET`, or give --workspace");
    }
    if (matches == 0) {
        tn_fail(err, TN_EINPUT, "there is no session '%s' in %s", id, tn_db_workspace(db));
        return tn_err_hint(err, "`tenon sessions list` shows them");
    }
    if (matches > 1 && !tn_is_empty(id)) {
        tn_fail(err, TN_EINPUT, "%d sessions start with '%s'", matches, id);
        return tn_err_hint(err, "give more of the id; `tenon sessions list` shows them");
    }
    return TN_OK;
}

tn_rc tn_session_open(struct tn_db *db, const char *id, struct tn_session **out, struct tn_err *err)
{
    cJSON *rows = NULL;
    char *prefix = tn_lower(tn_strdup(id ? id : ""));
    tn_rc rc = tn_store_sessions(db, prefix, &rows, err);
    free(prefix);
    if (rc == TN_OK)
        rc = check_choice(db, id, cJSON_GetArraySize(rows), err);
    if (rc == TN_OK) {
        struct tn_session *session = new_session(db, tn_json_str(tn_json_first(rows), "id", ""));
        rc = load(session, err);
        if (rc == TN_OK)
            *out = session;
        else
            tn_session_free(session);
    }
    cJSON_Delete(rows);
    return rc;
}

tn_rc tn_session_lock(struct tn_session *session, struct tn_err *err)
{
    if (session->lock >= 0)
        return TN_OK;
    TN_TRY(take_lock(session, err));
    return load(session, err);
}

tn_rc tn_session_remove(struct tn_session *session, struct tn_err *err)
{
    TN_TRY(tn_store_session_remove(session->db, session->id, err));
    return tn_fs_remove_tree(session->folder, err);
}

static tn_rc text_in(struct tn_session *session, const cJSON *manifest, const char *name,
                     const char **text, struct tn_err *err)
{
    int64_t revision = tn_json_int(manifest, name, 0);
    char *key = tn_format("%s@%" PRId64, name, revision);
    char *stored = tn_map_get(&session->texts, key);
    tn_rc rc = TN_OK;
    if (revision && !stored)
        rc = tn_store_artifact(session->db, session->id, name, revision, &stored, err);
    if (stored)
        tn_map_put(&session->texts, key, stored);
    free(key);
    *text = stored;
    return rc;
}

tn_rc tn_session_text(struct tn_session *session, const char *name, const char **text,
                      struct tn_err *err)
{
    return text_in(session, session->manifest, name, text, err);
}

tn_rc tn_session_text_at(struct tn_session *session, int64_t revision, const char *name,
                         const char **text, struct tn_err *err)
{
    if (revision == session->head)
        return tn_session_text(session, name, text, err);
    const cJSON *row = NULL;
    TN_TRY(read_revision(session, revision, &row, err));
    return text_in(session, tn_json_get(row, "manifest"), name, text, err);
}

tn_rc tn_session_json(struct tn_session *session, const char *name, cJSON **value,
                      struct tn_err *err)
{
    const char *text = NULL;
    *value = NULL;
    TN_TRY(tn_session_text(session, name, &text, err));
    if (text && tn_json_parse(text, strlen(text), value, err) != TN_OK)
        return tn_err_wrap(err, "the stored %s of session %s is damaged", name, session->id);
    return TN_OK;
}

/* Brings the plain files from `before`, a manifest or NULL, to the head. */
static tn_rc mirror_since(struct tn_session *session, const cJSON *before, struct tn_err *err)
{
    tn_rc rc = TN_OK;
    TN_JSON_EACH (entry, before) {
        char *path = tn_session_path(session, entry->string);
        if (!tn_json_get(session->manifest, entry->string))
            unlink(path);
        free(path);
    }
    for (const cJSON *entry = tn_json_first(session->manifest); entry && rc == TN_OK;
         entry = entry->next) {
        if (cJSON_Compare(entry, tn_json_get(before, entry->string), true))
            continue;
        const char *text = NULL;
        char *path = tn_session_path(session, tn_path_name(entry->string));
        rc = tn_session_text(session, entry->string, &text, err);
        if (rc == TN_OK && text)
            rc = tn_fs_write_text(path, text, err);
        free(path);
    }
    return rc;
}

tn_rc tn_session_mirror(struct tn_session *session, struct tn_err *err)
{
    return mirror_since(session, NULL, err);
}

tn_rc tn_session_save(struct tn_session *session, struct tn_err *err)
{
    TN_ASSERT(session->lock >= 0);
    tn_session_set_turn(session, session->turn);
    cJSON *summary = cJSON_CreateObject();
    tn_session_summary(session, summary);
    tn_json_set_str(summary, "stage", tn_stage_name(tn_state_stage(session->state)));
    struct tn_session_row row = {session->id,   session->target,  session->target_key,
                                 session->head, session->options, summary};
    tn_rc rc = tn_store_session_save(session->db, &row, err);
    cJSON_Delete(summary);
    return rc;
}

static cJSON *lend_copy(struct tn_session *session, const cJSON *object)
{
    cJSON *copy = object ? cJSON_Duplicate(object, true) : cJSON_CreateObject();
    cJSON_AddItemToArray(session->lent, copy);
    return copy;
}

static tn_rc add_artifact(struct tn_session *session, cJSON *manifest, const cJSON *artifact,
                          struct tn_err *err)
{
    const char *text = cJSON_GetStringValue(artifact);
    if (!text) {
        cJSON_DeleteItemFromObjectCaseSensitive(manifest, artifact->string);
        return TN_OK;
    }
    const char *present = NULL;
    TN_TRY(text_in(session, manifest, artifact->string, &present, err));
    struct tn_buf valid = {0};
    tn_utf8_repair(&valid, text, strlen(text));
    tn_rc rc = TN_OK;
    if (!tn_equal(present, tn_buf_str(&valid))) {
        tn_json_set_int(manifest, artifact->string, session->head);
        rc = tn_store_artifact_add(session->db, session->id, artifact->string, session->head,
                                   tn_buf_str(&valid), err);
    }
    tn_buf_release(&valid);
    return rc;
}

static tn_rc add_revision(struct tn_session *session, const struct tn_change *change,
                          struct tn_err *err)
{
    cJSON *state = lend_copy(session, session->state);
    cJSON *manifest = lend_copy(session, session->manifest);
    struct tn_revision_row row = {
        .parent = session->head,
        .stage = change->stage < TN_STAGE_COUNT ? tn_stage_name(change->stage) : NULL,
        .epoch = tn_state_epoch(state),
        .author = change->author,
        .action = change->action,
        .reason = change->reason ? change->reason : "",
        .note = change->note,
        .state = state,
        .manifest = manifest,
    };
    TN_JSON_EACH (item, change->state) {
        if (cJSON_IsNull(item))
            cJSON_DeleteItemFromObjectCaseSensitive(state, item->string);
        else
            tn_json_set_copy(state, item->string, item);
    }
    TN_TRY(tn_store_next_revision(session->db, session->id, &session->head, err));
    session->state = state;
    session->manifest = manifest;
    TN_TRY(tn_session_save(session, err));
    TN_JSON_EACH (artifact, change->artifacts)
        TN_TRY(add_artifact(session, manifest, artifact, err));
    return tn_store_revision_add(session->db, session->id, session->head, &row, err);
}

static void announce_decision(struct tn_session *session)
{
    struct tn_history history = {0};
    struct tn_err ignored;
    if (session->announce_take && tn_history_load(session, &history, &ignored) == TN_OK)
        session->announce_take(session->context, "decision",
                               tn_history_entry(&history, session->head));
    tn_history_release(&history);
}

tn_rc tn_session_stand_on(struct tn_session *session, int64_t revision,
                          const struct tn_change *change, struct tn_err *err)
{
    const struct tn_session before = *session;
    TN_TRY(tn_db_begin(session->db, err));
    tn_rc rc = revision == session->head ? TN_OK : load_revision(session, revision, err);
    if (rc == TN_OK)
        rc = change ? add_revision(session, change, err) : tn_session_save(session, err);
    rc = tn_db_end(session->db, rc, err);
    if (rc != TN_OK) {
        session->head = before.head;
        session->state = before.state;
        session->manifest = before.manifest;
        return rc;
    }
    rc = mirror_since(session, before.manifest, err);
    if (change)
        announce_decision(session);
    tn_session_announce(session);
    return rc;
}

tn_rc tn_session_commit(struct tn_session *session, const struct tn_change *change,
                        struct tn_err *err)
{
    return tn_session_stand_on(session, session->head, change, err);
}

bool tn_session_stops_at(const struct tn_session *session, enum tn_checkpoint checkpoint)
{
    return tn_equal(tn_json_str(session->options, "mode", NULL), "interactive") &&
           (checkpoint == TN_CHECKPOINT_CHANGES ||
            tn_names_have(tn_json_get(session->options, "stops"), tn_checkpoint_name(checkpoint)));
}

enum tn_checkpoint tn_session_waiting_at(const struct tn_session *session)
{
    enum tn_checkpoint checkpoint = tn_state_checkpoint(session->state);
    bool busy = tn_json_first(tn_json_get(session->state, TN_STATE_RETRIES)) != NULL;
    return tn_session_stops_at(session, checkpoint) && !busy ? checkpoint : TN_CHECKPOINT_NONE;
}

double tn_session_seconds(const struct tn_session *session)
{
    double running = session->clock_started > 0 ? tn_now() - session->clock_started : 0;
    return tn_json_double(session->options, "seconds", 0) + running;
}

void tn_session_set_turn(struct tn_session *session, const char *turn)
{
    tn_json_set_double(session->options, "seconds", tn_session_seconds(session));
    session->turn = turn;
    session->clock_started = turn && !tn_equal(turn, "developer") ? tn_now() : 0;
}
