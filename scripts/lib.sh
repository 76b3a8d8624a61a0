# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2034
# Sourced by the scripts that fetch kernels and boot the guest.

set -euo pipefail
shopt -s inherit_errexit nullglob

scripts=$(dirname "$(realpath "${BASH_SOURCE[0]}")")
top=$(dirname "$scripts")
cache=$(realpath -m "${IBSCOPE_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/ibscope}")

# Debian leaves depmod and modprobe off an ordinary user's PATH.
PATH=$PATH:/usr/sbin:/sbin

say()
{
	echo "${0##*/}: $*" >&2
}

die()
{
	say "$@"
	exit 1
}

need()
{
	local group=$1 program

	shift
	for program; do
		command -v "$program" >/dev/null ||
			die "$program is missing; run scripts/deps $group"
	done
}

kbuild_accepts()
{
	[[ $1 != *[[:space:]:\'\"\$#%\|\&\;\(\)]* ]] ||
		die "kbuild cannot work in '$1'; use a path without spaces or special characters"
}

kernel_release()
{
	basename "$1"/lib/modules/*
}

# Changes whenever a kernel is fetched or built anew.
kernel_identity()
{
	stat -c '%n %Y' "$1/image"
}

# cached FOLDER COMMAND...
# Unless FOLDER exists, runs COMMAND in an empty folder that then takes its
# name, so that no one sees it half made.
cached()
{
	local folder=$1

	shift
	[[ ! -d $folder ]] || return 0
	mkdir -p "${folder%/*}"
	(
		flock -n 9 || { say "waiting for another run to make $folder" && flock 9; }
		[[ ! -d $folder ]] || exit 0
		trap 'rm -rf "$folder.part"' EXIT
		rm -rf "$folder.part"
		mkdir "$folder.part"
		cd "$folder.part"
		"$@" >&2
		mv "$folder.part" "$folder"
	) 9>"$folder.lock"
}

# directive NAME SCRIPT: what a test or benchmark says on its "# NAME:" line.
directive()
{
	sed -n "s/^# $1: //p" "$2"
}
