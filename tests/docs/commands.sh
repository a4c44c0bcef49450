#!/bin/sh
# Runs the ```sh blocks of a Markdown page, in order, in a folder that stands for the top of the source tree.
# docs/testing.md has the rules.
# Usage: commands.sh OMBRA ROOT PAGE FOLDER
set -eu
export LC_ALL=C
program=$1 root=$2 page=$3 folder=$4
here=$(cd "$(dirname "$0")" && pwd)
mkdir -p "$folder/build" "$folder/.blocks"
cp -R "$root/scenes" "$root/golden" "$folder"
ln -s "$program" "$folder/build/ombra"

# Each block goes to a file named for its line; what it should print goes beside it.
awk -v blocks="$folder/.blocks" '
    /^ *```/ {
        close(file)
        if (fenced)
            file = ""
        else if ($1 == "```sh")
            file = (last = sprintf("%s/%05d", blocks, NR)) ".sh"
        else if ($1 == "```output")
            file = last ".output"
        fenced = !fenced
        next
    }
    file ~ /\.sh$/ && $1 ~ /^(make|git|cd|sudo|apt|apt-get|dnf|pacman|apk|brew)$/ { next }
    file { print >file }' "$page"

cd "$folder"
PATH=$PWD/build:$PATH
for block in .blocks/*.sh; do
    [ -f "$block" ] || continue
    name=${block%.sh}
    place=$page:$(basename "$name" | sed 's/^0*//')
    if ! sh -e "$block" >"$name.printed" 2>&1; then
        echo "$place: this block fails:"
        cat "$block" "$name.printed"
        exit 1
    fi
    [ ! -f "$name.output" ] || awk -v place="$place" -f "$here/quoted.awk" "$name.output" "$name.printed"
    echo "$place: ran"
done
