package live

import (
	"bytes"
	"context"
	"debug/elf"
	_ "embed"
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"conan.example/conan/internal/cache"
)

//go:embed signalsite.c.txt
var signalSiteSource []byte

// signalSiteLibrary is empty on a machine with no C compiler, where crashes are told apart by their last words alone.
var signalSiteLibrary = sync.OnceValue(func() string {
	dir, err := cache.Fill(context.Background(), "preload", cache.Key(signalSiteSource), nil, func(draft string) error {
		compile := exec.Command("cc", "-shared", "-fPIC", "-o", filepath.Join(draft, "signalsite.so"), "-x", "c", "-", "-ldl")
		compile.Stdin = bytes.NewReader(signalSiteSource)
		return compile.Run()
	})
	// LD_PRELOAD is a list, with no way to quote its separators.
	if err != nil || strings.ContainsAny(dir, " :") {
		return ""
	}
	return filepath.Join(dir, "signalsite.so")
})

// preloadFor returns the environment that makes a C or C++ program say where a signal struck it. Go, Rust
// and the sanitizers have handlers of their own, which this one would disturb.
func preloadFor(binary string) []string {
	program, err := elf.Open(binary)
	if err != nil {
		return nil
	}
	defer program.Close()
	libraries, _ := program.ImportedLibraries()
	if program.Section(".go.buildinfo") != nil || !slices.Contains(libraries, "libc.so.6") ||
		slices.ContainsFunc(libraries, func(name string) bool { return strings.Contains(name, "san.so") }) {
		return nil
	}
	if section := program.Section(".comment"); section != nil {
		if compilers, _ := section.Data(); bytes.Contains(compilers, []byte("rustc")) {
			return nil
		}
	}
	if library := signalSiteLibrary(); library != "" {
		return []string{"LD_PRELOAD=" + library}
	}
	return nil
}

var (
	frameLine = regexp.MustCompile(`(?m)\tconan frame (0x[0-9a-f]+|0) (.*)\n`)
	// A signal that strikes inside these is their caller's doing.
	runtimeLibrary = regexp.MustCompile(`^(libc|libpthread|libstdc\+\+|libgcc_s|linux-vdso)[.-]`)
)

// signalSite takes the preloaded library's lines out of a process's output, and names the function that they point to.
func signalSite(output string) (site, rest string) {
	for _, frame := range frameLine.FindAllStringSubmatch(output, -1) {
		if site == "" && !runtimeLibrary.MatchString(filepath.Base(frame[2])) {
			address, _ := strconv.ParseUint(frame[1], 0, 64) // the pattern has only numbers
			site = functionAt(frame[2], address)
		}
	}
	return site, frameLine.ReplaceAllString(output, "")
}

// functionAt falls back on the address where the file has been stripped of its symbols.
func functionAt(path string, address uint64) string {
	if file, err := elf.Open(path); err == nil {
		defer file.Close()
		symbols, _ := file.Symbols()
		exported, _ := file.DynamicSymbols()
		for _, symbol := range append(symbols, exported...) {
			// The end counts, since a call that never returns can be a function's last instruction.
			if elf.ST_TYPE(symbol.Info) == elf.STT_FUNC && symbol.Value < address && address <= symbol.Value+symbol.Size {
				name, _, _ := strings.Cut(symbol.Name, ".") // the compiler's clones end in .cold, .isra.0 and the like
				return name
			}
		}
	}
	return fmt.Sprintf("%s+%#x", filepath.Base(path), address)
}
