// Package slab hands out many small values from fewer, larger allocations.
package slab

// size leaves room for the allocator's header within a size class, for values of the usual sizes.
const size = 63

// Slab hands out values of one type. The zero value is ready, for one goroutine.
type Slab[T any] struct{ spare []T }

// Take returns n zero values.
func (s *Slab[T]) Take(n int) []T {
	if len(s.spare) < n {
		s.spare = make([]T, max(n, size))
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
