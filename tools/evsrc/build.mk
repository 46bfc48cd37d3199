# SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#
# The tool is a program and evsrc-profiler.so, which has mem, top and diff; commands/commands.h says
# why. Each has its own copy of the library, and of the parts that both need.

evsrc_objects = $(call objects,$(wildcard $(addprefix tools/evsrc/,$(1))))

EVSRC_OBJECTS := $(call objects,$(call sources,tools/evsrc))
IN_BOTH := $(call evsrc_objects,formats/counts.c formats/trace.c commands/trace.c \
	$(addprefix print/,escape.c notice.c output.c table.c units.c) \
	$(addprefix session/,options.c paths.c recording.c run.c sampling.c signals.c))
IN_PROGRAM := $(call evsrc_objects,main.c \
	$(addprefix commands/,doctor.c encode.c list*.c record.c stat.c))
OTHER_TERMINAL := $(call evsrc_objects,tui/$(if $(HAVE_ncursesw),no_)terminal.c)
PROFILER_OBJECTS := $(filter-out $(IN_PROGRAM) $(OTHER_TERMINAL),$(EVSRC_OBJECTS)) $(NAMES_OBJECTS) $(LIB_OBJECTS)
PROFILER_LIBS := $(jansson_LIBS) $(ncursesw_LIBS) $(NAMES_LIBS) $(LIB_LIBS) -lm
PROFILER_FLAGS := -shared -Wl,--version-script,tools/evsrc/profiler.map

$(EVSRC_OBJECTS): PART_CPPFLAGS := -Itools/evsrc $(jansson_CFLAGS) $(zlib_CFLAGS)
$(EVSRC_OBJECTS): PART_CFLAGS := $(PIC)
$(call evsrc_objects,tui/terminal.c): PART_CPPFLAGS += $(filter-out -D_%_SOURCE%,$(ncursesw_CFLAGS))

$(O)/evsrc: $(IN_PROGRAM) $(IN_BOTH) $(COMMON_OBJECTS) $(O)/libevsrc.a
	$(call link,$(jansson_LIBS) $(LIB_LIBS))

$(O)/evsrc-profiler.so: $(PROFILER_OBJECTS) tools/evsrc/profiler.map
	$(call link,$(PROFILER_FLAGS) $(PROFILER_LIBS))

# The demo's workload is built as its user would build it, whatever the tool is built with.
$(O)/examples/slow: tools/examples/demo/slow.c $(FLAGS_STAMP)
	$(call say,CC)
	@mkdir -p $(@D)
	$(Q)$(CC) $(WARNINGS) $(if $(WERROR),-Werror) -O2 -g -pthread -o $@ $<

ALL += $(O)/evsrc $(O)/evsrc-profiler.so $(O)/examples/slow
INSTALL_PRIVATE += $(O)/evsrc-profiler.so
