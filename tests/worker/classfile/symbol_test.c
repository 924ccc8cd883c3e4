#include "tests/support/unit.h"
#include "tests/worker/classfile/jdk_classes.h"

#include <stdio.h>
#include <string.h>

/* Enough names to grow the table, and to make long runs that removal has to close. */
TEST(a_symbol_exists_exactly_while_it_has_references)
{
    enum { NAMES = 20000 };
    static Symbol *symbols[NAMES];
    static unsigned references[NAMES];
    uint64_t seed = 1;
    jdk_open();
    size_t live = symbol_count();
    for (int step = 0; step < 400000; step++) {
        unsigned i = unit_random(&seed) % NAMES;
        char text[48];
        size_t length = (size_t)snprintf(text, sizeof text, "%0*u", (int)(i % 40), i);
        CU_ASSERT_FATAL(symbol_find(text, length) == (references[i] ? symbols[i] : NULL));
        if (references[i] && unit_random(&seed) % 3) {
            symbol_release(symbols[i]);
            live -= --references[i] == 0;
        } else {
            Symbol *symbol = symbol_intern(text, length);
            CU_ASSERT_FATAL(symbol_equals(symbol, text) && (!references[i] || symbol == symbols[i]));
            symbols[i] = symbol;
            live += references[i]++ == 0;
        }
    }
    CU_ASSERT_EQUAL(symbol_count(), live);
}

TEST(text_may_be_empty_or_as_long_as_a_class_file_allows)
{
    static char text[UINT16_MAX + 1];
    jdk_open();
    memset(text, 'x', sizeof text);
    CU_ASSERT_EQUAL(symbol_of("")->length, 0);
    CU_ASSERT_EQUAL(strlen(symbol_intern(text, UINT16_MAX)->text), UINT16_MAX);
    CU_ASSERT_PTR_NULL(symbol_find(text, sizeof text));
}

TEST(a_count_that_is_full_never_wraps)
{
    jdk_open();
    Symbol *symbol = symbol_of("popular");
    symbol->references = UINT32_MAX - 1;
    symbol_retain(symbol_retain(symbol_retain(symbol)));
    symbol_release(symbol);
    CU_ASSERT_PTR_EQUAL(symbol_find("popular", 7), symbol);
}
