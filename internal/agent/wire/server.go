package wire

import "strings"

const serverName = "annals"

// serverSection lists MCP servers by name. An entry under our name that the user wrote is left as it is.
type serverSection struct {
	name  string
	entry func(command []string) any
}

func commonServer() serverSection {
	return serverSection{"mcpServers", func(command []string) any {
		return struct {
			Command string   `json:"command"`
			Args    []string `json:"args"`
		}{command[0], command[1:]}
	}}
}

// piServer has Pi offer the tools to the model, and not only to its scripts.
func piServer() serverSection {
	return serverSection{"mcpServers", func(command []string) any {
		return struct {
			Command  string   `json:"command"`
			Args     []string `json:"args"`
			Exposure string   `json:"exposure"`
		}{command[0], command[1:], "direct"}
	}}
}

func openCodeServer() serverSection {
	return serverSection{"mcp", func(command []string) any {
		return struct {
			Type    string   `json:"type"`
			Command []string `json:"command"`
		}{"local", command}
	}}
}

func (s serverSection) key() string { return s.name }

func (s serverSection) add(servers node) error {
	if servers.index(serverName) < 0 {
		servers.append(serverName, s.entry(serverCommand()))
	}
	return nil
}

func (s serverSection) strip(servers node) (entries []string, result outcome) {
	plain := servers.render(s.entry(plainServer()), 0)
	result = servers.sweep(func(name string, server node) outcome {
		if name != serverName {
			return kept
		}
		entry := server.canonical()
		if !strings.Contains(entry, execServer+";") && entry != (node{Value: &plain}).canonical() {
			return kept
		}
		entries = append(entries, entry)
		return dropped
	})
	return entries, result
}
