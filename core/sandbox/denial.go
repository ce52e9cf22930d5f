package sandbox

import (
	"cmp"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"unicode"

	"errand/core/lazy"
	"errand/core/message"
	"errand/core/task"
)

// Refusal is a sign of the sandbox's hand, and the entry for the allow field that would lift it, if there is one.
type Refusal struct {
	Detail, Allow string
	Phrase        message.Phrase `json:",omitzero"` // Detail in any language, where the words are Errand's own
}

// Denial is the refusal as a run lists it.
func (r Refusal) Denial(tool string) task.Denial {
	return task.Denial{Tool: tool, Detail: r.Detail, DetailPhrase: r.Phrase, Allow: r.Allow}
}

var (
	// refusedHost reads the words of the CLIs' proxies, and of Errand's own.
	refusedHost = lazy.Regexp(`^deny network-outbound (\S+?)(?::\d+)?(?: |$)|^(?:errand: )?Network access to "([^"]+)"|^\{"status":"blocked","host":"([^"]+)"`)
	// systemError finds the system's words where a program reports them, and not in the name of a test.
	systemError    = lazy.Regexp(`(?i)(?:^|[:\]] |\(|message: ")(?:read-only file system|operation not permitted|permission denied)`)
	shellComplaint = lazy.Regexp(`^(?:\S*sh|/.*: line \d+|/.*:(?:source|\.):\d+): (?:permission denied: )?(/[^:]+)(?:: Permission denied|: Operation not permitted|$)`)
	// refusedPath finds the file in the usual wordings of a failed write: quoted, or before a colon.
	refusedPath = lazy.Regexp(`['‘"]([^'’"]+)['’"](?:: [Rr]ead-only file system|: [Oo]peration not permitted|: [Pp]ermission denied|$)|([^\s:'’"]+): (?:[Rr]ead-only file system|[Oo]peration not permitted|[Pp]ermission denied)`)
)

const noGitLogin = "could not read username for"

// complaints are what programs say when a store of that name is out of their sight.
var complaints = map[string]string{
	".ssh": "permission denied (publickey", ".aws": "unable to locate credentials", "gh": "gh auth login", "gcloud": "gcloud auth login",
	".azure": "az login", ".gnupg": "gpg failed to sign", "docker.sock": "docker.sock", ".npmrc": "npm error code e401",
	".git-credentials": noGitLogin, ".gitconfig": noGitLogin, ".git/config": noGitLogin,
}

// Refusals looks for the sandbox's hand in a command and its output. Nothing reports that as an
// event: the command merely fails.
func (p Policy) Refusals(command, output string, failed bool) []Refusal {
	found := p.asked(command)
	if failed {
		found = append(found, p.Lacked(command)...)
	}
	var write *Refusal
	for line := range strings.Lines(output) {
		line = strings.TrimSpace(line)
		lower := strings.ToLower(line)
		says := func(parts ...string) bool {
			return failed && slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(lower, part) })
		}
		if m := refusedHost().FindStringSubmatch(line); m != nil && !p.Network {
			found = append(found, Refusal{Detail: line, Allow: p.OfferHost(m[1] + m[2] + m[3])})
			continue
		}
		if !p.Network && says("could not resolve host", "network is unreachable", "failure in name resolution", "connect tunnel failed", "getaddrinfo eai_again", "disabled by goproxy=off") {
			found = append(found, Refusal{Detail: line, Allow: task.AllowNetwork})
		}
		if p.ofProfile(line) {
			continue
		}
		before := len(found)
		for _, store := range p.Stores {
			complaint := cmp.Or(complaints[filepath.Base(store)], complaints[filepath.Base(filepath.Dir(store))+"/"+filepath.Base(store)])
			if complaint != "" && says(complaint) || says("no such file", "denied", "not permitted", "enoent", "read-only") && p.names(line, store) {
				found = append(found, Refusal{Detail: line, Allow: "path:" + store})
			}
		}
		for _, name := range p.Withheld {
			if failed && hasWord(line, name) {
				found = append(found, withheld(name))
			}
		}
		if write == nil && len(found) == before && failed && systemError().MatchString(line) {
			write = p.refusedWrite(line, !says("permission denied"))
		}
	}
	if write != nil {
		found = append(found, *write)
	}
	return Narrowest(found)
}

// Narrowest keeps one refusal for each entry, and none for the whole network if a host is known.
func Narrowest(found []Refusal) []Refusal {
	seen := map[string]bool{task.AllowNetwork: slices.ContainsFunc(found, func(r Refusal) bool { return strings.HasPrefix(r.Allow, "host:") })}
	return slices.DeleteFunc(found, func(r Refusal) bool {
		again := seen[r.Allow]
		seen[r.Allow] = true
		return again
	})
}

// ofProfile is true of a shell's complaint that it cannot read a hidden profile, after which it goes on.
func (p Policy) ofProfile(line string) bool {
	m := shellComplaint().FindStringSubmatch(line)
	return m != nil && slices.Contains(p.Profiles, View(nil).Resolve(m[1]))
}

// refusedWrite reads a line that may tell of a write. Unless it is certain, it must name a path that the policy closes.
func (p Policy) refusedWrite(line string, certain bool) *Refusal {
	m := refusedPath().FindStringSubmatch(line)
	if m == nil && certain {
		return &Refusal{Detail: line}
	} else if m == nil {
		return nil
	}
	path := p.absolute(m[1] + m[2])
	if store := p.OfferStore(View(nil).Resolve(path)); store != "" {
		return &Refusal{Detail: line, Allow: store}
	}
	// On Linux only a read-only mount speaks for itself: the rest may be about a file's owner.
	certain = certain && (runtime.GOOS != "linux" || strings.Contains(strings.ToLower(line), "read-only"))
	if mode := p.Mode(path); !certain && (mode == Write || mode == Read && (!p.Landlock || Inside(path, "/proc", "/sys"))) {
		return nil
	}
	return &Refusal{Detail: line, Allow: p.OfferFolder(filepath.Dir(path))}
}

// Lacked lists the hidden stores and withheld variables that a command or a script asks for by name.
func (p Policy) Lacked(script string) (found []Refusal) {
	script = comment().ReplaceAllString(script, "")
	ways := []string{"$", "${", "printenv ", "env.", `("`, `('`, `["`, `['`}
	for _, store := range p.Stores {
		if p.names(script, store) && !slices.ContainsFunc(p.Readable, func(file string) bool { return Inside(file, store) && p.names(script, file) }) {
			found = append(found, hidden(store))
		}
	}
	for _, name := range p.Withheld {
		for _, before := range ways {
			if hasWord(script, before+name) && !hasWord(script, name+"=") {
				found = append(found, withheld(name))
				break
			}
		}
	}
	return found
}

// Mentioned lists the stores and variables that a text names in passing, as an agent's excuse would.
func (p Policy) Mentioned(text string) []Refusal {
	return slices.DeleteFunc(p.Refusals(text, text, true), func(r Refusal) bool {
		return !strings.HasPrefix(r.Allow, "env:") && !slices.Contains(p.Stores, strings.TrimPrefix(r.Allow, "path:"))
	})
}

func hidden(store string) Refusal {
	return refusal(message.New("sandbox.hidden", store), "path:"+store)
}

func withheld(name string) Refusal {
	return refusal(message.New("sandbox.withheld", name), "env:"+name)
}

func refusal(says message.Phrase, allow string) Refusal {
	return Refusal{Detail: says.String(), Phrase: says, Allow: allow}
}

// names is true if text has the path, in full or from the home folder.
func (p Policy) names(text, path string) bool {
	rest, atHome := strings.CutPrefix(path, p.UserHome)
	return hasWord(text, path) || atHome && slices.ContainsFunc([]string{"~", "$HOME", "${HOME}", `$HOME"`}, func(home string) bool { return hasWord(text, home+rest) })
}

// hasWord is true if word is in text, other than as a part of a longer name.
func hasWord(text, word string) bool {
	joins := func(a, b byte) bool { return isNamePart(a) && isNamePart(b) }
	for at := 0; ; at++ {
		i := strings.Index(text[at:], word)
		if i < 0 {
			return false
		}
		at += i
		if end := at + len(word); (at == 0 || !joins(text[at-1], word[0])) && (end == len(text) || !joins(text[end-1], text[end])) {
			return true
		}
	}
}

func isNamePart(c byte) bool {
	return c == '_' || unicode.IsLetter(rune(c)) || unicode.IsDigit(rune(c))
}

func (p Policy) absolute(path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(p.Folder, path)
}

// OfferHost gives the narrowest entry that reaches a host.
func (p Policy) OfferHost(name string) string {
	if name = strings.ToLower(name); task.IsHost(name) && !strings.Contains(name, "*") {
		return "host:" + name
	}
	return task.AllowNetwork
}

// OfferStore gives the entry that opens the store in which a path lies, if it lies in one.
func (p Policy) OfferStore(path string) string {
	for _, store := range p.Stores {
		if Inside(p.absolute(path), store) {
			return "path:" + store
		}
	}
	return ""
}

// OfferFolder gives the entry that opens a folder, unless that is too wide or would change nothing.
func (p Policy) OfferFolder(folder string) string {
	folder = p.absolute(folder)
	if folder == filepath.Dir(folder) || strings.Contains(filepath.ToSlash(folder)+"/", "/.git/") || Inside(p.UserHome, folder) ||
		p.Mode(folder) != Read || Inside(folder, p.Frozen...) {
		return p.OfferStore(folder)
	}
	return "path:" + folder
}
