/* Unary gRPC calls to Conan. Private to the client. */
#ifndef CONAN_CLIENT_RPC_H
#define CONAN_CLIENT_RPC_H

#include <stdint.h>

enum { CONAN_FIELDS = 8 };

/* A message of conan.proto, whose fields are all varints, by field number. */
struct conan_fields {
    uint64_t field[CONAN_FIELDS];
};

/* Notes where Conan is, without connecting, and returns whether both values are usable. */
int conan_rpc_configure(const char *address, const char *node);

/* Fills in field 1, the node's number. The reply is all zero if the call failed. */
struct conan_fields conan_rpc_call(const char *path, struct conan_fields request);

#endif
