package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestAPackageBringsTheLicencesFromItsFolderUp(t *testing.T) {
	module := t.TempDir()
	for _, name := range []string{"LICENSE", "used/NOTICE.txt", "used/license.go", "unused/LICENSE"} {
		file := filepath.Join(module, name)
		if err := os.MkdirAll(filepath.Dir(file), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(file, []byte("terms of "+name), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	got := licenses{}
	err := got.add(linked{module: "m@v1", moduleFolder: module, folder: filepath.Join(module, "used")})
	if err != nil || len(got) != 2 ||
		got["m@v1/LICENSE"] != "terms of LICENSE" || got["m@v1/used/NOTICE.txt"] != "terms of used/NOTICE.txt" {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestAModuleWithoutALicenceStopsTheRelease(t *testing.T) {
	module := t.TempDir()
	err := licenses{}.add(linked{module: "m@v1", moduleFolder: module, folder: module})
	if err == nil || !strings.Contains(err.Error(), "m@v1 has no licence") {
		t.Errorf("got %v", err)
	}
}
