package transcript

import (
	"bytes"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"

	"prunectl/prune"
)

func readRows(rows []Row, thenFail error) (*Transcript, error) {
	return Read(FromRows(func(yield func(Row, error) bool) {
		for _, row := range rows {
			if !yield(row, nil) {
				return
			}
		}
		if thenFail != nil {
			yield(Row{}, thenFail)
		}
	}), Options{Workers: 3})
}

func packed(t *testing.T, line string) Row {
	t.Helper()
	encoder, err := zstd.NewWriter(nil)
	must(t, err)
	return Row{string(encoder.EncodeAll([]byte(line), nil)), true}
}

// streamed packs a line in a frame that does not say its size.
func streamed(t *testing.T, line string) Row {
	t.Helper()
	var frame bytes.Buffer
	encoder, err := zstd.NewWriter(&frame)
	must(t, err)
	_, err = encoder.Write([]byte(line))
	must(t, errors.Join(err, encoder.Flush(), encoder.Close()))
	return Row{frame.String(), true}
}

func TestRowsKeepTheirLinesAndText(t *testing.T) {
	rows, texts := []Row{{Stored: sessionHeader}}, []string{}
	for i := range 300 {
		size := []int{0, 1, 5000, 40}[i%4]
		if i%100 == 50 {
			size = 2 * roomyBytes
		}
		texts = append(texts, strings.Repeat(string(rune('a'+i%26)), size))
		switch line := "\n" + userLine(texts[i]); i % 3 {
		case 0:
			rows = append(rows, Row{Stored: line})
		case 1:
			rows = append(rows, packed(t, line))
		default:
			rows = append(rows, streamed(t, line))
		}
	}
	tr, err := readRows(rows, nil)
	must(t, err)
	if len(tr.Entries) != len(texts) || tr.Warnings != nil {
		t.Fatalf("got %d entries and %q", len(tr.Entries), tr.Warnings)
	}
	for i, e := range tr.Entries {
		if got := prune.Texts(tr.Text).Of(&e.Message.Blocks[0]); int(e.Line) != i+2 || got != texts[i] {
			t.Errorf("entry %d is on line %d with %d bytes, want %d", i, e.Line, len(got), len(texts[i]))
		}
	}
}

func TestRowsThatAreRefused(t *testing.T) {
	header := []Row{{Stored: sessionHeader}}
	failure := errors.New("the disk failed")
	if _, err := readRows(header, failure); !errors.Is(err, failure) {
		t.Errorf("rows that break off: %v", err)
	}
	declares2GiB := Row{"\x28\xb5\x2f\xfd\x80\x58\x00\x00\x00\x80\x01\x00\x00", true}
	if _, err := readRows(append(header, declares2GiB), nil); !errors.Is(err, errRowTooLong) {
		t.Errorf("a long row: %v", err)
	}
	mebibyte := packed(t, strings.Repeat("x", 1<<20))
	if _, err := readRows(append(header, slices.Repeat([]Row{mebibyte}, 1025)...), nil); !errors.Is(err, ErrTooLarge) {
		t.Errorf("many rows: %v", err)
	}
}
