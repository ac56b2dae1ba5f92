package wire

import (
	_ "embed"
	"errors"
	"strings"
)

//go:embed plugin.js
var plugin string

// pluginHeader begins every version of the plugin.
const pluginHeader = "// Written by `annals init`"

// pluginFile is the format of OpenCode's plugin, a file that is wholly ours.
type pluginFile struct{}

func (pluginFile) add(content []byte) ([]byte, error) {
	if content != nil {
		return nil, errors.New("a plugin that Annals did not write has that name")
	}
	return []byte(plugin), nil
}

func (pluginFile) strip(content []byte) ([]byte, []string, error) {
	text := strings.ReplaceAll(string(content), "\r\n", "\n")
	if !strings.HasPrefix(text, pluginHeader) {
		return content, nil, nil
	}
	return nil, []string{text}, nil
}
