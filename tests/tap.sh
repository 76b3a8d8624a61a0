# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Lets a script speak TAP. It defines functions named test_*, and ends with
# tap_run. Each runs in a subshell in an empty folder, and fails at its first
# failing command. TAP_ONLY, a pattern, picks some of them.

# The debug kernel is a hundred times slower, so timely() claims are not made of it.
IS_INSTRUMENTED=false
[[ ! $0 =~ (selftests|stress)/ || ! -e /sys/kernel/debug/kmemleak ]] || IS_INSTRUMENTED=true

fail()
{
	echo "$*" >&2
	return 1
}

# expect FILE FILTER...: each jq filter must be true of the array of JSON Lines.
# of("sample") and of("sample"; "sim0/1") pick lines by type and port.
# JQ_DEFINITIONS may hold more.
expect()
{
	local file=$1 filter program='' untrue
	# shellcheck disable=SC2016
	local prelude='def of($t): map(select(.type == $t));
		def of($t; $p): of($t) | map(select(.port == $p));
		def findings($k): of("finding") | map(select(.kind == $k));
		def within($low; $high): type == "number" and . >= $low and . <= $high;
		def near($value; $share): within($value * (1 - $share); $value * (1 + $share));
		def each(f): length > 0 and all(.[]; f);
		def timely(f): $is_instrumented or f;'

	shift
	for filter; do
		program+="${program:+,}([try ($filter) catch false] == [true])"
	done
	untrue=$(jq -rs --argjson is_instrumented "$IS_INSTRUMENTED" \
		"$prelude ${JQ_DEFINITIONS-} [$program] | to_entries[] | select(.value | not) | .key + 1" \
		"$file") || return
	[[ -n $untrue ]] || return 0
	for filter in $untrue; do
		echo "untrue of $file: ${!filter}"
	done
	grep -vE '^\{"type":"(sample|bucket|port)"' "$file" | tail -n 12
	return 1
}

# expect_text FILE PATTERN...: each extended regular expression must match a line.
expect_text()
{
	local file=$1 pattern

	shift
	for pattern; do
		grep -qE -- "$pattern" "$file" ||
			fail "nothing matches '$pattern' in $file:"$'\n'"$(tail -n 20 "$file")" || return
	done
}

# expect_no_text FILE PATTERN
expect_no_text()
{
	[[ -e $1 ]] && ! grep -E -- "$2" "$1" >&2
}

# expect_status STATUS COMMAND...
expect_status()
{
	local wanted=$1 status=0

	shift
	"$@" || status=$?
	((status == wanted)) || fail "status $status, not $wanted: $*"
}

# expect_refusal PATTERN COMMAND...: status 3, no results, one line that matches.
expect_refusal()
{
	expect_status 3 "${@:2}" >refusal.out 2>refusal.err || return
	[[ ! -s refusal.out && $(wc -l <refusal.err) == 1 ]] ||
		fail "not one line: $(cat refusal.out refusal.err)" || return
	expect_text refusal.err "$1"
}

# The address sanitizer reserves terabytes.
cap_memory()
{
	[[ ${ASAN_OPTIONS-} ]] || ulimit -v 400000
}

# await COMMAND...: tries every 20 ms, for 30 s or more.
await()
{
	local tries

	for ((tries = 1500; tries > 0; tries--)); do
		"$@" && return
		sleep 0.02
	done
	fail "gave up waiting for: $*"
}

tap_case()
{
	set -eEo pipefail
	trap 'echo "failed at ${BASH_SOURCE[0]##*/}:$LINENO: $BASH_COMMAND" >&2' ERR
	trap 'kill -KILL $(jobs -p) 2>/dev/null || true' EXIT
	cd "$2" || return
	! declare -F setup >/dev/null || setup
	"$1"
}

tap_run()
{
	local names name number=0 failures=0 folder title

	mapfile -t names < <(grep -oE '^test_\w+' "$0" | grep -E "${TAP_ONLY-}")
	printf 'TAP version 13\n1..%d\n' ${#names[@]}
	for name in "${names[@]}"; do
		folder=$(mktemp -d)
		chmod 755 "$folder"
		title=${name#test_}
		title="$((++number)) ${title//_/ }"
		# Not within a condition, where the shell would ignore failures.
		(tap_case "$name" "$folder") >"$folder.log" 2>&1
		# shellcheck disable=SC2181
		if (($? == 0)); then
			echo "ok $title"
		else
			echo "not ok $title"
			sed 's/^/# /' "$folder.log" | cut -c 1-600
			failures=$((failures + 1))
		fi
		rm -rf "$folder" "$folder.log"
	done
	((failures == 0))
}
