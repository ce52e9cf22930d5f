package forge

import (
	"regexp"
	"strings"
	"sync"
)

// joiner cannot be seen, and makes a mention or a command plain text.
const joiner = "\u2060"

var markdown = sync.OnceValue(func() (p struct{ mention, command, fence, listed, raw, literal *regexp.Regexp }) {
	p.mention = regexp.MustCompile(`(?i)(^|[^a-z0-9])(@+|&#0*64;?|&#x0*40;?|&commat;)`)
	p.command = regexp.MustCompile(`^(\s*/)(\w+(\s|$))`)
	p.fence = regexp.MustCompile("^([\\s>*+\\d.)-]*)(`{3,}|~{3,})(.*)")
	p.listed = regexp.MustCompile(`^\s*([>*+-]|\d+[.)]|\[\^.*\]:)(\s|$)`)
	p.raw = regexp.MustCompile(`(?i)^[\s>*+\d.)-]*(<(!|\?|pre|script|style|textarea)|>>>|\$\$)`)
	p.literal = regexp.MustCompile("`[^`|]+`|(^|[ (])https?://[a-z0-9-]+(\\.[a-z0-9-]+)+/[\\w./@%+=-]*")
	return p
})

// Inert keeps an agent's Markdown from mentioning anyone, and from giving GitLab a command such
// as /merge. Code stays as it is, but only where every host is sure to take it for code.
func Inert(text string) string {
	lines := strings.Split(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text), "\n")
	r := reader{afterBlank: true}
	for i, line := range lines {
		isCode := r.isCode(line)
		if !isCode {
			line = r.withoutMentions(line)
		}
		// Before it read Markdown for commands, GitLab knew only this kind of block.
		if !isCode || !strings.HasPrefix(r.fence, "```") && strings.HasPrefix(line, "/") {
			line = markdown().command.ReplaceAllString(line, "${1}"+joiner+"${2}")
		}
		lines[i] = line
	}
	return strings.Join(lines, "\n")
}

// reader follows Markdown's blocks, line by line.
type reader struct {
	fence      string // that opened the block which it is in
	indent     int    // of that fence
	afterBlank bool
	inList     bool
	inHTML     bool
	unsure     bool // of where code begins, until the paragraph ends
	lost       bool // the same, for good
}

func (r *reader) isCode(line string) bool {
	p, indent := markdown(), len(line)-len(strings.TrimLeft(line, " "))
	if strings.Trim(line, " \t") == "" {
		r.afterBlank, r.inHTML, r.unsure = true, false, false
		return true
	}
	fence := p.fence.FindStringSubmatch(line)
	isBare := fence != nil && len(fence[1]) == indent
	switch {
	case r.lost:
	case r.fence != "":
		closes := fence != nil && strings.TrimSpace(fence[1]+fence[3]) == "" && strings.HasPrefix(fence[2], r.fence) && indent < r.indent+4
		if r.lost = indent < r.indent || closes && len(fence[1]) != r.indent; closes {
			r.fence = ""
		}
		return !r.lost
	case indent >= 4 && r.afterBlank && !r.inList:
		return true
	case fence != nil && (fence[2][0] == '~' || !strings.Contains(fence[3], "`")):
		r.lost = !isBare || r.inHTML || indent >= 4 && (!r.inList || indent >= 6)
		r.fence, r.indent, r.afterBlank, r.unsure = fence[2], indent, false, false
		return !r.lost
	default:
		r.lost = p.raw.MatchString(line)
		r.inHTML = r.inHTML || strings.HasPrefix(strings.TrimLeft(line, " \t>*+-.)0123456789"), "<")
		r.inList = p.listed.MatchString(line) || r.inList && (!r.afterBlank || indent > 0 || line[0] == '\t')
	}
	r.afterBlank = false
	return false
}

// withoutMentions leaves code spans and addresses as they are.
func (r *reader) withoutMentions(line string) string {
	var out strings.Builder
	for {
		at := markdown().literal.FindStringIndex(line)
		if at == nil {
			at = []int{len(line), len(line)}
		}
		before, literal, rest := line[:at[0]], line[at[0]:at[1]], line[at[1]:]
		// Any of these may take a backtick for itself.
		r.unsure = r.unsure || strings.ContainsAny(before, "`<\\$") || strings.Contains(before, "](") || strings.Contains(before, "]:") || strings.HasPrefix(rest, "`")
		if r.unsure || r.lost || r.inHTML {
			before, literal, rest = line, "", ""
		}
		out.WriteString(markdown().mention.ReplaceAllString(before, "${1}${2}"+joiner) + literal)
		if line = rest; line == "" {
			return out.String()
		}
	}
}
