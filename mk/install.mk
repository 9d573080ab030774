# make install, make uninstall and make deb. The installed tree can be moved as a whole.

PREFIX ?= /usr/local
VERSION := $(shell sed -n 's/^.define KGATE_VERSION "\(.*\)"/\1/p' harness/base/version.h)
ROOT = $(DESTDIR)$(PREFIX)

DESCRIBE := $(BUILD)/obj/describe
MAN_PAGE := $(BUILD)/share/man/man1/kgate.1
COMPLETION := $(BUILD)/share/bash-completion/completions/kgate
PKG_CONFIG_FILE := $(BUILD)/lib/pkgconfig/kgate.pc
HEADERS := $(patsubst harness/%,$(BUILD)/%,$(wildcard harness/include/*.h))
PRODUCTS += $(MAN_PAGE) $(COMPLETION) $(PKG_CONFIG_FILE) $(HEADERS)

$(DESCRIBE): $(call objects_of,packaging/describe.c) $(ARCHIVE)
	$(SAY) LINK $@
	$(Q)$(LINK) $^ $(LIBRARIES) -o $@

$(MAN_PAGE): FORM := man
$(COMPLETION): FORM := bash
$(MAN_PAGE) $(COMPLETION): $(DESCRIBE)
	@mkdir -p $(@D)
	$(Q)$(DESCRIBE) $(FORM) > $@

$(PKG_CONFIG_FILE): packaging/kgate.pc.in harness/base/version.h
	@mkdir -p $(@D)
	$(Q)sed 's/@VERSION@/$(VERSION)/' $< > $@

# The build folder is a whole prefix, so its kgate.pc is right too.
$(HEADERS): $(BUILD)/%: harness/%
	$(Q)install -D -m 644 $< $@

.PHONY: docs install uninstall deb
docs: $(DESCRIBE)
	$(DESCRIBE) markdown > docs/commands.md

# Each installed file as SOURCE:DESTINATION. Uninstalling takes the plug-in of any build.
from_build = $(foreach file,$1,$(file):$(file:$(BUILD)/%=%))
RUN_TIME_FILES = $(shell find $(BUILD)/lib/kgate -name __pycache__ -prune -o -type f $1 -print)
EXECUTABLES = $(call from_build,$(PROGRAM) $(call RUN_TIME_FILES,-executable))
DATA = $(call from_build,$(MAN_PAGE) $(COMPLETION) $(PKG_CONFIG_FILE) $(HEADERS) \
		$(call RUN_TIME_FILES,! -executable)) \
	$(foreach file,$(wildcard README.md CHANGELOG.md LICENSE action.yml docs/* suites/*/README.md) \
		$(shell find examples -type f), \
		$(file):share/doc/kgate/$(file))
destinations = $(foreach pair,$1,$(lastword $(subst :, ,$(pair))))
install_each = for pair in $2; do install -D -m $1 "$${pair%:*}" "$(ROOT)/$${pair\#*:}" || exit; done

install: all
	$(SAY) COPY '$(ROOT)'
	@$(call install_each,755,$(EXECUTABLES))
	@$(call install_each,644,$(DATA))

uninstall: all
	@for file in $(call destinations,$(EXECUTABLES) $(DATA)) lib/kgate/libkgate-cuda.so; do \
		rm -f "$(ROOT)/$$file"; done
	@for folder in lib/kgate share/doc/kgate; do \
		[ ! -d "$(ROOT)/$$folder" ] || find "$(ROOT)/$$folder" \
			\( -path '*/__pycache__/*.pyc' -o -type d -empty \) -delete; done

strip_under = find $1/bin $1/lib/kgate -type f \( -path '$1/bin/*' -o -name '*.so*' \) \
	-exec strip --strip-debug {} +

DEB_ROOT := $(BUILD)/deb
DEB_FOLDER := $(BUILD)
deb: all
	@rm -rf $(DEB_ROOT)
	@$(MAKE) -o all install DESTDIR=$(DEB_ROOT) PREFIX=/usr
	@$(call strip_under,$(DEB_ROOT)/usr)
	@gzip -9n $(DEB_ROOT)/usr/share/man/man1/kgate.1
	@install -D -m 644 LICENSE $(DEB_ROOT)/usr/share/doc/kgate/copyright
	@install -d -m 755 $(DEB_ROOT)/DEBIAN
	@sed -e 's/@VERSION@/$(VERSION)/' -e "s/@ARCHITECTURE@/$$(dpkg --print-architecture)/" \
		-e "s/@GLIBC@/$$(getconf GNU_LIBC_VERSION | cut -d' ' -f2)/" \
		packaging/control.in > $(DEB_ROOT)/DEBIAN/control
	@dpkg-deb --root-owner-group -Zgzip --build $(DEB_ROOT) $(DEB_FOLDER)
