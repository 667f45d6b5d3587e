package storage

import (
	"bytes"
	"context"
	"database/sql"
	"database/sql/driver"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	jsonv2 "github.com/go-json-experiment/json"
	jsonv1 "github.com/go-json-experiment/json/v1"

	"deskforce/office/work"
)

// Queries holds the reads that a [DB] and a [Tx] have in common. They take no
// context: each is short, and the driver would spend a goroutine on every row.
type Queries struct {
	conn interface {
		ExecContext(context.Context, string, ...any) (sql.Result, error)
		QueryContext(context.Context, string, ...any) (*sql.Rows, error)
	}
	pages *decodedPages
}

// doc is a record as a JSON column: an argument, or with a pointer, a place to scan into.
type doc struct{ record any }

func (d doc) Value() (driver.Value, error) { return d.encode() }

// encode leaves HTML's characters unescaped, so that JSON which a record holds
// raw, such as a provider's signed reasoning, comes back as it was.
func (d doc) encode() ([]byte, error) {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(d.record)
	return out.Bytes(), err
}

// Scan reads a request with the next version of the standard library's decoder, which takes
// a third of the time. Nearly every transaction reads one.
func (d doc) Scan(column any) error {
	data, ok := column.([]byte)
	if !ok {
		return fmt.Errorf("a document column holds %T", column)
	}
	switch d.record.(type) {
	case *work.Request, *requestPage:
		return jsonv2.Unmarshal(data, d.record, jsonv1.FormatDurationAsNano(true))
	}
	return json.Unmarshal(data, d.record)
}

// list returns a query's rows, each scanned into the places that fields names.
func list[T any](q Queries, fields func(*T) []any, query string, args ...any) ([]T, error) {
	rows, err := q.conn.QueryContext(context.Background(), query, args...)
	if err != nil {
		return nil, err
	}
	var all []T
	for rows.Next() {
		var row T
		if err := rows.Scan(fields(&row)...); err != nil {
			return nil, errors.Join(err, rows.Close())
		}
		all = append(all, row)
	}
	return all, rows.Err()
}

// first returns the first of a list, or [ErrNotFound].
func first[T any](all []T, err error) (T, error) {
	if err == nil && len(all) == 0 {
		err = ErrNotFound
	}
	if err != nil {
		var none T
		return none, err
	}
	return all[0], nil
}

// values returns a query's only column.
func values[T any](q Queries, query string, args ...any) ([]T, error) {
	return list(q, func(v *T) []any { return []any{v} }, query, args...)
}

func value[T any](q Queries, query string, args ...any) (T, error) {
	return first(values[T](q, query, args...))
}

// documents returns a query's only column, decoded.
func documents[T any](q Queries, query string, args ...any) ([]*T, error) {
	return list(q, func(v **T) []any { return []any{doc{v}} }, query, args...)
}

func document[T any](q Queries, query string, args ...any) (*T, error) {
	return first(documents[T](q, query, args...))
}

// optional turns [ErrNotFound] into the zero value.
func optional[T any](v T, err error) (T, error) {
	if errors.Is(err, ErrNotFound) {
		err = nil
	}
	return v, err
}

// millis scans a column of Unix milliseconds into a time.
type millis struct{ into *time.Time }

func (m millis) Scan(column any) error {
	n, ok := column.(int64)
	if !ok {
		return fmt.Errorf("a time column holds %T", column)
	}
	*m.into = time.UnixMilli(n)
	return nil
}
