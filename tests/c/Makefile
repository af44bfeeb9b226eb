# Replays the committed vectors through csrc/, with no Python:
#   make -C tests/c [CC=...] [CFLAGS=...] [RUN=emulator] [BUILD=folder]
CFLAGS ?= -O2 -Wall -Wextra
BUILD ?= build

HARNESS := ../../smvclass/data/export/test
CORE := $(wildcard ../../csrc/src/*.c)
SETS := $(dir $(wildcard ../golden/*/layout.txt))
COMPILE = $(CC) -std=c99 -I../../csrc/include $(CFLAGS) $(CORE)

.PHONY: test
test:
	@mkdir -p $(BUILD)
	$(COMPILE) $(addprefix $(HARNESS)/,replay_main.c replay.c player.c values.c) $(LDFLAGS) -o $(BUILD)/replay
	$(RUN) $(BUILD)/replay $(SETS)
	$(RUN) $(BUILD)/replay --portable $(SETS)
	$(COMPILE) refused.c $(LDFLAGS) -o $(BUILD)/refused
	$(RUN) $(BUILD)/refused $(sort $(wildcard ../golden/refused/?-*))
