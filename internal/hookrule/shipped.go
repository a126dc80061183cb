package hookrule

import (
	"path"
	"strings"

	"conan.example/conan"
	"conan.example/conan/internal/exit"
	"conan.example/conan/internal/suggest"
	"conan.example/conan/internal/yamlfile"
)

const shippedDir = "instrument/rules"

// Shipped returns one of Conan's own rules.
func Shipped(name string) (*Rule, error) {
	name, err := suggest.Choose("hook rule", name, shippedRuleNames())
	if err != nil {
		return nil, exit.Inputf("%w; for a file of your own, give its path, such as ./rule.yaml", err)
	}
	file := path.Join(shippedDir, name+".yaml")
	data, err := conan.Files.ReadFile(file)
	if err != nil {
		return nil, err
	}
	rule := &Rule{}
	_, err = yamlfile.Decode("Conan's rules/"+name+".yaml", data, rule)
	return rule, err
}

func shippedRuleNames() (names []string) {
	files, _ := conan.Files.ReadDir(shippedDir)
	for _, file := range files {
		if name, ok := strings.CutSuffix(file.Name(), ".yaml"); ok {
			names = append(names, name)
		}
	}
	return names
}
