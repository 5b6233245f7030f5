/* A finding: whatever is wrong, by any command. It is a JSON record (docs/formats.md), and it has a
 * *kind*: a broken `law`, a `change` between revisions, or a `differential` between libraries.
 *
 * The differential side builds its own records, with their numeric detail. Any other command fills
 * a struct tn_finding, and gives it to tn_findings_add (source.h). */
#ifndef TN_FINDINGS_FINDING_H
#define TN_FINDINGS_FINDING_H

#include "base/json.h"
#include "target/target.h"

enum { TN_FINDING_ID_LENGTH = 10 };

/* All is borrowed. Only `kind`, `api`, `law`, `verdict`, `claim` and `code` may not be NULL. */
struct tn_finding {
    /* These four make the id, so none may depend on a seed, a line number or the machine. */
    const char *kind;  /* "law" or "change" */
    const char *api;   /* the subject: "shop.stats.median" */
    const char *law;   /* "arguments-unchanged" */
    const char *cause; /* tells apart the ways in which one API breaks one law */

    const char *verdict;     /* "defect", "crash" or "question"; "changed" or "removed" */
    const char *promised_by; /* "stats.py:7" */
    const char *claim;       /* one sentence, with no full stop */
    const char *input;
    const char *got;
    const char *expected;

    /* Python that raises while the fault is there; for a crash, that ends its process. It imports
     * what it needs as the target's test file would (tn_target_put_imports). */
    const char *code;
    const char *test;    /* if `code` is a pytest module: the test that fails */
    const cJSON *detail; /* an object of more fields for the record */
};

/* The record of a finding in that target. The caller frees. */
cJSON *tn_finding_record(const struct tn_finding *finding, const struct tn_target *target);

/* Ids are kept in baselines, so how they are made never changes. The caller frees each. */
char *tn_finding_id(const cJSON *finding);
char *tn_differential_id(const char *library, const char *api, const char *mode,
                         const char *verdict, const char *cause);

const char *tn_finding_kind(const cJSON *finding); /* borrowed */
bool tn_finding_is_differential(const cJSON *finding);
/* A *bug* fails a check unless it is accepted: a defect, a crash or a change. */
bool tn_finding_is_bug(const cJSON *finding);
/* Where the findings of a reported verdict begin in lists: higher comes first. */
int tn_verdict_rank(const char *verdict);
/* Bugs and questions are *reported*: they have a number and a script, and lists show them. */
bool tn_finding_is_reported(const cJSON *finding);

/* "bug_007_i0", from its number and its subject; NULL without a number. The caller frees. */
char *tn_finding_name(const cJSON *finding);
/* "torch.i0(x=90.0) in float32 gives inf, not 5.139238e+37" */
void tn_finding_put_claim(struct tn_buf *out, const cJSON *finding);
/* For a script: a comment each for what it got and expected, and where. found_in may be NULL. */
void tn_finding_put_outcome_comments(struct tn_buf *out, const cJSON *finding,
                                     const char *found_in);

#endif
