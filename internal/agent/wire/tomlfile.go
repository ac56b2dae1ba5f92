package wire

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/pelletier/go-toml/v2"
)

const (
	beginMarker = "# annals: begin (`annals uninstall` removes this block)"
	endMarker   = "# annals: end"
	serverTable = "[mcp_servers." + serverName
)

// tomlFile is the format of Codex's configuration. It is edited as text, since no
// parser keeps the layout, and parsed to check that the edit did what was meant.
type tomlFile struct{}

func (tomlFile) add(content []byte) ([]byte, error) {
	if theirs, err := tomlServer(string(content)); err != nil || theirs != nil {
		return content, err
	}
	command := serverCommand()
	for i, word := range command {
		command[i] = strconv.Quote(word) // Go and TOML quote printable ASCII alike
	}
	lines := []string{beginMarker, serverTable + "]", "command = " + command[0], "args = [" + strings.Join(command[1:], ", ") + "]", endMarker, ""}
	if content != nil {
		lines = append([]string{string(content)}, lines...)
	}
	text := strings.Join(lines, lineEnd(content))
	if _, err := tomlServer(text); err != nil {
		return nil, fmt.Errorf("mcp_servers is written in a way that allows no %s] table", serverTable)
	}
	return []byte(text), nil
}

func (tomlFile) strip(content []byte) ([]byte, []string, error) {
	server, err := tomlServer(string(content))
	before, block, found := strings.Cut(string(content), beginMarker)
	if err != nil || !found {
		return content, nil, err
	}
	block, after, found := strings.Cut(block, endMarker)
	if !found {
		return nil, nil, fmt.Errorf("line %d: no %q closes the block", 1+strings.Count(before, "\n"), endMarker)
	}
	after = otherTables(block) + strings.TrimPrefix(strings.TrimPrefix(after, "\r"), "\n")
	before, existed := cutLineEnd(before)
	if before != "" && after != "" && !strings.HasSuffix(before, "\n") {
		before += lineEnd(content)
	}
	entries := []string{fmt.Sprint(server)}
	if !existed && before+after == "" {
		return nil, entries, nil
	}
	_, err = tomlServer(before + after)
	return []byte(before + after), entries, err
}

// otherTables returns the tables in our block that are not ours: programs add theirs above a file's last comment.
func otherTables(block string) string {
	var others strings.Builder
	ours := true
	for line := range strings.Lines(block) {
		if strings.HasPrefix(line, "[") {
			ours = strings.HasPrefix(line, serverTable+"]") || strings.HasPrefix(line, serverTable+".")
		}
		if !ours {
			others.WriteString(line)
		}
	}
	return others.String()
}

// tomlServer returns the server that has our name, or nil.
func tomlServer(text string) (any, error) {
	var config map[string]any
	err := toml.Unmarshal([]byte(text), &config)
	if located, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := located.Position()
		return nil, fmt.Errorf("line %d: %w", line, err)
	}
	servers, _ := config["mcp_servers"].(map[string]any)
	return servers[serverName], err
}
