// Fakeagent stands in for a coding agent in tests. Given Claude Code's flag
// "--output-format stream-json" it speaks that format, and otherwise plain text. Started as
// for "errand attach", it runs each line that is typed.
//
// Its script is the file that $FAKE_AGENT_SCRIPT names, else "fake-agent.script" in the
// working folder. Without a script it says done. A script has one action on a line, and
// "---" between rounds; the last round repeats. In TEXT, \n is a line break.
//
//	say TEXT          a message; the last one is the round's final message
//	done              say "All done." and the status line
//	tool COMMAND      a shell tool call and its result; nothing is run
//	deny TOOL DETAIL  a tool call that is refused: a command, a path or a URL
//	write FILE TEXT   write a file
//	sh LINE           run a shell line and wait for it
//	await FILE        wait until a file exists
//	sleep DURATION
//	hang              say nothing more and never exit
//	usage USD TOKENS  spend that much
//	quota PERCENT     report the share of the usage window that is spent
//	limit [DURATION]  end on a usage limit, which resets after DURATION
//	error STATUS TEXT end on an API error; status 0 is a connection error
//	lost              end because the session is unknown
//	result            print the final result now, and go on
//	print TEXT        a raw line on standard output
//	stderr TEXT       a raw line on standard error
//	exit CODE         exit without a result
//
// Each call is appended to the script's path plus ".calls" as a JSON line with the keys
// args, prompt, session, resumed, dir and pid.
package main

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"time"
)

type object = map[string]any

type fake struct {
	stream  bool
	script  string
	session string
	final   string
	ended   bool
	serial  int
	usd     float64 // over the whole session, as Claude Code counts it
	tokens  int
	denials []object
}

func main() {
	if slices.Contains(os.Args, "--version") { // that is no round of its script
		return
	}
	if flagValue("--append-system-prompt-file") != "" && !slices.Contains(os.Args, "-p") {
		attended()
		return
	}
	f := &fake{
		stream:  slices.Contains(os.Args, "stream-json"),
		script:  cmp.Or(os.Getenv("FAKE_AGENT_SCRIPT"), "fake-agent.script"),
		session: cmp.Or(flagValue("--resume"), flagValue("--session-id"), rand.Text()),
	}
	actions := f.load(prompt())
	f.emit(object{"type": "system", "subtype": "init"})
	for line := range strings.Lines(actions) {
		verb, text, _ := strings.Cut(strings.TrimSpace(line), " ")
		f.act(verb, strings.ReplaceAll(text, `\n`, "\n"))
	}
	if !f.ended {
		f.result(object{})
	}
}

// attended stands in for the CLI's own interface.
func attended() {
	fmt.Println("Session", flagValue("--resume"))
	shell := exec.Command("sh", "-c", `while read -r line; do eval "$line"; done`)
	shell.Stdin, shell.Stdout, shell.Stderr = os.Stdin, os.Stdout, os.Stderr
	check(shell.Run())
}

func flagValue(name string) string {
	if i := slices.Index(os.Args, name); i >= 0 && i+1 < len(os.Args) {
		return os.Args[i+1]
	}
	return ""
}

// prompt is all of the input, or its first message. It takes no later one.
func prompt() string {
	if flagValue("--input-format") != "stream-json" {
		return string(must(io.ReadAll(os.Stdin)))
	}
	var first struct{ Message struct{ Content string } }
	check(json.NewDecoder(os.Stdin).Decode(&first))
	return first.Message.Content
}

// load records this call and gives the actions of its round.
func (f *fake) load(prompt string) string {
	script, err := os.ReadFile(f.script)
	if err != nil {
		return "done"
	}
	earlier, _ := os.ReadFile(f.script + ".calls")
	call := must(json.Marshal(object{
		"args": os.Args[1:], "prompt": prompt, "session": f.session, "resumed": flagValue("--resume") != "",
		"dir": must(os.Getwd()), "pid": os.Getpid(),
	}))
	calls := must(os.OpenFile(f.script+".calls", os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600))
	must(calls.Write(append(call, '\n')))
	check(calls.Close())
	spent, _ := os.ReadFile(f.script + "." + f.session)
	f.usd, _ = strconv.ParseFloat(string(spent), 64)
	rounds := strings.Split(string(script), "---\n")
	return rounds[min(bytes.Count(earlier, []byte("\n")), len(rounds)-1)]
}

func (f *fake) act(verb, text string) {
	first, rest, _ := strings.Cut(text, " ")
	switch verb {
	case "":
	case "say":
		f.say(text)
	case "done":
		f.say("All done.\n\nSTATUS: done")
	case "tool":
		f.tool("Bash", text, false)
	case "deny":
		f.tool(first, rest, true)
	case "write":
		check(os.WriteFile(first, []byte(rest), 0o600))
	case "sh":
		check(exec.Command("sh", "-c", text).Run())
	case "await":
		for _, err := os.Stat(text); err != nil; _, err = os.Stat(text) {
			time.Sleep(20 * time.Millisecond)
		}
	case "sleep":
		time.Sleep(must(time.ParseDuration(text)))
	case "hang":
		time.Sleep(time.Hour)
	case "usage":
		f.spend(must(strconv.ParseFloat(first, 64)), must(strconv.Atoi(rest)))
	case "quota":
		window := object{"utilization": must(strconv.ParseFloat(text, 64)) / 100, "resetsAt": time.Now().Add(time.Hour).Unix()}
		f.emit(object{"type": "rate_limit_event", "rate_limit_info": object{"status": "allowed", "unifiedWindows": object{"five_hour": window}}})
	case "limit":
		info := object{"status": "rejected", "rateLimitType": "five_hour"}
		if text != "" {
			info["resetsAt"] = time.Now().Add(must(time.ParseDuration(text))).Unix()
		}
		f.emit(object{"type": "rate_limit_event", "rate_limit_info": info})
		f.apiError(429, "You've hit your limit")
	case "error":
		f.apiError(must(strconv.Atoi(first)), rest)
	case "lost":
		f.result(object{"is_error": true, "subtype": "error_during_execution", "errors": []string{"No conversation found with session ID: " + f.session}})
		os.Exit(1)
	case "result":
		f.result(object{})
	case "print":
		fmt.Println(text)
	case "stderr":
		fmt.Fprintln(os.Stderr, text)
	case "exit":
		os.Exit(must(strconv.Atoi(text)))
	default:
		check(fmt.Errorf("unknown action %q", verb))
	}
}

func (f *fake) emit(event object) {
	if f.stream {
		event["session_id"] = f.session
		check(json.NewEncoder(os.Stdout).Encode(event))
	}
}

func (f *fake) id() string {
	f.serial++
	return fmt.Sprintf("id_%d_%d", os.Getpid(), f.serial)
}

func (f *fake) block(role string, content object) {
	f.emit(object{"type": role, "message": object{"id": f.id(), "role": role, "content": []object{content}}})
}

func (f *fake) say(text string) {
	f.final = text
	f.block("assistant", object{"type": "text", "text": text})
	if !f.stream {
		fmt.Println(text)
	}
}

func (f *fake) tool(name, detail string, denied bool) {
	id, output := f.id(), "ok"
	input := object{cmp.Or(map[string]string{"Bash": "command", "WebFetch": "url"}[name], "file_path"): detail}
	f.block("assistant", object{"type": "tool_use", "id": id, "name": name, "input": input})
	if denied {
		output = "Permission to use " + name + " was denied."
		f.emit(object{"type": "system", "subtype": "permission_denied", "tool_name": name, "tool_use_id": id, "message": output})
		f.denials = append(f.denials, object{"tool_name": name, "tool_use_id": id, "tool_input": input})
	}
	f.block("user", object{"type": "tool_result", "tool_use_id": id, "content": output, "is_error": denied})
}

func (f *fake) spend(usd float64, tokens int) {
	f.usd, f.tokens = f.usd+usd, f.tokens+tokens
	check(os.WriteFile(f.script+"."+f.session, fmt.Append(nil, f.usd), 0o600))
	f.emit(object{"type": "assistant", "message": object{"id": f.id(), "content": []object{}, "usage": object{"input_tokens": tokens}}})
}

func (f *fake) apiError(status int, text string) {
	f.final = text
	f.result(object{"is_error": true, "terminal_reason": "api_error", "api_error_status": status})
	os.Exit(1)
}

func (f *fake) result(event object) {
	f.ended = true
	for key, value := range (object{
		"type": "result", "subtype": "success", "is_error": false, "result": f.final, "total_cost_usd": f.usd,
		"usage": object{"input_tokens": f.tokens}, "permission_denials": f.denials,
	}) {
		if _, set := event[key]; !set {
			event[key] = value
		}
	}
	f.emit(event)
}

func check(err error) {
	if err != nil {
		fmt.Fprintln(os.Stderr, "fakeagent:", err)
		os.Exit(70)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}
