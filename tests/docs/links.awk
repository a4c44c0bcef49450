# Checks the links of Markdown pages: the file is there, the heading is in it, and so is the function in
# [`name()`](file) and in `name()` of [text](file). It prints each fault, and then the number of links.

function fault(link, why) {
    print page ":" line ": " link ": " why
    faults++
}

function anchor_of(heading) {
    heading = tolower(heading)
    sub(/^#+ +/, "", heading)
    gsub(/[^a-z0-9 _-]/, "", heading)
    gsub(/ /, "-", heading)
    return heading
}

function has_heading(path, anchor,    text, found) {
    while ((getline text <path) > 0)
        found = found || (text ~ /^#+ / && anchor_of(text) == anchor)
    close(path)
    return found
}

# A definition or a declaration starts in the first column; a call or a comment does not.
function has_function(path, name,    text, found) {
    while ((getline text <path) > 0)
        found = found || (text ~ /^[A-Za-z#]/ && (" " text) ~ ("[ *](" name "|VARIANT[(]" name "[)])[(]"))
    close(path)
    return found
}

function check_link(before, text, link,    parts, path, names) {
    if (link ~ /^(https?|mailto):/)
        return
    links++
    split(link, parts, "#")
    path = page
    if (parts[1] != "")
        sub(/[^\/]*$/, parts[1], path)
    if (system("test -e '" path "'"))
        return fault(link, "no such file")
    if (parts[2] != "" && !has_heading(path, parts[2]))
        fault(link, "no such heading")
    names = (match(before, /`[A-Za-z0-9_]+\(\)` +(in|of) +$/) ? substr(before, RSTART) : "") text
    while (match(names, /[A-Za-z0-9_]+\(\)/)) {
        text = substr(names, RSTART, RLENGTH - 2)
        names = substr(names, RSTART + RLENGTH)
        if (!has_function(path, text))
            fault(link, "no function " text)
    }
}

# A link may run over the end of a line, so a paragraph is read whole.
function check_paragraph(    before, link, middle) {
    while (match(paragraph, /\[[^][]*\]\([^() ]+\)/)) {
        before = substr(paragraph, 1, RSTART - 1)
        link = substr(paragraph, RSTART + 1, RLENGTH - 2)
        paragraph = substr(paragraph, RSTART + RLENGTH)
        middle = index(link, "](")
        check_link(before, substr(link, 1, middle - 1), substr(link, middle + 2))
    }
    paragraph = ""
}

BEGIN {
    for (n = 1; n < ARGC; n++) {
        page = ARGV[n]
        for (count = 0; (getline source <page) > 0;)
            lines[++count] = source
        close(page)
        lines[++count] = ""
        for (i = 1; i <= count; i++) {
            fenced = lines[i] ~ /^ *```/ ? !fenced : fenced
            line = paragraph == "" ? i : line
            if (fenced || lines[i] == "")
                check_paragraph()
            else
                paragraph = paragraph " " lines[i]
        }
    }
    print links + 0 " links"
    exit faults > 0
}
