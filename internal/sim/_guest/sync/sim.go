package sync

import _ "unsafe" // for go:linkname

//go:linkname simSwitchPoint runtime.simSwitchPoint
func simSwitchPoint()
