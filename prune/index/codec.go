package index

import (
	"bytes"
	"errors"
	"reflect"
	"sync"
	"unsafe"

	"github.com/vmihailenco/msgpack/v5"
)

// Values are MessagePack, which keeps nil apart from empty and from zero. Only the build that wrote an entry reads
// it, and that allows two changes. A struct is all its fields in order, unexported ones too, so that none is lost
// unseen. And figures are copied as they lie in memory, which makes the requests of a session nearly free to store.

func encode(to *bytes.Buffer, value any) error { return msgpack.NewEncoder(to).Encode(value) }

func decode(encoded []byte, value any) error {
	return msgpack.NewDecoder(bytes.NewReader(encoded)).Decode(value)
}

// registered has the types that msgpack has been told of. The mutex guards it.
var (
	registered      map[reflect.Type]bool
	registeredMutex sync.Mutex
)

func register[T any]() {
	registeredMutex.Lock()
	defer registeredMutex.Unlock()
	if registered == nil {
		registered = map[reflect.Type]bool{}
	}
	registerType(reflect.TypeFor[T]())
}

func registerType(t reflect.Type) {
	if registered[t] {
		return
	}
	registered[t] = true
	zero := reflect.Zero(t).Interface()
	switch kind := t.Kind(); {
	case isFigures(t):
		msgpack.Register(zero, encodeFigures, decodeFigures)
	case kind == reflect.Slice && isFigures(t.Elem()):
		msgpack.Register(zero, encodeFigureList, decodeFigureList)
	case kind == reflect.Struct:
		registerStruct(t)
	case kind == reflect.Map:
		registerType(t.Key())
		registerType(t.Elem())
	case kind == reflect.Slice, kind == reflect.Array, kind == reflect.Pointer:
		registerType(t.Elem())
	case kind != reflect.String:
		panic("index: " + t.String() + " is no plain data")
	}
}

// isFigures reports whether a type holds only numbers and switches, and so no pointer.
func isFigures(t reflect.Type) bool {
	switch t.Kind() {
	case reflect.Array:
		return isFigures(t.Elem())
	case reflect.Struct:
		for field := range t.Fields() {
			if !isStored(field) || !isFigures(field.Type) {
				return false
			}
		}
		return true
	}
	return t.Kind() >= reflect.Bool && t.Kind() <= reflect.Float64
}

func isStored(field reflect.StructField) bool { return field.Tag.Get("index") != "-" }

func registerStruct(t reflect.Type) {
	var fields []reflect.StructField
	for field := range t.Fields() {
		if isStored(field) {
			registerType(field.Type)
			fields = append(fields, field)
		}
	}
	eachField := func(v reflect.Value, visit func(reflect.Value) error) error {
		start := addressOf(v)
		for i := range fields {
			if err := visit(reflect.NewAt(fields[i].Type, unsafe.Add(start, fields[i].Offset)).Elem()); err != nil {
				return err
			}
		}
		return nil
	}
	msgpack.Register(reflect.Zero(t).Interface(),
		func(e *msgpack.Encoder, v reflect.Value) error {
			// Without a mark of its own, a struct whose first field is nil would pass for a nil pointer.
			return errors.Join(e.EncodeArrayLen(len(fields)), eachField(v, e.EncodeValue))
		},
		func(d *msgpack.Decoder, v reflect.Value) error {
			_, err := d.DecodeArrayLen()
			return errors.Join(err, eachField(v, d.DecodeValue))
		})
}

// addressOf returns that of a copy for a value in a map, which has none.
func addressOf(v reflect.Value) unsafe.Pointer {
	if v.CanAddr() {
		return v.Addr().UnsafePointer()
	}
	copied := reflect.New(v.Type())
	copied.Elem().Set(v)
	return copied.UnsafePointer()
}

// memoryOf returns the bytes of some figures.
func memoryOf(v reflect.Value) []byte {
	if v.Kind() == reflect.Slice {
		return unsafe.Slice((*byte)(v.UnsafePointer()), v.Len()*int(v.Type().Elem().Size()))
	}
	return unsafe.Slice((*byte)(addressOf(v)), v.Type().Size())
}

func encodeFigures(e *msgpack.Encoder, v reflect.Value) error { return e.EncodeBytes(memoryOf(v)) }

func decodeFigures(d *msgpack.Decoder, v reflect.Value) error {
	if _, err := d.DecodeBytesLen(); err != nil {
		return err
	}
	return d.ReadFull(memoryOf(v))
}

func encodeFigureList(e *msgpack.Encoder, v reflect.Value) error {
	if v.IsNil() {
		return e.EncodeNil()
	}
	return errors.Join(e.EncodeArrayLen(v.Len()), encodeFigures(e, v))
}

func decodeFigureList(d *msgpack.Decoder, v reflect.Value) error {
	count, err := d.DecodeArrayLen()
	if err != nil || count < 0 {
		return err
	}
	v.Set(reflect.MakeSlice(v.Type(), count, count))
	return decodeFigures(d, v)
}
