package syntax

import (
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// describe gives each function as "Owner.name first-last [lines of its sites]", then each gap's line.
func describe(file *File) string {
	var parts []string
	for _, function := range file.Functions {
		var sites []int
		for _, statement := range function.Statements {
			if statement.Site {
				sites = append(sites, statement.Line)
			}
		}
		parts = append(parts, fmt.Sprintf("%s.%s %d-%d %v", function.Owner, function.Name, function.Line, function.EndLine, sites))
	}
	for _, gap := range file.Gaps {
		parts = append(parts, fmt.Sprint("gap ", gap.Line))
	}
	return strings.Join(parts, "; ")
}

var samples = []struct{ name, source, want string }{
	{"new.go", "package p\nfunc (n *N[T]) a() {\nn.x = new(n.y + 1)\nn.z = new([]int)\n}\nfunc b() { c(); d() }\n", "N.a 2-5 [3 4]; .b 6-6 [6]"},
	{"clauses.go", "package p\nfunc a() {\nif x {\nb()\n} else if y {\nc()\n}\nswitch {\ncase x:\nd()\n}\nL:\nfor {\ngo func() {\ne()\n}()\n}\n}\n", ".a 2-18 [3 4 6 8 10 12 14 15]"},
	{"newer.go", "package p\nfunc (n N) a[T any]() interface{} {\nreturn 1\n}\nfunc b() {\nc()\n}\n", "N.a 2-4 [3]; .b 5-7 [6]"},
	{"variable.go", "package p\nvar v = func() {\na()\n}\n", "gap 2"},
	{"unbraced.c", "int a(void) {\nif (x)\nb();\nelse\nc();\nwhile (y)\nd();\nswitch (z) {\ncase 1:\ne();\n}\n}\n", ".a 1-12 [2 3 5 7 8 10]"},
	{"branches.c", "#ifdef X\nint a(int x) {\n#else\nint a(long x) {\n#endif\nb();\n}\nint c(void) {\nd();\n}\n", ".a 2-7 [6]; .c 8-10 [9]"},
	{"both.c", "#if X\nint a(void) {\nb();\n}\n#else\nint a(void) {\nc();\n}\n#endif\n", ".a 2-4 [3]; .a 6-8 [7]"},
	{"macros.c", "BEGIN_DECLS\nstatic API int CALL a(int x UNUSED) {\nEACH(p, list) {\nb(p);\n}\n}\nHANDLER(vote) {\nc();\n}\n", ".a 2-6 [3 4]; .HANDLER 7-9 [8]"},
	{"define.c", "#define GETTER(n) \\\nint get(void) { return n; }\n#define TWICE(f) do { f(); f(); } while (0)\n", "gap 1"},
	{"open.c", "int a(void) {\nb();\n}\nint c(void) {\nif (x) {\n", ".a 1-3 [2]; gap 4"},
	{"class.cc", "namespace n {\nclass API A : public B {\nvoid a() LOCKED(mu) {\nb();\n}\n};\nA::A() : x{1}, y(2) {\nc();\n}\n}\n", ".a 3-5 [4]; A.A 7-9 [8]"},
	{"A.java", "class A {\nA() {\nsuper();\nb();\n}\nabstract void c();\nclass B {\nvoid d() {\nrun(() -> {\ne();\n});\n}\n}\n}\n", "A.A 2-5 [4]; B.d 8-12 [9 10]"},
	{"a.rs", "impl<T> Tr for A<T> {\nfn a<'x>(&'x self) -> u8 {\n#[cfg(x)]\nb();\nmatch c {\n1 => d(),\n}\n}\n}\n#[test]\nfn t() {}\n", "A.a 2-8 [5 6]"},
	{"macro.rs", "cfg_if! {\nif #[cfg(x)] {\nfn a() {\nb(\"}\");\n}\n}\n}\n", ".a 3-5 [4]"},
}

func TestFunctionsAndSites(t *testing.T) {
	for _, sample := range samples {
		for saving, source := range map[string]string{
			"plain":   sample.source,
			"Windows": byteOrderMark + strings.ReplaceAll(sample.source, "\n", "\r\n"),
			"Latin-1": "/* caf\xe9 */ " + sample.source,
		} {
			file, err := Parse(sample.name, []byte(source))
			if err != nil {
				t.Fatal(err)
			}
			if got := describe(file); got != sample.want {
				t.Errorf("%s, %s: got %q, want %q", sample.name, saving, got, sample.want)
			}
		}
	}
}

func TestSiteFor(t *testing.T) {
	source := "package p\nfunc a() {\nif x &&\ny {\nb(1,\n2)\n// note\n} else {\nc()\n}\n}\n"
	file, _ := Parse("a.go", []byte(source))
	for line, want := range []int{0, 0, 0, 3, 3, 5, 5, 0, 9, 9, 0, 0, 0} {
		got := 0
		if site := file.Functions[0].SiteFor(line); site != nil {
			got = site.Line
		}
		if got != want {
			t.Errorf("line %d goes to %d, want %d", line, got, want)
		}
	}
}

func TestPositionsHoldInDamagedSource(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		sample := rapid.SampledFrom(samples).Draw(t, "sample")
		source := sample.source
		for range 3 {
			from := rapid.IntRange(0, len(source)).Draw(t, "from")
			to := rapid.IntRange(from, min(from+6, len(source))).Draw(t, "to")
			source = source[:from] + rapid.StringMatching(`[{}()"'#;:\n\x00a]{0,3}`).Draw(t, "insert") + source[to:]
		}
		checkPositions(t, sample.name, source)
	})
}

func FuzzParse(f *testing.F) {
	for i, sample := range samples {
		f.Add(uint8(i), sample.source)
	}
	f.Fuzz(func(t *testing.T, sample uint8, source string) {
		checkPositions(t, samples[int(sample)%len(samples)].name, source)
	})
}

func checkPositions(t rapid.TB, name, source string) {
	file, err := Parse(name, []byte(source))
	if err != nil {
		t.Fatal(err)
	}
	for _, function := range file.Functions {
		for _, statement := range function.Statements {
			if line := 1 + strings.Count(source[:statement.Offset], "\n"); line != statement.Line || line < function.Line || line > function.EndLine {
				t.Fatalf("a statement of %s is on line %d, not %d", describe(file), line, statement.Line)
			}
		}
	}
}
