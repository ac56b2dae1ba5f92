package llm

import (
	"encoding/json"
	"errors"
	"net/http"
	"strings"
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
}

type answer struct {
	text             string
	input, output    int // zero if the server gave no count
	cutOff, declined bool
}

func aboutFormat(complaint string) bool {
	for _, word := range []string{"schema", "response_format", "output_config", "output format", "structured output", "grammar", "json_object", "json mode"} {
		if strings.Contains(complaint, word) {
			return true
		}
	}
	return false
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
		body["max_completion_tokens"] = c.maxTokens
	} else {
		body["max_tokens"] = c.maxTokens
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
		d.noSchema, d.noJSONMode = true, d.noSchema
	}
	return d
}

func (openAI) parse(body []byte) (answer, error) {
	var reply struct {
		Choices []struct {
			Message struct{ Content, Refusal string }
			Finish  string `json:"finish_reason"`
		}
		Usage struct {
			Input  int `json:"prompt_tokens"`
			Output int `json:"completion_tokens"`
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
		text:     choice.Message.Content,
		input:    reply.Usage.Input,
		output:   reply.Usage.Output,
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
	body := object{"model": c.model.name, "max_tokens": c.maxTokens, "messages": []object{{"role": "user", "content": c.user}}}
	if c.system != "" {
		body["system"] = c.system
	}
	if c.schema != nil && !d.noSchema {
		body["output_config"] = object{"format": object{"type": "json_schema", "schema": c.schema}}
	}
	return body
}

func (anthropic) adapt(d dialect, complaint string) dialect {
	d.noSchema = d.noSchema || aboutFormat(complaint)
	return d
}

func (anthropic) parse(body []byte) (answer, error) {
	var reply struct {
		Content []struct{ Type, Text string }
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
	if reply.Content == nil && reply.Stop == "" {
		return answer{}, errors.New("no content")
	}
	var all strings.Builder
	for _, block := range reply.Content {
		if block.Type == "text" {
			all.WriteString(block.Text)
		}
	}
	return answer{
		text:     all.String(),
		input:    reply.Usage.Input + reply.Usage.CacheWritten + reply.Usage.CacheRead,
		output:   reply.Usage.Output,
		cutOff:   reply.Stop == "max_tokens" || reply.Stop == "model_context_window_exceeded",
		declined: reply.Stop == "refusal",
	}, nil
}
