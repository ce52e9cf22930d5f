// Command checktext fails the build if a code has no pattern, a pattern has no translation or
// no use, or a call gives a pattern the wrong number of arguments. Run it in the checkout.
package main

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"errand/core/message"
)

func main() {
	faults, err := check(".")
	if err != nil {
		faults = append(faults, err.Error())
	}
	if len(faults) > 0 {
		fmt.Fprintln(os.Stderr, strings.Join(faults, "\n"))
		os.Exit(1)
	}
}

type checker struct {
	english map[string]string
	used    map[string]bool // codes, and the starts of codes that are put together
	faults  []string
}

func (c *checker) fault(format string, args ...any) {
	c.faults = append(c.faults, fmt.Sprintf(format, args...))
}

func check(root string) ([]string, error) {
	tables := os.DirFS(filepath.Join(root, "core/message"))
	english, err := message.English.ReadPatterns(tables)
	if err != nil {
		return nil, err
	}
	chinese, err := message.Chinese.ReadPatterns(tables)
	if err != nil {
		return nil, err
	}
	c := checker{english: english, used: map[string]bool{}}
	for _, folder := range []string{"core", "tray", "ui"} {
		if err := filepath.WalkDir(filepath.Join(root, folder), c.readSource); err != nil {
			return nil, err
		}
	}
	for code, pattern := range english {
		if translation, ok := chinese[code]; !ok {
			c.fault("%s has no Chinese", code)
		} else if !slices.Equal(slots(pattern), slots(translation)) {
			c.fault("%s has other arguments in Chinese than in English", code)
		}
		if !c.isUsed(code) {
			c.fault("%s is not used", code)
		}
	}
	for code := range chinese {
		if _, ok := english[code]; !ok {
			c.fault("%s has no English", code)
		}
	}
	slices.Sort(c.faults)
	return c.faults, nil
}

// slots lists the arguments that a pattern shows.
func slots(pattern string) []string {
	found := map[string]bool{}
	for _, match := range message.Slot().FindAllStringSubmatch(pattern, -1) {
		if match[1] != "" {
			found[match[1]] = true
		}
	}
	return slices.Sorted(maps.Keys(found))
}

// arity is how many arguments a pattern takes.
func arity(pattern string) (n int) {
	for _, match := range message.Slot().FindAllStringSubmatch(pattern, -1) {
		index, _ := strconv.Atoi(match[1] + match[2])
		n = max(n, index+1)
	}
	return n
}

func (c *checker) isUsed(code string) bool {
	for end := range len(code) {
		if c.used[code[:end+1]] {
			return true
		}
	}
	return c.used[code+" "] || strings.HasPrefix(code, "common.")
}

// quotedCode finds "area.name", and "area.start-" or `area.${x}` where the rest is added later.
var quotedCode = regexp.MustCompile("[\"`]([a-z]+\\.[\\w.-]*)(?:[\"`]|\\$\\{)")

func (c *checker) readSource(path string, entry fs.DirEntry, err error) error {
	if err != nil {
		return err
	}
	name, kind := entry.Name(), filepath.Ext(path)
	if name == "node_modules" {
		return fs.SkipDir
	}
	if kind != ".go" && kind != ".ts" && kind != ".tsx" || strings.Contains(name, "_test.") || strings.Contains(name, ".test.") || name == "generated.ts" {
		return nil
	}
	source, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	for _, match := range quotedCode.FindAllStringSubmatch(string(source), -1) {
		if code := match[1]; strings.HasSuffix(code, ".") || strings.HasSuffix(code, "-") {
			c.used[code] = true
		} else {
			c.used[code+" "] = true
		}
	}
	if kind != ".go" {
		return nil
	}
	positions := token.NewFileSet()
	file, err := parser.ParseFile(positions, path, source, parser.SkipObjectResolution)
	if err != nil {
		return err
	}
	for node := range ast.Preorder(file) {
		if call, ok := node.(*ast.CallExpr); ok {
			c.readCall(call, positions.Position(call.Pos()))
		}
	}
	return nil
}

// codeAt says which argument is the code, for the functions that take one.
var codeAt = map[string]int{"message.New": 0, "message.Error": 0, "Say": 0, "task.Refuse": 1, "task.RefuseField": 1, "Refuse": 1, "RefuseField": 1,
	"say": 0, "note": 0, "words": 0, "confirm": 0, "misuse": 0, "Reword": 0, "refuseLine": 1}

func (c *checker) readCall(call *ast.CallExpr, at token.Position) {
	var name string
	switch fun := call.Fun.(type) {
	case *ast.Ident:
		name = fun.Name
	case *ast.SelectorExpr:
		name = fun.Sel.Name
		if pkg, ok := fun.X.(*ast.Ident); ok && (pkg.Name == "message" || pkg.Name == "task") {
			name = pkg.Name + "." + name
		}
	}
	index, takesCode := codeAt[name]
	if !takesCode || index >= len(call.Args) {
		return
	}
	literal, ok := call.Args[index].(*ast.BasicLit)
	if !ok || literal.Kind != token.STRING {
		return
	}
	code, _ := strconv.Unquote(literal.Value)
	if !strings.Contains(name, ".") && !quotedCode.MatchString(literal.Value) {
		return // another function of that name
	}
	if pattern, ok := c.english[code]; !ok {
		c.fault("%s: %s is in no table", at, code)
	} else if given := len(call.Args) - index - 1; given != arity(pattern) && !call.Ellipsis.IsValid() {
		c.fault("%s: %s takes %d arguments, not %d", at, code, arity(pattern), given)
	}
}
