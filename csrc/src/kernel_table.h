/* Defines a kernel table. The including file first defines SMV_TABLE (the variable), SMV_TABLE_NAME
 * and SMV_KERNEL(name), which gives the function for each kernel of kernels.h. */
const smv_kernels SMV_TABLE = {
    .name = SMV_TABLE_NAME,
    .copy = SMV_KERNEL(copy),
    .clear = SMV_KERNEL(clear),
    .peak_bits = SMV_KERNEL(peak_bits),
    .scale = SMV_KERNEL(scale),
    .window = SMV_KERNEL(window),
    .decimate = SMV_KERNEL(decimate),
    .dots = SMV_KERNEL(dots),
#if SMV_HAS(SMV_STAGE_STABILITY | SMV_STAGE_CONTEXT)
    .dots8 = SMV_KERNEL(dots8),
#endif
#if SMV_HAS(SMV_STAGE_MMCD | SMV_STAGE_SVM)
    .distances = SMV_KERNEL(distances),
#endif
#if SMV_HAS(SMV_STAGE_SVM)
    .decay_sum = SMV_KERNEL(decay_sum),
#endif
#if SMV_HAS(SMV_STAGE_SPECTRUM)
    .hann = SMV_KERNEL(hann),
    .taper = SMV_KERNEL(taper),
    .fft = SMV_KERNEL(fft),
    .magnitudes = SMV_KERNEL(magnitudes),
    .mel_bands = SMV_KERNEL(mel_bands),
#endif
#if SMV_HAS(SMV_STAGE_STABILITY)
    .whiten = SMV_KERNEL(whiten),
    .remember = SMV_KERNEL(remember),
#endif
#if SMV_HAS(SMV_STAGE_CONTEXT)
    .tanh = SMV_KERNEL(tanh),
#endif
};
