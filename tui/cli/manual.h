/* The reference pages, made from the tables of commands, settings and keys. */
#ifndef TN_CLI_MANUAL_H
#define TN_CLI_MANUAL_H

#include "base/buf.h"

enum tn_manual_format { TN_MANUAL_ROFF, TN_MANUAL_MARKDOWN };

void tn_manual_put_commands(struct tn_buf *out, enum tn_manual_format format); /* tenon(1) */
void tn_manual_put_settings(struct tn_buf *out, enum tn_manual_format format); /* tenon.yaml(5) */

#endif
