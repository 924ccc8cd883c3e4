#include "supervisor/cli/argfile.h"
#include "tests/support/unit.h"

/* `expected` has a bar after each word. */
static bool splits_into(const char *text, const char *expected)
{
    StringList words = {0};
    Buffer joined = {0};
    argfile_split(text, &words);
    for (size_t index = 0; index < words.count; index++) {
        buffer_append(&joined, words.items[index], strlen(words.items[index]));
        buffer_append(&joined, "|", 1);
    }
    buffer_append_string(&joined, "");
    bool equal = text_equal((char *)joined.bytes, expected);
    buffer_free(&joined);
    string_list_free(&words);
    return equal;
}

TEST(words_quotes_comments_and_escapes)
{
    CU_ASSERT(splits_into("", ""));
    CU_ASSERT(splits_into("\xef\xbb\xbf-cp\ta\r\n\r\n Main\r\n", "-cp|a|Main|"));
    CU_ASSERT(splits_into("a # b\n#c\rd", "a|d|"));
    CU_ASSERT(splits_into("-Dx=\"a # b\"c 'it\"s' \"\"", "-Dx=a # bc|it\"s||"));
    CU_ASSERT(splits_into("c:\\dir \"c:\\\\dir\\t\\\"\"", "c:\\dir|c:\\dir\t\"|"));
    CU_ASSERT(splits_into("\"one:\\\r\n    two\" three", "one:two|three|"));
    CU_ASSERT(splits_into("\"open quote\nnext", "open quote|next|"));
    CU_ASSERT(splits_into("\"ends in \\", "ends in |"));
}
