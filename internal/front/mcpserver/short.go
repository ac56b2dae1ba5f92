package mcpserver

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"
	"unicode"

	"annals/internal/agent"
	"annals/internal/app"
	"annals/internal/knowledge/passage"
	"annals/internal/memory/record"
	"annals/internal/store/event"
	"annals/internal/store/git"
	"annals/internal/store/item"
	"annals/internal/text"
)

// An answer to a coding agent goes into a model's context, where hashes and empty fields cost
// tokens and say nothing. So it is shortened. Any other client gets the whole JSON.

// shortList is how many entries a list has when an agent does not ask for a number.
const shortList = 5

// isAgent reports whether a client's name is that of a coding agent, such as "claude-code" or "gemini-cli-mcp-client".
func isAgent(client string) bool {
	words := strings.FieldsFunc(strings.ToLower(client), func(r rune) bool { return !unicode.IsLetter(r) })
	named := func(name agent.Name) bool { return slices.Contains(words, string(name)) }
	return slices.ContainsFunc(agent.Known(), named) || strings.HasPrefix(client, "Visual Studio Code")
}

// withShortList returns a call's arguments with a small limit, if the capability takes one and none was given.
func withShortList(c app.Capability, arguments json.RawMessage) json.RawMessage {
	takesLimit := slices.ContainsFunc(c.Params(), func(p app.Param) bool { return p.Name == "limit" })
	given := map[string]json.RawMessage{}
	malformed := len(arguments) > 0 && json.Unmarshal(arguments, &given) != nil
	if !takesLimit || malformed || given["limit"] != nil {
		return arguments
	}
	limited := map[string]any{"limit": shortList}
	for name, value := range given {
		limited[name] = value
	}
	arguments, _ = json.Marshal(limited) // it was JSON just now
	return arguments
}

// shorten returns an answer without the bookkeeping of what it lists. Its own fields all stay.
func shorten(answer []byte) []byte {
	var object map[string]any
	decoder := json.NewDecoder(bytes.NewReader(answer))
	decoder.UseNumber()
	if decoder.Decode(&object) != nil {
		return answer
	}
	entries, _ := object["items"].([]any)
	for _, entry := range entries {
		if fields, ok := entry.(map[string]any); ok {
			trimEntry(fields)
		}
	}
	for name, value := range object {
		object[name] = shortValue(value)
	}
	short, err := event.Marshal(object)
	if err != nil {
		return answer
	}
	return short
}

// trimEntry leaves out of a list's entry what goes without saying, and shortens what it quotes. `show` gives the rest.
func trimEntry(entry map[string]any) {
	const longestQuote = 200
	if entry["status"] == record.StatusActive {
		delete(entry, "status")
	}
	if at, ok := entry["created_at"].(string); ok {
		entry["created_at"], _, _ = strings.Cut(at, "T")
	}
	if entry["type"] == passage.Type { // its evidence names the file, and its date is that of the reading
		delete(entry, "created_at")
		delete(entry, "fields")
		delete(entry, "paths")
	}
	evidence, _ := entry["evidence"].([]any)
	for _, each := range evidence {
		cited, _ := each.(map[string]any)
		if quote, ok := cited["snippet"].(string); ok {
			cited["snippet"] = text.Line(quote, longestQuote)
		}
	}
}

func shortValue(value any) any {
	const shortCommit = 12
	switch v := value.(type) {
	case string:
		if git.IsID(v) {
			return v[:shortCommit]
		}
	case []any:
		for i := range v {
			v[i] = shortValue(v[i])
		}
	case map[string]any:
		for name, field := range v {
			v[name] = shortValue(field)
			if isBookkeeping(name, field) || isEmpty(v[name]) {
				delete(v, name)
			}
		}
	}
	return value
}

func isBookkeeping(name string, value any) bool {
	switch name {
	case "fingerprint", "signatures", "updated_at", "agent_session", "key", "hash", "chunk", "extractor", "entities", "confidence", "polarity":
		return true
	case "place":
		return value != string(item.Unmerged)
	}
	return false
}

func isEmpty(value any) bool {
	switch v := value.(type) {
	case nil:
		return true
	case string:
		return v == ""
	case []any:
		return len(v) == 0
	case map[string]any:
		return len(v) == 0
	}
	return false
}
