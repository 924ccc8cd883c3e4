/* Method selection (JVMS 5.4.6). A method that a class declares is selected through the vtable, and then always finds
 * one that a class declares. A method of an interface is selected on first use, so loading never looks at defaults. */
#include "worker/jit/jit.h"
#include "worker/link/state.h"
#include "worker/runtime/carriers.h"

static bool is_selectable(const Method *method)
{
    return !(method->access & (ACC_STATIC | ACC_PRIVATE));
}

static bool is_package_private(const Method *method)
{
    return !(method->access & (ACC_PUBLIC | ACC_PROTECTED | ACC_PRIVATE));
}

bool class_can_override(const Class *class, const Method *inherited)
{
    return is_selectable(inherited) && (!is_package_private(inherited) || inherited->owner->package == class->package);
}

/* Overriding is transitive: any method that has held the slot will do. */
static bool can_take_slot(const Class *class, uint32_t slot)
{
    for (const Class *super = class->super; super && slot < super->vtable_length; super = super->super)
        if (class_can_override(class, method_at(super->vtable[slot])))
            return true;
    return false;
}

static void override_slot(const Class *class, MethodId *vtable, uint32_t slot)
{
    Method *inherited = method_at(vtable[slot]);
    Method *method = class_find_method(class, inherited->info->member.name, inherited->info->member.descriptor);
    if (!method || !is_selectable(method) || !can_take_slot(class, slot))
        return;
    vtable[slot] = metadata_id(method);
    /* The slot can stand for the method only if whatever overrides the slot overrides the method too. */
    if (!is_package_private(method) || (is_package_private(inherited) && inherited->vtable_index == (int32_t)slot))
        method->vtable_index = (int32_t)slot;
    if (!inherited->overridden) {
        inherited->overridden = true;
        if (inherited->assumed_leaf)
            jit_method_overridden(inherited);
    }
}

void vtable_build(Class *class, MethodId *vtable)
{
    if (class_is_interface(class))
        return;
    uint32_t length = class->super ? class->super->vtable_length : 0;
    for (uint32_t slot = 0; slot < length; slot++) {
        vtable[slot] = class->super->vtable[slot];
        override_slot(class, vtable, slot);
    }
    for (uint16_t i = 0; i < class->method_count && !(class->access & ACC_FINAL); i++) {
        Method *method = &class->methods[i];
        if (method->vtable_index == NO_VTABLE_INDEX && is_selectable(method) && !(method->access & ACC_FINAL) &&
            method_name(method)[0] != '<') {
            method->vtable_index = (int32_t)length;
            vtable[length++] = metadata_id(method);
        }
    }
    class->vtable_length = length;
}

static Method *selectable_method(const Class *class, const Symbol *name, const Symbol *descriptor)
{
    Method *method = class_find_method(class, name, descriptor);
    return method && is_selectable(method) ? method : NULL;
}

InterfaceMethods class_interface_methods(const Class *class, const Symbol *name, const Symbol *descriptor)
{
    InterfaceMethods found = {0};
    /* Going backward meets each interface before its superinterfaces, whose methods a match then hides. */
    for (uint32_t i = class->all_interface_count; i-- > 0;) {
        Class *interface = class_at(class->all_interfaces[i]);
        Method *method = interface->visited ? NULL : selectable_method(interface, name, descriptor);
        interface->visited = false;
        if (!method)
            continue;
        for (uint32_t j = 0; j < interface->all_interface_count; j++)
            class_at(interface->all_interfaces[j])->visited = true;
        found.any = method;
        if (!(method->access & ACC_ABSTRACT)) {
            found.concrete[1] = found.concrete[0];
            found.concrete[0] = method;
        }
    }
    return found;
}

static Method *failed_selection(Class *receiver, const Method *interface_method, Method *not_public)
{
    Method *method = POOL_NEW(&receiver->group->pool, Method, 1);
    *method = *interface_method;
    method->entry = interpreter_entry();
    method->kind = METHOD_ERROR;
    method->forward = not_public;
    method->bound = true;
    return method;
}

/* An interface is never a receiver, so its own table is free to lead from a method to its stand-in. */
Method *interface_method_as_virtual(Method *method)
{
    const LookupEntry *known = lookups_find(method->owner, metadata_id(method));
    if (known)
        return method_at(known->value);
    Method *stand_in = POOL_NEW(&method->owner->group->pool, Method, 1);
    *stand_in = *method;
    stand_in->entry = interpreter_entry();
    stand_in->script = NULL;
    lookups_remember(method->owner, metadata_id(method), metadata_id(stand_in));
    return stand_in;
}

static bool is_stand_in(const Method *method)
{
    return method != &method->owner->methods[method->info - method->owner->file->methods];
}

Method *class_select_afresh(Class *receiver, Method *interface_method)
{
    const MemberInfo *member = &interface_method->info->member;
    for (const Class *class = receiver; class; class = class->super) {
        Method *method = selectable_method(class, member->name, member->descriptor);
        if (method)
            return (method->access & ACC_PUBLIC) || is_stand_in(interface_method)
                       ? method
                       : failed_selection(receiver, interface_method, method);
    }
    InterfaceMethods found = class_interface_methods(receiver, member->name, member->descriptor);
    if (found.concrete[1])
        return failed_selection(receiver, interface_method, NULL);
    if (found.concrete[0])
        return found.concrete[0];
    return found.any ? found.any : interface_method;
}

Method *class_select_interface(Class *receiver, Method *interface_method)
{
    const LookupEntry *known = lookups_find(receiver, metadata_id(interface_method));
    if (LIKELY(known))
        return method_at(known->value);
    if (!class_implements(receiver, interface_method->owner))
        return NULL;
    BORROW_VM_LOCK();
    Method *selected = class_select_afresh(receiver, interface_method);
    lookups_remember(receiver, metadata_id(interface_method), metadata_id(selected));
    return selected;
}
