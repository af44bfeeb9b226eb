/* The Levinson-Durbin recursion, and the energies that fall out of it. */
#include "stages.h"

#define PARTIAL_ORDER 4
#define FULL_SCALE_LOG2_Q12 (INT32_C(30) * 4096 + SMV_LPC_WINDOW_LOG2_Q12)
#define QUIETEST_LOG2_Q12 (INT32_C(-40) * 4096)
#define LOUDEST_LOG2_Q12 (INT32_C(8) * 4096)

static SMV_OWN_FRAME int16_t to_db_q8(int32_t log2_q12)
{
    return (int16_t)smv_round(smv_clamp(log2_q12, QUIETEST_LOG2_Q12, -QUIETEST_LOG2_Q12) * 12330,
                              16);
}

/* Raises the predictor to `order`, and returns the error that is then left; or 0 if the filter
 * would be unstable. A stable one has coefficients under 2^8, whose sizes sum to under 2^10. */
static SMV_OWN_FRAME int32_t raise_order(smv_frame *frame, const int32_t *r, int order,
                                         int32_t error)
{
    int32_t *a_q22 = frame->lpc_q22;
    int64_t sum_q22 = (int64_t)r[order] * SMV_POW2(22);
    for (int j = 1; j < order; j++)
        sum_q22 += smv_multiply_wide(a_q22[j - 1], r[order - j]);
    int32_t mismatch = smv_clamp_wide(smv_round_wide(sum_q22, 22), error);
    int32_t size = smv_abs(mismatch);
    if (size == error)
        return 0;

    int32_t size_q24 = (int32_t)smv_fraction_q24((uint32_t)size, (uint32_t)error);
    int32_t k_q24 = mismatch > 0 ? -size_q24 : size_q24;
    for (int32_t *low = a_q22, *end = a_q22 + order - 1; low < end; low++) {
        int32_t old_low = *low, old_high = *--end;
        *low = old_low + smv_multiply_high(k_q24 * 128, old_high * 2);
        *end = old_high + smv_multiply_high(k_q24 * 128, old_low * 2);
    }
    a_q22[order - 1] = smv_round(k_q24, 2);
    frame->reflection_q15[order - 1] = smv_saturate(smv_round(k_q24, 9));
    return error - (int32_t)(smv_multiply_wide(size, size_q24) >> 24);
}

void smv_lpc(smv_frame *frame)
{
    for (int i = 0; i < SMV_LPC_ORDER; i++) {
        frame->lpc_q22[i] = 0;
        frame->reflection_q15[i] = 0;
    }
    int32_t power = frame->autocorr[0];
    if (power <= 0) {
        frame->energy_db_q8 = frame->residual_db_q8 = to_db_q8(QUIETEST_LOG2_Q12);
        frame->prediction_gain_db_q8 = 0;
        return;
    }

    int32_t r[SMV_LPC_ORDER + 1];
    int32_t gain = SMV_POW2(31 - smv_bit_length((uint32_t)power));
    for (int lag = 0; lag <= SMV_LPC_ORDER; lag++)
        r[lag] = (smv_clamp(frame->autocorr[lag], -power, power) * gain) >> 1;

    int32_t error = r[0], partial_error = error;
    for (int order = 1; order <= SMV_LPC_ORDER; order++) {
        int32_t left = raise_order(frame, r, order, error);
        if (left == 0)
            break;
        error = left;
        if (order <= PARTIAL_ORDER)
            partial_error = error;
    }

    int32_t scaled_q12 = smv_log2_q12((uint32_t)r[0]);
    int32_t energy_q12 = smv_min(smv_log2_q12((uint32_t)power) - FULL_SCALE_LOG2_Q12 +
                                     (int32_t)frame->autocorr_exponent * 4096,
                                 LOUDEST_LOG2_Q12);
    frame->energy_db_q8 = to_db_q8(energy_q12);
    frame->residual_db_q8 =
        to_db_q8(energy_q12 - scaled_q12 + smv_log2_q12((uint32_t)partial_error));
    frame->prediction_gain_db_q8 = to_db_q8(scaled_q12 - smv_log2_q12((uint32_t)error));
}
