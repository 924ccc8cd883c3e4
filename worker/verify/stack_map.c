/* worker/verify/stack_map.c: expands a StackMapTable attribute (JVMS 4.7.4). A frame shares its locals with the one
 * before it unless it adds to them. */
#include "shared/reader.h"
#include "worker/verify/verifier.h"

enum {
    FRAME_ONE_ITEM = 64,
    FRAME_RESERVED = 128,
    FRAME_ONE_ITEM_EXTENDED = 247,
    FRAME_SAME_EXTENDED = 251, /* Those below chop locals, and those above append some. */
    FRAME_FULL = 255,
};

enum { ITEM_OBJECT = 7, ITEM_UNINITIALIZED = 8 };

typedef struct {
    Verifier *verifier;
    Reader in;
    Frame frame;
} MapReader;

static COLD bool malformed(MapReader *reader, const char *fault)
{
    report_unreadable_map(reader->verifier, fault);
    return false;
}

static COLD bool bad_size(MapReader *reader)
{
    return REJECT_FORMAT(reader->verifier, "StackMapTable format error: bad type array size");
}

static bool read_u1(MapReader *reader, uint8_t *value)
{
    return reader_u1(&reader->in, value) == STATUS_OK || malformed(reader, "access beyond the end of attribute");
}

static bool read_u2(MapReader *reader, uint16_t *value)
{
    return reader_u2(&reader->in, value) == STATUS_OK || malformed(reader, "access beyond the end of attribute");
}

static bool read_type(MapReader *reader, Type *type)
{
    static const Type plain[] = {TOP, INTEGER, FLOAT, DOUBLE, LONG, NULL_TYPE, UNINITIALIZED_THIS};
    Verifier *verifier = reader->verifier;
    uint8_t item = 0;
    uint16_t operand = 0;
    REQUIRE(read_u1(reader, &item));
    if (item < COUNT_OF(plain)) {
        *type = plain[item];
        reader->frame.this_uninitialized |= *type == UNINITIALIZED_THIS;
        return true;
    }
    if (item != ITEM_OBJECT && item != ITEM_UNINITIALIZED)
        return malformed(reader, "bad verification type");
    REQUIRE(read_u2(reader, &operand));
    if (item == ITEM_UNINITIALIZED) {
        *type = MAKE_TYPE(KIND_UNINITIALIZED, operand);
        if (!code_is_instruction(verifier, operand) || verifier->code->bytes[operand] != OP_NEW)
            report_format_error(verifier, "StackMapTable format error: bad offset for Uninitialized");
        return true;
    }
    if (classfile_tag(verifier->file, operand) != CONSTANT_CLASS)
        return malformed(reader, "bad class index");
    *type = type_of_class(verifier, operand);
    return *type != TOP;
}

/* Replaces the `*size` slots at `*slots` by a copy with `count` more values. */
static bool append_types(MapReader *reader, Type **slots, uint32_t *size, uint32_t count, uint32_t limit)
{
    if (count == 0)
        return true;
    Type *types = METHOD_NEW(reader->verifier, Type, *size + 2 * count);
    REQUIRE(types);
    if (*size)
        memcpy(types, *slots, *size * sizeof(Type));
    *slots = types;
    while (count--) {
        Type type = TOP;
        REQUIRE(read_type(reader, &type));
        types[(*size)++] = type;
        if (type_is_wide(type))
            types[(*size)++] = type_second_half(type);
    }
    return *size <= limit || bad_size(reader);
}

static bool append_locals(MapReader *reader, uint32_t count)
{
    Frame *frame = &reader->frame;
    return append_types(reader, &frame->locals, &frame->local_count, count, reader->verifier->code->max_locals);
}

static bool append_stack(MapReader *reader, uint32_t count)
{
    return append_types(reader, &reader->frame.stack, &reader->frame.depth, count, reader->verifier->code->max_stack);
}

static bool chop_locals(MapReader *reader, uint32_t count)
{
    Frame *frame = &reader->frame;
    while (count--) {
        if (frame->local_count == 0)
            return bad_size(reader);
        frame->local_count -= type_is_second_half(frame->locals[frame->local_count - 1]) ? 2 : 1;
    }
    frame->this_uninitialized = false;
    for (uint32_t i = 0; i < frame->local_count; i++)
        frame->this_uninitialized |= frame->locals[i] == UNINITIALIZED_THIS;
    return verifier_spend(reader->verifier, frame->local_count);
}

static bool read_full_frame(MapReader *reader)
{
    uint16_t count = 0;
    reader->frame = (Frame){0};
    return read_u2(reader, &count) && append_locals(reader, count) && read_u2(reader, &count) &&
           append_stack(reader, count);
}

static bool read_frame(MapReader *reader, uint16_t *delta)
{
    uint8_t kind = 0;
    REQUIRE(read_u1(reader, &kind));
    reader->frame.depth = 0;
    if (kind < FRAME_RESERVED) {
        *delta = kind % FRAME_ONE_ITEM;
        return append_stack(reader, kind / FRAME_ONE_ITEM);
    }
    REQUIRE(read_u2(reader, delta));
    if (kind < FRAME_ONE_ITEM_EXTENDED)
        return malformed(reader, "reserved frame type");
    if (kind == FRAME_ONE_ITEM_EXTENDED)
        return append_stack(reader, 1);
    if (kind < FRAME_SAME_EXTENDED)
        return chop_locals(reader, FRAME_SAME_EXTENDED - kind);
    return kind == FRAME_FULL ? read_full_frame(reader) : append_locals(reader, kind - FRAME_SAME_EXTENDED);
}

bool stack_map_read(Verifier *verifier, StackMap *map)
{
    Span body = classfile_attribute(verifier->file, classfile_code_attributes(verifier->code), "StackMapTable");
    *map = (StackMap){0};
    if (body.size == 0)
        return true;
    MapReader reader = {.verifier = verifier, .in = reader_of(body.data, body.size), .frame = verifier->frame};
    uint16_t count = 0;
    REQUIRE(read_u2(&reader, &count));
    if (count == 0)
        return true;
    map->frames = METHOD_NEW(verifier, MapFrame, MIN(count, body.size));
    reader.frame.locals = METHOD_NEW(verifier, Type, reader.frame.local_count);
    REQUIRE(map->frames && reader.frame.locals);
    memcpy(reader.frame.locals, verifier->frame.locals, reader.frame.local_count * sizeof(Type));
    for (uint32_t bci = 0; map->count < count && reader.in.left > 0; bci++) {
        uint16_t delta = 0;
        REQUIRE(read_frame(&reader, &delta) && verifier->result == VERIFY_ACCEPTED);
        bci += delta;
        if (!code_is_instruction(verifier, bci)) {
            report_reason(verifier, "Invalid stackmap specification.");
            return REJECT(verifier, "StackMapTable error: bad offset");
        }
        map->frames[map->count++] = (MapFrame){.frame = reader.frame, .bci = bci};
    }
    return (map->count == count && reader.in.left == 0) || malformed(&reader, "wrong attribute size");
}
