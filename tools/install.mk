# SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause

API_HEADERS := tools/lib/include/evsrc.h tools/names/include/evsrc_names.h
INSTALL_HEADERS += $(API_HEADERS)
INSTALL_BIN += $(O)/evsrc

CALLS := $(shell sed -n 's/^\t\(evsrc_.*\);/\1/p' tools/lib/libevsrc.map tools/names/libevsrc-names.map)
MAN_PAGES := $(wildcard Documentation/man/*.[1-8]) $(CALLS:%=$(O)/man/%.3)

# One run writes the pages of all calls.
$(O)/man/stamp: $(API_HEADERS) scripts/man-pages scripts/man-pages.awk $(O)/settings
	$(call say,MAN)
	$(Q)rm -rf $(@D)
	$(Q)scripts/man-pages $(@D) $(VERSION) $(API_HEADERS)
	$(Q)touch $@

# The library in the build folder has an rpath to find libevsrc there. The installed one has none.
BUILD_RPATH := ,-rpath,'$$ORIGIN'
INSTALLED_NAMES := $(O)/install/libevsrc-names.so.$(VERSION)

$(INSTALLED_NAMES): $(NAMES_OBJECTS) $(NAMES_SHARED_OBJECTS) $(O)/libevsrc.so \
		tools/names/libevsrc-names.map
	$(call link,$(subst $(BUILD_RPATH),,$(NAMES_FLAGS)) $(NAMES_LIBS))

ALL += $(O)/man/stamp $(INSTALLED_NAMES)

# These are made at each install, since they name its folders.
PKG_CONFIG_FILES := $(O)/install/libevsrc.pc $(O)/install/libevsrc-names.pc
CMAKE_FILES := $(O)/install/evsrc-config.cmake $(O)/install/evsrc-config-version.cmake

define fill_template
@mkdir -p $(@D)
$(Q)sed $(foreach name,LIBDIR INCLUDEDIR VERSION SONAME NAMES_SONAME LIB_LIBS,\
	-e 's|@$(name)@|$($(name))|') $< >$@
endef

$(O)/install/%: tools/lib/%.in FORCE
	$(fill_template)

$(O)/install/%: tools/names/%.in FORCE
	$(fill_template)

DOCDIR := $(DATADIR)/doc/evsrc

# A line is a mode, a folder and the files that go there.
define INSTALLED
755 $(BINDIR) $(sort $(INSTALL_BIN))
755 $(LIBDIR) $(O)/libevsrc.so.$(VERSION) $(INSTALLED_NAMES)
644 $(LIBDIR) $(O)/libevsrc.a
755 $(LIBDIR)/evsrc $(INSTALL_PRIVATE)
644 $(LIBDIR)/pkgconfig $(PKG_CONFIG_FILES)
644 $(LIBDIR)/cmake/evsrc $(CMAKE_FILES)
644 $(INCLUDEDIR) $(sort $(INSTALL_HEADERS))
644 $(DATADIR)/man/man1 $(filter %.1,$(MAN_PAGES))
644 $(DATADIR)/man/man3 $(filter %.3,$(MAN_PAGES))
644 $(DATADIR)/bash-completion/completions tools/evsrc/completion/evsrc
644 $(DOCDIR) README.md
644 $(DOCDIR)/Documentation $(wildcard Documentation/*.md)
644 $(DOCDIR)/examples $(wildcard $(addprefix tools/examples/,*.c Makefile CMakeLists.txt))
644 $(DOCDIR)/examples/demo tools/examples/demo/slow.c
endef
export INSTALLED

# The folders that nothing else installs into, each before its parent.
OWN_FOLDERS := $(LIBDIR)/evsrc $(LIBDIR)/cmake/evsrc $(DOCDIR)/examples/demo $(DOCDIR)/examples \
	$(DOCDIR)/Documentation $(DOCDIR)

install: all $(PKG_CONFIG_FILES) $(CMAKE_FILES)
	$(Q)echo "$$INSTALLED" | while read -r mode folder files; do \
		[ -z "$$files" ] || install -D -m "$$mode" -t "$(DESTDIR)$$folder" $$files || exit; done
	$(Q)cd "$(DESTDIR)$(LIBDIR)" && for soname in $(SONAME) $(NAMES_SONAME); do \
		ln -sf "$${soname%.*}.$(VERSION)" "$$soname" && ln -sf "$$soname" "$${soname%.*}" || exit; done

uninstall:
	$(Q)echo "$$INSTALLED" | while read -r mode folder files; do \
		for file in $$files; do rm -f "$(DESTDIR)$$folder/$${file##*/}"; done; done
	$(Q)for soname in $(SONAME) $(NAMES_SONAME); do \
		rm -f "$(DESTDIR)$(LIBDIR)/$$soname" "$(DESTDIR)$(LIBDIR)/$${soname%.*}"; done
	$(Q)for folder in $(OWN_FOLDERS); do \
		[ ! -d "$(DESTDIR)$$folder" ] || rmdir --ignore-fail-on-non-empty "$(DESTDIR)$$folder"; done

dist:
	@mkdir -p $(O)
	git archive --prefix=evsrc-$(VERSION)/ -o $(O)/evsrc-$(VERSION).tar.gz HEAD

.PHONY: install uninstall dist FORCE
