package rules

import (
	"testing"

	"conan.example/conan/internal/syntax"
)

// FuzzFind checks that the rules take any source, and pick only sites.
func FuzzFind(f *testing.F) {
	names := []string{"raft.go", "raft.c", "raft.cpp", "Raft.java", "raft.rs"}
	for language, seed := range []string{
		"package raft\nfunc (r *raft) step(m msg) error {\n\tif m.term < r.term {\n\t\tr.logger.Warnf(\"stale\")\n\t\treturn ErrStale\n\t}\n\tr.term = m.term\n\tr.becomeFollower()\n\treturn nil\n}\n",
		"void raft_set_term(node *n) {\n\tn->term++;\n\tif (n->vote) n->leader = 0;\n\tif (log_append(n) != OK) {\n\t\tabort();\n\t}\n}\n",
		"void Node::vote() {\n\ttry {\n\t\tlog_->append(entry);\n\t} catch (...) {\n\t\tthrow Rejected();\n\t}\n}\n",
		"class Raft {\n\tvoid elect() {\n\t\tterm.incrementAndGet();\n\t\tthis.votedFor = id;\n\t}\n}\n",
		"impl Raft {\n\tfn reset(&mut self) {\n\t\tself.term += 1;\n\t\tif let Err(e) = self.store.append() {\n\t\t\tpanic!(\"lost\");\n\t\t}\n\t}\n}\n",
	} {
		f.Add(uint8(language), seed)
	}
	f.Fuzz(func(t *testing.T, language uint8, text string) {
		name := names[int(language)%len(names)]
		tree, err := syntax.Parse(name, []byte(text))
		if err != nil {
			return
		}
		file := NewFile(name, tree, true)
		Link([]*File{file})
		for _, function := range file.Functions {
			for _, match := range file.Find(function) {
				if !match.Statement.Site || match.Weight <= 0 || match.Reason == "" {
					t.Fatalf("%q gave %+v", function.Source(match.Statement.Line), match)
				}
			}
		}
	})
}
