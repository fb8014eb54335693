package slab

import (
	"slices"
	"testing"
)

func TestSlicesAreAsIfEachWereMade(t *testing.T) {
	var slab Of[int]
	var got, want [][]int
	for i, n := range slices.Repeat([]int{0, 1, 2, 3, 50, slabBytes}, 3) {
		taken, made := slab.Take(n), make([]int, n)
		if !slices.Equal(taken, made) || cap(taken) != n {
			t.Fatalf("slice %d is not %d zeros with no room to spare", i, n)
		}
		for j := range n {
			taken[j], made[j] = i, i
		}
		got, want = append(got, taken), append(want, made)
	}
	if !slices.EqualFunc(got, want, slices.Equal) {
		t.Error("one slice overwrote another")
	}
}

func TestKeptValuesStayAndShareAllocations(t *testing.T) {
	kept := make([]*int, 10_000)
	allocations := testing.AllocsPerRun(1, func() {
		var slab Of[int]
		for i := range kept {
			kept[i] = slab.Keep(i)
		}
	})
	for i, value := range kept {
		if *value != i {
			t.Fatalf("value %d became %d", i, *value)
		}
	}
	if allocations > 100 {
		t.Errorf("%v allocations for %d values", allocations, len(kept))
	}
}
