# The checks that need more than a C compiler. docs/testing.md describes them, and .ci/run runs them.

# Debian's own Python is the one that sees its python3-* packages.
PYTHON ?= $(firstword $(wildcard /usr/bin/python3) python3)
CORPUS ?= ../shared/corpus
CCACHE ?=

.PHONY: lint lint-format lint-tidy lint-warnings lint-scripts test-sanitized test-threads test-portable \
        test-corpus test-browser test-packaging fuzz fuzzers coverage

# ---- Other builds ----

# `$(MAKE) $(call other_build,NAME) GOAL` makes the goal in $(BUILD)/NAME, with warnings as errors.
other_build = BUILD=$(BUILD)/$1 WERROR=1 CC="$(strip $(CCACHE) $(CC_$1))" CFLAGS="$(CFLAGS_$1)" LDFLAGS="$(LDFLAGS_$1)"

CC_sanitized = clang
CFLAGS_sanitized = -O1 -g1 -fsanitize=address,undefined,fuzzer-no-link -fno-sanitize-recover=all
CC_threads = gcc
CFLAGS_threads = -O1 -g1 -fsanitize=thread
CC_coverage = gcc
CFLAGS_coverage = -O1 --coverage
CC_clang-O3 = clang
CFLAGS_clang-O3 = -O3
CC_musl-O0 = musl-gcc
CFLAGS_musl-O0 = -O0
LDFLAGS_musl-O0 = -static
CC_aarch64 = aarch64-linux-gnu-gcc
CFLAGS_aarch64 = -O2
LDFLAGS_aarch64 = -static

# ---- Lint ----

lint: lint-format lint-tidy lint-warnings lint-scripts

HEADERS = $(wildcard include/*.h src/*/*.h tests/*/*.h)
lint-format:
	@clang-format --dry-run --Werror $(ALL_SOURCES) $(HEADERS)

# A kernel is read as its baseline variant, and the test of the lanes as every variant.
TIDY_STAMPS = $(ALL_SOURCES:%=$(BUILD)/tidy/baseline/%.ok) $(ISAS:%=$(BUILD)/tidy/%/tests/simd/lanes_test.simd.c.ok)
lint-tidy: $(TIDY_STAMPS)

define tidy_rule
$(BUILD)/tidy/$1/%.ok: % $(HEADERS) .clang-tidy | $(STB_HEADER)
	@clang-tidy --quiet $$< -- $(REQUIRED) -Itests -fno-caret-diagnostics $(call variant_flags,$1)
	@mkdir -p $$(@D) && touch $$@
endef
$(foreach isa,$(ISAS),$(eval $(call tidy_rule,$(isa))))

lint-warnings:
	@$(MAKE) $(call other_build,threads) objects
	@$(MAKE) $(call other_build,sanitized) objects

lint-scripts:
	flake8 tests
	mypy --cache-dir=$(BUILD)/mypy --disallow-untyped-defs --ignore-missing-imports $(wildcard tests/*/*.py)
	shellcheck .ci/run $(wildcard tests/*/*.sh docs/*/*.sh docs/*/*.sbatch)

# ---- Tests ----

test-sanitized:
	@$(MAKE) $(call other_build,sanitized) test

# ThreadSanitizer cannot start under the wide address randomization of recent kernels. The tests left out run
# the same threaded code as the others, thousands of times.
test-threads:
	@TSAN_OPTIONS="halt_on_error=1 atexit_sleep_ms=0" setarch -R $(MAKE) $(call other_build,threads) test \
	    ONLY="$(ONLY) -docs_test -each_allocation_of -degenerate_test -in_every_scene"

PORTABLE_BUILDS = clang-O3 musl-O0 aarch64
.PHONY: $(PORTABLE_BUILDS)
$(PORTABLE_BUILDS): # they never run the tracing kernels
	@$(MAKE) $(call other_build,$@) FLAGS_trace="$(FLAGS_trace) -O0" all

test-portable: $(BUILD)/ombra $(PORTABLE_BUILDS)
	$(PYTHON) tests/portable/same_bytes.py $(BUILD) $(PORTABLE_OPTIONS)

test-corpus: $(BUILD)/ombra
	$(PYTHON) tests/corpus/images.py $< $(CORPUS)
	$(PYTHON) tests/corpus/models.py $< $(CORPUS)

test-browser: $(BUILD)/ombra
	$(PYTHON) tests/tools/report_in_browser.py $<

test-packaging: all libraries static dist
	MAKE="$(MAKE)" tests/packaging/check.sh $(BUILD) $(VERSION)

coverage:
	@rm -f $(BUILD)/coverage/obj/*/*/*.gcda
	@$(MAKE) $(call other_build,coverage) test
	@$(PYTHON) tests/support/coverage.py $(BUILD)/coverage/obj/src

# ---- Fuzzing ----

FUZZ_TARGETS ?= $(basename $(notdir $(wildcard tests/fuzz/*.c)))
FUZZERS = $(FUZZ_TARGETS:%=$(BUILD)/fuzz-%)
fuzzers: $(FUZZERS)

$(FUZZERS): $(BUILD)/fuzz-%: $(BUILD)/obj/tests/fuzz/%.o $(BUILD)/fuzzed.a
	$(LINK) -fsanitize=fuzzer

# An archive, so that a target holds the coverage counters only of what it can reach.
$(BUILD)/fuzzed.a: $(LIBRARY_OBJECTS)
	rm -f $@ && $(AR) rcs $@ $^

fuzz:
	@$(MAKE) $(call other_build,sanitized) fuzzers
	@$(MAKE) $(FUZZ_TARGETS:%=run-fuzzer-%)

run-fuzzer-%:
	@tests/fuzz/run.sh $(BUILD)/sanitized/fuzz-$* $(BUILD)/fuzz/$* $(FUZZ_SECONDS)
