/* Times libopus's speech/music analysis, to be linked with its static library.
 *
 *   opus_loop FRAMES < 16kHz-mono.s16
 *
 * Prints the CPU seconds of the loop alone, and how many frames gave a valid result. No installed
 * header declares the analysis, so its structs are opaque blocks here, larger than the real ones.
 */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#define RATE_HZ 16000
#define FRAME_SAMPLES (RATE_HZ / 50)
#define SAMPLE_BITS 16
#define STATE_BYTES (256 * 1024)
#define ALL_OTHER_CHANNELS (-2)

typedef void downmixer(void);
typedef int16_t frame[FRAME_SAMPLES];

union analysis_info {
    int valid;
    char room[1024];
};

extern downmixer downmix_int;
const void *opus_custom_mode_create(int32_t rate_hz, int frame_samples, int *error);
void tonality_analysis_init(void *state, int32_t rate_hz);
void run_analysis(void *state, const void *celt_mode, const void *pcm, int analysis_samples,
                  int frame_samples, int channel_1, int channel_2, int channels, int32_t rate_hz,
                  int sample_bits, downmixer *downmix, union analysis_info *info);

int main(int argc, char **argv)
{
    size_t count = argc == 2 ? strtoul(argv[1], NULL, 10) : 0, valid = 0;
    frame *frames = calloc(count, sizeof(frame));
    void *state = calloc(1, STATE_BYTES);
    const void *celt_mode = opus_custom_mode_create(48000, 960, NULL);

    if (!count || !frames || !state || fread(frames, sizeof(frame), count, stdin) != count)
        return EXIT_FAILURE;
    tonality_analysis_init(state, RATE_HZ);

    clock_t began = clock();
    for (size_t index = 0; index < count; index++) {
        union analysis_info info;

        info.valid = 0;
        run_analysis(state, celt_mode, frames[index], FRAME_SAMPLES, FRAME_SAMPLES, 0,
                     ALL_OTHER_CHANNELS, 1, RATE_HZ, SAMPLE_BITS, downmix_int, &info);
        valid += info.valid != 0;
    }
    printf("%f %zu\n", (double)(clock() - began) / CLOCKS_PER_SEC, valid);
    return EXIT_SUCCESS;
}
