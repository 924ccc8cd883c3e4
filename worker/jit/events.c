#include "worker/jit/events.h"

#include <stdio.h>

#include "worker/gc/collect.h"
#include "worker/host/host.h"
#include "worker/link/link.h"

QualifiedName qualified_name(const Method *method)
{
    QualifiedName name;
    size_t length = strlen(class_external_name(method->owner, name.text, sizeof name.text));
    snprintf(name.text + length, sizeof name.text - length, "::%s", method_name(method));
    return name;
}

void events_print(const CompiledMethod *code, const char *event, const char *detail)
{
    if (!host_job()->options.print_compilation)
        return;
    const Method *method = code->method;
    long long milliseconds = (clock_now() - collect_statistics()->start_time) / 1000000;
    char loop[16] = "";
    if (code->loop_bci != NO_LOOP)
        snprintf(loop, sizeof loop, " @ %d", code->loop_bci);
    host_printf(HOST_STDOUT, "%7lld %4u %c%c%c     %d       %s%s (%u bytes)%s%s\n", milliseconds, code->number,
                *loop ? '%' : ' ', method->access & ACC_SYNCHRONIZED ? 's' : ' ',
                method->info->code.handler_count ? '!' : ' ', code->tier, qualified_name(method).text, loop,
                method->info->code.length, event, detail);
}

void events_name_code(const CompiledMethod *code)
{
    if (!host_job()->options.perf_map)
        return;
    char name[sizeof(QualifiedName)];
    snprintf(name, sizeof name, "%.480s [tier %d%s]", qualified_name(code->method).text, code->tier,
             code->loop_bci == NO_LOOP ? "" : ", loop");
    host_send_code_name(code_address(code), code->size, name);
}
