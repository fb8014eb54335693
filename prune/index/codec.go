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
	decoder := msgpack.NewDecoder(bytes.NewReader(encoded))
	decoder.DisableAllocLimit(true) // The entry has passed its seal, so its lengths are true.
	return decoder.Decode(value)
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
		for f := range t.Fields() {
			if !isStored(f) || !isFigures(f.Type) {
				return false
			}
		}
		return true
	}
	return t.Kind() >= reflect.Bool && t.Kind() <= reflect.Float64
}

func isStored(f reflect.StructField) bool { return f.Tag.Get("index") != "-" }

// A field is one that is stored. Most are figures or strings, which need no reflection.
type field struct {
	reflect.Type
	offset, size        uintptr
	isFigures, isString bool
}

func registerStruct(t reflect.Type) {
	var fields []field
	for f := range t.Fields() {
		if isStored(f) {
			registerType(f.Type)
			isString := f.Type.Kind() == reflect.String
			fields = append(fields, field{f.Type, f.Offset, f.Type.Size(), isFigures(f.Type), isString})
		}
	}
	encodeStruct := func(e *msgpack.Encoder, v reflect.Value) error {
		// Without a mark of its own, a struct whose first field is nil would pass for a nil pointer.
		err := e.EncodeArrayLen(len(fields))
		for i, start := 0, addressOf(v); i < len(fields) && err == nil; i++ {
			err = fields[i].encode(e, unsafe.Add(start, fields[i].offset))
		}
		return err
	}
	decodeStruct := func(d *msgpack.Decoder, v reflect.Value) error {
		_, err := d.DecodeArrayLen()
		for i, start := 0, addressOf(v); i < len(fields) && err == nil; i++ {
			err = fields[i].decode(d, unsafe.Add(start, fields[i].offset))
		}
		return err
	}
	msgpack.Register(reflect.Zero(t).Interface(), encodeStruct, decodeStruct)
}

func (f *field) encode(e *msgpack.Encoder, at unsafe.Pointer) (err error) {
	switch {
	case f.isFigures:
		_, err = e.Writer().Write(unsafe.Slice((*byte)(at), f.size))
	case f.isString:
		err = e.EncodeString(*(*string)(at))
	default:
		err = e.EncodeValue(reflect.NewAt(f.Type, at).Elem())
	}
	return err
}

func (f *field) decode(d *msgpack.Decoder, at unsafe.Pointer) (err error) {
	switch {
	case f.isFigures:
		err = d.ReadFull(unsafe.Slice((*byte)(at), f.size))
	case f.isString:
		*(*string)(at), err = d.DecodeString()
	default:
		err = d.DecodeValue(reflect.NewAt(f.Type, at).Elem())
	}
	return err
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
