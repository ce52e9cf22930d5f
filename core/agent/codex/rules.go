package codex

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"errand/core/agent"
	"errand/core/host"
	"errand/core/message"
	"errand/core/sandbox"
)

// Codex reads a project's .codex/rules only in a trusted folder, where one that allows a command
// also lifts the sandbox for it. So a hook asks Codex what they say of each command, and heeds only a no.

// RulesWord is the first argument that makes this program that hook.
const RulesWord = "__codex-rules"

const (
	hookSeconds = 600
	// hookRefusal begins what Codex tells the model of a command that a hook has stopped.
	hookRefusal = "Command blocked by PreToolUse hook: "
)

// restrictAsProject adds the hook, or says that it cannot.
func restrictAsProject(r agent.Request, call *agent.Invocation, hooksAreOn bool, config func(string, ...any)) {
	files := r.ProjectFiles(".codex/rules", ".rules")
	if len(files) == 0 {
		return
	}
	self, err := os.Executable()
	if err != nil || !hooksAreOn || runtime.GOOS == "windows" {
		call.Note("trouble.rules-need-trust", r.Traits().Title, files[0].Path)
		return
	}
	words := []string{sandbox.Quote(self), RulesWord, sandbox.Quote(r.Program)}
	for _, file := range files { // copies, so that the round cannot change them
		words = append(words, sandbox.Quote(call.File(r, filepath.Join("rules", file.Name), string(file.Data))))
	}
	line := strings.Join(words, " ")
	config(`hooks.PreToolUse=[{matcher="Bash",hooks=[{type="command",command=%s,timeout=%d}]}]`, agent.Encode(line), hookSeconds)
	config(`hooks.state={"/<session-flags>/config.toml:pre_tool_use:0:0"={trusted_hash=%q}}`, hookHash(line))
}

// hookHash is how Codex trusts one hook. Its flag would trust those too that the user has not approved.
func hookHash(line string) string {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(agent.Object{ // only text and numbers
		"event_name": "pre_tool_use", "matcher": "Bash", "hooks": []agent.Object{{"type": "command", "command": line, "timeout": hookSeconds, "async": false}},
	})
	return fmt.Sprintf("sha256:%x", sha256.Sum256(bytes.TrimSpace(text.Bytes())))
}

// RulesHook judges the tool call on standard input, and gives the exit code. With 2 Codex refuses the call.
func RulesHook(program string, files []string) int {
	var call struct {
		Input struct{ Command string } `json:"tool_input"`
	}
	data, _ := io.ReadAll(os.Stdin) // then it names no command
	agent.Decode(data, &call)
	ctx, cancel := context.WithTimeout(context.Background(), hookSeconds*time.Second/2) // Codex lets a call pass if its hook is late
	defer cancel()
	for _, words := range commandsIn(call.Input.Command) {
		if err := askRules(ctx, program, files, words); err != nil {
			fmt.Fprintln(os.Stderr, err)
			return 2
		}
	}
	return 0
}

// askRules fails for a command that is forbidden or needs approval, and if the rules cannot be read.
func askRules(ctx context.Context, program string, files, words []string) error {
	args := []string{"execpolicy", "check"}
	for _, file := range files {
		args = append(args, "--rules", file)
	}
	cmd := host.Command(ctx, program, slices.Concat(args, []string{"--"}, words)...)
	var complaint bytes.Buffer
	cmd.Dir, cmd.Stderr = filepath.Dir(files[0]), &complaint
	out, err := cmd.Output()
	var said struct {
		Decision     string
		MatchedRules []struct {
			PrefixRuleMatch struct{ Decision, Justification string }
		}
	}
	if err = cmp.Or(err, json.Unmarshal(out, &said)); err != nil {
		return message.Error("trouble.rules-unreadable", agent.Clip(cmp.Or(complaint.String(), err.Error()), agent.MaxDetailBytes))
	}
	if said.Decision == "" || said.Decision == "allow" {
		return nil
	}
	var why string
	for _, rule := range said.MatchedRules {
		if rule.PrefixRuleMatch.Decision == said.Decision {
			why = cmp.Or(why, rule.PrefixRuleMatch.Justification)
		}
	}
	return message.Error("trouble.rules-forbid", agent.Head(strings.Join(words, " "), 200), cmp.Or(why, said.Decision))
}

// commandsIn gives the words of each command in a shell line, once, as far as they can be told without running it.
func commandsIn(line string) (commands [][]string) {
	file, err := syntax.NewParser().Parse(strings.NewReader(line), "")
	if err != nil {
		return [][]string{strings.Fields(line)}
	}
	add := func(more ...[]string) {
		for _, words := range more {
			if len(words) > 0 && !slices.ContainsFunc(commands, func(known []string) bool { return slices.Equal(known, words) }) {
				commands = append(commands, words)
			}
		}
	}
	for node := range syntax.Preorder(file) {
		call, ok := node.(*syntax.CallExpr)
		if !ok || len(call.Args) == 0 {
			continue
		}
		var words []string
		for _, word := range call.Args[:min(len(call.Args), 100)] {
			text, _ := expand.Literal(nil, word) // nothing, if it takes a command to tell
			words = append(words, agent.Head(text, agent.MaxResultBytes))
		}
		add(words, append([]string{filepath.Base(words[0])}, words[1:]...))
		if strings.HasSuffix(words[0], "sh") {
			add(commandsIn(shellLine(words))...)
		}
	}
	return commands
}
