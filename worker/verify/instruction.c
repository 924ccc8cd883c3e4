/* worker/verify/instruction.c: the effect of each instruction on a frame (JVMS 4.10.1.9). */
#include "worker/verify/verifier.h"

/* For the operands in opcode_info. */
static inline Type type_of_letter(char letter)
{
    static const Type types[] = {
        ['I' - 'A'] = INTEGER, ['J' - 'A'] = LONG, ['F' - 'A'] = FLOAT, ['D' - 'A'] = DOUBLE, [0] = ANY_REFERENCE};
    return types[letter - 'A'];
}

/* Pops the operands in `letters`, of which there are at most three. */
static inline bool pop_operands(Verifier *verifier, const char *letters)
{
    size_t count = 0;
    while (letters[count])
        count++;
    while (count > 0)
        REQUIRE(frame_pop(verifier, type_of_letter(letters[--count]), NULL));
    return true;
}

static inline bool apply_table_row(Verifier *verifier, const OpcodeInfo *info)
{
    return pop_operands(verifier, info->pops) &&
           (!info->pushes[0] || frame_push(verifier, type_of_letter(info->pushes[0])));
}

static COLD bool reject_local(Verifier *verifier, uint32_t local, Type expected)
{
    bool unset = local + type_is_wide(expected) >= verifier->frame.local_count;
    if (!verifier->inferring && (type_is_wide(expected) ? unset : local >= verifier->code->max_locals)) {
        report_reason(verifier, "Local index %u is invalid", local);
        return REJECT(verifier,
                      type_is_wide(expected) ? "get long/double overflows locals" : "Local variable table overflow");
    }
    const Type *locals = verifier->frame.locals;
    if (locals[local] == expected)
        report_mismatch(verifier, locals[local + 1], "locals", local + 1, type_second_half(expected), "");
    else
        report_mismatch(verifier, locals[local], "locals", local, expected, "");
    if (!verifier->inferring)
        return REJECT(verifier, "Bad local variable type");
    if (type_is_wide(expected))
        return REJECT(verifier,
                      unset ? "Accessing value from uninitialized register pair %u/%u"
                            : "Register pair %u/%u contains wrong type",
                      local, local + 1);
    if (type_kind(locals[local]) == KIND_ADDRESS)
        return REJECT(verifier, "Cannot load return address from register %u", local);
    return REJECT(verifier,
                  unset ? "Accessing value from uninitialized register %u" : "Register %u contains wrong type", local);
}

/* A store does not clear the other half of a long or double that it breaks, since every read looks at both halves. */
static inline bool read_local(Verifier *verifier, uint32_t local, Type expected)
{
    const Type *locals = verifier->frame.locals;
    bool wide = type_is_wide(expected);
    if (local + wide < verifier->code->max_locals && type_is_assignable(verifier, locals[local], expected) &&
        (!wide || locals[local + 1] == type_second_half(expected)))
        return true;
    return reject_local(verifier, local, expected);
}

static inline bool apply_store(Verifier *verifier, uint32_t local, Type expected)
{
    Frame *frame = &verifier->frame;
    if (expected == ANY_REFERENCE && frame->depth > 0 && type_kind(frame->stack[frame->depth - 1]) == KIND_ADDRESS)
        frame->depth--;
    else
        REQUIRE(frame_pop(verifier, expected, NULL));
    uint32_t end = local + 1 + type_is_wide(expected);
    if (end > verifier->code->max_locals) {
        report_reason(verifier, "Local index %u is invalid", local);
        return REJECT(verifier, "Local variable table overflow");
    }
    for (const Type *value = &frame->stack[frame->depth]; local < end; local++, value++) {
        verifier->handlers_stale |= frame->locals[local] != *value;
        frame->locals[local] = *value;
    }
    frame->local_count = MAX(frame->local_count, end);
    return true;
}

static bool apply_local_access(Verifier *verifier)
{
    uint32_t local;
    Opcode access = bytecode_local_access(verifier->code->bytes, verifier->bci, &local);
    const Type *locals = verifier->frame.locals;
    switch (access) {
    case OP_ILOAD ... OP_ALOAD:
        return read_local(verifier, local, type_of_letter(opcode_info[access].pushes[0])) &&
               frame_push(verifier, locals[local]);
    case OP_IINC: return read_local(verifier, local, INTEGER);
    case OP_RET:
        return type_kind(locals[local]) == KIND_ADDRESS || reject_local(verifier, local, MAKE_TYPE(KIND_ADDRESS, 0));
    default: return apply_store(verifier, local, type_of_letter(opcode_info[access].pops[0]));
    }
}

static COLD bool reject_shuffle(Verifier *verifier)
{
    report_popped(verifier);
    return REJECT(verifier,
                  WORDING(verifier, "Bad type on operand stack", "Attempt to split long or double on the stack"));
}

/* The slots that move must not part the halves of a value: neither at their lower end nor below those that are copied.
 */
static bool apply_shuffle(Verifier *verifier, Opcode opcode)
{
    Frame *frame = &verifier->frame;
    Shuffle shuffle = opcode_shuffle(opcode);
    uint32_t pushes = (uint32_t)strlen(shuffle.result);
    uint32_t upper = pushes > shuffle.pops ? pushes - shuffle.pops : shuffle.pops;
    if (opcode == OP_SWAP)
        upper = 1;
    Type popped[4];
    for (uint32_t taken = 1; taken <= shuffle.pops; taken++) {
        REQUIRE(frame_pop_slot(verifier, TOP, NULL));
        Type type = popped[shuffle.pops - taken] = frame_popped(verifier);
        if ((type == TOP && !verifier->inferring) ||
            (type_is_second_half(type) && (taken == upper || taken == shuffle.pops)))
            return reject_shuffle(verifier);
    }
    if (frame->depth + pushes > verifier->code->max_stack) {
        frame_report_overflow(verifier);
        return false;
    }
    for (uint32_t i = 0; i < pushes; i++)
        frame->stack[frame->depth++] = popped[shuffle.result[i] - '0'];
    return true;
}

/* `expected` is TOP where several types would do. */
static COLD bool reject_array(Verifier *verifier, Type expected, const char *contents)
{
    if (expected == TOP)
        report_popped(verifier);
    else
        report_mismatch(verifier, frame_popped(verifier), "stack", verifier->frame.depth, expected, "");
    if (verifier->inferring)
        return REJECT(verifier, "Expecting to find array%s on stack", contents);
    return REJECT(verifier, "Bad type on operand stack in %s", report_mnemonic(verifier).text);
}

static bool apply_array_access(Verifier *verifier, Opcode opcode)
{
    static const struct {
        BasicType element;
        const char *contents;
    } arrays[] = {
        {TYPE_INT, " of ints"},
        {TYPE_LONG, " of longs"},
        {TYPE_FLOAT, " of floats"},
        {TYPE_DOUBLE, " of doubles"},
        {TYPE_REFERENCE, " of objects or arrays"},
        {TYPE_BYTE, " of bytes or Booleans"},
        {TYPE_CHAR, " of chars"},
        {TYPE_SHORT, " of shorts"},
    };
    const OpcodeInfo *info = &opcode_info[opcode];
    bool stores = opcode >= OP_IASTORE;
    unsigned row = opcode - (stores ? OP_IASTORE : OP_IALOAD);
    BasicType element = arrays[row].element;
    if (stores)
        REQUIRE(frame_pop(verifier, element == TYPE_REFERENCE ? OBJECT : type_of_letter(info->pops[2]), NULL));
    REQUIRE(frame_pop_slot(verifier, INTEGER, NULL) &&
            frame_pop_slot(verifier, verifier->inferring ? TOP : ANY_REFERENCE, NULL));
    Type array = frame_popped(verifier);
    Type expected = element == TYPE_REFERENCE ? OBJECT + ONE_DIMENSION : type_primitive_array(element);
    if (!type_is_assignable(verifier, array, expected) &&
        !(element == TYPE_BYTE && array == type_primitive_array(TYPE_BOOLEAN)))
        return reject_array(verifier, element == TYPE_BYTE ? TOP : expected, arrays[row].contents);
    if (stores)
        return true;
    if (element != TYPE_REFERENCE)
        return frame_push(verifier, type_of_letter(info->pushes[0]));
    return frame_push(verifier, array == NULL_TYPE ? NULL_TYPE : array - ONE_DIMENSION);
}

static bool apply_array_length(Verifier *verifier)
{
    REQUIRE(frame_pop_slot(verifier, verifier->inferring ? TOP : ANY_REFERENCE, NULL));
    Type array = frame_popped(verifier);
    if (array != NULL_TYPE && type_dimensions(array) == 0)
        return reject_array(verifier, TOP, "");
    return frame_push(verifier, INTEGER);
}

static Type type_of_constant(Verifier *verifier, uint16_t index)
{
    switch (verifier->file->tags[index]) {
    case CONSTANT_INTEGER: return INTEGER;
    case CONSTANT_FLOAT: return FLOAT;
    case CONSTANT_LONG: return LONG;
    case CONSTANT_DOUBLE: return DOUBLE;
    case CONSTANT_STRING: return STRING;
    case CONSTANT_CLASS: return CLASS;
    case CONSTANT_METHOD_HANDLE: return METHOD_HANDLE;
    case CONSTANT_METHOD_TYPE: return METHOD_TYPE;
    default: return type_of_field(verifier, name_and_type_of(verifier, index).second);
    }
}

static bool apply_return(Verifier *verifier, Opcode opcode)
{
    const char *wrong_type = "Wrong return type in function";
    Type declared = verifier->result_type;
    if (opcode == OP_RETURN) {
        if (declared != VOID)
            return REJECT(verifier, "%s", WORDING(verifier, "Method expects a return value", wrong_type));
        bool constructor =
            verifier->method->member.name->text[0] == '<' && verifier->method->member.name->text[1] == 'i';
        return !(constructor && verifier->frame.this_uninitialized) ||
               REJECT(verifier, "Constructor must call super() or this()%s", WORDING(verifier, " before return", ""));
    }
    Type expected = type_of_letter(opcode_info[opcode].pops[0]);
    REQUIRE(frame_pop(verifier, expected == ANY_REFERENCE && verifier->inferring ? OBJECT : expected, NULL));
    if (type_is_assignable(verifier, frame_popped(verifier), declared))
        return true;
    report_mismatch(verifier, frame_popped(verifier), "stack", verifier->frame.depth, declared,
                    " (from method signature)");
    const char *fault = declared == VOID ? "Method does not expect a return value" : "Bad return type";
    return REJECT(verifier, "%s", WORDING(verifier, fault, wrong_type));
}

static Type class_operand(Verifier *verifier)
{
    return type_of_class(verifier, code_constant(verifier));
}

bool instruction_apply(Verifier *verifier)
{
    const uint8_t *instruction = verifier->code->bytes + verifier->bci;
    Opcode opcode = instruction[0];
    switch (opcode) {
    case OP_ACONST_NULL: return frame_push(verifier, NULL_TYPE);
    case OP_LDC: return frame_push(verifier, type_of_constant(verifier, instruction[1]));
    case OP_LDC_W:
    case OP_LDC2_W: return frame_push(verifier, type_of_constant(verifier, code_constant(verifier)));
    case OP_ILOAD ... OP_ALOAD_3:
    case OP_ISTORE ... OP_ASTORE_3:
    case OP_IINC:
    case OP_RET:
    case OP_WIDE: return apply_local_access(verifier);
    case OP_IALOAD ... OP_SALOAD:
    case OP_IASTORE ... OP_SASTORE: return apply_array_access(verifier, opcode);
    case OP_POP ... OP_SWAP: return apply_shuffle(verifier, opcode);
    case OP_JSR:
    case OP_JSR_W:
        return frame_push(verifier,
                          MAKE_TYPE(KIND_ADDRESS, bytecode_branch_target(verifier->code->bytes, verifier->bci)));
    case OP_IRETURN ... OP_RETURN: return apply_return(verifier, opcode);
    case OP_GETSTATIC ... OP_PUTFIELD: return member_apply_field(verifier, opcode);
    case OP_INVOKEVIRTUAL ... OP_INVOKEDYNAMIC: return member_apply_call(verifier, opcode);
    /* No other slot can hold this type here: the first path to arrive has none, and all paths must agree. */
    case OP_NEW: return frame_push(verifier, MAKE_TYPE(KIND_UNINITIALIZED, verifier->bci));
    case OP_NEWARRAY:
        return frame_pop_slot(verifier, INTEGER, NULL) && frame_push(verifier, type_primitive_array(instruction[1]));
    case OP_ANEWARRAY:
        return frame_pop_slot(verifier, INTEGER, NULL) && frame_push(verifier, class_operand(verifier) + ONE_DIMENSION);
    case OP_MULTIANEWARRAY:
        for (unsigned i = 0; i < instruction[3]; i++)
            REQUIRE(frame_pop_slot(verifier, INTEGER, NULL));
        return frame_push(verifier, class_operand(verifier));
    case OP_ARRAYLENGTH: return apply_array_length(verifier);
    case OP_ATHROW: return frame_pop_slot(verifier, THROWABLE, "Can only throw Throwable objects");
    case OP_CHECKCAST: return frame_pop_slot(verifier, OBJECT, NULL) && frame_push(verifier, class_operand(verifier));
    case OP_INSTANCEOF: return frame_pop_slot(verifier, OBJECT, NULL) && frame_push(verifier, INTEGER);
    case OP_IF_ACMPEQ:
    case OP_IF_ACMPNE:
    case OP_MONITORENTER:
    case OP_MONITOREXIT:
        for (const char *letter = opcode_info[opcode].pops; *letter; letter++)
            REQUIRE(frame_pop_slot(verifier, verifier->inferring ? OBJECT : ANY_REFERENCE, NULL));
        return true;
    default: return apply_table_row(verifier, &opcode_info[opcode]);
    }
}
