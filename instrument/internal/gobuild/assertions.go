package gobuild

import (
	"bytes"
	"crypto/sha256"
	_ "embed"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"conan.example/conan/internal/artifact"
)

// A program that calls the Antithesis SDK has said what must always hold, and which states are worth reaching.
// The first become oracles, and the second points.

const assertPackage = "github.com/antithesishq/antithesis-sdk-go/assert"

//go:embed rules/assertions.go.tmpl
var assertionsSource string

// assertionHooks has the code for each of the SDK's functions. A release may lack some of them.
var assertionHooks = [][2]string{
	{"Always", "conanAlways($1, $2, $3)"},
	{"AlwaysOrUnreachable", "conanAlways($1, $2, $3)"},
	{"Unreachable", "conanAlways(false, $1, $2)"},
	{"AlwaysGreaterThan", "conanAlways($1 > $2, $3, $4)"},
	{"AlwaysGreaterThanOrEqualTo", "conanAlways($1 >= $2, $3, $4)"},
	{"AlwaysLessThan", "conanAlways($1 < $2, $3, $4)"},
	{"AlwaysLessThanOrEqualTo", "conanAlways($1 <= $2, $3, $4)"},
	{"AlwaysSome", "conanAlways(conanHolding($1) > 0, $2, $3)"},
	{"Sometimes", "conanSometimes($1, $2)"},
	{"Reachable", "conanSometimes(true, $1)"},
	{"SometimesGreaterThan", "conanSometimes($1 > $2, $3)"},
	{"SometimesGreaterThanOrEqualTo", "conanSometimes($1 >= $2, $3)"},
	{"SometimesLessThan", "conanSometimes($1 < $2, $3)"},
	{"SometimesLessThanOrEqualTo", "conanSometimes($1 <= $2, $3)"},
	{"SometimesAll", "conanSometimes(conanHolding($1) == len($1), $2)"},
}

// hookAssertions adds the program's "sometimes" assertions to the points, so it comes before the markers are numbered.
func (r *rewrite) hookAssertions() error {
	sdk := r.program.find([]string{assertPackage})
	if sdk == nil {
		return nil
	}
	goals, err := r.findGoals()
	if err != nil {
		return err
	}
	numbers := map[string]int{}
	for _, goal := range goals {
		// The SDK, too, takes assertions with one message to be the same.
		if _, known := numbers[goal.Reason]; !known {
			numbers[goal.Reason], r.build.Points = len(r.build.Points), append(r.build.Points, goal)
		}
	}
	// The messages are the user's text, so they do not go through the template.
	if err := r.addFile(sdk, fmt.Sprintf("var conanPoints = %#v\n", numbers)); err != nil {
		return err
	}
	patch := artifact.Patch{Source: assertionsSource}
	for _, hook := range assertionHooks {
		patch.Hooks = append(patch.Hooks, artifact.Hook{
			Function: hook[0], Code: fmt.Sprintf(`{{if or (has "func %[1]s(") (has "func %[1]s[")}}%s{{end}}`, hook[0], hook[1]),
		})
	}
	if _, err := r.patch(sdk, patch, nil); err != nil {
		return fmt.Errorf("hooking the assertions of %s: %w", sdk.Module, err)
	}
	return nil
}

// findGoals returns a point for each "sometimes" or "reachable" whose message is written out, with that as its reason.
func (r *rewrite) findGoals() (goals []artifact.Point, err error) {
	for _, pkg := range r.program.packages {
		for _, name := range pkg.sources() {
			text, err := r.read(filepath.Join(pkg.Dir, name))
			if err != nil {
				return nil, err
			}
			if !bytes.Contains(text, []byte(strconv.Quote(assertPackage))) {
				continue
			}
			positions := token.NewFileSet()
			file, err := parser.ParseFile(positions, name, text, parser.SkipObjectResolution)
			if err != nil {
				return nil, fmt.Errorf("%s does not compile:\n%w", pkg.ImportPath, err)
			}
			eachGoal(file, func(function, message string, at token.Pos) {
				sum := sha256.Sum256([]byte(message))
				goals = append(goals, artifact.Point{
					ID: fmt.Sprintf("s%x", sum[:5]), File: r.program.nameOf(pkg, name), Line: positions.Position(at).Line, Function: function,
					Category: artifact.Property, Weight: 1, Reason: message, Proposer: "assertion",
				})
			})
		}
	}
	return goals, nil
}

func eachGoal(file *ast.File, visit func(function, message string, at token.Pos)) {
	var function string
	for node := range ast.Preorder(file) {
		if declared, ok := node.(*ast.FuncDecl); ok {
			function = declared.Name.Name
		}
		call, ok := node.(*ast.CallExpr)
		if !ok || len(call.Args) < 2 {
			continue
		}
		callee, isSelector := call.Fun.(*ast.SelectorExpr)
		literal, isLiteral := call.Args[len(call.Args)-2].(*ast.BasicLit)
		if !isSelector || !isLiteral {
			continue
		}
		isGoal := slices.ContainsFunc(assertionHooks, func(hook [2]string) bool {
			return hook[0] == callee.Sel.Name && strings.HasPrefix(hook[1], "conanSometimes")
		})
		if message, err := strconv.Unquote(literal.Value); err == nil && isGoal {
			visit(function, message, call.Pos())
		}
	}
}
