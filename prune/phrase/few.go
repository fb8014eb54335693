package phrase

// First returns at most the first n items, and how many that leaves out.
func First[T any](all []T, n int) (first []T, more int) {
	n = min(n, len(all))
	return all[:n:n], len(all) - n
}

// Few writes a list of at most n items, and counts the rest: "a, b and 3 more".
func Few(items []string, n int) string {
	first, more := First(items, n)
	if more > 0 {
		first = append(first, Int(more)+" more")
	}
	return List(first)
}
