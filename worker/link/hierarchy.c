/* Subtype tests, and the table in which a class remembers its answers. */
#include "worker/link/state.h"
#include "worker/runtime/carriers.h"

#include <string.h>

void hierarchy_place(Class *class, const Class *parent)
{
    class->lookups = &linker->no_lookups;
    if (parent)
        memcpy(class->display, parent->display, sizeof class->display);
    if (class_is_interface(class_element(class)))
        class->depth = DISPLAY_DEPTH;
    else
        class->depth = parent ? MIN(parent->depth + 1, DISPLAY_DEPTH) : 0;
    if (class->depth < DISPLAY_DEPTH)
        class->display[class->depth] = metadata_id(class);
}

static void gather(ClassId *list, uint32_t *count, const ClassId *more, uint32_t more_count)
{
    for (uint32_t i = 0; i < more_count; i++) {
        Class *interface = class_at(more[i]);
        if (!interface->visited)
            list[(*count)++] = more[i];
        interface->visited = true;
    }
}

void hierarchy_gather_interfaces(Class *class, Pool *pool)
{
    if (!class->super)
        return;
    class->all_interfaces = class->super->all_interfaces;
    class->all_interface_count = class->super->all_interface_count;
    if (class->interface_count == 0)
        return;
    size_t most = class->all_interface_count;
    for (uint16_t i = 0; i < class->interface_count; i++)
        most += class->interfaces[i]->all_interface_count + 1;
    ClassId *list = memory_allocate(ARENA_SCRATCH, most * sizeof(ClassId));
    uint32_t count = 0;
    gather(list, &count, class->all_interfaces, class->all_interface_count);
    for (uint16_t i = 0; i < class->interface_count; i++) {
        const Class *interface = class->interfaces[i];
        gather(list, &count, interface->all_interfaces, interface->all_interface_count);
        gather(list, &count, &(ClassId){metadata_id(interface)}, 1);
    }
    for (uint32_t i = 0; i < count; i++)
        class_at(list[i])->visited = false;
    if (count > class->all_interface_count) {
        class->all_interfaces = memcpy(POOL_NEW(pool, ClassId, count), list, count * sizeof(ClassId));
        class->all_interface_count = count;
    }
    memory_free(ARENA_SCRATCH, list, most * sizeof(ClassId));
}

static LookupEntry *probe(LookupEntry *entries, uint32_t mask, uint32_t key)
{
    uint32_t index = lookup_start(key) & mask;
    while (entries[index].key && entries[index].key != key)
        index = (index + 1) & mask;
    return &entries[index];
}

/* A leaf function calls this while the table may grow, and can then miss an entry. As in compiled code, the mask is
 * read before the table, and both anew for each probe. */
const LookupEntry *lookups_find(const Class *class, uint32_t key)
{
    for (uint32_t index = lookup_start(key);; index++) {
        index &= __atomic_load_n(&class->lookup_mask, __ATOMIC_ACQUIRE);
        const LookupEntry *entry = __atomic_load_n(&class->lookups, __ATOMIC_ACQUIRE) + index;
        uint32_t found = __atomic_load_n(&entry->key, __ATOMIC_ACQUIRE);
        if (found == key || !found)
            return found ? entry : NULL;
    }
}

static void release_table(LookupEntry *entries, uint32_t mask)
{
    if (entries != &linker->no_lookups)
        carriers_free_later(entries, (mask + 1) * sizeof(LookupEntry));
}

void lookups_release(Class *class)
{
    release_table(class->lookups, class->lookup_mask);
}

static bool entry_is_dead(LookupEntry entry)
{
    /* The key of any other entry belongs to a supertype, which outlives the class. */
    return entry.key && entry.value == 0 && group_is_dead(class_at(entry.key)->group);
}

static void rebuild(Class *class, uint32_t mask, bool drop_dead)
{
    LookupEntry *entries = memory_allocate(ARENA_METADATA, (mask + 1) * sizeof(LookupEntry));
    class->lookup_count = 0;
    for (uint32_t i = 0; i <= class->lookup_mask; i++) {
        LookupEntry entry = class->lookups[i];
        if (entry.key && !(drop_dead && entry_is_dead(entry))) {
            *probe(entries, mask, entry.key) = entry;
            class->lookup_count++;
        }
    }
    LookupEntry *old = __atomic_exchange_n(&class->lookups, entries, __ATOMIC_RELEASE);
    release_table(old, __atomic_exchange_n(&class->lookup_mask, mask, __ATOMIC_RELEASE));
}

void lookups_remember(Class *class, uint32_t key, uint32_t value)
{
    /* At most half full, so that most hits are on the first probe. */
    if (2 * (class->lookup_count + 1) > class->lookup_mask + 1)
        rebuild(class, MAX(class->lookup_mask * 2 + 1, 3), false);
    LookupEntry *entry = probe(class->lookups, class->lookup_mask, key);
    entry->value = value;
    __atomic_store_n(&entry->key, key, __ATOMIC_RELEASE);
    class->lookup_count++;
}

void lookups_forget_dead(Class *class)
{
    for (uint32_t i = 0; i <= class->lookup_mask; i++) {
        if (entry_is_dead(class->lookups[i])) {
            rebuild(class, class->lookup_mask, true);
            return;
        }
    }
}

bool class_implements(const Class *class, const Class *interface)
{
    for (uint32_t i = 0; i < class->all_interface_count; i++)
        if (class->all_interfaces[i] == metadata_id(interface))
            return true;
    return class == interface;
}

static bool search_supertypes(const Class *class, const Class *super)
{
    if (class_is_array(super))
        return class_is_array(class) && class_is_subtype(class->component, super->component);
    if (class_is_interface(super))
        return class_implements(class, super);
    while (class && class != super)
        class = class->super;
    return class != NULL;
}

bool class_is_secondary_subtype(Class *class, const Class *super)
{
    if (core_runs_task()) /* Nothing waits for it before a table is freed. */
        return search_supertypes(class, super);
    const LookupEntry *known = lookups_find(class, metadata_id(super));
    if (known)
        return known->value;
    BORROW_VM_LOCK();
    bool answer = search_supertypes(class, super);
    lookups_remember(class, metadata_id(super), answer);
    return answer;
}
