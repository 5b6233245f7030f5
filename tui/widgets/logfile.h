/* A growing file of test output as a pager's source. It holds one offset for each 64 lines and
 * reads only what is shown, so a million lines cost about 130 kB. {0} is one with no file. */
#ifndef TN_WIDGETS_LOGFILE_H
#define TN_WIDGETS_LOGFILE_H

#include "widgets/pager.h"

#include <sys/types.h>

struct tn_logfile {
    char *path;
    bool is_open;
    int fd;
    bool behind;                   /* there may be bytes that were not looked at */
    off_t indexed;                 /* the end of the last whole line */
    off_t size;                    /* of what was looked at */
    size_t lines;                  /* whole ones */
    TN_VEC(off_t) pages;           /* where each page of lines starts */
    struct tn_buf page;            /* the page last read */
    size_t page_number;            /* that page's + 1, or 0 */
    size_t page_line, page_offset; /* the line last looked up in it */
};

/* Names the file, which need not exist yet, or says that it has grown. */
void tn_logfile_watch(struct tn_logfile *log, const char *path);
/* Takes in a bounded part of what is new. False if there was nothing. */
bool tn_logfile_work(struct tn_logfile *log);
struct tn_pager_source tn_logfile_source(struct tn_logfile *log);
void tn_logfile_release(struct tn_logfile *log);

#endif
