# make          the library, in build/
# make test     the self-test, then a replay of test/vectors that compares every value
# make example  build/example, which labels a file
#
# For another target: make CC=arm-none-eabi-gcc AR=arm-none-eabi-ar CFLAGS="-O2 -mcpu=cortex-m4"
# RUN is the command that runs its programs, such as qemu-aarch64.
CFLAGS ?= -O2 -Wall -Wextra
BUILD ?= build

COMPILE = $(CC) -std=c99 -ffunction-sections -fdata-sections $(CPPFLAGS) $(CFLAGS)
OBJECTS := $(patsubst %.c,$(BUILD)/%.o,$(wildcard src/*.c))
PLAYER := $(BUILD)/test/player.o $(BUILD)/test/values.o
PROGRAMS := $(BUILD)/example $(BUILD)/selftest $(BUILD)/replay

.PHONY: all example test clean always
all: $(BUILD)/libsmvclass.a
example: $(BUILD)/example

test: $(PROGRAMS)
	$(RUN) $(BUILD)/selftest
	$(RUN) $(BUILD)/replay test/vectors

$(BUILD)/libsmvclass.a: $(OBJECTS)
	rm -f $@
	$(AR) rcs $@ $^

$(BUILD)/example: $(BUILD)/example.o
$(BUILD)/selftest: $(addprefix $(BUILD)/test/,selftest_main.o selftest.o checksums.o) $(PLAYER)
$(BUILD)/replay: $(addprefix $(BUILD)/test/,replay_main.o replay.o) $(PLAYER)
$(PROGRAMS): $(OBJECTS)
	$(CC) $(CFLAGS) $^ $(LDFLAGS) -o $@

$(BUILD)/%.o: %.c $(wildcard */*.h) $(BUILD)/command
	$(COMPILE) -c $< -o $@

# Another compiler or other flags rebuild everything, so a test never passes on old objects.
$(BUILD)/command: export COMMAND = $(COMPILE) $(LDFLAGS)
$(BUILD)/command: always
	@mkdir -p $(BUILD)/src $(BUILD)/test
	@echo "$$COMMAND" | cmp -s - $@ || echo "$$COMMAND" > $@

clean:
	rm -f $(PROGRAMS) $(OBJECTS) $(addprefix $(BUILD)/,libsmvclass.a command example.o test/*.o)
