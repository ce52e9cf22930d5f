# shellcheck shell=bash
# Sourced by every script here: moves to the checkout, and installs what a step needs if it is missing.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."
root=$PWD
cache=${XDG_CACHE_HOME:-$HOME/.cache}/errand-build

say() { printf '==> %s\n' "$*" >&2; }
die() { printf 'error: %s\n' "$*" >&2; exit 1; }
has() { command -v "$1" >/dev/null 2>&1; }

has go || die "Go is not installed. Get it from https://go.dev/dl/ and run this again."
os=$(go env GOHOSTOS)
exe=$(GOOS=$os go env GOEXE)
export PKG_CONFIG_PATH=$root/build/shim${PKG_CONFIG_PATH:+:$PKG_CONFIG_PATH}

# requirements GROUP prints one line for each thing it needs: a Debian package, then a test for it.
requirements() {
	case $os/$1 in
	*/board) printf '%s\n' 'nodejs has node' 'npm has npm' ;;
	linux/desktop) printf '%s\n' 'g++ has g++' 'pkg-config has pkg-config' \
		'libwebkit2gtk-4.1-dev pkg-config --exists gtk+-3.0 webkit2gtk-4.1' ;;
	darwin/desktop) echo 'clang xcode-select -p' ;;
	windows/desktop) echo 'g++ has g++' ;;
	linux/mingw) echo 'g++-mingw-w64-x86-64-win32 has x86_64-w64-mingw32-g++' ;;
	linux/clang) echo 'clang has clang' ;;
	linux/sandbox) printf '%s\n' 'bubblewrap has bwrap' 'socat has socat' ;;
	*/zip) echo 'zip has zip' ;;
	linux/test) printf '%s\n' 'git has git' 'curl has curl' 'procps has ps' 'libglib2.0-bin has gio' \
		'gh test -x /usr/bin/gh' 'openssh-client has ssh' 'git-lfs has git-lfs' 'git-crypt has git-crypt' 'python3-poetry has poetry' 'python3-pytest has pytest' 'python3-venv python3 -m ensurepip --version' \
		'xvfb has Xvfb' 'dbus has dbus-daemon' 'openbox has openbox' 'xfce4-panel has xfce4-panel' \
		'xfconf has xfconf-query' 'dunst has dunst' 'xdotool has xdotool' 'wmctrl has wmctrl' 'xclip has xclip' \
		'python3-dbusmock test -d /usr/lib/python3/dist-packages/dbusmock' \
		'webkit2gtk-driver has WebKitWebDriver' 'imagemagick has import' \
		'adwaita-icon-theme test -d /usr/share/icons/Adwaita' \
		'fonts-dejavu-core has_font :postscriptname=DejaVuSans' 'fonts-noto-cjk has_font :lang=zh-cn' ;;
	linux/wine) printf '%s\n' 'wine has wine' 'make has make' 'libz-mingw-w64-dev test -e /usr/x86_64-w64-mingw32/include/zlib.h' ;;
	linux/peers) echo 'task-spooler has tsp' ;;
	linux/debootstrap) echo 'debootstrap has debootstrap' ;;
	linux/qemu) printf '%s\n' 'qemu-system-x86 has qemu-system-x86_64' 'e2fsprogs has mke2fs' ;;
	linux/icons) printf '%s\n' 'librsvg2-bin has rsvg-convert' 'imagemagick has import' 'icoutils has icotool' 'icnsutils has png2icns' ;;
	esac
}

has_font() { [ -n "$(fc-list "$1" 2>/dev/null || true)" ]; }

# need GROUP... installs the system packages that those groups lack.
need() {
	local group package probe missing=()
	for group; do
		while read -r package probe; do
			$probe >/dev/null 2>&1 || missing+=("$package")
		done < <(requirements "$group")
	done
	[ ${#missing[@]} -gt 0 ] || return 0
	has apt-get || die "these are missing (by their Debian names): ${missing[*]}
$(elsewhere)"

	local root_rights=(env)
	if [ "$(id -u)" != 0 ]; then
		has sudo || die "ask an administrator to run: apt-get install --no-install-recommends ${missing[*]}"
		root_rights=(sudo env)
	fi
	say "installing with apt: ${missing[*]}"
	local apt=("${root_rights[@]}" DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=600)
	# One broken third-party source fails the update, though the packages may well be known.
	"${apt[@]}" update || say "apt-get update failed; trying with the lists that are there"
	"${apt[@]}" install -y --no-install-recommends "${missing[@]}" >/dev/null
}

# need_for_use also gets what agents need to run commands in a sandbox. Errand works without that, and says so.
need_for_use() {
	if has apt-get; then (need board desktop sandbox) || say "going on without those"; fi
}

elsewhere() {
	case $os in
	darwin) echo 'Run "xcode-select --install" and "brew install node", then run this again.' ;;
	windows) echo 'Put Node.js and MinGW-w64 on PATH, then run this again in Git Bash.' ;;
	*) printf '%s\n' 'Install them and run this again. To build and run Errand:' \
		'  Fedora:   sudo dnf install gcc-c++ pkgconf webkit2gtk4.1-devel nodejs npm' \
		'  Arch:     sudo pacman -S --needed base-devel webkit2gtk-4.1 nodejs npm' \
		"  openSUSE: sudo zypper install gcc-c++ 'pkgconfig(webkit2gtk-4.1)' npm" ;;
	esac
}

# tool NAME prints the path of a pinned tool, which it gets on first use.
tool() {
	local package
	case $1 in
	golangci-lint) package=github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.12.2 ;;
	actionlint) package=github.com/rhysd/actionlint/cmd/actionlint@v1.7.12 ;;
	supercronic) package=github.com/aptible/supercronic@v0.2.48 ;;
	nfpm) package=github.com/goreleaser/nfpm/v2/cmd/nfpm@v2.46.3 ;;
	sqlc) package=github.com/sqlc-dev/sqlc/cmd/sqlc@v1.31.1 ;;
	esac
	local version=${package#*@v}
	local folder=$cache/$1-$version
	if [ -x "$folder/bin/$1$exe" ]; then
		:
	elif [[ $1 == *lint ]] && [ "$os" = linux ] && has micromamba; then # compiling these takes minutes
		micromamba create -y -q -p "$folder" -c conda-forge "$1=$version" >&2 || return
	else
		say "compiling $1 $version into $cache"
		GOBIN=$folder/bin GOOS='' GOARCH='' CGO_ENABLED=0 go install -ldflags='-s -w' "$package" || return
	fi
	echo "$folder/bin/$1$exe"
}

# board_packages installs the board's npm packages when the lock file has changed.
board_packages() {
	local installed=ui/board/node_modules/.installed-lock
	cmp -s ui/board/package-lock.json $installed && return
	[ "$(node -p 'parseInt(process.versions.node)')" -ge 18 ] ||
		die "the board needs Node.js 18 or later, and this is $(node --version). Get one from https://nodejs.org/"
	say "installing the board's npm packages"
	(cd ui/board && npm ci --no-audit --no-fund --loglevel=error)
	cp ui/board/package-lock.json $installed
}

# version prints 1.2.3 on the tag v1.2.3, and 1.2.3+4.gabcdef0 four commits later.
version() {
	local first=0.1.0 tag commits
	if [ ! -e .git ] || ! has git; then echo "${ERRAND_VERSION:-$first}"; return; fi
	tag=$(git describe --tags --match 'v[0-9]*' --abbrev=0 2>/dev/null || true)
	commits=$(git rev-list --count "${tag:+$tag..}HEAD")
	tag=${tag:-v$first}
	[ "$commits" = 0 ] || tag=$tag+$commits.g$(git rev-parse --short=7 HEAD)
	echo "${ERRAND_VERSION:-${tag#v}}"
}

# with_version FILE prints a template with the version filled in, in the three forms that systems want.
with_version() {
	local full release
	full=$(version)
	release=${full%%[+-]*}
	sed "s/@VERSION@/$full/; s/@RELEASE@/$release/; s/@NUMBERS@/${release//./,},0/" "$1"
}

# compile OUTPUT [TAGS] builds main.go for $GOOS: the desktop program if TAGS has desktop.
compile() {
	local tags=${2:-} cgo=0 link
	link="-X errand/core/host.Version=$(version) ${LDFLAGS_GO:-}"
	if [[ $tags == *desktop* ]]; then
		cgo=1
		if [ "$(go env GOOS)" = windows ]; then # icon and manifest, and no console
			mkdir -p build/out
			with_version build/packaging/errand.rc | "${WINDRES:-windres}" -O coff -o build/out/resources.o
			link="$link -H=windowsgui -extldflags=build/out/resources.o"
		fi
	fi
	CGO_ENABLED=$cgo go build -tags "$tags" -ldflags "$link" -o "$1" .
}

# webview2_headers prints the folder of WebView2.h, which comes with webview_go.
webview2_headers() {
	go mod download github.com/webview/webview_go
	go list -m -f '{{.Dir}}/libs/mswebview2/include' github.com/webview/webview_go
}
if [ "$os" = windows ]; then CPATH=$(webview2_headers) && export CPATH; fi

# for_windows COMMAND... runs a command or function with the cross-compiler selected.
for_windows() (
	local mingw=x86_64-w64-mingw32
	export GOOS=windows GOARCH=amd64 CGO_ENABLED=1 CC=$mingw-gcc CXX=$mingw-g++ WINDRES=$mingw-windres
	CPATH=$root/build/shim/mingw:$(webview2_headers) && export CPATH
	"$@"
)
