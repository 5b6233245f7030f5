/* The checks of `tenon doctor` that are the engine's to make. */
#ifndef TN_ENGINE_DOCTOR_H
#define TN_ENGINE_DOCTOR_H

#include "engine/request.h"

/* Pushes {name, status: ok|warning|failed, detail, remedy} for each. Fails only when cancelled. */
tn_rc tn_doctor_examine(struct tn_request *request, cJSON *checks, struct tn_err *err);

#endif
