package report

import "math"

// IsFarFromBill reports whether a replay is too far from what was billed for a saving against it to be promised.
func IsFarFromBill(replayed, billed float64) bool {
	const tolerance = 0.05
	return math.Abs(replayed-billed) > tolerance*billed
}
