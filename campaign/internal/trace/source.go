package trace

import (
	"debug/elf"
	"debug/gosym"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"

	"conan.example/conan/internal/artifact"
)

// A sourceReader turns the addresses in a Go program into lines of its source.
type sourceReader struct {
	build *artifact.Build
	// table is nil if the binary has none that can be read.
	table  *gosym.Table
	frames map[uint32]string
	files  map[string][]string
}

func newSourceReader(build *artifact.Build) *sourceReader {
	r := &sourceReader{build: build, frames: map[uint32]string{}, files: map[string][]string{}}
	binary, err := elf.Open(build.Binary)
	if err != nil {
		return r
	}
	defer binary.Close()
	lines, text := binary.Section(".gopclntab"), binary.Section(".text")
	if lines == nil || text == nil || binary.Type != elf.ET_EXEC {
		return r
	}
	// With cgo, C's start-up code comes before Go's own.
	start := text.Addr
	symbols, _ := binary.Symbols()
	for _, symbol := range symbols {
		if symbol.Name == "runtime.text" {
			start = symbol.Value
		}
	}
	if data, err := lines.Data(); err == nil {
		r.table, _ = gosym.NewTable(nil, gosym.NewLineTable(data, start))
	}
	return r
}

func frame(file string, line int, function, source string) string {
	return strings.TrimSpace(fmt.Sprintf("%s:%d  %s  %s", file, line, function, source))
}

// stack leaves out the frames of Conan's own code and of Go's standard library.
func (r *sourceReader) stack(addresses []uint32) string {
	var lines []string
	for _, address := range addresses {
		if address == 0 || r.table == nil {
			break
		}
		text, known := r.frames[address]
		if !known {
			text = r.frameAt(address)
			r.frames[address] = text
		}
		// A hook calls its function again.
		place, _, _ := strings.Cut(text, " ")
		if text != "" && (len(lines) == 0 || !strings.HasPrefix(lines[len(lines)-1], place+" ")) {
			lines = append(lines, text)
		}
	}
	return strings.Join(lines, "\n")
}

func (r *sourceReader) frameAt(returnAddress uint32) string {
	file, line, function := r.table.PCToLine(uint64(returnAddress) - 1)
	if function == nil || strings.HasPrefix(path.Base(file), "conan_") {
		return ""
	}
	for _, module := range r.build.Modules {
		if inside, ok := strings.CutPrefix(file, module.Prefix+"/"); ok && module.Prefix != "" {
			return frame(file, line, function.Name[strings.LastIndexByte(function.Name, '/')+1:], r.line(filepath.Join(module.Dir, inside), line))
		}
	}
	return ""
}

func (r *sourceReader) line(path string, number int) string {
	if _, read := r.files[path]; !read {
		text, _ := os.ReadFile(path) // the frame is of use without it
		r.files[path] = strings.Split(string(text), "\n")
	}
	if number < 1 || number > len(r.files[path]) {
		return ""
	}
	return strings.TrimSpace(r.files[path][number-1])
}
