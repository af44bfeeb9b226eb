/* replay [--portable] SET...              checks the core against vector sets
 * replay [--portable] --dump FOLDER SET   writes its values, for `smvclass vectors check` */
#include "print_report.h"
#include "replay.h"

static FILE *open_in_folder(void *folder, const char *name, const char *mode)
{
    static char path[4096];
    int length = snprintf(path, sizeof path, "%s/%s", (const char *)folder, name);
    return length > 0 && length < (int)sizeof path ? fopen(path, mode) : NULL;
}

/* A dump has the names of a set's expected files, so it must not go into a set. */
static int holds_a_set(char *folder)
{
    FILE *layout = open_in_folder(folder, "layout.txt", "rb");
    if (!layout)
        return 0;
    fclose(layout);
    return 1;
}

int main(int argc, char **argv)
{
    int first = 1, status = 0;
    int portable = first < argc && strcmp(argv[first], "--portable") == 0;
    first += portable;
    smv_folder dump = {open_in_folder, NULL};
    if (argc - first == 3 && strcmp(argv[first], "--dump") == 0) {
        dump.context = argv[first + 1];
        first += 2;
    }
    if (first >= argc || argv[first][0] == '-' || (dump.context && holds_a_set(dump.context))) {
        printf("usage: replay [--portable] SET...\n"
               "       replay [--portable] --dump EMPTY_FOLDER SET\n");
        return 2;
    }
    for (; first < argc; first++) {
        smv_folder set = {open_in_folder, argv[first]};
        smv_report report = smv_replay(&set, dump.context ? &dump : NULL, portable);
        if (dump.context && !report.problem)
            printf("Dumped %ld frames, %s kernels\n", (long)report.frames, report.kernels);
        else
            status |= smv_print_report(argv[first], &report);
    }
    return status;
}
