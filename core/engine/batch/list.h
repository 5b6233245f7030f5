/* A list of targets, as people type it or a spreadsheet saves it (docs/batches.md). */
#ifndef TN_ENGINE_BATCH_LIST_H
#define TN_ENGINE_BATCH_LIST_H

#include "base/host.h"
#include "base/vec.h"

/* Pushes the targets in a list's text. `file` is where it came from, or NULL: a relative path that
 * leads nowhere from the working folder is tried from the file's. The host is warned of a word
 * that is left out and might have been meant as a target. */
void tn_batch_parse_list(const char *text, const char *file, struct tn_host *host,
                         struct tn_strvec *targets);

/* False for a path, with or without ":name", that does not exist. */
bool tn_batch_leads_somewhere(const char *spec);

#endif
