# SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
# shellcheck shell=bash
#
# Unpacks Debian packages into a folder of the cache. Sourced, from the root of the checkout.
# apt runs with a state of its own, so the system's is not touched.

# Debian's packages for the build, optional ones included.
debian_build_packages() {
	awk '!/^#/ { print $3 }' scripts/packages/build
}

# Prints a line of sources.list for SUITE, on the mirror that this machine's apt uses.
debian_source_line() {
	local mirror

	# shellcheck disable=SC2016
	mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Origin: Debian' 'Label: Debian' | sed -n 1p)
	if [ -z "$mirror" ]; then
		echo "${0##*/}: apt knows no mirror of Debian; on Debian, run apt-get update" >&2
		return 1
	fi
	echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror $1 main"
}

# unpack_packages FOLDER ARCH SUITE PACKAGE...
unpack_packages() (
	folder=$1 arch=$2 suite=$3
	shift 3
	mkdir -p "$(dirname "$folder")"
	work=$(mktemp -d "$folder.XXXXXX")
	trap 'rm -rf "$work"' EXIT
	mkdir -p "$work"/{state/lists,cache/archives}/partial "$work/root"
	: >"$work/status"
	apt=(apt-get -qq -o "APT::Architecture=$arch" -o "APT::Architectures=$arch" -o "Dir::State=$work/state"
		-o "Dir::State::status=$work/status" -o "Dir::Cache=$work/cache" -o "APT::Sandbox::User=$(id -un)"
		-o Debug::NoLocking=true)
	if [ -n "$suite" ]; then
		debian_source_line "${suite%-backports}" >"$work/sources.list"
		if [[ $suite == *-backports ]]; then
			debian_source_line "$suite" >>"$work/sources.list"
			set -- -t "$suite" "$@"
		fi
		apt+=(-o "Dir::Etc::SourceList=$work/sources.list" -o Dir::Etc::SourceParts=/nonexistent)
	fi
	"${apt[@]}" update
	"${apt[@]}" install -y --download-only --no-install-recommends "$@"
	for package in "$work"/cache/archives/*.deb; do
		dpkg-deb -x "$package" "$work/root"
	done
	# Absolute links would lead out of the folder.
	find "$work/root" -type l -lname '/*' -printf '%l %p\n' | while read -r target link; do
		ln -sfnr "$work/root$target" "$link"
	done
	mv -T "$work/root" "$folder"
)

# debian_root ARCH SUITE PACKAGE...: prints a folder with these packages and what they depend on,
# and fetches them the first time. An empty SUITE means the release of this machine.
debian_root() {
	local folder

	folder=${XDG_CACHE_HOME:-$HOME/.cache}/evsrc/sysroot/$1-${2:+$2-}$(sha256sum <<<"${*:3}" | cut -c1-16)
	[ -d "$folder" ] || unpack_packages "$folder" "$@" >&2
	echo "$folder"
}
