/* The input is a list of calls on a stream of the model file that $MODEL names. The second stream
 * gets each packet in two pieces, and must give the same results. */
#include "fuzz.h"
#include "load.h"

enum { PUSH, PUSH_ENCODED, SKIP, FLUSH, RESET, GAMMA, BIAS, HANGOVER, HOST_VAD, CALLS };

#define CALL_BYTES 5

/* Returns how many decisions it wrote, into just the room that the header asks for. */
static size_t feed(smv_state *state, int call, smv_encoding encoding, const uint8_t *bytes,
                   size_t samples, smv_decision *last)
{
    size_t frames = smv_frames_completed_by(state, call == FLUSH ? SMV_FRAME_SAMPLES - 1 : samples);
    size_t room = call == FLUSH ? (size_t)state->lookahead_frames + 1 : frames, written;
    smv_decision *decisions = malloc(room * sizeof *decisions);
    smv_frame *records = malloc(frames * sizeof *records);
    int16_t *pcm = malloc(samples * sizeof *pcm);
    if (call == PUSH) {
        smv_decode(encoding, bytes, samples, pcm);
        written = smv_push(state, pcm, samples, decisions, records);
    } else if (call == PUSH_ENCODED) {
        written = smv_push_encoded(state, encoding, bytes, samples, decisions, records);
    } else if (call == SKIP) {
        written = smv_skip(state, samples, decisions, records);
    } else {
        written = smv_flush(state, decisions, records);
    }
    for (size_t i = 0; i < written; i++) {
        *last = decisions[i];
        CHECK(last->label <= SMV_MUSIC);
    }
    free(decisions);
    free(records);
    free(pcm);
    return written;
}

static void set(smv_state *state, int call, int32_t value)
{
    if (call == RESET)
        smv_reset(state);
    else if (call == GAMMA)
        smv_set_gamma(state, value);
    else if (call == BIAS)
        smv_set_bias(state, value);
    else if (call == HANGOVER)
        smv_set_hangover(state, (unsigned)value);
    else
        smv_set_host_vad(state, (smv_host_vad)(value & 3));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static smv_model model;
    if (!model.stages)
        CHECK(load_model(&model, getenv("MODEL")) == SMV_OK);
    twins pair;
    smv_state *whole = pair.states, *split = pair.states + 1;
    start_twins(&pair, &model, size ? data[0] % 251u * SMV_FRAME_MS >> size % 8 : 0);
    while (size >= CALL_BYTES) {
        int call = data[0] % CALLS;
        int32_t value;
        memcpy(&value, data + 1, sizeof value);
        smv_encoding encoding = (smv_encoding)(data[4] % 3);
        size_t width = call > PUSH_ENCODED ? 0 : encoding == SMV_PCM16_LE ? 2 : 1;
        size_t samples = (size_t)(value & 1023), cut = data[3];
        data += CALL_BYTES;
        size -= CALL_BYTES;
        if (call > FLUSH) {
            set(whole, call, value);
            set(split, call, value);
            continue;
        }
        samples = samples * width > size ? size / width : samples;
        cut = cut < samples ? cut : samples;
        smv_decision a = {0, 0}, b = {0, 0};
        size_t written = feed(split, call, encoding, data, cut, &b);
        written += feed(split, call, encoding, data + cut * width, samples - cut, &b);
        CHECK(feed(whole, call, encoding, data, samples, &a) == written);
        CHECK(a.label == b.label && a.score_q16 == b.score_q16);
        data += samples * width;
        size -= samples * width;
    }
    end_twins(&pair);
    return 0;
}
