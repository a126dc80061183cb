package remains

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// copyFolder copies folders and plain files. Unlike os.CopyFS it passes over sockets and links, and keeps the holes in a
// file: a database reserves hundreds of megabytes that it never writes.
func copyFolder(from, to string) error {
	return fs.WalkDir(os.DirFS(from), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir():
			return os.MkdirAll(filepath.Join(to, name), 0o755)
		case entry.Type().IsRegular():
			return copySparse(filepath.Join(from, name), filepath.Join(to, name))
		}
		return nil
	})
}

func copySparse(from, to string) (err error) {
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	copied, err := os.Create(to)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, copied.Close()) }()
	block, zeros := make([]byte, 64<<10), make([]byte, 64<<10)
	for offset := int64(0); ; {
		n, err := source.Read(block)
		if errors.Is(err, io.EOF) {
			return copied.Truncate(offset)
		}
		if err == nil && !bytes.Equal(block[:n], zeros[:n]) {
			_, err = copied.WriteAt(block[:n], offset)
		}
		if offset += int64(n); err != nil {
			return err
		}
	}
}
