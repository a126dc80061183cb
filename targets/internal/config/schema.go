package config

import (
	"reflect"
	"strings"
	"time"
)

type object = map[string]any

// Schema returns the JSON Schema of a conan.yaml, made from the types that read one.
func Schema() map[string]any {
	schema := schemaOf(reflect.TypeFor[file]())
	schema["$schema"], schema["title"] = "http://json-schema.org/draft-07/schema#", FileName
	return schema
}

func schemaOf(t reflect.Type) object {
	zero := reflect.Zero(t).Interface()
	switch zero := zero.(type) {
	case time.Duration:
		return object{"type": "string", "pattern": `^([0-9.]+ ?(ns|us|ms|s|m|h))+$`}
	case template, string:
		return object{"type": []string{"string", "number", "boolean"}}
	case rule:
		return object{"type": []string{"string", "object"}}
	case pattern:
		return object{"type": "string"}
	case consistency:
		return object{"enum": zero.choices()}
	case servers:
		return object{"enum": zero.choices()}
	case dialect:
		return object{"enum": zero.choices()}
	case method:
		return object{"enum": zero.choices()}
	case operation:
		return object{"enum": zero.choices()}
	case bool:
		return object{"type": "boolean"}
	case int:
		return object{"type": "integer"}
	}
	switch t.Kind() {
	case reflect.Pointer:
		return schemaOf(t.Elem())
	case reflect.Slice:
		return object{"type": "array", "items": schemaOf(t.Elem())}
	case reflect.Map:
		return object{"type": "object", "additionalProperties": schemaOf(t.Elem())}
	}
	properties, required := object{}, []string{}
	for _, field := range reflect.VisibleFields(t) {
		name, _, _ := strings.Cut(field.Tag.Get("yaml"), ",")
		if name == "" {
			continue
		}
		property := schemaOf(field.Type)
		property["description"], properties[name] = field.Tag.Get("help"), property
		if _, needed := field.Tag.Lookup("need"); needed {
			required = append(required, name)
		}
	}
	return object{"type": "object", "properties": properties, "required": required, "additionalProperties": false}
}
