package runtime

import (
	"internal/goarch"
	"internal/stringslite"
	"unsafe"
)

// Code that prints a line is quiet: its locks are not switch points, and it reads the clock for free.
// So an added print leaves the schedule as it was.

// simQuietPackages are those that printing a line goes through.
var simQuietPackages = [...]string{
	"runtime.", "internal/", "sync.", "syscall.", "os.", "time.", "reflect.", "fmt.", "encoding/", "log.", "log/",
	"go.uber.org/zap", "github.com/hashicorp/go-hclog", "github.com/sirupsen/logrus", "github.com/rs/zerolog", "k8s.io/klog",
}

// A program's own logger is known by the end of its functions' names. What those call is quiet too, down to simLoggerDepth.
var simLoggerNames = [...]string{"Tracef", "Debugf", "Infof", "Noticef", "Warnf", "Warningf", "Errorf", "Logf", ".logf", "Printf", ".debugf"}

const simLoggerDepth = 3

// What is known of a place in the code.
const (
	simInQuietPackage = 1 << iota
	simInLogger
	simSiteBits = iota
)

// simIsQuiet reports whether the function with that frame pointer was called by quiet code.
func simIsQuiet(frame uintptr) bool {
	stack, wanted := getg().stack, uint32(simInQuietPackage|simInLogger)
	for range simLoggerDepth {
		if frame < stack.lo || frame >= stack.hi {
			break
		}
		// A frame pointer points to its caller's, and the word above is the address in the caller's code.
		if simSiteOf(*(*uintptr)(unsafe.Pointer(frame + goarch.PtrSize)))&wanted != 0 {
			return true
		}
		frame, wanted = *(*uintptr)(unsafe.Pointer(frame)), simInLogger
	}
	return false
}

// simSites is a cache, because finding a function's name is slow. An entry is an address, shifted to make room for
// what is known of it. Its top bits are dropped, since a program's code spans less than 1 GiB.
var simSites [32768]uint32

func simSiteOf(pc uintptr) uint32 {
	site, key := &simSites[(pc^pc>>15)%uintptr(len(simSites))], uint32(pc)<<simSiteBits
	if *site>>simSiteBits != key>>simSiteBits {
		*site = key | simLookUpSite(pc)
	}
	return *site
}

func simLookUpSite(pc uintptr) (known uint32) {
	function := findfunc(pc)
	if !function.valid() {
		return 0
	}
	for _, prefix := range &simQuietPackages {
		if stringslite.HasPrefix(funcname(function), prefix) {
			known |= simInQuietPackage
		}
	}
	// A logger's short functions are often inlined. The call is the instruction before the address to which it returns.
	for inlined, at := newInlineUnwinder(function, pc-1); at.valid(); at = inlined.next(at) {
		for _, suffix := range &simLoggerNames {
			if stringslite.HasSuffix(inlined.srcFunc(at).name(), suffix) {
				known |= simInLogger
			}
		}
	}
	return known
}
