#include "formats/json.h"

#include "fuzz.h"

/* Whatever is printed must parse again, and a number to the same value. */
static void check_printing(Arena *arena, const Json *value)
{
    Buffer text = {.context = arena->context};
    if (value->type == JSON_NUMBER ? json_print_number(&text, value->number)
                                   : json_print_string(&text, value->string)) {
        const Json *again = json_parse(arena, "printed", (Bytes){text.data, text.size});
        fuzz_require(again && again->type == value->type);
        fuzz_require(value->type != JSON_NUMBER || again->number == value->number);
    }
    buffer_free(&text);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    Arena arena = fuzz_begin();
    const Json *root = json_parse(&arena, "input", (Bytes){data, size});
    if (root && (root->type == JSON_NUMBER || root->type == JSON_STRING))
        check_printing(&arena, root);
    fuzz_end(&arena, root);
    return 0;
}
