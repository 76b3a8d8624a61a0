# SPDX-License-Identifier: GPL-2.0-only

VERSION := 0.1.0
PREFIX ?= /usr/local
KERNEL_RELEASE ?= $(shell uname -r)
KDIR ?= /lib/modules/$(KERNEL_RELEASE)/build
BUILD := build
JOBS := -j$(shell nproc) --no-print-directory

PACKAGES := glib-2.0 libnl-genl-3.0 json-c smartcols libzstd ncursesw \
	libibumad libibmad libibverbs librdmacm
# As system headers, the libraries are spared our warnings.
PACKAGE_CFLAGS = $(patsubst -I%,-isystem %,$(shell pkg-config --cflags $(PACKAGES)))
LIBRARIES = $(shell pkg-config --libs $(PACKAGES)) -lcsv -lm

CFLAGS ?= -O2 -g -flto=auto
WARNINGS := -Wall -Wextra -Wno-unused-parameter -Wno-missing-field-initializers -Wshadow \
	-Wformat=2 -Wmissing-prototypes -Wstrict-prototypes -Wvla
LANGUAGE = -std=gnu23 -D_GNU_SOURCE -DIBSCOPE_VERSION='"$(VERSION)"' -Iagent -Iuapi \
	$(PACKAGE_CFLAGS)
# Structures are compared, and written to files, whole. clang zeroes their padding unasked.
ZEROING := -fzero-init-padding-bits=all

SOURCES := $(wildcard agent/*.c agent/*/*.c)
OBJECTS := $(SOURCES:%.c=$(BUILD)/objects/%.o)
PARTS := $(filter-out %/agent/main.o,$(OBJECTS))
UNIT_TESTS := $(patsubst tests/unit/%.c,$(BUILD)/unit/%,$(wildcard tests/unit/*.c))
TOOLS := $(patsubst %.c,$(BUILD)/tests/%,$(notdir $(wildcard tests/tools/*.c tests/bench/*.c)))
FUZZERS := $(addprefix $(BUILD)/fuzzers/,recording topology dbcsv mad netlink)
TEST_OBJECTS := $(patsubst %.c,$(BUILD)/objects/%.o,$(wildcard tests/*/*.c))

# Where the kernel randomises addresses widely, a PIE can land on ASan's heap.
SANITIZED := -O1 -g -fno-omit-frame-pointer -fno-pie -fsanitize=address,undefined,float-cast-overflow
# Linked in, both sanitizers obey log_path, and do not mind ibsim's LD_PRELOAD.
SANITIZER_BUILD := BUILD=build/sanitizers CFLAGS='$(SANITIZED) -fno-sanitize-recover=all' \
	LDFLAGS='-no-pie -static-libasan -static-libubsan'
FUZZ_BUILD := BUILD=build/fuzz CC=clang-22 ZEROING= CFLAGS='$(SANITIZED),fuzzer-no-link' \
	LDFLAGS=-no-pie
FUZZ_SECONDS ?= 600
KERNELS ?= 5.10 6.1 6.12 7.3

all: $(BUILD)/ibscope $(if $(wildcard $(KDIR)/Makefile),module)

module:
	$(MAKE) -C $(KDIR) M=$(CURDIR) modules

# The module is left to kbuild, and to the compiler of its kernel.
compiler:
	@version=$$($(CC) -dumpversion); [ "$${version%%.*}" -ge 16 ] || { \
		echo "ibscope needs GCC 16 or later, and $(CC) is $$version; name one with CC=" >&2; \
		exit 1; }

$(BUILD)/objects/%.o: %.c | compiler
	@mkdir -p $(@D)
	@echo "  CC      $<"
	@$(CC) $(LANGUAGE) $(ZEROING) $(WARNINGS) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c -o $@ $<

# This test includes a file of the module, and stands in for the kernel's headers.
$(BUILD)/objects/tests/unit/ack.o: LANGUAGE += -fno-strict-aliasing -idirafter $(BUILD)/empty
$(BUILD)/objects/tests/unit/ack.o: $(addprefix $(BUILD)/empty/,$(sort $(shell \
	sed -n 's/^.include <\(.*\)>/\1/p' kmod/ack.c kmod/*.h)))

$(BUILD)/empty/%.h:
	@mkdir -p $(@D) && touch $@

$(BUILD)/objects/agent.a: $(PARTS)
	@rm -f $@ && gcc-ar rcs $@ $^

define link
	@mkdir -p $(@D)
	@echo "  LD      $@"
	@$(CC) $(CFLAGS) $(LDFLAGS) -Wl,--as-needed -o $@ $^ $(LIBRARIES) $(1)
endef

$(BUILD)/ibscope: $(OBJECTS)
	$(link)

$(BUILD)/unit/%: $(BUILD)/objects/tests/unit/%.o $(BUILD)/objects/agent.a
	$(call link,-lcmocka)

$(BUILD)/tests/%: $(BUILD)/objects/tests/tools/%.o $(BUILD)/objects/agent.a
	$(link)

$(BUILD)/tests/%: $(BUILD)/objects/tests/bench/%.o $(BUILD)/objects/agent.a
	$(link)

$(BUILD)/fuzzers/%: $(BUILD)/objects/tests/fuzz/%.o $(BUILD)/objects/tests/fuzz/fuzz.o \
		$(BUILD)/objects/agent.a
	$(call link,-fsanitize=fuzzer -Xlinker --wrap=clock_now_ns)

programs: $(BUILD)/ibscope $(TOOLS)
units: $(UNIT_TESTS)
fuzzers: $(FUZZERS) $(BUILD)/tests/synthesize

# prepare GROUPS, TARGETS: what a fresh machine needs first.
define prepare
	@scripts/deps $(1)
	@$(MAKE) $(JOBS) $(2)
endef

demo:
	$(call prepare,guest,programs)
	@scripts/demo

test:
	$(call prepare,test,programs units)
	@tests/run

test-sanitizers:
	$(call prepare,test,$(SANITIZER_BUILD) programs units)
	@tests/sanitized

test-fuzz:
	$(call prepare,fuzz,$(FUZZ_BUILD) fuzzers)
	@tests/fuzz/run brief

fuzz:
	$(call prepare,fuzz,$(FUZZ_BUILD) fuzzers)
	@tests/fuzz/run $(FUZZ_SECONDS) $(FUZZ_TARGETS)

test-kernels:
	$(call prepare,test,programs)
	@for kernel in $(KERNELS); do scripts/modules $$kernel W=1 KCFLAGS=-Werror || exit; done
	@tests/run $(addprefix --kernel ,$(KERNELS))

test-debug:
	$(call prepare,test kernel-build,programs)
	@tests/run --kernel debug

test-stress:
	$(call prepare,test kernel-build,programs)
	@tests/run --kernel debug tests/stress/*.sh

soak:
	$(call prepare,test,programs)
	@tests/soak

bench:
	$(call prepare,bench,programs)
	@tests/bench/run

lint:
	@scripts/deps lint
	@scripts/lint $(LANGUAGE) $(WARNINGS)

format:
	@scripts/lint --format

include packaging/rules.mk

clean:
	rm -rf build
	$(if $(wildcard ibscope.ko),$(MAKE) -C $(KDIR) M=$(CURDIR) clean)

.PHONY: all module compiler programs units fuzzers demo test test-sanitizers test-fuzz fuzz \
	test-kernels test-debug test-stress soak bench lint format clean
.SECONDARY:

-include $(OBJECTS:.o=.d) $(TEST_OBJECTS:.o=.d)
