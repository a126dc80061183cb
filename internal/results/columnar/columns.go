// Package columnar stores slices of flat structs as Parquet files, with a column for each json tag.
// It imports nothing of Conan's.
package columnar

import (
	"encoding/binary"
	"fmt"
	"reflect"

	"github.com/apache/arrow/go/v17/parquet"
	"github.com/apache/arrow/go/v17/parquet/schema"
)

// A Stamp says what a file holds. It is kept in the file's metadata.
type Stamp struct {
	Table   string
	Version int
}

const (
	tableKey   = "conan.table"
	versionKey = "conan.version"
)

type column struct {
	name  string
	field []int
	kind  reflect.Kind
}

func columnsOf[T any]() []column {
	var columns []column
	for _, field := range reflect.VisibleFields(reflect.TypeFor[T]()) {
		if !field.Anonymous {
			columns = append(columns, column{field.Tag.Get("json"), field.Index, field.Type.Kind()})
		}
	}
	return columns
}

func pack(field reflect.Value) parquet.ByteArray {
	packed := []byte{}
	for i := range field.Len() {
		packed = binary.LittleEndian.AppendUint64(packed, field.Index(i).Uint())
	}
	return packed
}

func unpack(field reflect.Value, packed parquet.ByteArray) {
	var words []uint64
	for ; len(packed) >= 8; packed = packed[8:] {
		words = append(words, binary.LittleEndian.Uint64(packed))
	}
	field.Set(reflect.ValueOf(words))
}

func (c column) node() *schema.PrimitiveNode {
	var logical schema.LogicalType = schema.NoLogicalType{}
	physical := parquet.Types.Int64
	switch c.kind {
	case reflect.Int64:
	case reflect.Uint64:
		logical = schema.NewIntLogicalType(64, false)
	case reflect.Float64:
		physical = parquet.Types.Double
	case reflect.Bool:
		physical = parquet.Types.Boolean
	case reflect.String:
		logical, physical = schema.StringLogicalType{}, parquet.Types.ByteArray
	case reflect.Slice: // a []uint64, packed
		physical = parquet.Types.ByteArray
	default:
		panic(fmt.Sprintf("column %s: no Parquet type for %s", c.name, c.kind))
	}
	return schema.MustPrimitive(schema.NewPrimitiveNodeLogical(c.name, parquet.Repetitions.Required, logical, physical, -1, -1))
}
