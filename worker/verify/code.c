/* worker/verify/code.c: the constraints on code that need no frame (JVMS 4.9.1). */
#include "worker/verify/verifier.h"

#define TAG(name) (1U << CONSTANT_##name)

/* Zero if the switch is malformed or does not fit. */
static uint32_t switch_length(const Code *code, uint32_t bci)
{
    uint32_t operands = (uint32_t)align_up(bci + 1, 4);
    bool is_table = code->bytes[bci] == OP_TABLESWITCH;
    uint32_t cases = operands + (is_table ? 12 : 8);
    if (cases > code->length)
        return 0;
    int64_t count = bytes_s4(code->bytes + operands + 4);
    if (is_table)
        count = bytes_s4(code->bytes + operands + 8) - count + 1;
    if (count < (is_table ? 1 : 0) || count * (is_table ? 4 : 8) > code->length - cases)
        return 0;
    return cases - bci + (uint32_t)count * (is_table ? 4 : 8);
}

/* Zero if no instruction starts with these bytes. */
static uint32_t instruction_length(const Code *code, uint32_t bci)
{
    switch (code->bytes[bci]) {
    case OP_TABLESWITCH:
    case OP_LOOKUPSWITCH: return switch_length(code, bci);
    case OP_WIDE:
        switch (bci + 1 < code->length ? code->bytes[bci + 1] : OP_NOP) {
        case OP_ILOAD ... OP_ALOAD:
        case OP_ISTORE ... OP_ASTORE:
        case OP_RET: return 4;
        case OP_IINC: return 6;
        default: return 0;
        }
    default: return opcode_info[code->bytes[bci]].length;
    }
}

bool code_mark_instructions(Verifier *verifier)
{
    const Code *code = verifier->code;
    uint8_t *marks = METHOD_NEW(verifier, uint8_t, code->length + 1U);
    REQUIRE(marks);
    verifier->marks = marks;
    for (uint32_t bci = 0; bci < code->length;) {
        uint32_t length = instruction_length(code, bci);
        if (UNLIKELY(length == 0 || length > code->length - bci)) {
            verifier->bci = bci;
            if (!verifier->inferring)
                return REJECT(verifier, "Bad instruction");
            return REJECT(verifier,
                          length ? "Code stops in the middle of instruction  starting at offset %u"
                                 : "Illegal instruction found at offset %u",
                          bci);
        }
        marks[bci] = MARK_INSTRUCTION;
        bci += length;
    }
    return true;
}

static bool check_handler(Verifier *verifier, const ExceptionHandler *handler, Type *catch_type)
{
    if (!code_is_instruction(verifier, handler->start))
        return REJECT_FORMAT(verifier,
                             WORDING(verifier, "Illegal exception table start_pc %u", "Illegal exception table range"),
                             handler->start);
    if (handler->end != verifier->code->length && !code_is_instruction(verifier, handler->end))
        return REJECT_FORMAT(verifier,
                             WORDING(verifier, "Illegal exception table end_pc %u", "Illegal exception table range"),
                             handler->end);
    if (!code_is_instruction(verifier, handler->handler) || (verifier->inferring && handler->handler == 0))
        return REJECT_FORMAT(
            verifier, WORDING(verifier, "Illegal exception table handler_pc %u", "Illegal exception table handler"),
            handler->handler);
    verifier->marks[handler->start] |= MARK_TRY_START;
    *catch_type = handler->catch_type ? type_of_class(verifier, handler->catch_type) : THROWABLE;
    if (type_is_assignable(verifier, *catch_type, THROWABLE))
        return true;
    verifier->bci = handler->handler;
    report_types(verifier, *catch_type, THROWABLE);
    return REJECT(verifier,
                  WORDING(verifier, "Catch type is not a subclass of Throwable in exception handler %u",
                          "catch_type not a subclass of Throwable"),
                  handler->handler);
}

bool code_check_handlers(Verifier *verifier)
{
    const Code *code = verifier->code;
    if (code->handler_count == 0)
        return true;
    if (verifier->inferring && code->max_stack == 0)
        return REJECT(verifier, "Stack size too large");
    verifier->catch_types = METHOD_NEW(verifier, Type, code->handler_count);
    REQUIRE(verifier->catch_types);
    for (unsigned i = 0; i < code->handler_count; i++)
        REQUIRE(check_handler(verifier, &code->handlers[i], &verifier->catch_types[i]));
    return true;
}

bool code_check_variable_ranges(Verifier *verifier)
{
    for (AttributeWalk walk = attribute_walk(classfile_code_attributes(verifier->code)); attribute_walk_next(&walk);) {
        if (!span_equals(classfile_text(verifier->file, walk.name), "LocalVariableTable"))
            continue;
        for (uint32_t at = 2; at < walk.body.size; at += 10) {
            uint32_t start = bytes_u2(walk.body.data + at);
            uint32_t length = bytes_u2(walk.body.data + at + 2);
            if (!code_is_instruction(verifier, start))
                return REJECT_FORMAT(verifier, "Illegal local variable table start_pc %u", start);
            if (start + length != verifier->code->length && !code_is_instruction(verifier, start + length))
                return REJECT_FORMAT(verifier, "Illegal local variable table length %u", length);
        }
    }
    return true;
}

static COLD bool reject_constant(Verifier *verifier, uint16_t index)
{
    const ClassFile *file = verifier->file;
    report_reason(verifier, "Constant pool index %u is invalid", index);
    if (index == 0 || index >= file->constant_count)
        return REJECT(verifier,
                      WORDING(verifier, "Illegal constant pool index %u in class %s", "Illegal constant pool index"),
                      index, report_class(verifier).text);
    return REJECT(
        verifier,
        WORDING(verifier, "Illegal type at constant pool entry %u in class %s", "Illegal type in constant pool"), index,
        report_class(verifier).text);
}

static inline bool require_constant(Verifier *verifier, uint16_t index, unsigned tags)
{
    return (tags >> classfile_tag(verifier->file, index) & 1) || reject_constant(verifier, index);
}

static bool check_ldc(Verifier *verifier, uint16_t index, bool wide)
{
    unsigned tags = TAG(INTEGER) | TAG(FLOAT) | TAG(STRING) | TAG(METHOD_HANDLE) | TAG(METHOD_TYPE);
    if (verifier->file->major_version >= JAVA_5_VERSION)
        tags |= TAG(CLASS);
    if (wide)
        tags = TAG(LONG) | TAG(DOUBLE);
    if (classfile_tag(verifier->file, index) == CONSTANT_DYNAMIC) {
        Type type = type_of_field(verifier, name_and_type_of(verifier, index).second);
        REQUIRE(type != TOP);
        tags = type_is_wide(type) == wide ? TAG(DYNAMIC) : 0;
    }
    return require_constant(verifier, index, tags);
}

static bool check_switch(Verifier *verifier)
{
    const uint8_t *bytes = verifier->code->bytes;
    for (uint32_t at = verifier->bci + 1; at % 4 && verifier->file->major_version < JAVA_7_VERSION; at++) {
        if (bytes[at])
            return REJECT(verifier, WORDING(verifier, "Nonzero padding byte in lookupswitch or tableswitch",
                                            "Non zero padding bytes in switch"));
    }
    SwitchTable table = bytecode_switch(bytes, verifier->bci);
    for (uint32_t i = 1; i < table.count && !table.is_table; i++) {
        if (switch_key(&table, i - 1) >= switch_key(&table, i))
            return REJECT(verifier, WORDING(verifier, "Bad lookupswitch instruction", "Unsorted lookup switch"));
    }
    return true;
}

static bool check_field(Verifier *verifier, Opcode opcode)
{
    const ClassFile *file = verifier->file;
    uint16_t index = code_constant(verifier);
    REQUIRE(require_constant(verifier, index, TAG(FIELDREF)));
    Type owner = type_of_class(verifier, file->constants[index].first);
    REQUIRE(owner != TOP);
    if (opcode < OP_GETFIELD || verifier->inferring || type_dimensions(owner) == 0)
        return true;
    return REJECT(verifier, "Expecting reference to class in class %s at constant pool index %u",
                  report_class(verifier).text, index);
}

static bool is_direct_interface(Verifier *verifier, Type type)
{
    const ClassFile *file = verifier->file;
    REQUIRE(verifier_spend(verifier, file->interface_count));
    for (unsigned i = 0; i < file->interface_count; i++) {
        if (type_of_class(verifier, file->interfaces[i]) == type)
            return true;
    }
    return false;
}

/* A method that is called without selection belongs to this class, a superclass or a direct superinterface. */
static bool check_special_owner(Verifier *verifier, Type owner)
{
    if (owner == verifier->this_type || owner == verifier->super_type)
        return true;
    if (verifier->inferring)
        return type_names_superclass(verifier, owner) || REJECT(verifier, "Illegal use of nonvirtual function call");
    if (is_direct_interface(verifier, owner))
        return true;
    if (!type_is_assignable(verifier, verifier->this_type, owner))
        return REJECT(verifier, "Bad invokespecial instruction: current class isn't assignable to reference class.");
    return owner == OBJECT || !loaded_is_interface(verifier, type_load(verifier, owner)) ||
           REJECT(verifier,
                  "Bad invokespecial instruction: interface method to invoke is not in a direct superinterface.");
}

static bool check_call_operands(Verifier *verifier, Opcode opcode, const Signature *signature)
{
    const uint8_t *operands = verifier->code->bytes + verifier->bci + 3;
    if (opcode == OP_INVOKEINTERFACE && operands[0] != signature->slot_count + 1)
        return REJECT(verifier, WORDING(verifier, "Inconsistent args count operand in invokeinterface",
                                        "Inconsistent args_size for invokeinterface"));
    if (opcode == OP_INVOKEINTERFACE && operands[1])
        return REJECT(verifier, "Fourth operand byte of invokeinterface must be zero");
    if (opcode == OP_INVOKEDYNAMIC && (operands[0] || operands[1]))
        return REJECT(verifier, "Third and fourth operand bytes of invokedynamic must be zero");
    return true;
}

static bool check_call(Verifier *verifier, Opcode opcode)
{
    const ClassFile *file = verifier->file;
    uint16_t index = code_constant(verifier);
    unsigned tags = TAG(METHODREF);
    if (opcode == OP_INVOKEDYNAMIC && verifier->inferring)
        return REJECT(verifier, "invokedynamic bytecode is not supported in this class file version");
    if (opcode == OP_INVOKEDYNAMIC)
        tags = TAG(INVOKE_DYNAMIC);
    else if (opcode == OP_INVOKEINTERFACE)
        tags = TAG(INTERFACE_METHODREF);
    else if (opcode != OP_INVOKEVIRTUAL && file->major_version >= JAVA_8_VERSION)
        tags |= TAG(INTERFACE_METHODREF);
    REQUIRE(require_constant(verifier, index, tags));

    Constant name_and_type = name_and_type_of(verifier, index);
    const Signature *signature = signature_of(verifier, name_and_type.second);
    Type owner = opcode == OP_INVOKEDYNAMIC ? OBJECT : type_of_class(verifier, file->constants[index].first);
    REQUIRE(signature && owner != TOP && check_call_operands(verifier, opcode, signature));
    Span name = classfile_text(file, name_and_type.first);
    if (name.data[0] != '<')
        return opcode != OP_INVOKESPECIAL || check_special_owner(verifier, owner);
    if (!span_equals(name, "<init>"))
        return REJECT(verifier, "Illegal call to internal method");
    if (opcode != OP_INVOKESPECIAL)
        return REJECT(verifier, WORDING(verifier, "Illegal call to internal method",
                                        "Must call initializers using invokespecial"));
    return signature->result == VOID || REJECT(verifier, "Return type must be void in <init> method");
}

static bool check_class_operand(Verifier *verifier, Opcode opcode)
{
    REQUIRE(require_constant(verifier, code_constant(verifier), TAG(CLASS)));
    Type type = type_of_class(verifier, code_constant(verifier));
    REQUIRE(type != TOP);
    unsigned dimensions = type_dimensions(type);
    if (opcode == OP_NEW && dimensions > 0)
        return REJECT(verifier,
                      WORDING(verifier, "Illegal new instruction", "Illegal creation of multi-dimensional array"));
    if (opcode == OP_ANEWARRAY && dimensions == MAXIMUM_DIMENSIONS)
        return REJECT(verifier, WORDING(verifier, "Illegal anewarray instruction, array has more than 255 dimensions",
                                        "Array with too many dimensions"));
    if (opcode != OP_MULTIANEWARRAY)
        return true;
    unsigned counts = verifier->code->bytes[verifier->bci + 3];
    if (dimensions == 0 && !verifier->inferring)
        return REJECT(verifier, "Illegal constant pool index in multianewarray instruction");
    return (counts > 0 && counts <= dimensions) ||
           REJECT(
               verifier,
               WORDING(verifier, "Illegal dimension in multianewarray instruction: %u", "Illegal dimension argument"),
               counts);
}

bool code_check_operands(Verifier *verifier)
{
    const uint8_t *instruction = verifier->code->bytes + verifier->bci;
    Opcode opcode = instruction[instruction[0] == OP_WIDE];
    switch (opcode) {
    case OP_LDC: return check_ldc(verifier, instruction[1], false);
    case OP_LDC_W:
    case OP_LDC2_W: return check_ldc(verifier, code_constant(verifier), opcode == OP_LDC2_W);
    case OP_TABLESWITCH:
    case OP_LOOKUPSWITCH: return check_switch(verifier);
    case OP_GETSTATIC ... OP_PUTFIELD: return check_field(verifier, opcode);
    case OP_INVOKEVIRTUAL ... OP_INVOKEDYNAMIC: return check_call(verifier, opcode);
    case OP_NEW:
    case OP_ANEWARRAY:
    case OP_CHECKCAST:
    case OP_INSTANCEOF:
    case OP_MULTIANEWARRAY: return check_class_operand(verifier, opcode);
    case OP_NEWARRAY:
        return (instruction[1] >= TYPE_BOOLEAN && instruction[1] <= TYPE_LONG) ||
               REJECT(verifier, WORDING(verifier, "Illegal newarray instruction", "Bad type passed to newarray"));
    case OP_JSR:
    case OP_JSR_W:
    case OP_RET:
        return verifier->inferring ||
               REJECT(verifier, instruction[0] == OP_WIDE ? "Bad wide instruction" : "Bad instruction: %02x", opcode);
    default: return true;
    }
}

bool code_visit_targets(Verifier *verifier, bool (*visit)(Verifier *verifier, uint32_t target))
{
    const uint8_t *bytes = verifier->code->bytes;
    Opcode opcode = bytes[verifier->bci];
    if (opcode_info[opcode].flags & OPCODE_BRANCH)
        return visit(verifier, bytecode_branch_target(bytes, verifier->bci));
    if (opcode != OP_TABLESWITCH && opcode != OP_LOOKUPSWITCH)
        return true;
    SwitchTable table = bytecode_switch(bytes, verifier->bci);
    REQUIRE(visit(verifier, table.default_target));
    for (uint32_t i = 0; i < table.count; i++)
        REQUIRE(visit(verifier, switch_target(&table, i)));
    return true;
}
