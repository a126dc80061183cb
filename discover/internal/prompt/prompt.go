// Package prompt turns the built-in prompt files, or a user's, into the messages of a chat.
// It imports prompts and the helpers under internal.
package prompt

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"text/template"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"conan.example/conan/internal/exit"
	"conan.example/conan/prompts"
)

// A Message is one turn of a chat.
type Message struct {
	Role, Content string
}

// A Prompt is the instructions, the worked examples and the form of a question.
type Prompt struct {
	// Prefix is the same in every request, so that servers can cache it.
	Prefix   []Message
	question *template.Template
}

// A Snippet is a function, or a part of one.
type Snippet struct {
	Language, Owner string
	Lines           []string
}

// Load returns the built-in prompt with what dir holds put in its place: system.txt, question.txt,
// or the whole of examples/. An empty dir overrides nothing.
func Load(dir string) (*Prompt, error) {
	var parts [3][]text
	overridden := false
	for i, pattern := range []string{"system.txt", "question.txt", "examples/*.txt"} {
		var err error
		if dir != "" {
			parts[i], err = readAll(os.DirFS(dir), dir, pattern)
			overridden = overridden || len(parts[i]) > 0
		}
		if err == nil && len(parts[i]) == 0 {
			parts[i], err = readAll(prompts.Files, "", pattern)
		}
		if err != nil {
			return nil, exit.Inputf("reading the prompts in %s: %w", dir, err)
		}
	}
	if dir != "" && !overridden {
		return nil, exit.Inputf("%s holds no system.txt, question.txt or examples/*.txt", dir)
	}
	system, question := parts[0][0], parts[1][0]
	prompt := &Prompt{Prefix: []Message{{"system", system.content}}}
	var err error
	if prompt.question, err = template.New(question.name).Parse(question.content); err != nil {
		return nil, exit.Inputf("%w", err)
	}
	if probe, err := prompt.Question(Snippet{Lines: []string{"\x00"}}); err != nil {
		return nil, err
	} else if !strings.Contains(probe.Content, "\x00") {
		return nil, exit.Inputf("%s never shows the function; add {{.Code}}", question.name)
	}
	for _, example := range parts[2] {
		if err := prompt.addExample(example); err != nil {
			return nil, err
		}
	}
	return prompt, nil
}

// Question asks about snippets. Their lines are numbered straight through, so a number alone names a line,
// and an answer about many has the same form as an answer about one.
func (p *Prompt) Question(snippets ...Snippet) (Message, error) {
	var content strings.Builder
	number := 0
	for n, snippet := range snippets {
		if n > 0 {
			content.WriteString("\n\n")
		}
		numbered := make([]string, len(snippet.Lines))
		for i, line := range snippet.Lines {
			number++
			numbered[i] = fmt.Sprintf("%d| %s", number, strings.TrimSpace(line))
		}
		fields := struct{ Language, Owner, Code string }{snippet.Language, snippet.Owner, strings.Join(numbered, "\n")}
		if err := p.question.Execute(&content, fields); err != nil {
			return Message{}, exit.Inputf("%w; a question has .Language, .Owner and .Code", err)
		}
	}
	return Message{"user", content.String()}, nil
}

// Chat is the whole of a request: the prefix, and then the question.
func (p *Prompt) Chat(question Message) []Message { return append(slices.Clone(p.Prefix), question) }

var separator = regexp.MustCompile(`(?m)^---[ \t]*\n`)

func (p *Prompt) addExample(example text) error {
	parts := separator.Split(example.content, -1)
	if len(parts) != 3 {
		return exit.Inputf("%s:1: an example is a language, a line \"---\", the code, a line \"---\" and the answer", example.name)
	}
	answer := strings.TrimSpace(parts[2])
	if err := json.Unmarshal([]byte(answer), new(any)); err != nil {
		return exit.Inputf("%s:%d: the answer is not JSON: %w", example.name, strings.Count(parts[0]+parts[1], "\n")+3, err)
	}
	question, err := p.Question(Snippet{Language: strings.TrimSpace(parts[0]), Lines: strings.Split(strings.TrimRight(parts[1], "\n"), "\n")})
	p.Prefix = append(p.Prefix, question, Message{"assistant", answer})
	return err
}

type text struct{ name, content string }

func readAll(files fs.FS, dir, pattern string) ([]text, error) {
	names, err := fs.Glob(files, pattern)
	if err != nil {
		return nil, err
	}
	var texts []text
	for _, name := range names {
		data, err := fs.ReadFile(files, name)
		if err == nil {
			data, _, err = transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), data)
		}
		if err != nil {
			return nil, err
		}
		texts = append(texts, text{filepath.Join(dir, name), strings.TrimSpace(strings.ReplaceAll(string(data), "\r\n", "\n"))})
	}
	return texts, nil
}
