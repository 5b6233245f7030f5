/* Signals as something to poll for. */
#ifndef TN_SIGNALS_H
#define TN_SIGNALS_H

#include <stdbool.h>

/* Catches hang-up, interrupt, terminate, stop, continue, resize and a child's end. Returns a
 * descriptor that is readable when one has come, or -1 with errno set. */
int tn_signals_catch(void);
int tn_signals_next(void); /* 0 when there is none */
void tn_signals_release(void);

/* Stops this process, or its whole group, until the shell continues it. */
void tn_signals_stop(bool whole_group);

#endif
