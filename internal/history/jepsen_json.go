package history

import (
	"bytes"
	"encoding/json"
)

// jsonEvents reads objects that follow each other, bare or inside one array.
func jsonEvents(text []byte) ([]event, error) {
	decoder := json.NewDecoder(bytes.NewReader(text))
	inArray := bytes.TrimSpace(text)[0] == '['
	if inArray {
		_, _ = decoder.Token() // the bracket, which is known to be there
	}
	line, counted := 1, 0
	nextLine := func() int {
		next := len(text) - len(bytes.TrimLeft(text[decoder.InputOffset():], ", \t\r\n"))
		line, counted = line+bytes.Count(text[counted:max(counted, next)], []byte("\n")), max(counted, next)
		return line
	}
	var events eventList
	for decoder.More() {
		e, client, err := decodeJSONEvent(decoder, nextLine())
		if client {
			err = events.add(e)
		}
		if err != nil {
			return nil, err
		}
	}
	if inArray {
		if _, err := decoder.Token(); err != nil {
			return nil, errorAt(nextLine(), "the closing ] is missing; is the file cut short?")
		}
	}
	if len(bytes.TrimSpace(text[decoder.InputOffset():])) > 0 {
		return nil, errorAt(nextLine(), "there is more after the operations")
	}
	return events, nil
}

func decodeJSONEvent(decoder *json.Decoder, line int) (e event, client bool, err error) {
	var fields struct{ Process, Type, F, Value, Error json.RawMessage }
	if err := decoder.Decode(&fields); err != nil {
		return e, false, errorAt(line, "the operation is not a whole JSON object: %w", err)
	}
	if e, client, err = newEvent(line, fields.Process, fields.Type, fields.F); !client {
		return e, false, err
	}
	if e.failure = word(fields.Error); e.failure == compareFailed {
		e.failure = ":" + compareFailed
	}
	if len(fields.Value) > maxEventBytes {
		return e, false, errorAt(line, "the value is longer than the limit of %d MiB", maxEventBytes>>20)
	}
	// The value is valid, having been decoded once, or it is left out and stays nil.
	value := json.NewDecoder(bytes.NewReader(fields.Value))
	value.UseNumber()
	_ = value.Decode(&e.value)
	return e, true, nil
}
