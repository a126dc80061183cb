//go:build !(linux && amd64)

package sim

import (
	"context"
	"runtime"
)

// Run returns an *UnsupportedError on this platform.
func Run(context.Context, World) (*Result, error) {
	return nil, checkPlatform(runtime.GOOS, runtime.GOARCH)
}
