package gobuild

import (
	"fmt"
	"go/format"
	"os"
	"path"
	"path/filepath"

	"conan.example/conan/instrument/internal/insert"
	"conan.example/conan/internal/artifact"
	"conan.example/conan/internal/hookrule"
)

// This file applies what a conan.yaml declares: edits, and a hook rule. Both change text and keep every line
// at its number, before any file is parsed for its points.

// read returns a file's text, with the edits so far.
func (r *rewrite) read(path string) ([]byte, error) {
	if text, ok := r.edited[path]; ok {
		return text, nil
	}
	return os.ReadFile(path)
}

func (r *rewrite) edit(edit artifact.Edit) error {
	path := r.program.locate(edit.File)
	if path == "" {
		return edit.Refuse("there is no file %s; a dependency's file starts with its module's path", edit.File)
	}
	pkg := r.program.owners()[path]
	if pkg == nil {
		return edit.Refuse("%s is no Go file of this program", edit.File)
	}
	text, err := r.read(path)
	if err == nil {
		r.edited[path], err = edit.Apply(text)
	}
	return err
}

func (r *rewrite) applyRule(rule *hookrule.Rule) error {
	var files []*insert.File
	paths, packages := map[*insert.File]string{}, map[string]*goPackage{}
	for _, pkg := range r.program.packages {
		for _, name := range pkg.sources() {
			text, err := r.read(filepath.Join(pkg.Dir, name))
			if err != nil {
				return err
			}
			if pkg.ImportPath != clientModule {
				file := insert.NewGoFile(r.program.nameOf(pkg, name), text)
				files, paths[file], packages[path.Dir(file.Name)] = append(files, file), filepath.Join(pkg.Dir, name), pkg
			}
		}
	}
	helpers, lines, err := insert.Apply(rule, files)
	if err != nil {
		return err
	}
	r.build.NoteRule(rule, lines)
	for _, file := range files {
		if file.Changed() {
			r.edited[paths[file]], r.hooked[paths[file]] = file.Text(), true
		}
	}
	for _, helper := range helpers {
		pkg := packages[path.Dir(helper.Name)]
		// The head shares the code's first line, so that the compiler's line numbers are those of the rule's text.
		text := fmt.Appendf(nil, "package %s; import %s %q; %s\nvar _ = %[2]s.Hit\n", pkg.Name, clientName, clientModule, helper.Text())
		readable, err := format.Source(text)
		if err != nil {
			return fmt.Errorf("the rule's helper %s does not compile:\n%w", helper.Name, err)
		}
		r.added = append(r.added, change{pkg: pkg, file: path.Base(helper.Name), readable: readable, compiled: text})
	}
	return nil
}

// openEdited opens every file that has been edited, so that it is among the changes even without a point.
func (r *rewrite) openEdited() error {
	for path, pkg := range r.program.owners() {
		if r.edited[path] != nil {
			if _, err := r.open(pkg, filepath.Base(path)); err != nil {
				return err
			}
		}
	}
	return nil
}
