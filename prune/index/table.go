package index

import (
	"bytes"
	"crypto/aes"
	"crypto/cipher"
	"sync"

	"prunectl/prune/internal/digest"
)

// Table has at most one value for each name.
type Table[T any] struct {
	index   *Index
	archive *archive
	buffers sync.Pool
}

// Open returns the table of a kind of value. T must hold no function, interface or cycle, except in a field with the
// tag `index:"-"`, which is not stored.
func Open[T any](x *Index, kind string) *Table[T] {
	register[T]()
	return &Table[T]{
		index: x, archive: openArchive(x.pathOf(kind), mostTableBytes),
		buffers: sync.Pool{New: func() any { return new(bytes.Buffer) }},
	}
}

// Get returns a name's value, if it was put in this very state.
func (t *Table[T]) Get(name string, state digest.Sum) (value T, isFound bool) {
	buffer := t.newBuffer()
	defer t.buffers.Put(buffer)
	if !t.archive.read(hashedName(name), buffer) {
		return value, false
	}
	sealed := buffer.Bytes()
	encoded, err := t.sealFor(state).Open(sealed[:0], nil, sealed, nil)
	isFound = err == nil && decode(encoded, &value) == nil
	return value, isFound
}

// Put replaces a name's value. The state is a digest of all that shaped it.
func (t *Table[T]) Put(name string, state digest.Sum, value *T) {
	buffer := t.newBuffer()
	defer t.buffers.Put(buffer)
	if encode(buffer, value) != nil {
		return
	}
	seal := t.sealFor(state)
	buffer.Grow(seal.Overhead())
	encoded := buffer.Bytes()
	t.archive.write(hashedName(name), seal.Seal(encoded[:0], nil, encoded, nil))
}

// Close stores what was put. Of the older values it keeps those that have one of these names.
func (t *Table[T]) Close(names []string) {
	kept := make(map[string]bool, len(names))
	for _, name := range names {
		kept[hashedName(name)] = true
	}
	if hasChanged := t.archive.close(kept); hasChanged {
		t.index.trim()
	}
}

func (t *Table[T]) newBuffer() *bytes.Buffer {
	buffer := t.buffers.Get().(*bytes.Buffer)
	buffer.Reset()
	return buffer
}

func (t *Table[T]) sealFor(state digest.Sum) cipher.AEAD {
	key := digest.Of(t.index.build, state)
	// Neither call fails for a key of this size.
	block, _ := aes.NewCipher(key[:16])
	seal, _ := cipher.NewGCMWithRandomNonce(block)
	return seal
}
