#include "cases/suspicion.h"

#include "base/buf.h"
#include "base/text.h"

struct tn_suspicion *tn_suspicion_new_take(const char *law, const char *verdict,
                                           const char *promised_by, const char *got,
                                           const char *expected, char *reason_take)
{
    struct tn_suspicion *suspicion = TN_NEW(struct tn_suspicion);
    *suspicion = (struct tn_suspicion){law,
                                       verdict,
                                       tn_strdup(promised_by),
                                       reason_take,
                                       .got = tn_strdup(got),
                                       .expected = tn_strdup(expected)};
    return suspicion;
}

void tn_suspicion_free(struct tn_suspicion *suspicion)
{
    if (!suspicion)
        return;
    free(suspicion->promised_by);
    free(suspicion->reason);
    free(suspicion->input);
    free(suspicion->got);
    free(suspicion->expected);
    free(suspicion->subject);
    free(suspicion->imports);
    free(suspicion->body);
    free(suspicion);
}

const char *tn_suspicion_cause(const char *law, const char *reason)
{
    if (tn_equal(law, "requirement") && strstr(reason, ": "))
        return strstr(reason, ": ") + 2;
    return tn_equal(law, "requirement") || tn_equal(law, "docstring-example") ||
                   tn_equal(law, "no-internal-error") || tn_equal(law, "restored-object")
               ? reason
               : NULL;
}
