/* worker/verify/report.c: the text of verification errors. Each starts as HotSpot's does. */
#include "worker/classfile/descriptor.h"
#include "worker/verify/verifier.h"

#include <stdarg.h>
#include <stdio.h>

static PRINTF_LIKE(3, 0) void append_list(char *text, size_t size, const char *format, va_list arguments)
{
    size_t length = strlen(text);
    vsnprintf(text + length, size - length, format, arguments);
}

static PRINTF_LIKE(3, 4) void append(char *text, size_t size, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    append_list(text, size, format, arguments);
    va_end(arguments);
}

#define APPEND(array, ...) append(array, sizeof(array), __VA_ARGS__)

static ReportText name_object_type(const Verifier *verifier, Type type)
{
    ReportText name = {"'"};
    unsigned dimensions = type_dimensions(type);
    for (unsigned i = 0; i < dimensions; i++)
        APPEND(name.text, "[");
    if (type_has_primitive_element(type))
        APPEND(name.text, "%c'", "ZCFDBSIJ"[type_payload(type) - TYPE_BOOLEAN]);
    else
        APPEND(name.text, dimensions ? "L%.*s;'" : "%.*s'", SPAN_ARGUMENTS(verifier->classes[type_payload(type)].name));
    return name;
}

static ReportText name_type(const Verifier *verifier, Type type)
{
    static const char *const simple[] = {"top",    "integer",    "float", "long", "long_2nd",
                                         "double", "double_2nd", "null",  "void", "reference type"};
    ReportText name = {""};
    switch (type_kind(type)) {
    case KIND_SIMPLE: APPEND(name.text, "%s", simple[type_payload(type)]); break;
    case KIND_OBJECT: return name_object_type(verifier, type);
    case KIND_ADDRESS: APPEND(name.text, "returnAddress"); break;
    case KIND_UNINITIALIZED:
        APPEND(name.text, type == UNINITIALIZED_THIS ? "uninitializedThis" : "uninitialized %u", type_payload(type));
    }
    return name;
}

ReportText report_mnemonic(const Verifier *verifier)
{
    const Code *code = verifier->code;
    const char *name = verifier->bci < code->length ? opcode_info[code->bytes[verifier->bci]].name : "<invalid>";
    ReportText mnemonic = {""};
    APPEND(mnemonic.text, "%s", name ? name : "<illegal>");
    for (char *at = mnemonic.text; *at; at++) {
        if (*at >= 'A' && *at <= 'Z')
            *at += 'a' - 'A';
    }
    return mnemonic;
}

void report_reason(Verifier *verifier, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(verifier->reason, sizeof verifier->reason, format, arguments);
    va_end(arguments);
}

void report_mismatch(Verifier *verifier, Type found, const char *place, uint32_t index, Type expected,
                     const char *origin)
{
    report_reason(verifier, "Type %s (current frame, %s[%u]) is not assignable to %s%s",
                  name_type(verifier, found).text, place, index, name_type(verifier, expected).text, origin);
}

void report_popped(Verifier *verifier)
{
    report_reason(verifier, "Invalid type: %s (current frame, stack[%u])",
                  name_type(verifier, frame_popped(verifier)).text, verifier->frame.depth);
}

void report_types(Verifier *verifier, Type found, Type expected)
{
    report_reason(verifier, "Type %s is not assignable to %s", name_type(verifier, found).text,
                  name_type(verifier, expected).text);
}

/* False if an earlier failure stands. */
static bool begin_error(Verifier *verifier, const char *exception)
{
    if (verifier->result != VERIFY_ACCEPTED)
        return false;
    verifier->result = VERIFY_REJECTED;
    verifier->error->exception = exception;
    verifier->error->message[0] = '\0';
    return true;
}

static const char *verified_name(const Verifier *verifier)
{
    return classfile_symbol(verifier->file, verifier->file->this_class)->text;
}

static PRINTF_LIKE(2, 0) void append_headline(Verifier *verifier, const char *format, va_list arguments)
{
    ClassError *error = verifier->error;
    const MemberInfo *method = &verifier->method->member;
    if (verifier->inferring)
        APPEND(error->message, "(class: %s, method: %s signature: %s) ", verified_name(verifier), method->name->text,
               method->descriptor->text);
    append_list(error->message, sizeof error->message, format, arguments);
}

void report_verify_error(Verifier *verifier, const char *format, ...)
{
    if (!begin_error(verifier, "java/lang/VerifyError"))
        return;
    va_list arguments;
    va_start(arguments, format);
    append_headline(verifier, format, arguments);
    va_end(arguments);
    const MemberInfo *method = &verifier->method->member;
    APPEND(verifier->error->message, "\nException Details:\n  Location:\n    %s.%s%s @%u: %s\n  Reason:\n    %s\n",
           verified_name(verifier), method->name->text, method->descriptor->text, verifier->bci,
           report_mnemonic(verifier).text, verifier->reason[0] ? verifier->reason : "Error exists in the bytecode");
}

static void replace_slashes(char *text)
{
    while ((text = strchr(text, '/')))
        *text = '.';
}

ReportText report_class(const Verifier *verifier)
{
    ReportText name = {""};
    APPEND(name.text, "%s", verified_name(verifier));
    replace_slashes(name.text);
    return name;
}

static void append_source_type(ClassError *error, const char *descriptor)
{
    const char *element = descriptor + strspn(descriptor, "[");
    if (*element == 'L')
        APPEND(error->message, "%.*s", (int)strcspn(element + 1, ";"), element + 1);
    else
        APPEND(error->message, "%s", primitive_name(descriptor_type(*element)));
    for (; descriptor < element; descriptor++)
        APPEND(error->message, "[]");
}

void report_format_error(Verifier *verifier, const char *format, ...)
{
    if (!begin_error(verifier, "java/lang/ClassFormatError"))
        return;
    va_list arguments;
    va_start(arguments, format);
    append_headline(verifier, format, arguments);
    va_end(arguments);
    if (verifier->inferring)
        return;
    ClassError *error = verifier->error;
    const MemberInfo *method = &verifier->method->member;
    APPEND(error->message, " in method '");
    append_source_type(error, descriptor_result(method->descriptor->text));
    APPEND(error->message, " ");
    APPEND(error->message, "%s", verified_name(verifier));
    APPEND(error->message, ".%s(", method->name->text);
    for (const char *at = method->descriptor->text + 1; *at != ')'; at = descriptor_skip(at)) {
        append_source_type(error, at);
        APPEND(error->message, "%s", *descriptor_skip(at) == ')' ? "" : ", ");
    }
    APPEND(error->message, ")'");
    replace_slashes(error->message);
}

void report_unreadable_map(Verifier *verifier, const char *fault)
{
    if (!verifier->is_final)
        verifier->result = VERIFY_ACCEPTED;
    if (!begin_error(verifier, "java/lang/ClassFormatError"))
        return;
    verifier->is_final = true;
    APPEND(verifier->error->message, "StackMapTable format error: %s", fault);
}

void report_unlinkable(Verifier *verifier)
{
    if (!begin_error(verifier, "java/lang/LinkageError"))
        return;
    verifier->is_final = true;
    APPEND(verifier->error->message,
           "Illegal class file encountered: the stack's depth is inconsistent after an unreachable jsr in method %s.%s",
           verified_name(verifier), verifier->method->member.name->text);
}

void report_limit(Verifier *verifier, const char *exception, const char *resource)
{
    if (!begin_error(verifier, exception))
        return;
    verifier->is_final = true;
    APPEND(verifier->error->message, "Verifying class %s takes more %s than is allowed", verified_name(verifier),
           resource);
    if (verifier->method)
        APPEND(verifier->error->message, ", in method %s%s", verifier->method->member.name->text,
               verifier->method->member.descriptor->text);
}
