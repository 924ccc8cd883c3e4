/* The system properties. They come from the job alone, so a guest learns nothing of the host's user, locale or kernel.
 */
#include "classlib-bridge/jdk_internal/properties.h"

#include "classlib-bridge/natives.h"
#include "shared/path.h"
#include "worker/host/host.h"

#include <inttypes.h>
#include <stdlib.h>

#define RAW_CLASS "jdk/internal/util/SystemProps$Raw"

typedef struct {
    const char *name;
    const char *value;
} Property;

static int32_t raw_constant(const Class *raw, const char *name)
{
    const Field *field = class_declared_field(raw, name);
    CHECK(field);
    return OBJECT_FIELD(int32_t, *raw->mirror, field->offset);
}

/* The defaults, each at the index that a constant of the class gives. */
NATIVE(platform_properties)
{
    const Job *job = host_job();
    const Property defaults[] = {
        {"_display_country_NDX", "US"},
        {"_display_language_NDX", "en"},
        {"_file_separator_NDX", "/"},
        {"_format_country_NDX", "US"},
        {"_format_language_NDX", "en"},
        {"_java_io_tmpdir_NDX", job->temporary_directory},
        {"_line_separator_NDX", "\n"},
        {"_native_encoding_NDX", "UTF-8"},
        {"_os_arch_NDX", "amd64"},
        {"_os_name_NDX", "Linux"},
        {"_os_version_NDX", "6.0"},
        {"_path_separator_NDX", ":"},
        {"_sun_arch_data_model_NDX", "64"},
        {"_sun_cpu_endian_NDX", "little"},
        {"_sun_io_unicode_encoding_NDX", "UnicodeLittle"},
        {"_sun_jnu_encoding_NDX", "UTF-8"},
        {"_user_dir_NDX", job->working_directory},
        {"_user_home_NDX", job->temporary_directory},
        {"_user_name_NDX", "guest"},
    };
    const Class *raw = boot_class(thread, RAW_CLASS);
    size_t count = (size_t)raw_constant(raw, "FIXED_LENGTH");
    const char **values = checked_allocate(count * sizeof(char *));
    for (size_t i = 0; i < COUNT_OF(defaults); i++)
        values[raw_constant(raw, defaults[i].name)] = defaults[i].value;
    Ref array = string_array_of(thread, values, count);
    free(values);
    return ref_value(array);
}

static void add_property(StringList *list, const char *name, const char *value)
{
    string_list_add(list, name);
    string_list_add(list, value);
}

/* These are the library's private form of --add-opens, --patch-module and -Xbootclasspath, each a way into the JDK. */
static bool is_reserved(const char *name)
{
    return text_after(name, "jdk.module.") || text_after(name, "jdk.boot.class.path.");
}

static void add_definitions(StringList *list, const StringList *definitions)
{
    for (size_t i = 0; i < definitions->count; i++) {
        char *name = text_copy(definitions->items[i]);
        char *value = strchrnul(name, '=');
        if (*value)
            *value++ = '\0';
        if (is_reserved(name))
            host_printf(HOST_STDERR, "cordon: warning: ignoring -D%s, which is reserved for the JDK\n", name);
        else
            add_property(list, name, value);
        free(name);
    }
}

static void add_command(StringList *list, const Job *job)
{
    Buffer command = {0};
    buffer_append(&command, job->main, strlen(job->main));
    for (size_t i = 0; i < job->arguments.count; i++) {
        buffer_append(&command, " ", 1);
        buffer_append(&command, job->arguments.items[i], strlen(job->arguments.items[i]));
    }
    buffer_append(&command, "", 1);
    add_property(list, "sun.java.command", (const char *)command.bytes);
    buffer_free(&command);
}

/* By default System.loadLibrary looks in the folders of the granted libraries. */
static void add_library_path(StringList *list, const Job *job)
{
    char *folders = text_copy("");
    for (size_t i = 0; i < job->policy.libraries.count; i++) {
        char *folder = path_parent(job->policy.libraries.items[i]);
        text_replace(&folders, text_format("%s%s%s", folders, i ? ":" : "", folder));
        free(folder);
    }
    string_list_add(list, "java.library.path");
    string_list_adopt(list, folders);
}

static const char *execution_mode(const VmOptions *options)
{
    if (options->interpret_only)
        return "interpreted mode";
    return options->compile_always ? "compiled mode" : "mixed mode";
}

void properties_of_run(const Job *job, StringList *list)
{
    add_property(list, "user.dir", job->working_directory);
    add_property(list, "user.home", job->temporary_directory);
    add_property(list, "java.io.tmpdir", job->temporary_directory);
    add_library_path(list, job);
    add_command(list, job);
    add_definitions(list, &job->properties);
    add_property(list, "java.class.path", job->class_path);
    add_property(list, "java.vm.info", execution_mode(&job->options));
}

/* Names and values by turns. The last value of a name wins, so -D goes between what it may and may not override. */
NATIVE(vm_properties)
{
    const Job *job = host_job();
    StringList list = {0};
    add_library_path(&list, job);
    add_property(&list, "sun.java.launcher", "SUN_STANDARD");
    add_property(&list, "sun.management.compiler", "Cordon");
    add_property(&list, "jdk.debug", "release");
    add_command(&list, job);

    add_definitions(&list, &job->properties);

    add_property(&list, "java.home", job->java_home);
    add_property(&list, "java.class.path", job->class_path);
    add_property(&list, "java.vm.specification.name", "Java Virtual Machine Specification");
    add_property(&list, "java.vm.specification.vendor", "Oracle Corporation");
    add_property(&list, "java.vm.specification.version", "25");
    add_property(&list, "java.vm.name", "Cordon 64-Bit VM");
    add_property(&list, "java.vm.vendor", "Cordon");
    add_property(&list, "java.vm.version", "25");
    add_property(&list, "java.vm.info", execution_mode(&job->options));
    string_list_add(&list, "sun.boot.library.path");
    string_list_adopt(&list, text_format("%s/lib", job->java_home));
    if (job->options.max_direct_memory_size) {
        string_list_add(&list, "sun.nio.MaxDirectMemorySize");
        string_list_adopt(&list, text_format("%" PRIu64, job->options.max_direct_memory_size));
    }

    Ref array = string_array_of(thread, (const char *const *)list.items, list.count);
    string_list_free(&list);
    return ref_value(array);
}

NATIVE_CLASS(RAW_CLASS, ROW("platformProperties", "()[Ljava/lang/String;", CAPABILITY_COMPUTE, platform_properties),
             ROW("vmProperties", "()[Ljava/lang/String;", CAPABILITY_COMPUTE, vm_properties));
