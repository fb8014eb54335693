// Command licenses writes the licences of all that a release embeds into one file: those of Go, of
// the modules that are linked in on any system, and of the data that this module's packages carry.
package main

import (
	"errors"
	"fmt"
	"log"
	"maps"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

var (
	systems       = []string{"linux", "darwin", "windows"}
	architectures = []string{"amd64", "arm64"}
	licenseName   = regexp.MustCompile(`(?i)^([a-z]+-)?(licen[cs]e|copying|copyright|notice|patents)`)
)

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: licenses FILE")
	}
	text, err := collect()
	if err == nil {
		err = os.WriteFile(os.Args[1], []byte(text), 0o644)
	}
	if err != nil {
		log.Fatal(err)
	}
}

func collect() (string, error) {
	licenses := licenses{}
	root, err := runGo(nil, "env", "GOROOT")
	if err == nil {
		err = licenses.add(linked{module: "Go", moduleFolder: root, folder: root})
	}
	for _, system := range systems {
		for _, architecture := range architectures {
			err = errors.Join(err, licenses.addLinked(system, architecture))
		}
	}
	var text strings.Builder
	text.WriteString("prunectl includes the following work of others.\n")
	for _, title := range slices.Sorted(maps.Keys(licenses)) {
		fmt.Fprintf(&text, "\n%[1]s\n%[2]s\n%[1]s\n\n%[3]s\n", strings.Repeat("=", 80), title, licenses[title])
	}
	return text.String(), err
}

// licenses has the text of each licence file, by its module and its path there.
type licenses map[string]string

// linked is a package that is linked in.
type linked struct{ module, moduleFolder, folder string }

func (l licenses) addLinked(system, architecture string) error {
	const format = "{{with .Module}}{{.Path}}{{with .Version}}@{{.}}{{end}}\t{{.Dir}}\t{{$.Dir}}{{end}}"
	environment := []string{"CGO_ENABLED=0", "GOOS=" + system, "GOARCH=" + architecture}
	listed, err := runGo(environment, "list", "-deps", "-f", format, "prunectl")
	for line := range strings.Lines(listed) {
		fields := strings.Split(strings.TrimSpace(line), "\t")
		err = errors.Join(err, l.add(linked{module: fields[0], moduleFolder: fields[1], folder: fields[2]}))
	}
	return err
}

// add takes the licences in a package's folder and those above it, since part of a module may have one of its own.
func (l licenses) add(p linked) error {
	isLicensed := p.module == "prunectl"
	for folder := p.folder; len(folder) >= len(p.moduleFolder); folder = filepath.Dir(folder) {
		files, err := os.ReadDir(folder)
		if err != nil {
			return err
		}
		for _, file := range files {
			if file.IsDir() || !licenseName.MatchString(file.Name()) || filepath.Ext(file.Name()) == ".go" {
				continue
			}
			text, err := os.ReadFile(filepath.Join(folder, file.Name()))
			if err != nil {
				return err
			}
			title := path.Join(p.module, filepath.ToSlash(folder[len(p.moduleFolder):]), file.Name())
			l[title] = strings.TrimRight(string(text), "\r\n")
			isLicensed = true
		}
	}
	if !isLicensed {
		return fmt.Errorf("%s has no licence file; find its terms before making a release", p.module)
	}
	return nil
}

func runGo(environment []string, arguments ...string) (string, error) {
	command := exec.Command("go", arguments...)
	command.Env = append(os.Environ(), environment...)
	command.Stderr = os.Stderr
	out, err := command.Output()
	return strings.TrimSpace(string(out)), err
}
