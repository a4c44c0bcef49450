#!/bin/sh
# Makes every figure of the manual from scenes/. `make docs` runs it from the top of the source tree.
# Usage: make.sh OMBRA FOLDER
set -eu
program=$1 figures=$2 here=$(dirname "$0")
export LC_ALL=C
scratch=$(mktemp -d)
work=$scratch/last
trap 'rm -rf "$scratch"' EXIT
mkdir -p "$figures"

# Each command gets an empty folder, so that a figure cannot come from an earlier one.
ombra() {
    rm -rf "$work"
    mkdir "$work"
    "$program" "$@" --strict >"$work/printed"
}

# keep FILE NAME: a file that the last command wrote is a figure.
keep() {
    mv "$work/$1" "$figures/$2"
}

ombra render scenes/demo.json -o "$figures/demo.png"

# 1. Triangles to tiles
ombra passes scenes/facets.json -o "$work"
keep tiles.png tiles.png
keep triangles.png triangles.png
keep points.png points.png

# 2. Lanes: one patch of 16x16 pixels, whose floats end the PFM.
ombra render scenes/facets.json --region 320,88,16,16 -o "$work/patch.pfm"
tail -c $((16 * 16 * 3 * 4)) "$work/patch.pfm" | od -An -v -t f4 | awk -f "$here/lanes.awk" >"$figures/lanes.svg"

# 3. The BRDF
ombra sweep scenes/materials.json --shot sun_and_sky --vary materials.paint2.roughness=0.2..1 --steps 33 \
    --pixel 237,136 -o "$work"
keep plot.svg highlight.svg

# 4. Shadow maps
ombra passes scenes/filters.json --shot pcf --set shadows.texels_per_pixel=2.5 -o "$work"
keep shadow-1-map-0.png shadow-map.png
keep shadow-1-mask.png shadow-mask.png
ombra explain scenes/avenue.json --shot cascades --pixel 260,200
cascade=$(awk '$1 == "map" { print $3; exit }' "$work/printed") # the one with the figure's shadow
ombra passes scenes/avenue.json --shot cascades -o "$work"
keep cascades.png cascades.png
keep "shadow-0-map-$cascade.png" pages.png
for filter in hard pcf pcss volume; do
    ombra render scenes/filters.json --shot $filter --size 960x540 --set shadows.texels_per_pixel=0.6 \
        --region 390,296,400,144 -o "$figures/filter-$filter.png"
done

# 5. The fade curve. u is in proportion to texels_per_pixel, which leaves the camera and the pixel where they are.
ombra sweep scenes/backing_away.json --shot 1_at_5m --vary time=0..5 --steps 9 --size 320x180 \
    --set shadows.texels_per_pixel=1.90986 -o "$work"
keep sheet.png backing-away.png

at_5m() {
    ombra "$@" scenes/backing_away.json --shot 1_at_5m --pixel 309,184
}
at_5m explain --set shadows.texels_per_pixel=1
u_per_texel=$(awk '$1 == "requested_resolution" { print $2; exit }' "$work/printed")

texels_for() {
    awk -v u="$1" -v per_texel="$u_per_texel" 'BEGIN { printf "%.6f", u / per_texel }'
}

# measure SERIES OPTION...: prints the series' name, the setting and the pixel's red, for each step of a sweep.
measure() {
    series=$1
    shift
    at_5m sweep --region 309,184,1,1 -o "$work" "$@"
    awk -F, -v series="$series" 'NR > 1 { print series, $1, $2 }' "$work/values.csv"
}
{
    measure ends --vary lights.sun.shadow_amount=0..1 --steps 2
    measure whole --vary "shadows.texels_per_pixel=$(texels_for 26)..$(texels_for 70)" --steps 23
    measure dip --vary "shadows.texels_per_pixel=$(texels_for 31.6)..$(texels_for 34.4)" --steps 12
    measure width --vary shadows.fade_resolution=33..38 --steps 6 --set "shadows.texels_per_pixel=$(texels_for 32.5)"
} >"$scratch/measured"
awk -v u_per_texel="$u_per_texel" -f "$here/fade.awk" "$scratch/measured" >"$figures/fade-curve.svg"

# 6. Modulated shadows
ombra sweep scenes/next_room.json --shot fading_out --vary time=1..3.5 --steps 26 --pixel 324,233 \
    --region 324,233,1,1 -o "$work"
keep plot.svg time-fade.svg

# 7. Sky light and skin
ombra passes scenes/bust.json --shot movable_fixed --set materials.skin.specular=1 -o "$work"
keep occlusion.png skin-occlusion.png
keep skin-diffuse.png skin-diffuse.png
keep skin-specular.png skin-specular.png
keep final.png skin-final.png

# 8. The double pre-exposure bug
ombra passes scenes/bust.json --shot movable_bug -o "$work"
keep skin-diffuse-share.png bug-diffuse-share.png
keep skin-specular.png bug-specular.png
ombra sweep scenes/bust.json --shot movable_bug --vary exposure.pre_exposure=0.05..1.5 --steps 30 --pixel 222,66 \
    --region 222,66,1,1 -o "$work"
keep plot.svg bug-sweep.svg

# 9. Golden testing: this check fails, with the status 1.
ombra check scenes golden --only figure --set lights.sun.shadow_amount=0.95 -o "$work" || [ $? -eq 1 ]
keep figure.actual.png check-actual.png
keep figure.diff.png check-diff.png
