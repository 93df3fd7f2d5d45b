# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Packages of any Debian release, unpacked into the cache and never installed.

# mirror Debian|Debian-Security: the address that this machine's apt uses.
mirror() {
	# shellcheck disable=SC2016
	apt-get indextargets --format '$(REPO_URI)' "Label: $1" | sed -n 1p | grep . ||
		die "apt has no source labelled $1: add one, and run apt-get update"
}

# sources_list RELEASE
sources_list() {
	local key='[signed-by=/usr/share/keyrings/debian-archive-keyring.gpg]' main security
	main=$(mirror Debian) && security=$(mirror Debian-Security) || exit
	echo "deb $key $main $1 main"
	[[ $1 == sid ]] || echo "deb $key $security $1-security main"
	[[ $1 != trixie ]] || echo "deb $key $main $1-backports main"
}

# use_archive RELEASE [ARCHITECTURE]: until this shell ends, apt sees that release, and nothing
# installed.
use_archive() {
	mkdir -p "$CACHE"
	APT_FOLDER=$(mktemp -d "$CACHE/apt.XXXXXX")
	trap 'rm -rf "$APT_FOLDER"' EXIT
	mkdir -p "$APT_FOLDER"/{lists,archives}/partial
	sources_list "$1" >"$APT_FOLDER/sources.list"
	cat >"$APT_FOLDER/apt.conf" <<-END
		APT::Architectures { "amd64"; ${2:+\"$2\";} };
		APT::Sandbox::User "$(id -un)";
		Dir::Cache "$APT_FOLDER";
		Dir::Etc::SourceList "$APT_FOLDER/sources.list";
		Dir::Etc::SourceParts "/dev/null";
		Dir::State::Lists "$APT_FOLDER/lists";
		Dir::State::status "/dev/null";
	END
	export APT_CONFIG=$APT_FOLDER/apt.conf
	apt-get -qq update >&2
}

# newest REGEX: the package with such a name and the highest version in it.
newest() {
	apt-cache pkgnames linux- | grep -xE "$1" | sort -V | tail -n 1 | grep . ||
		die "Debian has no package like $1"
}

# with_dependencies PACKAGE...: prints them and all that they need.
with_dependencies() {
	apt-get install --simulate --no-install-recommends "$@" | awk '$1 == "Inst" { print $2 }'
}

# unpack FOLDER PACKAGE...
unpack() {
	local folder=$1 deb
	shift
	progress "Downloading $1${2:+ and $(($# - 1)) more}"
	rm -rf "$folder"
	mkdir -p "$folder"
	(cd "$folder" && apt-get -qq download "$@") || die "cannot download $*"
	for deb in "$folder"/*.deb; do
		dpkg-deb -x "$deb" "$folder"
		rm "$deb"
	done
}

# unpack_source SERIES FOLDER [PATH...]: the kernel's source, or those parts of it.
unpack_source() {
	local name=linux-source-$1 folder=$2
	shift 2
	unpack "$folder.package" "$name"
	progress "Unpacking $name"
	rm -rf "$folder"
	mkdir -p "$folder"
	tar -C "$folder" --strip-components=1 -xf "$folder.package/usr/src/$name.tar.xz" "${@/#/$name/}"
	rm -r "$folder.package"
}
