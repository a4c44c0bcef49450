# Checks that each line of the first file begins a line of the second, in order.
# Spacing is free, and so is a number's rounding: to 0.1%.

function same(a, b) {
    if (a !~ /^-?[0-9]*\.[0-9]+$/ || b !~ /^-?[0-9.]+$/)
        return a "" == b ""
    return (a - b) ^ 2 <= (0.001 * a) ^ 2
}

FILENAME == ARGV[1] {
    if (NF)
        quoted[count++] = $0
    next
}

{
    printed = printed "\n" $0
    words = split(quoted[found + 0], word)
    for (i = 1; i <= words && same(word[i], $i); i++)
        continue
    found += words && i > words
}

END {
    if (found < count) {
        print place ": this block does not print\n" quoted[found + 0] "\nbut" printed
        exit 1
    }
}
