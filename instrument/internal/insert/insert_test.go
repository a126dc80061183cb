package insert

import (
	"bytes"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/diff"
	"golang.org/x/tools/txtar"

	"conan.example/conan/clients"
	"conan.example/conan/internal/hookrule"
	"conan.example/conan/internal/needs"
	"conan.example/conan/internal/yamlfile"
)

// Each archive in testdata holds two programs, and a stand-in for the client that prints what it is
// told. Its comment is the shell line that compiles and runs $PROGRAM, with warnings as errors.
var languages = []struct {
	name, extension string
	programs        []string
}{
	{"c", ".c", []string{"cc"}},
	{"cpp", ".cpp", []string{"c++"}},
	{"java", ".java", []string{"javac", "java"}},
	{"rust", ".rs", []string{"rustc"}},
}

type sample struct {
	*txtar.Archive
	path string
}

func readSample(t testing.TB, name string) sample {
	path := filepath.Join("testdata", name+".txtar")
	archive, err := txtar.ParseFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return sample{archive, path}
}

func (s sample) file(name string) *txtar.File {
	at := slices.IndexFunc(s.Files, func(f txtar.File) bool { return f.Name == name })
	if at < 0 {
		at, s.Files = len(s.Files), append(s.Files, txtar.File{Name: name})
	}
	return &s.Files[at]
}

// expect compares with a golden file in the archive. UPDATE=1 rewrites that.
func (s sample) expect(t *testing.T, name string, got []byte) {
	t.Helper()
	want := s.file(name)
	if os.Getenv("UPDATE") != "" {
		want.Data = got
		if err := os.WriteFile(s.path, txtar.Format(s.Archive), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if !bytes.Equal(got, want.Data) {
		t.Errorf("%s", diff.Diff(name, want.Data, "got", got))
	}
}

// run runs a program of the sample, with files in place of the archive's.
func (s sample) run(t *testing.T, program string, files ...*File) (stdout, stderr []byte) {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "src")
	archive, err := txtar.FS(s.Archive)
	if err != nil {
		t.Fatal(err)
	}
	for to, from := range map[string]fs.FS{dir: archive, filepath.Join(dir, ClientFolder): clients.C} {
		if err := os.CopyFS(to, from); err != nil {
			t.Fatal(err)
		}
	}
	for _, file := range files {
		if err := os.WriteFile(filepath.Join(dir, file.Name), file.Text(), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	var complaints bytes.Buffer
	cmd := exec.CommandContext(t.Context(), "sh", "-ec", string(s.Comment))
	cmd.Dir, cmd.Env, cmd.Stderr = dir, append(os.Environ(), "PROGRAM="+program), &complaints
	if stdout, err = cmd.Output(); err != nil {
		t.Fatalf("%v\n%s%s", err, stdout, &complaints)
	}
	return stdout, complaints.Bytes()
}

// countEverywhere puts a point, numbered as its line, on every site.
func countEverywhere(t testing.TB, file *File) {
	functions, err := file.Functions()
	if err != nil {
		t.Fatal(err)
	}
	for _, function := range functions {
		for _, statement := range function.Statements {
			if statement.Site {
				file.Count(statement, statement.Line)
			}
		}
	}
}

func TestAPointOnEveryStatementChangesNothing(t *testing.T) {
	for _, language := range languages {
		t.Run(language.name, func(t *testing.T) {
			s := readSample(t, language.name)
			source := s.file("Points" + language.extension).Data
			file := NewFile("Points"+language.extension, source)
			countEverywhere(t, file)
			s.expect(t, "points.golden", file.Text())

			needs.Programs(t, language.programs...)
			want, _ := s.run(t, "Points")
			got, hits := s.run(t, "Points", file)
			if len(want) == 0 || !bytes.Equal(got, want) {
				t.Errorf("%s", diff.Diff("the original's output", want, "with points", got))
			}
			counts := map[string]int{}
			for _, line := range strings.Fields(string(hits)) {
				counts[line]++
			}
			for i, line := range strings.Split(string(source), "\n") {
				if _, want, ok := strings.Cut(line, "// hits "); ok && want != strconv.Itoa(counts[strconv.Itoa(i+1)]) {
					t.Errorf("line %d was counted %d times: %s", i+1, counts[strconv.Itoa(i+1)], line)
				}
			}
		})
	}
}

// The stand-in client picks the fault by the peer: 1 none, 2 drop, 3 term, 4 delay, 5 duplicate.
func TestHooksCarryOutEachFault(t *testing.T) {
	for _, language := range languages {
		t.Run(language.name, func(t *testing.T) {
			needs.Programs(t, language.programs...)
			s := readSample(t, language.name)
			file := NewFile("Hooks"+language.extension, s.file("Hooks"+language.extension).Data)
			countEverywhere(t, file)
			added, lines, err := Apply(decodeRule(t, s.file("rule.yaml").Data), []*File{file})
			if err != nil || lines != hookrule.MaxLines {
				t.Fatalf("%d lines at a trigger point, %v", lines, err)
			}
			output, _ := s.run(t, "Hooks", append(added, file)...)
			s.expect(t, "hooks.output", output)
		})
	}
}

func decodeRule(t testing.TB, text []byte) *hookrule.Rule {
	rule := &hookrule.Rule{}
	if _, err := yamlfile.Decode("rule.yaml", text, rule); err != nil {
		t.Fatal(err)
	}
	return rule
}

func TestFilesSavedOnWindowsKeepTheirMarkAndLines(t *testing.T) {
	for _, language := range languages {
		s := readSample(t, language.name)
		windows := func(text []byte) []byte {
			return append([]byte("\uFEFF"), bytes.ReplaceAll(text, []byte("\n"), []byte("\r\n"))...)
		}
		file := NewFile("Points"+language.extension, windows(s.file("Points"+language.extension).Data))
		countEverywhere(t, file)
		got, marked := bytes.CutPrefix(bytes.ReplaceAll(file.Text(), []byte("\r"), nil), []byte("\uFEFF"))
		if want := s.file("points.golden").Data; !marked || !bytes.Equal(got, want) {
			t.Errorf("byte order mark first: %t\n%s", marked, diff.Diff(language.name, want, "from Windows", got))
		}
	}
}

func TestPlacesThatCannotBeHooked(t *testing.T) {
	files := func() []*File {
		return []*File{
			NewFile("a/one.c", []byte("int f(int x) {\nreturn x;\n}\nvoid say(const char *format, ...) {\n}\n")),
			NewFile("a/Two.java", []byte("class Two {\nTwo() {\nthis(1);\n}\nvoid f(int x) {\n}\n}\n")),
		}
	}
	for hook, want := range map[string]string{
		"{function: g, before: a()}":                    "rule.yaml:4: the rule r does not fit this source: nothing matches the function g in any file",
		"{function: f, file: ne.c, before: a()}":        "nothing matches the function f in ne.c",
		"{function: f, before: a()}":                    "matches 2 places, such as f (a/one.c:1) and f (a/Two.java:5)",
		"{statement: return x, after: a()}":             "cannot hook a/one.c:2 (`return x;`): nothing runs after this statement",
		"{function: say, before: a()}":                  "its parameters cannot be passed on",
		"{function: Two, before: a()}":                  "it is a constructor",
		"{statement: this(1), before: a()}":             "no code can stand before this statement",
		"{function: g, optional: true, before: a()}":    "",
		"{function: f, every: true, before: a()}":       "",
		"{function: Two.f, before: a()}":                "",
		"{function: f, signature: void f, before: a()}": "",
	} {
		_, _, err := Apply(decodeRule(t, []byte("version: 1\nname: r\nmessages: [{name: M}]\nhooks: ["+hook+"]")), files())
		if (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", hook, err, want)
		}
	}
}

// FuzzHook covers the reading of a function's header, and the places that text is inserted at.
func FuzzHook(f *testing.F) {
	for i, language := range languages {
		f.Add(uint8(i), readSample(f, language.name).file("Hooks"+language.extension).Data)
	}
	f.Add(uint8(0), []byte("#if A\nint send(int (*f)(int), char b[]) {\n#else\nint send(void) {\n#endif\nreturn 1;\n}\n"))
	f.Add(uint8(3), []byte("async fn send<T: Fn() -> u8>(&self, t: T) -> impl Sized where T: Copy { t() }"))
	rule := decodeRule(f, []byte("version: 1\nname: r\nmessages: [{name: M}]\nhooks: [{function: send, every: true, optional: true, before: a(), after: b()}]"))
	f.Fuzz(func(t *testing.T, language uint8, source []byte) {
		file := NewFile("source"+languages[int(language)%len(languages)].extension, source)
		countEverywhere(t, file)
		if _, _, err := Apply(rule, []*File{file}); err != nil {
			return
		}
		// C and C++ gain lines, and #line directives to make up for them.
		if text := file.Text(); !file.isC() && bytes.Count(text, []byte("\n")) != bytes.Count(source, []byte("\n")) {
			t.Fatalf("the lines have moved:\n%s", text)
		}
	})
}
