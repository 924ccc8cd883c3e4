#include "shared/text.h"
#include "tests/support/unit.h"

#include <jansson.h>

TEST(guest_text_cannot_forge_a_line_or_steer_a_terminal)
{
    char out[64];
    text_sanitize(out, sizeof out, "a\nb\x1b[2J\xc2\x9b\xc3\xa9\xff\xc0\x80", true);
    CU_ASSERT_STRING_EQUAL(out, "a?b?[2J?\xc3\xa9???");
    text_sanitize(out, sizeof out, "a\nb", false);
    CU_ASSERT_STRING_EQUAL(out, "a\nb");
    text_sanitize(out, 3, "a\xc3\xa9", true);
    CU_ASSERT_STRING_EQUAL(out, "a");
}

TEST(sanitized_text_is_exactly_what_json_accepts)
{
    static const uint8_t edges[] = {'a',  0x7f, 0x80, 0x8f, 0x90, 0x9f, 0xa0, 0xbf, 0xc0,
                                    0xc2, 0xe0, 0xed, 0xef, 0xf0, 0xf4, 0xf5, 0xff};
    uint64_t seed = 1;
    for (int round = 0; round < 50000; round++) {
        char text[5] = "";
        char out[8];
        for (size_t index = unit_random(&seed) % 4 + 1; index > 0; index--)
            text[index - 1] = (char)edges[unit_random(&seed) % sizeof edges];
        text_sanitize(out, sizeof out, text, false);
        json_t *before = json_string(text);
        json_t *after = json_string(out);
        CU_ASSERT(after != NULL && (before != NULL) == text_equal(text, out));
        json_decref(before);
        json_decref(after);
    }
}
