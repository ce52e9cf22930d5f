package warn

import (
	"math"
	"slices"
	"strings"

	"errand/core/message"
)

const (
	secretName  = `(?i)(passw(?:or)?d|passphrase|_pass|_pwd|secret|token|"auth"|(?:api|access|private|secret|signing|encryption|auth|master)[_-]?key)(?:[_-]?(?:base|value))?`
	secretValue = `([^\s"'` + "`" + `<,;]{8,})`
)

var (
	// token matches what its issuer has made recognisable.
	token = anyOf(`\b(?:AKIA|ASIA)[A-Z0-9]{16}\b`, `\bgh[pousr]_[A-Za-z0-9]{30,}`, `\bgithub_pat_\w{30,}`, `\bgl(?:pat|rt|dt)-[\w-]{20,}`,
		`\bsk-(?:ant|proj|svcacct|or)-[\w-]{20,}`, `\bsk-[A-Za-z0-9]{32,}`, `\b[sr]k_live_[A-Za-z0-9]{16,}`, `\bwhsec_[A-Za-z0-9+/]{24,}`, `\bxox[abeprs]-\d[\w-]{15,}`,
		`hooks\.slack\.com/services/T\w+/B\w+/\w{16,}`, `discord(?:app)?\.com/api/webhooks/\d+/[\w-]{40,}`, `\bAIza[\w-]{35}`, `\bGOCSPX-[\w-]{20,}`, `\bya29\.[\w-]{30,}`,
		`\b(?:npm|hf|gsk|shpat|dop_v1)_[A-Za-z0-9]{32,}`, `\bpypi-AgE[\w-]{40,}`, `\bSG\.[\w-]{20,}\.[\w-]{30,}`, `\bhvs\.[\w-]{24,}`, `\bAGE-SECRET-KEY-1\w{50,}`,
		`\d{8,10}:AA[\w-]{33}\b`, `\bAccountKey=[\w+/]{60,}`)
	tokenHints = []string{
		"akia", "asia", "ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat", "glpat", "glrt", "gldt", "sk-", "k_live", "whsec", "xox", "slack.com", "webhooks/", "aiza", "gocspx", "ya29",
		"npm_", "hf_", "gsk_", "shpat", "dop_v1", "pypi-", "sg.", "hvs.", "age-secret", ":aa", "accountkey",
	}
	// A key's first line alone is what a parser of keys has too, so it must stand alone, or some of the body follow.
	privateKey = anyOf(`-----BEGIN [A-Z ]*PRIVATE KEY(?: BLOCK)?-----(?:[\s"'+,]|\\[rn]|[\w-]+: .*)*([A-Za-z0-9+/]{16,})`, `(?m)^-----BEGIN [A-Z ]*PRIVATE KEY(?: BLOCK)?-----\s+\w+`, `PuTTY-User-Key-File-\d(?s:.*?)Private-Lines: \d+\s+(\S+)`)
	assigned   = anyOf(secretName + `["'\]]*(?:\s*:\s*&?\w+| string)?\s*(?::=|=>|[:=>])\s*(["'` + "`" + `]?)` + secretValue)
	// handed is a value that only follows its name: an argument, an attribute, or after #define or ENV.
	handed     = anyOf(secretName + `(?:["']\s*,\s*|["'] value=|\(| +)(["']?)` + secretValue)
	inSettings = anyOf(`(?i);\s*(?:password|pwd)=([^\s;"']{8,})`) // of a database connection
	assignHint = []string{"pass", "pwd", "secret", "token", "key", `"auth"`}
	inAddress  = anyOf(`\w://[^\s:/@"']*:([^\s/@"']{6,})@([\w.-]+)`)
	bearer     = anyOf(`\b(?:Bearer|Basic) ([\w.+/=-]{24,})`)
	webToken   = anyOf(`\beyJ[\w-]{10,}\.eyJ[\w-]{10,}\.[\w-]{20,}`)

	label        = anyOf(`^[a-z]+\d*([-_.][a-z]+\d*)*$`)
	passwordName = anyOf(`^_?p(ass|wd)`)
	placeholder  = anyOf(`(?i)x{5}|\*{3}|\.\.\.|your[_-]|[_-]here$|redacted|placeholder`)
	madeUp       = anyOf(`(?i)example|sample|dummy|fake|test|mock|change.?(me|it|this)|^[$%{<\[(/.~]|\$\{|\{\{|\w\(|://`)
	ownHost      = anyOf(`^(localhost|127\.[\d.]+|[\w-]+|(.*\.)?example(\.\w+)?|.*\.(test|invalid|local))$`)
	settingFile  = named(`\.env[^/]*`, `[^/]*\.(env|ini|cfg|conf|properties|ya?ml|toml|xml|sh|tfvars)`, `\.(npmrc|pypirc|netrc)`, `credentials`, `Dockerfile`)
	keyStore     = named(`[^/]*\.(p12|pfx|jks|keystore|kdbx)`, `id_(rsa|dsa|ecdsa|ed25519)`, `\.(netrc|pgpass|git-credentials)`, `master\.key`)
	fixture      = anyOf(`(?i)(^|/)(testdata|fixtures?|examples?)/`, `\.(example|sample|template|dist)$`)
)

type secret struct {
	value string
	line  int
}

// secrets never quotes what it finds. One that a changed file had already is not added, only moved.
func (found findings) secrets(files []File) {
	for _, f := range files {
		if p := f.New.Path; keyStore.in(p) && f.New.Text != f.Old.Text && !fixture.in(p) {
			found.add("secret", p, message.New("warn.key-file", p))
		}
		for _, s := range secretsIn(f) {
			if !slices.ContainsFunc(files, func(other File) bool { return strings.Contains(narrowed(other.Old.Text), s.value) }) {
				found.add("secret", f.New.Path, message.New("warn.secret", f.New.Path, s.line))
				break
			}
		}
	}
}

// narrowed makes the ASCII in UTF-16 readable.
func narrowed(text string) string { return strings.ReplaceAll(text, "\x00", "") }

func secretsIn(f File) (all []secret) {
	text := narrowed(f.New.Text)
	if strings.Contains(text, "PRIVATE KEY") || strings.Contains(text, "PuTTY-") {
		for _, at := range privateKey().FindAllStringIndex(text, -1) {
			all = append(all, secret{text[at[0]:at[1]], 1 + strings.Count(text[:at[0]], "\n")})
		}
	}
	old := map[string]bool{}
	for line := range strings.Lines(f.Old.Text) {
		old[line] = true
	}
	file := f.New.Path
	guess := !lockFile.in(file) && !fixture.in(file) && len(text) == len(f.New.Text)
	// Tests and manuals are full of short passwords that open nothing.
	weakCounts := !testPath.in(file) && !prose.in(file)
	bare := settingFile.in(file)
	number := 0
	for line := range strings.Lines(text) {
		if number++; old[line] {
			continue
		}
		values := tokensIn(line)
		if guess {
			values = append(values, guessesIn(line, weakCounts, bare)...)
		}
		for _, value := range values {
			if !placeholder.in(value) {
				all = append(all, secret{value, number})
			}
		}
	}
	return all
}

// mentions spares nearly every line the expressions, which are a hundred times slower.
func mentions(line string, hints []string) bool {
	line = strings.ToLower(line)
	return slices.ContainsFunc(hints, func(hint string) bool { return strings.Contains(line, hint) })
}

func tokensIn(line string) []string {
	if !mentions(line, tokenHints) {
		return nil
	}
	return token().FindAllString(line, -1)
}

// guessesIn finds values that are secret by their place. With bare, they need no quotes round them.
func guessesIn(line string, weakCounts, bare bool) (values []string) {
	if mentions(line, assignHint) {
		sure := assigned().FindAllStringSubmatch(line, -1)
		for i, m := range append(sure, handed().FindAllStringSubmatch(line, -1)...) {
			name, quoted, value := strings.ToLower(m[1]), m[2] != "", m[3]
			isLabel := i >= len(sure) && label.in(value)
			password := weakCounts && passwordName.in(name) && mixed(value)
			if (quoted || bare) && !isLabel && !madeUp.in(value) && (password || LooksRandom(value)) {
				values = append(values, value)
			}
		}
		if m := inSettings().FindStringSubmatch(line); m != nil && weakCounts && mixed(m[1]) && !madeUp.in(m[1]) {
			values = append(values, m[1])
		}
	}
	if strings.Contains(line, "://") && strings.Contains(line, "@") {
		for _, m := range inAddress().FindAllStringSubmatch(line, -1) {
			if !madeUp.in(m[1]) && (LooksRandom(m[1]) || weakCounts && !ownHost.in(m[2])) {
				values = append(values, m[1])
			}
		}
	}
	if weakCounts && (strings.Contains(line, "Bearer ") || strings.Contains(line, "Basic ")) {
		if m := bearer().FindStringSubmatch(line); m != nil && LooksRandom(m[1]) {
			values = append(values, m[1])
		}
	}
	if weakCounts && strings.Contains(line, ".eyJ") {
		values = append(values, webToken().FindAllString(line, -1)...)
	}
	return values
}

func mixed(value string) bool {
	return strings.ContainsAny(value, "0123456789") && strings.ToLower(value) != strings.ToUpper(value)
}

// LooksRandom is true for a value that is long, and more varied than words are.
func LooksRandom(value string) bool {
	if len(value) < 16 || !mixed(value) || strings.Count(value, "_")+strings.Count(value, "-")+strings.Count(value, ".") > len(value)/8 {
		return false
	}
	var counts [256]float64
	for _, b := range []byte(value) {
		counts[b]++
	}
	bits := 0.0
	for _, n := range counts {
		if share := n / float64(len(value)); n > 0 {
			bits -= share * math.Log2(share)
		}
	}
	return bits >= 3.2
}

// SecretsIn finds the secrets in a text that is no file's change, such as a task's command.
func SecretsIn(text string) (values []string) {
	for _, s := range secretsIn(File{New: Version{Path: "text.sh", Text: text}}) {
		values = append(values, s.value)
	}
	return values
}
