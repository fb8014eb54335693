// Command picture writes one of the README's pictures of simulate --demo to standard output:
//
//	go run ./cmd/tools/picture > docs/simulate.svg     the top of the terminal
//	go run ./cmd/tools/picture page > docs/page.png    the top of the page, which needs chromium
package main

import (
	"context"
	"fmt"
	"html"
	"log"
	"os"
	"regexp"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"

	"prunectl/cmd"
)

const (
	columns               = 100
	paragraphs            = 6 // They end with the second diff.
	cellWidth, cellHeight = 8.4, 18.0
	margin                = 16.0
)

// looks gives each escape that prunectl writes the attributes of a dark terminal.
var looks = map[string]string{
	"": `fill="#d4d7dc"`, "1": `fill="#ffffff" font-weight="bold"`, "2": `fill="#848b96"`,
	"31": `fill="#f47067"`, "32": `fill="#6bc46d"`, "33": `fill="#daaa3f"`, "36": `fill="#56d4dd"`,
}

var span = regexp.MustCompile("\x1b\\[(\\d+)m([^\x1b]*)\x1b\\[0m|[^\x1b]+")

func simulateDemo(flag string) string {
	var out strings.Builder
	environment := map[string]string{"COLUMNS": fmt.Sprint(columns)}
	streams := &cmd.Streams{Out: &out, Err: os.Stderr, Getenv: func(name string) string { return environment[name] }}
	if code := cmd.Run(context.Background(), []string{"simulate", "--demo", flag}, streams); code != 0 {
		log.Fatalf("exit %d", code)
	}
	return out.String()
}

func main() {
	// Views show local times, and the picture must be the same everywhere.
	time.Local = time.UTC
	if len(os.Args) == 1 {
		drawTerminal()
		return
	}
	picture, err := page()
	if err == nil {
		_, err = os.Stdout.Write(picture)
	}
	if err != nil {
		log.Fatal(err)
	}
}

func drawTerminal() {
	top := strings.Split(simulateDemo("--color=always"), "\n\n")[:paragraphs]
	lines := strings.Split("\x1b[36m$ prunectl simulate --demo\x1b[0m\n"+strings.Join(top, "\n\n"), "\n")
	fmt.Printf(`<svg xmlns="http://www.w3.org/2000/svg" width="%.0f" height="%.0f" xml:space="preserve" `+
		`font-size="14" font-family="Menlo, Consolas, 'DejaVu Sans Mono', monospace">`+"\n",
		columns*cellWidth+2*margin, float64(len(lines))*cellHeight+2*margin)
	fmt.Println(`<rect width="100%" height="100%" rx="8" fill="#1c2128"/>`)
	for row, line := range lines {
		column := 0
		for _, match := range span.FindAllStringSubmatch(line, -1) {
			look, text := match[1], match[2]
			if look == "" {
				text = match[0]
			}
			width := ansi.StringWidth(text)
			fmt.Printf(`<text x="%.1f" y="%.0f" textLength="%.1f" %s>%s</text>`+"\n",
				margin+float64(column)*cellWidth, margin+float64(row+1)*cellHeight-5, float64(width)*cellWidth,
				looks[look], strings.ReplaceAll(html.EscapeString(text), " ", "\u00a0"))
			column += width
		}
	}
	fmt.Println("</svg>")
}
