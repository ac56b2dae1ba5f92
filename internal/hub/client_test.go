package hub

import (
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"

	"annals/internal/store/event"
	"annals/internal/store/settings"
	"annals/internal/testenv"
)

func TestSettings(t *testing.T) {
	const file = "[model]\nname = 'm'\n[hub]\nurl = 'https://hub.example.com/'\ntoken = 'hidden'\n"
	for name, c := range map[string]struct{ file, url, token, want string }{
		"the file":                    {file: file, want: "https://hub.example.com hidden"},
		"a token for the file's hub":  {file: file, token: "t", want: "https://hub.example.com t"},
		"another hub gets no token":   {file: file, url: "https://other.example.com", want: "no token for other.example.com"},
		"plain http to loopback":      {url: "http://[::1]:7708", token: "t", want: "http://[::1]:7708 t"},
		"plain http to anywhere else": {url: "http://127.0.0.1.example.com", token: "t", want: "only to loopback"},
		"a password in the url":       {url: "https://me:hidden@hub.example.com", token: "t", want: "hold no user"},
		"nothing":                     {want: "no hub is set"},
		"a misspelt key":              {file: "[hub]\ntokn = 'hidden'\n", want: `no setting "tokn"`},
		"a fault on the token's line": {file: "[hub]\ntoken = hidden\n", want: "line 2 is not valid"},
	} {
		t.Run(name, func(t *testing.T) {
			for _, variable := range []string{"HOME", "XDG_CONFIG_HOME", "AppData"} {
				t.Setenv(variable, t.TempDir())
			}
			t.Setenv("ANNALS_HUB_URL", c.url)
			t.Setenv("ANNALS_HUB_TOKEN", c.token)
			testenv.Write(t, filepath.Dir(settings.Path()), "settings.toml", c.file)
			client, err := FromSettings("r")
			if err == nil && client.address+" "+client.token != c.want || err != nil && (!strings.Contains(err.Error(), c.want) || strings.Contains(err.Error(), "hidden")) {
				t.Errorf("got %+v and %v, want %q", client, err, c.want)
			}
		})
	}
}

func TestWhatIsNoHubIsNotTakenForOne(t *testing.T) {
	elsewhere := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("a redirect was followed") }))
	defer elsewhere.Close()
	for name, handler := range map[string]http.Handler{
		"a redirect":     http.RedirectHandler(elsewhere.URL, http.StatusTemporaryRedirect),
		"another server": http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte(`{"ok":true}`)) }),
	} {
		server := httptest.NewServer(handler)
		defer server.Close()
		client, err := New(Settings{URL: server.URL, Token: "t"}, "r")
		if err != nil {
			t.Fatal(err)
		}
		_, _, fetching := client.Fetch(t.Context(), Cursor{}, Cursor{})
		_, pushing := client.Push(t.Context(), Cursor{}, []event.Event{{Line: []byte("{}")}})
		if !Is(fetching, "not_a_hub") || !Is(pushing, "not_a_hub") {
			t.Errorf("%s gives %v and %v", name, fetching, pushing)
		}
	}
}

func TestAThirdSyncYieldsToTheOneThatWaits(t *testing.T) {
	dir, ran := t.TempDir(), make(chan bool, 2)
	ended := make(chan error, 2)
	err := Exclusively(t.Context(), dir, true, func() error {
		for range 2 {
			go func() { ended <- Exclusively(t.Context(), dir, true, func() error { ran <- true; return nil }) }()
		}
		if err := <-ended; len(ran) > 0 {
			t.Errorf("two ran at once: %v", err)
		}
		return nil
	})
	if last := <-ended; err != nil || last != nil || len(ran) != 1 {
		t.Errorf("%d ran afterwards, want 1: %v, %v", len(ran), err, last)
	}
}
