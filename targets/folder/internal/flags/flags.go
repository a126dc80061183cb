// Package flags reads a Go program's command line from its source, and works out which flags take
// Conan's variables. It compiles and runs nothing, and imports nothing of Conan's.
package flags

import (
	"go/ast"
	"go/token"
	"go/types"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A Flag is one flag that the source defines.
type Flag struct {
	Name string
	// Default is the default's value if that is a constant string, and else its source.
	Default string
	Usage   string

	kind kind
	// variable is where the value goes. Flags that share one are aliases.
	variable string
	// apart says that the value must be an argument of its own, and cannot follow an equals sign.
	apart bool
}

type kind int

const (
	text kind = iota
	number
	boolean
	duration
)

// A Command is one way to run the program.
type Command struct {
	// Words are the subcommands that come before the flags.
	Words []string
	Flags []Flag
	// Operand names the variable that takes the first argument after the flags, if the source shows one.
	Operand string
}

// A Package is one of the program's own packages.
type Package struct {
	ImportPath string
	Files      []string
}

// Read returns the commands of the program whose main package is given last. Flags that main cannot reach are left out.
func Read(packages []Package) []Command {
	if len(packages) == 0 {
		return nil
	}
	w := newWalker(packages)
	w.run()
	var commands []Command
	for _, s := range w.order {
		// The flags of a set that another includes are given in the way of that one.
		included := slices.ContainsFunc(w.order, func(other *set) bool {
			return other != s && (slices.Contains(other.included, s) || other.inherited != nil && slices.Contains(other.inherited.included, s))
		})
		if !included {
			commands = append(commands, w.command(s))
		}
	}
	return commands
}

// A set is a FlagSet, or a cobra command.
type set struct {
	name    string
	flags   []Flag
	operand string
	// included holds the sets whose flags this one accepts too.
	included []*set
	// parent and inherited are cobra's: the command above, and this one's persistent flags.
	parent, inherited *set
	cobra             bool
}

func (s *set) add(flag Flag) {
	if !slices.ContainsFunc(s.flags, func(other Flag) bool { return other.Name == flag.Name }) {
		s.flags = append(s.flags, flag)
	}
}

func (w *walker) command(s *set) Command {
	command := Command{Operand: s.operand}
	// Programs name a subcommand's FlagSet after the word that they look for.
	if !s.cobra && w.compared[s.name] && flagName.MatchString(s.name) {
		command.Words = []string{s.name}
	}
	accepted := []*set{s}
	var chain []*set
	for at := s; at != nil && !slices.Contains(chain, at); at = at.parent {
		chain, accepted = append(chain, at), append(accepted, at.inherited)
		if at.parent != nil {
			command.Words = slices.Insert(command.Words, 0, at.name)
		}
	}
	all := &set{}
	for i := 0; i < len(accepted); i++ {
		if accepted[i] == nil || slices.Index(accepted, accepted[i]) < i {
			continue
		}
		accepted = append(accepted, accepted[i].included...)
		for _, flag := range accepted[i].flags {
			all.add(flag)
		}
	}
	command.Flags = all.flags
	return command
}

var (
	definer  = regexp.MustCompile(`^(String|Bool|Duration|Float\d+|U?[Ii]nt\d*|IP|Text|Func|BoolFunc)?(Slice|Array|ToString)?(Var)?(P)?$`)
	flagName = regexp.MustCompile(`^\w[\w.-]*$`)
)

// definition reads a call such as StringVar(&v, name, default, usage), in all the forms of flag and pflag.
func (s *scope) definition(method string, args []ast.Expr) (Flag, bool) {
	parts := definer.FindStringSubmatch(method)
	if parts == nil || parts[1]+parts[3] == "" {
		return Flag{}, false
	}
	var flag Flag
	if parts[3] != "" && len(args) > 0 {
		flag.variable, args = strings.TrimPrefix(types.ExprString(args[0]), "&"), args[1:]
	}
	if parts[4] != "" && len(args) > 1 {
		args = slices.Delete(slices.Clone(args), 1, 2) // the shorthand
	}
	switch isFunc := strings.HasSuffix(parts[1], "Func"); {
	case isFunc && len(args) == 3, parts[1] == "" && len(args) == 2:
		flag.Usage, _ = s.constant(args[1])
	case len(args) == 3:
		var known bool
		if flag.Default, known = s.constant(args[1]); !known {
			flag.Default = types.ExprString(args[1])
		}
		flag.Usage, _ = s.constant(args[2])
	default:
		return Flag{}, false
	}
	switch base := strings.ToLower(parts[1]); {
	case parts[2] != "":
	case strings.HasPrefix(base, "bool"):
		flag.kind = boolean
	case base == "duration":
		flag.kind = duration
	case strings.Contains(base, "int"), strings.HasPrefix(base, "float"):
		flag.kind = number
	}
	name, known := s.constant(args[0])
	flag.Name = name
	return flag, known && flagName.MatchString(name)
}

// constant returns the value of a string that is made of literals and the program's constants.
func (s *scope) constant(expression ast.Expr) (string, bool) { return s.constantWithin(expression, 8) }

// constantWithin follows only so many names, since code that does not compile may define one by itself.
func (s *scope) constantWithin(expression ast.Expr, names int) (string, bool) {
	switch e := expression.(type) {
	case *ast.BasicLit:
		value, err := strconv.Unquote(e.Value)
		return value, err == nil && e.Kind == token.STRING
	case *ast.BinaryExpr:
		left, leftKnown := s.constantWithin(e.X, names)
		right, rightKnown := s.constantWithin(e.Y, names)
		return left + right, leftKnown && rightKnown
	}
	if _, isLocal := s.locals[types.ExprString(expression)]; !isLocal && names > 0 {
		if found := s.global(expression); found != nil && found.constant {
			return (&scope{walker: s.walker, file: found.file}).constantWithin(found.value, names-1)
		}
	}
	return "", false
}

// byHand returns the flags of a function that compares os.Args with "--name" itself. Its
// messages, such as "missing --name $id", stand in for usage text.
func byHand(body *ast.BlockStmt) (flags []Flag) {
	var readsArgs bool
	var compared, literals []string
	ast.Inspect(body, func(node ast.Node) bool {
		compared = append(compared, comparedStrings(node)...)
		switch node := node.(type) {
		case *ast.SelectorExpr:
			readsArgs = readsArgs || node.Sel.Name == "Args" && types.ExprString(node.X) == "os"
		case *ast.BasicLit:
			literal, _ := strconv.Unquote(node.Value)
			literals = append(literals, literal)
		}
		return true
	})
	for _, word := range compared {
		if name, ok := strings.CutPrefix(word, "--"); ok && readsArgs && flagName.MatchString(name) {
			flag := Flag{Name: name, apart: true}
			for _, literal := range literals {
				if _, usage, ok := strings.Cut(literal, word+" "); ok {
					flag.Usage = usage
				}
			}
			flags = append(flags, flag)
		}
	}
	return flags
}

// comparedStrings returns the string literals in a comparison or a case.
func comparedStrings(node ast.Node) (values []string) {
	var operands []ast.Expr
	switch node := node.(type) {
	case *ast.BinaryExpr:
		if node.Op == token.EQL || node.Op == token.NEQ {
			operands = []ast.Expr{node.X, node.Y}
		}
	case *ast.CaseClause:
		operands = node.List
	}
	for _, operand := range operands {
		if literal, ok := operand.(*ast.BasicLit); ok && literal.Kind == token.STRING {
			value, _ := strconv.Unquote(literal.Value)
			values = append(values, value)
		}
	}
	return values
}
