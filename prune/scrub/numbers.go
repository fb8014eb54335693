package scrub

import (
	"math"
	"strconv"
	"strings"
)

// fillerNumber returns a number that JavaScript prints in so many characters, and that carries a serial number.
// It takes no more than the stored bytes where it can.
func fillerNumber(length, storedBytes, serial int) string {
	const longestWhole = 21
	switch {
	case length == 1:
		return strconv.Itoa(serial % 10)
	case length > longestWhole:
		return longFraction(length, serial)
	}
	whole := []byte(strings.Repeat("0", length))
	whole[0] = '1' + byte(serial%9)
	for i, rest := 1, serial/9; i < length && rest > 0; i, rest = i+1, rest/10 {
		whole[i] = '0' + byte(rest%10)
	}
	significant := strings.TrimRight(string(whole), "0")
	short := significant + "e" + strconv.Itoa(length-len(significant))
	if len(short) <= storedBytes && storedBytes < length {
		return short
	}
	return string(whole)
}

// longFraction returns a number of 22 to 25 characters: a sign, some zeros and all 17 digits that a float can need.
func longFraction(length, serial int) string {
	const stride = 1024 // Among so many neighbouring floats, there is always one that needs them all.
	bits := math.Float64bits(-1.1*math.Pow10(19-length)) + uint64(serial)*stride
	for ; ; bits++ {
		if text := strconv.FormatFloat(math.Float64frombits(bits), 'f', -1, 64); len(text) == length {
			return text
		}
	}
}
