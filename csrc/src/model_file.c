/* Decodes a model file, checking each value as it is read; docs/model-files.md has the format. The
 * limits here are the ones that the stages' headroom rests on. */
#include "stages.h"

#include "feature_table.h"

#include <string.h>

#define FORMAT_VERSION 1
#define HEADER_BYTES 8
#define CHECKSUM_BYTES 4
#define FRONT_END (SMV_STAGE_SPECTRUM - 1)
#define HEADS (SMV_STAGE_RULE | SMV_STAGE_SVM | SMV_STAGE_GMM)
#define MAX_FRAMES 30000

/* After the first failure every read gives its lowest allowed value, and no array is stored. */
typedef struct {
    const uint8_t *next;
    size_t bytes;
    int16_t *memory;
    size_t words;
    unsigned stages;
    smv_status status;
} reader;

static int require(reader *in, int condition, smv_status otherwise)
{
    if (!condition && in->status == SMV_OK)
        in->status = otherwise;
    return in->status == SMV_OK;
}

static uint32_t little_endian(const uint8_t *bytes, int count)
{
    uint32_t value = 0;
    while (count-- > 0)
        value = value << 8 | bytes[count];
    return value;
}

static int32_t read_integer(reader *in, int bytes, int32_t low, int32_t high)
{
    if (!require(in, in->bytes >= (size_t)bytes, SMV_DAMAGED_MODEL))
        return low;
    int64_t sign = (int64_t)1 << (8 * bytes - 1);
    int32_t value = (int32_t)((little_endian(in->next, bytes) ^ sign) - sign);
    in->next += bytes;
    in->bytes -= (size_t)bytes;
    return require(in, value >= low && value <= high, SMV_DAMAGED_MODEL) ? value : low;
}

static int16_t read_short(reader *in, int32_t low, int32_t high)
{
    return (int16_t)read_integer(in, 2, low, high);
}

static int16_t read_any_short(reader *in)
{
    return read_short(in, INT16_MIN, INT16_MAX);
}

/* Room for `words` that are about to be read, or NULL. */
static int16_t *reserve(reader *in, int32_t words)
{
    if (!require(in, (uint32_t)words <= in->bytes / 2, SMV_DAMAGED_MODEL) ||
        !require(in, (uint32_t)words <= in->words, SMV_TOO_LITTLE_MEMORY))
        return NULL;
    int16_t *room = in->memory;
    in->memory += words;
    in->words -= (size_t)words;
    return room;
}

static const int16_t *read_shorts(reader *in, int32_t count, int32_t limit)
{
    int16_t *values = reserve(in, count);
    for (int32_t i = 0; values && i < count; i++)
        values[i] = read_short(in, -limit, limit);
    return values;
}

static smv_matrix read_matrix(reader *in, int rows, int columns)
{
    int16_t fraction_bits = read_short(in, 2, 14);
    int32_t count = (int32_t)rows * smv_padded(columns);
    int8_t *weights = (int8_t *)reserve(in, count / 2);
    for (int32_t i = 0; weights && i < count; i++)
        weights[i] = (int8_t)read_integer(in, 1, INT8_MIN, INT8_MAX);
    smv_matrix matrix = {fraction_bits, weights};
    return matrix;
}

/* A feature's ID is its group times 256 plus its index in the group. */
static int16_t read_feature_offset(reader *in, unsigned stages)
{
    unsigned id = (unsigned)read_short(in, 0, INT16_MAX), group = id >> 8, index = id & 255;
    if (!require(in, group < SMV_FEATURE_GROUPS && index < smv_feature_groups[group].count,
                 SMV_UNKNOWN_VERSION))
        return 0;
    require(in, (smv_feature_groups[group].stage & stages) != 0, SMV_DAMAGED_MODEL);
    return (int16_t)(smv_feature_groups[group].offset + index * sizeof(int16_t));
}

static smv_inputs read_inputs(reader *in, int most, unsigned stages)
{
    int16_t count = read_short(in, 1, most);
    int16_t *table = reserve(in, (int32_t)count * SMV_INPUT_WORDS);
    for (int i = 0; table && i < count * SMV_INPUT_WORDS; i += SMV_INPUT_WORDS) {
        table[i] = read_feature_offset(in, stages);
        table[i + 1] = read_any_short(in);
        table[i + 2] = read_short(in, -16384, 16384);
        table[i + 3] = read_short(in, 0, 30);
    }
    smv_inputs inputs = {count, table};
    return inputs;
}

static void read_stages(reader *in, smv_model *model)
{
    unsigned stages = (unsigned)read_short(in, 0, INT16_MAX), head = stages & HEADS;
    unsigned needed = FRONT_END | SMV_STAGE_DECISION;
    if (stages & SMV_STAGE_MMCD)
        needed |= SMV_STAGE_CEPSTRUM;
    if (stages & (SMV_STAGE_CEPSTRUM | SMV_STAGE_STABILITY))
        needed |= SMV_STAGE_SPECTRUM;
    require(in, (stages & needed) == needed && head != 0 && (head & (head - 1)) == 0,
            SMV_DAMAGED_MODEL);
    in->stages = model->stages = (uint16_t)stages;
}

static void read_vad(reader *in, smv_model *model)
{
    smv_vad_model *vad = &model->vad;
    vad->floor_db_q8 = read_any_short(in);
    vad->faint_db_q8 = read_any_short(in);
    vad->residual_snr_db_q8 = read_any_short(in);
    vad->energy_snr_db_q8 = read_any_short(in);
    vad->weak_snr_db_q8 = read_any_short(in);
    vad->distance_q12 = read_any_short(in);
    vad->periodic_corr_q15 = read_any_short(in);
    vad->steady_db_q8 = read_any_short(in);
    vad->steady_distance_q12 = read_any_short(in);
    vad->steady_corr_q15 = read_any_short(in);
    vad->steady_frames = read_short(in, 0, MAX_FRAMES);
    vad->hangover_frames = read_short(in, 0, MAX_FRAMES);
    vad->continuity_db_q8 = read_any_short(in);
    vad->continuity_rise = read_any_short(in);
    vad->continuity_fall = read_any_short(in);
}

static void read_mmcd(reader *in, smv_model *model)
{
    smv_mmcd_model *mmcd = &model->mmcd;
    mmcd->hop_samples = read_short(in, SMV_FRAME_SAMPLES / 2, SMV_FRAME_SAMPLES);
    require(in, mmcd->hop_samples % (SMV_FRAME_SAMPLES / 2) == 0, SMV_DAMAGED_MODEL);
    mmcd->order = read_short(in, 1, SMV_MAX_CEPSTRAL_ORDER);
    mmcd->window_hops = read_short(in, 2, SMV_MAX_WINDOW_HOPS);
    mmcd->range_count = read_short(in, 1, SMV_MAX_RANGES);
    int16_t *hops = reserve(in, (int32_t)mmcd->range_count * 2);
    for (int i = 0; hops && i < mmcd->range_count * 2; i += 2) {
        hops[i] = read_short(in, 1, SMV_MAX_RANGE_HOPS);
        hops[i + 1] = read_short(in, hops[i], smv_min(SMV_MAX_RANGE_HOPS, mmcd->window_hops - 1));
    }
    mmcd->range_hops = hops;
}

static void read_context(reader *in, smv_model *model)
{
    smv_context_model *context = &model->context;
    context->inputs = read_inputs(in, SMV_MAX_CONTEXT_INPUTS, in->stages & (SMV_STAGE_CONTEXT - 1));
    int hidden = context->hidden = read_short(in, 8, SMV_MAX_CONTEXT_UNITS);
    int units = context->units = read_short(in, 8, SMV_MAX_CONTEXT_UNITS);
    require(in, hidden % 8 == 0 && units % 8 == 0, SMV_DAMAGED_MODEL);
    context->dense = read_matrix(in, hidden, context->inputs.count);
    context->input = read_matrix(in, 3 * units, hidden);
    context->recurrent = read_matrix(in, 3 * units, units);
    context->gate = read_matrix(in, 1, units);
    context->bias_q10 = read_shorts(in, hidden + 4 * units + 1, INT16_MAX);
}

static void read_head_inputs(reader *in, smv_model *model)
{
    model->head_inputs = read_inputs(in, SMV_MAX_HEAD_INPUTS, in->stages);
}

static void read_rule(reader *in, smv_model *model)
{
    model->rule.c_pr_q16 = read_integer(in, 4, 0, SMV_POW2(26));
    model->rule.c_m_q16 = read_integer(in, 4, 0, SMV_POW2(26));
}

static void read_svm(reader *in, smv_model *model)
{
    smv_svm_model *svm = &model->svm;
    svm->count = read_integer(in, 4, 1, SMV_MAX_SUPPORT_VECTORS);
    svm->input_bits = read_short(in, 0, 14);
    svm->weight_bits = read_short(in, 1, 30);
    svm->gamma_q24 = read_integer(in, 4, 1, INT32_MAX);
    svm->intercept_q16 = read_integer(in, 4, -INT32_MAX, INT32_MAX);
    svm->run_frames = read_short(in, 0, MAX_FRAMES);
    svm->music_delta_q24 = read_integer(in, 4, 1 - svm->gamma_q24, INT32_MAX);
    svm->speech_delta_q24 = read_integer(in, 4, 1 - svm->gamma_q24, INT32_MAX);
    svm->vectors = read_shorts(in, svm->count * smv_padded(model->head_inputs.count),
                               smv_head_input_limit(model));
    svm->weights = read_shorts(in, svm->count, INT16_MAX);
}

static void read_gmm(reader *in, smv_model *model)
{
    smv_gmm_model *gmm = &model->gmm;
    gmm->speech_components = read_short(in, 1, SMV_MAX_COMPONENTS);
    gmm->music_components = read_short(in, 1, SMV_MAX_COMPONENTS);
    int32_t each = smv_component_words(model->head_inputs.count);
    int32_t words = each * (gmm->speech_components + gmm->music_components);
    gmm->components = read_shorts(in, words, INT16_MAX);
    for (int32_t shift = 1; gmm->components && shift < words; shift += each)
        require(in, gmm->components[shift] >= 0 && gmm->components[shift] <= 40, SMV_DAMAGED_MODEL);
}

static void read_decision(reader *in, smv_model *model)
{
    model->decision.hangover_ms = read_short(in, 0, SMV_MAX_HANGOVER_MS);
    model->decision.hysteresis_q8 = read_short(in, 0, INT16_MAX);
    model->decision.lead_frames = read_short(in, 0, SMV_MAX_LOOKAHEAD_MS / SMV_FRAME_MS);
    model->decision.lookahead_cost_q8 = read_short(in, 0, INT16_MAX);
}

/* The sections in their order. A file has each one that a stage of its model needs. */
static const struct {
    char tag[5];
    uint16_t needed_by;
    void (*read)(reader *, smv_model *);
} sections[] = {
    {"STAG", SMV_STAGE_FRAMING, read_stages},
    {"VAD ", SMV_STAGE_VAD, read_vad},
    {"MMCD", SMV_STAGE_SPECTRUM, read_mmcd},
    {"CTXT", SMV_STAGE_CONTEXT, read_context},
    {"FEAT", SMV_STAGE_SVM | SMV_STAGE_GMM, read_head_inputs},
    {"RULE", SMV_STAGE_RULE, read_rule},
    {"SVM ", SMV_STAGE_SVM, read_svm},
    {"GMM ", SMV_STAGE_GMM, read_gmm},
    {"DECN", SMV_STAGE_DECISION, read_decision},
};

/* Narrows `in` to the next section's payload, and returns how many bytes follow that. */
static size_t open_section(reader *in, const char *tag)
{
    if (!require(in, in->bytes >= 4, SMV_DAMAGED_MODEL) ||
        !require(in, memcmp(in->next, tag, 4) == 0, SMV_UNKNOWN_VERSION))
        return 0;
    in->next += 4;
    in->bytes -= 4;
    uint32_t length = (uint32_t)read_integer(in, 4, 0, INT32_MAX);
    if (!require(in, length <= in->bytes, SMV_DAMAGED_MODEL))
        return 0;
    size_t following = in->bytes - (size_t)length;
    in->bytes = (size_t)length;
    return following;
}

static uint32_t crc32(const uint8_t *bytes, size_t count)
{
    uint32_t crc = UINT32_MAX;
    for (size_t i = 0; i < count; i++) {
        crc ^= bytes[i];
        for (int bit = 0; bit < 8; bit++)
            crc = crc >> 1 ^ (crc & 1 ? UINT32_C(0xEDB88320) : 0);
    }
    return ~crc;
}

smv_status smv_model_load(smv_model *model, const uint8_t *file, size_t bytes, int16_t *memory,
                          size_t words)
{
    if (!model || !file || !memory)
        return SMV_BAD_ARGUMENT;
    if (bytes < HEADER_BYTES + CHECKSUM_BYTES || memcmp(file, "SMVM", 4) != 0)
        return SMV_NOT_A_MODEL;
    bytes -= CHECKSUM_BYTES;
    if (crc32(file, bytes) != little_endian(file + bytes, CHECKSUM_BYTES))
        return SMV_DAMAGED_MODEL;
    if (little_endian(file + 4, 4) != FORMAT_VERSION)
        return SMV_UNKNOWN_VERSION;

    smv_model decoded;
    memset(&decoded, 0, sizeof decoded);
    reader in = {
        file + HEADER_BYTES, bytes - HEADER_BYTES, memory, words, SMV_STAGE_FRAMING, SMV_OK};
    for (size_t s = 0; s < sizeof sections / sizeof *sections; s++) {
        if (in.stages & sections[s].needed_by) {
            size_t following = open_section(&in, sections[s].tag);
            sections[s].read(&in, &decoded);
            require(&in, in.bytes == 0, SMV_DAMAGED_MODEL);
            in.bytes = following;
        }
    }
    require(&in, open_section(&in, "NOTE") == 0, SMV_UNKNOWN_VERSION);
    if (in.status == SMV_OK)
        *model = decoded;
    return in.status;
}
