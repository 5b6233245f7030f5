/* What a model may do: search and read the project and the target's library, inspect a name, and
 * run a snippet in the sandbox. Nothing can be written. Hidden files, secret files and the
 * workspace are out of reach, whatever link leads to them. */
#ifndef TN_FLOW_AGENT_TOOLS_H
#define TN_FLOW_AGENT_TOOLS_H

#include "flow/agent/talk.h"

enum { TN_TOOL_MAX_RESULT_BYTES = 8000 };

cJSON *tn_tools_declare(const struct tn_agent *agent); /* as tn_question wants; the caller frees */

/* Appends the result. A bad call is a result too, which says what is wrong. */
tn_rc tn_tools_run(const struct tn_agent *agent, const struct tn_tool_call *call,
                   struct tn_buf *result, struct tn_err *err);

/* The name by which the tools know a file. It has none of the folders above the project or the
 * library. The caller frees. */
char *tn_tools_shown_path(const struct tn_agent *agent, const char *path);

/* The tools on files. What the model got wrong is TN_EINPUT. */
tn_rc tn_tool_search(const struct tn_agent *agent, const cJSON *arguments, struct tn_buf *result,
                     struct tn_err *err);
tn_rc tn_tool_read_file(const struct tn_agent *agent, const cJSON *arguments, struct tn_buf *result,
                        struct tn_err *err);

#endif
