package yamlfile

import (
	"regexp"
	"strconv"

	"github.com/goccy/go-yaml"
)

// Encode returns a value as YAML, with a comment above each of some top-level keys that it has.
func Encode(value any, comments map[string]string) string {
	byPath := yaml.CommentMap{}
	for key, text := range comments {
		byPath["$."+key] = []*yaml.Comment{yaml.HeadComment(" " + text)}
	}
	text, err := yaml.MarshalWithOptions(value, yaml.IndentSequence(true), yaml.WithComment(byPath), yaml.CustomMarshaler(encodeString))
	if err != nil {
		panic(err) // Conan's own types always encode
	}
	return string(text)
}

var plainString = regexp.MustCompile(`^[a-zA-Z/][\w./=@-]*$`)

// encodeString quotes all but plain words. The library leaves some text bare that it then reads as something else.
func encodeString(text string) ([]byte, error) {
	if plainString.MatchString(text) {
		return yaml.Marshal(text)
	}
	return []byte(strconv.Quote(text)), nil
}
