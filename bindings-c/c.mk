# The C library's targets, which the Makefile includes.

.PHONY: build-c test-c valgrind-c install-c

PREFIX ?= /usr/local
CARGO_TARGET := $(abspath $(or $(CARGO_TARGET_DIR),target))
# The optimised library that valgrind and Java's soak get.
LIBRARY_FOLDER ?= $(CARGO_TARGET)/release
IS_MACOS := $(filter Darwin,$(shell uname))
SHARED_LIBRARY := libkubepatch_c.$(if $(IS_MACOS),dylib,so)
VERSION := $(shell sed -n 's/^version = "\(.*\)"/\1/p' Cargo.toml)

test: test-c

build-c:
	cargo build --locked --release -p kubepatch-c

test-c: build-debug
	LIBRARY="$(CARGO_TARGET)/debug" python3 bindings-c/tests/test_library.py

valgrind-c: build-c
	@command -v valgrind >/dev/null || { echo "Install valgrind." >&2; exit 1; }
	LIBRARY="$(LIBRARY_FOLDER)" CHECKER=valgrind python3 bindings-c/tests/test_library.py

## Installs the C library under PREFIX
install-c: INSTALLED = $(DESTDIR)$(abspath $(PREFIX))
install-c: build-c
	install -d "$(INSTALLED)/include" "$(INSTALLED)/lib/pkgconfig"
	install -m 644 bindings-c/include/kubepatch.h "$(INSTALLED)/include"
	install -m 644 "$(CARGO_TARGET)/release/libkubepatch_c.a" "$(INSTALLED)/lib"
	install -m 755 "$(CARGO_TARGET)/release/$(SHARED_LIBRARY)" "$(INSTALLED)/lib"
	$(if $(IS_MACOS),install_name_tool -id @rpath/$(SHARED_LIBRARY) "$(INSTALLED)/lib/$(SHARED_LIBRARY)")
	sed -e 's|@PREFIX@|$(abspath $(PREFIX))|' -e 's|@VERSION@|$(VERSION)|' \
		bindings-c/kubepatch.pc.in > "$(INSTALLED)/lib/pkgconfig/kubepatch.pc"

target/bench/c: bindings-c/bench.c build-c
	mkdir -p $(@D)
	$(CC) -O2 -Wall -Wextra -Werror -o $@ $< -Ibindings-c/include \
		-L"$(CARGO_TARGET)/release" -Wl,-rpath,"$(CARGO_TARGET)/release" -lkubepatch_c
