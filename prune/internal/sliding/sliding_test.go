package sliding_test

import (
	"flag"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"prunectl/prune/internal/sliding"
)

// Property tests are seeded, unless -rapid.seed says otherwise.
func init() { _ = flag.Set("rapid.seed", "1") }

func TestAListEqualsASliceThatIsCopied(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var list sliding.List[int]
		var want []int
		first := 0
		for range 30 {
			some := rapid.SliceOfN(rapid.Int(), 0, 4).Draw(t, "elements")
			count := rapid.IntRange(0, len(want)).Draw(t, "count")
			switch rapid.SampledFrom([]string{"push", "push", "truncate", "replace"}).Draw(t, "change") {
			case "push":
				list.Push(some...)
				want = slices.Concat(want, some)
			case "truncate":
				list.Truncate(first + count)
				want = want[:count]
			case "replace":
				list.ReplaceHead(first+count, some)
				want = slices.Concat(some, want[count:])
				first += count - len(some)
			}
			if list.First() != first || !slices.Equal(list.Between(first, list.End()), want) {
				t.Fatalf("got %v from %d, want %v from %d", list.All(), list.First(), want, first)
			}
		}
	})
}

func TestSlidingOnAllocatesNothing(t *testing.T) {
	var list sliding.List[int]
	list.Push(make([]int, 100)...)
	slide := func() {
		for range 10_000 {
			list.ReplaceHead(list.First()+1, nil)
			list.Push(0)
		}
	}
	if allocations := testing.AllocsPerRun(1, slide); allocations != 0 {
		t.Errorf("%v allocations", allocations)
	}
}
