# ombra: `make` builds build/ombra, `make test` tests it, `make demo` renders a picture.

BUILD ?= build
CFLAGS ?= -O2
WARNINGS = -Wall -Wextra -Wconversion -Wshadow -Wstrict-prototypes -Wno-psabi

# The same bits everywhere: no fused or reordered arithmetic but what the source spells out.
REQUIRED = -std=c11 -ffp-contract=off -fno-math-errno -pthread -fPIC -fvisibility=hidden \
           -D_DEFAULT_SOURCE -Iinclude -Isrc
COMPILE = $(CC) $(REQUIRED) $(WARNINGS) $(CPPFLAGS) $(CFLAGS) -MMD -MP
LDLIBS = -lm -pthread

# stb_image_write.h comes from STB_DIR, else from the system, else from Debian's package unpacked in the build.
STB_SYSTEM_DIRS = /usr/include/stb /usr/local/include/stb /opt/homebrew/include/stb /usr/include /usr/local/include
STB_UNPACKED = $(BUILD)/stb/usr/include/stb
STB_DIR ?= $(patsubst %/stb_image_write.h,%,$(firstword \
           $(wildcard $(STB_SYSTEM_DIRS:=/stb_image_write.h)) $(STB_UNPACKED)/stb_image_write.h))
STB_HEADER = $(STB_DIR)/stb_image_write.h
REQUIRED += $(if $(filter %/include,$(STB_DIR)),-idirafter,-isystem) $(STB_DIR)

# A file named *.simd.c is compiled once for each instruction set (src/simd/dispatch.h).
MACHINE := $(shell $(CC) -dumpmachine)
ISAS = baseline $(if $(filter x86_64%,$(MACHINE)),avx2 avx512) $(if $(filter aarch64% arm64%,$(MACHINE)),neon)
FLAGS_avx2 = -mavx2 -mfma -mbmi -mbmi2 -mpopcnt -mpclmul
FLAGS_avx512 = $(FLAGS_avx2) -mavx512f -mavx512bw -mavx512dq -mavx512vl
FLAGS_trace = -DOMBRA_TRACE

# The kernels of a frame are compiled once more with tracing on, for `explain` and `passes`.
TRACED = src/raster/% src/shading/% src/shadows/% src/passes/% src/render/%

objects = $(patsubst %.c,$(BUILD)/obj/%.o,$(filter-out %.simd.c,$1)) \
          $(foreach isa,$(ISAS),$(patsubst %.c,$(BUILD)/obj/%.$(isa).o,$(filter %.simd.c,$1))) \
          $(patsubst %.c,$(BUILD)/obj/%.trace.o,$(filter $(TRACED),$(filter %.simd.c,$1)))

LIBRARY_OBJECTS = $(call objects,$(filter-out src/cli/%,$(wildcard src/*/*.c)))
CLI_OBJECTS = $(call objects,$(wildcard src/cli/*.c))
TEST_OBJECTS = $(call objects,$(filter-out tests/bench/% tests/fuzz/%,$(wildcard tests/*/*.c)))

.PHONY: all test clean
all: $(if $(strip $(CLI_OBJECTS)),$(BUILD)/ombra)

$(BUILD)/ombra: $(CLI_OBJECTS) $(LIBRARY_OBJECTS)
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LDLIBS)

$(BUILD)/ombra-test: $(TEST_OBJECTS) $(LIBRARY_OBJECTS)
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LDLIBS)

$(TEST_OBJECTS): REQUIRED += -Itests

$(BUILD)/obj/src/formats/png_write.o $(BUILD)/obj/tests/support/images.o: | $(STB_HEADER)

# Private lists and cache, so that apt needs no root.
APT = apt-get -qq -o Dir::State::Lists="$$PWD/lists" -o Dir::Cache="$$PWD/cache"
$(STB_UNPACKED)/stb_image_write.h:
	@echo "stb_image_write.h is not installed: unpacking Debian's libstb-dev into $(BUILD)/stb"
	@mkdir -p $(BUILD)/stb/lists/partial $(BUILD)/stb/cache/archives/partial
	@(cd $(BUILD)/stb && $(APT) update; $(APT) download libstb-dev && dpkg -x libstb-dev_*.deb .) \
	    >$(BUILD)/stb/log 2>&1; rm -rf $(BUILD)/stb/lists $(BUILD)/stb/cache; test -f $@ || { \
	  echo "That failed ($(BUILD)/stb/log says why). Run make STB_DIR=FOLDER if you have the header, or install it:"; \
	  echo "  Debian, Ubuntu:  sudo apt-get install libstb-dev"; \
	  echo "  Fedora:          sudo dnf install stb_image_write-devel"; \
	  echo "  Arch:            sudo pacman -S stb"; \
	  echo "  Alpine:          sudo apk add stb"; \
	  echo "  elsewhere:       https://github.com/nothings/stb/blob/master/stb_image_write.h"; false; } >&2

%/stb_image_write.h:
	$(error STB_DIR is $*, which holds no stb_image_write.h)

$(BUILD)/obj/%.o: %.c
	@mkdir -p $(@D)
	$(COMPILE) -c -o $@ $<

define variant_rule
$(BUILD)/obj/%.$1.o: %.c
	@mkdir -p $$(@D)
	$$(COMPILE) $$(FLAGS_$1) -DOMBRA_VARIANT=$1 -DOMBRA_VARIANT_$1 -c -o $$@ $$<
endef
$(foreach variant,$(ISAS) trace,$(eval $(call variant_rule,$(variant))))

test: all $(BUILD)/ombra-test
	@OMBRA=$(abspath $(BUILD)/ombra) $(BUILD)/ombra-test $(ONLY)

clean:
	rm -rf $(BUILD)

-include $(patsubst %.o,%.d,$(LIBRARY_OBJECTS) $(CLI_OBJECTS) $(TEST_OBJECTS))
