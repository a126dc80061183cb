package rules

import (
	"strings"
	"unicode"
)

// Words splits text into lower-case words, at punctuation and inside camelCase.
func Words(text string) []string {
	var all []string
	for field := range strings.FieldsFuncSeq(text, func(r rune) bool { return r > unicode.MaxASCII || !unicode.IsLetter(r) }) {
		start := 0
		for i := 1; i < len(field); i++ {
			if isUpper(field[i]) && (!isUpper(field[i-1]) || i+1 < len(field) && !isUpper(field[i+1]) && field[i+1:] != "s") {
				all = append(all, strings.ToLower(field[start:i]))
				start = i
			}
		}
		all = append(all, strings.ToLower(field[start:]))
	}
	return all
}

func isUpper(letter byte) bool { return 'A' <= letter && letter <= 'Z' }

// A wordSet also holds the plurals of its words.
type wordSet map[string]bool

func setOf(list string) wordSet {
	set := wordSet{}
	for word := range strings.FieldsSeq(list) {
		set[word], set[word+"s"] = true, true
	}
	return set
}

// find returns the first of the words that is in the set, or "".
func (s wordSet) find(words []string) string {
	for _, word := range words {
		if s[word] {
			return word
		}
	}
	return ""
}

func (s wordSet) any(words []string) bool { return s.find(words) != "" }

func (s wordSet) in(text string) bool { return s.any(Words(text)) }
