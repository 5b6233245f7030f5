#include "config/keys.h"

/* A row is: name, type, default, help, then any other members by name. */
// clang-format off
const struct tn_key tn_keys[] = {
    {"workspace", TN_KEY_PATH, ".tenon", "The folder for sessions and findings.", .guard = TN_KEY_CONFINED},
    {"python", TN_KEY_PROGRAM, NULL, "The interpreter that runs the code under test.", .guard = TN_KEY_GUARDED},
    {"libraries.*", TN_KEY_PROGRAM, NULL, "The interpreter for one library.", .guard = TN_KEY_GUARDED},

    {"project.root", TN_KEY_PATH, NULL, "The project's top folder.", .guard = TN_KEY_CONFINED},
    {"project.test_file_template", TN_KEY_TEXT, NULL, "Where a suite goes, such as tests/test_{target_slug}.py.", .guard = TN_KEY_CONFINED, .form = TN_FORM_TEMPLATE},
    {"project.prompts", TN_KEY_PATH, NULL, "A folder of prompts that replace the built-in ones.", .guard = TN_KEY_CONFINED},

    {"commands.compile", TN_KEY_TEXT, NULL, "Builds the project: once, outside the sandbox.", .guard = TN_KEY_GUARDED},
    {"commands.install", TN_KEY_TEXT, NULL, "Installs the project: once, outside the sandbox.", .guard = TN_KEY_GUARDED},
    {"commands.run_test", TN_KEY_TEXT, NULL, "Replaces the final cold run of the suite.", .guard = TN_KEY_GUARDED},

    {"compare.seconds", TN_KEY_NUMBER, "30", "The budget of `tenon compare` for the whole, in seconds.", .max = 1e6},

    {"run.mode", TN_KEY_CHOICE, NULL, "Whether a run waits at checkpoints. Unset: only on a terminal.", .choices = "interactive|full-auto"},
    {"run.generator", TN_KEY_CHOICE, "auto", "What writes the tests. auto is hybrid with a model, else search. With search, check and compare ask no model either.", .choices = "auto|search|llm|hybrid"},
    {"run.epoch", TN_KEY_INT, "5", "The most passes through generate, execute and analyze.", .min = 1, .max = 1000},
    {"run.seconds", TN_KEY_NUMBER, "30", "The search budget of a run, in seconds.", .max = 1e6},
    {"run.max_calls", TN_KEY_INT, NULL, "A search budget in calls instead of seconds.", .min = 1},
    {"run.timeout", TN_KEY_NUMBER, "30", "The time limit of one test, in seconds.", .min = 0.01, .max = 1e6},
    {"run.seed", TN_KEY_INT, NULL, "The seed of the search."},
    {"run.block_limit", TN_KEY_INT, "3", "The most blocks that one repair may change.", .min = 1, .max = 1000},
    {"run.mutation_seconds", TN_KEY_NUMBER, "8", "The budget for trying mutants, in seconds. 0 turns that off.", .max = 1e6},
    {"run.private", TN_KEY_BOOL, "false", "Whether tests may call a private name for what nothing public reaches. Where it is not set, they may if the target has no public name."},
    {"run.laws", TN_KEY_BOOL, "true", "Whether a run also tries the laws of `tenon check`, and writes tests of them."},
    {"run.solver", TN_KEY_BOOL, "true", "Whether guards that the search does not pass go to Z3, in an environment that is made when it is first needed."},
    {"run.recipes", TN_KEY_LIST, NULL, "The project's own recipe files, relative to its root.", .form = TN_FORM_PATH},
    {"run.stops", TN_KEY_LIST, "requirements,plan,blocks,save", "The checkpoints at which a supervised run waits."},
    {"run.baseline", TN_KEY_PATH, NULL, "A file of accepted findings. A run exits with 1 on a defect or a crash that it lacks.", .guard = TN_KEY_CONFINED},
    {"run.fail_under", TN_KEY_NUMBER, NULL, "Exit with 1 below this percentage of lines plus branches.", .max = 100},

    {"check.seconds", TN_KEY_NUMBER, "10", "The budget of `tenon check` for each module, in seconds.", .max = 1e6},
    {"check.laws", TN_KEY_LIST, NULL, "The project's own files of laws, relative to its root.", .form = TN_FORM_PATH},
    {"check.requirements", TN_KEY_PATH, NULL, "A requirements.md whose clauses bind `tenon check`.", .guard = TN_KEY_CONFINED},

    {"api.provider", TN_KEY_CHOICE, "openai", "The model service. openai also stands for any that copies its protocol.", .choices = "openai|anthropic|deepseek|azure|openrouter|ollama|llama.cpp|vllm", .guard = TN_KEY_GUARDED},
    {"api.base_url", TN_KEY_TEXT, NULL, "The address of the model service.", .variable = "TENON_BASE_URL", .guard = TN_KEY_GUARDED},
    {"api.model", TN_KEY_TEXT, NULL, "The model. Naming one turns it on.", .variable = "TENON_MODEL", .guard = TN_KEY_GUARDED},
    {"api.api_key", TN_KEY_TEXT, NULL, "The service's key. Only in the user's file.", .variable = "TENON_API_KEY", .guard = TN_KEY_SECRET},
    {"api.temperature", TN_KEY_NUMBER, NULL, "The sampling temperature. Unset: the service's own.", .max = 2},
    {"api.max_tokens", TN_KEY_INT, NULL, "The most tokens in one reply. Unset: the service's own limit.", .min = 1, .max = 1e7},
    {"api.prompt_tokens", TN_KEY_INT, NULL, "The most tokens in one request. Unset: 24000, or 3000 for Ollama.", .min = 500, .max = 1e7},
    {"api.reasoning_effort", TN_KEY_TEXT, NULL, "Sent as reasoning_effort to an OpenAI-compatible service."},
    {"api.tools", TN_KEY_CHOICE, "auto", "How the model calls tools: natively if it can, in plain text, or not at all.", .choices = "auto|text|off"},
    {"api.json_mode", TN_KEY_BOOL, "false", "Whether to ask an OpenAI-compatible service for its JSON mode."},
    {"api.timeout", TN_KEY_NUMBER, "600", "Seconds that the model may be silent. A whole reply may take three times that.", .min = 0.01, .max = 1e6},
    {"api.retries", TN_KEY_INT, "4", "Further attempts after a passing failure of the service.", .max = 100},
    {"api.input_price", TN_KEY_NUMBER, NULL, "The price of a million input tokens.", .max = 1e9, .guard = TN_KEY_GUARDED},
    {"api.output_price", TN_KEY_NUMBER, NULL, "The price of a million output tokens.", .max = 1e9, .guard = TN_KEY_GUARDED},
    {"api.max_tokens_total", TN_KEY_INT, NULL, "Stop asking the model once a run has used this many tokens.", .guard = TN_KEY_GUARDED},
    {"api.max_cost", TN_KEY_NUMBER, NULL, "Stop asking the model once a run has cost this much.", .max = 1e9, .guard = TN_KEY_GUARDED},

    {"sandbox.level", TN_KEY_CHOICE, "auto", "How code under test is contained.", .choices = "auto|bubblewrap|landlock|none", .guard = TN_KEY_GUARDED},
    {"sandbox.memory_mb", TN_KEY_INT, "4096", "Resident memory for each worker, in MB.", .min = 32, .max = 1e8, .guard = TN_KEY_GUARDED},
    {"sandbox.total_memory_mb", TN_KEY_INT, NULL, "Memory for all workers of a command together, in MB. At most, and when unset, 85% of what is free.", .min = 32, .max = 1e8, .guard = TN_KEY_GUARDED},
    {"sandbox.cores", TN_KEY_INT, NULL, "Cores for all workers of a command together. At most, and when unset, those that tenon may use.", .min = 1, .max = 1e6, .guard = TN_KEY_GUARDED},
    {"sandbox.disk_mb", TN_KEY_INT, "512", "The size of a scratch folder, in MB.", .min = 1, .max = 1e8, .guard = TN_KEY_GUARDED},
    {"sandbox.output_mb", TN_KEY_INT, "64", "Output from one test or case, in MB.", .min = 1, .max = 1e6, .guard = TN_KEY_GUARDED},
    {"sandbox.processes", TN_KEY_INT, "64", "Processes for each worker.", .min = 4, .max = 1e6, .guard = TN_KEY_GUARDED},
    {"sandbox.read", TN_KEY_LIST, NULL, "More paths that the sandbox may read.", .guard = TN_KEY_GUARDED, .form = TN_FORM_PATH},
    {"sandbox.hide", TN_KEY_LIST, NULL, "More paths or patterns to hide from the sandbox and from a model.", .guard = TN_KEY_GUARDED, .form = TN_FORM_PATH},
    {"sandbox.env", TN_KEY_LIST, NULL, "More environment variables to pass into the sandbox.", .guard = TN_KEY_GUARDED, .form = TN_FORM_VARIABLE},
    {"sandbox.gpu", TN_KEY_BOOL, "true", "Whether code that uses a GPU may have it.", .guard = TN_KEY_GUARDED},

    {"diff.operations", TN_KEY_LIST, NULL, "More files or folders of operations and their formulas.", .form = TN_FORM_PATH},
    {"diff.libraries", TN_KEY_LIST, NULL, "YAML files that describe more libraries to compare.", .guard = TN_KEY_GUARDED, .form = TN_FORM_PATH},
    {"diff.adapters", TN_KEY_LIST, NULL, "YAML files that say how to call particular APIs.", .form = TN_FORM_PATH},
    {"slurm.groups_per_task", TN_KEY_INT, "20", "How many groups of a fuzzing run share one task, and its imports.", .min = 1, .max = 200},
    {"diff.timeout", TN_KEY_NUMBER, "10", "The seconds after which one call of a library is a hang.", .min = 0.01, .max = 1e6},

    {"batch.memory_mb", TN_KEY_INT, "1024", "The free memory that each job of a batch needs, in MB.", .min = 1, .max = 1e8},
    {"slurm.options", TN_KEY_LIST, NULL, "More options for sbatch, such as --partition=short.", .guard = TN_KEY_GUARDED},
    {"slurm.use_model", TN_KEY_BOOL, "false", "Whether jobs may use the model, and are given its key.", .guard = TN_KEY_GUARDED},
    {"slurm.targets_per_task", TN_KEY_INT, "1", "How many targets of a batch share one task, and its imports.", .min = 1, .max = 200},
    {"slurm.array_size", TN_KEY_INT, "1000", "The most tasks in one job array; keep it within the cluster's MaxArraySize.", .min = 1, .max = 4e6},
    {"slurm.poll_seconds", TN_KEY_NUMBER, "10", "The longest pause between looks at the queue.", .min = 0.1, .max = 3600},

    {"ui.theme", TN_KEY_TEXT, "default", "The workbench's theme."},
    {"ui.ascii", TN_KEY_BOOL, "false", "Whether to draw with ASCII alone."},
    {"ui.mouse", TN_KEY_BOOL, "false", "Whether the workbench takes clicks and the wheel."},

    {NULL},
};
// clang-format on
