package config

import (
	"bytes"
	"fmt"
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
		return gjson.Result{}, fmt.Errorf("cannot look for %q in an answer that is not JSON: %.200q", path, body)
	}
	return gjson.GetBytes(body, path), nil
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
		err = fmt.Errorf("the answer has nothing at %q: %.200s", path, body)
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
