# Draws a patch of 16x16 pixels three times, cut into vectors of 4, 8 and 16 lanes.
# The input is its linear red, green and blue, from the bottom row up.

function byte(linear) {
    linear = linear > 1 ? 1 : linear
    return int(255 * (linear < 0.0031308 ? 12.92 * linear : 1.055 * linear ^ (1 / 2.4) - 0.055) + 0.5)
}

function panel(left, lanes, names,    rows, i) {
    rows = lanes / 4
    printf "<g transform='translate(%d 52)'><use href='#patch'/>\n", left
    printf "<text y='-28' font-size='15' font-weight='bold'>%s</text>", names
    printf "<text y='-10'>%d lanes: %d vectors</text>\n<path fill='none' stroke='#111' d='", lanes, 256 / lanes
    for (i = 0; i <= 16; i += 4)
        printf "M%d 0V%d", i * SIDE, 16 * SIDE
    for (i = 0; i <= 16; i += rows)
        printf "M0 %dH%d", i * SIDE, 16 * SIDE
    printf "'/>\n<rect width='%d' height='%d' fill='#fff' stroke='#111' stroke-width='2'/>\n", 4 * SIDE, rows * SIDE
    for (i = 0; i < lanes; i++)
        printf "<text x='%d' y='%d' font-size='10' text-anchor='middle'>%d</text>",
            (i % 4 + 0.5) * SIDE, (int(i / 4) + 0.75) * SIDE, i
    print "</g>"
}

{
    for (i = 1; i <= NF; i++)
        value[count++] = byte($i + 0)
}

END {
    SIDE = 16
    print "<svg xmlns='http://www.w3.org/2000/svg' width='832' height='324' viewBox='0 0 832 324'",
        "font-family='sans-serif' font-size='13' fill='#222'>"
    print "<rect width='100%' height='100%' fill='#fff'/><defs><g id='patch' shape-rendering='crispEdges'>"
    for (i = 0; i < 256; i++)
        printf "<rect x='%d' y='%d' width='%d' height='%d' fill='#%02x%02x%02x'/>\n", i % 16 * SIDE,
            (15 - int(i / 16)) * SIDE, SIDE, SIDE, value[3 * i], value[3 * i + 1], value[3 * i + 2]
    print "</g></defs>"
    panel(16, 4, "baseline, neon")
    panel(288, 8, "avx2")
    panel(560, 16, "avx512")
    print "</svg>"
}
