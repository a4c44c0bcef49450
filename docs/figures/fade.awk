# Plots Unreal Engine 4's fade curve over the fade that renders show.
# Each line of the input is a series' name, a setting's value, and the red of a pixel in the shadow.

function engine(u, hi,    k) {
    if (u > hi || u <= LO)
        return u > hi
    k = (1 / (hi - LO)) ^ 0.25
    return (((u - LO) / (hi - LO)) ^ 0.25 - k) / (1 - k)
}

function across(x) { return left + width * (x - x0) / (x1 - x0) }
function down(y) { return top + height * (y1 - y) / (y1 - y0) }

function label(x, y, anchor, text) {
    printf "<text x='%.1f' y='%.1f' text-anchor='%s'>%s</text>\n", x, y, anchor, text
}

function axes(title, x_name, x_step, y_step,    n) {
    printf "<text x='%d' y='%d' font-size='15' font-weight='bold'>%s</text>\n", left, top - 12, title
    for (n = int(x0 / x_step + 0.999); n * x_step <= x1; n++) {
        printf "<path d='M%.1f %dv%d' stroke='#ddd'/>", across(n * x_step), top, height
        label(across(n * x_step), top + height + 17, "middle", n * x_step)
    }
    for (n = int(y0 / y_step); n * y_step <= y1; n++) {
        printf "<path d='M%d %.1fh%d' stroke='%s'/>", left, down(n * y_step), width, n ? "#ddd" : "#444"
        label(left - 7, down(n * y_step) + 4, "end", n * y_step + 0)
    }
    label(left + width / 2, top + height + 36, "middle", x_name)
    printf "<text transform='translate(%d %d) rotate(-90)' text-anchor='middle'>fade</text>\n",
        left - 50, top + height / 2
}

# Against u, or if `of_width` against hi - lo. The samples crowd towards `from`, where the curve is steep.
function curve(from, to, of_width,    i, x, y, pen) {
    printf "<path fill='none' stroke='#d1392e' stroke-width='2' d='"
    pen = "M"
    for (i = 1; i <= 150; i++) {
        x = from + (to - from) * (i / 150) ^ 4
        y = of_width ? engine(LO + 0.5, LO + x) : engine(x, HI)
        if (y >= y0) {
            printf "%s%.1f %.1f", pen, across(x), down(y)
            pen = "L"
        }
    }
    print "'/>"
}

function dot(x, y) {
    printf "<circle cx='%.1f' cy='%.1f' r='3.5' fill='#2a62d8'/>\n", x, y
}

function dots(series, scale, offset,    i, lit, dark) {
    lit = red["ends", 1]
    dark = red["ends", 2]
    for (i = 1; i <= count[series]; i++)
        dot(across(setting[series, i] * scale + offset), down((lit - red[series, i]) / (lit - dark)))
}

function against_u(series) {
    curve(x0, LO)
    curve(LO, x1)
    dots(series, u_per_texel, 0)
}

{
    setting[$1, ++count[$1]] = $2
    red[$1, count[$1]] = $3
}

END {
    LO = 32; HI = 64
    print "<svg xmlns='http://www.w3.org/2000/svg' width='780' height='640' viewBox='0 0 780 640'",
        "font-family='sans-serif' font-size='13' fill='#222'><rect width='100%' height='100%' fill='#fff'/>"

    left = 66; top = 36; width = 694; height = 280; x0 = 24; x1 = 72; y0 = -1; y1 = 1.1
    axes("The fade curve, with lo = 32, hi = 64 and e = 0.25", "u, the resolution asked for", 8, 0.5)
    against_u("whole")
    print "<path d='M540 272h28' stroke='#d1392e' stroke-width='2'/>"
    label(578, 276, "start", "the engine's formula")
    dot(554, 294)
    label(578, 298, "start", "measured from renders")

    top = 406; width = 305; height = 186; x0 = 31.5; x1 = 34.5; y0 = -0.8; y1 = 0.3
    axes("The dip below zero", "u", 1, 0.25)
    against_u("dip")

    left = 455; x0 = 0.6; x1 = 6.4; y0 = -6; y1 = 1
    axes("The division by zero, at u = 32.5", "hi - lo", 1, 2)
    printf "<path d='M%.1f %dv%d' stroke='#444' stroke-dasharray='4 4'/>\n", across(1), top, height
    curve(1, x1, 1)
    dots("width", 1, -LO)
    print "</svg>"
}
