#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# What the packages and a staged install hold.

# shellcheck source=tests/tap.sh
. "$(dirname "$0")/../tap.sh"

top=$(realpath "$(dirname "$0")/../..")

# expect_files LIST PREFIX
expect_files()
{
	expect_text "$1" "$2/bin/ibscope$" "$2/bin/ibscope-hwtest$" "$2/share/man/man1/ibscope.1" \
		"$2/share/bash-completion/completions/ibscope$" "$2/share/doc/ibscope/install.md$" \
		'/usr/src/ibscope-[0-9.]+/dkms.conf$' '/usr/src/ibscope-[0-9.]+/uapi/ibscope.h$'
	expect_text "$1" '/etc/ibscope.conf$' '/lib/systemd/system/ibscope.service$' \
		'/examples/ibscope.conf$'
	expect_no_text "$1" 'simhca|\.(o|ko|cmd)$|compat/features\.h'
}

test_lintian_finds_no_error_or_warning()
{
	lintian --allow-root --fail-on error,warning "$top"/build/deb/*.changes
}

test_the_debs_hold_everything()
{
	printf '%s\n' "$top"/build/deb/ibscope{,-dkms}_*.deb | xargs -n 1 dpkg --contents >list
	expect_files list /usr
}

test_the_rpms_hold_everything()
{
	rpm --dbpath "$PWD" -qlp "$top"/build/rpm/RPMS/*/*.rpm >list
	expect_files list /usr
}

test_a_staged_install_keeps_to_destdir_and_prefix_and_can_be_undone()
{
	local where=(DESTDIR="$PWD/stage" PREFIX=/opt/ib MODULE=dkms)

	make -C "$top/build/fresh" install "${where[@]}"
	find stage -type f >list
	expect_files list /opt/ib
	expect_text stage/opt/ib/lib/systemd/system/ibscope.service '^ExecStart=/opt/ib/bin/ibscope '
	expect_text stage/opt/ib/share/man/man1/ibscope.1 /opt/ib/share/doc/ibscope
	(cd stage/opt/ib/share/doc/ibscope && grep -ohP '\]\(\K[^)#:]+(?=[)#])' ./*.md | xargs ls >/dev/null)
	echo '# mine' >stage/etc/ibscope.conf
	make -C "$top/build/fresh" install "${where[@]}"
	make -C "$top/build/fresh" uninstall "${where[@]}"
	[[ $(find stage ! -type d) == stage/etc/ibscope.conf && $(<stage/etc/ibscope.conf) == '# mine' ]]
}

test_without_dkms_the_module_is_built_and_copied()
{
	local kernel

	kernel=$("$top/scripts/kernel" 6.12)
	cp -a "$top/build/fresh" tree
	make -C tree -j"$(nproc)" install DESTDIR="$PWD/stage" MODULE=kbuild KDIR="$kernel/build" \
		CONFIG_DEBUG_INFO_BTF_MODULES= CONFIG_MODULE_SIG_ALL=
	[[ $(/sbin/modinfo -F name stage/lib/modules/6.12*/*/ibscope.ko*) == ibscope ]]
}

tap_run
