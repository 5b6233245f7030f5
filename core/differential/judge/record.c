#include "differential/judge/record.h"

#include "base/text.h"
#include "differential/form_text.h"
#include "findings/finding.h"

#include <math.h>

enum { SHOWN_ELEMENTS = 9, STORED_ELEMENTS = 256 };

static enum tn_dtype dtype_of(const struct tn_witness *witness)
{
    return tn_arguments_dtype(witness->standard.judging->operation, witness->point->arrays);
}

static bool is_bug(const struct tn_witness *witness)
{
    return witness->ruling.verdict <= TN_VERDICT_CRASH;
}

/* Complex and integer inputs run other code than floats do. The caller frees. */
static char *cause_of(const struct tn_witness *witness)
{
    const struct tn_call_form *form = witness->standard.call.form;
    if (form && witness->ruling.verdict == TN_VERDICT_DEFECT)
        return tn_strdup(form->cause);
    enum tn_dtype dtype = dtype_of(witness);
    const char *kind = tn_dtype_is_complex(dtype) ? "complex-"
                       : tn_dtype_is_exact(dtype) ? "integer-"
                                                  : "";
    return tn_format("%s%s", witness->ruling.verdict == TN_VERDICT_DEFECT ? kind : "",
                     witness->ruling.cause);
}

static char *id_of(const struct tn_witness *witness)
{
    const struct tn_api_call *call = &witness->standard.call;
    char *cause = cause_of(witness);
    char *id =
        tn_differential_id(call->adapter->library->name, call->adapter->api, tn_api_call_mode(call),
                           tn_verdict_name(witness->ruling.verdict), cause);
    free(cause);
    return id;
}

/* Higher is more serious. The thousands are the verdict, and the hundreds the kind of input. */
static int rank_of(const struct tn_witness *witness)
{
    static const int modes[TN_MODE_COUNT] = {60, 50, 25, 0};
    const struct tn_ruling *ruling = &witness->ruling;
    enum tn_dtype dtype = dtype_of(witness);
    enum tn_mode mode = witness->standard.call.mode;
    if (ruling->verdict == TN_VERDICT_CRASH)
        return 1000 * TN_VERDICT_COUNT + 699;
    bool narrow = dtype == TN_FLOAT16 || dtype == TN_BFLOAT16;
    bool ordinary = !narrow && tn_arguments_ordinary(witness->standard.judging->operation,
                                                     witness->point->arrays);
    int rank = 1000 * (TN_VERDICT_COUNT - (int)ruling->verdict) + modes[mode];
    bool value = mode <= TN_MODE_COMPILED && !narrow;
    bool lost = tn_equal(ruling->cause, "nan") || tn_equal(ruling->cause, "infinity");
    rank += 200 * ordinary + 100 * ruling->strict + 200 * value;
    rank +=
        200 * (ordinary && (ruling->strict || (value && lost))) + 20 * !tn_dtype_is_complex(dtype);
    return rank + (int)fmax(0, fmin(9, 2 * log10(ruling->error.relative + 1e-9) + 7));
}

static const char *severity_of(const struct tn_witness *witness)
{
    int weight = rank_of(witness) % 1000;
    return !is_bug(witness) ? "none" : weight >= 500 ? "high" : weight >= 300 ? "medium" : "low";
}

static char *input_text(const struct tn_witness *witness)
{
    const struct tn_operation *operation = witness->standard.judging->operation;
    const struct tn_api_call *call = &witness->standard.call;
    struct tn_buf text = {0};
    for (size_t a = 0; a < operation->argument_count; a++) {
        const struct tn_array *array = &witness->point->arrays[a];
        tn_buf_printf(&text, "%s%s=", a ? ", " : "", operation->arguments[a].name);
        if (operation->form == TN_FORM_ELEMENTWISE && array->count == 1)
            tn_array_put_element(&text, array, 0);
        else
            tn_array_put(&text, array, SHOWN_ELEMENTS);
    }
    for (size_t i = 0; i < operation->option_count; i++) {
        const struct tn_operation_option *option = &operation->options[i];
        tn_buf_printf(&text, "%s%s=%s", text.len ? ", " : "", option->name,
                      call->options[i] ? call->options[i] : option->values.items[0]);
    }
    if (witness->length > 1)
        tn_buf_printf(&text, " (%zu times)", witness->length);
    if (witness->among)
        tn_buf_printf(&text, " (among %zu)", witness->among->arrays[0].count);
    return tn_buf_detach(&text);
}

static void set_element(cJSON *object, const char *key, const struct tn_array *array, size_t index)
{
    struct tn_buf text = {0};
    if (array && index < array->count)
        tn_array_put_element(&text, array, index);
    tn_json_set_str(object, key, text.data);
    tn_buf_release(&text);
}

/* The right values as the result's dtype has them, for people; never narrower than float32. */
static struct tn_array shown_exact(const struct tn_witness *witness)
{
    const struct tn_array *exact = witness->ruling.exact;
    struct tn_array shown = {0};
    if (!exact)
        return shown;
    enum tn_dtype dtype = exact->dtype;
    enum tn_dtype got = witness->result.dtype;
    if (!tn_dtype_is_exact(got) && !tn_equal(witness->ruling.cause, "overflow")) {
        bool wide = tn_dtype_info(got)->part == TN_FLOAT64;
        dtype = tn_dtype_is_complex(got) || tn_dtype_is_complex(dtype)
                    ? (wide ? TN_COMPLEX128 : TN_COMPLEX64)
                    : (wide ? TN_FLOAT64 : TN_FLOAT32);
    }
    tn_array_convert(&shown, exact, dtype);
    for (size_t i = 0; !tn_dtype_is_exact(dtype) && i < shown.count; i++) /* no -0 from underflow */
        tn_array_set_complex(&shown, i, tn_array_get(&shown, i) + 0.0,
                             tn_array_get_imag(&shown, i) + 0.0);
    return shown;
}

static void describe_example(cJSON *example, const struct tn_witness *witness)
{
    char *input = input_text(witness);
    struct tn_array shown = shown_exact(witness);
    tn_json_set_str(example, "dtype", tn_dtype_name(dtype_of(witness)));
    tn_json_set_str(example, "input", input);
    set_element(example, "got", &witness->result, witness->ruling.element);
    if (witness->message)
        tn_json_set_str(example, "got", witness->message);
    set_element(example, "expected", &shown, witness->ruling.element);
    tn_array_release(&shown);
    free(input);
}

static void set_array(cJSON *object, const char *key, const struct tn_array *array)
{
    bool kept = array && array->data && array->count <= STORED_ELEMENTS;
    tn_json_set_take(object, key, kept ? tn_array_to_json(array) : NULL);
}

static void describe_error(cJSON *finding, const struct tn_witness *witness)
{
    const struct tn_ruling *ruling = &witness->ruling;
    const struct tn_standard *standard = &witness->standard;
    tn_json_set_str(finding, "reason", ruling->reason);
    if (standard->formula) {
        tn_json_set_str(finding, "formula", standard->formula->text);
    } else if (standard->reference.adapter && !standard->call.form) {
        tn_json_set_str(finding, "reference", standard->reference.adapter->api);
    }
    if (!ruling->exact)
        return;
    tn_json_set_double(finding, "relative_error", ruling->error.relative);
    tn_json_set_double(finding, "ulps", ruling->error.ulps);
    tn_json_set_double(finding, "sensitivity", ruling->sensitivity);
    tn_json_set_double(finding, "allowed", ruling->allowed);
    tn_json_set_int(finding, "element", (int64_t)ruling->element);
    set_array(finding, "exact", ruling->exact);

    struct tn_buf text = {0};
    struct tn_array one = *ruling->exact;
    one.data = (char *)one.data + ruling->element * tn_dtype_info(one.dtype)->size;
    one.rank = 0;
    one.count = 1;
    tn_array_put_python(&text, &one);
    tn_json_set_str(finding, "expected_python", text.data);
    tn_json_set_int(finding, "index",
                    (int64_t)(ruling->element * TN_MAX(witness->length, 1) + witness->place));
    tn_buf_release(&text);
}

/* All that a script needs, so that one can be written without the library's description. */
static void describe_call(cJSON *finding, const struct tn_witness *witness)
{
    const struct tn_operation *operation = witness->standard.judging->operation;
    const struct tn_api_call *call = &witness->standard.call;
    tn_json_set_str(finding, "call", call->adapter->expression);
    if (call->form) {
        char *about = tn_form_text(call, call->form->about);
        tn_json_set_str(finding, "form", about);
        free(about);
    } else if (call->mode == TN_MODE_GRAD || call->mode == TN_MODE_GRAD2)
        tn_json_set_str(finding, "wrt", operation->arguments[call->wrt].name);
    tn_json_set_str(finding, "package", call->adapter->library->module);
    tn_json_set_str(finding, "like", call->adapter->library->like);
    tn_json_set_strings(finding, "variables", &call->adapter->library->variables);
    tn_json_set_int(finding, "length", (int64_t)TN_MAX(witness->length, 1));
    cJSON *arguments = tn_json_set_array(finding, "arguments");
    for (size_t a = 0; a < operation->argument_count; a++) {
        cJSON *argument =
            tn_array_to_json(&(witness->among ? witness->among : witness->point)->arrays[a]);
        tn_json_set_str(argument, "name", operation->arguments[a].name);
        cJSON_AddItemToArray(arguments, argument);
    }
    struct tn_buf program = {0};
    tn_api_call_put_program(&program, call);
    tn_json_set_str(finding, "program", program.data);
    tn_buf_release(&program);
}

cJSON *tn_record_new(const struct tn_witness *witness)
{
    const struct tn_judge_state *judging = witness->standard.judging;
    const struct tn_api_call *call = &witness->standard.call;
    char *id = id_of(witness);
    char *cause = cause_of(witness);
    cJSON *finding = cJSON_CreateObject();
    tn_json_set_str(finding, "id", id);
    tn_json_set_str(finding, "kind", "differential");
    tn_json_set_str(finding, "key", judging->group->key);
    tn_json_set_str(finding, "operation", judging->group->name);
    tn_json_set_str(finding, "library", call->adapter->library->name);
    tn_json_set_str(finding, "version", call->adapter->library->version);
    tn_json_set_str(finding, "api", call->adapter->api);
    tn_json_set_str(finding, "mode", tn_api_call_mode(call));
    tn_json_set_str(finding, "verdict", tn_verdict_name(witness->ruling.verdict));
    tn_json_set_str(finding, "cause", cause);
    tn_json_set_str(finding, "severity", severity_of(witness));
    tn_json_set_int(finding, "rank", rank_of(witness));
    tn_json_set_bool(finding, "strict", witness->ruling.strict);
    describe_example(finding, witness);
    tn_json_set_str(finding, "expected_source", witness->standard.source);
    describe_error(finding, witness);
    describe_call(finding, witness);
    set_array(finding, "result", &witness->result);
    tn_json_set_str(finding, "confidence", tn_confidence_band(judging->group->confidence));
    tn_json_set_strf(finding, "seed", "%llu", (unsigned long long)judging->seed);
    tn_json_set_array(finding, "outputs");
    tn_json_set_array(finding, "examples");
    free(cause);
    free(id);
    return finding;
}

void tn_record_add_output(cJSON *finding, const struct tn_api_call *call,
                          const struct tn_array *result, const char *verdict)
{
    cJSON *output = tn_json_push_object(tn_json_get(finding, "outputs"));
    tn_json_set_str(output, "library", call->adapter->library->name);
    tn_json_set_str(output, "api", call->adapter->api);
    tn_json_set_str(output, "mode", tn_api_call_mode(call));
    tn_json_set_str(output, "ruling", verdict);
    set_element(output, "got", result, (size_t)tn_json_int(finding, "element", 0));
    set_array(output, "result", result);
}

static bool has_dtype(const cJSON *finding, const char *dtype)
{
    bool found = tn_equal(tn_json_str(finding, "dtype", NULL), dtype);
    TN_JSON_EACH (example, tn_json_get(finding, "examples"))
        found |= tn_equal(tn_json_str(example, "dtype", NULL), dtype);
    return found;
}

static void copy_example(cJSON *finding, const cJSON *from)
{
    static const char *const keys[] = {"dtype", "input", "got", "expected"};
    cJSON *example = tn_json_push_object(tn_json_get(finding, "examples"));
    for (size_t i = 0; i < TN_COUNT(keys); i++)
        tn_json_set_copy(example, keys[i], tn_json_get(from, keys[i]));
}

void tn_record_file_take(struct tn_judge_state *judging, cJSON *finding)
{
    char *id = tn_strdup(tn_json_str(finding, "id", ""));
    cJSON *old = tn_json_get(judging->findings, id);
    if (old && tn_json_int(old, "rank", 0) >= tn_json_int(finding, "rank", 0)) {
        if (!has_dtype(old, tn_json_str(finding, "dtype", NULL)))
            copy_example(old, finding);
        cJSON_Delete(finding);
    } else {
        if (old)
            copy_example(finding, old);
        TN_JSON_EACH (example, tn_json_get(old, "examples"))
            copy_example(finding, example);
        tn_json_set_take(judging->findings, id, finding);
    }
    free(id);
}

static cJSON *filed(const struct tn_witness *witness)
{
    char *id = id_of(witness);
    cJSON *finding = tn_json_get(witness->standard.judging->findings, id);
    free(id);
    return finding;
}

enum tn_novelty tn_record_novelty(const struct tn_witness *witness)
{
    const cJSON *old = filed(witness);
    if (!old || rank_of(witness) / 100 > tn_json_int(old, "rank", 0) / 100)
        return TN_NOVELTY_FINDING;
    return has_dtype(old, tn_dtype_name(dtype_of(witness))) ? TN_NOVELTY_NONE : TN_NOVELTY_DTYPE;
}

void tn_record_add_example(const struct tn_witness *witness)
{
    cJSON *finding = filed(witness);
    if (finding)
        describe_example(tn_json_push_object(tn_json_get(finding, "examples")), witness);
}
