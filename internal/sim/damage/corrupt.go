package damage

import (
	"bytes"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Corrupt flips bits in one of a folder's files, or cuts its end off, and says what it did. It returns "" if no file holds data.
// It leaves the files with those names alone.
func Corrupt(folder string, except []string, random *rand.Rand) (how string, err error) {
	var paths []string
	err = filepath.WalkDir(folder, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() && !slices.Contains(except, strings.TrimPrefix(path, folder+"/")) {
			paths = append(paths, path)
		}
		return err
	})
	for _, i := range random.Perm(len(paths)) {
		if err != nil || how != "" {
			break
		}
		var info fs.FileInfo
		if info, err = os.Stat(paths[i]); err == nil {
			err = whileWritable(paths[i], info.Mode(), func(file *os.File) (err error) {
				how, err = corruptFile(file, strings.TrimPrefix(paths[i], folder+"/"), random)
				return err
			})
		}
	}
	return how, err
}

func corruptFile(file *os.File, name string, random *rand.Rand) (string, error) {
	data, err := io.ReadAll(file)
	// The zeros at the end of a file are mostly room that has been set aside.
	if data = bytes.TrimRight(data, "\x00"); err != nil || len(data) == 0 {
		return "", err
	}
	at := random.IntN(len(data))
	if random.IntN(3) == 0 {
		return fmt.Sprintf("%s is cut off at byte %d", name, at), file.Truncate(int64(at))
	}
	flipped := byte(1 + random.IntN(255))
	_, err = file.WriteAt([]byte{data[at] ^ flipped}, int64(at))
	return fmt.Sprintf("%s has the bits %08b of byte %d flipped", name, flipped, at), err
}
