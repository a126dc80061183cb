// Package bounded reads a user's file whole, but not one that is absurdly large. It imports nothing of Conan's.
package bounded

import (
	"fmt"
	"io"
	"os"
)

// OverLimit is in the error of a call whose answer Conan would not read to its end. That is no fault of the node's.
const OverLimit = "the answer is larger than Conan's limit"

// ReadFile is os.ReadFile for a file of at most so many MiB. A pipe or a device is held to the limit too.
func ReadFile(path string, limitMiB int) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, int64(limitMiB)<<20+1))
	if len(data) > limitMiB<<20 {
		return nil, fmt.Errorf("%s:1: the file is larger than the limit of %d MiB", path, limitMiB)
	}
	return data, err
}
