/* worker/interp/script.c: translating bytecode to scripts, and linking their instructions. */
#include "worker/interp/script.h"

#include "worker/jit/tiering.h"
#include "worker/link/rewind.h"
#include "worker/runtime/frame.h"
#include "worker/runtime/throw.h"

/* Running a method writes its script and sites. Those of permanent classes lie together, in the order of their first
 * calls, so that a run from an image copies few pages. */
MODULE_STATE(Pool, permanent_scripts, STATE_SCRIPTS);
_Static_assert(ARENA_METADATA == 0, "an empty pool draws on the metadata arena");

static Pool *pool_for(const Method *method)
{
    ClassGroup *group = method->owner->group;
    return group->permanent ? permanent_scripts : &group->pool;
}

static void set_short_operand(Cell *instruction, uint16_t operand)
{
    *(uint16_t *)(instruction + 1) = operand;
}

static void quicken(Cell *instruction, uint8_t opcode, uint32_t operand)
{
    memcpy(instruction + 1, &operand, sizeof operand);
    instruction->opcode = opcode;
}

static uint8_t first_opcode(const Method *method, const uint8_t *bytes)
{
    switch (bytes[0]) {
    case OP_IRETURN: return method->result_type == TYPE_INT ? OP_IRETURN : OP_RETURN_NARROW;
    case OP_RETURN:
        return !method->owner->super && method->info->member.name == SYMBOL("<init>") ? OP_RETURN_CONSTRUCTED
                                                                                      : OP_RETURN;
    case OP_LDC: {
        ConstantTag tag = method->owner->file->tags[bytes[1]];
        return tag == CONSTANT_INTEGER || tag == CONSTANT_FLOAT ? OP_LOAD_NUMBER : OP_LDC;
    }
    default: return bytes[0];
    }
}

static void translate(const Method *method, Script *script, uint32_t bci)
{
    const uint8_t *bytes = method->info->code.bytes + bci;
    Cell *instruction = script->code + bci;
    uint32_t length = opcode_info[bytes[0]].length;
    instruction->opcode = first_opcode(method, bytes);
    if (length == 2)
        set_short_operand(instruction, bytes[1]);
    else if (length > 2)
        set_short_operand(instruction, bytes_u2(bytes + 1));
    if (bytes[0] == OP_INVOKEINTERFACE || bytes[0] == OP_INVOKEDYNAMIC)
        instruction[CALL_CELLS].opcode = OP_CALL_PADDING;
}

void script_create(Method *method)
{
    const Code *code = &method->info->code;
    Script *script = pool_allocate(pool_for(method), sizeof *script + code->length * sizeof(Cell));
    script->budget = tiering_first_budget();
    script->max_locals = code->max_locals;
    /* One more slot for an appendix. */
    size_t slots = (size_t)code->max_locals - method->argument_slots + code->max_stack + 1;
    script->frame_size = (uint32_t)(sizeof(Frame) + slots * sizeof(Slot));

    for (uint32_t bci = 0; bci < code->length;) {
        translate(method, script, bci);
        uint32_t length = opcode_info[code->bytes[bci]].length;
        bci += length ? length : bytecode_length(code->bytes, bci);
    }
    method->script = script;
}

static Site *site_create(Method *method, const void *target)
{
    Site *site = POOL_NEW(pool_for(method), Site, 1);
    site->target = metadata_id(target);
    site->next = method->script->sites;
    method->script->sites = metadata_id(site);
    return site;
}

static uint8_t field_opcode(Opcode opcode, BasicType type)
{
    static const uint8_t forms[TYPE_VOID][2] = {
        [TYPE_BOOLEAN] = {OP_GET_BYTE, OP_PUT_BOOLEAN},
        [TYPE_BYTE] = {OP_GET_BYTE, OP_PUT_BYTE},
        [TYPE_CHAR] = {OP_GET_CHAR, OP_PUT_SHORT},
        [TYPE_SHORT] = {OP_GET_SHORT, OP_PUT_SHORT},
        [TYPE_INT] = {OP_GET_WORD, OP_PUT_WORD},
        [TYPE_FLOAT] = {OP_GET_WORD, OP_PUT_WORD},
        [TYPE_LONG] = {OP_GET_WIDE, OP_PUT_WIDE},
        [TYPE_DOUBLE] = {OP_GET_WIDE, OP_PUT_WIDE},
        [TYPE_REFERENCE] = {OP_GET_REFERENCE, OP_PUT_REFERENCE},
    };
    return forms[type][opcode == OP_PUTFIELD];
}

static bool link_field_access(Thread *thread, Method *method, uint32_t bci)
{
    const uint8_t *bytes = method->info->code.bytes + bci;
    Cell *instruction = method->script->code + bci;
    Field *field = link_field(thread, method, bytes[0], bytes_u2(bytes + 1));
    if (!field)
        return false;
    if (field->access & ACC_STATIC)
        quicken(instruction, bytes[0] == OP_GETSTATIC ? OP_GET_STATIC : OP_PUT_STATIC, metadata_id(field));
    else if (field->access & ACC_VOLATILE && bytes[0] == OP_PUTFIELD)
        quicken(instruction, OP_PUT_VOLATILE, metadata_id(field));
    else if (bytes[0] == OP_GETFIELD && field_is_referent(field))
        quicken(instruction, OP_GET_REFERENT, field->offset);
    else
        quicken(instruction, field_opcode(bytes[0], field->type), field->offset);
    return true;
}

static bool link_invoke(Thread *thread, Method *method, uint32_t bci)
{
    Cell *instruction = method->script->code + bci;
    LinkedCall call;
    if (!link_call(thread, method, bci, &call))
        return false;
    if (instruction->opcode >= OPCODE_COUNT) /* Linking ran Java code, which got here first. */
        return true;
    bool unusual = call.appendix || (call.required_interface && call.dispatch != DISPATCH_INTERFACE);
    if (!unusual && call.dispatch <= DISPATCH_DIRECT) {
        quicken(instruction, call.dispatch == DISPATCH_STATIC ? OP_CALL_STATIC : OP_CALL_DIRECT,
                metadata_id(call.target));
        return true;
    }
    Site *site = site_create(method, call.target);
    site->appendix = metadata_id(call.appendix);
    site->required_interface = metadata_id(call.required_interface);
    site->argument_slots = call.target->argument_slots;
    site->dispatch = call.dispatch;
    uint8_t dispatched = call.dispatch == DISPATCH_VIRTUAL ? OP_CALL_VIRTUAL : OP_CALL_INTERFACE;
    quicken(instruction, unusual ? OP_CALL_UNUSUAL : dispatched, metadata_id(site));
    return true;
}

static bool link_class_use(Thread *thread, Method *method, uint32_t bci)
{
    const uint8_t *bytes = method->info->code.bytes + bci;
    Cell *instruction = method->script->code + bci;
    Class *class = link_class(thread, method->owner, bytes_u2(bytes + 1));
    if (class && bytes[0] == OP_ANEWARRAY)
        class = class_array_of(thread, class);
    if (!class)
        return false;
    if (instruction->opcode >= OPCODE_COUNT || bytes[0] == OP_MULTIANEWARRAY)
        return true;
    if (bytes[0] == OP_CHECKCAST || bytes[0] == OP_INSTANCEOF) {
        quicken(instruction, bytes[0] == OP_CHECKCAST ? OP_CAST : OP_INSTANCE_TEST,
                metadata_id(site_create(method, class)));
        return true;
    }
    if (bytes[0] == OP_NEW && class->access & (ACC_ABSTRACT | ACC_INTERFACE)) {
        char name[256];
        throw_new(thread, "java/lang/InstantiationError", "%s", class_external_name(class, name, sizeof name));
        return false;
    }
    quicken(instruction, bytes[0] == OP_NEW ? OP_NEW_OBJECT : OP_NEW_REFERENCES, metadata_id(class));
    return true;
}

bool script_link(Thread *thread, Method *method, uint32_t bci)
{
    Opcode opcode = method->info->code.bytes[bci];
    if (opcode >= OP_GETSTATIC && opcode <= OP_PUTFIELD)
        return link_field_access(thread, method, bci);
    if (opcode >= OP_INVOKEVIRTUAL && opcode <= OP_INVOKEDYNAMIC)
        return link_invoke(thread, method, bci);
    return link_class_use(thread, method, bci);
}

/* The Class entry that linking the instruction resolves first, or zero if it needs more than classes. */
static uint16_t named_class(const Method *method, const uint8_t *bytes)
{
    const ClassFile *file = method->owner->file;
    if (bytes[0] >= OP_GETSTATIC && bytes[0] <= OP_INVOKEINTERFACE) {
        uint16_t owner = classfile_member(file, bytes_u2(bytes + 1)).owner;
        const Symbol *name = classfile_symbol(file, owner);
        bool polymorphic =
            name == SYMBOL("java/lang/invoke/MethodHandle") || name == SYMBOL("java/lang/invoke/VarHandle");
        return polymorphic ? 0 : owner;
    }
    bool names_class = bytes[0] == OP_NEW || bytes[0] == OP_ANEWARRAY || bytes[0] == OP_CHECKCAST ||
                       bytes[0] == OP_INSTANCEOF || bytes[0] == OP_MULTIANEWARRAY;
    return names_class ? bytes_u2(bytes + 1) : 0;
}

void script_link_at_hand(Thread *thread, Method *method)
{
    const Code *code = &method->info->code;
    for (uint32_t bci = 0; bci < code->length; bci += bytecode_length(code->bytes, bci)) {
        const uint8_t *bytes = code->bytes + bci;
        if (method->script->code[bci].opcode >= OPCODE_COUNT)
            continue;
        uint16_t class = named_class(method, bytes);
        bool linked = true;
        if (class && link_class_is_at_hand(method->owner, class)) {
            linked = script_link(thread, method, bci);
        } else if (bytes[0] == OP_LDC && method->owner->file->tags[bytes[1]] == CONSTANT_STRING) {
            Value value;
            BasicType type;
            linked = link_constant(thread, method->owner, bytes[1], &value, &type);
        }
        /* The instruction fails again, at the proper time, if it ever runs. */
        if (!linked)
            exception_take(thread);
    }
}

uint16_t script_linked_entry(const Method *method, uint32_t bci)
{
    const uint8_t *bytes = method->info->code.bytes + bci;
    switch (bytes[0]) {
    case OP_LDC: return linked_constant(method->owner, bytes[1]) ? bytes[1] : 0;
    case OP_LDC_W:
    case OP_LDC2_W:
    case OP_MULTIANEWARRAY: return linked_constant(method->owner, bytes_u2(bytes + 1)) ? bytes_u2(bytes + 1) : 0;
    case OP_GETSTATIC ... OP_NEW:
    case OP_ANEWARRAY:
    case OP_CHECKCAST:
    case OP_INSTANCEOF: return method->script->code[bci].opcode >= OPCODE_COUNT ? bytes_u2(bytes + 1) : 0;
    default: return 0;
    }
}

bool script_link_lasts(const Method *method, uint32_t bci)
{
    LinkedCall call;
    if (method->info->code.bytes[bci] == OP_INVOKEDYNAMIC)
        return script_linked_call(method->script, bci, &call) && global_is_sealed(call.appendix);
    return link_entry_lasts(method->owner, script_linked_entry(method, bci));
}

void script_unlink(const Method *method, uint32_t bci)
{
    const Code *code = &method->info->code;
    Script *script = method->script;
    translate(method, script, bci);
    if (code->bytes[bci] != OP_GETFIELD || !bci || code->bytes[bci - 1] != OP_ALOAD_0)
        return;
    /* That byte may be the instruction that has fused with this one, or an operand. */
    uint32_t previous = 0;
    while (previous < bci - 1)
        previous += bytecode_length(code->bytes, previous);
    if (previous == bci - 1)
        translate(method, script, previous);
}

const Site *script_site(const Script *script, uint32_t bci)
{
    switch (script->code[bci].opcode) {
    case OP_CALL_VIRTUAL:
    case OP_CALL_INTERFACE:
    case OP_CALL_UNUSUAL:
    case OP_CAST:
    case OP_INSTANCE_TEST: return metadata_at(cell_operand(script->code + bci));
    default: return NULL;
    }
}

bool script_linked_call(const Script *script, uint32_t bci, LinkedCall *call)
{
    const Cell *instruction = script->code + bci;
    if (instruction->opcode == OP_CALL_STATIC || instruction->opcode == OP_CALL_DIRECT) {
        *call = (LinkedCall){.target = method_at(cell_operand(instruction)),
                             .dispatch = instruction->opcode == OP_CALL_STATIC ? DISPATCH_STATIC : DISPATCH_DIRECT};
        return true;
    }
    const Site *site = script_site(script, bci);
    if (!site)
        return false;
    *call = (LinkedCall){
        .target = method_at(site->target),
        .appendix = site->appendix ? metadata_at(site->appendix) : NULL,
        .required_interface = site->required_interface ? class_at(site->required_interface) : NULL,
        .dispatch = site->dispatch,
    };
    return true;
}

static void site_forget(Site *site)
{
    site->seen = (ClassProfile){0};
    site->selected = 0;
}

void script_forget_profile(const Method *method)
{
    const Code *code = &method->info->code;
    Script *script = method->script;
    for (uint32_t bci = 0; bci < code->length; bci += bytecode_length(code->bytes, bci)) {
        script->code[bci].notes &= NOTE_WAS_LINKED;
        if (opcode_has_branch_counts(code->bytes[bci]))
            memset(cell_branch(script->code + bci)->counts, 0, sizeof(Branch){0}.counts);
    }
    for (uint32_t id = script->sites; id; id = ((Site *)metadata_at(id))->next)
        site_forget(metadata_at(id));
}

static bool group_is_alive(const ClassGroup *group)
{
    return group->permanent || group->marked;
}

static void site_forget_dead(Site *site)
{
    for (size_t i = 0; i < PROFILED_CLASSES && site->seen.classes[i]; i++) {
        if (!group_is_alive(class_at(site->seen.classes[i])->group))
            site_forget(site);
    }
}

static void class_forget_dead(const Class *class)
{
    for (size_t i = 0; i < class->method_count; i++) {
        const Method *method = &class->methods[i];
        if (method->kind != METHOD_BYTECODE || !method->script)
            continue;
        for (uint32_t id = method->script->sites; id; id = ((Site *)metadata_at(id))->next)
            site_forget_dead(metadata_at(id));
    }
}

void scripts_forget_dead(void)
{
    for (const ClassGroup *group = class_groups(); group; group = group->next) {
        for (const Class *class = group->classes; class && group_is_alive(group); class = class->next_in_group)
            class_forget_dead(class);
    }
}
