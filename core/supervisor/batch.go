package supervisor

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"errand/core/host"
	"errand/core/message"
)

// maxBatchLine is what cmd.exe takes, 8,191 characters, less room for the script's own words.
const maxBatchLine = 7900

func isBatch(path string) bool {
	extension := strings.ToLower(filepath.Ext(path))
	return extension == ".cmd" || extension == ".bat"
}

// batchCommand gives the argument list that runs a Windows .cmd or .bat file. cmd.exe ends
// an argument at a line break and cuts long lines, so a package manager's shim is passed
// over for the program that it stands for. What cannot arrive whole is refused.
func batchCommand(path string, args, env []string) ([]string, error) {
	script, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	words := []string{batchQuote(path)}
	for _, arg := range args {
		words = append(words, batchQuote(arg))
	}
	line := strings.Join(words, " ")
	fits := len(line) <= maxBatchLine && !strings.ContainsAny(line, "\r\n")
	// npm's shims do nothing else. Any other may, and is passed over only where it must be.
	if !fits || strings.Contains(string(script), "CALL :find_dp0") {
		target, err := shimTarget(path, string(script), env)
		if err != nil || target != nil {
			return slices.Concat(target, args), err
		}
	}
	if !fits {
		return nil, message.Error("supervisor.batch-argument", path, maxBatchLine)
	}
	return host.ShellCommand(line), nil
}

// shimTarget finds what a shim hands its arguments to: a program, or a script for node.
func shimTarget(path, script string, env []string) ([]string, error) {
	match := regexp.MustCompile(`(?im)((?:"%_prog%"|node(?:\.exe)?"?) +((?:--\S+ +)*))?"%(?:~dp0|dp0%)\\?([^"%]+)" +%\*\s*$`).FindStringSubmatch(script)
	if match == nil {
		return nil, nil
	}
	folder := filepath.Dir(path)
	target := filepath.Join(folder, strings.ReplaceAll(match[3], `\`, "/"))
	if match[1] == "" && strings.EqualFold(filepath.Ext(target), ".exe") {
		return []string{target}, nil
	}
	if match[1] == "" || strings.Contains(match[1], "_prog") && !strings.Contains(script, `"_prog=node"`) {
		return nil, nil
	}
	node, err := host.LookPath("node.exe", "", host.Setenv(env, "PATH="+folder+string(filepath.ListSeparator)+host.Getenv(env, "PATH")))
	if err != nil {
		return nil, message.Error("supervisor.needs-program", path, `"node"`)
	}
	return slices.Concat([]string{node}, strings.Fields(match[2]), []string{target}), nil
}

// batchQuote protects an argument from cmd.exe, and then from the program's own splitting.
// A quote is doubled, so that cmd.exe never leaves the quoted state, in which & | < > and ^
// are plain text. A percent sign is followed by an empty expansion, so that it starts none.
// Node and Python read a doubled quote as meant; a program that follows the C runtime's older
// rule, as Go's do, splits the argument at the next space.
func batchQuote(arg string) string {
	const plain = `abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_./:\`
	if arg != "" && strings.Trim(arg, plain) == "" {
		return arg
	}
	quoted, slashes := []byte{'"'}, 0
	for _, c := range []byte(arg) {
		switch c {
		case '"':
			quoted = append(quoted, strings.Repeat(`\`, slashes)+`""`...)
		case '%':
			quoted = append(quoted, "%%cd:~,%"...)
		default:
			quoted = append(quoted, c)
		}
		if slashes++; c != '\\' {
			slashes = 0
		}
	}
	return string(quoted) + strings.Repeat(`\`, slashes) + `"`
}
