#include "worker/classfile/null_message.h"

#include "worker/classfile/descriptor.h"
#include "worker/classfile/opcodes.h"
#include "worker/classfile/stack_sources.h"

#include <stdio.h>
#include <string.h>

/* How many steps of an access path such as a.b[i].c are spelled out. */
enum { MAXIMUM_DETAIL = 5 };

typedef struct {
    const ClassFile *file;
    const MethodInfo *method;
    StackSources sources;
    char *buffer;
    size_t size;
    size_t length;
} Message;

static void put_bytes(Message *message, const void *text, size_t length)
{
    if (message->length < message->size)
        memcpy(message->buffer + message->length, text, MIN(length, message->size - message->length));
    message->length += length;
}

static void put(Message *message, const char *text)
{
    put_bytes(message, text, strlen(text));
}

static void put_number(Message *message, const char *prefix, int number, const char *suffix)
{
    char text[40];
    snprintf(text, sizeof text, "%s%d%s", prefix, number, suffix);
    put(message, text);
}

/* With `by_prefix`, StringBuilder and the like lose their package too. */
static void put_class(Message *message, const char *name, size_t length, bool by_prefix)
{
    enum { PACKAGE_LENGTH = sizeof "java/lang/" - 1, NAME_LENGTH = sizeof "java/lang/Object" - 1 };
    bool common = (by_prefix ? length >= NAME_LENGTH : length == NAME_LENGTH) &&
                  (!memcmp(name, "java/lang/Object", NAME_LENGTH) || !memcmp(name, "java/lang/String", NAME_LENGTH));
    for (size_t i = common ? PACKAGE_LENGTH : 0; i < length; i++)
        put_bytes(message, name[i] == '/' ? "." : name + i, 1);
}

static void put_type(Message *message, const char *descriptor)
{
    const char *element = descriptor + strspn(descriptor, "[");
    if (*element == 'L')
        put_class(message, element + 1, strcspn(element + 1, ";"), true);
    else
        put(message, primitive_name(descriptor_type(*element)));
    for (; descriptor < element; descriptor++)
        put(message, "[]");
}

static MemberReference member_at(const Message *message, uint32_t bci)
{
    return classfile_member(message->file, bytes_u2(message->method->code.bytes + bci + 1));
}

static void put_qualified(Message *message, MemberReference member)
{
    const Symbol *owner = classfile_symbol(message->file, member.owner);
    put_class(message, owner->text, owner->length, false);
    put(message, ".");
    put(message, member.name->text);
}

static void put_method(Message *message, MemberReference method)
{
    put_qualified(message, method);
    put(message, "(");
    const char *first = method.descriptor->text + 1;
    for (const char *at = first; *at != ')'; at = descriptor_skip(at)) {
        put(message, at == first ? "" : ", ");
        put_type(message, at);
    }
    put(message, ")");
}

static void put_local(Message *message, uint32_t local, uint32_t bci, bool holds_argument)
{
    const MemberInfo *member = &message->method->member;
    Span name = classfile_local_name(message->file, &message->method->code, local, bci);
    uint32_t slot = !(member->access & ACC_STATIC);
    if (name.data) {
        put_bytes(message, name.data, name.size);
        return;
    }
    if (holds_argument && local < slot) {
        put(message, "this");
        return;
    }
    int position = 1;
    for (const char *at = member->descriptor->text + 1; holds_argument && *at != ')'; at = descriptor_skip(at)) {
        slot += type_slots(descriptor_type(*at));
        if (local < slot) {
            put_number(message, "<parameter", position, ">");
            return;
        }
        position++;
    }
    put_number(message, "<local", (int)local, ">");
}

static bool is_call(Opcode opcode)
{
    return opcode >= OP_INVOKEVIRTUAL && opcode <= OP_INVOKEINTERFACE;
}

/* Writes the expression that gave the instruction at `bci` one of its operands. False if it has no spelling. */
static bool put_operand(Message *message, uint32_t bci, uint32_t above, unsigned detail)
{
    const uint8_t *code = message->method->code.bytes;
    uint32_t source = stack_sources_at(&message->sources, bci, above);
    if (detail == 0 || source == NO_SOURCE)
        return false;
    uint32_t local;
    Opcode access = bytecode_local_access(code, source, &local);
    if (access == OP_ILOAD || access == OP_ALOAD) {
        put_local(message, local, source, local < 64 && !(message->sources.stacks[bci]->written_locals >> local & 1));
        return true;
    }
    switch (code[source]) {
    case OP_ACONST_NULL: put(message, "null"); return true;
    case OP_ICONST_M1 ... OP_ICONST_5: put_number(message, "", code[source] - OP_ICONST_0, ""); return true;
    case OP_BIPUSH: put_number(message, "", (int8_t)code[source + 1], ""); return true;
    case OP_SIPUSH: put_number(message, "", (int16_t)bytes_u2(code + source + 1), ""); return true;
    case OP_IALOAD:
    case OP_AALOAD:
        put(message, put_operand(message, source, 1, detail - 1) ? "[" : "...[");
        /* An index costs no detail, so the length of the message is what bounds the nesting. */
        put(message, message->length < KIB && put_operand(message, source, 0, detail) ? "]" : "...]");
        return true;
    case OP_GETSTATIC: put_qualified(message, member_at(message, source)); return true;
    case OP_GETFIELD:
        put(message, put_operand(message, source, 0, detail - 1) ? "." : "");
        put(message, member_at(message, source).name->text);
        return true;
    default:
        if (is_call(code[source]))
            put_method(message, member_at(message, source));
        return is_call(code[source]);
    }
}

/* False if the instruction uses no reference that could be null. */
static bool put_action(Message *message, uint32_t bci)
{
    static const char *const elements[] = {"int", "long", "float", "double", "object", "byte/boolean", "char", "short"};
    Opcode opcode = message->method->code.bytes[bci];
    switch (opcode) {
    case OP_IALOAD ... OP_SALOAD:
    case OP_IASTORE ... OP_SASTORE:
        put(message, opcode < OP_IASTORE ? "Cannot load from " : "Cannot store to ");
        put(message, elements[opcode - (opcode < OP_IASTORE ? OP_IALOAD : OP_IASTORE)]);
        put(message, " array");
        return true;
    case OP_ARRAYLENGTH: put(message, "Cannot read the array length"); return true;
    case OP_ATHROW: put(message, "Cannot throw exception"); return true;
    case OP_MONITORENTER: put(message, "Cannot enter synchronized block"); return true;
    case OP_MONITOREXIT: put(message, "Cannot exit synchronized block"); return true;
    case OP_GETFIELD:
    case OP_PUTFIELD:
        put(message, opcode == OP_GETFIELD ? "Cannot read field \"" : "Cannot assign field \"");
        put(message, member_at(message, bci).name->text);
        put(message, "\"");
        return true;
    case OP_INVOKEVIRTUAL:
    case OP_INVOKESPECIAL:
    case OP_INVOKEINTERFACE:
        if (symbol_equals(member_at(message, bci).name, "<init>"))
            return false;
        put(message, "Cannot invoke \"");
        put_method(message, member_at(message, bci));
        put(message, "\"");
        return true;
    default: return false;
    }
}

/* The reference that an instruction uses is always its lowest operand. */
static void put_cause(Message *message, uint32_t bci)
{
    const Code *code = &message->method->code;
    uint32_t above = bytecode_stack_effect(message->file, code->bytes, bci).pops - 1;
    stack_sources_analyze(&message->sources, message->file, code, bci);
    uint32_t source = stack_sources_at(&message->sources, bci, above);
    if (source != NO_SOURCE) {
        put(message, is_call(code->bytes[source]) ? " because the return value of \"" : " because \"");
        if (put_operand(message, bci, above, MAXIMUM_DETAIL))
            put(message, "\" is null");
    }
    stack_sources_release(&message->sources);
}

size_t null_message(const ClassFile *file, const MethodInfo *method, uint32_t bci, char *buffer, size_t size)
{
    Message message = {.file = file, .method = method, .buffer = buffer, .size = size};
    if (bci < method->code.length && put_action(&message, bci))
        put_cause(&message, bci);
    if (size > 0)
        buffer[MIN(message.length, size - 1)] = '\0';
    return message.length;
}
