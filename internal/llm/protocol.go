package llm

import (
	"bytes"
	"encoding/json"
	"errors"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// protocol is one vendor's wire format.
type protocol interface {
	authorize(h http.Header, key string)
	body(c *call, d dialect) object
	parse(body []byte) (answer, error)

	// adapt returns a plainer dialect that avoids what a server complained of
	// (in lower case), or d if there is none.
	adapt(d dialect, complaint string) dialect
}

type object = map[string]any

// dialect is the ways in which a server departs from the usual request.
type dialect struct {
	noSchema, noJSONMode, noTemperature, completionTokens bool
	// noThinkingRoom is for a model whose context or answers are too short for it.
	noThinkingRoom bool
}

type answer struct {
	text             string
	input, output    int // zero if the server gave no count
	cutOff, declined bool
}

func aboutFormat(complaint string) bool {
	return mentions(complaint, "schema", "response_format", "output_config", "output format", "structured output", "grammar", "json_object", "json mode")
}

func aboutLength(complaint string) bool {
	return mentions(complaint, "max_tokens", "max_completion_tokens", "context length", "context window", "context size")
}

func mentions(complaint string, phrases ...string) bool {
	return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(complaint, phrase) })
}

// content is an answer's text, which servers give as a string or as a list of parts. Parts that are thinking are left out.
type content string

func (c *content) UnmarshalJSON(data []byte) error {
	if !bytes.HasPrefix(data, []byte("[")) {
		return json.Unmarshal(data, (*string)(c))
	}
	var parts []struct{ Type, Text string }
	err := json.Unmarshal(data, &parts)
	for _, part := range parts {
		if part.Type == "text" {
			*c += content(part.Text)
		}
	}
	return err
}

type openAI struct{}

func (openAI) authorize(h http.Header, key string) {
	if key != "" {
		h.Set("Authorization", "Bearer "+key)
	}
}

func (openAI) body(c *call, d dialect) object {
	var messages []object
	if c.system != "" {
		messages = append(messages, object{"role": "system", "content": c.system})
	}
	body := object{"model": c.model.name, "messages": append(messages, object{"role": "user", "content": c.user})}
	if d.completionTokens {
		body["max_completion_tokens"] = c.limit
	} else {
		body["max_tokens"] = c.limit
	}
	if !d.noTemperature {
		body["temperature"] = 0
	}
	switch {
	case c.schema == nil:
	case !d.noSchema:
		body["response_format"] = object{"type": "json_schema", "json_schema": object{"name": "answer", "strict": true, "schema": c.schema}}
	case !d.noJSONMode:
		body["response_format"] = object{"type": "json_object"}
	}
	return body
}

func (openAI) adapt(d dialect, complaint string) dialect {
	switch {
	case !d.completionTokens && strings.Contains(complaint, "max_completion_tokens"):
		d.completionTokens = true
	case !d.noTemperature && strings.Contains(complaint, "temperature"):
		d.noTemperature = true
	case aboutFormat(complaint):
		d.noJSONMode = d.noSchema // the schema goes first, and JSON mode at the next complaint
		d.noSchema = true
	}
	return d
}

func (openAI) parse(body []byte) (answer, error) {
	var reply struct {
		Choices []struct {
			Message struct {
				Content content
				Refusal string
			}
			Finish string `json:"finish_reason"`
		}
		Usage struct {
			Input  int `json:"prompt_tokens"`
			Output int `json:"completion_tokens"`
			// Some servers count thinking only here.
			Total int `json:"total_tokens"`
		}
	}
	if err := json.Unmarshal(body, &reply); err != nil {
		return answer{}, err
	}
	if len(reply.Choices) == 0 {
		return answer{}, errors.New("no choices")
	}
	choice := reply.Choices[0]
	return answer{
		text:     string(choice.Message.Content),
		input:    reply.Usage.Input,
		output:   max(reply.Usage.Output, reply.Usage.Total-reply.Usage.Input),
		cutOff:   choice.Finish == "length",
		declined: choice.Message.Refusal != "" || choice.Finish == "content_filter",
	}, nil
}

type anthropic struct{}

func (anthropic) authorize(h http.Header, key string) {
	h.Set("Anthropic-Version", "2023-06-01")
	if key != "" {
		h.Set("X-Api-Key", key)
	}
}

func (anthropic) body(c *call, d dialect) object {
	body := object{"model": c.model.name, "max_tokens": c.limit, "messages": []object{{"role": "user", "content": c.user}}}
	if c.system != "" {
		body["system"] = c.system
	}
	if c.schema != nil && !d.noSchema {
		body["output_config"] = object{"format": object{"type": "json_schema", "schema": withoutBounds(c.schema)}}
	}
	return body
}

// bound matches a keyword of a compact schema that limits a number or a length, with the marks around it.
var bound = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`([{,])"(?:(?:min|max)(?:Items|Length|imum)|multipleOf)":[-0-9.]+([,}])`)
})

// withoutBounds takes out of a schema the keywords that Anthropic refuses. The prompt still has them.
func withoutBounds(schema json.RawMessage) json.RawMessage {
	for bound().Match(schema) {
		schema = bound().ReplaceAllFunc(schema, func(match []byte) []byte {
			before, after := match[0], match[len(match)-1]
			switch {
			case before == ',':
				return []byte{after}
			case after == ',':
				return []byte{before}
			}
			return []byte("{}")
		})
	}
	return schema
}

func (anthropic) adapt(d dialect, complaint string) dialect {
	d.noSchema = d.noSchema || aboutFormat(complaint)
	return d
}

func (anthropic) parse(body []byte) (answer, error) {
	var reply struct {
		Content content
		Stop    string `json:"stop_reason"`
		Usage   struct {
			Input        int `json:"input_tokens"`
			CacheWritten int `json:"cache_creation_input_tokens"`
			CacheRead    int `json:"cache_read_input_tokens"`
			Output       int `json:"output_tokens"`
		}
	}
	if err := json.Unmarshal(body, &reply); err != nil {
		return answer{}, err
	}
	if reply.Content == "" && reply.Stop == "" {
		return answer{}, errors.New("no content")
	}
	return answer{
		text:     string(reply.Content),
		input:    reply.Usage.Input + reply.Usage.CacheWritten + reply.Usage.CacheRead,
		output:   reply.Usage.Output,
		cutOff:   reply.Stop == "max_tokens" || reply.Stop == "model_context_window_exceeded",
		declined: reply.Stop == "refusal",
	}, nil
}
