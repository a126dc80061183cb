package instrument

import (
	"embed"
	"path"
	"strings"

	"conan.example/conan/instrument/internal/hookrule"
	"conan.example/conan/internal/exit"
	"conan.example/conan/internal/suggest"
	"conan.example/conan/internal/yamlfile"
)

// A HookRule hooks a consensus library in C, C++, Java or Rust. It is read from YAML.
type HookRule = hookrule.Rule

//go:embed rules
var shippedRules embed.FS

// ShippedRule returns one of Conan's own rules.
func ShippedRule(name string) (*HookRule, error) {
	name, err := suggest.Choose("hook rule", name, shippedRuleNames())
	if err != nil {
		return nil, exit.Inputf("%w; for a file of your own, give its path, such as ./rule.yaml", err)
	}
	file := path.Join("rules", name+".yaml")
	data, err := shippedRules.ReadFile(file)
	if err != nil {
		return nil, err
	}
	rule := &HookRule{}
	_, err = yamlfile.Decode("Conan's "+file, data, rule)
	return rule, err
}

func shippedRuleNames() (names []string) {
	files, _ := shippedRules.ReadDir("rules")
	for _, file := range files {
		if name, ok := strings.CutSuffix(file.Name(), ".yaml"); ok {
			names = append(names, name)
		}
	}
	return names
}
