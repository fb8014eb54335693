package jstext

import (
	"strconv"
	"strings"
)

// AppendQuoted appends WTF-8 text as JSON.stringify would write it.
func AppendQuoted(dst []byte, text string) []byte {
	dst = append(dst, '"')
	start := 0
	for i := 0; i < len(text); i++ {
		c := text[i]
		if c >= ' ' && c != '"' && c != '\\' && c != 0xED {
			continue
		}
		r, width := rune(c), 1
		if c == 0xED {
			half, isHalf := LeadingSurrogate(text[i:])
			if !isHalf {
				continue
			}
			r, width = half, 3
		}
		dst = append(append(dst, text[start:i]...), '\\')
		if short := strings.IndexByte("\"\\\b\f\n\r\t", c); short >= 0 {
			dst = append(dst, `"\bfnrt`[short])
		} else {
			dst = append(append(dst, 'u'), strconv.FormatInt(0x10000+int64(r), 16)[1:]...)
		}
		i += width - 1
		start = i + 1
	}
	return append(append(dst, text[start:]...), '"')
}
