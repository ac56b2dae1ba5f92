package llm

import (
	"cmp"
	"math"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"

	"annals/internal/problem"
	"annals/internal/store/settings"
)

// The protocols that a Client speaks.
const (
	OpenAI    = "openai"
	Anthropic = "anthropic"
)

const (
	defaultConcurrency = 4
	defaultTimeout     = 120
	defaultTokenCap    = 2_000_000
	defaultThinking    = 8192
)

// Settings say which model to call and how much it may cost. They are the
// [model] section of the user's settings file.
type Settings struct {
	Provider string `toml:"provider"` // OpenAI or Anthropic
	URL      string `toml:"url"`
	Name     string `toml:"name"`
	Stronger string `toml:"stronger"` // a model at the same URL for hard cases
	Key      string `toml:"key"`
	KeyEnv   string `toml:"key_env"` // the variable that holds the key

	Concurrency    int `toml:"concurrency"`
	TimeoutSeconds int `toml:"timeout_seconds"` // for one HTTP request
	// ThinkingTokens is added to the limit of every answer, since a model's thinking counts against that.
	ThinkingTokens int `toml:"thinking_tokens"`

	// Caps hold for the life of a Client. Zero is no cap.
	TokenCap int     `toml:"token_cap"`
	CostCap  float64 `toml:"cost_cap"`

	// Prices are for a million tokens, in the currency of CostCap.
	InputPrice          float64 `toml:"input_price"`
	OutputPrice         float64 `toml:"output_price"`
	StrongerInputPrice  float64 `toml:"stronger_input_price"`
	StrongerOutputPrice float64 `toml:"stronger_output_price"`
}

// FromSettings returns a client for the model that the user's own settings
// file and ANNALS_MODEL variables name, or nil and no error if they name none.
// It reads nothing from a repository and does not use the network.
func FromSettings(redact func(string) string) (*Client, error) {
	s, err := readSettings()
	if err != nil {
		return nil, err
	}
	if err := s.applyEnvironment(); err != nil {
		return nil, err
	}
	if s.URL == "" && s.Name == "" {
		return nil, nil
	}
	return New(s, redact)
}

func readSettings() (Settings, error) {
	file := struct {
		Model Settings `toml:"model"`
	}{Settings{TokenCap: defaultTokenCap, ThinkingTokens: defaultThinking}}
	if err := settings.Read("model", &file); err != nil {
		return Settings{}, badSettings("%w", err)
	}
	return file.Model, nil
}

func (s *Settings) applyEnvironment() error {
	if u := os.Getenv("ANNALS_MODEL_URL"); u != "" && u != s.URL {
		s.URL, s.Key, s.KeyEnv = u, "", "" // the file's key is for the file's endpoint
	}
	if p := os.Getenv("ANNALS_MODEL_PROVIDER"); p != "" && p != s.Provider {
		if s.URL == "" && s.Provider != "" {
			s.Key, s.KeyEnv = "", "" // likewise, where the provider implies the endpoint
		}
		s.Provider = p
	}
	if key := os.Getenv("ANNALS_MODEL_KEY"); key != "" {
		s.Key = key
	}
	s.Name = cmp.Or(os.Getenv("ANNALS_MODEL"), s.Name)
	s.Stronger = cmp.Or(os.Getenv("ANNALS_MODEL_STRONGER"), s.Stronger)
	decimal := func(v string) (float64, error) { return strconv.ParseFloat(v, 64) }
	return cmp.Or(
		number("ANNALS_MODEL_CONCURRENCY", &s.Concurrency, strconv.Atoi),
		number("ANNALS_MODEL_TIMEOUT_SECONDS", &s.TimeoutSeconds, strconv.Atoi),
		number("ANNALS_MODEL_THINKING_TOKENS", &s.ThinkingTokens, strconv.Atoi),
		number("ANNALS_MODEL_TOKEN_CAP", &s.TokenCap, strconv.Atoi),
		number("ANNALS_MODEL_COST_CAP", &s.CostCap, decimal),
		number("ANNALS_MODEL_INPUT_PRICE", &s.InputPrice, decimal),
		number("ANNALS_MODEL_OUTPUT_PRICE", &s.OutputPrice, decimal),
		number("ANNALS_MODEL_STRONGER_INPUT_PRICE", &s.StrongerInputPrice, decimal),
		number("ANNALS_MODEL_STRONGER_OUTPUT_PRICE", &s.StrongerOutputPrice, decimal),
	)
}

func number[T any](variable string, into *T, parse func(string) (T, error)) error {
	text := os.Getenv(variable)
	if text == "" {
		return nil
	}
	value, err := parse(text)
	if err != nil {
		return badSettings("%s is not a valid number", variable)
	}
	*into = value
	return nil
}

// resolve checks s, fills in its defaults and returns the address to post to.
func (s *Settings) resolve() (*url.URL, error) {
	if s.Key == "" && s.KeyEnv != "" {
		s.Key = os.Getenv(s.KeyEnv)
		if s.Key == "" {
			return nil, badSettings("the variable that key_env names is not set")
		}
	}
	s.Key = strings.TrimSpace(s.Key)
	s.Concurrency = cmp.Or(s.Concurrency, defaultConcurrency)
	s.TimeoutSeconds = cmp.Or(s.TimeoutSeconds, defaultTimeout)
	least := min(s.CostCap, s.InputPrice, s.OutputPrice, s.StrongerInputPrice, s.StrongerOutputPrice)
	switch {
	case s.Name == "":
		return nil, badSettings("the model has no name")
	case strings.ContainsFunc(s.Key, func(r rune) bool { return r < ' ' || r > '~' }):
		return nil, badSettings("the key holds a character that HTTP cannot carry")
	case least < 0 || math.IsNaN(least) || min(s.Concurrency, s.TimeoutSeconds, s.TokenCap, s.ThinkingTokens) < 0:
		return nil, badSettings("caps, prices, concurrency, thinking_tokens and timeout_seconds must be zero or more")
	case s.CostCap > 0 && s.InputPrice+s.OutputPrice == 0:
		return nil, badSettings("cost_cap needs input_price and output_price")
	case s.CostCap > 0 && s.Stronger != "" && s.StrongerInputPrice+s.StrongerOutputPrice == 0:
		return nil, badSettings("cost_cap needs stronger_input_price and stronger_output_price")
	}
	return s.endpoint()
}

func (s *Settings) endpoint() (*url.URL, error) {
	if s.URL == "" && s.Provider == "" {
		return nil, badSettings("the model has neither a url nor a provider")
	}
	base, path := "https://api.openai.com", "/chat/completions"
	if s.Provider == "" && strings.HasPrefix(s.URL+"/", "https://api.anthropic.com/") {
		s.Provider = Anthropic
	}
	s.Provider = cmp.Or(s.Provider, OpenAI)
	switch s.Provider {
	case OpenAI:
	case Anthropic:
		base, path = "https://api.anthropic.com", "/messages"
	default:
		return nil, badSettings("provider must be %q (also for llama.cpp, Ollama and vLLM) or %q", OpenAI, Anthropic)
	}
	u, err := url.Parse(cmp.Or(s.URL, base))
	if err != nil || u.Host == "" || u.User != nil || !slices.Contains([]string{"http", "https"}, u.Scheme) {
		return nil, badSettings("url must start with http:// or https:// and hold no user or password")
	}
	u.Path = strings.TrimSuffix(strings.TrimRight(u.Path, "/"), path)
	lacksVersion := s.Provider == Anthropic && !strings.HasSuffix(u.Path, "/v1")
	if u.Path == "" || lacksVersion {
		u.Path += "/v1"
	}
	u.Path += path
	return u, nil
}

func badSettings(format string, args ...any) error {
	return problem.Invalid("model_settings", "model settings: "+format, args...).
		WithHint("correct [model] in %s, or the ANNALS_MODEL variables", cmp.Or(settings.Path(), "settings.toml"))
}
