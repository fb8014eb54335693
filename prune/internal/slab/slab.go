// Package slab spares the allocator many small values that live and die together.
package slab

import "unsafe"

// slabBytes fills one of the allocator's size classes, less its header.
const slabBytes = 32<<10 - 8

// Of hands out values from ever larger allocations. The zero value is ready, for one goroutine.
type Of[T any] struct {
	spare []T
	made  int
}

// Take returns n zero values.
func (s *Of[T]) Take(n int) []T {
	if len(s.spare) < n {
		var value T
		s.spare = make([]T, max(n, min(s.made+2, int(slabBytes/unsafe.Sizeof(value)))))
		s.made += len(s.spare)
	}
	taken := s.spare[:n:n]
	s.spare = s.spare[n:]
	return taken
}

// Keep returns a copy of value.
func (s *Of[T]) Keep(value T) *T {
	kept := &s.Take(1)[0]
	*kept = value
	return kept
}
