/* Stage 2: what the model claims of the target, as bullets and the code that they name. */
#include "base/text.h"
#include "flow/agent/context.h"
#include "flow/agent/talk.h"
#include "flow/session/requirements.h"

#include <ctype.h>

enum { MAX_BULLETS = 200, MAX_BULLET_BYTES = 1500, MAX_CODE_BYTES = 64 << 10 };

struct requiring {
    const char *known;
    struct tn_agent_claims *found;
};

/* What follows a bullet or a number and any id that the model gave; NULL for another line. */
static const char *after_bullet(const char *line)
{
    size_t digits = strspn(line, "0123456789");
    const char *text = line + digits;
    if (!*text || !strchr(digits ? ".)" : "-*+", *text) || text[1] != ' ')
        return NULL;
    text = tn_skip_space(text + 1);
    const char *id = text + strspn(text, "*");
    if (id[0] == 'R' && isdigit((unsigned char)id[1]))
        text = id + 1 + strspn(id + 1, "0123456789");
    return text == id || text < id ? text : text + strspn(text, "*:.) ");
}

/* A block of code that the output limit cut off is left out. Gives the number of bullets. */
static size_t read_reply(const struct requiring *requiring, const char *reply)
{
    struct tn_agent_claims *found = requiring->found;
    struct tn_buf code = {0};
    struct tn_span span;
    size_t bullets = 0;
    for (bool in_code = false; tn_next_line(&reply, &span);) {
        char *line = tn_trim(tn_strndup(span.data, span.len));
        const char *text = in_code ? NULL : after_bullet(line);
        if (tn_requirements_is_fence(line)) {
            if (found->code.len + code.len < MAX_CODE_BYTES)
                tn_buf_puts(&found->code, tn_buf_str(&code));
            tn_buf_clear(&code);
            in_code = !in_code && (strcasestr(line, "py") || tn_starts_with(reply, "def ") ||
                                   tn_starts_with(reply, "class "));
        } else if (in_code) {
            tn_buf_printf(&code, "%.*s\n", TN_SPAN(span));
        } else if (!tn_is_empty(text) && strlen(text) <= MAX_BULLET_BYTES &&
                   found->bullets.len < MAX_BULLETS && !strstr(requiring->known, text)) {
            tn_strvec_push_unique(&found->bullets, text);
        }
        bullets += text != NULL;
        free(line);
    }
    tn_buf_release(&code);
    return bullets;
}

static tn_rc check(void *context, const char *reply, struct tn_buf *complaint, struct tn_err *err)
{
    (void)err;
    if (!read_reply(context, reply) &&
        strncasecmp(tn_skip_space(reply), "none", strlen("none")) != 0)
        tn_buf_puts(complaint, "There is no bullet in that reply. Start each line with \"- \".");
    return TN_OK;
}

tn_rc tn_agent_require(struct tn_agent *agent, const struct tn_agent_brief *brief,
                       struct tn_agent_claims *out, struct tn_err *err)
{
    struct requiring requiring = {brief->requirements ? brief->requirements : "", out};
    struct tn_talk talk = {.stage = "requirements",
                           .tools = !brief->is_frugal,
                           .takes_cut_reply = true,
                           .check = check,
                           .context = &requiring};
    tn_talk_show_source(agent, &talk);
    tn_prompt_set(&talk.values, "function_doc", brief->function_doc);
    tn_prompt_set_take(&talk.values, "requirements",
                       tn_context_requirements(brief->requirements, NULL));
    return tn_talk(agent, brief, &talk, err);
}

tn_rc tn_agent_find_inputs(struct tn_agent *agent, const char *other, struct tn_agent_claims *out,
                           struct tn_err *err)
{
    struct requiring requiring = {"", out};
    struct tn_talk talk = {
        .stage = "compare", .takes_cut_reply = true, .check = check, .context = &requiring};
    tn_talk_show_source(agent, &talk);
    tn_prompt_set(&talk.values, "other", other);
    return tn_talk(agent, &(struct tn_agent_brief){.is_frugal = true}, &talk, err);
}

void tn_agent_claims_release(struct tn_agent_claims *claims)
{
    tn_strvec_release(&claims->bullets);
    tn_buf_release(&claims->code);
}
