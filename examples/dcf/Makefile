# Builds the node, in a copy of DCF whose output/lib/libdcf.so is already there. The library's hooks
# find the Conan Client in the program, so DCF's own build needs no change.
CFLAGS ?= -O2 -g -Wall -Wextra -Werror
PACKAGES = libcjson libmicrohttpd uuid libnghttp2

output/node:
	$(CC) $(CFLAGS) -pthread -o $@ -Isrc/interface -I"$(CONAN_SOURCE_CKV)" \
		"$(CONAN_SOURCE_NODE)"/node.c "$(CONAN_SOURCE_CKV)"/*.c "$(CONAN_CLIENT)"/c/*.c \
		-Loutput/lib -ldcf -Wl,-rpath,'$$ORIGIN/lib' $$(pkg-config --cflags --libs $(PACKAGES))

.PHONY: output/node
