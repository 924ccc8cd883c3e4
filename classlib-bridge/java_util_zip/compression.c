/* Inflater and Deflater. zlib works straight on the Java arrays, which cannot move while it runs, and keeps its state
 * in the native arena. That points into the C program, which is at the same address in every worker that an image fits.
 * The classes hold a lock around each call, and never use a stream after ending it. */
#include "classlib-bridge/io/bytes.h"
#include "classlib-bridge/io/state.h"

#include <zlib.h>

typedef struct {
    z_stream zlib;
    bool inflates;
    bool has_window_room;
} ZipStream;

/* What zlib asks for, from zconf.h, rounded up. An inflater takes its window only when it first needs one. */
enum { INFLATER_SIZE = 8 * KIB, WINDOW_SIZE = 36 * KIB, DEFLATER_SIZE = 288 * KIB };
enum { MEMORY_LEVEL = 8, BLOCK_HEADER_SIZE = 16 };

static void *block_allocate(void *unused, uInt count, uInt size)
{
    size_t total = (size_t)count * size + BLOCK_HEADER_SIZE;
    size_t *block = memory_try_allocate(ARENA_NATIVE, total);
    if (!block)
        return NULL;
    *block = total;
    return (uint8_t *)block + BLOCK_HEADER_SIZE;
}

static void block_free(void *unused, void *address)
{
    size_t *block = (size_t *)((uint8_t *)address - BLOCK_HEADER_SIZE);
    memory_free(ARENA_NATIVE, block, *block);
}

static bool make_window_room(Thread *thread, ZipStream *stream)
{
    if (stream->inflates && !stream->has_window_room)
        stream->has_window_room = heap_make_room_blocking(thread, ARENA_NATIVE, WINDOW_SIZE);
    return !thread->exception;
}

static Value throw_zlib_error(Thread *thread, const char *message, int status, const char *class_name)
{
    if (status == Z_MEM_ERROR)
        throw_out_of_memory(thread, "no memory for a zlib stream");
    else if (message)
        throw_new(thread, class_name, "%s", message);
    else
        throw_new(thread, class_name, NULL);
    return NO_VALUE;
}

static ZipStream *stream_new(Thread *thread, bool inflates)
{
    if (!heap_make_room_blocking(thread, ARENA_NATIVE, inflates ? INFLATER_SIZE : DEFLATER_SIZE))
        return NULL;
    ZipStream *stream = memory_allocate(ARENA_NATIVE, sizeof *stream);
    *stream = (ZipStream){.zlib = {.zalloc = block_allocate, .zfree = block_free}, .inflates = inflates};
    return stream;
}

/* Hands `stream` to Java, if its initialization gave a good `status`. */
static Value stream_publish(Thread *thread, ZipStream *stream, int status)
{
    if (status != Z_OK) {
        memory_free(ARENA_NATIVE, stream, sizeof *stream);
        return throw_zlib_error(thread, NULL, status, "java/lang/IllegalArgumentException");
    }
    io_state->zip_streams++;
    return long_value((int64_t)stream);
}

NATIVE(inflater_new)
{
    ZipStream *stream = stream_new(thread, true);
    int window_bits = arguments[0].i ? -MAX_WBITS : MAX_WBITS;
    return stream ? stream_publish(thread, stream, inflateInit2(&stream->zlib, window_bits)) : NO_VALUE;
}

NATIVE(deflater_new)
{
    ZipStream *stream = stream_new(thread, false);
    if (!stream)
        return NO_VALUE;
    int window_bits = arguments[2].i ? -MAX_WBITS : MAX_WBITS;
    int status = deflateInit2(&stream->zlib, arguments[0].i, Z_DEFLATED, window_bits, MEMORY_LEVEL, arguments[1].i);
    return stream_publish(thread, stream, status);
}

NATIVE(stream_end)
{
    ZipStream *stream = (ZipStream *)arguments[0].j;
    (stream->inflates ? inflateEnd : deflateEnd)(&stream->zlib);
    io_state->zip_streams--;
    memory_free(ARENA_NATIVE, stream, sizeof *stream);
    return NO_VALUE;
}

NATIVE(stream_reset)
{
    ZipStream *stream = (ZipStream *)arguments[0].j;
    int status = (stream->inflates ? inflateReset : deflateReset)(&stream->zlib);
    return status == Z_OK ? NO_VALUE : throw_zlib_error(thread, NULL, status, "java/lang/InternalError");
}

NATIVE(stream_adler)
{
    return int_value((int32_t)((ZipStream *)arguments[0].j)->zlib.adler);
}

static Value set_dictionary(Thread *thread, ZipStream *stream, Bytes dictionary)
{
    if (!make_window_room(thread, stream))
        return NO_VALUE;
    int status = (stream->inflates ? inflateSetDictionary : deflateSetDictionary)(
        &stream->zlib, bytes_address(dictionary), (uInt)dictionary.size);
    const char *message = stream->inflates ? stream->zlib.msg : "unknown error in checkSetDictionaryResult";
    return status == Z_OK ? NO_VALUE : throw_zlib_error(thread, message, status, "java/lang/IllegalArgumentException");
}

NATIVE(stream_set_dictionary_array)
{
    Bytes dictionary;
    if (!bytes_from_array(thread, arguments + 1, &dictionary))
        return NO_VALUE;
    return set_dictionary(thread, (ZipStream *)arguments[0].j, dictionary);
}

NATIVE(stream_set_dictionary_buffer)
{
    return set_dictionary(thread, (ZipStream *)arguments[0].j, bytes_from_address(arguments + 1));
}

/* One step's result, as both classes unpack it. `again` asks an Inflater for a dictionary, and a Deflater to repeat its
 * change of parameters. */
static Value step_result(uint64_t consumed, uint64_t produced, bool finished, bool again)
{
    return (Value){.bits = consumed | produced << 31 | (uint64_t)finished << 62 | (uint64_t)again << 63};
}

static Value inflate_step(Thread *thread, const Ref *inflater, z_stream *zlib, uInt input_size, uInt output_size)
{
    carrier_begin_leaf_work();
    int status = inflate(zlib, Z_SYNC_FLUSH);
    carrier_end_leaf_work();
    uInt consumed = input_size - zlib->avail_in;
    uInt produced = output_size - zlib->avail_out;
    if (status >= 0 || status == Z_BUF_ERROR)
        return step_result(consumed, produced, status == Z_STREAM_END, status == Z_NEED_DICT);
    if (status != Z_DATA_ERROR)
        return throw_zlib_error(thread, zlib->msg, status, "java/lang/InternalError");
    OBJECT_FIELD(uint32_t, *inflater, FIELD_OFFSET("java/util/zip/Inflater", "inputConsumed")) = consumed;
    OBJECT_FIELD(uint32_t, *inflater, FIELD_OFFSET("java/util/zip/Inflater", "outputConsumed")) = produced;
    return throw_zlib_error(thread, zlib->msg, status, "java/util/zip/DataFormatException");
}

/* Bit 0 of `parameters` asks for a change; the strategy and the level follow it. */
static Value deflate_step(Thread *thread, z_stream *zlib, uInt input_size, uInt output_size, int flush, int parameters)
{
    bool changing = parameters & 1;
    carrier_begin_leaf_work();
    int status = changing ? deflateParams(zlib, parameters >> 3, (parameters >> 1) & 3) : deflate(zlib, flush);
    carrier_end_leaf_work();
    if (status < 0 && status != Z_BUF_ERROR)
        return throw_zlib_error(thread, zlib->msg, status, "java/lang/InternalError");
    return step_result(input_size - zlib->avail_in, output_size - zlib->avail_out, status == Z_STREAM_END,
                       changing && status == Z_BUF_ERROR);
}

/* Reads an array or a buffer from the arguments at `*next`, and steps over them. */
static bool take_bytes(Thread *thread, const Value **next, bool is_array, Bytes *bytes)
{
    const Value *first = *next;
    *next += is_array ? 3 : 2;
    if (is_array)
        return bytes_from_array(thread, first, bytes);
    *bytes = bytes_from_address(first);
    return true;
}

/* The arguments are the receiver, the stream, the input, the output, and for a Deflater two more. */
static Value step(Thread *thread, const Value *arguments, bool input_is_array, bool output_is_array)
{
    ZipStream *stream = (ZipStream *)arguments[1].j;
    const Value *next = arguments + 2;
    Bytes input;
    Bytes output;
    if (!take_bytes(thread, &next, input_is_array, &input) || !take_bytes(thread, &next, output_is_array, &output) ||
        !make_window_room(thread, stream))
        return NO_VALUE;
    z_stream *zlib = &stream->zlib;
    zlib->next_in = bytes_address(input);
    zlib->avail_in = (uInt)input.size;
    zlib->next_out = bytes_address(output);
    zlib->avail_out = (uInt)output.size;
    if (stream->inflates)
        return inflate_step(thread, &arguments[0].ref, zlib, zlib->avail_in, zlib->avail_out);
    return deflate_step(thread, zlib, zlib->avail_in, zlib->avail_out, next[0].i, next[1].i);
}

NATIVE(step_array_to_array)
{
    return step(thread, arguments, true, true);
}

NATIVE(step_array_to_buffer)
{
    return step(thread, arguments, true, false);
}

NATIVE(step_buffer_to_array)
{
    return step(thread, arguments, false, true);
}

NATIVE(step_buffer_to_buffer)
{
    return step(thread, arguments, false, false);
}

#define STREAM_ROWS                                                                                        \
    CONCURRENT_ROW("setDictionary", "(J[BII)V", CAPABILITY_COMPUTE, stream_set_dictionary_array),          \
        CONCURRENT_ROW("setDictionaryBuffer", "(JJI)V", CAPABILITY_COMPUTE, stream_set_dictionary_buffer), \
        CONCURRENT_ROW("getAdler", "(J)I", CAPABILITY_COMPUTE, stream_adler),                              \
        CONCURRENT_ROW("reset", "(J)V", CAPABILITY_COMPUTE, stream_reset),                                 \
        CONCURRENT_ROW("end", "(J)V", CAPABILITY_COMPUTE, stream_end)

NATIVE_CLASS("java/util/zip/Inflater", NOTHING_TO_DO("initIDs", "()V"), STREAM_ROWS,
             CONCURRENT_ROW("init", "(Z)J", CAPABILITY_COMPUTE, inflater_new),
             CONCURRENT_ROW("inflateBytesBytes", "(J[BII[BII)J", CAPABILITY_COMPUTE, step_array_to_array),
             CONCURRENT_ROW("inflateBytesBuffer", "(J[BIIJI)J", CAPABILITY_COMPUTE, step_array_to_buffer),
             CONCURRENT_ROW("inflateBufferBytes", "(JJI[BII)J", CAPABILITY_COMPUTE, step_buffer_to_array),
             CONCURRENT_ROW("inflateBufferBuffer", "(JJIJI)J", CAPABILITY_COMPUTE, step_buffer_to_buffer));

NATIVE_CLASS("java/util/zip/Deflater", STREAM_ROWS, CONCURRENT_ROW("init", "(IIZ)J", CAPABILITY_COMPUTE, deflater_new),
             CONCURRENT_ROW("deflateBytesBytes", "(J[BII[BIIII)J", CAPABILITY_COMPUTE, step_array_to_array),
             CONCURRENT_ROW("deflateBytesBuffer", "(J[BIIJIII)J", CAPABILITY_COMPUTE, step_array_to_buffer),
             CONCURRENT_ROW("deflateBufferBytes", "(JJI[BIIII)J", CAPABILITY_COMPUTE, step_buffer_to_array),
             CONCURRENT_ROW("deflateBufferBuffer", "(JJIJIII)J", CAPABILITY_COMPUTE, step_buffer_to_buffer));
