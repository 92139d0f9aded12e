# install, uninstall and dist.

SYSTEM_WIDE := $(filter /usr /usr/local,$(PREFIX))
SYSCONFDIR ?= $(if $(SYSTEM_WIDE),/etc,$(PREFIX)/etc)
# Set either to nothing to leave those hooks out. kernel-install does not look under /usr/local.
DEBIAN_HOOK_DIR ?= $(SYSCONFDIR)/kernel
KERNEL_INSTALL_DIR ?= $(if $(filter /usr,$(PREFIX)),/usr/lib,$(SYSCONFDIR))/kernel/install.d
# Only a package can have triggers. Without one, this hook renews the front after dpkg has run.
DPKG_HOOK_DIR ?= $(if $(DESTDIR),,$(wildcard $(SYSCONFDIR)/dpkg/dpkg.cfg.d))

# Beside the package, a copy in /usr/local must not take the names of its hooks.
HOOK_NAME := dtrace-cache$(if $(filter /usr/local,$(PREFIX)),-local)

PRIVATE_DIR = $(LIBEXECDIR)/dtrace-cache
REAL_NAME := libdtrace-cache.so.$(VERSION)
DIST := dtrace-cache-$(VERSION)
PAGES := dtrace-cache.1 dtrace-cache-type.1 dtrace-cache-check.1 libdtrace-cache.3 dtrace-cache.conf.5
FUNCTIONS = $(shell sed -n 's/^\t\t\(dtcache_.*\);/\1/p' libdtrace/libdtrace-cache.map)

# The one list of what is installed. Each line calls copy, fill or link: mode, source, destination.
# A file comes after those that it needs, so that DTrace starts throughout an upgrade.
define INSTALLED
$(call $1-copy,755,$(LIBRARY),$(LIBDIR)/$(REAL_NAME))
$(call $1-link,,$(LIBDIR)/$(REAL_NAME),$(LIBDIR)/$(SONAME))
$(call $1-link,,$(LIBDIR)/$(SONAME),$(LIBDIR)/libdtrace-cache.so)
$(call $1-copy,755,$(ADAPTER),$(PRIVATE_DIR)/$(notdir $(ADAPTER)))
$(call $1-copy,755,$(UNPACKER),$(PRIVATE_DIR)/$(notdir $(UNPACKER)))
$(call $1-copy,755,$(EXAMINER),$(PRIVATE_DIR)/$(notdir $(EXAMINER)))
$(call $1-copy,755,$(FRONT),$(PRIVATE_DIR)/$(notdir $(FRONT)))
$(call $1-copy,755,$(COMMAND),$(BINDIR)/dtrace-cache)
$(call $1-copy,644,libdtrace/dtrace-cache.h,$(INCLUDEDIR)/dtrace-cache.h)
$(call $1-fill,644,libdtrace/dtrace-cache.pc.in,$(LIBDIR)/pkgconfig/dtrace-cache.pc)
$(foreach p,$(PAGES),$(call $1-fill,644,docs/man/$p.in,$(MANDIR)/man$(subst .,,$(suffix $p))/$p) &&) :
$(foreach v,find diff,$(call $1-link,,$(MANDIR)/man1/dtrace-cache-type.1,$(MANDIR)/man1/dtrace-cache-$v.1) &&) :
$(foreach f,$(FUNCTIONS),$(call $1-link,,$(MANDIR)/man3/libdtrace-cache.3,$(MANDIR)/man3/$f.3) &&) :
$(foreach p,README.md $(wildcard docs/*.md),$(call $1-copy,644,$p,$(DOCDIR)/$p) &&) :
$(call $1-copy,644,tools/scripts/completion.bash,$(DATADIR)/bash-completion/completions/dtrace-cache)
$(call $1-copy,644,tools/packaging/tmpfiles.conf,$(PREFIX)/lib/tmpfiles.d/dtrace-cache.conf)
$(if $(DEBIAN_HOOK_DIR),$(call $1-fill,755,tools/hooks/postinst,$(DEBIAN_HOOK_DIR)/postinst.d/$(HOOK_NAME)))
$(if $(DEBIAN_HOOK_DIR),$(call $1-fill,755,tools/hooks/postrm,$(DEBIAN_HOOK_DIR)/postrm.d/$(HOOK_NAME)))
$(if $(KERNEL_INSTALL_DIR),$(call $1-fill,755,tools/hooks/kernel-install,$(KERNEL_INSTALL_DIR)/95-dtrace-cache.install))
$(if $(DPKG_HOOK_DIR),$(call $1-fill,644,tools/hooks/dpkg.cfg,$(DPKG_HOOK_DIR)/$(HOOK_NAME)))
endef

# A DTrace that starts meanwhile, or after a power cut, must not load half a library.
install-copy = umask 022 && install -D -m $1 "$2" "$(DESTDIR)$3~" && $(if $(DESTDIR),,sync "$3~" &&) \
	mv -f "$(DESTDIR)$3~" "$(DESTDIR)$3"
install-fill = sed $(foreach v,VERSION PREFIX BINDIR LIBDIR LIBEXECDIR INCLUDEDIR DOCDIR,-e 's|@$v@|$($v)|g') \
	"$2" | { $(call install-copy,$1,/dev/stdin,$3); }
install-link = umask 022 && mkdir -p "$$(dirname "$(DESTDIR)$3")" && \
	ln -sfn "$$(realpath -ms --relative-to="$$(dirname "$3")" "$2")" "$(DESTDIR)$3"
uninstall-copy = rm -f "$(DESTDIR)$3"
uninstall-fill = $(uninstall-copy)
uninstall-link = $(uninstall-copy)
LDCONFIG = $(if $(DESTDIR),,$(if $(SYSTEM_WIDE),-/sbin/ldconfig))

.PHONY: install uninstall dist

install: all
	@$(call INSTALLED,install)
	$(LDCONFIG)
	$(if $(DESTDIR),,-@"$(BINDIR)/dtrace-cache" enable --renew)
	$(if $(DESTDIR),,@echo "Installed. To have every start of dtrace use the cache: sudo $(BINDIR)/dtrace-cache enable")

# The stores stay: 'dtrace-cache prune --all' empties them beforehand.
# If the front is this installation's, the package takes it over, or else it goes.
uninstall:
	@if [ -n "$(DESTDIR)" ] || ! grep -qsF " $(PRIVATE_DIR)/" /etc/ld.so.conf.d/*dtrace-cache.conf; then :; \
	elif [ -x /usr/bin/dtrace-cache ] && ! [ /usr/bin/dtrace-cache -ef "$(BINDIR)/dtrace-cache" ]; then \
		/usr/bin/dtrace-cache enable; \
	else "$(BINDIR)/dtrace-cache" disable; fi
	@$(call INSTALLED,uninstall)
	@rmdir "$(DESTDIR)$(PRIVATE_DIR)" "$(DESTDIR)$(DOCDIR)/docs" "$(DESTDIR)$(DOCDIR)" 2>/dev/null || true
	$(LDCONFIG)

# What git tracks; or, in a tree that came from the tarball, what that had.
dist:
	@mkdir -p $(BUILD)
	@if [ -e .git ]; then git ls-files; else cat MANIFEST; fi >$(BUILD)/MANIFEST
	@tar --owner=0 --group=0 --mode=go-w --transform='s,^,$(DIST)/,S' -czf $(BUILD)/$(DIST).tar.gz \
		--verbatim-files-from -T $(BUILD)/MANIFEST -C $(BUILD) MANIFEST
	@$(if $(QUIET),,echo $(BUILD)/$(DIST).tar.gz)
