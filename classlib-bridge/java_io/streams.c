/* FileDescriptor and the three classes of java.io that read and write through one. */
#include "classlib-bridge/io/paths.h"

#include <fcntl.h>
#include <unistd.h>

#define INPUT_DESCRIPTOR FIELD_OFFSET("java/io/FileInputStream", "fd")
#define OUTPUT_DESCRIPTOR FIELD_OFFSET("java/io/FileOutputStream", "fd")
#define RANDOM_DESCRIPTOR FIELD_OFFSET("java/io/RandomAccessFile", "fd")

/* In these helpers arguments[0] is the stream, and `field` is where it keeps its FileDescriptor. */

/* Throws and returns -1 if the stream is closed. */
static int32_t stream_number(Thread *thread, const Value *arguments, uint32_t field)
{
    int32_t number = guest_file_number(object_load(arguments[0].ref, field));
    if (number < 0)
        throw_new(thread, IO_EXCEPTION, "Stream Closed");
    return number;
}

static Value throw_file_not_found(Thread *thread, const Value *arguments, int error)
{
    Ref reason = string_of(thread, error_text(error));
    if (!reason)
        return NO_VALUE;
    Value parameters[] = {NO_VALUE, arguments[1], ref_value(reason)};
    Ref exception =
        java_construct(thread, "java/io/FileNotFoundException", "(Ljava/lang/String;Ljava/lang/String;)V", parameters);
    if (!thread->exception)
        thread->exception = exception;
    return NO_VALUE;
}

static Value stream_open(Thread *thread, const Value *arguments, uint32_t field, int flags)
{
    if (!require_non_null(thread, arguments[1].ref))
        return NO_VALUE;
    Path path;
    int32_t number = path_from_string(arguments[1].ref, &path);
    if (number == 0)
        number = guest_file_open(thread, path.text, flags, 0666);
    if (number >= 0 && guest_file_find(number)->kind == KIND_DIRECTORY) {
        guest_file_close(number);
        number = -EISDIR;
    }
    if (number < 0)
        return throw_file_not_found(thread, arguments, number);
    Ref object = object_load(arguments[0].ref, field);
    guest_file_set_number(object, number);
    OBJECT_FIELD(uint8_t, object, FIELD_OFFSET("java/io/FileDescriptor", "append")) = (flags & O_APPEND) != 0;
    return NO_VALUE;
}

/* Returns a count, or -1 at the end or with an exception pending. */
static int32_t stream_read(Thread *thread, const Value *arguments, uint32_t field, Bytes into)
{
    for (;;) {
        int32_t number = stream_number(thread, arguments, field);
        if (number < 0)
            return -1;
        int64_t count = guest_file_read(thread, number, into, AT_POSITION);
        if (count >= 0)
            return count ? (int32_t)count : -1;
        if (count != -EINTR) {
            throw_error(thread, IO_EXCEPTION, count);
            return -1;
        }
    }
}

static Value stream_read_byte(Thread *thread, const Value *arguments, uint32_t field)
{
    uint8_t byte = 0;
    return int_value(stream_read(thread, arguments, field, bytes_at(&byte, 1)) < 0 ? -1 : byte);
}

static Value stream_read_array(Thread *thread, const Value *arguments, uint32_t field)
{
    Bytes into;
    if (!bytes_from_array(thread, arguments + 1, &into) || into.size == 0)
        return NO_VALUE;
    return int_value(stream_read(thread, arguments, field, into));
}

static Value stream_write(Thread *thread, const Value *arguments, uint32_t field, Bytes from)
{
    while (from.size > 0) {
        int32_t number = stream_number(thread, arguments, field);
        if (number < 0)
            break;
        int64_t count = guest_file_write(thread, number, from, AT_POSITION);
        if (count >= 0)
            from = bytes_after(from, (size_t)count);
        else if (count != -EINTR)
            return throw_error(thread, IO_EXCEPTION, count);
    }
    return NO_VALUE;
}

static Value stream_write_byte(Thread *thread, const Value *arguments, uint32_t field)
{
    uint8_t byte = (uint8_t)arguments[1].i;
    return stream_write(thread, arguments, field, bytes_at(&byte, 1));
}

static Value stream_write_array(Thread *thread, const Value *arguments, uint32_t field)
{
    Bytes from;
    return bytes_from_array(thread, arguments + 1, &from) ? stream_write(thread, arguments, field, from) : NO_VALUE;
}

static Value stream_length(Thread *thread, const Value *arguments, uint32_t field)
{
    int32_t number = stream_number(thread, arguments, field);
    return number < 0 ? NO_VALUE : long_or_io_exception(thread, guest_file_size(number));
}

static Value stream_seek(Thread *thread, const Value *arguments, uint32_t field, int64_t offset, int whence)
{
    int32_t number = stream_number(thread, arguments, field);
    return number < 0 ? NO_VALUE : long_or_io_exception(thread, guest_file_seek(number, offset, whence));
}

NATIVE(file_descriptor_sync)
{
    if (guest_file_sync(guest_file_number(arguments[0].ref), true) < 0)
        throw_new(thread, "java/io/SyncFailedException", "sync failed");
    return NO_VALUE;
}

/* Handles are a Windows matter. */
NATIVE(file_descriptor_handle)
{
    return long_value(-1);
}

NATIVE(file_descriptor_appends)
{
    const GuestFile *file = guest_file_find(arguments[0].i);
    return boolean_value(file && (file->flags & O_APPEND));
}

static Value close_number(Thread *thread, int32_t number)
{
    return number < 0 ? NO_VALUE : int_or_io_exception(thread, guest_file_close(number));
}

NATIVE(file_descriptor_close)
{
    int32_t number = guest_file_number(arguments[0].ref);
    guest_file_set_number(arguments[0].ref, -1);
    return close_number(thread, number);
}

NATIVE_CLASS("java/io/FileDescriptor", NOTHING_TO_DO("initIDs", "()V"),
             CONCURRENT_ROW("getHandle", "(I)J", CAPABILITY_COMPUTE, file_descriptor_handle),
             CONCURRENT_ROW("getAppend", "(I)Z", CAPABILITY_COMPUTE, file_descriptor_appends),
             CONCURRENT_ROW("sync0", "()V", CAPABILITY_STDIO, file_descriptor_sync),
             CONCURRENT_ROW("close0", "()V", CAPABILITY_STDIO, file_descriptor_close));

NATIVE(file_cleanable_close)
{
    return close_number(thread, arguments[0].i);
}

NATIVE_CLASS("java/io/FileCleanable", CONCURRENT_ROW("cleanupClose0", "(IJ)V", CAPABILITY_STDIO, file_cleanable_close));

static Value refuse_open(Thread *thread, Value *arguments)
{
    return throw_file_not_found(thread, arguments, HOST_DENIED);
}

NATIVE(input_open)
{
    return stream_open(thread, arguments, INPUT_DESCRIPTOR, O_RDONLY);
}

NATIVE(input_read_byte)
{
    return stream_read_byte(thread, arguments, INPUT_DESCRIPTOR);
}

NATIVE(input_read_array)
{
    return stream_read_array(thread, arguments, INPUT_DESCRIPTOR);
}

NATIVE(input_length)
{
    return stream_length(thread, arguments, INPUT_DESCRIPTOR);
}

NATIVE(input_position)
{
    return stream_seek(thread, arguments, INPUT_DESCRIPTOR, 0, SEEK_CUR);
}

NATIVE(input_skip)
{
    stream_seek(thread, arguments, INPUT_DESCRIPTOR, arguments[1].j, SEEK_CUR);
    return arguments[1];
}

NATIVE(input_available)
{
    int32_t number = stream_number(thread, arguments, INPUT_DESCRIPTOR);
    return number < 0 ? NO_VALUE : int_or_io_exception(thread, guest_file_available(number));
}

NATIVE(input_is_regular_file)
{
    const GuestFile *file = guest_file_find(guest_file_number(arguments[1].ref));
    return boolean_value(file && file->kind == KIND_REGULAR);
}

NATIVE_CLASS("java/io/FileInputStream", NOTHING_TO_DO("initIDs", "()V"),
             ROW_REFUSED_BY("open0", "(Ljava/lang/String;)V", CAPABILITY_FILE_READ, input_open, refuse_open),
             CONCURRENT_ROW("read0", "()I", CAPABILITY_STDIO, input_read_byte),
             CONCURRENT_ROW("readBytes", "([BII)I", CAPABILITY_STDIO, input_read_array),
             CONCURRENT_ROW("length0", "()J", CAPABILITY_STDIO, input_length),
             CONCURRENT_ROW("position0", "()J", CAPABILITY_STDIO, input_position),
             CONCURRENT_ROW("skip0", "(J)J", CAPABILITY_STDIO, input_skip),
             CONCURRENT_ROW("available0", "()I", CAPABILITY_STDIO, input_available),
             CONCURRENT_ROW("isRegularFile0", "(Ljava/io/FileDescriptor;)Z", CAPABILITY_STDIO, input_is_regular_file));

NATIVE(output_open)
{
    int flags = O_WRONLY | O_CREAT | (arguments[2].i ? O_APPEND : O_TRUNC);
    return stream_open(thread, arguments, OUTPUT_DESCRIPTOR, flags);
}

NATIVE(output_write_byte)
{
    return stream_write_byte(thread, arguments, OUTPUT_DESCRIPTOR);
}

NATIVE(output_write_array)
{
    return stream_write_array(thread, arguments, OUTPUT_DESCRIPTOR);
}

NATIVE_CLASS("java/io/FileOutputStream", NOTHING_TO_DO("initIDs", "()V"),
             ROW_REFUSED_BY("open0", "(Ljava/lang/String;Z)V", CAPABILITY_FILE_WRITE, output_open, refuse_open),
             CONCURRENT_ROW("write", "(IZ)V", CAPABILITY_STDIO, output_write_byte),
             CONCURRENT_ROW("writeBytes", "([BIIZ)V", CAPABILITY_STDIO, output_write_array));

/* The bits of RandomAccessFile's mode. */
enum { MODE_READ_WRITE = 2, MODE_SYNC = 4, MODE_DATA_SYNC = 8 };

NATIVE(random_open)
{
    int32_t mode = arguments[2].i;
    int flags = mode & MODE_READ_WRITE ? O_RDWR | O_CREAT : O_RDONLY;
    flags |= (mode & MODE_SYNC ? O_SYNC : 0) | (mode & MODE_DATA_SYNC ? O_DSYNC : 0);
    return stream_open(thread, arguments, RANDOM_DESCRIPTOR, flags);
}

NATIVE(random_read_byte)
{
    return stream_read_byte(thread, arguments, RANDOM_DESCRIPTOR);
}

NATIVE(random_read_array)
{
    return stream_read_array(thread, arguments, RANDOM_DESCRIPTOR);
}

NATIVE(random_write_byte)
{
    return stream_write_byte(thread, arguments, RANDOM_DESCRIPTOR);
}

NATIVE(random_write_array)
{
    return stream_write_array(thread, arguments, RANDOM_DESCRIPTOR);
}

NATIVE(random_position)
{
    return stream_seek(thread, arguments, RANDOM_DESCRIPTOR, 0, SEEK_CUR);
}

NATIVE(random_seek)
{
    return stream_seek(thread, arguments, RANDOM_DESCRIPTOR, arguments[1].j, SEEK_SET);
}

NATIVE(random_length)
{
    return stream_length(thread, arguments, RANDOM_DESCRIPTOR);
}

NATIVE(random_set_length)
{
    int32_t number = stream_number(thread, arguments, RANDOM_DESCRIPTOR);
    if (number < 0)
        return NO_VALUE;
    int64_t length = arguments[1].j;
    int64_t result = guest_file_truncate(thread, number, length);
    if (result == 0 && guest_file_seek(number, 0, SEEK_CUR) > length)
        result = guest_file_seek(number, length, SEEK_SET);
    return long_or_io_exception(thread, result);
}

NATIVE_CLASS("java/io/RandomAccessFile", NOTHING_TO_DO("initIDs", "()V"),
             ROW_REFUSED_BY("open0", "(Ljava/lang/String;I)V", CAPABILITY_FILE_READ, random_open, refuse_open),
             CONCURRENT_ROW("read0", "()I", CAPABILITY_STDIO, random_read_byte),
             CONCURRENT_ROW("readBytes0", "([BII)I", CAPABILITY_STDIO, random_read_array),
             CONCURRENT_ROW("write0", "(I)V", CAPABILITY_STDIO, random_write_byte),
             CONCURRENT_ROW("writeBytes0", "([BII)V", CAPABILITY_STDIO, random_write_array),
             CONCURRENT_ROW("getFilePointer", "()J", CAPABILITY_STDIO, random_position),
             CONCURRENT_ROW("seek0", "(J)V", CAPABILITY_STDIO, random_seek),
             CONCURRENT_ROW("length0", "()J", CAPABILITY_STDIO, random_length),
             CONCURRENT_ROW("setLength0", "(J)V", CAPABILITY_STDIO, random_set_length));

/* A guest's streams are never a terminal. JDK 25.0.2 asks with the first method, 25.0.3 with the second. */
NATIVE_CLASS("java/io/Console", NOTHING_TO_DO("istty", "()Z"), NOTHING_TO_DO("ttyStatus", "()I"));
