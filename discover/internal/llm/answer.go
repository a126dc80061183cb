package llm

import (
	"encoding/json"
	"errors"
	"regexp"
	"strings"
	"unicode"
)

const answerSchema = `{"type":"object","additionalProperties":false,"required":["points"],"properties":{"points":{"type":"array","items":
{"type":"object","additionalProperties":false,"required":["line","category","weight","reason"],"properties":{
"line":{"type":"integer"},"category":{"type":"string","enum":["property","error"]},"weight":{"type":"integer"},"reason":{"type":"string"}}}}}}`

// A Claim is one item of an answer, not yet checked against the code. One that could not be read has no line.
type Claim struct {
	Line     int
	Category string
	Weight   float64
	Reason   string
}

var listStart = regexp.MustCompile("\"points\"\\s*:\\s*\\[|(?m)^(```(json)?)?\\s*\\[")

// Claims reads the list in a reply, past any reasoning, prose or code fence.
// Of a reply that was cut off it keeps the complete items.
func (r Reply) Claims() ([]Claim, error) {
	text := r.Text
	if _, after, found := strings.Cut(text, "</think>"); found {
		text = after
	} else if strings.HasPrefix(strings.TrimSpace(text), "<think>") {
		text = "" // a list in unfinished reasoning is a draft
	}
	start := listStart.FindStringIndex(text)
	switch {
	case start == nil && r.CutOff:
		return nil, errors.New("the answer was cut off before it began; raise --answer-tokens")
	case strings.TrimSpace(text) == "":
		return nil, errors.New("the answer was empty")
	case start == nil:
		return nil, errors.New("the answer held no list of points")
	}
	decoder := json.NewDecoder(strings.NewReader(text[start[1]-1:]))
	_, err := decoder.Token()
	var claims []Claim
	for err == nil && decoder.More() {
		var item json.RawMessage
		if err = decoder.Decode(&item); err == nil {
			claims = append(claims, claimIn(item))
		}
	}
	if err == nil {
		_, err = decoder.Token()
	}
	if err != nil && !r.CutOff {
		return nil, errors.New("the answer was not valid JSON")
	}
	return claims, nil
}

func claimIn(item json.RawMessage) Claim {
	var fields struct {
		Line, Weight     json.Number // which may be quoted
		Category, Reason string
	}
	if json.Unmarshal(item, &fields) != nil {
		return Claim{}
	}
	line, _ := fields.Line.Int64()
	weight, _ := fields.Weight.Float64()
	reason := []rune(printable(fields.Reason))
	return Claim{int(line), strings.ToLower(strings.TrimSpace(fields.Category)), min(max(weight, 1), 10), string(reason[:min(len(reason), 200)])}
}

// printable makes a server's text one line that is safe on a terminal.
func printable(text string) string {
	return strings.Join(strings.FieldsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || !unicode.IsPrint(r) }), " ")
}
