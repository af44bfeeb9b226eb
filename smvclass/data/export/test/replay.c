#include "replay.h"

#include "player.h"

#include <stdlib.h>
#include <string.h>

#define FORMAT_VERSION 1
#define MAX_MODEL_BYTES (16L << 20)
#define MAX_COLUMNS 128
#define MAX_FILES 16

typedef struct {
    const smv_folder *set, *dump;
    smv_model model;
    int16_t *model_memory;

    /* The .out files in the order of the stages, with output.out last. */
    int file_count;
    const char *stages[MAX_FILES];
    smv_source files[MAX_FILES];
    int column_count;
    struct {
        int file;
        const smv_field *field;
    } columns[MAX_COLUMNS];

    smv_decision decisions[SMV_MAX_LOOKAHEAD_MS / SMV_FRAME_MS + 1];
    smv_player player;
} replay;

static int next_in_file(void *file)
{
    int byte = file ? getc((FILE *)file) : EOF;
    return byte == EOF ? SMV_END : byte;
}

static smv_source open_file(replay *run, const smv_folder *folder, const char *name)
{
    smv_source source = {next_in_file,
                         folder->open(folder->context, name, folder == run->dump ? "wb" : "rb")};
    if (!source.context)
        smv_fail(&run->player.report, "a file cannot be opened", NULL);
    return source;
}

static void close_file(replay *run, smv_source source)
{
    if (source.context && (ferror((FILE *)source.context) | fclose(source.context)))
        smv_fail(&run->player.report, "a file cannot be read or written", NULL);
}

static void load_model(replay *run)
{
    smv_source source = open_file(run, run->set, "model.smv");
    FILE *file = source.context;
    long size = file && fseek(file, 0, SEEK_END) == 0 ? ftell(file) : -1;
    size_t bytes = size > 0 && size <= MAX_MODEL_BYTES ? (size_t)size : 0;
    uint8_t *data = malloc(bytes + 1);
    run->model_memory = malloc(bytes + 1);
    if (!bytes || !data || fseek(file, 0, SEEK_SET) != 0 || fread(data, 1, bytes, file) != bytes ||
        smv_model_load(&run->model, data, bytes, run->model_memory, bytes / 2) != SMV_OK)
        smv_fail(&run->player.report, "model.smv does not load", NULL);
    free(data);
    close_file(run, source);
}

static int is_file_of(const char *file, const char *stage)
{
    size_t length = strlen(stage);
    return strncmp(file, stage, length) == 0 && strcmp(file + length, ".out") == 0;
}

/* The rest of a line of layout.txt. Returns whether it is one that this core can follow. */
static int read_column(replay *run, smv_source *layout, const char *file)
{
    char name[SMV_WORD_BYTES], type[SMV_WORD_BYTES];
    int32_t count;
    if (!smv_read_word(layout, name) || !smv_read_word(layout, type) ||
        !smv_read_number(layout, &count))
        return 0;
    int f = 0;
    while (f < run->file_count - 1 && !is_file_of(file, run->stages[f]))
        f++;
    if (f == run->file_count - 1)
        return 1; /* output.out never changes, and a stage's inputs are not needed */
    for (const smv_field *field = smv_fields; field < smv_fields + smv_field_count; field++) {
        if (strcmp(name, field->name) == 0 && count == field->count &&
            strcmp(type, field->bytes == 2 ? "int16" : "int32") == 0 &&
            run->column_count < MAX_COLUMNS) {
            run->columns[run->column_count].file = f;
            run->columns[run->column_count++].field = field;
            return 1;
        }
    }
    return 0;
}

static void read_layout(replay *run)
{
    smv_source layout = open_file(run, run->set, "layout.txt");
    char word[SMV_WORD_BYTES];
    int32_t version;
    int known = smv_read_word(&layout, word) && strcmp(word, "smvclass-vectors") == 0 &&
                smv_read_number(&layout, &version) && version == FORMAT_VERSION;
    while (known && (smv_read_word(&layout, word) || *word))
        known = read_column(run, &layout, word);
    if (!known)
        smv_fail(&run->player.report, "layout.txt is damaged or from a later release", NULL);
    close_file(run, layout);
}

static void add_file(replay *run, const char *stage)
{
    char name[SMV_WORD_BYTES];
    run->stages[run->file_count] = stage;
    run->files[run->file_count++] =
        open_file(run, run->dump ? run->dump : run->set, strcat(strcpy(name, stage), ".out"));
}

static void write_value(FILE *file, int32_t value, int bytes)
{
    for (int i = 0; i < bytes; i++)
        putc((int)((uint32_t)value >> 8 * i & 255), file);
}

static void on_record(smv_player *player, const smv_frame *record)
{
    replay *run = player->context;
    for (int c = 0; c < run->column_count; c++) {
        const smv_field *field = run->columns[c].field;
        int f = run->columns[c].file;
        for (int i = 0; i < field->count; i++) {
            int32_t value = smv_field_value(record, field, i);
            if (run->dump)
                write_value(run->files[f].context, value, field->bytes);
            else
                smv_expect(&player->report, run->files + f, run->stages[f], field, i, value);
        }
    }
}

static void on_decision(smv_player *player, const smv_decision *decision)
{
    replay *run = player->context;
    smv_source *output = run->files + run->file_count - 1;
    if (run->dump) {
        write_value(output->context, decision->label, 2);
        write_value(output->context, decision->score_q16, 4);
    } else {
        smv_expect_decision(&player->report, output, decision);
    }
}

static void play(replay *run)
{
    smv_player *player = &run->player;
    player->model = &run->model;
    player->input = open_file(run, run->set, "input.pcm");
    player->control = open_file(run, run->set, "control.txt");
    player->words = smv_memory_words(&run->model, SMV_MAX_LOOKAHEAD_MS);
    player->memory = malloc(player->words * sizeof *player->memory);
    player->decisions = run->decisions;
    player->decision_room = sizeof run->decisions / sizeof *run->decisions;
    player->on_record = on_record;
    player->on_decision = on_decision;
    player->context = run;
    if (!player->report.problem)
        smv_play(player);
    for (int f = 0; f < run->file_count && !run->dump; f++)
        if (next_in_file(run->files[f].context) != SMV_END)
            smv_fail(&player->report, "the expected values go on after the input", run->stages[f]);
    close_file(run, player->input);
    close_file(run, player->control);
    free(player->memory);
}

smv_report smv_replay(const smv_folder *set, const smv_folder *dump, int portable)
{
    static replay run; /* too large for a small stack */
    memset(&run, 0, sizeof run);
    run.set = set;
    run.dump = dump;
    run.player.portable = portable;
    load_model(&run);
    if (!run.player.report.problem) {
        for (unsigned stage = 1; stage <= SMV_STAGE_DECISION; stage <<= 1)
            if (run.model.stages & stage)
                add_file(&run, smv_stage_name(stage));
        add_file(&run, "output");
        read_layout(&run);
        play(&run);
    }
    for (int f = 0; f < run.file_count; f++)
        close_file(&run, run.files[f]);
    free(run.model_memory);
    return run.player.report;
}
