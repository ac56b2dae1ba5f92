package mcpserver

import (
	"strings"
	"testing"

	"annals/internal/app/itemcmd"
)

func TestOnlyAnAgentsOwnClientIsOne(t *testing.T) {
	for name, want := range map[string]bool{
		"claude-code": true, "codex-mcp-client": true, "gemini-cli-mcp-client": true, "Visual Studio Code - Insiders": true,
		"release-bot": false, "precursor": false, "": false,
	} {
		if isAgent(name) != want {
			t.Errorf("%q: want %v", name, want)
		}
	}
}

func TestAShortAnswerKeepsWhatAModelCanUse(t *testing.T) {
	commit := strings.Repeat("ab", 20)
	whole := `{"items":[{"id":"1","title":"a < b","fingerprint":"f","place":"saved","paths":[],"fields":{"commit":"` + commit + `"},"stale":false},` +
		`{"id":"2","place":"unmerged"}],"next":null,"total":9007199254740993,"warnings":[]}`
	want := `{"items":[{"fields":{"commit":"abababababab"},"id":"1","stale":false,"title":"a < b"},` +
		`{"id":"2","place":"unmerged"}],"next":null,"total":9007199254740993,"warnings":[]}`
	if got := string(shorten([]byte(whole))); got != want {
		t.Errorf("got %s", got)
	}
}

func TestAnAgentsListIsShortUnlessItAsks(t *testing.T) {
	for given, want := range map[string]string{``: `{"limit":5}`, `{"query":"x"}`: `{"limit":5,"query":"x"}`, `{"limit":0}`: `{"limit":0}`, `[`: `[`} {
		if got := string(withShortList(itemcmd.Search(), []byte(given))); got != want {
			t.Errorf("%s gives %s", given, got)
		}
	}
	if got := withShortList(itemcmd.Show(), []byte(`{"id":"1"}`)); string(got) != `{"id":"1"}` {
		t.Errorf("show was given %s", got)
	}
}

func TestAListedPassageIsOnlyItsPlaceAndAShortQuote(t *testing.T) {
	whole := `{"items":[{"type":"passage","status":"active","created_at":"2026-01-02T03:04:05Z","paths":["a.md"],"fields":{"role":"guide"},` +
		`"evidence":[{"path":"a.md","snippet":"` + strings.Repeat("word ", 100) + `"}]},` +
		`{"type":"failure","status":"recurring","created_at":"2026-01-02T03:04:05Z","fields":{"fix":"f"}}]}`
	got := string(shorten([]byte(whole)))
	start, end := `{"items":[{"evidence":[{"path":"a.md","snippet":"word word`,
		`…"}],"type":"passage"},{"created_at":"2026-01-02","fields":{"fix":"f"},"status":"recurring","type":"failure"}]}`
	if !strings.HasPrefix(got, start) || !strings.HasSuffix(got, end) {
		t.Errorf("got %s", got)
	}
}
