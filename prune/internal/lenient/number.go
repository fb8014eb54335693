package lenient

import "strconv"

// ParseNumber reads a number as it is written, and returns 0 for anything else.
func ParseNumber(written []byte) float64 {
	if whole, ok := SmallInteger(written); ok {
		return float64(whole)
	}
	n, _ := strconv.ParseFloat(string(written), 64) // Out of range is infinite.
	return n
}

// SmallInteger reads plain digits, if they are few enough for a float64 to hold them exactly.
func SmallInteger(written []byte) (n int64, ok bool) {
	const exactDigits = 15
	if len(written) > exactDigits {
		return 0, false
	}
	for _, digit := range written {
		if digit < '0' || digit > '9' {
			return 0, false
		}
		n = n*10 + int64(digit-'0')
	}
	return n, true
}
