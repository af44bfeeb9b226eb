/* Cuts the input into frames and runs each through the stages. */
#include "stages.h"

/* The test of SMV_BUILT_STAGES folds away, and with it the call of a stage that is not built. */
#define RUNS(stage) (SMV_HAS(stage) && (stages & (stage)))

static void analyse(smv_state *state, unsigned stages, smv_frame *frame)
{
    smv_peak_bits bits = {0, 0, 0};
    if (RUNS(SMV_STAGE_AUTOCORR | SMV_STAGE_PITCH | SMV_STAGE_SPECTRUM))
        smv_keep_samples(state, frame, &bits);
    if (RUNS(SMV_STAGE_AUTOCORR))
        smv_autocorr(state, frame, bits.autocorr);
    if (RUNS(SMV_STAGE_LPC))
        smv_lpc(frame);
    if (RUNS(SMV_STAGE_PITCH))
        smv_pitch(state, frame, bits.pitch);
    if (RUNS(SMV_STAGE_VAD))
        smv_vad(state, frame);
    if (RUNS(SMV_STAGE_MEANS))
        smv_update_means(state, frame);
    else
        state->kernels->copy(&state->history.means.last, &frame->means, sizeof frame->means);
    if (RUNS(SMV_STAGE_SPECTRUM))
        smv_spectrum(state, frame, bits.spectrum);
    if (RUNS(SMV_STAGE_CEPSTRUM))
        smv_cepstrum(state, frame);
    if (RUNS(SMV_STAGE_MMCD))
        smv_mmcd(state, frame);
    if (RUNS(SMV_STAGE_STABILITY))
        smv_stability(state, frame);
    if (RUNS(SMV_STAGE_CONTEXT))
        smv_context(state, frame);
    if (RUNS(SMV_STAGE_RULE))
        smv_rule(state, frame);
    if (RUNS(SMV_STAGE_SVM))
        smv_svm(state, frame);
    if (RUNS(SMV_STAGE_GMM))
        smv_gmm(state, frame);
}

static size_t run(smv_state *state, unsigned stages, smv_frame *frame, smv_decision *decision)
{
    if (!frame->lost)
        analyse(state, stages, frame);
    return RUNS(SMV_STAGE_DECISION) ? (size_t)smv_decide(state, frame, decision) : 0;
}

/* Where a call's results go next. */
typedef struct {
    smv_decision *decisions;
    smv_frame *records;
    size_t written;
} results;

static int room_in_frame(const smv_state *state, size_t samples)
{
    int room = SMV_FRAME_SAMPLES - state->history.framing.fill;
    return samples < (size_t)room ? (int)samples : room;
}

/* Takes `count` samples, which fit in the started frame; lost ones if `pcm` is NULL. */
static void take(smv_state *state, const int16_t *pcm, int count, results *out)
{
    smv_framing_state *framing = &state->history.framing;
    smv_frame *frame = &state->history.frame;
    if (pcm)
        smv_highpass(framing, frame->highpassed + framing->fill, pcm, count);
    else
        framing->lost = 1;
    framing->fill = (int16_t)(framing->fill + count);
    if (framing->fill < SMV_FRAME_SAMPLES)
        return;

    frame->lost = framing->lost;
    frame->host_vad = state->host_vad;
    framing->fill = framing->lost = 0;
    if (frame->lost)
        state->kernels->clear(frame->highpassed, sizeof frame->highpassed);
    out->written += run(state, state->model->stages, frame, out->decisions + out->written);
    if (out->records)
        state->kernels->copy(out->records++, frame, sizeof *frame);
}

size_t smv_frames_completed_by(const smv_state *state, size_t samples)
{
    size_t rest = samples % SMV_FRAME_SAMPLES + (uint16_t)state->history.framing.fill;
    return samples / SMV_FRAME_SAMPLES + rest / SMV_FRAME_SAMPLES;
}

size_t smv_push(smv_state *state, const int16_t *pcm, size_t samples, smv_decision *decisions,
                smv_frame *records)
{
    results out = {decisions, records, 0};
    while (samples > 0) {
        int count = room_in_frame(state, samples);
        take(state, pcm, count, &out);
        pcm = pcm ? pcm + count : NULL;
        samples -= (size_t)count;
    }
    return out.written;
}

size_t smv_skip(smv_state *state, size_t samples, smv_decision *decisions, smv_frame *records)
{
    return smv_push(state, NULL, samples, decisions, records);
}

size_t smv_push_encoded(smv_state *state, smv_encoding encoding, const uint8_t *bytes,
                        size_t samples, smv_decision *decisions, smv_frame *records)
{
    results out = {decisions, records, 0};
    while (samples > 0) {
        int count = room_in_frame(state, samples);
        int16_t *pcm = state->history.frame.highpassed + state->history.framing.fill;
        smv_decode(encoding, bytes, (size_t)count, pcm);
        take(state, pcm, count, &out);
        bytes += encoding == SMV_PCM16_LE ? 2 * count : count;
        samples -= (size_t)count;
    }
    return out.written;
}

size_t smv_flush(smv_state *state, smv_decision *decisions, smv_frame *records)
{
    results out = {decisions, records, 0};
    int fill = state->history.framing.fill;
    if (fill > 0) {
        int16_t *zeros = state->history.frame.highpassed + fill;
        state->kernels->clear(zeros, (size_t)(SMV_FRAME_SAMPLES - fill) * sizeof *zeros);
        take(state, zeros, SMV_FRAME_SAMPLES - fill, &out);
    }
    while (state->history.decision.waiting > 0)
        out.written += (size_t)smv_drain(state, decisions + out.written);
    return out.written;
}

size_t smv_run_stages(smv_state *state, unsigned stages, smv_frame *records, size_t count,
                      smv_decision *decisions)
{
    size_t written = 0;
    stages &= state->model->stages;
    for (smv_frame *frame = records; count > 0; count--, frame++) {
        if (RUNS(SMV_STAGE_FRAMING) && !frame->lost)
            smv_highpass(&state->history.framing, frame->highpassed, frame->highpassed,
                         SMV_FRAME_SAMPLES);
        written += run(state, stages, frame, decisions ? decisions + written : NULL);
    }
    return written;
}
