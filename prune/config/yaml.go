package config

import (
	"bytes"
	"errors"
	"io"
	"regexp"
	"slices"

	"gopkg.in/yaml.v3"
)

var yamlLimit = sizeLimit{256 << 10, "256 KiB for a YAML config"}

// maxYAMLKeys is far above the number of valid keys. The library takes quadratic time to look for a repeated one.
const maxYAMLKeys = 200

// readProject reads a file like .prunectl.yaml.
func readProject(path string, allowed fileKind) (*Layer, error) {
	root, err := readYAML(path, allowed)
	if err != nil {
		return nil, err
	}
	r := newOwnKeyReader(false)
	r.readSection(root, "")
	return r.result()
}

func readYAML(path string, allowed fileKind) (*tree, error) {
	text, err := readText(path, allowed, yamlLimit)
	if err != nil {
		return nil, err
	}
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	var document yaml.Node
	if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
		return nil, nil
	} else if err != nil {
		return nil, yamlError(path, err)
	}
	if countKeys(&document) > maxYAMLKeys {
		return nil, fileError(path, "it has more than the limit of %d keys for a YAML config; "+
			"check that this is the right file", maxYAMLKeys)
	}
	keepAsText(&document)
	var decoded any
	if err := document.Decode(&decoded); err != nil {
		return nil, yamlError(path, err)
	}
	if holdsMore(decoder) {
		return nil, fileError(path, "it holds more than one YAML document; remove the --- between them")
	}
	return newTree(decoded, path), nil
}

// holdsMore reports whether anything but empty documents is left.
func holdsMore(decoder *yaml.Decoder) bool {
	for {
		var next yaml.Node
		err := decoder.Decode(&next)
		if err != nil {
			return !errors.Is(err, io.EOF)
		}
		if len(next.Content) > 0 && next.Content[0].ShortTag() != "!!null" {
			return true
		}
	}
}

// yamlError keeps only the line of the library's message, which may quote the file.
func yamlError(path string, err error) error {
	where := regexp.MustCompile(` line \d+`).FindString(err.Error())
	if where != "" {
		where = " near" + where
	}
	return fileError(path, "it is not valid YAML%s; indent with plain spaces, not tabs or no-break ones, "+
		"leave out code fences, give each key once, and quote a value that starts with * or [", where)
}

func countKeys(node *yaml.Node) (keys int) {
	if node.Kind == yaml.MappingNode {
		keys = len(node.Content) / 2
	}
	for _, child := range node.Content {
		keys += countKeys(child)
	}
	return keys
}

var textKeys = []string{keyEngine, keyExclude}

// keepAsText stops engine: 2026.10 from becoming the number 2026.1, and likewise an id to exclude such as 0123e456.
func keepAsText(node *yaml.Node) {
	for i, child := range node.Content {
		if node.Kind == yaml.MappingNode && i%2 == 1 && slices.Contains(textKeys, node.Content[i-1].Value) {
			for _, value := range append([]*yaml.Node{child}, child.Content...) {
				if value.Kind == yaml.ScalarNode && value.ShortTag() != "!!null" {
					value.Tag = "!!str"
				}
			}
		}
		keepAsText(child)
	}
}
