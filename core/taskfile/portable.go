package taskfile

import (
	"cmp"
	"maps"
	"reflect"
	"slices"
	"strings"

	"errand/core/lazy"
	"errand/core/sandbox"
	"errand/core/task"
	"errand/core/warn"
)

// Mask stands in a text for a secret that was taken out of it.
const Mask = "<secret>"

// Portable gives a definition as it is fit to commit, without secrets and with ~ for the home,
// and says in State what Restore needs to undo that. A password can have any name and any look, so a
// variable stays only if it is plainly harmless, or is in public as NAME=value.
func Portable(spec task.Spec, home string, public map[string]bool) (task.Spec, State) {
	var state State
	if spec.Webhook != "" { // its address is often all the key that there is
		spec.Webhook, state.LeftOut = "", []string{"webhook"}
	}
	spec.Env = maps.Clone(spec.Env)
	for _, name := range slices.Sorted(maps.Keys(spec.Env)) {
		value := spec.Env[name]
		if shown := isPlainVariable(name, value) || public[name+"="+value] || public[name+"="+shortenHome(value, home)]; !shown || isSecretVariable(name, value) {
			delete(spec.Env, name)
			state.LeftOut = append(state.LeftOut, "env."+name)
		}
	}
	if len(spec.Env) == 0 {
		spec.Env = nil
	}
	eachText(&spec, func(place string, texts []string) {
		hasTilde := slices.ContainsFunc(texts, func(text string) bool { return homeSign().MatchString(text) })
		var masked, moved bool
		for i, text := range texts {
			for _, secret := range secretsIn(text) {
				texts[i], masked = strings.ReplaceAll(texts[i], secret, Mask), true
			}
			// Beside a ~ that was there before, a new one could not be told apart.
			if short := shortenHome(texts[i], home); short != texts[i] && (!hasTilde || readsTilde(place)) {
				texts[i], moved = short, true
			}
		}
		if masked {
			state.LeftOut = append(state.LeftOut, place)
		}
		if moved && !readsTilde(place) {
			state.ExpandHome = append(state.ExpandHome, place)
		}
	})
	return spec, state
}

// readsTilde is true for the fields in which Errand itself takes ~ for the home.
func readsTilde(place string) bool { return place == "workdir" || place == "allow" }

var (
	// keyInAddress is the part of a URL that makes it a key: a long or random segment, or a parameter that says so.
	keyInAddress = lazy.Regexp(`(?i)https?://[^\s"']*?(?:/([0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})|[?&](?:\w*(?:token|key|secret|sig|signature|password)|code|auth)=([^\s"'&$]{6,}))`)
	// publicTopic can be read by anyone who knows its name.
	publicTopic = lazy.Regexp(`(?:^|[\s"'/])ntfy\.sh/([\w-]{5,})`)
	// secretArgument is a secret on a command line, whatever it looks like.
	secretArgument = lazy.Regexp(`(?:\b[A-Z_]*(?:TOKEN|SECRET|PASSWORD|PASSWD|PASSPHRASE|PASS|_PWD?|[_I]KEY)=|\b\w*(?i:password|passwd|secret|token|api_?key)=|` +
		`--(?:(?:access|admin|api|auth|client|db|ftp|http|proxy|user)-)?(?:pass(?:word|wd|phrase)?|token|api-?key|(?:access|secret)-key|secret)[= ]|\bsshpass -p ?|\b(?:(?:docker|podman|az) login|mongo\w*)\b[^|;&\n]* -p |\bredis-cli\b[^|;&\n]* -a | -pass(?:in|out)? pass:|(?i:authorization: (?:bearer|basic|token) |x-api-key: )|` +
		`\bmysql\w*\b[^|;&\n]* -p|\bcurl\b[^|;&\n]* (?:-u|--user) ["']?[^\s:]+:|://[^\s:/@"']*:)(?:'([^'$\n]{4,})'|"([^"$\n]{4,})"|([^\s"'$<{(@/\x60-][^\s"'@;&|\x60]{3,}))(@?)`)
	secretHints = []string{"://", "token", "secret", "pass", "pwd=", "pw=", "login", "mongo", "redis-cli", "ntfy.sh", "key", "authorization", "mysql", "curl"}
	wholeKey    = lazy.Regexp(`-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----(?s:.*?)-----END [A-Z ]*-----`)
	randomRun   = lazy.Regexp(`[A-Za-z0-9+_=-]{20,}`)
	homeSign    = lazy.Regexp(`(^|[\s=:"'(\x60<>,;])~([/\\]|$|[\s:"')\x60,;])`)
)

var (
	// plainValue is a switch, a small number or a word that programs take as a mode.
	plainValue = lazy.Regexp(`(?i)^(?:|\d{1,3}|true|false|yes|no|on|off|none|auto|always|never|trace|debug|verbose|info|warn|warning|error|quiet|dev|development|staging|prod|production)$`)
	// plainName is a variable that has one well-known meaning.
	plainName = lazy.Regexp(`^(?:PATH|HOME|SHELL|TMPDIR|TZ|LANG|LANGUAGE|LC_[A-Z]+|TERM|EDITOR|VISUAL|PAGER|DISPLAY|(?:MAN|GO|PYTHON|NODE_|CLASS|LD_LIBRARY_)PATH|XDG_[A-Z]+_(?:HOME|DIRS?)|` +
		`GOOS|GOARCH|(?:NODE|RAILS|RACK|MIX)_ENV|RUST_LOG|LOG_?LEVEL|AWS_(?:DEFAULT_)?REGION)$`)
	// plainPath has two parts at least, or starts at the home: a password may well begin with a slash.
	plainPath = lazy.Regexp(`^(?:~|\.{1,2}|/[a-zA-Z]+|[A-Z]:)(?:[/\\][\pL\d_.-]+)+[/\\]?$`)
)

func isPlainVariable(name, value string) bool {
	return plainValue().MatchString(value) || plainName().MatchString(name) || plainPath().MatchString(value)
}

func isSecretVariable(name, value string) bool {
	return value != "" && (sandbox.IsSecret(name, value) || len(secretsIn(value)) > 0 || slices.ContainsFunc(randomRun().FindAllString(value, -1), warn.LooksRandom) ||
		slices.ContainsFunc([]string{"PASS", "KEY", "PW", "PIN", "AUTH", "WEBHOOK", "COOKIE", "DSN"}, func(whole string) bool { return strings.EqualFold(name, whole) }))
}

// secretsIn lists the secrets in a text in the order of their first places, each once.
func secretsIn(text string) []string {
	found := append(wholeKey().FindAllString(text, -1), warn.SecretsIn(text)...)
	for line := range strings.Lines(text) {
		// This spares nearly every line the expressions, which are far slower.
		lower := strings.ToLower(line)
		if !slices.ContainsFunc(secretHints, func(hint string) bool { return strings.Contains(lower, hint) }) {
			continue
		}
		for _, m := range keyInAddress().FindAllStringSubmatch(line, -1) {
			found = append(found, m[1]+m[2])
		}
		for _, m := range publicTopic().FindAllStringSubmatch(line, -1) {
			found = append(found, m[1])
		}
		for _, m := range secretArgument().FindAllStringSubmatch(line, -1) {
			if isPort := strings.HasPrefix(m[0], "://") && m[4] == ""; !isPort {
				found = append(found, m[1]+m[2]+m[3])
			}
		}
	}
	slices.SortFunc(found, func(a, b string) int { return cmp.Or(strings.Index(text, a)-strings.Index(text, b), len(b)-len(a)) })
	return slices.Compact(found)
}

// eachText lets change rewrite the texts of each field, and of each variable. Nothing that spec shares is written to.
func eachText(spec *task.Spec, change func(place string, texts []string)) {
	for _, f := range task.Fields() {
		switch v := f.In(spec); {
		case v.IsZero() || f.Name == "name" || f.IsTrigger():
		case v.Kind() == reflect.String:
			texts := []string{v.String()}
			change(f.Key, texts)
			v.SetString(texts[0])
		case v.Kind() == reflect.Slice:
			texts := slices.Clone(v.Interface().([]string))
			change(f.Key, texts)
			v.Set(reflect.ValueOf(texts))
		}
	}
	if spec.CLI != nil {
		texts := []string{spec.CLI.Command, spec.CLI.Args}
		change("cli", texts)
		spec.CLI = &task.CLI{Command: texts[0], Args: texts[1]}
	}
	spec.Env = maps.Clone(spec.Env)
	for _, name := range slices.Sorted(maps.Keys(spec.Env)) {
		texts := []string{spec.Env[name]}
		change("env."+name, texts)
		spec.Env[name] = texts[0]
	}
}

// shortenHome writes ~ where expandHome would put the home back.
func shortenHome(text, home string) string {
	if len(home) < 2 || !strings.Contains(text, home) {
		return text
	}
	parts := strings.Split(text, home)
	short := parts[0]
	for _, part := range parts[1:] {
		if around := short[max(0, len(short)-1):] + "~" + part[:min(1, len(part))]; homeSign().MatchString(around) {
			short += "~" + part
		} else {
			short += home + part
		}
	}
	return short
}

func expandHome(text, home string) string {
	pattern := "${1}" + strings.ReplaceAll(home, "$", "$$") + "${2}"
	// Twice, since two matches cannot share the colon in ~:~.
	return homeSign().ReplaceAllString(homeSign().ReplaceAllString(text, pattern), pattern)
}

// withHome gives the file's patch with the home in the places that it names.
func (f *File) withHome(home string) (task.Patch, error) {
	if len(f.ExpandHome) == 0 {
		return f.Patch, nil
	}
	var spec task.Spec
	if err := spec.Apply(f.Patch); err != nil {
		return nil, err
	}
	f.expand(&spec, home)
	patch := maps.Clone(f.Patch)
	maps.Copy(patch, spec.Patch())
	return patch, nil
}

func (s State) expand(spec *task.Spec, home string) {
	eachText(spec, func(place string, texts []string) {
		for i := 0; i < len(texts) && slices.Contains(s.ExpandHome, place); i++ {
			texts[i] = expandHome(texts[i], home)
		}
	})
}

// Restore undoes Portable, with the secrets of the stored definition, which is zero for a new task. What the
// file has not changed stays exactly as stored. It also names the secrets that were left out and are not there.
func (s State) Restore(spec, stored task.Spec, home string) (_ task.Spec, missing []string) {
	if s.LeftOut == nil && s.ExpandHome == nil && (stored.Name == "" || reflect.DeepEqual(spec, stored)) {
		return spec, nil // which spares most files the search for secrets
	}
	portable, was := Portable(stored, home, nil)
	before, written := textsOf(stored), textsOf(portable)
	eachText(&spec, func(place string, texts []string) {
		expands := slices.Contains(s.ExpandHome, place)
		if slices.Equal(texts, written[place]) && expands == slices.Contains(was.ExpandHome, place) {
			copy(texts, before[place])
			return
		}
		for i := 0; i < len(texts) && expands; i++ {
			texts[i] = expandHome(texts[i], home)
		}
		// With one secret there is no doubt which a mask stands for.
		if secrets := secretsOf(before[place]); len(secrets) == 1 && slices.Contains(s.LeftOut, place) {
			for i := range texts {
				texts[i] = strings.ReplaceAll(texts[i], Mask, secrets[0])
			}
		}
	})
	spec.Webhook = cmp.Or(spec.Webhook, stored.Webhook)
	for name, value := range stored.Env {
		if _, given := spec.Env[name]; !given && (isSecretVariable(name, value) || slices.Contains(s.LeftOut, "env."+name)) {
			if spec.Env == nil {
				spec.Env = map[string]string{}
			}
			spec.Env[name] = value
		}
	}
	now := textsOf(spec)
	for _, place := range s.LeftOut {
		if texts, there := now[place]; !there || strings.Contains(strings.Join(texts, " "), Mask) {
			missing = append(missing, place)
		}
	}
	return spec, missing
}

// Holds is true if a task must not run while it lacks what was left out in these places: a Mask would
// be taken for the value, and rm -r "$BASE/$DIR" does something else without a variable. A task that
// is there already has been running without it.
func Holds(missing []string, isNew bool) bool {
	return slices.ContainsFunc(missing, func(place string) bool { return place != "webhook" && (isNew || !strings.HasPrefix(place, "env.")) })
}

func textsOf(spec task.Spec) map[string][]string {
	all := map[string][]string{}
	eachText(&spec, func(place string, texts []string) { all[place] = texts })
	return all
}

func secretsOf(texts []string) (secrets []string) {
	for _, text := range texts {
		secrets = append(secrets, secretsIn(text)...)
	}
	return slices.Compact(secrets)
}
