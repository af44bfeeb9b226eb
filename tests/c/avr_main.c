/* Replays one set on an ATmega1284P, where `int` has 16 bits. Its files lie in flash, the expected
 * values as checksums, and its model is loaded from the file. The report goes to the UART. */
#include "checksums.h"
#include "print_report.h"

#include <avr/interrupt.h>
#include <avr/pgmspace.h>
#include <avr/sleep.h>

/* avr-gcc has no objects over 32 kB, so the assembler takes the files in. They go after the code,
 * whose pointers reach only so far. */
#define EMBED(name, file)                                                                          \
    __asm__(".pushsection .fini0,\"ax\"\n" #name ": .incbin \"" file "\"\n" #name                  \
            "_end: .balign 2\n.popsection");                                                       \
    extern const uint8_t name[], name##_end[]
#define FAR_SPAN(name)                                                                             \
    {                                                                                              \
        pgm_get_far_address(name), pgm_get_far_address(name##_end)                                 \
    }

EMBED(model_file, "model.smv");
EMBED(input_file, "input.pcm");
EMBED(control_file, "control.txt");
EMBED(checksum_file, "checksums");
EMBED(output_file, "output.out");

#define STACK_PAINT 0xA5

typedef char int_has_16_bits[sizeof(int) == 2 ? 1 : -1];

typedef struct {
    uint32_t next, end;
} far_span;

static int next_in_flash(void *context)
{
    far_span *span = context;
    return span->next < span->end ? pgm_read_byte_far(span->next++) : SMV_END;
}

static int send(char byte, FILE *stream)
{
    (void)stream;
    loop_until_bit_is_set(UCSR0A, UDRE0);
    UDR0 = (uint8_t)byte;
    return 0;
}

static __attribute__((noinline)) smv_status load(smv_model *model)
{
    static int16_t memory[MODEL_BYTES / 2];
    uint8_t file[MODEL_BYTES];
    memcpy_PF(file, pgm_get_far_address(model_file), MODEL_BYTES);
    return smv_model_load(model, file, MODEL_BYTES, memory, MODEL_BYTES / 2);
}

int main(void)
{
    static FILE uart = FDEV_SETUP_STREAM(send, NULL, _FDEV_SETUP_WRITE);
    static smv_model model;
    static smv_player player;
    static int16_t memory[MEMORY_WORDS];
    static smv_decision decisions[DECISION_ROOM];
    extern volatile uint8_t __heap_start;
    far_span input = FAR_SPAN(input_file), control = FAR_SPAN(control_file);
    far_span checksums = FAR_SPAN(checksum_file), output = FAR_SPAN(output_file);
    UCSR0B = _BV(TXEN0);
    stdout = &uart;
    __heap_start = STACK_PAINT;

    player.model = &model;
    player.input = (smv_source){next_in_flash, &input};
    player.control = (smv_source){next_in_flash, &control};
    player.memory = memory;
    player.words = MEMORY_WORDS;
    player.decisions = decisions;
    player.decision_room = DECISION_ROOM;
    if (load(&model) == SMV_OK)
        smv_play_against_checksums(&player, (smv_source){next_in_flash, &checksums},
                                   (smv_source){next_in_flash, &output});
    else
        smv_fail(&player.report, "the model does not load", NULL);
    if (__heap_start != STACK_PAINT)
        printf("FAIL: the stack overflowed\n");
    else
        smv_print_report("avr", &player.report);

    /* simavr stops at a sleep that nothing can end. */
    cli();
    sleep_mode();
    return 0;
}
