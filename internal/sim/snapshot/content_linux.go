package snapshot

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

// Content is the bytes of a file from some offset on, without its holes.
type Content struct {
	file       *os.File
	from, size int64
	extents    []extent
}

type extent struct {
	at   int64
	data []byte
}

// SaveContent reads a file, which must stay open for reading and writing while the result is in use.
func SaveContent(file *os.File, from int64) (*Content, error) {
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	saved := &Content{file: file, from: from, size: info.Size()}
	for at := from; ; {
		start, err := file.Seek(at, unix.SEEK_DATA)
		if errors.Is(err, unix.ENXIO) {
			return saved, nil
		}
		if err == nil {
			at, err = file.Seek(start, unix.SEEK_HOLE)
		}
		if err != nil {
			return nil, err
		}
		data := make([]byte, at-start)
		if _, err := file.ReadAt(data, start); err != nil {
			return nil, err
		}
		saved.extents = append(saved.extents, extent{start, data})
	}
}

// Restore overwrites what was there and empties the rest, which costs less than writing the file anew.
func (c *Content) Restore() error {
	at, err := c.from, c.file.Truncate(c.size)
	for _, e := range c.extents {
		_, written := c.file.WriteAt(e.data, e.at)
		at, err = e.at+int64(len(e.data)), errors.Join(err, written, punchHole(c.file, at, e.at))
	}
	return errors.Join(err, punchHole(c.file, at, c.size))
}

func punchHole(file *os.File, from, to int64) error {
	if from >= to {
		return nil
	}
	return os.NewSyscallError("fallocate", unix.Fallocate(int(file.Fd()), unix.FALLOC_FL_PUNCH_HOLE|unix.FALLOC_FL_KEEP_SIZE, from, to-from))
}
