# SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause

BENCH_PROGRAMS := $(O)/bench/measure $(O)/bench/delay $(O)/bench/heap $(O)/bench/naming $(O)/bench/tables

$(O)/bench/measure: $(call objects,selftests/bench/measure.c selftests/bench/median.c)
	$(call link)

$(O)/bench/delay: $(call objects,selftests/bench/delay.c selftests/bench/median.c) $(O)/libevsrc.a
	$(call link,$(LIB_LIBS) -pthread)

$(O)/bench/heap $(O)/bench/tables: $(O)/bench/%: $(O)/obj/selftests/bench/%.o
	$(call link)

$(O)/bench/naming: $(call objects,selftests/bench/naming.c selftests/bench/median.c) $(EXAMPLES)
	$(call link,$(EXAMPLE_FLAGS))

TEST_PROGRAMS += $(BENCH_PROGRAMS)
