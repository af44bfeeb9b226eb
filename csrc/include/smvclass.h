/* smvclass: labels every 20 ms of 8 kHz audio as speech, music or silence.
 *
 *     smv_state state;
 *     int16_t memory[WORDS];                  // smv_memory_words(model, 0) or more
 *     smv_init(&state, model, 0, memory, WORDS);
 *     ...
 *     smv_decision decision;
 *     if (smv_push(&state, pcm, 160, &decision, NULL) == 1)
 *         use(decision.label);
 *
 * Arithmetic  Integers only, with the same bits on every target. A name ending in _qN holds its
 *             value times 2^N.
 * Memory      The caller owns it all: a stream is one smv_state and one array of words. Nothing is
 *             allocated, and nothing needs to be freed.
 * Delay       A frame's decision comes from the call that delivers its last sample, and depends
 *             on no later one. With look-ahead it comes that much later.
 * Threads     There is no global state. Any number of streams may share a model; one stream takes
 *             one call at a time.
 * Run time    Every counter is bounded, so a stream may run for ever.
 */
#ifndef SMVCLASS_H
#define SMVCLASS_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define SMV_RATE_HZ 8000
#define SMV_FRAME_SAMPLES 160
#define SMV_FRAME_MS 20
#define SMV_LPC_ORDER 10
#define SMV_BINS 128
#define SMV_MEL_BANDS 24
#define SMV_ZONES 4 /* the broad frequency zones of the stability features */

#define SMV_MAX_LOOKAHEAD_MS 5000
#define SMV_MAX_HANGOVER_MS 10000
#define SMV_MAX_CEPSTRAL_ORDER 16
#define SMV_MAX_RANGES 16
#define SMV_MAX_RANGE_HOPS 100
#define SMV_MAX_WINDOW_HOPS 500
#define SMV_MAX_CONTEXT_INPUTS 96
#define SMV_MAX_CONTEXT_UNITS 64
#define SMV_MAX_HEAD_INPUTS 64
#define SMV_MAX_SUPPORT_VECTORS 100000
#define SMV_MAX_COMPONENTS 32

/* Stages, in the order in which they run. Every model runs the first six, one head (rule, SVM or
 * GMM) and the decision. Compile with -DSMV_BUILT_STAGES=<a model's stages> to leave the rest out,
 * and with SMV_BUILT_HOP_SAMPLES and SMV_BUILT_CEPSTRAL_ORDER set to its own to trim the tables. */
#define SMV_STAGE_FRAMING 0x0001
#define SMV_STAGE_AUTOCORR 0x0002
#define SMV_STAGE_LPC 0x0004
#define SMV_STAGE_PITCH 0x0008
#define SMV_STAGE_VAD 0x0010
#define SMV_STAGE_MEANS 0x0020
#define SMV_STAGE_SPECTRUM 0x0040
#define SMV_STAGE_CEPSTRUM 0x0080
#define SMV_STAGE_MMCD 0x0100
#define SMV_STAGE_STABILITY 0x0200
#define SMV_STAGE_CONTEXT 0x0400
#define SMV_STAGE_RULE 0x0800
#define SMV_STAGE_SVM 0x1000
#define SMV_STAGE_GMM 0x2000
#define SMV_STAGE_DECISION 0x4000

typedef enum { SMV_SILENCE, SMV_SPEECH, SMV_MUSIC } smv_label;
typedef enum { SMV_PCM16_LE, SMV_ULAW, SMV_ALAW } smv_encoding;
typedef enum { SMV_HOST_VAD_NONE, SMV_HOST_VAD_INACTIVE, SMV_HOST_VAD_ACTIVE } smv_host_vad;

typedef enum {
    SMV_OK,
    SMV_BAD_ARGUMENT,      /* a null pointer, or a value out of range */
    SMV_TOO_LITTLE_MEMORY, /* the array of words is too short */
    SMV_STAGE_NOT_BUILT,   /* the model needs something that an SMV_BUILT_ switch left out */
    SMV_NOT_A_MODEL,       /* the file does not start as a model does */
    SMV_UNKNOWN_VERSION,   /* the format, a section or a feature is from a later release */
    SMV_DAMAGED_MODEL      /* cut short, a wrong checksum, or a value out of range */
} smv_status;

/* ---- Results ------------------------------------------------------------------------------- */

typedef struct {
    int32_t score_q16; /* margin plus bias, held through silence: > 0 speech, < 0 music */
    uint8_t label;     /* smv_label */
} smv_decision;

/* The SMV running means, equations 1-6 of the SVM paper, with their counters. */
typedef struct {
    int16_t mean_energy_db_q8;
    int16_t noise_reflection_q15[SMV_LPC_ORDER];
    int16_t noise_distance_q12; /* squared, between those and the frame's own coefficients */
    int16_t noise_residual_db_q8;
    int16_t noise_energy_db_q8;
    int16_t mean_pitch_corr_q15;
    int16_t c_pr; /* periodic frames so far in this block of 32 */
    int16_t mean_c_pr_q9;
    int16_t c_m; /* music continuity, 0..400 */
    int16_t mean_c_m_q6;
} smv_means;

/* Every stage's output for one frame. Stages that the model does not run leave zeros. A lost frame
 * repeats the record before it, with `lost` set and no samples. */
typedef struct {
    /* framing */
    int16_t highpassed[SMV_FRAME_SAMPLES];
    int16_t lost;
    int16_t host_vad; /* smv_host_vad */
    /* autocorr: of the last 240 samples, windowed; autocorr * 2^exponent is in PCM units squared */
    int32_t autocorr[SMV_LPC_ORDER + 1];
    int16_t autocorr_exponent;
    /* lpc: A(z) = 1 + sum lpc[i] z^-(i+1), so reflection[0] = -autocorr[1] / autocorr[0] */
    int16_t energy_db_q8; /* dBFS */
    int32_t lpc_q22[SMV_LPC_ORDER];
    int16_t reflection_q15[SMV_LPC_ORDER];
    int16_t residual_db_q8; /* left after the first four reflections */
    int16_t prediction_gain_db_q8;
    /* pitch */
    int16_t pitch_lag;      /* samples, 20..143 */
    int16_t pitch_corr_q15; /* 0..1 */
    /* vad */
    int16_t vad;
    /* means */
    smv_means means;
    /* spectrum: log2 magnitudes. Row 0 ends with the frame; row 1 ends 10 ms earlier, and is
     * filled only at a 10 ms hop. */
    int16_t log_spectrum_q5[SMV_BINS];
    int16_t log_mel_q8[2][SMV_MEL_BANDS];
    /* cepstrum: c1 upwards, rows as above */
    int16_t cepstrum_q8[2][SMV_MAX_CEPSTRAL_ORDER];
    /* mmcd: for each range, the minimum cepstral distance and its mean over the window */
    int16_t mcd_q8[SMV_MAX_RANGES];
    int16_t mmcd_q8[SMV_MAX_RANGES];
    /* stability: of the spectrum's fine structure, by zone */
    int16_t peakiness_q8[SMV_ZONES];
    int16_t stability_q12[SMV_ZONES][4]; /* likeness to 1, 2, 3-4 and 5-8 frames before */
    int16_t recurrence_q12[SMV_ZONES];   /* likeness to its slow mean */
    int16_t glide_q12[SMV_ZONES];        /* > 0 if the partials rise */
    int16_t shifted_q12[SMV_ZONES];      /* best likeness to the last frame moved 1-2 bins */
    /* stability: of the level (log2 magnitude) and the pitch */
    int16_t rise_q8[SMV_ZONES];
    int16_t fall_q8[SMV_ZONES];
    int16_t above_floor_q8[SMV_ZONES];
    int16_t above_dip_q8[SMV_ZONES];
    int16_t below_peak_db_q8;
    int16_t pitch_change_q9;
    /* context */
    int16_t context_q14[SMV_MAX_CONTEXT_UNITS];
    int16_t gate_q10;  /* log odds of speech or music against noise */
    int16_t gate_open; /* takes the place of `vad` for the head and the decision */
    /* decision: the one that came out on this frame, so an earlier frame's under look-ahead */
    int16_t label;
    int32_t score_q16;
    /* rule, svm or gmm. The rule and the SVM leave a margin of 0 on inactive frames. */
    int32_t margin_q16;
    int32_t gamma_q24; /* in force on this frame; 0 without an SVM */
} smv_frame;

/* ---- Models --------------------------------------------------------------------------------
 * A model is constant data. `smvclass export` writes one as C, and smv_model_load() decodes one
 * from a file. Rows of weights and vectors are padded with zeros to a multiple of 8. */

/* Four words an input: its byte offset in smv_frame, then centre, gain and shift. The input is
 * round((value - centre) * gain / 2^shift), clipped. */
typedef struct {
    int16_t count;
    const int16_t *table;
} smv_inputs;

typedef struct {
    int16_t floor_db_q8;        /* quieter frames are never active */
    int16_t faint_db_q8;        /* under this level, steady sound is soon taken for noise */
    int16_t residual_snr_db_q8; /* either SNR alone makes a frame active */
    int16_t energy_snr_db_q8;
    int16_t weak_snr_db_q8; /* this one needs a new spectral shape or periodicity as well */
    int16_t distance_q12;
    int16_t periodic_corr_q15;
    int16_t steady_db_q8; /* sound this even, with this little change of shape and periodicity... */
    int16_t steady_distance_q12;
    int16_t steady_corr_q15; /* for white noise; it rises by 1/32 a dB of colour, up to 9 dB */
    int16_t steady_frames;   /* ...for this long is noise at any level */
    int16_t hangover_frames;
    int16_t continuity_db_q8; /* c_M rises while the energy stays this near to its mean */
    int16_t continuity_rise;
    int16_t continuity_fall;
} smv_vad_model;

typedef struct {
    int16_t hop_samples; /* 80 with a 25 ms window, or 160 with a 32 ms one */
    int16_t order;
    int16_t window_hops;
    int16_t range_count;
    const int16_t *range_hops; /* d1, d2 for each range */
} smv_mmcd_model;

typedef struct {
    int16_t fraction_bits;
    const int8_t *weights;
} smv_matrix;

/* A dense ReLU layer, a GRU (rows in the order reset, update, candidate) and a linear gate. */
typedef struct {
    smv_inputs inputs; /* Q8 */
    int16_t hidden;
    int16_t units;
    smv_matrix dense;        /* hidden x inputs */
    smv_matrix input;        /* 3 units x hidden */
    smv_matrix recurrent;    /* 3 units x units */
    smv_matrix gate;         /* 1 x units */
    const int16_t *bias_q10; /* dense; reset, update, candidate; recurrent candidate; gate */
} smv_context_model;

typedef struct {
    int32_t c_pr_q16;
    int32_t c_m_q16;
} smv_rule_model;

typedef struct {
    int32_t count;
    int16_t input_bits;  /* fraction bits of the inputs and the vectors */
    int16_t weight_bits; /* fraction bits of the weights */
    int32_t gamma_q24;
    int32_t intercept_q16;
    int16_t run_frames;      /* agreeing outputs that start a segment; 0 keeps gamma fixed */
    int32_t music_delta_q24; /* added to gamma within a segment of that class */
    int32_t speech_delta_q24;
    const int16_t *vectors;
    const int16_t *weights;
} smv_svm_model;

typedef struct {
    int16_t speech_components;
    int16_t music_components;
    /* For each component, speech first: the log of its weight and normaliser in Q7, a shift, the
     * mean, and a square matrix (not padded) that whitens an input to Q10 after that shift. */
    const int16_t *components;
} smv_gmm_model;

typedef struct {
    int16_t hangover_ms;
    int16_t hysteresis_q8;     /* summed score that a change of label must overcome */
    int16_t lead_frames;       /* how late the score is; look-ahead makes up for it */
    int16_t lookahead_cost_q8; /* more hysteresis for each frame of look-ahead, up to a second */
} smv_decision_model;

typedef struct {
    uint16_t stages;
    smv_vad_model vad;
    smv_mmcd_model mmcd;
    smv_context_model context;
    smv_inputs head_inputs;
    smv_rule_model rule;
    smv_svm_model svm;
    smv_gmm_model gmm;
    smv_decision_model decision;
} smv_model;

/* Decodes and validates a model file. `memory` receives its arrays and must outlive the model;
 * bytes / 2 words are always enough. The file is not needed afterwards. No input can overflow the
 * arithmetic of a model that loads. */
smv_status smv_model_load(smv_model *model, const uint8_t *file, size_t bytes, int16_t *memory,
                          size_t words);

/* ---- State: public only so that the caller can allocate it --------------------------------- */

struct smv_kernels;

typedef struct {
    int32_t highpass_q12[2];
    int16_t primed;
    int16_t fill;
    int16_t lost;
    int16_t samples[2 * SMV_FRAME_SAMPLES];
} smv_framing_state;

typedef struct {
    int16_t started;
    int16_t hangover_frames;
    int16_t steady_frames; /* below zero when music was taken for noise */
    int16_t steady_residual_db_q8;
    int16_t steady_reflection_q15[SMV_LPC_ORDER];
} smv_vad_state;

typedef struct {
    smv_means last;
    int16_t started;
    int16_t corrs_q15[5];
    int16_t lags[5];
    int16_t slot;
    int16_t block_frames;
    int16_t aperiodic_frames;
    int16_t inactive_frames;
} smv_means_state;

typedef struct {
    int32_t sums_q8[SMV_MAX_RANGES];
    int16_t seen_hops;
    int16_t cepstrum_slot;
    int16_t mcd_slot;
} smv_mmcd_state;

typedef struct {
    int16_t started;
    int16_t slot;
    int16_t log_mel_q8[SMV_MEL_BANDS];
    int16_t floor_q8[SMV_ZONES];
    int16_t dip_q8[SMV_ZONES];
    int16_t peak_db_q8;
    int16_t pitch_lag;
} smv_stability_state;

typedef struct {
    int16_t run_label;
    int16_t run_frames;
    int16_t segment_label;
} smv_svm_state;

typedef struct {
    int32_t score_q16;
    int32_t belief_q8;
    int16_t hangover_frames;
    int16_t oldest;
    int16_t waiting;
    int16_t label;
} smv_decision_state;

/* Small members come first, where a Cortex-M0 reaches them with shorter code. */
typedef struct {
    smv_decision_state decision;
    smv_svm_state svm;
    smv_vad_state vad;
    smv_means_state means;
    smv_stability_state stability;
    smv_mmcd_state mmcd;
    smv_framing_state framing;
    smv_frame frame;
} smv_history;

typedef struct {
    const smv_model *model;
    const struct smv_kernels *kernels;
    int16_t *mmcd_memory;
    int16_t *stability_memory;
    int16_t *context_memory;
    int16_t *decision_memory;
    int32_t gamma_q24;
    int32_t bias_q16;
    int16_t lookahead_frames;
    int16_t hangover_frames;
    int16_t host_vad;
    smv_history history;
} smv_state;

/* ---- Streams ------------------------------------------------------------------------------- */

/* The words that a stream needs beside its smv_state. Look-ahead is rounded down to whole frames,
 * and each takes three words. */
size_t smv_memory_words(const smv_model *model, unsigned lookahead_ms);

/* Starts a stream. The model and the memory must outlive it. */
smv_status smv_init(smv_state *state, const smv_model *model, unsigned lookahead_ms,
                    int16_t *memory, size_t words);

/* Forgets all audio, and any decisions that are still waiting. Keeps the settings. */
void smv_reset(smv_state *state);

/* How many frames `samples` more would complete: the room that the next three calls need. */
size_t smv_frames_completed_by(const smv_state *state, size_t samples);

/* Takes any number of samples, and returns how many decisions it wrote. `records` may be NULL;
 * otherwise it receives one for each completed frame, at once, whatever the look-ahead. */
size_t smv_push(smv_state *state, const int16_t *pcm, size_t samples, smv_decision *decisions,
                smv_frame *records);

/* The same from packet bytes: one a sample for G.711, two for PCM, at any alignment. */
size_t smv_push_encoded(smv_state *state, smv_encoding encoding, const uint8_t *bytes,
                        size_t samples, smv_decision *decisions, smv_frame *records);

/* Passes over lost samples. A frame that loses any repeats the last label, and nothing adapts. */
size_t smv_skip(smv_state *state, size_t samples, smv_decision *decisions, smv_frame *records);

/* Pads a started frame with zeros and writes every decision that is waiting: at most one more than
 * the look-ahead in frames, and at most one record. The stream may go on afterwards. */
size_t smv_flush(smv_state *state, smv_decision *decisions, smv_frame *records);

/* ---- Settings: each holds from the frame that completes next ------------------------------- */

/* The RBF kernel's gamma, above 0; the centre value if the model adapts it. Costs nothing to
 * change. Refused if the model has no SVM. */
smv_status smv_set_gamma(smv_state *state, int32_t gamma_q24);

/* Added to every margin: above 0 favours speech. At most 2^30 in size. */
smv_status smv_set_bias(smv_state *state, int32_t bias_q16);

/* How long a label outlasts the sound, rounded down to whole frames. */
smv_status smv_set_hangover(smv_state *state, unsigned hangover_ms);

/* The host codec's own VAD flag, in place of our VAD and gate until SMV_HOST_VAD_NONE is set. The
 * hangover still applies: set it to 0 if the host has its own. */
smv_status smv_set_host_vad(smv_state *state, smv_host_vad flag);

/* Turns off the processor's own kernels. The results are the same. */
void smv_use_portable_kernels(smv_state *state);

/* "portable", "avx2", "neon", "dsp" (Cortex-M4 and up) or "thumb1" (Cortex-M0). */
const char *smv_kernels_name(const smv_state *state);

/* ---- Stages alone -------------------------------------------------------------------------- */

/* Runs those of `stages` that the model has on records that the caller filled, in place, and
 * returns how many decisions it wrote (`decisions` may be NULL). Each stage reads only the fields
 * of earlier stages, so a host codec can supply its own. For example, fill energy_db_q8,
 * reflection_q15, residual_db_q8, pitch_lag, pitch_corr_q15 and vad, and run SMV_STAGE_MEANS |
 * SMV_STAGE_SVM | SMV_STAGE_DECISION. Any value is safe in any field. The VAD also reads the
 * previous record's means. Framing filters `highpassed` in place. */
size_t smv_run_stages(smv_state *state, unsigned stages, smv_frame *records, size_t count,
                      smv_decision *decisions);

/* The SVM's or GMM's margin for each of `count` rows of the head's features, in the Q formats of
 * smv_frame and the order of model->head_inputs; for the rule, mean c_pr and mean c_M. It uses the
 * stream's gamma as set, and changes nothing. */
void smv_margins(const smv_state *state, const int16_t *features, size_t count,
                 int32_t *margins_q16);

/* Decodes packet bytes to samples. */
void smv_decode(smv_encoding encoding, const uint8_t *bytes, size_t samples, int16_t *pcm);

#ifdef __cplusplus
}
#endif

#endif
