/* Starts a check, a run or a comparison from the home screen. If it fails for want of an
 * environment, offers to make that, and then starts it again. */
#ifndef TN_VIEWS_HOME_START_H
#define TN_VIEWS_HOME_START_H

#include "screen.h"

struct tn_job_starter {
    struct tn_screen *screen; /* set by the owner; the rest starts as zero */
    const char *job;          /* the last that was started, or is being picked for */
    char *target;
    char *environment; /* that is offered */
};

/* `job` is "check", "run" or "compare", and a constant. */
void tn_job_starter_start(struct tn_job_starter *starter, const char *job, const char *target);
void tn_job_starter_pick(struct tn_job_starter *starter, const char *job);
void tn_job_starter_see_reply(struct tn_job_starter *starter, const cJSON *event);
void tn_job_starter_release(struct tn_job_starter *starter);

#endif
