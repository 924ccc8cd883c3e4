/* Gathers the VM's C variables on pages of their own, which a reset rewinds with the arenas (worker/image/reset.h).
 * Those of worker/host, of libraries, and those declared PROCESS_STATE stay where the linker would put them. */
SECTIONS {
    .vm_statics ALIGN(4096) : {
        vm_statics_start = .;
        image_cache_start = .;
        *(.data.image_cache)
        image_cache_end = .;
        EXCLUDE_FILE(*/objects/worker/host/*) */objects/worker/*(.data .data.* .bss .bss.*)
        */objects/classlib-bridge/*(.data .data.* .bss .bss.*)
        . = ALIGN(4096);
        vm_statics_end = .;
    }
} INSERT AFTER .data;
