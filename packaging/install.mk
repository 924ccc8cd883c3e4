#   make install | uninstall    under PREFIX (/usr/local), staged in DESTDIR if that is set
#   make deb                    build/cordon_VERSION_amd64.deb

VERSION := 0.1.0
PREFIX ?= /usr/local
SYSCONFDIR ?= $(if $(filter /usr,$(PREFIX)),,$(PREFIX))/etc

MANUALS := $(patsubst packaging/man/%,$(BUILD)/man/%,$(wildcard packaging/man/*.[15]))

.PHONY: manuals install uninstall deb
manuals: $(MANUALS)

$(BUILD)/man/%: packaging/man/% packaging/man/expand packaging/install.mk $(BUILD)/cordon $(BUILD)/cordon-service
	@mkdir -p $(@D)
	@packaging/man/expand $(BUILD)/cordon $(VERSION) <$< >$@

# Part of `all`, so that `sudo make install` has nothing left to write in the build folder.
all: manuals

install: all
uninstall install:
	@DESTDIR="$(DESTDIR)" PREFIX="$(PREFIX)" SYSCONFDIR="$(SYSCONFDIR)" packaging/install $@ $(BUILD) '$(JDK)'

deb: all
	@packaging/debian/build $(BUILD) $(VERSION)
