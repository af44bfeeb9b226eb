/* Minimum cepstral distances and their means: equation 3 of the MMCD paper, looking backward. */
#include "stages.h"

#if SMV_HAS(SMV_STAGE_MMCD)

#define CEPSTRUM_LIMIT_Q8 8191 /* squared distances fit 32 bits, and their roots 16 */

static int longest_hops(const smv_mmcd_model *mmcd)
{
    int32_t longest = 0;
    for (int r = 0; r < mmcd->range_count; r++)
        longest = smv_max(longest, mmcd->range_hops[2 * r + 1]);
    return (int)longest;
}

/* A ring of cepstra, then a ring of minima. */
size_t smv_mmcd_words(const smv_mmcd_model *mmcd)
{
    return (size_t)(longest_hops(mmcd) * smv_padded(mmcd->order)) +
           (size_t)(mmcd->window_hops * mmcd->range_count);
}

/* `by_slot` holds the squared distances to the ring, and `slot` is that of the shortest lag. */
static int16_t least_distance_q8(const uint32_t *by_slot, int slots, int slot, int lags)
{
    uint32_t least = UINT32_MAX;
    do {
        slot -= slot < slots ? 0 : slots;
        uint32_t distance = by_slot[slot++];
        least = distance < least ? distance : least;
    } while (--lags > 0);
    return smv_saturate((int32_t)smv_sqrt(least));
}

static void step(smv_state *stream, const int16_t *cepstrum_q8, smv_frame *frame)
{
    const smv_mmcd_model *mmcd = &stream->model->mmcd;
    smv_mmcd_state *state = &stream->history.mmcd;
    int slots = longest_hops(mmcd), width = smv_padded(mmcd->order);
    int16_t *cepstra_q8 = stream->mmcd_memory, *minima_q8 = cepstra_q8 + slots * width;

    int16_t newest_q8[SMV_MAX_CEPSTRAL_ORDER];
    smv_pad(newest_q8, mmcd->order);
    for (int k = 0; k < mmcd->order; k++)
        newest_q8[k] = (int16_t)smv_clamp(cepstrum_q8[k], -CEPSTRUM_LIMIT_Q8, CEPSTRUM_LIMIT_Q8);
    uint32_t by_slot[SMV_MAX_RANGE_HOPS];
    stream->kernels->distances(by_slot, newest_q8, cepstra_q8, slots, width);

    int window = mmcd->window_hops, seen = state->seen_hops;
    for (int r = 0; r < mmcd->range_count; r++, minima_q8 += window) {
        int d1 = mmcd->range_hops[2 * r], d2 = mmcd->range_hops[2 * r + 1];
        int16_t mcd_q8 = 0;
        int minima = seen - d1 + 1; /* that there have been */
        if (minima > 0)
            mcd_q8 = least_distance_q8(by_slot, slots, state->cepstrum_slot + d1 - 1,
                                       (int)smv_min(minima, d2 - d1 + 1));
        int expired = state->mcd_slot + d2;
        state->sums_q8[r] += mcd_q8 - minima_q8[expired < window ? expired : expired - window];
        frame->mcd_q8[r] = minima_q8[state->mcd_slot] = mcd_q8;
        uint32_t terms = (uint32_t)smv_clamp(minima, 1, window - d2);
        frame->mmcd_q8[r] = (int16_t)smv_divide((uint32_t)state->sums_q8[r] + terms / 2, terms);
    }

    int slot = (state->cepstrum_slot ? state->cepstrum_slot : slots) - 1;
    state->cepstrum_slot = (int16_t)slot;
    state->mcd_slot = (int16_t)(state->mcd_slot + 1 == window ? 0 : state->mcd_slot + 1);
    state->seen_hops = (int16_t)(seen + (seen < window));
    stream->kernels->copy(cepstra_q8 + slot * width, newest_q8, (size_t)width * sizeof *newest_q8);
}

void smv_mmcd(smv_state *state, smv_frame *frame)
{
    for (int hop = smv_hops(state->model) - 1; hop >= 0; hop--)
        step(state, frame->cepstrum_q8[hop], frame);
}

#endif
