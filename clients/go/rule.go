package conan

import (
	"bytes"
	"fmt"
	"hash/fnv"
	"reflect"
	"runtime"
	"sync"
	"sync/atomic"
	"time"
)

// This file has what the code of a declarative hook rule calls.

// Number returns an integer as it is, and a hash of anything else, such as a name or an entry's bytes.
func Number(value interface{}) uint64 {
	hash := fnv.New64a()
	switch v := reflect.ValueOf(value); {
	case v.CanUint():
		return v.Uint()
	case v.CanInt():
		return uint64(v.Int())
	case v.Kind() == reflect.Slice && v.Type().Elem().Kind() == reflect.Uint8:
		hash.Write(v.Bytes())
	default:
		fmt.Fprint(hash, value)
	}
	return hash.Sum64()
}

var (
	// delivering has the goroutines that carry a held message and have not reached its trigger point yet.
	delivering      sync.Map
	deliveringCount atomic.Int32
)

// Later calls deliver on a goroutine of its own after the delay. It may call the hooked function again:
// the message then passes that trigger point untouched.
func Later(delay time.Duration, deliver func()) {
	time.AfterFunc(delay, func() {
		delivering.Store(goroutineID(), nil)
		deliveringCount.Add(1)
		defer isHeldMessage()
		deliver()
	})
}

// isHeldMessage is true the first time that it is asked on a goroutine of Later's.
func isHeldMessage() bool {
	if deliveringCount.Load() == 0 {
		return false
	}
	_, held := delivering.LoadAndDelete(goroutineID())
	if held {
		deliveringCount.Add(-1)
	}
	return held
}

// goroutineID reads the first line of a stack trace, which is the only place where Go tells it.
func goroutineID() string {
	var trace [40]byte
	return string(bytes.Fields(trace[:runtime.Stack(trace[:], false)])[1])
}

// Sleep is time.Sleep, for a hook in a file that does not import package time.
func Sleep(d time.Duration) { time.Sleep(d) }
