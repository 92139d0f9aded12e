# The usual variables apply: CC, CPPFLAGS, CFLAGS, LDFLAGS, PREFIX and DESTDIR.
# test/rules.mk has the tests and benchmarks, and tools/packaging/install.mk the installation.

VERSION := 1.4.0
SONAME := libdtrace-cache.so.1

PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
LIBDIR ?= $(PREFIX)/lib
LIBEXECDIR ?= $(PREFIX)/libexec
INCLUDEDIR ?= $(PREFIX)/include
DATADIR ?= $(PREFIX)/share
MANDIR ?= $(DATADIR)/man
DOCDIR ?= $(DATADIR)/doc/dtrace-cache
BUILD ?= build

CFLAGS ?= -O2 -g
PKG_CONFIG ?= pkg-config
# How the adapter finds the library: beside it in $(BUILD), and in LIBDIR once it is installed.
ADAPTER_RUNPATH ?= $$ORIGIN:$$ORIGIN/$(shell realpath -ms --relative-to="$(LIBEXECDIR)/dtrace-cache" "$(LIBDIR)")

# The front needs libdtrace under a second name, and seeks that in numbered folders, where `enable`
# makes links. In a bundle that was made from the output of ldd, it lies beside the front.
FRONT_DIR := /usr/lib/dtrace-cache-front
FRONT_FOLDERS := 32
REAL_SONAME := libdtrace-real.so.2
FRONT_RUNPATH = $$ORIGIN:$(shell seq -s: -f '$(FRONT_DIR)/%g' $(FRONT_FOLDERS))

DEFINES := -I. -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -DDTCACHE_VERSION='"$(VERSION)"' \
	-DDTCACHE_PREFIX='"$(PREFIX)"' -DDTCACHE_LIBEXECDIR='"$(LIBEXECDIR)/dtrace-cache"' \
	-DDTCACHE_LIBRARY='"$(LIBDIR)/$(SONAME)"' -DDTCACHE_FRONT_DIR='"$(FRONT_DIR)"' \
	-DDTCACHE_FRONT_FOLDERS=$(FRONT_FOLDERS) -DDTCACHE_REAL_SONAME='"$(REAL_SONAME)"' \
	-DDTCACHE_DOCDIR='"$(DOCDIR)"'
WARNINGS := -Wall -Wextra -Wno-unused-parameter -Wmissing-prototypes -Wstrict-prototypes -Wshadow
COMPILE = $(CC) -std=gnu11 -pthread -fPIC -fvisibility=hidden $(DEFINES) $(WARNINGS) \
	$(PACKAGE_FLAGS) $(CPPFLAGS) $(CFLAGS) $(VARIANT_FLAGS)
LINK = $(CC) -pthread $(CFLAGS) $(VARIANT_FLAGS) $(LDFLAGS)
LINK_SHARED = $(LINK) -shared -Wl,--gc-sections

# libctf and libbz2 have no pkg-config files. `make setup` may have yet to install the others.
LIBRARY_PACKAGES := libbpf libelf libxxhash inih
COMPRESSORS := zlib liblzma libzstd liblz4 lzo2
COMMAND_PACKAGES := $(LIBRARY_PACKAGES) json-c $(COMPRESSORS)
ask = $$($(PKG_CONFIG) --$(1) $(2))
PACKAGE_FLAGS = $(call ask,cflags,$(COMMAND_PACKAGES))
LIBRARY_LIBS = $(call ask,libs,$(LIBRARY_PACKAGES)) -lctf-nobfd -ldl
COMMAND_LIBS = $(call ask,libs,$(COMMAND_PACKAGES)) -lbz2 -lctf-nobfd -ldl

objects = $(patsubst %.c,$(BUILD)/%.o,$(sort $(wildcard $(1))))
folders = $(call objects,$(1:%=%/*.c))

# Each folder is linked whole. The linker drops the files that a library does not reach.
LIBRARY_OBJECTS := $(call folders,libdtrace cache/*)
ADAPTER_OBJECTS := $(call folders,libdtrace/adapter libdtrace/hook cache/*)
FRONT_OBJECTS := $(call folders,libdtrace/front cache/base)
UNPACKER_OBJECTS := $(call folders,libdtrace/unpack cache/base)
TOOL_FOLDERS := tools/* tools/kernel/* tools/query/*
COMMAND_OBJECTS := $(call folders,tools $(TOOL_FOLDERS) libdtrace/unpack cache/*)
EXAMINER_OBJECTS := $(call folders,tools/check/examiner tools/kernel/tracefs libdtrace/hook cache/base)
EXAMPLE_OBJECTS := $(call folders,example)

COMMAND := $(BUILD)/dtrace-cache
LIBRARY := $(BUILD)/$(SONAME)
ADAPTER := $(BUILD)/dtrace-cache-adapter.so
UNPACKER := $(BUILD)/dtrace-cache-unpack.so
EXAMINER := $(BUILD)/dtrace-cache-examiner.so
FRONT := $(BUILD)/dtrace-cache-front.so
EXAMPLE := $(BUILD)/type-size

# `make V=1` shows each command in full, and `make -s` none. `make demo` keeps them to one line of a
# terminal, so that they do not bury its result.
QUIET := $(findstring s,$(firstword -$(MAKEFLAGS)))
DEMO := $(filter demo,$(MAKECMDGOALS))
step = $(if $(DEMO),[ ! -t 1 ] || printf '\033[K%s\r',echo) '  $(1) $@';
say = $(if $(V),,@$(if $(QUIET),,$(step)))

.PHONY: all setup demo clean FORCE
.DELETE_ON_ERROR:
.SECONDARY:

all: $(COMMAND) $(LIBRARY) $(BUILD)/libdtrace-cache.so $(ADAPTER) $(UNPACKER) $(EXAMINER) $(FRONT) $(EXAMPLE)

quote = '$(subst ','\'',$(1))'
NEEDS = $(foreach v,CC CPPFLAGS CFLAGS LDFLAGS LDLIBS PKG_CONFIG COMMAND_PACKAGES,$v=$(call quote,$($v))) \
	tools/scripts/needs
stop_with = $(if $(1),$(error $(1)))
# Ends make with one line, if a package that the goal $(1) needs is missing or too old.
need = $(call stop_with,$(shell said=$$($(NEEDS) check $(1) 2>&1) || printf '%s\n' "$$said" | tail -n 1))

# With a goal that only builds, as in `make setup demo`, this leaves out the tests' packages.
setup:
	@$(NEEDS) install build $(if $(filter all demo dist install,$(MAKECMDGOALS)),$(if $(filter check,$(MAKECMDGOALS)),test),test)

demo: all
	@tools/scripts/demo $(COMMAND) $(EXAMPLE)

clean:
	rm -rf $(BUILD)

# Everything is made again when a flag or a directory changes.
$(BUILD)/flags: export FLAGS = $(COMPILE) $(LINK) $(ADAPTER_RUNPATH)
$(BUILD)/flags: FORCE | $(filter setup,$(MAKECMDGOALS))
	$(if $(DEMO),@echo "Building dtrace-cache in $(BUILD)/. It is not installed.")
	@printf '%s\n' "$$FLAGS" | cmp -s - $@ || { mkdir -p $(@D) && printf '%s\n' "$$FLAGS" >$@; }

$(BUILD)/checked: $(BUILD)/flags
	@$(call need,build) touch $@

$(BUILD)/%.o: %.c $(BUILD)/checked
	@mkdir -p $(@D)
	$(call say,CC) $(COMPILE) -MMD -MP -MT '$$(BUILD)/$*.o' -c -o $@ $<

$(COMMAND): $(COMMAND_OBJECTS)
	$(call say,LD) $(LINK) -o $@ $^ $(COMMAND_LIBS) $(LDLIBS)

$(LIBRARY): $(LIBRARY_OBJECTS) libdtrace/libdtrace-cache.map
	$(call say,LD) $(LINK_SHARED) -Wl,-soname,$(SONAME) -Wl,--version-script=$(lastword $^) -o $@ \
		$(LIBRARY_OBJECTS) $(LIBRARY_LIBS) $(LDLIBS)

$(BUILD)/libdtrace-cache.so: $(LIBRARY)
	@ln -sf $(SONAME) $@

$(ADAPTER): $(ADAPTER_OBJECTS) $(LIBRARY) libdtrace/adapter/adapter.map
	$(call say,LD) $(LINK_SHARED) -Wl,-soname,$(@F) -Wl,--version-script=$(lastword $^) -o $@ \
		$(ADAPTER_OBJECTS) $(LIBRARY) $(if $(ADAPTER_RUNPATH),-Xlinker -rpath -Xlinker '$(ADAPTER_RUNPATH)') \
		$(LIBRARY_LIBS) $(LDLIBS)

$(UNPACKER): $(UNPACKER_OBJECTS)
	$(call say,LD) $(LINK_SHARED) -o $@ $^ $(call ask,libs,$(COMPRESSORS)) -lbz2 $(LDLIBS)

$(EXAMINER): $(EXAMINER_OBJECTS)
	$(call say,LD) $(LINK_SHARED) -o $@ $^ -lctf-nobfd -ldl $(LDLIBS)

# To need libdtrace by the second name, the front is linked with an empty library of that soname.
link_front = $(LINK) -w -shared -Wl,-soname,$(REAL_SONAME) -o $(@D)/empty.so -x c /dev/null && \
	$(LINK_SHARED) -Wl,-soname,libdtrace.so.2,--version-script=libdtrace/front/front.map -o $@ \
		$(1) -Wl,--push-state,--no-as-needed $(@D)/empty.so -Wl,--pop-state \
		-Wl,--enable-new-dtags,-rpath,'$(FRONT_RUNPATH)' -ldl $(LDLIBS)

$(FRONT): $(FRONT_OBJECTS) libdtrace/front/front.map
	$(call say,LD) $(call link_front,$(FRONT_OBJECTS))

$(EXAMPLE): $(EXAMPLE_OBJECTS) $(LIBRARY)
	$(call say,LD) $(LINK) -o $@ $^ -Wl,-rpath,'$$ORIGIN' -lctf-nobfd $(LDLIBS)

include tools/packaging/install.mk
include test/rules.mk
-include $(wildcard $(patsubst %.o,%.d,$(call objects,*/*.c */*/*.c */*/*/*.c)))
