# SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#
# selftests/fuzz/run builds these with clang, in a folder of their own.

FUZZ_SOURCES := $(wildcard selftests/fuzz/fuzz_*.c)
FUZZERS := $(patsubst selftests/fuzz/%.c,$(O)/%,$(FUZZ_SOURCES))

$(call objects,$(FUZZ_SOURCES)): PART_CPPFLAGS := -Itools/lib

$(O)/fuzz_%: $(O)/obj/selftests/fuzz/fuzz_%.o $(call objects,selftests/fuzz/tree.c) $(LIB_OBJECTS)
	$(call link,-fsanitize=fuzzer $(FUZZ_LIBS) $(LIB_LIBS))

ANALYSING_FUZZERS := $(addprefix $(O)/fuzz_,profile jit debug_data)

$(call objects,selftests/fuzz/analyse.c): PART_CPPFLAGS := -Itools/evsrc $(jansson_CFLAGS)
$(ANALYSING_FUZZERS): FUZZ_LIBS := $(jansson_LIBS) $(NAMES_LIBS) -lm
$(ANALYSING_FUZZERS): $(call objects,selftests/fuzz/analyse.c) $(NAMES_OBJECTS) \
	$(call evsrc_objects,print/*.c profile/*.c views/*.c formats/*.c)

$(O)/fuzz_sperf: $(call objects,$(filter-out %/main.c,$(wildcard tools/sperf/*.c)))

fuzzers: $(FUZZERS)

.PHONY: fuzzers
