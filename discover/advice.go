package discover

import (
	"fmt"
	"slices"
	"strings"

	"conan.example/conan/discover/internal/source"
)

// advise explains a search that found no points. The causes that hide code come first, since
// nothing can be said about code that was not read.
func advise(request Request, result Result) string {
	skipped := func(reason string) int {
		return slices.IndexFunc(result.Skipped, func(skip Skip) bool { return strings.HasPrefix(skip.Reason, reason) })
	}
	if at := skipped(source.Missing); at >= 0 {
		skip := result.Skipped[at]
		return fmt.Sprintf("The consensus code may be in %s, which was not searched: %s.", strings.TrimSuffix(skip.File, "/"), skip.Reason)
	}
	if result.listing.OutsideModules() {
		return fmt.Sprintf(`The Go code has no go.mod, so its dependencies were not searched. Run "go mod init NAME" and "go mod tidy" in %s.`, request.Dir)
	}
	lines := []string{fmt.Sprintf("No statement in the %d functions searched writes a term, vote, role, log or membership under a name that Conan knows.", result.Functions)}
	if request.Main != "" {
		lines = append(lines, fmt.Sprintf("Only what %s imports was searched. Check that it is the server, and not a client or a tool.", request.Main))
	}
	if at := skipped(source.Vendored); at >= 0 {
		lines = append(lines, fmt.Sprintf(`Vendored code such as %s was left out. "conan discover --all" searches it.`, result.Skipped[at].File))
	}
	if len(result.Packages()) > 0 {
		lines = append(lines, `If the protocol is in a Go dependency, name that with "conan discover --module PATH", or in build.search of conan.yaml.`)
	}
	lines = append(lines, `If the code has words of its own, use "conan discover --llm", or write a points file as in docs/discovery.md.`)
	return strings.Join(lines, "\n")
}
