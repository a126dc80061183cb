// Package examples embeds the example systems, so that Conan can build them outside its checkout.
// They have no go.mod of their own, because go:embed cannot reach into another module. It imports nothing of Conan's.
package examples

import "embed"

// KV holds the key-value server's sources and its conan.yaml, under kv/.
//
//go:embed kv/*.go kv/conan.yaml
var KV embed.FS

// DCF holds the node for DCF and its conan.yaml under dcf/, and the store that it serves under ckv/.
//
//go:embed dcf ckv
var DCF embed.FS
