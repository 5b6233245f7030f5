/* Keeps the values of sandbox.env inside the sandbox, by replacing them in all that comes out.
 * A value is known by its short pieces, so it is also found when it has been shortened, wrapped or
 * escaped, or put in base64 or hexadecimal. */
#ifndef TN_EXEC_SANDBOX_MASK_H
#define TN_EXEC_SANDBOX_MASK_H

#include "base/json.h"
#include "base/map.h"
#include "exec/process.h"

#define TN_MASK_TEXT "<sandbox.env>"

/* Pushes the pieces of the value of NAME=VALUE, if tn_passed_is_secret. */
void tn_mask_pieces_add(struct tn_strvec *pieces, const char *assignment);
/* Drops the pieces that occur in a text which is no secret, such as the code under test. */
void tn_mask_pieces_spare(struct tn_strvec *pieces, const char *text);

/* {0} replaces nothing. */
struct tn_mask {
    struct tn_set hashes;
    uint32_t lengths; /* a bit for each length of piece */
};

void tn_mask_init(struct tn_mask *mask, const struct tn_strvec *pieces);
void tn_mask_release(struct tn_mask *mask);

/* Appends the bytes, masked. */
void tn_mask_put(const struct tn_mask *mask, struct tn_buf *out, const char *bytes, size_t len);
/* Masks every string of a tree, in place. */
void tn_mask_json(const struct tn_mask *mask, cJSON *tree);
/* Passes a stream on, masked. An unfinished line waits in `held`, which the caller releases, since
 * a value may arrive in two parts; a `len` of 0 passes that on too. */
void tn_mask_stream(const struct tn_mask *mask, struct tn_buf *held, const char *bytes, size_t len,
                    tn_output_fn *pass_on, void *context);

#endif
