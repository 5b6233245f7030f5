/* Tools for a model that has no tool calls: it writes a line `TOOL name {"argument": …}`. */
#ifndef TN_LLM_TEXT_TOOLS_H
#define TN_LLM_TEXT_TOOLS_H

#include "llm/message.h"

/* The question's system prompt and messages, with tools, calls and results put into words.
 * The caller frees both. */
char *tn_text_tools_system(const struct tn_question *question);
cJSON *tn_text_tools_messages(const struct tn_question *question);

/* Moves the calls of any of `tools` from the reply's text to its calls. What follows the last is
 * dropped, since it can only be a result that the model made up. */
void tn_text_tools_read(struct tn_reply *reply, const cJSON *tools);

#endif
