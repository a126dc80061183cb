// Package protocol is the server's side of clients/conan.proto, generated from it. It imports nothing of Conan's.
package protocol
