# ombra: `make` builds build/ombra, `make test` tests it, `make demo` renders a picture.
# docs/building.md describes the targets here, and docs/testing.md the slower checks of tests/checks.mk.

BUILD ?= build
CFLAGS ?= -O2
PREFIX ?= /usr/local
LIBDIR ?= $(PREFIX)/lib
OBJCOPY ?= objcopy
VERSION := $(shell sed -n 's/.*define OMBRA_VERSION "\(.*\)"/\1/p' include/ombra.h)

# Use every core, unless -j says otherwise or `clean` would race with another goal.
MAKEFLAGS += --no-print-directory
ifeq ($(MAKELEVEL)$(filter -j%,$(MAKEFLAGS))$(filter clean,$(MAKECMDGOALS)),0)
MAKEFLAGS += -j$(shell nproc 2>/dev/null || echo 1)
endif

# ---- Flags and objects ----

WARNINGS = -Wall -Wextra -Wconversion -Wshadow -Wstrict-prototypes -Wno-psabi $(if $(WERROR),-Werror)

# The same bits everywhere: no fused or reordered arithmetic but what the source spells out.
REQUIRED = -std=c11 -ffp-contract=off -fno-math-errno -pthread -fPIC -fvisibility=hidden \
           -D_DEFAULT_SOURCE -Iinclude -Isrc
COMPILE = $(CC) $(REQUIRED) $(WARNINGS) $(CPPFLAGS) $(CFLAGS) -MMD -MP
LINK = $(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ -lm -pthread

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
variant_flags = $(FLAGS_$1) -DOMBRA_VARIANT=$1 -DOMBRA_VARIANT_$1

# The kernels of a frame are compiled once more with tracing on, for `explain` and `passes`.
TRACED = src/raster/% src/shading/% src/shadows/% src/passes/% src/render/%

# They spell out their vectors. What a compiler vectorizes of the rest in them makes them slower.
$(TRACED:%=$(BUILD)/obj/%): REQUIRED += -fno-tree-vectorize

objects = $(patsubst %.c,$(BUILD)/obj/%.o,$(filter-out %.simd.c,$1)) \
          $(foreach isa,$(ISAS),$(patsubst %.c,$(BUILD)/obj/%.$(isa).o,$(filter %.simd.c,$1))) \
          $(patsubst %.c,$(BUILD)/obj/%.trace.o,$(filter $(TRACED),$(filter %.simd.c,$1)))

LIBRARY_OBJECTS = $(call objects,$(filter-out src/cli/%,$(wildcard src/*/*.c)))
CLI_OBJECTS = $(call objects,$(wildcard src/cli/*.c))
TEST_OBJECTS = $(call objects,$(filter-out tests/bench/% tests/fuzz/%,$(wildcard tests/*/*.c)))
FAILING_OBJECT = $(BUILD)/obj/tests/reliability/failing/main.o
ALL_SOURCES = $(wildcard src/*/*.c tests/*/*.c tests/*/*/*.c)
ALL_OBJECTS = $(call objects,$(ALL_SOURCES))

# ---- The program and the libraries ----

.PHONY: all libraries static objects test demo docs bench install uninstall dist clean
.DELETE_ON_ERROR:

all: $(BUILD)/ombra
libraries: $(BUILD)/libombra.a $(BUILD)/libombra.so
static: $(BUILD)/ombra-static
objects: $(ALL_OBJECTS)

$(BUILD)/ombra: $(CLI_OBJECTS) $(LIBRARY_OBJECTS)
	$(LINK)

$(BUILD)/ombra-static: $(CLI_OBJECTS) $(LIBRARY_OBJECTS)
	$(LINK) -static -s

# Until 1.0 a minor version may change the ABI.
SONAME = libombra.so.$(basename $(VERSION))
$(BUILD)/libombra.so: $(LIBRARY_OBJECTS)
	$(LINK) -shared -Wl,-soname,$(SONAME)
	ln -sf libombra.so $(BUILD)/$(SONAME)

# One object, so that every name but the public ones can be made local.
$(BUILD)/libombra.a: $(LIBRARY_OBJECTS)
	$(CC) -r -nostdlib -o $(BUILD)/libombra.o $^
	$(OBJCOPY) --localize-hidden $(BUILD)/libombra.o
	$(AR) rcs $@ $(BUILD)/libombra.o

$(BUILD)/obj/tests/%.o: REQUIRED += -Itests

$(BUILD)/obj/src/formats/png_write.o $(BUILD)/obj/tests/support/images.o $(BUILD)/obj/tests/bench/measure.o: | $(STB_HEADER)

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
	$$(COMPILE) $$(call variant_flags,$1) -c -o $$@ $$<
endef
$(foreach variant,$(ISAS) trace,$(eval $(call variant_rule,$(variant))))

# ---- Tests, a picture and benchmarks ----

$(BUILD)/ombra-test: $(TEST_OBJECTS) $(LIBRARY_OBJECTS)
	$(LINK)

# The program with a fault in each of these calls in turn: see tests/reliability/failing/main.c.
FAILING_CALLS = main malloc calloc realloc posix_memalign pthread_create write jobs_stop \
                arena_allocate arena_allocate_zeroed arena_copy arena_print
$(BUILD)/ombra-failing: $(FAILING_OBJECT) $(CLI_OBJECTS) $(LIBRARY_OBJECTS)
	$(LINK) $(FAILING_CALLS:%=-Wl,--wrap=%)

test: $(BUILD)/ombra $(BUILD)/ombra-failing $(BUILD)/ombra-test
	@OMBRA="$(abspath $(BUILD)/ombra)" $(BUILD)/ombra-test $(ONLY)

demo: $(BUILD)/ombra
	$(BUILD)/ombra render scenes/demo.json -o $(BUILD)/demo.png
	@echo "The picture is in $(BUILD)/demo.png"

# Every figure, and the pages that come from the program's tables.
docs: $(BUILD)/ombra
	docs/figures/make.sh $< docs/figures
	$< help --format markdown >docs/command-reference.md
	$< info --settings >docs/settings.md

$(BUILD)/ombra-measure: $(BUILD)/obj/tests/bench/measure.o $(LIBRARY_OBJECTS)
	$(LINK) -Wl,--wrap=parallel_for

# BENCH_OPTIONS=--help lists the tables and the options.
bench: $(BUILD)/ombra $(BUILD)/ombra-measure
	@$(PYTHON) tests/bench/run.py --build $(BUILD) $(addprefix --corpus ,$(wildcard $(CORPUS))) $(BENCH_OPTIONS)

# ---- Installing ----

ROOT = $(DESTDIR)$(PREFIX)
LIB = $(DESTDIR)$(LIBDIR)

$(BUILD)/ombra.1: $(BUILD)/ombra
	$< help --format man >$@
$(BUILD)/ombra.bash: $(BUILD)/ombra
	$< help --format bash >$@
$(BUILD)/scene.schema.json: $(BUILD)/ombra
	$< info --schema >$@

install: all libraries $(BUILD)/ombra.1 $(BUILD)/ombra.bash $(BUILD)/scene.schema.json
	install -D -m 755 $(BUILD)/ombra "$(ROOT)/bin/ombra"
	install -D -m 644 include/ombra.h "$(ROOT)/include/ombra.h"
	install -D -m 644 $(BUILD)/libombra.a "$(LIB)/libombra.a"
	install -D -m 755 $(BUILD)/libombra.so "$(LIB)/$(SONAME)"
	ln -sf $(SONAME) "$(LIB)/libombra.so"
	printf '%s\n' 'prefix=$(PREFIX)' 'libdir=$(LIBDIR)' '' 'Name: ombra' 'Version: $(VERSION)' \
	    'Description: A headless CPU renderer' 'Cflags: -I"$${prefix}/include"' 'Libs: -L"$${libdir}" -lombra' \
	    'Libs.private: -lm -pthread' | install -D -m 644 /dev/stdin "$(LIB)/pkgconfig/ombra.pc"
	install -D -m 644 $(BUILD)/ombra.1 "$(ROOT)/share/man/man1/ombra.1"
	install -D -m 644 $(BUILD)/ombra.bash "$(ROOT)/share/bash-completion/completions/ombra"
	install -D -m 644 $(BUILD)/scene.schema.json "$(ROOT)/share/ombra/scene.schema.json"
	cp -R LICENSE scenes "$(ROOT)/share/ombra" && chmod -R a+rX "$(ROOT)/share/ombra"

uninstall:
	rm -f "$(ROOT)/bin/ombra" "$(ROOT)/include/ombra.h" "$(ROOT)/share/man/man1/ombra.1" \
	    "$(ROOT)/share/bash-completion/completions/ombra" \
	    "$(LIB)/libombra.a" "$(LIB)/libombra.so" "$(LIB)/$(SONAME)" "$(LIB)/pkgconfig/ombra.pc"
	rm -rf "$(ROOT)/share/ombra"

DISTRIBUTED = Makefile LICENSE *.md docs golden include scenes src tests .ci .clang-format .clang-tidy .flake8
dist:
	@mkdir -p $(BUILD)
	tar -czf $(BUILD)/ombra-$(VERSION).tar.gz --sort=name --owner=0 --group=0 --numeric-owner \
	    --exclude=__pycache__ --transform='s|^|ombra-$(VERSION)/|S' $(wildcard $(DISTRIBUTED))

clean:
	rm -rf $(BUILD)

include tests/checks.mk
-include $(ALL_OBJECTS:.o=.d)
