// Package sliding has a list that changes cheaply at both ends, as a context does.
package sliding

import "slices"

// List numbers its elements from First up to End. An element keeps its number while those
// ahead of it come and go, so numbers may be negative. The zero value is empty and starts at 0.
type List[T any] struct {
	// buffer has the elements from offset on. Ahead of that is the room that dropped ones left.
	buffer []T
	offset int
	first  int
}

// First is the number of the first element.
func (l *List[T]) First() int { return l.first }

// End is the number that the next element will get.
func (l *List[T]) End() int { return l.first + l.Len() }

// Len counts the elements.
func (l *List[T]) Len() int { return len(l.buffer) - l.offset }

// All returns the elements. Like all that points into the list, it is valid until the list changes.
func (l *List[T]) All() []T { return l.buffer[l.offset:] }

// Between returns the elements from one number up to another.
func (l *List[T]) Between(from, to int) []T { return l.All()[from-l.first : to-l.first] }

// At returns the element with a number.
func (l *List[T]) At(number int) *T { return &l.All()[number-l.first] }

// Last returns the last element, which must exist.
func (l *List[T]) Last() T { return *l.At(l.End() - 1) }

// Reset empties the list, and numbers it anew from first.
func (l *List[T]) Reset(first int) { *l = List[T]{buffer: l.buffer[:0], first: first} }

// Grow makes room to push count more elements.
func (l *List[T]) Grow(count int) { l.buffer = slices.Grow(l.buffer, count) }

// Push adds elements at the end.
func (l *List[T]) Push(elements ...T) { l.buffer = append(l.buffer, elements...) }

// Truncate drops the elements from a number on.
func (l *List[T]) Truncate(end int) { l.buffer = l.buffer[:l.offset+end-l.first] }

// ReplaceHead puts other elements in place of those before a number.
func (l *List[T]) ReplaceHead(end int, head []T) {
	keptAt := l.offset + end - l.first
	l.first = end - len(head)
	room := keptAt - len(head)
	if room < 0 || room > len(l.buffer)/2 {
		// All must move, either to let the head in or to win back the room once it is half of the buffer.
		l.buffer = slices.Replace(l.buffer, 0, keptAt, head...)
		l.offset = 0
		return
	}
	l.offset = room
	copy(l.All(), head)
}

// Search returns the number of the first element of a sorted list that is at least value, or else End.
func Search(l *List[int], value int) int {
	i, _ := slices.BinarySearch(l.All(), value)
	return l.first + i
}
