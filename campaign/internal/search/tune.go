package search

import (
	"os"
	"strconv"
	"strings"
)

func tune(name string, value float64) float64 {
	for _, pair := range strings.Split(os.Getenv("CONAN_TUNE"), ",") {
		if text, ok := strings.CutPrefix(pair, name+"="); ok {
			value, _ = strconv.ParseFloat(text, 64)
		}
	}
	return value
}
