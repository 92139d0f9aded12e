Name:           dtrace-cache
Version:        1.4.0
Release:        1%{?dist}
Summary:        Persistent, exact cache of the kernel's types for DTrace
License:        MIT
Source0:        %{name}-%{version}.tar.gz

BuildRequires:  gcc make binutils-devel bzip2-devel
BuildRequires:  pkgconfig(libbpf) >= 1.1 pkgconfig(libelf) pkgconfig(libxxhash) pkgconfig(json-c)
BuildRequires:  pkgconfig(zlib) pkgconfig(liblzma) pkgconfig(libzstd) pkgconfig(liblz4)
BuildRequires:  pkgconfig(inih) pkgconfig(lzo2)
Requires(preun): grep

# The front has libdtrace's soname, and needs that library by a second name, which no package has.
%global __provides_exclude_from ^%{_libexecdir}/dtrace-cache/
%global __requires_exclude_from ^%{_libexecdir}/dtrace-cache/dtrace-cache-front

# The library is where the dynamic linker looks, and RPM systems have no Debian kernel hooks.
%global settings PREFIX=%{_prefix} LIBDIR=%{_libdir} LIBEXECDIR=%{_libexecdir} ADAPTER_RUNPATH= DEBIAN_HOOK_DIR=

%description
Converts the kernel's BTF to CTF once, stores it in /var/cache/dtrace, and lets
every later DTrace session map it. It links libctf, which is GPLv3.

%package devel
Summary:        Header and pkg-config file for libdtrace-cache
Requires:       %{name}%{?_isa} = %{version}-%{release}
Requires:       binutils-devel

%description devel
What a program needs to open sessions on the cache of the kernel's types.

%prep
%autosetup

%build
%{?set_build_flags}
%make_build %{settings}

%install
%{?set_build_flags}
%make_install %{settings}
install -d %{buildroot}/var/cache/dtrace

%post
# The kernels that are installed already have missed our hook.
%{_bindir}/dtrace-cache build --hook --all-installed --cache-dir /var/cache/dtrace >/dev/null ||
	echo "dtrace-cache: not every kernel was stored; the package is installed all the same" >&2
if [ "$1" = 1 ]; then
	%{_bindir}/dtrace-cache enable || :
fi

%preun
if [ "$1" = 0 ]; then
	# The front of another installation is left alone.
	if grep -qsF ' %{_libexecdir}/dtrace-cache/' /etc/ld.so.conf.d/*dtrace-cache.conf; then
		%{_bindir}/dtrace-cache disable || :
	fi
	%{_bindir}/dtrace-cache prune --all --cache-dir /var/cache/dtrace >/dev/null || :
fi

%postun
/sbin/ldconfig || :

%filetriggerin -- %{_libdir}/libdtrace.so
# It may have a symbol version that the front lacks, and its package's scripts may start DTrace.
%{_bindir}/dtrace-cache enable --renew || :

%transfiletriggerin -- /lib /usr/lib /etc/ld.so.conf
# Such a libdtrace may be anywhere, and a new directory needs a link. Our own upgrade counts too.
%{_bindir}/dtrace-cache enable --renew || :

%transfiletriggerpostun -- /lib /usr/lib /etc/ld.so.conf
[ ! -x %{_bindir}/dtrace-cache ] || %{_bindir}/dtrace-cache enable --renew || :

%files
%license LICENSE
%doc %{_datadir}/doc/dtrace-cache/
%{_bindir}/dtrace-cache
%{_libdir}/libdtrace-cache.so.1*
%{_libexecdir}/dtrace-cache/
%{_prefix}/lib/kernel/install.d/95-dtrace-cache.install
%{_prefix}/lib/tmpfiles.d/dtrace-cache.conf
%{_datadir}/bash-completion/completions/dtrace-cache
%{_mandir}/man1/dtrace-cache*.1*
%{_mandir}/man5/dtrace-cache.conf.5*
%dir /var/cache/dtrace
%ghost %attr(0644,root,root) /var/cache/dtrace/CACHEDIR.TAG
%ghost %attr(0644,root,root) /var/cache/dtrace/.freeze-test

%files devel
%{_includedir}/dtrace-cache.h
%{_libdir}/libdtrace-cache.so
%{_libdir}/pkgconfig/dtrace-cache.pc
%{_mandir}/man3/*.3*
