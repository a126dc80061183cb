package columnar

import (
	"errors"
	"fmt"
	"os"
	"reflect"
	"slices"
	"strconv"

	"github.com/apache/arrow/go/v17/parquet"
	"github.com/apache/arrow/go/v17/parquet/file"
)

const batchRows = 4096

// Scan passes the rows of a file to visit, in batches that it reuses. It fills the named columns, or all
// if none is named. A column that the file lacks stays zero.
func Scan[T any](path string, stamp Stamp, only []string, visit func([]T) error) error {
	f, err := os.Open(path)
	if err != nil {
		return err
	}
	defer func() { _ = f.Close() }()
	if info, err := f.Stat(); err == nil && info.Size() == 0 {
		return errors.New("the file is empty; restore it, or run its campaign again")
	}
	var reader *file.Reader
	if err := decode(func() (err error) { reader, err = file.NewParquetReader(f); return err }); err != nil {
		return err
	}
	if err := checkStamp(reader, stamp); err != nil {
		return err
	}
	columns := slices.DeleteFunc(columnsOf[T](), func(c column) bool {
		return len(only) > 0 && !slices.Contains(only, c.name) || reader.MetaData().Schema.ColumnIndexByName(c.name) < 0
	})
	batch := make([]T, max(0, min(batchRows, reader.NumRows())))
	for g := range reader.NumRowGroups() {
		var fillers []filler
		var left int64
		err := decode(func() (err error) {
			left = reader.RowGroup(g).NumRows()
			fillers, err = openGroup(reader, g, columns, len(batch))
			return err
		})
		for ; err == nil && left > 0; left -= int64(len(batch)) {
			rows := batch[:min(left, int64(len(batch)))]
			if err = decode(func() error { return fill(reflect.ValueOf(rows), fillers) }); err == nil {
				err = visit(rows)
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// decode runs a step of Arrow's reader, which answers damage with an error or with a panic.
func decode(step func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%v", cause)
		}
		if err != nil {
			err = fmt.Errorf("the file is cut short, damaged or not Parquet (%w); restore it, or run its campaign again", err)
		}
	}()
	return step()
}

func checkStamp(reader *file.Reader, want Stamp) error {
	labels := reader.MetaData().KeyValueMetadata()
	table, version := labels.FindValue(tableKey), labels.FindValue(versionKey)
	switch {
	case table == nil || version == nil:
		return fmt.Errorf("this Parquet file is not one of Conan's (its metadata lacks %s or %s); move it away or rename it", tableKey, versionKey)
	case *table != want.Table:
		return fmt.Errorf("the file holds the %s table, not %s; give it back its name", *table, want.Table)
	case *version != strconv.Itoa(want.Version):
		return fmt.Errorf("the file has schema version %s and this Conan reads %d; use the Conan that wrote it", *version, want.Version)
	}
	return nil
}

// A filler sets one field of each row from the next values of a column.
type filler func(rows reflect.Value) error

func fill(rows reflect.Value, fillers []filler) error {
	if rows.Len() == 0 {
		return errors.New("its row counts disagree")
	}
	for _, next := range fillers {
		if err := next(rows); err != nil {
			return err
		}
	}
	return nil
}

func openGroup(reader *file.Reader, group int, columns []column, size int) ([]filler, error) {
	var fillers []filler
	for _, c := range columns {
		chunk, err := reader.RowGroup(group).Column(reader.MetaData().Schema.ColumnIndexByName(c.name))
		if err != nil {
			return nil, err
		}
		if want := c.node().PhysicalType(); chunk.Type() != want {
			return nil, fmt.Errorf("column %s is %s, not %s", c.name, chunk.Type(), want)
		}
		switch chunk := chunk.(type) {
		case *file.Int64ColumnChunkReader:
			set := reflect.Value.SetInt
			if c.kind == reflect.Uint64 {
				set = func(field reflect.Value, n int64) { field.SetUint(uint64(n)) } // The same bits.
			}
			fillers = append(fillers, scatter(c, size, chunk.ReadBatch, set))
		case *file.Float64ColumnChunkReader:
			fillers = append(fillers, scatter(c, size, chunk.ReadBatch, reflect.Value.SetFloat))
		case *file.BooleanColumnChunkReader:
			fillers = append(fillers, scatter(c, size, chunk.ReadBatch, reflect.Value.SetBool))
		case *file.ByteArrayColumnChunkReader:
			if c.kind == reflect.Slice {
				fillers = append(fillers, scatter(c, size, chunk.ReadBatch, unpack))
				continue
			}
			var last string // neighbours are often equal, and then share their memory
			fillers = append(fillers, scatter(c, size, chunk.ReadBatch, func(field reflect.Value, b parquet.ByteArray) {
				if last != string(b) {
					last = string(b)
				}
				field.SetString(last)
			}))
		}
	}
	return fillers, nil
}

func scatter[V any](c column, size int, read func(int64, []V, []int16, []int16) (int64, int, error), set func(reflect.Value, V)) filler {
	values, levels := make([]V, size), make([]int16, size)
	return func(rows reflect.Value) error {
		_, n, err := read(int64(rows.Len()), values, levels, nil)
		if err != nil {
			return err
		}
		if n != rows.Len() {
			return fmt.Errorf("column %s lacks values", c.name)
		}
		for i, value := range values[:n] {
			set(rows.Index(i).FieldByIndex(c.field), value)
		}
		return nil
	}
}
