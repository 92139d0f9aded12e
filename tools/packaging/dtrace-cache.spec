Name:           dtrace-cache
Version:        1.3.0
Release:        1%{?dist}
Summary:        Persistent, exact cache of the kernel's types for DTrace
License:        MIT
Source0:        %{name}-%{version}.tar.gz

BuildRequires:  gcc make binutils-devel bzip2-devel
BuildRequires:  pkgconfig(libbpf) >= 1.1 pkgconfig(libelf) pkgconfig(libxxhash) pkgconfig(json-c)
BuildRequires:  pkgconfig(zlib) pkgconfig(liblzma) pkgconfig(libzstd) pkgconfig(liblz4)
BuildRequires:  pkgconfig(inih) pkgconfig(lzo2)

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

%preun
if [ "$1" = 0 ]; then
	%{_bindir}/dtrace-cache disable || :
fi

%files
%license LICENSE
%doc README.md docs/*.md
%{_bindir}/dtrace-cache
%{_libdir}/libdtrace-cache.so.1*
%{_libexecdir}/dtrace-cache/
%{_prefix}/lib/kernel/install.d/95-dtrace-cache.install
%{_prefix}/lib/tmpfiles.d/dtrace-cache.conf
%{_datadir}/bash-completion/completions/dtrace-cache
%{_mandir}/man1/dtrace-cache*.1*
%{_mandir}/man5/dtrace-cache.conf.5*

%files devel
%{_includedir}/dtrace-cache.h
%{_libdir}/libdtrace-cache.so
%{_libdir}/pkgconfig/dtrace-cache.pc
%{_mandir}/man3/*.3*
