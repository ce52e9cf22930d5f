package sandbox

import (
	"path/filepath"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

// asked lists the stores and variables that a shell line surely went for. A name in a commit message,
// a search pattern or a file that it writes is only text.
func (p Policy) asked(line string) (found []Refusal) {
	file, err := syntax.NewParser().Parse(strings.NewReader(line), "")
	if err != nil {
		return nil
	}
	variable := func(name string) {
		if slices.Contains(p.Withheld, name) {
			found = append(found, withheld(name))
		}
	}
	value := func(word *syntax.Word) string {
		text, _ := expand.Literal(&expand.Config{Env: expand.ListEnviron("HOME=" + p.UserHome)}, word) // nothing, if it takes a command to tell
		return text
	}
	syntax.Walk(file, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.ParamExp:
			if node.Param != nil {
				variable(node.Param.Value)
			}
		case *syntax.Word:
			if path := value(node); filepath.IsAbs(path) {
				if path = View(nil).Resolve(path); p.OfferStore(path) != "" && p.Mode(path) == Hide {
					found = append(found, hidden(strings.TrimPrefix(p.OfferStore(path), "path:")))
				}
			}
		case *syntax.CallExpr:
			for i := 1; i < len(node.Args); i++ {
				if program := node.Args[0].Lit(); program == "printenv" {
					variable(value(node.Args[i]))
				} else if strings.HasSuffix(program, "sh") && strings.HasSuffix(node.Args[i-1].Lit(), "c") {
					found = append(found, p.asked(value(node.Args[i]))...)
				}
			}
		}
		return true
	})
	return slices.DeleteFunc(found, func(r Refusal) bool { return hasWord(line, strings.TrimPrefix(r.Allow, "env:")+"=") }) // the line sets it
}
