package wire

import (
	"embed"
	"errors"
	"strings"

	"annals/internal/agent"
)

//go:embed plugins
var plugins embed.FS

// pluginOf returns an agent's plugin: the part that runs a hook, and then its own.
func pluginOf(name agent.Name) []byte {
	common, _ := plugins.ReadFile("plugins/hook.js") // both are embedded
	own, _ := plugins.ReadFile("plugins/" + string(name) + ".js")
	return append(common, own...)
}

// pluginHeader begins every version of the plugin.
const pluginHeader = "// Written by `annals init`"

// ownFile is the format of a file that is wholly ours, and is known by a mark that every version of it has.
type ownFile struct{ content, mark string }

func pluginFile(name agent.Name) ownFile { return ownFile{string(pluginOf(name)), pluginHeader} }

func (f ownFile) add(content []byte) ([]byte, error) {
	if content != nil {
		return nil, errors.New("a file that Annals did not write has that name")
	}
	return []byte(f.content), nil
}

func (f ownFile) strip(content []byte) ([]byte, []string, error) {
	text := strings.ReplaceAll(string(content), "\r\n", "\n")
	if !strings.Contains("\n"+text, "\n"+f.mark) {
		return content, nil, nil
	}
	return nil, []string{text}, nil
}
