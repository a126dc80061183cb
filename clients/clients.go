// Package clients holds the protocol between a node and Conan, and the sources of the Conan Client
// that instrumenting adds to a target. It imports nothing of Conan's.
package clients

import "embed"

//go:generate protoc --go_out=.. --go-grpc_out=.. --go_opt=module=conan.example/conan --go-grpc_opt=module=conan.example/conan conan.proto

// Go holds the Go client, in the folder "go".
//
//go:embed go/conan.go go/mapped.go go/mapped_unix.go go/mapped_other.go go/group.go go/rpc.go go/rule.go go/trace.go go/live.go go/simulated.go
var Go embed.FS

// C holds the C client, a CMake project, in the folder "c".
//
//go:embed c/*.c c/*.h c/CMakeLists.txt c/ConanClientConfig.cmake c/conan-client.pc.in
var C embed.FS

// Java holds the Java client, a Maven project, in the folder "java".
//
//go:embed java/pom.xml java/src
var Java embed.FS

// Rust holds the Rust client, a Cargo package, in the folder "rust".
//
//go:embed rust/Cargo.toml rust/src
var Rust embed.FS
