/* CRC32 and Adler32. */
#include "classlib-bridge/io/bytes.h"

#include <zlib.h>

typedef uLong (*Checksum)(uLong value, const Bytef *bytes, uInt size);

/* In each method arguments[0] is the value so far. */
static Value update(Checksum checksum, const Value *arguments, Bytes bytes)
{
    /* zlib takes a null address, which an empty mapped buffer has, as a request for the initial value. */
    if (bytes.size == 0)
        return arguments[0];
    return int_value((int32_t)checksum((uint32_t)arguments[0].i, bytes_address(bytes), (uInt)bytes.size));
}

static Value update_byte(Checksum checksum, const Value *arguments)
{
    uint8_t byte = (uint8_t)arguments[1].i;
    return update(checksum, arguments, bytes_at(&byte, 1));
}

static Value update_array(Thread *thread, Checksum checksum, const Value *arguments)
{
    Bytes bytes;
    return bytes_from_array(thread, arguments + 1, &bytes) ? update(checksum, arguments, bytes) : NO_VALUE;
}

static Value update_buffer(Checksum checksum, const Value *arguments)
{
    Value range[] = {long_value(arguments[1].j + arguments[2].i), arguments[3]};
    return update(checksum, arguments, bytes_from_address(range));
}

NATIVE(crc_update_byte)
{
    return update_byte(crc32, arguments);
}

NATIVE(crc_update_array)
{
    return update_array(thread, crc32, arguments);
}

NATIVE(crc_update_buffer)
{
    return update_buffer(crc32, arguments);
}

NATIVE_CLASS("java/util/zip/CRC32", CONCURRENT_ROW("update", "(II)I", CAPABILITY_COMPUTE, crc_update_byte),
             CONCURRENT_ROW("updateBytes0", "(I[BII)I", CAPABILITY_COMPUTE, crc_update_array),
             CONCURRENT_ROW("updateByteBuffer0", "(IJII)I", CAPABILITY_COMPUTE, crc_update_buffer));

NATIVE(adler_update_byte)
{
    return update_byte(adler32, arguments);
}

NATIVE(adler_update_array)
{
    return update_array(thread, adler32, arguments);
}

NATIVE(adler_update_buffer)
{
    return update_buffer(adler32, arguments);
}

NATIVE_CLASS("java/util/zip/Adler32", CONCURRENT_ROW("update", "(II)I", CAPABILITY_COMPUTE, adler_update_byte),
             CONCURRENT_ROW("updateBytes", "(I[BII)I", CAPABILITY_COMPUTE, adler_update_array),
             CONCURRENT_ROW("updateByteBuffer", "(IJII)I", CAPABILITY_COMPUTE, adler_update_buffer));
