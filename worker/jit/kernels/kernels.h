/* worker/jit/kernels/kernels.h: C functions that compiled code calls in place of methods of the class library.
 *
 * A kernel takes the method's arguments in order, at most eight of them not floating: a Ref for a reference, int32_t
 * for an int or anything narrower. It neither allocates, throws nor blocks. It returns what the method would, as
 * int64_t unless that is floating. It checks all its arguments, since the library's own callers are not its only ones;
 * and for any that it does not want, it changes nothing and returns KERNEL_DECLINED, after which that call site runs
 * the Java code. A kernel for a method that returns a long or a floating value cannot decline. */
#ifndef CORDON_WORKER_JIT_KERNELS_KERNELS_H
#define CORDON_WORKER_JIT_KERNELS_KERNELS_H

#include "worker/types.h"

#define KERNEL_DECLINED INT64_MIN

typedef enum { KERNEL_WRITES, KERNEL_READS } KernelEffect;

/*    class, method, descriptor, effect on the heap, function */
#define KERNELS(X) X("java/lang/StringLatin1", "equals", "([B[B)Z", KERNEL_READS, kernel_bytes_equal)

int64_t kernel_bytes_equal(Ref first, Ref second);

#endif
