package prune

import "unsafe"

// slabBytes fills one of the allocator's size classes, less its header.
const slabBytes = 32<<10 - 8

// Slab hands out values from ever larger allocations. The zero value is ready, for one goroutine.
type Slab[T any] struct {
	spare []T
	made  int
}

// Take returns n zero values.
func (s *Slab[T]) Take(n int) []T {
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
func (s *Slab[T]) Keep(value T) *T {
	kept := &s.Take(1)[0]
	*kept = value
	return kept
}
