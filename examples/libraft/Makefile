# Conan runs this in a copy of the folder, and says where the store and the Conan Client are.
CFLAGS ?= -O1 -g -Wall -Wextra -Werror
PACKAGES = raft libuv libcjson libmicrohttpd uuid libnghttp2

node:
	$(CC) $(CFLAGS) -pthread -o $@ -I"$(CONAN_SOURCE_CKV)" \
		node.c "$(CONAN_SOURCE_CKV)"/*.c "$(CONAN_CLIENT)"/c/*.c $$(pkg-config --cflags --libs $(PACKAGES))

.PHONY: node
