# The tests and benchmarks. test/README.md says what each goal is for.

.PHONY: check check-programs check-sanitized check-integration coverage fuzz fuzzers bench lint \
	lint-integration unit-tests world

TEST_BUILD := $(BUILD)/test
TEST_PROGRAMS := $(patsubst %.c,$(BUILD)/%,$(wildcard test/unit/*_test.c test/fault/*_test.c)) \
	$(addprefix $(TEST_BUILD)/unit/adapter_test_,bufopen arcopen)
HELPERS := $(addprefix $(TEST_BUILD)/helpers/,make_btf random_change random_program random_d)
HARNESS := $(call objects,test/support/harness.c test/support/sample.c)
PRODUCT := $(TEST_BUILD)/product.a
TEST_DEFINES = -DTEST_COMMAND='"$(abspath $(COMMAND))"'

$(TEST_BUILD)/%.o: private DEFINES += $(TEST_DEFINES)

$(TEST_BUILD)/needs: | $(BUILD)/checked
	@$(call need,test) mkdir -p $(@D) && touch $@

$(call objects,test/*/*.c): | $(TEST_BUILD)/needs

# A test takes from this archive whatever it calls.
$(PRODUCT): $(LIBRARY_OBJECTS) $(call folders,$(TOOL_FOLDERS) libdtrace/unpack)
	@mkdir -p $(@D) && rm -f $@
	$(call say,AR) $(AR) qcsT $@ $^

$(TEST_BUILD)/%_test: $(TEST_BUILD)/%_test.o $(HARNESS) $(PRODUCT)
	$(call say,LD) $(LINK) -o $@ $(filter %.o,$^) $(PRODUCT) $(WRAPPED:%=-Wl,--wrap=%) $(call ask,libs,cmocka) $(COMMAND_LIBS)

$(addprefix $(TEST_BUILD)/,unit/sharing_test fault/sweep_test): $(TEST_BUILD)/support/usage.o
$(TEST_BUILD)/unit/symbol_line_test: $(BUILD)/libdtrace/adapter/symbol_line.o
$(TEST_BUILD)/unit/read_ahead_test: $(BUILD)/libdtrace/adapter/read_ahead.o
$(TEST_BUILD)/fault/sweep_test: $(TEST_BUILD)/fault/inject.o
FAILING := $(BUILD)/dtrace-cache-failing
$(TEST_BUILD)/fault/sweep_test $(FAILING): WRAPPED := malloc calloc realloc strdup strndup asprintf tsearch \
	fdopendir btf__new ctf_bufopen openat64 pread64 writev fsync renameat flock mmap64 madvise

# It lies beside the command, so that it finds the same libraries.
$(FAILING): $(COMMAND_OBJECTS) $(call objects,test/fault/inject.c test/fault/fail_from.c)
	$(call say,LD) $(LINK) -o $@ $^ $(WRAPPED:%=-Wl,--wrap=%) $(COMMAND_LIBS)

# A front that takes the adapter and the library from $(BUILD), and not from where they are installed.
TEST_FRONT := $(TEST_BUILD)/front/libdtrace.so.2
$(TEST_FRONT): libdtrace/front/front.c $(FRONT)
	@mkdir -p $(@D) && ln -sf ../libfake-debian.so $(@D)/$(REAL_SONAME)
	$(call say,LD) $(COMPILE) -UDTCACHE_LIBEXECDIR -DDTCACHE_LIBEXECDIR='"$(abspath $(BUILD))"' \
		-UDTCACHE_LIBRARY -DDTCACHE_LIBRARY='"$(abspath $(LIBRARY))"' -c -o $(@D)/front.o $<
	@$(call link_front,$(@D)/front.o $(call folders,cache/base))

$(TEST_BUILD)/libfake-%.so: $(wildcard test/support/fake_*) libdtrace/hook/real.h $(BUILD)/checked | $(TEST_BUILD)/needs
	$(call say,LD) $(COMPILE) $(LDFLAGS) -DFAKE_$* -shared -Wl,-soname,$(@F),--version-script=$(filter %.map,$^) \
		-o $@ $(filter %.c,$^) -lelf \
		$(if $(filter arcopen,$*),-lctf,-lctf-nobfd)

# The adapter comes first among their libraries, as if it were preloaded.
DEBIAN_ADAPTER_TESTS := $(addprefix $(TEST_BUILD)/unit/,adapter_test ahead_test copy_test search_test)
OTHER_ADAPTER_TESTS := $(addprefix $(TEST_BUILD)/unit/adapter_test_,bufopen arcopen)
ADAPTER_TESTS := $(DEBIAN_ADAPTER_TESTS) $(OTHER_ADAPTER_TESTS)
$(ADAPTER_TESTS): $(HARNESS) $(call objects,test/support/usage.c) $(call folders,cache/base) $(ADAPTER) $(LIBRARY)
	$(call say,LD) $(LINK) -o $@ $(filter %.o,$^) -Wl,-rpath,'$$ORIGIN/..:$$ORIGIN/../..' -L$(BUILD) \
		-l:$(notdir $(ADAPTER)) $(filter $(TEST_BUILD)/libfake-%,$^) $(LIBRARY) $(call ask,libs,cmocka) $(LIBRARY_LIBS)
$(DEBIAN_ADAPTER_TESTS): %: %.o $(TEST_BUILD)/libfake-debian.so
$(OTHER_ADAPTER_TESTS): $(TEST_BUILD)/unit/adapter_test.o
$(TEST_BUILD)/unit/adapter_test_bufopen: $(TEST_BUILD)/libfake-bufopen.so
$(TEST_BUILD)/unit/adapter_test_arcopen: $(TEST_BUILD)/libfake-arcopen.so

$(HELPERS): %: %.o $(TEST_BUILD)/support/sample.o
	$(call say,LD) $(LINK) -o $@ $^ -lbpf

$(TEST_BUILD)/helpers/fake_dtrace_main: %: %.o $(TEST_BUILD)/libfake-debian.so
	$(call say,LD) $(LINK) -o $@ $^ -Wl,-rpath,'$$ORIGIN/..' -Wl,--no-as-needed -lctf

RUN_TESTS = BUILD='$(abspath $(BUILD))' TEST_CC='$(CC) $(VARIANT_FLAGS)' test/run

unit-tests: $(filter $(TEST_BUILD)/unit/%,$(TEST_PROGRAMS))

check-programs: all $(TEST_PROGRAMS) $(HELPERS) $(TEST_BUILD)/helpers/fake_dtrace_main $(FAILING) $(TEST_FRONT)

# Many tests wait more than they work, so there are more at once than there are cores.
TEST_JOBS ?= $(shell echo $$((2 * $$(nproc))))

check: check-programs
	@TEST_JOBS=$(TEST_JOBS) $(RUN_TESTS) $(TEST_PROGRAMS) test/cli/*.bats

SANITIZERS := -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer

# One build serves both goals. The adapter is preloaded, and so comes before the sanitizer's library.
check-sanitized:
	@find $(BUILD)/sanitized -name '*.gcda' -delete 2>/dev/null || true
	@ASAN_OPTIONS=verify_asan_link_order=0 $(MAKE) BUILD=$(BUILD)/sanitized CFLAGS='-Og -g1' \
		VARIANT_FLAGS='$(SANITIZERS) --coverage -fprofile-update=single' check

# Atomic counters would double the time. Threads may garble a count, but not whether a line has run.
GCOVR = gcovr --root . --gcov-ignore-parse-errors $(BUILD)/sanitized

# Only the integration tests can reach most of tools/check/ and tools/kernel/image/, and they do not count.
coverage: check-sanitized
	$(GCOVR) --filter cache/ --filter libdtrace/ --fail-under-line 90
	$(GCOVR) --filter tools/ --fail-under-line 75

$(TEST_BUILD)/%_fuzzer: $(TEST_BUILD)/%_fuzzer.o $(PRODUCT)
	$(call say,LD) $(LINK) -fsanitize=fuzzer -o $@ $^ $(COMMAND_LIBS)

fuzzers: $(patsubst %.c,$(BUILD)/%,$(wildcard test/fuzz/*_fuzzer.c))

FUZZ_CFLAGS ?= -O1 -g1

fuzz: all $(HELPERS)
	@$(MAKE) BUILD=$(BUILD)/fuzz CC=clang CFLAGS='$(FUZZ_CFLAGS)' VARIANT_FLAGS='$(SANITIZERS) -fsanitize=fuzzer-no-link' fuzzers
	@$(RUN_TESTS) test/fuzz/fuzz.bats

# What test/integration/prepare downloads and makes: about 3 GB.
WORLD ?= $(BUILD)/world
override WORLD := $(abspath $(WORLD))
export WORLD

world: all dist
	@BUILD='$(abspath $(BUILD))' test/integration/prepare $(BUILD)/$(DIST).tar.gz

check-integration: world $(HELPERS)
	@$(RUN_TESTS) test/integration/in-sid test/integration/*.bats

BENCH := $(addprefix $(TEST_BUILD)/bench/,race only_parse only_open only_unpack sessions)

# A baseline loads no library that it does not need.
$(BENCH): %: %.o
	$(call say,LD) $(LINK) -o $@ $^ $(BENCH_LIBS)
$(TEST_BUILD)/bench/only_parse: BENCH_LIBS := -lbpf
$(TEST_BUILD)/bench/only_open: BENCH_LIBS := -lxxhash -lctf-nobfd
$(TEST_BUILD)/bench/only_open: $(BUILD)/cache/source/hash.o
$(TEST_BUILD)/bench/only_unpack: BENCH_LIBS = $(COMMAND_LIBS)
$(TEST_BUILD)/bench/only_unpack: $(PRODUCT)
$(TEST_BUILD)/bench/sessions: BENCH_LIBS := -Wl,-rpath,'$$ORIGIN/../..'
$(TEST_BUILD)/bench/sessions: $(LIBRARY)

bench: world $(BENCH) $(HELPERS)
	@BUILD='$(abspath $(BUILD))' test/bench/run $(ROWS)

C_FILES = $(shell find cache libdtrace tools example test -name '*.[ch]')
SCRIPTS = .ci/run $(shell grep -rlE '^.!/bin/' debian tools test) $(shell find tools test -name '*.ba[st][hs]')
TIDY = clang-tidy --quiet
# How far the analyzer follows the paths through one function. This is clang's own default.
ANALYZER_NODES ?= 225000
TIDY_FLAGS = -std=gnu11 $(DEFINES) $(TEST_DEFINES) $(PACKAGE_FLAGS) \
	-Xclang -analyzer-config -Xclang max-nodes=$(ANALYZER_NODES)
NEEDS_DTRACE := $(addprefix test/integration/,client.c embedder.c sizes.c threads.c)

# Those need DTrace's headers, which only the sid root has: lint-integration checks them.
lint:
	$(call say,FORMAT) clang-format --dry-run --Werror $(C_FILES)
	$(call say,SHELLCHECK) shellcheck -x $(sort $(SCRIPTS))
	$(call say,TIDY) printf '%s\n' $(filter-out $(NEEDS_DTRACE),$(filter %.c,$(C_FILES))) | \
		xargs -P "$$(nproc)" -I{} $(TIDY) {} -- $(TIDY_FLAGS)

lint-integration: world
	$(TIDY) $(NEEDS_DTRACE) -- $(TIDY_FLAGS) -idirafter $(WORLD)/sid/opt/include \
		-idirafter $(WORLD)/sid/usr/include -idirafter $$(echo $(WORLD)/sid/usr/lib/*/dtrace/include)
