# SPDX-License-Identifier: GPL-2.0-only
# Installing and packaging. The Makefile includes this.

DOCDIR ?= $(PREFIX)/share/doc/ibscope
UNITDIR ?= $(PREFIX)/lib/systemd/system
HAS_HEADERS = $(wildcard $(KDIR)/Makefile)
# How `make install` treats the module: dkms, kbuild or none.
MODULE ?= $(if $(shell PATH=$$PATH:/usr/sbin command -v dkms),dkms,$(if $(HAS_HEADERS),kbuild,none))

NAME := ibscope-$(VERSION)
DKMS_NAME := ibscope/$(VERSION)
DKMS_SOURCE = $(DESTDIR)/usr/src/$(NAME)
TAR := tar --create --owner=0 --group=0 --mode=go-w,a+rX --exclude-from=.gitignore
DISTRIBUTED := $(wildcard .gitignore COPYING *.md Makefile Kbuild dkms.conf Documentation agent \
	debian kmod packaging scripts tests third_party uapi)

MANUAL := $(wildcard Documentation/*.md Documentation/*.png)
EXAMPLES := $(filter-out %/ibscope.service,$(wildcard scripts/service/*))

build/ibscope.1: build/ibscope packaging/manpage packaging/ibscope.1.in
	packaging/manpage $< >$@.part && mv $@.part $@

install: install-agent install-module-$(MODULE)

install-agent: build/ibscope build/ibscope.1
	install -D build/ibscope $(DESTDIR)$(PREFIX)/bin/ibscope
	install scripts/ibscope-hwtest $(DESTDIR)$(PREFIX)/bin
	sed 's|/usr/share/doc/ibscope|$(DOCDIR)|' build/ibscope.1 | \
		install -Dm644 /dev/stdin $(DESTDIR)$(PREFIX)/share/man/man1/ibscope.1
	ln -sf ibscope.1 $(DESTDIR)$(PREFIX)/share/man/man1/ibscope-hwtest.1
	install -Dm644 packaging/completion.bash \
		$(DESTDIR)$(PREFIX)/share/bash-completion/completions/ibscope
	install -Dm644 -t $(DESTDIR)$(DOCDIR) $(MANUAL)
	sed 's|(Documentation/|(|g' README.md | install -m644 /dev/stdin $(DESTDIR)$(DOCDIR)/README.md
	install -d $(addprefix $(DESTDIR),$(DOCDIR)/examples $(UNITDIR) /etc)
	for file in $(EXAMPLES); do \
		install -m $$([ -x $$file ] && echo 755 || echo 644) $$file \
			$(DESTDIR)$(DOCDIR)/examples || exit; \
	done
	sed 's|/usr/bin/ibscope|$(PREFIX)/bin/ibscope|' scripts/service/ibscope.service | \
		install -m644 /dev/stdin $(DESTDIR)$(UNITDIR)/ibscope.service
	[ -e $(DESTDIR)/etc/ibscope.conf ] || install -m644 scripts/service/ibscope.conf $(DESTDIR)/etc

install-module-none:
	@echo "The module is not installed; that takes DKMS, or the kernel's headers."

install-module-kbuild: module
	$(MAKE) -C $(KDIR) M=$(CURDIR) INSTALL_MOD_PATH=$(DESTDIR) modules_install
	$(if $(DESTDIR),,depmod $(KERNEL_RELEASE))

# DKMS would keep what it built from earlier sources of this version.
install-module-dkms: remove-module-dkms
	install -d $(DKMS_SOURCE)
	$(TAR) Kbuild dkms.conf kmod uapi | tar --extract --directory $(DKMS_SOURCE)
ifeq ($(DESTDIR),)
	dkms add $(DKMS_NAME)
	$(if $(HAS_HEADERS),dkms install $(DKMS_NAME) -k $(KERNEL_RELEASE), \
		@echo "Install the headers of Linux $(KERNEL_RELEASE); DKMS then builds the module.")
endif

remove-module-dkms:
	$(if $(DESTDIR),,[ ! -d /var/lib/dkms/$(DKMS_NAME) ] || dkms remove $(DKMS_NAME) --all)
	rm -rf $(DKMS_SOURCE)

remove-module-kbuild:
	rm -f $(DESTDIR)/lib/modules/$(KERNEL_RELEASE)/*/ibscope.ko*
	$(if $(DESTDIR),,depmod $(KERNEL_RELEASE))

uninstall: remove-module-$(MODULE)
	rm -f $(addprefix $(DESTDIR)$(PREFIX)/,bin/ibscope bin/ibscope-hwtest \
		share/man/man1/ibscope.1 share/man/man1/ibscope-hwtest.1 \
		share/bash-completion/completions/ibscope)
	rm -f $(addprefix $(DESTDIR)$(DOCDIR)/,README.md $(notdir $(MANUAL)) \
		$(EXAMPLES:scripts/service/%=examples/%)) $(DESTDIR)$(UNITDIR)/ibscope.service
	! cmp -s scripts/service/ibscope.conf $(DESTDIR)/etc/ibscope.conf || \
		rm $(DESTDIR)/etc/ibscope.conf

dist:
	@mkdir -p build
	$(TAR) --gzip --transform='s,^,$(NAME)/,S' --file build/$(NAME).tar.gz $(DISTRIBUTED)

# Both build from the tarball, so that the checkout stays clean. GCC need not be dpkg's.
deb: dist
	@scripts/deps deb
	rm -rf build/deb && mkdir build/deb
	tar -xf build/$(NAME).tar.gz -C build/deb
	cd build/deb/$(NAME) && MAKEFLAGS= dpkg-buildpackage --build=binary --no-sign \
		--no-check-builddeps
	rm -rf build/deb/$(NAME)
	@ls build/deb/*.deb

rpm: dist
	rm -rf build/rpm
	MAKEFLAGS= rpmbuild -tb $(RPMFLAGS) --define '_topdir $(CURDIR)/build/rpm' build/$(NAME).tar.gz
	@ls build/rpm/RPMS/*/*.rpm

test-packages:
	$(call prepare,packages,programs deb)
	@tests/packages/run

.PHONY: install install-agent uninstall dist deb rpm test-packages \
	$(foreach way,none kbuild dkms,install-module-$(way) remove-module-$(way))
