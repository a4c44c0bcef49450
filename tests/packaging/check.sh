#!/usr/bin/env bash
# Uses what `make install`, `static` and `dist` give, away from the checkout. `make test-packaging` runs it.
# Usage: check.sh BUILD VERSION
set -euo pipefail
root=$PWD build=$(realpath "$1") version=$2 make=${MAKE:-make}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
trap 'echo "$0:$LINENO: failed: $BASH_COMMAND" >&2' ERR
set -E
cd "$work"
cp "$root/tests/fuzz/seeds/gltf/rigged.glb" model.glb
"$build/ombra" render model.glb --size 64x48 -o wanted.png
"$build/ombra" render "$root/scenes" --size 32x18 -o - >wanted-scenes

# The program installed under a prefix renders the scenes installed with it.
check_installed() {
    "$1/bin/ombra" render "$1/share/ombra/scenes" --size 32x18 -o - | cmp - wanted-scenes
}

check_staged_install() {
    local stage="$work/st age" prefix="$work/st age/opt/ombra"
    (umask 077 && $make -s -C "$root" BUILD="$1" install DESTDIR="$stage" PREFIX=/opt/ombra)
    check_installed "$prefix"
    test -z "$(find "$prefix" -type f ! -perm -o=r)"
    grep -qx prefix=/opt/ombra "$prefix/lib/pkgconfig/ombra.pc"
    MANPATH=$prefix/share/man man --warnings ombra >manual.txt 2>warnings.txt
    grep -q turntable manual.txt
    test ! -s warnings.txt
    bash -c 'source "$1" && complete -p ombra' - "$prefix/share/bash-completion/completions/ombra" >/dev/null
    grep -q shadow_mode "$prefix/share/ombra/scene.schema.json"
    $make -s -C "$root" BUILD="$1" uninstall DESTDIR="$stage" PREFIX=/opt/ombra
    test -z "$(find "$stage" ! -type d)"
}

# Both libraries export what the header declares, and nothing else.
check_exports() {
    echo '#include <ombra.h>' | cc -E -I"$1/include" - | grep -oE '\bombra_[a-z_]+\(' | tr -d '(' | sort -u >declared
    nm -Dj --defined-only "$1/lib/libombra.so" | sort | diff declared -
    nm -gj --defined-only "$1/lib/libombra.a" | sort | diff declared -
    objdump -p "$1/lib/libombra.so" | awk '/NEEDED/ && !/lib(c|m|pthread)\.so|ld-linux/ { print; exit 1 }'
}

check_library() {
    local strict=(-Wall -Wextra -Wpedantic -Wconversion -Werror) shared static
    export PKG_CONFIG_PATH=$1/lib/pkgconfig LD_LIBRARY_PATH=$1/lib
    test "$(pkg-config --modversion ombra)" = "$version"
    read -ra shared <<<"$(pkg-config --cflags --libs ombra)"
    read -ra static <<<"$(pkg-config --cflags --libs --static ombra)"

    awk '/^```/ { inside = /^```c$/; next } inside' "$root/docs/library.md" >example.c
    cc -std=c11 "${strict[@]}" example.c "${shared[@]}" -o example
    ./example
    mv triangle.png shared.png
    cc -std=c11 "${strict[@]}" -static example.c "${static[@]}" -o example
    ./example
    cmp triangle.png shared.png

    printf '#include <ombra.h>\nint main() { return !ombra_isa_supported(OMBRA_ISA_BEST); }\n' >user.cpp
    for compiler in g++ clang++; do
        $compiler -std=c++11 "${strict[@]}" user.cpp "${shared[@]}" -o user
        ./user
    done

    # The command line needs nothing that the library keeps to itself.
    cc "$build"/obj/src/cli/*.o "${shared[@]}" -lm -o linked
    ./linked render model.glb --size 64x48 -o - | cmp - wanted.png
    unset LD_LIBRARY_PATH
}

check_empty_root() {
    local as_root=()
    [ "$(id -u)" = 0 ] || as_root=(unshare --map-root-user)
    mkdir empty
    cp "$build/ombra-static" model.glb empty
    "${as_root[@]}" env -i "$(PATH=$PATH:/usr/sbin command -v chroot)" empty /ombra-static render model.glb --size 64x48
    cmp empty/model.png wanted.png
}

check_install_from() {
    $make -s -C "$1" BUILD=build install PREFIX="$work/from-$1"
    rm -rf "$1"
    check_installed "$work/from-$1"
}

check_staged_install "$1"
$make -s -C "$root" BUILD="$1" install DESTDIR= PREFIX="$work/prefix"
check_exports "$work/prefix"
check_library "$work/prefix"
check_empty_root
tar -xzf "$build/ombra-$version.tar.gz"
check_install_from "ombra-$version"
if [ -e "$root/.git" ]; then
    git -c advice.detachedHead=false clone -q "file://$root" clone
    check_install_from clone
fi
echo "the packages work"
