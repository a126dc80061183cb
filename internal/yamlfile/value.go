package yamlfile

import (
	"encoding"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/goccy/go-yaml/ast"

	"conan.example/conan/internal/suggest"
)

// A Decoder is a type that may be written in more than one shape.
type Decoder interface {
	DecodeYAML(Value) error
}

// A Value is one node of a document.
type Value struct {
	doc   *Document
	node  ast.Node
	path  string
	depth int
}

// An Entry is one key of a mapping, with its value.
type Entry struct {
	Key   string
	Value Value
	line  int
}

// Errorf blames this value's line.
func (v Value) Errorf(format string, args ...any) error {
	return v.doc.errorAt(v.node.GetToken().Position.Line, format, args...)
}

// Decode fills what into points to.
func (v Value) Decode(into any) error { return v.decode(reflect.ValueOf(into).Elem()) }

// Text returns a scalar as it was written, without its quotes.
func (v Value) Text() (string, bool) {
	switch node := v.resolved().(type) {
	case *ast.StringNode:
		return node.Value, true
	case *ast.LiteralNode:
		return node.Value.Value, true
	case *ast.IntegerNode, *ast.FloatNode, *ast.BoolNode, *ast.InfinityNode, *ast.NanNode:
		return node.GetToken().Value, true
	}
	return "", false
}

// Entries returns a mapping's keys in order. An empty value is an empty mapping.
func (v Value) Entries() ([]Entry, error) {
	var pairs []*ast.MappingValueNode
	switch node := v.resolved().(type) {
	case *ast.NullNode:
	case *ast.MappingNode:
		pairs = node.Values
	default:
		return nil, v.expected("keys with values, written \"key: value\"")
	}
	entries := make([]Entry, len(pairs))
	for i, pair := range pairs {
		key, ok := v.child(pair.Key, "").Text()
		line := pair.Key.GetToken().Position.Line
		if !ok {
			return nil, v.doc.errorAt(line, "%q cannot be a key here; write the keys out as plain words", pair.Key.GetToken().Value)
		}
		entries[i] = Entry{Key: key, Value: v.child(pair.Value, key), line: line}
	}
	return entries, nil
}

func (v Value) child(node ast.Node, name string) Value {
	return Value{doc: v.doc, node: node, path: strings.TrimPrefix(v.path+"."+name, "."), depth: v.depth + 1}
}

func (v Value) resolved() ast.Node {
	node := v.node
	for range maxDepth {
		switch n := node.(type) {
		case *ast.AnchorNode:
			node = n.Value
		case *ast.TagNode:
			node = n.Value
		case *ast.AliasNode:
			target, ok := v.doc.aliases[n]
			if !ok {
				return node
			}
			node = target
		default:
			return node
		}
	}
	return node
}

func (v Value) name() string {
	parts := strings.Split(v.path, ".")
	for _, part := range slices.Backward(parts) {
		if _, err := strconv.Atoi(part); err != nil && part != "" {
			return part
		}
	}
	return "the file"
}

func (v Value) expected(what string) error {
	if text, ok := v.Text(); ok {
		return v.Errorf("%s: expected %s, not %.60q", v.name(), what, text)
	}
	return v.Errorf("%s: expected %s", v.name(), what)
}

func (v Value) decode(into reflect.Value) error {
	if v.doc.values++; v.depth > maxDepth || v.doc.values > maxValues {
		return v.Errorf("past the limit of %d levels or %d values", maxDepth, maxValues)
	}
	if _, empty := v.resolved().(*ast.NullNode); empty && into.Kind() != reflect.Struct {
		return nil
	}
	if !v.doc.Has(v.path) {
		v.doc.lines[v.path] = v.node.GetToken().Position.Line
	}
	switch target := into.Addr().Interface().(type) {
	case Decoder:
		return target.DecodeYAML(v)
	case encoding.TextUnmarshaler:
		text, ok := v.Text()
		if !ok {
			return v.expected("a single value")
		}
		if err := target.UnmarshalText([]byte(text)); err != nil {
			return v.Errorf("%w", err)
		}
		return nil
	case *time.Duration:
		return v.decodeDuration(target)
	}
	switch into.Kind() {
	case reflect.Pointer:
		into.Set(reflect.New(into.Type().Elem()))
		return v.decode(into.Elem())
	case reflect.Struct:
		return v.decodeStruct(into)
	case reflect.Map:
		return v.decodeMap(into)
	case reflect.Slice:
		return v.decodeList(into)
	default:
		return v.decodeScalar(into)
	}
}

func (v Value) decodeStruct(into reflect.Value) error {
	entries, err := v.Entries()
	if err != nil {
		return err
	}
	var names []string
	fields := map[string]reflect.Value{}
	for _, field := range reflect.VisibleFields(into.Type()) {
		if name, _, _ := strings.Cut(field.Tag.Get("yaml"), ","); name != "" && name != "-" {
			names = append(names, name)
			fields[name] = into.FieldByIndex(field.Index)
		}
	}
	seen := map[string]bool{}
	for _, entry := range entries {
		name, err := suggest.Choose("key", entry.Key, names)
		if err != nil {
			return v.doc.errorAt(entry.line, "%w", err)
		}
		if seen[name] {
			return v.doc.errorAt(entry.line, "the key %q is given twice", name)
		}
		seen[name] = true
		if err := v.child(entry.Value.node, name).decode(fields[name]); err != nil {
			return err
		}
	}
	return nil
}

func (v Value) decodeMap(into reflect.Value) error {
	entries, err := v.Entries()
	if err != nil {
		return err
	}
	into.Set(reflect.MakeMap(into.Type()))
	for _, entry := range entries {
		element := reflect.New(into.Type().Elem()).Elem()
		if err := entry.Value.decode(element); err != nil {
			return err
		}
		into.SetMapIndex(reflect.ValueOf(entry.Key).Convert(into.Type().Key()), element)
	}
	return nil
}

func (v Value) decodeList(into reflect.Value) error {
	list, ok := v.resolved().(*ast.SequenceNode)
	if !ok {
		return v.expected("a list, written [a, b] or one \"- item\" to a line")
	}
	into.Set(reflect.MakeSlice(into.Type(), len(list.Values), len(list.Values)))
	for i, item := range list.Values {
		if err := v.child(item, strconv.Itoa(i)).decode(into.Index(i)); err != nil {
			return err
		}
	}
	return nil
}

func (v Value) decodeDuration(into *time.Duration) error {
	text, _ := v.Text()
	compact := strings.ToLower(strings.ReplaceAll(text, " ", ""))
	duration, err := time.ParseDuration(compact)
	if err == nil {
		*into = duration
		return nil
	}
	if _, err := strconv.ParseFloat(compact, 64); err == nil {
		return v.Errorf("%s: the duration %s has no unit; did you mean %sms or %ss?", v.name(), compact, compact, compact)
	}
	return v.expected("a duration such as 300ms or 1.5s")
}

func (v Value) decodeScalar(into reflect.Value) error {
	text, ok := v.Text()
	if !ok {
		return v.expected("a single value")
	}
	word := strings.ToLower(strings.TrimSpace(text))
	switch {
	case into.Kind() == reflect.String:
		into.SetString(text)
	case into.Kind() == reflect.Bool:
		truth, ok := map[string]bool{"true": true, "yes": true, "on": true, "false": false, "no": false, "off": false}[word]
		if !ok {
			return v.expected("true or false")
		}
		into.SetBool(truth)
	case into.CanInt():
		number, err := strconv.ParseInt(strings.TrimSuffix(word, ".0"), 10, into.Type().Bits())
		if err != nil {
			return v.expected("a whole number")
		}
		into.SetInt(number)
	case into.CanUint():
		number, err := strconv.ParseUint(strings.TrimSuffix(word, ".0"), 10, into.Type().Bits())
		if err != nil {
			return v.expected("a whole number, zero or more")
		}
		into.SetUint(number)
	case into.CanFloat():
		number, err := strconv.ParseFloat(word, 64)
		if err != nil || math.IsNaN(number) || math.IsInf(number, 0) {
			return v.expected("a number such as 1.5")
		}
		into.SetFloat(number)
	default:
		panic("yamlfile: cannot decode into " + into.Type().String())
	}
	return nil
}
