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

// pluginFile is the format of an agent's plugin, a file that is wholly ours.
type pluginFile struct{ agent agent.Name }

func (f pluginFile) add(content []byte) ([]byte, error) {
	if content != nil {
		return nil, errors.New("a plugin that Annals did not write has that name")
	}
	return pluginOf(f.agent), nil
}

func (pluginFile) strip(content []byte) ([]byte, []string, error) {
	text := strings.ReplaceAll(string(content), "\r\n", "\n")
	if !strings.HasPrefix(text, pluginHeader) {
		return content, nil, nil
	}
	return nil, []string{text}, nil
}
