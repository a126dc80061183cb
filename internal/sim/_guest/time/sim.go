package time

import _ "unsafe" // for go:linkname

//go:linkname simReadClock runtime.simReadClock
func simReadClock()
