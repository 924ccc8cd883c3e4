/* The heap as "JAVA PROFILE 1.0.2". An object's id is its Ref, a class's that of its mirror, and a class's serial
 * number its ClassId. Texts are numbered as they are written. */
#include "worker/diagnose/diagnose.h"
#include "worker/gc/trace.h"
#include "worker/host/host.h"
#include "worker/link/reflect.h"
#include "worker/runtime/backtrace.h"
#include "worker/runtime/stack.h"

#include <time.h>

enum {
    RECORD_TEXT = 0x01,
    RECORD_LOAD_CLASS = 0x02,
    RECORD_FRAME = 0x04,
    RECORD_TRACE = 0x05,
    RECORD_SEGMENT = 0x1c,
    RECORD_END = 0x2c,
};

/* The entries of a segment. */
enum {
    ROOT_GLOBAL = 0x01,
    ROOT_FRAME = 0x03,
    ROOT_STICKY_CLASS = 0x05,
    ROOT_THREAD = 0x08,
    ENTRY_CLASS = 0x20,
    ENTRY_INSTANCE = 0x21,
    ENTRY_REFERENCE_ARRAY = 0x22,
    ENTRY_PRIMITIVE_ARRAY = 0x23,
};

/* The format numbers the primitive types as BasicType does. */
enum { HPROF_REFERENCE = 2, HPROF_NATIVE_LINE = -3, EMPTY_TRACE = 1, RECORD_HEADER_SIZE = 9, WORD = 4 };

/* A segment's length is 32 bits, so a longer array is cut, as HotSpot cuts it. */
#define MOST_ARRAY_BYTES (UINT32_MAX - 64)

typedef struct {
    uint8_t bytes[32 * KIB];
    size_t size;
    bool is_segment; /* `bytes` is one segment, whose length is still to be filled in. */
    uint32_t last_text;
    uint32_t last_frame;
    uint32_t thread_serial;
} Writer;

static Writer writer;

static void flush(void)
{
    if (writer.is_segment) {
        uint32_t length = htobe32((uint32_t)(writer.size - RECORD_HEADER_SIZE));
        memcpy(writer.bytes + RECORD_HEADER_SIZE - WORD, &length, WORD);
    }
    if (writer.size > 0)
        host_send_heap_dump(writer.bytes, writer.size);
    writer.size = 0;
    writer.is_segment = false;
}

static void put_byte(uint8_t byte)
{
    if (writer.size == sizeof writer.bytes)
        flush();
    writer.bytes[writer.size++] = byte;
}

static void put_value(const void *little_endian, size_t size)
{
    while (size > 0)
        put_byte(((const uint8_t *)little_endian)[--size]);
}

static void put_words(const uint32_t *words, size_t count)
{
    for (size_t i = 0; i < count; i++)
        put_value(&words[i], WORD);
}

#define PUT_WORDS(...) put_words((uint32_t[]){__VA_ARGS__}, sizeof((uint32_t[]){__VA_ARGS__}) / WORD)

static void put_count(uint16_t count)
{
    put_value(&count, sizeof count);
}

static void begin_record(uint8_t tag, size_t size)
{
    put_byte(tag);
    PUT_WORDS(0, (uint32_t)size);
}

/* Small entries share a segment that fills the buffer; a large one has its own. `size` is without the tag. */
static void begin_entry(uint8_t tag, size_t size)
{
    if (!writer.is_segment || 1 + size > sizeof writer.bytes - writer.size) {
        flush();
        begin_record(RECORD_SEGMENT, 1 + size);
        writer.is_segment = 1 + size <= sizeof writer.bytes - writer.size;
    }
    put_byte(tag);
}

static uint32_t write_text(const char *text)
{
    begin_record(RECORD_TEXT, WORD + strlen(text));
    uint32_t id = ++writer.last_text;
    PUT_WORDS(id);
    while (*text)
        put_byte((uint8_t)*text++);
    return id;
}

static Ref class_id(const Class *class)
{
    return class && class->mirror ? *class->mirror : 0;
}

static void visit_classes(void (*visit)(const Class *class))
{
    for (const ClassGroup *group = class_groups(); group; group = group->next) {
        for (const Class *class = group->classes; class; class = class->next_in_group) {
            if (class_id(class) && !class_is_primitive(class))
                visit(class);
        }
    }
}

static bool is_among(const Field *field, uint16_t static_flag)
{
    return !field->injected && (field->access & ACC_STATIC) == static_flag;
}

static size_t size_of(BasicType type)
{
    return (size_t)1 << type_size_shift(type);
}

typedef struct {
    uint16_t count;
    size_t bytes;
} FieldTotal;

static FieldTotal total_fields(const Class *class, uint16_t static_flag)
{
    FieldTotal total = {0};
    for (size_t i = 0; i < class->field_count; i++) {
        if (is_among(&class->fields[i], static_flag))
            total = (FieldTotal){total.count + 1, total.bytes + size_of(class->fields[i].type)};
    }
    return total;
}

static size_t instance_bytes(const Class *class)
{
    size_t bytes = 0;
    for (; class; class = class->super)
        bytes += total_fields(class, 0).bytes;
    return bytes;
}

/* write_class finds these texts again by counting. */
static void write_class_names(const Class *class)
{
    uint32_t name = write_text(class->name->text);
    for (size_t i = 0; i < class->field_count; i++)
        write_text(class->fields[i].injected ? "" : class->fields[i].info->name->text);
    begin_record(RECORD_LOAD_CLASS, 4 * (size_t)WORD);
    PUT_WORDS(metadata_id(class), class_id(class), EMPTY_TRACE, name);
}

static void put_fields(const Class *class, uint16_t static_flag, uint32_t first_name)
{
    put_count(total_fields(class, static_flag).count);
    for (uint32_t i = 0; i < class->field_count; i++) {
        const Field *field = &class->fields[i];
        if (!is_among(field, static_flag))
            continue;
        PUT_WORDS(first_name + i);
        put_byte(field->type == TYPE_REFERENCE ? HPROF_REFERENCE : field->type);
        if (static_flag)
            put_value(object_address(class_id(class)) + field->offset, size_of(field->type));
    }
}

static void write_class(const Class *class)
{
    enum { FIXED_SIZE = 9 * WORD + 3 * 2, FIELD_SIZE = WORD + 1 };
    FieldTotal statics = total_fields(class, ACC_STATIC);
    size_t field_count = (size_t)statics.count + total_fields(class, 0).count;
    begin_entry(ENTRY_CLASS, FIXED_SIZE + field_count * FIELD_SIZE + statics.bytes);
    PUT_WORDS(class_id(class), EMPTY_TRACE, class_id(class->super), class_loader_object(class), 0, 0, 0, 0,
              (uint32_t)instance_bytes(class));
    put_count(0);
    put_fields(class, ACC_STATIC, writer.last_text + 2);
    put_fields(class, 0, writer.last_text + 2);
    writer.last_text += 1U + class->field_count;
    if (class->group->permanent) {
        begin_entry(ROOT_STICKY_CLASS, WORD);
        PUT_WORDS(class_id(class));
    }
}

static void write_array(Ref array, const Class *class)
{
    bool is_primitive = class->shape == SHAPE_PRIMITIVE_ARRAY;
    BasicType type = is_primitive ? class->element_type : TYPE_REFERENCE;
    size_t size = size_of(type);
    size_t length = MIN((size_t)array_length(array), MOST_ARRAY_BYTES / size);
    begin_entry(is_primitive ? ENTRY_PRIMITIVE_ARRAY : ENTRY_REFERENCE_ARRAY,
                (is_primitive ? 3 * WORD + 1 : 4 * WORD) + length * size);
    PUT_WORDS(array, EMPTY_TRACE, (uint32_t)length);
    if (is_primitive)
        put_byte(type);
    else
        PUT_WORDS(class_id(class));
    for (size_t i = 0; i < length; i++)
        put_value(object_address(array) + array_data_offset(type) + i * size, size);
}

static void write_object(Ref object, void *context)
{
    const Class *class = object_class(object);
    if (class_is_array(class)) {
        write_array(object, class);
        return;
    }
    const Class *mirrored = class->shape == SHAPE_MIRROR ? trace_mirrored_class(object) : NULL;
    if (mirrored && !class_is_primitive(mirrored))
        return;
    size_t bytes = instance_bytes(class);
    begin_entry(ENTRY_INSTANCE, 4 * (size_t)WORD + bytes);
    PUT_WORDS(object, EMPTY_TRACE, class_id(class), (uint32_t)bytes);
    for (; class; class = class->super) {
        for (size_t i = 0; i < class->field_count; i++) {
            if (is_among(&class->fields[i], 0))
                put_value(object_address(object) + class->fields[i].offset, size_of(class->fields[i].type));
        }
    }
}

/* A thread's trace has the serial number after the thread's own. */
static void write_trace(Thread *thread)
{
    uint32_t first = writer.last_frame + 1;
    StackWalk walk;
    for (stack_walk_begin(&walk, thread);
         writer.last_frame + 1 - first < BACKTRACE_MAX_DEPTH && stack_walk_next(&walk);) {
        const Symbol *file = class_source_file(walk.method->owner);
        uint32_t name = write_text(method_name(walk.method));
        uint32_t descriptor = write_text(method_descriptor(walk.method));
        uint32_t source = write_text(file ? file->text : "Unknown Source");
        int line = trace_frame_line((TraceFrame){.method = metadata_id(walk.method), .bci = walk.bci});
        uint32_t frame = ++writer.last_frame;
        begin_record(RECORD_FRAME, 6 * (size_t)WORD);
        PUT_WORDS(frame, name, descriptor, source, metadata_id(walk.method->owner),
                  (uint32_t)(walk.method->access & ACC_NATIVE ? HPROF_NATIVE_LINE : line));
    }
    uint32_t depth = writer.last_frame + 1 - first;
    begin_record(RECORD_TRACE, (3 + (size_t)depth) * WORD);
    PUT_WORDS(writer.thread_serial + 1, writer.thread_serial, depth);
    for (uint32_t frame = first; frame <= writer.last_frame; frame++)
        PUT_WORDS(frame);
}

/* NOLINTNEXTLINE(readability-non-const-parameter): a RefVisitor. */
static void write_thread_root(Ref *slot, void *context)
{
    if (*slot) {
        begin_entry(ROOT_FRAME, 3 * (size_t)WORD);
        PUT_WORDS(*slot, writer.thread_serial, UINT32_MAX); /* The frame is not known. */
    }
}

static void write_thread_roots(Thread *thread)
{
    begin_entry(ROOT_THREAD, 3 * (size_t)WORD);
    PUT_WORDS(thread->object, writer.thread_serial, writer.thread_serial + 1);
    thread_visit_references(thread, write_thread_root, NULL);
    stack_visit_references(thread, true, write_thread_root, NULL);
}

static void visit_threads(void (*visit)(Thread *thread))
{
    writer.thread_serial = 0;
    for (Thread *thread = thread_first(); thread; thread = thread_next(thread)) {
        writer.thread_serial++;
        if (thread->object)
            visit(thread);
    }
}

/* NOLINTNEXTLINE(readability-non-const-parameter): a RefVisitor. */
static void write_global_root(Ref *slot, void *context)
{
    if (*slot) {
        begin_entry(ROOT_GLOBAL, 2 * (size_t)WORD);
        PUT_WORDS(*slot, 0);
    }
}

void diagnose_dump_heap(void)
{
    static const char format[] = "JAVA PROFILE 1.0.2";
    for (size_t i = 0; i < sizeof format; i++)
        put_byte((uint8_t)format[i]);
    PUT_WORDS(WORD);
    uint64_t milliseconds = (uint64_t)time(NULL) * 1000;
    put_value(&milliseconds, sizeof milliseconds);

    writer.last_text = writer.last_frame = 0;
    visit_classes(write_class_names);
    begin_record(RECORD_TRACE, 3 * (size_t)WORD);
    PUT_WORDS(EMPTY_TRACE, 0, 0);
    visit_threads(write_trace);

    writer.last_text = 0;
    visit_classes(write_class);
    heap_visit_objects(write_object, NULL);
    visit_threads(write_thread_roots);
    globals_visit(globals_strong(), write_global_root, NULL);
    for (const ClassGroup *group = class_groups(); group; group = group->next) {
        if (group->permanent)
            globals_visit(&group->globals, write_global_root, NULL);
    }
    flush();
    begin_record(RECORD_END, 0);
    flush();
    host_send_heap_dump("", 0);
}
