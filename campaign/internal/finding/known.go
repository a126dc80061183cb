package finding

import (
	"fmt"
	"slices"
	"strings"

	"conan.example/conan/internal/check"
	"conan.example/conan/internal/suggest"
	"conan.example/conan/internal/yamlfile"
)

const knownVersion = 1

// A knownEntry is a finding that someone has seen and accepted.
type knownEntry struct {
	Signature string `yaml:"signature"`
	Note      string `yaml:"note,omitempty"`
	// Byzantine keeps the entry to rounds with a byzantine fault, so that it hides no real bug of the same signature.
	Byzantine bool `yaml:"byzantine,omitempty"`
}

// Known is the content of a known-findings file.
type Known []knownEntry

func (l Known) index(cause check.Cause, byzantine bool) int {
	return slices.IndexFunc(l, func(e knownEntry) bool { return cause.IsNamedBy(e.Signature) && (byzantine || !e.Byzantine) })
}

func (l Known) covers(cause check.Cause, byzantine bool) bool {
	return l.index(cause, byzantine) >= 0
}

func (l Known) note(cause check.Cause, byzantine bool) string {
	if i := l.index(cause, byzantine); i >= 0 {
		return strings.TrimSpace(l[i].Note)
	}
	return ""
}

type knownFile struct {
	Version  int   `yaml:"version"`
	Findings Known `yaml:"findings"`
}

// ReadKnown reads a known-findings file.
func ReadKnown(path string) (Known, error) {
	var file knownFile
	doc, err := yamlfile.Read(path, &file)
	if err != nil {
		return nil, err
	}
	return file.Findings, file.check(doc)
}

func (f knownFile) check(doc *yamlfile.Document) error {
	if err := doc.CheckVersion(f.Version, knownVersion); err != nil {
		return err
	}
	for i, listed := range f.Findings {
		signature, err := tidySignature(listed.Signature)
		if err != nil {
			return doc.Errorf(fmt.Sprintf("findings.%d.signature", i), "%w", err)
		}
		f.Findings[i].Signature = signature
	}
	return nil
}

// tidySignature checks a signature that a person may have typed.
func tidySignature(text string) (string, error) {
	name, cause, _ := strings.Cut(text, ":")
	oracle, err := suggest.Choose("oracle", name, []check.Oracle{check.Inconsistency, check.OutOfService, check.ClusterStatus, check.UnexpectedOutput})
	if cause = strings.TrimSpace(cause); err != nil || cause == "" {
		return "", fmt.Errorf("%q is not a signature; copy one from a finding's sequence.yaml, such as \"cluster-status: no leader\"", text)
	}
	return string(oracle) + ": " + cause, nil
}
