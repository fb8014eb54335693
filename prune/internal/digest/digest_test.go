package digest

import "testing"

type sample struct {
	list   []string
	byName map[string]*int
	ratio  float64
	isOn   bool
	cache  int `digest:"-"`
}

func TestValuesThatDifferHaveOtherSums(t *testing.T) {
	seen := map[Sum]sample{}
	for _, s := range []sample{
		{}, {list: []string{}}, {list: []string{"ab", ""}}, {list: []string{"a", "b"}}, {ratio: 0.5}, {isOn: true},
		{byName: map[string]*int{"a": nil}}, {byName: map[string]*int{"a": new(0)}},
		{byName: map[string]*int{"a": new(1)}},
	} {
		if other, isSeen := seen[Of(s)]; isSeen {
			t.Errorf("%+v and %+v have one sum", s, other)
		}
		seen[Of(s)] = s
	}
}

func TestAddressesAndTheOrderOfAMapDoNotCount(t *testing.T) {
	sum := func(cache int) Sum {
		return Of(&sample{byName: map[string]*int{"a": new(1), "b": new(2), "c": new(3)}, cache: cache})
	}
	for i := range 20 {
		if sum(i) != sum(0) {
			t.Fatal("equal values have two sums")
		}
	}
}
