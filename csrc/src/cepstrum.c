/* Mel cepstra: the orthonormal DCT-II of the log bands, without c0. */
#include "stages.h"

#if SMV_HAS(SMV_STAGE_CEPSTRUM)

void smv_cepstrum(smv_state *state, smv_frame *frame)
{
    const smv_mmcd_model *mmcd = &state->model->mmcd;
    for (int hop = 0; hop < smv_hops(state->model); hop++) {
        int32_t sums_q21[SMV_MAX_CEPSTRAL_ORDER];
        state->kernels->dots(sums_q21, frame->log_mel_q8[hop], smv_dct_q13, SMV_MEL_BANDS,
                             mmcd->order, SMV_MEL_BANDS);
        for (int k = 0; k < mmcd->order; k++)
            frame->cepstrum_q8[hop][k] = smv_saturate(smv_round(sums_q21[k], 13));
    }
}

#endif
