package live

import (
	"fmt"
	"path/filepath"
	"testing"

	"annals/internal/agent"
	"annals/internal/testenv"
)

// client is what it takes to drive one agent's program. Each is run by the name of its agent.
type client struct {
	name agent.Name
	mode string // tells two ways to run one agent apart
	api  api
	// These return the name and input of the tool that does the job.
	read func(path string) (string, any)
	run  func(command string) (string, any)
	edit func(edit) (string, any)
	// prepare writes the user's own settings, which trust the repository and name the model at
	// url. It returns the arguments that go before the prompt, and the environment to add.
	prepare func(s *stage, url string) (args, env []string)
}

var clients = []client{claude, codex, codexCodeMode, gemini, copilot, openCode, qwen, pi, cline}

// forEachClient runs a subtest for each client, on a stage with the project and its memory.
func forEachClient(t *testing.T, test func(*testing.T, *stage, client)) {
	for _, c := range clients {
		t.Run(string(c.name)+c.mode, func(t *testing.T) {
			test(t, newProject(t, c.name), c)
		})
	}
}

var claude = client{
	name: agent.Claude,
	api:  anthropicMessages,
	read: func(path string) (string, any) { return "Read", object{"file_path": path} },
	run:  func(command string) (string, any) { return "Bash", object{"command": command} },
	edit: func(e edit) (string, any) {
		return "Edit", object{"file_path": e.path, "old_string": e.old, "new_string": e.new}
	},
	prepare: func(_ *stage, url string) (args, env []string) {
		return []string{"--allowedTools", "Bash,Edit,Read", "--output-format", "stream-json", "--verbose", "--include-hook-events", "--print"},
			[]string{"ANTHROPIC_BASE_URL=" + url, "ANTHROPIC_AUTH_TOKEN=unused", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1"}
	},
}

var codex = client{
	name:    agent.Codex,
	api:     openAIResponses,
	read:    func(path string) (string, any) { return "exec_command", object{"cmd": "cat " + path} },
	run:     func(command string) (string, any) { return "exec_command", object{"cmd": command} },
	edit:    func(e edit) (string, any) { return "apply_patch", patch(e) },
	prepare: prepareCodex("gpt-5.5"),
}

// codexCodeMode is Codex with its default model, which calls tools from JavaScript.
var codexCodeMode = client{
	name:    agent.Codex,
	mode:    "-code-mode",
	api:     openAIResponses,
	read:    func(path string) (string, any) { return inCode(codex.read(path)) },
	run:     func(command string) (string, any) { return inCode(codex.run(command)) },
	edit:    func(e edit) (string, any) { return inCode(codex.edit(e)) },
	prepare: prepareCodex("gpt-6.1-sol"),
}

func patch(e edit) string {
	return fmt.Sprintf("*** Begin Patch\n*** Update File: %s\n@@\n-%s\n+%s\n*** End Patch\n", e.path, e.old, e.new)
}

func inCode(tool string, input any) (string, any) {
	return "exec", fmt.Sprintf("text(await tools.%s(%s))", tool, encode(input))
}

func prepareCodex(model string) func(*stage, string) (args, env []string) {
	return func(s *stage, url string) (args, env []string) {
		testenv.Write(s.t, s.home, ".codex/config.toml", fmt.Sprintf(`model = %q
model_provider = "scripted"
allow_login_shell = false
[model_providers.scripted]
name = "scripted"
base_url = "%s/v1"
wire_api = "responses"
[projects.%q]
trust_level = "trusted"
`, model, url, s.repo))
		return []string{"exec", "--json", "--sandbox", "workspace-write", "--dangerously-bypass-hook-trust"}, nil
	}
}

var gemini = client{
	name: agent.Gemini,
	api:  geminiContent,
	read: func(path string) (string, any) { return "read_file", object{"file_path": path} },
	run:  func(command string) (string, any) { return "run_shell_command", object{"command": command} },
	edit: func(e edit) (string, any) {
		return "replace", object{"file_path": e.path, "old_string": e.old, "new_string": e.new, "instruction": "Replace the line."}
	},
	prepare: func(s *stage, url string) (args, env []string) {
		testenv.Write(s.t, s.home, ".gemini/settings.json", encode(object{
			"security": object{"auth": object{"selectedType": "gemini-api-key"}},
			"privacy":  object{"usageStatisticsEnabled": false},
		}))
		return []string{"--approval-mode", "yolo", "--output-format", "stream-json", "--model", "gemini-2.5-pro", "--prompt"},
			[]string{"GOOGLE_GEMINI_BASE_URL=" + url, "GEMINI_API_KEY=unused", "GEMINI_CLI_TRUST_WORKSPACE=true"}
	},
}

var copilot = client{
	name: agent.Copilot,
	api:  chatCompletions,
	read: func(path string) (string, any) { return "view", object{"path": path} },
	run: func(command string) (string, any) {
		return "bash", object{"command": command, "description": "Run a command"}
	},
	edit: func(e edit) (string, any) { return "edit", object{"path": e.path, "old_str": e.old, "new_str": e.new} },
	prepare: func(_ *stage, url string) (args, env []string) {
		return []string{"--allow-all-tools", "--prompt"}, []string{
			"COPILOT_PROVIDER_BASE_URL=" + url + "/v1", "COPILOT_MODEL=scripted", "COPILOT_OFFLINE=true",
			"GITHUB_COPILOT_PROMPT_MODE_REPO_HOOKS=true", "GITHUB_COPILOT_PROMPT_MODE_WORKSPACE_MCP=true",
		}
	},
}

var openCode = client{
	name: agent.OpenCode,
	api:  chatCompletions,
	read: func(path string) (string, any) { return "read", object{"filePath": path} },
	run: func(command string) (string, any) {
		return "bash", object{"command": command, "description": "Run a command"}
	},
	edit: func(e edit) (string, any) {
		return "edit", object{"filePath": e.path, "oldString": e.old, "newString": e.new}
	},
	prepare: func(s *stage, url string) (args, env []string) {
		testenv.Write(s.t, s.home, ".config/opencode/opencode.json", encode(object{"provider": object{"scripted": object{
			"npm": "@ai-sdk/openai-compatible", "options": object{"baseURL": url + "/v1"}, "models": object{"model": object{}},
		}}}))
		// Without the last, it spends a minute on retries to install its plugin library.
		return []string{"run", "--format", "json", "--model", "scripted/model"},
			[]string{"OPENCODE_DISABLE_MODELS_FETCH=1", "OPENCODE_DISABLE_AUTOUPDATE=1", "npm_config_offline=true"}
	},
}

var qwen = client{
	name: agent.Qwen,
	api:  chatCompletions,
	read: func(path string) (string, any) { return "read_file", object{"file_path": path} },
	run:  func(command string) (string, any) { return "run_shell_command", object{"command": command} },
	edit: func(e edit) (string, any) {
		return "edit", object{"file_path": e.path, "old_string": e.old, "new_string": e.new}
	},
	prepare: func(s *stage, url string) (args, env []string) {
		// Its own memory would ask the model for more after the story's end.
		testenv.Write(s.t, s.home, ".qwen/settings.json", encode(object{
			"memory":  object{"enableManagedAutoMemory": false},
			"privacy": object{"usageStatisticsEnabled": false},
		}))
		return []string{"--approval-mode", "yolo", "--auth-type", "openai", "--output-format", "stream-json", "--prompt"},
			[]string{"OPENAI_BASE_URL=" + url + "/v1", "OPENAI_API_KEY=unused", "OPENAI_MODEL=scripted"}
	},
}

var pi = client{
	name: agent.Pi,
	api:  chatCompletions,
	read: func(path string) (string, any) { return "read", object{"path": path} },
	run:  func(command string) (string, any) { return "bash", object{"command": command} },
	edit: func(e edit) (string, any) {
		return "edit", object{"path": e.path, "edits": []object{{"oldText": e.old, "newText": e.new}}}
	},
	prepare: func(s *stage, url string) (args, env []string) {
		testenv.Write(s.t, s.home, ".pi/agent/models.json", encode(object{"providers": object{"scripted": object{
			"baseUrl": url + "/v1", "api": "openai-completions", "apiKey": "unused", "models": []object{{"id": "model"}},
		}}}))
		return []string{"--offline", "--approve", "--model", "scripted/model", "--print"}, nil
	},
}

var cline = client{
	name: agent.Cline,
	api:  chatCompletions,
	read: func(path string) (string, any) { return "read_files", object{"files": []object{{"path": path}}} },
	run:  func(command string) (string, any) { return "run_commands", object{"commands": []string{command}} },
	edit: func(e edit) (string, any) {
		return "editor", object{"path": e.path, "old_text": e.old, "new_text": e.new}
	},
	prepare: func(s *stage, url string) (args, env []string) {
		// Without the first, it leaves a daemon behind. The second allows for a busy machine.
		env = []string{"CLINE_SESSION_BACKEND_MODE=local", "CLINE_PLUGIN_IMPORT_TIMEOUT_MS=60000"}
		stdout, stderr, err := s.run(env, "", filepath.Join(agentsDir, "bin", "cline"),
			"auth", "--provider", "openai-compatible", "--apikey", "unused", "--modelid", "scripted", "--baseurl", url+"/v1")
		if err != nil {
			s.t.Fatalf("cline auth: %v\n%s%s", err, stdout, stderr)
		}
		return []string{"--act", "--auto-approve", "true"}, env
	},
}
