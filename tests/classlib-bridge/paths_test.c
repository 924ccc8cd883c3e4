#include "classlib-bridge/io/paths.h"
#include "tests/support/unit.h"

#include <stdio.h>
#include <string.h>

enum { MAX_PARTS = 12 };

/* Compares path_collapse with a stack of names, over random spellings. */
TEST(collapsing_agrees_with_a_stack_of_names)
{
    static const char *const parts[] = {"", ".", "..", "a", "bc", "...", ".d", "..e"};
    uint64_t seed = 1;
    for (int round = 0; round < 20000; round++) {
        char path[64] = "/";
        const char *stack[MAX_PARTS];
        size_t depth = 0;
        size_t length = 0;
        for (uint64_t left = unit_random(&seed) % MAX_PARTS; left > 0; left--) {
            const char *part = parts[unit_random(&seed) % COUNT_OF(parts)];
            length += (size_t)sprintf(path + length, "/%s", part);
            if (text_equal(part, ".."))
                depth -= depth > 0;
            else if (part[0] && !text_equal(part, "."))
                stack[depth++] = part;
        }
        char expected[sizeof path] = "/";
        length = 0;
        for (size_t i = 0; i < depth; i++)
            length += (size_t)sprintf(expected + length, "/%s", stack[i]);
        path_collapse(path);
        CU_ASSERT_STRING_EQUAL_FATAL(path, expected);
    }
}

TEST(only_the_listed_devices_are_virtual)
{
    GuestFileKind kind;
    CU_ASSERT(path_is_device("/dev/./urandom", &kind) && kind == KIND_RANDOM);
    CU_ASSERT(path_is_device("/dev//stdin", &kind) && kind == KIND_STDIN);
    CU_ASSERT_FALSE(path_is_device("dev/null", &kind));
    CU_ASSERT_FALSE(path_is_device("/dev/nullx", &kind));
    CU_ASSERT_FALSE(path_is_device("/dev/null/below", &kind));
    CU_ASSERT_FALSE(path_is_device("/dev/././././././././././././null-cut-short", &kind));
}
