package transcript

import (
	"bytes"
	"cmp"
	"hash/maphash"
	"math"
	"slices"
	"strconv"

	"prunectl/prune/internal/jstext"
	"prunectl/prune/internal/lenient"

	"github.com/go-faster/jx"
)

// stringified describes a value as JSON.stringify would write it again.
type stringified struct {
	jstext.Extent
	// hash is equal for equal values, whatever the order of their keys.
	hash uint64
	// notifies says that it is an object whose own notify is true.
	notifies bool
	// namesMarkdown says that it is a string that ends in .md, or an object that has one.
	namesMarkdown bool
}

type member struct {
	key   uint64
	value stringified
}

var (
	seed                     = maphash.MakeSeed()
	trueHash, quotedTrueHash = maphash.String(seed, `true`), maphash.String(seed, `"true"`)
)

func written(json []byte) stringified {
	return stringified{
		Extent:        jstext.Measure(view(json)),
		hash:          maphash.Bytes(seed, json),
		namesMarkdown: bytes.HasSuffix(json, []byte(`.md"`)),
	}
}

func (s *stringified) add(next stringified) {
	s.Extent = s.Plus(next.Extent)
	s.hash = (s.hash^next.hash)*0x9E3779B97F4A7C15 + 1
}

// stringify reads the next value.
func (p *parser) stringify() (s stringified) {
	count := 0
	switch p.Next() {
	case jx.String:
		return p.stringifyString()
	case jx.Number:
		return written(javaScriptNumber(p.Raw()))
	case jx.Array:
		for range p.Array() {
			s.add(p.stringify())
			count++
		}
	case jx.Object:
		s, count = p.stringifyMembers()
	default:
		return written(p.Raw())
	}
	s.Length += int32(len("[]") + max(0, count-1))
	return s
}

func (p *parser) stringifyString() stringified {
	text, ok := p.Quoted()
	switch {
	case !ok:
		return stringified{}
	case text.IsRespelled:
		return p.respell(p.decode(text.Escaped()))
	}
	return written(p.repair(text.Written))
}

func (p *parser) respell(text string) stringified {
	p.respelled = jstext.AppendQuoted(p.respelled[:0], text)
	return written(p.respelled)
}

func (p *parser) stringifyMembers() (s stringified, count int) {
	base := len(p.members)
	for key := range p.Object() {
		pair := p.respell(view(p.repair(key)))
		pair.Length += int32(len(":"))
		keyHash := pair.hash
		value := p.stringify()
		pair.add(value)
		s.namesMarkdown = s.namesMarkdown || value.namesMarkdown
		if string(key) == "notify" {
			s.notifies = value.hash == trueHash || value.hash == quotedTrueHash
		}
		p.members = append(p.members, member{keyHash, pair})
	}
	members := p.members[base:]
	slices.SortStableFunc(members, func(a, b member) int { return cmp.Compare(a.key, b.key) })
	for i, m := range members {
		if repeatedLater := i+1 < len(members) && members[i+1].key == m.key; !repeatedLater {
			s.add(m.value)
			count++
		}
	}
	p.members = p.members[:base]
	return s, count
}

// javaScriptNumber rewrites a number as JavaScript prints it.
func javaScriptNumber(written []byte) []byte {
	if _, ok := lenient.SmallInteger(written); ok {
		return written
	}
	n := lenient.ParseNumber(written)
	switch magnitude := math.Abs(n); {
	case n == 0:
		return []byte("0")
	case math.IsInf(n, 0):
		return []byte("null")
	case magnitude >= 1e-6 && magnitude < 1e21:
		return strconv.AppendFloat(nil, n, 'f', -1, 64)
	}
	return bytes.Replace(strconv.AppendFloat(nil, n, 'e', -1, 64), []byte("e-0"), []byte("e-"), 1)
}
