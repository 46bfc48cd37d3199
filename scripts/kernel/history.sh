# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The series as git commits, and back to patches. Sourced after tree.sh.

: "${root:?}" "${cache:?}" "${patch_dir:?}" "${source_tree:?}" "${patches:?}" "${cover_letter:?}"
work_tree=$cache/work-$(digest <<<"$root")

# git, with none of the user's settings, so that everybody gets the same bytes.
series_git() {
	GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1 \
		GIT_COMMITTER_NAME="evsrc project" GIT_COMMITTER_EMAIL=evsrc@example.org \
		git -c gc.auto=0 -c core.abbrev=12 "$@"
}

# commit_series DIR: commit what is in DIR as "base", and the patches on top.
commit_series() {
	series_git -C "$1" init -q -b series
	series_git -C "$1" config user.name "evsrc project"
	series_git -C "$1" config user.email evsrc@example.org
	# DIR may lack the kernel's .gitattributes, on which the headings of hunks depend.
	mkdir -p "$1/.git/info"
	echo '*.[ch] diff=cpp' >"$1/.git/info/attributes"
	series_git -C "$1" -c core.looseCompression=0 add -Af .
	series_git -C "$1" commit -qm "Base"
	series_git -C "$1" tag base
	series_git -C "$1" am -q "${patches[@]}"
}

patches_digest() {
	cat "$patch_dir"/*.patch | digest
}

make_work_tree() {
	need_source
	rm -rf "$work_tree.partial"
	cp -a "$source_tree" "$work_tree.partial"
	commit_series "$work_tree.partial"
	patches_digest >"$work_tree.partial/.git/exported"
	mv "$work_tree.partial" "$work_tree"
}

# with_plain_files REPO: print the head of a copy of the series in which each
# added file has the content of its plain file in the checkout.
with_plain_files() {
	local git=(series_git -C "$1") parent commit file plain added=() entries=

	parent=$("${git[@]}" rev-parse base)
	for commit in $("${git[@]}" rev-list --reverse base..HEAD); do
		for file in $("${git[@]}" diff-tree -r --name-only --diff-filter=M "$commit^" "$commit"); do
			[[ " ${added[*]} " != *" $file "* ]] ||
				die "$file is added whole, so no later commit may change it"
		done
		for file in $("${git[@]}" diff-tree -r --name-only --diff-filter=A "$commit^" "$commit"); do
			plain=$(plain_file "$file")
			[[ -f $plain ]] || die "the series adds $file: put it at $plain"
			added+=("$file")
			entries+="100644 $("${git[@]}" hash-object -w "$plain")"$'\t'"$file"$'\n'
		done
		parent=$(
			export GIT_INDEX_FILE=$1/.git/export-index
			"${git[@]}" read-tree "$commit"
			printf %s "$entries" | "${git[@]}" update-index --index-info
			"${git[@]}" log -1 --format=%B "$commit" |
				GIT_AUTHOR_NAME=$("${git[@]}" log -1 --format=%an "$commit") \
				GIT_AUTHOR_EMAIL=$("${git[@]}" log -1 --format=%ae "$commit") \
				GIT_AUTHOR_DATE=$("${git[@]}" log -1 --format=%aD "$commit") \
					"${git[@]}" commit-tree -p "$parent" "$("${git[@]}" write-tree)"
		)
	done
	echo "$parent"
}

# write_patches REPO HEAD DIR. The cover letter keeps its text down to "---".
write_patches() {
	local git=(series_git -C "$1") head=$2 dir=$3 count

	"${git[@]}" format-patch -q -N --zero-commit --no-signature --no-renames \
		-o "$dir" "base..$head"
	count=$("${git[@]}" rev-list --count "base..$head")
	{
		sed -e '/^---$/,$d' -e "s|^Subject: \[PATCH 0*/[0-9]*\]|Subject: [PATCH 00/$count]|" \
			"$cover_letter"
		echo ---
		"${git[@]}" log --reverse --format=%s "base..$head" | nl -w2 -s'  '
		echo
		"${git[@]}" diff --stat=76 base "$head"
	} >"$dir/${cover_letter##*/}"
}

# export_series DIR: regenerate the patches into DIR, from the work tree if
# there is one, else from the patches themselves.
export_series() {
	local out=$1 repo=$work_tree scratch head

	scratch=$(mktemp -d "$cache/export.XXXXXX")
	# shellcheck disable=SC2064
	trap "rm -rf '$scratch'" EXIT
	if [[ -d $work_tree ]]; then
		[[ $(<"$work_tree/.git/exported") == "$(patches_digest)" ]] ||
			die "the patches changed after $work_tree was made; save what you need from it and remove it"
		[[ -z $(series_git -C "$repo" status --porcelain -uno) ]] ||
			die "$work_tree has uncommitted changes"
	else
		need_source
		repo=$scratch/repo
		copy_base_files "$repo" "${patches[@]}"
		commit_series "$repo"
	fi

	head=$(with_plain_files "$repo")
	write_patches "$repo" "$head" "$scratch/out"
	series_git -C "$repo" reset -q --hard "$head"
	mkdir -p "$out"
	rsync -rc --delete --include='*.patch' --include="${cover_letter##*/}" --exclude='*' \
		"$scratch/out/" "$out"
	[[ ! -d $work_tree ]] || patches_digest >"$work_tree/.git/exported"
}

# Compare the patches with the plain files and with the cover letter's list.
check_fresh() {
	local staged file plain stale=0 listed

	need_source
	staged=$(mktemp -d "$cache/fresh.XXXXXX")
	# shellcheck disable=SC2064
	trap "rm -rf '$staged'" EXIT
	stage "$staged" "${patches[@]}"

	for file in $(added_files "${patches[@]}"); do
		plain=$(plain_file "$file")
		cmp -s "$plain" "$staged/$file" && continue
		echo "${plain#"$root"/} differs from the patches" >&2
		stale=1
	done
	# A few files belong to one of the two series only.
	for file in $(added_files "$root"/kernel/patches*/*.patch); do
		plain_file "$file"
	done >"$staged/.plain"
	while read -r plain; do
		grep -qxF "$plain" "$staged/.plain" && continue
		echo "${plain#"$root"/} is in no patch" >&2
		stale=1
	done < <(find "$root"/{kernel,selftests/perf_events,Documentation/ABI} -type f \
		\( -name '*.[ch]' ! -name '*.mod.c' -o -name Makefile -o -path '*/ABI/*' \))

	listed=$(sed -n '/^---$/,/^$/s/^ *[0-9]*  //p' "$cover_letter")
	if [[ $listed != "$(for file in "${patches[@]}"; do
		git mailinfo /dev/null /dev/null <"$file" | sed -n 's/^Subject: //p'
	done)" ]]; then
		echo "the cover letter lists other patches" >&2
		stale=1
	fi
	((!stale)) || die "the patches are stale; run scripts/series export"
}
