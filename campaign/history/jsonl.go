package history

import (
	"bufio"
	"encoding/json"
	"io"
)

const (
	formatName    = "conan-history"
	formatVersion = 1
)

type header struct {
	Format  string `json:"format"`
	Version int    `json:"version"`
}

// Write writes h in Conan's format: JSON lines, a header and then one operation a line.
func Write(w io.Writer, h History) error {
	buffer := bufio.NewWriter(w)
	lines := json.NewEncoder(buffer)
	lines.SetEscapeHTML(false)
	if err := lines.Encode(header{formatName, formatVersion}); err != nil {
		return err
	}
	for _, op := range h {
		if err := lines.Encode(op); err != nil {
			return err
		}
	}
	return buffer.Flush()
}
