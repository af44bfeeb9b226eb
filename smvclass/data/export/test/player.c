#include "player.h"

#include <string.h>

/* What the control track has done to the input. */
typedef struct {
    int32_t position;
    int32_t losing;
    smv_encoding encoding;
    unsigned calls;
} playhead;

static void judge(smv_player *player, size_t records, size_t decisions)
{
    smv_report *report = &player->report;
    if (records && !report->problem)
        player->on_record(player, &player->record);
    for (size_t i = 0; i < decisions && !report->problem; i++) {
        player->on_decision(player, player->decisions + i);
        report->decisions += !report->problem;
    }
    report->frames += records && !report->problem;
}

static void flush(smv_player *player)
{
    size_t records = smv_frames_completed_by(&player->state, SMV_FRAME_SAMPLES - 1);
    judge(player, records, smv_flush(&player->state, player->decisions, &player->record));
}

static void start(smv_player *player, unsigned lookahead_ms)
{
    smv_status status =
        lookahead_ms / SMV_FRAME_MS < player->decision_room
            ? smv_init(&player->state, player->model, lookahead_ms, player->memory, player->words)
            : SMV_TOO_LITTLE_MEMORY;
    if (status != SMV_OK) {
        smv_fail(&player->report,
                 status == SMV_STAGE_NOT_BUILT ? "the model needs a stage that this build left out"
                                               : "too little memory for the model and look-ahead",
                 NULL);
        return;
    }
    if (player->portable)
        smv_use_portable_kernels(&player->state);
    player->report.kernels = smv_kernels_name(&player->state);
}

/* Up to a frame's worth, by each way into the core in turn. */
static void push(smv_player *player, playhead *head, uint8_t *bytes, size_t samples)
{
    smv_state *state = &player->state;
    size_t records = smv_frames_completed_by(state, samples), decisions;
    if (head->losing > 0) {
        head->losing -= (int32_t)samples;
        decisions = smv_skip(state, samples, player->decisions, &player->record);
    } else if (head->encoding == SMV_PCM16_LE && head->calls % 3) {
        int16_t pcm[SMV_FRAME_SAMPLES];
        smv_decode(SMV_PCM16_LE, bytes, samples, pcm);
        decisions = smv_push(state, pcm, samples, player->decisions, &player->record);
    } else {
        for (size_t i = 0; head->encoding != SMV_PCM16_LE && i < samples; i++)
            bytes[i] = bytes[2 * i];
        decisions = smv_push_encoded(state, head->encoding, bytes, samples, player->decisions,
                                     &player->record);
    }
    judge(player, records, decisions);
}

/* Returns whether the input reached `sample`. */
static int play_until(smv_player *player, playhead *head, int32_t sample)
{
    static const uint8_t chunks[] = {160, 160, 160, 80, 80, 1, 159, 37};
    while (head->position < sample && !player->report.problem) {
        int32_t wanted = chunks[head->calls++ % sizeof chunks];
        if (wanted > sample - head->position)
            wanted = sample - head->position;
        if (head->losing > 0 && wanted > head->losing)
            wanted = head->losing;

        uint8_t bytes[2 * SMV_FRAME_SAMPLES];
        int count = 0, byte;
        while (count < 2 * wanted && (byte = player->input.next(player->input.context)) != SMV_END)
            bytes[count++] = (uint8_t)byte;
        if (count % 2)
            smv_fail(&player->report, "the input ends in the middle of a sample", NULL);
        if (count == 0)
            return 0;
        push(player, head, bytes, (size_t)count / 2);
        head->position += count / 2;
    }
    return 1;
}

/* Reads an event and carries it out. Returns whether it was a valid one. */
static int apply(smv_player *player, playhead *head)
{
    smv_state *state = &player->state;
    char name[SMV_WORD_BYTES];
    int32_t value;
    if (!smv_read_word(&player->control, name))
        return 0;
    if (strcmp(name, "reset") == 0) {
        smv_reset(state);
        return 1;
    }
    if (strcmp(name, "flush") == 0) {
        flush(player);
        return 1;
    }
    if (!smv_read_number(&player->control, &value))
        return 0;
    if (strcmp(name, "gamma_q24") == 0)
        return smv_set_gamma(state, value) == SMV_OK;
    if (strcmp(name, "bias_q16") == 0)
        return smv_set_bias(state, value) == SMV_OK;
    if (strcmp(name, "lose") == 0)
        return (head->losing = value) > 0;
    if (value < 0 || value > INT16_MAX)
        return 0;
    if (strcmp(name, "hangover_ms") == 0)
        return smv_set_hangover(state, (unsigned)value) == SMV_OK;
    if (strcmp(name, "host_vad") == 0 && value <= SMV_HOST_VAD_ACTIVE)
        return smv_set_host_vad(state, (smv_host_vad)value) == SMV_OK;
    if (strcmp(name, "encoding") == 0 && value <= SMV_ALAW) {
        head->encoding = (smv_encoding)value;
        return 1;
    }
    if (strcmp(name, "lookahead_ms") == 0 && value <= SMV_MAX_LOOKAHEAD_MS) {
        flush(player);
        start(player, (unsigned)value);
        return 1;
    }
    return 0;
}

void smv_play(smv_player *player)
{
    smv_report *report = &player->report;
    playhead head = {0, 0, SMV_PCM16_LE, 0};
    char word[SMV_WORD_BYTES] = "";
    memset(report, 0, sizeof *report);
    start(player, 0);
    while (!report->problem && (smv_read_word(&player->control, word) || *word)) {
        int32_t sample;
        if (!smv_parse_number(word, &sample) || sample < head.position ||
            !play_until(player, &head, sample) || !apply(player, &head))
            smv_fail(report, "the control track is damaged", NULL);
    }
    play_until(player, &head, INT32_MAX);
    if (!report->problem)
        flush(player);
    if (report->frames == 0)
        smv_fail(report, "the input is empty", NULL);
}
