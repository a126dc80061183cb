// Package suggest words the help that follows an unknown name. It imports nothing of Conan's.
package suggest

import (
	"fmt"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Hint proposes the known name nearest to a misspelt one, or else lists them all.
func Hint[S ~string](unknown string, known []S) string {
	names := make([]string, len(known))
	best, bestDistance := "", max(2, len(unknown)/3)+1
	for i, name := range known {
		names[i] = string(name)
		distance := levenshtein.ComputeDistance(strings.ToLower(unknown), strings.ToLower(names[i]))
		if distance < bestDistance && distance < len(name) {
			best, bestDistance = names[i], distance
		}
	}
	if best != "" {
		return fmt.Sprintf("did you mean %q?", best)
	}
	if len(names) == 0 {
		return "none is expected here"
	}
	return "use one of: " + strings.Join(names, ", ")
}

// Choose returns the known name that equals text in any letter case.
func Choose[S ~string](what, text string, known []S) (S, error) {
	for _, name := range known {
		if strings.EqualFold(strings.TrimSpace(text), string(name)) {
			return name, nil
		}
	}
	return "", fmt.Errorf("unknown %s %q; %s", what, text, Hint(text, known))
}
