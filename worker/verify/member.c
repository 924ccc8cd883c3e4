/* worker/verify/member.c: field accesses and calls, with the rules for constructors (JVMS 4.10.2.4) and for protected
 * members (JVMS 4.10.1.8). */
#include "worker/verify/verifier.h"

enum { PROTECTION_UNKNOWN, PROTECTION_NONE, PROTECTION_APPLIES };

static Symbol *existing_symbol(const ClassFile *file, uint16_t index)
{
    Span text = classfile_text(file, index);
    return symbol_find((const char *)text.data, text.size);
}

/* The member of `holder` that the reference at `index` names, or NULL. */
static const MemberInfo *declared_member(Verifier *verifier, const ClassFile *holder, uint16_t index)
{
    Constant name_and_type = name_and_type_of(verifier, index);
    const Symbol *name = existing_symbol(verifier->file, name_and_type.first);
    const Symbol *descriptor = existing_symbol(verifier->file, name_and_type.second);
    bool is_field = verifier->file->tags[index] == CONSTANT_FIELDREF;
    unsigned count = is_field ? holder->field_count : holder->method_count;
    if (!name || !descriptor || !verifier_spend(verifier, count + (name->length + descriptor->length) / 4U))
        return NULL;
    for (unsigned i = 0; i < count; i++) {
        const MemberInfo *member = is_field ? &holder->fields[i] : &holder->methods[i].member;
        if (member->name == name && member->descriptor == descriptor)
            return member;
    }
    return NULL;
}

/* Whether the reference leads to a protected member that a superclass in another package declares. */
static bool find_protection(Verifier *verifier, uint16_t index, Type owner)
{
    const VerifyContext *context = verifier->context;
    void *holder = type_names_superclass(verifier, owner) ? type_load(verifier, owner) : NULL;
    if (!holder || !loaded_extends(verifier, type_load(verifier, verifier->this_type), holder))
        return false;
    for (; holder && verifier_spend(verifier, 16); holder = context->superclass_of(context->context, holder)) {
        const MemberInfo *member = declared_member(verifier, context->file_of(context->context, holder), index);
        if (member)
            return (member->access & ACC_PROTECTED) && !context->in_same_package(context->context, holder);
    }
    return false;
}

/* Such a member may only be used on an instance of the verified class. */
static bool check_protected(Verifier *verifier, Type owner, Type receiver, const char *subject)
{
    if (receiver == verifier->this_type || owner == verifier->this_type)
        return true;
    uint16_t index = code_constant(verifier);
    uint8_t *protection = &verifier->facts[index].protection;
    if (*protection == PROTECTION_UNKNOWN) {
        bool applies = find_protection(verifier, index, owner);
        REQUIRE(verifier->result == VERIFY_ACCEPTED);
        *protection = applies ? PROTECTION_APPLIES : PROTECTION_NONE;
    }
    if (*protection == PROTECTION_NONE)
        return true;
    /* An array's clone is public, but old compilers name it through Object. */
    if (owner == OBJECT && type_dimensions(receiver) > 0 &&
        span_equals(classfile_text(verifier->file, name_and_type_of(verifier, index).first), "clone"))
        return true;
    /* Object passes for any interface elsewhere, but not here. */
    if ((receiver != OBJECT || verifier->inferring) && type_is_assignable(verifier, receiver, verifier->this_type))
        return true;
    report_mismatch(verifier, receiver, "stack", verifier->frame.depth, verifier->this_type, "");
    if (verifier->inferring)
        return REJECT(verifier, "Bad access to protected data");
    if (subject)
        return REJECT(verifier, "Bad access to protected %s", subject);
    return REJECT(verifier, "Bad access to protected data in %s", report_mnemonic(verifier).text);
}

static Type owner_of(Verifier *verifier, uint16_t index)
{
    return type_of_class(verifier, verifier->file->constants[index].first);
}

static const char wrong_field_owner[] = "Incompatible type for getting or setting field";

/* A constructor may set its class's own fields before it calls the next constructor. */
static bool pop_stored_object(Verifier *verifier, uint16_t index, Type owner)
{
    Frame *frame = &verifier->frame;
    if (frame->depth > 0 && frame->stack[frame->depth - 1] == UNINITIALIZED_THIS && owner == verifier->this_type &&
        declared_member(verifier, verifier->file, index))
        frame->stack[frame->depth - 1] = owner;
    REQUIRE(frame_pop_slot(verifier, verifier->inferring ? owner : TOP, wrong_field_owner));
    if (type_is_assignable(verifier, frame_popped(verifier), owner))
        return true;
    report_mismatch(verifier, frame_popped(verifier), "stack", frame->depth, owner, "");
    return REJECT(verifier, "Bad type on operand stack in putfield");
}

bool member_apply_field(Verifier *verifier, Opcode opcode)
{
    uint16_t index = code_constant(verifier);
    Type owner = owner_of(verifier, index);
    Type type = type_of_field(verifier, name_and_type_of(verifier, index).second);
    REQUIRE(type != TOP);
    if (opcode == OP_PUTSTATIC || opcode == OP_PUTFIELD)
        REQUIRE(frame_pop(verifier, type, "Bad type in putfield/putstatic"));
    if (opcode == OP_GETFIELD)
        REQUIRE(frame_pop_slot(verifier, owner, wrong_field_owner));
    if (opcode == OP_PUTFIELD)
        REQUIRE(pop_stored_object(verifier, index, owner));
    if (opcode >= OP_GETFIELD)
        REQUIRE(check_protected(verifier, owner, frame_popped(verifier), NULL));
    return opcode == OP_PUTSTATIC || opcode == OP_PUTFIELD || frame_push(verifier, type);
}

/* The class that the `new` of an uninitialized type names. A stack map may mention one that has not been checked yet.
 */
static Type created_class(Verifier *verifier, Type uninitialized)
{
    uint16_t index = bytes_u2(verifier->code->bytes + type_payload(uninitialized) + 1);
    return classfile_tag(verifier->file, index) == CONSTANT_CLASS ? type_of_class(verifier, index) : TOP;
}

static bool apply_constructor(Verifier *verifier, Type owner)
{
    REQUIRE(frame_pop_slot(verifier, verifier->inferring ? TOP : ANY_REFERENCE, NULL));
    Type receiver = frame_popped(verifier);
    if (type_kind(receiver) != KIND_UNINITIALIZED) {
        report_popped(verifier);
        return REJECT(verifier, WORDING(verifier, "Bad operand type when invoking <init>",
                                        "Expecting to find uninitialized object on stack"));
    }
    bool is_this = receiver == UNINITIALIZED_THIS;
    Type initialized = is_this ? verifier->this_type : created_class(verifier, receiver);
    if (owner != initialized && !(is_this && owner == verifier->super_type)) {
        report_types(verifier, owner, initialized);
        const char *fault = is_this ? "Bad <init> method call" : "Call to wrong <init> method";
        return REJECT(verifier, "%s", WORDING(verifier, fault, "Call to wrong initialization method"));
    }
    REQUIRE(check_protected(verifier, owner, initialized, "<init> method"));
    /* A handler cannot know how far the constructor got, so it must suit the frames before and after. */
    REQUIRE(frame_reach_handlers(verifier) && frame_replace(verifier, receiver, initialized));
    if (!is_this)
        return frame_reach_handlers(verifier);
    verifier->frame.this_uninitialized = true;
    verifier->handlers_stale = true;
    REQUIRE(frame_reach_handlers(verifier));
    verifier->frame.this_uninitialized = false;
    return true;
}

static bool pop_receiver(Verifier *verifier, Opcode opcode, uint16_t index)
{
    const char *wrong_receiver = "Incompatible object argument for function call";
    Type owner = owner_of(verifier, index);
    if (opcode == OP_INVOKEINTERFACE)
        return frame_pop_slot(verifier, owner, wrong_receiver);
    if (opcode == OP_INVOKEVIRTUAL)
        return frame_pop_slot(verifier, owner, wrong_receiver) &&
               check_protected(verifier, owner, frame_popped(verifier), NULL);
    if (classfile_text(verifier->file, name_and_type_of(verifier, index).first).data[0] == '<')
        return apply_constructor(verifier, owner);
    /* Inference has only compared the owner's name with those of the superclasses. */
    if (verifier->inferring) {
        REQUIRE(frame_pop_slot(verifier, owner, wrong_receiver));
        verifier->frame.depth++;
    }
    return frame_pop_slot(verifier, verifier->this_type, "Incompatible object argument for invokespecial");
}

bool member_apply_call(Verifier *verifier, Opcode opcode)
{
    uint16_t index = code_constant(verifier);
    const Signature *signature = signature_of(verifier, name_and_type_of(verifier, index).second);
    REQUIRE(verifier_spend(verifier, signature->slot_count));
    for (uint32_t i = signature->slot_count; i-- > 0;)
        REQUIRE(frame_pop_slot(verifier, signature->slots[i], "Incompatible argument to function"));
    if (opcode != OP_INVOKESTATIC && opcode != OP_INVOKEDYNAMIC)
        REQUIRE(pop_receiver(verifier, opcode, index));
    return signature->result == VOID || frame_push(verifier, signature->result);
}
