# SPDX-License-Identifier: GPL-2.0-only
# For RHEL 9 and its rebuilds, with CRB and EPEL.

# Only ibscope-hwtest needs Python, and a node image can do without.
%global __requires_exclude python3

Name:           ibscope
Version:        0.1.0
Release:        1%{?dist}
Summary:        An oscilloscope for InfiniBand and RoCE
License:        GPL-2.0-only AND MIT
Source:         %{name}-%{version}.tar.gz

BuildRequires:  gcc >= 16
BuildRequires:  make
BuildRequires:  libcsv-devel
BuildRequires:  pkgconfig(glib-2.0)
BuildRequires:  pkgconfig(json-c)
BuildRequires:  pkgconfig(libibmad)
BuildRequires:  pkgconfig(libibumad)
BuildRequires:  pkgconfig(libibverbs)
BuildRequires:  pkgconfig(libmicrohttpd)
BuildRequires:  pkgconfig(libnl-genl-3.0)
BuildRequires:  pkgconfig(librdmacm)
BuildRequires:  pkgconfig(libzstd)
BuildRequires:  pkgconfig(ncursesw)
BuildRequires:  pkgconfig(smartcols)
BuildRequires:  systemd-rpm-macros
# The daemon loads it only when it serves, so rpm cannot see it.
Requires:       libmicrohttpd
Recommends:     %{name}-dkms = %{version}-%{release}
Recommends:     python3
Suggests:       infiniband-diags
Suggests:       mstflint

%description
ibscope samples port counters, times IPoIB and RDMA sends, and judges bit
errors and congestion, on one host or across a subnet. It never clears a
counter or changes a port. Without the module in ibscope-dkms it reads sysfs,
which is slower, and cannot time IPoIB sends.

%package dkms
Summary:        The kernel module of ibscope, for DKMS
License:        GPL-2.0-only
BuildArch:      noarch
Requires:       dkms
Requires(post): dkms
Requires(preun): dkms

%description dkms
The source of ibscope's kernel module. DKMS builds it for each kernel whose
headers are installed, against MLNX_OFED or DOCA where that kernel uses them.

%prep
%setup -q
cp third_party/uplot/LICENSE LICENSE.uplot

%build
%set_build_flags
%make_build build/ibscope build/ibscope.1

%install
%make_install PREFIX=%{_prefix} DOCDIR=%{_docdir}/%{name} MODULE=dkms

%post
%{?systemd_post:%systemd_post %{name}.service}

%preun
%{?systemd_preun:%systemd_preun %{name}.service}

%postun
%{?systemd_postun_with_restart:%systemd_postun_with_restart %{name}.service}

# After the old package has gone, whose scriptlet would otherwise undo this.
# A kernel without headers must not fail the transaction.
%posttrans dkms
dkms add %{name}/%{version} || :
for headers in /lib/modules/*/build/Makefile; do
    [ -e "$headers" ] || continue
    dkms install %{name}/%{version} -k "$(basename "${headers%%/build/Makefile}")" || :
done
# The daemon may not load the module, but its unit does.
systemctl try-restart %{name}.service 2>/dev/null || :

%preun dkms
dkms remove %{name}/%{version} --all || :

%files
%license COPYING LICENSE.uplot
%doc %{_docdir}/%{name}
%config(noreplace) %{_sysconfdir}/ibscope.conf
%{_bindir}/ibscope
%{_bindir}/ibscope-hwtest
%{_prefix}/lib/systemd/system/ibscope.service
%{_mandir}/man1/ibscope.1*
%{_mandir}/man1/ibscope-hwtest.1*
%{_datadir}/bash-completion/

%files dkms
%license COPYING
%{_usrsrc}/%{name}-%{version}

%changelog
* Sat Jan 02 2027 Ibscope maintainers <maintainers@users.noreply.ibscope.example> - 0.1.0-1
- First release.
