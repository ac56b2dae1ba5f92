package tools_test

import (
	"encoding/json"
	"reflect"
	"testing"

	"annals/internal/agent"
	"annals/internal/agent/tools"
)

func TestALookAtACommandInTheBackground(t *testing.T) {
	ended := agent.Result{Output: "out", Job: "b", Exit: new(1), Failed: true}
	for _, c := range []struct {
		agent          agent.Name
		tool, response string
		want           agent.Result
	}{
		{agent.Claude, "TaskOutput", `{"task":{"task_id":"b","task_type":"local_bash","status":"failed","exitCode":1,"output":"out"}}`, ended},
		{agent.Claude, "TaskOutput", `{"task":{"task_id":"b","status":"running","exitCode":null,"output":"out"}}`, agent.Result{Output: "out", Job: "b", Unfinished: true}},
		{agent.Claude, "TaskOutput", `{"task":{"task_id":"b","task_type":"local_agent","status":"completed","output":"out"}}`, agent.Result{}},
		{agent.Claude, "BashOutput", `{"shellId":"b","status":"completed","exitCode":1,"stdout":"out"}`, ended},
		{agent.Copilot, "read_bash", `{"textResultForLlm":"out\n<shellId: b completed with exit code 1>"}`, ended},
	} {
		call := tools.Call(c.agent, c.tool, json.RawMessage(`{}`))
		tools.Finish(c.agent, &call, json.RawMessage(c.response), false)
		if !reflect.DeepEqual(*call.Result, c.want) {
			t.Errorf("%s: got %+v", c.response, *call.Result)
		}
	}
}
