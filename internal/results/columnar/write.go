package columnar

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"reflect"
	"strconv"
	"strings"

	"github.com/apache/arrow/go/v17/parquet"
	"github.com/apache/arrow/go/v17/parquet/compress"
	"github.com/apache/arrow/go/v17/parquet/file"
	"github.com/apache/arrow/go/v17/parquet/metadata"
	"github.com/apache/arrow/go/v17/parquet/schema"
)

// groupRows is the size of a row group, and so the most rows that a Writer holds.
const groupRows = 1 << 16

// A Writer builds a file beside its path, and moves it there on Commit.
type Writer[T any] struct {
	path    string
	draft   *os.File
	buffer  *bufio.Writer
	parquet *file.Writer
	columns []column
	rows    []T
	err     error
}

// Create starts a file. The caller must call Discard, with or without a Commit before it.
func Create[T any](path string, stamp Stamp) (*Writer[T], error) {
	draft, err := os.Create(path + ".tmp")
	if err != nil {
		return nil, err
	}
	// Arrow panics on some write errors. Behind a buffer, they wait for Commit.
	w := &Writer[T]{path: path, draft: draft, buffer: bufio.NewWriter(draft), columns: columnsOf[T]()}
	properties := []parquet.WriterProperty{
		parquet.WithCompression(compress.Codecs.Zstd),
		parquet.WithStats(false),
	}
	var fields schema.FieldList
	for _, c := range w.columns {
		fields = append(fields, c.node())
		// A dictionary pays where values repeat, and measured times do not.
		repeats := c.kind != reflect.Float64 && c.kind != reflect.Bool && !strings.HasSuffix(c.name, "_ns")
		properties = append(properties, parquet.WithDictionaryFor(c.name, repeats))
	}
	labels := metadata.NewKeyValueMetadata()
	w.err = errors.Join(labels.Append(tableKey, stamp.Table), labels.Append(versionKey, strconv.Itoa(stamp.Version)))
	root := schema.MustGroup(schema.NewGroupNode("schema", parquet.Repetitions.Required, fields, -1))
	w.parquet = file.NewParquetWriter(w.buffer, root,
		file.WithWriterProps(parquet.NewWriterProperties(properties...)), file.WithWriteMetadata(labels))
	return w, nil
}

// Add appends rows. Commit reports any error.
func (w *Writer[T]) Add(rows ...T) {
	for _, row := range rows {
		if w.rows = append(w.rows, row); len(w.rows) == groupRows {
			w.flush()
		}
	}
}

// Commit finishes the file and puts it in place.
func (w *Writer[T]) Commit() error {
	w.flush()
	// Arrow's Close drops the error of writing the footer, so FlushWithFooter comes first.
	for _, step := range []func() error{w.parquet.FlushWithFooter, w.parquet.Close, w.buffer.Flush, w.draft.Sync, w.draft.Close} {
		w.try(step)
	}
	if w.err != nil {
		return fmt.Errorf("writing %s: %w", w.path, w.err)
	}
	return os.Rename(w.draft.Name(), w.path)
}

// Discard removes what was not committed.
func (w *Writer[T]) Discard() {
	_ = w.draft.Close()
	_ = os.Remove(w.draft.Name())
}

func (w *Writer[T]) try(step func() error) {
	defer func() {
		if cause := recover(); cause != nil {
			w.err = fmt.Errorf("%v", cause)
		}
	}()
	if w.err == nil {
		w.err = step()
	}
}

func (w *Writer[T]) flush() {
	if len(w.rows) > 0 {
		w.try(w.writeGroup)
	}
	w.rows = w.rows[:0]
}

func (w *Writer[T]) writeGroup() error {
	group := w.parquet.AppendRowGroup()
	rows := reflect.ValueOf(w.rows)
	for _, c := range w.columns {
		chunk, err := group.NextColumn()
		if err != nil {
			return err
		}
		switch chunk := chunk.(type) {
		case *file.Int64ColumnChunkWriter:
			_, err = chunk.WriteBatch(gather(rows, c, integer), nil, nil)
		case *file.Float64ColumnChunkWriter:
			_, err = chunk.WriteBatch(gather(rows, c, reflect.Value.Float), nil, nil)
		case *file.BooleanColumnChunkWriter:
			_, err = chunk.WriteBatch(gather(rows, c, reflect.Value.Bool), nil, nil)
		case *file.ByteArrayColumnChunkWriter:
			get := text
			if c.kind == reflect.Slice {
				get = pack
			}
			_, err = chunk.WriteBatch(gather(rows, c, get), nil, nil)
		}
		if err != nil {
			return err
		}
	}
	return group.Close()
}

func gather[V any](rows reflect.Value, c column, get func(reflect.Value) V) []V {
	values := make([]V, rows.Len())
	for i := range values {
		values[i] = get(rows.Index(i).FieldByIndex(c.field))
	}
	return values
}

func integer(v reflect.Value) int64 {
	if v.CanUint() {
		return int64(v.Uint()) // Parquet stores an unsigned number in the same bits.
	}
	return v.Int()
}

// text makes a string valid, since other readers refuse a whole file for one stray byte.
func text(v reflect.Value) parquet.ByteArray {
	return parquet.ByteArray(strings.ToValidUTF8(v.String(), "\uFFFD"))
}
