package hub

import (
	"cmp"
	"net/netip"
	"net/url"
	"os"
	"strconv"
	"strings"

	"annals/internal/problem"
	"annals/internal/store/settings"
)

// Settings say which hub to use. They are the [hub] section of the user's settings file.
type Settings struct {
	URL   string `toml:"url"`
	Token string `toml:"token"`
	// Background has hooks sync when a session starts and when it stops.
	Background bool `toml:"background"`
}

// ReadSettings returns what the user's own settings file and ANNALS_HUB variables say.
// It reads nothing from a repository and does not use the network.
func ReadSettings() (Settings, error) {
	var file struct {
		Hub Settings `toml:"hub"`
	}
	if err := settings.Read("hub", &file); err != nil {
		return Settings{}, badSettings("%w", err)
	}
	s := file.Hub
	if u := os.Getenv("ANNALS_HUB_URL"); u != "" && u != s.URL {
		s.URL, s.Token = u, "" // the file's token is for the file's hub
	}
	s.Token = strings.TrimSpace(cmp.Or(os.Getenv("ANNALS_HUB_TOKEN"), s.Token))
	if value := os.Getenv("ANNALS_HUB_BACKGROUND"); value != "" {
		var err error
		if s.Background, err = strconv.ParseBool(value); err != nil {
			return Settings{}, badSettings("ANNALS_HUB_BACKGROUND must be true or false")
		}
	}
	return s, nil
}

// address checks the settings, and returns the URL that routes are added to.
func (s Settings) address() (string, error) {
	u, err := url.Parse(s.URL)
	switch {
	case s.URL == "":
		return "", problem.Unavailable("no_hub", "no hub is set").
			WithHint("set ANNALS_HUB_URL and ANNALS_HUB_TOKEN, or url and token under [hub] in %s", settingsFile())
	case err != nil || !isPlainWebAddress(u):
		return "", badSettings("url must start with https:// and hold no user, password or query")
	case u.Scheme == "http" && !IsLoopback(u.Hostname()):
		return "", badSettings("a token goes over plain http only to loopback, so url must start with https://")
	case s.Token == "":
		return "", badSettings("there is no token for %s", u.Host)
	case strings.ContainsFunc(s.Token, func(r rune) bool { return r <= ' ' || r > '~' }):
		return "", badSettings("the token holds a character that no token has")
	}
	return strings.TrimRight(u.String(), "/"), nil
}

// IsLoopback reports whether a host, without its port, is this machine.
func IsLoopback(host string) bool {
	addr, err := netip.ParseAddr(host)
	return host == "localhost" || err == nil && addr.IsLoopback()
}

func settingsFile() string { return cmp.Or(settings.Path(), "settings.toml") }

func badSettings(format string, args ...any) error {
	return problem.Invalid("hub_settings", "hub settings: "+format, args...).
		WithHint("correct [hub] in %s, or the ANNALS_HUB variables", settingsFile())
}

func isPlainWebAddress(u *url.URL) bool {
	isWeb := u.Scheme == "http" || u.Scheme == "https"
	return isWeb && u.Host != "" && u.User == nil && u.RawQuery+u.Fragment == ""
}
