# Sources and tests are found by their place and name, so a new file needs no edit here.
#
#   make                              build/cordon, with the programs that it starts
#   make demo                         install what is missing, build, and run three examples
#   make test | bench                 also: unit-test, script-test, java-test, build/tests/PATH_test
#   make fuzz                         a short seeded run of each fuzzer; or FUZZ_SECONDS=1200 ONLY=policy
#   make lint | format                on everything, or on FILES='a.c b.sh'
#   make install | uninstall | deb    see packaging/install.mk
#   make objects                      compile without linking
#   make BUILD=build-debug DEBUG=1    assertions on
#   make BUILD=build-asan SANITIZE=1  assertions, ASan and UBSan

BUILD ?= build
ifeq ($(origin CC),default)
CC := gcc
endif
MAKEFLAGS += --no-builtin-rules
.DELETE_ON_ERROR:
.SECONDARY:

JDK := $(shell CORDON_JDK='$(CORDON_JDK)' scripts/find-jdk)
NEED_JDK = $(or $(JDK),$(error No JDK 25 was found: run 'make demo' to install one, or set CORDON_JDK))
JAVAC = $(NEED_JDK)/bin/javac -J-XX:TieredStopAtLevel=1 -J-XX:+UseSerialGC -Xlint:all -Werror -proc:none

LANGUAGE := -std=gnu11 -D_GNU_SOURCE -I. -fno-strict-aliasing -fwrapv
WARNINGS := -Wall -Wextra -Werror
OPTIMIZE := -O2
# A static program at a fixed address has nothing to load or relocate, which halves the cost of an exec.
STATIC := -static
ifdef DEBUG
OPTIMIZE := -O1 -DCORDON_DEBUG -fno-omit-frame-pointer
endif
ifdef SANITIZE
OPTIMIZE := -O1 -DCORDON_DEBUG -DCORDON_SANITIZE -fno-omit-frame-pointer -fsanitize=address,undefined \
	-fno-sanitize-recover=all
STATIC :=
endif
ifdef FUZZING
OPTIMIZE += -fsanitize=fuzzer-no-link
WARNINGS := -w
endif
COMPILE = $(CC) $(LANGUAGE) $(WARNINGS) $(OPTIMIZE) -g -fno-pie -MMD -MP $(CFLAGS)
LINK = $(CC) $(OPTIMIZE) -no-pie -Wl,-z,noexecstack,-z,relro,-z,now,--build-id=sha1 $(LDFLAGS)
# The kernel caches a file in pieces as large as its writes, and maps the linker's small ones slowly. A copy starts as
# fast as an installed program does.
REWRITE = dd if=$@ of=$@.new bs=1M status=none && chmod --reference=$@ $@.new && mv $@.new $@
LIBRARIES := -ljansson -lcap -lmd -lz -lm

find = $(sort $(shell find $(1) -type f -name '$(2)' 2>/dev/null))
objects = $(patsubst %,$(BUILD)/objects/%.o,$(basename $(1)))

COMMON_SOURCES := $(call find,shared policy,*.c)
SERVICE_SOURCES := $(call find,supervisor/service,*.c)
SUPERVISOR_SOURCES := $(filter-out $(SERVICE_SOURCES),$(call find,supervisor,*.c))
JNI_SOURCES := $(filter-out %/absent.c,$(call find,classlib-bridge/jni,*.c))
WORKER_SOURCES := $(filter-out $(JNI_SOURCES),$(call find,worker classlib-bridge,*.[cS]))
GLUE_SOURCES := $(call find,classlib-bridge/glue,*.java)
CRAC_SOURCES := $(call find,classlib-bridge/crac,*.java)
WARM_UP_SOURCES := $(call find,classlib-bridge/warm-up,*.java)
COMPILER_SOURCES := $(call find,supervisor,*.java)
UNIT_SOURCES := $(call find,tests,*_test.c)
PROGRAM_SOURCES := $(call find,tests,*_program.c)
FUZZ_SOURCES := $(call find,tests,*_fuzz.c)
LIBRARY_SOURCES := $(call find,tests,*_library.c)
SUPPORT_SOURCES := $(filter-out $(UNIT_SOURCES) $(PROGRAM_SOURCES) $(FUZZ_SOURCES) $(LIBRARY_SOURCES), \
	$(call find,tests,*.c))
SCRIPT_TESTS := $(call find,tests,*_test.sh)

without_main = $(filter-out %/main.c,$(1))
COMMON_OBJECTS := $(call objects,$(call without_main,$(COMMON_SOURCES)))
SUPERVISOR_OBJECTS := $(call objects,$(call without_main,$(SUPERVISOR_SOURCES))) \
	$(BUILD)/generated/compiler.o $(BUILD)/generated/jdk.o
WORKER_OBJECTS := $(call objects,$(call without_main,$(WORKER_SOURCES))) \
	$(BUILD)/generated/glue.o $(BUILD)/generated/crac.o $(BUILD)/generated/filter.o
JNI_WORKER_OBJECTS := $(filter-out %/jni/absent.o %/filter.o,$(WORKER_OBJECTS)) $(call objects,$(JNI_SOURCES)) \
	$(BUILD)/generated/jni_filter.o
ALL_OBJECTS := $(call objects,$(COMMON_SOURCES) $(SUPERVISOR_SOURCES) $(SERVICE_SOURCES) $(WORKER_SOURCES) \
	$(JNI_SOURCES))
TEST_OBJECTS := $(call objects,$(UNIT_SOURCES) $(PROGRAM_SOURCES) $(FUZZ_SOURCES) $(SUPPORT_SOURCES))
UNIT_TESTS := $(UNIT_SOURCES:%.c=$(BUILD)/%)
TEST_PROGRAMS := $(PROGRAM_SOURCES:%.c=$(BUILD)/%)
TEST_LIBRARIES := $(LIBRARY_SOURCES:%.c=$(BUILD)/%.so)
FUZZERS := $(FUZZ_SOURCES:%.c=$(BUILD)/%)
TEST_ARCHIVES := $(addprefix $(BUILD)/lib,support.a worker.a supervisor.a common.a)
TEST_ENVIRONMENT = CORDON_JDK=$(NEED_JDK) CORDON_BUILD=$(abspath $(BUILD))

.PHONY: all objects demo test unit-test script-test java-test bench fuzz run-fuzzers lint format clean always
all: $(addprefix $(BUILD)/cordon,-service -worker -worker-jni -network) $(BUILD)/cordon $(BUILD)/images/prepared
objects: $(ALL_OBJECTS)

# ---- Programs ----

$(BUILD)/cordon: $(call objects,supervisor/main.c) $(BUILD)/libsupervisor.a $(BUILD)/libcommon.a \
		| $(BUILD)/cordon-network $(BUILD)/cordon-worker
	$(LINK) $(STATIC) -o $@ $^ $(LIBRARIES)
	@$(REWRITE)

# zlib is always static here, since the streams of an image point into its tables.
$(BUILD)/cordon-worker: $(call objects,worker/main.c) $(WORKER_OBJECTS) $(BUILD)/libcommon.a worker/statics.ld
	$(LINK) $(STATIC) -o $@ $(filter-out %.ld,$^) -T worker/statics.ld $(LIBRARIES:-lz=-l:libz.a)
	@$(REWRITE)

# The same VM for a run that is granted libraries, which only a dynamic program can load.
$(BUILD)/cordon-worker-jni: $(call objects,worker/main.c) $(JNI_WORKER_OBJECTS) $(BUILD)/libcommon.a worker/statics.ld
	$(LINK) -o $@ $(filter-out %.ld,$^) -T worker/statics.ld -Wl,--as-needed -lffi $(LIBRARIES)

# Dynamic, since name lookups go through the system's resolver modules.
$(BUILD)/cordon-network: $(call objects,supervisor/network/main.c) $(BUILD)/libsupervisor.a $(BUILD)/libcommon.a
	$(LINK) -o $@ $^ -lcap -pthread

$(BUILD)/cordon-files: $(call objects,supervisor/files/main.c) $(BUILD)/libsupervisor.a $(BUILD)/libcommon.a
	$(LINK) $(STATIC) -o $@ $^ $(LIBRARIES)

$(BUILD)/cordon-service: $(call objects,$(SERVICE_SOURCES)) $(BUILD)/libsupervisor.a $(BUILD)/libcommon.a \
		| $(BUILD)/cordon-files
	$(LINK) -o $@ $^ -pthread -levent -levent_openssl -lssl -lcrypto -lsqlite3 -lzip -lnats $(LIBRARIES)

$(BUILD)/libcommon.a: $(COMMON_OBJECTS)
$(BUILD)/libsupervisor.a: $(SUPERVISOR_OBJECTS)
$(BUILD)/libworker.a: $(WORKER_OBJECTS)
$(BUILD)/libsupport.a: $(call objects,$(SUPPORT_SOURCES))
$(BUILD)/%.a:
	@rm -f $@
	@$(AR) qcsT $@ $^

# Natives share one signature, whatever each of them uses, and so do the service's callbacks.
$(BUILD)/objects/supervisor/service/%.o \
$(BUILD)/objects/worker/%.o $(BUILD)/objects/classlib-bridge/%.o $(BUILD)/objects/tests/%.o: \
	WARNINGS += -Wno-unused-parameter
$(BUILD)/objects/supervisor/%.o $(BUILD)/objects/policy/%.o $(BUILD)/objects/shared/%.o: \
	OPTIMIZE += -fstack-protector-strong $(if $(SANITIZE),,-D_FORTIFY_SOURCE=2)

JNI_HEADERS = -isystem $(NEED_JDK)/include -isystem $(NEED_JDK)/include/linux
$(call objects,$(JNI_SOURCES)): LANGUAGE += $(JNI_HEADERS)

# The console's files are assembled into the service, with the chart.min.js of Chart.js 3 from this folder.
CHART_JS ?= /usr/share/javascript/chart.js
$(call objects,supervisor/service/console/page.c): COMPILE += -Wa,-I$(CHART_JS)
$(call objects,supervisor/service/console/page.c): $(wildcard supervisor/service/console/page/* $(CHART_JS)/chart.min.js)

$(BUILD)/objects/%.o: %.c
	@mkdir -p $(@D)
	@echo "CC $<"
	@$(COMPILE) -c -o $@ $<

$(BUILD)/objects/%.o: %.S
	@mkdir -p $(@D)
	@echo "AS $<"
	@$(COMPILE) -c -o $@ $<

# ---- Generated sources ----

$(BUILD)/generated/%.o: $(BUILD)/generated/%.c
	@$(COMPILE) -c -o $@ $<

# Rewritten only when the JDK changes.
$(BUILD)/generated/jdk.c: always
	@mkdir -p $(@D)
	@echo 'const char jdk_found_by_build[] = "$(NEED_JDK)";' >$@.new
	@if cmp -s $@.new $@; then rm $@.new; else mv $@.new $@; fi

$(BUILD)/generated/glue.c: $(GLUE_SOURCES) scripts/embed-classes
	@rm -rf $(basename $@) && mkdir -p $(basename $@)
	$(if $(GLUE_SOURCES),$(JAVAC) -XDstringConcat=inline --patch-module java.base=classlib-bridge/glue \
		-d $(basename $@) $(GLUE_SOURCES))
	@scripts/embed-classes glue $(basename $@) >$@

$(BUILD)/generated/crac.c: $(CRAC_SOURCES) scripts/embed-classes
	@rm -rf $(basename $@) && mkdir -p $(basename $@)
	$(JAVAC) -d $(basename $@) $(CRAC_SOURCES)
	@scripts/embed-classes crac $(basename $@) >$@

$(BUILD)/generated/compiler.c: $(COMPILER_SOURCES) scripts/embed-classes
	@rm -rf $(basename $@) && mkdir -p $(basename $@)
	$(if $(COMPILER_SOURCES),$(JAVAC) -XDstringConcat=inline -d $(basename $@) $(COMPILER_SOURCES))
	@scripts/embed-classes compiler $(basename $@) >$@

# The seccomp program is compiled here, once, so that no worker spends time on it.
$(BUILD)/compile-filter: $(call objects,policy/filter/main.c) $(BUILD)/libcommon.a
	@$(LINK) -o $@ $^ -lseccomp

$(BUILD)/generated/filter.c $(BUILD)/generated/jni_filter.c: $(BUILD)/compile-filter
	@mkdir -p $(@D)
	$< $(if $(findstring jni_,$(@F)),--jni) >$@

# ---- Images ----

$(BUILD)/images/warm-up.jar: $(WARM_UP_SOURCES)
	@rm -rf $(BUILD)/generated/warm-up && mkdir -p $(BUILD)/generated/warm-up $(@D)
	$(JAVAC) -d $(BUILD)/generated/warm-up $^
	@$(NEED_JDK)/bin/jar -J-XX:TieredStopAtLevel=1 -cfe $@ Main -C $(BUILD)/generated/warm-up . \
		-C classlib-bridge/warm-up warm

$(BUILD)/images/prepared: $(BUILD)/cordon-worker $(BUILD)/images/warm-up.jar $(BUILD)/generated/jdk.c | $(BUILD)/cordon
	CORDON_JDK=$(NEED_JDK) $(BUILD)/cordon image prepare
	@touch $@

# ---- Tests ----

# NAME_test.c is a CUnit program (tests/support/unit.h). NAME_program.c has its own main, and serves a NAME_test.sh.
# NAME_library.c is a JNI library for one. Any other C file under tests/ is a helper for the programs.
$(UNIT_TESTS) $(TEST_PROGRAMS): $(BUILD)/%: $(BUILD)/objects/%.o $(TEST_ARCHIVES)
	@mkdir -p $(@D)
	@$(LINK) -o $@ $< -Wl,--start-group $(TEST_ARCHIVES) -Wl,--end-group -lcunit $(LIBRARIES) -pthread

# HotSpot loads it too, so it has no sanitizer.
$(TEST_LIBRARIES): $(BUILD)/%.so: %.c
	@mkdir -p $(@D)
	@$(CC) $(LANGUAGE) $(JNI_HEADERS) $(WARNINGS) -Wno-unused-parameter -O1 -shared -fPIC -o $@ $<

test: unit-test script-test java-test

unit-test: $(UNIT_TESTS) $(TEST_PROGRAMS)
	@$(TEST_ENVIRONMENT) scripts/run-tests $(UNIT_TESTS)

script-test: all $(TEST_PROGRAMS) $(TEST_LIBRARIES)
	@$(TEST_ENVIRONMENT) scripts/run-tests $(SCRIPT_TESTS)

java-test: all
	$(TEST_ENVIRONMENT) tests/java/run $(BUILD)/cordon

bench: all
	$(TEST_ENVIRONMENT) bench/run $(BUILD)/cordon
	$(TEST_ENVIRONMENT) bench/start-up/run $(BUILD)/cordon
	$(TEST_ENVIRONMENT) bench/service/run $(BUILD)/cordon
	$(TEST_ENVIRONMENT) bench/service/run $(BUILD)/cordon forwarding
	$(TEST_ENVIRONMENT) bench/cores/run $(BUILD)/cordon
	$(TEST_ENVIRONMENT) bench/collectors/run $(BUILD)/cordon

# NAME_fuzz.c is a libFuzzer target (scripts/run-fuzzer). Fuzzers are built by clang, in a folder of their own.
FUZZ_CC ?= clang
fuzz:
	$(MAKE) BUILD=build-fuzz CC='$(FUZZ_CC)' SANITIZE=1 FUZZING=1 run-fuzzers

CHOSEN_FUZZERS := $(if $(ONLY),$(filter %/$(ONLY)_fuzz,$(FUZZERS)),$(FUZZERS))
run-fuzzers: $(CHOSEN_FUZZERS)
	@set -e; for fuzzer in $^; do $(TEST_ENVIRONMENT) scripts/run-fuzzer $$fuzzer $(FUZZ_SECONDS); done

# A fuzzer links the shared code and the part under whose folder it stands.
$(filter $(BUILD)/tests/supervisor/%,$(FUZZERS)): $(BUILD)/libsupervisor.a
$(filter $(BUILD)/tests/worker/%,$(FUZZERS)): $(BUILD)/libworker.a $(BUILD)/libsupport.a
$(FUZZERS): $(BUILD)/%: $(BUILD)/objects/%.o $(BUILD)/libcommon.a
	@mkdir -p $(@D)
	@$(LINK) -fsanitize=fuzzer -o $@ -Wl,--start-group $^ -Wl,--end-group $(LIBRARIES)

include packaging/install.mk

# ---- Housekeeping ----

demo:
	scripts/install-packages
	$(MAKE) -j$(shell nproc) all
	scripts/demo $(BUILD)/cordon

lint:
	scripts/lint $(FILES)

format:
	clang-format -i $(or $(FILES),$(call find,shared policy supervisor worker classlib-bridge tests,*.[ch]))

clean:
	rm -rf $(BUILD)

-include $(ALL_OBJECTS:.o=.d) $(TEST_OBJECTS:.o=.d)
