/* A session's report. It is made from what is stored, so it needs no interpreter, and an unfinished
 * session has one too. Every format shows the same data, which `json` gives as it is. */
#ifndef TN_FLOW_REPORT_REPORT_H
#define TN_FLOW_REPORT_REPORT_H

#include "flow/session/session.h"

/* `format` is md, html, json, junit, cobertura or checkpoint. The caller frees *out, set only on
 * TN_OK. */
tn_rc tn_report_render(struct tn_session *session, const char *format, char **out,
                       struct tn_err *err);
/* The Markdown report as it will be once `step` is committed. */
tn_rc tn_report_ahead(struct tn_session *session, const struct tn_change *step, char **out,
                      struct tn_err *err);

/* The formats, from the data (docs/formats.md). */
void tn_report_put_markdown(struct tn_buf *out, const cJSON *data);
/* Markdown: what to know before the suite is saved. */
void tn_report_put_checkpoint(struct tn_buf *out, const cJSON *data);
void tn_report_put_html(struct tn_buf *out, const cJSON *data);
void tn_report_put_junit(struct tn_buf *out, const cJSON *data);

/* "118 of 126 (93%)" */
void tn_report_put_ratio(struct tn_buf *out, const cJSON *ratio);
/* ", 358 untried, 4 unreached": the mutants that a score says nothing of. */
void tn_report_put_left_out(struct tn_buf *out, const cJSON *ratio);

#endif
