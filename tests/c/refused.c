/* refused FILE...: checks the files of tests/golden/refused, given in the order of their names. */
#include "load.h"

#include <string.h>

static smv_model model;

static smv_status set(smv_state *state, const char *name, long value)
{
    static int16_t memory[1000];
    if (strcmp(name, "lookahead_ms") == 0)
        return smv_init(state, &model, (unsigned)value, memory, 1000);
    if (strcmp(name, "gamma_q24") == 0)
        return smv_set_gamma(state, (int32_t)value);
    if (strcmp(name, "bias_q16") == 0)
        return smv_set_bias(state, (int32_t)value);
    if (strcmp(name, "hangover_ms") == 0)
        return smv_set_hangover(state, (unsigned)value);
    CHECK(strcmp(name, "host_vad") == 0);
    return smv_set_host_vad(state, (smv_host_vad)value);
}

/* Each line's setting must be refused, and change nothing. */
static int check_settings(const char *path)
{
    static smv_state state, before;
    char name[32];
    long value;
    int count = 0;
    FILE *file = fopen(path, "r");
    CHECK(file && set(&state, "lookahead_ms", 0) == SMV_OK);
    memcpy(&before, &state, sizeof state);
    for (; fscanf(file, "%31s %ld", name, &value) == 2; count++) {
        CHECK(set(&state, name, value) == SMV_BAD_ARGUMENT);
        CHECK(memcmp(&before, &state, sizeof state) == 0);
    }
    fclose(file);
    return count;
}

int main(int argc, char **argv)
{
    int models = 0, settings = 0;
    for (int i = 1; i < argc; i++) {
        const char *slash = strrchr(argv[i], '/'), *name = slash ? slash + 1 : argv[i];
        if (strstr(name, ".txt")) {
            settings += check_settings(argv[i]);
        } else if ((int)load_model(&model, argv[i]) == atoi(name)) {
            models += atoi(name) != SMV_OK;
        } else {
            printf("FAIL %s: another status\n", argv[i]);
            return 1;
        }
    }
    printf("PASS: %d models and %d settings refused\n", models, settings);
    return 0;
}
