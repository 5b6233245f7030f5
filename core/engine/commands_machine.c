/* The machine that tenon runs on: environments, Slurm's queue, and the doctor. */
#include "engine/doctor.h"
#include "engine/request.h"
#include "exec/python/environment.h"
#include "exec/slurm/slurm.h"

static tn_rc create_environments(struct tn_request *request, cJSON *result, struct tn_err *err)
{
    cJSON *made = tn_json_set_array(result, "environments");
    TN_JSON_EACH (name, tn_json_get(request->args, "names")) {
        if (!cJSON_IsString(name))
            return tn_fail(err, TN_EINPUT, "the name of an environment must be text");
        char *python;
        TN_TRY(tn_env_create(name->valuestring, tn_json_str(request->args, "installer", NULL),
                             request->host, &python, err));
        cJSON *entry = tn_json_push_object(made);
        tn_json_set_str(entry, "name", name->valuestring);
        tn_json_set_str(entry, "python", python);
        free(python);
    }
    return TN_OK;
}

static tn_rc list_environments(struct tn_request *request, cJSON *result, struct tn_err *err)
{
    (void)request;
    (void)err;
    char *folder = tn_env_folder();
    tn_json_set_str(result, "folder", folder);
    free(folder);
    tn_env_describe_all(tn_json_set_array(result, "environments"));
    return TN_OK;
}

static tn_rc examine(struct tn_request *request, cJSON *result, struct tn_err *err)
{
    return tn_doctor_examine(request, tn_json_set_array(result, "checks"), err);
}

static tn_rc list_arrays(struct tn_request *request, cJSON *result, struct tn_err *err)
{
    return tn_slurm_list(request->config, request->host, tn_json_set_array(result, "arrays"), err);
}

static tn_rc cancel_arrays(struct tn_request *request, cJSON *result, struct tn_err *err)
{
    size_t cancelled;
    TN_TRY(tn_slurm_cancel(request->config, request->host, &cancelled, err));
    tn_json_set_int(result, "cancelled", (int64_t)cancelled);
    return TN_OK;
}

const struct tn_command tn_machine_commands[] = {
    {"env.create", TN_COMMAND_JOB, create_environments},
    {"env.list", TN_COMMAND_QUERY, list_environments},
    {"doctor", TN_COMMAND_JOB, examine},
    {"slurm.list", TN_COMMAND_JOB, list_arrays},
    {"slurm.cancel", TN_COMMAND_JOB, cancel_arrays},
    {NULL},
};
