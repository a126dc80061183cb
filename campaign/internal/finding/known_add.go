package finding

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/google/renameio/v2"

	"conan.example/conan/campaign/fault"
	"conan.example/conan/campaign/internal/seqfile"
	"conan.example/conan/internal/bounded"
	"conan.example/conan/internal/exit"
	"conan.example/conan/internal/results"
	"conan.example/conan/internal/yamlfile"
)

// AddKnown adds the findings of campaigns' folders, or of single sequence files, to a known-findings
// file, which it creates if need be. It returns the signatures that were not there yet.
func AddKnown(path string, sources []string, note string) (added []string, err error) {
	text, err := bounded.ReadFile(path, yamlfile.MaxMiB)
	if errors.Is(err, fs.ErrNotExist) {
		text = fmt.Appendf(nil, "# With \"conan campaign --known\", these do not count as new.\nversion: %d\nfindings: []\n", knownVersion)
	} else if err != nil {
		return nil, exit.Inputf("%w", err)
	}
	var file knownFile
	doc, err := yamlfile.Decode(path, text, &file)
	if err == nil {
		err = file.check(doc)
	}
	if err != nil {
		return nil, err
	}
	list, added := file.Findings, []string{}
	for _, source := range sources {
		found, err := entriesOf(source)
		if err != nil {
			return nil, err
		}
		for _, e := range found {
			e.Note = note
			if !slices.ContainsFunc(list, func(listed knownEntry) bool {
				return listed.Signature == e.Signature && (e.Byzantine || !listed.Byzantine)
			}) {
				list, added = append(list, e), append(added, e.Signature)
			}
		}
	}
	if len(added) > 0 {
		if text, err = appendKnown(text, doc, list[len(file.Findings):], len(list)); err != nil {
			return nil, err
		}
	}
	if linked, err := filepath.EvalSymlinks(path); err == nil {
		path = linked
	}
	// In one step, so that a full disk cannot lose the user's notes.
	if err := renameio.WriteFile(path, text, 0o644); err != nil {
		return nil, exit.Inputf("writing %s: %w", path, err)
	}
	return added, nil
}

// entriesOf lists what it takes for every round of a campaign to be known: each root, and each crash.
func entriesOf(source string) (list Known, err error) {
	if _, err := os.Stat(filepath.Join(source, sequenceName)); err == nil {
		source = filepath.Join(source, sequenceName) // a finding's folder
	}
	if info, err := os.Stat(source); err != nil || !info.IsDir() {
		file, err := seqfile.Read(source)
		if err != nil {
			return nil, err
		}
		if file.Signature == "" {
			return nil, file.Errorf("signature", "there is no signature, so this is not a saved finding")
		}
		signature, err := tidySignature(file.Signature)
		if err != nil {
			return nil, file.Errorf("signature", "%w", err)
		}
		return Known{{Signature: signature, Byzantine: file.Sequence.Has(fault.Kind.IsByzantine)}}, nil
	}
	_, _, all, err := results.Read(source)
	t := NewTally(source, 0, nil)
	for _, saved := range all {
		t.addFindings(saved.Findings)
	}
	for _, byzantine := range []bool{false, true} {
		for _, e := range t.entries {
			if e.Byzantine == byzantine && (e.isRoot() || e.cause.IsCrash()) {
				list = append(list, knownEntry{Signature: e.Signature, Byzantine: byzantine})
			}
		}
	}
	return list, err
}

var emptyKnownList = regexp.MustCompile(`(?im)^(findings:)[ \t]*\[[ \t]*\]`)

// appendKnown adds to the text, rather than writing the file anew, to keep its comments.
func appendKnown(text []byte, doc *yamlfile.Document, entries Known, total int) ([]byte, error) {
	indent, lines := "  ", strings.Split(string(text), "\n")
	if first := doc.Line("findings.0") - 1; doc.Has("findings.0") && first < len(lines) {
		indent = lines[first][:len(lines[first])-len(strings.TrimLeft(lines[first], " "))]
	}
	var addition string
	for line := range strings.Lines(yamlfile.Encode(entries, nil)) {
		addition += indent + strings.TrimPrefix(line, "  ")
	}
	extended := strings.TrimRight(emptyKnownList.ReplaceAllString(string(text), "$1"), "\r\n") + "\n" + addition
	if strings.Contains(string(text), "\r\n") {
		extended = strings.ReplaceAll(strings.ReplaceAll(extended, "\r\n", "\n"), "\n", "\r\n")
	}
	var file knownFile
	if _, err := yamlfile.Decode("", []byte(extended), &file); err != nil || len(file.Findings) != total {
		return nil, doc.Errorf("findings", "cannot add to the file, which must be UTF-8 and end in \"findings:\" with one \"- item\" to a line; add these yourself:\n%s", addition)
	}
	return []byte(extended), nil
}
