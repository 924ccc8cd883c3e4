#include "tests/support/unit.h"
#include "worker/link/jimage.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

/* A private copy of the JDK's image, which a test may damage. It stays mapped. */
static uint8_t *map_image(size_t *size)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/lib/modules", getenv("CORDON_JDK"));
    int descriptor = open(path, O_RDONLY);
    CHECK(descriptor >= 0);
    *size = (size_t)lseek(descriptor, 0, SEEK_END);
    uint8_t *bytes = mmap(NULL, *size, PROT_READ | PROT_WRITE, MAP_PRIVATE, descriptor, 0);
    close(descriptor);
    CHECK(bytes != MAP_FAILED);
    return bytes;
}

static Jimage open_image(void)
{
    size_t size;
    const uint8_t *bytes = map_image(&size);
    Jimage image;
    CHECK(!jimage_open(&image, bytes, size));
    return image;
}

TEST(finds_a_class_only_in_its_module)
{
    Jimage image = open_image();
    Span bytes = {0};
    CU_ASSERT_EQUAL_FATAL(jimage_find_class(&image, "java.sql", "java/sql/Date", &bytes), JIMAGE_FOUND);
    CU_ASSERT(bytes.size > 4 && memcmp(bytes.data, "\xca\xfe\xba\xbe", 4) == 0);
    CU_ASSERT_PTR_NOT_NULL(memmem(bytes.data, bytes.size, "java/sql/Date", 13));
    CU_ASSERT_EQUAL(jimage_find_class(&image, "java.sql", "module-info", &bytes), JIMAGE_FOUND);
    CU_ASSERT_EQUAL(jimage_find_class(&image, "java.base", "java/sql/Date", &bytes), JIMAGE_MISSING);
}

/* The hash is perfect only for the names that are there; any other lands on some resource too. */
TEST(finds_no_made_up_name)
{
    Jimage image = open_image();
    for (unsigned i = 0; i < 100000; i++) {
        char name[64];
        Span bytes;
        snprintf(name, sizeof name, "java/lang/Object%u", i);
        CU_ASSERT_EQUAL_FATAL(jimage_find_class(&image, "java.base", name, &bytes), JIMAGE_MISSING);
    }
}

TEST(reports_compressed_classes)
{
    enum { COMPRESSED_SIZE = 6, SIZE = 7 };
    Jimage image = open_image();
    for (uint32_t slot = 0; slot < image.table_length; slot++)
        for (uint8_t *at = (uint8_t *)image.locations + image.location_offsets[slot]; *at >> 3; at += (*at & 7) + 2)
            if (*at >> 3 == SIZE)
                *at = COMPRESSED_SIZE << 3 | (*at & 7);
    Span bytes;
    CU_ASSERT_EQUAL(jimage_find_class(&image, "java.base", "java/lang/Object", &bytes), JIMAGE_COMPRESSED);
}

TEST(refuses_other_files)
{
    size_t size;
    uint8_t *bytes = map_image(&size);
    Jimage image;
    for (size_t cut = 0; cut < 4096; cut++)
        CU_ASSERT_STRING_EQUAL_FATAL(jimage_open(&image, bytes, cut), "it is cut short");
    bytes[6]++;
    CU_ASSERT_STRING_EQUAL(jimage_open(&image, bytes, size), "its format is not version 1.0");
    bytes[0]++;
    CU_ASSERT_STRING_EQUAL(jimage_open(&image, bytes, size), "it is not a module image");
}
