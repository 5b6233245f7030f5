/* One finding, described in the same way by the browser and by `tenon findings show`. */
#ifndef TN_VIEWS_FINDING_H
#define TN_VIEWS_FINDING_H

#include "base/json.h"
#include "widgets/canvas.h"

enum { TN_FINDING_LABEL_WIDTH = 10 };

void tn_put_finding(struct tn_styled *out, const cJSON *finding);
/* The error against the input, or a line that says why there is no such plot. */
void tn_draw_finding_plot(struct tn_canvas *canvas, struct tn_rect rect, const cJSON *finding);

struct tn_screen;
/* Tells how one of the `replays` of findings.replay went. */
void tn_show_replay(struct tn_screen *screen, const cJSON *outcome);

/* The caller frees both. "torch.mm +2" for a row of three findings, and "torch-old:torch.mm" where
 * the API does not tell its library; "4 alike, 9 minor", or "", for what a result of findings.list
 * leaves out. */
char *tn_finding_row_api(const cJSON *row);
char *tn_findings_hidden(const cJSON *list);

#endif
