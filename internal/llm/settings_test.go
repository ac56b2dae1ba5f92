package llm

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"annals/internal/store/settings"
)

// configure gives the test a home of its own, with these settings and NAME=value variables.
func configure(t *testing.T, file, variables string) (*Client, error) {
	t.Helper()
	for _, v := range os.Environ() {
		if name, _, _ := strings.Cut(v, "="); strings.HasPrefix(name, "ANNALS_MODEL") {
			t.Setenv(name, "")
		}
	}
	home := t.TempDir()
	for _, name := range []string{"HOME", "XDG_CONFIG_HOME", "AppData"} {
		t.Setenv(name, home)
	}
	if file != "" {
		if err := os.MkdirAll(filepath.Dir(settings.Path()), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(settings.Path(), []byte(file), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	for v := range strings.FieldsSeq(variables) {
		name, value, _ := strings.Cut(v, "=")
		t.Setenv(name, value)
	}
	return FromSettings(strings.TrimSpace)
}

func TestSettings(t *testing.T) {
	const hosted = "[hub]\ntoken = 1\n[model]\nprovider = 'anthropic'\nname = 'm'\nkey = 'filed'\n[other]\nx = 2\n"
	for _, tc := range []struct{ file, variables, endpoint, key string }{
		{hosted, "", "https://api.anthropic.com/v1/messages", "filed"},
		{"\ufeff" + hosted, "ANNALS_MODEL_KEY=given", "https://api.anthropic.com/v1/messages", "given"},
		{hosted, "ANNALS_MODEL_URL=http://localhost:1/proxy/", "http://localhost:1/proxy/v1/messages", ""},
		{hosted, "ANNALS_MODEL_PROVIDER=openai", "https://api.openai.com/v1/chat/completions", ""},
		{"[model]\nprovider='openai'\nname='m'\nkey_env='MINE'\ncost_cap=5\ninput_price=1", "MINE=named", "https://api.openai.com/v1/chat/completions", "named"},
		{"", "ANNALS_MODEL=m ANNALS_MODEL_URL=http://localhost:1 OPENAI_API_KEY=ambient", "http://localhost:1/v1/chat/completions", ""},
		{"", "ANNALS_MODEL=m ANNALS_MODEL_URL=http://localhost:1/v2/chat/completions?v=1", "http://localhost:1/v2/chat/completions?v=1", ""},
		{"", "ANNALS_MODEL=m ANNALS_MODEL_URL=https://api.anthropic.com", "https://api.anthropic.com/v1/messages", ""},
	} {
		t.Run(tc.endpoint, func(t *testing.T) {
			c, err := configure(t, tc.file, tc.variables)
			if err != nil {
				t.Fatal(err)
			}
			if c.endpoint.String() != tc.endpoint || c.settings.Key != tc.key || c.settings.TokenCap != defaultTokenCap {
				t.Errorf("got %s, %+v", c.endpoint, c.settings)
			}
		})
	}
}

func TestNoModelUnlessTheUserNamesOne(t *testing.T) {
	for _, file := range []string{"", "[hub]\nurl = 'x'\n"} {
		if c, err := configure(t, file, "OPENAI_API_KEY=a ANTHROPIC_API_KEY=b"); c != nil || err != nil {
			t.Errorf("%q: got %v, %v", file, c, err)
		}
	}
	if c, err := configure(t, "[model]\nprovider='openai'\nname='m'", ""); c == nil {
		t.Fatal(err)
	}
	t.Chdir(os.Getenv("HOME"))
	for _, name := range []string{"HOME", "XDG_CONFIG_HOME", "AppData"} {
		t.Setenv(name, ".")
	}
	if c, err := FromSettings(strings.TrimSpace); c != nil || err != nil {
		t.Errorf("settings in the current folder: got %v, %v", c, err)
	}
}

func TestBadSettingsAreNamedWithoutTheKey(t *testing.T) {
	const base = "[model]\nname = 'm'\nprovider = 'openai'\n"
	for _, tc := range []struct{ file, variables, want string }{
		{base + "key = hunter2", "", "line 4"},
		{base + "token_caps = 5", "", `no setting "token_caps"`},
		{base + "key_env = 'hunter2'", "", "is not set"},
		{base + "cost_cap = 5.0", "", "needs input_price"},
		{base + "cost_cap = nan", "", "zero or more"},
		{base + "url = 'https://me:hunter2@localhost'", "", "no user or password"},
		{base + "url = 'localhost:8080'", "", "must start with"},
		{base, "ANNALS_MODEL_PROVIDER=other", "provider must be"},
		{base, "ANNALS_MODEL_TOKEN_CAP=lots", "not a valid number"},
		{"", "ANNALS_MODEL=m", "neither a url nor a provider"},
		{"", "ANNALS_MODEL_URL=http://localhost:1", "no name"},
	} {
		_, err := configure(t, tc.file, tc.variables)
		if err == nil || !strings.Contains(err.Error(), tc.want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("got %v, want %q", err, tc.want)
		}
	}
}
