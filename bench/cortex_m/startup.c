/* Runs an ordinary main() on a bare Cortex-M, with its arguments, files and exit status passed
 * through semihosting. */
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define FAULT_STATUS 70
#define MAX_ARGUMENTS 32

enum { SYS_WRITE0 = 0x04, SYS_GET_CMDLINE = 0x15, SYS_EXIT_EXTENDED = 0x20 };

extern char data_image[], data_start[], data_end[], bss_start[], bss_end[], stack_top[];
void initialise_monitor_handles(void);
int main(int argc, char **argv);

static int semihost(int operation, const void *argument)
{
    register int r0 __asm__("r0") = operation;
    register const void *r1 __asm__("r1") = argument;
    __asm__ volatile("bkpt 0xAB" : "+r"(r0) : "r"(r1) : "memory");
    return r0;
}

/* The C library's state may be what broke, so this goes round it. */
static void fail(const char *message)
{
    static const uint32_t application_exit[] = {0x20026, FAULT_STATUS};
    semihost(SYS_WRITE0, message);
    semihost(SYS_EXIT_EXTENDED, application_exit);
}

static void fault(void)
{
    fail("processor fault\n");
}

void reset(void)
{
    memcpy(data_start, data_image, (size_t)(data_end - data_start));
    memset(bss_start, 0, (size_t)(bss_end - bss_start));
    initialise_monitor_handles();

    static char line[1024], *argv[MAX_ARGUMENTS + 1];
    uintptr_t request[] = {(uintptr_t)line, sizeof line};
    if (semihost(SYS_GET_CMDLINE, request) != 0)
        fail("the command line is too long\n");
    int argc = 0;
    for (char *word = strtok(line, " "); word; word = strtok(NULL, " ")) {
        if (argc == MAX_ARGUMENTS)
            fail("too many arguments\n");
        argv[argc++] = word;
    }
    exit(main(argc, argv));
}

/* newlib's exit() refers to this, and it comes with the start files that are left out. */
void _fini(void)
{
}

/* With no other exception enabled, every fault arrives as the fourth entry's HardFault. */
__attribute__((section(".vectors"), used)) static const struct {
    char *stack;
    void (*handlers[3])(void);
} vectors = {stack_top, {reset, fault, fault}};
