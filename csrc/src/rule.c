/* The threshold baseline: music if mean c_pr >= its threshold, or mean c_M > its own. */
#include "stages.h"

#if SMV_HAS(SMV_STAGE_RULE)

/* One step of Q16 puts each threshold itself on the side that the rule gives it. */
int32_t smv_rule_margin_q16(const smv_rule_model *rule, int16_t mean_c_pr_q9, int16_t mean_c_m_q6)
{
    return smv_min(rule->c_pr_q16 - (int32_t)mean_c_pr_q9 * 128 - 1,
                   rule->c_m_q16 - (int32_t)mean_c_m_q6 * 1024 + 1);
}

void smv_rule(smv_state *state, smv_frame *frame)
{
    frame->margin_q16 = smv_is_active(state, frame)
                            ? smv_rule_margin_q16(&state->model->rule, frame->means.mean_c_pr_q9,
                                                  frame->means.mean_c_m_q6)
                            : 0;
}

#endif
