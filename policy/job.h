/* policy/job.h: everything that a worker is told about its run. The supervisor builds it and the worker trusts it.
 * It lives on malloc, outside the VM's arenas, so VM state must copy what it keeps. Text is UTF-8. */
#ifndef CORDON_POLICY_JOB_H
#define CORDON_POLICY_JOB_H

#include "policy/policy.h"
#include "shared/options.h"

/* The most compiled code that a worker can hold. */
#define JOB_CODE_MAX_SIZE (512 * MIB)

/* A FILE.java arrives already compiled, as LAUNCH_CLASS. */
typedef enum {
    LAUNCH_CLASS,        /* `main` is a class name as it was typed: com.example.Main or com/example/Main. */
    LAUNCH_JAR,          /* `main` is the jar's path, and so is `class_path`. */
    LAUNCH_CLASS_FILE,   /* `main` is the file's absolute path. The launcher reads the class's name from it and puts the
                            root of its package (else its folder) in front of `class_path`, which may be empty. */
    LAUNCH_VERSION,      /* Print what `java -version` does, with the mode, on stderr. */
    LAUNCH_LIST_NATIVES, /* Print "CAPABILITY\tjava.lang.Object.hashCode()I\n" for each native, on stdout. */
    LAUNCH_FUNCTION,     /* `main` is a handler, CLASS or CLASS::METHOD. See shared/function.h. */
    LAUNCH_WARM_UP,      /* Run Cordon's own jar, `class_path`, with the argument `main`; then write an image. */
    LAUNCH_FINISH_IMAGE, /* Make a program image of what a job that `trains` wrote. Runs no code of the guest's. */
} LaunchForm;

typedef struct {
    LaunchForm form;
    char *main;
    char *class_path; /* The value of java.class.path: entries joined by ':', wildcards expanded. */
    StringList arguments;
    StringList properties;   /* NAME=VALUE from -D, in order; the last of a name wins. */
    StringList assertions;   /* In order: "+" or "-", then nothing, a class name, or a package name and "...". */
    StringList vm_arguments; /* The -D, -X and -ea words as typed, for RuntimeMXBean.getInputArguments. */
    bool system_assertions;
    bool trains;           /* When the guest ends, write what the run has loaded and compiled. */
    bool keeps_class_path; /* An image from this job is used only while the class path's files stay the same. */
    VmOptions options;
    Policy policy; /* In a worker every `env` entry is NAME=VALUE, and `memory` and `cpus` are never LIMIT_NONE. */
    char *working_directory;   /* Absolute. The broker resolves relative paths against it. */
    char *temporary_directory; /* Absolute, private, and removed afterwards. */
    char *java_home;
    char *lone_jar; /* The real path of the jar that is the whole class path, if the worker is handed it; else empty. */
} Job;

/* The default options and policy, and empty text. */
Job job_default(void);
void job_free(Job *job);
void job_encode(const Job *job, Buffer *out);

/* `copy` is from job_default. */
void job_copy(Job *copy, const Job *job);
bool job_equal(const Job *left, const Job *right);

/* Fills a job from job_default, which the caller frees whatever the result. */
MUST_CHECK Status job_decode(Reader *in, Job *job);

#endif
