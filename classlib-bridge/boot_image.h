/* classlib-bridge/boot_image.h: the class library's side of an image that any program can start from. */
#ifndef CORDON_CLASSLIB_BRIDGE_BOOT_IMAGE_H
#define CORDON_CLASSLIB_BRIDGE_BOOT_IMAGE_H

#include "policy/job.h"
#include "worker/runtime/thread.h"

/* In a library that has booted: runs the job's warm-up, writes the image and ends the run. Refuses, with the reason, if
 * the library has come to hold anything that belongs to one run. */
_Noreturn void boot_image_make(Thread *thread, const Job *job);

/* Whether the host has an image, and the job would behave from it as it does after a boot. Needs no VM. */
bool boot_image_suits(const Job *job);

/* After image_restore: gives the library the job's properties, directories, class path and limits, and new seeds. */
void boot_image_resume(Thread *thread, const Job *job);

/* Takes those away again. */
void boot_image_forget_job(Thread *thread);

/* Adds to an image's notes the texts that a method of jdk.internal.cordon.WarmUp returns. */
void boot_image_note(Thread *thread, const char *method, Buffer *notes);

#endif
