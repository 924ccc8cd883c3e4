/* worker/interp/interpret.c: the bytecode loop.
 * The code is verified, so nothing here checks operand types or stack bounds. Before anything that can collect, throw
 * or move the stack, SAVE writes the cursor to the frame, and LOAD reads it back after. */
#include <math.h>

#include "worker/interp/arithmetic.h"
#include "worker/interp/interpreter.h"
#include "worker/interp/script.h"
#include "worker/interp/slow_paths.h"
#include "worker/interp/step.h"
#include "worker/jit/stubs.h"
#include "worker/runtime/carriers.h"
#include "worker/runtime/throw.h"

static ALWAYS_INLINE int64_t long_at(const Slot *low)
{
    return (int64_t)(low[1] << 32 | low[0]);
}

static ALWAYS_INLINE void set_long(Slot *low, int64_t value)
{
    low[0] = (uint32_t)value;
    low[1] = (uint64_t)value >> 32;
}

static ALWAYS_INLINE double double_at(const Slot *low)
{
    return (Value){.j = long_at(low)}.d;
}

static ALWAYS_INLINE void set_double(Slot *low, double value)
{
    set_long(low, (Value){.d = value}.j);
}

static ALWAYS_INLINE float float_at(const Slot *slot)
{
    return (Value){.bits = *slot}.f;
}

static ALWAYS_INLINE void set_float(Slot *slot, float value)
{
    *slot = (Value){.f = value}.ref;
}

static ALWAYS_INLINE int32_t int_at(const Slot *slot)
{
    return (int32_t)*slot;
}

static ALWAYS_INLINE void set_int(Slot *slot, int32_t value)
{
    *slot = (uint32_t)value;
}

/* The slots of each type that the macros below are given. */
enum { SLOTS_int = 1, SLOTS_float = 1, SLOTS_long = 2, SLOTS_double = 2 };

#define DISPATCH() goto *handlers[pc->opcode]
#define NEXT(cells)    \
    do {               \
        pc += (cells); \
        DISPATCH();    \
    } while (0)

#define SAVE() (frame->pc = metadata_id(pc), frame->stack_count = (uint16_t)((Slot *)frame - sp))
#define LOAD()                                                                                 \
    (frame = stack_top_frame(thread), pc = metadata_at(frame->pc), sp = frame_operands(frame), \
     locals = frame_locals(frame))
#define METHOD() method_at(frame->method)
#define LOCAL(index) (*(locals - (index)))

/* Runs a slow path, which works on the saved frame and returns false after throwing. */
#define SLOW(call)      \
    do {                \
        SAVE();         \
        if (!(call))    \
            goto throw; \
        LOAD();         \
    } while (0)

#define NON_NULL(slot)             \
    ({                             \
        Ref object_ = (Ref)(slot); \
        if (UNLIKELY(!object_))    \
            goto null_pointer;     \
        object_;                   \
    })

#define UNARY(from, to, expression)        \
    {                                      \
        __auto_type value = from##_at(sp); \
        sp += SLOTS_##from - SLOTS_##to;   \
        set_##to(sp, expression);          \
        NEXT(1);                           \
    }

#define OPERATION(left_type, right_type, to, check, expression)     \
    {                                                               \
        __auto_type right = right_type##_at(sp);                    \
        __auto_type left = left_type##_at(sp + SLOTS_##right_type); \
        if (UNLIKELY(check))                                        \
            goto division_by_zero;                                  \
        sp += SLOTS_##left_type + SLOTS_##right_type - SLOTS_##to;  \
        set_##to(sp, expression);                                   \
        NEXT(1);                                                    \
    }
#define BINARY(type, expression) OPERATION(type, type, type, false, expression)
#define DIVISION(type, expression) OPERATION(type, type, type, right == 0, expression)
#define LONG_SHIFT(expression) OPERATION(long, int, long, false, expression)
#define COMPARISON(type, expression) OPERATION(type, type, int, false, expression)

#define CONSTANT(type, value, cells) \
    {                                \
        sp -= SLOTS_##type;          \
        set_##type(sp, value);       \
        NEXT(cells);                 \
    }

#define LOAD_LOCAL(index, cells) \
    {                            \
        *--sp = LOCAL(index);    \
        NEXT(cells);             \
    }
#define LOAD_WIDE_LOCAL(index, cells) \
    {                                 \
        sp -= 2;                      \
        sp[1] = LOCAL(index);         \
        sp[0] = LOCAL((index) + 1);   \
        NEXT(cells);                  \
    }
#define STORE_LOCAL(index, cells) \
    {                             \
        LOCAL(index) = *sp++;     \
        NEXT(cells);              \
    }
#define STORE_WIDE_LOCAL(index, cells) \
    {                                  \
        LOCAL(index) = sp[1];          \
        LOCAL((index) + 1) = sp[0];    \
        sp += 2;                       \
        NEXT(cells);                   \
    }

/* The element named by the array and index under `above` slots. */
#define ELEMENT(Type, above)                                      \
    ({                                                            \
        Ref array_ = NON_NULL(sp[(above) + 1]);                   \
        uint32_t index_ = (uint32_t)sp[above];                    \
        if (UNLIKELY(index_ >= (uint32_t)array_length(array_))) { \
            sp += (above);                                        \
            goto out_of_bounds;                                   \
        }                                                         \
        ARRAY_DATA(Type, array_) + index_;                        \
    })
#define LOAD_ELEMENT(Type, type)        \
    {                                   \
        Type value = *ELEMENT(Type, 0); \
        sp += 2 - SLOTS_##type;         \
        set_##type(sp, value);          \
        NEXT(1);                        \
    }
#define STORE_ELEMENT(Type, type)                           \
    {                                                       \
        *ELEMENT(Type, SLOTS_##type) = (Type)type##_at(sp); \
        sp += 2 + SLOTS_##type;                             \
        NEXT(1);                                            \
    }

#define GET_FIELD(Type, type)                                               \
    {                                                                       \
        Type value = OBJECT_FIELD(Type, NON_NULL(sp[0]), cell_operand(pc)); \
        sp += 1 - SLOTS_##type;                                             \
        set_##type(sp, value);                                              \
        NEXT(3);                                                            \
    }
#define PUT_FIELD(Type, type, value)                                                      \
    {                                                                                     \
        OBJECT_FIELD(Type, NON_NULL(sp[SLOTS_##type]), cell_operand(pc)) = (Type)(value); \
        sp += 1 + SLOTS_##type;                                                           \
        NEXT(3);                                                                          \
    }

#define JUMP(offset)              \
    do {                          \
        int32_t offset_ = offset; \
        pc += offset_;            \
        if (offset_ <= 0)         \
            goto backward;        \
        DISPATCH();               \
    } while (0)
#define BRANCH(operands, condition)                 \
    {                                               \
        Branch *branch = cell_branch(pc);           \
        sp += (operands);                           \
        if (condition) {                            \
            counts_increment(branch->counts, 2, 1); \
            JUMP(branch->offset);                   \
        }                                           \
        counts_increment(branch->counts, 2, 0);     \
        NEXT(3);                                    \
    }
#define IF_ZERO(relation) BRANCH(1, int_at(sp - 1) relation 0)
#define IF_PAIR(relation) BRANCH(2, int_at(sp - 1) relation int_at(sp - 2))

#define OPEN_CLASS(class)                               \
    do {                                                \
        if (UNLIKELY(!class_is_open_to(class, thread))) \
            SLOW(class_initialize(thread, class));      \
    } while (0)

/* Rearranges the top `count` slots: the newest `copied` of them are repeated underneath. */
static ALWAYS_INLINE Slot *duplicate_under(Slot *top, int copied, int count)
{
    top -= copied;
    for (int i = 0; i < count; i++)
        top[i] = top[i + copied];
    for (int i = 0; i < copied; i++)
        top[count + i] = top[i];
    return top;
}

static ALWAYS_INLINE void put_field(Ref object, const Field *field, const Slot *value)
{
    if (field->type == TYPE_REFERENCE)
        object_store(object, field->offset, (Ref)*value);
    else
        variable_write(object_address(object) + field->offset, field->type, slots_read(value, field->type));
    if (field->access & ACC_VOLATILE)
        carriers_fence();
}

static ALWAYS_INLINE bool passes_type_test(Cell *instruction, Ref object)
{
    Site *site = metadata_at(cell_operand(instruction));
    class_profile_record(&site->seen, object_header(object)->class);
    return class_is_subtype(object_class(object), class_at(site->target));
}

/* NOLINTNEXTLINE(readability-function-size,readability-function-cognitive-complexity): one label for each opcode. */
void interpret(Thread *thread, Step *step)
{
#define STANDARD_HANDLER(name, code, ...) [code] = &&name,
#define QUICK_HANDLER(name) [OP_##name] = &&name,
    static const void *const handlers[256] = {OPCODES(STANDARD_HANDLER) QUICK_OPCODES(QUICK_HANDLER)};

    Frame *frame;
    Cell *pc;
    Slot *sp;
    Slot *locals;
    Method *callee;
    Link caller;

    /* clang-format off */
next_step:
    if (step->kind == STEP_CALL) {
        callee = step->method;
        sp = step->arguments;
        caller = step->link;
        goto call_for_caller;
    }
    if (step->kind == STEP_RETURN && !step->link.special) {
        stack_set_top(thread, step->link);
        LOAD();
        sp = slots_push(sp, step->result_type, step->result);
        NEXT(CALL_CELLS);
    }
    if (step->kind != STEP_INTERPRET)
        return;
    if (stack_top_frame(thread)->caller.flags & FRAME_ENTERING) {
        frame_enter(thread, step);
        goto next_step;
    }
    LOAD();
    DISPATCH();

NOP: NEXT(1);
CALL_PADDING: NEXT(2);
ACONST_NULL: *--sp = SLOT_REFERENCE; NEXT(1);
ICONST_M1: CONSTANT(int, -1, 1)
ICONST_0: FCONST_0: CONSTANT(int, 0, 1)
ICONST_1: CONSTANT(int, 1, 1)
ICONST_2: CONSTANT(int, 2, 1)
ICONST_3: CONSTANT(int, 3, 1)
ICONST_4: CONSTANT(int, 4, 1)
ICONST_5: CONSTANT(int, 5, 1)
LCONST_0: DCONST_0: CONSTANT(long, 0, 1)
LCONST_1: CONSTANT(long, 1, 1)
FCONST_1: CONSTANT(float, 1, 1)
FCONST_2: CONSTANT(float, 2, 1)
DCONST_1: CONSTANT(double, 1, 1)
BIPUSH: CONSTANT(int, (int8_t)cell_short_operand(pc), 2)
SIPUSH: CONSTANT(int, (int16_t)cell_short_operand(pc), 3)
LOAD_NUMBER: *--sp = METHOD()->owner->file->constants[cell_short_operand(pc)].bits; NEXT(2);
LOAD_OBJECT: *--sp = *linked_constant(METHOD()->owner, cell_short_operand(pc)) | SLOT_REFERENCE; NEXT(2);
LDC: SLOW(slow_load_constant(thread)); NEXT(2);
LDC2_W: {
    const ClassFile *file = METHOD()->owner->file;
    uint16_t index = cell_short_operand(pc);
    if (file->tags[index] != CONSTANT_DYNAMIC) {
        *--sp = file->constants[index].bits;
        *--sp = file->constants[index + 1].bits;
        NEXT(3);
    }
}
LDC_W: SLOW(slow_load_constant(thread)); NEXT(3);

ILOAD: FLOAD: ALOAD: LOAD_LOCAL(cell_short_operand(pc), 2)
ILOAD_0: FLOAD_0: LOAD_LOCAL(0, 1)
ILOAD_1: FLOAD_1: ALOAD_1: LOAD_LOCAL(1, 1)
ILOAD_2: FLOAD_2: ALOAD_2: LOAD_LOCAL(2, 1)
ILOAD_3: FLOAD_3: ALOAD_3: LOAD_LOCAL(3, 1)
ALOAD_0:
    /* Settles on its final form once the instruction after it has. */
    if (pc[1].opcode == OP_GET_REFERENCE)
        pc->opcode = OP_THIS_REFERENCE;
    else if (pc[1].opcode == OP_GET_WORD)
        pc->opcode = OP_THIS_WORD;
    else if (pc[1].opcode != OP_GETFIELD)
        pc->opcode = OP_ILOAD_0;
    LOAD_LOCAL(0, 1)
THIS_WORD: pc++; sp--; *sp = OBJECT_FIELD(uint32_t, NON_NULL(LOCAL(0)), cell_operand(pc)); NEXT(3);
THIS_REFERENCE: pc++; sp--; *sp = object_load(NON_NULL(LOCAL(0)), cell_operand(pc)) | SLOT_REFERENCE; NEXT(3);
LLOAD: DLOAD: LOAD_WIDE_LOCAL(cell_short_operand(pc), 2)
LLOAD_0: DLOAD_0: LOAD_WIDE_LOCAL(0, 1)
LLOAD_1: DLOAD_1: LOAD_WIDE_LOCAL(1, 1)
LLOAD_2: DLOAD_2: LOAD_WIDE_LOCAL(2, 1)
LLOAD_3: DLOAD_3: LOAD_WIDE_LOCAL(3, 1)
ISTORE: FSTORE: ASTORE: STORE_LOCAL(cell_short_operand(pc), 2)
ISTORE_0: FSTORE_0: ASTORE_0: STORE_LOCAL(0, 1)
ISTORE_1: FSTORE_1: ASTORE_1: STORE_LOCAL(1, 1)
ISTORE_2: FSTORE_2: ASTORE_2: STORE_LOCAL(2, 1)
ISTORE_3: FSTORE_3: ASTORE_3: STORE_LOCAL(3, 1)
LSTORE: DSTORE: STORE_WIDE_LOCAL(cell_short_operand(pc), 2)
LSTORE_0: DSTORE_0: STORE_WIDE_LOCAL(0, 1)
LSTORE_1: DSTORE_1: STORE_WIDE_LOCAL(1, 1)
LSTORE_2: DSTORE_2: STORE_WIDE_LOCAL(2, 1)
LSTORE_3: DSTORE_3: STORE_WIDE_LOCAL(3, 1)
IINC: {
    Slot *local = &LOCAL(cell_short_operand(pc) >> 8);
    set_int(local, int_at(local) + (int8_t)cell_short_operand(pc));
    NEXT(3);
}
WIDE: {
    const uint8_t *bytes = METHOD()->info->code.bytes + (pc - METHOD()->script->code);
    uint16_t index = bytes_u2(bytes + 2);
    switch (bytes[1]) {
    case OP_ILOAD: case OP_FLOAD: case OP_ALOAD: LOAD_LOCAL(index, 4)
    case OP_LLOAD: case OP_DLOAD: LOAD_WIDE_LOCAL(index, 4)
    case OP_ISTORE: case OP_FSTORE: case OP_ASTORE: STORE_LOCAL(index, 4)
    case OP_LSTORE: case OP_DSTORE: STORE_WIDE_LOCAL(index, 4)
    case OP_IINC: set_int(&LOCAL(index), int_at(&LOCAL(index)) + (int16_t)bytes_u2(bytes + 4)); NEXT(6);
    default: pc = METHOD()->script->code + LOCAL(index); goto backward;
    }
}

IALOAD: FALOAD: LOAD_ELEMENT(int32_t, int)
LALOAD: DALOAD: LOAD_ELEMENT(int64_t, long)
BALOAD: LOAD_ELEMENT(int8_t, int)
CALOAD: LOAD_ELEMENT(uint16_t, int)
SALOAD: LOAD_ELEMENT(int16_t, int)
AALOAD: sp[1] = *ELEMENT(Ref, 0) | SLOT_REFERENCE; sp++; NEXT(1);
IASTORE: FASTORE: STORE_ELEMENT(int32_t, int)
LASTORE: DASTORE: STORE_ELEMENT(int64_t, long)
CASTORE: SASTORE: STORE_ELEMENT(int16_t, int)
BASTORE:
    if (object_class(NON_NULL(sp[2]))->element_type == TYPE_BOOLEAN)
        sp[0] &= 1;
    STORE_ELEMENT(int8_t, int)
AASTORE: {
    Ref *element = ELEMENT(Ref, 1);
    Ref value = (Ref)sp[0];
    if (value && UNLIKELY(!class_is_subtype(object_class(value), object_class((Ref)sp[2])->component)))
        SLOW(slow_bad_array_store(thread, object_class(value)));
    snapshot_keep(element);
    *element = value;
    card_mark(element);
    sp += 3;
    NEXT(1);
}
ARRAYLENGTH: set_int(sp, array_length(NON_NULL(sp[0]))); NEXT(1);

POP: sp++; NEXT(1);
POP2: sp += 2; NEXT(1);
DUP: sp--; sp[0] = sp[1]; NEXT(1);
DUP_X1: sp = duplicate_under(sp, 1, 2); NEXT(1);
DUP_X2: sp = duplicate_under(sp, 1, 3); NEXT(1);
DUP2: sp = duplicate_under(sp, 2, 2); NEXT(1);
DUP2_X1: sp = duplicate_under(sp, 2, 3); NEXT(1);
DUP2_X2: sp = duplicate_under(sp, 2, 4); NEXT(1);
SWAP: sp = duplicate_under(sp, 1, 2) + 1; NEXT(1);

IADD: BINARY(int, left + right)
LADD: BINARY(long, left + right)
FADD: BINARY(float, left + right)
DADD: BINARY(double, left + right)
ISUB: BINARY(int, left - right)
LSUB: BINARY(long, left - right)
FSUB: BINARY(float, left - right)
DSUB: BINARY(double, left - right)
IMUL: BINARY(int, left * right)
LMUL: BINARY(long, left * right)
FMUL: BINARY(float, left * right)
DMUL: BINARY(double, left * right)
IDIV: DIVISION(int, (int32_t)java_divide(left, right))
LDIV: DIVISION(long, java_divide(left, right))
FDIV: BINARY(float, left / right)
DDIV: BINARY(double, left / right)
IREM: DIVISION(int, (int32_t)java_remainder(left, right))
LREM: DIVISION(long, java_remainder(left, right))
FREM: BINARY(float, fmodf(left, right))
DREM: BINARY(double, fmod(left, right))
INEG: UNARY(int, int, -value)
LNEG: UNARY(long, long, -value)
FNEG: UNARY(float, float, -value)
DNEG: UNARY(double, double, -value)
ISHL: BINARY(int, (int32_t)((uint32_t)left << (right & 31)))
LSHL: LONG_SHIFT((int64_t)((uint64_t)left << (right & 63)))
ISHR: BINARY(int, left >> (right & 31))
LSHR: LONG_SHIFT(left >> (right & 63))
IUSHR: BINARY(int, (int32_t)((uint32_t)left >> (right & 31)))
LUSHR: LONG_SHIFT((int64_t)((uint64_t)left >> (right & 63)))
IAND: BINARY(int, left & right)
LAND: BINARY(long, left & right)
IOR: BINARY(int, left | right)
LOR: BINARY(long, left | right)
IXOR: BINARY(int, left ^ right)
LXOR: BINARY(long, left ^ right)
I2L: UNARY(int, long, value)
I2F: UNARY(int, float, (float)value)
I2D: UNARY(int, double, value)
L2I: UNARY(long, int, (int32_t)value)
L2F: UNARY(long, float, (float)value)
L2D: UNARY(long, double, (double)value)
F2I: UNARY(float, int, java_to_int(value))
F2L: UNARY(float, long, java_to_long(value))
F2D: UNARY(float, double, value)
D2I: UNARY(double, int, java_to_int(value))
D2L: UNARY(double, long, java_to_long(value))
D2F: UNARY(double, float, (float)value)
I2B: UNARY(int, int, (int8_t)value)
I2C: UNARY(int, int, (uint16_t)value)
I2S: UNARY(int, int, (int16_t)value)
LCMP: COMPARISON(long, (left > right) - (left < right))
FCMPL: COMPARISON(float, java_compare(left, right, -1))
FCMPG: COMPARISON(float, java_compare(left, right, 1))
DCMPL: COMPARISON(double, java_compare(left, right, -1))
DCMPG: COMPARISON(double, java_compare(left, right, 1))

IFEQ: IFNULL: IF_ZERO(==)
IFNE: IFNONNULL: IF_ZERO(!=)
IFLT: IF_ZERO(<)
IFGE: IF_ZERO(>=)
IFGT: IF_ZERO(>)
IFLE: IF_ZERO(<=)
IF_ICMPEQ: IF_ACMPEQ: IF_PAIR(==)
IF_ICMPNE: IF_ACMPNE: IF_PAIR(!=)
IF_ICMPLT: IF_PAIR(<)
IF_ICMPGE: IF_PAIR(>=)
IF_ICMPGT: IF_PAIR(>)
IF_ICMPLE: IF_PAIR(<=)
JSR: *--sp = (Slot)(pc + 3 - METHOD()->script->code);
GOTO: JUMP(cell_branch(pc)->offset);
JSR_W: *--sp = (Slot)(pc + 5 - METHOD()->script->code);
GOTO_W: JUMP(bytes_s4(METHOD()->info->code.bytes + (pc - METHOD()->script->code) + 1));
RET: pc = METHOD()->script->code + LOCAL(cell_short_operand(pc)); goto backward;
TABLESWITCH: LOOKUPSWITCH: {
    Cell *target = switch_destination(METHOD(), pc, int_at(sp++));
    target->notes |= NOTE_REACHED;
    JUMP((int32_t)(target - pc));
}
backward:
    if (LIKELY((METHOD()->script->budget -= BUDGET_PER_ITERATION) >= 0 && (uintptr_t)sp >= thread->poll_limit))
        DISPATCH();
    SAVE();
    frame_loop_is_hot(thread, step);
    goto next_step;

GETSTATIC: PUTSTATIC: GETFIELD: PUTFIELD: INVOKEVIRTUAL: INVOKESPECIAL: INVOKESTATIC: INVOKEINTERFACE: INVOKEDYNAMIC:
NEW: ANEWARRAY:
link:
    SLOW(script_link(thread, METHOD(), frame_bci(frame)));
    DISPATCH();
/* A test of null must not resolve the class, which may be missing. */
CHECKCAST: if ((Ref)sp[0]) goto link; goto CAST;
INSTANCEOF: if ((Ref)sp[0]) goto link; goto INSTANCE_TEST;

GET_BYTE: GET_FIELD(int8_t, int)
GET_CHAR: GET_FIELD(uint16_t, int)
GET_SHORT: GET_FIELD(int16_t, int)
GET_WORD: GET_FIELD(int32_t, int)
GET_WIDE: GET_FIELD(int64_t, long)
GET_REFERENCE: sp[0] = object_load(NON_NULL(sp[0]), cell_operand(pc)) | SLOT_REFERENCE; NEXT(3);
GET_REFERENT:
    snapshot_keep(&OBJECT_FIELD(Ref, NON_NULL(sp[0]), cell_operand(pc)));
    goto GET_REFERENCE;
PUT_BOOLEAN: PUT_FIELD(int8_t, int, sp[0] & 1)
PUT_BYTE: PUT_FIELD(int8_t, int, sp[0])
PUT_SHORT: PUT_FIELD(int16_t, int, sp[0])
PUT_WORD: PUT_FIELD(int32_t, int, sp[0])
PUT_WIDE: PUT_FIELD(int64_t, long, long_at(sp))
PUT_REFERENCE: object_store(NON_NULL(sp[1]), cell_operand(pc), (Ref)sp[0]); sp += 2; NEXT(3);
GET_STATIC: {
    const Field *field = metadata_at(cell_operand(pc));
    OPEN_CLASS(field->owner);
    sp = slots_push(sp, field->type, variable_read(object_address(*field->owner->mirror) + field->offset, field->type));
    NEXT(3);
}
PUT_STATIC: {
    const Field *field = metadata_at(cell_operand(pc));
    OPEN_CLASS(field->owner);
    sp += type_slots(field->type);
    put_field(*field->owner->mirror, field, sp - 1);
    NEXT(3);
}
PUT_VOLATILE: {
    const Field *field = metadata_at(cell_operand(pc));
    Ref object = NON_NULL(sp[type_slots(field->type)]);
    sp += type_slots(field->type) + 1;
    put_field(object, field, sp - 2);
    NEXT(3);
}

NEW_OBJECT: {
    Class *class = class_at(cell_operand(pc));
    OPEN_CLASS(class);
    Ref object = (Ref)thread->buffer.top;
    if (LIKELY(thread->buffer.top + class->instance_words <= thread->buffer.end)) {
        thread->buffer.top += class->instance_words;
        object_header(object)->class = metadata_id(class);
    } else {
        SLOW(object = heap_new_object_blocking(thread, class));
    }
    *--sp = object | SLOT_REFERENCE;
    NEXT(3);
}
NEWARRAY: {
    Ref array;
    SLOW(array = heap_new_array_blocking(thread, primitive_array_class((BasicType)cell_short_operand(pc)), int_at(sp)));
    sp[0] = array | SLOT_REFERENCE;
    NEXT(2);
}
NEW_REFERENCES: {
    Ref array;
    SLOW(array = heap_new_array_blocking(thread, class_at(cell_operand(pc)), int_at(sp)));
    sp[0] = array | SLOT_REFERENCE;
    NEXT(3);
}
MULTIANEWARRAY: SLOW(slow_new_nested_array(thread)); NEXT(4);

CAST:
    if (!(Ref)sp[0])
        pc->notes |= NOTE_NULL_SEEN;
    else if (UNLIKELY(!passes_type_test(pc, (Ref)sp[0])))
        SLOW(slow_failed_check(thread, FAILED_CAST, object_header((Ref)sp[0])->class,
                               ((Site *)metadata_at(cell_operand(pc)))->target));
    NEXT(3);
INSTANCE_TEST:
    if (!(Ref)sp[0])
        pc->notes |= NOTE_NULL_SEEN;
    sp[0] = (Ref)sp[0] && passes_type_test(pc, (Ref)sp[0]);
    NEXT(3);

MONITORENTER:
    if (!frame_lock(thread, frame, NON_NULL(sp[0]))) {
        SAVE();
        step->kind = STEP_SUSPEND;
        return;
    }
    sp++;
    NEXT(1);
MONITOREXIT: {
    Ref object = NON_NULL(sp[0]);
    SLOW(slow_unlock(thread, object));
    sp++;
    NEXT(1);
}

CALL_STATIC:
    callee = method_at(cell_operand(pc));
    OPEN_CLASS(callee->owner);
    goto call;
CALL_DIRECT:
    callee = method_at(cell_operand(pc));
    NON_NULL(sp[callee->argument_slots - 1]);
    goto call;
CALL_VIRTUAL: {
    Site *site = metadata_at(cell_operand(pc));
    ClassId class = object_header(NON_NULL(sp[site->argument_slots - 1]))->class;
    class_profile_record(&site->seen, class);
    callee = method_at(class_at(class)->vtable[method_at(site->target)->vtable_index]);
    goto call;
}
CALL_INTERFACE: {
    Site *site = metadata_at(cell_operand(pc));
    ClassId class = object_header(NON_NULL(sp[site->argument_slots - 1]))->class;
    if (LIKELY(class == site->seen.classes[0])) {
        counts_increment(site->seen.counts, PROFILED_CLASSES + 1, 0);
        callee = method_at(site->selected);
    } else {
        SLOW(callee = slow_select(thread, site, class_at(class)));
    }
    goto call;
}
CALL_UNUSUAL: {
    Site *site = metadata_at(cell_operand(pc));
    callee = method_at(site->target);
    if (site->dispatch == DISPATCH_STATIC) {
        OPEN_CLASS(callee->owner);
    } else {
        Class *class = object_class(NON_NULL(sp[site->argument_slots - 1 - (site->appendix != 0)]));
        SLOW(callee = slow_select(thread, site, class));
    }
    if (site->appendix)
        *--sp = *(Ref *)metadata_at(site->appendix) | SLOT_REFERENCE;
}
call:
    frame->pc = metadata_id(pc);
    frame->stack_count = (uint16_t)((Slot *)frame - sp - callee->argument_slots);
    caller = (Link){.depth = thread->stack.top};
    if (callee->entry != stub_address(STUB_INTERPRETER_ENTRY))
        goto call_compiled;
call_for_caller: {
    Script *script = callee->script;
    if (UNLIKELY(callee->kind != METHOD_BYTECODE || !script || callee->access & ACC_SYNCHRONIZED ||
                 script->budget < BUDGET_PER_CALL || (uintptr_t)sp - script->frame_size < thread->poll_limit ||
                 callee->entry != stub_address(STUB_INTERPRETER_ENTRY)))
        goto call_slowly;
    script->budget -= BUDGET_PER_CALL;
    script->calls++;
    locals = sp + callee->argument_slots - 1;
    for (const Slot *last = locals + 1 - script->max_locals; sp > last;) {
        *--sp = 0;
        __asm__(""); /* A few stores beat the call of memset that this loop would become. */
    }
    frame = (Frame *)sp - 1;
    frame->caller = caller;
    frame->method = metadata_id(callee);
    frame->local_count = script->max_locals;
    stack_set_top(thread, (Link){.depth = stack_depth_of(thread, frame)});
    sp = (Slot *)frame;
    pc = script->code;
    DISPATCH();
}
call_slowly:
    if (callee->kind <= METHOD_NATIVE) {
        frame_push_entering(thread, callee, sp, caller);
        frame_enter(thread, step);
        goto next_step;
    }
    step->arguments = sp;
    callee = slow_redirect(thread, callee, caller, step);
    if (!callee)
        return;
    sp = step->arguments;
    if (callee->entry == stub_address(STUB_INTERPRETER_ENTRY))
        goto call_for_caller;
call_compiled:
    *step = (Step){.kind = STEP_RUN, .link = caller, .method = callee, .arguments = sp, .target = callee->entry};
    return;

#define LEAVE_FRAME()                                                       \
    do {                                                                    \
        if (UNLIKELY(frame->caller.special))                                \
            goto return_slowly;                                             \
        sp = locals + 1;                                                    \
        thread->stack.top = frame->caller.depth;                            \
        frame = stack_top_frame(thread);                                    \
        pc = metadata_at(frame->pc);                                        \
        locals = frame_locals(frame);                                       \
    } while (0)

RETURN_NARROW: set_int(sp, java_narrow(METHOD()->result_type, int_at(sp)));
IRETURN: FRETURN: ARETURN: {
    Slot result = sp[0];
    LEAVE_FRAME();
    *--sp = result;
    NEXT(CALL_CELLS);
}
LRETURN: DRETURN: {
    Slot high = sp[1];
    Slot low = sp[0];
    LEAVE_FRAME();
    *--sp = high;
    *--sp = low;
    NEXT(CALL_CELLS);
}
RETURN_CONSTRUCTED:
    if (UNLIKELY(object_class((Ref)LOCAL(0))->finalizable)) {
        pc->notes |= NOTE_MISJUDGED;
        SLOW(slow_register_finalizer(thread, (Ref)LOCAL(0)));
    }
RETURN:
    LEAVE_FRAME();
    NEXT(CALL_CELLS);
return_slowly:
    if (frame->caller.flags & FRAME_LOCKING)
        SLOW(frame_release_locks(thread));
    step->kind = STEP_RETURN;
    step->link = frame_caller(frame);
    step->result_type = METHOD()->result_type;
    if (step->result_type != TYPE_VOID)
        step->result = slots_read(sp + type_slots(step->result_type) - 1, step->result_type);
    goto next_step;

ATHROW:
    thread->exception = NON_NULL(sp[0]);
    SAVE();
    goto throw;
null_pointer:
    /* A fused instruction may have left a stale slot on top. */
    sp = (Slot *)frame;
    SAVE();
    slow_failed_check(thread, FAILED_NULL_CHECK, 0, 0);
    goto throw;
out_of_bounds:
    SAVE();
    slow_failed_check(thread, FAILED_INDEX_CHECK, (uint32_t)sp[0], (uint32_t)array_length((Ref)sp[1]));
    goto throw;
division_by_zero:
    SAVE();
    slow_failed_check(thread, FAILED_DIVISOR_CHECK, 0, 0);
throw:
    step->kind = STEP_THROW;
    /* clang-format on */
}
