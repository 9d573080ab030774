#!/bin/sh
# Installs the Debian or Ubuntu packages that a job lacks, and says so first.
# Usage: packages.sh build|run|test|ci [FOLDER]. INSTALL_PACKAGES=0 only names what is missing.
# With FOLDER they are unpacked there, which needs no root and leaves the system as it is.
set -eu

# g++ brings the demangler, and nvcc drives it. libdnnl stands for oneDNN's package, whose name ends
# in a version that differs between releases.
build="gcc g++ libc6-dev libsqlite3-dev libyaml-dev libjansson-dev zlib1g-dev libboost-context-dev"
run="$build gnuplot-nox fonts-dejavu-core libopenblas0-pthread libdnnl"
test="$run binutils libcmocka-dev python3-pytest python3-pytest-xdist pkg-config git"
ci="$test clang clang-format clang-tidy shellcheck python3-venv chromium"

case "${1:-}" in
build) wanted=$build ;;
run) wanted=$run ;;
test) wanted=$test ;;
ci) wanted=$ci ;;
*) echo "usage: $0 build|run|test|ci [FOLDER]" >&2 && exit 2 ;;
esac

if ! command -v dpkg-query >/dev/null || ! command -v apt-get >/dev/null; then
    echo "This is not Debian or Ubuntu, so nothing is installed. Their names for what is needed:" >&2
    echo "  $wanted" >&2
    exit 0
fi

# Another package may provide a name, as gnuplot-qt does gnuplot-nox.
# shellcheck disable=SC2016
present=$(dpkg-query -W -f '${db:Status-Status} ${Package} ${Provides}\n' |
    sed -n 's/^installed //p' | tr -s ', ' '\n')
missing=
for package in $wanted; do
    printf '%s\n' "$present" | sed 's/^libdnnl[0-9.]*$/libdnnl/' | grep -qxF "$package" ||
        missing="$missing $package"
done
[ -n "$missing" ] || exit 0

# What is missing, with the newest oneDNN that apt knows. A release that has none goes without.
installable() {
    onednn=$(apt-cache "$@" pkgnames libdnnl | grep -x 'libdnnl[23][0-9.]*' | sort -V | tail -n 1)
    echo "$missing" | sed "s/libdnnl/$onednn/"
}

if [ "${INSTALL_PACKAGES:-1}" = 0 ]; then
    echo "Going on without these packages, since INSTALL_PACKAGES=0:$missing" >&2
    exit 0
fi
if [ -n "${2:-}" ]; then
    echo "Unpacking missing packages into $2:$missing" >&2
    mkdir -p "$2/apt/lists/partial" "$2/apt/archives/partial"
    apt="apt-get -qq -o Debug::NoLocking=1"
    $apt -o "Dir::State::lists=$2/apt/lists" -o "Dir::Cache=$2/apt" update || true
    missing=$(installable -o "Dir::State::lists=$2/apt/lists" -o "Dir::Cache=$2/apt")
    # shellcheck disable=SC2086
    $apt -o "Dir::State::lists=$2/apt/lists" -o "Dir::Cache=$2/apt" install -y --download-only \
        --no-install-recommends $missing
    for package in "$2"/apt/archives/*.deb; do dpkg-deb -x "$package" "$2"; done
    exit 0
fi
as_root=
if [ "$(id -u)" != 0 ]; then
    if ! command -v sudo >/dev/null; then
        echo "Going on without these packages, which only root can install:$missing" >&2
        exit 0
    fi
    as_root=sudo
fi

echo "Installing missing packages (INSTALL_PACKAGES=0 turns this off):$missing" >&2
# One unreachable source must not stop the rest from being used.
$as_root apt-get update -qq || true
missing=$(installable)
# shellcheck disable=SC2086
$as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends \
    $missing >/dev/null
