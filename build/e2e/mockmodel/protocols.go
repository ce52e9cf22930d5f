package mockmodel

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"time"
)

const commandTimeoutMS = 300_000

// anthropic speaks the Messages API, to Claude Code and OpenCode.
func anthropic(a answer) {
	header := func(name string, value any) { a.w.Header().Set("anthropic-ratelimit-unified-"+name, fmt.Sprint(value)) }
	if a.status != 0 {
		kind := "api_error"
		switch {
		case !a.reset.IsZero():
			kind, a.text = "rate_limit_error", "Rate limit exceeded"
			header("status", "rejected")
			header("reset", a.reset.Unix())
			header("representative-claim", "five_hour")
		case a.status == http.StatusUnauthorized:
			kind = "authentication_error"
		}
		a.refuse(object{"type": "error", "error": object{"type": kind, "message": a.text}})
		return
	}
	if a.used > 0 {
		reset := time.Now().Add(time.Hour).Unix()
		header("status", "allowed")
		header("reset", reset)
		header("representative-claim", "five_hour")
		header("5h-utilization", a.used)
		header("5h-reset", reset)
	}
	write, pathKey, shell := "Write", "file_path", "Bash"
	if strings.Contains(a.request, `"filePath"`) { // OpenCode
		write, pathKey, shell = "write", "filePath", "bash"
	}
	switch {
	case a.path != "":
		a.tool, a.input = write, object{pathKey: a.path, "content": a.text}
	case a.command != "":
		a.tool, a.input = shell, object{"command": a.command, "timeout": commandTimeoutMS}
	}
	block, delta, stop := object{"type": "text", "text": ""}, object{"type": "text_delta", "text": a.text}, [...]string{"end_turn", "refusal", "max_tokens"}[a.stop]
	if a.tool != "" {
		block = object{"type": "tool_use", "id": "toolu_" + a.id, "name": a.tool, "input": object{}}
		delta, stop = object{"type": "input_json_delta", "partial_json": encode(a.input)}, "tool_use"
	}
	var request struct{ Model string }
	_ = json.Unmarshal([]byte(a.request), &request) // the name only sets the price
	a.send(object{"type": "message_start", "message": object{
		"id": "msg_" + a.id, "type": "message", "role": "assistant", "model": request.Model, "content": []object{},
		"usage": object{"input_tokens": InputTokens, "output_tokens": 1},
	}})
	a.send(object{"type": "content_block_start", "index": 0, "content_block": block})
	a.send(object{"type": "content_block_delta", "index": 0, "delta": delta})
	a.send(object{"type": "content_block_stop", "index": 0})
	a.send(object{"type": "message_delta", "delta": object{"stop_reason": stop}, "usage": object{"output_tokens": OutputTokens}})
	a.send(object{"type": "message_stop"})
}

// responses speaks the Responses API, to Codex, whose tools are called from a script.
func responses(a answer) {
	switch {
	case !a.reset.IsZero():
		a.refuse(object{"error": object{"type": "usage_limit_reached", "plan_type": "plus", "resets_at": a.reset.Unix()}})
		return
	case a.status != 0:
		a.refuse(object{"error": object{"message": a.text, "type": a.code, "code": a.code}})
		return
	}
	var script string
	switch {
	case a.path != "":
		lines := strings.ReplaceAll(strings.TrimSuffix(a.text, "\n"), "\n", "\n+")
		script = "text(await tools.apply_patch(" + encode("*** Begin Patch\n*** Add File: "+a.path+"\n+"+lines+"\n*** End Patch") + "))"
	case a.command != "":
		script = fmt.Sprintf(`// @exec: {"yield_time_ms": %d}
let r = await tools.exec_command({cmd: %s, login: false, yield_time_ms: 30000}); text(r);
while (r.session_id) { r = await tools.write_stdin({session_id: r.session_id, chars: "", yield_time_ms: 30000}); text(r); }`,
			commandTimeoutMS, encode(a.command))
	case a.tool != "":
		script = "text(await tools." + a.tool + "(" + encode(a.input) + "))"
	}
	item := object{"type": "message", "id": "msg_" + a.id, "role": "assistant", "content": []object{{"type": "output_text", "text": a.text}}}
	if a.namespace != "" {
		item = object{"type": "function_call", "id": "fc_" + a.id, "call_id": "call_" + a.id, "namespace": a.namespace, "name": a.tool, "arguments": encode(a.input)}
	} else if script != "" {
		item = object{"type": "custom_tool_call", "id": "ctc_" + a.id, "call_id": "call_" + a.id, "name": "exec", "input": script}
	}
	a.send(object{"type": "response.created", "response": object{"id": "resp_" + a.id}})
	a.send(object{"type": "response.output_item.done", "output_index": 0, "item": item})
	if a.stop != 0 {
		why := object{"reason": [...]string{refused: "content_filter", capped: "max_output_tokens"}[a.stop]}
		a.send(object{"type": "response.incomplete", "response": object{"id": "resp_" + a.id, "status": "incomplete", "incomplete_details": why}})
		return
	}
	a.send(object{"type": "response.completed", "response": object{"id": "resp_" + a.id, "usage": object{
		"input_tokens": InputTokens, "output_tokens": OutputTokens, "total_tokens": InputTokens + OutputTokens,
	}}})
}

// gemini speaks the Gemini API, to Gemini CLI.
func gemini(a answer) {
	switch {
	case !a.reset.IsZero():
		wait := max(time.Until(a.reset).Round(time.Second), time.Second)
		a.refuse(object{"error": object{
			"code": a.status, "status": "RESOURCE_EXHAUSTED",
			"message": fmt.Sprintf("You have exhausted your capacity on this model. Your quota will reset after %s.", wait),
			"details": []object{
				{"@type": "type.googleapis.com/google.rpc.ErrorInfo", "reason": "QUOTA_EXHAUSTED", "domain": "cloudcode-pa.googleapis.com"},
				{"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": fmt.Sprintf("%.0fs", wait.Seconds())},
			},
		}})
		return
	case a.status == http.StatusUnauthorized: // this API calls a bad key a bad request
		a.status, a.text = http.StatusBadRequest, "API key not valid. Please pass a valid API key."
		fallthrough
	case a.status != 0:
		a.refuse(object{"error": object{"code": a.status, "message": a.text}})
		return
	case a.path != "":
		a.tool, a.input = "write_file", object{"file_path": a.path, "content": a.text}
	case a.command != "":
		a.tool, a.input = "run_shell_command", object{"command": a.command}
	}
	part := object{"text": a.text}
	if a.tool != "" {
		part = object{"functionCall": object{"name": a.tool, "args": a.input}}
	}
	a.send(object{
		"candidates": []object{{"content": object{"role": "model", "parts": []object{part}}, "finishReason": [...]string{"STOP", "SAFETY", "MAX_TOKENS"}[a.stop]}},
		"usageMetadata": object{
			"promptTokenCount": InputTokens, "candidatesTokenCount": OutputTokens, "totalTokenCount": InputTokens + OutputTokens,
		},
	})
}
