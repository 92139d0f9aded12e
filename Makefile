# The usual variables apply: CC, CPPFLAGS, CFLAGS, LDFLAGS, PREFIX and DESTDIR.
# test/rules.mk has the tests and benchmarks, and tools/install.mk the installation.

VERSION := 1.0.0
SONAME := libdtrace-cache.so.1

PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
LIBDIR ?= $(PREFIX)/lib
LIBEXECDIR ?= $(PREFIX)/libexec
INCLUDEDIR ?= $(PREFIX)/include
DATADIR ?= $(PREFIX)/share
MANDIR ?= $(DATADIR)/man
BUILD ?= build

CFLAGS ?= -O2 -g
# How the adapter finds the library: beside it in $(BUILD), and in LIBDIR once it is installed.
ADAPTER_RUNPATH ?= $$ORIGIN:$$ORIGIN/$(shell realpath -ms --relative-to="$(LIBEXECDIR)/dtrace-cache" "$(LIBDIR)")

DEFINES := -I. -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -DDTCACHE_VERSION='"$(VERSION)"' \
	-DDTCACHE_PREFIX='"$(PREFIX)"' -DDTCACHE_LIBEXECDIR='"$(LIBEXECDIR)/dtrace-cache"'
WARNINGS := -Wall -Wextra -Wno-unused-parameter -Wmissing-prototypes -Wstrict-prototypes -Wshadow
COMPILE = $(CC) -std=gnu11 -pthread -fPIC -fvisibility=hidden $(DEFINES) $(WARNINGS) $(CPPFLAGS) \
	$(CFLAGS) $(VARIANT_FLAGS)
LINK = $(CC) -pthread $(CFLAGS) $(VARIANT_FLAGS) $(LDFLAGS)

LIBRARY_LIBS := -lbpf -lelf -lxxhash -lctf-nobfd -ldl
COMMAND_LIBS := $(LIBRARY_LIBS) -ljson-c -lz -llzma -lzstd -llz4

objects = $(patsubst %.c,$(BUILD)/%.o,$(sort $(wildcard $(1))))
LIBRARY_OBJECTS := $(call objects,libdtrace/*.c cache/*.c \
	$(foreach part,base convert entry lookup source store,cache/$(part)/*.c))
# What the command has and DTrace need not load.
KERNEL_OBJECTS := $(call objects,cache/kernel/*.c cache/verify/*.c)
COMMAND_OBJECTS := $(call objects,tools/*.c) $(KERNEL_OBJECTS) $(LIBRARY_OBJECTS)
ADAPTER_OBJECTS := $(call objects,libdtrace/adapter/*.c cache/base/log.c cache/base/text.c \
	cache/lookup/lookup.c)

COMMAND := $(BUILD)/dtrace-cache
LIBRARY := $(BUILD)/$(SONAME)
ADAPTER := $(BUILD)/dtrace-cache-adapter.so

.PHONY: all setup demo clean FORCE
.DELETE_ON_ERROR:
.SECONDARY:

all: $(COMMAND) $(LIBRARY) $(BUILD)/libdtrace-cache.so $(ADAPTER) $(BUILD)/bin/dtrace

setup:
	@CC='$(CC)' tools/needs install build test

demo: all
	@tools/demo $(COMMAND)

clean:
	rm -rf $(BUILD)

# Everything is made again when a flag or a directory changes.
$(BUILD)/flags: export FLAGS = $(COMPILE) $(LINK) $(ADAPTER_RUNPATH)
$(BUILD)/flags: FORCE | $(filter setup,$(MAKECMDGOALS))
	@printf '%s\n' "$$FLAGS" | cmp -s - $@ || { CC='$(CC)' tools/needs check build && \
		mkdir -p $(@D) && printf '%s\n' "$$FLAGS" >$@; }

$(BUILD)/%.o: %.c $(BUILD)/flags
	@mkdir -p $(@D)
	$(COMPILE) -MMD -MP -c -o $@ $<

$(COMMAND): $(COMMAND_OBJECTS)
	$(LINK) -o $@ $^ $(COMMAND_LIBS) $(LDLIBS)

$(LIBRARY): $(LIBRARY_OBJECTS) libdtrace/libdtrace-cache.map
	$(LINK) -shared -Wl,-soname,$(SONAME) -Wl,--version-script=$(filter %.map,$^) -o $@ \
		$(filter %.o,$^) $(LIBRARY_LIBS) $(LDLIBS)

$(BUILD)/libdtrace-cache.so: $(LIBRARY)
	ln -sf $(SONAME) $@

$(ADAPTER): $(ADAPTER_OBJECTS) $(LIBRARY) libdtrace/adapter/adapter.map
	$(LINK) -shared -Wl,--version-script=$(filter %.map,$^) -o $@ $(filter-out %.map,$^) \
		$(if $(ADAPTER_RUNPATH),-Xlinker -rpath -Xlinker '$(ADAPTER_RUNPATH)') \
		-lctf-nobfd -ldl $(LDLIBS)

$(BUILD)/bin/dtrace: $(COMMAND)
	@mkdir -p $(@D)
	ln -sf ../dtrace-cache $@

include tools/install.mk
include test/rules.mk
-include $(wildcard $(BUILD)/*/*.d $(BUILD)/*/*/*.d)
