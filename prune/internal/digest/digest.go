// Package digest hashes values by all that they hold, so that a field which is added later cannot be forgotten.
package digest

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"math"
	"reflect"
	"slices"
)

// Sum is equal for two values only if they hold the same.
type Sum [sha256.Size]byte

// Of hashes values through their pointers and unexported fields, which must hold no cycle. It passes over functions,
// and over a field with the tag `digest:"-"`.
func Of(values ...any) Sum {
	return sha256.Sum256(appendValue(make([]byte, 0, 1024), reflect.ValueOf(values)))
}

func appendValue(out []byte, v reflect.Value) []byte {
	switch kind := v.Kind(); {
	case v.CanInt():
		return binary.AppendVarint(out, v.Int())
	case v.CanUint():
		return binary.AppendUvarint(out, v.Uint())
	case v.CanFloat():
		return binary.AppendUvarint(out, math.Float64bits(v.Float()))
	case kind == reflect.Bool:
		return appendBool(out, v.Bool())
	case kind == reflect.String:
		return append(appendCount(out, v.Len()), v.String()...)
	case kind == reflect.Struct:
		return appendFields(out, v)
	case kind == reflect.Array:
		return appendElements(out, v)
	case v.IsNil(), kind == reflect.Func:
		return appendBool(out, false)
	case kind == reflect.Slice:
		return appendElements(appendBool(out, true), v)
	case kind == reflect.Map:
		return appendPairs(appendBool(out, true), v)
	default:
		return appendValue(appendBool(out, true), v.Elem())
	}
}

func appendBool(out []byte, isTrue bool) []byte {
	if isTrue {
		return append(out, 1)
	}
	return append(out, 0)
}

func appendCount(out []byte, count int) []byte { return binary.AppendUvarint(out, uint64(count)) }

func appendFields(out []byte, v reflect.Value) []byte {
	for field, value := range v.Fields() {
		if field.Tag.Get("digest") != "-" {
			out = appendValue(out, value)
		}
	}
	return out
}

func appendElements(out []byte, v reflect.Value) []byte {
	out = appendCount(out, v.Len())
	for i := range v.Len() {
		out = appendValue(out, v.Index(i))
	}
	return out
}

func appendPairs(out []byte, v reflect.Value) []byte {
	var pairs [][]byte
	for pair := v.MapRange(); pair.Next(); {
		pairs = append(pairs, appendValue(appendValue(nil, pair.Key()), pair.Value()))
	}
	slices.SortFunc(pairs, bytes.Compare)
	return append(appendCount(out, len(pairs)), bytes.Join(pairs, nil)...)
}
