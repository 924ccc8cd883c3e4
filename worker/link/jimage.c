#include "worker/link/jimage.h"

#include <string.h>

#define JIMAGE_MAGIC 0xcafedadaU
#define JIMAGE_VERSION 0x00010000U
#define HASH_MULTIPLIER 0x01000193U

typedef struct {
    uint32_t magic;
    uint32_t version;
    uint32_t flags;
    uint32_t resource_count;
    uint32_t table_length;
    uint32_t locations_size;
    uint32_t strings_size;
} Header;

/* The attributes of a location. The four parts of its name are offsets into the strings. */
enum { END, MODULE, PARENT, BASE, EXTENSION, OFFSET, COMPRESSED_SIZE, SIZE, ATTRIBUTE_COUNT };

const char *jimage_open(Jimage *image, const uint8_t *bytes, size_t size)
{
    Header header;
    if (size < sizeof header)
        return "it is cut short";
    memcpy(&header, bytes, sizeof header);
    if (header.magic != JIMAGE_MAGIC)
        return "it is not a module image";
    if (header.version != JIMAGE_VERSION)
        return "its format is not version 1.0";
    size_t table_size = header.table_length * sizeof(uint32_t);
    size_t index_size = sizeof header + 2 * table_size + header.locations_size + header.strings_size;
    if (header.table_length == 0 || index_size > size)
        return "it is cut short";
    const uint8_t *tables = bytes + sizeof header;
    *image = (Jimage){
        .base = bytes,
        .size = size,
        .redirects = (const int32_t *)tables,
        .location_offsets = (const uint32_t *)(tables + table_size),
        .locations = tables + 2 * table_size,
        .strings = (const char *)tables + 2 * table_size + header.locations_size,
        .resources = bytes + index_size,
        .table_length = header.table_length,
    };
    return NULL;
}

static uint32_t slot_of(const Jimage *image, const char *module, const char *name, uint32_t hash)
{
    const char *const parts[] = {"/", module, "/", name, ".class"};
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        for (const char *at = parts[i]; *at; at++)
            hash = (hash * HASH_MULTIPLIER) ^ (uint8_t)*at;
    return (hash & INT32_MAX) % image->table_length;
}

/* Each attribute is a byte of kind and length, then a big-endian value. */
static void read_location(const uint8_t *at, uint64_t attributes[ATTRIBUTE_COUNT])
{
    for (unsigned kind; (kind = *at >> 3) != END && kind < ATTRIBUTE_COUNT;)
        for (unsigned left = (*at++ & 7) + 1; left > 0; left--)
            attributes[kind] = attributes[kind] << 8 | *at++;
}

static bool location_is(const Jimage *image, const uint64_t *attributes, const char *module, const char *name)
{
    const char *parent = image->strings + attributes[PARENT];
    size_t length = strlen(parent);
    if (length > 0 && (strncmp(name, parent, length) != 0 || name[length++] != '/'))
        return false;
    return strcmp(name + length, image->strings + attributes[BASE]) == 0 &&
           strcmp(module, image->strings + attributes[MODULE]) == 0 &&
           strcmp("class", image->strings + attributes[EXTENSION]) == 0;
}

JimageResult jimage_find_class(const Jimage *image, const char *module, const char *name, Span *bytes)
{
    /* The hash is perfect: a redirect is either the slot, complemented, or the seed of a second hash. */
    int32_t redirect = image->redirects[slot_of(image, module, name, HASH_MULTIPLIER)];
    if (redirect == 0)
        return JIMAGE_MISSING;
    uint32_t slot = redirect < 0 ? ~(uint32_t)redirect : slot_of(image, module, name, (uint32_t)redirect);
    uint64_t attributes[ATTRIBUTE_COUNT] = {0};
    read_location(image->locations + image->location_offsets[slot], attributes);
    if (!location_is(image, attributes, module, name))
        return JIMAGE_MISSING;
    if (attributes[COMPRESSED_SIZE] != 0)
        return JIMAGE_COMPRESSED;
    if (attributes[OFFSET] + attributes[SIZE] > image->size - (size_t)(image->resources - image->base))
        return JIMAGE_MISSING;
    *bytes = (Span){image->resources + attributes[OFFSET], (uint32_t)attributes[SIZE]};
    return JIMAGE_FOUND;
}
