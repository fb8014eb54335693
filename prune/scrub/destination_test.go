package scrub

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"testing"
	"testing/synctest"

	"prunectl/prune/internal/paths"
	"prunectl/prune/store"
)

func TestAnInterruptRemovesTheFolderWhileItsWriterIsBusy(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		outermost := filepath.Join(t.TempDir(), "new")
		out, err := NewDestination(filepath.Join(outermost, "safe"), &store.Listing{})
		if err != nil {
			t.Fatal(err)
		}
		ctx, interrupt := context.WithCancel(t.Context())
		err = out.fill(ctx, func(root string) error {
			err := os.WriteFile(filepath.Join(root, "half.jsonl"), nil, 0o666)
			interrupt()
			synctest.Wait()
			if paths.Exists(outermost) {
				t.Error("the folder is still there")
			}
			return err
		})
		if !errors.Is(err, context.Canceled) {
			t.Errorf("got %v", err)
		}
	})
}
