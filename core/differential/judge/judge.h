/* Turns what the fuzzer saw of a group into findings: says who is wrong, searches for more error,
 * tries the other modes, shrinks, and keeps one finding for each library, API, mode and cause.
 *
 *     tn_judge_begin(judge, group, seed);
 *     tn_judge_offer(…);                      for disagreements, crashes and some agreements
 *     tn_judge_conclude(judge, seconds, compile, findings, err);
 *     tn_findings_save(db, findings, err);    in the process that has the database
 */
#ifndef TN_DIFFERENTIAL_JUDGE_JUDGE_H
#define TN_DIFFERENTIAL_JUDGE_JUDGE_H

#include "differential/group.h"
#include "differential/runner.h"
#include "store/db.h"

struct tn_judge;

/* It borrows all three. The referee starts when it is first needed. */
struct tn_judge *tn_judge_new(const struct tn_config *config, struct tn_runner *runner,
                              struct tn_host *host);
void tn_judge_free(struct tn_judge *judge);

/* Borrows the group until tn_judge_conclude returns. Its members that `ran`, and whose libraries
 * the runner has started, are judged. */
void tn_judge_begin(struct tn_judge *judge, const struct tn_group *group, uint64_t seed);

/* Shows the judge case `index` of batches that ran the same cases, one batch for each member.
 * `element` is a flat index into the first output at which they disagree; for an agreement, a
 * crash or a hang, any index will do. It takes about a microsecond unless the case is of a kind
 * that the judge has not seen yet, which it then copies. */
void tn_judge_offer(struct tn_judge *judge, const struct tn_batch *batches, size_t count,
                    size_t index, size_t element);

/* Screens the cases of a round (screen.h), and keeps what that doubts. There is a batch for each
 * member, with a count of 0 for one that did not run. *values grows by the elements screened. */
tn_rc tn_judge_screen(struct tn_judge *judge, const struct tn_batch *batches, size_t count,
                      uint64_t *values, struct tn_err *err);

/* The part, from 0 to 1, of a group's time that is best left to tn_judge_conclude. */
double tn_judge_share(const struct tn_group *group);

/* Appends findings (docs/formats.md) to the array. They hold no paths, so they may be saved on
 * another machine. It aims at `seconds`, but finishes a minimum of work however long that takes;
 * with 0 it does a fixed amount, so that one seed gives the same findings every time. With
 * `compile` and seconds enough, it starts real compilers. */
tn_rc tn_judge_conclude(struct tn_judge *judge, double seconds, bool compile, cJSON *findings,
                        struct tn_err *err);
/* In place of that, for a group of chains (chains.h), which takes the time that it needs. */
tn_rc tn_judge_conclude_chains(struct tn_judge *judge, size_t *compared, cJSON *findings,
                               struct tn_err *err);

#endif
