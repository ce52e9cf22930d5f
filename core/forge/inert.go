package forge

import (
	"regexp"
	"sync"
)

var actsOnTheHost = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?m)(^|[^\w` + "`" + `])(@)([\w-])|^(\s*)(/)([a-z])`)
})

// Inert keeps an agent's Markdown from mentioning anyone, and from giving GitLab a command such as /merge.
func Inert(text string) string {
	return actsOnTheHost().ReplaceAllString(text, "${1}${2}${4}${5}\u2060${3}${6}")
}
