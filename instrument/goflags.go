package instrument

import (
	"regexp"
	"slices"
	"strings"
)

// goFlags is the value of GOFLAGS: flags between spaces, each of which may be in quotes.
type goFlags string

var goFlag = regexp.MustCompile(`'[^']*'|"[^"]*"|\S+`)

// value returns what the last flag of that name is set to.
func (f goFlags) value(name string) (value string, given bool) {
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

// withTags adds build tags to those that the flags have. A second -tags would replace the first.
func (f goFlags) withTags(tags []string) goFlags {
	if len(tags) == 0 {
		return f
	}
	own, _ := f.value("tags")
	all := slices.Concat(strings.Fields(strings.ReplaceAll(own, ",", " ")), tags)
	return f + goFlags(" '-tags="+strings.Join(all, ",")+"'")
}

// ReservedGoFlag returns a flag in a value of GOFLAGS that a Go build would ignore, because Conan sets it too, or "".
func ReservedGoFlag(flags string) string {
	for _, name := range []string{"mod", "modfile", "overlay", "o", "trimpath", "buildvcs"} {
		value, given := goFlags(flags).value(name)
		agrees := slices.Contains([]string{"mod=readonly", "trimpath=", "trimpath=true", "buildvcs=false"}, name+"="+value)
		if given && !agrees {
			return "-" + name
		}
	}
	return ""
}
