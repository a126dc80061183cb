package syntax

import (
	"bytes"
	"regexp"
)

const byteOrderMark = "\uFEFF"

// bestTree parses source and returns the text that the tree stands for. Every repair keeps each byte in its place.
func bestTree(language Language, source []byte) (*node, []byte, error) {
	text := bytes.Clone(source)
	if language == Go {
		text = goNew.ReplaceAll(text, []byte("New("))
	}
	root, err := parse(language, text, 0, 1)
	return root, text, err
}

var goNew = regexp.MustCompile(`\bnew\(`)

func (s *splitter) recoverLost() {}
