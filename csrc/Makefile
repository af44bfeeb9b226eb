# Builds the core as a static library: make [CC=...] [CFLAGS=...] [STAGES=0x...] [BUILD=folder]
CFLAGS ?= -O2 -Wall -Wextra
STAGES ?= 0x7FFF
BUILD ?= build

OBJECTS := $(patsubst src/%.c,$(BUILD)/%.o,$(wildcard src/*.c))

$(BUILD)/libsmvclass.a: $(OBJECTS)
	$(AR) rcs $@ $^

$(BUILD)/%.o: src/%.c $(wildcard include/*.h src/*.h)
	@mkdir -p $(BUILD)
	$(CC) -std=c99 -Iinclude -DSMV_BUILT_STAGES=$(STAGES) -ffunction-sections -fdata-sections $(CFLAGS) -c $< -o $@

.PHONY: clean
clean:
	rm -rf $(BUILD)
