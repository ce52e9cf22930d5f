package item

import (
	"cmp"
	"regexp"
	"strings"

	"errand/core/lazy"
	"errand/core/task"
)

// Fill puts an item into a prompt's marks, and says whether the prompt now holds all of it. A JSON
// object stands there as its number, id or url. A word that the item lacks is left empty,
// and quote is applied to all that is put in.
func Fill(prompt, text string, quote func(string) string) (filled string, whole bool) {
	found := places(prompt)
	if len(found) == 0 {
		return prompt, false
	}
	_, name := objectOf(text).name()
	filled, whole = fill(prompt, found, cmp.Or(task.OneLine(name), text), quote)
	return filled, whole && name == ""
}

// Marks are how one CLI's slash commands take their arguments. Unlike a prompt's, they need no guess.
type Marks struct {
	All   string // stands for all of them
	Words bool   // $N stands for one, as does All[N], which counts from 0
	First int    // the N of the first in $N
}

// Fill puts arguments into a command's text. They follow one that has no place for them.
func (m Marks) Fill(text, arguments string) string {
	pattern := regexp.QuoteMeta(m.All)
	if m.Words {
		pattern += `(?:\[\d\])?|\$\d\b`
	}
	var found []place
	for _, at := range regexp.MustCompile(pattern).FindAllStringIndex(text, -1) {
		p := place{from: at[0], to: at[1], word: -1}
		if rest, isAll := strings.CutPrefix(text[p.from:p.to], m.All); !isAll {
			if p.word = int(rest[1]-'0') - m.First; p.word < 0 {
				continue // a shell's $0
			}
		} else if rest != "" {
			p.word = int(rest[1] - '0')
		}
		found = append(found, p)
	}
	if filled, _ := fill(text, found, arguments, strings.Clone); filled != text {
		return filled
	}
	return strings.TrimSpace(text + "\n\n" + arguments)
}

// fill goes through the text once, so that an argument is never read as a mark.
func fill(text string, found []place, all string, quote func(string) string) (filled string, whole bool) {
	var out strings.Builder
	words, done, used := wordsOf(all), 0, map[int]bool{}
	for _, p := range found {
		value := ""
		if p.word < 0 {
			value, whole = all, true
		} else if p.word < len(words) {
			value, used[p.word] = words[p.word], true
		}
		if out.Len()+len(value) > task.MaxPromptBytes+MaxBytes {
			return text, false // many marks would multiply a long item; it goes beside the text instead
		}
		out.WriteString(text[done:p.from] + quote(value))
		done = p.to
	}
	return out.String() + text[done:], whole || len(used) == len(words)
}

var (
	word     = lazy.Regexp(`'([^']*)'(?:\s|$)|((?:"[^"]*"|\S)+)`)
	inQuotes = lazy.Regexp(`"([^"]*)"`)
)

// wordsOf keeps quoted words together. It is no shell's splitting, to which #12 is a comment and C:\work an escape.
func wordsOf(text string) (words []string) {
	if objectOf(text) != nil {
		return strings.Fields(text)
	}
	for _, found := range word().FindAllStringSubmatch(text, -1) {
		words = append(words, found[1]+inQuotes().ReplaceAllString(found[2], "$1"))
	}
	return words
}
