package live

// api is a vendor's protocol for streaming an answer as server-sent events.
type api struct {
	path    string // how the path of a request ends
	stream  func(answer) []object
	trailer string
}

var (
	anthropicMessages = api{path: "/messages", stream: streamMessage}
	openAIResponses   = api{path: "/responses", stream: streamResponse}
	geminiContent     = api{path: ":streamGenerateContent", stream: streamContent}
	chatCompletions   = api{path: "/chat/completions", stream: streamCompletion, trailer: "data: [DONE]\n\n"}
)

func streamMessage(a answer) []object {
	usage := object{"input_tokens": 10, "output_tokens": 10}
	events := []object{{"type": "message_start", "message": object{
		"id": "msg_" + a.id, "type": "message", "role": "assistant", "model": "scripted", "content": []object{}, "usage": usage,
	}}}
	index := 0
	block := func(start object, deltas ...object) {
		events = append(events, object{"type": "content_block_start", "index": index, "content_block": start})
		for _, delta := range deltas {
			events = append(events, object{"type": "content_block_delta", "index": index, "delta": delta})
		}
		events = append(events, object{"type": "content_block_stop", "index": index})
		index++
	}
	if a.think != "" {
		block(object{"type": "thinking", "thinking": ""},
			object{"type": "thinking_delta", "thinking": a.think}, object{"type": "signature_delta", "signature": "c2lnbmVk"})
	}
	if a.say != "" {
		block(object{"type": "text", "text": ""}, object{"type": "text_delta", "text": a.say})
	}
	reason := "end_turn"
	if a.tool != "" {
		reason = "tool_use"
		block(object{"type": "tool_use", "id": "toolu_" + a.id, "name": a.tool, "input": object{}},
			object{"type": "input_json_delta", "partial_json": encode(a.input)})
	}
	return append(events,
		object{"type": "message_delta", "delta": object{"stop_reason": reason}, "usage": usage}, object{"type": "message_stop"})
}

func streamResponse(a answer) []object {
	events := []object{{"type": "response.created", "response": object{"id": "resp_" + a.id}}}
	item := func(item object) {
		events = append(events, object{"type": "response.output_item.done", "item": item})
	}
	if a.think != "" {
		item(object{"type": "reasoning", "id": "rs_" + a.id, "summary": []object{{"type": "summary_text", "text": a.think}}})
	}
	if a.say != "" {
		item(object{"type": "message", "id": "msg_" + a.id, "role": "assistant", "content": []object{{"type": "output_text", "text": a.say}}})
	}
	switch input := a.input.(type) {
	case string:
		item(object{"type": "custom_tool_call", "call_id": "call_" + a.id, "name": a.tool, "input": input})
	case object:
		item(object{"type": "function_call", "call_id": "call_" + a.id, "name": a.tool, "arguments": encode(input)})
	}
	return append(events, object{"type": "response.completed", "response": object{
		"id": "resp_" + a.id, "usage": object{"input_tokens": 10, "output_tokens": 10, "total_tokens": 20},
	}})
}

func streamContent(a answer) []object {
	var parts []object
	if a.think != "" {
		parts = append(parts, object{"text": a.think, "thought": true})
	}
	if a.say != "" {
		parts = append(parts, object{"text": a.say})
	}
	if a.tool != "" {
		parts = append(parts, object{"functionCall": object{"name": a.tool, "args": a.input}})
	}
	return []object{{
		"candidates":    []object{{"content": object{"role": "model", "parts": parts}, "finishReason": "STOP"}},
		"usageMetadata": object{"promptTokenCount": 10, "candidatesTokenCount": 10, "totalTokenCount": 20},
	}}
}

func streamCompletion(a answer) []object {
	var events []object
	chunk := func(delta object, reason any) {
		events = append(events, object{
			"id": "chatcmpl-" + a.id, "object": "chat.completion.chunk", "created": 1, "model": "scripted",
			"choices": []object{{"index": 0, "delta": delta, "finish_reason": reason}},
		})
	}
	chunk(object{"role": "assistant"}, nil)
	if a.think != "" {
		chunk(object{"reasoning_content": a.think}, nil)
	}
	if a.say != "" {
		chunk(object{"content": a.say}, nil)
	}
	reason := "stop"
	if a.tool != "" {
		reason = "tool_calls"
		chunk(object{"tool_calls": []object{{
			"index": 0, "id": "call_" + a.id, "type": "function", "function": object{"name": a.tool, "arguments": encode(a.input)},
		}}}, nil)
	}
	chunk(object{}, reason)
	return events
}
