package artifact

import (
	"regexp"
	"slices"
	"strings"
)

// GoFlags is the value of GOFLAGS: flags between spaces, each of which may be in quotes.
type GoFlags string

var goFlag = regexp.MustCompile(`'[^']*'|"[^"]*"|\S+`)

// Value returns what the last flag of that name is set to.
func (f GoFlags) Value(name string) (value string, given bool) {
	for _, flag := range goFlag.FindAllString(string(f), -1) {
		if flag[0] == '\'' || flag[0] == '"' {
			flag = strings.Trim(flag, flag[:1])
		}
		if key, rest, _ := strings.Cut(strings.TrimLeft(flag, "-"), "="); key == name {
			value, given = rest, true
		}
	}
	return value, given
}

// WithTags adds build tags to those that the flags have. A second -tags would replace the first.
func (f GoFlags) WithTags(tags []string) GoFlags {
	if len(tags) == 0 {
		return f
	}
	own, _ := f.Value("tags")
	all := slices.Concat(strings.Fields(strings.ReplaceAll(own, ",", " ")), tags)
	return f + GoFlags(" '-tags="+strings.Join(all, ",")+"'")
}

// ReservedGoFlag returns a flag in a value of GOFLAGS that a Go build would ignore, because Conan sets it too, or "".
func ReservedGoFlag(flags string) string {
	for _, name := range []string{"mod", "modfile", "overlay", "o", "trimpath", "buildvcs"} {
		value, given := GoFlags(flags).Value(name)
		agrees := slices.Contains([]string{"mod=readonly", "trimpath=", "trimpath=true", "buildvcs=false"}, name+"="+value)
		if given && !agrees {
			return "-" + name
		}
	}
	return ""
}
