#include "tests/worker/classfile/inspect.h"

#include "tests/worker/classfile/jdk_classes.h"
#include "worker/classfile/descriptor.h"
#include "worker/classfile/null_message.h"
#include "worker/classfile/spans.h"

static void inspect_class_list(const ClassFile *file, const uint8_t *attributes, const char *name, size_t entry_size)
{
    Span body = classfile_attribute(file, attributes, name);
    for (size_t i = 0; body.data && i < bytes_u2(body.data); i++)
        CHECK(classfile_tag(file, bytes_u2(body.data + 2 + i * entry_size)) == CONSTANT_CLASS);
}

static void inspect_member(const ClassFile *file, const MemberInfo *member)
{
    const char *descriptor = member->descriptor->text;
    const char *last = descriptor[0] == '(' ? descriptor_result(descriptor) : descriptor;
    CHECK(descriptor_skip(last) == descriptor + member->descriptor->length);
    Span signature = classfile_attribute(file, member->attributes, "Signature");
    CHECK(!signature.data || classfile_tag(file, bytes_u2(signature.data)) == CONSTANT_UTF8);
}

static void inspect_method(const ClassFile *file, const MethodInfo *method)
{
    const Code *code = &method->code;
    inspect_member(file, &method->member);
    inspect_class_list(file, method->member.attributes, "Exceptions", 2);
    CHECK(!code->bytes == !!(method->member.access & (ACC_NATIVE | ACC_ABSTRACT)));
    if (!code->bytes)
        return;
    CHECK(descriptor_argument_slots(method->member.descriptor->text) + !(method->member.access & ACC_STATIC) <=
          code->max_locals);
    CHECK(classfile_line_number(file, code, code->length - 1U) >= -1);
    CHECK(classfile_local_name(file, code, 0, 0).size < file->bytes.size);
}

static void inspect_constant(const ClassFile *file, uint16_t index)
{
    ConstantTag tag = file->tags[index];
    if (tag == CONSTANT_UTF8 || tag == CONSTANT_CLASS || tag == CONSTANT_STRING || tag == CONSTANT_METHOD_TYPE) {
        Span text = classfile_text(file, index);
        CHECK(span_equals(text, classfile_symbol(file, index)->text));
    } else if (tag >= CONSTANT_DYNAMIC) {
        MemberReference reference = classfile_member(file, index);
        CHECK(reference.owner < file->bootstrap_count);
        CHECK(classfile_tag(file, bytes_u2(file->bootstraps[reference.owner])) == CONSTANT_METHOD_HANDLE);
    } else if (tag >= CONSTANT_FIELDREF && tag <= CONSTANT_INTERFACE_METHODREF) {
        CHECK((classfile_member(file, index).descriptor->text[0] == '(') == (tag != CONSTANT_FIELDREF));
    }
}

bool inspect_format(Span bytes)
{
    size_t symbols = symbol_count();
    size_t scratch = memory_used(ARENA_SCRATCH);
    Pool pool = {.arena = ARENA_METADATA};
    ClassError error = {0};
    ClassFile *file = classfile_parse(bytes, &(ParseOptions){.vm_annotations = true}, &pool, &error);
    CHECK(file || (error.exception && error.message[0]));
    if (file) {
        for (uint16_t i = 1; i < file->constant_count; i++)
            inspect_constant(file, i);
        for (unsigned i = 0; i < file->field_count; i++)
            inspect_member(file, &file->fields[i]);
        for (unsigned i = 0; i < file->method_count; i++)
            inspect_method(file, &file->methods[i]);
        inspect_class_list(file, file->attributes, "InnerClasses", 8);
        inspect_class_list(file, file->attributes, "NestMembers", 2);
        inspect_class_list(file, file->attributes, "PermittedSubclasses", 2);
        classfile_release(file);
    }
    pool_release(&pool);
    CHECK(symbol_count() == symbols && memory_used(ARENA_SCRATCH) == scratch);
    return file != NULL;
}

static void inspect_instructions(const ClassFile *file, const MethodInfo *method)
{
    enum { DESCRIBED_PREFIX = 200 }; /* Each description analyzes the method anew. */
    const Code *code = &method->code;
    uint32_t bci = 0;
    for (; bci < code->length; bci += bytecode_length(code->bytes, bci)) {
        const OpcodeInfo *info = &opcode_info[code->bytes[bci]];
        uint32_t local = 0;
        char message[64];
        CHECK(info->name);
        CHECK(!(info->flags & OPCODE_BRANCH) || bytecode_branch_target(code->bytes, bci) < code->length);
        CHECK(bytecode_local_access(code->bytes, bci, &local) == OP_NOP || local < code->max_locals);
        StackEffect effect = bytecode_stack_effect(file, code->bytes, bci);
        CHECK(file->major_version < JAVA_7_VERSION || MAX(effect.pops, effect.pushes) <= code->max_stack);
        if (bci < DESCRIBED_PREFIX && null_message(file, method, bci, message, sizeof message))
            CHECK(strncmp(message, "Cannot ", 7) == 0);
    }
    CHECK(bci == code->length);
}

bool inspect_code(Span bytes)
{
    size_t scratch = memory_used(ARENA_SCRATCH);
    Pool pool = {.arena = ARENA_METADATA};
    ClassError error;
    ClassFile *file = classfile_parse(bytes, &(ParseOptions){0}, &pool, &error);
    bool accepted = file && jdk_verify(file, &error, NULL) == VERIFY_ACCEPTED;
    for (unsigned i = 0; accepted && i < file->method_count; i++)
        inspect_instructions(file, &file->methods[i]);
    if (file)
        classfile_release(file);
    pool_release(&pool);
    CHECK(memory_used(ARENA_SCRATCH) == scratch);
    return accepted;
}
