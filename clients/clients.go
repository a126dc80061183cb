// Package clients holds the protocol between a node and Conan, and the sources of the Conan Client
// that instrumenting adds to a target. It imports nothing of Conan's.
package clients

import "embed"

//go:generate protoc --go_out=.. --go-grpc_out=.. --go_opt=module=conan.example/conan --go-grpc_opt=module=conan.example/conan conan.proto

// Go holds the Go client, in the folder "go".
//
//go:embed go/conan.go go/mapped.go go/mapped_unix.go go/mapped_other.go go/rpc.go
var Go embed.FS
