package insert

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"conan.example/conan/internal/hookrule"
	"conan.example/conan/internal/syntax"
)

// A spot is what a rule's place matched: a file, a function in it, or a statement in that.
type spot struct {
	file      *File
	function  *syntax.Function
	statement *syntax.Statement
}

// A hook is all the code that goes around one spot.
type hook struct {
	spot
	before, after string
	blame         func(format string, args ...any) error
}

// A hooking is one rule on its way into the files.
type hooking struct {
	rule     *hookrule.Rule
	files    []*File
	added    []*File
	hooks    []*hook
	triggers int
	lines    int
}

// Apply hooks the files. It returns the new ones that the rule's helpers need, and the most lines
// that it added on one side of one place.
func Apply(rule *hookrule.Rule, files []*File) (added []*File, lines int, err error) {
	h := &hooking{rule: rule, files: slices.Clone(files)}
	for _, item := range rule.Helpers {
		if err := h.addHelper(item); err != nil {
			return nil, 0, err
		}
	}
	trigger := func(op func(writer) string) func(writer, hookrule.Trigger) (string, string) {
		return func(w writer, t hookrule.Trigger) (string, string) {
			h.triggers++
			return w.triggerLines(t, op(w), h.triggers)
		}
	}
	err = errors.Join(
		add(h, rule.Hooks, func(w writer, k hookrule.Hook) (string, string) { return w.fill(k.Before, ""), w.fill(k.After, "") }),
		add(h, rule.Identity, func(w writer, i hookrule.Identity) (string, string) {
			return "", w.report(i.Only, w.identify, nil, i.ID)
		}),
		add(h, rule.Became, func(w writer, b hookrule.RoleReport) (string, string) {
			return "", w.report(b.Only, in(w.groupOf(b.Group), w.became), []string{fmt.Sprintf(cmp.Or(w.asRole, "%s"), w.role(b.Role))}, b.Term)
		}),
		add(h, rule.Committed, func(w writer, c hookrule.Commit) (string, string) {
			return "", w.report(c.Only, in(w.groupOf(c.Group), w.committed), nil, c.Index, c.Term, c.Checksum)
		}),
		add(h, rule.Send, trigger(func(w writer) string { return w.send })),
		add(h, rule.Receive, trigger(func(w writer) string { return w.receive })))
	if err != nil {
		return nil, 0, err
	}
	for _, k := range h.hooks {
		if err := k.write(); err != nil {
			return nil, 0, k.blame("cannot hook %s: %w", k.spot, err)
		}
	}
	return h.added, h.lines, nil
}

// add finds each item's place, and notes the code that goes there.
func add[T interface{ Where() hookrule.Place }](h *hooking, items []hookrule.Item[T], code func(writer, T) (before, after string)) error {
	for _, item := range items {
		spots, err := h.find(item.Is.Where())
		if err != nil {
			return item.Errorf("%w", err)
		}
		for _, s := range spots {
			if h.rule.NamesGroups() && s.file.language != syntax.Go {
				return item.Errorf("only a rule for Go can give a group, and %s is in another language", s)
			}
			at := slices.IndexFunc(h.hooks, func(k *hook) bool { return k.spot == s })
			if at < 0 {
				at, h.hooks = len(h.hooks), append(h.hooks, &hook{spot: s, blame: item.Errorf})
			}
			w := newWriter(s.file.language, h.rule)
			before, after := code(w, item.Is)
			h.lines = max(h.lines, hookrule.Lines(before), hookrule.Lines(after))
			k := h.hooks[at]
			k.before = strings.TrimSpace(k.before + " " + w.statement(before, ""))
			k.after = strings.TrimSpace(k.after + " " + w.statement(after, ""))
		}
	}
	return nil
}

func (h *hooking) find(place hookrule.Place) ([]spot, error) {
	var found []spot
	for _, file := range h.files {
		spots, err := file.spots(place)
		if err != nil {
			return nil, err
		}
		found = append(found, spots...)
	}
	switch {
	case len(found) == 0 && !place.Optional:
		return nil, fmt.Errorf("the rule %s does not fit this source: nothing matches %s", h.rule.Name, place)
	case len(found) > 1 && !place.Every:
		return nil, fmt.Errorf("%s matches %d places, such as %s and %s; narrow it with file, function or signature, or add \"every: true\"",
			place, len(found), found[0], found[1])
	}
	return found, nil
}

func (f *File) spots(place hookrule.Place) (found []spot, err error) {
	named := func(f *File) bool { return f != nil && strings.HasSuffix("/"+f.Name, "/"+path.Clean(place.File)) }
	owner, name := path.Split(strings.NewReplacer("::", "/", ".", "/").Replace(place.Function))
	wanted := squeeze(place.Statement)
	switch {
	case place.File != "" && !named(f) && !named(f.host):
		return nil, nil
	case name == "" && wanted == "" && f.host == nil:
		return []spot{{file: f}}, nil
	case name == "" && wanted == "", !bytes.Contains(f.text, []byte(name)), wanted != "" && !strings.Contains(squeeze(string(f.text)), wanted):
		return nil, nil
	case f.language == syntax.Go && name != "" && !declaresGoFunction(f.text, name):
		// A Go program comes with all its dependencies, which are too many to parse.
		return nil, nil
	}
	functions, err := f.Functions()
	for _, function := range functions {
		// A Java helper's methods have no class until they join their host.
		if name != "" && function.Name != name || owner != "" && path.Base(owner) != function.Owner && (f.host == nil || function.Owner != "") ||
			!strings.Contains(squeeze(string(f.text[function.Offset:function.Body])), squeeze(place.Signature)) {
			continue
		}
		if wanted == "" {
			found = append(found, spot{file: f, function: function})
		}
		for _, statement := range function.Statements {
			if wanted != "" && holds(squeeze(statement.Text), wanted) {
				found = append(found, spot{f, function, statement})
			}
		}
	}
	return found, err
}

// holds is strings.Contains, but that text which ends in the = of an assignment does not match a comparison.
func holds(statement, wanted string) bool {
	if !strings.HasSuffix(wanted, "=") {
		return strings.Contains(statement, wanted)
	}
	return strings.Count(statement, wanted) > strings.Count(statement, wanted+"=")
}

func declaresGoFunction(text []byte, name string) bool {
	return regexp.MustCompile(`(?m)^\s*func\s*(\([^)]*\))?\s*` + regexp.QuoteMeta(name) + `\b`).Match(text)
}

func (s spot) String() string {
	switch {
	case s.statement != nil:
		return fmt.Sprintf("%s:%d (`%.60s`)", s.file.Name, s.statement.Line, strings.Join(strings.Fields(s.statement.Text), " "))
	case s.function != nil:
		return fmt.Sprintf("%s (%s:%d)", s.function.Name, s.file.Name, s.function.Line)
	}
	return s.file.Name
}

func (h *hooking) addHelper(item hookrule.Item[hookrule.Helper]) error {
	spots, err := h.find(item.Is.Place)
	if err != nil {
		return item.Errorf("%w", err)
	}
	// One copy serves all the matches in a file.
	for _, s := range slices.CompactFunc(spots, func(a, b spot) bool { return a.file == b.file }) {
		host := s.file
		code := []byte(strings.TrimRight(newWriter(host.language, h.rule).fill(item.Is.Code, ""), "\n") + "\n")
		helper := &File{Name: "the helper in " + host.Name, text: code, language: host.language, extension: host.extension, host: host}
		switch {
		case item.Is.Name != "" || host.language == syntax.Go:
			// Go code gets a file of its own, so that it can have imports.
			name := cmp.Or(item.Is.Name, fmt.Sprintf("conan_helper%d.go", len(h.added)+1))
			helper.Name, helper.host = path.Join(path.Dir(host.Name), name), nil
			if slices.ContainsFunc(h.files, func(f *File) bool { return f.Name == helper.Name }) {
				return item.Errorf("%s exists already; give the helper another name", helper.Name)
			}
			h.added = append(h.added, helper)
		case host.isC():
			// A file of its own lets the compiler show the right line in its errors.
			helper.Name = fmt.Sprintf("%s.conan%d.inc", host.Name, len(h.added)+1)
			h.added = append(h.added, helper)
			s.includeHelper(helper)
		case host.language == syntax.Java:
			end := max(0, bytes.LastIndexByte(syntax.Skeleton(host.language, host.text), '}'))
			host.edits = append(host.edits, edit{start: end, end: end, open: "\n", inner: helper})
		default:
			host.edits = append(host.edits, edit{start: len(host.text), end: len(host.text), open: "\n", inner: helper})
		}
		h.files = append(h.files, helper)
	}
	return nil
}

func (s spot) includeHelper(helper *File) {
	at := len(s.file.text)
	if s.function != nil {
		at = s.function.Offset
	}
	s.file.needClient(at)
	s.file.insertLines(at, fmt.Sprintf("#include %q\n", path.Base(helper.Name)))
}

func squeeze(text string) string { return strings.Join(strings.Fields(text), "") }
