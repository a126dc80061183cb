package cgo

import (
	"runtime"
	_ "unsafe" // for go:linkname
)

//go:cgo_import_static x_cgo_sim_process
//go:linkname x_cgo_sim_process x_cgo_sim_process
var x_cgo_sim_process uintptr

func init() { x_cgo_sim_process = runtime.SimForC() }
