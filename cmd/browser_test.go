//go:build browser

package cmd_test

import (
	"context"
	"flag"
	"fmt"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"

	"prunectl/prune/sessiontest/check"
)

var screenshots = flag.String("screenshots", "", "a folder in which to save a picture of each page")

// browser is a tab of Chromium that notes what its pages ask for and complain of.
type browser struct {
	ctx      context.Context
	mutex    sync.Mutex
	requests []string
	errors   []string
}

func openBrowser(t *testing.T) *browser {
	// Containers run as root, where Chromium has no sandbox. No host name resolves, so nothing leaves the machine.
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.NoSandbox, chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND"))
	// A script that did run could hold the tab with a dialog.
	ctx, giveUp := context.WithTimeout(context.Background(), 5*time.Minute)
	t.Cleanup(giveUp)
	ctx, stop := chromedp.NewExecAllocator(ctx, options...)
	t.Cleanup(stop)
	ctx, closeTab := chromedp.NewContext(ctx)
	t.Cleanup(closeTab)
	b := &browser{ctx: ctx}
	check.Must(t, chromedp.Listen(ctx, func(event any) {
		b.mutex.Lock()
		defer b.mutex.Unlock()
		switch event := event.(type) {
		case *network.EventRequestWillBeSent:
			b.requests = append(b.requests, event.Request.URL)
		case *log.EventEntryAdded:
			b.errors = append(b.errors, event.Entry.Text)
		case *runtime.EventExceptionThrown:
			b.errors = append(b.errors, event.ExceptionDetails.Text)
		}
	}))
	return b
}

// layoutFaults is run in a page, and lists what a reader would trip on.
const layoutFaults = `[
	document.documentElement.scrollWidth > innerWidth && "it is wider than the screen",
	document.querySelector("script, img, iframe") && "text became an element",
	!document.querySelector("h1") && "it has no title",
	getComputedStyle(document.body).maxWidth == "none" && "it has no style",
	...[...document.querySelectorAll("a")].map(a => a.getAttribute("href"))
		.map(link => !document.getElementById(link.slice(1)) && link + " leads nowhere"),
].filter(Boolean)`

// faults loads a page, and returns each request beyond its own, each error and each fault of its layout.
func (b *browser) faults(t *testing.T, page string, width int64, scheme string) []string {
	t.Helper()
	address := "file://" + filepath.ToSlash(write(t, filepath.Join(t.TempDir(), "page.html"), []byte(page)))
	media := []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}}
	_, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: media})
	check.Must(t, err)
	check.Must(t, chromedp.Do(b.ctx, chromedp.EmulateViewport(width, 800), chromedp.Navigate(address)))
	faults, err := chromedp.Run(b.ctx, chromedp.Evaluate[[]string](layoutFaults))
	check.Must(t, err)

	b.mutex.Lock()
	defer b.mutex.Unlock()
	for _, request := range b.requests {
		if request != address && request != "data:," {
			faults = append(faults, "it asks for "+request)
		}
	}
	faults = append(faults, b.errors...)
	b.requests, b.errors = nil, nil
	return faults
}

func TestPagesInABrowser(t *testing.T) {
	b := openBrowser(t)
	const faulty = `<img src="missing.png"><svg><rect width="wide"/></svg>`
	mustContain(t, fmt.Sprint(b.faults(t, faulty, 400, "light")), "it asks for", "<rect> attribute width", "an element")

	for name, source := range map[string]string{"demo": "--demo", "markup": save(t, sessionOfMarkup())} {
		for _, command := range everyReport {
			page := run(t, append(strings.Fields(command), source, "--format=html")...)
			if !strings.HasPrefix(page, "<!doctype html>") {
				t.Errorf("%s gives no page", command)
				continue
			}
			for _, width := range []int64{400, 1400} {
				for _, scheme := range []string{"light", "dark"} {
					view := fmt.Sprintf("%s-%s-%d-%s", strings.Fields(command)[0], name, width, scheme)
					for _, fault := range b.faults(t, page, width, scheme) {
						t.Errorf("%s: %s", view, fault)
					}
					if *screenshots != "" {
						picture, err := chromedp.Run(b.ctx, chromedp.FullScreenshot(100))
						check.Must(t, err)
						write(t, filepath.Join(*screenshots, view+".png"), picture)
					}
				}
			}
		}
	}
}
