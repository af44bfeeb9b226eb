/* A model's head alone, on rows of features. */
#include "stages.h"

#define IS(head) (SMV_HAS(head) && (model->stages & (head)))

void smv_margins(const smv_state *state, const int16_t *features, size_t count,
                 int32_t *margins_q16)
{
    const smv_model *model = state->model;
    for (size_t i = 0; i < count; i++) {
        if (IS(SMV_STAGE_RULE)) {
            margins_q16[i] = smv_rule_margin_q16(&model->rule, features[0], features[1]);
            features += 2;
        } else if (IS(SMV_STAGE_SVM | SMV_STAGE_GMM)) {
            int16_t inputs[SMV_MAX_HEAD_INPUTS];
            smv_inputs_from_row(inputs, &model->head_inputs, features, smv_head_input_limit(model));
            features += model->head_inputs.count;
            if (IS(SMV_STAGE_SVM))
                margins_q16[i] = smv_svm_margin_q16(state, inputs, state->gamma_q24);
            else if (IS(SMV_STAGE_GMM))
                margins_q16[i] = smv_gmm_margin_q16(model, inputs);
        }
    }
}
