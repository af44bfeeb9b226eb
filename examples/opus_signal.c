/* Steers libopus from our labels: speech to its SILK coder, music to CELT.
 *
 *     smvclass export --out core
 *     make -C core
 *     cc -O2 -Icore/include examples/opus_signal.c core/build/libsmvclass.a -lopus
 *     ./a.out call.pcm call.bit
 *
 * The input is 8 kHz, 16-bit little-endian PCM. The output is in opus_demo's format: each packet
 * follows its length and the coder's final range, both in four bytes, high byte first. */
#include "smvclass_model.h"

#include <opus/opus.h>
#include <stdio.h>

#define BITS_A_SECOND 24000 /* a rate at which Opus could choose either coder */
#define MAX_PACKET_BYTES 1275

static void put_word(FILE *file, uint32_t word)
{
    for (int shift = 24; shift >= 0; shift -= 8)
        putc((int)(word >> shift & 255), file);
}

/* Silence changes nothing: a change of coder costs bits, and talk is full of pauses. */
static void steer(OpusEncoder *encoder, smv_label label)
{
    if (label == SMV_SPEECH)
        opus_encoder_ctl(encoder, OPUS_SET_SIGNAL(OPUS_SIGNAL_VOICE));
    else if (label == SMV_MUSIC)
        opus_encoder_ctl(encoder, OPUS_SET_SIGNAL(OPUS_SIGNAL_MUSIC));
}

static int encode(OpusEncoder *encoder, smv_state *state, FILE *in, FILE *out)
{
    long frames[3][2] = {{0}};
    uint8_t bytes[2 * SMV_FRAME_SAMPLES], packet[MAX_PACKET_BYTES];
    size_t samples;
    while ((samples = fread(bytes, 2, SMV_FRAME_SAMPLES, in)) > 0) {
        int16_t pcm[SMV_FRAME_SAMPLES] = {0};
        smv_decode(SMV_PCM16_LE, bytes, samples, pcm);

        /* With no look-ahead the label is this frame's own, so steering adds no delay. */
        smv_decision decision;
        smv_push(state, pcm, SMV_FRAME_SAMPLES, &decision, NULL);
        steer(encoder, (smv_label)decision.label);

        opus_int32 length = opus_encode(encoder, pcm, SMV_FRAME_SAMPLES, packet, sizeof packet);
        if (length < 0) {
            fprintf(stderr, "opus_encode: %s\n", opus_strerror(length));
            return 1;
        }
        opus_uint32 range;
        opus_encoder_ctl(encoder, OPUS_GET_FINAL_RANGE(&range));
        put_word(out, (uint32_t)length);
        put_word(out, range);
        fwrite(packet, 1, (size_t)length, out);
        frames[decision.label][packet[0] >> 7]++; /* a packet's top bit is set for CELT */
    }
    static const char *const names[] = {"silence", "speech", "music"};
    printf("%-8s %7s %7s\n", "label", "SILK", "CELT");
    for (int label = 0; label < 3; label++)
        printf("%-8s %7ld %7ld\n", names[label], frames[label][0], frames[label][1]);
    return ferror(in) || ferror(out);
}

int main(int argc, char **argv)
{
    static smv_state state;
    static int16_t memory[SMV_MODEL_WORDS(0)];
    if (argc != 3) {
        fprintf(stderr, "usage: opus_signal IN.pcm NEW_FILE.bit\n");
        return 2;
    }
    FILE *in = fopen(argv[1], "rb"), *out = in ? fopen(argv[2], "wbx") : NULL;
    if (!out) {
        perror(argv[in ? 2 : 1]);
        return 1;
    }
    OpusEncoder *encoder = opus_encoder_create(SMV_RATE_HZ, 1, OPUS_APPLICATION_AUDIO, NULL);
    if (!encoder || smv_init(&state, &smv_exported_model, 0, memory, SMV_MODEL_WORDS(0)) != SMV_OK)
        return 1;
    opus_encoder_ctl(encoder, OPUS_SET_BITRATE(BITS_A_SECOND));
    int failed = encode(encoder, &state, in, out);
    opus_encoder_destroy(encoder);
    fclose(in);
    return fclose(out) != 0 || failed;
}
