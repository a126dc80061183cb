package config

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
)

// field returns what a JSON answer has at a path, or with no path the whole answer as text.
func field(body []byte, path string) (gjson.Result, error) {
	if path == "" {
		return gjson.Result{Type: gjson.String, Str: string(bytes.TrimSpace(body))}, nil
	}
	if !gjson.ValidBytes(body) {
		text := fmt.Sprintf("cannot look for %q in an answer that is not JSON: %.200q", path, body)
		if cutShort(body) {
			return gjson.Result{}, errors.New(text)
		}
		return gjson.Result{}, refusal{text: text}
	}
	return gjson.GetBytes(body, path), nil
}

// cutShort reports whether body is the beginning of some JSON. A kill can leave that much of an answer that states no length.
func cutShort(body []byte) bool {
	err := json.NewDecoder(bytes.NewReader(body)).Decode(new(json.RawMessage))
	return errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF)
}

// boolField takes true or false, also in quotes, and a number, such as that of the rows changed.
func boolField(body []byte, path string) (bool, error) {
	found, err := neededField(body, path)
	if err != nil {
		return false, err
	}
	if _, err := strconv.ParseBool(strings.ToLower(found.String())); err != nil && found.Type != gjson.Number {
		return false, refusal{text: fmt.Sprintf("the answer has %.60s at %q, which is neither true nor false", found.Raw, path)}
	}
	return found.Bool(), nil
}

// numberField is 0 if there is no path.
func numberField(body []byte, path string) (uint64, error) {
	if path == "" {
		return 0, nil
	}
	found, err := neededField(body, path)
	if err != nil {
		return 0, err
	}
	number, err := strconv.ParseUint(found.String(), 10, 64)
	if err != nil {
		return 0, fmt.Errorf("the answer has %.60s at %q, which is no whole number", found.Raw, path)
	}
	return number, nil
}

// neededField is field for something that every answer has.
func neededField(body []byte, path string) (gjson.Result, error) {
	found, err := field(body, path)
	if err == nil && !found.Exists() {
		err = refusal{text: fmt.Sprintf("the answer has nothing at %q: %.200s", path, body)}
	}
	return found, err
}

// words rewrites a JSON array, or words on any number of lines, as a List's reply.
func words(text string) string {
	if text == "null" {
		return ""
	}
	list := gjson.Parse(text)
	if !list.IsArray() {
		return strings.Join(strings.Fields(text), " ")
	}
	var values []string
	for _, value := range list.Array() {
		values = append(values, value.String())
	}
	return strings.Join(values, " ")
}
